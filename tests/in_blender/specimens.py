"""Primitives, scans and objects whose right answers are known."""

import math

import bpy
import numpy as np
from scipy.spatial.transform import Rotation

from primitiva import Capture, Model, Primitive
from primitiva.blender import arrays
from primitiva.detectors.model import Extent

CURVED = ("cylinder", "cone", "sphere", "torus", "ellipsoid")
KINDS = ("plane", *CURVED)
FULL = {"cylinder": (-1, 1), "cone": (-0.5, 0.5), "sphere": (-math.pi / 2, math.pi / 2), "torus": (-math.pi, math.pi)}
PART = {"cylinder": (-0.3, 0.3), "cone": (-0.2, 0.2), "sphere": (-0.2, 0.9), "torus": (2.0, 4.0)}
FULL["ellipsoid"], PART["ellipsoid"] = FULL["sphere"], PART["sphere"]
WINDOW = [[-0.5, -0.2], [-0.5, 0.2], [0.1, 0.2], [0.1, -0.2]]


def rectangle(u, v):
    return [[u[0], v[0]], [u[1], v[0]], [u[1], v[1]], [u[0], v[1]]]


def poses(count):
    """Right-handed axes: Z up, Z down, X nearly upright, and then any."""
    special = Rotation.from_euler("xyz", [[0, 0, 0], [math.pi, 0, 0], [0.3, math.pi / 2 - 2e-5, 1.0]])
    random = Rotation.from_quat(np.random.default_rng(1).normal(size=(count, 4)))
    return [matrix.T for matrix in (*special.as_matrix(), *random.as_matrix())][:count]


def make(kind, origin=(0.1, 0.2, 0.3), axes=None, scale=1.0, partial=False, **rest):
    origin, axes = np.array(origin, float) * scale, poses(4)[3] if axes is None else np.array(axes, float)
    point, axis = origin.tolist(), axes[2].tolist()
    parameters = {
        "plane": {"point": point, "normal": axis},
        "cylinder": {"point": point, "axis": axis, "radius": 0.3 * scale},
        "cone": {"apex": (origin - 1.1 * scale * axes[2]).tolist(), "axis": axis, "half_angle": 0.4},
        "sphere": {"center": point, "radius": 0.7 * scale},
        "torus": {"center": point, "axis": axis, "major_radius": 0.9 * scale, "minor_radius": 0.2 * scale},
        "ellipsoid": {"center": point, "axes": axes.tolist(), "radii": [0.5 * scale, 0.7 * scale, 0.3 * scale]},
    }[kind]
    if kind == "plane":
        loops = [(np.array(loop) * scale).tolist() for loop in (rectangle((-1, 1), (-0.6, 0.6)), WINDOW)[: 1 + partial]]
    else:
        v = np.array((PART if partial else FULL)[kind]) * (scale if kind in ("cylinder", "cone") else 1.0)
        loops = [rectangle((2.5, 4.6) if partial else (-math.pi, math.pi), v.tolist())]
    return Primitive(
        **{"id": 0, "support": 1} | rest, kind=kind, parameters=parameters, extent=Extent(point, axes.tolist(), loops)
    )


def points_on(primitive, count=200):
    """Points all over a primitive's bounds, from the result format's own definitions."""
    low, high = primitive.extent.bounds.T
    u, v = np.random.default_rng(0).uniform(low, high, (count, 2)).T
    given, origin = primitive.parameters, np.array(primitive.extent.origin)
    if primitive.kind == "plane":
        return origin + np.column_stack([u, v]) @ primitive.extent.axes[:2]
    if primitive.kind == "ellipsoid":
        ball = np.column_stack([np.cos(v) * np.cos(u), np.cos(v) * np.sin(u), np.sin(v)])
        return origin + ball * given["radii"] @ given["axes"]
    radius, height = {
        "cylinder": lambda: (given["radius"], v),
        "cone": lambda: (((origin - given["apex"]) @ given["axis"] + v) * math.tan(given["half_angle"]), v),
        "sphere": lambda: (given["radius"] * np.cos(v), given["radius"] * np.sin(v)),
        "torus": lambda: (given["major_radius"] + given["minor_radius"] * np.cos(v), given["minor_radius"] * np.sin(v)),
    }[primitive.kind]()
    return origin + np.column_stack([radius * np.cos(u), radius * np.sin(u), height]) @ primitive.extent.axes


def distances(primitive, points):
    """Signed distances from the whole surface, positive outside."""
    given = primitive.parameters
    offsets = points - given.get("point", given.get("center", given.get("apex")))
    if primitive.kind == "sphere":
        return np.linalg.norm(offsets, axis=1) - given["radius"]
    if primitive.kind == "ellipsoid":  # to first order
        ball = offsets @ np.transpose(given["axes"]) / given["radii"]
        level = np.linalg.norm(ball, axis=1)
        return level * (level - 1) / np.linalg.norm(ball / given["radii"], axis=1)
    axis = np.array(given.get("axis", given.get("normal")))
    height = offsets @ axis
    radius = np.linalg.norm(offsets - np.outer(height, axis), axis=1)
    return {
        "plane": lambda: height,
        "cylinder": lambda: radius - given["radius"],
        "cone": lambda: radius * math.cos(given["half_angle"]) - height * math.sin(given["half_angle"]),
        "torus": lambda: np.hypot(radius - given["major_radius"], height) - given["minor_radius"],
    }[primitive.kind]()


def scanned(primitives, count=200, **rest):
    """A model of the primitives, and a cloud of their points."""
    for number, primitive in enumerate(primitives):
        primitive.id = number
    labels = np.repeat(np.arange(len(primitives), dtype=np.int32), count)
    points = np.concatenate([points_on(primitive, count) for primitive in primitives])
    return Model(primitives, labels, **{"spacing": 0.01} | rest), Capture(points)


def one_of_each(shift=(0, 0, 0), **rest):
    return scanned([make(kind, np.add(shift, (3 * place, 1, 2))) for place, kind in enumerate(KINDS)], **rest)


def add_object(points, faces=(), name="Scan"):
    """A new active object."""
    mesh = bpy.data.meshes.new(name)
    arrays.Polygons.of_lists(np.reshape(points, (-1, 3)), faces).fill(mesh)
    obj = bpy.data.objects.new(name, mesh)
    bpy.context.scene.collection.objects.link(obj)
    bpy.context.view_layer.objects.active = obj
    return obj


def add_cube():
    bpy.ops.mesh.primitive_cube_add()
    return bpy.context.active_object


def add_point_cloud(points):
    obj = add_object(points)
    obj.select_set(True)
    bpy.ops.object.convert(target="POINTCLOUD")
    return obj


def evaluated(obj):
    return obj.evaluated_get(bpy.context.evaluated_depsgraph_get())


def world_points(obj):
    shown = evaluated(obj)
    matrix = np.array(shown.matrix_world)
    return arrays.positions(shown.data).astype(float) @ matrix[:3, :3].T + matrix[:3, 3]


def inventory():
    """The names of all data-blocks and attributes."""
    kinds = ("collections", "materials", "meshes", "node_groups", "objects", "scenes")
    names = {kind: sorted(getattr(bpy.data, kind).keys()) for kind in kinds}
    return names | {mesh.name: {one.name for one in mesh.attributes if not one.is_internal} for mesh in bpy.data.meshes}
