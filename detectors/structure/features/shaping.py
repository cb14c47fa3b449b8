"""The element that a match becomes."""

from typing import Any, NamedTuple

import numpy as np
import shapely

from ...arrays import Floats
from ...assemblies.groups import bounded
from ..elements import Column, Element, Stairs, Surface
from ..graph import Graph
from ..segments import UP, axes_about
from ..site import Site
from .declarations import Pattern
from .series import Series

_PLUMB, _GENTLE = np.cos(np.radians([3, 45]))
_UNEVEN = 0.25  # the greatest depth of a surface, for its breadth


class Match(NamedTuple):
    members: list[int]  # segments
    series: Series | None
    confidence: float


def element_of(site: Site, graph: Graph, pattern: Pattern, match: Match) -> Element:
    members, series, confidence = match
    segments, first = graph.segments, members[0]
    common: dict[str, Any] = {
        "kind": pattern.kind,
        "confidence": confidence,
        "members": sorted(one for one in members if one < len(site.kinds)),
        "segments": sorted(members),
    }
    axes = segments.axes[first]
    if len(members) == 1 and segments.kinds[first] == "planar":
        common |= {"center": segments.centers[first], "axes": axes, "size": segments.sizes[first]}
        if pattern.element == "surface":
            return Surface(**common, **_outline(site, first, axes[2]), area=float(site.areas[first]))
        if abs(axes[1, 2]) > abs(axes[2, 2]):  # an upright plane's own up lies in it
            common |= {"axes": axes_about(axes[1], axes[0]), "size": segments.sizes[first, [0, 2, 1]]}
        return Element(**common)
    points = site.points[np.concatenate([segments.rows[one] for one in members])]
    if pattern.element == "stairs" and series:
        return Stairs(**common, **_flight(points, series), steps=series.steps, rise=series.rise, run=series.run)
    if pattern.element == "surface" and (sheet := _sheet(points)):
        return Surface(**common, **sheet)
    common |= bounded(points, axes_about(UP, axes[np.abs(axes[:2, 2]).argmin()]))
    is_shaft = site.kinds[first : first + 1] == ["cylinder"] and axes[2, 2] > _PLUMB
    is_round = is_shaft and common["size"][:2].max() < 1.5 * segments.sizes[first, :2].max()
    if is_round:  # its unseen side is round too
        common |= _round(site, first, common["center"][2], common["size"])
    return Column(**common, round=bool(is_round)) if pattern.element == "column" else Element(**common)


def _sheet(points: Floats) -> dict[str, Any] | None:
    """The mean plane of an uneven surface, within its convex outline; None if it is steep or bulges."""
    middle = points.mean(axis=0)
    spreads, directions = np.linalg.eigh((points - middle).T @ (points - middle))
    axes = axes_about(directions[:, 0], directions[:, 2])
    if spreads[0] >= _UNEVEN**2 * spreads[1] or axes[2, 2] < _GENTLE:
        return None
    hull = shapely.orient_polygons(shapely.LineString((points - middle) @ axes[:2].T).convex_hull)
    outline = shapely.get_coordinates(hull.simplify(hull.length / 2000))[:-1] @ axes[:2] + middle
    return bounded(points, axes) | {"outline": outline, "area": hull.area}


def _round(site: Site, cylinder: int, middle: float, size: Floats) -> dict[str, Floats]:
    diameter = 2 * site.model.primitives[cylinder].parameters["radius"] / site.frame.metre
    center, axis = site.centers[cylinder], site.normals[cylinder]
    return {"center": center + axis * (middle - center[2]) / axis[2], "size": np.array([diameter, diameter, size[2]])}


def _outline(site: Site, plane: int, normal: Floats) -> dict[str, Any]:
    extent = site.model.primitives[plane].extent
    loops = [np.array(loop) for loop in extent.loops]
    outer = max(loops, key=lambda loop: shapely.Polygon(loop).area)
    inside = shapely.Polygon(outer)
    holes = [one for one in loops if not shapely.LinearRing(one).is_ccw and shapely.contains_xy(inside, *one[0])]
    axes = np.array(extent.axes)
    way = 1 if axes[2] @ site.frame.axes.T @ normal > 0 else -1
    outline, *holes = (site.frame.level(loop[::way] @ axes[:2] + extent.origin) for loop in (outer, *holes))
    return {"outline": outline, "holes": holes}


def _flight(points: Floats, series: Series) -> dict[str, Any]:
    """Bounds that hold every step whole, from the foot of the first riser to the back of the last tread."""
    axes = axes_about(UP, series.forward)
    (front, nosing), across = series.first, points @ axes[1]
    low = np.array([front, across.min(), nosing - series.rise])
    size = np.array([series.steps * series.run, np.ptp(across), series.steps * series.rise])
    return {"center": (low + size / 2) @ axes, "axes": axes, "size": size}
