"""The jobs of corrections and reruns. The worker process imports this, so it must not import `bpy`."""

from dataclasses import replace
from typing import Any

import numpy as np

from ... import api
from ...commands import editing
from ...commands.regularize import regularize as regularized
from ...detectors.editing import structure
from ...detectors.editing.revision import renumbered
from ...detectors.editing.structure import Entry
from ...detectors.model import Model
from ...errors import PrimitivaError
from ...formats.capture import Capture
from ...options import COMMON, REGULARIZE, resolve
from ...progress import Progress
from ..work import require_numba


def edit(capture: Capture, model: Model, name: str, calls: list[dict[str, Any]], progress: Progress) -> Model:
    """Call one of `primitiva.editing` with each of these sets of arguments."""
    require_numba()
    edited = model
    for number, arguments in enumerate(calls):
        progress(number / len(calls), "Fitting")
        edited = getattr(editing, name)(edited, capture, **arguments)
    changed = structure.changed_ids(model, edited)
    places = {place for place, one in enumerate(edited.primitives) if one.id in changed}
    dimensions = [one for one in edited.dimensions if one["locked"] or places.isdisjoint(one["members"])]
    edited = replace(edited, dimensions=dimensions)
    locked = places & {member for one in dimensions for member in one["members"]}
    if locked and name != "refit":  # which alone heeds locks
        edited = editing.refit(edited, capture, [edited.primitives[place].id for place in sorted(locked)])
    return _restructured(edited, model, capture, progress)


def regularize(
    capture: Capture, model: Model, round_to: float | None, keeps_relations: bool, progress: Progress
) -> Model:
    require_numba()
    relations = [one for one in model.relations if not one.get("broken")] if keeps_relations else None
    locks = structure.locks_of(model) or None
    result = regularized(model, capture, relations=relations, locks=locks, round_to=round_to, progress=progress)
    result = replace(result, relations=_marked(result.relations, model.relations), alignment=model.alignment)
    return structure.with_group_ids(result, model)


def relate(capture: Capture, model: Model, wanted: Entry, progress: Progress) -> Model:
    """Make a relation, or a lock if it has a `value`, hold. Only what is firmly tied to its members moves."""
    require_numba()
    earlier, is_exact = model, model.options.get("regularize")
    held = [one for one in model.relations if (is_exact or one.get("by_hand")) and not one.get("broken")]
    if "value" in wanted:
        model = replace(model, dimensions=structure.with_lock(model.dimensions, **wanted))
    else:
        held.insert(0, wanted | {"by_hand": True})
    ties = held + [one for one in model.dimensions if one["locked"]]
    places = sorted(structure.tied_to({*wanted["members"]}, ties))
    part = _part(replace(model, relations=held), places)
    locks = structure.locks_of(part) or None
    settled = regularized(part, capture, relations=part.relations, locks=locks, progress=progress)
    relations = _marked(settled.relations, part.relations)
    if sum("by_hand" in one for one in relations) < sum("by_hand" in one for one in part.relations):
        raise PrimitivaError("Cannot add this: it contradicts a lock or another relation")
    settled = renumbered(replace(settled, relations=relations), [*places])
    moved = dict(zip(places, settled.primitives, strict=True))
    loose = [one for one in model.relations if one not in held or moved.keys().isdisjoint(one["members"])]
    model = replace(
        model,
        primitives=[moved.get(place, one) for place, one in enumerate(model.primitives)],
        relations=settled.relations + loose,
        dimensions=settled.dimensions + [one for one in model.dimensions if moved.keys().isdisjoint(one["members"])],
    )
    return _restructured(model, earlier, capture, progress)


def carry_over(capture: Capture, earlier: Model, kept: list[int], fresh: Model, progress: Progress) -> Model:
    require_numba()
    progress(1.0, "Keeping edits")
    return structure.with_group_ids(editing.carried_over(earlier, kept, fresh, capture), earlier)


def _part(model: Model, places: list[int]) -> Model:
    """Only these primitives."""
    new = {place: number for number, place in enumerate(places)}
    table = [new.get(place) for place in range(len(model.primitives))]
    labels = np.array([-1 if one is None else one for one in (*table, None)], np.int32).take(model.labels)
    return replace(renumbered(model, table), primitives=[model.primitives[place] for place in places], labels=labels)


def _marked(relations: list[Entry], given: list[Entry]) -> list[Entry]:
    """Those that the user asked for come first, and say so."""
    asked = {(one["kind"], *one["members"]) for one in given if one.get("by_hand")}
    marked = [one | {"by_hand": True} if (one["kind"], *one["members"]) in asked else one for one in relations]
    return sorted(marked, key=lambda one: "by_hand" not in one)


def _restructured(model: Model, earlier: Model, capture: Capture, progress: Progress) -> Model:
    """A primitive that has changed may now be a side of a box, or no longer parallel to its neighbour."""
    settings = resolve(REGULARIZE + COMMON, {}) | {"regularize": False}
    found = api.with_structure(replace(model, relations=[], groups=[]), capture, settings, progress)
    return structure.with_group_ids(structure.renewed(model, found, structure.changed_ids(earlier, model)), earlier)
