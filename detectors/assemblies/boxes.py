"""Boxes and parallelepipeds, from the faces that were seen of them.

Planes that share whole edges make a shell. All of a shell must be one box: two steps of a stair, or two walls under a
gabled roof, are none.
"""

import math

import numpy as np

from ..arrays import Floats, Ints
from ..compiled import lean_kernel
from ..shapes.shape import PLANE
from ..vectors import Vector, along, cross, dot, row, set_row, times, unit
from .edges import shared_edges
from .faces import Faces, level, span
from .groups import SIDES, Group
from .parts import Parts, norms

_PARALLEL = math.radians(8)
_SKEW = math.radians(5)  # a carton is square only to a few degrees
_FLATTEST = 0.3  # the volume that the three unit normals span
_COVER = 0.72  # of their sides, that the faces must fill together
_COVER_OF_TWO = 0.82  # two faces are weaker evidence
_SKIN = 0.06  # of a box's width: what is less deep than this is on it, not in it
_MOST_INSIDE = 0.3  # of another primitive
_MOST_ROUNDED = 0.05  # of the faces' area: that of other primitives which lie wholly in the box
_NO_SIDE = -1


def find(parts: Parts, is_sided: bool) -> list[Group]:
    """`is_sided` says that normals point out of the material, which tells the corner of a room from a box."""
    if not len(pairs := parts.touching(PLANE, PLANE)):
        return []
    faces, boxes = parts.faces._replace(areas=parts.faces.areas.copy()), []
    for shell in _shells(shared_edges(faces, pairs[pairs[:, 0] < pairs[:, 1]])):
        normals, limits, seen = np.zeros((3, 3)), np.zeros((3, 2)), np.zeros(len(SIDES))
        sides = np.full(len(faces.areas), _NO_SIDE, np.int32)
        if not (faces.areas[shell].all() and _fill_normals(faces, shell, normals)):
            continue
        _fill_limits(faces, shell, normals, limits, sides)
        facing = _fill_sides(faces, normals, limits, sides, seen, np.zeros(len(SIDES)))
        is_hollow = is_sided and facing < -seen.sum() / 2 and not seen.all()
        if is_hollow or not _is_covered(shell, normals, limits, sides, seen):
            continue
        if _is_empty(faces, parts.places, parts.fits.areas, normals, limits, sides, seen.sum()):
            boxes.append(_box(normals, limits, sides, seen))
            faces.areas[boxes[-1]["members"]] = 0.0
    return boxes


def _shells(edges: Ints) -> list[Ints]:
    shells: dict[int, set[int]] = {}
    for a, b in edges.tolist():
        if b not in shells.get(a, ()):
            joined = shells.get(a, {a}) | shells.get(b, {b})
            shells.update(dict.fromkeys(joined, joined))
    small = (shell for face, shell in sorted(shells.items()) if len(shell) <= len(SIDES) and face == min(shell))
    return [np.array(sorted(shell), np.int32) for shell in small]


def _box(normals: Floats, limits: Floats, sides: Ints, seen: Floats) -> Group:
    edges, members, (low, high) = np.linalg.inv(normals).T, np.flatnonzero(sides != _NO_SIDE), limits.T
    stretch = norms(edges)
    return {
        "kind": "box" if stretch.max() < 1 + 1e-9 else "parallelepiped",
        "members": members.tolist(),
        "center": (low + high) / 2 @ edges,
        "axes": edges / stretch[:, None],
        "size": (high - low) * stretch,
        "sides": [SIDES[side] for side in sides[members].tolist()],
        "inferred": [name for name, area in zip(SIDES, seen.tolist(), strict=True) if not area],
    }


@lean_kernel
def _is_parallel(faces: Faces, face: int, normal: Vector) -> bool:
    return abs(dot(row(faces.normals, face), normal)) > math.cos(_PARALLEL + faces.tilts[face])


@lean_kernel
def _fill_normals(faces: Faces, shell: Ints, normals: Floats) -> bool:
    """Three right-handed normals, of which z is that of the first face. False if the faces have no such three."""
    count, slack = 0, _SKEW
    for face in shell:
        normal, k, slack = row(faces.normals, face), 2, max(slack, _SKEW + faces.tilts[face])
        while k > 2 - count and not _is_parallel(faces, face, unit(row(normals, k))):
            k -= 1
        if k < 0:
            return False
        weight = math.copysign(faces.areas[face], dot(normal, row(normals, k)))
        set_row(normals, k, along(row(normals, k), normal, weight))
        count = max(count, 3 - k)
    x, y, z = unit(row(normals, 0)), unit(row(normals, 1)), unit(row(normals, 2))
    if max(abs(dot(x, y)), abs(dot(y, z)), abs(dot(z, x))) < slack:
        x = unit(cross(y, z))
        y = cross(z, x)
    volume = dot(x, cross(y, z))  # none for two faces at a slant, which are more often a roof
    set_row(normals, 0, times(x, math.copysign(1.0, volume)))
    set_row(normals, 1, y)
    set_row(normals, 2, z)
    return abs(volume) > _FLATTEST


