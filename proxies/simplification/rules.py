"""Which collapses leave a sound mesh."""

import math

from ...detectors.compiled import formula, lean_kernel
from ...detectors.vectors import TINY, Vector, cross, dot, minus, row, squared_distance, unit
from .fans import NONE, Fans, others, uses

_LEAST_COSINE = 0.3  # between a triangle's normals before and after
_SLIVER = 0.08  # in plumpness
_NO_AREA = 1e-9  # in plumpness: such a triangle has no normal to keep


@formula
def may_slide(fans: Fans, gone: int, kept: int) -> bool:
    """A vertex of a border collapses only along it."""
    return fans.ahead[gone] == NONE or kept in (fans.ahead[gone], fans.behind[gone])


@lean_kernel
def keeps_topology(fans: Fans, gone: int, kept: int) -> bool:
    """The link condition. Nor may an inner vertex leave an edge across the mesh, from border to border."""
    inner = fans.ahead[gone] == NONE
    if not inner and fans.ahead[fans.ahead[gone]] == fans.behind[gone]:
        return False
    valence = shared = 0
    corner = fans.first[gone]
    while corner != NONE:
        after, before = others(fans, corner)
        valence += 1
        shared += before == fans.behind[gone] and uses(fans, before, kept) != (0, 0)
        if uses(fans, after, kept) != (0, 0):
            shared += 1
        elif inner and after != kept and fans.ahead[after] != NONE and fans.ahead[kept] != NONE:
            return False
        corner = fans.following[corner]
    return shared == (2 if inner else 1) and not (inner and valence == 3 and _is_apex(fans, kept))


@formula
def _is_apex(fans: Fans, vertex: int) -> bool:
    """Whether just three triangles close around it, as in a tetrahedron."""
    count, corner = 0, fans.first[vertex]
    while corner != NONE:
        count, corner = count + 1, fans.following[corner]
    return count == 3 and fans.ahead[vertex] == NONE


@lean_kernel
def _normal_and_plumpness(a: Vector, b: Vector, c: Vector) -> tuple[Vector, float]:
    """Plumpness is 1 for an equilateral triangle and 0 for a line."""
    normal = cross(minus(b, a), minus(c, a))
    sides = squared_distance(a, b) + squared_distance(b, c) + squared_distance(c, a)
    return unit(normal), math.sqrt(12 * dot(normal, normal)) / (sides + TINY)


@lean_kernel
def keeps_triangles(fans: Fans, gone: int, kept: int) -> bool:
    """No triangle flips, and none becomes a sliver thinner than those that were there."""
    thinnest_before, thinnest_after = _SLIVER, 1.0
    corner = fans.first[gone]
    while corner != NONE:
        after, before = others(fans, corner)
        b, c = row(fans.points, after), row(fans.points, before)
        normal, plumpness = _normal_and_plumpness(row(fans.points, gone), b, c)
        thinnest_before = min(thinnest_before, plumpness)
        if kept not in (after, before):
            new_normal, new_plumpness = _normal_and_plumpness(row(fans.points, kept), b, c)
            if plumpness > _NO_AREA and (new_plumpness < _NO_AREA or dot(normal, new_normal) < _LEAST_COSINE):
                return False
            thinnest_after = min(thinnest_after, new_plumpness)
        corner = fans.following[corner]
    return thinnest_after >= thinnest_before
