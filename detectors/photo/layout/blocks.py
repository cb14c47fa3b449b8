"""Upright cuboids on the floor. A room is one too, seen from within. Needs numpy only.

A block is a row of six numbers: its bounds along its own x and y from the camera's foot, its height and its heading.
Its sides are numbered as in `SIDES`: -x, +x, -y, +y, -z, +z.
"""

from dataclasses import dataclass, field
from itertools import product

import numpy as np
from numpy.typing import NDArray

from ...arrays import Floats, Ints, Singles

LEFT, RIGHT, FRONT, BACK, TOP, HEADING = range(6)
EYE = 1.5  # the camera's height while the layout is found; the true one only scales the result
FAR = 30.0  # where a wall or a ceiling is put that is not seen
OPEN = np.array([-FAR, FAR, -FAR, FAR, FAR, 0])  # a room of only a floor
_CHUNK = 20_000  # rays that stay in the processor's cache
_CORNERS = np.array([(x, y, TOP) for x in (LEFT, RIGHT) for y in (FRONT, BACK) for _ in range(2)])
_IS_FREE = np.tile([[1, 1, 0], [1, 1, 1]], (4, 1))


@dataclass
class Box:
    block: Floats
    confidence: float
    assumed: list[str] = field(default_factory=list)


@dataclass
class Layout:
    room: Floats
    confidences: Floats  # of the room's sides
    boxes: list[Box]
    guessed: list[int] = field(default_factory=list)  # the room's sides whose distance is not evident


def axes_of(blocks: Floats) -> Floats:
    """(..., 3, 3), as rows."""
    axes = np.zeros((*blocks.shape[:-1], 3, 3))
    axes[..., 0, 0] = axes[..., 1, 1] = np.cos(blocks[..., HEADING])
    axes[..., 0, 1] = np.sin(blocks[..., HEADING])
    axes[..., 1, 0], axes[..., 2, 2] = 0.0 - axes[..., 0, 1], 1
    return axes


def corners_of(blocks: Floats) -> Floats:
    """(..., 8, 3), with each foot before the corner above it."""
    return (blocks[..., _CORNERS] * _IS_FREE) @ axes_of(blocks)


def is_within(block: Floats, room: Floats) -> bool:
    """Whether its middle is."""
    middle = corners_of(block).mean(axis=0)[:2]
    return bool(((middle > room[:4:2]) & (middle < room[1:4:2])).all())


def bounds_of(block: Floats) -> Floats:
    """(3, 2): the low and the high end along each of its axes."""
    return np.array([block[:2], block[2:4], [0, block[TOP]]])


def offsets_of(blocks: Floats) -> Floats:
    """(6, n): where each side is, from the camera. Here and elsewhere the long axis is last, where numpy is quick."""
    return np.array([*blocks.T[:4], np.full(len(blocks), -EYE), blocks[:, TOP] - EYE])


def sizes_of(blocks: Floats) -> Floats:
    """(3, n)"""
    return np.array([blocks[:, RIGHT] - blocks[:, LEFT], blocks[:, BACK] - blocks[:, FRONT], blocks[:, TOP]])


def hits(blocks: Floats, rays: Floats | Singles) -> tuple[Singles, NDArray[np.int8]]:
    """(blocks, rays): how far along each ray the block is first met, or infinity; and on which side."""
    offsets = offsets_of(blocks).astype(np.float32)[..., None]
    local = axes_of(blocks).transpose(1, 0, 2).astype(np.float32) @ np.ascontiguousarray(rays.T, np.float32)
    with np.errstate(divide="ignore", invalid="ignore"):
        low, high = offsets[::2] / local, offsets[1::2] / local
    near, far = np.minimum(low, high), np.maximum(low, high)
    is_within = ((offsets[::2] < 0) & (offsets[1::2] > 0)).all(axis=0)
    crossings, depths, leave = near, near.max(axis=0), far.min(axis=0)
    is_missed = ~(depths < leave)
    if is_within.any():
        crossings, depths = np.where(is_within, far, near), np.where(is_within, leave, depths)
    (on_x, on_y), (x, y, z) = crossings[:2] == depths, ((local > 0) == is_within).view(np.int8)
    sides = 4 + z + on_y * (y - z - 2)  # arithmetic is several times as quick as `where`
    sides += on_x * (x - sides)
    depths[is_missed | (depths <= 0)] = np.inf
    return depths, sides


def rendered(blocks: list[Floats], rays: Floats | Singles) -> tuple[Singles, Ints]:
    """The depth of each of (..., 3) rays, and its face: six times the number of the block, plus the side."""
    flat = np.asfortranarray(rays.reshape(-1, 3), np.float32)
    depths, faces = np.full(len(flat), np.inf, np.float32), np.full(len(flat), -1, np.int32)
    for start, (number, block) in product(range(0, len(flat), _CHUNK), enumerate(blocks)):
        part = np.s_[start : start + _CHUNK]
        (depth,), (sides,) = hits(block[None], flat[part])
        np.copyto(faces[part], sides + np.int32(6 * number), where=depth < depths[part])
        np.minimum(depth, depths[part], out=depths[part])
    return depths.reshape(rays.shape[:-1]), faces.reshape(rays.shape[:-1])
