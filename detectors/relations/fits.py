"""A model's primitives as arrays about their middle, each with how well its surface is known."""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np

from ...options import KINDS
from ..arrays import Floats, Ints
from ..compiled import kernel
from ..fitting import normal_equations
from ..model import Model, Primitive
from ..samples import PRECISION, ROWS
from ..shapes.kinds import FREE
from ..shapes.shape import CONE, CYLINDER, ELLIPSOID, PLANE, SPHERE, STEP_SIZE, TORUS, load
from ..working import Placement

# The columns of a shape's row, and the parts of a step
ORIGIN, AXIS, RADIUS, FORM, KIND, SIDE, DEPTH = slice(0, 3), slice(3, 6), 6, 7, 8, slice(9, 12), 12
SHIFT, TILT, GROWTH, FORM_CHANGE = slice(0, 3), slice(3, 5), slice(5, 6), slice(6, 7)

GRID = np.linspace(0, 1, 9)  # where a patch is sampled, along each of its coordinates
_TRAPEZOID = np.convolve(np.ones(len(GRID) - 1), [0.5, 0.5]) / (len(GRID) - 1)
_FREE = np.array(FREE)
_BIAS = 0.04  # of a fit's scatter: what edges and uneven noise add to its error, however many points it has
_CHAMFER = 1.5  # most cones are narrow, and the points of their borders lean them the way that they already lean
ROUNDING_RANGE = 2e-7, 1e-5  # of the model's size: scatter in this range is rounding, which does not average out


@dataclass
class Fits:
    """Lengths are in working units, in which the model is about 2 across."""

    placement: Placement
    shapes: Floats  # a row for each; its origin, axis and side are the frame of its extent
    bounds: Floats  # (n, 2, 2): the ranges of u and v
    grids: Floats  # (n, 3, m): points all over those ranges, in the shape's own frame
    middles: Floats  # the centroids of the grids
    areas: Floats
    scatters: Floats  # the RMS errors
    stated: Floats  # what the standard errors alone say of the doubts
    doubts: Floats  # how far each surface may be from the true one, as an RMS distance
    roots: Floats  # (n, STEP_SIZE, STEP_SIZE): the columns are independent steps of one standard deviation
    gaps: Floats  # how far from its extent a surface may still go on

    @cached_property
    def kinds(self) -> Ints:
        return self.shapes[:, KIND].astype(np.int32)

    @cached_property
    def frames(self) -> Floats:
        return frames_of(self.shapes)

    @cached_property
    def tubes(self) -> Floats:
        """The radius of a sphere, a cylinder or a torus's tube."""
        return np.where(self.kinds == TORUS, self.shapes[:, FORM], self.shapes[:, RADIUS])

    @cached_property
    def _variances(self) -> Floats:
        return np.square(self.roots).sum(axis=2)

    def errors(self, part: slice) -> Floats:
        """The standard deviation of a part of each shape's step."""
        return np.sqrt(self._variances[:, part].sum(axis=1))

    def of_kinds(self, *kinds: int) -> Ints:
        return (sum(1 << kind for kind in kinds) >> self.kinds & 1).nonzero()[0]


def frames_of(shapes: Floats) -> Floats:
    """(n, 3, 3): rows x, y and z."""
    x, z = shapes[:, SIDE], shapes[:, AXIS]
    return np.stack([x, z[:, [1, 2, 0]] * x[:, [2, 0, 1]] - z[:, [2, 0, 1]] * x[:, [1, 2, 0]], z], axis=1)


def fits_of(model: Model, is_mesh: bool) -> Fits:
    """Everything comes from the result format, so a saved result serves as well as a new one."""
    shapes = np.array([_row(one) for one in model.primitives])
    kinds, bounds = shapes[:, KIND].astype(np.int32), _bounds(model.primitives)
    grids, weights = _grids(shapes, kinds, bounds)
    places = frames_of(shapes).transpose(0, 2, 1) @ grids + shapes[:, ORIGIN, None]
    middle = places.mean(axis=(0, 2))
    places -= middle[:, None]
    size = math.sqrt(np.einsum("nkm,nkm->nm", places, places).max()) or 1.0
    shapes[:, ORIGIN] -= middle
    shapes[:, [0, 1, 2, RADIUS, DEPTH]] /= size
    shapes[kinds != CONE, FORM] /= size
    areas = weights.sum(axis=1)
    places, weights = places / size, weights / areas[:, None]
    roots, middles = _unit_roots(shapes, kinds, places, weights), (places @ weights[:, :, None])[:, :, 0]

    scatters, tolerances, supports, errors = np.array([_figures(one) for one in model.primitives]).T
    scatters, areas, is_ball = scatters / size, areas / size**2, (kinds == SPHERE) | (kinds == ELLIPSOID)
    variances = np.square(roots).sum(axis=2)
    spreads = np.where(is_ball, variances[:, SHIFT].sum(axis=1) * size**2, variances[:, TILT].sum(axis=1))
    stated = errors / np.sqrt(spreads)
    doubts = np.hypot(stated, np.maximum(_BIAS * scatters, scatters.clip(*ROUNDING_RANGE)))
    gaps = 3 * np.minimum(np.sqrt(areas / supports.clip(1)), 3 * model.spacing / size or np.inf)
    if is_mesh:  # whose faces meet, however large they are
        gaps = np.minimum(gaps, 30 * scatters + 1e-3)
    doubts[kinds == CONE] *= _CHAMFER
    roots *= doubts[:, None, None]
    placement, gaps = Placement._make([*middle.tolist(), size]), gaps + tolerances / size
    return Fits(placement, shapes, bounds, grids / size, middles, areas, scatters, stated, doubts, roots, gaps)


