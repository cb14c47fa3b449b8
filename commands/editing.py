"""`primitiva.editing`: fit and correct primitives by hand.

Each function returns a new model, and changes neither the old one nor the source, which is what the model was found
in: a capture, a file or (n, 3) points. Primitives are named by their lasting `id`.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import replace
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike

from .. import api
from ..detectors.arrays import Floats, Ints
from ..detectors.editing import outright
from ..detectors.editing.revision import claim
from ..detectors.editing.source import Source
from ..detectors.model import Model, Primitive
from ..errors import PrimitivaError
from ..formats.arrays import triples
from ..formats.capture import Capture, check_labels
from ..options import BRUSH, COMMON, DETECT, KIND, KINDS, resolve
from ..progress import Progress, silent
from .detections import checked_detection

AnySource = ArrayLike | Capture | api.AnyPath
Ids = int | Iterable[int]


def fit(model: Model | None, source: AnySource, rows: ArrayLike, kind: str | None = None) -> Model:
    """Add the primitive that most of these points, or faces, lie on. It has the highest id.

    `rows` are indices, or a flag for each row. Those that do not lie on it keep their labels.
    """
    from ..detectors.editing import corrections

    capture = _checked_capture(source)
    model = _empty_model(capture) if model is None else model
    with _editing(model, capture) as given:
        return corrections.fit(model, given, _rows(rows, given.row_count), _kind_number(kind))


def retype(model: Model, source: AnySource, primitive: int, kind: str | None = None) -> Model:
    """Fit another kind, or the best one, to a primitive's rows. It keeps its id."""
    from ..detectors.editing import corrections

    with _editing(model, source) as given:
        return corrections.retype(model, given, _place(model, primitive), _kind_number(kind))


def merge(model: Model, source: AnySource, primitives: Iterable[int], kind: str | None = None) -> Model:
    """Fit one primitive to the rows of several. It has the id of the largest."""
    from ..detectors.editing import corrections

    with _editing(model, source) as given:
        if len(places := _places(model, primitives)) < 2:
            raise PrimitivaError("Merging needs two or more different primitives")
        return corrections.merge(model, given, places, _kind_number(kind))


def split(model: Model, source: AnySource, primitive: int) -> Model:
    """Fit the best two primitives to the rows of one. The larger keeps its id."""
    from ..detectors.editing import corrections

    with _editing(model, source) as given:
        return corrections.split(model, given, _place(model, primitive))


def refit(model: Model, source: AnySource, primitives: Ids) -> Model:
    """Fit primitives to their rows again. They keep their kinds, and the dimensions that are locked."""
    from ..detectors.editing import corrections

    with _editing(model, source) as given:
        return corrections.refit(model, given, _places(model, primitives))


def delete(model: Model, primitives: Ids) -> Model:
    """Remove primitives, and leave their rows unassigned. A rerun does not bring them back."""
    return outright.delete(model, _places(model, primitives))


def extend(model: Model, primitives: Ids) -> Model:
    """Give primitives their full shape: a whole turn, a whole sphere, or a plane's bounding rectangle."""
    return outright.extend(model, _places(model, primitives))


def carried_over(earlier: Model, kept: Ids, fresh: Model, source: AnySource) -> Model:
    """A fresh detection in the source, with the ids, the `kept` primitives and the deletions of an earlier model.

    The source may have been edited since the earlier model was found.
    """
    from ..detectors.editing import reruns

    with _editing(fresh, source) as given:
        return reruns.carried_over(earlier, _places(earlier, kept), fresh, given)


