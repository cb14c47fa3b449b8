"""From labelled faces and their shapes to the model that the user gets."""

import math
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..candidates import fit_kinds
from ..fitting import refine
from ..grouping import members_by_label
from ..limits import Limits
from ..model import Model, Primitive
from ..points import by_support, typical_tolerance
from ..reporting import describe, orient
from ..samples import PRECISION, Sample, subset, thinned
from ..selection import BY_PRICE, PRICES
from ..shapes.kinds import FREEDOM, is_proper, residuals, tightest_radius
from ..shapes.shape import PLANE, Shape, shape_in
from .mesh import Mesh, exact_tolerance, sample_of
from .outlines import trim

FREE_FORM = "Nothing found: the faces form only free-form surfaces; a larger tolerance accepts rougher ones"
_MOST_FITTED = 16_000
_LARGEST_SHAPE = 1e4  # in working units
_DEEPEST_CHORD = 0.05  # of the radius, as on a cylinder of ten sides
_LOOSEST_FIT = 0.01  # of the mesh's half width: the RMS error beyond which a region is not that shape


class _Report(NamedTuple):
    primitive: Primitive
    label: int
    area: float


def finish(mesh: Mesh, labels: Ints, shapes: list[Shape], options: dict[str, Any]) -> Model:
    """Refit, limit and report each region. With a `count`, none is too rough."""
    labels, reports = np.ascontiguousarray(labels, np.int32), []
    for label, (shape, faces) in enumerate(zip(shapes, members_by_label(labels, len(shapes)), strict=True)):
        if (area := mesh.areas[faces].sum()) and (primitive := _report(mesh, labels, faces, shape, options)):
            reports.append(_Report(primitive, label, area))
    kept = sorted(reports, key=lambda report: -report.area)
    places = np.full(len(shapes) + 1, -1, np.int32)
    places[[report.label for report in kept]] = np.arange(len(kept))
    model = on_input_faces(mesh, [report.primitive for report in kept], places[labels])
    model.noise = float(np.median([primitive.rms_error for primitive in model.primitives] or [0.0]))
    model.spacing = math.sqrt(2 * np.median(mesh.areas)) * mesh.placement.size
    model.tolerance = options["tolerance"] or typical_tolerance(model.primitives)
    if not model.primitives:
        limited = "Nothing found: all surfaces are outside the limits that were set"
        model.warnings.append(limited if (labels >= 0).any() else FREE_FORM)
    return model


def on_input_faces(mesh: Mesh, primitives: list[Primitive], labels: Ints) -> Model:
    """The model whose labels and supports are those of the input's faces."""
    labels = np.append(labels, -1).astype(np.int32)[mesh.face_of]
    for primitive, support in zip(primitives, np.bincount(labels + 1, minlength=len(primitives) + 1)[1:], strict=True):
        primitive.support = int(support)
    return by_support(primitives, labels)


def distances(shape: Shape, sample: Sample) -> Floats:
    return np.abs(residuals(shape, sample)) / sample[PRECISION]


def is_sound(shape: Shape) -> bool:
    """Fitted to a flat region, a curved shape may swell until its distances are all rounding error."""
    return is_proper(shape) and max(*map(abs, shape.origin), shape.radius, abs(shape.form)) < _LARGEST_SHAPE


def _rms(shape: Shape, sample: Sample) -> float:
    return math.sqrt(np.square(distances(shape, sample)).mean())


def _report(mesh: Mesh, labels: Ints, faces: Ints, proposed: Shape, options: dict[str, Any]) -> Primitive | None:
    scale, sample = mesh.placement.size, sample_of(mesh, faces)
    few = _witnesses(proposed, thinned(sample, _MOST_FITTED), exact_tolerance(mesh))
    tolerance = (options["tolerance"] or 0.0) / scale
    shape = _allowed(_refitted(proposed, few), few, Limits.of(options, scale), tolerance)
    if shape is None:
        return None
    if not _rms(shape, few) < (math.inf if options["count"] else tolerance or _LOOSEST_FIT):
        return None
    primitive, longest_side = described(mesh, labels, faces, shape, sample, few)
    primitive.tolerance = options["tolerance"] or primitive.tolerance
    return primitive if longest_side >= (options["min_size"] or 0) else None


def described(
    mesh: Mesh, labels: Ints, faces: Ints, shape: Shape, sample: Sample, few: Sample
) -> tuple[Primitive, float]:
    """The primitive of a shape that was fitted to a `few` of the faces' vertices, and its longest side."""
    scale, rms, largest = mesh.placement.size, _rms(shape, sample), float(distances(shape, sample).max())
    solid = faces[mesh.areas[faces] > 0]
    voters = solid[:: len(solid) // 16 + 1]
    shape, hole = orient(shape, mesh.centers[voters], mesh.normals[voters])
    trimmed = trim(mesh, labels, faces, shape, sample)
    primitive = describe(trimmed, few, max(_rms(shape, few) / mesh.rounding, 0.5), 0.0, mesh.placement)
    primitive.hole, primitive.rms_error, primitive.max_error = hole, rms * scale, largest * scale
    primitive.tolerance = max(largest, mesh.rounding) * scale
    return primitive, trimmed.longest_side * scale


def _witnesses(shape: Shape, sample: Sample, exact: float) -> Sample:
    """The vertices to fit. Where many lie exactly on a curved shape, the others lie on its chords."""
    errors = distances(shape, sample)
    return subset(sample, errors, exact) if has_chords(shape, errors, exact) else sample


def has_chords(shape: Shape, errors: Floats, exact: float) -> bool:
    if shape.kind == PLANE or not errors.max() < _DEEPEST_CHORD * tightest_radius(shape):
        return False
    return np.count_nonzero(errors <= exact) > 2 * FREEDOM[shape.kind] + len(errors) / 10


def _refitted(shape: Shape, sample: Sample) -> Shape:
    """A robust fit may follow a part of a rough region, so it is kept only if it is closer to the whole."""
    fitted = refine(shape, sample, 4)[0]
    return fitted if is_sound(fitted) and _rms(fitted, sample) < _rms(shape, sample) else shape


def _allowed(shape: Shape, sample: Sample, limits: Limits, tolerance: float) -> Shape | None:
    """The shape, or if it breaks the limits, a plainer one that is within the user's tolerance."""
    if limits.allow(shape):
        return shape
    if not tolerance:
        return None
    rows = fit_kinds(sample, shape)[0]
    plainer = (shape_in(rows, kind) for kind in BY_PRICE if PRICES[kind] < PRICES[shape.kind])
    return next((one for one in plainer if limits.allow(one) and distances(one, sample).max() <= tolerance), None)