def _row(primitive: Primitive) -> list[float]:
    given, (side, _, axis), origin = primitive.parameters, primitive.extent.axes, primitive.extent.origin
    radius, form, depth = given.get("radius", given.get("major_radius", 0.0)), given.get("minor_radius", 0.0), 0.0
    if primitive.kind == "cone":
        form = math.tan(given["half_angle"])
        radius = form * math.dist(origin, given["apex"])
    elif primitive.kind == "ellipsoid":
        radius, form, depth = given["radii"]
    return [*origin, *axis, radius, form, float(KINDS.index(primitive.kind)), *side, depth]


def _figures(primitive: Primitive) -> tuple[float, float, float, float]:
    errors = primitive.standard_errors
    error = errors.get("normal", errors.get("axis", errors.get("center", 0.0)))
    return primitive.rms_error, primitive.tolerance, primitive.support, error


def _bounds(primitives: list[Primitive]) -> Floats:
    """As `Extent.bounds`, for all at once."""
    loops = [primitive.extent.loops for primitive in primitives]
    starts = np.cumsum([0] + [sum(map(len, own)) for own in loops[:-1]])
    corners = np.fromiter(chain.from_iterable(chain.from_iterable(chain.from_iterable(loops))), float).reshape(-1, 2)
    return np.stack([np.minimum.reduceat(corners, starts), np.maximum.reduceat(corners, starts)], axis=2)


def _grids(shapes: Floats, kinds: Ints, bounds: Floats) -> tuple[Floats, Floats]:
    """Points of each patch in its own frame, and the area that each stands for."""
    spans = bounds[:, :, 1] - bounds[:, :, 0]
    u, v = (bounds[:, :, :1] + spans[:, :, None] * GRID).transpose(1, 0, 2)
    kind, radius, form, depth = kinds[:, None], shapes[:, RADIUS, None], shapes[:, FORM, None], shapes[:, DEPTH, None]
    is_flat, is_ruled, is_ring = kind == PLANE, (kind == CYLINDER) | (kind == CONE), kind == TORUS
    tube, is_stretched = np.where(is_ring, form, radius), kind == ELLIPSOID
    reach = np.where(is_ruled, radius + form * v, is_ring * radius + tube * np.cos(v))
    height = np.where(is_ruled, v, np.where(is_stretched, depth, tube) * np.sin(v))
    across = np.where(is_stretched, form * np.cos(v), reach)
    grids = np.empty((len(shapes), 3, len(GRID), len(GRID)))
    grids[:, 0] = np.where(is_flat, u, np.cos(u))[:, :, None] * np.where(is_flat, 1, reach)[:, None]
    grids[:, 1] = np.where(is_flat, 1, np.sin(u))[:, :, None] * np.where(is_flat, v, across)[:, None]
    grids[:, 2] = height[:, None]
    density = np.where(is_flat, 1, np.abs(reach) * np.where(is_ruled, np.hypot(1, form), tube))
    weights = _TRAPEZOID[:, None] * (density * _TRAPEZOID * spans.prod(axis=1)[:, None] + 1e-150)[:, None]
    return grids.reshape(len(shapes), 3, -1), weights.reshape(len(shapes), -1)


def _unit_roots(shapes: Floats, kinds: Ints, places: Floats, weights: Floats) -> Floats:
    """Independent steps that each move a patch by an RMS distance of 1."""
    samples = np.zeros((len(shapes), ROWS, weights.shape[1]))
    samples[:, :3], samples[:, PRECISION] = places, np.sqrt(weights)
    stiffness = np.zeros((len(shapes), STEP_SIZE, STEP_SIZE))
    _fill_stiffness(shapes, samples, np.zeros(weights.shape[1]), stiffness)
    return inverse_roots(stiffness, kinds)


def inverse_roots(stiffness: Floats, kinds: Ints) -> Floats:
    """For each set of normal equations, independent steps that each add 1 to its sum of squares."""
    stiffness, free = stiffness.copy(), _FREE[kinds]
    diagonals = np.einsum("nii->ni", stiffness)
    diagonals += 1e-12 * diagonals + 1e-14 + (1 - free)
    return np.linalg.inv(np.linalg.cholesky(stiffness)).transpose(0, 2, 1) * free[:, :, None]


@kernel
def _fill_stiffness(shapes: Floats, samples: Floats, zeros: Floats, stiffness: Floats) -> None:
    for i in range(len(shapes)):
        shape = load(shapes, i)
        equations = normal_equations(shape, samples[i], shape.origin, zeros, 1.0)
        for a in range(len(equations) - 1):
            for b in range(len(equations) - 1):
                stiffness[i, a, b] = equations[a, b]
