"""The input in the working frame: centred, square to its main faces, and with a diagonal of 1."""

from dataclasses import dataclass

import numpy as np

from ...detectors.arrays import Floats, Ints
from ...errors import PrimitivaError
from .bounds import smallest_box
from .hulls import hull_of
from .interior import Interior, are_inside, interior_of
from .sampling import spread, unit_normals

_PROBES, _LANDMARKS = 40_000, 2000
_BESIDE = 1e-4  # how far from a triangle its two sides are tested
_ALIGNED = 0.9999  # a cosine


@dataclass
class Body:
    soup: Floats  # its triangles face outwards, wherever they have an inside
    interior: Interior
    landmarks: Floats  # points spread over the surface
    filling: Floats  # random points inside
    grain: float  # the volume that each of them stands for
    origin: Floats  # input = origin + scale * working @ frame
    frame: Floats
    scale: float


def body_of(points: Floats, faces: Ints | None) -> Body:
    soup = _finite_soup(points, faces)
    origin, scale = _middle_and_diagonal(soup)
    soup = (soup - origin) / scale
    frame = _main_frame(soup)
    soup = soup @ frame.T
    middle, diagonal = _middle_and_diagonal(soup)
    soup = (soup - middle) / diagonal

    interior = interior_of(soup if faces is not None else soup[:3])
    low, high = soup.min(axis=0), soup.max(axis=0)
    probes = np.random.default_rng(0).uniform(low, high, (_PROBES, 3))
    inside = are_inside(interior, probes)
    if faces is not None and not inside.any():  # the crossings of a two-sided surface all cancel
        interior = interior_of(_one_sided(soup))
        inside = are_inside(interior, probes)
    grain = float(np.prod(high - low)) / _PROBES
    soup = _facing_out(soup, interior)
    origin = origin + scale * middle @ frame
    return Body(soup, interior, spread(soup, _LANDMARKS)[0], probes[inside], grain, origin, frame, scale * diagonal)


def _finite_soup(points: Floats, faces: Ints | None) -> Floats:
    corners = np.repeat(points[:, None], 3, axis=1) if faces is None else points[faces]
    corners = corners[np.isfinite(corners).all(axis=(1, 2))]
    if not len(corners) or not np.ptp(corners, axis=(0, 1)).any():
        raise PrimitivaError("There is nothing to enclose: the input has no extent")
    return corners.reshape(-1, 3)


def _middle_and_diagonal(soup: Floats) -> tuple[Floats, float]:
    low, high = soup.min(axis=0), soup.max(axis=0)
    return (low + high) / 2, float(np.linalg.norm(high - low))


def _main_frame(soup: Floats) -> Floats:
    """Square to the commonest normals; or to the smallest box, if few faces agree."""
    _, normals, _ = spread(soup, 400)
    cosines = np.abs(normals @ normals.T)
    support = (cosines > _ALIGNED).sum(axis=1)
    first = support.argmax()
    across = np.where(cosines[first] < 1e-3, support, 0)
    if across.max() < 8:
        return np.array(smallest_box(hull_of(soup, 128)).frame)
    z, x = normals[first], normals[across.argmax()]
    y = np.cross(z, x) / np.linalg.norm(np.cross(z, x))
    return np.array([np.cross(y, z), y, z])


def _one_sided(soup: Floats) -> Floats:
    triangles = soup.reshape(-1, 3, 3)
    _, firsts = np.unique(triangles.sum(axis=1).round(9), axis=0, return_index=True)
    return triangles[firsts].reshape(-1, 3)


def _facing_out(soup: Floats, interior: Interior) -> Floats:
    triangles = soup.reshape(-1, 3, 3).copy()
    centers, steps = triangles.mean(axis=1), _BESIDE * unit_normals(soup)
    wrong = np.flatnonzero(are_inside(interior, centers + steps))
    wrong = wrong[~are_inside(interior, centers[wrong] - steps[wrong])]
    triangles[wrong] = triangles[wrong, ::-1]
    return triangles.reshape(-1, 3)
