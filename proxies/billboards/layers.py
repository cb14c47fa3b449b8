"""The layer of the surface that each billboard shows. Lengths are in radii of the asset."""

from typing import NamedTuple

import numpy as np

from ...detectors.arrays import Floats
from ...detectors.raster import Cutouts, Fragments, draw
from ..asset import Asset
from .cloud import Billboard
from .witnesses import Sights

_QUANTILE = 0.85  # of its sights are within a layer
_LEAST_REACH = 0.2
_THINNEST = 0.004


class Layer(NamedTuple):
    billboard: Billboard
    side: int  # 1 if it is mostly seen from where its normal points, or -1
    thickness: float  # to each side. Within twice this the outermost surface is drawn, and beyond it the nearest
    reach: float  # nothing farther is drawn

    def drawn(self, asset: Asset, cutouts: Cutouts, columns: int, rows: int) -> Fragments:
        points = self.billboard.local(asset.points) * (*((columns, rows) / self.billboard.size), self.side)
        return draw(points, asset.triangles, (rows, columns), cutouts, ceiling=2 * self.thickness, reach=self.reach)


def distances(billboard: Billboard, points: Floats) -> Floats:
    beyond = (np.abs((points - billboard.center) @ billboard.axes.T) - np.append(billboard.size / 2, 0)).clip(0)
    return np.sqrt(np.einsum("ki,ki->k", beyond, beyond))


def layers_of(billboards: list[Billboard], sights: Sights, reach: float) -> list[Layer]:
    """A sight belongs to the billboard that is the nearest along its ray."""
    gaps = np.array([distances(billboard, sights.hits) for billboard in billboards])
    facing = np.array([sights.eyes @ billboard.axes[2] for billboard in billboards])
    owners = ((gaps + _THINNEST) / (np.abs(facing) + 0.05)).argmin(axis=0)
    layers = []
    for index, billboard in enumerate(billboards):
        own = owners == index
        usual = (
            np.quantile(gaps[index, own], _QUANTILE) if own.any() else distances(billboard, sights.hits).min(initial=2)
        )
        thickness = float(usual) + _THINNEST
        layers.append(
            Layer(
                billboard, -1 if facing[index, own].sum() < 0 else 1, thickness, max(reach, 3 * thickness, _LEAST_REACH)
            )
        )
    return layers
