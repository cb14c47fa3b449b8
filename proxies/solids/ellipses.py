"""Recognise the ellipse in which a plane cuts a cylinder or a cone."""

from typing import NamedTuple

import numpy as np

from ...detectors.arrays import Floats

_EXACT = 1e-6  # of the curve's size
_LEAST_POINTS = 8  # any five lie on a conic
_LARGEST = 100  # sizes of the curve: a flatter arc does not determine its ellipse


class Ellipse(NamedTuple):
    center: Floats
    axis: Floats  # about which the points run anticlockwise
    major: Floats  # the direction of the longer radius
    radii: tuple[float, float]  # the longer first


def ellipse_through(points: Floats) -> Ellipse | None:
    """The ellipse that (n, 3) points follow, if they all lie on one."""
    if len(points) < _LEAST_POINTS:
        return None
    middle, size = points.mean(axis=0), np.ptp(points, axis=0).max()
    frame = np.linalg.svd(points - middle, full_matrices=False)[2]
    x, y, z = frame @ (points - middle).T / size
    a, b, c, d, e = np.linalg.lstsq(np.column_stack([x * x, x * y, y * y, x, y]), np.ones(len(x)), rcond=None)[0]
    form = np.array([[a, b / 2], [b / 2, c]])
    values, directions = np.linalg.eigh(form)
    if values[0] <= 0 or np.abs(z).max() > _EXACT:
        return None
    center = np.linalg.solve(form, [-d / 2, -e / 2])
    radii = np.sqrt((1 + center @ form @ center) / values)
    reach = np.linalg.norm((np.column_stack([x, y]) - center) @ directions / radii, axis=1)
    if radii[0] > _LARGEST or np.abs(reach - 1).max() * radii[0] > _EXACT:
        return None
    turning = np.cross(points[:-1] - middle, points[1:] - middle).sum(axis=0)
    axis = frame[2] * np.sign(turning @ frame[2])
    return Ellipse(middle + size * center @ frame[:2], axis, directions[:, 0] @ frame[:2], tuple(size * radii))
