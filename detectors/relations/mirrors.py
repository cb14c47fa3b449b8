"""Planes in which most of a model is its own image. Extents suggest them, and the fitted surfaces decide."""

import numpy as np
from scipy.spatial import KDTree

from ..arrays import Floats, Ints
from ..shapes.shape import CONE, ELLIPSOID, PLANE, SPHERE
from . import conditions
from .aids import Aid, fitted_aid, rough_aid
from .classes import SIGMAS
from .finding import Relation
from .fits import AXIS, FORM, RADIUS, Fits
from .measures import Row

_MOST_MIRRORS = 3  # a ring of many holes has as many, and its spacing says the rest
_MOST_PAIRED, _MOST_TRIED = 60, 100  # the largest primitives, and the likeliest pairs of them
_LEAST_AREA, _LEAST_COUNT = 0.8, 0.6  # the shares of a model that must have an image
_FEWEST_MEMBERS = 4
_SAME_WAY = 0.98  # the cosine between directions that may be one


def mirrors(fits: Fits) -> list[Relation]:
    matcher, tried, found = _Matcher(fits), set(), []
    for a, b in matcher.likely_pairs():
        images = matcher.images(*_between(fits, np.array([a]), np.array([b])))
        if len(paired := np.flatnonzero(images > np.arange(len(images)))) and _covers(fits, images >= 0, 0.5):
            images = matcher.images(*_between(fits, paired, images[paired]))
            if images.tobytes() not in tried and (relation := _confirmed(fits, images)) and relation not in found:
                found.append(relation)
            tried.add(images.tobytes())
        if len(found) == _MOST_MIRRORS:
            break
    return found


def mirror_of(fits: Fits, a: Ints, b: Ints, index: int) -> tuple[Aid, list[list[Row]], Floats]:
    """The mirror that takes each a to its b, the rows of each pair with it at `index`, and their worst misses."""
    point, normal = _between(fits, a[a != b], b[a != b])

    def rows_with(mirror: int) -> list[list[Row]]:
        pairs = zip(a.tolist(), b.tolist(), strict=True)
        return [conditions.mirrored(fits.shapes, fits.kinds[one], one, other, mirror, normal) for one, other in pairs]

    rows = rows_with(len(fits.shapes))
    aid, misses = fitted_aid(fits, rough_aid(PLANE, point, normal), [row for own in rows for row in own])
    return aid, rows_with(index), np.maximum.reduceat(misses, np.cumsum([0, *map(len, rows[:-1])]))


def _between(fits: Fits, a: Ints, b: Ints) -> tuple[Floats, Floats]:
    """A point and the normal of the plane that lies between the middles of these pairs."""
    steps = fits.middles[b] - fits.middles[a]
    return (fits.middles[a] + fits.middles[b]).mean(axis=0) / 2, np.linalg.eigh(steps.T @ steps)[1][:, -1]


def _covers(fits: Fits, members: np.ndarray, leniency: float = 1.0) -> bool:
    area = fits.areas[members].sum() / fits.areas.sum()
    return bool(members.sum() >= max(_FEWEST_MEMBERS, leniency * _LEAST_COUNT * len(members))) and bool(
        area >= leniency * _LEAST_AREA
    )


def _confirmed(fits: Fits, images: Ints) -> Relation | None:
    """The symmetry of those whose surfaces are images within their errors, if they are enough."""
    everyone = np.arange(len(images))
    while _covers(fits, images >= 0) and (images > everyone).any():
        a = np.flatnonzero(images >= everyone)
        misses = mirror_of(fits, a, images[a], len(images))[2]
        if misses.max() < SIGMAS:
            members = np.flatnonzero(images >= 0)
            places = np.searchsorted(members, images[members])
            return {"kind": "mirror", "members": members.tolist(), "images": places.tolist()}
        strays = a[~(misses < max(SIGMAS, misses.max() / 4))]
        images = np.where(np.isin(everyone, [strays, images[strays]]), -1, images)
    return None


class _Matcher:
    """Finds each primitive's image roughly, by the kind, size and middle of what was seen."""

    def __init__(self, fits: Fits) -> None:
        self._fits, sides = fits, np.sqrt(fits.areas)
        self._traits = np.column_stack([10 * fits.kinds, sides / 3, fits.shapes[:, RADIUS], fits.shapes[:, FORM] / 3])
        self._tree, self._reaches = KDTree(np.hstack([fits.middles, self._traits])), 0.15 * sides + fits.gaps

    def likely_pairs(self) -> list[list[int]]:
        """Like primitives that lie apart, the largest and furthest first."""
        largest = np.argsort(-self._fits.areas, kind="stable")[:_MOST_PAIRED]
        a, b = largest[np.array(np.triu_indices(len(largest), 1))]
        apart = np.linalg.norm(self._fits.middles[a] - self._fits.middles[b], axis=1)
        alike = np.linalg.norm(self._traits[a] - self._traits[b], axis=1) < self._reaches[b] / 2
        order = np.argsort(-apart * self._fits.areas[b], kind="stable")
        return np.column_stack([a, b])[order[(alike & (apart > 0))[order]]][:_MOST_TRIED].tolist()

    def images(self, point: Floats, normal: Floats) -> Ints:
        """The primitive that each becomes in this mirror, or -1."""
        fits, reflection = self._fits, np.eye(3) - 2 * np.outer(normal, normal)
        misses, images = self._tree.query(np.hstack([(fits.middles - point) @ reflection + point, self._traits]))
        cosines = (fits.shapes[:, AXIS] @ reflection * fits.shapes[images, AXIS]).sum(axis=1)
        agree = (np.where(fits.kinds == CONE, cosines, np.abs(cosines)) > _SAME_WAY) | (fits.kinds == SPHERE)
        holds = (
            agree & (misses < self._reaches) & (fits.kinds != ELLIPSOID) & (images[images] == np.arange(len(images)))
        )
        return np.where(holds & holds[images], images, -1)
