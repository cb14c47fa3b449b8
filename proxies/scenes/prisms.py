"""A scene's elements as extruded outlines, which meshes, plans and IFC bodies all start from. Needs numpy only."""

from typing import NamedTuple

import numpy as np

from ...detectors.arrays import Floats
from ...detectors.structure.elements import Element, Opening, Room, Stairs, Surface, Wall

# In metres. A scan shows one face of these, so their thickness is assumed.
SLAB, LINING, PANE = 0.1, 0.02, 0.04
THINNEST = 0.001
_OVERSHOOT = 0.01  # of a void, past the faces that it opens
_SQUARE = np.array([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)])


class Prism(NamedTuple):
    origin: Floats
    axes: Floats  # right-handed rows; the loops lie in the first two, and are extruded along the last
    loops: list[Floats]  # (n, 2): the outline, anticlockwise, then its holes, clockwise
    depth: float


def prism_of(element: Element) -> Prism:
    """Walls and rooms reach up to their highest point, an opening is its leaf or glass, and the rest are boxes."""
    match element:
        case Wall():
            return _over([element.footprint], element.start, element.axes, element.top[:, 1].max())
        case Room():
            return _over([element.outline, *element.holes], element.outline[0], element.axes, element.heights.max())
        case Surface():
            return _slab(element)
        case Stairs():
            return _flight(element)
        case Opening():
            return _box(element, np.minimum(element.size, (np.inf, PANE, np.inf)))
    return _box(element, element.size)


def opening_void(opening: Opening) -> Prism:
    """Through the whole wall, wherever in its thickness the opening lies."""
    size = opening.size.copy()
    if isinstance(wall := opening.parent, Wall):
        size[1] = 2 * np.abs((wall.footprint - opening.center) @ opening.axes[1]).max()
    size[1] += 2 * _OVERSHOOT
    void = _box(opening, size)
    below = _OVERSHOOT if opening.sill < THINNEST else 0.0  # rounding would leave a film across the threshold
    return void._replace(origin=void.origin - below * void.axes[2], depth=void.depth + below)


def above_top(wall: Wall) -> Prism | None:
    """What a gable or a sloping wall lacks of its body."""
    if np.ptp(wall.top[:, 1]) < THINNEST:
        return None
    local = (wall.footprint - wall.start) @ wall.axes.T
    first = min(local[:, 0].min(), wall.top[0, 0]) - _OVERSHOOT
    last = max(local[:, 0].max(), wall.top[-1, 0]) + _OVERSHOOT
    sky = wall.top[:, 1].max() + _OVERSHOOT
    loop = np.array([(first, wall.top[0, 1]), *wall.top, (last, wall.top[-1, 1]), (last, sky), (first, sky)])
    return _side_view(loop, wall.start, wall.axes, 2 * (np.abs(local[:, 1]).max() + _OVERSHOOT))


def risers(stairs: Stairs) -> Floats:
    """Where each lies along the flight, from its centre; and last, where the top tread ends."""
    places = np.arange(stairs.steps) * stairs.run - stairs.size[0] / 2
    return np.append(places, max(stairs.size[0] / 2, places[-1] + LINING))


def _slab(surface: Surface) -> Prism:
    """Behind the face that was seen: over a ceiling, against a facade's normal, and under all else."""
    depth = LINING if surface.kind == "ceiling" else SLAB
    prism = _over([surface.outline, *surface.holes], surface.outline[0], surface.axes, depth)
    faces_up = surface.kind == "facade" or surface.axes[2, 2] >= 0
    along_normal = faces_up == (surface.kind == "ceiling")
    return prism if along_normal else prism._replace(origin=prism.origin - depth * surface.axes[2])


def _flight(stairs: Stairs) -> Prism:
    heights = stairs.size[2] / 2 - np.arange(stairs.steps, -1, -1) * stairs.rise
    loop = np.column_stack([np.repeat(risers(stairs), 2), np.roll(np.repeat(heights, 2), -1)])
    return _side_view(loop[::-1], stairs.center, stairs.axes, max(stairs.size[1], THINNEST))


def _box(element: Element, size: Floats) -> Prism:
    size = np.maximum(size, THINNEST)
    return Prism(element.center - element.axes[2] * size[2] / 2, element.axes, [_SQUARE * size[:2]], float(size[2]))


def _over(loops: list[Floats], origin: Floats, axes: Floats, depth: float) -> Prism:
    flat = [_wound((loop - origin) @ axes[:2].T, anticlockwise=not k) for k, loop in enumerate(loops)]
    return Prism(origin, axes, flat, max(float(depth), THINNEST))


def _wound(loop: Floats, *, anticlockwise: bool) -> Floats:
    x, y = loop.T
    return loop if (x @ np.roll(y, -1) > y @ np.roll(x, -1)) == anticlockwise else loop[::-1]


def _side_view(loop: Floats, middle: Floats, axes: Floats, width: float) -> Prism:
    """Of a loop along the first and the last of the axes."""
    return Prism(middle + axes[1] * width / 2, np.array([axes[0], axes[2], -axes[1]]), [loop], float(width))
