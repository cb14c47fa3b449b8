"""Whole and partial shapes of every kind, apart from each other and in any pose."""

import numpy as np

from ..frames import Frame
from ..patches import Patch
from ..surfaces import Cone, Cylinder, Plane, Sphere, Torus
from .scene import Scene, plots


def shapes(rng: np.random.Generator) -> Scene:
    """Three of each kind, each within 1 of the middle of its plot."""
    places = iter(plots(4, 4, 2.3, rng))
    patches = [
        Patch(surface, Frame.random([*next(places), rng.uniform(-1, 1)], rng), u, v)
        for turn in (2 * np.pi, rng.uniform(3.2, 5), rng.uniform(1.8, 3.2))
        for surface, u, v in [
            (Plane(), (-0.7, rng.uniform(0, 0.7)), (-0.7, rng.uniform(0, 0.7))),
            (Sphere(rng.uniform(0.3, 0.9)), (0, turn), (rng.uniform(-np.pi / 2, 0), np.pi / 2)),
            (Cylinder(rng.uniform(0.12, 0.6)), (0, turn), (-0.8, rng.uniform(0, 0.8))),
            (Cone(rng.uniform(0.2, 0.7)), (0, turn), (rng.uniform(0, 0.3), 0.75)),
            (Torus(rng.uniform(0.45, 0.7), rng.uniform(0.1, 0.3)), (0, turn), (0, rng.choice([1, 2]) * np.pi)),
        ]
    ]
    return Scene(patches).surround([50, -40, 30, -60], rng)
