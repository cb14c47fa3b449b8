"""Small clouds whose answers are known."""

import numpy as np
from scipy.spatial.transform import Rotation

import primitiva


def sheet(rng, count, corner, side, other_side):
    return corner + rng.random((count, 2)) @ np.array([side, other_side], float)


def revolved(reach, height, angle):
    return np.column_stack([reach * np.cos(angle), reach * np.sin(angle), height])


def tube(rng, count, radius, length, degrees=360):
    return revolved(radius, rng.uniform(0, length, count), rng.uniform(0, np.radians(degrees), count))


def ball(rng, count, radius):
    directions = rng.normal(size=(count, 3))
    return radius * directions / np.linalg.norm(directions, axis=1, keepdims=True)


def funnel(rng, count, degrees, low, high):
    height = np.sqrt(rng.uniform(low**2, high**2, count))
    return revolved(height * np.tan(np.radians(degrees)), height, rng.uniform(0, 2 * np.pi, count))


def ring(rng, count, major, minor, degrees=360):
    around = rng.uniform(0, 2 * np.pi, count)
    return revolved(major + minor * np.cos(around), minor * np.sin(around), rng.uniform(0, np.radians(degrees), count))


def noisy(rng, points, sigma):
    return points + rng.normal(scale=sigma, size=points.shape)


def posed(points, seed):
    return Rotation.random(rng=seed).apply(points) + np.random.default_rng(seed).normal(size=3)


def still_life(rng, sigma=0.002):
    """A floor with one shape of each curved kind above it."""
    parts = [
        sheet(rng, 12_000, (-3, -3, 0), (6, 0, 0), (0, 6, 0)),
        ball(rng, 4_000, 0.5) + (-1.5, -1.5, 1),
        tube(rng, 5_000, 0.4, 1.5) + (1.5, -1.5, 0.3),
        funnel(rng, 3_000, 30, 0.4, 1.2) + (-1.5, 1.5, 0),
        ring(rng, 6_000, 0.7, 0.2) + (1.5, 1.5, 0.8),
    ]
    return noisy(rng, np.vstack(parts), sigma)


def kinds_of(model):
    return sorted(primitive.kind for primitive in model.primitives)


def only(points, kind, **options):
    """The one primitive of the points, which must be of this kind."""
    model = primitiva.detect(points, **options)
    assert kinds_of(model) == [kind]
    return model.primitives[0]
