"""Choosing the links that can all hold at once, without taking any surface clearly off its points."""

import numpy as np

from ..arrays import Floats
from .adjustment import EXACT, Adjustment, adjust
from .links import GIVEN, Link

_CAREFUL_ROUNDS = 6  # in each rank; after these, all that bears on a spoilt fit goes
_MOST_ROUNDS = 10


class Settlement:
    """The links that hold so far, and the adjustment that makes them."""

    def __init__(self, shapes: Floats, roots: Floats, leeway: Floats) -> None:
        """`leeway` is how many standard deviations each shape may move for links that the user did not ask for."""
        self._shapes, self._roots, self._leeway = shapes, roots, leeway
        self.links: list[Link] = []
        self.adjustment = self._adjusted([])

    def add(self, links: list[Link]) -> None:
        """Take as many of these as can be, the lower ranks first."""
        for rank in sorted({link.rank for link in links if link.rank <= GIVEN}):
            self._add_rank([link for link in links if link.rank == rank], np.full(len(self._shapes), np.inf))
            self._leeway = self._leeway + np.linalg.norm(self.adjustment.moves, axis=1)
        found = [link for link in links if link.rank > GIVEN]
        if found and self._blamed(found, self._leeway, careful=False):
            for rank in sorted({link.rank for link in found}):
                self._add_rank([link for link in found if link.rank == rank], self._leeway)

    def _add_rank(self, links: list[Link], leeway: Floats) -> None:
        for done in range(_MOST_ROUNDS):
            if not links or not (blamed := self._blamed(links, leeway, careful=done < _CAREFUL_ROUNDS)):
                return
            links = [link for place, link in enumerate(links) if place not in blamed]

    def _blamed(self, links: list[Link], leeway: Floats, careful: bool) -> set[int]:
        """The places of the links to give up. If there are none, all are taken."""
        trial = self._adjusted(self.links + links)
        starts = np.cumsum([0] + [len(link.rows) for link in self.links + links])[:-1]
        spoilt = ~(np.linalg.norm(trial.moves, axis=1) <= leeway)
        misses = np.maximum.reduceat(trial.misses, starts)
        for place in np.flatnonzero(misses > max(EXACT, 0.1 * min(misses.max(), 1.0))):
            spoilt[(self.links + links)[place].members] = True
        if not spoilt.any():
            self.links, self.adjustment = self.links + links, trial
            return set()
        strains = np.nan_to_num(np.maximum.reduceat(trial.strains, starts)[len(self.links) :])
        blamed, relieved = {int(strains.argmax())}, set(links[strains.argmax()].members)
        for place in np.argsort(-strains, kind="stable").tolist():
            suffering = {member for member in links[place].members if spoilt[member]}
            if suffering and not (careful and suffering & relieved):
                blamed.add(place)
                relieved |= suffering
        return blamed if careful else blamed | {*np.flatnonzero(strains > strains.max() / 3).tolist()}

    def _adjusted(self, links: list[Link]) -> Adjustment:
        rows = np.array([row for link in links for row in link.rows], np.int32).reshape(-1, 4)
        return adjust(self._shapes, self._roots, rows, np.array([link.target for link in links for _ in link.rows]))
