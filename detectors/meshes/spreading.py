"""Which facets are chords of a shape, and how a shape spreads over them."""

import math
from typing import NamedTuple

import numpy as np

from ..arrays import Flags, Floats, Ints
from ..compiled import formula, kernel, lean_kernel
from ..samples import ROWS, Sample, put
from ..shapes.kinds import distance, normal
from ..shapes.shape import Shape
from ..solvers import table
from ..vectors import ZERO, along, dot, minus, row, set_row, unit
from .facets import Facets
from .mesh import Mesh


class Chords(NamedTuple):
    """The facets of one pass, and the space that floods over them work in."""

    vertices: Floats
    centers: Floats  # of the faces
    facets: Facets
    smooth: float  # the cosine of the facet angle
    free: Flags
    queue: Ints
    depths: Floats  # of the queue's facets under the shape
    seen: Flags  # facets; all False between floods
    places: Ints  # of vertices in a sample; all -1 between samples
    least_slack: float = 0.0  # for a shape that is known to be rough


def chords_of(mesh: Mesh, facets: Facets, smooth: float) -> Chords:
    count = len(facets.areas)
    scratch = np.empty(count, np.int32), np.empty(count), np.zeros(count, bool)
    places = np.full(len(mesh.vertices), -1, np.int32)
    return Chords(mesh.vertices, mesh.centers, facets, smooth, np.ones(count, bool), *scratch, places)


def flood(chords: Chords, shape: Shape, seeds: Ints, deepest: float = math.inf) -> tuple[Ints, Floats]:
    """The free chords of the shape that links lead to from the seeds, and their depths."""
    count = _flood(chords, shape, seeds, deepest)
    return chords.queue[:count].copy(), chords.depths[:count].copy()


@formula
def _depth(chords: Chords, shape: Shape, facet: int) -> float:
    """How far the facet sinks from the shape between its corners. Infinite unless it is a chord of the shape."""
    facets = chords.facets
    first, last = facets.faces.starts[facet], facets.faces.starts[facet + 1]
    center = row(chords.centers, facets.faces.items[first])
    for i in range(facets.corners.starts[facet], facets.corners.starts[facet + 1]):
        corner = row(chords.vertices, facets.corners.items[i])
        if not abs(distance(shape, corner)) <= max(facets.slack[facet], chords.least_slack):
            return math.inf
        inside = along(corner, minus(center, corner), 0.1)  # an apex has no normal
        if facets.areas[facet] and abs(dot(normal(shape, inside), row(facets.normals, facet))) < chords.smooth:
            return math.inf
    depth = 0.0
    for i in range(first, last):
        depth = max(depth, abs(distance(shape, row(chords.centers, facets.faces.items[i]))))
    return depth


@lean_kernel
def _flood(chords: Chords, shape: Shape, seeds: Ints, deepest: float) -> int:
    links, count, front, offered = chords.facets.links, 0, 0, seeds
    while True:
        for facet in offered:
            if chords.free[facet] and not chords.seen[facet]:
                depth = _depth(chords, shape, facet)
                if depth < deepest:
                    chords.seen[facet], chords.queue[count], chords.depths[count] = True, facet, depth
                    count += 1
        if front == count:
            break
        facet, front = chords.queue[front], front + 1
        offered = links.items[links.starts[facet] : links.starts[facet + 1]]
    for i in range(count):
        chords.seen[chords.queue[i]] = False
    return count


@kernel
def corner_sample(chords: Chords, members: Ints, noise: float) -> Sample:
    """The corners of these facets, each once, with the mean of the facets' normals."""
    corners, count = chords.facets.corners, 0
    for facet in members:
        for i in range(corners.starts[facet], corners.starts[facet + 1]):
            if chords.places[corners.items[i]] < 0:
                chords.places[corners.items[i]], count = count, count + 1
    sample, normals = table(ROWS, count), table(count, 3)
    for place in range(count):
        set_row(normals, place, ZERO)
    for facet in members:
        for i in range(corners.starts[facet], corners.starts[facet + 1]):
            place = chords.places[corners.items[i]]
            set_row(normals, place, along(row(normals, place), row(chords.facets.normals, facet), 1.0))
    for facet in members:
        for i in range(corners.starts[facet], corners.starts[facet + 1]):
            vertex, place = corners.items[i], chords.places[corners.items[i]]
            if place >= 0:
                put(sample, place, row(chords.vertices, vertex), unit(row(normals, place)), 1 / noise, 1.0)
                chords.places[vertex] = -1
    return sample


@lean_kernel
def gather(chords: Chords, seed: int, corners: int) -> int:
    """Queue the free facets round the seed until they have about this many corners, and return their number.

    A surface is tessellated evenly, so those most like the seed in area come first.
    """
    facets, queue, costs = chords.facets, chords.queue, chords.depths
    queue[0], costs[0], chords.seen[seed] = seed, 0.0, True
    taken, count, found = 0, 1, 0
    while taken < count and found < corners:
        best = taken
        for i in range(taken, count):
            best = i if costs[i] < costs[best] else best
        facet, cost = queue[best], costs[best]
        queue[best], costs[best], queue[taken] = queue[taken], costs[taken], facet
        taken += 1
        for i in range(facets.corners.starts[facet], facets.corners.starts[facet + 1]):
            found += chords.places[facets.corners.items[i]] < 0
            chords.places[facets.corners.items[i]] = 0
        for i in range(facets.links.starts[facet], facets.links.starts[facet + 1]):
            other = facets.links.items[i]
            if chords.free[other] and not chords.seen[other]:
                unlike = abs(math.log(facets.areas[other] / facets.areas[seed]))
                queue[count], costs[count], chords.seen[other] = other, cost + 1 + 3 * unlike, True
                count += 1
    for place in range(count):
        chords.seen[queue[place]] = False
        for i in range(facets.corners.starts[queue[place]], facets.corners.starts[queue[place] + 1]):
            chords.places[facets.corners.items[i]] = -1
    return taken
