"""Sketches and the wireframe as curves."""

import math
from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy.types import Curve, Object

from ...detectors.arrays import Floats
from ...proxies.solids.history.steps import Sketch
from ...proxies.solids.sketches import Arc, Segment
from ...proxies.solids.solid import Edge, Solid
from ..arrays import Polygons
from ..placement import origin_of
from .parts import new_part

# The longest arc of one Bézier piece. A quarter turn strays by 0.03% of the radius, and an eighth by 0.0004%.
_SKETCH_ARC, _EDGE_ARC = math.tau / 4, math.tau / 8
_RESOLUTION = 24
_UP = np.array([0.0, 0.0, 1.0])


class _Piece(NamedTuple):
    """A cubic Bézier curve. A straight one has no handles."""

    start: Floats
    end: Floats
    leaving: Floats | None = None
    arriving: Floats | None = None


def new_sketch(sketch: Sketch, name: str, parent: Object) -> Object:
    curve: Any = _new_curve(name, "2D")
    curve.fill_mode = "NONE"
    for loop in sketch.loops:
        _add_bezier(curve, [piece for segment in loop for piece in _sketched(segment)], closed=True)
    return new_part("sketch", name, curve, parent)


def new_wireframe(solid: Solid, name: str, root: Object) -> list[Object]:
    """A curve with one spline for each edge, and a mesh with one vertex for each junction."""
    origin = origin_of(root)
    curve = _new_curve(f"{name} Edges", "3D")
    for edge in solid.edges:
        _add_edge(curve, edge, origin)
    mesh = bpy.data.meshes.new(f"{name} Junctions")
    Polygons.of_triangles(solid.junctions - origin).fill(mesh)
    return [new_part("edges", curve.name, curve, root), new_part("junctions", mesh.name, mesh, root)]


def _new_curve(name: str, dimensions: Any) -> Curve:
    curve = bpy.data.curves.new(name, "CURVE")
    curve.dimensions, curve.resolution_u = dimensions, _RESOLUTION
    return curve


def _sketched(segment: Segment) -> list[_Piece]:
    start = np.array([*segment.start, 0.0])
    if isinstance(segment, Arc):
        return _arc(start, np.array([*segment.center, 0.0]), _UP, segment.sweep, _SKETCH_ARC)
    return [_Piece(start, np.array([*segment.end, 0.0]))]


def _add_edge(curve: Curve, edge: Edge, origin: Floats) -> None:
    points, closed = edge.points - origin, edge.junctions[0] == edge.junctions[1]
    if edge.kind == "circle":
        center, axis = edge.parameters["center"] - origin, np.array(edge.parameters["axis"])
        sweep = math.tau if closed else edge.sweep
        _add_bezier(curve, _arc(points[0], center, axis, sweep, _EDGE_ARC), closed)
        return
    points = points[[0, -1]] if edge.kind == "line" else points[: len(points) - closed]
    spline = curve.splines.new("POLY")
    spline.points.add(len(points) - 1)
    spline.points.foreach_set("co", np.column_stack([points, np.ones(len(points))]).ravel().astype(np.float32))
    spline.use_cyclic_u = bool(closed)


def _arc(start: Floats, center: Floats, axis: Floats, sweep: float, longest: float) -> list[_Piece]:
    count = max(1, math.ceil(abs(sweep) / longest - 0.01))  # rounding must not add a piece
    angles = np.linspace(0, sweep, count + 1)[:, None]
    spokes = np.cos(angles) * (start - center) + np.sin(angles) * np.cross(axis, start - center)
    points, handles = center + spokes, 4 / 3 * math.tan(sweep / count / 4) * np.cross(axis, spokes)
    return list(map(_Piece, points[:-1], points[1:], (points + handles)[:-1], (points - handles)[1:]))


def _add_bezier(curve: Curve, pieces: list[_Piece], closed: bool) -> None:
    places = [piece.start for piece in pieces] + ([] if closed else [pieces[-1].end])
    spline = curve.splines.new("BEZIER")
    spline.use_cyclic_u = bool(closed)
    spline.bezier_points.add(len(places) - 1)
    knots = list(spline.bezier_points)
    for knot, place in zip(knots, places, strict=True):
        knot.co = knot.handle_left = knot.handle_right = place.tolist()
    for piece, first, second in zip(pieces, knots, [*knots[1:], knots[0]], strict=False):
        if piece.leaving is None:  # vector handles keep it straight when an end is moved
            first.handle_right_type = second.handle_left_type = "VECTOR"
        else:
            first.handle_right, second.handle_left = piece.leaving.tolist(), piece.arriving.tolist()
