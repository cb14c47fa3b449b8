"""The operators that correct primitives, and what a rerun keeps."""

import math

import bpy
import numpy as np
import pytest
from specimens import add_cube, add_object, inventory, make, points_on

from primitiva.blender import arrays, labels, records, roster
from primitiva.blender.choosing import chosen
from primitiva.blender.handles import handles_of, set_value, value_of
from primitiva.blender.inputs import our_modifier, set_inputs
from primitiva.blender.results import primitive_objects, read_result
from primitiva.blender.selection import selected_rows

ops = bpy.ops.primitiva
COUNT = 3000


@pytest.fixture
def scan():
    """A plane, two cylinders that are nearly parallel, and part of a sphere, each with as many points."""
    cos, sin = math.cos(0.05), math.sin(0.05)
    shapes = [
        make("plane", (0, 0, -2), np.eye(3)),
        make("cylinder", (3, 0, 0), np.eye(3)),
        make("cylinder", (5, 0, 0), [[cos, 0, -sin], [0, 1, 0], [sin, 0, cos]], scale=1.1),
        make("sphere", (0, 4, 0), partial=True),
    ]
    points = np.concatenate([points_on(shape, COUNT) for shape in shapes])
    source = add_object(points + np.random.default_rng(0).normal(0, 0.002, points.shape))
    ops.detect()
    return source


def root():
    return next(obj for obj in bpy.context.scene.objects if records.role_of(obj) == "root")


def found(*shapes):
    """The objects that have the points of the fixture's shapes."""
    places = read_result(root()).labels.reshape(-1, COUNT)
    return [primitive_objects(root())[np.bincount(places[shape] + 1).argmax() - 1] for shape in shapes]


def choose(*objects):
    for number, obj in enumerate(objects):
        ops.choose(name=obj.name, extend=number > 0)


def read(obj):
    return read_result(root()).primitives[primitive_objects(root()).index(obj)]


def kinds():
    return sorted(primitive.kind for primitive in read_result(root()).primitives)


def test_merging_and_splitting_are_one_undo_step_each(scan):
    before = kinds()
    choose(*found(1, 2))
    bpy.ops.ed.undo_push()
    ops.merge("EXEC_DEFAULT", True)
    assert len(kinds()) == 3
    ops.split("EXEC_DEFAULT", True)
    assert kinds() == before
    assert [read(obj).parameters["radius"] for obj in found(1, 2)] == pytest.approx([0.3, 0.33], abs=1e-3)
    bpy.ops.ed.undo()
    assert len(kinds()) == 3


def test_retype_and_extend_keep_the_object(scan):
    cylinder, sphere = found(1, 3)
    choose(cylinder)
    ops.retype(kind="plane")
    assert read(cylinder).kind == "plane"
    ops.retype()
    assert read(cylinder).parameters["radius"] == pytest.approx(0.3, abs=1e-3)
    choose(sphere)
    ops.extend()
    assert sphere.dimensions[:] == pytest.approx([1.4] * 3, abs=0.02)


def test_refit_takes_back_edits_but_for_locked_dimensions(scan):
    first, second = found(1, 2)
    for obj in (first, second):
        set_inputs(our_modifier(obj), {"Radius": 0.3125})
        obj.location.y += 0.5
    second.scale.x = 2  # no longer a cylinder
    choose(second, first)
    ops.lock_dimension(dimension="radius")
    ops.refit()
    assert read(first).parameters["radius"] == 0.3125
    assert read(second).parameters["radius"] == pytest.approx(0.33, abs=1e-3)
    assert [first.location.y, second.location.y] == pytest.approx([0, 0], abs=0.01)


def test_a_typed_size_is_locked_however_near_the_measured_one(scan):
    choose(*found(1))
    ops.lock_dimension(dimension="radius")
    typed = round(read(*found(1)).parameters["radius"] + 2e-6, 6)
    set_inputs(our_modifier(*found(1)), {"Radius": typed})
    ops.retype(kind="cylinder")
    assert read(*found(1)).parameters["radius"] == typed


def test_an_added_relation_holds_moves_nothing_else_and_can_be_removed(scan):
    first, second, sphere = found(1, 2, 3)
    before = read(sphere)
    choose(first, second)
    ops.relate(kind="equal_radius")
    ops.relate(kind="parallel")
    one, other = read(first).parameters, read(second).parameters
    assert one["radius"] == pytest.approx(other["radius"], rel=1e-9)
    assert abs(np.dot(one["axis"], other["axis"])) == pytest.approx(1, abs=1e-12)
    assert read(sphere) == before
    with pytest.raises(RuntimeError, match="contradicts"):
        ops.relate(kind="orthogonal")
    with pytest.raises(RuntimeError, match="is not a plane"):
        ops.relate(kind="coplanar")
    place = primitive_objects(root()).index(second)
    for _ in [one for one in read_result(root()).relations if place in one["members"]]:
        ops.unrelate()
    assert not [one for one in read_result(root()).relations if place in one["members"]]
    assert not second.constraints


def test_regularizing_rounds_what_was_measured_and_keeps_what_was_typed(scan):
    first, second = found(1, 2)
    set_inputs(our_modifier(second), {"Radius": 0.335})
    ops.regularize(round_to=0.1)
    assert [read(obj).parameters["radius"] for obj in (first, second)] == [0.3, 0.335]


