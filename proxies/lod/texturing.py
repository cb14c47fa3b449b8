"""Unwrap a level, and bake the colour and the normals of its source to one atlas."""

from dataclasses import replace

import numpy as np

from ...detectors.arrays import Ints, Singles
from ...detectors.raster import EMPTY, draw
from ..asset import Asset, Material, Texture
from ..baking.atlas import padded
from ..baking.looks import blend, color_bytes, colors_at, normal_bytes, normals_at, tangent_frames
from ..baking.unwrapping import unwrapped
from .dressing import beneath
from .surface import Surface
from .welding import Welded

_UV_SET = "UVMap"
_BATCH = 1 << 18  # texels, which bounds the memory


def baked(source: Welded, level: Surface, dressed: Asset, mean_error: float, resolution: int, name: str) -> Asset:
    """The dressed level with one UV set and one material, in place of the source's."""
    uvs = unwrapped(level.points, level.triangles, resolution)
    asset = replace(dressed, uvs={_UV_SET: uvs}, colors={}, materials=[], material_of=np.zeros(len(level), np.int32))
    shown, weights = _places(uvs, resolution)
    colors, normals = np.zeros((2, resolution, resolution, 4), np.uint8)
    drawn = np.argwhere(shown != EMPTY)
    for start in range(0, len(drawn), _BATCH):
        texels = tuple(drawn[start : start + _BATCH].T)
        color, normal = _seen(source, level, asset, mean_error, shown[texels], weights[texels])
        colors[texels], normals[texels] = color_bytes(color), normal_bytes(normal)
    maps = padded(np.dstack([colors, normals]), shown != EMPTY)
    color_map, normal_map = (Texture(np.ascontiguousarray(half), _UV_SET) for half in np.dsplit(maps, 2))
    cutoff = 0.5 if color_map.pixels[..., 3].min() == 0 else None
    return replace(asset, materials=[Material(name, [1.0] * 4, color_map, normal_map, alpha_cutoff=cutoff)])


def _places(uvs: Singles, resolution: int) -> tuple[Ints, Singles]:
    """The triangle of each texel, and the weights in it. One that covers no texel's centre still gets a texel."""
    corners = np.pad(uvs.reshape(-1, 2) * resolution, ((0, 0), (0, 1)))
    shown, weights, _ = draw(corners, np.arange(len(corners), dtype=np.int32).reshape(-1, 3), (resolution, resolution))
    columns, rows = (uvs.mean(axis=1) * resolution).astype(int).clip(0, resolution - 1).T
    missed = np.flatnonzero(shown[rows, columns] == EMPTY)
    shown[rows[missed], columns[missed]], weights[rows[missed], columns[missed]] = missed, 1 / 3
    return shown, weights


def _seen(
    source: Welded, level: Surface, asset: Asset, mean_error: float, triangles: Ints, weights: Singles
) -> tuple[Singles, Singles]:
    """The source's colours, and its normals in the level's tangent space."""
    points = blend(level.points[level.triangles], triangles, weights).astype(np.float64)
    found = beneath(source.surface, points, level.normals[triangles], mean_error)
    places = source.origins[found.triangles], found.shares[:, 1:].astype(np.float32)
    frames = tangent_frames(asset, _UV_SET, triangles, normals_at(asset, triangles, weights))
    normals = np.einsum("kij,kj->ki", frames, normals_at(source.asset, *places))
    return colors_at(source.asset, *places), np.where(normals[:, 2:] < 0, -normals, normals)
