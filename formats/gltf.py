"""glTF 2 and GLB. The meshes of the default scene, as they are placed and posed, make one capture."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..errors import PrimitivaError
from ..proxies.colors import to_srgb
from .capture import Capture, check_size
from .columns import color_bytes
from .gltf_document import Document, Json
from .gltf_scene import Matrices, instance_matrices, skin_matrices, world_matrices
from .polygons import fan, strip, vertex_indices

_POINTS, _TRIANGLES, _STRIP, _FAN = 0, 4, 5, 6


class _Part(NamedTuple):
    """What glTF calls a primitive, at one node."""

    node: Json
    primitive: Json
    placements: Matrices  # (k, 4, 4), one for each instance


def read(path: Path) -> Capture:
    try:
        document = Document(path)
        worlds = world_matrices(document)
        parts = _parts(document, worlds)
        _check_total_size(document, parts)
        return _joined([_placed(document, part, worlds) for part in parts])
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError, RecursionError) as error:
        # Any value in the JSON can be absent or of another type.
        raise PrimitivaError(f"it is not valid glTF ({type(error).__name__}: {error})") from error


def _parts(document: Document, worlds: dict[int, Matrices]) -> list[_Part]:
    parts = []
    for index, world in worlds.items():
        node = document.item("nodes", index)
        if "mesh" in node:
            placements = world @ instance_matrices(document, node)
            parts += [
                _Part(node, primitive, placements)
                for primitive in document.item("meshes", node["mesh"])["primitives"]
                if _mode(primitive) in (_POINTS, _TRIANGLES, _STRIP, _FAN) and "POSITION" in primitive["attributes"]
            ]
    return parts


def _mode(primitive: Json) -> int:
    return int(primitive.get("mode", _TRIANGLES))


def _check_total_size(document: Document, parts: list[_Part]) -> None:
    """Instances let a small file stand for any amount of geometry."""
    points = corners = 0
    for _, primitive, placements in parts:
        positions = primitive["attributes"]["POSITION"]
        points += len(placements) * len(document.array(positions))
        corners += len(placements) * len(document.array(primitive.get("indices", positions)))
    check_size(points)
    check_size(corners // 3, "triangles")


def _placed(document: Document, part: _Part, worlds: dict[int, Matrices]) -> Capture:
    """All the instances of a part, in world space."""
    attributes, copies = part.primitive["attributes"], len(part.placements)
    matrices = part.placements[:, None]  # by instance and vertex
    if "skin" in part.node and "JOINTS_0" in attributes:  # the joints then stand in for the node
        skin = skin_matrices(document, document.item("skins", part.node["skin"]), attributes, worlds)
        matrices = np.broadcast_to(skin, (copies, *skin.shape))
    linear, local = matrices[..., :3, :3], _morphed(document, part, "POSITION")
    capture = Capture((_apply(linear, local) + matrices[..., :3, 3]).reshape(-1, 3))
    if "NORMAL" in attributes:
        capture.normals = _turned_normals(linear, _morphed(document, part, "NORMAL")).reshape(capture.points.shape)
    if "COLOR_0" in attributes:
        colors = _srgb(document.array(attributes["COLOR_0"])[:, :3])
        capture.colors = np.tile(colors, (copies, 1)).reshape(capture.points.shape)
    if _mode(part.primitive) != _POINTS:
        faces = _triangles(document, part.primitive, len(local))
        mirrored = np.linalg.det(part.placements)[:, None, None] < 0
        firsts = np.arange(copies, dtype=np.int32)[:, None, None] * len(local)
        capture.faces = (np.where(mirrored, faces[:, [0, 2, 1]], faces) + firsts).reshape(-1, 3)
    return capture


def _morphed(document: Document, part: _Part, attribute: str) -> NDArray[np.float64]:
    values = document.array(part.primitive["attributes"][attribute]).astype(np.float64)
    weights = part.node.get("weights") or document.item("meshes", part.node["mesh"]).get("weights", [])
    for weight, target in zip(weights, part.primitive.get("targets", []), strict=False):
        if weight and attribute in target:
            values += weight * document.array(target[attribute])
    return values


def _apply(linear: Matrices, vectors: NDArray[np.float64]) -> NDArray[np.float64]:
    """(k, n, 3) from (k, 1 or n, 3, 3) matrices and (n, 3) vectors."""
    if linear.shape[1] == 1:
        return vectors @ linear[:, 0].swapaxes(1, 2)
    return (linear @ vectors[..., None])[..., 0]


def _turned_normals(linear: Matrices, normals: NDArray[np.float64]) -> NDArray[np.float64]:
    """Cofactors turn normals as the inverse transpose does, and a flattened mesh has them too."""
    cofactors = np.cross(linear[..., [1, 2, 0], :], linear[..., [2, 0, 1], :])
    turned = _apply(cofactors * np.where(np.linalg.det(linear) < 0, -1, 1)[..., None, None], normals)
    return np.nan_to_num(turned / np.linalg.norm(turned, axis=-1, keepdims=True))


def _srgb(linear: NDArray[Any]) -> NDArray[np.uint8]:
    linear = linear.clip(0, 1)
    return color_bytes(to_srgb(linear))


def _triangles(document: Document, primitive: Json, vertex_count: int) -> NDArray[np.int32]:
    listed = document.array(primitive["indices"]).ravel() if "indices" in primitive else np.arange(vertex_count)
    indices = vertex_indices(listed, vertex_count)
    if _mode(primitive) == _STRIP:
        return strip(indices)
    return indices[fan(len(indices))] if _mode(primitive) == _FAN else indices.reshape(-1, 3)


def _joined(pieces: list[Capture]) -> Capture:
    """Normals and colours are kept if every piece has them."""
    whole = Capture(np.concatenate([np.empty((0, 3)), *(piece.points for piece in pieces)]), units=1.0, up="y")
    for name in ("normals", "colors"):
        arrays = [getattr(piece, name) for piece in pieces]
        if arrays and all(array is not None for array in arrays):
            setattr(whole, name, np.concatenate(arrays))
    firsts = np.cumsum([0, *(len(piece.points) for piece in pieces)]).tolist()
    faces = [piece.faces + first for piece, first in zip(pieces, firsts, strict=False) if piece.faces is not None]
    if any(len(some) for some in faces):
        whole.faces = np.concatenate(faces, dtype=np.int32)
        whole.polygons = np.arange(len(whole.faces), dtype=np.int32)
    return whole
