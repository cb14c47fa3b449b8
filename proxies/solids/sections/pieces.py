"""The simplest curve through points of a plane, which ends exactly where they do."""

import math

import numpy as np

from ....detectors.arrays import Floats
from ..curves import circle_through, line_through
from ..ellipses import ellipse_through
from ..sketches import Arc, Line, as_point
from .section import EllipticArc, Path, Piece


def piece_through(points: Floats, precision: float) -> Piece:
    spatial = np.pad(points, ((0, 0), (0, 1)))
    if line_through(spatial, precision):
        return Line(as_point(points[0]), as_point(points[-1]))
    return _arc(spatial, precision) or _elliptic_arc(spatial, precision) or Path(points, smooth=True)


def _arc(points: Floats, precision: float) -> Arc | None:
    if not (circle := circle_through(points, precision)):
        return None
    center, turn = np.array(circle.parameters["center"][:2]), math.copysign(math.tau, circle.parameters["axis"][2])
    start, end = points[[0, -1], :2]
    if np.array_equal(start, end):
        start = as_point(center + (circle.parameters["radius"], 0))
        return Arc(start, start, as_point(center), turn)
    chord = end - start
    center -= chord * ((center - (start + end) / 2) @ chord) / (chord @ chord)  # as far from one end as from the other
    sweep = float(np.angle(complex(*(end - center)) / complex(*(start - center))))
    return Arc(as_point(start), as_point(end), as_point(center), sweep % turn)


def _elliptic_arc(points: Floats, precision: float) -> EllipticArc | None:
    """The ends also lie on other surfaces, and may miss this one a little. So the ellipse is moved to meet them."""
    if not (ellipse := ellipse_through(points[1:-1])):
        return None
    center, major = complex(*ellipse.center[:2]), complex(*ellipse.major[:2]) * ellipse.radii[0]
    ratio, ends = ellipse.radii[1] / ellipse.radii[0], points[[0, -1], :2] @ (1, 1j)
    spokes = (ends - center) / major
    nearest = center + major * spokes / np.hypot(spokes.real, spokes.imag / ratio)
    if np.abs(nearest - ends).max() > precision:
        return None
    turn = (ends[1] - ends[0]) / (nearest[1] - nearest[0]) if ends[0] != ends[1] else 1
    center, major = ends[0] + (center - nearest[0]) * turn, major * turn
    start, end, middle, reach = (as_point((one.real, one.imag)) for one in (*ends, center, major))
    return EllipticArc(start, end, middle, reach, float(ratio), bool(ellipse.axis[2] > 0))
