"""The surfaces of faces, turned so that seams and poles stay out of the way."""

from collections.abc import Iterator

import numpy as np
from OCP.Geom import (
    Geom_ConicalSurface,
    Geom_CylindricalSurface,
    Geom_Plane,
    Geom_SphericalSurface,
    Geom_Surface,
    Geom_ToroidalSurface,
)
from OCP.GeomConvert import GeomConvert
from OCP.gp import gp_Ax3, gp_Dir, gp_Pnt

from ...detectors.arrays import Floats
from ...proxies.solids.solid import NONE, Edge, Face
from .space import Space, across, unit

_CLEAR = 0.05  # radians between a border and a pole or a seam that misses it
_HEMISPHERE = 0.1  # the least cosine about its middle, for a face of a sphere that needs neither seam nor pole
_TRIALS = 36  # places for a seam


def surfaces_for(face: Face, edges: list[Edge], middles: Floats, space: Space) -> Iterator[Geom_Surface]:
    """The face's surface in several frames, the most promising first. `middles` are those of its triangles."""
    given = {name: np.asarray(value, float) for name, value in face.parameters.items()}
    if face.kind == "plane":
        yield Geom_Plane(gp_Ax3(space.frame(given["point"], given["normal"], across(given["normal"]))))
    elif face.kind in ("sphere", "ellipsoid"):
        yield from _round(given, edges, middles, space)
    else:
        origin = next(given[name] for name in ("point", "apex", "center") if name in given)
        for start in _seams(origin, given["axis"], edges):
            yield _turned(face.kind, given, origin, start, middles, space)


def _turned(
    kind: str, given: dict[str, Floats], origin: Floats, start: Floats, middles: Floats, space: Space
) -> Geom_Surface:
    axis = given["axis"]
    if kind == "torus":
        radii = (given[name] * space.scale for name in ("major_radius", "minor_radius"))
        return Geom_ToroidalSurface(gp_Ax3(space.frame(origin, axis, start)), *radii)
    height = (middles.mean(axis=0) - origin) @ axis  # the apex of a slight taper is very far away
    frame = gp_Ax3(space.frame(origin + height * axis, axis, start))
    if kind == "cone":
        return Geom_ConicalSurface(frame, given["half_angle"], abs(height) * np.tan(given["half_angle"]) * space.scale)
    return Geom_CylindricalSurface(frame, given["radius"] * space.scale)


def _seams(origin: Floats, axis: Floats, edges: list[Edge]) -> list[Floats]:
    """Directions from the axis, first those in which a seam would cut the fewest edges."""
    x = across(axis)
    y = np.cross(axis, x)
    paths = [np.unwrap(np.arctan2((edge.points - origin) @ y, (edge.points - origin) @ x)) for edge in edges]
    low, high = (np.array([bound(path) for path in paths]) for bound in (np.min, np.max))
    angles = np.linspace(0, 2 * np.pi, _TRIALS, endpoint=False)
    cuts = ((angles[:, None] - low + _CLEAR) % (2 * np.pi) < high - low + 2 * _CLEAR).sum(axis=1)
    order = angles[np.argsort(cuts, kind="stable")]
    return [np.cos(angle) * x + np.sin(angle) * y for angle in order[[0, 3, 11]]]


def _round(given: dict[str, Floats], edges: list[Edge], middles: Floats, space: Space) -> Iterator[Geom_Surface]:
    """An ellipsoid is a stretched sphere, which a rational B-spline represents exactly."""
    center = given["center"]
    stretch = given["axes"].T * given["radii"] @ given["axes"] if "radii" in given else np.eye(3) * given["radius"]
    shrink = np.linalg.inv(stretch)
    borders = [unit((edge.points - center) @ shrink) for edge in edges]
    rings = [border for border, edge in zip(borders, edges, strict=True) if edge.junctions[0] == NONE]
    for axis, start in _poles(borders, rings, unit((middles - center) @ shrink)):
        if "radius" in given:
            yield Geom_SphericalSurface(gp_Ax3(space.frame(center, axis, start)), given["radius"] * space.scale)
            continue
        sphere = Geom_SphericalSurface(gp_Ax3(gp_Pnt(), gp_Dir(*axis), gp_Dir(*start)), 1.0)
        spline = GeomConvert.SurfaceToBSplineSurface_s(sphere)
        for i, j in np.ndindex(spline.NbUPoles(), spline.NbVPoles()):
            spline.SetPole(i + 1, j + 1, space.point(center + stretch @ spline.Pole(i + 1, j + 1).Coord()))
        yield spline


def _poles(borders: list[Floats], rings: list[Floats], inner: Floats) -> Iterator[tuple[Floats, Floats]]:
    """Axes and seams for a face of the unit sphere."""
    if not borders:
        yield np.array([0.0, 0.0, 1.0]), np.array([1.0, 0.0, 0.0])
        return
    border = np.concatenate(borders)
    middle = unit(border.mean(axis=0) + inner.mean(axis=0))
    if len(rings) < len(borders) and (np.concatenate([border, inner]) @ middle).min() > _HEMISPHERE:
        yield across(middle), -middle
    normals = [unit(np.cross(points[:-1], points[1:]).sum(axis=0)) for points in sorted(rings, key=_width)]
    scattered = unit(np.random.default_rng(0).normal(size=(_TRIALS, 3)))
    clearest = scattered[np.argsort(np.abs(scattered @ border.T).max(axis=1))[:2]]
    for axis in (*normals[:2], middle, *clearest):
        if axis.any() and np.abs(border @ axis).max() < np.cos(_CLEAR):
            yield axis, across(axis)


def _width(points: Floats) -> float:
    return -float(points.var(axis=0).sum())
