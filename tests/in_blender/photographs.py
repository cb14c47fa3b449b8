"""A painted photograph of two boxes in a room with its true result, and renders to compare it with."""

from functools import cache

import bpy
import numpy as np
from PIL import Image
from scipy.spatial.transform import Rotation

from primitiva.detectors.photo.layout.blocks import EYE, FAR, Box, Layout, rendered
from primitiva.detectors.photo.layout.describing import described
from primitiva.detectors.photo.result import Photo
from primitiva.detectors.photo.view import View

ROOM = np.array([-2.0, FAR, -FAR, 5.0, FAR, 0.0])
RED, GREEN = np.array([-1.0, -0.2, 2.8, 3.4, 0.6, 0.0]), np.array([-1.5, -0.7, 3.8, 4.4, 1.1, 0.0])
COLORS = np.array([(120, 130, 220), (230, 30, 30), (30, 220, 30)])  # of the room and the boxes


@cache
def painted(width=240, height=160):
    turn = Rotation.from_euler("zxz", [3, -108, 14], degrees=True).as_matrix().T
    view = View(0.8 * width, np.array([0.55 * width, 0.45 * height]), (width, height), turn, np.array([0, 0, EYE]))
    rays = view.rays(np.indices(view.size).T)
    depths, faces = rendered([ROOM, RED, GREEN], rays)
    squares = np.floor((rays * depths[..., None] + view.position) * 2 + 0.25).sum(axis=2) % 2
    picture = (COLORS[faces // 6] * (1 - 0.3 * squares - 0.04 * (faces % 6))[..., None]).astype(np.uint8)
    planes, groups, labels = described(Layout(ROOM, np.ones(6), [Box(RED, 1.0), Box(GREEN, 1.0)]), view, 1.0)
    return Photo(planes, labels, groups=groups, camera=view, picture=picture, up="z", units=1.0)


def render(path, engine="CYCLES"):
    scene = bpy.context.scene
    scene.render.engine, scene.render.filepath, scene.render.dither_intensity = engine, str(path), 0
    scene.cycles.samples, scene.cycles.use_denoising, scene.cycles.filter_width = 1, False, 0.01
    scene.eevee.taa_render_samples = 1
    bpy.ops.render.render(write_still=True)
    return np.array(Image.open(path).convert("RGB"), int)
