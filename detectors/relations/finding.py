"""The relations that a model's fits support: near enough to be true, and too near to be an accident."""

from dataclasses import replace
from typing import Any

import numpy as np

from ..arrays import Floats, Ints
from ..model import Model
from ..shapes.shape import CONE, PLANE, SPHERE, TORUS
from . import conditions, contact
from .classes import SIGMAS, classify, listed
from .conditions import AXIAL, CENTERED, DIRECTED, TUBULAR
from .fits import AXIS, FORM, FORM_CHANGE, GROWTH, ORIGIN, SHIFT, TILT, Fits, fits_of
from .measures import deviations, measured, nudged

Relation = dict[str, Any]

_WIDEST_ANGLE = np.radians(2.0)  # no right angle is further off than this, however rough the fits
_MOST_CHANCE = 0.02  # that a direction is at a right angle, by accident, to any of those that it does not touch
_MOST_TANGENT_ERROR = 0.1  # of the smaller radius
_BLOCK = 256  # directions that are compared with all others at once


def related(model: Model, is_mesh: bool) -> Model:
    """The model with the relations that its fits support. Nothing moves."""
    return replace(model, relations=find(fits_of(model, is_mesh))) if len(model.primitives) > 1 else model


def find(fits: Fits) -> list[Relation]:
    pairs, variants = contact.neighbours(fits), nudged(fits.shapes)
    classes = equivalences(fits)
    found = {kind: listed(heads) for kind, heads in classes.items()}
    found["orthogonal"] = _orthogonal(fits, classes["parallel"], pairs)
    found["on_axis"] = _on_axis(fits, classes["coaxial"], pairs, variants)
    found["tangent"] = _tangent(fits, pairs, variants)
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


def _on_axis(fits: Fits, coaxial: Ints, pairs: Ints, variants: Floats) -> list[list[int]]:
    """Spheres on the axis of something that they touch."""
    kinds, both_ways = fits.kinds, np.vstack([pairs, pairs[:, ::-1]])
    spheres = both_ways[kinds[both_ways[:, 1]] == SPHERE].tolist()
    candidates = sorted({(int(coaxial[axial]), sphere) for axial, sphere in spheres if kinds[axial] in AXIAL})
    holds = supported(fits, variants, [conditions.on_axis(*pair) for pair in candidates], candidates)
    return [list(pair) for pair, held in zip(candidates, holds, strict=True) if held]


def _tangent(fits: Fits, pairs: Ints, variants: Floats) -> list[list[int]]:
    pairs = pairs[fits.kinds[pairs].max(axis=1, initial=PLANE) > PLANE]
    a, b = pairs.T
    apart = fits.shapes[a, ORIGIN] - fits.shapes[b, ORIGIN]
    across = np.square(apart).sum(axis=1) - np.square((apart * fits.shapes[a, AXIS]).sum(axis=1))
    room = _MOST_TANGENT_ERROR * np.minimum(fits.tubes[a], fits.tubes[b])
    alike = (fits.kinds[a] == fits.kinds[b]) & (np.abs(fits.tubes[a] - fits.tubes[b]) < room)
    is_one_surface = alike & (np.where(fits.kinds[a] == TORUS, np.square(apart).sum(axis=1), across) < room**2)
    pairs = pairs[~is_one_surface | (fits.kinds[a] == SPHERE) & (np.linalg.norm(apart, axis=1) > room)]
    pairs = pairs[supported(fits, variants, [conditions.tangent(fits, *pair) for pair in pairs.tolist()], pairs)]
    return pairs[contact.reaches(fits, *np.vstack([pairs, pairs[:, ::-1]]).T).reshape(2, -1).all(axis=0)].tolist()


def supported(fits: Fits, variants: Floats, candidates: list[list[Any]], pairs: Any) -> np.ndarray:
    """For each pair, whether it has conditions, and all are met within errors that are small beside its radii."""
    rows = np.array([row for rows in candidates for row in rows], np.int32).reshape(-1, 4)
    counts = np.array([len(rows) for rows in candidates], int)
    owners = np.repeat(np.arange(len(counts)), counts)
    values, slopes = measured(variants, rows)
    errors = deviations(slopes, rows, fits.roots)
    radii = np.where(fits.kinds == PLANE, np.inf, fits.tubes)[np.reshape(pairs, (-1, 2)).astype(int)].min(axis=1)
    is_length = np.abs(slopes[:, :, SHIFT]).max(axis=(1, 2), initial=0) > 0
    widest = np.where(is_length, _MOST_TANGENT_ERROR * radii[owners], 3 * _WIDEST_ANGLE)
    fails = ~(np.abs(values) < SIGMAS * errors) | (np.abs(values) > widest)
    return (counts > 0) & (np.bincount(owners, fails, len(counts)) == 0)
