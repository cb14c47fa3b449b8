"""The rigid transform that stands a model on its main plane, square to the world's axes."""

from dataclasses import replace

import numpy as np

from ..arrays import Floats, Ints
from ..model import Model
from ..shapes.shape import PLANE
from .conditions import AXIAL, DIRECTED
from .fits import AXIS, ORIGIN, SIDE, Fits

_SAME_WAY, _SQUARE = np.cos(np.radians(2)), np.sin(np.radians(2))
_LEVEL, _NEAR_UP = np.cos(np.radians(5)), np.cos(np.radians(30))
_LARGE = 0.25  # of the area of the largest rival


def aligned(model: Model, fits: Fits, upright: Floats) -> Model:
    """The model with its alignment. `points @ upright` has Z up."""
    if not len(fits.of_kinds(*DIRECTED)):
        return replace(model, warnings=[*model.warnings, "Not aligned: there is no plane or axis to align by"])
    return replace(model, alignment=_matrix(fits, upright, model.up is not None))


def _matrix(fits: Fits, upright: Floats, knows_up: bool) -> list[list[float]]:
    planes, axial = fits.of_kinds(PLANE), fits.of_kinds(*AXIAL)
    main, z = _main(fits, planes if len(planes) else axial, upright[:, 2], knows_up)
    cosines = np.abs(fits.shapes[:, AXIS] @ z)
    standing, walls = axial[cosines[axial] > _SAME_WAY], planes[cosines[planes] < _SQUARE]
    hub = _largest(fits, standing) if fits.areas[standing].max(initial=0) > fits.areas[walls].sum() else None
    x = _across(fits, main, z, standing)
    x *= np.copysign(1, x @ upright[:, 0])
    frame = np.array([x, np.cross(z, x), z])
    levels = [_level(fits, planes, way) if hub is None else fits.shapes[hub, ORIGIN] @ way for way in frame[:2]]
    origin = np.array([*levels, fits.shapes[main, ORIGIN] @ z]) @ frame * fits.placement.size + fits.placement[:3]
    matrix = np.eye(4)
    matrix[:3, :3] = upright @ frame
    matrix[:3, 3] = -matrix[:3, :3] @ origin
    return matrix.tolist()


def _main(fits: Fits, candidates: Ints, up: Floats, knows_up: bool) -> tuple[int, Floats]:
    """What the model stands on, and the way up from it. What was scanned level stays the same way up."""
    level = candidates[np.abs(fits.shapes[candidates, AXIS] @ up) > (_NEAR_UP if knows_up else _LEVEL)]
    level = _large(fits, level, fits.areas[candidates].max() * _LARGE)
    if len(level):
        main = int(level[np.argmin(fits.shapes[level, ORIGIN] @ up)])
    else:
        main = _largest(fits, candidates)
        up = np.average(fits.middles, axis=0, weights=fits.areas) - fits.shapes[main, ORIGIN]
    return main, fits.shapes[main, AXIS] * np.copysign(1, fits.shapes[main, AXIS] @ up)


def _across(fits: Fits, main: int, z: Floats, standing: Ints) -> Floats:
    """Along the largest wall or lying axis; or else from the main axis to another; or along the main plane."""
    directed = fits.of_kinds(*DIRECTED)
    lying, x = directed[np.abs(fits.shapes[directed, AXIS] @ z) < _SQUARE], fits.shapes[main, SIDE]
    if len(lying):
        largest = _largest(fits, lying)
        x = np.cross(fits.shapes[largest, AXIS], z) if fits.kinds[largest] == PLANE else fits.shapes[largest, AXIS]
    elif len(standing):
        spokes = fits.shapes[standing, ORIGIN] - fits.shapes[_largest(fits, standing), ORIGIN]
        reaches = np.linalg.norm(np.cross(spokes, z), axis=1)
        x = spokes[reaches.argmax()] if reaches.max() > 0.05 else x
    x = x - z * (x @ z)
    return x / np.linalg.norm(x)


def _level(fits: Fits, planes: Ints, way: Floats) -> float:
    """That of the first large plane along this direction, or else of the model's middle."""
    facing = _large(fits, planes[np.abs(fits.shapes[planes, AXIS] @ way) > _SAME_WAY])
    return float((fits.shapes[facing, ORIGIN] @ way).min()) if len(facing) else 0.0


def _large(fits: Fits, members: Ints, least: float = 0.0) -> Ints:
    areas = fits.areas[members]
    return members[areas >= _LARGE * areas.max(initial=least)]


def _largest(fits: Fits, members: Ints) -> int:
    return int(members[fits.areas[members].argmax()])
