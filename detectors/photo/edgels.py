"""The points of a picture's edges, to a fraction of a pixel, whether brightness or only colour changes there."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats, Singles

_OPPONENTS = np.array([[0.33, 0.45, 0.22], [0.35, -0.35, 0], [0.18, 0.18, -0.36]], np.float32)
_BANDING = 0.35  # levels a pixel by which a crest must stand out: more than the steps of one level in smooth shading
_ABOVE_NOISE = 2.0
_MARGIN = 3  # smoothing takes this from each side


class Edgels(NamedTuple):
    cells: NDArray[np.intp]  # flat indices into a plane
    points: Floats  # (n, 2): x and y
    angles: Singles  # of the normals, from 0 to pi


def opponent_planes(picture: NDArray[np.uint8]) -> Singles:
    """Brightness, red against green, and yellow against blue: (3, h, w)."""
    red, green, blue = np.moveaxis(picture, 2, 0).astype(np.float32, order="C")
    return np.stack([r * red + g * green + b * blue for r, g, b in _OPPONENTS])


def halved(planes: Singles) -> Singles:
    height, width = (size // 2 * 2 for size in planes.shape[1:])
    rows = planes[:, :height:2] + planes[:, 1:height:2]
    return (rows[..., :width:2] + rows[..., 1:width:2]) / 4


def _slopes(plane: Singles) -> tuple[Singles, Singles]:
    """Along x and y, after binomial smoothing with a sigma of one pixel."""
    for _ in range(4):
        plane = plane[1:] + plane[:-1]
        plane = plane[:, 1:] + plane[:, :-1]
    plane /= 512
    return plane[1:-1, 2:] - plane[1:-1, :-2], plane[2:, 1:-1] - plane[:-2, 1:-1]


def find_edgels(planes: Singles) -> Edgels:
    """The crests of Di Zenzo's colour gradient, placed along a row or a column as Devernay does."""
    dx, dy = map(np.stack, zip(*map(_slopes, planes), strict=True))
    xx, yy, xy = (np.einsum("chw,chw->hw", a, b) for a, b in ((dx, dx), (dy, dy), (dx, dy)))
    strength = np.sqrt(xx + yy)
    # Shading is a slope too, so the noise is taken from how the slope changes.
    noise = 1.5 * np.median(np.abs(np.diff(strength[::4, ::4])))
    steep = xx > yy
    crest = np.zeros(strength.shape, bool)
    middle = strength[2:-2, 2:-2]
    in_row = steep[2:-2, 2:-2] & (middle > strength[2:-2, 1:-3]) & (middle >= strength[2:-2, 3:-1])
    in_column = ~steep[2:-2, 2:-2] & (middle > strength[1:-3, 2:-2]) & (middle >= strength[3:-1, 2:-2])
    crest[2:-2, 2:-2] = (in_row | in_column) & (middle > max(_BANDING, _ABOVE_NOISE * noise))

    at = np.flatnonzero(crest)
    step = np.where(steep.flat[at], 1, strength.shape[1])
    flat = strength.ravel()
    flanks = np.array([flat[at - 2 * step], flat[at + 2 * step]])
    sharp = (flanks.min(axis=0) < 0.7 * flat[at]) & (flanks.mean(axis=0) < flat[at] - _BANDING)
    at, step = at[sharp], step[sharp]
    before, peak, after = (np.log(flat[at + side * step] + 1e-3) for side in (-1, 0, 1))
    shift = (after - before) / np.maximum(2 * (2 * peak - before - after), 1e-6)
    y, x = np.add(np.divmod(at, strength.shape[1]), _MARGIN)
    points = np.column_stack([x + shift * (step == 1), y + shift * (step > 1)])
    angles = np.arctan2(2 * xy.ravel()[at], xx.ravel()[at] - yy.ravel()[at]) / 2 % np.pi
    return Edgels(y * planes.shape[2] + x, points, angles)
