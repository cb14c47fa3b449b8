"""Directions to look from."""

import math

import numpy as np

from .arrays import Floats
from .vectors import frame_about


def spiral(count: int) -> Floats:
    """Directions that are spread evenly over the sphere, from the top down."""
    steps = np.arange(count) + 0.5
    heights, turns = 1 - 2 * steps / count, steps * math.pi * (3 - math.sqrt(5))
    radii = np.sqrt(1 - heights**2)
    return np.column_stack([radii * np.cos(turns), radii * np.sin(turns), heights])


def axes_about(normal: Floats) -> Floats:
    return np.array(frame_about(tuple(normal)))