def test_a_locked_distance_resizes_a_box_that_keeps_its_name():
    add_cube()
    ops.detect()
    roster.group_objects(root())[0].name = "Crate"
    opposite = next(one["members"] for one in read_result(root()).relations if one["kind"] == "parallel")
    members = [primitive_objects(root())[member] for member in opposite]
    choose(*members)
    assert bpy.context.selected_objects == [bpy.data.objects["Crate"]]
    assert set(chosen(root(), bpy.context.view_layer)) == set(members)
    ops.relate(kind="distance", distance=2.01)
    assert sorted(bpy.data.objects["Crate"].dimensions) == pytest.approx([2, 2, 2.01], abs=1e-5)


def test_a_rerun_keeps_objects_edits_locks_and_deletions(scan):
    plane, first, second, sphere = found(0, 1, 2, 3)
    plane.name, collection = "Table", root().users_collection
    set_inputs(our_modifier(first), {"Length": 5.0})
    ops.lock(name=second.name)
    choose(sphere)
    ops.delete()
    kept, before = [read(first).parameters, read(second).parameters], inventory()
    ops.detect(tolerance=0.02, seed=3)
    assert (inventory(), root().users_collection, found(0, 1, 2)) == (before, collection, [plane, first, second])
    assert [read(first).parameters, read(second).parameters] == kept
    assert (value_of(first, "Length"), read(plane).tolerance) == (5, pytest.approx(0.02))
    ops.detect(keep_edits=False)
    assert value_of(first, "Length") == pytest.approx(2, abs=0.05)
    assert "sphere" in kinds()
    assert bpy.context.scene.primitiva_detail.count == records.value(root(), "leaves") == 4


def test_a_duplicate_outlasts_corrections_and_reruns(scan):
    cylinder, sphere = found(1, 3)
    choose(cylinder)
    bpy.ops.object.duplicate()
    choose(sphere)
    ops.refit()
    ops.detect()
    assert kinds().count("cylinder") == 3


def test_edits_follow_a_scan_that_was_moved(scan):
    (cylinder,) = found(1)
    set_inputs(our_modifier(cylinder), {"Length": 5.0})
    before = cylinder.matrix_world.translation.copy()
    scan.location, scan.rotation_euler, scan.scale = (1, 2, 3), (0.3, 0.2, 0.1), (2, 2, 2)
    ops.detect()
    assert (found(1), len(kinds()), value_of(cylinder, "Length")) == ([cylinder], 4, pytest.approx(10))
    assert cylinder.matrix_world.translation[:] == pytest.approx((scan.matrix_world @ before)[:], abs=1e-4)


def test_a_rerun_in_a_selection_leaves_the_rest(scan):
    (plane,) = found(0)
    before = read(plane)
    choose(*found(1))
    ops.select_points()
    ops.detect(tolerance=0.02)
    assert (read(plane), len(kinds())) == (before, 4)
    assert read(*found(1)).tolerance == pytest.approx(0.02)


def test_blenders_own_delete_moves_nothing_and_is_remembered(scan):
    plane, cylinder = found(0, 1)
    before, number = read(cylinder), read(plane).id
    assert cylinder.constraints
    choose(plane)
    bpy.ops.object.delete()
    assert read(cylinder) == before
    ops.tidy()
    assert (read(cylinder), len(cylinder.constraints)) == (before, 0)
    assert number not in arrays.read_attribute(scan.data, labels.LABEL)
    choose(cylinder)
    ops.detect()
    assert "plane" not in kinds()


def test_deleting_a_box_deletes_its_hidden_sides():
    cube = add_cube()
    ops.detect()
    bpy.data.objects.remove(*roster.group_objects(root()))
    ops.tidy()
    assert set(bpy.data.objects) == {cube, root()}
    bpy.context.view_layer.objects.active = cube
    ops.detect()
    assert kinds() == ["plane"] * 6


def test_primitives_remember_their_points_in_a_reopened_file(scan, tmp_path):
    choose(*found(2))
    ops.lock_dimension(dimension="radius")
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "saved.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "saved.blend"))
    assert [one["locked"] for one in read_result(root()).dimensions] == [True]
    ops.retype(kind="cone")
    ops.select_points()
    bpy.ops.object.mode_set(mode="OBJECT")
    rows = selected_rows(bpy.data.objects["Scan"])
    assert (set(rows // COUNT), len(rows)) == ({2}, pytest.approx(COUNT, rel=0.02))


def test_disabled_buttons_give_their_reasons(scan):
    with pytest.raises(RuntimeError, match="Select a primitive"):
        ops.refit()
    choose(*found(0))
    with pytest.raises(RuntimeError, match="Select two or more"):
        ops.merge()
    bpy.data.objects.remove(scan)
    with pytest.raises(RuntimeError, match="no longer in the file"):
        ops.split()


def test_handles_lie_on_the_surface_and_set_its_inputs(scan):
    for obj in found(1, 3):
        set_value(obj, "Radius", 0.5)
        (handle,) = [one for one in handles_of(obj) if one.name == "Radius"]
        assert (handle.start + handle.stride * value_of(obj, "Radius")).length == pytest.approx(0.5)
        assert read(obj).parameters["radius"] == 0.5


def test_the_handle_of_a_shared_radius_sets_every_copy():
    shapes = [make("cylinder", (2 * place, 0, 0), np.eye(3)) for place in range(4)]
    points = np.concatenate([points_on(shape, COUNT) for shape in shapes])
    add_object(points + np.random.default_rng(0).normal(0, 0.002, points.shape))
    ops.detect()
    set_value(primitive_objects(root())[0], "Radius", 0.5)
    assert [one.parameters["radius"] for one in read_result(root()).primitives] == [0.5] * 4
