"""One B-spline surface for a free-form face that is a smooth height field over some plane."""

import numpy as np
from OCP.collections import Array1_double, Array1_int, Array2_gp_Pnt
from OCP.Geom import Geom_BSplineSurface
from OCP.gp import gp_Pnt
from scipy.interpolate import BSpline
from scipy.optimize import nnls

from ...detectors.arrays import Floats
from ...proxies.solids.measures import area_vectors, principal_axes
from .space import unit

_DEGREE = 3
_SPANS = (1, 3, 7)
_STEEPEST = 0.1  # a cosine
_MARGIN = 0.03  # of the face's width, by which the surface is wider
_STIFFNESS = 1e-4  # only to carry the surface on where there are no samples
_SAMPLES = 2000
_FEWEST_FACETS = 3


def patch_for(corners: Floats, tolerance: float) -> Geom_BSplineSurface | None:
    """The simplest surface that keeps within the tolerance of (m, 3, 3) triangles, and faces as they do."""
    normals = unit(area_vectors(corners))
    if len(corners) < _FEWEST_FACETS or (normals @ (up := _steadiest(normals))).min() < _STEEPEST:
        return None
    origin = corners.mean(axis=(0, 1))
    spread = (corners.reshape(-1, 3) - origin) @ (np.eye(3) - np.outer(up, up))
    side = principal_axes(spread)[-1]
    frame = np.array([side, np.cross(up, side), up])
    x, y, z = frame @ (_samples(corners) - origin).T
    for spans in _SPANS:
        (along_x, knots_x), (along_y, knots_y) = _basis(x, spans), _basis(y, spans)
        terms = (along_x[:, :, None] * along_y[:, None]).reshape(len(z), -1)
        heights = np.linalg.solve(terms.T @ terms + _STIFFNESS * _bending(spans + _DEGREE), terms.T @ z)
        if np.abs(terms @ heights - z).max() < tolerance:
            places = np.meshgrid(_greville(knots_x), _greville(knots_y), indexing="ij")
            poles = origin + np.dstack([*places, heights.reshape(places[0].shape)]) @ frame
            return _surface(poles, knots_x, knots_y)
    return None


def _steadiest(normals: Floats) -> Floats:
    """The direction whose widest angle to a normal is least: that of the nearest point of their hull."""
    weights = nnls(np.vstack([normals.T, np.ones(len(normals))]), np.array([0, 0, 0, 1.0]))[0]
    return unit(weights @ normals)


def _samples(corners: Floats) -> Floats:
    """A lattice on each triangle, with its corners and sides."""
    steps = max(2, int(np.sqrt(2 * _SAMPLES / len(corners))))
    shares = [(a, b, steps - a - b) for a in range(steps + 1) for b in range(steps + 1 - a)]
    return (np.divide(shares, steps) @ corners).reshape(-1, 3)


def _basis(values: Floats, spans: int) -> tuple[Floats, Floats]:
    margin = _MARGIN * np.ptp(values)
    knots = np.pad(np.linspace(values.min() - margin, values.max() + margin, spans + 1), _DEGREE, mode="edge")
    return BSpline.design_matrix(values, knots, _DEGREE).toarray(), knots


def _bending(count: int) -> Floats:
    curvature = np.diff(np.eye(count), 2, axis=0)
    energy, same = curvature.T @ curvature, np.eye(count)
    return np.add(np.kron(energy, same), np.kron(same, energy), dtype=float)


def _greville(knots: Floats) -> Floats:
    """The poles at which a coordinate equals the parameter."""
    return np.convolve(knots[1:-1], np.ones(_DEGREE) / _DEGREE, "valid")


def _surface(poles: Floats, *knots: Floats) -> Geom_BSplineSurface:
    net = Array2_gp_Pnt(1, poles.shape[0], 1, poles.shape[1])
    for i, j in np.ndindex(poles.shape[:2]):
        net.SetValue(i + 1, j + 1, gp_Pnt(*poles[i, j]))
    values, counts = zip(*(np.unique(own, return_counts=True) for own in knots), strict=True)
    arrays = [*(_array(Array1_double, own) for own in values), *(_array(Array1_int, own) for own in counts)]
    return Geom_BSplineSurface(net, *arrays, _DEGREE, _DEGREE)


def _array(kind: type, values: np.ndarray) -> object:
    array = kind(1, len(values))
    for index, value in enumerate(values.tolist(), 1):
        array.SetValue(index, value)
    return array
