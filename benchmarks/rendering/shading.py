"""The light that reaches a camera from a stage."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from primitiva.detectors.depth.camera import Camera
from primitiva.detectors.vectors import ZERO, along, combine, cross, dot, row, times, unit

from ..frames import Array, Frame
from .lighting import GOLDEN_ANGLE, Lights, light_at
from .patterns import SIDE
from .raster import compiled, corners_from, rasterised
from .stage import Stage

_BLOCK = 4  # light changes slowly, so it is found once for each triangle in a block of this many samples squared
_REACH = np.geomspace(1.5, 40, 32)  # of ambient occlusion, in blocks


class View(NamedTuple):
    radiance: NDArray[np.float32]  # (height, width, 3), linear
    depth: NDArray[np.float32]  # z
    parts: NDArray[np.intp]  # the one that each pixel shows


def view(stage: Stage, lights: Lights, camera: Camera, pose: Frame, occlusion: float = 0.0) -> View:
    """With four samples a pixel. The stage must be closed, and the camera's size even."""
    fine = replace(camera, width=2 * camera.width, height=2 * camera.height, fx=2 * camera.fx, fy=2 * camera.fy)
    fine = replace(fine, cx=2 * camera.cx + 0.5, cy=2 * camera.cy + 0.5)
    corners, eye = stage.corners_in(pose.axes), pose.axes @ pose.origin
    nearness, seen = rasterised(corners, camera, eye)
    shade = _creases(nearness[::2, ::2], camera.fx / 2) ** occlusion
    radiance = np.zeros((camera.height, camera.width, 3), np.float32)
    samples = rasterised(corners, fine, eye)[1]
    _shade(stage, lights, np.vstack([pose.axes, pose.origin]), fine.slopes(), (samples, shade), radiance)
    return View(radiance, 1 / nearness, stage.part[seen])


def _creases(nearness: NDArray[np.float32], focal: float) -> NDArray[np.float32]:
    """Ambient occlusion, from how far a pixel lies behind pairs on either side. 1 / z is linear on a plane."""
    (height, width), rim = nearness.shape, int(_REACH.max()) + 1
    padded, hidden = np.pad(nearness, rim, "reflect", reflect_type="odd"), np.zeros_like(nearness)
    for turn, reach in enumerate(_REACH):
        x, y = round(reach * np.cos(turn * GOLDEN_ANGLE)), round(reach * np.sin(turn * GOLDEN_ANGLE))
        pair = padded[rim + y :, rim + x :][:height, :width] + padded[rim - y :, rim - x :][:height, :width]
        slope = (pair / nearness - 2).clip(0) * float(focal / np.hypot(x, y) / 2)
        hidden += slope / (1 + np.square(slope * slope))  # what is far in front hides nothing
    return np.exp(-2 * hidden / len(_REACH))


@compiled
def _texel(stage: Stage, triangle: int, u: float, v: float, footprint: float) -> float:
    level = 0
    while level < stage.textures.shape[1] - 1 and footprint * stage.repeats[triangle] * SIDE > 1.5 * 2**level:
        level += 1
    x, y, value = (u - np.floor(u)) * SIDE, (v - np.floor(v)) * SIDE, 0.0
    for j in range(2):
        for i in range(2):
            texel = stage.textures[stage.pattern[triangle], level, (int(y) + j) % SIDE, (int(x) + i) % SIDE]
            value += texel * abs(1 - i - x + int(x)) * abs(1 - j - y + int(y))
    return value / 255


@compiled
def _shade(stage: Stage, lights: Lights, pose: Array, slopes: tuple, seen: tuple, out: NDArray) -> None:
    """`pose` has the camera's axes, then its place. Each sample's triangle is struck out once it is shaded."""
    (across, down), (left, shade) = slopes, seen
    origin, frame = row(pose, 3), (row(pose, 0), row(pose, 1), row(pose, 2))
    ambient = lights.ambient[0], lights.ambient[1], lights.ambient[2]
    for y in range(len(down)):
        for x in range(len(across)):
            triangle = left[y, x]
            if triangle < 0:
                continue
            (a, b, c), uv = corners_from(origin, stage.corners, triangle), stage.uv[triangle]
            edges = cross(b, c), cross(c, a), cross(a, b)
            ray = combine(frame, (across[x], down[y], 1.0))
            weights = _weights(edges, ray)
            offset, ray = combine((a, b, c), weights), unit(ray)
            normal = unit(combine(corners_from(ZERO, stage.normals, triangle), weights))
            slant = -dot(ray, normal)
            light, highlight = light_at(lights, along(origin, offset, 1.0), normal, along(ray, normal, 2 * slant))
            light = times(along(light, ambient, 1 + 0.3 * normal[2]), shade[y // _BLOCK, x // _BLOCK])
            light = along(light, ambient, stage.glow[triangle])
            sheen = stage.gloss[triangle] * (highlight + 0.5 * light[1] * (0.02 + (1 - abs(slant)) ** 4))
            footprint = np.sqrt(dot(offset, offset) / max(slant, 0.05)) * (across[1] - across[0])
            for j in range(y, y - y % _BLOCK + _BLOCK):
                for i in range(x - x % _BLOCK, x - x % _BLOCK + _BLOCK):
                    if left[j, i] == triangle:
                        left[j, i] = -1
                        weights = _weights(edges, combine(frame, (across[i], down[j], 1.0)))
                        u = dot(weights, (uv[0, 0], uv[1, 0], uv[2, 0]))
                        v = dot(weights, (uv[0, 1], uv[1, 1], uv[2, 1]))
                        mix = _texel(stage, triangle, u, v, footprint)
                        for k in range(3):
                            albedo = (1 - mix) * stage.colors[triangle, 0, k] + mix * stage.colors[triangle, 1, k]
                            out[j // 2, i // 2, k] += (albedo * light[k] + sheen) / 4


@compiled
def _weights(edges: tuple, ray: tuple) -> tuple:
    weights = dot(edges[0], ray), dot(edges[1], ray), dot(edges[2], ray)
    return times(weights, 1 / (weights[0] + weights[1] + weights[2]))
