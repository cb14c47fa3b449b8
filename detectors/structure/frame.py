"""The level frame of a scene: metres, with z up and the origin near the scan. Needs numpy only."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ...options import AXES
from ..arrays import Floats
from ..upright import upright


@dataclass(frozen=True)
class Frame:
    origin: Floats  # in the input's coordinates
    axes: Floats  # right-handed rows x, y, up; x and y keep the input's heading
    metre: float  # its length in the input's units
    site: Floats  # add this to level coordinates for those of the site, in metres
    assumed: tuple[str, ...] = ()  # of "up" and "metre", what was neither given nor evident

    @classmethod
    def about(cls, origin: Floats, up: Floats, metre: float, assumed: tuple[str, ...] = ()) -> "Frame":
        """The site's axes are the input's, turned as an importer would. A tilt is taken out about the origin."""
        square = max(map(upright, AXES), key=lambda turn: up @ turn[:, 2]).T
        halfway = up + square[2]
        axes = square - np.outer(square @ up, halfway) / (up @ halfway)  # the least turn from one up to the other
        return cls(origin, np.vstack([axes[:2], up]), metre, square @ origin / metre, assumed)

    def level(self, points: ArrayLike) -> Floats:
        return (np.asarray(points, np.float64) - self.origin) @ self.axes.T / self.metre

    def restored(self, points: ArrayLike) -> Floats:
        """Level points in the input's coordinates."""
        return np.asarray(points, np.float64) @ self.axes * self.metre + self.origin

    @property
    def matrix(self) -> Floats:
        """`restored`, for column vectors."""
        return np.vstack([np.column_stack([self.axes.T * self.metre, self.origin]), [0, 0, 0, 1]])

    def to_dict(self) -> dict[str, Any]:
        return {name: np.asarray(value).tolist() for name, value in vars(self).items()}

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> "Frame":
        origin, axes, site = (np.array(data[name], np.float64) for name in ("origin", "axes", "site"))
        return cls(origin, axes, float(data["metre"]), site, tuple(data["assumed"]))
