"""A result's dimensions as a table, with one number in each row."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Floats
from ..model import Model, Primitive
from ..relations.forms import FORMS, form_errors
from .distances import deviations, rms
from .measuring import measure

LENGTH, ANGLE, NUMBER = "length", "angle", "number"
_SIZES = ("radius", "major_radius", "minor_radius", "half_angle")
_BETWEEN = ("distance", "angle")


@dataclass(frozen=True)
class Row:
    """Lengths are in the input's units, and angles in radians."""

    feature: str
    kind: str
    id: int | None
    dimension: str
    value: float
    quantity: str
    standard_error: float | None = None
    status: str = "measured"
    reference: str = ""  # the feature that it is measured from


class Figure(NamedTuple):
    dimension: str
    value: float
    quantity: str = LENGTH
    standard_error: float | None = None
    status: str = "measured"


@dataclass
class Subject:
    """What a table is made from. Without `points`, it has only the form errors that the model already holds."""

    model: Model
    points: list[Floats] | None = None  # of each primitive
    is_mesh: bool = False
    fitted: Model | None = None  # the same primitives and groups before they were edited
    names: Sequence[str] = ()  # of the primitives
    group_names: Mapping[int, str] = field(default_factory=dict)  # by id

    def name(self, index: int) -> str:
        one = self.model.primitives[index]
        return self.names[index] if self.names else f"{one.kind.title()} {one.id}"

    def before(self, index: int) -> Primitive:
        return (self.fitted or self.model).primitives[index]


def rows_of(subject: Subject) -> Iterator[Row]:
    model = subject.model
    stated = {(entry["kind"], *entry["members"]): entry for entry in model.dimensions}
    for index, one in enumerate(model.primitives):
        for figure in (*_geometry(subject, index, stated), *_quality(subject, index, stated)):
            yield Row(subject.name(index), one.kind, one.id, *figure)
    yield from _between(subject, stated)
    yield from _groups(subject)


def _marked(figure: Figure, entry: dict[str, Any] | None) -> Figure:
    """With what regularizing said of it, unless it has changed since."""
    if entry is None or figure.status == "edited" or not math.isclose(entry["value"], figure.value, rel_tol=1e-7):
        return figure
    status = "locked" if entry["locked"] else entry["status"]
    return figure._replace(value=entry["value"], standard_error=entry["standard_error"], status=status)


def _edited(now: Iterable[Figure], before: Iterable[Figure]) -> Iterator[Figure]:
    values = {figure.dimension: figure.value for figure in before}
    for figure in now:
        is_kept = math.isclose(figure.value, values.get(figure.dimension, math.nan), rel_tol=1e-12, abs_tol=1e-12)
        yield figure if is_kept else figure._replace(standard_error=None, status="edited")


def _geometry(subject: Subject, index: int, stated: dict[Any, Any]) -> Iterator[Figure]:
    model = subject.model
    for figure in _edited(_figures(model.primitives[index], model), _figures(subject.before(index), model)):
        marked = _marked(figure, stated.get((figure.dimension, index)))
        yield marked
        if figure.dimension == "radius":
            error = marked.standard_error and 2 * marked.standard_error
            yield marked._replace(dimension="diameter", value=2 * marked.value, standard_error=error)


def _figures(primitive: Primitive, model: Model) -> Iterator[Figure]:
    given, errors, extent = primitive.parameters, primitive.standard_errors, primitive.extent
    for name in (name for name in _SIZES if name in given):
        yield Figure(name, given[name], ANGLE if name.endswith("angle") else LENGTH, errors.get(name))
    for number, radius in enumerate(given.get("radii", ()), 1):
        yield Figure(f"radius_{number}", radius, LENGTH, errors.get("radii"))
    across, along = np.ptp(extent.bounds, axis=1).tolist()
    if primitive.kind == "plane":
        yield from (Figure("length", max(across, along)), Figure("width", min(across, along)))
    else:
        yield from [Figure("length", along)] if primitive.kind in ("cylinder", "cone") else []
        yield Figure("arc", across, ANGLE)
    if primitive.hole is not None:
        yield Figure("is_hole", primitive.hole, NUMBER)
    for name in (name for name in ("point", "center", "apex") if name in given):
        yield from _components(name, model.aligned(given[name]), LENGTH, errors.get(name))
    for name in (name for name in ("normal", "axis") if name in given):
        yield from _components(name, model.transform[:3, :3] @ given[name], NUMBER, errors.get(name))


