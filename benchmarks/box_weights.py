"""Fits the weights that judge a photograph's boxes, to renders of boxes and to folders of RGB-D frames."""

import argparse
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import numpy as np

import primitiva
from primitiva.detectors.photo.layout import judging
from primitiva.detectors.photo.layout.blocks import EYE, axes_of, bounds_of, hits
from primitiva.detectors.photo.patches.examples import depth_normals
from primitiva.detectors.photo.view import View
from primitiva.formats.rgbd import Frame, read_frames

from .frames import Array
from .furniture import overlap
from .hinges import Judge, print_calibration
from .layouts import ARRANGEMENTS, SCORED_LOOKS, true_world
from .scenes.blocks import Shot, boxes_in_a_room

Truth = Callable[[Array, View, Array], Array]  # how right each block is, from 0 to 1, given the loose ones
_FIRST_SEED = 3000  # beyond those that `layouts` scores
_SAMPLES = np.s_[12:-12:8, 12:-12:8]
_ZOOMS = np.geomspace(0.6, 1.6, 9)
_HIDING = 0.3  # a block that hides more of the boxes that are taken may be a nearer copy of one
_FOR = {"creases", "foot", "edges", "solid", "parting", "sealed", "facing", "floored"}
_AGAINST = {"astray", "crossing", "afloat", "buried"}
_AT_MOST = {"hiding": -4.0}  # a phantom before a box is rare among the cases, but once taken it spoils that box too
_JUDGE = Judge(judging.SIGNS, 4, 0.5, _FOR, _AGAINST, _AT_MOST)


class Cases(NamedTuple):
    signs: Array
    rightness: Array
    shares: Array


def _by_overlap(shot: Shot, blocks: Array, view: View, is_loose: Array) -> Array:
    """A loose one, whose distance the picture cannot tell, is half right if it would be right at another."""
    scale = shot.pose.origin[2] / EYE

    def rightness(block: Array, zoom: float = 1) -> float:
        bounds, axes = scale * zoom * bounds_of(block), axes_of(block)
        bounds[2, 1] += scale * EYE * (1 - zoom)
        box = {"center": bounds.mean(axis=1) @ axes, "axes": axes, "size": np.ptp(bounds, axis=1)}
        box = true_world(box, view.rotation, scale * view.position, shot.pose)
        return np.interp(max(overlap(true, box) for true in shot.boxes), [0.3, 0.8], [0, 1])

    shares = np.array([rightness(block) for block in blocks])
    for number in np.flatnonzero(is_loose):
        shares[number] = (shares[number] + max(rightness(blocks[number], zoom) for zoom in _ZOOMS)) / 2
    return shares


def _by_depth(frame: Frame, blocks: Array, view: View, _: Array) -> Array:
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
    """Every block that the search judges, with the present weights. Those of one picture are much alike."""
    with patch.object(judging, "signs_of", wraps=judging.signs_of) as spy:
        primitiva.photo(picture)
    calls = [call.args for call in spy.call_args_list]
    share = (sum(len(blocks) for blocks, _ in calls) / 20 + 1) ** -0.5
    for blocks, evidence in calls:
        signs = judging.signs_of(blocks, evidence)
        rows = np.column_stack([signs[name] for name in judging.SIGNS])
        is_loose = signs["footless"] & (signs["hiding"] < _HIDING)
        yield Cases(rows, truth(blocks, evidence.view, is_loose), np.full(len(blocks), share))


def _pictures(folders: list[Path], renders: int) -> Iterator[tuple[Array, Truth]]:
    kinds = product(range(renders), SCORED_LOOKS, ARRANGEMENTS.values())
    for seed, (_, look, arrangement) in enumerate(kinds, _FIRST_SEED):
        shot = boxes_in_a_room(seed, look, arrangement)
        yield shot.picture, partial(_by_overlap, shot)
    for frames in map(read_frames, folders):
        for frame in frames:
            yield frame.picture, partial(_by_depth, frame)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path, help="of RGB-D frames, of at most 640 pixels a side")
    parser.add_argument("--renders", type=int, default=75, help="of each kind; default: %(default)s")
    parser.add_argument("--fit", action="store_true", help="write new weights into the source")
    given = parser.parse_args()
    parts = [part for picture in _pictures(given.folders, given.renders) for part in cases_of(*picture)]
    cases, weights = Cases(*map(np.concatenate, zip(*parts, strict=True))), judging.WEIGHTS
    if given.fit:
        weights = _JUDGE.improved(_JUDGE.first_weights(), *cases, 600)
        _JUDGE.write(weights, judging.WEIGHTS_FILE)
    print_calibration(cases.signs, cases.rightness, weights)


if __name__ == "__main__":
    main()
