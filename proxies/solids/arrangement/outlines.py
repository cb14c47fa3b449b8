"""What the scan shows of each primitive: its outline, and what lies beyond that."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely
from scipy.spatial import KDTree

from ....detectors.arrays import Flags, Floats, Ints
from ....detectors.model import Primitive

NOTHING = -2  # beyond an outline; -1 is free form
_PROBES, _FEWEST_PROBES = 6000, 24
_NEIGHBOURS, _FEWEST_FOREIGN = 20, 3


@dataclass
class Outline:
    primitive: Primitive
    region: shapely.Geometry  # in the coordinates (u, v) of its extent
    probes: Floats  # (k, 2), evenly along its border
    beyond: Ints  # for each probe, a label or NOTHING
    length: float

    def points_at(self, places: Floats) -> Floats:
        return points_at(self.primitive, places)

    @property
    def joined_share(self) -> float:
        """How much of it has another primitive beyond it."""
        return float(np.mean(self.beyond >= 0))

    @cached_property
    def axes(self) -> Floats:
        return np.array(self.primitive.extent.axes)


def points_at(primitive: Primitive, places: Floats) -> Floats:
    """From the coordinates (u, v) of an extent."""
    (u, v), given, extent = places.T, primitive.parameters, primitive.extent
    if primitive.kind == "plane":
        return extent.origin + places @ np.array(extent.axes[:2])
    radius, height = np.cos(v), np.sin(v)
    match primitive.kind:
        case "cylinder":
            radius, height = given["radius"], v
        case "cone":
            from_apex = np.subtract(extent.origin, given["apex"]) + np.outer(v, extent.axes[2])
            radius, height = (from_apex @ given["axis"]).clip(0) * np.tan(given["half_angle"]), v
        case "torus":
            radius, height = given["major_radius"] + given["minor_radius"] * radius, given["minor_radius"] * height
        case "sphere":
            radius, height = given["radius"] * radius, given["radius"] * height
    local = np.column_stack([radius * np.cos(u), radius * np.sin(u), height])
    return extent.origin + local * given.get("radii", 1) @ np.array(extent.axes)


def outlines_of(primitives: list[Primitive], tree: KDTree, labels: Ints) -> list[Outline]:
    regions = list(map(_region, primitives))
    borders = list(map(_border, primitives, regions))
    whole = sum(stations[-1] for _, stations in borders) or 1.0
    outlines = []
    for label, (primitive, region, (corners, stations)) in enumerate(zip(primitives, regions, borders, strict=True)):
        count = max(int(_PROBES * stations[-1] / whole), _FEWEST_PROBES)
        wanted = np.linspace(0, stations[-1], count, endpoint=False)
        probes = np.column_stack([np.interp(wanted, stations, column) for column in corners.T])
        near = labels[tree.query(points_at(primitive, probes), min(_NEIGHBOURS, tree.n))[1]]
        beyond = np.where(_on_seam(primitive, probes), np.int32(label), _beyond(near, label))
        outlines.append(Outline(primitive, region, probes, beyond, float(stations[-1])))
    return outlines


def _on_seam(primitive: Primitive, probes: Floats) -> Flags:
    """Where a surface that goes all round meets itself, and at its poles."""
    bounds = primitive.extent.bounds
    wraps = (np.ptp(bounds, axis=1) > 0.99 * math.tau) & (primitive.kind != "plane", primitive.kind == "torus")
    at_pole = (np.abs(probes[:, 1]) > 0.49 * math.pi) & (primitive.kind in ("sphere", "ellipsoid"))
    return at_pole | (np.isclose(probes[:, :, None], bounds).any(axis=2) & wraps).any(axis=1)


def _region(primitive: Primitive) -> shapely.Geometry:
    rings = [shapely.linearrings(loop) for loop in primitive.extent.loops if len(loop) > 2]
    parts, outer = shapely.make_valid(shapely.polygons(rings), method="structure"), shapely.is_ccw(rings)
    return shapely.union_all(parts[outer]).difference(shapely.union_all(parts[~outer]))


def _border(primitive: Primitive, region: shapely.Geometry) -> tuple[Floats, Floats]:
    """The corners of all loops, and how far along the border each is. The jump to the next loop has no length."""
    loops = shapely.get_rings(shapely.get_parts(region))
    if primitive.kind != "plane":
        loops = shapely.segmentize(loops, max(np.ptp(primitive.extent.bounds, axis=1).max() / 100, 0.2))
    corners, loop_of = shapely.get_coordinates(loops, return_index=True)
    if not len(corners):
        return np.zeros((1, 2)), np.zeros(1)
    steps = np.linalg.norm(np.diff(points_at(primitive, corners), axis=0), axis=1) * (np.diff(loop_of) == 0)
    return corners, np.append(0, np.cumsum(steps))


def _beyond(near: Ints, own: int) -> Ints:
    """The commonest other label among each probe's nearest points, if there are enough of them."""
    counts = (near[:, :, None] == near[:, None]).sum(axis=2) * (near != own)
    commonest = near[np.arange(len(near)), counts.argmax(axis=1)]
    return np.where(counts.max(axis=1) >= _FEWEST_FOREIGN, commonest, np.int32(NOTHING))
