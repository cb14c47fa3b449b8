"""The things that a scene consists of, in its level frame. Needs numpy only.

A field's annotation names its role, which says how `groups.py` takes it to the input's coordinates and back.
"""

from dataclasses import dataclass, field
from typing import Annotated

from ..arrays import Floats

Points = Annotated[Floats, "points"]
Loops = Annotated[list[Floats], "loops"]
Directions = Annotated[Floats, "directions"]
Lengths = Annotated[Floats, "lengths"]
Length = Annotated[float, "lengths"]
Area = Annotated[float, "area"]
Link = Annotated["Element | None", "element"]
Rooms = Annotated[list["Room"], "elements"]


@dataclass(eq=False, kw_only=True)
class Bounded:
    kind: str
    center: Points
    axes: Directions  # right-handed rows; the last is the thing's own up
    size: Lengths
    confidence: float = 1.0


@dataclass(eq=False, kw_only=True)
class Element(Bounded):
    """As it stands, a feature that needs only its bounds, such as a tree."""

    id: int = -1
    label: str = ""
    members: list[int] = field(default_factory=list)  # indices of primitives
    segments: list[int] = field(default_factory=list)  # of a feature, in the graph: its members, and any clusters
    assumed: list[str] = field(default_factory=list)  # names of the fields that were not measured
    parent: Link = None
    stands_on: Link = None


@dataclass(eq=False, kw_only=True)
class Storey(Element):
    kind: str = "storey"
    elevation: Length  # of its floor, above the frame's origin
    height: Length


@dataclass(eq=False, kw_only=True)
class Room(Element):
    """Its parent is a storey."""

    kind: str = "room"
    outline: Points  # (n, 3) on the floor and the walls' faces; anticlockwise from above
    holes: Loops = field(default_factory=list)
    heights: Lengths  # of the ceiling over each corner of the outline
    sides: Lengths  # from each corner to the next
    open_sides: list[int] = field(default_factory=list)  # those where the scan ends without a wall
    area: Area


@dataclass(eq=False, kw_only=True)
class Surface(Element):
    """A floor or a ceiling, whose parent is a room; or a roof or a facade. It is flat, and may slope."""

    outline: Points  # (n, 3), anticlockwise about the last of its axes
    holes: Loops = field(default_factory=list)
    area: Area


@dataclass(eq=False, kw_only=True)
class Wall(Element):
    """Its parent is a storey, and its axes run along it, across it and up."""

    kind: str = "wall"
    start: Points  # of its centre line, at its foot
    end: Points
    thickness: Length
    footprint: Points  # (n, 3), anticlockwise from above; cut where it meets its neighbours
    top: Lengths  # (n, 2) of distance from the start and height; two rows unless it is a gable
    rooms: Rooms = field(default_factory=list)


@dataclass(eq=False, kw_only=True)
class Opening(Element):
    """A door or a window. It has the axes of its parent, a wall, so its size is width, thickness and height."""

    sill: Length  # above the wall's foot
    rooms: Rooms = field(default_factory=list)  # two, where it links them


@dataclass(eq=False, kw_only=True)
class Stairs(Element):
    """One straight flight, which climbs along its first axis."""

    kind: str = "stairs"
    steps: int
    rise: Length
    run: Length


@dataclass(eq=False, kw_only=True)
class Column(Element):
    kind: str = "column"
    round: bool = False


@dataclass(eq=False, kw_only=True)
class Reading(Bounded):
    """One way to take some points for an object. Its kind is a class of the library."""

    example: str  # the name of the class's mesh that fits; the bounds are those of that mesh, stretched


@dataclass(eq=False, kw_only=True)
class Item(Element):
    """A trained object, with the kind and the bounds of its chosen reading; without any, its kind is `unknown`."""

    kind: str = "unknown"
    readings: Annotated[list[Reading], "readings"] = field(default_factory=list)  # the best first
    reading: int = 0
