"""A mesh with all that makes it look as it does. Needs numpy only."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..detectors.arrays import Floats, Ints, Singles
from .motion import Motion
from .rigs.bones import Skeleton


@dataclass
class Texture:
    pixels: NDArray[np.uint8]  # (height, width, 4); row 0 is at v = 0, and it repeats beyond the unit square
    uv_set: str  # a key of `Asset.uvs`
    transform: Floats | None = None  # (2, 3): what is done to (u, v, 1) before the look-up

    def coordinates(self, uvs: dict[str, Singles]) -> Singles:
        """Where in the image the corners of an asset with these UV sets are."""
        if self.transform is None:
            return uvs[self.uv_set]
        return (uvs[self.uv_set] @ self.transform[:, :2].T + self.transform[:, 2]).astype(np.float32)


@dataclass
class Material:
    """What baking needs of a material. Blender objects and exports use its `source`, or else make it from this."""

    name: str
    color: list[float] = field(default_factory=lambda: [0.8, 0.8, 0.8, 1.0])  # linear RGBA, times the texture's
    texture: Texture | None = None  # sRGB colour, and alpha
    normal_map: Texture | None = None  # in tangent space, with green along v
    color_set: str | None = None  # a key of `Asset.colors`, which multiplies the colour too
    alpha_cutoff: float | None = None  # None if it is opaque
    source: str | None = None  # the full name of the Blender material that it was read from; empty for an empty slot


@dataclass
class Asset:
    """All objects and instances as one mesh, in the input's world space. Its shells may be open, split or crossing."""

    points: Floats  # (n, 3)
    triangles: Ints  # (m, 3), anticlockwise from outside
    material_of: Ints | None = None  # (m,): index into `materials`
    materials: list[Material] = field(default_factory=list)
    uvs: dict[str, Singles] = field(default_factory=dict)  # (m, 3, 2) each
    colors: dict[str, Singles] = field(default_factory=dict)  # (m, 3, 4) each, linear
    normals: Singles | None = None  # (m, 3, 3), for shading; None if it is shaded flat
    bones: list[str] = field(default_factory=list)
    joints: Ints | None = None  # (n, k): index into `bones`
    weights: Singles | None = None  # (n, k)
    name: str = "Asset"
    pivot: Floats = field(default_factory=lambda: np.eye(4))  # the rigid frame that all that is made from it shares
    origin: Floats = field(default_factory=lambda: np.zeros(3))  # the point that is at Blender's origin
    units: float | None = None  # metres in one unit
    up: str | None = None  # one of `options.AXES`
    path: str | None = None  # the file that has its own materials and armature
    inputs: list[str] = field(default_factory=list)  # the files that it was read from, which are never overwritten
    warnings: list[str] = field(default_factory=list)  # from reading it
    motion: Motion | None = None  # if its frames were read
    skeleton: Skeleton | None = None  # where `bones` are, if it was read from an armature
    cloud_normals: Floats | None = None  # (n, 3), if it has no triangles

    def part(self, rows: NDArray[Any]) -> "Asset":
        """Only these triangles, and the points that they have."""
        used, corners = np.unique(self.triangles[rows], return_inverse=True)
        return replace(
            self,
            points=self.points[used],
            triangles=corners.reshape(-1, 3).astype(np.int32),
            material_of=None if self.material_of is None else self.material_of[rows],
            uvs={name: values[rows] for name, values in self.uvs.items()},
            colors={name: values[rows] for name, values in self.colors.items()},
            normals=None if self.normals is None else self.normals[rows],
            joints=None if self.joints is None else self.joints[used],
            weights=None if self.weights is None else self.weights[used],
            motion=self.motion and self.motion.part(used),
        )

    def corner_normals(self) -> Singles:
        """`normals`, or those of flat shading."""
        if self.normals is not None:
            return self.normals
        corners = self.points[self.triangles]
        return _unit(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]))[:, None].repeat(3, axis=1)


def placed(asset: Asset, matrices: Floats) -> Asset:
    """A copy for each of (k, 4, 4) matrices, as one asset. A mirror turns the winding round, not the outside in."""
    linear, count = matrices[:, :3, :3], len(matrices)
    mirrored = np.linalg.det(linear) < 0

    def copies(values: Any) -> Any:
        return None if values is None else np.concatenate([values] * count)

    def wound(values: NDArray[Any]) -> Any:
        values = np.array(np.broadcast_to(values, (count, *values.shape[1:])))
        values[mirrored] = values[mirrored][:, :, ::-1]
        return values.reshape(-1, *values.shape[2:])

    firsts = np.arange(count, dtype=np.int32)[:, None, None] * np.int32(len(asset.points))
    normals = None if asset.normals is None else asset.normals.reshape(-1, 3) @ np.linalg.pinv(linear)
    return replace(
        asset,
        points=(asset.points @ linear.swapaxes(1, 2) + matrices[:, None, :3, 3]).reshape(-1, 3),
        triangles=wound(asset.triangles + firsts),
        material_of=copies(asset.material_of),
        uvs={name: wound(values[None]) for name, values in asset.uvs.items()},
        colors={name: wound(values[None]) for name, values in asset.colors.items()},
        normals=None if normals is None else wound(_unit(normals).reshape(count, -1, 3, 3)),
        skeleton=asset.skeleton.moved(matrices[0]) if asset.skeleton and count == 1 else None,
        cloud_normals=None,
        joints=copies(asset.joints),
        weights=copies(asset.weights),
        motion=asset.motion.placed(matrices[0]) if asset.motion and count == 1 else None,
    )


def joined(parts: Sequence[Asset]) -> Asset:
    """Parts that share their materials and bones, as one. A UV set that one lacks is zero there, and a colour white."""

    def sets(kind: str, width: int, missing: float) -> dict[str, Singles]:
        names = dict.fromkeys(name for part in parts for name in getattr(part, kind))
        blanks = [np.broadcast_to(np.float32(missing), (len(part.triangles), 3, width)) for part in parts]
        pairs = list(zip(parts, blanks, strict=True))
        return {name: np.concatenate([getattr(part, kind).get(name, blank) for part, blank in pairs]) for name in names}

    def stacked(kind: str) -> Any:
        arrays = [getattr(part, kind) for part in parts]
        if arrays[0] is None or arrays[0].ndim == 1:
            return None if arrays[0] is None else np.concatenate(arrays)
        width = max(array.shape[1] for array in arrays)
        return np.concatenate([np.pad(array, ((0, 0), (0, width - array.shape[1]))) for array in arrays])

    firsts = np.cumsum([0, *(len(part.points) for part in parts[:-1])], dtype=np.int32)
    is_smooth = any(part.normals is not None for part in parts)
    return replace(
        parts[0],
        points=stacked("points"),
        triangles=np.concatenate([part.triangles + first for part, first in zip(parts, firsts, strict=True)]),
        material_of=stacked("material_of"),
        uvs=sets("uvs", 2, 0),
        colors=sets("colors", 4, 1),
        normals=np.concatenate([part.corner_normals() for part in parts]) if is_smooth else None,
        joints=stacked("joints"),
        weights=stacked("weights"),
    )


def _unit(vectors: Floats) -> Singles:
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return (vectors / np.where(lengths > 0, lengths, 1)).astype(np.float32)
