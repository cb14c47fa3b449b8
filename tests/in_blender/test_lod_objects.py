"""The LOD operator and its preview."""

import bpy
import numpy as np
import pytest
from game_assets import gap, leaf_material, rigged, rock, select, shown
from mathutils import Matrix

import primitiva


def levels():
    return sorted((obj for obj in bpy.data.objects if "switch_distance" in obj), key=lambda obj: obj.name)


def names():
    data = bpy.data
    return sorted(block.name for blocks in (data.objects, data.meshes, data.collections) for block in blocks)


def test_each_level_is_an_object_at_one_pivot_with_the_sources_material():
    obj, bare = rock(location=(4, 0, 1)), rock("Bare", (7, 0, 1))
    obj.rotation_euler = (0, 0, 1)
    obj.data.materials.append(leaf_material())
    select(obj, bare)
    assert bpy.ops.primitiva.lod(triangles="400, 100") == {"FINISHED"}
    assert [level.name for level in levels()] == ["Rock_LOD0", "Rock_LOD1"]
    for level, budget in zip(levels(), (400, 100), strict=True):
        assert budget / 2 < len(level.data.polygons) <= budget
        assert set(level.data.materials) == {obj.active_material, None}
        np.testing.assert_allclose(level.matrix_world, obj.matrix_world, atol=1e-6)
        assert gap(shown(level), shown(obj, bare)) < 0.3


@pytest.mark.parametrize("name", ["SM_Mesh_01", "Rock.001"])
def test_a_rerun_replaces_the_levels_under_the_same_names(name):
    rock(name)
    bpy.ops.primitiva.lod(triangles="400 100")
    first = names()
    select(levels()[1])
    bpy.ops.primitiva.lod(triangles="300 50")
    assert names() == first
    assert [level.name for level in levels()] == [f"{name}_LOD0", f"{name}_LOD1"]
    assert len(levels()[1].data.polygons) <= 50


def test_a_name_that_is_taken_is_reported(capfd):
    other = rock("Rock_LOD0")
    rock()
    bpy.ops.primitiva.lod(triangles="100")
    assert other.name == "Rock_LOD0"
    assert "could not be named Rock_LOD0: another object has that name" in capfd.readouterr().out


@pytest.mark.parametrize("scale", [(2, 1, -1), (0.001, 0.001, 0.001)])
def test_a_transformed_asset_has_the_levels_of_one_with_its_transform_applied(scale):
    obj, parent = rock(), rock("Parent")
    obj.parent, obj.rotation_euler = parent, (0.3, 0, 0.5)
    parent.scale, parent.rotation_euler = scale, (0.2, 0.7, 0)
    select(obj)
    bpy.ops.primitiva.lod(triangles="200")
    source, points = shown(obj), shown(*levels())
    assert levels()[0].matrix_world.to_scale()[:] == pytest.approx((1, 1, 1), abs=1e-5)
    obj.data.transform(obj.matrix_world)
    obj.parent, obj.matrix_basis = None, Matrix()
    bpy.ops.primitiva.lod(triangles="200")
    size = np.ptp(source, axis=0).max()
    np.testing.assert_allclose(np.ptp(points, axis=0), np.ptp(shown(*levels()), axis=0), atol=0.03 * size)
    assert gap(points, source) < 0.06 * size


def test_levels_follow_the_armature():
    body = rock()
    select(rigged(body))
    bpy.ops.primitiva.lod(triangles="960 300")
    assert gap(shown(levels()[0]), shown(body)) < 1e-5
    assert gap(shown(levels()[1]), shown(body)) < 0.3


def test_bad_counts_change_nothing():
    rock()
    before = names()
    with pytest.raises(RuntimeError, match="triangles must be"):
        bpy.ops.primitiva.lod(triangles="many")
    assert names() == before


def test_the_preview_follows_the_camera_through_a_rerun_and_without_the_extension(scene, tmp_path):
    source = rock(location=(0, 5, 0))
    bpy.ops.primitiva.lod(triangles="500 200 50")
    with pytest.raises(RuntimeError, match="no camera"):
        bpy.ops.primitiva.lod_preview()
    scene.camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
    scene.collection.objects.link(scene.camera)
    bpy.ops.primitiva.lod_preview()
    bpy.ops.primitiva.lod(triangles="400 100 40")
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "preview.blend"), copy=True)
    assert source.hide_render
    bpy.ops.primitiva.lod_preview(enable=False)
    assert [obj for obj in (source, *levels()) if obj.visible_get()] == [source]
    assert not any(obj.hide_render or obj.hide_viewport for obj in scene.objects)

    primitiva.unregister()
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "preview.blend"), use_scripts=False)
    _, middle, far = (level["switch_distance"] for level in levels())
    for distance, wanted in ((1.01 * far, 2), (0.99 * middle, 0), (1.01 * middle, 1), (0.99 * far, 1)):
        bpy.context.scene.camera.location = (distance, 5, 0)
        bpy.context.view_layer.update()
        assert [level.visible_get() for level in levels()] == [number == wanted for number in range(3)]
        assert [not level.hide_render for level in levels()] == [number == wanted for number in range(3)]
