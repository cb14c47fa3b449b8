"""The edits that fit surfaces. Each takes primitives by their places, and returns a new model."""

import math
from dataclasses import replace

import numpy as np

from ...errors import PrimitivaError
from ...options import KINDS
from ..arrays import Flags, Ints
from ..model import Model, Primitive
from ..selection import NO_KIND
from ..shapes.kinds import residuals
from ..shapes.shape import CONE, Shape, slid
from ..shapes.surface import shape_of
from ..working import Placement, to_working
from .halving import halves
from .patches import MOST_FITTED, Patch, patch_of
from .revision import Revision
from .solving import Fit, best_start, everything, fit_all, fit_most, refitted, refitted_but_for, spread
from .source import Source, rows_where

_NIBBLE, _CRUMBS = 0.02, 0.1  # of a primitive's rows: a loss that leaves its extent as it is; a rest not worth keeping
_MOST_TRIMMED = 50_000  # points; an outline has no finer detail than these show
_HELD = {  # the parts of a step that would change a dimension
    "radius": [5],
    "major_radius": [5],
    "minor_radius": [6],
    "half_angle": [6],
    "angle": [3, 4],
    "distance": [2, 3, 4],
}


def fit(model: Model, source: Source, rows: Ints, kind: int | None) -> Model:
    primitive, rows = fitted(source, rows, kind)
    if not model.tolerance:  # nothing has been measured before
        model = replace(model, noise=primitive.rms_error, tolerance=primitive.tolerance)
    return with_primitive(model, source, primitive, rows)


def fitted(source: Source, rows: Ints, kind: int | None) -> tuple[Primitive, Ints]:
    """The primitive that most of the rows lie on, and those that do."""
    patch = patch_of(source, rows)
    found, chosen = fit_most(patch, kind)
    return _described(patch, found, chosen), patch.rows[chosen]


def with_primitive(model: Model, source: Source, primitive: Primitive, rows: Ints) -> Model:
    """With a new primitive, which takes these rows from any others."""
    revision = Revision(model)
    revision.add(primitive, rows)
    settle_losses(revision, source, model.labels[rows])
    return revision.finished()


def settle_losses(revision: Revision, source: Source, lost: Ints) -> None:
    """Trim each primitive to the rows that it has left. `lost` has the former label of each row that was taken."""
    losses = np.bincount(lost[lost >= 0])
    for place in np.flatnonzero(losses).tolist():
        if not (loser := revision.primitives[place]):
            continue
        if losses[place] < _NIBBLE * loser.support:
            revision.primitives[place] = replace(loser, support=loser.support - int(losses[place]))
        elif losses[place] < (1 - _CRUMBS) * loser.support and (rest := _trimmed(loser, source, revision, place)):
            revision.put(place, rest)
        else:
            revision.remove(place)


def _trimmed(primitive: Primitive, source: Source, revision: Revision, place: int) -> Primitive | None:
    rows = rows_where(revision.labels == place)
    if source.faces is None and len(rows) > _MOST_TRIMMED:
        rows = np.random.default_rng(0).choice(rows, _MOST_TRIMMED)
    try:
        patch = patch_of(source, rows)
        shape, sample = shape_at(patch.placement, primitive), patch.sample(everything(patch), MOST_FITTED)
    except PrimitivaError:  # too little is left
        return None
    return _like(primitive, patch.describe(shape, spread(residuals(shape, sample), sample), everything(patch)))


def retype(model: Model, source: Source, place: int, kind: int | None) -> Model:
    revision = Revision(model)
    revision.put(place, whole(source, _rows(model, place), kind))
    return revision.finished()


def merge(model: Model, source: Source, places: list[int], kind: int | None) -> Model:
    revision, rows = Revision(model), np.sort(np.concatenate([_rows(model, place) for place in places]))
    largest, *others = sorted(places, key=lambda place: -model.primitives[place].support)
    revision.labels[rows] = largest
    revision.put(largest, whole(source, rows, kind))
    for place in others:
        revision.remove(place)
    return revision.finished()


