"""Fit the weights that judge the boxes of a busy picture, to renders of boxes and to folders of RGB-D frames.

Those of a bare picture stay. Fitted, they doubt plain boxes whose foot is hidden, as their distance is often wrong.
"""

import argparse
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

import primitiva
from primitiva.detectors.photo.layout import judging
from primitiva.detectors.photo.layout.blocks import EYE, axes_of, bounds_of, hits
from primitiva.detectors.photo.patches.examples import depth_normals
from primitiva.detectors.photo.view import View
from primitiva.formats.rgbd import Frame, read_frames

from .frames import Array
from .furniture import overlap
from .layouts import ARRANGEMENTS, true_world
from .scenes.blocks import LOOKS, Shot, boxes_in_a_room
from .tables import print_head, print_row

Truth = Callable[[Array, View], Array]  # how right each block is, from 0 to 1
_FIRST_SEED = 2000  # beyond those that `layouts` scores
_SAMPLES = np.s_[12:-12:8, 12:-12:8]
_RIDGE = 0.5


class Cases(NamedTuple):
    fixed: Array  # the log odds from the weights of a bare picture
    terms: Array  # the signs, times the picture's busyness
    rightness: Array


def _by_overlap(shot: Shot, blocks: Array, view: View) -> Array:
    scale, overlaps = shot.pose.origin[2] / EYE, []
    for block in blocks:
        bounds, axes = scale * bounds_of(block), axes_of(block)
        box = {"center": bounds.mean(axis=1) @ axes, "axes": axes, "size": np.ptp(bounds, axis=1)}
        box = true_world(box, view.rotation, scale * view.position, shot.pose)
        overlaps.append(max(overlap(true, box) for true in shot.boxes))
    return np.interp(overlaps, [0.3, 0.8], [0, 1])


def _by_depth(frame: Frame, blocks: Array, view: View) -> Array:
    """At the scale that suits it, a right block's two largest faces lie on the depth, and nothing is under its foot."""
    rays, depth = view.rays(np.indices(view.size).T[_SAMPLES]).reshape(-1, 3), frame.depth[_SAMPLES].ravel()
    normals = depth_normals(frame.depth, frame.camera)[_SAMPLES].reshape(-1, 3) @ view.rotation
    lowest, shares = np.nanquantile(rays[:, 2] * depth, 0.03), np.zeros(len(blocks))
    for number, (own, sides) in enumerate(zip(*hits(blocks, rays), strict=True)):
        is_on = np.isfinite(own * depth)
        ratios, axes = (depth / own)[is_on], sides[is_on] // 2
        if len(ratios) and -EYE * (scale := np.median(ratios)) < 0.85 * lowest:
            cosines = (normals[is_on] * axes_of(blocks[number])[axes]).sum(axis=1)
            is_right = (np.abs(ratios / scale - 1) < 0.08) & (np.abs(cosines) > 0.75)
            counts = np.bincount(axes, minlength=3)
            shares[number] = (np.bincount(axes, is_right, 3) / (counts + 2))[counts.argsort()[1:]].prod() ** 0.5
    return np.interp(shares, [0.35, 0.65], [0, 1])


def cases_of(picture: Array, truth: Truth) -> Iterator[Cases]:
    """Every block that the search judges, with the present weights."""
    with patch.object(judging, "signs_of", wraps=judging.signs_of) as spy:
        primitiva.photo(picture)
    for blocks, evidence in (call.args for call in spy.call_args_list):
        signs = judging.signs_of(blocks, evidence)
        bare, busy = np.multiply.outer(evidence.blend, np.transpose([signs[name] for name in judging.WEIGHTS]))
        yield Cases(bare @ [first for first, _ in judging.WEIGHTS.values()], busy, truth(blocks, evidence.view))


def fitted(cases: Cases) -> Array:
    """Logistic regression."""

    def loss(weights: Array) -> tuple[float, Array]:
        odds = cases.fixed + cases.terms @ weights
        slope = (expit(odds) - cases.rightness) @ cases.terms + 2 * _RIDGE * weights
        return (np.logaddexp(0, odds) - cases.rightness * odds).sum() + _RIDGE * weights @ weights, slope

    return minimize(loss, np.zeros(cases.terms.shape[1]), jac=True).x


def _pictures(folders: list[Path], renders: int, most: int) -> Iterator[tuple[Array, Truth]]:
    for seed, (_, look, arrangement) in enumerate(product(range(renders), LOOKS, ARRANGEMENTS.values()), _FIRST_SEED):
        shot = boxes_in_a_room(seed, look, arrangement)
        yield shot.picture, partial(_by_overlap, shot)
    for frames in map(read_frames, folders):
        for number in range(0, len(frames), -(-len(frames) // most)):
            yield (frame := frames[number]).picture, partial(_by_depth, frame)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path, help="of RGB-D frames, of at most 640 pixels a side")
    parser.add_argument("--renders", type=int, default=25, help="of each kind")
    parser.add_argument("--frames", type=int, default=175, help="the most of each folder")
    given = parser.parse_args()
    parts = [part for picture in _pictures(given.folders, given.renders, given.frames) for part in cases_of(*picture)]
    weights = fitted(Cases(*map(np.concatenate, zip(*parts, strict=True))))
    print_head("Sign", "Bare", "Busy", "Busy, fitted")
    for (name, present), new in zip(judging.WEIGHTS.items(), weights.tolist(), strict=True):
        print_row(name, *present, new)


if __name__ == "__main__":
    main()
