"""The Detect operator as a script calls it, and the sidebar's settings."""

import bpy
import numpy as np
import pytest
from specimens import add_cube, add_object, distances, inventory, make, scanned, world_points

from primitiva import api, options
from primitiva.blender import records
from primitiva.blender.results import primitive_objects, read_result
from primitiva.operators.runner import RUNNER


@pytest.fixture
def scan():
    _, capture = scanned([make("plane"), make("cylinder", (4, 0, 0))], count=5000)
    return add_object(capture.points + np.random.default_rng(0).normal(0, 0.001, capture.points.shape))


@pytest.fixture
def calls(monkeypatch):
    """The options of each detection that really ran."""
    made, detect = [], api.detect

    def counted(capture, progress, **given):
        made.append(given)
        return detect(capture, progress=progress, **given)

    monkeypatch.setattr(api, "detect", counted)
    return made


def result(source):
    return read_result(records.result_of(source, bpy.context.scene))


@pytest.mark.parametrize("option", options.DETECT, ids=lambda option: option.name)
def test_each_option_is_a_property_of_the_operator_and_of_the_sidebar(scene, option):
    for holder in (bpy.ops.primitiva.detect.get_rna_type(), scene.primitiva.bl_rna):
        assert holder.properties[option.name].description == option.help
        assert (holder.properties[option.name].unit == "LENGTH") == (option.unit == "length")
        assert (holder.properties[option.name].unit == "ROTATION") == (option.unit == "angle")


def test_a_script_gets_its_objects_at_once_in_world_space(scan):
    scan.location, scan.scale = (0, 0, 5), (2, 2, 2)
    assert bpy.ops.primitiva.detect() == {"FINISHED"}
    model = result(scan)
    by_kind = {primitive.kind: primitive for primitive in model.primitives}
    assert sorted(primitive.kind for primitive in model.primitives) == ["cylinder", "plane"]
    assert by_kind["cylinder"].parameters["radius"] == pytest.approx(0.6, rel=0.01)
    assert by_kind["cylinder"].extent.origin == pytest.approx((8, 0, 5), abs=0.05)
    assert (model.labels >= 0).mean() > 0.95
    assert RUNNER.worker is None


def test_locks_reach_the_objects_and_the_root_is_aligned():
    cube = add_cube()
    cube.location, cube.rotation_euler = (5, 6, 7), (0.4, 0.7, 1.0)
    bpy.ops.primitiva.detect()
    opposite = next(one["members"] for one in result(cube).relations if one["kind"] == "parallel")
    bpy.ops.primitiva.detect(locks="{}-{}.distance=2.5".format(*opposite), align=True)
    model, root = result(cube), records.result_of(cube, bpy.context.scene)
    assert [one["value"] for one in model.dimensions if one["locked"]] == [2.5]
    for obj, primitive in zip(primitive_objects(root), model.primitives, strict=True):
        assert obj.matrix_world.translation[:] == pytest.approx(model.aligned(primitive.extent.origin), abs=1e-4)
        assert np.abs(obj.matrix_world.col[2]).max() == pytest.approx(1, abs=1e-6)


def test_a_cube_is_six_planes():
    cube = add_cube()
    bpy.ops.primitiva.detect()
    assert [primitive.kind for primitive in result(cube).primitives] == ["plane"] * 6


def test_options_arrive_as_they_were_typed_and_are_not_remembered(scan, calls):
    bpy.ops.primitiva.detect(tolerance=0.004, kinds={"plane", "cone"}, method="ransac", facet_angle=np.radians(20))
    bpy.ops.primitiva.detect()
    defaults = options.resolve(options.DETECT, {})
    typed = {"tolerance": 0.004, "kinds": ("plane", "cone"), "method": "ransac", "facet_angle": 20}
    assert calls == [defaults | typed, defaults]


def test_detection_runs_again_only_if_options_or_source_changed(scan, calls):
    scan.data.vertices[0].co.x = np.nan
    counts = []
    for seed, height in ((0, 0), (0, 0), (1, 0), (1, 1)):
        scan.location.z = height
        bpy.ops.primitiva.detect(seed=seed)
        counts.append(len(calls))
    assert counts == [1, 1, 2, 3]


