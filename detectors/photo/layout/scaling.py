"""How many units of the result there are in one of a layout. Needs numpy only."""

from typing import NamedTuple

import numpy as np

from ....errors import PrimitivaError
from ...arrays import Floats
from ..view import View
from .blocks import EYE, FAR, TOP, Layout, rendered

_SLACK = 3 / 640  # of the picture's longer side: by this much a pixel may miss a box's outline
_STEP = 0.9  # a depth that falls to this share within the slack belongs to something nearer


class Known(NamedTuple):
    """What sets the scale, in the result's units. At most one of the first three is given."""

    camera_height: float | None
    room_height: float | None
    length: tuple[float, ...] | None  # two pixels, and the distance between what they show
    metre: float


def scale_of(layout: Layout | None, view: View, known: Known) -> float | None:
    """None if nothing that is known applies."""
    if known.camera_height:
        return known.camera_height / EYE
    if layout is None:
        return None
    if known.room_height:
        if layout.room[TOP] >= FAR:
            raise PrimitivaError("room_height cannot set the scale: no ceiling is seen; give camera_height or length")
        return known.room_height / float(layout.room[TOP])
    if known.length:
        first, second = (_point_at(pixel, layout, view) for pixel in np.reshape(known.length[:4], (2, 2)))
        return known.length[4] / float(np.linalg.norm(first - second))
    return None


def _point_at(pixel: Floats, layout: Layout, view: View) -> Floats:
    around = np.mgrid[-1:2, -1:2].reshape(2, -1).T * _SLACK * max(view.size)
    depths = rendered([layout.room, *(box.block for box in layout.boxes)], view.rays(pixel + around))[0]
    own = depths[len(depths) // 2]
    point = view.rays(pixel) * (depths.min() if depths.min() < _STEP * own else own)
    if np.abs(point + [0, 0, EYE]).max() > 0.99 * FAR:
        raise PrimitivaError(f"length cannot set the scale: no surface was found at pixel {pixel[0]:g} {pixel[1]:g}")
    return point
