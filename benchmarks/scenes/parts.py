"""Machined parts with fillets and chamfers, in millimetres."""

import numpy as np

from ..frames import Frame
from ..patches import Disc, Patch, Region
from ..profiles import Corner, draw, enclosed, rectangle
from ..solids import dome, extrude, face, revolve
from .scene import Scene, plots

PITCH = 44  # between the features of a plate

# A feature's patches, and the holes that it leaves in the plate's top and bottom.
Feature = tuple[list[Patch], list[Region], list[Region]]


def shaft(rng: np.random.Generator) -> Scene:
    """A stepped, turned part with a blind bore in one end, a taper, and a rounded nose."""
    steps = rng.integers(3, 6)
    radii = rng.permutation(14 + 9 * np.arange(steps) + rng.uniform(0, 1.5, steps))
    heights = np.cumsum(rng.uniform(14, 30, steps))
    bore, depth = rng.uniform(4, 7), rng.uniform(8, 12)
    corners = [Corner(0, depth + 0.6 * bore), Corner(bore, depth), Corner(bore, 0), _eased(radii[0], 0, rng)]
    for below, above, height in zip(radii, radii[1:], heights, strict=False):
        corners += [_eased(below, height, rng), _eased(above, height, rng)]
    nose, tip = radii[-1] * rng.uniform(0.5, 0.7), heights[-1] + rng.uniform(12, 25)
    corners += [Corner(radii[-1], heights[-1]), Corner(nose, tip)]
    patches = [*revolve(draw(corners), Frame.at()), dome(nose, nose * rng.uniform(0.4, 0.6), Frame.at(z=tip))]
    return Scene(patches).surround([35, -30, 10, -50, 55], rng)


def plate(rng: np.random.Generator) -> Scene:
    """A milled plate with rounded corners, holes, bosses, a pocket and a ball seat. Its top is at z = 0."""
    columns, rows, thickness = rng.integers(3, 5), 2, rng.uniform(14, 22)
    makers = [_countersink, _counterbore, _boss, _pocket, _seat, _boss, _countersink, _pocket]
    features = [
        make(x, y, thickness, rng) for make, (x, y) in zip(makers, plots(columns, rows, PITCH, rng), strict=False)
    ]
    patches, top_holes, bottom_holes = (
        [item for part in parts for item in part] for parts in zip(*features, strict=True)
    )
    edge, bottom = rectangle(columns * PITCH + 10, rows * PITCH + 10, rng.uniform(5, 12)), Frame.at(z=-thickness)
    patches += extrude(edge, thickness, bottom)
    patches += [face(enclosed(edge), Frame.at(), top_holes), face(enclosed(edge), bottom, bottom_holes)]
    return Scene(patches).surround([60, 35, -50, 45, 25], rng)


def _eased(x: float, y: float, rng: np.random.Generator) -> Corner:
    size = rng.uniform(1.5, 3)
    return (Corner(x, y), Corner(x, y, fillet=size), Corner(x, y, chamfer=size))[rng.choice(3, p=[0.2, 0.45, 0.35])]


def _turned(x: float, y: float, corners: list[tuple[float, ...]]) -> Feature:
    """A round feature, from its rim in the top face to its end on the axis or in the bottom face."""
    rim, end = corners[0][0], corners[-1][0]
    return revolve(draw(corners), Frame.at(x, y)), [Disc(x, y, rim)], [Disc(x, y, end)] if end else []


def _countersink(x: float, y: float, thickness: float, rng: np.random.Generator) -> Feature:
    radius, sink = rng.uniform(4, 9), rng.uniform(3, 6)
    return _turned(x, y, [(radius + sink, 0), (radius, -sink), (radius, -thickness)])


def _counterbore(x: float, y: float, thickness: float, rng: np.random.Generator) -> Feature:
    narrow, wide, depth = rng.uniform(4, 7), rng.uniform(11, 16), thickness * rng.uniform(0.3, 0.6)
    return _turned(x, y, [(wide, 0), (wide, -depth), (narrow, -depth), (narrow, -thickness)])


def _boss(x: float, y: float, _thickness: float, rng: np.random.Generator) -> Feature:
    radius, height, fillet = rng.uniform(9, 14), rng.uniform(12, 28), rng.uniform(2, 5)
    patches, top, bottom = _turned(
        x, y, [(radius + fillet, 0), (radius, 0, fillet), _eased(radius, height, rng), (0, height)]
    )
    return patches[1:], top, bottom  # the fillet takes up all of the first line


def _pocket(x: float, y: float, thickness: float, rng: np.random.Generator) -> Feature:
    edge, depth = rectangle(*rng.uniform(24, 36, 2), rng.uniform(4, 8), (x, y)), thickness * rng.uniform(0.4, 0.7)
    floor = Frame.at(z=-depth)
    return [*extrude(edge, depth, floor), face(enclosed(edge), floor)], [enclosed(edge)], []


def _seat(x: float, y: float, thickness: float, rng: np.random.Generator) -> Feature:
    radius = rng.uniform(11, 17)
    seat = dome(radius, min(radius, thickness) * rng.uniform(0.5, 0.8), Frame.along([x, y, 0], [0, 0, -1]))
    return [seat], [Disc(x, y, radius)], []
