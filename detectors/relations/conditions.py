"""What each kind of relation asks of its members, as measures that must be zero."""

import numpy as np

from ..arrays import Floats, Ints
from ..shapes.shape import CONE, CYLINDER, ELLIPSOID, KIND_COUNT, PLANE, SPHERE, TORUS
from . import measures as m
from .fits import AXIS, Fits
from .measures import NOBODY, Row

AXIAL = (CYLINDER, CONE, TORUS)
DIRECTED = (PLANE, *AXIAL)
CENTERED = (SPHERE, TORUS, ELLIPSOID)
TUBULAR = (SPHERE, CYLINDER, TORUS)

_PARALLEL, _ON_AXIS = (m.TILT_X, m.TILT_Y), (m.OFFSET_X, m.OFFSET_Y)
_COAXIAL = _PARALLEL + _ON_AXIS

# The kinds of surface that a relation is for, and the measures between its first member and each other.
CLASSES = {
    "parallel": (DIRECTED, _PARALLEL),
    "coplanar": ((PLANE,), (*_PARALLEL, m.LEVEL)),
    "coaxial": (AXIAL, _COAXIAL),
    "concentric": (CENTERED, (*_ON_AXIS, m.LEVEL)),
    "equal_radius": (TUBULAR, (m.TUBE_GAP,)),
    "equal_angle": ((CONE,), (m.FORM_GAP,)),
}

_TANGENT = {
    (PLANE, CONE): (m.LEANING, m.ROLLING),
    (PLANE, CYLINDER): (m.COSINE, m.ROLLING),
    (PLANE, SPHERE): (m.ROLLING,),
    (PLANE, TORUS): (*_PARALLEL, m.ROLLING),
    (CONE, SPHERE): (*_ON_AXIS, m.ROLLING),
    (CONE, TORUS): (*_COAXIAL, m.ROLLING),
    (CYLINDER, CYLINDER): (*_PARALLEL, m.ROLLING),
    (CYLINDER, SPHERE): (*_ON_AXIS, m.TUBE_GAP),
    (CYLINDER, TORUS): (*_COAXIAL, m.ROLLING),
    (SPHERE, SPHERE): (m.ROLLING,),
    (SPHERE, TORUS): (m.ROLLING,),
    (TORUS, TORUS): (*_COAXIAL, m.ROLLING),
}

_SAME_SURFACE = {
    PLANE: (*_PARALLEL, m.LEVEL),
    SPHERE: (*_ON_AXIS, m.LEVEL, m.RADIUS_GAP),
    CYLINDER: (*_COAXIAL, m.RADIUS_GAP),
    CONE: (*_COAXIAL, m.RADIUS_GAP, m.FORM_GAP),
    TORUS: (*_COAXIAL, m.LEVEL, m.RADIUS_GAP, m.FORM_GAP),
}


def between(codes: tuple[int, ...], a: int, b: int) -> list[Row]:
    return [(code, a, b, NOBODY) for code in codes]


def on_axis(axial: int, sphere: int) -> list[Row]:
    return between(_ON_AXIS, axial, sphere)


def tangents(fits: Fits, pairs: Ints) -> tuple[Ints, Ints]:
    """The rows of (n, 2) pairs, and the pair of each row. Kinds that cannot meet smoothly have none."""
    (a, b), kinds = pairs.T, fits.kinds[pairs].T
    is_reversed = np.where(kinds[0] == kinds[1], fits.tubes[a] < fits.tubes[b], ~_IS_LISTED[*kinds])
    pairs = np.where(is_reversed[:, None], pairs[:, ::-1], pairs)
    is_square = np.abs(np.einsum("nk,nk->n", fits.shapes[a, AXIS], fits.shapes[b, AXIS])) < 0.7
    plans = _PLANS[*fits.kinds[pairs].T, is_square.astype(int)]
    owners, slots = np.nonzero(plans[:, :, 0] != NOBODY)
    codes, first = plans[owners, slots].T
    rows = np.array([codes, pairs[owners, first], pairs[owners, 1 - first], np.full(len(codes), NOBODY)], np.int32)
    return rows.T, owners


def tangent(fits: Fits, a: int, b: int) -> list[Row]:
    return list(map(tuple, tangents(fits, np.array([[a, b]]))[0].tolist()))


def _plans() -> Ints:
    """By two kinds, and whether their axes are square: up to five measures, each with the one that it starts from."""
    plans = np.full((KIND_COUNT, KIND_COUNT, 2, 5, 2), NOBODY, np.int32)
    for kinds, codes in _TANGENT.items():
        own = [(code, 0) for code in codes] + [(code, 1) for code in _ON_AXIS if kinds == (SPHERE, TORUS)]
        plans[*kinds, :, : len(own)] = own
    plans[CYLINDER, TORUS, 1] = (m.COSINE, 0), (m.BEND, 0), (m.TUBE_GAP, 0), (m.LEVEL, 1), (NOBODY, 0)  # an elbow
    return plans


_PLANS = _plans()
_IS_LISTED = _PLANS[:, :, 0, 0, 0] != NOBODY


def in_row(kind: int, members: list[int]) -> list[Row]:
    """That each of these parallel shapes lies midway between its neighbours."""
    codes = (m.LEVEL,) if kind == PLANE else (*_ON_AXIS, m.LEVEL) if kind == SPHERE else _ON_AXIS
    trios = zip(members[1:], members, members[2:], strict=False)
    aligned = [row for one in members[1:] if kind != SPHERE for row in between(_PARALLEL, members[0], one)]
    return aligned + [(code + m.MIDWAY, *trio) for trio in trios for code in codes]


def in_ring(members: list[int], hub: int) -> list[Row]:
    """That these axes are equally far from their neighbours, and from the axis whose index is `hub`."""
    rows = [row for one in members for row in between(_PARALLEL, hub, one)]
    for place in range(1, len(members)):
        before, one, after = members[place - 1], members[place], members[(place + 1) % len(members)]
        rows += [(m.UNEVENNESS, before, hub, one), (m.UNEVENNESS, before, one, after)]
    return rows


def mirrored(shapes: Floats, kind: int, a: int, b: int, mirror: int, normal: Floats) -> list[Row]:
    """That b is the image of a, in the plane whose index is `mirror`."""
    if a != b:
        return [(code + m.MIRRORED, a, b, mirror) for code in _SAME_SURFACE.get(kind, ())]
    # A shape that is its own image lies in the mirror or stands square to it.
    if kind == SPHERE:
        return between((m.LEVEL,), mirror, a)
    if abs(shapes[a, AXIS] @ normal) > 0.7:
        return between(_PARALLEL if kind == CYLINDER else (*_PARALLEL, m.LEVEL), mirror, a)
    return between((m.COSINE,) if kind == PLANE else (m.COSINE, m.LEVEL), mirror, a)
