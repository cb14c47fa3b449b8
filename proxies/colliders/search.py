"""Choosing the pieces: cut too many, join the cheapest pairs, and then cut neighbours anew while that saves volume."""

from collections.abc import Callable, Iterable
from functools import cache

import numpy as np

from ...progress import Progress
from .cuts import Pair, best_halves
from .pieces import Cutter, Piece

_SURPLUS, _RECUTS = 2.5, 4  # for each shape in the budget
_NEGLIGIBLE = 0.0005  # of the whole volume: what a shape must save, in a budget of 16 or less
_NEAR = 0.02


class Search:
    def __init__(self, cutter: Cutter, count: int, progress: Progress) -> None:
        self._cutter, self._count, self._progress = cutter, count, progress
        self._rng = np.random.default_rng(0)
        self._whole = cutter.whole()
        self._pieces = [self._whole]
        self._first_cuts: dict[Piece, Pair] = {}
        self._joint_price = cache(cutter.joint_price)
        self._waste = cache(lambda piece: piece.price - cutter.material(piece))
        self._halves = cache(lambda piece: best_halves(cutter, piece, self._rng, foresight=False))

    def by_count(self) -> list[Piece]:
        """The least volume, in no more pieces than are worth having."""
        if self._count > 1:
            self._cut_worst(self._waste, self._negligible, round(_SURPLUS * self._count) + 8)
            self._pieces = self._pruned(self._whole, self._negligible())
            self._join_cheapest()
            self._improve(_RECUTS * self._count + 16)
            self._join_cheapest()
        return min([self._whole], self._pieces, key=lambda pieces: _price(pieces) + len(pieces) * self._negligible())

    def by_excess(self, excess: Callable[[Piece], float]) -> list[Piece]:
        """Few pieces, none of which has an excess above 0, unless the count is too low for that."""
        self._cut_worst(cache(excess), lambda: 0.0, 2 * self._count + 8)
        refused: set[Pair] = set()
        while pair := next((pair for pair in self._pairs() if pair not in refused), None):
            self._progress(0.6, "Joining")
            if excess(joined := self._cutter.joined(pair)) <= 0:
                self._replace(pair, [joined])
            else:
                refused.add(pair)
        while len(self._pieces) > self._count:
            self._join(self._pairs()[0])
        return self._pieces

    def _negligible(self) -> float:
        return _NEGLIGIBLE * min(1, 16 / self._count) * _price(self._pieces)

    def _loss(self, pair: Pair) -> float:
        return self._joint_price(*pair) - pair[0].price - pair[1].price

    def _gain(self, piece: Piece) -> float:
        return piece.price - _price(self._halves(piece) or [piece])

    def _promise(self, pair: Pair) -> float:
        """Wasteful pieces that nearly make one shape have most to gain from another border."""
        return (self._waste(pair[0]) + self._waste(pair[1])) * _price(pair) / self._joint_price(*pair)

    def _replace(self, old: Iterable[Piece], new: Iterable[Piece]) -> None:
        self._pieces = [piece for piece in self._pieces if piece not in old] + list(new)

    def _join(self, pair: Pair) -> None:
        self._replace(pair, [self._cutter.joined(pair)])

    def _pairs(self) -> list[Pair]:
        """Each piece with its neighbours, or else its nearest; the cheapest to join first."""
        lows, highs = np.array([piece.extent for piece in self._pieces]).transpose(1, 0, 2)
        gaps = np.maximum(lows[:, None] - highs, lows - highs[:, None]).max(axis=2)
        np.fill_diagonal(gaps, np.inf)
        near = gaps <= np.maximum(gaps.min(axis=1), 0)[:, None] + _NEAR
        pairs = [(self._pieces[i], self._pieces[j]) for i, j in np.argwhere(np.triu(near | near.T, 1)).tolist()]
        return sorted(pairs, key=self._loss)

    def _cut_worst(self, badness: Callable[[Piece], float], bearable: Callable[[], float], most: int) -> None:
        uncuttable: set[Piece] = set()
        while len(self._pieces) < most:
            self._progress(0.4 * len(self._pieces) / most, "Cutting")
            worst = max((piece for piece in self._pieces if piece not in uncuttable), key=badness, default=None)
            if worst is None or badness(worst) <= bearable():
                return
            if halves := best_halves(self._cutter, worst, self._rng, foresight=True):
                self._first_cuts[worst] = halves
                self._replace([worst], halves)
            else:
                uncuttable.add(worst)

    def _pruned(self, piece: Piece, fee: float) -> list[Piece]:
        """Undo the cuts that led to nothing. Joining by pairs would never put a ball together again."""
        parts = [part for half in self._first_cuts.get(piece, ()) for part in self._pruned(half, fee)]
        return parts if parts and _price(parts) + fee * (len(parts) - 1) < piece.price else [piece]

    def _join_cheapest(self) -> None:
        while len(self._pieces) > 1:
            self._progress(0.4, "Joining")
            pair = self._pairs()[0]
            if len(self._pieces) <= self._count and self._loss(pair) > self._negligible():
                return
            self._join(pair)

    def _improve(self, moves: int) -> None:
        tried: set[Pair] = set()
        for move in range(moves):
            self._progress(0.4 + 0.5 * move / moves, "Improving")
            pairs = self._pairs()
            if self._move_a_cut(pairs):
                continue
            pair = max((pair for pair in pairs if pair not in tried), key=self._promise, default=None)
            if pair is None:
                return
            tried.add(pair)
            halves = best_halves(self._cutter, self._cutter.joined(pair), self._rng, foresight=False)
            if halves and _price(halves) < 0.995 * _price(pair):
                self._replace(pair, halves)
                tried.add(halves)

    def _move_a_cut(self, pairs: list[Pair]) -> bool:
        """Cut the piece that gains most by it, and join a pair if the budget needs that."""
        best = max(self._pieces, key=self._gain)
        is_full = len(self._pieces) == self._count
        pair = next((pair for pair in pairs if best not in pair), None) if is_full else None
        if (is_full and not pair) or self._gain(best) <= self._negligible() + (max(self._loss(pair), 0) if pair else 0):
            return False
        self._replace([best], self._halves(best) or [best])
        if pair:
            self._join(pair)
        return True


def _price(pieces: Iterable[Piece]) -> float:
    return sum(piece.price for piece in pieces)
