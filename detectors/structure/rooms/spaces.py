"""A room from its shape: its sides, its floor and its ceilings."""

from dataclasses import dataclass

import numpy as np
import shapely

from ...arrays import Floats
from ...assemblies.groups import bounded
from ..elements import Room, Surface
from .face import Face
from .levels import Level, Sheet
from .plan import PIXEL, left_of, lifted, loops_of, overlap, trimmed, upright_axes

_LEAST_SEEN = 0.25  # of a side, for it to be a wall; and of a sloped ceiling
_LEAST_CEILING_SHARE = 0.04
_SMALLEST_HOLE, _SHORTEST_SIDE, _LONGEST_STEP = 0.5, 0.04, 0.6


@dataclass(eq=False)
class Side:
    """A stretch of a face that bounds a room."""

    face: Face
    span: Floats  # the lower and the higher place on the face
    facing: float  # 1 if the room is where the face's normal points, or -1
    space: "Space"


class Space:
    def __init__(self, shape: shapely.Polygon, faces: list[Face], level: Level) -> None:
        holes = [ring for ring in shape.interiors if shapely.Polygon(ring).area > _SMALLEST_HOLE]
        loops = [_squared(loop, faces) for loop in loops_of(shapely.Polygon(shape.exterior, holes))]
        self.shape = shapely.Polygon(loops[0], loops[1:])
        if not self.shape.is_valid:
            self.shape, loops = shape, loops_of(shape)
        edges = np.concatenate([np.stack([loop, np.roll(loop, -1, axis=0)], axis=1) for loop in loops])
        sides = [self._side_at(edge, faces) for edge in edges]
        self.walled = float(sum(overlap(side.face.runs, *side.span) for side in sides if side) / self.shape.length)
        sides = [
            side or (self._step_at(edge, level) if sides[index - 1] and sides[(index + 1) % len(sides)] else None)
            for index, (side, edge) in enumerate(zip(sides, edges, strict=True))
        ]
        self.sides = [side for side in sides if side]
        self.floors, self.ceilings = self._within(level.floors), _main_ceilings(self._within(level.ceilings))
        self.elevation = level.elevation
        if self.floors:
            self.elevation = float(max(self.floors, key=self.floors.__getitem__).height_at(loops[0]).mean())
        self._top = max((side.face.top for side in self.sides), default=self.elevation)

        steps = edges[:, 1] - edges[:, 0]
        lengths = np.linalg.norm(steps, axis=1)
        longest = np.argmax(lengths * [1 if side else 0.01 for side in sides])
        self.axes = upright_axes(steps[longest] / lengths[longest])
        outline, tops = lifted(loops[0], self.elevation), self.top_at(loops[0])
        self.surfaces = [self._surface("floor", self.shape, None), *self._ceilings()]
        self.room = Room(
            **bounded(np.vstack([lifted(loops[0], tops), *(one.outline for one in self.surfaces)]), self.axes),
            outline=outline,
            holes=[lifted(loop, self.elevation) for loop in loops[1:]],
            heights=tops - self.elevation,
            sides=lengths[: len(outline)],
            open_sides=[index for index, side in enumerate(sides[: len(outline)]) if not side],
            area=self.shape.area,
            confidence=min(1.0, self.walled),
            assumed=[] if self.ceilings else ["heights"],
        )
        for surface in self.surfaces:
            surface.parent = self.room

    def top_at(self, places: Floats) -> Floats:
        """The height of the ceiling; or, if none was seen, of the walls' highest point."""
        if not self.ceilings:
            return np.full(len(places), self._top)
        return np.min([sheet.height_at(places) for sheet in self.ceilings], axis=0).clip(self.elevation)

    def _side_at(self, edge: Floats, faces: list[Face]) -> Side | None:
        face = _face_at(edge, faces)
        if face is None:
            return None
        places = face.place_of(edge)
        span = np.sort(places)
        is_seen = overlap(face.runs, *span) > _LEAST_SEEN * np.ptp(span)
        return Side(face, span, float(np.sign(places[1] - places[0])), self) if is_seen else None

    def _step_at(self, edge: Floats, level: Level) -> Side | None:
        """Between two walls, a side too short to walk through is a wall too, though it was not seen."""
        if np.linalg.norm(edge[1] - edge[0]) > _LONGEST_STEP:
            return None
        face = Face.through(lifted(np.linspace(edge[0], edge[1], 5), level.elevation), np.full(5, -1, np.int32))
        return self._side_at(edge, [face])

    def _within(self, sheets: list[Sheet]) -> dict[Sheet, float]:
        """The share of the room that each sheet covers, unless it only grazes it."""
        counts = {sheet: shapely.contains_xy(self.shape, sheet.spots[:, :2]).sum() for sheet in sheets}
        return {sheet: count * PIXEL**2 / self.shape.area for sheet, count in counts.items() if count >= 10}

    def _ceilings(self) -> list[Surface]:
        """Each sheet is the ceiling where it is the lowest."""
        surfaces, middle = [], np.array(self.shape.centroid.coords[0])
        for sheet in self.ceilings:
            part = self.shape
            for other in self.ceilings:
                if other is not sheet:
                    rises = np.subtract(*(one.height_at(middle + np.eye(3, 2)) for one in (other, sheet)))
                    slope = rises[:2] - rises[2]
                    way = slope / np.linalg.norm(slope)
                    square = np.array([[0, -1], [2, -1], [2, 1], [0, 1]]) @ [way, left_of(way)] * self.shape.length
                    part &= shapely.Polygon(square + middle - slope * rises[2] / (slope @ slope))
            surfaces += [self._surface("ceiling", piece, sheet) for piece in trimmed(part, _SHORTEST_SIDE)]
        return surfaces

    def _surface(self, kind: str, shape: shapely.Polygon, sheet: Sheet | None) -> Surface:
        up = sheet.normal if sheet else self.axes[2]
        across = np.cross(up, self.axes[0])
        across /= np.linalg.norm(across)
        outline, *holes = (lifted(loop, sheet.height_at(loop) if sheet else self.elevation) for loop in loops_of(shape))
        shares = {sheet: self.ceilings[sheet]} if sheet else self.floors
        return Surface(
            kind=kind,
            **bounded(outline, np.array([np.cross(across, up), across, up])),
            outline=outline,
            holes=holes,
            area=shape.area / up[2],
            members=[int(one.index) for one in shares],
            confidence=min(1.0, 0.5 + sum(shares.values()) * self.shape.area / shape.area),
        )


