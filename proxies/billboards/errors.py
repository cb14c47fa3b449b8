"""How far the surface is from what the billboards show."""

import numpy as np
from scipy.ndimage import binary_dilation, distance_transform_edt

from ...detectors.arrays import Floats
from .layers import distances
from .trimming import Sheet

_PATCH = 3  # cells: about the spacing of the surface's points


def distances_to_opaque(sheets: list[Sheet], points: Floats) -> Floats:
    """Each cell counts as the rectangle that it is."""
    least = np.full(len(points), np.inf)
    for sheet in sheets:
        opaque = sheet.opaque
        if not opaque.any():
            continue
        billboard = sheet.layer.billboard
        nearer = np.flatnonzero(distances(billboard, points) < least)
        local, cell = billboard.local(points[nearer]), billboard.size / opaque.shape[::-1]
        under = (local[:, :2] / cell).astype(int).clip(0, np.array(opaque.shape[::-1]) - 1)
        nearest = distance_transform_edt(~opaque, return_distances=False, return_indices=True)[
            ::-1, under[:, 1], under[:, 0]
        ].T
        local[:, :2] = (np.abs(local[:, :2] - (nearest + 0.5) * cell) - cell / 2).clip(0)
        least[nearer] = np.minimum(least[nearer], np.sqrt(np.einsum("ki,ki->k", local, local)))
    return least


def restore(sheets: list[Sheet], lost: Floats) -> None:
    """Show these points again, each on the billboard that is the nearest to it."""
    owners = np.argmin([distances(sheet.layer.billboard, lost) for sheet in sheets], axis=0)
    for index in np.unique(owners):
        layer, drawn, worth = sheets[index]
        cells = np.array(drawn.shape[::-1])
        under = (layer.billboard.local(lost[owners == index])[:, :2] / layer.billboard.size * cells).astype(int)
        marked = np.zeros_like(drawn)
        marked[tuple(under.clip(0, cells - 1).T[::-1])] = True
        drawn |= marked
        worth[binary_dilation(marked, iterations=_PATCH)] = 1
