"""The figures that stand for elements in a plan."""

import itertools
import math
from collections.abc import Iterator, Sequence

import numpy as np
import shapely

from ....detectors.arrays import Flags, Floats
from ....detectors.structure.elements import Column, Element, Item, Opening, Room, Stairs, Storey, Surface, Wall
from ..prisms import Prism, opening_void, prism_of, risers
from . import marks
from .marks import Figure, direction, left_of

FLAT = math.radians(3)  # a roof below this slope gets no arrow
_SEAM = 0.001  # m; walls that are closer than this are drawn as one
_STEP = 0.4  # m
_CUBE = np.array(list(itertools.product((-0.5, 0.5), repeat=3)))
_TURN = np.linspace(0, 2 * np.pi, 96, endpoint=False)
_CIRCLE = np.column_stack([np.cos(_TURN), np.sin(_TURN), np.zeros_like(_TURN)]) / 2
_LOBES = 0.93 + 0.07 * np.abs(np.cos(6 * _TURN))[:, None]


def figures_of(elements: Sequence[Element], mm: float) -> list[Figure]:
    """`mm` is the length of a millimetre of paper."""
    lowest_first = sorted(elements, key=lambda element: element.center[2])
    return [*_walls(elements), *(figure for element in lowest_first for figure in _symbol(element, mm))]


def shadow(element: Element) -> shapely.Geometry:
    """What it covers, seen from above."""
    match element:
        case Wall():
            return _area(element.footprint)
        case Room() | Surface() if element.kind != "facade":
            return _area(element.outline, element.holes)
        case Column(round=True):
            return _area(_placed(_CIRCLE, element))
    return shapely.multipoints(_placed(_CUBE, element)).convex_hull


def scan_ends(room: Room) -> Flags:
    """For each side, whether it is open, and too long to be a mere step in a wall."""
    return np.isin(np.arange(len(room.sides)), room.open_sides) & (room.sides > _STEP)


def arrow(tail: Floats, tip: Floats, mm: float) -> shapely.Geometry:
    back = direction(math.atan2(*(tail - tip)[::-1])) * 2 * mm
    return shapely.MultiLineString([[tail, tip], [tip + back + left_of(back) / 3, tip, tip + back - left_of(back) / 3]])


def heart_of(area: shapely.Geometry) -> tuple[Floats, float]:
    """A point deep inside, which is the centroid if that will do, and about how deep."""
    deepest, rim = shapely.get_coordinates(shapely.maximum_inscribed_circle(area))
    radius, centroid = math.dist(deepest, rim), area.centroid
    will_do = area.contains(centroid) and area.boundary.distance(centroid) > 0.8 * radius
    return shapely.get_coordinates(centroid)[0] if will_do else deepest, radius


def slope_of(surface: Surface) -> float:
    return math.acos(min(abs(surface.axes[2, 2]), 1))


def _walls(elements: Sequence[Element]) -> Iterator[Figure]:
    gaps = shapely.union_all([_footprint(opening_void(one)) for one in elements if isinstance(one, Opening)])
    for pen, assumed in ((marks.WALL, False), (marks.ASSUMED_WALL, True)):
        walls = [shadow(one) for one in elements if isinstance(one, Wall) and ("thickness" in one.assumed) == assumed]
        joined = shapely.union_all(shapely.buffer(walls, _SEAM, join_style="mitre")).buffer(-_SEAM, join_style="mitre")
        if not (shape := joined.difference(gaps).simplify(_SEAM / 10)).is_empty:
            yield Figure(pen, shape)


def _footprint(prism: Prism) -> shapely.Geometry:
    return _area(prism.origin + prism.loops[0] @ prism.axes[:2])


def _symbol(element: Element, mm: float) -> Iterator[Figure]:
    match element:
        case Storey() | Wall() | Surface(kind="ceiling"):
            return
        case Item():
            yield Figure(marks.UNKNOWN if element.kind == "unknown" else marks.FURNITURE, shadow(element))
        case Room():
            yield from _room(element)
        case Opening(kind="window"):
            yield Figure(marks.WINDOW, shadow(element))
            yield Figure(marks.WINDOW, _footprint(prism_of(element)))
        case Opening():
            yield Figure(marks.DOOR, shadow(element))
        case Stairs():
            yield from _stairs(element, mm)
        case Surface(kind="floor", parent=Room() as room):
            yield from _voids(element, room)
        case Surface(kind="roof"):
            yield from _roof(element, mm)
        case Element(kind="tree"):
            yield Figure(marks.TREE, _area(_placed(_CIRCLE * _LOBES, element)))
            yield Figure(marks.TREE, shapely.Point(element.center[:2]).buffer(0.4 * mm, quad_segs=3))
        case _:
            pens = {"column": marks.COLUMN, "facade": marks.FACADE, "ground": marks.GROUND, "floor": marks.GROUND}
            yield Figure(pens.get(element.kind, marks.FEATURE), shadow(element))


def _room(room: Room) -> Iterator[Figure]:
    yield Figure(marks.ROOM, shadow(room))
    if room.open_sides:
        sides = np.stack([room.outline, np.roll(room.outline, -1, axis=0)], axis=1)[room.open_sides, :, :2]
        yield Figure(marks.OPEN_SIDE, shapely.line_merge(shapely.multilinestrings(sides)))


def _voids(floor: Surface, room: Room) -> Iterator[Figure]:
    """A hole that the room has too is no void: something stands there."""
    within = shadow(room)
    holes = (_area(hole) for hole in floor.holes)
    return (Figure(marks.VOID, hole) for hole in holes if within.contains(hole.centroid))


def _stairs(stairs: Stairs, mm: float) -> Iterator[Figure]:
    """The arrow points up the flight."""
    along, across = stairs.axes[0, :2], stairs.axes[1, :2] * stairs.size[1] / 2
    middles = stairs.center[:2] + np.outer(risers(stairs), along)
    yield Figure(marks.STAIRS, shadow(stairs))
    yield Figure(marks.STAIRS, shapely.MultiLineString([[one - across, one + across] for one in middles[1:-1]]))
    yield Figure(marks.STAIRS, arrow(middles[0], middles[-2:].mean(axis=0), mm))


def _roof(roof: Surface, mm: float) -> Iterator[Figure]:
    yield Figure(marks.ROOF, shape := shadow(roof))
    if slope_of(roof) > FLAT and not shape.is_empty:
        middle, radius = heart_of(shape)
        down = roof.axes[2, :2] * np.sign(roof.axes[2, 2]) / math.sin(slope_of(roof))
        if (reach := min(0.8 * radius, 5 * mm)) > 1.5 * mm:
            yield Figure(marks.SLOPE, arrow(middle - reach * down, middle + reach * down, mm))


def _placed(unit: Floats, element: Element) -> Floats:
    return (unit * element.size @ element.axes + element.center)[:, :2]


def _area(outline: Floats, holes: Sequence[Floats] = ()) -> shapely.Geometry:
    polygon = shapely.Polygon(outline[:, :2], [hole[:, :2] for hole in holes])
    return shapely.make_valid(polygon, method="structure", keep_collapsed=False)
