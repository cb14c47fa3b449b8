"""Whether a block is a box, and no rug, shadow, drawer or chance meeting of lines."""

from typing import NamedTuple

import numpy as np

from ...arrays import Floats
from .blocks import EYE, HEADING, TOP, axes_of, hits, offsets_of, sizes_of
from .edges import EVIDENT, IS_HIGH, IS_LOW, IS_UPRIGHT, MEETING, open_sides, tallied
from .evidence import Evidence

_OUTLINE_MISS = 0.8  # the cost of a pixel of outline that is not seen
_CREASE_MISS = 0.2  # two faces of one box may well look alike
_STRICTNESS = (1, 0.3)  # a factor of both, as things hide each other in a busy picture
_FACING = (6, 12)  # the worth of a sample of the normal map
_USUAL_TOP, _ODD_TOP = 0.75, 2500.0  # metres, and the cost of one metre from that
_INSET = 5.0  # pixels from the outline, within which a segment may be the outline itself
_APRON = 1.3  # the floor before a box is looked at up to this ratio of distances


class Signs(NamedTuple):
    """Each is about from 0 to 1."""

    bias: Floats
    worth: Floats
    outline: Floats  # the share of it that is borne out
    creases: Floats
    uprights: Floats
    foot: Floats
    top: Floats
    edges: Floats  # how many are borne out
    solid: Floats  # the same, along the axis that has fewest
    clutter: Floats  # segments on its faces
    astray: Floats  # those that cannot lie in their face
    crossing: Floats  # those that run on past its outline
    afloat: Floats  # upright segments where the floor before it should be
    facing: Floats  # how well the normals agree with its faces
    gain: Floats  # how much better than with the room
    gained: Floats  # the sum of that
    floored: Floats  # how well they agree with the floor before it
    buried: Floats  # the share of its faces that is behind the walls
    area: Floats
    second: Floats  # the share of that on its second largest face
    small: Floats
    tall: Floats
    far: Floats
    turned: Floats


# For a bare picture and for a busy one. `benchmarks.box_weights` fits them.
WEIGHTS = np.array(
    Signs(
        bias=(-6.6, -3.3),
        worth=(-2.0, -0.1),
        outline=(4.5, -2.0),
        creases=(1.0, 1.3),
        uprights=(-2.2, 0.3),
        foot=(2.2, 0.9),
        top=(-0.0, -0.4),
        edges=(9.6, 0.8),
        solid=(-0.3, 1.0),
        clutter=(1.6, -1.1),
        astray=(-3.2, -0.6),
        crossing=(-2.4, -0.8),
        afloat=(2.2, -7.5),
        facing=(-2.0, 1.8),
        gain=(-0.3, -1.4),
        gained=(1.6, 1.8),
        floored=(1.4, 0.8),
        buried=(-0.9, -0.1),
        area=(-1.3, 0.9),
        second=(-0.4, 0.2),
        small=(-2.9, 0.3),
        tall=(0.3, 0.4),
        far=(-0.9, -3.2),
        turned=(0.5, -0.1),
    )
)


def _misses(blocks: Floats, evidence: Evidence) -> Floats:
    return np.where(open_sides(blocks, evidence.view)[MEETING.T].all(axis=0), _CREASE_MISS, _OUTLINE_MISS)


def worth_of(blocks: Floats, evidence: Evidence, samples: int) -> Floats:
    """The pixels of edge that are borne out, less a cost for those that are not; and the normals that it explains."""
    seen, borne = tallied(blocks, evidence, samples)
    depths, agreements = evidence.agreements(blocks)
    gained = ((1 / depths > evidence.nearest(evidence.grid)) * (agreements - evidence.backdrop[1])).sum(axis=1)
    costs = _misses(blocks, evidence) * evidence.between(_STRICTNESS)
    # Without a foot it looks the same at any distance, and would come near to have its unseen edges out of the frame.
    is_footless = (borne[IS_LOW].sum(axis=0) < EVIDENT) & (blocks[:, TOP] < EYE)
    odd = is_footless * np.square(blocks[:, TOP] - _USUAL_TOP)
    return (borne - costs * (seen - borne)).sum(axis=0) + evidence.between(_FACING) * gained - _ODD_TOP * odd


def judged(blocks: Floats, evidence: Evidence) -> tuple[Floats, Floats]:
    """The worth of each block, and the chance that it is a box."""
    signs = signs_of(blocks, evidence)
    odds = WEIGHTS @ evidence.blend @ signs
    return np.expm1(2 * signs.worth) * (1 - signs.crossing - signs.astray).clip(0.1), 1 / (1 + np.exp(-odds))


def signs_of(blocks: Floats, evidence: Evidence) -> Signs:
    seen, borne = tallied(blocks, evidence, 48)
    misses = _misses(blocks, evidence)

    def share(among: Floats) -> Floats:
        return ((borne * among).sum(axis=0) + 4) / ((seen * among).sum(axis=0) + 12)

    clear = (borne / (seen + 6)).reshape(3, 4, -1)
    return Signs(
        np.ones(len(blocks)),
        np.log1p(worth_of(blocks, evidence, 48).clip(0) / 100) / 2,
        share(misses == _OUTLINE_MISS),
        share(misses == _CREASE_MISS),
        share(IS_UPRIGHT[:, None] * misses / _OUTLINE_MISS),
        share(IS_LOW[:, None]),
        share(IS_HIGH[:, None]),
        clear.sum(axis=(0, 1)) / 7,
        clear.sum(axis=1).min(axis=0).clip(max=1.5),
        *np.minimum(_stray_lines(blocks, evidence) / (borne.sum(axis=0) + 20), 1),
        *_normal_signs(blocks, evidence),
        _second_share(blocks),
        np.log(0.4 / sizes_of(blocks)).clip(0).sum(axis=0),
        (blocks[:, TOP] > EYE) * 1.0,
        np.log(_distances(blocks) / 4).clip(0),
        (np.abs(np.sin(2 * blocks[:, HEADING])) / 0.2).clip(max=1),
    )


def _distances(blocks: Floats) -> Floats:
    return np.hypot(blocks[:, :2].mean(axis=1), blocks[:, 2:4].mean(axis=1))


def _second_share(blocks: Floats) -> Floats:
    sizes, offsets = sizes_of(blocks), offsets_of(blocks)
    areas = np.maximum(offsets[::2], -offsets[1::2]).clip(0) / sizes
    return np.sqrt(2 * np.median(areas, axis=0) / areas.sum(axis=0))


def _inset(blocks: Floats, evidence: Evidence, pixels: float) -> Floats:
    margins = _distances(blocks) * pixels / evidence.view.focal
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


def _normal_signs(blocks: Floats, evidence: Evidence) -> tuple[Floats, ...]:
    """Those from `facing` to `area`."""
    rays, facing, (walls, behind) = evidence.grid, evidence.facing, evidence.backdrop
    (depths, own), nearest = evidence.agreements(blocks), evidence.nearest(rays)
    is_on, is_before = 1 / depths > nearest, np.isinf(depths) & _is_before(blocks, rays) & (nearest == 0)

    def mean(values: Floats, among: Floats) -> Floats:
        return (values * among).sum(axis=1) / (among.sum(axis=1) + 2)

    gain, count = mean(own - behind, is_on), is_on.sum(axis=1)
    floored = mean(facing[:, 2] - np.hypot(facing[:, 0], facing[:, 1]), is_before)
    buried = mean(depths > 0.95 * walls, is_on)
    return mean(own, is_on), gain, np.arcsinh(gain * count / 5) / 3, floored, buried, np.log1p(count) / 5
