"""The curves of edges."""

import numpy as np
from OCP.collections import HArray1_gp_Pnt
from OCP.ElCLib import ElCLib
from OCP.Geom import Geom_Circle, Geom_Curve, Geom_Ellipse, Geom_Line
from OCP.GeomAPI import GeomAPI_Interpolate
from OCP.gp import gp_Dir, gp_Pnt, gp_Vec

from ...detectors.arrays import Floats
from ...proxies.solids.ellipses import ellipse_through
from ...proxies.solids.solid import NONE, Edge
from .space import PRECISION, Space, across

Span = tuple[Geom_Curve, float, float]  # a curve, and its parameters at the start and the end

_SPLINE_POINTS = 200  # at most; more add nothing but time
_CROWDED = 0.2  # of the mean step: a spline would swerve to pass through points so near each other


def line(start: gp_Pnt, end: gp_Pnt) -> Span:
    return Geom_Line(start, gp_Dir(gp_Vec(start, end))), 0.0, start.Distance(end)


def span_of(edge: Edge, space: Space, start: float) -> Span:
    """A ring, which has no junction, starts at the share `start` of its way round."""
    if edge.kind == "line":
        return line(space.point(edge.points[0]), space.point(edge.points[-1]))
    if edge.kind == "circle":
        center, axis, radius = (edge.parameters[name] for name in ("center", "axis", "radius"))
        circle = Geom_Circle(space.frame(center, axis, across(axis)), radius * space.scale)
        return _arc(circle, circle.Circ(), edge, space, start)
    if found := ellipse_through(edge.points):
        frame = space.frame(found.center, found.axis, found.major)
        ellipse = Geom_Ellipse(frame, *(radius * space.scale for radius in found.radii))
        return _arc(ellipse, ellipse.Elips(), edge, space, start)
    if edge.junctions[0] != NONE:
        return _spline(space.local(edge.points), periodic=False)
    ring = np.roll(space.local(edge.points[:-1]), -int(start * len(edge.points)), axis=0)
    return _spline(np.vstack([ring, ring[0]]), periodic=True)


def _arc(curve: Geom_Curve, conic: object, edge: Edge, space: Space, share: float) -> Span:
    if edge.junctions[0] == NONE:
        return curve, 2 * np.pi * share, 2 * np.pi * (share + 1)
    start, end = (ElCLib.Parameter_s(conic, space.point(point)) for point in edge.points[[0, -1]])
    return curve, start, start + (2 * np.pi if edge.junctions[0] == edge.junctions[1] else (end - start) % (2 * np.pi))


def _spline(points: Floats, periodic: bool) -> Span:
    points = _thinned(points)[: -1 if periodic else None]
    array = HArray1_gp_Pnt(1, len(points))
    for index, point in enumerate(points.tolist(), 1):
        array.SetValue(index, gp_Pnt(*point))
    interpolation = GeomAPI_Interpolate(array, periodic, PRECISION)
    interpolation.Perform()
    curve = interpolation.Curve()
    return curve, curve.FirstParameter(), curve.LastParameter()


def _thinned(points: Floats) -> Floats:
    reach = np.append(0, np.linalg.norm(np.diff(points, axis=0), axis=1).cumsum())
    step, kept = reach[-1] * max(_CROWDED / len(points), 1 / _SPLINE_POINTS), [0]
    for index in range(1, len(points) - 1):
        if reach[kept[-1]] + step <= reach[index] <= reach[-1] - step:
            kept.append(index)
    return points[[*kept, -1]]
