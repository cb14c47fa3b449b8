"""Whether a block is a box, and no rug, shadow, drawer or chance meeting of lines."""

from typing import NamedTuple

import numpy as np

from ...arrays import Floats
from .blocks import axes_of, hits, sizes_of
from .edges import IS_HIGH, IS_LOW, IS_UPRIGHT, MEETING, open_sides, tallied
from .evidence import Evidence

_OUTLINE_MISS = 0.8  # the cost of a pixel of outline that is not seen
_CREASE_MISS = 0.2  # two faces of one box may well look alike
_INSET = 5.0  # pixels from the outline, within which a segment may be the outline itself
_APRON = 1.3  # the floor before a box is looked at up to this ratio of distances


class Signs(NamedTuple):
    """Each is about from 0 to 1."""

    worth: Floats
    outline: Floats  # the share of it that is borne out
    uprights: Floats
    foot: Floats
    edges: Floats  # how many are borne out
    clutter: Floats  # segments on its faces
    astray: Floats  # those that cannot lie in their face
    crossing: Floats  # those that run on past its outline
    afloat: Floats  # upright segments where the floor before it should be
    facing: Floats  # how well the normals agree with its faces
    gain: Floats
    floored: Floats  # and with the floor before it
    small: Floats
    solid: Floats
    top: Floats
    tall: Floats
    far: Floats


_WEIGHTS = Signs(2, 6, 3, 0, 4, -1, -4, -4, -3, 0, 0, 0, -1, 3, 0, -1, -1)
_BIAS = -11


def _misses(blocks: Floats, evidence: Evidence) -> Floats:
    return np.where(open_sides(blocks, evidence.view)[MEETING.T].all(axis=0), _CREASE_MISS, _OUTLINE_MISS)


def worth_of(blocks: Floats, evidence: Evidence, samples: int) -> Floats:
    """The pixels of edge that are borne out, less a cost for those that are not."""
    seen, borne = tallied(blocks, evidence, samples)
    return (borne - _misses(blocks, evidence) * (seen - borne)).sum(axis=0)


def judged(blocks: Floats, evidence: Evidence, room: Floats) -> tuple[Floats, Floats]:
    """The worth of each block, and the chance that it is a box."""
    seen, borne = tallied(blocks, evidence, 48)
    misses = _misses(blocks, evidence)
    worths = (borne - misses * (seen - borne)).sum(axis=0)

    def share(among: Floats) -> Floats:
        return ((borne * among).sum(axis=0) + 4) / ((seen * among).sum(axis=0) + 12)

    clear = (borne / (seen + 6)).reshape(3, 4, -1)
    signs = Signs(
        np.log1p(worths.clip(0) / 100) / 2,
        share(misses == _OUTLINE_MISS),
        share(IS_UPRIGHT[:, None] * misses / _OUTLINE_MISS),
        share(IS_LOW[:, None]),
        clear.sum(axis=(0, 1)) / 7,
        *np.minimum(_stray_lines(blocks, evidence) / (borne.sum(axis=0) + 20), 1),
        *_agreements(blocks, evidence, room),
        np.log(0.4 / sizes_of(blocks)).clip(0).sum(axis=0),
        clear.sum(axis=1).min(axis=0).clip(max=1.5),
        share(IS_HIGH[:, None]),
        (blocks[:, 4] > 1.5) * 1.0,
        np.log(np.hypot(blocks[:, :2].mean(axis=1), blocks[:, 2:4].mean(axis=1)) / 4).clip(0),
    )
    odds = np.dot(_WEIGHTS, signs) + _BIAS
    return worths * (1 - signs.crossing - signs.astray), 1 / (1 + np.exp(-odds))


def _inset(blocks: Floats, evidence: Evidence, pixels: float) -> Floats:
    margins = np.hypot(blocks[:, :2].mean(axis=1), blocks[:, 2:4].mean(axis=1)) * pixels / evidence.view.focal
    return blocks + margins[:, None] * [1, -1, 1, -1, -1, 0]


def _stray_lines(blocks: Floats, evidence: Evidence) -> Floats:
    """The pixels of segments that are clutter, astray, crossing and afloat."""
    probes, segments = evidence.probes, evidence.segments
    nearest, lifted = evidence.nearest(probes.rays), probes.rays * [1, 1, 1 / 1.04]
    depths, sides = hits(blocks, probes.rays)
    inner = _inset(blocks, evidence, _INSET)
    is_inside = (1 / hits(inner, probes.rays)[0] > nearest) & np.isfinite(hits(inner, probes.rays * [1, 1, 1.03])[0])
    is_outside = np.isinf(hits(_inset(blocks, evidence, -_INSET), lifted)[0]) & (nearest == 0)
    follows = segments.follow(axes_of(blocks))[..., probes.owners]
    is_astray = np.take_along_axis(follows, sides[:, None] // 2, axis=1)[:, 0] & (follows.sum(axis=1) == 1)
    firsts = np.flatnonzero(np.diff(probes.owners, prepend=-1))
    within, without = (
        np.add.reduceat(one * probes.weights, firsts, axis=1) for one in (np.isfinite(depths), is_outside)
    )
    is_before = is_outside & _is_before(blocks, probes.rays) & follows[:, 2] & (follows.sum(axis=1) == 1)
    counts = (one @ probes.weights for one in (is_inside, is_inside & is_astray, is_before))
    clutter, astray, afloat = counts
    return np.array([clutter, astray, np.minimum(within, 2 * without).sum(axis=1), afloat])


def _is_before(blocks: Floats, rays: Floats) -> Floats:
    return np.isfinite(hits(blocks, rays * [1, 1, 1 / _APRON])[0]) & (rays[:, 2] < 0)


def _agreements(blocks: Floats, evidence: Evidence, room: Floats) -> tuple[Floats, Floats, Floats]:
    """The mean agreement of the normals with its faces, how much that is above the room's, and that with the floor."""
    rays, facing = evidence.grid, evidence.facing
    depths, sides = hits(blocks, rays)
    nearest = evidence.nearest(rays)
    is_on, is_before = 1 / depths > nearest, np.isinf(depths) & _is_before(blocks, rays) & (nearest == 0)
    own = np.take_along_axis(axes_of(blocks) @ facing.T, sides[:, None] // 2, axis=1)[:, 0] * (sides % 2 * 2 - 1)
    (behind,) = hits(room[None], rays)[1]
    other = facing[np.arange(len(rays)), behind // 2] * (1 - behind % 2 * 2)
    floor = facing[:, 2] - np.hypot(facing[:, 0], facing[:, 1])
    pairs = ((own, is_on), (own - other, is_on), (floor, is_before))
    return tuple((values * among).sum(axis=1) / (among.sum(axis=1) + 2) for values, among in pairs)
