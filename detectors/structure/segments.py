"""The nodes of the structure graph: the primitives, and the clusters of the points that no primitive took."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints
from ..assemblies.groups import bounded
from ..grouping import members_by_label
from .site import Site

KINDS = ("planar", "curved", "edge", "complex")
UP = np.array([0.0, 0.0, 1.0])

_SLENDER = 0.2  # an edge segment's greatest breadth, for its length
_LEVEL = np.cos(np.radians(10))  # a flatter plane has no line of slope to speak of
_TILE = 3.0  # in spacings: the side of the squares by which coverage is counted
_FEWEST_IN_TILE = 6  # on average; where points are sparser, the squares are larger


@dataclass(frozen=True)
class Segments:
    """Arrays by segment. The first segments are the primitives, in their order; clusters follow, the largest first."""

    labels: Ints  # the segment of each of the site's points, or -1 for a stray
    rows: list[Ints]  # each one's points
    kinds: np.ndarray  # of `KINDS`
    centers: Floats
    axes: Floats  # (n, 3, 3), right-handed rows. The last is a plane's normal (never down), an axis, or a cluster's up
    sizes: Floats  # never less than the band of the noise
    bottoms: Floats
    tops: Floats
    coverage: Floats  # the share of its rectangle that a plane's points fill; 0 for the other kinds

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def tilts(self) -> Floats:
        """The angles of the last axes from the vertical, in radians."""
        return np.arccos(self.axes[:, 2, 2].clip(0, 1))


def segments_of(site: Site, labels: Ints) -> Segments:
    primitives = len(site.kinds)
    count = max(primitives, labels.max(initial=-1) + 1)
    rows = members_by_label(labels, count)
    kinds, axes = np.empty(count, "U7"), np.empty((count, 3, 3))
    (centers, sizes), (bottoms, tops, coverage) = np.zeros((2, count, 3)), np.zeros((3, count))
    for index, own in enumerate(rows):
        points = site.points[own] if len(own) else site.centers[[index]]  # thinning may leave a primitive none
        if index < primitives:
            kinds[index], axes[index] = "planar" if site.kinds[index] == "plane" else "curved", _frame(site, index)
        else:
            kinds[index], axes[index] = _cluster(points)
        if kinds[index] == "planar":  # far from the scanner, a plane takes points that are well off it
            points = onto_planes(points, site.centers[index], axes[index, 2])
            coverage[index] = _coverage(points @ axes[index, :2].T, site.spacing)
        bounds = bounded(points, axes[index])
        centers[index], sizes[index] = bounds["center"], bounds["size"]
        bottoms[index], tops[index] = points[:, 2].min(), points[:, 2].max()
    return Segments(labels, rows, kinds, centers, axes, sizes.clip(2 * site.noise), bottoms, tops, coverage)


def onto_planes(points: Floats, origins: Floats, normals: Floats) -> Floats:
    """Each point on its own plane, or all on one."""
    return points - np.einsum("...i,...i->...", points - origins, normals)[:, None] * normals


def axes_about(last: Floats, first: Floats) -> Floats:
    """Right-handed rows: `first` made square to the unit vector `last`, a third, and `last` turned upwards."""
    last = last if last[2] >= 0 else -last
    first = first - (first @ last) * last
    (a, b, c), (x, y, z) = last, first / np.linalg.norm(first)
    return np.array([[x, y, z], [b * z - c * y, c * x - a * z, a * y - b * x], last])


def _frame(site: Site, index: int) -> Floats:
    """A primitive's tightest frame; or, if it is a sloping plane, one whose first axis is level."""
    first, _, last = np.array(site.model.primitives[index].extent.axes) @ site.frame.axes.T
    if site.kinds[index] == "plane" and abs(last[2]) < _LEVEL:
        first = np.array([-last[1], last[0], 0.0])
    return axes_about(last, first)


def _cluster(points: Floats) -> tuple[str, Floats]:
    """Its kind and frame. An edge's last axis runs along it."""
    offsets = points - points.mean(axis=0)
    moments = offsets.T @ offsets
    spreads, directions = np.linalg.eigh(moments)
    if spreads[1] <= _SLENDER**2 * spreads[2]:
        return "edge", axes_about(directions[:, 2], directions[:, 1])
    return "complex", axes_about(UP, np.append(np.linalg.eigh(moments[:2, :2])[1][:, 1], 0.0))


def _coverage(flat: Floats, spacing: float) -> float:
    low = np.array([column.min() for column in flat.T])
    size = np.array([column.max() for column in flat.T]) - low
    tile = max(_TILE * spacing, np.sqrt(_FEWEST_IN_TILE * size.prod() / len(flat)))
    shape = np.maximum(size // tile, 1).astype(int)
    tiles = np.minimum((flat - low) / size.clip(tile) * shape, shape - 1).astype(int)
    return np.count_nonzero(np.bincount(tiles[:, 0] * shape[1] + tiles[:, 1])) / shape.prod()
