"""The things that a scene consists of, in its level frame. Needs numpy only.

A field's role says how `groups.py` takes it to the input's coordinates and back.
"""

from dataclasses import dataclass, field
from typing import Any

from ..arrays import Floats


def _role(role: str, **default: Any) -> Any:
    return field(metadata={"role": role}, **default)


@dataclass(eq=False, kw_only=True)
class Bounded:
    kind: str
    center: Floats = _role("points")
    axes: Floats = _role("directions")  # right-handed rows; the last is the thing's own up
    size: Floats = _role("lengths")
    confidence: float = 1.0


@dataclass(eq=False, kw_only=True)
class Element(Bounded):
    """As it stands, a feature that needs only its bounds, such as a column, a tree or a roof."""

    id: int = -1
    label: str = ""
    members: list[int] = field(default_factory=list)  # indices of primitives
    assumed: list[str] = field(default_factory=list)  # names of the fields that were not measured
    parent: "Element | None" = _role("element", default=None)
    stands_on: "Element | None" = _role("element", default=None)


@dataclass(eq=False, kw_only=True)
class Storey(Element):
    kind: str = "storey"
    elevation: float = _role("lengths")  # of its floor, above the frame's origin
    height: float = _role("lengths")


@dataclass(eq=False, kw_only=True)
class Room(Element):
    """Its parent is a storey."""

    kind: str = "room"
    outline: Floats = _role("points")  # (n, 3) on the floor and the walls' faces; anticlockwise from above
    holes: list[Floats] = _role("loops", default_factory=list)
    heights: Floats = _role("lengths")  # of the ceiling over each corner of the outline
    sides: Floats = _role("lengths")  # from each corner to the next
    open_sides: list[int] = field(default_factory=list)  # those where the scan ends without a wall
    area: float = _role("area")


@dataclass(eq=False, kw_only=True)
class Surface(Element):
    """A floor or a ceiling, whose parent is a room; or a roof or a facade. It is flat, and may slope."""

    outline: Floats = _role("points")  # (n, 3), anticlockwise about the last of its axes
    holes: list[Floats] = _role("loops", default_factory=list)
    area: float = _role("area")


@dataclass(eq=False, kw_only=True)
class Wall(Element):
    """Its parent is a storey, and its axes run along it, across it and up."""

    kind: str = "wall"
    start: Floats = _role("points")  # of its centre line, at its foot
    end: Floats = _role("points")
    thickness: float = _role("lengths")
    footprint: Floats = _role("points")  # (n, 3), anticlockwise from above; cut where it meets its neighbours
    top: Floats = _role("lengths")  # (n, 2) of distance from the start and height; two rows unless it is a gable
    rooms: list[Room] = _role("elements", default_factory=list)


@dataclass(eq=False, kw_only=True)
class Opening(Element):
    """A door or a window. It has the axes of its parent, a wall, so its size is width, thickness and height."""

    sill: float = _role("lengths")  # above the wall's foot
    rooms: list[Room] = _role("elements", default_factory=list)  # two, where it links them


@dataclass(eq=False, kw_only=True)
class Stairs(Element):
    """One straight flight, which climbs along its first axis."""

    kind: str = "stairs"
    steps: int
    rise: float = _role("lengths")
    run: float = _role("lengths")


@dataclass(eq=False, kw_only=True)
class Reading(Bounded):
    """One way to take some points for an object. Its kind is a class of the library."""

    example: str  # the name of the class's mesh that fits; the bounds are those of that mesh, stretched


@dataclass(eq=False, kw_only=True)
class Item(Element):
    """A trained object, with the kind and the bounds of its chosen reading; without any, its kind is `unknown`."""

    kind: str = "unknown"
    readings: list[Reading] = _role("readings", default_factory=list)  # the best first
    reading: int = 0
