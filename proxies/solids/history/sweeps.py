"""The directions and axes along which a part's faces could have been swept.

A sweep gives each point two coordinates in the sketch, and a third that says how far along it is: a height, or an
angle. Its walls are the faces that slide along themselves. They cut the sketch into cells, and their ends cut the third
coordinate into slabs.
"""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise, product

import numpy as np
import shapely

from ....detectors.arrays import Floats, Ints
from ..measures import area_vectors
from .arrangement import Arrangement
from .part import Part, Patch
from .traces import Round, Straight, Trace, covered_arc, distances

ASKEW = math.sin(math.radians(1))  # by how much a wall may lean, if it also stays within the tolerance
_FREE_ASKEW = 0.1  # the same for the triangles of a free-form wall, on average
_CLEARANCE = 0.02  # of the size: how far a cut reaches into the air


@dataclass(frozen=True, eq=False)
class Motion:
    kind: str  # of the steps that it makes
    origin: Floats
    axes: Floats  # of the sketch, where the third coordinate is zero

    def coordinates(self, points: Floats) -> Floats:
        local = (points - self.origin) @ self.axes.T
        if self.kind == "extrude":
            return local
        x, y, z = np.moveaxis(local, -1, 0)
        return np.stack([np.hypot(x, z), y, np.arctan2(-z, x)], axis=-1)

    def frame_at(self, level: float) -> tuple[Floats, Floats]:
        x, y, z = self.axes
        if self.kind == "extrude":
            return self.origin + level * z, self.axes
        x = math.cos(level) * x - math.sin(level) * z
        return self.origin, np.array([x, y, np.cross(x, y)])

    def trace(self, patch: Patch, tolerance: float) -> Trace | None:
        """What a face leaves in the sketch, if it is a wall."""
        extruded, kind = self.kind == "extrude", patch.surface.kind
        if not self._slides(patch):
            return None
        flat = self.coordinates(patch.points)[:, :2]
        if kind == "plane" and not extruded:  # from the axis, since all of a disc's points may be on its rim
            height = flat[:, 1].mean()
            trace: Trace = Straight.between(np.array([0.0, height]), np.array([flat[:, 0].max(), height]))
        elif kind in ("cone", "plane" if extruded else "cylinder"):
            trace = Straight.through(flat)
        else:
            trace = self._round(patch)
        return trace if distances(trace, flat).max() <= tolerance + patch.sag else None

    def _slides(self, patch: Patch) -> bool:
        x, _, z = self.axes
        if self.kind == "extrude":
            return bool(np.abs(patch.normals @ z).max() <= ASKEW)
        across, out = ((patch.probed - self.origin) @ way for way in (x, z))
        return bool(
            (np.abs(out * (patch.normals @ x) - across * (patch.normals @ z)) <= ASKEW * np.hypot(across, out)).all()
        )

    def _round(self, patch: Patch) -> Round:
        origin, given = patch.origin, patch.surface.parameters
        if self.kind == "extrude":
            origin = origin + (patch.points.mean(axis=0) - origin) @ patch.axis * patch.axis
        center = ((origin - self.origin) @ self.axes.T)[:2]
        if self.kind == "revolve":
            center[0] = given.get("major_radius", 0.0)
        spokes = self.coordinates(patch.corners)[..., :2] - center
        arc = covered_arc(_sides(np.arctan2(spokes[..., 1], spokes[..., 0])))
        return Round(center, float(given.get("minor_radius") or given.get("radius") or 0.0), *arc)


@dataclass(frozen=True, eq=False)
class Sweep:
    motion: Motion
    arrangement: Arrangement
    levels: Floats  # rising; those of a revolution go once round
    caps: Floats  # the levels of the planes that an extrusion can end on

    def locate(self, points: Floats) -> Ints:
        """The cell and the slab of each point as one number: cell * slabs + slab."""
        local = self.motion.coordinates(points)
        along = local[:, 2]
        if self.motion.kind == "revolve":
            along = (along - self.levels[0]) % math.tau + self.levels[0]
        slabs = np.searchsorted(self.levels[1:-1], along)
        return (self.arrangement.locate(local[:, :2]) * (len(self.levels) - 1) + slabs).astype(np.int32)