def _components(name: str, vector: Floats, quantity: str, error: float | None = None) -> Iterator[Figure]:
    return (
        Figure(f"{name}_{axis}", value, quantity, error) for axis, value in zip("xyz", vector.tolist(), strict=True)
    )


def _quality(subject: Subject, index: int, stated: dict[Any, Any]) -> Iterator[Figure]:
    one = subject.model.primitives[index]
    forms = [stated[key]] if (key := (FORMS.get(one.kind), index)) in stated else []
    if not forms and subject.points is not None:
        forms = form_errors([subject.before(index)], [subject.points[index]], subject.is_mesh)
    for entry in forms:
        yield Figure(entry["kind"], entry["value"], LENGTH, entry["standard_error"])
    if one != subject.before(index):  # what it states is the error of the fit
        if subject.points is None or not len(subject.points[index]):
            return
        distances = deviations(one, subject.points[index])
        one = replace(one, rms_error=rms(distances), max_error=float(np.abs(distances).max()))
    if one.support:
        yield from (Figure("rms_error", one.rms_error), Figure("max_error", one.max_error))
    yield Figure("support", one.support, NUMBER)


def _between(subject: Subject, stated: dict[Any, Any]) -> Iterator[Row]:
    """Those that regularizing named, or else the distance of each plane from the largest that is parallel to it."""
    primitives = subject.model.primitives
    wanted = [key for key in stated if key[0] in _BETWEEN]
    for relation in (
        one for one in subject.model.relations if one["kind"] == "parallel" and not subject.model.dimensions
    ):
        planes = [member for member in sorted(relation["members"]) if primitives[member].kind == "plane"]
        wanted += [("distance", planes[0], other) for other in planes[1:]]
    for kind, first, second in wanted:
        one, entry = primitives[second], stated.get((kind, first, second))
        if entry and kind == "angle" and (one.kind == "plane") != (primitives[first].kind == "plane"):
            entry = entry | {"value": math.pi / 2 - entry["value"]}  # it is stated against the plane's normal
        before = _pair_figure(kind, subject.before(first), subject.before(second))
        for figure in _edited(_pair_figure(kind, primitives[first], one), before):
            yield Row(subject.name(second), one.kind, one.id, *_marked(figure, entry), reference=subject.name(first))


def _pair_figure(kind: str, first: Primitive, second: Primitive) -> list[Figure]:
    """Their angle or their main distance, if they have it."""
    found = [one for name, one in measure(first, second).items() if (name == "angle") == (kind == "angle")]
    return [Figure(kind, one.value, ANGLE if kind == "angle" else LENGTH, one.standard_error) for one in found[:1]]


def _groups(subject: Subject) -> Iterator[Row]:
    model = subject.model
    before = {group.get("id"): group for group in (subject.fitted or model).groups}
    for number, group in enumerate(model.groups):
        default = f"{group['kind'].replace('_', ' ').title()} {group.get('id', number)}"
        name = subject.group_names.get(group.get("id", number), default)
        earlier = before.get(group["id"], group) if "id" in group else group
        for figure in _edited(_group_figures(group, model), _group_figures(earlier, model)):
            status = "derived" if figure.status == "measured" else figure.status  # from its members' figures
            yield Row(name, group["kind"], group.get("id"), *figure._replace(status=status))


def _group_figures(group: dict[str, Any], model: Model) -> Iterator[Figure]:
    """A box's size is inferred along an axis on which one of its faces was not seen."""
    unseen = {side[-1] for side in group.get("inferred", ())}
    for axis, size in zip("xyz", group.get("size", ()), strict=False):
        yield Figure(f"size_{axis}", size, status="inferred" if axis in unseen else "measured")
    yield from (Figure(key, group[key]) for key in ("radius", "circle_radius") if key in group)
    for name, key, quantity in (("count", "counts", NUMBER), ("spacing", "spacing", LENGTH)):
        yield from (Figure(f"{name}_{number}", value, quantity) for number, value in enumerate(group.get(key, ()), 1))
    if "center" in group:
        yield from _components("center", model.aligned(group["center"]), LENGTH)
