"""Objects and files as assets, and assets as objects."""

from dataclasses import replace

import bpy
import numpy as np
import pytest
from game_assets import gap, leaf_material, rigged, rock, select, shown, tint

import primitiva
from primitiva import PrimitivaError
from primitiva.blender.assets import choosing
from primitiva.blender.assets.products import new_product
from primitiva.blender.assets.reading import read_asset
from primitiva.commands.assets import checked_asset

UNSET = {"units": None, "up": None}
TETRAHEDRON = np.eye(4)[:, :3], np.array([[0, 1, 2], [0, 3, 1], [1, 3, 2], [2, 3, 0]])


def empty(name="Parent"):
    obj = bpy.data.objects.new(name, None)
    bpy.context.scene.collection.objects.link(obj)
    return obj


def volume(asset):
    return np.linalg.det(asset.points[asset.triangles] - asset.points.mean(axis=0)).sum() / 6


def material_of(material):
    obj = rock()
    obj.data.materials.append(material)
    asset = read_asset([obj])
    return asset.materials[0], asset


@pytest.mark.parametrize("scale", [(2, 1, -1), (0.001, 0.001, 0.001)])
def test_a_transformed_asset_keeps_its_outside_and_its_normals(scale):
    obj, parent = rock(), empty()
    plain = read_asset([obj])
    obj.parent, obj.rotation_euler = parent, (0.3, 0, 0.5)
    parent.scale, parent.rotation_euler, parent.location = scale, (0.2, 0.7, 0), (3, 1, 2)
    asset = read_asset([parent, obj])
    corners = asset.points[asset.triangles]
    faces = replace(asset, normals=None).corner_normals()
    assert volume(asset) == pytest.approx(volume(plain) * abs(np.prod(scale)), rel=1e-4)
    assert np.einsum("ijk,ijk->ij", faces, asset.normals).min() > 0.8
    local = (corners - obj.matrix_world.translation) @ np.linalg.inv(np.array(obj.matrix_world)[:3, :3]).T
    order = slice(None, None, -1 if np.prod(scale) < 0 else 1)
    np.testing.assert_allclose(local[:, order], plain.points[plain.triangles], atol=1e-3)
    np.testing.assert_array_equal(asset.uvs["UVMap"][:, order], plain.uvs["UVMap"])
    assert np.linalg.det(asset.pivot) == pytest.approx(1)


def test_modifiers_and_both_kinds_of_instance_are_read_with_their_materials():
    trunk, leaf, holder = rock("Trunk"), rock("Leaf"), empty()
    leaf.data.materials.append(leaf_material())
    leaves = bpy.data.collections.new("Leaves")
    leaves.objects.link(leaf)
    holder.instance_type, holder.instance_collection = "COLLECTION", leaves
    trunk.modifiers.new("Array", "ARRAY")
    tree = bpy.data.node_groups.new("Scatter", "GeometryNodeTree")
    tree.interface.new_socket("Geometry", in_out="OUTPUT", socket_type="NodeSocketGeometry")
    kinds = ("GeometryNodeMeshLine", "GeometryNodeObjectInfo", "GeometryNodeInstanceOnPoints", "NodeGroupOutput")
    line, info, scatter, output = map(tree.nodes.new, kinds)
    info.inputs["Object"].default_value = leaf
    tree.links.new(line.outputs[0], scatter.inputs["Points"])
    tree.links.new(info.outputs["Geometry"], scatter.inputs["Instance"])
    tree.links.new(scatter.outputs[0], output.inputs[0])
    crown = rock("Crown")
    crown.modifiers.new("Scatter", "NODES").node_group = tree
    asset = read_asset([trunk, holder, crown])
    counts = {one.source: int((asset.material_of == index).sum()) for index, one in enumerate(asset.materials)}
    assert counts == {"": 2 * 960, "Leaf": 11 * 960}


