"""The outlines of planes, cut down to what tells a side of a box or the cap of a cylinder."""

import math
from itertools import chain
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..compiled import formula, lean_kernel
from ..model import Primitive
from ..relations.fits import AXIS, ORIGIN, Fits
from ..shapes.shape import PLANE
from ..vectors import Vector, dot, row

CORNERS = 16

_TURNS = np.arange(CORNERS) * math.tau / CORNERS
_COMPASS = np.column_stack([np.cos(_TURNS), np.sin(_TURNS)])
_WOBBLE = 4.0  # in scatters: how much higher one side of a face may have been fitted than the other


class Faces(NamedTuple):
    """By primitive. Only planes have an area."""

    origins: Floats
    normals: Floats
    hulls: Floats  # (n, CORNERS, 3): the outermost corner in each of so many directions
    areas: Floats  # within the outlines, holes and all
    gaps: Floats
    tilts: Floats  # how far a normal may be off, in radians


def faces_of(primitives: list[Primitive], fits: Fits, widths: Floats) -> Faces:
    planes = np.flatnonzero(fits.kinds == PLANE)
    loops = [primitives[plane].extent.loops for plane in planes.tolist()]
    owners = planes.repeat([len(own) for own in loops]).astype(np.int32)
    starts = np.cumsum([0, *map(len, chain.from_iterable(loops))], dtype=np.int32)
    corners = np.fromiter(chain.from_iterable(chain.from_iterable(chain.from_iterable(loops))), float, 2 * starts[-1])
    count = len(primitives)
    flat, reaches, areas = np.zeros((count, CORNERS, 2)), np.full((count, CORNERS), -np.inf), np.zeros(count)
    _fill_outlines(corners.reshape(-1, 2) / fits.placement.size, starts, owners, _COMPASS, flat, reaches, areas)
    origins, normals = fits.shapes[:, ORIGIN].copy(), fits.shapes[:, AXIS].copy()
    hulls = flat @ fits.frames[:, :2] + origins[:, None]
    return Faces(origins, normals, hulls, areas, fits.gaps, _WOBBLE * fits.scatters / widths.clip(1e-12))


@lean_kernel
def _fill_outlines(
    corners: Floats, starts: Ints, owners: Ints, compass: Floats, hulls: Floats, reaches: Floats, areas: Floats
) -> None:
    for loop in range(len(owners)):
        plane, area, last = owners[loop], 0.0, starts[loop + 1] - 1
        for i in range(starts[loop], starts[loop + 1]):
            u, v = corners[i, 0], corners[i, 1]
            area, last = area + (corners[last, 0] * v - corners[last, 1] * u) / 2, i
            for k in range(CORNERS):
                reach = u * compass[k, 0] + v * compass[k, 1]
                if reach > reaches[plane, k]:
                    reaches[plane, k], hulls[plane, k, 0], hulls[plane, k, 1] = reach, u, v
        areas[plane] += max(area, 0.0)


@lean_kernel
def span(hull: Floats, direction: Vector) -> tuple[float, float]:
    low, high = math.inf, -math.inf
    for k in range(len(hull)):
        low, high = min(low, dot(row(hull, k), direction)), max(high, dot(row(hull, k), direction))
    return low, high


@formula
def level(faces: Faces, face: int, direction: Vector) -> float:
    return dot(row(faces.origins, face), direction)
