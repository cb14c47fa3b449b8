"""What a plan is drawn with. Places are in metres, and the sizes of pens in millimetres on paper."""

import math
import unicodedata
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import shapely

from ....detectors.arrays import Floats

STAR = "*"  # after a value that was assumed
CAPITAL = 0.72  # the height of capitals, as a share of the font's size
TICK = 1.0  # mm; how far ticks and extension lines pass a dimension line
_LETTER, _WIDE_LETTER = 0.58, 1.0


class Pen(NamedTuple):
    layer: str
    color: str = "#000000"
    weight: float = 0.18
    fill: str | None = None
    dashes: tuple[float, float] | None = None
    legend: str | None = None


GROUND = Pen("GROUND", "#a09a88", 0.13)
ROOM = Pen("ROOMS", "#b0aca4", 0.09, "#faf8f3")
ROOF = Pen("ROOFS", "#8a4b38", 0.25, "#f2e0d8", legend="Roof; the arrow points down its slope")
SLOPE = Pen("ROOFS", "#8a4b38")
TREE = Pen("TREES", "#3d7a44", legend="Tree")
VOID = Pen("VOIDS", "#666666", dashes=(3, 1), legend="Opening in the floor")
FURNITURE = Pen("FURNITURE", "#555555", fill="#ffffff")
UNKNOWN = Pen("UNKNOWN", "#909090", 0.13, dashes=(0.6, 0.6), legend="Unknown object")
FEATURE = Pen("FEATURES", "#555555", 0.25)
STAIRS = Pen("STAIRS")
OPEN_SIDE = Pen("OPEN_SIDES", "#c2410c", 0.35, dashes=(2, 1.2), legend="Open side: no wall was seen")
DOOR = Pen("DOORS", "#92400e", dashes=(1.2, 0.6), legend="Door, width \u00d7 height; its swing is not known")
WINDOW = Pen("WINDOWS", "#1d5fa8", legend="Window, width \u00d7 height")
ASSUMED_WALL = Pen("WALLS_ASSUMED", weight=0.35, fill="#c4c4c4", legend="Wall of assumed thickness")
WALL = Pen("WALLS", weight=0.35, fill="#303030", legend="Wall of measured thickness")
FACADE = Pen("FACADES", weight=0.5, legend="Facade")
COLUMN = Pen("COLUMNS", weight=0.35, fill="#303030")
DIMENSION = Pen("DIMENSIONS", weight=0.13)
NAME = Pen("ROOM_NAMES")
NOTE = Pen("NOTES")
BAR = Pen("NOTES", fill="#000000")
PENS = (
    *(GROUND, ROOM, ROOF, SLOPE, TREE, VOID, FURNITURE, UNKNOWN, FEATURE, STAIRS, OPEN_SIDE, DOOR, WINDOW),
    *(ASSUMED_WALL, WALL, FACADE, COLUMN, DIMENSION, NAME, NOTE, BAR),
)  # from the bottom to the top


@dataclass(frozen=True)
class Figure:
    pen: Pen
    shape: shapely.Geometry  # lines or polygons

    def strokes(self) -> list[tuple[list[Floats], bool]]:
        """Each line, or the rings of each polygon, and whether it is closed."""
        return [
            ([shapely.get_coordinates(ring)[:-1] for ring in shapely.get_rings(part)], True)
            if part.geom_type == "Polygon"
            else ([shapely.get_coordinates(part)], False)
            for part in shapely.get_parts(self.shape)
            if not part.is_empty
        ]


@dataclass(frozen=True)
class Text:
    pen: Pen
    text: str
    place: Floats  # of its middle, or of the middle of its left end
    size: float  # of the font, in metres
    angle: float = 0.0
    centred: bool = True

    @cached_property
    def shape(self) -> shapely.Geometry:
        width = width_of(self.text) * self.size
        middle = self.place if self.centred else self.place + direction(self.angle) * width / 2
        return rectangles(middle, width, self.size, self.angle)


@dataclass(frozen=True)
class Dimension:
    start: Floats
    end: Floats  # so that the text reads from the start to the end
    offset: float  # of its line, to the left
    text: Text
    pen: Pen = DIMENSION

    @cached_property
    def shape(self) -> shapely.Geometry:
        """Its line, extension lines and ticks."""
        along = direction(self.text.angle)
        left, tick = left_of(along), self.tick
        beyond = left * math.copysign(tick, self.offset)
        ends = np.array([self.start, self.end])
        feet = ends + left * self.offset
        slash = (along + left) * tick / math.sqrt(2)
        lines = [feet, *np.stack([ends + beyond, feet + beyond], 1), *np.stack([feet - slash, feet + slash], 1)]
        return shapely.MultiLineString(lines)

    @property
    def tick(self) -> float:
        return self.text.size * TICK / SMALL


Mark = Figure | Text | Dimension
SMALL, MEDIUM, LARGE = 2.6, 3.6, 5.0  # fonts


@dataclass(frozen=True)
class Plan:
    title: str
    scale: int  # 50 for 1:50
    marks: list[Mark]  # from the bottom to the top

    @property
    def bounds(self) -> Floats:
        return bounds_of(self.marks)


def bounds_of(marks: list[Mark]) -> Floats:
    """The least x and y, and the greatest."""
    texts = (mark.text for mark in marks if isinstance(mark, Dimension))
    return shapely.total_bounds([mark.shape for mark in (*marks, *texts)]).reshape(2, 2)


def width_of(text: str) -> float:
    """An estimate, in font sizes: the reader's program picks the font."""
    return sum(_WIDE_LETTER if unicodedata.east_asian_width(one) in "WF" else _LETTER for one in text)


def direction(angle: float) -> Floats:
    return np.array([math.cos(angle), math.sin(angle)])


def left_of(along: Floats) -> Floats:
    return np.array([-along[1], along[0]])


def readable(along: Floats) -> float:
    """The angle of text along a line, to be read from below or from the right."""
    limit = math.radians(80)
    return (math.atan2(along[1], along[0]) + limit) % math.pi - limit


def rectangles(middles: Floats, width: float, height: float, angle: float = 0.0) -> shapely.Geometry:
    along = direction(angle)
    corners = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * (width / 2, height / 2) @ [along, left_of(along)]
    return shapely.polygons(np.expand_dims(middles, -2) + corners)
