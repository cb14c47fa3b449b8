"""What ties a scene's elements together: ids, names, the room that each is in, and what it stands on."""

from collections import Counter

import numpy as np
import shapely

from .elements import Element, Item, Opening, Room, Stairs, Storey, Surface, Wall

_TOUCHING = 0.12  # metres between a thing's foot and the top of its support
_BASES = ("floor", "ground")
_STANDING = ("column", "tree")


def arranged(elements: list[Element]) -> list[Element]:
    """Parents come before their children."""
    rooms = [(one, shapely.Polygon(one.outline[:, :2])) for one in elements if isinstance(one, Room)]
    storeys = [one for one in elements if isinstance(one, Storey)]
    supports = [(one, _footprint(one)) for one in elements if isinstance(one, Item) or one.kind in _BASES]
    for element in elements:
        if element.parent is None and not isinstance(element, Storey | Room | Wall | Opening | Surface):
            element.parent = _room_of(element, rooms) or (
                _storey_of(element, storeys) if isinstance(element, Stairs) else None
            )
        if element.stands_on is None and (isinstance(element, Item | Stairs) or element.kind in _STANDING):
            element.stands_on = _support_of(element, supports)
    ordered, numbers = sorted(elements, key=_depth), Counter[str]()
    for index, element in enumerate(ordered):
        numbers[element.kind] += 1
        name = element.kind.replace("_", " ")
        element.id, element.label = index, f"{name[:1].upper()}{name[1:]} {numbers[element.kind]}"
    return ordered


def _depth(element: Element) -> int:
    return 0 if element.parent is None else 1 + _depth(element.parent)


def _span(element: Element) -> tuple[float, float]:
    half = float(np.abs(element.axes[:, 2]) @ element.size) / 2
    return element.center[2] - half, element.center[2] + half


def _footprint(element: Element) -> shapely.Geometry:
    if isinstance(element, Surface):
        return shapely.Polygon(element.outline[:, :2])
    signs = np.indices((2, 2, 2)).reshape(3, -1).T - 0.5
    return shapely.multipoints((element.center + signs * element.size @ element.axes)[:, :2]).convex_hull


def _room_of(element: Element, rooms: list[tuple[Room, shapely.Polygon]]) -> Room | None:
    place, height = shapely.Point(element.center[:2]), element.center[2]
    around = [(outline.distance(place), room) for room, outline in rooms if _span(room)[0] < height < _span(room)[1]]
    distance, room = min(around, key=lambda pair: pair[0], default=(0, None))
    return room if distance < _TOUCHING else None


def _storey_of(element: Element, storeys: list[Storey]) -> Storey | None:
    below = [storey for storey in storeys if storey.elevation < element.center[2]]
    return max(below, key=lambda storey: storey.elevation, default=None)


def _support_of(element: Element, supports: list[tuple[Element, shapely.Geometry]]) -> Element | None:
    """The floor or the ground if it reaches that, or else the highest thing under it that reaches its foot."""
    foot, place = _span(element)[0], shapely.Point(element.center[:2])
    under = [
        other
        for other, footprint in supports
        if _span(other)[0] - _TOUCHING < foot < _span(other)[1] + _TOUCHING
        and (other.kind in _BASES or _span(other)[0] + _TOUCHING < foot)
        and footprint.distance(place) < _TOUCHING
    ]
    return max(under, key=lambda other: (not isinstance(other, Item), _span(other)[1]), default=None)