@lean_kernel
def _fill_limits(faces: Faces, shell: Ints, normals: Floats, limits: Floats, sides: Ints) -> None:
    """Give each face its side, at its level. Any other side is where the faces that run towards it end on average."""
    for k in range(3):
        weight = 0.0
        for face in shell:
            if not _is_parallel(faces, face, row(normals, k)):
                (low, high), area = span(faces.hulls[face], row(normals, k)), faces.areas[face]
                limits[k, 0], limits[k, 1], weight = (
                    limits[k, 0] + area * low,
                    limits[k, 1] + area * high,
                    weight + area,
                )
        limits[k, 0], limits[k, 1] = limits[k, 0] / weight, limits[k, 1] / weight
        middle, width = (limits[k, 0] + limits[k, 1]) / 2, limits[k, 1] - limits[k, 0]
        for face in shell:
            height = level(faces, face, row(normals, k))
            is_outermost = abs(abs(height - middle) - width / 2) < min(2 * _SKIN * width + faces.gaps[face], width / 4)
            if is_outermost and _is_parallel(faces, face, row(normals, k)):
                sides[face], limits[k, int(height > middle)] = 2 * k + (height > middle), height


@lean_kernel
def _fill_sides(faces: Faces, normals: Floats, limits: Floats, sides: Ints, seen: Floats, levels: Floats) -> float:
    """Add the planes that a shadow parted from the shell, and move each side to the middle of its planes.

    Returns the area that faces outwards, less that which faces inwards.
    """
    facing = 0.0
    for face in range(len(sides)):
        side, area = sides[face], faces.areas[face]
        for k in range(3 if area and side == _NO_SIDE else 0):
            normal, width = row(normals, k), limits[k, 1] - limits[k, 0]
            room, offset = 2 * _SKIN * width + faces.gaps[face], level(faces, face, normal) - limits[k, 0] - width / 2
            low, high = (-math.inf, 0.0) if abs(offset) > width / 2 + room else span(faces.hulls[face], normal)
            if low < limits[k, 0] - room or high > limits[k, 1] + room:
                side = _NO_SIDE
                break
            if _is_parallel(faces, face, normal) and abs(abs(offset) - width / 2) < min(faces.gaps[face], width / 4):
                side = 2 * k + (offset > 0)
        if side != _NO_SIDE:
            sides[face], normal = side, row(normals, side // 2)
            seen[side], levels[side] = seen[side] + area, levels[side] + area * level(faces, face, normal)
            facing += area * (2 * (side % 2) - 1) * dot(row(faces.normals, face), normal)
    for side in range(len(seen)):
        if seen[side]:
            limits[side // 2, side % 2] = levels[side] / seen[side]
    return facing


@lean_kernel
def _is_covered(shell: Ints, normals: Floats, limits: Floats, sides: Ints, seen: Floats) -> bool:
    volume, covered, whole = 1 / dot(row(normals, 0), cross(row(normals, 1), row(normals, 2))), 0.0, 0.0
    for k in range(3):
        volume *= limits[k, 1] - limits[k, 0]
    for face in shell:
        side = sides[face]
        if side == _NO_SIDE:
            return False
        covered, whole = covered + seen[side], whole + volume / (limits[side // 2, 1] - limits[side // 2, 0])
    return covered > (_COVER if len(shell) > 2 else _COVER_OF_TWO) * whole


@lean_kernel
def _is_empty(
    faces: Faces, places: Floats, areas: Floats, normals: Floats, limits: Floats, sides: Ints, area: float
) -> bool:
    """Whether nothing was seen inside: the furniture of a room, a pocket, a bore, or fillets along its edges."""
    rounded = 0.0
    for other in range(len(sides)):
        if sides[other] == _NO_SIDE and _depth(faces.origins, other, normals, limits) > -0.5:
            deep = within = 0
            for i in range(places.shape[1]):
                depth = _depth(places[other], i, normals, limits)
                deep, within = deep + (depth > _SKIN), within + (depth > -_SKIN)
            if deep > _MOST_INSIDE * places.shape[1]:
                return False
            rounded += areas[other] * (within == places.shape[1])
    return rounded < _MOST_ROUNDED * area


@lean_kernel
def _depth(points: Floats, index: int, normals: Floats, limits: Floats) -> float:
    """How far inside the nearest side a point is, in widths of the box."""
    depth = math.inf
    for k in range(3):
        share = (dot(row(points, index), row(normals, k)) - limits[k, 0]) / (limits[k, 1] - limits[k, 0])
        depth = min(depth, share, 1 - share)
    return depth
