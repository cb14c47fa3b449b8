"""The direction that each pixel's surface faces, from one picture."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ..arrays import Singles
from .camera import Calibration
from .patches.cues import cues_of
from .patches.grids import Shape, dot, resized, sigmoid, unit
from .patches.hog import pyramid
from .patches.model import NormalModel
from .patches.network import Network, blend
from .patches.primitives import Voters, Votes
from .patches.shots import Shot, shot_of

_MIRROR = np.array([-1, 1, 1, 1], np.float32)
_GRAZING = np.float32(0.01)
_COVERED = 25  # the weight of votes at which a pixel counts as detected


@dataclass(frozen=True)
class NormalMap:
    """Maps have the picture's height and width. Normals are of unit length, in the camera's axes, and face it."""

    shape: Shape
    shot: Shot
    votes: Votes
    cells: Singles  # the network's normal and confidence

    @cached_property
    def normals(self) -> Singles:
        """The best estimate."""
        return self._facing(resized(self.cells[..., :3], self.shape))

    @cached_property
    def confidence(self) -> Singles:
        """The chance that a normal is right within 22.5 degrees."""
        return resized(self.cells[..., 3:], self.shape)[..., 0]

    @cached_property
    def manhattan(self) -> Singles:
        """Each normal replaced by the nearest of the world's axes that face the camera."""
        axes = self.shot.rotation.astype(np.float32)
        signs = np.copysign(1, -self._rays @ axes.T)
        nearest = (self.normals @ axes.T * signs).argmax(axis=2)
        return axes[nearest] * np.take_along_axis(signs, nearest[..., None], 2)

    @cached_property
    def sparse(self) -> Singles:
        """The canonical forms of the detected primitives, and zero where there is none."""
        tally = resized(self.votes.sparse, self.shape)
        return self._facing(tally[..., :3]) * (tally[..., 3:] > _COVERED)

    @cached_property
    def dense(self) -> Singles:
        """The contexts of the detected primitives, without the network."""
        return self._facing(resized(self.votes.dense[..., :3], self.shape))

    @cached_property
    def _rays(self) -> Singles:
        return self.shot.rays(self.shape)

    def _facing(self, vectors: Singles) -> Singles:
        """Of unit length, and turned just far enough that the camera sees their surface."""
        normals = unit(vectors)
        return unit(normals - np.maximum(dot(normals, self._rays) + _GRAZING, 0) * self._rays)


def predict(picture: NDArray[np.uint8], model: NormalModel, calibration: Calibration) -> NormalMap:
    """The mean of what the picture and its mirror image give."""
    shot = shot_of(picture, calibration)
    both = zip(_estimates(shot, model), _estimates(shot.mirrored(), model), strict=True)
    sparse, dense, cells = ((plain + mirrored[:, ::-1] * _MIRROR) / 2 for plain, mirrored in both)
    cells[..., :3] = _drawn_to_axes(unit(cells[..., :3]), shot.rotation.astype(np.float32))
    return NormalMap(picture.shape[:2], shot, Votes(sparse, dense), cells)


def _drawn_to_axes(normals: Singles, rotation: Singles) -> Singles:
    """The network hedges between two axes, and where it is near one, that one is mostly right."""
    along = normals @ rotation.T
    return unit(normals + 3 * (np.sign(along) * np.exp(8 * (np.abs(along) - 1))) @ rotation)


def _estimates(shot: Shot, model: NormalModel) -> tuple[Singles, Singles, Singles]:
    levels = pyramid(shot)
    votes = Voters(model.primitives).transfer(levels, shot.cells)
    cues = (cues_of(shot, levels[0], votes) - model.means) / model.spreads
    outputs = Network(model.weights)(cues[None])[0][0]
    normals = unit(blend(outputs, shot.axes(shot.cells))[0])
    return *votes, np.dstack([normals, sigmoid(outputs[..., 6])])
