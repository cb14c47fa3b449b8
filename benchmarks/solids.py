"""Patches from profiles, by turning and extruding."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from .frames import Frame, X, Z
from .patches import FULL_TURN, Disc, Patch, Polygon, Region
from .profiles import Arc, Line, Segment, enclosed
from .surfaces import Cone, Cylinder, Plane, Sphere, Torus


def revolve(profile: Iterable[Segment], frame: Frame) -> list[Patch]:
    """Turn a profile of (radius, height) about the frame's z."""
    return [_turn_arc(part, frame) if isinstance(part, Arc) else _turn_line(part, frame) for part in profile]


def dome(radius: float, height: float, frame: Frame) -> Patch:
    """A cap of a sphere that stands `height` above a circle of this radius."""
    sphere = (radius**2 + height**2) / (2 * height)
    latitude = np.arcsin(1 - height / sphere)
    return _turn_arc(Arc(np.array([0, height - sphere]), sphere, latitude, np.pi / 2 - latitude), frame)


def extrude(profile: Iterable[Segment], height: float, frame: Frame) -> list[Patch]:
    """The walls over a profile. On a flat one, u runs from the line's start and v is the height."""
    return [_raise(part, height, frame) for part in profile]


def prism(profile: Sequence[Segment], height: float, frame: Frame) -> list[Patch]:
    """The walls and the top of a solid that stands on something."""
    return [*extrude(profile, height, frame), face(enclosed(profile), frame.place(Frame.at(z=height)))]


def face(outline: Polygon, frame: Frame, holes: Iterable[Region] = ()) -> Patch:
    """A flat patch in the frame's x and y."""
    u, v = zip(outline.corners.min(axis=0), outline.corners.max(axis=0), strict=True)
    return Patch(Plane(), frame, u, v, outline, tuple(holes))


def facet(corners: ArrayLike, frame: Frame) -> Patch:
    """A flat patch through (k, 3) corners."""
    points = frame.to_world(corners)
    first, second = points[1] - points[0], points[-1] - points[0]
    plane = Frame.along(points[0], np.cross(first, second), first)
    return face(Polygon(plane.to_local(points)[:, :2]), plane)


def _turn_arc(arc: Arc, frame: Frame) -> Patch:
    major, height = arc.center
    surface = Torus(major, arc.radius) if major else Sphere(arc.radius)
    return Patch(surface, frame.place(Frame.at(z=height)), FULL_TURN, arc.span)


def _turn_line(line: Line, frame: Frame) -> Patch:
    (inner, inner_z), (outer, outer_z) = sorted([tuple(line.start), tuple(line.end)])
    if np.isclose(inner, outer):
        return Patch(Cylinder(outer), frame, FULL_TURN, (min(inner_z, outer_z), max(inner_z, outer_z)))
    if np.isclose(inner_z, outer_z):
        span = (-outer, outer)
        return Patch(Plane(), frame.place(Frame.at(z=outer_z)), span, span, Disc(0, 0, outer), (Disc(0, 0, inner),))
    rise = (outer_z - inner_z) / (outer - inner)
    apex = Frame.along((inner_z - rise * inner) * Z, np.sign(rise) * Z, X)
    return Patch(Cone(np.arctan(1 / abs(rise))), frame.place(apex), FULL_TURN, (abs(rise) * inner, abs(rise) * outer))


def _raise(part: Segment, height: float, frame: Frame) -> Patch:
    if isinstance(part, Arc):
        return Patch(Cylinder(part.radius), frame.place(Frame.at(*part.center)), part.span, (0, height))
    run = np.append(part.end - part.start, 0)
    wall = Frame.along([*part.start, 0], np.cross(run, Z), run)
    return Patch(Plane(), frame.place(wall), (0, np.linalg.norm(run)), (0, height))
