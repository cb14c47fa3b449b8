"""The up direction, between Blender's world and the coordinates in which a scan is captured."""

from collections.abc import Sequence
from typing import Any

import bpy
import numpy as np
from bpy.types import Object
from mathutils import Matrix, Vector

from ...detectors.arrays import Floats
from ...detectors.structure.result import Scene
from ...detectors.upright import upright
from ...options import AXES
from ..scans.sites import site_of
from ..units import scene_units
from . import roots


def to_world(source: Object) -> Floats:
    """From the coordinates in which it is captured."""
    site = site_of(source)
    return site.to_world if site else np.eye(4)


def standing_alone(scene: Scene) -> Floats:
    """From the input's coordinates to the world, with no source to lie over. What it leaves unsaid is as estimated."""
    matrix = np.eye(4)
    matrix[:3, :3] = upright(scene.up).T if scene.up else scene.frame.axes
    matrix[:3, :3] *= (scene.units or 1 / scene.frame.metre) / (scene_units(bpy.context.scene) or 1.0)
    return matrix


def in_capture(source: Object, axis: str | None, direction: Sequence[float] | None) -> dict[str, Any]:
    """The options that say which way is up, from an axis and a direction of the world."""
    turn, options = to_world(source)[:3, :3], dict[str, Any]()
    if axis:
        wanted = upright(axis)[:, 2] @ turn
        options["up"] = max(AXES, key=lambda one: upright(one)[:, 2] @ wanted)
    if direction:
        options["up_direction"] = (direction @ turn).tolist() if len(direction) == 3 else direction
    return options


def level(root: Object) -> None:
    """Turn a scene and its scan about the root, by the least that makes its up the world's."""
    pivot, up = Matrix.Translation(root.matrix_world.translation), root.matrix_world.col[2].xyz
    turn = pivot @ up.rotation_difference(Vector((0, 0, 1))).to_matrix().to_4x4() @ pivot.inverted()
    source = roots.source_of(root, bpy.context.scene)
    for obj in (root, source) if source else (root,):
        obj.matrix_world = turn @ obj.matrix_world
