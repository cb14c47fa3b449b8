"""The up axis and the unit of a library's example, which most mesh files do not state."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from ..detectors.arrays import Floats, Ints
from ..detectors.upright import upright
from ..errors import PrimitivaError
from ..options import METRES
from .capture import Capture

Key = tuple[str, str]  # of a class and an example
_Limits = tuple[tuple[float, float], tuple[float, float]]  # of the height and of the longest side, in metres

_UNITS = ("m", "cm", "mm", "in")
_ANY_SIZE = ((0.0, 15.0), (0.03, 15.0))
_SIZES = {  # only these tell centimetres from inches
    "chair": ((0.44, 1.5), (0.44, 1.7)),
    "table": ((0.34, 1.2), (0.4, 4.0)),
    "sofa": ((0.55, 1.25), (1.15, 4.0)),
    "cabinet": ((0.4, 2.6), (0.4, 4.0)),
    "bed": ((0.2, 2.4), (1.2, 2.6)),
}
_GROUNDED = 0.005  # of its height, between an example's bottom and the ground plane


class Example(NamedTuple):
    vertices: Floats  # with z up
    faces: Ints
    metres: float | None  # in one unit, if the file says so


def upright_example(capture: Capture, suffix: str) -> Example:
    """Without the vertices that are in no triangle, and the triangles that are not finite."""
    if capture.faces is None:
        raise PrimitivaError("an example must be a mesh, and this has no faces")
    is_finite = np.isfinite(capture.points).all(axis=1)
    used, corners = np.unique(capture.faces[is_finite[capture.faces].all(axis=1)], return_inverse=True)
    vertices, faces = capture.points[used], corners.reshape(-1, 3).astype(np.int32)
    a, b, c = vertices[faces.T]
    if not np.cross(b - a, c - a).any():
        raise PrimitivaError("its faces have no area")
    up = capture.up
    if up is None or suffix == ".obj":  # whose Y-up is only a custom
        _, on_y, on_z = np.abs(vertices.min(axis=0)) < _GROUNDED * np.ptp(vertices, axis=0)
        if on_y != on_z:  # modellers stand things on the ground plane
            up = "y" if on_y else "z"
    return Example(vertices @ upright(up), faces, capture.units)


def guessed_units(examples: dict[Key, Example]) -> dict[Key, str]:
    """Of those that have none, or are absurdly large in theirs. Where several fit, the rest of the library decides."""
    fitting = {}
    for (kind, name), example in examples.items():
        size = np.ptp(example.vertices, axis=0)
        if example.metres is None or size.max() * example.metres > _ANY_SIZE[1][1]:
            limits = _SIZES.get(kind.lower().removesuffix("s"), _ANY_SIZE)
            fitting[kind, name] = _fitting_units(size, limits) or _fitting_units(size, _ANY_SIZE)
    votes = Counter(units[0] for units in fitting.values() if len(units) == 1)
    return {key: max(units, key=votes.__getitem__) for key, units in fitting.items() if units}


def _fitting_units(size: Floats, limits: _Limits) -> list[str]:
    """The likeliest first: metres, then the metric unit that gives a size nearer to one metre."""
    low, high = np.transpose(limits)
    measures = {unit: METRES[unit] * np.array([size[2], size.max()]) for unit in _UNITS}
    fitting = [unit for unit, both in measures.items() if (low <= both).all() and (both <= high).all()]
    return sorted(fitting, key=lambda unit: (unit != "m", unit == "in", abs(np.log(measures[unit][1]))))
