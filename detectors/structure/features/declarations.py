"""What a file of features declares. Lengths are in metres and angles in degrees. Needs no numpy."""

from dataclasses import dataclass
from typing import Any, NamedTuple

MEASURES = (
    *("area", "length", "breadth", "thickness", "width", "height", "radius", "tilt", "coverage", "context", "scatter"),
    *("bottom", "top", "clearance", "base", "cover", "indoors", "indoor_area"),
)
RELATIONS = ("angle", "gap", "offset", "apart", "rise")
CONTACTS = ("adjacent", "rests_on")
OPENING_MEASURES = ("width", "height", "sill")
COUNTS = ("one", "any", "none")
ELEMENTS = ("bounds", "surface", "stairs", "column")


class Range(NamedTuple):
    low: float
    high: float

    def holds(self, values: Any) -> Any:
        """For a number, or for each of an array. No range holds NaN."""
        return (self.low <= values) & (values <= self.high)

    def widened(self, by: float) -> "Range":
        return Range(self.low - by, self.high + by)


@dataclass(frozen=True)
class Condition:
    """On one segment. An empty tuple allows all."""

    shapes: tuple[str, ...]  # kinds of segment or of primitive
    features: tuple[str, ...]  # it belongs to one of these already
    ranges: dict[str, Range]  # by measure


@dataclass(frozen=True)
class Repeat:
    """Equal steps between the upper front edges of segments."""

    count: Range
    rise: Range
    run: Range

    def allows(self, count: int, rise: float, run: float) -> bool:
        return bool(self.count.holds(count) and self.rise.holds(rise) and self.run.holds(run))


@dataclass(frozen=True)
class Part:
    name: str
    either: tuple[Condition, ...]
    count: str  # of `COUNTS`
    repeat: Repeat | None

    @property
    def is_own(self) -> bool:
        """Whether its segments become the feature's, and are not only its setting."""
        return self.count != "none" and not any(condition.features for condition in self.either)


@dataclass(frozen=True)
class Link:
    """Between two parts, by their places in the pattern."""

    first: int
    second: int
    contacts: dict[str, bool]
    ranges: dict[str, Range]  # by relation


@dataclass(frozen=True)
class Pattern:
    """One way to find a feature. A link joins each part to earlier ones, whose count is one."""

    kind: str
    element: str  # of `ELEMENTS`
    parts: tuple[Part, ...]
    links: tuple[Link, ...]
    is_shared: bool  # later patterns may take its segments too
    confidence: float

    @property
    def needs(self) -> list[str]:
        """The features that its parts refer to."""
        return [kind for part in self.parts for condition in part.either for kind in condition.features]


@dataclass(frozen=True)
class OpeningKind:
    kind: str
    ranges: dict[str, Range]  # by measure

    def fits(self, **measures: float) -> bool:
        """Takes all of `OPENING_MEASURES`."""
        return all(limits.holds(measures[name]) for name, limits in self.ranges.items())


@dataclass(frozen=True)
class Declarations:
    """Each in the order in which they are tried."""

    patterns: tuple[Pattern, ...]
    openings: tuple[OpeningKind, ...]
