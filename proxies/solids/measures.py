"""Areas of triangles, and the axes of points. Needs numpy only."""

import numpy as np

from ...detectors.arrays import Floats


def area_vectors(corners: Floats) -> Floats:
    """For (m, 3, 3) corners of triangles, their normals times their areas."""
    return np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]) / 2


def areas(corners: Floats) -> Floats:
    return np.linalg.norm(area_vectors(corners), axis=1)


def principal_axes(points: Floats) -> Floats:
    """Rows, from the direction in which the points spread least to that in which they spread most."""
    return np.linalg.eigh(np.cov(points.T))[1].T


def fitted_plane(points: Floats) -> tuple[Floats, Floats, float]:
    """A point and a normal of the least-squares plane, and the points' RMS distance from it."""
    normal = principal_axes(points)[0]
    return points.mean(axis=0), normal, float(np.std(points @ normal))
