"""Choosing the steps: again and again the one that puts most probes right, and then each anew given the others."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations, islice

import numpy as np

from ....detectors.arrays import Flags, Floats, Ints
from ..sketches import Arc, Segment
from .sweeps import Sweep

_MOST_STEPS = 40
_STEP_EFFORT = 10  # in lines
_MOST_VARIANTS = 4
# In tools tried, and not in seconds, so that a solid has the same history on any machine.
_TRIALS_TO_IMPROVE, _TRIALS_TO_FIND = 400, 1000
_TABLE_OF_A_TRIAL = 2500  # a table of this many cells by slabs doubles its cost


@dataclass(frozen=True, eq=False)
class Tool:
    """Some cells of a sweep, through a run of its slabs. A revolution's run may go on past the last to the first."""

    sweep: Sweep
    adds: bool
    cells: Flags
    first: int
    stop: int

    @property
    def slabs(self) -> Ints:
        return np.arange(self.first, self.stop) % (len(self.sweep.levels) - 1)

    @cached_property
    def table(self) -> Flags:
        """Whether it holds each cell and slab."""
        table = np.zeros((len(self.cells) + 1, len(self.sweep.levels) - 1), bool)
        table[:-1, self.slabs] = self.cells[:, None]
        return table

    @cached_property
    def loops(self) -> list[list[Segment]]:
        return self.sweep.arrangement.outlines(self.cells)

    @property
    def effort(self) -> int:
        """What it takes to draw. Arcs are dear, since two that are flush but divided differently leave shavings."""
        return _STEP_EFFORT + sum(1 + isinstance(one, Arc) for loop in self.loops for one in loop)


def _effort(tools: list[Tool]) -> int:
    return sum(tool.effort for tool in tools)


