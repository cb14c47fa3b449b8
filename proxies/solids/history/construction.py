"""Finding a solid's history, and checking it against the solid."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
from manifold3d import Manifold, ManifoldError

from ....detectors.arrays import Flags
from ..solid import Solid
from .motions import extrusions, revolutions
from .part import Part
from .probes import Prober
from .replay import Replay, body_of
from .search import Search, Tool
from .steps import Sketch, Step
from .sweeps import Sweep, extrusion, revolution

_MOST_FACES = 250
_MOST_FREE_FORM = 0.02  # of the area
_COARSEST = 0.01  # tolerance, of the size
_THRIFTS = (0.25, 1.0, 4.0)
_MOST_INFERRED = 16
_ROUNDS = 6
_OVERLAPS = (0.01, 0.1, 0.5)  # of the tolerance
_VOLUME_SLACK = 0.005


class NoHistory(Exception):  # noqa: N818
    """Says why a solid has no history."""


def with_history(solid: Solid) -> Solid:
    """The solid with its history, or with the reason why it has none."""
    try:
        return replace(solid, history=construction(solid))
    except NoHistory as reason:
        return replace(solid, no_history=str(reason))


def construction(solid: Solid) -> dict[str, Any]:
    """The history in the result format. Raises `NoHistory` unless replaying it gives the solid."""
    _refuse_hopeless(solid)
    part = Part.of(solid)
    if part.tolerance > _COARSEST * part.size:
        raise NoHistory(f"the tolerance is over {_COARSEST:.0%} of the solid's size")
    search = Search(_sweeps(part))
    try:
        return _checked_history(part, search, Prober(part))
    except ManifoldError as error:
        raise NoHistory("the solid's mesh is not a manifold") from error


def _refuse_hopeless(solid: Solid) -> None:
    if not solid.closed:
        raise NoHistory("the solid is not closed")
    share = np.average([face.kind == "free_form" for face in solid.faces], weights=solid.face_areas)
    if share > _MOST_FREE_FORM:
        raise NoHistory(f"{share:.0%} of the surface is free-form")
    if len(solid.faces) > _MOST_FACES:
        raise NoHistory(f"the solid has more than {_MOST_FACES} faces")
    if sum(face.inferred for face in solid.faces) > _MOST_INFERRED:
        raise NoHistory(f"more than {_MOST_INFERRED} of the faces are inferred")
    if any(face.kind == "ellipsoid" for face in solid.faces):
        raise NoHistory("lines and arcs cannot make an ellipsoid")


def _sweeps(part: Part) -> list[Sweep]:
    pushed, turned = list(extrusions(part)), list(revolutions(part))
    swept = {number for _, walls in pushed + turned for number in walls}
    # Planes count as swept if they end an extrusion or close a revolution, which both need them square to it.
    ways = np.reshape([one.axes[2] for one, _ in pushed] + [one.axes[1] for one, _ in turned], (-1, 3))
    for number, patch in part.patches.items():
        if number not in swept and (np.ptp(patch.points @ ways.T, axis=0) > 2 * part.tolerance).all():
            raise NoHistory(f"face {number} follows none of the main directions and axes")
    return [extrusion(*one, part, pushed[0][0]) for one in pushed] + [revolution(*one, part) for one in turned]


def _checked_history(part: Part, search: Search, prober: Prober) -> dict[str, Any]:
    """Wherever a replay differs from the solid, it gives new probes, and the search goes on."""
    points = prober.first()
    search.learn(points, inside := prober.inside(points))
    plans: dict[float, list[Tool]] = {thrift: [] for thrift in _THRIFTS}
    for _ in range(_ROUNDS):
        if not (plans := search.completed(plans)):
            raise NoHistory("the search found no short run of extrusions and revolutions that makes the solid")
        best = search.easiest(plans.values())
        steps = [_step(tool, search.harmless(best, index)) for index, tool in enumerate(best)]
        body = body_of(steps, _OVERLAPS[0] * part.tolerance, part.center)
        replay = Replay.of(body, part.center)
        fresh = prober.around(replay.vertices[replay.triangles])
        wrong = fresh[prober.inside(fresh) != prober.inside(fresh, body)]
        if len(wrong):
            search.learn(wrong, prober.inside(wrong))
            continue
        overlap, body = _without_skins(steps, body, part, prober.body.genus())
        if np.array_equal(inside, prober.inside(points, body)) and _has_volume(body.volume(), part):
            return {"steps": [step.to_dict() for step in steps], "overlap": overlap, "volume": body.volume()}
        break
    raise NoHistory("the best steps that were found differ from the solid")


def _step(tool: Tool, harmless: Flags) -> Step:
    sweep, first, stop = tool.sweep, tool.first, tool.stop
    levels = sweep.levels
    if sweep.motion.kind == "revolve":
        levels = np.append(levels[:-1], levels[:-1] + math.tau)
    elif not tool.adds:  # a cut that ends in a curved face goes on into the air, so as to leave no shaving
        first -= bool(first > 0 and harmless[first - 1] and levels[first] not in sweep.caps)
        stop += bool(stop < len(harmless) and harmless[stop] and levels[stop] not in sweep.caps)
    whole_turn = sweep.motion.kind == "revolve" and stop - first == len(harmless)
    sketch = Sketch(*sweep.motion.frame_at(levels[first]), tool.loops)
    amount = math.tau if whole_turn else float(levels[stop] - levels[first])
    return Step(sweep.motion.kind, "add" if tool.adds else "cut", sketch, amount)


def _without_skins(steps: list[Step], first: Manifold, part: Part, genus: int) -> tuple[float, Manifold]:
    """The least overlap that comes nearest to the solid's number of bodies and holes. `first` has the least of all."""
    tried = [(_OVERLAPS[0] * part.tolerance, first)]
    for share in _OVERLAPS[1:]:
        if tried[-1][1].genus() != genus:
            tried.append((share * part.tolerance, body_of(steps, share * part.tolerance, part.center)))
    return min(tried, key=lambda one: abs(one[1].genus() - genus))


def _has_volume(volume: float, part: Part) -> bool:
    """The solid's own volume is that of its mesh, whose curved faces sag."""
    wanted = part.solid.volume or 0.0
    sagging = sum(patch.area * patch.sag for patch in part.patches.values())
    return abs(volume - wanted) <= _VOLUME_SLACK * wanted + sagging
