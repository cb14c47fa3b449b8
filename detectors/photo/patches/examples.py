"""Pictures with their true normals, and the variations of them that training sees."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter, map_coordinates

from ...arrays import Singles
from ...depth.camera import Camera
from ..camera import Calibration
from .grids import Shape, resized, unit
from .model import Arrays
from .shots import Shot, cells_for, places, shot_of

_KEPT_CELL = 12  # pixels, which leave room to zoom in
_SMOOTHING = 1 / 111  # of the root of a picture's area: 5 pixels of 640 x 480
_MOST_ZOOM, _MOST_ROLL = 1.4, np.radians(4)


@dataclass(frozen=True)
class Example:
    shot: Shot
    normals: Singles  # on a grid that covers the picture; zero where they are unknown

    def arrays(self) -> Arrays:
        return {name: np.asarray(value) for name, value in vars(self.shot).items()} | {"normals": self.normals}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "Example":
        named: dict[str, Any] = dict(arrays)
        normals = named.pop("normals")
        return cls(Shot(**named), normals)


def depth_normals(depth: Singles, camera: Camera) -> Singles:
    """From smoothed inverse depth, which is linear on a plane. The depth's scale does not matter.

    Depth that is not positive is unknown, and the normals near it are zero.
    """
    known = np.isfinite(depth) & (depth > 0)
    sigma = _SMOOTHING * depth.size**0.5
    inverse = np.divide(np.median(depth[known]) if known.any() else 1, depth, out=np.zeros(depth.shape), where=known)
    share = gaussian_filter(known.astype(np.float32), sigma)
    inverse = gaussian_filter(inverse.astype(np.float32), sigma) / np.maximum(share, 1e-6)
    down, across = np.gradient(inverse)
    fx, fy, cx, cy = map(float, (camera.fx, camera.fy, camera.cx, camera.cy))
    y, x = np.indices(depth.shape, np.float32)
    normals = -unit(np.dstack([fx * across, fy * down, inverse - (x - cx) * across - (y - cy) * down]))
    return normals * (share > 0.9)[..., None]


def example_of(picture: NDArray[np.uint8], normals: Singles, calibration: Calibration) -> Example:
    shape = tuple(2 * count for count in cells_for(picture.shape))
    return Example(shot_of(picture, calibration, _KEPT_CELL), resized(normals, shape))


def varied(example: Example, cells: Shape, random: np.random.Generator) -> Example:
    """As a camera would see it that is zoomed, turned, perhaps mirrored, and has another response to light."""
    shot = example.shot
    stretch = cells[1] / cells[0] * shot.picture.shape[0] / shot.picture.shape[1]
    zoom = _MOST_ZOOM ** max(random.uniform(-0.2, 1), 0) * np.array([max(1 / stretch, 1), max(stretch, 1)])
    focal = np.diag(shot.camera)[:2]
    camera = np.array([[zoom[0] * focal[0], 0, 0.5], [0, zoom[1] * focal[1], 0.5], [0, 0, 1]])
    forward = unit(np.append(random.uniform(-0.42, 0.42, 2) * (1 - 1 / zoom) / focal, 1))
    roll = random.uniform(-1, 1) * min(_MOST_ROLL, (zoom.min() - 1) / 3)
    right = unit(np.cross([np.sin(roll), np.cos(roll), 0], forward))
    turn = np.array([random.choice([-1, 1]) * right, np.cross(forward, right), forward])
    seen = shot.turned(turn, camera, cells)

    sources = places((2 * cells[0], 2 * cells[1])) @ (shot.camera @ turn.T @ np.linalg.inv(camera)).T
    coordinates = [sources[..., 1 - axis] / sources[..., 2] * example.normals.shape[axis] - 0.5 for axis in (0, 1)]
    normals = [
        map_coordinates(example.normals[..., axis], coordinates, order=1, mode="grid-constant") for axis in range(3)
    ]
    return Example(
        replace(seen, picture=_exposed(seen.picture, random)), (np.dstack(normals) @ turn.T).astype(np.float32)
    )


def _exposed(picture: NDArray[np.uint8], random: np.random.Generator) -> NDArray[np.uint8]:
    mixing = np.eye(3) + random.uniform(-0.5, 0.5) * (np.eye(3) - 1 / 3) + random.normal(0, 0.04, (3, 3))
    values = picture.astype(np.float32) @ (mixing * random.uniform(0.7, 1.15)).astype(np.float32)
    values += (random.random((*picture.shape[:2], 1), np.float32) - 0.5) * float(random.uniform(0, 5))
    response = 255 * np.linspace(0, 1, 256) ** np.exp(random.uniform(-0.3, 0.3))
    return response.round().astype(np.uint8).take(values.clip(0, 255).astype(np.uint8))
