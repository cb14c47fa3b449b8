"""The search for vanishing points: one upright direction, and one or more pairs of level ones at right angles."""

import numpy as np

from ..arrays import Floats
from .views import LOOSEST, Evidence, Views, match, refined, scores

_PAIRED = 40  # of the longest segments, whose crossings are tried as vanishing points
_POINTS = 6
_FOCALS = np.geomspace(0.36, 2.4, 11)
_TRIED = 12  # segments that are tried as the next level direction
_SEARCHED, _FITTED = 120, 400  # segments
_RIVALS = 8
_MOST_HEADINGS = 4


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
    return points[np.unique(chosen)]


def _next_headings(views: Views, evidence: Evidence, odds: Floats) -> Floats:
    """About each view's third row, the heading that adds most to the odds that the segments have already."""
    tried = np.argsort(-evidence.lengths / (1 + odds), axis=1, kind="stable")[:, :_TRIED]
    x, y = np.moveaxis(evidence.lines.T[tried] * views.lenses @ views.rotations[:, :2].transpose(0, 2, 1), 2, 0)
    trials = views._replace(headings=np.arctan2(y, x))
    sines = np.abs(evidence.misses(trials.directions[:, 3:] * views.lenses)[0])
    added = evidence.odds(np.minimum(sines[:, ::2], sines[:, 1::2]), views.noise[:, None, None])
    gains = np.log1p(np.maximum(added, odds[:, None])) @ evidence.weights
    return np.take_along_axis(trials.headings, gains.argmax(axis=1)[:, None], 1)


def _first_guesses(evidence: Evidence, focals: Floats) -> Views:
    """Each strong point with each focal length, and the best pair of directions across it."""
    points = _strong_points(evidence)
    focals, points = np.tile(focals, len(points)), np.repeat(points, len(focals), axis=0)
    axes = _unit(points * np.column_stack([np.ones((len(focals), 2)), focals]))
    across = _unit(np.cross(axes, np.eye(3)[np.abs(axes).argmin(axis=1)]))
    rotations = np.stack([across, np.cross(axes, across), axes], axis=1)
    views = Views(rotations, focals, np.empty((len(focals), 0)), np.full(len(focals), LOOSEST))
    headings = _next_headings(views, evidence, evidence.odds(evidence.misses(points)[0], LOOSEST))
    return views._replace(rotations=views._replace(headings=headings).directions[:, [3, 4, 2]])


def _upright(views: Views) -> Views:
    """With the third row up: the direction for which the camera is most nearly level, above all from side to side."""
    level = np.abs(views.rotations[..., 1]) - np.abs(views.rotations[..., 0])
    rows = np.take_along_axis(views.rotations, (level.argmax(axis=1)[:, None, None] + [[1], [2], [0]]) % 3, 1)
    rows[rows[:, 2, 1] > 0, 1:] *= -1
    return views._replace(rotations=rows)


def _rivals(views: Views, evidence: Evidence) -> Views:
    """The best views that differ from each other."""
    views = views.pick(np.argsort(-scores(views, evidence), kind="stable"))
    cosines = np.abs(np.einsum("aik,bjk->abij", views.rotations, views.rotations)).max(axis=3).min(axis=2)
    alike = (cosines > np.cos(np.radians(2))) & (np.abs(np.log(views.focals / views.focals[:, None])) < 0.05)
    return views.pick(np.flatnonzero(~np.tril(alike, -1).any(axis=1))[:_RIVALS])


def best_view(evidence: Evidence, focal: float | None) -> Views:
    """The one view that explains the segments best, of which there must be two or more."""
    zoom = focal is None
    few, many = evidence.longest(_SEARCHED), evidence.longest(_FITTED)
    views = refined(_first_guesses(few, _FOCALS if focal is None else np.array([focal])), few, 4, zoom=zoom)
    views = refined(_upright(_rivals(views, few)), many, 5, zoom=zoom)
    best, best_score = views, -np.inf
    for count in range(_MOST_HEADINGS + 1):
        if count:
            added = _next_headings(views, many, match(views, many).odds)
            views = refined(views._replace(headings=np.hstack([views.headings, added])), many, 3, zoom=zoom)
        score = scores(views, many)
        if score.max() <= best_score:
            break
        best, best_score = views.pick(score.argmax()[None]), score.max()
    return refined(best, many, 5, zoom=zoom)