def split(model: Model, source: Source, place: int) -> Model:
    revision, patch = Revision(model), patch_of(source, _rows(model, place))
    if len(patch.rows) < 2:
        raise PrimitivaError(f"Cannot split primitive {model.primitives[place].id}: it is a single face")
    first = halves(patch, source.corners(patch.rows).mean(axis=1))
    smaller, larger = sorted((patch.rows[first], patch.rows[~first]), key=len)
    revision.add(whole(source, smaller, None), smaller)
    revision.put(place, whole(source, larger, None))
    return revision.finished()


def refit(model: Model, source: Source, places: list[int]) -> Model:
    revision = Revision(model)
    for place in places:
        locks = {one["kind"]: one["value"] for one in model.dimensions if one.get("locked") and place in one["members"]}
        revision.put(place, _refitted(model.primitives[place], patch_of(source, _rows(model, place)), locks))
    still_true = [one for one in model.dimensions if one.get("locked") or {*places}.isdisjoint(one["members"])]
    revision.model = replace(model, dimensions=still_true)
    return revision.finished()


def _refitted(primitive: Primitive, patch: Patch, locks: dict[str, float]) -> Primitive:
    """It may have been moved far off its points, so a new fit competes with it as the start."""
    sample, shape = patch.sample(everything(patch), MOST_FITTED), shape_at(patch.placement, primitive)
    if not locks.keys() & {"angle", "distance"}:
        shape = best_start(patch, [refitted(shape, sample).shape, fit_all(patch, shape.kind).shape])
    for name in locks.keys() & {"radius", "major_radius"}:
        shape = shape._replace(radius=locks[name] / patch.placement.size)
    if "minor_radius" in locks:
        shape = shape._replace(form=locks["minor_radius"] / patch.placement.size)
    if "half_angle" in locks:
        shape = shape._replace(form=math.copysign(math.tan(locks["half_angle"]), shape.form))
    found = refitted_but_for([part for name in locks for part in _HELD[name]], shape, sample)
    new = _like(primitive, _described(patch, found, everything(patch)))
    new.parameters |= {name: value for name, value in locks.items() if name in new.parameters}
    return new


def _like(old: Primitive, new: Primitive) -> Primitive:
    """Facing the way that the old one does, which a patch alone may not know."""
    new.hole, new.runner_up = old.hole if new.hole is None else new.hole, old.runner_up
    if new.kind == "plane" and np.dot(new.parameters["normal"], old.parameters["normal"]) < 0:
        axes = np.multiply(new.extent.axes, [[1], [-1], [-1]]).tolist()
        loops = [[[u, -v] for u, v in reversed(loop)] for loop in new.extent.loops]
        new.parameters["normal"], new.extent = axes[2], replace(new.extent, axes=axes, loops=loops)
    return new


def _rows(model: Model, place: int) -> Ints:
    if not len(rows := rows_where(model.labels == place)):
        raise PrimitivaError(f"Primitive {model.primitives[place].id} has no points or faces of its own")
    return rows


def whole(source: Source, rows: Ints, kind: int | None) -> Primitive:
    patch = patch_of(source, rows)
    return _described(patch, fit_all(patch, kind), everything(patch))


def _described(patch: Patch, found: Fit, chosen: Flags) -> Primitive:
    primitive = patch.describe(found.shape, found.scatter, chosen)
    primitive.runner_up = None if found.runner_up in (NO_KIND, found.shape.kind) else KINDS[found.runner_up]
    return primitive


def shape_at(placement: Placement, primitive: Primitive) -> Shape:
    """The primitive's shape in these working coordinates."""
    shape = shape_of(primitive.kind, primitive.parameters)
    if shape.kind == CONE:
        shape = slid(shape, math.dist(shape.origin, primitive.extent.origin))
    return unplaced(shape, placement)


def unplaced(shape: Shape, placement: Placement) -> Shape:
    """The inverse of `placed`."""
    form = shape.form / (1 if shape.kind == CONE else placement.size)
    radius, depth = shape.radius / placement.size, shape.depth / placement.size
    return shape._replace(origin=to_working(placement, shape.origin), radius=radius, form=form, depth=depth)
