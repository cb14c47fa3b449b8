"""The cheapest edge collapses first, whatever that does to the topology.

Quadrics offer each edge at a low cost. Only when an edge comes up is its full cost found, and then it queues again.
"""

import math

from ...detectors.arrays import Flags, Floats, signed
from ...detectors.compiled import formula, lean_kernel
from ...detectors.vectors import ZERO, Vector, along, row, set_row
from ..simplification.fans import NONE, Fans, merge, next_corner, others, uses
from ..simplification.quadrics import TERMS
from ..simplification.tournament import Tournament, cheapest, enter, make_tournament
from .ledger import Ledger, book, gap_change, stray_change
from .nearest import Probe, Tree, search
from .patches import Patch, area_about, distance_to, pinches, propose_collapse, rise, set_alive, twin_of
from .placing import expected_cost, expected_distance, placed

_TRUST = 0.3  # of the quadrics' cost joins a measured one, for seams and what lies between samples
_MOST_INHERITED = 50  # times its own area
_PINCH = 1.5  # times its cost is charged for a change of topology
_SLACK = 1.2  # times the next offer is cheap enough


def collapse_edges(
    fans: Fans,
    seams: Flags,
    tree: Tree,
    quadrics: Floats,
    patch: Patch,
    ledger: Ledger | None,
    budget: int,
    limit: float,
) -> None:
    """Costs are measured if there is a ledger, and else estimated."""
    queue = make_tournament(len(fans.vertex))
    _collapse_all(fans, seams, tree, quadrics, patch, ledger, queue, budget, limit, _TRUST if ledger else 1.0)


@lean_kernel
def _offer(fans: Fans, quadrics: Floats, queue: Tournament, corner: int, trust: float) -> None:
    """Of an edge that is run both ways, one way is enough."""
    start, end = fans.vertex[corner], fans.vertex[next_corner(corner)]
    needless = fans.fixed[start] or fans.fixed[end] or (start > end and uses(fans, start, end)[1] > 0)
    enter(queue, corner, math.inf if needless else trust * placed(fans, quadrics, start, end)[1] / 2)


@formula
def _to_the_rest(tree: Tree, patch: Patch, point: Vector) -> float:
    set_alive(tree, patch, False)
    square = search(tree, Probe(point, ZERO, 0.0), 1.0, 0.0)[1]
    set_alive(tree, patch, True)
    return math.sqrt(square)


@formula
def _estimated(
    fans: Fans, tree: Tree, quadrics: Floats, patch: Patch, one: int, other: int, limit: float
) -> tuple[Vector, float]:
    """Quadrics miss the loss of a spike's or a rod's tip, whose planes all run along it. So both ends are checked.

    A part that would vanish stands for the empty space around it too, so that leaves thin out evenly.
    """
    point, cost = placed(fans, quadrics, one, other)
    charge = propose_collapse(fans, patch, one, other, point)
    for end in (one, other):
        area, tip = area_about(fans, end), row(fans.points, end)
        distance = distance_to(patch, tip, min(limit, cost / area))
        if not patch.counts[0]:
            distance = _to_the_rest(tree, patch, tip)
            area = max(area, min(distance**2, _MOST_INHERITED * area))
        if limit < math.inf and (charge > 0 or max(distance, rise(fans, end, point)) > limit):
            return point, math.inf
        cost = max(cost, distance * area)
    return point, cost + charge


@formula
def _measured(
    fans: Fans, quadrics: Floats, patch: Patch, ledger: Ledger, one: int, other: int, trust: float
) -> tuple[Vector, float]:
    """Try the quadrics' place and a step from it. The patch is left with the better."""
    start, expected = placed(fans, quadrics, one, other)
    point, step, first = start, ZERO, math.inf
    floor = expected - expected_cost(quadrics, one, other, start)
    for attempt in range(3):
        point = along(start, step, 1.0 * (attempt == 1))
        charge = propose_collapse(fans, patch, one, other, point)
        change, step = gap_change(ledger, patch)
        cost = change + charge + trust * (floor + expected_cost(quadrics, one, other, point))
        if cost <= first and attempt:
            break
        first = cost
    return point, cost + stray_change(ledger, patch)


@lean_kernel
def _collapse_all(
    fans: Fans,
    seams: Flags,
    tree: Tree,
    quadrics: Floats,
    patch: Patch,
    ledger: Ledger | None,
    queue: Tournament,
    budget: int,
    limit: float,
    trust: float,
) -> None:
    count = len(fans.alive)
    for corner in range(len(fans.vertex)):
        _offer(fans, quadrics, queue, corner, trust)
    while count > budget and cheapest(queue)[1] < math.inf:
        corner = cheapest(queue)[0]
        enter(queue, corner, math.inf)
        if not fans.alive[corner // 3]:
            continue
        kept, gone = fans.vertex[corner], others(fans, corner)[0]
        if ledger is None:
            point, cost = _estimated(fans, tree, quadrics, patch, kept, gone, limit)
        else:
            point, cost = _measured(fans, quadrics, patch, ledger, kept, gone, trust)
        vanishing = patch.counts[1] - patch.counts[0]
        cost *= (_PINCH if pinches(fans, kept, gone) else 1) / vanishing
        if vanishing == count or not cost < math.inf or expected_distance(quadrics, kept, gone, point) > limit / 2:
            continue
        if cost > _SLACK * max(0.0, cheapest(queue)[1]):
            enter(queue, corner, cost)
            continue
        if ledger is not None:
            book(ledger, patch)
        count -= merge(fans, gone, kept)
        set_row(fans.points, kept, point)
        for term in range(TERMS):
            quadrics[kept, term] += quadrics[gone, term]
        corner = fans.first[kept]
        while corner != NONE:
            for edge in (signed(corner), next_corner(next_corner(corner))):
                _offer(fans, quadrics, queue, edge, trust)
                if seams[edge] and twin_of(fans, edge) != NONE:  # two edges may have become one
                    seams[twin_of(fans, edge)] = True
            corner = fans.following[corner]
