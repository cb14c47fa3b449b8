"""A photograph's result in Blender: the camera matches, and the picture lands where it should and nowhere else."""

from dataclasses import replace

import bpy
import numpy as np
import pytest
import trimesh
from bpy_extras.object_utils import world_to_camera_view
from mathutils import Vector
from photographs import GREEN, RED, painted, render

import primitiva
from primitiva.blender import viewport
from primitiva.blender.photos import exporting
from primitiva.blender.photos.building import build_photo
from primitiva.blender.results import read_result
from primitiva.errors import PrimitivaError
from primitiva.progress import silent


@pytest.fixture
def root():
    return build_photo(painted(), "Room")


def pixels_of(points, scene):
    bpy.context.view_layer.update()
    shares = np.array([world_to_camera_view(scene, scene.camera, Vector(point))[:2] for point in points])
    return ([0, 1] + shares * [1, -1]) * [scene.render.resolution_x, scene.render.resolution_y] - 0.5


def wrong(picture):
    """Which pixels differ from the photograph's."""
    return np.abs(picture - painted().picture).max(axis=2) > 25


def showing(picture, channel):
    """Which pixels are of the red or the green box."""
    return picture[..., channel] > picture[..., 2] + 15


def check_textures(path):
    """Points all over the exported surfaces have the photograph's colour if it shows them, and else their own."""
    view, exported = painted().camera, trimesh.load(path)
    for name in ("Floor", "Wall 1", "Box 1", "Box 2"):
        matrix, geometry = exported.graph[name]
        mesh = exported.geometry[geometry]
        points, faces = trimesh.sample.sample_surface(mesh, 1500, seed=0)
        weights = trimesh.triangles.points_to_barycentric(mesh.triangles[faces], points)
        colors = mesh.visual.material.to_color(np.einsum("ij,ijk->ik", weights, mesh.visual.uv[mesh.faces[faces]]))
        assert np.mean(colors[:, :3].argmax(axis=1) == {"Box 1": 0, "Box 2": 1}.get(name, 2)) > 0.97
        if name == "Floor":
            x, z, minus_y = trimesh.transform_points(points, matrix).T
            pixels = np.rint(view.project(np.column_stack([x, -minus_y, z]))).astype(int)
            is_seen = ((pixels >= 0) & (pixels < view.size)).all(axis=1) & (-minus_y < RED[2])
            seen = painted().picture[pixels[is_seen, 1], pixels[is_seen, 0]]
            assert np.mean(np.abs(colors[is_seen, :3].astype(int) - seen).max(axis=1) < 20) > 0.93


@pytest.mark.parametrize("size", [(240, 160), (90, 200)])
def test_the_camera_takes_points_to_their_pixels(scene, size):
    found = painted(*size)
    build_photo(found, "Room")
    points = np.random.default_rng(0).uniform([-2, 2, 0], [1, 5, 2], (20, 3))
    assert np.allclose(pixels_of(points, scene), found.camera.project(points), atol=0.01)
    assert scene.camera.data.background_images[0].image.size[:] == size


def test_planes_and_boxes_are_those_of_any_result(root):
    assert {obj.name for obj in root.children if obj.type == "MESH"} == {"Floor", "Wall 1", "Wall 2", "Box 1", "Box 2"}
    bpy.data.objects["Box 1"].scale.z = 2
    sizes = [group["size"] for group in read_result(root).groups]
    assert np.allclose(sizes, [(0.8, 0.6, 2 * RED[4]), (0.8, 0.6, GREEN[4])], atol=1e-5)


def test_the_camera_sees_the_photograph_after_edits_and_without_the_extension(root, tmp_path):
    bpy.data.objects["Wall 1"].location.x += 0.3
    bpy.data.objects["Box 1"].scale = (1.3, 1.3, 1.3)
    root.location, root.rotation_euler, root.scale = (5, -40, 2), (0.2, 0, 3), (3, 3, 3)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "room.blend"))
    primitiva.unregister()
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "room.blend"), use_scripts=False)
    assert wrong(render(tmp_path / "seen.png")).mean() < 0.01


@pytest.mark.parametrize("is_live", [True, False])
def test_a_box_leaves_no_copy_behind(root, scene, tmp_path, is_live):
    scene.primitiva_photo.live = is_live
    bpy.data.objects["Box 1"].hide_render = True
    picture = render(tmp_path / "seen.png")
    was_red = showing(painted().picture.astype(int), 0)
    assert was_red.sum() > 1000
    assert showing(picture, 0).sum() < 10
    assert showing(picture, 1)[was_red].sum() > 200  # the part of the green box that was hidden
    assert wrong(picture)[~was_red].mean() < 0.03


