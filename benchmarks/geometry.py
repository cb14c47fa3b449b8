"""How far primitives in the result format are from a relation. It shares no code with what it judges."""

import itertools
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.linalg import norm

from .frames import Array
from .scoring import distances

Shape = dict[str, Any]


def miss(relation: dict[str, Any], shapes: list[Shape], size: float) -> float:
    """The largest error of a relation among these, its members: in radians, or as a share of `size`."""
    kind, shapes = relation["kind"], [_scaled(shape, size) for shape in shapes]
    if kind == "equal_spacing":
        return _unevenness(shapes, relation["layout"])
    if kind == "mirror":
        return _asymmetry(shapes, relation["images"], np.array(relation["normal"]))
    return max(float(_PAIRS[kind](a, b)) for a, b in itertools.combinations(shapes, 2))


def direction(shape: Shape) -> Array:
    return np.array(shape.get("normal", shape.get("axis", [0.0, 0.0, 0.0])))


def tilt(a: Shape, b: Shape) -> float:
    return float(norm(np.cross(direction(a), direction(b))))


def tube(shape: Shape) -> float:
    return shape.get("radius", shape.get("minor_radius", 0.0))


def _place(shape: Shape) -> Array:
    return np.array(next(shape[key] for key in ("point", "center", "apex") if key in shape))


def _scaled(shape: Shape, size: float) -> Shape:
    lengths = ("point", "center", "apex", "radius", "major_radius", "minor_radius")
    return shape | {key: np.divide(shape[key], size) for key in lengths if key in shape}


def _offset(shape: Shape, point: Array) -> Array:
    """To the point, from a plane, a cylinder's axis, or the centre or apex of any other kind."""
    offset = point - _place(shape)
    along = direction(shape) * (offset @ direction(shape))
    return {"plane": along, "cylinder": offset - along}.get(shape["kind"], offset)


def _off_axis(a: Shape, b: Shape) -> float:
    return max(float(norm(np.cross(_place(b) - _place(a), direction(a)))), tilt(a, b))


def _crease(a: Shape, b: Shape) -> float:
    """Tangent surfaces share a ball, which is looked for where either of them has one."""
    if {a["kind"], b["kind"]} == {"plane", "cone"}:
        plane, cone = (a, b) if a["kind"] == "plane" else (b, a)
        leaning = abs(direction(a) @ direction(b)) - np.sin(cone["half_angle"])
        return max(abs(leaning), abs(distances(plane, _place(cone)[None])[0]))
    return min(_rolling(a, b), _rolling(b, a))


def _rolling(a: Shape, b: Shape) -> float:
    """How far the balls that fill b are from touching a all along b."""
    turns = np.linspace(0, 2 * np.pi, 7)[:, None]
    if b["kind"] == "torus":
        side = np.cross(direction(b), direction(a) if tilt(a, b) > 0.5 else [0.3, 0.5, 0.7])
        side = side / norm(side) * b["major_radius"]
        if a["kind"] == "cylinder" and tilt(a, b) > 0.5:  # an elbow
            ends = min(norm(_offset(a, _place(b) + way * side)) for way in (1, -1))
            return max(ends, abs(tube(a) - tube(b)), abs(direction(a) @ direction(b)))
        centers = _place(b) + np.cos(turns) * side + np.sin(turns) * np.cross(direction(b), side)
    elif b["kind"] in ("sphere", "cylinder"):
        centers = _place(b) + 0.1 * turns * direction(b)
    else:
        return np.inf
    return float(np.abs(np.abs(distances(a, centers)) - tube(b)).max())


def _unevenness(shapes: list[Shape], layout: str) -> float:
    """In a row or a ring, the steps are alike, and so are the strides over two."""
    places = np.array([-_offset(shape, _place(shapes[0])) for shape in shapes])
    steps, strides = (norm(places[far:] - places[:-far], axis=1) for far in (1, 2))
    if layout == "circle":
        return float(max(np.ptp([*steps, norm(places[-1] - places[0])]), np.ptp(strides)))
    return float(norm(np.diff(places, 2, axis=0), axis=1).max())


def _asymmetry(shapes: list[Shape], images: list[int], guess: Array) -> float:
    """The mirror is worked out from the pair that is furthest apart, so the shapes may be the true ones."""
    pairs = [(shapes[a], shapes[b]) for a, b in enumerate(images)]
    a, b = max(pairs, key=lambda pair: norm(_offset(pair[0], _place(pair[1]))) * (_swing(*pair, guess) < 0.1))
    normal, middle = _offset(a, _place(b)), (_place(a) + _place(b)) / 2
    normal = normal / max(norm(normal), 1e-30)

    def unlike(a: Shape, b: Shape) -> float:
        image = _place(b) - 2 * normal * ((_place(b) - middle) @ normal)
        axis = direction(b) - 2 * normal * (direction(b) @ normal)
        sizes = [abs(a[key] - b.get(key, 0)) for key in a if key.endswith(("radius", "angle"))]
        return float(max([norm(_offset(a, image)), norm(np.cross(direction(a), axis)), *sizes]))

    return max(unlike(*pair) for pair in pairs)


def _swing(a: Shape, b: Shape, normal: Array) -> float:
    """Zero if the step from a to b is square to a mirror with this normal."""
    step = _offset(a, _place(b))
    is_defined = a["kind"] not in ("plane", "cylinder") or tilt(a, b) < 1e-3
    return float(norm(np.cross(step, normal)) / max(norm(step), 1e-30)) if is_defined else 1.0


_PAIRS: dict[str, Callable[[Shape, Shape], Any]] = {
    "parallel": tilt,
    "orthogonal": lambda a, b: abs(direction(a) @ direction(b)),
    "coplanar": lambda a, b: max(tilt(a, b), norm(_offset(a, _place(b)))),
    "coaxial": _off_axis,
    "on_axis": _off_axis,
    "concentric": lambda a, b: norm(_place(a) - _place(b)),
    "tangent": _crease,
    "equal_radius": lambda a, b: abs(tube(a) - tube(b)),
    "equal_angle": lambda a, b: abs(a["half_angle"] - b["half_angle"]),
}
