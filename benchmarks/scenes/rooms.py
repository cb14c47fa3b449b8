"""A furnished room with a door and windows, in metres."""

import itertools
from dataclasses import replace

import numpy as np

from ..frames import Frame
from ..patches import Foliage, Patch
from ..profiles import draw, enclosed, rectangle
from ..solids import dome, extrude, face, prism, revolve
from .scene import Scene, Station, plots

PLOT = 1.7


def room(rng: np.random.Generator) -> Scene:
    columns, rows, height = rng.integers(3, 5), 2, rng.uniform(2.5, 3.2)
    size = PLOT * np.array([columns, rows]) + rng.uniform(1, 1.6, 2)
    edge = rectangle(*size)
    scene = Scene(_with_openings(extrude(edge, height, Frame.at()), rng))
    scene.patches += [face(enclosed(edge), Frame.at(z=z)) for z in (0, height)]
    column, *places = (Frame.at(x, y, 0, rng.uniform(0, np.pi)) for x, y in plots(columns, rows, PLOT, rng))
    radius = rng.uniform(0.12, 0.25)
    scene.patches += revolve(draw([(radius, 0), (radius, height)]), column)
    for furnish, place in zip(itertools.cycle([_table, _cabinet, _plant, _lamp, _ball]), places):
        furnish(scene, place, rng)
    for corner in itertools.product([-1, 1], repeat=2):
        position = [*(corner * (size / 2 - 0.3)), rng.uniform(1.3, 1.8)]
        scene.stations.append(Station.facing(position, [0, 0, 1.1], np.radians(48)))
    return scene


def _with_openings(walls: list[Patch], rng: np.random.Generator) -> list[Patch]:
    """Give one wall a door, and two a window."""
    door, window = (0.9, 2.05, 1.025), (1.4, 1.1, 1.5)  # width, height, and the height of the middle
    for index, (width, height, middle) in zip(rng.permutation(4), [door, window, window], strict=False):
        opening = rectangle(width, height, center=(rng.uniform(1.2, walls[index].u[1] - 1.2), middle))
        walls[index] = replace(walls[index], holes=(enclosed(opening),))
    return walls


def _table(scene: Scene, place: Frame, rng: np.random.Generator) -> None:
    size, height, leg = rng.uniform([1, 0.6], [1.3, 0.9]), rng.uniform(0.65, 0.75), rng.uniform(0.03, 0.045)
    underside = place.place(Frame.at(z=height))
    scene.patches += [*prism(rectangle(*size), 0.06, underside), face(enclosed(rectangle(*size)), underside)]
    for corner in itertools.product([-1, 1], repeat=2):
        scene.patches += revolve(draw([(leg, 0), (leg, height)]), place.place(Frame.at(*(corner * (size / 2 - 0.1)))))


def _cabinet(scene: Scene, place: Frame, rng: np.random.Generator) -> None:
    scene.patches += prism(rectangle(rng.uniform(0.7, 1.3), rng.uniform(0.4, 0.7)), rng.uniform(0.8, 1.9), place)


def _plant(scene: Scene, place: Frame, rng: np.random.Generator) -> None:
    rim, height, crown = rng.uniform(0.2, 0.3), rng.uniform(0.3, 0.5), rng.uniform(0.3, 0.5)
    scene.patches += revolve(draw([(0.65 * rim, 0), (rim, height), (0, height)]), place)
    scene.foliage.append(Foliage(place.place(Frame.at(z=height + crown)), crown))


def _lamp(scene: Scene, place: Frame, rng: np.random.Generator) -> None:
    height, shade = rng.uniform(1.3, 1.6), rng.uniform(0.22, 0.32)
    scene.patches += revolve(draw([(0.2, 0), (0.2, 0.06), (0.03, 0.06), (0.03, height)]), place)
    scene.patches += revolve(draw([(shade, height - 0.1), (0.5 * shade, height + 0.25)]), place)


def _ball(scene: Scene, place: Frame, rng: np.random.Generator) -> None:
    diameter = rng.uniform(0.4, 0.75)
    scene.patches.append(dome(0, diameter, place))
