"""The numbers on a drawing: which there are, how they are locked and rounded, and where each comes from."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..arrays import Floats
from ..shapes.shape import CONE, CYLINDER, PLANE, SPHERE, TORUS
from . import conditions
from . import measures as m
from .finding import Relation
from .fits import AXIS, Fits
from .links import LOCKED, ROUNDED, Link
from .settling import Settlement
from .witnesses import Witnesses

SIZES = {
    SPHERE: ("radius",),
    CYLINDER: ("radius",),
    CONE: ("half_angle",),
    TORUS: ("major_radius", "minor_radius"),
}
_MEASURES = {
    **dict.fromkeys(("radius", "major_radius"), m.RADIUS_OF),
    **dict.fromkeys(("minor_radius", "half_angle"), m.FORM_OF),
    "distance": m.APART,
    "angle": m.COSINE,
}
_SHARING = ("coplanar", "tangent", "equal_radius", "equal_angle", "equal_spacing", "mirror")
_INFERRED = 0.8  # relations that shrink a dimension's error to this share have a real say in it
_NEARLY_ROUND = 0.2  # of a step
_DEGREE = math.radians(1)


@dataclass(frozen=True)
class Dimension:
    """Its value is in the input's units or in radians. Its measure is what the adjustment works on."""

    kind: str
    members: tuple[int, ...]

    @property
    def row(self) -> m.Row:
        return _MEASURES[self.kind], self.members[0], self.members[-1] if self.members[1:] else m.NOBODY, m.NOBODY

    def value(self, measure: float, size: float) -> float:
        if self.kind == "angle":
            return math.acos(min(abs(measure), 1.0))
        return math.atan(measure) if self.kind == "half_angle" else measure * size

    def links(self, value: float, fits: Fits, rank: int) -> list[Link]:
        """Those that give it this value. The first is the one that does so; planes must also be parallel."""
        target, members = value / fits.placement.size, list(self.members)
        if self.kind == "half_angle":
            target = math.tan(value)
        elif self.kind == "angle":
            target = math.copysign(math.cos(value), np.dot(*fits.shapes[members, AXIS]))
        links = [Link(rank, members, [self.row], target)]
        if self.kind == "distance" and rank == LOCKED:
            links.append(Link(rank, members, conditions.between(conditions.CLASSES["parallel"][1], *members)))
        return links


Values = dict[Dimension, float]


def dimensions_of(fits: Fits, relations: list[Relation]) -> list[Dimension]:
    """Every size, and among parallel planes the distance of each other level from the largest plane."""
    found = [Dimension(name, (one,)) for one, kind in enumerate(fits.kinds.tolist()) for name in SIZES.get(kind, ())]
    levels = {one: it["members"][0] for it in relations if it["kind"] == "coplanar" for one in it["members"]}
    for relation in (one for one in relations if one["kind"] == "parallel"):
        planes = sorted((one for one in relation["members"] if fits.kinds[one] == PLANE), key=lambda i: -fits.areas[i])
        distinct: dict[int, int] = {}
        for plane in planes:
            distinct.setdefault(levels.get(plane, plane), plane)
        found += [Dimension("distance", (planes[0], other)) for other in list(distinct.values())[1:]]
    return found


def values_of(dimensions: list[Dimension], shapes: Floats, size: float) -> list[float]:
    measures = m.values_on(shapes, np.array([one.row for one in dimensions]))
    return [one.value(measure, size) for one, measure in zip(dimensions, measures.tolist(), strict=True)]


def round_off(
    settlement: Settlement, witnesses: Witnesses, dimensions: list[Dimension], step: float, tolerances: Floats
) -> Values:
    """Snap lengths to multiples of the step and angles to degrees, where they are near one. Returns their values."""
    fits, size, wanted = settlement.fits, settlement.fits.placement.size, {}
    for one, value in zip(dimensions, values_of(dimensions, settlement.shapes, size), strict=True):
        is_angle, tolerance = one.kind.endswith("angle"), tolerances[list(one.members)].max()
        unit = _DEGREE if is_angle else step
        reach = tolerance / np.ptp(fits.bounds[one.members[0], 1]) if is_angle else tolerance
        nearest = round(value / unit) * unit if is_angle else float(f"{round(value / unit) * unit:.15g}")
        is_possible = nearest > 0 and not (is_angle and nearest > math.pi / 2 - unit / 2)
        if is_possible and abs(nearest - value) <= max(reach, _NEARLY_ROUND * unit):
            wanted[one] = nearest, one.links(nearest, fits, ROUNDED)[0]
    swings = _DEGREE * np.sqrt(fits.areas) * (fits.kinds == CONE)
    limits = witnesses.errors(settlement.shapes) + tolerances / size + 2 * _NEARLY_ROUND * (step / size + swings)
    settlement.add([link for _, link in wanted.values()], witnesses.judge(limits))
    held = set(settlement.links)
    return {one: value for one, (value, link) in wanted.items() if link in held}


def described(
    settlement: Settlement, dimensions: list[Dimension], snapped: Values, locked: Values
) -> list[dict[str, Any]]:
    """The entries of the result format."""
    size, rows = settlement.fits.placement.size, np.array([one.row for one in dimensions], np.int32).reshape(-1, 4)
    measures, slopes = m.measured(m.nudged(settlement.start, settlement.adjustment.steps), rows)
    whitened = m.whitened(slopes, rows, settlement.roots)
    before, after = (
        np.einsum("mas,mask->mk", whitened, draws[rows[:, 1:]]).std(axis=1) for draws in settlement.adjustment.draws()
    )
    shares = after / before.clip(1e-300)
    errors = m.deviations(slopes, rows, settlement.roots) * shares
    sharing = {one for it in settlement.links if it.relation and it.relation["kind"] in _SHARING for one in it.members}
    fixed, entries = snapped | locked, []
    exact = sorted({*fixed.values()})
    columns = measures.tolist(), errors.tolist(), shares, values_of(dimensions, settlement.start, size)
    for one, measure, error, share, alone in zip(dimensions, *columns, strict=True):
        value = one.value(measure, size)
        is_inferred = share < _INFERRED and not sharing.isdisjoint(one.members)
        entries.append(
            {
                "kind": one.kind,
                "members": list(one.members),
                # One that follows a snapped dimension takes its very digits.
                "value": fixed.get(one) or next((it for it in exact if math.isclose(it, value, rel_tol=1e-10)), value),
                "status": "snapped" if one in fixed else "inferred" if is_inferred else "measured",
                "locked": one in locked,
                "measured": alone,
                "standard_error": 0.0 if one in fixed else abs(one.value(measure + error, size) - value),
            }
        )
    return entries
