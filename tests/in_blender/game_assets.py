"""Small assets, and what their objects and files show."""

import json
import struct

import bpy
import numpy as np
from scipy.spatial import KDTree

from primitiva.blender.assets.reading import read_asset

IMPORTERS = {
    ".fbx": lambda path: bpy.ops.wm.fbx_import(filepath=path),
    ".glb": lambda path: bpy.ops.import_scene.gltf(filepath=path, disable_bone_shape=True),
    ".obj": lambda path: bpy.ops.wm.obj_import(filepath=path),
    ".ply": lambda path: bpy.ops.wm.ply_import(filepath=path),
    ".stl": lambda path: bpy.ops.wm.stl_import(filepath=path),
    ".usda": lambda path: bpy.ops.wm.usd_import(filepath=path),
    ".blend": lambda path: bpy.ops.wm.open_mainfile(filepath=path),
}


def rock(name="Rock", location=(0, 0, 0)):
    """960 triangles with UVs, in a shape that no turn or mirror maps onto itself."""
    bpy.ops.mesh.primitive_uv_sphere_add(location=location)
    obj = bpy.context.active_object
    obj.name = name
    for vertex in obj.data.vertices:
        x, y, z = vertex.co
        vertex.co = (x + 0.3 * z, 0.7 * y + 0.2 * x * x, 1.5 * z + 1)
    obj.data.shade_smooth()
    return obj


def leaf_material(name="Leaf"):
    """Red and opaque in its lower left pixel, and green and clear in the three others."""
    image = bpy.data.images.new(name, 2, 2, alpha=True)
    image.pixels = [1, 0, 0, 1, *[0, 1, 0, 0] * 3]
    image.pack()
    material = bpy.data.materials.new(name)
    if material.node_tree is None:
        material.use_nodes = True
    nodes, links = material.node_tree.nodes, material.node_tree.links
    texture = nodes.new("ShaderNodeTexImage")
    texture.image = image
    links.new(texture.outputs["Color"], nodes["Principled BSDF"].inputs["Base Color"])
    links.new(texture.outputs["Alpha"], nodes["Principled BSDF"].inputs["Alpha"])
    return material


def tint(material, color):
    """Multiply the image's colour, by way of a reroute."""
    nodes, links = material.node_tree.nodes, material.node_tree.links
    mix, route = nodes.new("ShaderNodeMix"), nodes.new("NodeReroute")
    mix.data_type, mix.blend_type = "RGBA", "MULTIPLY"
    mix.inputs[0].default_value, mix.inputs[7].default_value = 1, color
    links.new(nodes["Image Texture"].outputs["Color"], route.inputs[0])
    links.new(route.outputs[0], mix.inputs[6])
    links.new(mix.outputs[2], nodes["Principled BSDF"].inputs["Base Color"])


def rigged(obj):
    """Give it an armature whose upper bone is bent, and return that."""
    bpy.ops.object.armature_add()
    rig = bpy.context.active_object
    bpy.ops.object.mode_set(mode="EDIT")
    upper = rig.data.edit_bones.new("Upper")
    upper.head, upper.tail, upper.parent = (0, 0, 1), (0, 0, 2), rig.data.edit_bones["Bone"]
    bpy.ops.object.mode_set(mode="OBJECT")
    lower, upper = obj.vertex_groups.new(name="Bone"), obj.vertex_groups.new(name="Upper")
    for vertex in obj.data.vertices:
        share = float(np.clip(vertex.co.z - 0.5, 0, 1))
        lower.add([vertex.index], 1 - share, "REPLACE")
        upper.add([vertex.index], share, "REPLACE")
    obj.parent, obj.modifiers.new("Armature", "ARMATURE").object = rig, rig
    rig.pose.bones["Upper"].rotation_quaternion = (0.9, 0.436, 0, 0)
    return rig


def select(*objects):
    for obj in bpy.context.view_layer.objects:
        obj.select_set(obj in objects)
    bpy.context.view_layer.objects.active = objects[0]


def shown(*objects):
    """Their points in world space, as they are posed."""
    return read_asset(objects, looks=False).points


def gap(points, others):
    """How far one of the points is from the nearest of the others, at most."""
    return KDTree(others).query(points)[0].max()


def imported(path):
    """The file's meshes by name, in an otherwise empty scene."""
    bpy.ops.wm.read_homefile(use_empty=True)
    IMPORTERS[path.suffix](str(path))
    return {obj.name: obj for obj in bpy.data.objects if obj.type == "MESH"}


def gltf_tree(path):
    data = path.read_bytes()
    return json.loads(data[20 : 20 + struct.unpack_from("<I", data, 12)[0]])
