"""Billboards in Blender and in files: instances, edits, and what the exporters keep of the material."""

import bpy
import numpy as np
import pytest
from game_assets import gltf_tree, imported, leaf_material, rock, select

import primitiva
from primitiva.blender.assets import choosing
from primitiva.blender.assets.reading import read_asset
from primitiva.cli import main
from primitiva.detectors.raster import draw
from primitiva.formats.png import write_png
from primitiva.proxies.baking.cutouts import cutouts_of
from primitiva.proxies.baking.looks import colors_at

pytestmark = pytest.mark.usefixtures("few_views")


def seen(asset, axes=((1, 0, 0), (0, 0, 1), (0, -1, 0)), side=160, span=8):
    """Colours along a direction, with an alpha of 0 for the background."""
    fragments = draw(
        (asset.points @ np.transpose(axes) / span + 0.5) * side, asset.triangles, (side, side), cutouts_of(asset)
    )
    image, shown = np.zeros((side, side, 4)), fragments.triangles >= 0
    image[shown, :3], image[shown, 3] = colors_at(asset, fragments.triangles[shown], fragments.weights[shown])[:, :3], 1
    return image


def overlap(first, second):
    return (first & second).sum() / (first | second).sum()


def tree():
    """A blue trunk with 500 instanced leaves, each of which is red in one quarter, and green but clear elsewhere."""
    bpy.ops.mesh.primitive_cylinder_add(radius=0.2, depth=4, location=(0, 0, -1))
    trunk, bark = bpy.context.active_object, leaf_material("Bark")
    bark.node_tree.nodes["Image Texture"].image.pixels = [0, 0, 1, 1] * 4
    trunk.data.materials.append(bark)
    bpy.ops.mesh.primitive_plane_add(size=0.6)
    leaf, leaves = bpy.context.active_object, bpy.data.collections.new("Leaf")
    leaf.data.materials.append(leaf_material())
    leaf.users_collection[0].objects.unlink(leaf)
    leaves.objects.link(leaf)
    random = np.random.default_rng(0)
    for _ in range(500):
        twig = bpy.data.objects.new("Twig", None)
        twig.instance_type, twig.instance_collection, twig.parent = "COLLECTION", leaves, trunk
        twig.location, twig.rotation_euler = random.uniform((-1.5, -1.5, 1), (1.5, 1.5, 4)), random.uniform(0, 7, 3)
        bpy.context.scene.collection.objects.link(twig)
    bpy.context.view_layer.update()
    select(trunk)
    return trunk


def crate():
    bpy.ops.mesh.primitive_cube_add(rotation=(0.2, 0.1, 0.5))
    obj = bpy.context.active_object
    obj.scale = (2, 1, -1)
    assert bpy.ops.primitiva.billboards(resolution=128) == {"FINISHED"}
    return obj, choosing.products_of([obj], bpy.context.scene)["billboards"]


def test_a_trunk_and_its_instanced_leaves_are_both_there_with_their_alpha():
    trunk = tree()
    source = read_asset(choosing.chosen_asset(bpy.context))
    bpy.ops.primitiva.billboards(count=24, resolution=512)
    planes = choosing.meshes_of(choosing.products_of([trunk], bpy.context.scene)["billboards"])
    before, after = seen(source), seen(read_asset(planes))
    assert len(planes) <= 24
    assert overlap(before[..., 2] > 0.5, after[..., 2] > 0.5) > 0.75
    assert overlap(before[..., 0] > 0.5, after[..., 0] > 0.5) > 0.45  # each leaf is a few pixels
    assert after[..., 3].sum() == pytest.approx(before[..., 3].sum(), rel=0.2)


