"""A plan for each storey of a scene."""

from collections.abc import Sequence

import numpy as np
import shapely

from ....detectors.structure.elements import Element, Opening, Room, Stairs, Storey
from ....detectors.structure.frame import Frame
from ..naming import is_nameless, name_of
from ..storeys import by_storey, foot_of
from . import marks
from .crowding import BLOCKED, Crowd
from .dimensions import dimensions_of
from .lettering import caption, room_name
from .margins import margin
from .marks import PENS, Figure, Mark, Plan
from .symbols import figures_of, shadow

_PAPER = 0.75  # m; the most that a plan may measure, which an A0 sheet holds with its margins
_HEADROOM = 1.8  # m
_SCALES = [step * 10**power for power in range(1, 7) for step in (5, 10, 20)]
_SOLID = (marks.WALL, marks.ASSUMED_WALL, marks.COLUMN, marks.WINDOW, marks.DOOR, marks.SLOPE)


def plans_of(elements: Sequence[Element], frame: Frame) -> list[Plan]:
    """From the lowest up, all at one scale. What is outdoors is on the first."""
    extent = np.ptp(shapely.total_bounds([shadow(element) for element in elements]).reshape(2, 2), axis=0).max()
    scale = next((scale for scale in _SCALES if extent <= _PAPER * scale), _SCALES[-1])
    contents = by_storey(elements)
    outdoors = contents.pop(None, [])
    plans: list[Plan] = []
    for storey, own in contents.items() or [(None, [])]:
        shown = [one for one in own if not _is_overhead(one, storey)]
        drawn = _drawn(shown if plans else [*shown, *outdoors], scale / 1000)
        title = _title(storey, frame)
        plans.append(Plan(title, scale, drawn + margin(drawn, title, scale, frame)))
    return plans


def _is_overhead(element: Element, storey: Storey | None) -> bool:
    """Lamps and ducts that nobody has named would only hide the floor."""
    return storey is not None and is_nameless(element) and foot_of(element) > storey.elevation + _HEADROOM


def _title(storey: Storey | None, frame: Frame) -> str:
    if storey is None:
        return "Site plan"
    return f"{name_of(storey)}, level {round(storey.elevation + frame.site[2], 2) + 0:+.2f}"


def _drawn(elements: Sequence[Element], mm: float) -> list[Mark]:
    figures = sorted(figures_of(elements, mm), key=lambda figure: PENS.index(figure.pen))
    texts, lines = _crowds(figures)
    rooms = [element for element in elements if isinstance(element, Room) and not shadow(element).is_empty]
    names = [text for room in rooms for text in room_name(room, texts, mm)]
    # Those that have fewer places to go choose first.
    captioned = sorted(elements, key=lambda one: (not isinstance(one, Opening | Stairs), -np.prod(one.size)))
    names += [text for one in captioned if not shadow(one).is_empty for text in caption(one, texts, mm)]
    lines.add([text.shape for text in names], BLOCKED)
    floor = shapely.union_all([shadow(room) for room in rooms])
    return [*figures, *dimensions_of(rooms, floor, texts, lines, mm), *names]


def _crowds(figures: Sequence[Figure]) -> tuple[Crowd, Crowd]:
    """What text must keep off, and what dimension lines must."""
    solid = [figure.shape for figure in figures if figure.pen in _SOLID]
    thin = [figure.shape for figure in figures if figure.pen not in (*_SOLID, marks.ROOM, marks.GROUND)]
    outlines = [shape.boundary if shape.area else shape for shape in thin]
    texts, lines = Crowd(), Crowd()
    texts.add(solid, BLOCKED)
    texts.add(outlines, 2)
    texts.add([figure.shape for figure in figures if figure.pen == marks.FURNITURE], 0.4)
    lines.add(solid, 3)
    lines.add(outlines, 0.5)
    return texts, lines
