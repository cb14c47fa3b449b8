"""Small scans of things that are made of several surfaces."""

import math

import numpy as np
from scipy.spatial.transform import Rotation

CARTONS = (((0, 0, 0), (0.4, 0.3, 0.25)), ((0.45, 0, 0), (0.3, 0.36, 0.32)))  # corners and sizes
_DENSITY = 12_000


def sheet(rng, corner, side, other_side, density=_DENSITY):
    count = round(density * np.linalg.norm(np.cross(side, other_side)))
    return corner + rng.random((count, 2)) @ np.array([side, other_side], float)


def block(rng, corner, edges, seen=("+x", "-y", "+z")):
    """`edges` are three lengths, or three vectors."""
    edges = np.diag(edges) if np.ndim(edges) == 1 else np.array(edges, float)
    sides = (("xyz".index(axis), sign == "+") for sign, axis in seen)
    return np.vstack([sheet(rng, corner + far * edges[k], edges[k - 1], edges[k - 2]) for k, far in sides])


def cartons(rng):
    return np.vstack([block(rng, *carton) for carton in CARTONS])


def revolved(rng, count, reach, height, degrees=360):
    angle = rng.uniform(0, math.radians(degrees), count)
    return np.column_stack([reach * np.cos(angle), reach * np.sin(angle), np.broadcast_to(height, count)])


def tube(rng, radius, length, count=1200):
    return revolved(rng, count, radius, rng.uniform(0, length, count))


def disc(rng, radius, height, holes=(), count=5000):
    """`holes` are x, y and radius."""
    points = revolved(rng, count, radius * np.sqrt(rng.random(count)), height)
    for x, y, hole in holes:
        points = points[np.hypot(points[:, 0] - x, points[:, 1] - y) > hole]
    return points


def ring_of(count, radius):
    return [(radius * math.cos(turn), radius * math.sin(turn)) for turn in np.arange(count) * math.tau / count]


def flange(rng, places=None):
    """A disc of radius 1 and height 0.25, with a bore of radius 0.3 and holes of radius 0.08."""
    holes = [(0, 0, 0.3), *((x, y, 0.08) for x, y in places or ring_of(6, 0.7))]
    walls = [tube(rng, radius, 0.25, round(6000 * radius)) + (x, y, 0) for x, y, radius in [*holes, (0, 0, 1)]]
    return np.vstack([disc(rng, 1, 0, holes, 11_000), disc(rng, 1, 0.25, holes, 10_000), *walls])


def pipe(rng, degrees=90):
    """Of radius 0.1: along +y to (0.3, 0, 0), round a bend of radius 0.3 about the origin, and on for 0.8."""
    straight, around = tube(rng, 0.1, 1, 4000)[:, [0, 2, 1]], rng.uniform(0, math.tau, 22 * degrees)
    elbow = revolved(rng, len(around), 0.3 + 0.1 * np.cos(around), 0.1 * np.sin(around), degrees)
    onward = Rotation.from_euler("z", degrees, degrees=True).apply(straight * (1, 0.8, 1) + (0.3, 0, 0))
    return np.vstack([straight + (0.3, -1, 0), elbow, onward])


def noisy(rng, points, sigma=0.001):
    return points + rng.normal(scale=sigma, size=points.shape)
