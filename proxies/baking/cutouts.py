"""The holes that alpha cuts in an asset, as the rasteriser takes them."""

import numpy as np

from ...detectors.raster import Cutouts
from ..asset import Asset


def cutouts_of(asset: Asset) -> Cutouts:
    count = len(asset.triangles)
    alphas, images = [np.full(1, 255, np.uint8)], np.zeros((count, 3), np.int64)
    corners = np.zeros((count, 3, 3), np.float32)
    for index, material in enumerate(asset.materials):
        if not material.alpha_cutoff:
            continue
        own = np.s_[:] if asset.material_of is None else asset.material_of == index
        images[own] = 0, 1, 1
        if (texture := material.texture) and texture.uv_set in asset.uvs:
            images[own] = sum(map(len, alphas)), texture.pixels.shape[1], texture.pixels.shape[0]
            alphas.append(texture.pixels[..., 3].ravel())
            corners[own, :, :2] = np.nan_to_num(texture.coordinates(asset.uvs)[own], posinf=0, neginf=0)
        painted = asset.colors[material.color_set][own, :, 3] if material.color_set in asset.colors else 1.0
        corners[own, :, 2] = painted * material.color[3] / (255 * material.alpha_cutoff)
    return Cutouts(np.concatenate(alphas), images, corners)
