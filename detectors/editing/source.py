"""The input that a model was found in. Its rows are its faces if it has any, and otherwise its points."""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints


class Source(NamedTuple):
    points: Floats
    faces: Ints | None = None
    normals: Floats | None = None
    viewpoint: Floats | None = None

    @property
    def row_count(self) -> int:
        return len(self.points if self.faces is None else self.faces)

    def corners(self, rows: Ints) -> Floats:
        """(len(rows), 3, 3) for faces, and (len(rows), 1, 3) for points."""
        return self.points.take(rows[:, None] if self.faces is None else self.faces[rows], axis=0)


def rows_where(flags: np.ndarray) -> Ints:
    return np.flatnonzero(flags).astype(np.int32)