class Grower:
    """Grows primitives from clicks and strokes. Making one takes as long as a detection; each click is then quick."""

    def __init__(self, source: AnySource, progress: Progress | None = None) -> None:
        from ..detectors.editing.growing import grower
        from ..detectors.reporter import reporting

        self.capture = _checked_capture(source)
        options = resolve(DETECT + COMMON, {}) | {"up": self.capture.up}
        with reporting(None, progress or silent) as reporter:
            self._grower = grower.Grower(_source_of(self.capture), options, reporter)

    def grow(
        self,
        model: Model | None,
        origins: ArrayLike,
        directions: ArrayLike,
        kind: str | None = None,
        *,
        radius: float = 0.0,
        spread: float = 0.0,
    ) -> tuple[Model, Primitive]:
        """The model with the primitive that one ray, or a stroke of (n, 3) rays, points at; and that primitive.

        The brush has this `radius`, and widens by `spread` for each unit from a ray's origin. If the model has the
        primitive already, it is returned as it is.
        """
        from ..detectors.editing.corrections import with_primitive

        if model is None:
            measured = {name: getattr(self._grower.guide, name) for name in ("noise", "spacing", "tolerance")}
            model = replace(_empty_model(self.capture), **measured)
        with _editing(model, self.capture) as given:
            primitive, rows = self.find(origins, directions, kind, radius=radius, spread=spread)
            known = {place: (one.kind, one.support) for place, one in enumerate(model.primitives)}
            if isinstance(taken := claim(primitive.kind, model.labels.take(rows), known), int):
                return model, model.primitives[taken]
            model = with_primitive(model, given, primitive, rows[taken])
        return model, max(model.primitives, key=lambda one: one.id)

    def find(
        self,
        origins: ArrayLike,
        directions: ArrayLike,
        kind: str | None = None,
        *,
        radius: float = 0.0,
        spread: float = 0.0,
    ) -> tuple[Primitive, Ints]:
        """The primitive that `grow` would add to an empty model, and its rows."""
        from ..detectors.compiled import running

        brush = resolve(BRUSH, {"radius": radius, "spread": spread})
        with running(None, lambda: None):
            primitive, rows = self._grower.grow(*_rays(origins, directions), _kind_number(kind), **brush)
        return replace(deepcopy(primitive), id=0, support=len(rows)), rows.copy()


def _rays(origins: ArrayLike, directions: ArrayLike) -> tuple[Floats, Floats]:
    try:
        starts, ways = np.broadcast_arrays(*np.atleast_2d(np.asarray(origins, float), np.asarray(directions, float)))
    except (TypeError, ValueError) as error:
        raise PrimitivaError("Rays need origins and directions of the shape (3,) or (n, 3)") from error
    lengths = np.linalg.norm(triples(ways, "directions"), axis=1, keepdims=True)
    if not (len(lengths) and np.isfinite(starts).all() and np.isfinite(lengths).all() and lengths.all()):
        raise PrimitivaError("A ray needs a finite origin, and a direction that is finite and not zero")
    return starts, ways / lengths


def _kind_number(kind: str | None) -> int | None:
    name = KIND.checked(kind)
    return KINDS.index(name) if name in KINDS else None


def _checked_capture(source: AnySource) -> Capture:
    return api.checked_capture(source, None, None, resolve(COMMON, {}))


def _source_of(capture: Capture) -> Source:
    return Source(np.require(capture.points, requirements="W"), capture.faces, capture.normals, capture.viewpoint)


def _empty_model(capture: Capture) -> Model:
    labels = np.full(_source_of(capture).row_count, -1, np.int32)
    return Model([], labels, units=capture.units, up=capture.up, crs=capture.crs)


@contextmanager
def _editing(model: Model, source: AnySource) -> Iterator[Source]:
    from ..detectors.compiled import running

    capture = _checked_capture(source)
    check_labels(checked_detection(model, "edit"), capture)
    with running(None, lambda: None):
        yield _source_of(capture)


def _places(model: Model, ids: Ids) -> list[int]:
    checked_detection(model, "edit")
    return list(dict.fromkeys(_place(model, one) for one in (ids if isinstance(ids, Iterable) else [ids])))


def _place(model: Model, wanted: int) -> int:
    ids = [primitive.id for primitive in model.primitives]
    if not isinstance(wanted, Integral) or wanted not in ids:
        raise PrimitivaError(f"There is no primitive with the id {wanted!r:.60}")
    return ids.index(wanted)


def _rows(given: ArrayLike, count: int) -> Ints:
    try:
        rows = np.asarray(given)
    except ValueError as error:
        raise PrimitivaError("rows must be a flat list of indices, or a flag for each row") from error
    if rows.dtype == bool and rows.shape == (count,):
        rows = np.flatnonzero(rows)
    if not rows.size:
        raise PrimitivaError("Cannot fit: no points or faces are selected")
    if rows.ndim != 1 or rows.dtype.kind not in "iu" or rows.min() < 0 or rows.max() >= count:
        raise PrimitivaError(f"rows must be indices from 0 to {count - 1:,}, or a flag for each of the {count:,} rows")
    return np.flatnonzero(np.bincount(rows.astype(np.intp))).astype(np.int32)
