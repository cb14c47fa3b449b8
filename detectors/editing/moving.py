"""A model that follows its input when that is moved, turned or scaled evenly. Needs numpy only."""

from dataclasses import replace
from typing import Any

import numpy as np

from ..arrays import Floats
from ..assemblies.groups import transformed
from ..model import Extent, Model, Primitive

_POINTS, _DIRECTIONS = ("point", "center", "apex"), ("normal", "axis", "axes")
_STRETCHED = {"plane": (1, 1), "cylinder": (0, 1), "cone": (0, 1)}  # which of u and v are lengths


def is_similarity(matrix: Floats) -> bool:
    """Whether a 4 x 4 transform keeps every primitive's kind and side."""
    scales = np.linalg.svd(matrix[:3, :3], compute_uv=False)
    return bool(np.linalg.det(matrix) > 0 and np.ptp(scales) < 1e-5 * scales[0])


def moved(model: Model, matrix: Floats) -> Model:
    left, scales, right = np.linalg.svd(matrix[:3, :3])
    change = left @ right, float(f"{scales[1]:.6g}"), matrix[:3, 3]
    return replace(
        model,
        primitives=[_moved(one, *change) for one in model.primitives],
        deleted=[_moved(Primitive.from_dict(one), *change).to_dict() for one in model.deleted],
        groups=[transformed(group, *change) for group in model.groups],
        relations=[one for one in model.relations if "point" not in one],
        dimensions=[_scaled(one, change[1]) for one in model.dimensions],
    )


def _moved(primitive: Primitive, turn: Floats, scale: float, shift: Floats) -> Primitive:
    def changed(name: str, value: Any) -> Any:
        if name in _DIRECTIONS:
            return np.dot(value, turn.T).tolist()
        if name in _POINTS:
            return (scale * np.dot(value, turn.T) + shift).tolist()
        return value if name == "half_angle" else np.multiply(value, scale).tolist()

    seen, stretch = primitive.extent, np.power(scale, _STRETCHED.get(primitive.kind, (0, 0)))
    loops = [np.multiply(loop, stretch).tolist() for loop in seen.loops]
    return replace(
        primitive,
        parameters={name: changed(name, value) for name, value in primitive.parameters.items()},
        extent=Extent(changed("point", seen.origin), changed("axes", seen.axes), loops),
        **{name: scale * getattr(primitive, name) for name in ("rms_error", "max_error", "tolerance")},
    )


def _scaled(dimension: dict[str, Any], scale: float) -> dict[str, Any]:
    lengths = () if dimension["kind"].endswith("angle") else ("value", "measured", "standard_error")
    return dimension | {name: scale * dimension[name] for name in lengths}
