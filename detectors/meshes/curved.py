"""The search for curved surfaces among facets: fit a few, spread over the rest, and let the largest claim first."""

import heapq
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

import numpy as np

from ..arrays import Flags, Ints
from ..candidates import fit_kinds
from ..fitting import refine
from ..samples import Sample, size, thinned
from ..selection import BY_PRICE, PRICES
from ..shapes import axes, cone, cylinder, plane
from ..shapes.shape import CYLINDER, Shape, shape_in
from .evidence import FEWEST_FACETS, chord_limit, is_tessellation
from .facets import smooth_patches
from .finishing import is_sound
from .mesh import Mesh
from .spreading import Chords, corner_sample, flood, gather

SIGMAS = 4.0  # in a tolerance
_MOST_FITTED = 400
_MOST_FAILURES = 24  # in a row, on one smooth patch: it is free-form
_ROUNDS = 3
_NEARLY_ALL = 0.85
_STARTS, _ROUGH_STARTS = (8, 16, 40), (8, 20, 80)  # in corners
_MOST_SCATTER = 3 * SIGMAS


class Surface(NamedTuple):
    shape: Shape
    members: Ints  # facets
    depth: float  # of the deepest


@dataclass
class Search:
    mesh: Mesh
    chords: Chords
    tolerance: float
    exact: bool  # the tolerance is the mesh's rounding, so that few corners are proof
    random: np.random.Generator
    pulse: Callable[[], None]  # lets the user cancel

    def surfaces(self) -> Iterator[Surface]:
        """Each round seeds again beside what the last one claimed, where seeds no longer stray across borders."""
        untried = self.chords.free.copy()
        for _ in range(_ROUNDS):
            claimed = list(self._claim(list(self._candidates(untried))))
            if not claimed:
                return
            yield from claimed
            untried[:] = False
            untried[self.chords.facets.links.joined(np.concatenate([one.members for one in claimed]))] = True

    def _candidates(self, untried: Flags) -> Iterator[Surface]:
        """They may overlap."""
        free = self.chords.free
        patches = smooth_patches(self.chords.facets, free)
        sizes = np.bincount(patches)
        untried &= free & (sizes[patches] >= FEWEST_FACETS) & (self.chords.facets.areas > 0)
        failures = [0] * len(sizes)
        seeds = self.random.permutation(np.flatnonzero(untried))
        for seed, patch in zip(seeds.tolist(), patches[seeds].tolist(), strict=True):
            if failures[patch] < _MOST_FAILURES and untried[seed]:
                self.pulse()
                if surface := self._best_at(seed):
                    untried[surface.members], failures[patch] = False, 0
                    yield surface
                else:
                    untried[self._around(seed, 6 if self.exact else 16)] = False
                    failures[patch] += 1

    def _around(self, seed: int, corners: int) -> Ints:
        return self.chords.queue[: gather(self.chords, seed, corners)].copy()

    def _best_at(self, seed: int) -> Surface | None:
        """A small start stays on one surface, and a large one tells a torus from the cone of one of its rings."""
        best = None
        for start in self._starts(seed):
            if best and np.isin(start, best.members).all():
                continue
            sample = corner_sample(self.chords, start, self.tolerance / SIGMAS)
            if size(sample) < _STARTS[0]:
                continue
            for shape in self._guesses(start, sample, best.shape if best else plane.estimate(sample)):
                best = self._grown(shape, start, len(best.members) if best else 0) or best
        return best

    def _starts(self, seed: int) -> Iterator[Ints]:
        """First the seed between two neighbours that mirror each other, as on a ring; then ever larger patches."""
        facets, gathered = self.chords.facets, 0
        if 2 < len(beside := facets.links.of(seed)) <= 4:
            turns = facets.normals[beside] - facets.normals[seed]
            lengths = np.linalg.norm(turns, axis=1)
            mirrored = (turns @ turns.T < 0) & (np.abs(lengths - lengths[:, None]) < 0.02 * lengths)
            for pair in np.argwhere(np.triu(mirrored))[:2]:
                yield np.array([seed, *beside[pair]], np.int32)
        for corners in _STARTS if self.exact else _ROUGH_STARTS:
            start = self._around(seed, corners)
            if len(start) > gathered:
                yield start
            gathered = len(start)

    def _guesses(self, start: Ints, sample: Sample, known: Shape) -> Iterator[Shape]:
        """The facets' normals give the first two. The corners of a few facets alone lie on several cylinders."""
        normals = self.chords.facets.normals[start]
        for module, taper in (cylinder, 0.0), (cone, 1.0):
            spread = normals - taper * normals.mean(axis=0)
            axis = tuple(np.linalg.eigh(spread.T @ spread)[1][:, 0].tolist())
            shape, scatter = refine(module.about(sample, axes.located(sample, axis, taper), axis), sample, 6)
            if scatter < _MOST_SCATTER:
                yield shape
        if size(sample) > _STARTS[0] + 2:
            rows, scatters = fit_kinds(sample, known)
            yield from (shape_in(rows, kind) for kind in BY_PRICE[1:] if scatters[kind] < _MOST_SCATTER)

    def _grown(self, shape: Shape, start: Ints, to_beat: int) -> Surface | None:
        """Spread and refit by turns, from the first facet of the start that is a chord of the shape."""
        members, depths = flood(self.chords, shape, start[:1])
        if len(members) < FEWEST_FACETS:
            return None
        reached = 0
        while len(members) > reached:
            reached, sample = len(members), corner_sample(self.chords, members, self.tolerance / SIGMAS)
            shape = refine(shape, thinned(sample, _MOST_FITTED), 4)[0]
            members, depths = flood(self.chords, shape, members)
        if len(members) <= to_beat or not is_sound(shape):
            return None
        members, depths = flood(self.chords, shape, start[:1], chord_limit(shape, depths, self.tolerance))
        if len(members) <= to_beat:
            return None
        return self._proven(self._plainest(Surface(shape, members, float(depths.max()))))

    def _plainest(self, surface: Surface) -> Surface:
        """A cylinder fits as a cone too, and a sphere as a torus. The richer kind may even gain a few facets."""
        shape, members, depth = surface
        if shape.kind == CYLINDER:
            return surface
        sample = thinned(corner_sample(self.chords, members, self.tolerance / SIGMAS), _MOST_FITTED)
        for plainer in self._guesses(members, sample, shape):
            if PRICES[plainer.kind] < PRICES[shape.kind] and is_sound(plainer):
                shared = np.intersect1d(members, flood(self.chords, plainer, members)[0])
                if len(shared) > _NEARLY_ALL * len(members):
                    return Surface(plainer, shared, depth)
        return surface

    def _proven(self, surface: Surface) -> Surface | None:
        shape, members, _ = surface
        sample, spare = corner_sample(self.chords, members, self.tolerance / SIGMAS), 2 if self.exact else 10
        return surface if is_tessellation(self.mesh, self.chords, shape, members, sample, spare) else None

    def _claim(self, candidates: list[Surface]) -> Iterator[Surface]:
        """What is left of a candidate after a larger one's claim must be proven again."""
        free, ticket = self.chords.free, count()
        queue = [(self._rank(one), next(ticket), one) for one in candidates]
        heapq.heapify(queue)
        while queue:
            shape, members, depth = heapq.heappop(queue)[2]
            if free[members].all():
                free[members] = False
                yield Surface(shape, members, depth)
            elif len(left := members[free[members]]):
                piece = np.intersect1d(flood(self.chords, shape, left[:1])[0], left)
                if rest := self._proven(Surface(shape, piece, depth)):
                    heapq.heappush(queue, (self._rank(rest), next(ticket), rest))

    def _rank(self, surface: Surface) -> tuple[int, float]:
        """Of two with as many facets, the wider has taken in a neighbour."""
        return -len(surface.members), float(self.chords.facets.areas[surface.members].sum())
