"""The roughly flat parts of a shell, by which an example is laid on a scan.

They are coarser than primitives: a cushion or a bent backrest is one, whatever kind of surface it was taken for.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from ...arrays import Floats, Ints
from ...compiled import lean_kernel
from ...grouping import members_by_label
from ...outlooks import axes_about
from ...vectors import along, dot, minus, row, times, unit
from .shells import NOTHING, Shell

LEVEL = 0.9  # the least upward part of the normal of a seat or a top
_FEWEST = 14  # samples
_THICKNESS = 0.8  # in cells, to each side
_ALIGNED = 0.85  # a cosine
_TURNS = np.radians(np.arange(0, 90, 3))
_TIGHTER = 0.8  # a steep part's rectangle is level unless a turned one is so much smaller


class Anchors(NamedTuple):
    """Rectangles, the part with the most samples first."""

    centers: Floats
    axes: Floats  # (n, 3, 3); the last row is the normal
    sizes: Floats  # (n, 2)

    @property
    def rises(self) -> Floats:
        """From each centre up to the highest corner."""
        return (np.abs(self.axes[:, :2, 2]) * self.sizes).sum(axis=1) / 2


def anchors_of(shell: Shell, links: csr_array, parts: Ints, most: int) -> Anchors:
    """The largest flat parts. `parts` has the part of each sample that is known already, and gets the others."""
    seeds = np.flatnonzero(shell.flatness > 0.7)
    agreement = np.abs(
        np.einsum("ij,ij->i", shell.normals[links.indices], shell.normals.repeat(np.diff(links.indptr), 0))
    )
    evenness = csr_array((agreement**8, links.indices, links.indptr), links.shape).sum(axis=1) / np.diff(
        links.indptr
    ).clip(1)
    seeds = seeds[np.argsort(-evenness[seeds], kind="stable")].astype(np.int32)
    count = _grow(shell, links.indptr, links.indices, seeds, parts, int(parts.max()) + 1, np.empty_like(parts))
    largest = sorted(members_by_label(parts, count), key=len, reverse=True)[:most]
    found = [_rectangle(shell.points[rows], shell.cell) for rows in largest if len(rows) >= _FEWEST]
    shapes = (-1, 3), (-1, 3, 3), (-1, 2)
    return Anchors(*(np.reshape([one[k] for one in found], shape) for k, shape in enumerate(shapes)))


def _rectangle(points: Floats, cell: float) -> tuple[Floats, Floats, Floats]:
    middle = points.mean(axis=0)
    offsets = points - middle
    normal = np.linalg.eigh(offsets.T @ offsets)[1][:, 0]
    x, y, z = normal
    is_steep = abs(z) < LEVEL
    plane = np.array([[-y, x, 0], [-x * z, -y * z, 1 - z * z]]) / np.hypot(x, y) if is_steep else axes_about(normal)[:2]
    cosines, sines = np.cos(_TURNS), np.sin(_TURNS)
    frames = np.array([[cosines, sines], [-sines, cosines]]).transpose(2, 0, 1) @ plane
    places = frames @ offsets.T
    lows, highs = places.min(axis=2), places.max(axis=2)
    areas = (highs - lows + cell).prod(axis=1)
    best = 0 if is_steep and areas.min() > _TIGHTER * areas[0] else areas.argmin()
    center = middle + (lows[best] + highs[best]) / 2 @ frames[best]
    return center, np.vstack([frames[best], normal]), highs[best] - lows[best] + cell


@lean_kernel
def _grow(shell: Shell, starts: Ints, neighbours: Ints, seeds: Ints, parts: Ints, count: int, queue: Ints) -> int:
    """A part takes all neighbours in its plane, but spreads only through those that lie as it does."""
    for seed in seeds:
        if parts[seed] != NOTHING:
            continue
        total, facing = row(shell.points, seed), row(shell.normals, seed)
        parts[seed], queue[0], done, queued = count, seed, 0, 1
        while done < queued:
            middle, normal = times(total, 1 / queued), unit(facing)
            for link in range(starts[queue[done]], starts[queue[done] + 1]):
                i = neighbours[link]
                point = row(shell.points, i)
                if parts[i] != NOTHING or abs(dot(minus(point, middle), normal)) > _THICKNESS * shell.cell:
                    continue
                cosine = dot(row(shell.normals, i), normal)
                if abs(cosine) > _ALIGNED and shell.flatness[i] > 0.3:
                    total, facing = along(total, point, 1.0), along(facing, row(shell.normals, i), cosine)
                    parts[i], queue[queued] = count, i
                    queued += 1
                elif abs(cosine) > 0.5:
                    parts[i] = count
            done += 1
        count += 1
    return count