def test_projecting_again_bakes_the_edits(root, scene, tmp_path):
    scene.primitiva_photo.live = False
    bpy.data.objects["Floor"].location.z += 0.2
    bpy.data.objects["Box 1"].scale.x = -1
    images = len(bpy.data.images)
    bpy.ops.primitiva.photo_project()
    assert len(bpy.data.images) == images
    assert wrong(render(tmp_path / "seen.png")).mean() < 0.03


def test_the_rest_outlasts_deleting_a_box_and_a_wall(root, scene, tmp_path):
    bpy.data.objects["Box 1"].location.x += 0.05
    for name in ("Box 2", "Wall 2"):
        bpy.data.objects.remove(bpy.data.objects[name])
    bpy.ops.primitiva.tidy()
    assert {obj.name for obj in bpy.context.visible_objects if obj.type == "MESH"} == {"Floor", "Wall 1", "Box 1"}
    assert {obj.active_material.name for obj in root.children if obj.type == "MESH"} == {"Room Photo"}
    bpy.ops.primitiva.photo_project()


def test_a_material_of_the_users_own_stays(root):
    own = bpy.data.objects["Box 1"].data.materials[0] = bpy.data.materials.new("Own")
    bpy.ops.primitiva.photo_project()
    assert bpy.data.objects["Box 1"].active_material == own


def test_blenders_own_export_has_the_texture(root, tmp_path):
    bpy.ops.export_scene.gltf(filepath=str(tmp_path / "room.glb"))
    check_textures(tmp_path / "room.glb")


def test_a_glb_is_written_with_the_camera_and_no_hidden_planes(tmp_path):
    primitiva.write(painted(), tmp_path / "room.glb")
    check_textures(tmp_path / "room.glb")
    assert len(trimesh.load(tmp_path / "room.glb").geometry) == 5
    assert b'"perspective"' in (tmp_path / "room.glb").read_bytes()


def test_fbx_holds_the_texture_and_usd_has_it_beside(tmp_path):
    exporting.write(painted(), str(tmp_path / "room.fbx"), "Room", silent)
    assert (tmp_path / "room.fbx").read_bytes().count(b"\x89PNG") == 1
    exporting.write(painted(), str(tmp_path / "room.usda"), "Room", silent)
    (texture,) = (tmp_path / "room_textures").iterdir()
    assert f"room_textures/{texture.name}@" in (tmp_path / "room.usda").read_text()


def test_a_result_without_its_photograph_is_refused():
    with pytest.raises(PrimitivaError, match="does not hold its photograph"):
        build_photo(replace(painted(), picture=None), "Room")


def test_a_second_photograph_puts_the_first_out_of_view(root):
    second = build_photo(painted(90, 200), "Other")
    assert {obj.parent for obj in bpy.context.visible_objects} == {None, second}
    assert root.children


@pytest.mark.parametrize(("known", "factor"), [("CAMERA", 2), ("Z", 5), ("EDGE", 3.75)])
def test_one_known_length_scales_all_and_keeps_the_picture(root, scene, known, factor):
    box = bpy.context.view_layer.objects.active = bpy.data.objects["Box 1"]
    for vertex in box.data.vertices:
        vertex.select = vertex.index in (0, 4)
    bpy.ops.primitiva.photo_scale(known=known, length=3)
    assert scene.camera.matrix_world.translation.z == pytest.approx(1.5 * factor, rel=1e-5)
    assert np.allclose(box.dimensions, np.multiply((0.8, 0.6, 0.6), factor), rtol=1e-5)
    assert np.allclose(
        pixels_of([box.matrix_world.translation], scene), painted().camera.project(box.location), atol=0.01
    )


@pytest.mark.parametrize(
    ("known", "length", "message"), [("EDGE", 1, "one edge"), ("Z", 1, "is zero"), ("CAMERA", 0, "more than zero")]
)
def test_a_length_that_cannot_scale_is_refused(root, known, length, message):
    bpy.context.view_layer.objects.active = bpy.data.objects["Floor"]
    with pytest.raises(RuntimeError, match=message):
        bpy.ops.primitiva.photo_scale(known=known, length=length)
    assert root.scale[:] == (1, 1, 1)


@pytest.mark.parametrize("was_culled", [False, True])
def test_the_solid_view_looks_through_walls_until_another_result_is_shown(root, was_culled):
    screen = bpy.data.screens["Layout"]
    (view,) = viewport.views([screen])
    view.shading.show_backface_culling = was_culled
    viewport.show_photo(root, [screen])
    assert view.shading.show_backface_culling
    viewport.show_materials(root, [screen])
    assert view.shading.show_backface_culling == was_culled
