"""Pictures of boxes in a bare room, with one colour to a face and a known camera."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

from ..frames import Array, unit

_LEVEL = np.array([[1.0, 0, 0], [0, 0, 1], [0, -1, 0]])
_SAMPLES = 4  # along each side of a pixel on an edge


@dataclass(frozen=True)
class Style:
    turned: bool = False  # boxes stand at any angle to the walls
    level: bool = False  # the camera looks at the horizon
    square: bool = False  # and straight at a wall
    roll: float = 0.0  # the most, in degrees
    checkered: bool = False
    aliased: bool = False
    noise: float = 0.0  # in levels
    contrast: float = 1.0  # between the room's faces


@dataclass(frozen=True)
class Shot:
    picture: NDArray[np.uint8]
    focal: float
    rotation: Array  # rows: the world's axes in the camera's


def _faces(eye: Array, rays: Array, room: Array, boxes: list[tuple[Array, Array, Array]], checkered: bool) -> Array:
    """What each ray (3, n) meets: six faces for the room and for each box, then the floor's dark squares."""
    exits = ((rays > 0) * room[:, None] - eye[:, None]) / rays
    depth, axis = exits.min(axis=0), exits.argmin(axis=0)
    faces = 2 * axis + (np.choose(axis, rays) > 0)
    if checkered:
        squares = np.floor((eye[:2, None] + depth * rays[:2]) / 0.5).sum(axis=0)
        faces[(faces == 4) & (squares % 2 == 1)] = -1
    for number, (center, axes, half) in enumerate(boxes, 1):
        local, start = axes @ rays, (axes @ (eye - center))[:, None]
        toward = np.sign(local) * half[:, None]
        entries = (-toward - start) / local
        near = entries.max(axis=0)
        hit = (near > 0) & (near < depth) & (near < ((toward - start) / local).min(axis=0))
        depth[hit], faces[hit] = near[hit], 6 * number + entries[:, hit].argmax(axis=0)
    return faces


def _boxes(rng: np.random.Generator, room: Array, turned: bool) -> list[tuple[Array, Array, Array]]:
    boxes = []
    for place in np.array([[0.8, 0.8], [0.5, 0.78], [0.78, 0.52], [0.52, 0.52]])[: rng.integers(1, 5)]:
        half = rng.uniform(0.2, [0.45, 0.45, 0.6])
        axes = Rotation.from_euler("z", rng.uniform(0, np.pi) * turned).as_matrix()
        boxes.append((np.append(place * room[:2], half[2]), axes, half))
    return boxes


def shot(seed: int, style: Style, width: int = 640) -> Shot:
    """With a field of view of 30 to 100 degrees, towards the boxes and the corner behind them."""
    rng = np.random.default_rng(seed)
    height, focal = width * 3 // 4, width / 2 / np.tan(np.radians(rng.uniform(30, 100)) / 2)
    room = rng.uniform([5, 5, 2.5], [7, 7, 3.2])
    eye = np.append(room[:2] * rng.uniform(0.05, [0.5 if style.square else 0.4, 0.2]), rng.uniform(1.1, 1.9))
    eye[0] += 0.35 * room[0] * style.square
    view = np.append(room[:2] * rng.uniform(0.7, 0.9, 2), rng.uniform(0.2, 1)) - eye
    yaw = 0 if style.square else np.arctan2(-view[0], view[1])
    pitch = 0 if style.level or style.square else np.arcsin(unit(view)[2])
    roll = np.radians(rng.uniform(-1, 1) * style.roll)
    rotation = Rotation.from_euler("ZXY", [yaw, pitch, roll]).as_matrix() @ _LEVEL
    boxes = _boxes(rng, room, style.turned)
    shades = [170 + style.contrast * rng.permutation(np.linspace(-45, 45, 6))[:, None] * rng.uniform(0.7, 1, 3)]
    shades += [rng.permutation([1, 0.8, 0.6])[[0, 1, 2] * 2, None] * rng.uniform(60, 240, 3) for _ in boxes]
    colors = np.vstack([*shades, [70, 60, 50]])

    def seen(x: Array, y: Array) -> Array:
        rays = rotation @ np.array([x - (width - 1) / 2, y - (height - 1) / 2, np.full(len(x), focal)])
        return _faces(eye, rays, room, boxes, style.checkered)

    y, x = np.indices((height, width))
    faces = seen(x.ravel(), y.ravel()).reshape(height, width)
    picture = colors[faces]
    if not style.aliased:
        edge = np.any([faces != np.roll(faces, step, axis) for step in (-1, 1) for axis in (0, 1)], axis=0)
        offsets = (np.indices((_SAMPLES, _SAMPLES)).reshape(2, -1).T + 0.5) / _SAMPLES - 0.5
        picture[edge] = np.mean([colors[seen(x[edge] + dx, y[edge] + dy)] for dx, dy in offsets], axis=0)
    picture += style.noise * rng.standard_normal(picture.shape, np.float32)
    return Shot(picture.round().clip(0, 255).astype(np.uint8), float(focal), rotation)
