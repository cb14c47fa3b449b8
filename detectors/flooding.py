"""The connected points that lie on a shape, found by spreading from cell to cell."""

import math
from typing import NamedTuple

import numpy as np

from .arrays import Ints
from .cloud import LINKS, Cloud, span
from .compiled import formula, kernel, lean_kernel
from .samples import ROWS, Sample, put, spread_index
from .shapes.kinds import distance, normal
from .shapes.shape import Shape
from .solvers import floats, smallest, table
from .vectors import dot, row, squared_distance

FREE = -1
INLIER_SIGMAS = 3.0
EXACT = 0.02  # the scatter of a shape that its points lie on exactly
_PEEL = 0.15  # of a cell's reach: about how far a smooth surface can leave a shape within one cell
AGREEMENT = math.cos(math.radians(35))


class Claims(NamedTuple):
    """Which region owns each point, and room for one flood."""

    owner: Ints
    members: Ints
    queue: Ints
    queued: Ints  # zero between floods, but for the last entry, which stands for a missing link


def no_claims(cloud: Cloud) -> Claims:
    points, cells = len(cloud.points), len(cloud.centers)
    queued = np.zeros(cells + 1, np.int32)
    queued[-1] = 1
    return Claims(np.full(points, FREE, np.int32), np.empty(points, np.int32), np.empty(cells + 1, np.int32), queued)


@formula
def tolerance_at(cloud: Cloud, cell: int, band: float) -> float:
    """However tight the band, it takes in the next step of rounded coordinates."""
    return max(band * cloud.noise[cell], 3.6 * cloud.rounding[cell])


@formula
def agrees(cloud: Cloud, cell: int, shape: Shape) -> bool:
    return abs(dot(row(cloud.normals, cell), normal(shape, row(cloud.centers, cell)))) > AGREEMENT


@formula
def is_flat(cloud: Cloud, cell: int, band: float) -> bool:
    """Whether the cell is one flat surface, so that its normal can be believed."""
    return cloud.roughness[cell] < min(0.45 * band * cloud.noise[cell], 0.08 * cloud.reach[cell])


@formula
def _enqueue(links: Ints, cell: int, queue: Ints, queued: Ints, waiting: int) -> int:
    for slot in range(LINKS):
        other = links[cell, slot]
        queue[waiting] = other
        waiting += 1 - queued[other]
        queued[other] = 1
    return waiting


@lean_kernel
def flood(cloud: Cloud, claims: Claims, shape: Shape, band: float, seed: int, most: int, wary: bool) -> tuple[int, int]:
    """Put the free points within `band` noise sigmas of the shape into `claims.members`, from the seed cell outwards.

    Stops soon after `most`, and if `wary`, at cells that the shape only cuts through.
    Returns their number, and that of the misses: free points that go on smoothly outside the band.
    """
    members, queue, queued = claims.members, claims.queue, claims.queued
    count = misses = done = 0
    queue[0], queued[seed], waiting = seed, 1, 1
    while done < waiting and count < most:
        cell, done = queue[done], done + 1
        tolerance, center, reach = tolerance_at(cloud, cell, band), row(cloud.centers, cell), cloud.reach[cell]
        inside = free = close = grazing = 0
        for i in span(cloud, cell):
            if claims.owner[i] == FREE:
                point = row(cloud.points, i)
                away = abs(distance(shape, point))
                members[count + inside] = i
                inside += (away <= tolerance) & (squared_distance(point, center) <= reach * reach)
                close += away <= max(2 * tolerance, _PEEL * reach)
                grazing += away <= 1.5 * tolerance
                free += 1
        # A shape's extension cuts a strip from any surface that it crosses. Normals and shares tell it apart.
        parallel = agrees(cloud, cell, shape)
        needed = 0.25 if parallel else 2.0 if is_flat(cloud, cell, band) else 0.5
        accepted = inside > 0 and (inside >= needed * free or not wary)
        if accepted:
            count += inside
            misses += 2 * (grazing - inside) if grazing - inside >= 0.15 * free else 0  # not a thin wall's far side
        elif parallel:
            misses += close - inside
        if accepted or cell == seed:
            waiting = _enqueue(cloud.links, cell, queue, queued, waiting)
    for i in range(waiting):
        queued[queue[i]] = 0
    return count, misses


@kernel
def draw(cloud: Cloud, members: Ints, most: int) -> Sample:
    """A sample of at most `most` of these points."""
    count = min(len(members), most)
    sample = table(ROWS, count)
    for i in range(count):
        point = members[i if count == len(members) else spread_index(i, count, len(members))]
        cell = cloud.cell_of[point]
        put(
            sample,
            i,
            row(cloud.points, point),
            row(cloud.normals, cell),
            1 / cloud.noise[cell],
            max(cloud.rounding[cell] / cloud.noise[cell], EXACT),
        )
    return sample


@kernel
def patch(cloud: Cloud, claims: Claims, seed: int, most: int) -> Sample:
    """The free points nearest to the seed cell's own free ones, from the cells that free points lead to."""
    members, queue, queued = claims.members, claims.queue, claims.queued
    squares, middle = floats(3 * most + 1000), row(cloud.centers, seed)
    least = math.inf
    for i in span(cloud, seed):
        square = squared_distance(row(cloud.points, i), row(cloud.centers, seed))
        if claims.owner[i] == FREE and square < least:
            middle, least = row(cloud.points, i), square
    count = done = 0
    queue[0], queued[seed], waiting = seed, 1, 1
    while done < waiting and count < 3 * most:
        cell, done, before = queue[done], done + 1, count
        for i in span(cloud, cell):
            if claims.owner[i] == FREE and count < len(squares):
                members[count], squares[count] = i, squared_distance(row(cloud.points, i), middle)
                count += 1
        if count > before and done <= LINKS * 2:
            waiting = _enqueue(cloud.links, cell, queue, queued, waiting)
    for i in range(waiting):
        queued[queue[i]] = 0
    limit = smallest(squares[:count], min(most, count) - 1)
    if cloud.gap[seed] > 5 * cloud.spacing[seed]:
        limit = max(limit, cloud.gap[seed] ** 2)  # reach the next scan line
    kept = 0
    for i in range(count):
        members[kept] = members[i]
        kept += squares[i] <= limit
    return draw(cloud, members[:kept], most)
