"""An object's polygons, gathered by the plane that they lie in."""

from dataclasses import dataclass

import numpy as np

from ...detectors.arrays import Floats, Ints


@dataclass(eq=False)
class Chart:
    """The rectangle around polygons of one plane, which gets one rectangle of the texture."""

    owner: int
    origin: Floats
    edges: Floats  # two rows, whose cross product points to the front
    corners: Ints  # which of the object's polygon corners are in it
    shares: Floats  # (corners, 2): where each is, from 0 to 1 along both edges

    @property
    def size(self) -> Floats:
        return np.linalg.norm(self.edges, axis=1)


def charts_of(owner: int, corners: Floats, starts: Ints, is_mirrored: bool) -> list[Chart]:
    """`corners` are the places of all polygons' corners, and `starts` each polygon's first. Slivers get no chart."""
    counts = np.diff(starts, append=len(corners))
    following = np.arange(1, len(corners) + 1)
    following[starts + counts - 1] = starts
    local = (corners - corners.mean(axis=0)) / (np.ptp(corners, axis=0).max() or 1.0)
    normals = np.add.reduceat(np.cross(local, local[following]), starts)
    areas = np.linalg.norm(normals, axis=1)
    normals /= areas.clip(1e-30)[:, None] * (-1 if is_mirrored else 1)
    keys = np.rint(np.column_stack([normals, np.einsum("ij,ij->i", normals, local[starts])]) * 500).astype(int)
    _, firsts, planes = np.unique(keys, axis=0, return_index=True, return_inverse=True)
    planes = np.repeat(planes.ravel(), counts)
    members = np.split(np.argsort(planes, kind="stable"), np.cumsum(np.bincount(planes))[:-1])
    return [
        _chart(owner, corners, own, corners[following[own]] - corners[own], normals[first])
        for first, own in zip(firsts, members, strict=True)
        if areas[first] > 1e-12
    ]


def _chart(owner: int, corners: Floats, own: Ints, sides: Floats, normal: Floats) -> Chart:
    sides = sides - np.outer(sides @ normal, normal)
    lengths = np.linalg.norm(sides, axis=1)
    along = sides[lengths.argmax()] / lengths.max()
    axes, start = np.array([along, np.cross(normal, along)]), corners[own[0]]
    flat = (corners[own] - start) @ axes.T
    low, size = flat.min(axis=0), np.ptp(flat, axis=0)
    return Chart(owner, start + low @ axes, axes * size[:, None], own, (flat - low) / size)
