"""The element that a match becomes."""

from typing import Any

import numpy as np
import shapely

from ...arrays import Floats
from ...assemblies.groups import bounded
from ..elements import Element, Stairs, Surface
from ..graph import Graph
from ..segments import UP, axes_about
from ..site import Site
from .declarations import Pattern
from .series import Series

_PLUMB = np.cos(np.radians(3))


def element_of(site: Site, graph: Graph, pattern: Pattern, members: list[int], series: Series | None) -> Element:
    segments, first = graph.segments, members[0]
    common: dict[str, Any] = {
        "kind": pattern.kind,
        "confidence": pattern.confidence,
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
    common |= bounded(points, axes_about(UP, axes[np.abs(axes[:2, 2]).argmin()]))
    is_shaft = site.kinds[first : first + 1] == ["cylinder"] and axes[2, 2] > _PLUMB
    if is_shaft and common["size"][:2].max() < 1.5 * segments.sizes[first, :2].max():  # its unseen side is round too
        common |= _round(site, first, common["center"][2], common["size"])
    return Element(**common)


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
