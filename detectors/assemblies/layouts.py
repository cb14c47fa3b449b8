"""Points that are evenly spaced: round a circle, along a line, or in a grid."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from .parts import crosses, dots, norms

_NEIGHBOURS = 8
_FIRST, _SECOND = np.triu_indices(_NEIGHBOURS, 1)
_SLACK = 0.01  # of a step: what a maker may be off by
_LOOSEST = 0.06  # of a step: however rough the fits
_MOST_CHANCE = 0.005  # that three or four among so many points are evenly spaced by accident
_MOST_SLOTS = 360
_BLOCK = 256


class Layout(NamedTuple):
    kind: str  # linear, grid or circular
    points: list[int]  # in order; a grid's row by row
    counts: list[int]  # along each direction; for a circle, the places that a full turn has


def find(points: Floats, error: float) -> Iterator[Layout]:
    """Layouts that share no point, the most convincing first. `error` is how far from its place a point may be."""
    triples, steps = _even_triples(points, error)
    before, at, after = points[triples.T]
    rooms, bends = _room(steps, error), norms(before + after - 2 * at)
    rows = _rows(triples[bends < rooms], points, error)
    layouts = _grids(rows, points, error) + [Layout("linear", row, [len(row)]) for row in rows]
    in_grid = np.zeros(len(points), bool)
    in_grid[[point for layout in layouts if layout.kind == "grid" for point in layout.points]] = True
    curved = (bends >= rooms) & ~in_grid[triples].all(axis=1)
    layouts += _circles(triples[curved], steps[curved], bends[curved], points, error)
    if len(points) == 4:
        layouts += _rectangle(points, error)
    taken: set[int] = set()
    for layout in sorted(layouts, key=lambda layout: -len(layout.points)):
        is_striking = len(layout.points) > 4 or _chance(points, layout.points, error) < _MOST_CHANCE
        if is_striking and taken.isdisjoint(layout.points):
            taken.update(layout.points)
            yield layout


def _room(step: Floats | float, error: float) -> Floats:
    return np.minimum(error + _SLACK * step, _LOOSEST * step)


def _chance(points: Floats, few: list[int], error: float) -> float:
    """Two neighbours fix a layout, and each further point has to fall on a small spot."""
    step, further = math.dist(*points[few[:2]]), len(few) - 2
    return float((len(points) - 2) / 2 * (_NEIGHBOURS * (further * _room(step, error) / step) ** 2) ** further)


def _even_triples(points: Floats, error: float) -> tuple[Ints, Floats]:
    """(m, 3) points whose middle one has the others among its nearest, and equally far away; and that distance."""
    count, squares = min(_NEIGHBOURS, len(points) - 1), dots(points, points)
    blocks = (squares - 2 * points[start : start + _BLOCK] @ points.T for start in range(0, len(points), _BLOCK))
    nearest = np.vstack([np.argpartition(block, count, axis=1)[:, : count + 1] for block in blocks])
    distances = norms(points[nearest] - points[:, None])
    order = np.argsort(distances, axis=1, kind="stable")[:, 1:]
    nearest, distances = np.take_along_axis(nearest, order, 1), np.take_along_axis(distances, order, 1)
    first, second = _FIRST[count > _SECOND], _SECOND[count > _SECOND]
    at, pair = np.nonzero(distances[:, second] - distances[:, first] < _room(distances[:, first], error))
    steps = (distances[at, first[pair]] + distances[at, second[pair]]) / 2
    order = np.argsort(steps, kind="stable")
    return np.column_stack([nearest[at, first[pair]], at, nearest[at, second[pair]]])[order], steps[order]


def _rows(triples: Ints, points: Floats, error: float) -> list[list[int]]:
    """Straight triples, chained. Those of the shortest steps come first."""
    onward = {key: last for a, b, c in triples.tolist() for key, last in (((a, b), c), ((c, b), a))}
    rows = []
    for first, second in list(onward):
        if (first, second) in onward and (second, first) not in onward:
            row = [first, second]
            while (following := onward.pop((row[-2], row[-1]), None)) is not None:
                onward.pop((following, row[-1]), None)
                row.append(following)
            rows.append(row)
    return [row for row in rows if len(row) == 3 or _is_lattice(points[row][None], error)]


def _is_lattice(grid: Floats, error: float) -> bool:
    """Whether (rows, columns, 3) points are where even steps from corner to corner put them."""
    down, across = (np.linspace(0, 1, count)[:, None] for count in grid.shape[:2])
    places = grid[0, 0] + (down * (grid[-1, 0] - grid[0, 0]))[:, None] + across * (grid[0, -1] - grid[0, 0])
    return bool(norms(grid - places).max() < 2 * _room(norms(grid[0, 1] - grid[0, 0]), error))


def _grids(rows: list[list[int]], points: Floats, error: float) -> list[Layout]:
    """Equal rows side by side."""
    grids = []
    taken: set[int] = set()
    for row in rows:
        if len(rows) < 2 or not taken.isdisjoint(row):
            continue
        span = points[row[-1]] - points[row[0]]
        others = np.array([way for other in rows if len(other) == len(row) for way in (other, other[::-1])])
        misfits = norms(points[others[:, -1]] - points[others[:, 0]] - span)
        alike = others[misfits < 2 * _room(norms(span) / (len(row) - 1), error)]
        starts = points[alike[:, 0]] - points[row[0]]
        alike = alike[np.argsort(starts @ starts[norms(starts).argmax()], kind="stable")]
        is_flat = norms(crosses(starts, span)).max() > 0.5 * norms(starts).max() * norms(span)
        if is_flat and _is_lattice(points[alike], error):
            grids.append(Layout("grid", alike.ravel().tolist(), [len(row), len(alike)]))
        taken.update(alike.ravel().tolist())
    return grids


def _rectangle(points: Floats, error: float) -> list[Layout]:
    corners = np.argsort(norms(points - points[0]), kind="stable")
    short, long = points[corners[1:3]] - points[0]
    is_square = abs(short @ long) < _room(norms(short), error) * norms(long)
    is_even = _is_lattice(points[corners].reshape(2, 2, 3), error)
    return [Layout("grid", corners.tolist(), [2, 2])] if is_square and is_even else []


def _circles(triples: Ints, steps: Floats, bends: Floats, points: Floats, error: float) -> list[Layout]:
    """Each bent triple whose turn goes evenly into a full one proposes a circle, and the other points vote."""
    turns = 2 * np.arcsin((bends / (2 * steps)).clip(0, 1))
    counts = np.round(math.tau / turns).clip(3, _MOST_SLOTS)
    is_whole = np.abs(turns - math.tau / counts) < 2 * _room(steps, error) / steps
    circles = []
    on_circle: set[int] = set()
    for triple, step, count in zip(*(one[is_whole].tolist() for one in (triples, steps, counts)), strict=True):
        if not on_circle.issuperset(triple) and (circle := _circle(triple, int(count), points, _room(step, error))):
            circles.append(circle)
            on_circle.update(circle.points if len(circle.points) > 3 else triple)
    return circles


def _circle(triple: list[int], count: int, points: Floats, room: Floats) -> Layout | None:
    before, at, after = points[triple]
    inward, onward = before + after - 2 * at, after - before
    y = onward / norms(onward)
    x = (inward @ y) * y - inward
    x /= norms(x)
    radius = (norms(at - before) + norms(at - after)) / (4 * math.sin(math.pi / count))
    local = (points - at + radius * x) @ np.array([x, y, crosses(x, y)]).T
    places = local[:, 0] + 1j * local[:, 1]
    slots = np.round(np.angle(places) * count / math.tau).astype(int) % count
    spokes = np.exp(1j * math.tau * slots / count)
    misfits = np.hypot(np.abs(places - radius * spokes), local[:, 2])
    near = np.flatnonzero(misfits < min(room * count, 0.4 * radius * math.tau / count))
    if len(near) < min(count, max(5, count / 3)):
        return None
    # Three neighbours fix the far side only roughly, so the circle is fitted to all before any is judged.
    model = np.column_stack([np.ones(len(near)), spokes[near]])
    residuals = np.abs(model @ np.linalg.lstsq(model, places[near], rcond=None)[0] - places[near])
    on = {int(slots[k]): int(k) for k in near[np.hypot(residuals, local[near, 2] / count) < room]}
    if len(on) < min(count, max(5, count / 3)):
        return None
    return Layout("circular", [on[slot] for slot in sorted(on)], [count])
