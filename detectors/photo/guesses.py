"""How well guesses at the camera explain a picture's segments, and their refinement, many guesses at a time."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats
from .evidence import Evidence

USUAL_FOCAL = 0.87  # in longer sides: a field of view of 60 degrees
LOOSEST, _TIGHTEST = 2.0, 0.15  # of the noise
UP = 2  # among the directions
_FOCAL_SPREAD = 0.35  # of its logarithm, among photographs
_FOCAL_RANGE = (0.25, 4.0)
_TILTS = np.array([0.1, 0.5])  # the sines of a usual roll and pitch
_TURNED_SHARE = 0.5  # how much rarer the edges of a further heading are
_HEADING_PRICE = 5.0
_CHANCE = 0.15  # what any further heading gains from a photograph's clutter, for each unit of weight
_SQUARE_CORNER = 2.5  # the gain for a corner that a guess makes a right angle
_STRAIGHT_ON = np.cos(np.radians(1.5))  # so near to an axis, what seems to tell the focal length is noise
_DAMPING = 30.0  # what the segments leave free stays as it is
_DEPENDENCE = 25.0  # how many times less a photograph's edges tell than if their errors were independent


class Guesses(NamedTuple):
    """Guesses at the camera, along the first axis."""

    rotations: Floats  # rows: two level directions and up, in the camera's axes
    focals: Floats
    headings: Floats  # (guesses, k): further pairs of level directions, by their angle from the first row
    noise: Floats

    def pick(self, which: NDArray[np.intp]) -> "Guesses":
        return Guesses(*(field[which] for field in self))

    @property
    def directions(self) -> Floats:
        """(guesses, 3 + 2k, 3): the rotation's rows, then two for each heading."""
        angles = (self.headings[..., None] + [0, np.pi / 2]).reshape(len(self.focals), -1, 1)
        turned = np.cos(angles) * self.rotations[:, :1] + np.sin(angles) * self.rotations[:, 1:2]
        return np.concatenate([self.rotations, turned], axis=1)

    @property
    def lenses(self) -> Floats:
        """(guesses, 1, 3): the factors from a direction to its vanishing point."""
        return np.column_stack([self.focals, self.focals, np.ones_like(self.focals)])[:, None]


class Matches(NamedTuple):
    """For each guess and segment, of the direction that suits the segment best."""

    directions: NDArray[np.intp]
    sines: Floats
    reach: Floats
    odds: Floats

    @property
    def beliefs(self) -> Floats:
        return self.odds / (1 + self.odds)


def heading_of(directions: NDArray[np.intp]) -> NDArray[np.intp]:
    """0 for the rotation's own rows, then 1, 2 and so on."""
    return np.maximum(directions - 1, 0) // 2


def match(guesses: Guesses, evidence: Evidence) -> Matches:
    sines, reach = evidence.misses(guesses.directions * guesses.lenses)
    odds = evidence.odds(sines, guesses.noise[:, None, None])
    odds[:, 3:] *= _TURNED_SHARE
    best = odds.argmax(axis=1)[:, None]
    return Matches(best[:, 0], *(np.take_along_axis(field, best, 1)[:, 0] for field in (sines, reach, odds)))


def _prior_weight(guesses: Guesses) -> Floats:
    """A photograph's errors are not independent: its lens bends all lines, and its furniture stands askew."""
    return (1 + _DEPENDENCE * np.minimum(guesses.noise, 1) ** 2) / _FOCAL_SPREAD**2


def scores(guesses: Guesses, evidence: Evidence) -> Floats:
    """Logarithms of the posterior, but for a constant."""
    found = match(guesses, evidence)
    a, b = evidence.corners
    one, other = found.directions[:, a], found.directions[:, b]
    square = (one != other) & ((heading_of(one) == heading_of(other)) | (one == UP) | (other == UP))
    corners = square * found.beliefs[:, a] * found.beliefs[:, b] @ evidence.weights[b]
    unusual = _prior_weight(guesses) * np.log(guesses.focals / USUAL_FOCAL) ** 2 / 2
    tilted = 2 * np.log1p((guesses.rotations[:, UP, ::2] / _TILTS) ** 2).sum(axis=1)
    price = _HEADING_PRICE + _CHANCE * np.minimum(guesses.noise, 1) * evidence.weights.sum()
    gains = np.log1p(found.odds) @ evidence.weights + _SQUARE_CORNER * corners
    return gains - unusual - tilted - price * guesses.headings.shape[1]


