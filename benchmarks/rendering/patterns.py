"""Procedural textures: squares of values from 0 to 1 that repeat without a seam."""

from collections.abc import Callable
from functools import cache

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy.ndimage import uniform_filter

from ..frames import Array

SIDE, VARIANTS = 256, 8
_BLURS = (1, 2, 4, 8, 16)
_V, _U = (np.indices((SIDE, SIDE)) + 0.5) / SIDE


def _noise(rng: Generator, slope: float, lowest: float = 1, stretch: float = 1) -> Array:
    """Of unit variance, with a spectrum that falls from the lowest frequency on."""
    frequency = np.hypot(np.fft.fftfreq(SIDE, 1 / SIDE)[:, None] * stretch, np.fft.rfftfreq(SIDE, 1 / SIDE))
    field = np.fft.irfft2(np.fft.rfft2(rng.normal(size=(SIDE, SIDE))) * np.maximum(frequency, lowest) ** -slope)
    return (field - field.mean()) / field.std()


def _mottled(rng: Generator) -> Array:
    return 0.5 + 0.2 * _noise(rng, rng.uniform(0.8, 1.8), rng.uniform(1, 5))


def _speckled(rng: Generator) -> Array:
    return 0.5 + 0.22 * _noise(rng, rng.uniform(0.3, 1), 8)


def _grain(rng: Generator) -> Array:
    return 0.5 + 0.15 * _noise(rng, 1.1, 4, 12) + 0.12 * np.sin(rng.uniform(2, 7) * _noise(rng, 2.2, 2, 5))


def _laid(rng: Generator, columns: int, rows: int, shifts: Array) -> tuple[Array, Array]:
    """A random value for each tile, and where the joints are."""
    column, u = np.divmod(_U * columns, 1)
    line, v = np.divmod(_V * rows + shifts[column.astype(int)], 1)
    joints = (u < rng.uniform(1, 2) * columns / SIDE) | (v < 1.5 * rows / SIDE)
    return rng.normal(size=(columns, rows))[column.astype(int), line.astype(int) % rows], joints


def _planks(rng: Generator) -> Array:
    tones, joints = _laid(rng, 8, 1, rng.random(8))
    return 0.6 * _grain(rng) + 0.15 * tones + 0.15 + rng.uniform(0.1, 0.6) * joints


def _tiles(rng: Generator) -> Array:
    tones, joints = _laid(rng, 4, 4, np.zeros(4))
    return np.where(joints, 1, 0.2 + rng.uniform(0, 0.08) * tones + rng.uniform(0, 0.08) * _noise(rng, 1.4, 4))


def _checks(rng: Generator) -> Array:
    count = rng.choice([4, 8])
    return (np.floor(count * _U) + np.floor(count * _V)) % 2


def _bricks(rng: Generator) -> Array:
    tones, joints = _laid(rng, 8, 4, np.arange(8) % 2 / 2)
    return np.where(joints, 1, 0.25 + 0.1 * tones + 0.06 * _noise(rng, 1, 6)).T


def _stripes(rng: Generator) -> Array:
    return np.cumsum(rng.random(SIDE) < rng.uniform(0.03, 0.1)) * 0.618 % 1 + np.zeros((SIDE, 1))


def _plaid(rng: Generator) -> Array:
    stripes = _stripes(rng)
    return (stripes + stripes.T) / 2


def _flowered(rng: Generator) -> Array:
    field = _noise(rng, 3, rng.uniform(5, 14))
    return 0.6 * (field > rng.uniform(-0.3, 1)) + 0.4 * (np.abs(field - _noise(rng, 3, 10)) < 0.4)


def _painting(rng: Generator) -> Array:
    return 0.5 + 0.22 * np.round(_noise(rng, rng.uniform(1.7, 2.6), 2)) + 0.1 * _noise(rng, 1.2)


def _print(rng: Generator) -> Array:
    lines = (_V * rng.choice([12, 16, 24]) % 1 < 0.5) & (_noise(rng, 1, 24) > -0.3) & (_U > 0.12) & (_U < 0.88)
    u, v = rng.uniform(0.25, 0.75, 2)
    return np.where((np.abs(_U - u) < 0.2) & (np.abs(_V - v) < 0.18), _painting(rng), lines)


def _slats(rng: Generator) -> Array:
    return (_V * 16 % 1) ** rng.uniform(1, 3)


PATTERNS: dict[str, Callable[[Generator], Array]] = {
    one.__name__.removeprefix("_"): one
    for one in (
        *(_mottled, _speckled, _grain, _planks, _tiles, _checks, _bricks),
        *(_stripes, _plaid, _flowered, _painting, _print, _slats),
    )
}


@cache
def texture(name: str, variant: int) -> NDArray[np.uint8]:
    """(level, v, u), each level twice as blurred as the last."""
    values = PATTERNS[name](np.random.default_rng([variant, *name.encode()])).clip(0, 1)
    return np.array([255 * uniform_filter(values, blur, mode="wrap") for blur in _BLURS]).astype(np.uint8)