def test_rebake_follows_moved_added_and_deleted_planes():
    obj, root = crate()
    moved, deleted, copied, *_ = planes = choosing.meshes_of(root)
    assert len(planes) == 6
    moved.location *= 1.1
    added = copied.copy()  # which shares its mesh
    added.matrix_basis = deleted.matrix_basis
    added.scale = (*np.divide(deleted.dimensions[:2], copied.dimensions[:2]), 1)
    bpy.context.scene.collection.objects.link(added)
    bpy.data.objects.remove(deleted)
    place = moved.location.copy()
    select(moved)
    assert bpy.ops.primitiva.rebake() == {"FINISHED"}
    assert moved.location == place
    assert root["primitiva"]["max_error"] == pytest.approx(place.length / 11, rel=0.3)
    assert overlap(seen(read_asset([obj]))[..., 3] > 0, seen(read_asset(choosing.meshes_of(root)))[..., 3] > 0) > 0.9
    assert len({tuple(plane.data.uv_layers[0].uv[0].vector) for plane in choosing.meshes_of(root)}) == 6
    assert sorted((image.name, image.size[0]) for image in bpy.data.images) == [
        ("Cube_Billboards_Color", 128),
        ("Cube_Billboards_Normal", 128),
    ]
    bpy.ops.mesh.primitive_cube_add()
    bpy.context.active_object.parent = root
    with pytest.raises(RuntimeError, match="not a flat face"):
        bpy.ops.primitiva.rebake()


def test_files_have_one_mesh_with_its_alpha_and_normals(tmp_path):
    bpy.ops.mesh.primitive_torus_add(major_radius=2, minor_radius=0.6, rotation=(1.3, 0, 0))
    source = seen(read_asset([bpy.context.active_object]))[..., 3] > 0
    bpy.ops.wm.stl_export(filepath=str(tmp_path / "ring.stl"))
    paths = [tmp_path / f"cloud{suffix}" for suffix in (".glb", ".fbx", ".obj", ".usda")]
    outputs = [word for path in paths for word in ("-o", str(path))]
    assert main(["billboards", str(tmp_path / "ring.stl"), "--count", "8", "--resolution", "256", *outputs]) == 0
    greens = {}
    for path in paths:
        (mesh,) = imported(path).values()
        asset = read_asset([mesh])
        assert len(asset.triangles) == 16
        assert overlap(seen(asset)[..., 3] > 0, source) > 0.9, path.suffix
        greens[path.suffix] = asset.materials[0].normal_map.pixels[..., 1]
    assert (greens[".fbx"] == 255 - greens[".glb"]).all()  # FBX is for Unreal, unless the target says otherwise
    assert (greens[".obj"] == greens[".glb"]).all()
    (material,) = gltf_tree(paths[0])["materials"]
    assert (material["alphaMode"], material["doubleSided"]) == ("MASK", True)
    assert "opacityThreshold = 0.5" in paths[3].read_text()
    assert "doubleSided = 1" in paths[3].read_text()


def test_an_export_has_the_billboards_as_its_last_level(tmp_path):
    crate()
    bpy.ops.primitiva.export_asset(filepath=str(tmp_path / "crate.fbx"), target="unity")
    meshes = imported(tmp_path / "crate.fbx")
    assert sorted(meshes) == ["Cube_LOD0", "Cube_LOD1"]
    assert read_asset([meshes["Cube_LOD1"]]).materials[0].alpha_cutoff is not None


def test_a_chain_can_end_in_billboards():
    rock()
    bpy.ops.primitiva.lod(triangles="960", billboards=4, resolution=128)
    first, last = bpy.data.objects["Rock_LOD0"], bpy.data.objects["Rock_LOD1"]
    assert len(last.data.polygons) == 8
    assert last["switch_distance"] > first["switch_distance"]
    assert overlap(seen(read_asset([last]))[..., 3] > 0, seen(read_asset([first]))[..., 3] > 0) > 0.6


def test_the_alpha_of_an_obj_files_colour_map_cuts_it(tmp_path):
    write_png(np.uint8([[[0, 200, 0, 255], [0, 0, 0, 0]]]), tmp_path / "leaf.png")
    (tmp_path / "leaf.mtl").write_text("newmtl leaf\nmap_Kd leaf.png\n")
    corners = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 0 1\n"
    (tmp_path / "leaf.obj").write_text(f"mtllib leaf.mtl\n{corners}usemtl leaf\nf 1/1 2/2 3/3\n")
    assert primitiva.read_asset(tmp_path / "leaf.obj").materials[0].alpha_cutoff
