"""Photographs of generated homes and offices, with their depth, for training."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from primitiva.formats.rgbd import Frame as Photograph

from ...frames import Frame
from ...rendering import lens
from ...rendering.lighting import full_light
from ...rendering.raster import centered, rasterised
from ...rendering.shading import view
from ...rendering.stage import Stage, staged
from .room import Room, furnished_room

_TRIES = 6


def photographs(seed: int, count: int, size: tuple[int, int] = (640, 480)) -> Iterator[Photograph]:
    """Of one room, by someone who stands in it."""
    rng = np.random.default_rng(seed)
    room = furnished_room(rng)
    stage = staged(room.parts)
    lights = full_light(stage, room.lamps, rng.uniform(0.1, 0.5), rng)
    for _ in range(count):
        zoom = float(np.clip(rng.lognormal(np.log(0.78), 0.18), 0.45, 1.25))  # the focal length, in widths
        pose = max((_pose(room, rng) for _ in range(_TRIES)), key=lambda pose: _interest(stage, pose, zoom, rng))
        camera = centered(*size, zoom * size[0])
        radiance, depth, _ = view(stage, lights, camera, pose, rng.uniform(0.6, 1.4))
        picture = lens.photographed(radiance, rng)
        yield Photograph(lens.framed(picture, rng) if rng.random() < 0.3 else picture, depth, camera)


def _pose(room: Room, rng: Generator) -> Frame:
    x, y = room.standing_place()
    heading = np.arctan2(-y, -x) + rng.normal(0, 0.9)
    pitch, roll = np.radians(rng.normal([-11, 0], [8, 2.2]) if rng.random() < 0.75 else rng.normal([-3, 0], [16, 3]))
    return lens.held(np.array([x, y, rng.uniform(1.05, 1.65)]), heading, pitch, roll)


def _interest(stage: Stage, pose: Frame, zoom: float, rng: Generator) -> float:
    """People photograph things, from where nothing is in the way."""
    nearness, seen = rasterised(stage.corners_in(pose.axes), centered(32, 24, 32 * zoom), pose.axes @ pose.origin)
    return np.log(len(np.unique(stage.part[seen]))) - 8 * (nearness > 1).mean() + rng.normal(0, 0.5)
