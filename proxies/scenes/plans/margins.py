"""What stands under a plan: its title, a scale bar, its place on the site, and the legend."""

from collections.abc import Iterator

import numpy as np

from ....detectors.arrays import Floats
from ....detectors.structure.frame import Frame
from .marks import BAR, LARGE, NOTE, PENS, SMALL, STAR, Dimension, Figure, Mark, Text, bounds_of, rectangles
from .symbols import arrow

_ROW, _BAR, _BLOCKS = 5.0, 50, 5  # mm, mm, and the parts of the bar
_DOUBTS = {"metre": "The scale is assumed, and so is every length", "up": "The up direction is assumed"}


def margin(drawn: list[Mark], title: str, scale: int, frame: Frame) -> list[Mark]:
    mm = scale / 1000
    corner = bounds_of(drawn)[0] - (0, 10 * mm) if drawn else np.zeros(2)
    return [
        Text(NOTE, title, corner, LARGE * mm, centred=False),
        *_scale_bar(corner - (0, 8 * mm), scale),
        *_site_cross(corner + np.array([3, -22]) * mm, frame, mm),
        *_legend(drawn, corner + np.array([85, -8]) * mm, frame, mm),
    ]


def _scale_bar(start: Floats, scale: int) -> Iterator[Mark]:
    mm = scale / 1000
    block = np.array([_BAR * mm / _BLOCKS, 0])
    for k in range(_BLOCKS):
        yield Figure(NOTE if k % 2 else BAR, rectangles(start + (k + 0.5) * block, block[0], 1.5 * mm))
    for k in range(_BLOCKS + 1):
        yield Text(NOTE, f"{k * block[0]:g}", start + k * block - (0, 3 * mm), SMALL * mm)
    yield Text(NOTE, f"m    1:{scale}", start + _BLOCKS * block + (3 * mm, 0), SMALL * mm, centred=False)


def _site_cross(near: Floats, frame: Frame, mm: float) -> Iterator[Mark]:
    """A point with its site coordinates, and the site's axes from there."""
    x, y = site = np.round(near + frame.site[:2], 2) + 0
    place = site - frame.site[:2]
    for name, axis in zip("XY", np.eye(2) * mm, strict=True):
        yield Figure(NOTE, arrow(place - 2 * axis, place + 5 * axis, mm))
        yield Text(NOTE, name, place + 6.7 * axis, SMALL * mm)
    yield Text(NOTE, f"at {x:.2f}, {y:.2f}", place + np.array([10 * mm, 0]), SMALL * mm, centred=False)


def _legend(drawn: list[Mark], corner: Floats, frame: Frame, mm: float) -> Iterator[Mark]:
    used = {mark.pen for mark in drawn if isinstance(mark, Figure)}
    texts = (mark.text if isinstance(mark, Dimension) else mark for mark in drawn if not isinstance(mark, Figure))
    starred = any(text.text.endswith(STAR) for text in texts)
    keys = [pen for pen in reversed(PENS) if pen in used and pen.legend]
    notes = [
        *(pen.legend or "" for pen in keys),
        *([f"{STAR} Assumed, or only as far as the scan reaches"] if starred else []),
        *(_DOUBTS[name] for name in frame.assumed),
        "Lengths are in metres; h is a height",
    ]
    places = corner - np.outer(np.arange(len(notes)), (0, _ROW * mm))
    for pen, place in zip(keys, places, strict=False):  # on the layer of notes, so that nobody counts it as a wall
        yield Figure(pen._replace(layer=NOTE.layer), rectangles(place - (6 * mm, 0), 8 * mm, 2.5 * mm))
    for note, place in zip(notes, places, strict=True):
        yield Text(NOTE, note, place, SMALL * mm, centred=False)
