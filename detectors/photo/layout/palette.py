"""A picture in a few colours."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ...arrays import Singles
from ...farthest import farthest_first

COLORS = 24
_STEP = 2  # pixels that are averaged, each way
_DARK = 20.0  # levels, below which a hue is mostly noise
_BRIGHTNESS = 0.25  # its weight beside the hue: shadows and most patterns change only the brightness
_COLORFUL = 0.05  # the spread of hues, in log levels, from which they tell things apart
_SAMPLES = 4000
_ROUNDS = 3


def tints_of(picture: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """Each pixel's number in a palette, by k-means."""
    small = np.asarray(Image.fromarray(picture).reduce(_STEP), np.float32)
    logs = np.log(small.reshape(-1, 3) + _DARK)
    colors = logs - (1 - _BRIGHTNESS) * logs.mean(axis=1, keepdims=True)
    some = colors[:: len(colors) // _SAMPLES + 1]
    palette = some[farthest_first(some, COLORS, 0.0)]  # so that a small thing of its own colour gets one
    for _ in range(_ROUNDS):
        members = np.eye(len(palette), dtype=np.float32)[_nearest(some, palette)]
        palette = (members.T @ some + palette) / (members.sum(axis=0)[:, None] + 1)
    tints = _nearest(colors, palette).astype(np.uint8).reshape(small.shape[:2])
    return tints.repeat(_STEP, axis=0).repeat(_STEP, axis=1)[: len(picture), : picture.shape[1]].copy()


def colorfulness_of(picture: NDArray[np.uint8]) -> float:
    """From 0, if it has one hue, to 1."""
    logs = np.log(picture[::8, ::8].reshape(-1, 3) + _DARK)
    hues = logs - logs.mean(axis=1, keepdims=True)
    return float(np.minimum(np.sqrt(hues.var(axis=0).sum()) / _COLORFUL, 1))


def _nearest(colors: Singles, palette: Singles) -> NDArray[np.intp]:
    return (colors @ palette.T - np.square(palette).sum(axis=1) / 2).argmax(axis=1)
