"""Refitting all of a model's primitives together, so that their relations hold exactly."""

from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np

from ...errors import PrimitivaError
from ...options import DETECT, resolve
from ...progress import Progress
from ..arrays import Floats, Ints
from ..inspection.distances import points_of
from ..limits import Limits
from ..model import Model, Primitive
from . import finding, refitting
from .dimensions import Values, described, dimensions_of, round_off
from .finding import Relation
from .fits import ROUNDING_RANGE, Fits, fits_of
from .forms import form_errors
from .links import LOCKED, links_of, relations_of
from .mirrors import mirrors
from .requests import checked_locks, checked_relations
from .restating import distances_from, restated, with_errors, with_nodes
from .settling import Settlement
from .spacing import equal_spacings
from .witnesses import Judge, Witnesses

_MOST_GROWTH = 1.25  # of an RMS error
_MOST_ROUNDINGS = 5.0  # for a fit that is exact but for rounding
_OURS = "Regularizing: "  # starts the warnings that a later run replaces
_NAMED = 8  # primitives in a warning


def regularized(
    model: Model, points: Floats, faces: Ints | None, given: Any, options: dict[str, Any], progress: Progress
) -> Model:
    """With the relations that are `given`, or with those that the data supports if that is None."""
    if not model.primitives:
        if options["locks"] or given:
            raise PrimitivaError("There are no primitives to lock or relate")
        return model
    progress(0.0, "Finding relations")
    is_mesh, owned = faces is not None, points_of(model, points, faces)
    fits = fits_of(model, is_mesh)
    locks = checked_locks(options["locks"] or (), fits)
    given = None if given is None else checked_relations(given, fits)
    own = refitting.own_fits(fits, owned, Limits.of(resolve(DETECT, {}) | model.options, fits.placement.size))
    free = _measured(restated(model.primitives, own, fits.placement), owned)
    fits = fits_of(replace(model, primitives=free), is_mesh)
    witnesses = Witnesses(owned, fits.placement)
    judge = witnesses.judge(_limits(fits, witnesses)) if given is None else None

    progress(0.3, "Regularizing")
    wanted = [*finding.find(fits), *equal_spacings(fits), *mirrors(fits)] if given is None else given
    settlement = _settled(fits, wanted, judge)
    if not is_mesh:
        settled = settlement.shapes[: len(free)]
        fits = refitting.sharpened(fits, settled, restated(free, settled, fits.placement), owned, judge)
        settlement = _settled(fits, _relations(settlement), judge)
    if locks:
        settlement = _locked(fits, _relations(settlement), locks)

    progress(0.8, "Measuring")
    relations = _relations(settlement)
    dimensions = list(dict.fromkeys([*dimensions_of(fits, relations), *locks]))
    unlocked = [one for one in dimensions if one not in locks and options["round_to"]]
    snapped = round_off(
        settlement, witnesses, unlocked, options["round_to"] or 0, np.array([one.tolerance for one in free])
    )
    entries = described(settlement, dimensions, snapped, locks)
    primitives = _measured(_with_sizes(restated(free, settlement.shapes, fits.placement), entries), owned)
    warnings = _warnings(given or [], relations, len(unlocked) - len(snapped), primitives)
    return replace(
        model,
        primitives=primitives,
        relations=_relations(settlement),
        dimensions=entries + form_errors(free, owned, is_mesh),
        warnings=[one for one in model.warnings if not one.startswith(_OURS)] + warnings,
        alignment=None,
        tree=with_nodes(model.tree, primitives),
    )


def _limits(fits: Fits, witnesses: Witnesses) -> Floats:
    """The RMS error that each fit may reach for the sake of a relation that nobody asked for."""
    rounding = np.maximum(fits.scatters, np.median(fits.scatters)).clip(*ROUNDING_RANGE)
    return np.maximum(_MOST_GROWTH * witnesses.errors(fits.shapes), _MOST_ROUNDINGS * rounding)


def _settled(fits: Fits, relations: list[Relation], judge: Judge | None) -> Settlement:
    links, aids = links_of(relations, fits)
    settlement = Settlement(fits, aids)
    settlement.add(links, judge)
    return settlement


def _locked(fits: Fits, relations: list[Relation], locks: Values) -> Settlement:
    """With the locks, and every relation that contradicts neither them nor another, however far the surfaces move."""
    links, aids = links_of(relations, fits)
    locking = {link: one for one, value in locks.items() for link in one.links(value, fits, LOCKED)}
    settlement = Settlement(fits, aids)
    settlement.add([*locking, *links])
    if broken := next((one for link, one in locking.items() if link not in settlement.links), None):
        name = "-".join(map(str, broken.members))
        raise PrimitivaError(f"Cannot lock {name}.{broken.kind}: it contradicts another lock, or no surface has it")
    return settlement


def _relations(settlement: Settlement) -> list[Relation]:
    return relations_of(settlement.links, settlement.shapes, settlement.fits.placement)


def _measured(primitives: list[Primitive], owned: list[Floats]) -> list[Primitive]:
    return list(map(with_errors, primitives, distances_from(primitives, owned)))


def _with_sizes(primitives: list[Primitive], entries: list[dict[str, Any]]) -> list[Primitive]:
    """A size that was snapped to 5 is 5, not 4.999999999999."""
    for entry in entries:
        if entry["kind"] in (parameters := primitives[entry["members"][0]].parameters):
            parameters[entry["kind"]] = entry["value"]
    return primitives


def _warnings(given: list[Relation], kept: list[Relation], unrounded: int, primitives: list[Primitive]) -> list[str]:
    held = Counter((one["kind"], *one["members"]) for one in kept)
    warnings = [
        f"{_OURS}{one['kind']} {one['members']} contradicts a lock or another relation, and does not hold in full"
        for one in given
        if not held[one["kind"], *one["members"]]
    ]
    if unrounded:
        warnings.append(f"{_OURS}dimensions that are not near a round value stay as they are: {unrounded}")
    if off := [str(index) for index, one in enumerate(primitives) if one.rms_error > one.tolerance > 0]:
        warnings.append(f"{_OURS}these primitives are now off their points: {', '.join(off[:_NAMED])}")
    return warnings
