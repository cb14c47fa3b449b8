"""What a file or a Blender object holds, as arrays."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from ..detectors.model import Model
from ..errors import PrimitivaError

MAX_POINTS = 200_000_000


@dataclass
class Capture:
    """Points, or a triangle mesh, in the source's own coordinates."""

    points: NDArray[np.float64]  # (n, 3); rows that are not finite are kept, so that labels match the source
    faces: NDArray[np.int32] | None = None  # (m, 3)
    normals: NDArray[np.float64] | None = None  # (n, 3)
    colors: NDArray[np.uint8] | None = None  # (n, 3), sRGB
    polygons: NDArray[np.int32] | None = None  # (m,): the source polygon of each triangle
    viewpoint: NDArray[np.float64] | None = None  # (3,): where the scanner stood
    units: float | None = None  # metres in one unit
    up: str | None = None  # one of `options.AXES`
    crs: str | None = None

    @property
    def row_count(self) -> int:
        """How many labels it has: one for each triangle of a mesh, or else for each point."""
        return len(self.points if self.faces is None else self.faces)

    def part(self, rows: NDArray[np.intp]) -> "Capture":
        """Only these triangles or points."""
        names = ("points", "normals", "colors") if self.faces is None else ("faces", "polygons")
        return replace(self, **{name: array[rows] for name in names if (array := getattr(self, name)) is not None})


def check_labels(model: Model, capture: Capture) -> None:
    """Refuse a result that was found in something else."""
    if len(model.labels) != capture.row_count:
        rows = f"{capture.row_count} {'points' if capture.faces is None else 'faces'}"
        raise PrimitivaError(f"The result has {len(model.labels)} labels, but the capture has {rows}")


def check_size(count: int, what: str = "points") -> None:
    """Refuse what would exhaust memory, before any of it is allocated."""
    if count > MAX_POINTS:
        raise PrimitivaError(f"{count:,} {what} are more than the limit of {MAX_POINTS:,}; thin or crop the input")
