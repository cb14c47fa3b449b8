"""Blocks fitted to the segments along their edges, to a fraction of a pixel."""

import numpy as np

from ...arrays import Floats
from .blocks import HEADING, TOP, axes_of
from .edges import ALONG, MEETING, edges_of, offsets_of
from .evidence import Evidence

_REACHES = (4.0, 2.5, 1.5)  # pixels between an edge and the segments that it is drawn to, in each round
_DAMPING = np.diag([300.0] * 5 + [1000.0])
_COLUMNS = np.array([0, 1, 2, 3, 6, TOP])  # of a block, for each side; the floor's is dropped
_SQUARE = np.radians(2.5)


def polished(blocks: Floats, evidence: Evidence, *, within: bool = False) -> Floats:
    """Gauss-Newton steps on the distances of probes from the edges. What is nearly square to the walls stays so."""
    blocks, probes, view = blocks.copy(), evidence.probes, evidence.view
    rays, weights = probes.rays, probes.weights * evidence.unclaimed()
    pixels = view.project(rays + view.position) @ [1, 1j]
    ways = np.diff(evidence.segments.ends @ [1, 1j])[:, 0]
    ways = (ways / np.abs(ways))[probes.owners]
    for reach in _REACHES:
        owners, starts, spans = edges_of(blocks, view, within=within)
        start, span = starts[0] + 1j * starts[1], spans[0] + 1j * spans[1] + 1e-6
        places = (pixels - start[:, None]) * (1 / span)[:, None]
        row, probe = np.nonzero(
            (np.abs(places.imag) < (reach / np.abs(span))[:, None]) & (np.abs(places.real - 0.5) < 0.5)
        )
        trust = weights[probe] * (np.abs((ways[probe] / span[row]).imag * np.abs(span[row])) < 0.12)
        number, edge = np.divmod(owners[row], 12)
        distances, slopes = _distances(blocks, number, edge, rays[probe])
        trust *= view.focal**2 / (1 + np.square(2 * view.focal * distances / reach))
        normal, pull = np.zeros((len(blocks), 6, 6)), np.zeros((len(blocks), 6))
        np.add.at(normal, number, trust[:, None, None] * slopes[:, :, None] * slopes[:, None])
        np.add.at(pull, number, (trust * distances)[:, None] * slopes)
        normal[:, HEADING, HEADING] += 1e15 * within
        blocks -= np.linalg.solve(normal + _DAMPING, pull[..., None])[..., 0]
    return blocks


def _distances(blocks: Floats, number: Floats, edge: Floats, rays: Floats) -> tuple[Floats, Floats]:
    """The angle between each ray and the plane through its edge, and how it changes with the block's numbers."""
    rows, (first, second) = np.arange(len(rays)), MEETING[edge].T
    local = np.einsum("nij,nj->ni", axes_of(blocks)[number], rays)
    turned = local[:, [1, 0, 2]] * [1, -1, 0]
    a, b = offsets_of(blocks)[number, first], offsets_of(blocks)[number, second]
    norm = np.hypot(a, b)
    slopes = np.zeros((len(rays), 7))
    slopes[rows, _COLUMNS[first]], slopes[rows, _COLUMNS[second]] = local[rows, second // 2], -local[rows, first // 2]
    slopes[:, HEADING] = a * turned[rows, second // 2] - b * turned[rows, first // 2]
    return (a * local[rows, second // 2] - b * local[rows, first // 2]) / norm, slopes[:, :6] / norm[:, None]
