"""The relations that a model's fits support: near enough to be true, and too near to be an accident."""

from typing import Any

import numpy as np

from ..arrays import Ints
from ..shapes.shape import CONE, CYLINDER, PLANE, SPHERE, TORUS
from . import conditions, contact
from .classes import SIGMAS, classify, listed
from .conditions import AXIAL, CENTERED, DIRECTED, TUBULAR
from .fits import AXIS, FORM, FORM_CHANGE, GROWTH, ORIGIN, SHIFT, TILT, Fits
from .measures import ANGLES, MIRRORED, deviations, measured, nudged, values_on

Relation = dict[str, Any]

_WIDEST_ANGLE = np.radians(2.0)  # no right angle is further off than this, however rough the fits
_MOST_CHANCE = 0.02  # that a direction is at a right angle, by accident, to any of those that it does not touch
_MOST_TANGENT_ERROR = 0.1  # of the smaller radius
_IS_ANGLE = np.isin(np.arange(MIRRORED), ANGLES)
_BLOCK = 256  # directions that are compared with all others at once


def find(fits: Fits) -> list[Relation]:
    pairs, classes = contact.neighbours(fits), equivalences(fits)
    found = {kind: listed(heads) for kind, heads in classes.items()}
    found["orthogonal"] = _orthogonal(fits, classes["parallel"], pairs)
    found["on_axis"] = _on_axis(fits, classes["coaxial"], pairs)
    found["tangent"] = _tangent(fits, pairs)
    return [{"kind": kind, "members": members} for kind, entries in found.items() for members in entries]


def equivalences(fits: Fits) -> dict[str, Ints]:
    """For each kind of class, the head of each primitive's."""
    origins, axes, tilts, shifts = fits.shapes[:, ORIGIN], fits.shapes[:, AXIS], fits.errors(TILT), fits.errors(SHIFT)
    parallel = classify(fits.of_kinds(*DIRECTED), axes, tilts, span=1.4, freedom=2, signless=True)
    # Places are compared along the direction of the class, which is known better than their own.
    directions, levers = axes[parallel], origins * tilts[parallel, None]
    levels = (origins * directions).sum(axis=1)
    feet, slopes = origins - levels[:, None] * directions, fits.shapes[:, FORM]
    tube_errors = np.where(fits.kinds == TORUS, fits.errors(FORM_CHANGE), fits.errors(GROWTH))
    is_ball = (fits.kinds == SPHERE).astype(np.int32)  # a ball that ends a tube is tangent to it, which says as much
    return {
        "parallel": parallel,
        "coplanar": classify(fits.of_kinds(PLANE), levels, shifts, span=2, families=parallel, levers=levers),
        "coaxial": classify(fits.of_kinds(*AXIAL), feet, shifts, span=1, freedom=2, families=parallel, levers=levers),
        "concentric": classify(fits.of_kinds(*CENTERED), origins, shifts, span=0.5, freedom=3),
        "equal_radius": classify(
            fits.of_kinds(*TUBULAR), fits.tubes, tube_errors, span=2 * fits.tubes + 1e-30, families=is_ball
        ),
        "equal_angle": classify(
            fits.of_kinds(CONE), np.arctan(slopes), fits.errors(FORM_CHANGE) / (1 + slopes**2), span=1.5
        ),
    }


def _orthogonal(fits: Fits, parallel: Ints, pairs: Ints) -> list[list[int]]:
    """Among many directions some are square by accident, so those that do not touch have to be closer."""
    directed = fits.of_kinds(*DIRECTED)
    heads = directed[parallel[directed] == directed]
    axes, errors = fits.shapes[heads, AXIS], fits.errors(TILT)[heads]
    touching = {*map(tuple, np.sort(parallel[pairs], axis=1).tolist())}
    found = []
    for start in range(0, len(heads), _BLOCK):
        cosines = np.abs(axes[start : start + _BLOCK] @ axes.T)
        rows, second = np.nonzero(cosines < _WIDEST_ANGLE)
        cosines, first = cosines[rows, second], rows + start
        error = np.hypot(errors[first], errors[second])
        near = (first < second) & (cosines < SIGMAS * error) & (error < _WIDEST_ANGLE)
        striking = 2 * np.hypot(error, cosines) * len(heads) < _MOST_CHANCE
        candidates = zip(*(column[near].tolist() for column in (heads[first], heads[second], striking)), strict=True)
        found += [[a, b] for a, b, is_striking in candidates if is_striking or (a, b) in touching]
    return found


def _on_axis(fits: Fits, coaxial: Ints, pairs: Ints) -> list[list[int]]:
    """Spheres on the axis of something that they touch."""
    kinds, both_ways = fits.kinds, np.vstack([pairs, pairs[:, ::-1]])
    spheres = both_ways[kinds[both_ways[:, 1]] == SPHERE].tolist()
    pairs = np.array(sorted({(coaxial[axial], sphere) for axial, sphere in spheres if kinds[axial] in AXIAL}))
    if not len(pairs):
        return []
    rows = np.array([conditions.on_axis(*pair) for pair in pairs.tolist()], np.int32)
    return _supported(fits, pairs, rows.reshape(-1, 4), np.repeat(np.arange(len(pairs)), rows.shape[1])).tolist()


def _tangent(fits: Fits, pairs: Ints) -> list[list[int]]:
    pairs = _supported(fits, pairs, *conditions.tangents(fits, pairs))
    if not len(pairs):
        return []
    a, b = pairs.T
    apart = fits.shapes[a, ORIGIN] - fits.shapes[b, ORIGIN]
    along = (apart * fits.shapes[a, AXIS]).sum(axis=1) * (fits.kinds[a] == CYLINDER)
    room = _MOST_TANGENT_ERROR * np.minimum(fits.tubes[a], fits.tubes[b])
    alike = (fits.kinds[a] == fits.kinds[b]) & (np.abs(fits.tubes[a] - fits.tubes[b]) < room)
    is_one_surface = alike & (np.square(apart).sum(axis=1) - along**2 < room**2)
    meet = contact.reaches(fits, np.concatenate([a, b]), np.concatenate([b, a])).reshape(2, -1).all(axis=0)
    return pairs[meet & ~is_one_surface].tolist()


def _supported(fits: Fits, pairs: Ints, rows: Ints, owners: Ints) -> Ints:
    """The pairs that own rows, and meet them all within errors that are small beside their radii."""
    radii = np.where(fits.kinds == PLANE, np.inf, fits.tubes)[pairs].min(axis=1)
    widest = np.where(_IS_ANGLE[rows[:, 0]], 3 * _WIDEST_ANGLE, _MOST_TANGENT_ERROR * radii[owners])
    is_near = np.bincount(owners, np.abs(values_on(fits.shapes, rows)) > widest, len(pairs))[owners] == 0
    rows, owners = rows[is_near], owners[is_near]  # errors cost twenty times as much as values
    if not len(rows):
        return pairs[:0]
    values, slopes = measured(nudged(fits.shapes), rows)
    fails = ~(np.abs(values) < SIGMAS * deviations(slopes, rows, fits.roots))
    holds = np.zeros(len(pairs), bool)
    holds[owners], holds[owners[fails]] = True, False
    return pairs[holds]
