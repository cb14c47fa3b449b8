"""From a region in working coordinates to the primitive that the user gets."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ..options import KINDS
from .arrays import Floats, Ints
from .extents import Trimmed, trim
from .fitting import BIWEIGHT_LIMIT, normal_equations, refine
from .flooding import draw
from .model import Extent, Primitive
from .regions import Region, Segmentation
from .samples import Sample, mean_noise
from .selection import NO_KIND
from .shapes.kinds import FREE, MODULES, is_proper, normal, residuals
from .shapes.shape import CONE, CYLINDER, PLANE, SPHERE, Parameters, Shape, stepped
from .survey import coherence
from .vectors import dot
from .working import Placement

Outward = Callable[[Ints], Floats]  # for working points: a direction out of the material

_MOST_FITTED = 10_000
_SANDWICH = 1.1  # the variance of Tukey's estimate over what its weighted equations suggest
_NUDGE = 1e-3  # of a standard error: small enough for every parameter to follow linearly


def report(
    segmentation: Segmentation, region: Region, members: Ints, placement: Placement, outward: Outward | None
) -> tuple[Primitive, float]:
    """Fit the region to all its points for the last time. Returns it without its tallies, and its longest side."""
    cloud = segmentation.cloud
    if region.witnesses is not None:
        members = region.witnesses
    sample = (
        draw(cloud, members, _MOST_FITTED) if region.settled else segmentation.sample(region, members, _MOST_FITTED)
    )
    shape, scatter = refine(region.shape, sample, 1)
    region.shape = shape if is_proper(shape) else region.shape
    return described(segmentation, region, members, sample, scatter, placement, outward)


def described(
    segmentation: Segmentation,
    region: Region,
    members: Ints,
    sample: Sample,
    scatter: float,
    placement: Placement,
    outward: Outward | None,
) -> tuple[Primitive, float]:
    """`report`, for a region whose shape is final and has this scatter about the sample."""
    cloud, shape = segmentation.cloud, region.shape
    voters = members[:: len(members) // 32 + 1]
    shape, hole = orient(shape, cloud.points[voters], outward(voters) if outward else None)
    trimmed = trim(cloud, shape, segmentation.clear(members))
    region.shape = trimmed.shape
    shared = coherence(cloud, shape, members) if segmentation.trust.warp else 0.0
    primitive = describe(trimmed, sample, scatter, shared, placement)
    primitive.support, primitive.hole = len(members), hole
    primitive.runner_up = None if region.runner_up in (NO_KIND, shape.kind) else KINDS[region.runner_up]
    return primitive, trimmed.longest_side * placement.size


def orient(shape: Shape, points: Floats, outward: Floats | None) -> tuple[Shape, bool | None]:
    """The shape, with a plane's normal out of the material, and whether it is a hole, where these are known."""
    facing = 0 if outward is None else _facing(shape, points, outward)
    if shape.kind == PLANE and (facing or max(shape.axis, key=abs)) < 0:
        shape = shape._replace(axis=(-shape.axis[0], -shape.axis[1], -shape.axis[2]))
    return shape, facing < 0 if facing and shape.kind != PLANE else None


def describe(trimmed: Trimmed, sample: Sample, scatter: float, shared: float, placement: Placement) -> Primitive:
    """The parameters, extent and standard errors of a shape that was fitted to the sample."""
    return Primitive(
        id=0,
        kind=KINDS[trimmed.shape.kind],
        parameters={name: np.asarray(value).tolist() for name, value in _parameters(trimmed.shape, placement).items()},
        extent=_extent(trimmed, placement),
        support=0,
        standard_errors=_standard_errors(trimmed.shape, sample, scatter, shared, placement),
    )


def _facing(shape: Shape, points: Floats, outward: Floats) -> int:
    """1 if the shape's normals point out of the material, -1 if into it, and 0 if the evidence is split."""
    votes = np.sign(
        [dot(normal(shape, point), out) for point, out in zip(points.tolist(), outward.tolist(), strict=True)]
    )
    agreement = np.nan_to_num(votes).mean()
    return int(np.sign(agreement)) if abs(agreement) > 0.7 else 0


def placed(shape: Shape, placement: Placement) -> Shape:
    """The shape in the input's coordinates."""
    x, y, z, size = placement
    origin = x + size * shape.origin[0], y + size * shape.origin[1], z + size * shape.origin[2]
    form = shape.form * (1 if shape.kind == CONE else size)
    return Shape(origin, shape.axis, size * shape.radius, form, shape.kind, shape.side, size * shape.depth)


def _parameters(shape: Shape, placement: Placement) -> Parameters:
    return MODULES[shape.kind].parameters(placed(shape, placement))


def _extent(trimmed: Trimmed, placement: Placement) -> Extent:
    kind = trimmed.shape.kind
    scale = placement.size if kind == PLANE else 1.0, placement.size if kind in (PLANE, CYLINDER, CONE) else 1.0
    origin = np.array(placed(trimmed.shape, placement).origin)
    return Extent(
        origin.tolist(), np.array(trimmed.frame).tolist(), [(loop * scale).tolist() for loop in trimmed.loops]
    )


def _standard_errors(
    shape: Shape, sample: Sample, scatter: float, shared: float, placement: Placement
) -> dict[str, float]:
    """Move the shape along each principal direction of its uncertainty, and see how far each parameter goes.

    The `shared` part of the variance is warp, which a surface has only a few independent stretches of.
    """
    equations = normal_equations(shape, sample, shape.origin, residuals(shape, sample), BIWEIGHT_LIMIT * scatter)
    free = np.flatnonzero(FREE[shape.kind])
    stiffness, directions = np.linalg.eigh(equations[free][:, free])
    variance = _SANDWICH * scatter**2 * (1 + max(shared, 0.0) * sample.shape[1] / 8)
    steps = np.zeros((len(free), len(equations) - 1))
    steps[:, free] = directions.T * np.sqrt(variance / np.maximum(stiffness, 1e-14 * stiffness[-1] + 1e-30))[:, None]
    local = Placement(0.0, 0.0, 0.0, placement.size)
    base, *moved = (
        _parameters(one, local) for one in (shape, *(stepped(shape, step, shape.origin) for step in _NUDGE * steps))
    )
    errors = {name: math.hypot(*[_apart(one[name], value) for one in moved]) / _NUDGE for name, value in base.items()}
    for name in errors.keys() & {"radius", "minor_radius"}:  # noise along a tight curve takes points outside it
        swelling = (scatter * mean_noise(sample) * placement.size) ** 2 / base[name]
        errors[name] = math.hypot(errors[name], swelling if shape.kind == SPHERE else swelling / 2)
    return errors


def _apart(a: Any, b: Any) -> float:
    """The distance between two numbers, vectors or frames."""
    if not isinstance(a, tuple):
        return float(abs(a - b))
    return math.hypot(*map(_apart, a, b)) if isinstance(a[0], tuple) else math.dist(a, b)
