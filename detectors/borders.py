"""Where regions meet, and how smoothly."""

from typing import NamedTuple

import numpy as np

from .arrays import Floats, Ints
from .cloud import LINKS, Cloud, near
from .compiled import lean_kernel
from .flooding import FREE
from .pieces import Pieces, is_inland, slots
from .regions import Segmentation
from .shapes.kinds import distance, normal
from .shapes.shape import load
from .vectors import dot, row


class Borders(NamedTuple):
    """A row for each two regions that touch. The next four columns are sums over their contacts."""

    pairs: Ints
    length: Floats  # the number of contacts
    smooth: Floats  # those where the normals agree
    steps: Floats  # the height of one side over the other, in noise sigmas
    shared: Floats  # those within one cell
    cells: Floats  # for each region: how many cells it is in

    def between(self, groups: Ints, a: int, b: int) -> tuple[float, float]:
        """For two groups of regions: the mean step along their border, and the share of b's cells that a is in."""
        one, other = groups[self.pairs].T
        rows = ((one == a) & (other == b)) | ((one == b) & (other == a))
        step = self.steps[rows].sum() / max(self.length[rows].sum(), 1)
        return float(step), float(self.shared[rows].sum() / self.cells[groups == b].sum())

    def neighbours(self, count: int) -> list[set[int]]:
        around: list[set[int]] = [set() for _ in range(count)]
        for a, b in self.pairs.tolist():
            if a != b:
                around[a].add(b)
                around[b].add(a)
        return around


def find_borders(segmentation: Segmentation) -> Borders:
    cloud, count = segmentation.cloud, len(segmentation.regions)
    pieces = segmentation.pieces()
    contacts = np.empty((len(cloud.centers) * 8, 2), np.int32)
    contacts = contacts[: _list_contacts(cloud, pieces, contacts)]
    smooth, steps = np.empty((2, len(contacts)))
    _compare(cloud, pieces, segmentation.shape_table(), contacts, smooth, steps)
    keys, border_of = np.unique(pieces.label[contacts] @ np.array([count, 1]), return_inverse=True)
    same_cell = (contacts[:, 0] - contacts[:, 1]) % len(cloud.centers) == 0
    length, smooth, steps, shared = (np.bincount(border_of, one) * 1.0 for one in (None, smooth, steps, same_cell))
    cells = np.bincount(pieces.label + 1, minlength=count + 1)[1:] * 1.0
    return Borders(np.column_stack(np.divmod(keys, count)), length, smooth, steps, shared, cells)


@lean_kernel
def _list_contacts(cloud: Cloud, pieces: Pieces, found: Ints) -> int:
    """Pairs of pieces of different labels, the lower first, that lie in the same cell or in near ones."""
    count = 0
    for own in range(len(pieces.label)):
        if pieces.label[own] == FREE or is_inland(cloud, pieces, own % len(cloud.centers)):
            continue
        first = count
        for slot in range(-1, LINKS // 2):
            other = near(cloud, own % len(cloud.centers), slot)
            for piece in slots(cloud, other):
                if other < 0 or pieces.label[piece] == FREE:
                    break
                new = pieces.label[piece] > pieces.label[own] and count < len(found)
                for known in range(first, count):
                    new &= pieces.label[found[known, 1]] != pieces.label[piece]
                if new:
                    found[count, 0], found[count, 1] = own, piece
                    count += 1
    return count


@lean_kernel
def _compare(cloud: Cloud, pieces: Pieces, shapes: Floats, found: Ints, smooth: Floats, steps: Floats) -> None:
    """The step is between the points, since a warped surface may lie far from its shape at its border."""
    for i in range(len(found)):
        a, b = load(shapes, pieces.label[found[i, 0]]), load(shapes, pieces.label[found[i, 1]])
        on_a, on_b, cell = (
            row(pieces.center, found[i, 0]),
            row(pieces.center, found[i, 1]),
            found[i, 0] % len(cloud.centers),
        )
        step = min(abs(distance(a, on_b) - distance(a, on_a)), abs(distance(b, on_b) - distance(b, on_a)))
        smooth[i] = abs(dot(normal(a, on_a), normal(b, on_a))) > 0.9
        steps[i] = step / cloud.noise[cell]
