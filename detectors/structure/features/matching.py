"""Finding declared patterns in the structure graph, by backtracking. A segment goes to the first that takes it."""

from collections import defaultdict

import numpy as np

from ....errors import PrimitivaError
from ...arrays import Flags, Ints
from ..elements import Element
from ..graph import Graph
from ..site import Site
from .declarations import Condition, Declarations, Link, Part, Pattern, Range
from .flights import completed, series_within
from .measures import in_contact, measures_of, related
from .series import Series, series_from
from .shaping import Match, element_of

_STEPS, _STEPS_A_SEGMENT = 10_000, 100  # that all patterns together may take
_SIZES = ("area", "indoor_area", "length", "breadth", "thickness", "width", "height", "radius", "coverage", "scatter")
_INCLINED = Range(12, 60)  # the tilts of a plane that may run through a whole flight


def find_features(site: Site, graph: Graph, declarations: Declarations) -> list[Element]:
    if not len(graph.samples) or not site.kinds:  # mere noise would pass for foliage
        return []
    matcher = _Matcher(site, graph)
    return [
        element_of(site, graph, pattern, match)
        for pattern in declarations.patterns
        for match in matcher.matches(pattern)
    ]


class _Matcher:
    def __init__(self, site: Site, graph: Graph) -> None:
        count = len(graph.segments)
        self.site, self.graph, self.measures = site, graph, measures_of(site, graph)
        self.shapes = np.array([*site.kinds, *graph.segments.kinds[len(site.kinds) :]])
        self.free = np.ones(count, bool)
        self.found: dict[str, Flags] = defaultdict(lambda: np.zeros(count, bool))  # by kind of feature
        self.steps_left = _STEPS + _STEPS_A_SEGMENT * count

    def matches(self, pattern: Pattern) -> list[Match]:
        """The first part tries the largest segments first, or the lowest if it repeats."""
        candidates, repeat = [self._candidates(part) for part in pattern.parts], pattern.parts[0].repeat
        order = self.graph.segments.tops if repeat else -self.measures["area"]
        free, matches = self.free.copy(), []
        for start in candidates[0][np.argsort(order[candidates[0]], kind="stable")].tolist():
            if not free[start]:
                continue
            self._spend(pattern, 10 if repeat else 1)
            series = self._series(pattern, start, candidates[0][free[candidates[0]]], free) if repeat else None
            if repeat and not series:
                continue
            if bound := self._extended(pattern, candidates, free, [series.segments.tolist() if series else [start]]):
                members = [one for part, own in zip(pattern.parts, bound, strict=True) if part.is_own for one in own]
                free[members], self.found[pattern.kind][members] = False, True
                matches.append(Match(members, series, pattern.confidence * self._margin(pattern.parts[0], start)))
        if not pattern.is_shared:
            self.free = free
        return matches

    def _series(self, pattern: Pattern, start: int, others: Ints, free: Flags) -> Series | None:
        """Steps may also lie within one rough segment, and take in segments that are not the part's candidates."""
        segments, repeat = self.graph.segments, pattern.parts[0].repeat
        assert repeat
        if pattern.element != "stairs":
            return series_from(segments, start, others, repeat)
        is_rough = (segments.kinds != "planar") | _INCLINED.holds(self.measures["tilt"])
        if is_rough[start]:
            series = series_within(self.site, segments, start)
        else:
            series = series_from(segments, start, others[~is_rough[others]], repeat)
        return series and completed(self.site, segments, series, np.flatnonzero(free).astype(np.int32), repeat)

    def _margin(self, part: Part, segment: int) -> float:
        """From 0.5 for a segment that is barely large enough, to 1 for one far over every least size."""
        return 1 - 0.5 * min(
            max(
                (
                    float(limits.low / self.measures[name][segment]) ** 2
                    for name, limits in condition.ranges.items()
                    if name in _SIZES and limits.low > 0
                ),
                default=0.0,
            )
            for condition in part.either
            if self._meets(condition, segment)
        )

    def _candidates(self, part: Part) -> Ints:
        return np.flatnonzero(np.any([self._meets(condition) for condition in part.either], axis=0)).astype(np.int32)

    def _meets(self, condition: Condition, which: int | slice = slice(None)) -> Flags:
        meets = np.ones_like(self.free[which])
        if condition.shapes:
            meets &= np.isin([self.shapes[which], self.graph.segments.kinds[which]], condition.shapes).any(axis=0)
        if condition.features:
            meets &= np.any([self.found[kind][which] for kind in condition.features], axis=0)
        for name, limits in condition.ranges.items():
            meets &= limits.holds(self.measures[name][which])
        return meets

    def _extended(
        self, pattern: Pattern, candidates: list[Ints], free: Flags, bound: list[list[int]]
    ) -> list[list[int]] | None:
        """Segments for all parts, given those of the first few."""
        if (place := len(bound)) == len(pattern.parts):
            return bound
        part, fitting = pattern.parts[place], candidates[place]
        fitting = fitting[~np.isin(fitting, np.concatenate(bound)) & (free[fitting] | (not part.is_own))]
        for link in pattern.links:
            if max(link.first, link.second) == place and len(fitting):
                partners = bound[min(link.first, link.second)]
                self._spend(pattern, len(partners))
                fitting = fitting[np.any([self._linked(link, one, fitting) for one in partners], axis=0)]
        if part.count != "one":
            is_barred = part.count == "none" and len(fitting) > 0
            return None if is_barred else self._extended(pattern, candidates, free, [*bound, fitting.tolist()])
        for one in fitting.tolist():
            self._spend(pattern, 1)
            if whole := self._extended(pattern, candidates, free, [*bound, [one]]):
                return whole
        return None

    def _linked(self, link: Link, earlier: int, later: Ints) -> Flags:
        ends = (earlier, later) if link.first < link.second else (later, earlier)
        holds = np.ones(len(later), bool)
        for name, wanted in link.contacts.items():
            holds &= in_contact(self.graph, name, *ends) == wanted
        for name, limits in link.ranges.items():
            holds &= limits.holds(related(self.graph, name, *ends))
        return holds

    def _spend(self, pattern: Pattern, steps: int) -> None:
        self.steps_left -= steps
        if self.steps_left < 0:
            raise PrimitivaError(
                f"The feature {pattern.kind} fits in too many ways to try them all; "
                "narrow its parts, or link each to an earlier one"
            )
