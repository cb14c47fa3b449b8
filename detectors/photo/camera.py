"""The focal length and rotation of the camera that took a picture, from the picture's straight edges."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..arrays import Floats, Ints
from .doubts import lack_of_edges, lack_of_order
from .evidence import Evidence
from .guesses import UP, USUAL_FOCAL, Guesses, focal_evidence, heading_of, match
from .junctions import Junction, find_junctions
from .lines import find_lines
from .vanishing import best_guess

_LEVEL = np.array([[1.0, 0, 0], [0, 0, 1], [0, -1, 0]])
_EVIDENT = 0.5  # the share of the focal length's precision that the segments must give
_LIKELY = 0.7  # the belief at which a segment is said to follow a direction


@dataclass(frozen=True)
class Calibration:
    """Pixels are (x, y), with (0, 0) at the middle of the top left one. The camera has x right, y down, z forward."""

    focal: float  # in pixels
    center: Floats
    rotation: Floats  # rows: the world's x, y and z (up) in the camera's axes; y is the one nearer to the view
    segments: Floats  # (n, 2, 2): the ends of each, longest first
    directions: Ints  # the world's axis that each segment follows, or -1
    junctions: tuple[Junction, ...] = ()
    assumed: tuple[str, ...] = ()  # of "focal" and "rotation", what was neither given nor evident
    doubt: str | None = None  # why the picture has too little structure

    def rays(self, pixels: ArrayLike) -> Floats:
        """Through pixels (..., 2), in the camera's axes, with z = 1."""
        across = (np.asarray(pixels, np.float64) - self.center) / self.focal
        return np.concatenate([across, np.ones_like(across[..., :1])], axis=-1)


def _square_to_walls(guess: Guesses, evidence: Evidence) -> Guesses:
    """With the walls' heading in its rotation, and y away from the camera.

    Of several headings, the walls have the edges that spread widest, rise above the horizon, or run out of the picture
    or behind things, where those of a box end in corners.
    """
    found = match(guess, evidence)
    headings, up = np.append(0, guess.headings), guess.rotations[0, UP]
    overhead = up[:2] @ evidence.middles + up[2] * guess.focals > 0
    cornered = np.isin(np.arange(len(overhead)), evidence.corners)
    votes = evidence.lengths * evidence.weights * (1 + 2 * overhead + 3 * evidence.leaving + 2 * ~cornered)
    level = (found.beliefs[0] > _LIKELY) & (found.directions[0] != UP)
    own = level & (heading_of(found.directions) == np.arange(len(headings))[:, None])
    spreads = [evidence.ends[:, 0, members].std() if members.any() else 0 for members in own]
    walls = (own @ votes * np.square(spreads)).argmax()
    quarters = guess._replace(headings=headings[walls] + np.array([[0, np.pi]]))
    forward = quarters.directions[0, 3:]
    ahead = forward[:, 2] - 1e-3 * forward[:, 1]  # the second term is for a camera that looks straight down
    y = forward[ahead.argmax()]
    others = (np.delete(headings, walls) - headings[walls]) % (np.pi / 2)
    return guess._replace(rotations=np.array([[np.cross(y, up), y, up]]), headings=others[None])


def calibrate(picture: NDArray[np.uint8], focal: float | None = None) -> Calibration:
    """The camera of a picture (h, w, 3). Its centre is the picture's. `focal` is in pixels, if it is known."""
    size, center = max(picture.shape[:2]), (np.array(picture.shape[1::-1]) - 1) / 2
    lines = find_lines(picture)
    junctions = find_junctions(lines.segments, lines.pixel)
    evidence = Evidence.of(lines, junctions, center, size)
    unknown = ("focal",) if focal is None else ()
    unmatched = np.full(len(lines.segments), -1, np.int32)
    usual = Calibration(focal or USUAL_FOCAL * size, center, _LEVEL.copy(), lines.segments, unmatched, junctions)
    if doubt := lack_of_edges(picture, evidence):
        return replace(usual, assumed=(*unknown, "rotation"), doubt=doubt)
    guess = best_guess(evidence, focal and focal / size)
    assumed = unknown if focal_evidence(guess, evidence)[0] < _EVIDENT else ()
    if assumed:
        guess = best_guess(evidence, USUAL_FOCAL)
    guess = _square_to_walls(guess, evidence)
    found = match(guess, evidence)
    if doubt := lack_of_order(found, evidence):
        return replace(usual, assumed=(*unknown, "rotation"), doubt=doubt)
    along_axis = (found.beliefs[0] > _LIKELY) & (found.directions[0] <= UP)
    return replace(
        usual,
        focal=focal or float(guess.focals[0] * size),
        rotation=guess.rotations[0],
        directions=np.where(along_axis, found.directions[0], -1).astype(np.int32),
        assumed=assumed,
    )
