"""The structure graph: a scan's segments, which of them touch, and which rests on which."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.spatial import KDTree

from ..arrays import Floats, Ints
from .clusters import clusters_of, one_in_each_cell
from .frame import Frame
from .segments import Segments, segments_of
from .site import Site

_REACH = 3.5  # in spacings: the gap across which points hang together
_BEARING = np.radians(30)  # things rest anywhere on a plane that is flatter, but only on the top of anything else
_CONTEXT_POINTS = 2000
_ROUGHEST = 0.15  # metres; points that are nearer to a segment are on neither side of it


@dataclass(frozen=True)
class Graph:
    segments: Segments
    samples: Ints  # rows of the site's points: some of each segment, a little less than `reach` apart
    reach: float  # segments whose points come this close are adjacent
    adjacency: Ints  # (m, 2) of segments, the lesser first
    contacts: Floats  # (m, 3): the middle of where each such pair meets
    support: Ints  # (k, 2): the first rests on the second
    context: Floats  # by segment, along its last axis: 0 in the middle of the scan's points, 1 with all on one side

    @cached_property
    def neighbours(self) -> list[list[int]]:
        around: list[list[int]] = [[] for _ in range(len(self.segments))]
        for one, other in self.adjacency.tolist():
            around[one].append(other)
            around[other].append(one)
        return around

    def to_dict(self, frame: Frame) -> dict[str, Any]:
        """In the input's coordinates."""
        segments = self.segments
        columns = {
            "kind": segments.kinds,
            "center": frame.restored(segments.centers),
            "axes": segments.axes @ frame.axes,
            "size": segments.sizes * frame.metre,
            "points": np.array([len(own) for own in segments.rows]),
            "tilt": segments.tilts,
            "coverage": segments.coverage,
            "context": self.context,
        }
        records = zip(*(column.tolist() for column in columns.values()), strict=True)
        return {
            "segments": [dict(zip(columns, record, strict=True)) for record in records],
            "adjacency": self.adjacency.tolist(),
            "support": self.support.tolist(),
        }


def structure_graph(site: Site) -> Graph:
    reach = _REACH * site.spacing
    labels, free = site.labels.astype(np.int32), site.labels < 0
    clusters = clusters_of(site.points[free], reach)
    labels[free] = np.where(clusters < 0, -1, clusters + len(site.kinds))
    segments = segments_of(site, labels)
    samples = one_in_each_cell(site.points, 0.7 * reach, labels)[0]
    samples = samples[labels[samples] >= 0]
    adjacency, contacts = _adjacency(site.points[samples], labels[samples], len(segments), reach)
    support = _support(segments, adjacency, contacts[:, 2], reach)
    return Graph(segments, samples, reach, adjacency, contacts, support, _context(site.points, segments, reach))


def _adjacency(points: Floats, labels: Ints, count: int, reach: float) -> tuple[Ints, Floats]:
    pairs = KDTree(points, balanced_tree=False).query_pairs(reach, output_type="ndarray")
    pairs = pairs[labels[pairs[:, 0]] != labels[pairs[:, 1]]]
    ends, shape = np.sort(labels[pairs], axis=1), (count + 1,) * 2
    keys, links, counts = np.unique(np.ravel_multi_index(tuple(ends.T), shape), return_inverse=True, return_counts=True)
    sums = [np.bincount(links, column) for column in points[pairs].mean(axis=1).T]
    return np.column_stack(np.unravel_index(keys, shape)).astype(np.int32), np.column_stack(sums) / counts[:, None]


def _support(segments: Segments, adjacency: Ints, levels: Floats, reach: float) -> Ints:
    """One segment rests on another if they meet at its foot, and the other lies there or ends there."""
    pairs, levels = np.vstack([adjacency, adjacency[:, ::-1]]), np.tile(levels, 2)
    upper, lower = pairs.T
    flat = (segments.kinds == "planar") & (segments.tilts < _BEARING)
    at_foot = levels <= segments.bottoms[upper] + reach
    bears = flat[lower] | (levels >= segments.tops[lower] - reach)
    stacked = (segments.tops[upper] > levels + reach / 2) | (segments.bottoms[lower] < levels - reach / 2)
    return pairs[at_foot & bears & stacked & (segments.centers[upper, 2] > segments.centers[lower, 2])]


def _context(points: Floats, segments: Segments, reach: float) -> Floats:
    stride, margin = len(points) // _CONTEXT_POINTS + 1, max(reach, _ROUGHEST)
    sample, labels = points[::stride], segments.labels[::stride]
    sides = np.zeros((2, len(segments)))
    for index, (center, direction) in enumerate(zip(segments.centers, segments.axes[:, 2], strict=True)):
        offsets = (sample @ direction - center @ direction) * (labels != index)
        sides[:, index] = np.count_nonzero(offsets > margin), np.count_nonzero(offsets < -margin)
    return 1 - 2 * sides.min(axis=0) / sides.sum(axis=0).clip(1)