def _main_ceilings(shares: dict[Sheet, float]) -> dict[Sheet, float]:
    """The largest sheet of each slope. The others are lamps, beams and ducts."""
    kept: dict[Sheet, float] = {}
    for sheet in sorted(shares, key=lambda sheet: -shares[sheet]):
        is_new = all(sheet.normal @ other.normal < np.cos(np.radians(8)) for other in kept)
        if is_new and shares[sheet] > _LEAST_CEILING_SHARE:
            kept[sheet] = shares[sheet]
    return kept if any(sheet.is_level for sheet in kept) or sum(kept.values()) > _LEAST_SEEN else {}


def _face_at(edge: Floats, faces: list[Face]) -> Face | None:
    """Of the faces that the edge lies in, the one with the most points along it."""
    near = [face for face in faces if np.abs(face.depth_of(edge)).max() < min(PIXEL, 2 * face.band)]
    step = edge[1] - edge[0]
    near = [face for face in near if abs(step @ face.normal) < 0.2 * abs(step @ face.along)]
    return max(near, key=lambda face: float(overlap(face.runs, *np.sort(face.place_of(edge)))), default=None)


def _squared(loop: Floats, faces: list[Face]) -> Floats:
    """The loop without the tiny steps that nearly equal lines leave, and with its corners where its faces cross."""
    corners = shapely.get_coordinates(shapely.LinearRing(loop).simplify(_SHORTEST_SIDE))[:-1]
    lines = []
    for edge in np.stack([corners, np.roll(corners, -1, axis=0)], axis=1):
        face, normal = _face_at(edge, faces), left_of(edge[1] - edge[0])
        normal, point = (face.normal, face.origin) if face else (normal / np.linalg.norm(normal), edge[0])
        lines.append([*normal, -normal @ point])
    crossings = np.cross(np.roll(lines, 1, axis=0), lines)
    is_sharp = np.abs(crossings[:, 2]) > 0.2
    corners[is_sharp] = crossings[is_sharp, :2] / crossings[is_sharp, 2:]
    return corners