def walls_of(motion: Motion, part: Part, among: Iterable[int]) -> dict[int, Trace]:
    traces = {number: motion.trace(part.patches[number], part.tolerance) for number in among}
    return {number: trace for number, trace in traces.items() if trace}


def extrusion(motion: Motion, walls: dict[int, Trace], part: Part, main: Motion) -> Sweep:
    """It spans the block round the part along the `main` motion, so that it can cut all that such a step leaves."""
    extent = main.coordinates(np.concatenate([patch.points for patch in part.patches.values()]))
    block = np.array(list(product(*zip(extent.min(axis=0), extent.max(axis=0), strict=True))))
    local = motion.coordinates(block @ main.axes + main.origin)
    low, high = local.min(axis=0) - _CLEARANCE * part.size, local.max(axis=0) + _CLEARANCE * part.size
    heights = {number: motion.coordinates(patch.points)[:, 2] for number, patch in part.patches.items()}
    caps = [own.mean() for own in heights.values() if np.ptp(own) <= 2 * part.tolerance]
    ends = [end(heights[number]) for number in walls for end in (np.min, np.max)]
    levels = _distinct([*caps, *ends, low[2], high[2]], part.tolerance)
    arrangement = Arrangement.of([*walls.values(), *_free_walls(motion, part)], low[:2], high[:2], part.tolerance)
    return Sweep(motion, arrangement, levels, np.array(caps))


def revolution(motion: Motion, walls: dict[int, Trace], part: Part) -> Sweep:
    """To its curved walls come the planes that touch them, which reach the axis, so as to close a hole."""
    curved = {number: part.patches[number] for number in walls}
    touched = set().union(*(patch.neighbours for patch in curved.values()))
    planes = [number for number, patch in part.patches.items() if number in touched and patch.surface.kind == "plane"]
    traces = [*walls.values(), *(trace.extended(part.size) for trace in walls_of(motion, part, planes).values())]
    local = motion.coordinates(np.concatenate([patch.points for patch in curved.values()]))[:, :2]
    low, high = local.min(axis=0) - _CLEARANCE * part.size, local.max(axis=0) + _CLEARANCE * part.size
    low[0] = 0.0
    ends = []
    for patch in curved.values():
        radii, _, angles = np.moveaxis(motion.coordinates(patch.corners), -1, 0)
        first, span = covered_arc(_sides(angles)[_sides(radii).min(axis=1) > radii.max() / 100])
        ends += [first % math.tau, (first + span) % math.tau] if span < math.tau else []
    slack = part.tolerance / high[0]
    levels = _distinct([end - math.tau * (end > math.tau - slack) for end in ends] or [0.0], slack)
    arrangement = Arrangement.of(traces, low, high, part.tolerance)
    return Sweep(motion, arrangement, np.append(levels, levels[0] + math.tau), np.empty(0))


def _free_walls(motion: Motion, part: Part) -> Iterator[Trace]:
    """A free-form face that runs along an extrusion, such as the wall over a spline, leaves a chain of lines."""
    solid = part.solid
    owners = solid.face_of_triangle
    for number in sorted(set(range(len(solid.faces))) - part.patches.keys()):
        normals = area_vectors(solid.vertices[solid.triangles[owners == number]])
        rims = [solid.edges[edge].points for loop in solid.faces[number].loops for edge, _ in loop]
        if rims and np.abs(normals @ motion.axes[2]).sum() < _FREE_ASKEW * np.linalg.norm(normals, axis=1).sum():
            rim = max((shapely.LineString(motion.coordinates(rim)[:, :2]) for rim in rims), key=shapely.length)
            corners = shapely.get_coordinates(rim.simplify(part.tolerance))
            yield from (Straight.between(*ends) for ends in pairwise(corners) if math.dist(*ends) > part.tolerance)


def _sides(corners: Floats) -> Floats:
    """From a value at each corner of each triangle to the pair at each side."""
    return np.column_stack([corners.ravel(), np.roll(corners, 1, axis=1).ravel()])


def _distinct(values: list[float], tolerance: float) -> Floats:
    """In rising order. Of those that are close together, the first that is given stays."""
    kept: list[float] = []
    for value in values:
        if all(abs(value - other) > tolerance for other in kept):
            kept.append(value)
    return np.sort(kept)
