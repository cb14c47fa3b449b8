"""A field on a lattice that is positive in the material: Poisson reconstruction, by Fourier transform."""

from itertools import product
from typing import NamedTuple

import numpy as np
from scipy import fft, ndimage

from ....detectors.arrays import Floats
from ..measures import principal_axes
from .surfels import Surfels

_MOST_NODES = 5_000_000
_MARGIN = 6  # in steps
_BLUR = 0.6


class Lattice(NamedTuple):
    origin: Floats
    axes: Floats  # right-handed rows
    step: float
    shape: tuple[int, ...]

    @classmethod
    def round(cls, surfels: Surfels) -> "Lattice":
        axes = principal_axes(surfels.points)
        axes[2] = np.cross(axes[0], axes[1])
        local = (surfels.points - surfels.points[0]) @ axes.T
        low, sides = local.min(axis=0), np.ptp(local, axis=0)
        step = surfels.spacing
        while np.prod(sides / step + 2 * _MARGIN) > _MOST_NODES:
            step *= 1.05
        shape = tuple(fft.next_fast_len(int(side / step) + 2 * _MARGIN, real=True) for side in sides)
        return cls(surfels.points[0] + (low - _MARGIN * step) @ axes, axes, step, shape)

    def places_of(self, points: Floats) -> Floats:
        return (points - self.origin) @ self.axes.T / self.step

    def points_at(self, places: Floats) -> Floats:
        return self.origin + self.step * places @ self.axes


def indicator(surfels: Surfels, lattice: Lattice) -> np.ndarray:
    places = lattice.places_of(surfels.points)
    fluxes = surfels.normals @ lattice.axes.T * surfels.areas[:, None] / lattice.step**2
    # Each surfel is a dipole: a source half a step inside, and a sink half a step outside.
    shifts = surfels.normals @ lattice.axes.T / 2
    strengths = np.linalg.norm(fluxes, axis=1)
    charges = _spread(np.vstack([places - shifts, places + shifts]), np.append(strengths, -strengths), lattice.shape)
    spectrum = fft.rfftn(charges, workers=-1)
    waves = np.ix_(*(fft.fftfreq(side)[:count] for side, count in zip(lattice.shape, spectrum.shape, strict=True)))
    x, y, z = (np.square(2 * np.pi * wave).astype(np.float32) for wave in waves)
    squares = x + y + z
    squares[0, 0, 0] = 1
    spectrum *= np.exp(-(_BLUR**2) / 2 * squares) / squares
    field = fft.irfftn(spectrum, lattice.shape, workers=-1)
    field -= np.median(ndimage.map_coordinates(field, places.T, order=1))
    for axis in range(3):  # so that every surface closes within the lattice
        rim = np.moveaxis(field, axis, 0)
        rim[:2] = rim[-2:] = -1
    return field


def _spread(places: Floats, amounts: Floats, shape: tuple[int, ...]) -> np.ndarray:
    """Each amount, shared among the eight nodes round its place."""
    lows, shares = np.divmod(places, 1)
    first, strides = np.ravel_multi_index(tuple(lows.astype(int).T), shape), (shape[1] * shape[2], shape[2], 1)
    total = np.zeros(np.prod(shape), np.float32)
    for corner in product((0, 1), repeat=3):
        weights = np.where(corner, shares, 1 - shares).prod(axis=1)
        np.add.at(total, first + np.dot(corner, strides), (amounts * weights).astype(np.float32))
    return total.reshape(shape)
