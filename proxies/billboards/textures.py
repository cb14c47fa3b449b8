"""The atlas of colour, alpha and normals."""

import numpy as np
from numpy.typing import NDArray

from ...detectors.arrays import Singles
from ...detectors.raster import EMPTY, Cutouts
from ...progress import Progress
from ..asset import Asset
from ..baking.atlas import pack, padded
from ..baking.looks import color_bytes, colors_at, normal_bytes, normals_at
from .cloud import Atlas
from .trimming import Sheet

_TEXELS_PER_PADDING = 256
_FINE = 2048  # texels: a larger atlas takes one sample in each, and any other 2 x 2
_FLAT = (128, 128, 255, 255)


def bake_atlas(asset: Asset, cutouts: Cutouts, sheets: list[Sheet], resolution: int, progress: Progress) -> Atlas:
    padding = max(resolution // _TEXELS_PER_PADDING, 1)
    layout = pack(np.array([sheet.layer.billboard.size for sheet in sheets]), resolution, padding)
    colors, normals = np.zeros((2, resolution, resolution, 4), np.uint8)
    normals[:] = _FLAT
    used = np.zeros((resolution, resolution), bool)
    for index, (sheet, (x, y), (columns, rows)) in enumerate(zip(sheets, layout.corners, layout.sizes, strict=True)):
        progress(index / len(sheets), "Baking textures")
        color, normal = _baked(asset, cutouts, sheet, columns, rows, 1 if resolution > _FINE else 2)
        region = np.s_[y - padding : y + rows + padding, x - padding : x + columns + padding]
        border = (padding, padding), (padding, padding), (0, 0)
        colors[region], normals[region], used[region] = (
            np.pad(color, border, "edge"),
            np.pad(normal, border, "edge"),
            True,
        )
    colors[~used, :3] = colors[used, :3].mean(axis=0)  # which the smallest mipmaps mix in
    return Atlas(colors, normals, np.stack([layout.corners, layout.corners + layout.sizes], axis=1) / resolution)


def _baked(
    asset: Asset, cutouts: Cutouts, sheet: Sheet, columns: int, rows: int, fineness: int
) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
    """A billboard's two images. Where they are transparent, they have the nearest colour and normal."""
    fragments = sheet.layer.drawn(asset, cutouts, fineness * columns, fineness * rows)
    shape = fragments.triangles.shape
    shown = np.flatnonzero((fragments.triangles != EMPTY) & (_stretched(padded(sheet.worth, sheet.drawn), shape) > 0))
    places = fragments.triangles.ravel()[shown], fragments.weights.reshape(-1, 2)[shown]
    normals = normals_at(asset, *places) @ sheet.layer.billboard.axes.T.astype(np.float32)
    normals *= np.where(
        normals[:, 2:] < 0, np.float32(-1), np.float32(1)
    )  # seen from behind, a renderer turns them back
    texel = shown // shape[1] // fineness * columns + shown % shape[1] // fineness
    counts = np.bincount(texel, minlength=rows * columns)
    parts = *colors_at(asset, *places)[:, :3].T, *normals.T
    means = np.stack([np.bincount(texel, part, rows * columns) / counts.clip(1) for part in parts], 1, dtype=np.float32)
    means[:, 5] += 1e-6  # where there is no normal, it is the billboard's
    drawn = counts.reshape(rows, columns) > 0
    means = padded(means.reshape(rows, columns, 6), drawn)
    alpha = (counts / fineness**2).astype(np.float32).reshape(rows, columns, 1)
    return color_bytes(np.concatenate([means[..., :3], alpha], axis=2)), normal_bytes(means[..., 3:])


def _stretched(image: Singles, shape: tuple[int, ...]) -> Singles:
    """Bilinear. One axis at a time is many times as fast as `scipy.ndimage.zoom`."""
    for size in shape:
        places = ((np.arange(size) + 0.5) * len(image) / size - 0.5).clip(0, len(image) - 1)
        below, above = image[np.floor(places).astype(int)], image[np.ceil(places).astype(int)]
        image = (below + (above - below) * (places % 1).astype(np.float32)[:, None]).T
    return image
