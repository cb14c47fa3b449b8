"""A picture at the size at which it is looked at, with its camera."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ...arrays import Floats, Ints, Singles
from ..camera import Calibration
from .grids import Shape, unit

CELL = 10  # pixels
_CELLS = 32 * 24
_FEWEST_CELLS = 12  # along a side: a longer picture is squeezed


@dataclass(frozen=True)
class Shot:
    picture: NDArray[np.uint8]
    camera: Floats  # takes a ray to homogeneous shares of the picture's width and height
    rotation: Floats  # as a calibration's
    segments: Floats  # (n, 2, 3): the rays through their ends
    directions: Ints

    @property
    def cells(self) -> Shape:
        return self.picture.shape[0] // CELL, self.picture.shape[1] // CELL

    def rays(self, shape: Shape) -> Singles:
        """Of unit length, through the middles of a grid that covers the picture."""
        return unit(places(shape) @ np.linalg.inv(self.camera).T.astype(np.float32))

    def axes(self, shape: Shape) -> Singles:
        """(rows, columns, 3, 3): the world's axes, each turned to face the camera. One that is seen edge on fades."""
        rotation = self.rotation.astype(np.float32)
        return -np.tanh(25 * self.rays(shape) @ rotation.T)[..., None] * rotation

    def turned(self, turn: Floats, camera: Floats, cells: Shape) -> "Shot":
        """What another camera sees from the same place. `turn` takes this one's axes to its, and may mirror them."""
        size = cells[1] * CELL, cells[0] * CELL
        warp = np.diag([*self.picture.shape[1::-1], 1]) @ self.camera @ turn.T
        warp = warp @ np.linalg.inv(np.diag([*size, 1]) @ camera)
        picture = Image.fromarray(self.picture).transform(
            size, Image.Transform.PERSPECTIVE, tuple(warp.flat[:8] / warp[2, 2]), Image.Resampling.BILINEAR
        )
        rotation, segments = self.rotation @ turn.T, self.segments @ turn.T
        return Shot(np.asarray(picture), camera, rotation, segments, self.directions)

    def mirrored(self) -> "Shot":
        mirror = np.array([-1, 1, 1])
        camera = np.array([[-1, 0, 1], [0, 1, 0], [0, 0, 1]]) @ self.camera * mirror
        rotation, segments = self.rotation * mirror, self.segments * mirror
        return Shot(self.picture[:, ::-1], camera, rotation, segments, self.directions)


def places(shape: Shape) -> Singles:
    """The middles of a grid, as homogeneous shares of its width and height."""
    down, across = ((np.arange(count, dtype=np.float32) + 0.5) / count for count in shape)
    return np.dstack(np.broadcast_arrays(across, down[:, None], np.ones(shape, np.float32)))


def cells_for(shape: Shape) -> Shape:
    rows = np.clip(round((_CELLS * shape[0] / shape[1]) ** 0.5), _FEWEST_CELLS, _CELLS // _FEWEST_CELLS)
    return int(rows), round(_CELLS / rows)


def shrunk(picture: NDArray[np.uint8], shape: Shape) -> NDArray[np.uint8]:
    return np.asarray(Image.fromarray(picture).resize((shape[1], shape[0]), Image.Resampling.BILINEAR))


def shot_of(picture: NDArray[np.uint8], calibration: Calibration, cell: int = CELL) -> Shot:
    height, width = picture.shape[:2]
    (x, y), focal = calibration.center + 0.5, calibration.focal
    return Shot(
        shrunk(picture, tuple(cell * count for count in cells_for((height, width)))),
        np.array([[focal, 0, x], [0, focal, y], [0, 0, 1]]) / [[width], [height], [1]],
        calibration.rotation,
        calibration.rays(calibration.segments),
        calibration.directions,
    )
