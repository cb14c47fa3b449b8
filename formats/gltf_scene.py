"""Where a glTF scene puts its meshes. Matrices are (4, 4), and act on columns."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import PrimitivaError
from .gltf_document import Document, Json

Matrices = NDArray[np.float64]

_AT_REST = {"translation": (0, 0, 0), "rotation": (0, 0, 0, 1), "scale": (1, 1, 1)}


def world_matrices(document: Document) -> dict[int, Matrices]:
    """By node, for those of the default scene, depth first."""
    worlds: dict[int, Matrices] = {}
    pending = [(root, np.eye(4)) for root in reversed(_roots(document))]
    while pending:
        index, parent = pending.pop()
        if index in worlds:
            raise PrimitivaError(f"its node {index} has two parents, or is its own ancestor")
        node = document.item("nodes", index)
        worlds[index] = parent @ _local_matrix(node)
        pending += [(child, worlds[index]) for child in reversed(node.get("children", []))]
    return worlds


def instance_matrices(document: Document, node: Json) -> Matrices:
    """(k, 4, 4): where the copies of a node's mesh are, within the node."""
    attributes = node.get("extensions", {}).get("EXT_mesh_gpu_instancing", {}).get("attributes", {})
    return _compose({name.lower(): document.array(accessor) for name, accessor in attributes.items()})


def skin_matrices(document: Document, skin: Json, attributes: Json, worlds: dict[int, Matrices]) -> Matrices:
    """(n, 4, 4): how the joints, as they are posed, move each vertex."""
    joints = np.array([worlds[joint] for joint in skin["joints"]])
    if "inverseBindMatrices" in skin:
        joints = joints @ document.array(skin["inverseBindMatrices"])[: len(joints)].reshape(-1, 4, 4).swapaxes(1, 2)
    sets = [name.removeprefix("JOINTS_") for name in attributes if name.startswith("JOINTS_")]
    indices, weights = (
        np.hstack([document.array(attributes[f"{name}_{number}"]) for number in sets]) for name in ("JOINTS", "WEIGHTS")
    )
    shares = weights / weights.sum(axis=1, keepdims=True, dtype=np.float64)
    return np.asarray(sum(shares[:, k, None, None] * joints[indices[:, k]] for k in range(indices.shape[1])))


def _roots(document: Document) -> list[int]:
    if document.json.get("scenes"):
        return list(document.item("scenes", document.json.get("scene", 0)).get("nodes", []))
    nodes = document.json.get("nodes", [])
    return sorted(set(range(len(nodes))) - {child for node in nodes for child in node.get("children", [])})


def _local_matrix(node: Json) -> Matrices:
    return np.array(node["matrix"], np.float64).reshape(4, 4).T if "matrix" in node else _compose(node)[0]


def _compose(parts: dict[str, Any]) -> Matrices:
    """(k, 4, 4) from one or k translations, rotations and scales."""
    translation, rotation, scale = (
        np.asarray(parts.get(name, rest), np.float64).reshape(-1, len(rest)) for name, rest in _AT_REST.items()
    )
    matrices = np.tile(np.eye(4), (max(len(translation), len(rotation), len(scale)), 1, 1))
    matrices[:, :3, :3] = _rotations(rotation) * scale[:, None, :]
    matrices[:, :3, 3] = translation
    return matrices


def _rotations(quaternions: NDArray[np.float64]) -> NDArray[np.float64]:
    """(k, 3, 3) from (k, 4) as x, y, z, w."""
    unit = quaternions / np.linalg.norm(quaternions, axis=1, keepdims=True)
    cross = np.cross(np.eye(3), unit[:, None, :3])
    return np.asarray(np.eye(3) + 2 * unit[:, 3, None, None] * cross + 2 * cross @ cross)
