"""Houses, towers and trees on level ground, in metres."""

import itertools

import numpy as np

from ..frames import Frame
from ..patches import Disc, Foliage, Polygon, Region
from ..profiles import draw, enclosed, rectangle
from ..solids import dome, extrude, face, facet, prism, revolve
from .scene import Scene, plots

PLOT = 19


def town(rng: np.random.Generator) -> Scene:
    columns, rows, scene = rng.integers(4, 6), 3, Scene()
    builders = itertools.cycle([_gabled, _tree, _hipped, _block, _tree, _silo, _gabled, _tree, _tower])
    footprints = [
        build(scene, Frame.at(x, y, 0, rng.uniform(0, np.pi)), rng)
        for build, (x, y) in zip(builders, plots(columns, rows, PLOT, rng), strict=False)
    ]
    scene.patches.append(face(enclosed(rectangle(columns * PLOT, rows * PLOT)), Frame.at(), footprints))
    return scene.surround([30, 55, 20, 45], rng)


def _footprint(width: float, depth: float, place: Frame) -> Polygon:
    corners = enclosed(rectangle(width, depth)).corners
    return Polygon(place.to_world(np.pad(corners, [(0, 0), (0, 1)]))[:, :2])


def _house(rng: np.random.Generator) -> tuple[float, float, float, float]:
    """Half the length, half the width, and the heights of the eaves and the ridge."""
    x, y, eaves = rng.uniform([5.5, 3, 3], [7.5, 4.5, 8])
    return x, y, eaves, eaves + y * rng.uniform(0.4, 1.1)


def _gabled(scene: Scene, place: Frame, rng: np.random.Generator) -> Region:
    x, y, eaves, ridge = _house(rng)
    for side in (-1, 1):
        wall = [(-x, y, 0), (x, y, 0), (x, y, eaves), (-x, y, eaves)]
        gable = [(x, -y, 0), (x, y, 0), (x, y, eaves), (x, 0, ridge), (x, -y, eaves)]
        roof = [(-x, y, eaves), (x, y, eaves), (x, 0, ridge), (-x, 0, ridge)]
        scene.patches += [facet(np.multiply(corners, [side, side, 1]), place) for corners in (wall, gable, roof)]
    return _footprint(2 * x, 2 * y, place)


def _hipped(scene: Scene, place: Frame, rng: np.random.Generator) -> Region:
    x, y, eaves, ridge = _house(rng)
    scene.patches += extrude(rectangle(2 * x, 2 * y), eaves, place)
    roof = [(-x, y, eaves), (x, y, eaves), (x - y, 0, ridge), (y - x, 0, ridge)]
    hip = [(x, -y, eaves), (x, y, eaves), (x - y, 0, ridge)]
    scene.patches += [
        facet(np.multiply(corners, [side, side, 1]), place) for side in (-1, 1) for corners in (roof, hip)
    ]
    return _footprint(2 * x, 2 * y, place)


def _block(scene: Scene, place: Frame, rng: np.random.Generator) -> Region:
    width, depth = rng.uniform(8, 13, 2)
    scene.patches += prism(rectangle(width, depth), rng.uniform(8, 18), place)
    return _footprint(width, depth, place)


def _silo(scene: Scene, place: Frame, rng: np.random.Generator) -> Region:
    radius, height = rng.uniform(3, 6), rng.uniform(6, 14)
    scene.patches += revolve(draw([(radius, 0), (radius, height)]), place)
    scene.patches.append(dome(radius, radius * rng.uniform(0.4, 1), place.place(Frame.at(z=height))))
    return Disc(*place.origin[:2], radius)


def _tower(scene: Scene, place: Frame, rng: np.random.Generator) -> Region:
    radius, height = rng.uniform(2.5, 4), rng.uniform(10, 16)
    scene.patches += revolve(draw([(radius, 0), (radius, height), (0, height + radius * rng.uniform(1, 2.5))]), place)
    return Disc(*place.origin[:2], radius)


def _tree(scene: Scene, place: Frame, rng: np.random.Generator) -> Region:
    trunk, height = rng.uniform(0.3, 0.55), rng.uniform(3, 5)
    scene.patches += revolve(draw([(trunk, 0), (trunk, height)]), place)
    for radius in rng.uniform(1.5, 3, 5):
        offset = Frame.at(*rng.uniform(-2, 2, 2), height + radius + rng.uniform(-0.5, 2))
        scene.foliage.append(Foliage(place.place(offset), radius))
    return Disc(*place.origin[:2], trunk)
