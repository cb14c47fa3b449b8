"""Cylinders that are closed, at one end or both, by a plane that reaches no further than they do."""

import math

import numpy as np

from ..shapes.shape import CYLINDER, PLANE
from .groups import Group
from .parts import Parts, dots, norms

_SQUARE = math.cos(math.radians(5))
_SHORTEST_ARC = math.radians(130)  # more than a fillet turns
_RIM = 0.1  # of the radius: how far from the rim a cap may end
_COVER = 0.4  # of the disc


def find(parts: Parts, taken: set[int]) -> list[Group]:
    fits, pairs = parts.fits, parts.touching(CYLINDER, PLANE)
    tube, cap = pairs.T
    is_square = np.abs(dots(parts.axes[tube], parts.axes[cap])) > _SQUARE
    is_small = parts.spans[cap].max(axis=1) < 2 * (fits.tubes[tube] * (1 + _RIM) + fits.gaps[cap])
    tube, cap = pairs[is_square & is_small & (parts.spans[tube, 0] > _SHORTEST_ARC)].T
    if not len(tube):
        return []
    hulls, areas, axes, radii = parts.faces.hulls[cap], parts.faces.areas[cap], parts.axes[tube], fits.tubes[tube]
    offsets, halves = hulls - parts.origins[tube, None], parts.spans[tube, 1] / 2
    reach = norms(offsets - dots(offsets, axes[:, None])[..., None] * axes[:, None]).max(axis=1)
    heights = dots(parts.origins[cap] - parts.origins[tube], parts.axes[cap]) / dots(axes, parts.axes[cap])
    room, misfit = np.maximum(fits.gaps[tube], fits.gaps[cap]) + _RIM * radii, np.abs(np.abs(heights) - halves)
    closes = (np.abs(reach - radii) < room) & (misfit < np.minimum(room, halves)) & (areas > _COVER * np.pi * radii**2)

    ends: dict[int, dict[str, tuple[int, float]]] = {}
    used = set(taken)
    for k in sorted(np.flatnonzero(closes).tolist(), key=lambda k: abs(reach[k] - radii[k]) + misfit[k]):
        side = "+z" if heights[k] > 0 else "-z"
        if not used & {tube[k], cap[k]} and side not in ends.setdefault(int(tube[k]), {}):
            ends[int(tube[k])][side] = int(cap[k]), heights[k]
            used.add(cap[k])
    return [_capped(parts, cylinder, caps) for cylinder, caps in sorted(ends.items())]


def _capped(parts: Parts, cylinder: int, caps: dict[str, tuple[int, float]]) -> Group:
    radius, seen = parts.fits.tubes[cylinder], parts.bounds[cylinder, 1]
    low, high = (caps[side][1] if side in caps else end for side, end in zip(("-z", "+z"), seen, strict=True))
    return {
        "kind": "capped_cylinder",
        "members": [cylinder, *(cap for cap, _ in caps.values())],
        "center": parts.origins[cylinder] + parts.axes[cylinder] * (low + high) / 2,
        "axes": parts.fits.frames[cylinder],
        "size": [2 * radius, 2 * radius, high - low],
        "radius": radius,
    }
