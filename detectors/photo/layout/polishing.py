"""Blocks fitted to the segments along their edges, to a fraction of a pixel."""

import numpy as np

from ...arrays import Floats, Ints
from .blocks import HEADING, TOP, axes_of, offsets_of
from .edges import MEETING, edges_of
from .evidence import Evidence, Segments

_REACHES = (4.0, 2.5, 1.5)  # pixels between an edge and the segments that it is drawn to, in each round
_DAMPING = np.diag([300.0] * 5 + [1000.0])
_COLUMNS = np.array([0, 1, 2, 3, 6, TOP])  # of a block, for each side; the floor's is dropped
_FIXED = 1e15
_ASKEW = 0.12  # radians between a segment and its edge


def polished(blocks: Floats, evidence: Evidence, *, within: bool = False) -> Floats:
    """Gauss-Newton steps on the distances of the segments from the edges. A room does not turn."""
    blocks, view = blocks.copy(), evidence.view
    for reach in _REACHES:
        edges = edges_of(blocks, view, within=within)
        row, pixels, trust = _matches(edges.ends, evidence.segments, reach)
        number = edges.owners[row]
        distances, slopes = _distances(blocks, number, edges.numbers[row], view.rays(pixels))
        trust *= view.focal**2 / (1 + np.square(2 * view.focal * distances / reach))
        weighted = (np.arange(len(blocks))[:, None] == number)[:, None] * (trust * slopes.T)
        normal = weighted @ slopes + _DAMPING
        normal[:, HEADING, HEADING] += _FIXED * within
        blocks -= np.linalg.solve(normal, weighted @ distances[:, None])[..., 0]
    return blocks


def _matches(edges: Floats, segments: Segments, reach: float) -> tuple[Ints, Floats, Floats]:
    """Both ends of each stretch of a segment that runs beside an edge: the edge, the pixel and its weight."""
    (start, end), (first, last) = (edges @ [1, 1j]).T, (segments.ends @ [1, 1j]).T
    lengths = np.abs(end - start) + 1e-6
    unturn = np.conj(end - start) / lengths
    sines = np.column_stack([unturn.imag, unturn.real]) @ np.diff(segments.ends, axis=1)[:, 0].T
    row, segment = np.nonzero(np.abs(sines) < _ASKEW * np.abs(last - first))
    tips = (np.array([first, last])[:, segment] - start[row]) * unturn[row]  # along the edge, and across it
    shares = (tips.real.clip(0, lengths[row]) - tips[0].real) / (tips[1] - tips[0]).real
    overlaps = np.abs((shares[1] - shares[0]) * (tips[1] - tips[0]))
    kept = np.flatnonzero((overlaps > 0) & (np.abs((tips[0] + shares.mean(axis=0) * (tips[1] - tips[0])).imag) < reach))
    row, segment = row[kept], segment[kept]
    points = (first[segment] + shares[:, kept] * (last - first)[segment]).ravel()
    weights = overlaps[kept] * segments.weights[segment] ** 2 / 2
    return np.tile(row, 2), np.column_stack([points.real, points.imag]), np.tile(weights, 2)


def _distances(blocks: Floats, number: Ints, edge: Ints, rays: Floats) -> tuple[Floats, Floats]:
    """The angle between each ray and the plane through its edge, and how it changes with the block's numbers."""
    rows, (first, second) = np.arange(len(rays)), MEETING[edge].T
    local = np.einsum("nij,nj->ni", axes_of(blocks)[number], rays)
    turned = local[:, [1, 0, 2]] * [1, -1, 0]
    a, b = offsets_of(blocks)[[first, second], number]
    norm = np.hypot(a, b)
    distances, slopes = (a * local[rows, second // 2] - b * local[rows, first // 2]) / norm, np.zeros((len(rays), 7))
    slopes[rows, _COLUMNS[first]] = local[rows, second // 2] - distances * a / norm
    slopes[rows, _COLUMNS[second]] = -local[rows, first // 2] - distances * b / norm
    slopes[:, HEADING] = a * turned[rows, second // 2] - b * turned[rows, first // 2]
    return distances, slopes[:, :6] / norm[:, None]
