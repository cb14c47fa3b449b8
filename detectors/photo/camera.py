"""The focal length and rotation of the camera that took a picture, from the picture's straight edges."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..arrays import Floats, Ints
from .junctions import Junction, find_junctions
from .lines import find_lines
from .vanishing import best_view
from .views import USUAL_FOCAL, Evidence, Views, focal_evidence, match

_LEVEL = np.array([[1.0, 0, 0], [0, 0, 1], [0, -1, 0]])
_LIKELY = 1.0  # the odds at which a segment is said to follow a direction


@dataclass(frozen=True)
class Calibration:
    """Pixels are (x, y), with (0, 0) at the middle of the top left one. The camera has x right, y down, z forward."""

    focal: float  # in pixels
    center: Floats
    rotation: Floats  # rows: the world's x, y and z (up) in the camera's axes; y is the one nearer to the view
    segments: Floats  # (n, 2, 2): the ends of each, longest first
    directions: Ints  # the world's axis that each segment follows, or -1
    junctions: tuple[Junction, ...] = ()
    confidence: float = 0.0  # 0 to 1
    assumed: tuple[str, ...] = ()  # of "focal", "heading" and "rotation", what was neither given nor evident
    doubt: str | None = None  # why the picture has too little structure
    headings: tuple[
        float, ...
    ] = ()  # of things that are turned against the walls: from x about z, under a quarter turn

    def rays(self, pixels: ArrayLike) -> Floats:
        """Through pixels (..., 2), in the camera's axes, with z = 1."""
        across = (np.asarray(pixels, np.float64) - self.center) / self.focal
        return np.concatenate([across, np.ones_like(across[..., :1])], axis=-1)

    @property
    def vanishing_points(self) -> Floats:
        """Of the world's axes, as rows of homogeneous pixels."""
        return self.rotation @ np.array([[self.focal, 0, 0], [0, self.focal, 0], [*self.center, 1]])


def _square_to_walls(view: Views, evidence: Evidence) -> Views:
    """With the walls' heading in its rotation, and y away from the camera.

    Of several headings, the walls have the edges that are long, rise above the horizon or run out of the picture.
    """
    found = match(view, evidence)
    headings = np.append(0, view.headings)
    overhead = (view.rotations[0, 2, :2] @ evidence.middles + view.rotations[0, 2, 2] * view.focals) > 0
    votes = evidence.lengths**1.5 * (1 + 2 * overhead + 2 * evidence.leaving) * (found.odds[0] > _LIKELY)
    votes[found.directions[0] == 2] = 0
    walls = np.bincount(np.maximum(found.directions[0] - 1, 0) // 2, votes, len(headings)).argmax()
    quarters = view._replace(headings=headings[walls] + np.array([[0, np.pi]]))
    forward = quarters.directions[0, 3:]
    y, up = forward[(forward[:, 2] - 1e-3 * forward[:, 1]).argmax()], view.rotations[0, 2]
    others = (np.delete(headings, walls) - headings[walls]) % (np.pi / 2)
    return view._replace(rotations=np.array([[np.cross(y, up), y, up]]), headings=others[None])


def calibrate(picture: NDArray[np.uint8], focal: float | None = None) -> Calibration:
    """The camera of a picture (h, w, 3). Its centre is the picture's. `focal` is in pixels, if it is known."""
    size, center = max(picture.shape[:2]), (np.array(picture.shape[1::-1]) - 1) / 2
    lines = find_lines(picture)
    junctions = find_junctions(lines.segments, lines.pixel)
    unknown = ("focal",) if focal is None else ()
    if len(lines.segments) < 4:
        directions = np.full(len(lines.segments), -1, np.int32)
        return Calibration(
            focal or USUAL_FOCAL * size,
            center,
            _LEVEL,
            lines.segments,
            directions,
            junctions,
            0.0,
            (*unknown, "rotation"),
            "The picture has almost no straight edges",
        )
    evidence = Evidence.of(lines, center, size)
    view = _square_to_walls(best_view(evidence, focal and focal / size), evidence)
    found = match(view, evidence)
    directions = np.where((found.odds[0] > _LIKELY) & (found.directions[0] < 3), found.directions[0], -1).astype(
        np.int32
    )
    assumed = unknown if focal_evidence(view, evidence)[0] < 0.5 else ()
    return Calibration(
        float(view.focals[0] * size),
        center,
        view.rotations[0],
        lines.segments,
        directions,
        junctions,
        1.0,
        assumed,
        None,
        tuple(view.headings[0].tolist()),
    )
