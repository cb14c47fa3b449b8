"""Point lights with shadow maps. A few make up a lamp, so that its shadows are soft; others stand for bounced light."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from primitiva.detectors.vectors import Vector, along, combine, cross, dot, frame_about, minus, row, times

from ..frames import Array, unit
from .raster import centered, compiled, rasterised
from .stage import Stage

_SIDE = 128  # of each of the six faces of a shadow map
_FACE = centered(_SIDE, _SIDE, _SIDE / 2 - 1)  # a little wider than a right angle, for the samples at its rim
_FACES = np.array([np.roll(np.eye(3), -axis - 1, 0) * [[sign], [1], [sign]] for axis in range(3) for sign in (1, -1)])
_POINTS, _BOUNCES = 4, 16
_SHINE = 40
GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))  # its multiples are spread evenly round a circle


class Lamp(NamedTuple):
    place: Array
    color: Array  # times its strength
    facing: Array  # its length, up to 1, is the share of the light that goes that way
    radius: float


class Lights(NamedTuple):
    places: Array
    colors: Array
    facings: Array
    softness: Array  # added to the squared distance, as an extended source is never very near
    scatter: Array  # the angle over which the edges of its shadows are spread
    maps: NDArray[np.float32]  # (light, face, y, x) of 1 / z
    ambient: Array


def even_light(stage: Stage, lamps: list[Lamp], ambient: float) -> Lights:
    """Without shadows."""
    places, colors, facings, _ = map(np.array, zip(*lamps, strict=True))
    maps = np.zeros((len(lamps), 6, _SIDE, _SIDE), np.float32)
    return Lights(
        places, colors, facings, np.full(len(lamps), 4.0), np.zeros(len(lamps)), maps, _ambient(stage, colors, ambient)
    )


def full_light(stage: Stage, lamps: list[Lamp], ambient: float, rng: np.random.Generator) -> Lights:
    """With soft shadows, and one bounce."""
    places, colors, facings, radii = (np.repeat(one, _POINTS, axis=0) for one in zip(*lamps, strict=True))
    places = places + radii[:, None] * unit(rng.normal(size=places.shape))
    colors, solid = colors / _POINTS, np.flatnonzero(stage.glow == 0)
    turned = [stage.corners_in(axes)[solid] for axes in _FACES]
    nearness, seen = _all_round(turned, places)
    light = rng.choice(len(places), 4 * _BOUNCES, p=colors.sum(axis=1) / colors.sum())
    face, y, x = rng.integers([6, _SIDE, _SIDE], size=(len(light), 3)).T
    slopes = _FACE.slopes()[0]
    rays = np.einsum("ni,nij->nj", np.column_stack([slopes[x], slopes[y], np.ones(len(x))]), _FACES[face])
    shares = _lobes(unit(rays), facings[light]) * (seen[light, face, y, x] >= 0) + 1e-9
    kept = rng.choice(len(light), _BOUNCES, replace=False, p=shares / shares.sum())
    texel = light[kept], face[kept], y[kept], x[kept]
    hit = solid[seen[texel]]
    normals = stage.normals[hit, 0]
    bounces = places[light[kept]] + 0.9 * rays[kept] / np.maximum(nearness[texel], 0.05)[:, None] + 0.05 * normals
    tints = stage.colors[hit].mean(axis=1)
    bounced = (tints + tints.mean(axis=0) + 0.3) / 2 * colors.sum(axis=0) * shares.mean() * 3 / _BOUNCES
    return Lights(
        np.concatenate([places, bounces]),
        np.concatenate([colors, bounced]),
        np.concatenate([facings, 0.9 * normals]),
        np.concatenate([0.1 + 4 * radii**2, np.full(_BOUNCES, 2.0)]),
        np.repeat([0.004, 0.025], [len(places), _BOUNCES]),
        np.concatenate([nearness, _all_round(turned, bounces)[0]]),
        _ambient(stage, colors, ambient),
    )


def _ambient(stage: Stage, colors: Array, share: float) -> Array:
    return share * colors.sum(axis=0) / np.ptp(stage.corners[..., :2], axis=(0, 1)).sum()


def _lobes(directions: Array, facings: Array) -> Array:
    return 1 - np.linalg.norm(facings, axis=1) + 2 * (directions * facings).sum(axis=1).clip(0)


def _all_round(turned: list[Array], places: Array) -> tuple[NDArray[np.float32], NDArray[np.int32]]:
    views = [[rasterised(one, _FACE, axes @ at) for one, axes in zip(turned, _FACES, strict=True)] for at in places]
    return tuple(np.array([[face[kind] for face in faces] for faces in views]) for kind in range(2))


@compiled
def _unshadowed(maps: NDArray[np.float32], light: int, ray: Vector) -> float:
    axis = 0 if abs(ray[0]) > max(abs(ray[1]), abs(ray[2])) else 1 if abs(ray[1]) > abs(ray[2]) else 2
    face, nearness, focal = 2 * axis + (ray[axis] < 0), 1 / (abs(ray[axis]) + 1e-9), _SIDE / 2 - 1
    x = np.sign(ray[axis]) * ray[(axis + 1) % 3] * nearness * focal + (_SIDE - 1) / 2
    y = ray[(axis + 2) % 3] * nearness * focal + (_SIDE - 1) / 2
    share, column, line = 0.0, int(x), int(y)
    for j in range(2):
        for i in range(2):
            is_lit = maps[light, face, line + j, column + i] < 1.01 * nearness
            share += is_lit * abs(1 - i - x + column) * abs(1 - j - y + line)
    return share


@compiled
def light_at(lights: Lights, point: Vector, normal: Vector, mirrored: Vector) -> tuple[Vector, float]:
    """The light that falls on a point, and its highlight for an eye whose ray is `mirrored` there."""
    diffuse, highlight = (0.0, 0.0, 0.0), 0.0
    tangents, angle = frame_about(normal), 1e4 * np.sin(1e3 * dot(point, (1.0, 1.7, 2.9)))  # as good as random
    aside = combine(tangents, (np.cos(angle), np.sin(angle), 0.0))
    for light in range(len(lights.places)):
        aside = along(times(aside, np.cos(GOLDEN_ANGLE)), cross(normal, aside), np.sin(GOLDEN_ANGLE))
        ray = minus(point, row(lights.places, light))
        distance = np.sqrt(dot(ray, ray)) + 1e-9
        slant = -dot(ray, normal) / distance
        if slant > 0:
            facing = row(lights.facings, light)
            lobe = 1 - np.sqrt(dot(facing, facing)) + 2 * max(dot(ray, facing) / distance, 0.0)
            lifted = along(ray, normal, 3 * distance / _SIDE)  # so that a surface does not shade itself
            lifted = along(lifted, aside, lights.scatter[light] * distance)
            strength = slant * lobe * _unshadowed(lights.maps, light, lifted) / (distance**2 + lights.softness[light])
            diffuse = along(diffuse, row(lights.colors, light), strength)
            highlight += strength * lights.colors[light, 1] * max(-dot(ray, mirrored) / distance, 0.0) ** _SHINE
    return diffuse, highlight
