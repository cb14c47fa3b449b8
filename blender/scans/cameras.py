"""Blender's cameras, to and from the pinhole camera of a depth image."""

import math
from typing import Any

import bpy
import numpy as np
from bpy.types import Object, Scene

from ...detectors.arrays import Floats
from ...detectors.depth.camera import Camera
from ...errors import PrimitivaError
from ..frames import squared


def add_camera(camera: Camera, scan: Object, scene: Scene) -> None:
    """A camera that sees the scan as its image did. A scene that has none takes it, and the image's size."""
    obj = new_camera(camera, f"{scan.name} Camera")
    obj.parent, obj.rotation_euler = scan, (math.pi, 0, 0)
    scan.users_collection[0].objects.link(obj)
    if scene.camera is None:
        look_through(obj, camera, scene)


def new_camera(camera: Camera, name: str) -> Object:
    """An object with this lens and shift, in no collection yet."""
    lens: Any = bpy.data.cameras.new(name)
    lens.sensor_fit, lens.display_size = "HORIZONTAL", 0.2
    lens.lens = camera.fx * lens.sensor_width / camera.width
    lens.shift_x = ((camera.width - 1) / 2 - camera.cx) / camera.width
    lens.shift_y = (camera.cy - (camera.height - 1) / 2) * (camera.fx / camera.fy) / camera.width
    return bpy.data.objects.new(lens.name, lens)


def look_through(obj: Object, camera: Camera, scene: Scene) -> None:
    """Have the scene render with this object, at the size of its image."""
    scene.camera, render, aspect = obj, scene.render, camera.fx / camera.fy
    render.resolution_x, render.resolution_y, render.resolution_percentage = camera.width, camera.height, 100
    render.pixel_aspect_x, render.pixel_aspect_y = max(1 / aspect, 1), max(aspect, 1)


def pinhole(scene: Scene, width: int, height: int) -> Camera:
    """The scene's camera, for an image of this size. For an orthographic one, fx and fy are pixels in one unit."""
    lens: Any = scene.camera.data
    render = scene.render
    if lens.type not in ("PERSP", "ORTHO"):
        raise PrimitivaError(f"{scene.camera.name} is panoramic; use a perspective or an orthographic camera")
    if abs(render.resolution_y * width / render.resolution_x - height) > 1 + height / width:
        size = f"{render.resolution_x} x {render.resolution_y}"
        raise PrimitivaError(f"The image has {width} x {height} pixels, which is not the shape of the camera's {size}")
    aspect = render.pixel_aspect_y / render.pixel_aspect_x
    span = {"HORIZONTAL": width, "VERTICAL": aspect * height}.get(lens.sensor_fit, max(width, aspect * height))
    sensor = lens.sensor_height if lens.sensor_fit == "VERTICAL" else lens.sensor_width
    fx = span / lens.ortho_scale if lens.type == "ORTHO" else span * lens.lens / sensor
    cx, cy = (width - 1) / 2 - lens.shift_x * span, (height - 1) / 2 + lens.shift_y * span / aspect
    return Camera(width, height, fx, fx / aspect, cx, cy)


def pose_of(camera: Object) -> Floats:
    """From x right, y down and z forward to the world. A render ignores the camera's scale."""
    pose = np.array(camera.matrix_world, np.float64)
    pose[:3, :3] = squared(pose[:3, :3]) * (1, -1, -1)
    return pose