def test_default_sets_of_different_names_become_one():
    first, second = rock("First"), rock("Second")
    second.data = first.data.copy()
    second.data.uv_layers[0].name = "map1"
    second.data.uv_layers.new(name="Light")
    second.data.color_attributes.new("Tint", "FLOAT_COLOR", "POINT").data.foreach_set("color", np.full(482 * 4, 0.25))
    asset = read_asset([first, second])
    assert list(asset.uvs) == ["UVMap", "Light"]
    np.testing.assert_array_equal(*np.split(asset.uvs["UVMap"], 2))
    assert sorted(half.mean() for half in np.split(asset.colors["Tint"], 2)) == [0.25, 1]


def test_a_texture_is_read_with_its_alpha_tint_and_mapping():
    material = leaf_material()
    nodes, links = material.node_tree.nodes, material.node_tree.links
    tint(material, (0.5, 0.25, 1, 1))
    mapping = nodes.new("ShaderNodeMapping")
    mapping.inputs["Scale"].default_value = (3, 2, 1)
    links.new(nodes.new("ShaderNodeTexCoord").outputs["UV"], mapping.inputs["Vector"])
    links.new(mapping.outputs[0], nodes["Image Texture"].inputs["Vector"])
    read, asset = material_of(material)
    assert (read.color, read.alpha_cutoff) == ([0.5, 0.25, 1, 1], 0.5)
    assert read.texture.pixels[0].tolist() == [[255, 0, 0, 255], [0, 255, 0, 0]]
    np.testing.assert_allclose(read.texture.coordinates(asset.uvs), asset.uvs["UVMap"] * (3, 2), atol=1e-6)


def test_a_mix_with_a_transparent_shader_inside_a_group_is_alpha():
    material = leaf_material()
    group = bpy.data.node_groups.new("Foliage", "ShaderNodeTree")
    group.interface.new_socket("Color", socket_type="NodeSocketColor")
    group.interface.new_socket("Mask", socket_type="NodeSocketFloat")
    group.interface.new_socket("Shader", in_out="OUTPUT", socket_type="NodeSocketShader")
    kinds = ("NodeGroupInput", "ShaderNodeBsdfTransparent", "ShaderNodeBsdfDiffuse", "ShaderNodeMixShader")
    given, clear, diffuse, mix = map(group.nodes.new, kinds)
    group.links.new(given.outputs["Color"], diffuse.inputs["Color"])
    for output, socket in zip((given.outputs["Mask"], clear.outputs[0], diffuse.outputs[0]), mix.inputs, strict=True):
        group.links.new(output, socket)
    group.links.new(mix.outputs[0], group.nodes.new("NodeGroupOutput").inputs[0])
    nodes, links = material.node_tree.nodes, material.node_tree.links
    node = nodes.new("ShaderNodeGroup")
    node.node_tree = group
    for socket in node.inputs:
        links.new(nodes["Image Texture"].outputs["Color"], socket)
    links.new(node.outputs[0], nodes["Material Output"].inputs["Surface"])
    read, _ = material_of(material)
    assert read.alpha_cutoff == 0.5
    assert read.texture.pixels[0].tolist() == [[255, 0, 0, 54], [0, 255, 0, 182]]  # the luminance


def test_a_missing_image_is_reported(tmp_path):
    material = leaf_material()
    image = material.node_tree.nodes["Image Texture"].image
    image.unpack(method="REMOVE")
    image.filepath = str(tmp_path / "gone.png")
    image.reload()
    read, asset = material_of(material)
    assert read.texture is None
    assert "gone.png" in asset.warnings[0]


