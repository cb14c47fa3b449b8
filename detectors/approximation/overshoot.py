"""How far a curved shape's extent would reach beyond the points that it stands for.

An extent spans its points' whole range of both coordinates. So a cone may pass close to two walls, and still sweep
through the room between them.
"""

import math

from ..compiled import formula, lean_kernel
from ..samples import Sample, centroid, position, size
from ..shapes.ellipsoid import own_frame
from ..shapes.shape import ELLIPSOID, Shape
from ..vectors import Matrix, Vector, along, apply, combine, frame_about, minus, squared_distance

_GAP_PROBES, _STEPS = 16, 7
_GAPS = 1.5  # in mean distances between the sample's neighbours: a probe this close to a point is among them


@lean_kernel
def overshoot(shape: Shape, sample: Sample) -> float:
    """The mean square distance from the extent to the sample, beyond what the sample's gaps account for.

    Some points are swung about the axis through the whole arc: the lowest, the highest, the outermost and a few more.
    """
    count, gap = size(sample), 0.0
    for probe in range(_GAP_PROBES):
        gap += _nearest(sample, position(sample, probe * count // _GAP_PROBES)) / _GAP_PROBES
    frame = own_frame(shape) if shape.kind == ELLIPSOID else frame_about(shape.axis)
    oval = shape.form / shape.radius if shape.kind == ELLIPSOID else 1.0
    start, sweep, (lowest, highest, outermost) = _spanned(sample, shape.origin, frame, oval)
    total = 0.0
    for swung in (lowest, highest, outermost, count // 5, count // 2, 4 * count // 5):
        reach, _, height = _polar(position(sample, swung), shape.origin, frame, oval)
        for step in range(_STEPS):
            angle = start + sweep * step / (_STEPS - 1)
            offset = combine(frame, (reach * math.cos(angle), oval * reach * math.sin(angle), height))
            total += max(_nearest(sample, along(shape.origin, offset, 1.0)) - _GAPS * gap, 0.0) ** 2
    return total / (6 * _STEPS)


@formula
def _polar(point: Vector, origin: Vector, frame: Matrix, oval: float) -> Vector:
    """Reach, angle and height, once the frame's y is shrunk by `oval`."""
    x, y, z = apply(frame, minus(point, origin))
    return math.sqrt(x * x + (y / oval) ** 2), math.atan2(y / oval, x), z


@formula
def _spanned(sample: Sample, origin: Vector, frame: Matrix, oval: float) -> tuple[float, float, tuple[int, int, int]]:
    """The start and sweep of the points' arc, and the lowest, highest and outermost of them."""
    middle = _polar(centroid(sample), origin, frame, oval)[1]
    first = last = widest = 0.0
    low, high, lowest, highest, outermost = math.inf, -math.inf, 0, 0, 0
    for i in range(size(sample)):
        reach, angle, height = _polar(position(sample, i), origin, frame, oval)
        turn = (angle - middle + math.pi) % (2 * math.pi) - math.pi
        first, last = min(first, turn), max(last, turn)
        if height < low:
            low, lowest = height, i
        if height > high:
            high, highest = height, i
        if reach > widest:
            widest, outermost = reach, i
    return middle + first, last - first, (lowest, highest, outermost)


@formula
def _nearest(sample: Sample, point: Vector) -> float:
    """The distance to the nearest of the sample's points that is not this one."""
    least = 1e6
    for i in range(size(sample)):
        square = squared_distance(position(sample, i), point)
        least = min(least, square if square > 0 else least)
    return math.sqrt(least)
