"""The Detail slider."""

from pathlib import Path

import bpy
import numpy as np
import pytest
from specimens import add_cube, add_object, inventory, one_of_each, world_points

import primitiva
from primitiva.blender import arrays, labels, palette, records
from primitiva.blender.capture import capture_objects
from primitiva.blender.inputs import our_modifier, set_inputs
from primitiva.blender.results import build_result, primitive_objects, read_result
from primitiva.detectors.detail.sampling import unbuilt_tree


@pytest.fixture
def shown():
    """A model of six primitives, its source, and its root."""
    model, capture = one_of_each(spacing=0.1)
    for primitive in model.primitives:
        primitive.support = 200
    model.tree, source = unbuilt_tree(model, capture.points, None), add_object(capture.points)
    return model, source, build_result(model, "Scan", capture_objects([source]), source)


def detail():
    return bpy.context.scene.primitiva_detail


def test_each_count_shows_its_level_in_objects_labels_and_colours(shown):
    model, source, root = shown
    for count in (3, 1, 5, 2, 6):
        detail().count = count
        result, wanted = read_result(root), model.at(count)
        assert result.primitives == wanted.primitives
        np.testing.assert_array_equal(result.labels, wanted.labels)
        ids = np.array([primitive.id for primitive in wanted.primitives])[wanted.labels]
        for obj in (source, records.value(root, "copy")):
            colors = arrays.read_attribute(obj.data, labels.COLOR)[:, :3]
            np.testing.assert_allclose(colors, palette.COLORS[ids], atol=0.005)


def test_the_slider_runs_from_one_to_all_and_leaves_nothing_behind(shown):
    before = inventory()
    detail().share = 0
    assert (detail().count, detail().share, len(primitive_objects(shown[2]))) == (1, 0, 1)
    detail().share = 1
    assert (detail().count, detail().share) == (6, 1)
    assert inventory() == before
    detail().count = 99
    assert detail().count == 6


def test_the_slider_works_in_a_reopened_file(shown, tmp_path):
    model, _, root = shown
    detail().count, name = 2, root.name
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "saved.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "saved.blend"))
    detail().count = 4
    result = read_result(bpy.data.objects[name])
    assert result.primitives == model.at(4).primitives
    np.testing.assert_array_equal(result.labels, model.at(4).labels)


def test_an_edited_primitive_is_hidden_and_not_deleted(shown):
    root = shown[2]
    cylinder, bpy.context.view_layer.objects.active = primitive_objects(root)[1:3]
    set_inputs(our_modifier(cylinder), {"Radius": 2.0})
    detail().count = 1
    assert (cylinder.name, cylinder.hide_get()) == ("Cylinder 1 Edited", True)
    assert len(read_result(root).primitives) == 1
    detail().count = 6  # though the object that was active has gone
    assert len(read_result(root).primitives) == 6


def test_a_result_detected_with_a_count_can_be_given_more_detail(scene):
    cube = add_cube()
    bpy.ops.primitiva.detect(count=2)
    assert len(set(arrays.read_attribute(cube.data, labels.LABEL))) == detail().count == 2
    detail().share = 1
    assert sorted(arrays.read_attribute(cube.data, labels.LABEL)) == list(range(6))
    bpy.ops.primitiva.detect()
    assert sum(records.role_of(obj) == "root" for obj in scene.objects) == 1


def test_merged_objects_stay_near_the_scan():
    capture = primitiva.read(Path(__file__).parents[2] / "examples" / "plate.ply")
    model = primitiva.detect(capture)
    seen = capture.points[model.labels >= 0]
    corners = np.vstack([world_points(obj) for obj in primitive_objects(build_result(model.at(12), "Plate"))])
    assert np.abs(np.ptp(corners, axis=0) - np.ptp(seen, axis=0)).max() < 0.15 * np.ptp(seen, axis=0).max()


def test_a_written_blend_file_has_the_slider(tmp_path):
    capture = capture_objects([add_cube()])
    primitiva.write(primitiva.detect(capture), tmp_path / "cube.blend", capture)
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "cube.blend"))
    root = bpy.context.view_layer.objects.active = bpy.data.objects["cube Primitives"]
    detail().count = 3
    assert len(read_result(root).primitives) == 3


def test_a_model_that_was_changed_gets_no_slider(shown):
    model = shown[0]
    del model.primitives[2]
    assert records.value(build_result(model, "Changed"), "leaves") is None
