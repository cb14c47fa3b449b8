"""Meshes with their materials, as the flat arrays that the renderer reads."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from primitiva.detectors.structure.furniture.parts import Mesh, joined

from ..frames import Array, Frame, unit
from .patterns import texture

_CREASE = np.cos(np.radians(50))
_UV_AXES = np.array([(1, 2), (0, 2), (0, 1)])  # of a face that looks along x, y or z


class Material(NamedTuple):
    color: Array  # linear RGB, where the pattern is 0
    second: Array  # where it is 1
    pattern: tuple[str, int] = ("mottled", 0)  # a name and a variant
    repeat: tuple[float, float] = (1.0, 1.0)  # metres
    start: tuple[float, float] = (0.0, 0.0)
    gloss: float = 0.0
    glow: float = 0.0  # what glows casts no shadow


class Part(NamedTuple):
    mesh: Mesh
    material: Material
    frame: Frame = Frame.at()  # textures follow its axes

    @property
    def vertices(self) -> Array:
        return self.frame.to_world(self.mesh[0])


class Stage(NamedTuple):
    """With a row for each triangle, but for the textures."""

    corners: Array  # (m, 3, 3)
    normals: Array  # at each corner
    uv: Array
    colors: Array  # (m, 2, 3)
    gloss: Array
    glow: Array
    repeats: Array  # of the texture in a metre
    pattern: NDArray[np.intp]
    part: NDArray[np.intp]
    textures: NDArray[np.uint8]

    def corners_in(self, axes: Array) -> Array:
        return (self.corners.reshape(-1, 3) @ axes.T).reshape(self.corners.shape)


def moved(parts: Iterable[Part], frame: Frame) -> Iterator[Part]:
    return (part._replace(frame=frame.place(part.frame)) for part in parts)


def staged(parts: list[Part]) -> Stage:
    local, triangles = joined(part.mesh for part in parts)
    vertices = np.concatenate([part.vertices for part in parts])
    owner = np.repeat(np.arange(len(parts)), [len(part.mesh[1]) for part in parts])
    color, second, patterns, repeat, start, gloss, glow = zip(*(part.material for part in parts), strict=True)
    used, repeat = sorted(set(patterns)), np.array(repeat, float)[owner]
    plane = _UV_AXES[np.abs(_areas(local[triangles])).argmax(axis=1)]
    uv = (np.take_along_axis(local[triangles], plane[:, None], 2) - np.array(start)[owner, None]) / repeat[:, None]
    return Stage(
        vertices[triangles],
        _normals(vertices, triangles),
        uv,
        np.stack([color, second], axis=1)[owner],
        np.array(gloss, float)[owner],
        np.array(glow, float)[owner],
        1 / repeat.min(axis=1),
        np.array([used.index(pattern) for pattern in patterns])[owner],
        owner,
        np.array([texture(*pattern) for pattern in used]),
    )


def _areas(corners: Array) -> Array:
    return np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])


def _normals(vertices: Array, triangles: NDArray[np.int32]) -> Array:
    """Smooth at a vertex whose triangles all face much the same way."""
    areas = _areas(vertices[triangles]) + 1e-15
    sums = np.column_stack([np.bincount(triangles.ravel(), one.repeat(3), len(vertices)) for one in areas.T])
    flat, smooth = unit(areas)[:, None], unit(sums[triangles] + 1e-15)
    is_crease = np.zeros(len(vertices), bool)
    is_crease[triangles[(flat * smooth).sum(axis=2) < _CREASE]] = True
    return np.where(is_crease[triangles, None], flat, smooth)