def test_an_asset_comes_back_from_its_object_with_a_new_material():
    obj = rock(location=(1, 2, 3))
    obj.data.materials.append(leaf_material())
    obj.data.color_attributes.new("Tint", "BYTE_COLOR", "CORNER")
    asset = read_asset([obj])
    made = replace(asset.materials[0], name="Atlas", source=None, color=[0.5, 1, 1, 1], color_set="Tint")
    asset.materials = [replace(made, alpha_cutoff=0.25, normal_map=made.texture)]
    with new_product("lod", asset, [obj]) as product:
        copy = product.add_mesh("Copy", asset)
    back = read_asset([copy])
    (material,) = back.materials
    np.testing.assert_allclose(back.points, asset.points, atol=1e-6)
    np.testing.assert_allclose(back.normals, asset.normals, atol=1e-3)
    np.testing.assert_array_equal(back.uvs["UVMap"], asset.uvs["UVMap"])
    np.testing.assert_array_equal(material.texture.pixels, made.texture.pixels)
    np.testing.assert_array_equal(material.normal_map.pixels[..., :3], made.texture.pixels[..., :3])
    assert (material.color, material.color_set, material.alpha_cutoff) == (made.color, "Tint", 0.25)
    assert all(image.packed_file for image in bpy.data.images)


def test_a_skin_is_read_at_rest_and_its_copy_follows_the_pose():
    body, hat = rock("Body"), rock("Hat")
    rest = shown(body)
    rig = rigged(body)
    hat.parent, hat.parent_type, hat.parent_bone = rig, "BONE", "Upper"
    asset = read_asset([rig, body, hat], skin=True)
    assert gap(rest, asset.points) < 1e-6
    assert gap(shown(body), asset.points) > 0.5
    with new_product("lod", asset, [rig, body, hat]) as product:
        copy = product.add_mesh("Copy", asset)
    assert gap(shown(body, hat), shown(copy)) < 1e-5


def test_the_asset_is_the_selection_with_its_visible_children_and_never_a_product():
    parent, child, hidden, other = empty(), rock("Child"), rock("Hidden"), rock("Other")
    rock("Unselected")
    child.parent = hidden.parent = parent
    hidden.hide_set(True)
    select(child, parent, other)
    members = choosing.chosen_asset(bpy.context)
    assert members == [parent, child, other]
    with new_product("lod", read_asset(members), members) as product:
        part = product.add("Part", other.data)
    for selection in ([parent, other, part], [part]):
        select(*selection)
        assert set(choosing.chosen_asset(bpy.context)) == set(members)


def test_a_product_that_fails_leaves_nothing():
    obj = rock()
    obj.data.materials.append(leaf_material())
    asset = read_asset([obj])
    asset.materials[0].source = None
    before = bpy.data.user_map().keys()

    def fail():
        with new_product("lod", asset, [obj]) as product:
            product.add_mesh("Copy", asset)
            raise PrimitivaError

    with pytest.raises(PrimitivaError):
        fail()
    assert bpy.data.user_map().keys() == before


def test_unsound_triangles_are_dropped():
    points = np.vstack([TETRAHEDRON[0], [np.nan, 0, 0], [9, 9, 9]])
    asset = checked_asset(points, [*TETRAHEDRON[1], [0, 1, 4], [2, 2, 3]], UNSET)
    np.testing.assert_array_equal(asset.points[asset.triangles], TETRAHEDRON[0][TETRAHEDRON[1]])
    assert len(asset.points) == 4


@pytest.mark.parametrize(
    ("source", "faces", "cause"),
    [
        (TETRAHEDRON[0], None, "not a point cloud"),
        (np.zeros((4, 3)), TETRAHEDRON[1], "no face with any area"),
        (primitiva.Asset(*TETRAHEDRON), TETRAHEDRON[1], "its own triangles"),
        (primitiva.Asset(*TETRAHEDRON, uvs={"A": np.zeros((4, 2))}), None, "UV set A must have the shape"),
        (primitiva.Asset(*TETRAHEDRON, np.zeros(4, int)), None, "has 0 materials"),
        ("absent.glb", None, "Cannot read absent.glb"),
    ],
)
def test_what_is_no_asset_is_refused(source, faces, cause):
    with pytest.raises(PrimitivaError, match=cause):
        checked_asset(source, faces, UNSET)
