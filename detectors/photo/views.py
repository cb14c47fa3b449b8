"""How well guesses at the camera explain a picture's segments, and their refinement, many guesses at a time.

Lengths are in units of the picture's longer side, from its centre. Each segment runs towards the vanishing point of
one of a view's directions, with an error in angle that follows Student's t, or else is clutter of any angle.
"""

from typing import NamedTuple

import numpy as np

from ..arrays import Flags, Floats
from .lines import Lines, lengths_of

USUAL_FOCAL = 0.87  # a field of view of 60 degrees
FOCAL_SPREAD = 0.35  # of its logarithm among photographs
FOCAL_RANGE = (0.25, 4.0)
LOOSEST, TIGHTEST = 2.0, 0.15  # of a view's noise
_PEAK = 0.4  # how much likelier than clutter a perfect segment is, if its angle is known to one radian
_TURNED_SHARE = 0.5  # how much rarer the edges of a further heading are
_HEADING_PRICE = 6.0
WP, FLOOR, PRI = 0.5, 0.003, 6.0


class Evidence(NamedTuple):
    """Segments."""

    lines: Floats  # (3, n): homogeneous, with unit normals
    middles: Floats  # (2, n)
    lengths: Floats
    errors: Floats  # of their angles in a photograph, whose noise is about 1
    weights: Floats
    leaving: Flags  # whether they run out of the picture

    @classmethod
    def of(cls, found: Lines, center: Floats, size: float) -> "Evidence":
        ends = (found.segments - center) / size
        lengths, middles = lengths_of(ends), ends.mean(axis=1).T
        dx, dy = (ends[:, 1] - ends[:, 0]).T / lengths
        lines = np.array([-dy, dx, dy * middles[0] - dx * middles[1]])
        errors = np.hypot((0.4 * found.pixel + 2 * found.roughness) / size / lengths, FLOOR)
        leaving = (np.abs(ends) > center / size - 0.025).any(axis=(1, 2))
        return cls(lines, middles, lengths, errors, (lengths / 0.08) ** WP, leaving)

    def longest(self, count: int) -> "Evidence":
        return self._make(field[..., :count] for field in self)

    def misses(self, points: Floats) -> tuple[Floats, Floats]:
        """The sines (..., n) by which segments miss homogeneous points (..., 3), and the divisors that made them."""
        x, y, w = np.moveaxis(points, -1, 0)[..., None]
        reach = np.sqrt((x - w * self.middles[0]) ** 2 + (y - w * self.middles[1]) ** 2) + 1e-9
        sines = (x * self.lines[0] + y * self.lines[1] + w * self.lines[2]) / reach
        sines[reach < np.abs(w) * (self.lengths / 2)] = 1  # no edge reaches its own vanishing point
        return sines, reach

    def odds(self, sines: Floats, noise: Floats | float) -> Floats:
        """Against being clutter."""
        errors = self.errors * noise
        return _PEAK / errors / (1 + (sines / errors) ** 2 / 3) ** 2


class Views(NamedTuple):
    """Guesses at the camera, along the first axis."""

    rotations: Floats  # rows: two level directions and the one that `headings` turn about, in the camera's axes
    focals: Floats
    headings: Floats  # (views, k): further pairs of level directions, by their angle from the first row
    noise: Floats

    def pick(self, which: np.ndarray | slice) -> "Views":
        return self._make(field[which] for field in self)

    @property
    def directions(self) -> Floats:
        """(views, 3 + 2k, 3): the rotation's rows, then two for each heading."""
        angles = (self.headings[..., None] + [0, np.pi / 2]).reshape(len(self.focals), -1, 1)
        turned = np.cos(angles) * self.rotations[:, :1] + np.sin(angles) * self.rotations[:, 1:2]
        return np.concatenate([self.rotations, turned], axis=1)

    @property
    def lenses(self) -> Floats:
        """(views, 1, 3): the factors from a direction to its vanishing point."""
        return np.column_stack([self.focals, self.focals, np.ones_like(self.focals)])[:, None]


class Matches(NamedTuple):
    """For each view and segment, of the direction that suits the segment best."""

    directions: np.ndarray
    sines: Floats
    reach: Floats
    odds: Floats


