"""The colour, alpha and normal of an asset at places on its triangles.

A place is a triangle, and the weights of its second and third corner.
"""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...detectors.arrays import Ints, Singles
from ...detectors.compiled import lean_kernel
from ..asset import Asset, Material, Texture
from ..colors import to_linear, to_srgb

_SHARES = np.linspace(0, 1, 256, dtype=np.float32)
_LINEAR = to_linear(_SHARES)
_COLOR = np.stack([_LINEAR, _LINEAR, _LINEAR, _SHARES]).astype(np.float32)  # what each byte of each channel stands for
_DIRECTION = np.tile(2 * _SHARES - 1, (4, 1))


def blend(corners: NDArray[Any], triangles: Ints, weights: Singles) -> Singles:
    """Interpolate (m, 3, c) values at k places, to (k, c)."""
    values = np.empty((len(triangles), corners.shape[2]), np.float32)
    places = np.ascontiguousarray(triangles, np.int32), np.ascontiguousarray(weights, np.float32)
    _blend(np.ascontiguousarray(corners, np.float32), *places, values)
    return values


def colors_at(asset: Asset, triangles: Ints, weights: Singles) -> Singles:
    """(k, 4) linear colours. Alpha is 0 where a material is cut away, and 1 elsewhere."""
    colors = np.empty((len(triangles), 4), np.float32)
    for material, own in _by_material(asset, triangles):
        places = triangles[own], weights[own]
        color = np.tile(np.array(material.color, np.float32), (len(own), 1))
        if material.texture and material.texture.uv_set in asset.uvs:
            color *= _texels(asset, material.texture, _COLOR, *places)
        if material.color_set in asset.colors:
            color *= blend(asset.colors[material.color_set], *places)
        color[:, 3] = color[:, 3] >= (material.alpha_cutoff or -math.inf)
        colors[own] = color
    return colors


def normals_at(asset: Asset, triangles: Ints, weights: Singles) -> Singles:
    """(k, 3) unit normals for shading, with the materials' normal maps."""
    if asset.normals is None:
        used = np.bincount(triangles, minlength=len(asset.triangles)) > 0
        normals = unit(np.cross(*_edges(asset, used))).astype(np.float32)[(used.cumsum() - 1)[triangles]]
    else:
        normals = unit(blend(asset.normals, triangles, weights))
    if not any(material.normal_map for material in asset.materials):
        return normals
    for material, own in _by_material(asset, triangles):
        if material.normal_map and material.normal_map.uv_set in asset.uvs:
            frames = tangent_frames(asset, material.normal_map.uv_set, triangles[own], normals[own])
            bumps = _texels(asset, material.normal_map, _DIRECTION, triangles[own], weights[own])
            normals[own] = unit(np.einsum("ki,kij->kj", bumps[:, :3], frames))
    return normals


def tangent_frames(asset: Asset, uv_set: str, triangles: Ints, normals: Singles) -> Singles:
    """(k, 3, 3): the rows are the directions of a normal map's red, green and blue, about the given normals."""
    used, index = np.unique(triangles, return_inverse=True)
    first, second = _edges(asset, used)
    uvs = asset.uvs[uv_set][used]
    (u1, v1), (u2, v2) = (uvs[:, 1:] - uvs[:, :1]).transpose(1, 2, 0)[..., None]
    turn = np.sign(u1 * v2 - u2 * v1)
    along_u, along_v = (turn * (first * v2 - second * v1))[index], (turn * (second * u1 - first * u2))[index]
    tangents = unit(along_u - normals * np.einsum("ki,ki->k", along_u, normals)[:, None])
    across = np.cross(normals, tangents)
    across *= np.sign(np.einsum("ki,ki->k", across, along_v))[:, None]
    return np.stack([tangents, across, normals], axis=1).astype(np.float32)


def unit(vectors: NDArray[Any]) -> NDArray[Any]:
    """Vectors of no length stay so."""
    return vectors / np.sqrt(np.einsum("...i,...i", vectors, vectors)).clip(np.finfo(vectors.dtype).tiny)[..., None]


def color_bytes(colors: Singles) -> NDArray[np.uint8]:
    """Linear RGBA as the pixels of a texture."""
    return _bytes(np.concatenate([to_srgb(colors[..., :3]), colors[..., 3:]], axis=-1))


def normal_bytes(normals: Singles) -> NDArray[np.uint8]:
    """Normals in tangent space as the pixels of a normal map."""
    return _bytes(np.concatenate([(unit(normals) + 1) / 2, np.ones_like(normals[..., :1])], axis=-1))


def _bytes(shares: Singles) -> NDArray[np.uint8]:
    return (shares.clip(0, 1) * 255 + 0.5).astype(np.uint8)


def _edges(asset: Asset, triangles: Any) -> Any:
    corners = asset.points[asset.triangles[triangles]]
    return (corners[:, 1:] - corners[:, :1]).swapaxes(0, 1)


def _by_material(asset: Asset, triangles: Ints) -> Iterator[tuple[Material, NDArray[np.intp]]]:
    materials = asset.materials or [Material(asset.name, color_set=next(iter(asset.colors), None))]
    slots = (
        np.zeros_like(triangles) if asset.material_of is None or not asset.materials else asset.material_of[triangles]
    )
    for slot in np.flatnonzero(np.bincount(slots)):
        yield materials[slot], np.flatnonzero(slots == slot)


def _texels(asset: Asset, texture: Texture, meanings: Singles, triangles: Ints, weights: Singles) -> Singles:
    values = np.empty((len(triangles), 4), np.float32)
    uvs = np.nan_to_num(blend(texture.coordinates(asset.uvs), triangles, weights), posinf=0, neginf=0)
    _filter(np.require(texture.pixels, np.uint8, ["C", "W"]), meanings, uvs, values)
    return values


@lean_kernel
def _blend(corners: Singles, triangles: Ints, weights: Singles, out: Singles) -> None:
    for place in range(len(triangles)):
        triangle, second, third = triangles[place], weights[place, 0], weights[place, 1]
        for part in range(corners.shape[2]):
            others = second * corners[triangle, 1, part] + third * corners[triangle, 2, part]
            out[place, part] = (1 - second - third) * corners[triangle, 0, part] + others


@lean_kernel
def _filter(pixels: NDArray[np.uint8], meanings: Singles, uvs: Singles, out: Singles) -> None:
    """Bilinear, and repeating."""
    height, width, _ = pixels.shape
    for place in range(len(uvs)):
        x, y = uvs[place, 0] % 1 * width - 0.5, uvs[place, 1] % 1 * height - 0.5
        left, right = math.floor(x) % width, math.ceil(x) % width
        below, above = math.floor(y) % height, math.ceil(y) % height
        across, up = x - math.floor(x), y - math.floor(y)
        for part in range(4):
            low = meanings[part, pixels[below, left, part]], meanings[part, pixels[below, right, part]]
            high = meanings[part, pixels[above, left, part]], meanings[part, pixels[above, right, part]]
            start, end = low[0] + up * (high[0] - low[0]), low[1] + up * (high[1] - low[1])
            out[place, part] = start + across * (end - start)
