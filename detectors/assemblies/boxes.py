"""Boxes and parallelepipeds, from the faces that were seen of them.

Planes that share whole edges make a shell. All of a shell must be one box: two steps of a stair, or two walls under a
gabled roof, are none.
"""

import math

import numpy as np

from ..arrays import Floats
from ..shapes.shape import PLANE
from .edges import Faces, shared_edges
from .groups import SIDES, Group
from .parts import Parts, crosses, norms

_PARALLEL = math.cos(math.radians(6))
_SKEW = math.sin(math.radians(4))  # a carton is square only to a few degrees
_FLATTEST = 0.3  # the volume that the three unit normals span
_COVER = 0.72  # of their sides, that the faces must fill together
_COVER_OF_TWO = 0.82  # two faces are weaker evidence
_SKIN = 0.06  # of a box's width: what is less deep than this is on it, not in it


def find(parts: Parts, is_sided: bool) -> list[Group]:
    """`is_sided` says that normals point out of the material, which tells the corner of a room from a box."""
    edges, faces = shared_edges(parts)
    shells: dict[int, set[int]] = {}
    for a, b in edges.tolist():
        joined = shells.get(a, {a}) | shells.get(b, {b})
        shells.update(dict.fromkeys(joined, joined))
    free = (parts.fits.kinds == PLANE) & (faces.areas > 0)
    boxes = []
    for shell in (sorted(shell) for face, shell in sorted(shells.items()) if face == min(shell)):
        if free[shell].all() and (box := _box(parts, faces, shell, free, is_sided)):
            free[box["members"]] = False
            boxes.append(box)
    return boxes


def _box(parts: Parts, faces: Faces, shell: list[int], free: np.ndarray, is_sided: bool) -> Group | None:
    normals = _directions(parts.axes[shell], faces.areas[shell]) if len(shell) <= len(SIDES) else None
    if normals is None:
        return None
    local = faces.hulls[shell].reshape(-1, 3) @ normals.T
    limits = np.column_stack([local.min(axis=0), local.max(axis=0)])
    members, sides = _faces_on(parts, faces, normals, limits, free)
    if not set(shell) <= set(members.tolist()):
        return None
    areas, own_normals = faces.areas[members], normals[sides // 2]
    seen = np.bincount(sides, areas, len(SIDES))
    levels = np.bincount(sides, areas * (parts.origins[members] * own_normals).sum(axis=1), len(SIDES))
    low, high = np.divide(levels, seen, out=limits.ravel(), where=seen > 0).reshape(3, 2).T
    inverse, widths = np.linalg.inv(normals), high - low
    side_areas = (widths.prod() / widths / abs(np.linalg.det(normals))).repeat(2)
    whole = np.bincount(sides[np.searchsorted(members, shell)], minlength=len(SIDES)) > 0
    is_covered = seen[whole].sum() > (_COVER if len(shell) > 2 else _COVER_OF_TWO) * side_areas[whole].sum()
    facing = (areas * (2 * (sides % 2) - 1) * (parts.axes[members] * own_normals).sum(axis=1)).sum()
    if not is_covered or (is_sided and facing < -areas.sum() / 2 and not seen.all()):
        return None
    if _holds_something(parts, members, normals, low, high):
        return None
    stretch = norms(inverse.T)
    return {
        "kind": "box" if np.allclose(stretch, 1, rtol=0, atol=1e-9) else "parallelepiped",
        "members": members.tolist(),
        "center": inverse @ (low + high) / 2,
        "axes": inverse.T / stretch[:, None],
        "size": widths * stretch,
        "sides": [SIDES[side] for side in sides.tolist()],
        "inferred": [name for name, area in zip(SIDES, seen.tolist(), strict=True) if not area],
    }


def _directions(normals: Floats, areas: Floats) -> Floats | None:
    """The three right-handed normals of a box with these faces. Z is that of the first."""
    cosines = normals @ normals.T
    heads = (np.abs(cosines) > _PARALLEL).argmax(axis=0)
    distinct = sorted(set(heads.tolist()))
    if len(distinct) not in (2, 3):
        return None
    sums = (np.sign(cosines[distinct]) * (heads == np.array(distinct)[:, None]) * areas) @ normals
    if len(distinct) == 2:
        sums = np.vstack([sums, crosses(*sums) / areas.sum()])
    sums = sums[::-1] * [[np.sign(np.linalg.det(sums[::-1]))], [1], [1]]
    units = sums / norms(sums).clip(1e-300)[:, None]
    if np.abs(units @ units.T - np.eye(3)).max() < _SKEW:
        left, _, right = np.linalg.svd(sums)
        return left @ right
    # Two faces at a slant are more often a roof.
    return units if len(distinct) == 3 and np.linalg.det(units) > _FLATTEST else None


def _faces_on(
    parts: Parts, faces: Faces, normals: Floats, limits: Floats, free: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The planes that lie within a side of the box, among them those that a shadow cut short, and their sides."""
    middle, halves = limits.mean(axis=1), (limits[:, 1] - limits[:, 0]) / 2
    room = halves * 2 * _SKIN + parts.fits.gaps[:, None]
    offsets = parts.origins @ normals.T - middle
    near = np.flatnonzero(free & (np.abs(offsets) < halves + room).all(axis=1))
    cosines = np.abs(parts.axes[near] @ normals.T)
    axis = cosines.argmax(axis=1)
    level, depth = offsets[near, axis], np.minimum(room[near, axis], halves[axis] / 2)
    is_within = (np.abs(faces.hulls[near] @ normals.T - middle).max(axis=1) < halves + room[near]).all(axis=1)
    is_on = is_within & (cosines.max(axis=1) > _PARALLEL) & (np.abs(np.abs(level) - halves[axis]) < depth)
    return near[is_on], (2 * axis + (level > 0))[is_on]


def _holds_something(parts: Parts, members: np.ndarray, normals: Floats, low: Floats, high: Floats) -> bool:
    """Whether another primitive was seen inside: the furniture of a room, a pocket, a bore."""
    middle, halves = (low + high) / 2, (high - low) * (0.5 - _SKIN)
    is_near = (np.abs(parts.origins @ normals.T - middle) < 2 * halves).all(axis=1)
    is_near[members] = False
    is_inside = (np.abs(parts.places[is_near] @ normals.T - middle) < halves).all(axis=2)
    return bool((is_inside.mean(axis=1) > 0.3).any())