def test_detecting_on_a_primitive_detects_in_its_scan(scene, scan):
    bpy.ops.primitiva.detect()
    bpy.context.view_layer.objects.active = primitive_objects(records.result_of(scan, scene))[0]
    bpy.ops.primitiva.detect(count=1)
    assert len(result(scan).primitives) == 1
    assert bpy.ops.primitiva.detect.poll()


def test_the_coloured_copy_serves_where_the_scan_is_gone(scene, scan):
    bpy.ops.primitiva.detect()
    first = records.result_of(scan, scene)
    bpy.data.objects.remove(scan)
    bpy.context.view_layer.objects.active = first
    bpy.ops.primitiva.detect()
    assert len(result(records.value(first, "copy")).primitives) == 2
    assert all(obj.hide_get() for obj in primitive_objects(first))


@pytest.mark.parametrize("name", ["table_scene_mug_stereo_textured.pcd", "room_scan1.pcd"])
def test_the_objects_of_a_real_scan_lie_on_their_primitives(data, scene, name):
    source = add_object(api.read(data / "scans" / name).points)
    bpy.ops.primitiva.detect()
    objects = primitive_objects(records.result_of(source, scene))
    assert len(objects) > 2
    for obj, primitive in zip(objects, result(source).primitives, strict=True):
        assert obj.data.polygons
        assert np.abs(distances(primitive, world_points(obj))).max() < 1e-4


def test_it_is_one_undo_step(scan):
    before = inventory()
    bpy.ops.ed.undo_push()
    bpy.ops.primitiva.detect("EXEC_DEFAULT", True)
    after = inventory()
    bpy.ops.ed.undo()
    assert inventory() == before != after
    bpy.ops.ed.redo()
    assert len(result(bpy.data.objects["Scan"]).primitives) == 2


def test_finding_nothing_is_a_result_with_a_reason():
    source = add_object(np.ones((100, 3)))
    assert bpy.ops.primitiva.detect() == {"FINISHED"}
    assert result(source).primitives == []
    assert result(source).warnings


def test_an_error_changes_nothing(scan):
    before = inventory()
    with pytest.raises(RuntimeError, match="kinds needs at least one"):
        bpy.ops.primitiva.detect(kinds=set())
    assert inventory() == before


def test_a_disabled_button_gives_its_reason():
    with pytest.raises(RuntimeError, match="Select a mesh or a point cloud"):
        bpy.ops.primitiva.detect()
    add_cube()
    bpy.ops.object.mode_set(mode="SCULPT")
    with pytest.raises(RuntimeError, match="Switch to Object Mode"):
        bpy.ops.primitiva.detect()


def test_changing_only_how_the_result_is_built_does_not_detect_again(scene, calls):
    cube = add_cube()
    bpy.ops.primitiva.detect()
    assert [group["kind"] for group in result(cube).groups] == ["box"]
    bpy.ops.primitiva.detect(groups=False, live_relations=False, regularize=True)
    assert not result(cube).groups
    assert result(cube).options["regularize"]
    assert not any(obj.constraints for obj in scene.objects)
    assert len(calls) == 1


def test_each_selected_object_gets_its_own_result(scene, scan):
    blank, cube = add_object(np.empty((0, 3))), add_cube()
    lamp = bpy.data.objects.new("Lamp", bpy.data.lights.new("Lamp", "POINT"))
    scene.collection.objects.link(lamp)
    for obj in (scan, blank, cube, lamp):
        obj.select_set(True)
    bpy.ops.primitiva.detect()
    assert [len(result(source).primitives) for source in (scan, cube)] == [2, 6]


def test_in_edit_mode_it_searches_the_selection(scan):
    scan.data.vertices.foreach_set("select", world_points(scan)[:, 0] > 3)
    bpy.ops.object.mode_set(mode="EDIT")
    with pytest.raises(RuntimeError, match="kinds needs at least one"):
        bpy.ops.primitiva.detect(kinds=set())
    assert scan.mode == "EDIT"
    bpy.ops.primitiva.detect()
    model = result(scan)
    assert [primitive.kind for primitive in model.primitives] == ["cylinder"]
    assert (model.labels[world_points(scan)[:, 0] > 3] == 0).mean() > 0.95
