"""The search for vanishing points: one upright direction, and one or more pairs of level ones at right angles."""

import numpy as np

from ..arrays import Floats
from .evidence import Evidence
from .guesses import LOOSEST, UP, Guesses, match, refined, scores

_PAIRED = 40  # of the longest segments, whose crossings are tried as vanishing points
_POINTS = 4
_PLUMB = (0, 1, 0)  # where a level camera's upright edges meet; always tried
_CORNERS = 30
_FOCALS = np.geomspace(0.36, 2.4, 11)
_TRIED = 12  # segments that are tried as the next level direction
_SEARCHED, _FITTED = 120, 400  # segments
_RIVALS, _EFFORT = 6, 500  # guesses that are followed up; or more, up to this product with the segments
_MOST_HEADINGS = 5
_HOPELESS = 5.0  # a fall in the score after which no further heading is tried


def _unit(vectors: Floats) -> Floats:
    return vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-300)


def _strong_points(evidence: Evidence) -> Floats:
    """Homogeneous points at which many segments meet. Each is chosen for the segments that the earlier ones leave."""
    lines = evidence.lines.T[:_PAIRED]
    a, b = np.triu_indices(len(lines), 1)
    points = _unit(np.cross(lines[a], lines[b]) + [0, 1e-12, 0])
    gains = np.log1p(evidence.odds(evidence.misses(points)[0], 1.0)) * evidence.weights
    chosen, explained = [], np.zeros(gains.shape[1])
    for _ in range(_POINTS):
        chosen.append(np.maximum(gains, explained).sum(axis=1).argmax())
        explained = np.maximum(explained, gains[chosen[-1]])
    return np.vstack([points[list(dict.fromkeys(chosen))], _PLUMB])


def _next_headings(guesses: Guesses, evidence: Evidence, odds: Floats) -> Floats:
    """About each guess's third row, the heading that adds most to the odds that the segments have already."""
    tried = np.argsort(-evidence.lengths / (1 + odds), axis=1, kind="stable")[:, :_TRIED]
    x, y = np.moveaxis(evidence.lines.T[tried] * guesses.lenses @ guesses.rotations[:, :2].transpose(0, 2, 1), 2, 0)
    trials = guesses._replace(headings=np.arctan2(y, x))
    sines = np.abs(evidence.misses(trials.directions[:, 3:] * guesses.lenses)[0])
    added = evidence.odds(np.minimum(sines[:, ::2], sines[:, 1::2]), guesses.noise[:, None, None])
    gains = np.log1p(np.maximum(added, odds[:, None])) @ evidence.weights
    return np.take_along_axis(trials.headings, gains.argmax(axis=1)[:, None], 1)


def _axes(points: Floats, focals: Floats) -> Floats:
    """The direction (points, focals, 3) of each vanishing point at each focal length."""
    return _unit(points[:, None] * np.column_stack([np.ones((len(focals), 2)), focals]))


def _about(axes: Floats, across: Floats, focals: Floats, noise: float) -> Guesses:
    rotations = np.stack([across, np.cross(axes, across), axes], axis=1)
    return Guesses(rotations, focals, np.empty((len(focals), 0)), np.full(len(focals), noise))


def _from_points(evidence: Evidence, points: Floats, focals: Floats) -> Guesses:
    """Each point with each focal length, and the best pair of directions across it."""
    axes = _axes(points, focals).reshape(-1, 3)
    guesses = _about(
        axes, _unit(np.cross(axes, np.eye(3)[np.abs(axes).argmin(axis=1)])), np.tile(focals, len(points)), LOOSEST
    )
    odds = np.repeat(evidence.odds(evidence.misses(points)[0], LOOSEST), len(focals), axis=0)
    turned = guesses._replace(headings=_next_headings(guesses, evidence, odds))
    return guesses._replace(rotations=turned.directions[:, [3, 4, UP]])


def _from_corners(evidence: Evidence, points: Floats) -> Guesses:
    """Each point with the corners that lie across it, at the focal length that makes them right angles."""
    focals = np.geomspace(_FOCALS[0], _FOCALS[-1], 48)
    axes, corners = _axes(points, focals), evidence.corners[:, :_CORNERS]
    planes = evidence.lines.T[corners][:, :, None] * np.column_stack([focals, focals, np.ones_like(focals)])
    arms = _unit(np.cross(planes[:, None], axes[:, None]))  # (2, points, corners, focals, 3)
    across = (np.abs(evidence.misses(points)[0][:, corners]) > 0.05).all(axis=1)
    acute = np.sum(arms[0] * arms[1], axis=-1) > 0
    point, corner, focal = (found[:_CORNERS] for found in np.nonzero(np.diff(acute) & across[..., None]))
    return _about(axes[point, focal], arms[0, point, corner, focal], focals[focal], LOOSEST / 4)


def _first_guesses(evidence: Evidence, focal: float | None) -> Guesses:
    points = _strong_points(evidence)
    if focal is not None:
        return _from_points(evidence, points, np.array([focal]))
    upright = points[np.abs(points[:, 1]) > 2 * np.hypot(points[:, 0], points[:, 2])]
    both = zip(_from_points(evidence, points, _FOCALS), _from_corners(evidence, upright[[0, -1]]), strict=True)
    return Guesses(*map(np.concatenate, both))


def _upright(guesses: Guesses) -> Guesses:
    """With the third row up: the direction for which the camera is most nearly level, above all from side to side."""
    level = np.abs(guesses.rotations[..., 1]) - np.abs(guesses.rotations[..., 0])
    rows = np.take_along_axis(guesses.rotations, (level.argmax(axis=1)[:, None, None] + [[1], [2], [0]]) % 3, 1)
    rows[rows[:, 2, 1] > 0, 1:] *= -1
    return guesses._replace(rotations=rows)


def _rivals(guesses: Guesses, evidence: Evidence) -> Guesses:
    """The best guesses that differ from each other."""
    guesses = guesses.pick(np.argsort(-scores(guesses, evidence), kind="stable"))
    cosines = np.abs(np.einsum("aik,bjk->abij", guesses.rotations, guesses.rotations)).max(axis=3).min(axis=2)
    alike = (cosines > np.cos(np.radians(2))) & (np.abs(np.log(guesses.focals / guesses.focals[:, None])) < 0.05)
    return guesses.pick(
        np.flatnonzero(~np.tril(alike, -1).any(axis=1))[: max(_EFFORT // len(evidence.lengths), _RIVALS)]
    )


def best_guess(evidence: Evidence, focal: float | None) -> Guesses:
    """The one guess that explains the segments best, of which there must be two or more."""
    zoom = focal is None
    few, many = evidence.longest(_SEARCHED), evidence.longest(_FITTED)
    guesses = refined(_upright(_first_guesses(few, focal)), few, 4, zoom=zoom)
    guesses = refined(_rivals(_upright(guesses), few), many, 5, zoom=zoom)
    best, best_score = guesses, -np.inf
    for count in range(_MOST_HEADINGS + 1):
        if count:
            added = _next_headings(guesses, many, match(guesses, many).odds)
            guesses = refined(guesses._replace(headings=np.hstack([guesses.headings, added])), many, 3, zoom=zoom)
        score = scores(guesses, many)
        if score.max() > best_score:
            best, best_score = guesses.pick(np.array([score.argmax()])), score.max()
        elif score.max() < best_score - _HOPELESS:
            break
        guesses = guesses.pick(np.flatnonzero(score >= score.max() - 0.4 * abs(score.max())))
    return refined(best, many, 5, zoom=zoom)
