"""Choosing the links that can all hold at once, without taking any surface clearly off its points."""

import numpy as np

from ..arrays import Floats
from ..shapes.shape import CONE, PLANE, TORUS
from .adjustment import EXACT, Adjustment, adjust
from .aids import Aid
from .fits import FORM, KIND, RADIUS, Fits
from .links import Link
from .measures import moved
from .witnesses import Judge

_CAREFUL_ROUNDS = 6  # in each rank; after these, all that bears on a spoilt fit goes
_MOST_ROUNDS = 10
_LEAST_SLOPE = 1e-5  # of a cone, whose apex would otherwise be too far away to be written down


class Settlement:
    """The links that hold so far, and the adjustment that makes them."""

    def __init__(self, fits: Fits, aids: list[Aid]) -> None:
        self.fits, self.aids = fits, aids
        self.start = np.vstack([fits.shapes, *(aid.shape for aid in aids)])
        self.roots = np.vstack([fits.roots, *(aid.root[None] for aid in aids)])
        self.links: list[Link] = []
        self.adjustment = self._adjusted([])
        self._were_proper = _are_proper(fits.shapes)

    @property
    def shapes(self) -> Floats:
        """Those of the fits, then those of the aids."""
        return moved(self.start, self.adjustment.steps)

    def add(self, links: list[Link], judge: Judge | None = None) -> None:
        """Take as many of these as can be, the lower ranks first. With no judge, only contradictions give way."""
        if links and self._blamed(links, judge, careful=False):
            for rank in sorted({link.rank for link in links}):
                self._add_rank([link for link in links if link.rank == rank], judge)

    def _add_rank(self, links: list[Link], judge: Judge | None) -> None:
        for done in range(_MOST_ROUNDS):
            if not links or not (blamed := self._blamed(links, judge, careful=done < _CAREFUL_ROUNDS)):
                return
            links = [link for place, link in enumerate(links) if place not in blamed]

    def _blamed(self, links: list[Link], judge: Judge | None, careful: bool) -> set[int]:
        """The places of the links to give up. If there are none, all are taken."""
        together = self.links + links
        trial, starts = self._adjusted(together), np.cumsum([0] + [len(link.rows) for link in together])[:-1]
        shapes = moved(self.start, trial.steps)[: len(self.fits.shapes)]
        spoilt = self._were_proper & ~_are_proper(shapes) | (judge(shapes) if judge else False)
        misses = np.maximum.reduceat(trial.misses, starts)
        for place in np.flatnonzero(misses > max(EXACT, 0.1 * min(misses.max(), 1.0))):
            spoilt[together[place].members] = True
        if not spoilt.any():
            self.links, self.adjustment = together, trial
            return set()
        strains = np.nan_to_num(np.maximum.reduceat(trial.strains, starts)[len(self.links) :])
        blamed: set[int] = set()
        relieved: set[int] = set()
        for place in np.argsort(-strains, kind="stable").tolist():
            suffering = {member for member in links[place].members if spoilt[member]}
            if suffering and not (careful and suffering & relieved):
                blamed.add(place)
                relieved |= suffering
        blamed = blamed or {int(strains.argmax())}
        return blamed if careful else blamed | {*np.flatnonzero(strains > strains.max() / 3).tolist()}

    def _adjusted(self, links: list[Link]) -> Adjustment:
        rows = np.array([row for link in links for row in link.rows], np.int32).reshape(-1, 4)
        return adjust(self.start, self.roots, rows, np.array([link.target for link in links for _ in link.rows]))


def _are_proper(shapes: Floats) -> np.ndarray:
    kinds = shapes[:, KIND]
    least_form = np.select([kinds == CONE, kinds == TORUS], [_LEAST_SLOPE, 0], -np.inf)
    return (kinds == PLANE) | (shapes[:, RADIUS] > 0) & (shapes[:, FORM] > least_form)
