"""Upright cuboids on the floor. A room is one too, seen from within. Needs numpy only.

A block is a row of six numbers: its bounds along its own x and y from the camera's foot, its height and its heading.
Its sides are numbered as in `SIDES`: -x, +x, -y, +y, -z, +z.
"""

from dataclasses import dataclass, field

import numpy as np

from ...arrays import Floats, Ints

LEFT, RIGHT, FRONT, BACK, TOP, HEADING = range(6)
EYE = 1.5  # the camera's height while the layout is found; the true one only scales the result
FAR = 30.0  # where a wall or a ceiling is put that is not seen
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


def bounds_of(block: Floats) -> Floats:
    """(3, 2): the low and the high end along each of its axes."""
    return np.array([block[:2], block[2:4], [0, block[TOP]]])


def hits(block: Floats, rays: Floats) -> tuple[Floats, Ints]:
    """How far along each of the camera's (..., 3) rays the block is met, or infinity; and on which side."""
    ends = bounds_of(block) - [[0], [0], [EYE]]
    local = np.tensordot(axes_of(block), rays, (1, -1))
    with np.errstate(divide="ignore", invalid="ignore"):
        low, high = (end.reshape(3, *[1] * (rays.ndim - 1)) / local for end in ends.T)
    near, far = np.fmin(low, high), np.fmax(low, high)
    is_within = bool((ends[:, 0] < 0).all() and (ends[:, 1] > 0).all())
    enter, leave = near.max(axis=0), far.min(axis=0)
    depth, crossings = (leave, far) if is_within else (np.where((enter > 0) & (enter < leave), enter, np.inf), near)
    is_high = (local > 0) == is_within
    sides = np.where(crossings[0] == depth, is_high[0], np.where(crossings[1] == depth, 2 + is_high[1], 4 + is_high[2]))
    return depth, sides.astype(np.int32)


def rendered(blocks: list[Floats], rays: Floats) -> tuple[Floats, Ints]:
    """The depth of each ray, and its face: six times the number of the block, plus the side."""
    depths, faces = np.full(rays.shape[:-1], np.inf), np.full(rays.shape[:-1], -1, np.int32)
    for number, block in enumerate(blocks):
        depth, sides = hits(block, rays)
        depths, faces = np.minimum(depth, depths), np.where(depth < depths, 6 * number + sides, faces)
    return depths, faces
