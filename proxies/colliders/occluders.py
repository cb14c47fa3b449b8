"""Boxes wholly inside the body.

A box grows from a point inside for as long as it touches no triangle, so it stays inside. Many are grown, in the body's
frame and in those of its pieces, and the few that fill most are kept.
"""

import numpy as np

from ...detectors.arrays import Floats
from ...detectors.compiled import formula, lean_kernel
from ...detectors.vectors import Vector, cross, dot, minus, row
from ...progress import Progress
from .body import Body
from .bounds import IDENTITY
from .interior import ALL_VOTES, are_inside
from .measures import Region
from .pieces import Piece
from .result import Collider

_SEEDS = 160
_FIRST_STEP, _LAST_STEP = 0.02, 1e-5
_NEGLIGIBLE = 0.002  # of the body's volume


@formula
def _parts(axis: Vector, a: Vector, b: Vector, c: Vector, half: Vector) -> bool:
    reach = half[0] * abs(axis[0]) + half[1] * abs(axis[1]) + half[2] * abs(axis[2])
    p, q, r = dot(a, axis), dot(b, axis), dot(c, axis)
    return min(p, q, r) > reach or max(p, q, r) < -reach


@lean_kernel
def _touches(soup: Floats, extents: Floats, box: Floats) -> bool:
    """By separating axes. The box, and each triangle's extent, is three upper limits and three negated lower ones."""
    half = ((box[0] + box[3]) / 2, (box[1] + box[4]) / 2, (box[2] + box[5]) / 2)
    center = minus((box[0], box[1], box[2]), half)
    for i in range(len(extents)):
        gap = 0.0
        for k in range(3):
            gap = min(gap, box[k] + extents[i, k + 3], box[k + 3] + extents[i, k])
        if gap < 0:
            continue
        a, b, c = (
            minus(row(soup, 3 * i), center),
            minus(row(soup, 3 * i + 1), center),
            minus(row(soup, 3 * i + 2), center),
        )
        apart = _parts(cross(minus(b, a), minus(c, a)), a, b, c, half)
        for edge in (minus(b, a), minus(c, b), minus(a, c)):
            for axis in IDENTITY:
                apart = apart or _parts(cross(edge, axis), a, b, c, half)
        if not apart:
            return True
    return False


@lean_kernel
def _grow(soup: Floats, extents: Floats, box: Floats, steps: Floats, limits: Floats) -> None:
    """Push each side in turn. One that is stopped goes on in smaller steps."""
    growing = True
    while growing:
        growing = False
        for side in range(6):
            if steps[side] > _LAST_STEP:
                growing, before = True, box[side]
                box[side] += steps[side]
                if box[side] > limits[side] or _touches(soup, extents, box):
                    box[side], steps[side] = before, steps[side] / 2


def _grown(body: Body, frame: Floats, seeds: Floats, rng: np.random.Generator) -> list[Collider]:
    soup = body.soup @ frame.T
    extents = np.hstack([soup, -soup]).reshape(-1, 3, 6).max(axis=1)
    limits, boxes = extents.max(axis=0), []
    for seed in seeds @ frame.T:
        box = np.concatenate([seed, -seed])
        _grow(soup, extents, box, _FIRST_STEP * np.tile(rng.uniform(0.3, 1, 3), 2), limits)
        center, size = (box[:3] - box[3:]) / 2 @ frame, box[:3] + box[3:]
        if size.min() > _LAST_STEP:
            boxes.append({"kind": "box", "center": center, "axes": frame, "size": size})
    return boxes


def occluders_of(body: Body, pieces: list[Piece], count: int, progress: Progress) -> list[Collider]:
    rng, boxes = np.random.default_rng(0), []
    for number, piece in enumerate(pieces):
        progress(0.9 + 0.1 * number / len(pieces), "Growing boxes")
        closed = piece.filling[are_inside(body.interior, piece.filling, ALL_VOTES)]
        for frame in (IDENTITY, piece.box.frame):
            boxes += _grown(body, np.array(frame), rng.permutation(closed)[: _SEEDS // (2 * len(pieces)) + 1], rng)
    # Through a hole in the surface, a box can grow out without touching anything.
    boxes = [box for box in boxes if are_inside(body.interior, Region(box).probes(200)[0], ALL_VOTES).all()]
    held = np.array([Region(box).holds(body.filling) for box in boxes])
    chosen: list[Collider] = []
    while boxes and len(chosen) < count:
        best = held.sum(axis=1).argmax()
        if held[best].sum() <= _NEGLIGIBLE * len(body.filling):
            break
        chosen.append(boxes[best])
        held = held[:, ~held[best]]
    return chosen
