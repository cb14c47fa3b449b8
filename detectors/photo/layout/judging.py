"""Whether a block is a box, and no rug, shadow, drawer or chance meeting of lines."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...arrays import Flags, Floats, Singles
from .blocks import axes_of, hits, sizes_of
from .edges import IS_LOW, IS_UPRIGHT, tallied
from .evidence import Evidence
from .worth import creases_of, worth_of

Signs = dict[str, NDArray[Any]]  # for each block, about from 0 to 1

# Of each sign in the log odds, for a bare picture and for a busy one. `benchmarks.box_weights` fits the second.
WEIGHTS = {
    "bias": (-11, -2.1),
    "worth": (2, 0.3),
    "outline": (6, -2.4),  # the share of it that is borne out
    "creases": (1, 1.2),
    "uprights": (3, 0.0),
    "foot": (1, 0.0),
    "edges": (4, 1.5),  # how many are borne out
    "solid": (2, -0.1),  # the same, along the axis that has fewest
    "clutter": (-1, -1.0),  # segments on its faces
    "astray": (-4, -0.7),  # those that cannot lie in their face
    "crossing": (-4, -0.5),  # those that run on past its outline
    "afloat": (-1, -2.9),  # upright segments where the floor before it should be
    "facing": (0, 1.3),  # how well the normals agree with its faces
    "gain": (0, -1.8),  # how much better than with the room
    "gained": (1, 2.0),  # the sum of that
    "floored": (0, 1.3),  # how well they agree with the floor before it
    "buried": (-1, -0.2),  # the share of its faces that is behind the walls
    "area": (0, 0.1),
    "small": (-2, 0.2),
    "far": (-1, -2.5),
}
_INSET = 5.0  # pixels from the outline, within which a segment may be the outline itself
_APRON = 1.3  # the floor before a box is looked at up to this ratio of distances


def judged(blocks: Floats, evidence: Evidence) -> tuple[Floats, Floats]:
    """The worth of each block, and the chance that it is a box."""
    signs = signs_of(blocks, evidence)
    odds = np.sum([evidence.between(weights) * signs[name] for name, weights in WEIGHTS.items()], axis=0)
    return np.expm1(2 * signs["worth"]) * (1 - signs["crossing"] - signs["astray"]).clip(0.1), 1 / (1 + np.exp(-odds))


def signs_of(blocks: Floats, evidence: Evidence) -> Signs:
    seen, borne = tallied(blocks, evidence, 48)
    is_crease, clear = creases_of(blocks, evidence), (borne / (seen + 6)).reshape(3, 4, -1)

    def share(among: Flags) -> Floats:
        return ((borne * among).sum(axis=0) + 4) / ((seen * among).sum(axis=0) + 12)

    strays = _stray_lines(blocks, evidence)
    return {
        "bias": np.ones(len(blocks)),
        "worth": np.log1p(worth_of(blocks, evidence, 48).clip(0) / 100) / 2,
        "outline": share(~is_crease),
        "creases": share(is_crease),
        "uprights": share(IS_UPRIGHT[:, None] & ~is_crease),
        "foot": share(IS_LOW[:, None]),
        "edges": clear.sum(axis=(0, 1)) / 7,
        "solid": clear.sum(axis=1).min(axis=0).clip(max=1.5),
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
    """In pixels."""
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
        "clutter": is_inside @ probes.weights,
        "astray": (is_inside & is_astray) @ probes.weights,
        "crossing": np.minimum(within, 2 * without).sum(axis=1),
        "afloat": is_before @ probes.weights,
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
        "facing": mean(own, is_on),
        "gain": gain,
        "gained": np.arcsinh(gain * count / 5) / 3,
        "floored": mean(facing[:, 2] - np.hypot(facing[:, 0], facing[:, 1]), is_before),
        "buried": mean(depths > 0.95 * walls, is_on),
        "area": np.log1p(count) / 5,
    }