def match(views: Views, evidence: Evidence) -> Matches:
    sines, reach = evidence.misses(views.directions * views.lenses)
    odds = evidence.odds(sines, views.noise[:, None, None])
    odds[:, 3:] *= _TURNED_SHARE
    best = odds.argmax(axis=1)[:, None]
    return Matches(best[:, 0], *(np.take_along_axis(field, best, 1)[:, 0] for field in (sines, reach, odds)))


def _prior_weight(views: Views) -> Floats:
    """A photograph's errors are not independent: its lens bends all lines, and its furniture stands askew."""
    return (1 + PRI * np.minimum(views.noise, 1) ** 2) / FOCAL_SPREAD**2


def scores(views: Views, evidence: Evidence) -> Floats:
    """Logarithms of the posterior, but for a constant."""
    unusual = _prior_weight(views) * np.log(views.focals / USUAL_FOCAL) ** 2 / 2
    return np.log1p(match(views, evidence).odds) @ evidence.weights - unusual - _HEADING_PRICE * views.headings.shape[1]


def _normal_equations(views: Views, evidence: Evidence) -> tuple[Floats, Floats, Floats]:
    """For the logarithm of the focal length, a turn and the headings; and the noise that the residuals show."""
    found = match(views, evidence)
    directions = np.take_along_axis(views.directions, found.directions[..., None], 1)
    planes = evidence.lines.T * views.lenses / found.reach[..., None]
    by_focal = np.sum(planes[..., :2] * directions[..., :2], axis=2, keepdims=True)
    by_turn = np.cross(directions, planes)
    own = (found.directions[..., None] - 3) // 2 == np.arange(views.headings.shape[1])
    jacobian = np.concatenate([by_focal, by_turn, by_turn @ views.rotations[:, 2, :, None] * own], axis=2)

    errors = evidence.errors * views.noise[:, None]
    belief = evidence.weights * found.odds / (1 + found.odds)
    weights = belief * 4 / (3 * errors**2 + found.sines**2)
    weighted = (jacobian * weights[..., None]).transpose(0, 2, 1)
    spare = np.maximum(belief.sum(axis=1) - jacobian.shape[2], 1e-3)
    noise = views.noise * np.sqrt(np.sum(weights * found.sines**2, axis=1) / spare)
    return weighted @ jacobian, -(weighted @ found.sines[..., None])[..., 0], noise


def _turns(vectors: Floats) -> Floats:
    """Cayley's rotations, for rows, by small rotation vectors."""
    half = np.cross(vectors[:, None] / 2, np.eye(3))
    return np.linalg.solve(np.eye(3) - half, np.eye(3) + half)


def refined(views: Views, evidence: Evidence, steps: int, *, zoom: bool) -> Views:
    """By expectation and maximisation, with one Gauss-Newton step in each. The focal length changes only if `zoom`."""
    for _ in range(steps):
        matrix, right, noise = _normal_equations(views, evidence)
        matrix += 30 * np.eye(matrix.shape[1])  # what the segments leave free stays as it is
        prior = _prior_weight(views)
        matrix[:, 0, 0] += prior
        right[:, 0] -= prior * np.log(views.focals / USUAL_FOCAL)
        free = slice(0 if zoom else 1, None)
        step = np.zeros_like(right)
        step[:, free] = np.linalg.solve(matrix[:, free, free], right[:, free, None])[..., 0]
        views = Views(
            views.rotations @ _turns(step[:, 1:4]),
            np.clip(views.focals * np.exp(step[:, 0]), *FOCAL_RANGE) if zoom else views.focals,
            views.headings + step[:, 4:],
            np.clip(noise, TIGHTEST, LOOSEST),
        )
    return views


def focal_evidence(views: Views, evidence: Evidence) -> Floats:
    """The share of what is known of the focal length that comes from the segments, not from the prior."""
    matrix = _normal_equations(views, evidence)[0]
    information = 1 / np.linalg.inv(matrix + 1e-3 * np.eye(matrix.shape[1]))[:, 0, 0]
    return information / (information + _prior_weight(views))