class Search:
    def __init__(self, sweeps: list[Sweep]) -> None:
        self.places = {sweep: np.empty(0, np.int32) for sweep in sweeps}
        self.inside = np.empty(0, bool)
        self._trials = 0.0

    @property
    def is_hurried(self) -> bool:
        """Whether it has taken so long that any plan will do."""
        return self._trials > _TRIALS_TO_IMPROVE

    def learn(self, points: Floats, inside: Flags) -> None:
        self.places = {sweep: np.append(known, sweep.locate(points)) for sweep, known in self.places.items()}
        self.inside = np.append(self.inside, inside)

    def completed(self, plans: dict[float, list[Tool]]) -> dict[float, list[Tool]]:
        """Each plan, with more tools after it until every probe is right, if that can be done.

        Its key is its thrift: the price of filling a probe that a later step must cut away again. At a low one, a part
        is cut from stock; at a high one, it is built up.
        """
        done: dict[float, list[Tool]] = {}
        for thrift, tools in plans.items():
            if not (done and self.is_hurried) and (grown := self._grown(self._revised(tools, thrift), thrift)):
                done[thrift] = grown
        return done

    def easiest(self, plans: Iterable[list[Tool]]) -> list[Tool]:
        """The plan that takes least effort, or an easier variant of it."""
        best = min(plans, key=_effort)
        while (easier := min([best, *islice(self._restocked(best), _MOST_VARIANTS)], key=_effort)) is not best:
            best = easier
        return best

    def _restocked(self, tools: list[Tool]) -> Iterator[list[Tool]]:
        """Other plans, in which an addition is part of an earlier, deeper one and is cut down: a pocket's floor."""
        for early, late in combinations(tools, 2):
            if self.is_hurried:
                return
            if early.adds and late.adds and early.sweep is late.sweep and np.isin(late.slabs, early.slabs).all():
                stock = replace(early, cells=early.cells | late.cells)
                if other := self._grown([stock if one is early else one for one in tools if one is not late], 1.0):
                    yield other

    def _grown(self, tools: list[Tool], thrift: float) -> list[Tool] | None:
        while not np.array_equal(state := self._state(tools), self.inside):
            wrong = state != self.inside
            options = [
                self._best(sweep, adds, weights)
                for adds in (True, False)
                if (wrong & (self.inside == adds)).any()
                for weights in [self._weights(state != adds, adds, thrift)]
                for sweep in self.places
            ]
            most = max((gain for gain, _ in options), default=0)
            if most <= 0 or len(tools) == _MOST_STEPS or self._trials > _TRIALS_TO_FIND:
                return None
            tools = [*tools, min((tool for gain, tool in options if gain == most), key=lambda tool: tool.effort)]
        return self._pruned(self._revised(self._revised(self._widened(tools), np.inf), np.inf))

    def harmless(self, tools: list[Tool], index: int) -> Flags:
        """For each slab, whether a tool could run through it and spoil no probe."""
        tool = tools[index]
        return ~self._table(tool.sweep, self._stakes(tools, index) & (self.inside != tool.adds))[tool.cells].any(axis=0)

    def _widened(self, tools: list[Tool]) -> list[Tool]:
        """Each as deep as it may be, so that a pocket is one step, and not the rest of a shallower one."""
        tools = list(tools)
        for index, tool in enumerate(tools):
            free, first, stop = self.harmless(tools, index), tool.first, tool.stop
            while first > 0 and free[first - 1] and stop - first < len(free):
                first -= 1
            while stop < len(free) and free[stop]:
                stop += 1
            tools[index] = replace(tool, first=first, stop=stop)
        return tools

    def _pruned(self, tools: list[Tool]) -> list[Tool]:
        """Without each tool whose work others of its sweep can take over."""
        for tool in tools[::-1]:
            if self.is_hurried:
                break
            rest = self._revised([other for other in tools if other is not tool], np.inf, only=tool.sweep)
            if np.array_equal(self._state(rest), self.inside):
                return self._pruned(self._revised(rest, np.inf))
        return tools

    def _revised(self, tools: list[Tool], thrift: float, only: Sweep | None = None) -> list[Tool]:
        """Each tool chosen anew for the probes that depend on it alone. One that none depends on goes.

        With `only`, it is a trial on the tools of that sweep, whose outlines are left rough.
        """
        kept, state = [], self._state([])
        held = [self._held(tool) for tool in tools]
        overruled = np.sum(held, axis=0, dtype=np.int8)
        for tool, own in zip(tools, held, strict=True):
            overruled -= own
            better: Tool | None = tool
            if only in (None, tool.sweep):
                weights = self._weights((state != tool.adds) & (overruled == 0), tool.adds, thrift)
                better = self._anew(tool, weights, rough=only is not None)
            if better:
                kept.append(better)
                state[self._held(better)] = better.adds
        return kept

    def _anew(self, tool: Tool, weights: Floats, rough: bool) -> Tool | None:
        gain, better = self._best(tool.sweep, tool.adds, weights)
        if gain <= 0:
            return None
        wishes = self._table(tool.sweep, weights)[:, better.slabs].sum(axis=1)
        return better if rough else replace(better, cells=tool.sweep.arrangement.simplest(wishes))

    def _stakes(self, tools: list[Tool], index: int) -> Flags:
        """The probes whose final state a tool would change by holding them."""
        stakes = self._state(tools[:index]) != tools[index].adds
        for later in tools[index + 1 :]:
            stakes &= ~self._held(later)
        return stakes

    def _weights(self, stakes: Flags, adds: bool, thrift: float) -> Floats:
        price = min(thrift if adds else np.inf, len(stakes))  # a cut never takes what must stay
        return np.where(self.inside == adds, 1.0, -price) * stakes

    def _best(self, sweep: Sweep, adds: bool, weights: Floats) -> tuple[float, Tool]:
        """The run of slabs and the cells with the greatest weight. Of equal runs, a whole turn or the shortest."""
        table = self._table(sweep, weights)
        self._trials += 1 + table.size / _TABLE_OF_A_TRIAL
        count, turns = table.shape[1], sweep.motion.kind == "revolve"
        useful = table[(table > 0).any(axis=1)]
        sums = np.pad(np.tile(useful, 1 + turns).cumsum(axis=1), ((0, 0), (1, 0)))
        firsts, lengths = np.divmod(np.arange(count * count), count)
        stops = firsts + lengths + 1
        firsts, stops = firsts[stops < sums.shape[1]], stops[stops < sums.shape[1]]
        gains = (sums[:, stops] - sums[:, firsts]).clip(0).sum(axis=0)
        best = np.lexsort([(stops - firsts) % (count + 1 - turns), -gains])[0]
        tool = Tool(sweep, adds, np.empty(0, bool), int(firsts[best]), int(stops[best]))
        return float(gains[best]), replace(tool, cells=table[:, tool.slabs].sum(axis=1) > 0)

    def _table(self, sweep: Sweep, weights: Floats | Flags) -> Floats:
        """The weight in each cell and slab."""
        shape = len(sweep.arrangement.cells) + 1, len(sweep.levels) - 1
        return np.bincount(self.places[sweep], weights, shape[0] * shape[1]).astype(float).reshape(shape)[:-1]

    def _held(self, tool: Tool) -> Flags:
        return tool.table.take(self.places[tool.sweep])

    def _state(self, tools: list[Tool]) -> Flags:
        state = np.zeros(len(self.inside), bool)
        for tool in tools:
            state = state | self._held(tool) if tool.adds else state & ~self._held(tool)
        return state
