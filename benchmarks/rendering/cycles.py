"""The same parts through Blender's Cycles, as an independent but slow check. It replaces the open scene."""

import tempfile
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from numpy.typing import NDArray

from primitiva.detectors.depth.camera import Camera

from ..frames import Frame
from .lighting import Lamp
from .stage import Part

_SAMPLES, _WATTS = 8, 60


def traced(parts: list[Part], lamps: list[Lamp], camera: Camera, pose: Frame) -> NDArray[np.float32]:
    """Linear radiance, with each part in its first colour. The camera's centre must be the picture's."""
    bpy.ops.wm.read_factory_settings(use_empty=True)
    for part in parts:
        mesh, material = bpy.data.meshes.new("Part"), bpy.data.materials.new("Part")
        mesh.from_pydata(part.vertices.tolist(), [], part.mesh[1].tolist())
        material.use_nodes = True
        material.node_tree.nodes["Principled BSDF"].inputs["Base Color"].default_value = (*part.material.color, 1)
        mesh.materials.append(material)
        _added(mesh)
    for lamp in lamps:
        light = bpy.data.lights.new("Lamp", "POINT")
        light.energy, light.shadow_soft_size = _WATTS * lamp.color.mean(), lamp.radius
        _added(light).location = lamp.place
    scene, lens = bpy.context.scene, bpy.data.cameras.new("Camera")
    lens.sensor_fit, lens.lens = "HORIZONTAL", camera.fx / camera.width * lens.sensor_width
    scene.camera = _added(lens)
    scene.camera.matrix_world = np.column_stack([[*(pose.axes * [[1], [-1], [-1]]), pose.origin], [0, 0, 0, 1]])
    scene.render.engine, scene.render.image_settings.file_format = "CYCLES", "OPEN_EXR"
    scene.render.resolution_x, scene.render.resolution_y = camera.width, camera.height
    scene.cycles.samples, scene.cycles.max_bounces, scene.cycles.denoising_quality = _SAMPLES, 4, "FAST"
    with tempfile.TemporaryDirectory() as folder:
        scene.render.filepath = str(Path(folder, "render.exr"))
        bpy.ops.render.render(write_still=True)
        pixels = np.array(bpy.data.images.load(scene.render.filepath).pixels[:], np.float32)
    return pixels.reshape(camera.height, camera.width, 4)[::-1, :, :3]


def _added(data: Any) -> bpy.types.Object:
    added = bpy.data.objects.new(data.name, data)
    bpy.context.scene.collection.objects.link(added)
    return added
