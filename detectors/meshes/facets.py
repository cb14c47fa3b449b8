"""Facets: the flat polygons that faces form. A facet is a plane, or a part of one curved surface, as a whole."""

import math
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..compiled import formula, lean_kernel
from ..grouping import members_by_label
from ..vectors import ZERO, Vector, along, dot, minus, row, set_row, times, unit
from .mesh import Mesh, edge_vectors
from .topology import connected, edge_ends

FLAT = math.cos(math.radians(2.0))  # faces that turn further than this are not in one plane, however small they are
_LEAST_CORNER = 0.01  # in radians: an outline that turns less runs straight on


class Lists(NamedTuple):
    """A list of numbers for each facet: those of facet i are `items[starts[i] : starts[i + 1]]`."""

    starts: Ints
    items: Ints

    @classmethod
    def by_label(cls, labels: Ints, count: int) -> "Lists":
        """The indices that have each label."""
        starts = np.append(0, np.cumsum(np.bincount(labels, minlength=count)))
        return cls(starts.astype(np.int32), np.concatenate(members_by_label(labels, count)))

    def of(self, facet: int) -> Ints:
        return self.items[self.starts[facet] : self.starts[facet + 1]]

    def joined(self, facets: Ints) -> Ints:
        firsts = self.starts[facets]
        counts = self.starts[facets + 1] - firsts
        ends = counts.cumsum()
        return self.items[np.arange(counts.sum()) + (firsts - ends + counts).repeat(counts)]

    def owners(self) -> Ints:
        """The facet of each item."""
        return np.repeat(np.arange(len(self.starts) - 1, dtype=np.int32), np.diff(self.starts))


class Facets(NamedTuple):
    of_face: Ints  # -1 for a face that was not free
    faces: Lists
    corners: Lists  # vertices. Others may come from subdividing the facet, and so lie off the true surface
    links: Lists  # the facets that it meets at less than the facet angle
    link_lengths: Floats
    perimeters: Floats
    areas: Floats
    normals: Floats
    slack: Floats  # how far from a surface its corners may lie


def find_facets(mesh: Mesh, free: Ints, slack: Floats, smooth: float, flat: float) -> Facets:
    """The facets of the free faces. `slack` is for each face; `smooth` and `flat` are cosines of angles."""
    of_face = np.full(len(mesh.faces), -1, np.int32)
    faces, starts, normals = np.empty_like(free), np.zeros(len(free) + 1, np.int32), np.empty((len(free), 3))
    of_face[free] = len(free)
    largest_first = free[np.argsort(-mesh.areas[free], kind="stable")]
    count = _grow(mesh, largest_first, slack, flat, of_face, Lists(starts, faces), normals)
    starts, normals = starts[: count + 1], normals[:count]

    own, across = np.repeat(of_face[faces], 3), np.append(of_face, -1)[mesh.neighbours[faces].ravel()]
    outer = own != across
    own, across, edges = own[outer], across[outer], edge_vectors(mesh, faces)[outer]
    lengths = np.linalg.norm(edges, axis=1)
    tails, heads = (ends[outer] for ends in edge_ends(mesh.faces[faces]))
    linked = (across >= 0) & (np.einsum("ij,ij->i", normals[own], normals[across]) > smooth)
    pairs, link_of = _distinct_pairs(own[linked], across[linked])
    return Facets(
        of_face,
        Lists(starts, faces),
        _corners(own, tails, heads, edges / lengths[:, None], count),
        _lists(pairs, count),
        np.bincount(link_of, lengths[linked], len(pairs)).astype(float),
        np.bincount(own, lengths, count).astype(float),
        np.add.reduceat(mesh.areas[faces], starts[:-1]),
        normals,
        np.maximum.reduceat(slack[faces], starts[:-1]),
    )


def smooth_patches(facets: Facets, among: np.ndarray) -> Ints:
    """For each facet, the lowest one that links between the flagged facets lead to."""
    own, other = facets.links.owners(), facets.links.items
    inside = among[own] & among[other]
    return connected(len(among), own[inside], other[inside])


def _distinct_pairs(facets: Ints, items: Ints) -> tuple[np.ndarray, np.ndarray]:
    return np.unique(facets.astype(np.int64) << 32 | items, return_inverse=True)


def _lists(pairs: np.ndarray, count: int) -> Lists:
    starts = np.searchsorted(pairs >> 32, np.arange(count + 1))
    return Lists(starts.astype(np.int32), (pairs & 0xFFFFFFFF).astype(np.int32))


def _corners(facets: Ints, tails: Ints, heads: Ints, directions: Floats, count: int) -> Lists:
    """The vertices at which the outer edges of each facet change direction."""
    pairs, places = _distinct_pairs(np.tile(facets, 2), np.concatenate([tails, heads]))
    turns = [np.bincount(places, np.concatenate([column, -column])) for column in directions.T]
    return _lists(pairs[np.linalg.norm(turns, axis=0) > _LEAST_CORNER], count)


@formula
def _lies_in(mesh: Mesh, face: int, origin: Vector, normal: Vector, slack: float, flat: float) -> bool:
    for corner in range(3):
        if abs(dot(minus(row(mesh.vertices, mesh.faces[face, corner]), origin), normal)) > slack:
            return False
    side = minus(row(mesh.vertices, mesh.faces[face, 0]), row(mesh.centers, face))
    is_sliver = mesh.areas[face] < 100 * mesh.rounding * math.sqrt(dot(side, side))  # rounding turns its normal
    return is_sliver or dot(row(mesh.normals, face), normal) > flat


@lean_kernel
def _grow(mesh: Mesh, seeds: Ints, slack: Floats, flat: float, of_face: Ints, lists: Lists, normals: Floats) -> int:
    """Flood from each seed within the mean plane of the faces so far. Free faces start with the label len(seeds)."""
    count = end = 0
    for seed in seeds:
        if of_face[seed] != len(seeds):
            continue
        of_face[seed], lists.items[end] = count, seed
        front, end = end, end + 1
        area, moment, direction = 0.0, ZERO, ZERO
        while front < end:
            face, front = lists.items[front], front + 1
            area += mesh.areas[face]
            moment = along(moment, row(mesh.centers, face), mesh.areas[face])
            direction = along(direction, row(mesh.normals, face), mesh.areas[face])
            for side in range(3 if area else 0):
                other = mesh.neighbours[face, side]
                is_free = other >= 0 and of_face[other] == len(seeds)
                if is_free and _lies_in(mesh, other, times(moment, 1 / area), unit(direction), slack[seed], flat):
                    of_face[other], lists.items[end] = count, other
                    end += 1
        set_row(normals, count, unit(direction) if area else ZERO)
        count += 1
        lists.starts[count] = end
    return count
