"""The occupancy map: which points above the ground form one object, and the upright box or cylinder round it."""

import math

import numpy as np
from scipy import ndimage

from ..arrays import Flags, Floats, Ints

LEVEL = math.cos(math.radians(10))  # the cosine between up and a level plane's normal, or an upright axis
_TOUCHING = np.ones((3, 3), bool)
_MARGIN = 3  # empty pixels round the map
_SHIFTS = 20
_SADDLE = 0.85  # two modes are one object unless the density between them falls below this share of the lower
_COARSE_TURNS, _FINE_TURNS = np.radians(np.arange(0, 90, 4)), np.radians(np.arange(-3, 3, 0.25))
_OUTLINE_POINTS = 1000
_STRAYS = 0.003  # the share of an object's points that may lie beyond each of its bounds


def objects_on_map(places: Floats, pixel: float, largest_hole: float) -> Ints:
    """The object that each of these (n, 2) places on the ground belongs to."""
    pixels = tuple(((places - places.min(axis=0)) / pixel).astype(int).T + _MARGIN)
    occupied = np.zeros(np.max(pixels, axis=1) + _MARGIN + 1, bool)
    occupied[pixels] = True
    blobs, _ = ndimage.label(_filled(ndimage.binary_closing(occupied), largest_hole / pixel**2), _TOUCHING)
    objects, count = np.zeros(blobs.shape, np.int32), 0
    for label, window in enumerate(ndimage.find_objects(blobs), 1):
        blob = blobs[window] == label
        parts = _parts(np.pad(blob, 1))
        objects[window][blob] = count + parts
        count += parts.max() + 1
    return objects[pixels]


def _filled(occupied: Flags, largest: float) -> Flags:
    """A scan shows an object's skin, often without its top, so a small outline is solid. A large one is a room."""
    holes, _ = ndimage.label(~occupied)
    small = np.bincount(holes.ravel()) <= largest
    small[holes[0, 0]] = False  # the outside
    return occupied | small[holes]


def _parts(blob: Flags) -> Ints:
    """Part a blob at its necks: the object of each of its pixels. A pixel weighs as much as it is deep in the blob."""
    depth = ndimage.distance_transform_edt(blob)
    width = max(0.2 * depth.max(), 1.5)
    density = ndimage.gaussian_filter(depth, width, mode="constant")
    modes, mode_of = np.unique(_mean_shift(density, np.argwhere(blob).T, width), return_inverse=True)
    heights, parts = density.flat[modes], np.full(len(modes), -1, np.int32)
    for mode in np.argsort(-heights, kind="stable"):
        if parts[mode] < 0:
            saddle = max(_SADDLE * heights[mode] - 0.5, 0)  # less half a pixel, or a thin outline would break up
            hills = ndimage.label(density > saddle, _TOUCHING)[0].flat[modes]
            joined = np.flatnonzero(hills == hills[mode])
            summit = parts[joined[heights[joined].argmax()]]
            parts[joined[parts[joined] < 0]] = summit if summit >= 0 else parts.max() + 1
    return parts[mode_of]


def _mean_shift(density: Floats, starts: Ints, width: float) -> Ints:
    """The pixel that each start climbs to. With a Gaussian kernel, the shift is the slope of the log density."""
    shifts = width**2 * np.array(np.gradient(density)) / np.maximum(density, 1e-9)
    places, last = starts.astype(float), np.array(density.shape)[:, None] - 1
    for _ in range(_SHIFTS):
        rows, columns = np.rint(places).astype(int)
        places = np.clip(places + shifts[:, rows, columns], 0, last)
    return np.ravel_multi_index(tuple(np.rint(places).astype(int)), density.shape).astype(np.int32)


def upright_bounds(points: Floats, axis: Floats | None) -> tuple[str, Floats, Floats, Floats]:
    """The kind, centre, axes and size of the solid that stands on z = 0 and holds the points.

    It is a cylinder about the `axis`, if one is known; or else the box or cylinder that covers less ground.
    """
    places, height = points[:, :2], np.quantile(points[:, 2], 1 - _STRAYS)
    center, axes, sides = _closest_rectangle(places)
    middle = center if axis is None else axis
    radius = np.quantile(np.linalg.norm(places - middle, axis=1), 1 - _STRAYS)
    kind = "box"
    if math.pi * radius**2 < sides.prod() * (1 if axis is None else 2.5):  # half of a cylinder fits a box of 2 r^2
        kind, center, axes, sides = "cylinder", middle, np.eye(2), np.full(2, 2 * radius)
    frame = np.eye(3)
    frame[:2, :2] = axes
    return kind, np.append(center, height / 2), frame, np.append(sides, height)


def _closest_rectangle(places: Floats) -> tuple[Floats, Floats, Floats]:
    """The centre, axes and sides of the rectangle round the places whose sides they lie closest to.

    The rectangle of least area would not do: round the two sides that one station sees, the diagonal's is as small.
    """
    few = places[:: len(places) // _OUTLINE_POINTS + 1]
    axes = _frames(_closest_turn(few, _closest_turn(few, _COARSE_TURNS) + _FINE_TURNS))
    low, high = np.quantile(places @ axes.T, (_STRAYS, 1 - _STRAYS), axis=0)
    return (low + high) / 2 @ axes, axes, high - low


def _closest_turn(places: Floats, turns: Floats) -> Floats:
    turned = _frames(turns) @ places.T
    lows, highs = np.quantile(turned, (_STRAYS, 1 - _STRAYS), axis=2, keepdims=True)
    return turns[np.abs(np.minimum(turned - lows, highs - turned).min(axis=1)).mean(axis=1).argmin()]


def _frames(turns: Floats) -> Floats:
    """Rows x and y for each angle."""
    cosines, sines = np.cos(turns), np.sin(turns)
    return np.moveaxis(np.array([[cosines, sines], [-sines, cosines]]), (0, 1), (-2, -1))
