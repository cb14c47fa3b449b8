"""A priority queue over a fixed set of entrants, whose costs may change at any time."""

from typing import NamedTuple

import numpy as np

from ...detectors.arrays import Floats, Ints
from ...detectors.compiled import formula, lean_kernel


class Tournament(NamedTuple):
    costs: Floats
    winners: Ints  # node `i` has the children `2 i` and `2 i + 1`; the second half are the entrants


def make_tournament(count: int) -> Tournament:
    """All start at an infinite cost."""
    tournament = Tournament(np.full(count, np.inf), np.tile(np.arange(count, dtype=np.int32), 2))
    _draw(tournament.winners)
    return tournament


@lean_kernel
def _draw(winners: Ints) -> None:
    for node in range(len(winners) // 2 - 1, 0, -1):
        winners[node] = winners[2 * node]


@formula
def cheapest(tournament: Tournament) -> tuple[int, float]:
    return tournament.winners[1], tournament.costs[tournament.winners[1]]


@lean_kernel
def enter(tournament: Tournament, entrant: int, cost: float) -> None:
    costs, winners = tournament
    costs[entrant] = cost
    node = (len(costs) + entrant) >> 1
    while node:
        left, right = winners[2 * node], winners[2 * node + 1]
        winner = left if costs[left] <= costs[right] else right
        if winner == winners[node] != entrant:
            break
        winners[node] = winner
        node >>= 1
