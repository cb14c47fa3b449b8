"""Names, areas and sizes, each where it covers least."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
import shapely

from ....detectors.arrays import Floats
from ....detectors.structure.elements import Element, Item, Opening, Room, Stairs, Storey, Surface, Wall
from ..naming import is_nameless, name_of
from . import marks
from .crowding import BLOCKED, Crowd
from .marks import MEDIUM, SMALL, STAR, Pen, Text, direction, left_of, readable, rectangles, width_of
from .symbols import FLAT, heart_of, scan_ends, shadow, slope_of

_LEADING = 1.25
_LONGEST = 40  # letters of a label
_SIDES = np.array([(0, -1), (0, 1), (1, 0), (-1, 0)])
_GRID = np.mgrid[-5:6, -5:6].reshape(2, -1).T / 5


def room_name(room: Room, texts: Crowd, mm: float) -> list[Text]:
    """Near the middle of the room, and smaller where it is cramped. It is never left out."""
    shape = shadow(room)
    low, high = np.min(room.heights), np.max(room.heights)
    height = f"{low:.2f}" if high - low < 0.05 else f"{low:.2f} to {high:.2f}"
    area = f"{room.area:.2f} m²{STAR * bool(scan_ends(room).any() or _assumes(room, 'area', 'outline'))}"
    lines = [(_label(room), MEDIUM), (area, SMALL), (f"h {height}{STAR * _assumes(room, 'heights')}", SMALL)]
    middle, radius = heart_of(shape)
    places = middle + _GRID * radius
    choices = []
    for shrink in (1, 0.7):
        boxes = rectangles(places, *_extent(lines, mm * shrink))
        costs = texts.costs(boxes) + np.linalg.norm(_GRID, axis=1) + 2 * (1 - shrink)
        costs += BLOCKED / 2 * ~shapely.contains(shape, boxes)
        choices.append((costs.min(), shrink, places[costs.argmin()]))
    _, shrink, place = min(choices, key=lambda choice: choice[0])
    return _written(marks.NAME, lines, place, 0.0, texts, mm * shrink)


def caption(element: Element, texts: Crowd, mm: float) -> list[Text]:
    """On the element or beside it; nothing if every such place is taken."""
    pen, words = _caption(element)
    if not any(words):
        return []
    lines = [(line, SMALL) for line in words]
    width, height = _extent(lines, mm)
    choices = []
    for rank, angle in enumerate(_angles(element)):
        places, detours = _places(element, np.array([width, height]), angle, mm)
        if len(places):
            costs = texts.costs(rectangles(places, width, height, angle)) + detours + 0.1 * rank
            choices.append((costs.min(), angle, places[costs.argmin()]))
    cost, angle, place = min(choices, key=lambda choice: choice[0], default=(BLOCKED, 0.0, element.center))
    return _written(pen, lines, place, angle, texts, mm) if cost < BLOCKED else []


def _caption(element: Element) -> tuple[Pen, list[str]]:
    match element:
        case Item() if is_nameless(element):
            return marks.UNKNOWN, []
        case Item():
            return marks.FURNITURE, [_label(element)]
        case Opening():
            size = f"{element.size[0]:.2f} \u00d7 {element.size[2]:.2f}{STAR * _assumes(element, 'size')}"
            return marks.WINDOW if element.kind == "window" else marks.DOOR, [size]
        case Stairs():
            star = STAR * _assumes(element, "steps", "rise", "run")
            return marks.STAIRS, [f"Up {element.steps} \u00d7 {element.rise:.3f} / {element.run:.3f}{star}"]
        case Surface(kind="roof"):
            return marks.SLOPE, [f"{math.degrees(slope_of(element)):.0f}°" if slope_of(element) > FLAT else "Flat"]
        case Element(kind="tree"):
            return marks.TREE, [f"h {element.size[2]:.1f}"]
        case Storey() | Room() | Wall() | Surface() | Element(kind="column" | "ground"):
            return marks.NOTE, []
    return marks.FEATURE, [_label(element)]


def _angles(element: Element) -> Iterator[float]:
    """Along its level axes, the one nearer to the horizontal first."""
    if isinstance(element, Opening | Stairs):
        yield readable(element.axes[0])
    elif isinstance(element, Item):
        level = element.axes[np.abs(element.axes[:, 2]).argmin()]
        yield from sorted((readable(level), readable(left_of(level))), key=abs)
    else:
        yield 0.0


def _places(element: Element, extent: Floats, angle: float, mm: float) -> tuple[Floats, Floats]:
    """For the middle of a caption, with what each costs: within the element, or beside it unless it is a roof."""
    shape, axes = shadow(element), np.array([direction(angle), left_of(direction(angle))])
    local = shapely.get_coordinates(shape) @ axes.T
    low, high = local.min(axis=0), local.max(axis=0)
    beside = ((low + high) / 2 + _SIDES * (high - low + extent + mm) / 2) @ axes
    if isinstance(element, Opening):
        return beside[:2], np.zeros(2)
    middle = heart_of(shape)[0] if isinstance(element, Surface) else element.center[:2]
    within = middle + _GRID * 6 * mm @ axes
    fits = shapely.contains(shape, rectangles(within, extent[0], extent[1], angle))
    places, costs = within[fits], 0.3 * np.linalg.norm(_GRID[fits], axis=1)
    if isinstance(element, Surface):
        return places, costs
    return np.vstack([places, beside, middle]), np.append(costs, np.full(len(beside) + 1, 1.0))


def _assumes(element: Element, *names: str) -> bool:
    return any(name in element.assumed for name in names)


def _label(element: Element) -> str:
    label = name_of(element)
    return label if len(label) <= _LONGEST else label[: _LONGEST - 1] + "…"


def _extent(lines: Sequence[tuple[str, float]], mm: float) -> tuple[float, float]:
    return max(width_of(line) * size for line, size in lines) * mm, sum(size for _, size in lines) * _LEADING * mm


def _written(
    pen: Pen, lines: Sequence[tuple[str, float]], middle: Floats, angle: float, texts: Crowd, mm: float
) -> list[Text]:
    heights = np.array([size for _, size in lines]) * _LEADING * mm
    places = middle + np.outer((heights.sum() + heights) / 2 - heights.cumsum(), left_of(direction(angle)))
    written = [Text(pen, line, place, size * mm, angle) for (line, size), place in zip(lines, places, strict=True)]
    texts.add([text.shape for text in written], BLOCKED)
    return written
