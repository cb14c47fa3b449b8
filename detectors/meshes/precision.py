"""How far a mesh's vertices may be from where they were meant to be."""

from itertools import combinations

import numpy as np

from ..arrays import Floats, Ints
from ..vectors import TINY

FINEST = 1e-7  # in working units: most meshes have been in single precision at some time
COARSEST = 4e-4  # round numbers and bends beyond this are the designer's


def stored_error(points: Floats, size: float) -> float:
    """Half the step of the coarsest format that holds the coordinates: single precision, or text."""
    values = np.abs(points[:: len(points) // 1000 + 1]).ravel()
    values, largest = values[values > 0], values.max()
    if not 1e-30 < largest < 1e30:
        return 0.0
    rounding = largest * 2.0**-24 if np.array_equal(values, values.astype(np.float32)) else 0.0
    decades = 10 ** np.ceil(np.log10(np.maximum(values, 1e-6 * largest)))
    for digits in range(5, 10):
        for steps in (decades.max() / 10**digits, decades / 10**digits):  # fixed, and significant, digits
            is_fine = (half_step := float(np.max(steps)) / 2) < COARSEST * size
            if is_fine and np.abs(values / steps - np.round(values / steps)).max() < 0.01:
                return max(rounding, half_step)
    return rounding


def jitter(vertices: Floats, faces: Ints, twins: Ints) -> float:
    """The error that shows in pairs of faces that were meant to be flat, where these stand out from the bent ones."""
    edges = np.flatnonzero(twins >= 0)
    edges = edges[:: len(edges) // 4000 + 1]
    if len(edges) < 100:
        return 0.0
    start, end, left = (vertices[faces[edges // 3, (edges + step) % 3]] for step in range(3))
    right = vertices[faces[twins[edges] // 3, (twins[edges] + 2) % 3]]
    sides = [np.cross(b - a, c - a) for a, b, c in combinations((start, end, left, right), 3)]
    heights = np.abs((sides[0] * (right - start)).sum(axis=1)) / (np.linalg.norm(sides, axis=2).max(axis=0) + TINY)
    flattest, flat, bent = np.quantile(heights, (0.02, 0.2, 0.85)).tolist()
    flat = min(flat, 15 * flattest)  # noise spreads evenly up from zero, and leaves hardly a pair exactly flat
    return 2 * flat if 2 * flat < COARSEST and bent > 10 * flat else 0.0
