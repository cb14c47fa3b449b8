"""The extent of a region of faces."""

import math

import numpy as np

from ..arrays import Floats, Ints
from ..extents import Trimmed, plane_frame, trim_curved
from ..outlines import rectangle
from ..samples import Sample, thinned
from ..shapes.shape import PLANE, Shape
from .mesh import Mesh
from .topology import edge_ends

_NEAR_AXIS = 1e-3  # of the way from a vertex to its face's centre


def trim(mesh: Mesh, labels: Ints, faces: Ints, shape: Shape, sample: Sample) -> Trimmed:
    """`faces` are all those of one label."""
    if shape.kind == PLANE:
        return _trim_plane(mesh, labels, faces, shape, sample)
    corners = _corners_off_axis(mesh, faces, shape)
    return trim_curved(shape, corners, np.arange(len(corners), dtype=np.int32), thinned(sample, 400), _widest_face)


def _corners_off_axis(mesh: Mesh, faces: Ints, shape: Shape) -> Floats:
    """Three for each face. An apex has no angle about the axis, so it moves a little way into each of its faces."""
    corners, centers = mesh.vertices[mesh.faces[faces].ravel()], np.repeat(mesh.centers[faces], 3, axis=0)
    own, central = (np.linalg.norm(np.cross(one - shape.origin, shape.axis), axis=1) for one in (corners, centers))
    return np.where((own < _NEAR_AXIS * central)[:, None], corners + _NEAR_AXIS * (centers - corners), corners)


def _widest_face(angles: Floats, _radius: float) -> float:
    """The most that a face spans of these angles at its corners, and a margin."""
    corners = angles.reshape(-1, 3)
    return 1.01 * float(np.abs((corners - corners[:, (1, 2, 0)] + math.pi) % math.tau - math.pi).max())


def _trim_plane(mesh: Mesh, labels: Ints, faces: Ints, shape: Shape, sample: Sample) -> Trimmed:
    origin, frame = plane_frame(shape, thinned(sample, 400))
    axes, across = np.array(frame[:2]).T, mesh.neighbours[faces].ravel()
    starts, ends = edge_ends(mesh.faces[faces])
    outer = (across < 0) | (labels[across] != labels[faces[0]])
    chains = _chains(starts[outer].tolist(), ends[outer].tolist())
    loops = [_corners((mesh.vertices[chain] - origin) @ axes, 4 * mesh.rounding) for chain in chains]
    coordinates = (sample[:3].T - origin) @ axes
    bounds = np.column_stack([coordinates.min(axis=0), coordinates.max(axis=0)])
    loops = sorted((loop for loop in loops if len(loop) > 2), key=lambda loop: -np.ptp(loop[:, 0]))
    return Trimmed(shape._replace(origin=origin), frame, loops or [rectangle(bounds)], float(np.ptp(bounds[0])))


def _chains(starts: list[int], ends: list[int]) -> list[list[int]]:
    """The closed walks along these edges. One that comes back to a vertex is cut there, so none touches itself."""
    onward: dict[int, list[int]] = {}
    for start, end in zip(starts, ends, strict=True):
        onward.setdefault(start, []).append(end)
    chains = []
    for first in starts:
        walk, places = [first], {first: 0}
        while onward.get(walk[-1]):
            vertex = onward[walk[-1]].pop()
            if vertex in places:
                chains.append(walk[places[vertex] :])
                for passed in chains[-1]:
                    del walk[-1], places[passed]
            places[vertex] = len(walk)
            walk.append(vertex)
    return chains


def _corners(loop: Floats, tolerance: float) -> Floats:
    """The loop without the vertices that lie along a straight side."""
    before, after = np.diff(loop, axis=0, prepend=loop[-1:]), np.diff(loop, axis=0, append=loop[:1])
    turns = np.abs(before[:, 0] * after[:, 1] - before[:, 1] * after[:, 0])
    lengths, other_lengths = np.hypot(*before.T), np.hypot(*after.T)
    return loop[turns > np.minimum(tolerance * (lengths + other_lengths), 1e-3 * lengths * other_lengths)]
