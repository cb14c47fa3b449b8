"""Which sweeps are worth trying on a part."""

from collections.abc import Iterator

import numpy as np

from ....detectors.arrays import Floats
from .part import Part, Patch
from .sweeps import ASKEW, Motion, walls_of
from .traces import Trace

Walled = tuple[Motion, dict[int, Trace]]
_MOST_DIRECTIONS = 16
_PARALLEL = (1 - ASKEW**2) ** 0.5


def extrusions(part: Part) -> Iterator[Walled]:
    """Along the cylinders and the edges between planes; the directions that most area speaks for come first."""
    votes = [(patch.axis, patch.area) for patch in part.patches.values() if patch.surface.kind == "cylinder"]
    planes = {number: patch for number, patch in part.patches.items() if patch.surface.kind == "plane"}
    for number, plane in planes.items():
        others = [planes[other] for other in sorted(plane.neighbours) if other > number and other in planes]
        votes += [(np.cross(plane.axis, other.axis), min(plane.area, other.area)) for other in others]
    votes = [(way / length, area) for way, area in votes if (length := np.linalg.norm(way)) > ASKEW]
    # The normal of a large plane is known better than the axis of a short hole.
    normals = [plane.axis for plane in planes.values()]
    directions: list[Floats] = []
    for way, _ in sorted(votes, key=lambda vote: -vote[1]):
        if len(directions) < _MOST_DIRECTIONS and _first_parallel(directions, way) is None:
            directions.append(way if (normal := _first_parallel(normals, way)) is None else normal)
    for normal in normals:  # such as a mitre's, which touches no other plane
        cosines = np.abs(np.reshape(directions, (-1, 3)) @ normal)
        if 0 < len(directions) < _MOST_DIRECTIONS and ((cosines > ASKEW) & (cosines < _PARALLEL)).all():
            across = np.cross(normal, directions[0])
            directions.append(across / np.linalg.norm(across))
    for direction in directions:
        motion = Motion("extrude", part.center, _frame(direction, normals))
        yield motion, walls_of(motion, part, part.patches)


def revolutions(part: Part) -> Iterator[Walled]:
    """About the axis of each curved face. A plain hole is left to an extrusion, which makes many at once."""
    normals = [patch.axis for patch in part.patches.values() if patch.surface.kind == "plane"]
    curved = {number: patch for number, patch in part.patches.items() if patch.surface.kind != "plane"}
    done: set[int] = set()
    for number, patch in sorted(curved.items(), key=lambda item: item[1].surface.kind == "sphere"):
        if number in done:
            continue
        axis = _nearby_axis(patch, part) if patch.surface.kind == "sphere" else patch.axis
        origin = patch.origin + (patch.points.mean(axis=0) - patch.origin) @ axis * axis
        for way in (_first_parallel(normals, axis), axis):
            if way is None:
                continue
            motion = Motion("revolve", origin, np.roll(_frame(way, normals), -1, axis=0))
            if number in (walls := walls_of(motion, part, curved)):
                done |= walls.keys()
                if patch.surface.kind != "cylinder" or len(walls) > 1:
                    yield motion, walls
                break


def _nearby_axis(sphere: Patch, part: Part) -> Floats:
    neighbours = (patch for number, patch in part.patches.items() if number in sphere.neighbours)
    return next((patch for patch in neighbours if patch.surface.kind != "sphere"), sphere).axis


def _first_parallel(known: list[Floats], way: Floats) -> Floats | None:
    parallel = np.flatnonzero(np.abs(np.reshape(known, (-1, 3)) @ way) > _PARALLEL)
    return known[parallel[0]] if len(parallel) else None


def _frame(direction: Floats, normals: list[Floats]) -> Floats:
    """Rows x, y and z, with z along the direction, and x square to the largest wall if there is one."""
    z = direction * np.sign(direction[np.abs(direction).argmax()])
    x = next((normal for normal in normals if abs(normal @ z) < ASKEW), np.eye(3)[np.abs(z).argmin()])
    x = x - (x @ z) * z
    x /= np.linalg.norm(x) * np.sign(x[np.abs(x).argmax()])
    return np.array([x, np.cross(z, x), z])
