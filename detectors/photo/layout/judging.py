"""Whether a block is a box, and no rug, shadow, drawer or chance meeting of lines."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...arrays import Flags, Floats, Singles
from ...hinges import log_odds, read_weights
from .blocks import EYE, TOP, axes_of, hits, sizes_of
from .edges import EVIDENT, IS_LOW
from .evidence import Evidence
from .worth import traces_of, worth_of

Signs = dict[str, NDArray[Any]]  # for each block, about from 0 to 1

WEIGHTS_FILE = Path(__file__).with_suffix(".json")  # from `benchmarks.box_weights`
SIGNS, WEIGHTS = read_weights(WEIGHTS_FILE)
_INSET = 5.0  # pixels from the outline, within which a segment may be the outline itself
_APRON = 1.3  # the floor before a box is looked at up to this ratio of distances


def judged(blocks: Floats, evidence: Evidence) -> tuple[Floats, Floats]:
    """The worth of each block, and the chance that it is a box."""
    signs = signs_of(blocks, evidence)
    odds = log_odds(np.column_stack([signs[name] for name in SIGNS]) @ WEIGHTS)
    return np.expm1(2 * signs["worth"]) * (1 - signs["crossing"] - signs["astray"]).clip(0.1), 1 / (1 + np.exp(-odds))


def signs_of(blocks: Floats, evidence: Evidence) -> Signs:
    tally, is_crease, parting = traces = traces_of(blocks, evidence, 48)
    seen, borne = tally.seen, tally.borne
    clear, outline = (borne / (seen + 6)).reshape(3, 4, -1), seen * ~is_crease

    def share(among: Flags) -> Floats:
        return ((borne * among).sum(axis=0) + 4) / ((seen * among).sum(axis=0) + 12)

    lengths = np.bincount(tally.edges.owners, np.hypot(*tally.edges.spans[:2]), len(blocks))
    strays = _stray_lines(blocks, evidence)
    return {
        "bias": np.ones(len(blocks)),
        "busy": np.full(len(blocks), evidence.blend[1]),
        "colorful": np.full(len(blocks), evidence.colorfulness),
        "worth": np.log1p(worth_of(blocks, evidence, traces).clip(0) / 100) / 2,
        "creases": share(is_crease),  # the share of them that is borne out
        "foot": share(IS_LOW[:, None]),
        "edges": clear.sum(axis=(0, 1)) / 7,  # how many are borne out
        "solid": clear.sum(axis=1).min(axis=0).clip(max=1.5),  # the same, along the axis that has fewest
        "parting": (parting.sum(axis=0) + 2) / (outline.sum(axis=0) + 12),
        "sealed": ((parting + 10) / (outline + 10)).min(axis=0),  # the same, for the edge that parts colours least
        "footless": seen[IS_LOW].sum(axis=0) < EVIDENT,
        "one face": ~is_crease.any(axis=0),
        "shown": seen.sum(axis=0) / (lengths + 1),
        "tall": np.tanh(blocks[:, TOP] - EYE),
        **{name: np.minimum(pixels / (borne.sum(axis=0) + 20), 1) for name, pixels in strays.items()},
        **_normal_signs(blocks, evidence),
        "small": np.log(0.4 / sizes_of(blocks)).clip(0).sum(axis=0),
        "far": np.log(_distances(blocks) / 4).clip(0),
    }


def _distances(blocks: Floats) -> Floats:
    return np.hypot(blocks[:, :2].mean(axis=1), blocks[:, 2:4].mean(axis=1))


def _inset(blocks: Floats, evidence: Evidence, pixels: float) -> Floats:
    margins = _distances(blocks) * pixels / evidence.view.focal
    return blocks + margins[:, None] * [1, -1, 1, -1, -1, 0]


def _stray_lines(blocks: Floats, evidence: Evidence) -> Signs:
    """Segments, in pixels."""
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
    return {
        "clutter": is_inside @ probes.weights,  # on its faces
        "astray": (is_inside & is_astray) @ probes.weights,  # which cannot lie in their face
        "crossing": np.minimum(within, 2 * without).sum(axis=1),  # which run on past its outline
        "afloat": is_before @ probes.weights,  # upright, where the floor before it should be
    }


def _is_before(blocks: Floats, rays: Floats | Singles) -> Flags:
    return np.isfinite(hits(blocks, rays * [1, 1, 1 / _APRON])[0]) & (rays[:, 2] < 0)


def _normal_signs(blocks: Floats, evidence: Evidence) -> Signs:
    rays, facing, (walls, behind) = evidence.grid, evidence.facing, evidence.backdrop
    (depths, own), nearest = evidence.agreements(blocks), evidence.nearest(rays)
    is_on, is_before = 1 / depths > nearest, np.isinf(depths) & _is_before(blocks, rays) & (nearest == 0)

    def mean(values: NDArray[Any], among: Flags) -> Floats:
        return (values * among).sum(axis=1) / (among.sum(axis=1) + 2)

    gain, count = mean(own - behind, is_on), is_on.sum(axis=1)
    return {
        "facing": mean(own, is_on),  # how well the normals agree with its faces
        "gain": gain,  # how much better than with the room
        "gained": np.arcsinh(gain * count / 5) / 3,
        "floored": mean(facing[:, 2] - np.hypot(facing[:, 0], facing[:, 1]), is_before),
        "buried": mean(depths > 0.95 * walls, is_on),  # behind the walls
        "hiding": mean(~evidence.is_open(evidence.grid), is_on),  # boxes that are taken
        "area": np.log1p(count) / 5,
    }
