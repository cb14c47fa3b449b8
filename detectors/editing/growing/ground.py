"""What a cloud and a mesh offer to a growing shape."""

from typing import Protocol

import numpy as np

from ...arrays import Flags, Floats, Ints
from ...model import Model, Primitive
from ...samples import Sample
from ...shapes.shape import Shape
from ...working import Placement
from ..solving import Fit


class Ground(Protocol):
    """Its elements are a cloud's working points, or a mesh's faces. Lengths are in working units.

    `guide` is what the detector finds in it. A flag for each of its primitives, and a last one for no primitive, says
    which elements are `open` to a shape.
    """

    guide: Model
    placement: Placement
    warp: float
    usual: float  # the most scatter that a surface of this input has
    owners: Ints  # the guide's label of each element
    rows: Ints  # the input row of each element

    def hit(self, origin: Floats, direction: Floats) -> tuple[int, Floats] | None:
        """The first element along a ray, and where it is met."""

    def around(self, element: int, place: Floats, radius: float, fewest: int) -> Ints:
        """The elements within the radius of a place on this one, or the `fewest` nearest if those are more."""

    def about(self, seeds: Ints) -> "Ground":
        """The same, but that nowhere is less noise expected than at the seeds."""

    def sample(self, elements: Ints, most: int) -> Sample: ...

    def spread(self, shape: Shape, band: float, seeds: Ints, most: int, is_open: Flags) -> Ints:
        """The elements that hang together with the seeds within `band` sigmas of the shape; about `most` at most."""

    def finish(self, fit: Fit, band: float, elements: Ints, is_open: Flags) -> tuple[Primitive, Ints]:
        """The primitive, and its rows of the input."""


def along_ray(points: Floats, origin: Floats, direction: Floats) -> tuple[Floats, Floats]:
    """How far along a ray the points are, and how far beside it."""
    offsets = points - origin
    depths = offsets @ direction
    offsets -= np.outer(depths, direction)
    return depths, np.sqrt(np.einsum("ij,ij->i", offsets, offsets))


def distances_from(points: Floats, place: Floats) -> Floats:
    offsets = points - place
    return np.sqrt(np.einsum("ij,ij->i", offsets, offsets))


def nearest(elements: Ints, distances: Floats, radius: float, fewest: int) -> Ints:
    order = np.argsort(distances, kind="stable")
    return elements[order[: max(fewest, np.count_nonzero(distances <= radius))]].astype(np.int32)
