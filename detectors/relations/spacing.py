"""Like primitives at equal steps, in a row or round a circle."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import chain

import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from ..arrays import Floats, Ints
from ..shapes.shape import CONE, PLANE, SPHERE
from .classes import SIGMAS
from .conditions import AXIAL, DIRECTED
from .finding import Relation, equivalences
from .fits import AXIS, ORIGIN, SHIFT, TILT, Fits

_MOST_ERROR = 0.02  # of the step: places that are known less well could be evenly spaced by accident
_NEAREST = 8  # a row's step leads to one of so many neighbours
_AREA_RATIO = 2.0  # between neighbours in a row of planes, which have no size to be alike in


def equal_spacings(fits: Fits) -> list[Relation]:
    found = []
    for members, places, errors in _families(fits):
        kind = fits.kinds[members[0]]
        areas = fits.areas[members] if kind == PLANE else np.ones(len(members))
        layouts = {"line": _rows(places, errors, areas)}
        if kind in AXIAL:
            rings, in_rows = (
                _rings(places @ fits.frames[members[0], :2].T @ (1, 1j), errors),
                {*chain(*layouts["line"])},
            )
            layouts["circle"] = [ring for ring in rings if not {*ring} <= in_rows]  # a grid's corners are no ring
        for layout, orders in layouts.items():
            found += [{"kind": "equal_spacing", "members": members[one].tolist(), "layout": layout} for one in orders]
    return found


def _families(fits: Fits) -> Iterator[tuple[Ints, Floats, Floats]]:
    """Three or more of one kind, direction and size: one for each plane, axis or centre, with its place and error."""
    classes = equivalences(fits)
    families: dict[tuple[int, int, int], dict[int, int]] = defaultdict(dict)
    for one in fits.of_kinds(SPHERE, *DIRECTED).tolist():
        kind = fits.kinds[one]
        direction = -1 if kind == SPHERE else classes["parallel"][one]
        size = -1 if kind == PLANE else classes["equal_angle" if kind == CONE else "equal_radius"][one]
        families[direction, kind, size].setdefault(classes["coplanar" if kind == PLANE else "coaxial"][one], one)
    for (head, kind, _), family in families.items():
        if len(members := np.array(list(family.values()))) >= 3:
            origins = fits.shapes[members, ORIGIN] - fits.shapes[members, ORIGIN].mean(axis=0)
            levels = np.outer(origins @ fits.shapes[head, AXIS], fits.shapes[head, AXIS]) * float(kind != SPHERE)
            levers = np.linalg.norm(origins, axis=1) * fits.errors(TILT)[head] * (kind != SPHERE)
            yield members, levels if kind == PLANE else origins - levels, np.hypot(fits.errors(SHIFT)[members], levers)


def _rows(places: Floats, errors: Floats, areas: Floats) -> list[list[int]]:
    """The shortest steps come first, so that a grid gives its rows and columns, and no diagonals."""
    tree = KDTree(places)
    second = tree.query(places, min(_NEAREST + 1, len(places)))[1][:, 1:]
    first, second = np.repeat(np.arange(len(places)), second.shape[1]), second.ravel()
    steps = np.linalg.norm(places[second] - places[first], axis=1)
    misses, third = tree.query(2 * places[second] - places[first])
    error = np.sqrt(errors[first] ** 2 + 4 * errors[second] ** 2 + errors[third] ** 2)
    trio = areas[[first, second, third]]
    holds = (misses < SIGMAS * error) & (np.hypot(error, misses) < _MOST_ERROR * steps)
    holds &= trio.max(axis=0) < _AREA_RATIO * trio.min(axis=0)
    order = np.flatnonzero(holds)[np.argsort(steps[holds], kind="stable")]
    following = {(a, b): c for a, b, c in np.column_stack([first, second, third])[order].tolist()}
    continued = {(b, c) for (_, b), c in following.items()}
    rows: list[list[int]] = []
    uses: Counter[int] = Counter()
    for start in (pair for pair in following if pair not in continued):
        row = list(start)
        while (after := following.get((row[-2], row[-1]))) is not None and after not in row:
            row.append(after)
        if any(uses[one] < 2 for one in row) and all(len({*row} & {*other}) < 2 for other in rows):
            rows.append(row)
            uses.update(row)
    return rows


def _rings(places: np.ndarray, errors: Floats) -> list[list[int]]:
    """Regular polygons among complex places: of those equally far from the middle of all, or close together."""
    apart, reaches = np.abs(places[:, None] - places), np.abs(places - places.mean())
    by_reach = np.abs(reaches[:, None] - reaches) < 0.05 * reaches
    by_nearness = apart < 1.05 * np.partition(apart, 1, axis=1)[:, 1:2]
    rings: list[list[int]] = []
    for linked in (by_reach, by_nearness):
        count, parts = connected_components(linked, directed=False)
        for ring in (np.flatnonzero(parts == part) for part in range(count)):
            offsets = places[ring] - places[ring].mean()
            order, turns = np.argsort(np.angle(offsets)), np.exp(2j * np.pi * np.arange(len(ring)) / len(ring))
            spoke = (offsets[order] / turns).mean()
            misses, error = np.abs(offsets[order] - spoke * turns), np.hypot(errors[ring[order]], errors[ring].mean())
            is_regular = (misses < SIGMAS * error).all() and error.max() < _MOST_ERROR * abs(spoke)
            if len(ring) >= 3 and is_regular and not any({*ring} & {*other} for other in rings):
                rings.append(ring[order].tolist())
    return rings
