"""A scan and its detection in the level frame, where every stage of a scene reads them."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..grouping import members_by_label
from ..model import Model
from .frame import Frame
from .gravity import up_direction
from .planes import planes_of
from .scale import metre_of

_FINEST = 0.02  # metres between points
_MOST_POINTS = 1_000_000  # about, once thinned
_ROW_BITS = 22
MOST_ROWS = 1 << _ROW_BITS  # that `survey` takes
_JUDGED = 60_000  # points, for the up direction and the scale
_LEAST_NOISE = 0.001
_FAR = 10_000  # coordinates beyond this, and far beyond the scan's size, are those of a map


@dataclass(frozen=True)
class Site:
    points: Floats  # thinned evenly
    labels: Ints  # the primitive of each, or -1
    frame: Frame
    model: Model  # in the input's coordinates
    kinds: list[str]  # this and the next three are of each primitive
    normals: Floats  # a plane's normal or a shape's axis, with either sign
    centers: Floats
    areas: Floats
    spacing: float
    noise: float
    viewpoints: Floats  # (k, 3); often there are none

    @cached_property
    def rows(self) -> list[Ints]:
        """Of the points of each primitive."""
        return list(members_by_label(self.labels, len(self.kinds)))

    def points_of(self, primitive: int) -> Floats:
        return self.points[self.rows[primitive]]


class Hints(NamedTuple):
    """What the user or the file says about the frame."""

    up: Floats | None = None  # exactly
    axis: Floats | None = None  # that roughly points up
    is_axis_given: bool = False
    metre: float | None = None
    is_metre_given: bool = False
    viewpoints: Floats | None = None


def survey(points: Floats, labels: Ints, model: Model, hints: Hints | None = None) -> Site:
    """Level finite points of the input, of which there is at least one, and thin them."""
    hints = hints or Hints()
    few = _spread(points, labels)
    frame, planes = _frame(points[few], labels[few], model, hints), planes_of(model, np.zeros(3))
    spacing = model.spacing / frame.metre
    step = max(_FINEST, float(np.sqrt(planes.areas.sum() / _MOST_POINTS)) / frame.metre)
    kept = _one_in_each_cell(points - frame.origin, step * frame.metre)
    spacing, labels = max(step, spacing), labels[kept]
    areas = np.bincount(labels + 1, minlength=len(model.primitives) + 1)[1:] * spacing**2
    areas[planes.indices] = planes.areas / frame.metre**2
    extents = [one.extent for one in model.primitives]
    return Site(
        frame.level(points[kept]),
        labels,
        frame,
        model,
        [one.kind for one in model.primitives],
        np.reshape([extent.axes[2] for extent in extents], (-1, 3)) @ frame.axes.T,
        frame.level(np.reshape([extent.origin for extent in extents], (-1, 3))),
        areas,
        spacing,
        max(model.noise / frame.metre, _LEAST_NOISE),
        frame.level(np.empty((0, 3)) if hints.viewpoints is None else hints.viewpoints),
    )


def _spread(points: Floats, labels: Ints) -> Ints:
    """The rows of a few points, as dense far from the scanner as near it."""
    rows = np.random.default_rng(0).integers(len(labels), size=min(4 * _JUDGED, 4 * len(labels)), dtype=np.int32)
    size = np.ptp(np.quantile(points[rows[:5000]], [0.01, 0.99], axis=0), axis=0).max()
    return rows[_one_in_each_cell(points[rows] - points[rows[0]], (size or 1) / 150)][:_JUDGED]


def _one_in_each_cell(points: Floats, step: float) -> Ints:
    """Sorting numbers that end in their row is several times faster than sorting rows by them."""
    cells = np.floor(np.clip(points / step, -1e15, 1e15)).astype(np.int64)
    keys = cells[:, 0] * 0x2545F4914F6CDD1D + cells[:, 1] * 0x61C8864680B583EB + cells[:, 2] * 0x165667B19E3779F9
    keys = np.sort(keys & -MOST_ROWS | np.arange(len(keys)))
    is_first = np.diff(keys >> _ROW_BITS, prepend=(keys[0] >> _ROW_BITS) - 1) != 0
    return np.sort(keys[is_first] & MOST_ROWS - 1).astype(np.int32)


def _frame(points: Floats, labels: Ints, model: Model, hints: Hints) -> Frame:
    low, high = np.quantile(points, [0.01, 0.99], axis=0)
    origin = (low + high) / 2
    points, planes = points - origin, planes_of(model, origin)
    is_surveyed = model.crs is not None or np.abs(origin[:2]).min() > max(_FAR, 20 * (high - low).max())
    up, is_up_known = hints.up, True
    if up is None:
        up, is_up_known = up_direction(points, labels, planes, hints.axis, hints.is_axis_given, bool(is_surveyed))
    metre, is_metre_known = hints.metre, True
    if metre is None or not (hints.is_metre_given or model.crs):
        metre, is_metre_known = metre_of(points, labels, planes, up, metre)
    origin = origin + up * np.quantile(points @ up, 0.01)
    assumed = tuple(name for name, known in (("up", is_up_known), ("metre", is_metre_known)) if not known)
    return Frame.about(origin, up, metre, assumed)