def _normal_equations(guesses: Guesses, evidence: Evidence) -> tuple[Floats, Floats, Floats]:
    """For the logarithm of the focal length, a turn and the headings; and the noise that the residuals show."""
    found = match(guesses, evidence)
    directions = np.take_along_axis(guesses.directions, found.directions[..., None], 1)
    planes = evidence.lines.T * guesses.lenses / found.reach[..., None]
    by_focal = np.sum(planes[..., :2] * directions[..., :2], axis=2, keepdims=True)
    by_turn = np.cross(directions, planes)
    own = heading_of(found.directions[..., None]) - 1 == np.arange(guesses.headings.shape[1])
    jacobian = np.concatenate([by_focal, by_turn, by_turn @ guesses.rotations[:, 2, :, None] * own], axis=2)

    errors = evidence.errors * guesses.noise[:, None]
    belief = evidence.weights * found.beliefs
    weights = belief * 4 / (3 * errors**2 + found.sines**2)
    weighted = (jacobian * weights[..., None]).transpose(0, 2, 1)
    spare = np.maximum(belief.sum(axis=1) - jacobian.shape[2], 1e-3)
    noise = guesses.noise * np.sqrt(np.sum(weights * found.sines**2, axis=1) / spare)
    return weighted @ jacobian, -(weighted @ found.sines[..., None])[..., 0], noise


def _turns(vectors: Floats) -> Floats:
    """Cayley's rotations, for rows, by small rotation vectors."""
    half = np.cross(vectors[:, None] / 2, np.eye(3))
    return np.linalg.solve(np.eye(3) - half, np.eye(3) + half)


def refined(guesses: Guesses, evidence: Evidence, steps: int, *, zoom: bool) -> Guesses:
    """By expectation and maximisation, with one Gauss-Newton step in each. The focal length changes only if `zoom`."""
    for _ in range(steps):
        matrix, right, noise = _normal_equations(guesses, evidence)
        matrix += _DAMPING * np.eye(matrix.shape[1])
        prior = _prior_weight(guesses)
        matrix[:, 0, 0] += prior
        right[:, 0] -= prior * np.log(guesses.focals / USUAL_FOCAL)
        tilting = np.cross(guesses.rotations[:, None, 2], np.eye(3)[::2]) / _TILTS[:, None]
        matrix[:, 1:4, 1:4] += tilting.transpose(0, 2, 1) @ tilting
        right[:, 1:4] -= np.einsum("vt,vtk->vk", guesses.rotations[:, 2, ::2] / _TILTS, tilting)
        free = slice(0 if zoom else 1, None)
        step = np.zeros_like(right)
        step[:, free] = np.linalg.solve(matrix[:, free, free], right[:, free, None])[..., 0]
        guesses = Guesses(
            guesses.rotations @ _turns(step[:, 1:4]),
            np.clip(guesses.focals * np.exp(step[:, 0]), *_FOCAL_RANGE) if zoom else guesses.focals,
            guesses.headings + step[:, 4:],
            np.clip(noise, _TIGHTEST, LOOSEST),
        )
    return guesses


def focal_evidence(guesses: Guesses, evidence: Evidence) -> Floats:
    """The share of what is known of the focal length that comes from the segments, not from the prior."""
    matrix = _normal_equations(guesses, evidence)[0]
    information = 1 / np.linalg.inv(matrix + 1e-3 * np.eye(matrix.shape[1]))[:, 0, 0]
    straight_on = (np.abs(guesses.rotations[..., 2]).max(axis=1) > _STRAIGHT_ON) & (not guesses.headings.size)
    return np.where(straight_on, 0, information / (information + _prior_weight(guesses)))
