"""What the network is shown of each cell."""

import numpy as np

from ...arrays import Singles
from .grids import dot, pooled, unit
from .hog import gradients
from .primitives import Votes
from .shots import CELL, Shot

COUNT = 62
_SEGMENTS = 200
_SAMPLES = 48  # along a segment


def cues_of(shot: Shot, histograms: Singles, votes: Votes) -> Singles:
    """(rows, columns, COUNT). What depends on the world's axes is given along them, so it holds for any heading."""
    axes = shot.axes(shot.cells)
    parts = [_place(shot, axes), _colours(shot), histograms, _edges(shot), _lines(shot), _sweeps(shot)]
    for tally in votes:
        mean = tally[..., :3] / (tally[..., 3:] + 0.05)
        parts += [mean, np.einsum("...ij,...j->...i", axes, mean), np.log1p(tally[..., 3:])]
    return np.dstack(parts).astype(np.float32)


def _place(shot: Shot, axes: Singles) -> Singles:
    rays = shot.rays(shot.cells)
    world = rays @ shot.rotation.T
    return np.dstack([rays[..., :2], np.abs(world[..., :2]), world[..., 2], axes[..., :2, 0], axes[..., 2, 1]])


def _colours(shot: Shot) -> Singles:
    """Against the picture's mean, which takes out exposure and white balance."""
    red, green, blue = np.moveaxis(np.log(pooled(shot.picture.astype(np.float32), CELL) + 10), 2, 0)
    colours = np.dstack([green, red - green, blue - green])
    return colours - colours.mean(axis=(0, 1))


def _edges(shot: Shot) -> Singles:
    """How much of the texture runs along each axis, and the normal of a wall on which it would be level."""
    across, down = gradients(shot.picture)
    tensor = pooled(np.dstack([across * across, down * down, across * down]), CELL // 2)
    xx, yy, xy = np.moveaxis(tensor, 2, 0)
    directed = np.hypot(xx - yy, 2 * xy)
    strength = ((directed / (xx + yy + 4e-6)) ** 2)[..., None]
    angle = np.arctan2(2 * xy, xx - yy) / 2
    focal = np.diag(shot.camera)[:2] * shot.picture.shape[1::-1]
    along = np.dstack([-np.sin(angle) / focal[0], np.cos(angle) / focal[1], np.zeros_like(angle)])
    rays = shot.rays(angle.shape)
    planes = unit(np.cross(rays, along)) @ shot.rotation.T  # through the camera and each edge
    seen = np.sqrt(1.001 - (rays @ shot.rotation.T) ** 2)
    follows = np.exp(-((planes / seen / 0.06) ** 2))
    level = planes * [1, 1, 0]
    wall = level @ shot.rotation / np.sqrt(dot(level, level) + 0.003)
    wall *= -np.sign(dot(wall, rays)) * (1 - follows[..., 2:])
    stray = 1 - follows.max(axis=2, keepdims=True)
    return pooled((strength * np.dstack([follows, stray, wall[..., ::2]])).astype(np.float32), 2)


def _lines(shot: Shot) -> Singles:
    """The length of the segments that follow each axis, or none."""
    rows, columns = shot.cells
    ends = shot.segments @ shot.camera.T
    ends = ends[..., :2] / np.maximum(ends[..., 2:], 1e-3) * (columns, rows)
    x, y = np.linspace(ends[:, 0], ends[:, 1], _SAMPLES).T
    inside = (x >= 0) & (x < columns) & (y >= 0) & (y < rows)
    slot = (y.astype(int) * columns + x.astype(int)) * 4 + shot.directions[:, None] % 4
    lengths = np.linalg.norm(ends[:, 1] - ends[:, 0], axis=1, keepdims=True) * inside / _SAMPLES
    return np.sqrt(np.bincount(slot[inside], lengths[inside], rows * columns * 4)).reshape(rows, columns, 4)


def _sweeps(shot: Shot) -> Singles:
    """Going either way along one axis, how soon a segment of another is met: a soft orientation map.

    After Lee, Hebert and Kanade (2009): a segment that is swept along a second axis covers a plane.
    """
    rays = (shot.rays(shot.cells).reshape(-1, 3) @ shot.rotation.T).astype(np.float32)
    segments = (shot.segments[:_SEGMENTS] @ shot.rotation.T).astype(np.float32)
    nearness = []
    for axis, way in enumerate(np.eye(3, dtype=np.float32)):
        paths = np.cross(rays, way).T
        outwards = np.sign(rays[:, axis]) if axis < 2 else np.float32(1)
        for other in ((axis + 1) % 3, (axis + 2) % 3):
            starts, stops = segments[shot.directions[:_SEGMENTS] == other].transpose(1, 0, 2)
            planes = np.cross(starts, stops)
            met = (starts @ paths) * (stops @ paths) < 0
            closeness = met * planes[:, axis, None] / np.where(met, planes @ rays.T * outwards + 1e-12, 1)
            nearness += [closeness.max(axis=0, initial=0), -closeness.min(axis=0, initial=0)]
    closeness = np.stack(nearness, axis=-1).reshape(*shot.cells, -1)
    return closeness / (closeness + 8)
