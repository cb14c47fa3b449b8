"""Groups as parents, and relations as constraints and drivers."""

import subprocess
import sys
from dataclasses import replace
from functools import cache

import assembled
import bpy
import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from specimens import add_object, distances, inventory, world_points

import primitiva
from primitiva.blender import arrays, records
from primitiva.blender.capture import capture_objects
from primitiva.blender.detail import show_level
from primitiva.blender.groups.boxes import INFERRED
from primitiva.blender.inputs import our_modifier, set_inputs
from primitiva.blender.relations import wiring
from primitiva.blender.relations.listing import relations_of
from primitiva.blender.results import build_result, primitive_objects, read_result
from primitiva.blender.roster import group_objects

TURN = Rotation.from_euler("xyz", (0.3, -0.5, 0.9))
WITHOUT_EXTENSION = """
import sys, bpy
bpy.ops.wm.open_mainfile(filepath=sys.argv[1], use_scripts=False)
main, pattern = bpy.data.objects["Plane 0"], bpy.data.objects["Circular Pattern 1"]
main.rotation_euler.x += 0.5
pattern["Diameter"] = 0.25
pattern.update_tag()
graph = bpy.context.evaluated_depsgraph_get()
for hole in (obj.evaluated_get(graph) for obj in pattern.children if obj.type == "MESH"):
    print(hole.data.vertices[0].co.xy.length, abs(hole.matrix_world.col[2].dot(main.matrix_world.col[2])))
"""


@cache
def found(name):
    rng = np.random.default_rng(0)
    points = TURN.apply(assembled.noisy(rng, getattr(assembled, name)(rng))) + (3, 2, 1)
    return primitiva.detect(points), points


def built(name, **changes):
    model = replace(found(name)[0], **changes)
    root = build_result(model, "Scan")
    return model, root, primitive_objects(root), group_objects(root)


def poses(objects):
    bpy.context.view_layer.update()
    return np.array([obj.matrix_world for obj in objects])


def broken(root):
    return {relation["kind"] for relation in read_result(root).relations if relation.get("broken")}


def assert_shown_as_read(root):
    for obj, primitive in zip(primitive_objects(root), read_result(root).primitives, strict=True):
        assert np.abs(distances(primitive, world_points(obj))).max() < 1e-5


@pytest.mark.parametrize("name", ["flange", "cartons", "pipe"])
def test_groups_are_parents_and_making_them_moves_nothing(name, capfd):
    model, root, objects, groups = built(name, units=0.001, up="y")
    for obj, group in zip(groups, model.groups, strict=True):
        assert {objects[member].parent for member in group["members"]} == {obj}
    flat = build_result(replace(model, groups=[], relations=[]), "Flat")
    root.location = flat.location = (0.01, 0.02, 0)
    np.testing.assert_allclose(poses(objects), poses(primitive_objects(flat)), rtol=0, atol=1e-8)
    assert read_result(root).to_dict() == model.to_dict()
    assert "cycle" not in "".join(capfd.readouterr())


def test_what_is_parallel_or_coaxial_turns_with_the_main_plane():
    _, root, objects, _ = built("flange")
    before = poses(objects)
    objects[0].rotation_euler.x += 0.4
    changes = poses(objects) @ np.linalg.inv(before)
    np.testing.assert_allclose(changes, [changes[0]] * len(objects), atol=1e-5)
    assert not broken(root)
    assert_shown_as_read(root)


def test_moving_or_scaling_the_main_plane_leaves_what_is_parallel():
    model, root, objects, _ = built("flange")
    objects[0].location.z += 0.3
    objects[0].scale = (2, 3, 1)
    assert read_result(root).primitives[1:] == model.primitives[1:]
    assert_shown_as_read(root)


def test_moving_a_group_moves_its_members_once():
    model, root, objects, (disc, _) = built("flange")
    before = poses(objects)
    disc.location.x += 1
    for member in model.groups[0]["members"]:
        np.testing.assert_allclose((poses(objects) - before)[member, :3, 3], (1, 0, 0), atol=1e-5)
    assert read_result(root).groups[0]["center"] == pytest.approx(
        np.add(model.groups[0]["center"], (1, 0, 0)), abs=0.01
    )


def test_a_diameter_drives_every_hole_and_they_share_a_mesh():
    model, root, objects, (_, pattern) = built("flange")
    holes = model.groups[1]["members"]
    pattern["Diameter"] = 0.2
    pattern.update_tag()
    edited = read_result(root)
    assert [edited.primitives[hole].parameters["radius"] for hole in holes] == pytest.approx([0.1] * 6)
    assert edited.groups[1]["radius"] == pytest.approx(0.1)
    assert len({objects[hole].data for hole in holes}) == 1
    assert np.hypot(*arrays.positions(objects[holes[0]].data)[0, :2]) == pytest.approx(0.1)
    assert not broken(root)


def test_one_hole_can_be_parted_from_its_pattern():
    model, root, objects, _ = built("flange")
    first, *others = model.groups[1]["members"]
    set_inputs(our_modifier(objects[first]), {"Radius": 0.12})
    edited = read_result(root).primitives
    assert edited[first].parameters["radius"] == pytest.approx(0.12)
    assert all(edited[hole] == model.primitives[hole] and objects[hole].data != objects[first].data for hole in others)
    assert broken(root) == {"equal_radius"}


def test_caps_stay_on_their_cylinder():
    model, root, objects, _ = built("flange")
    set_inputs(our_modifier(objects[model.groups[0]["members"][0]]), {"Length": 0.5})
    assert read_result(root).groups[0]["size"][2] == pytest.approx(0.5, abs=0.005)
    assert np.linalg.norm(np.diff(poses(objects[:2])[:, :3, 3] @ TURN.apply((0, 0, 1)))) == pytest.approx(
        0.5, abs=0.005
    )


def test_relations_work_without_the_extension_and_with_scripts_off(tmp_path):
    built("flange")
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "flange.blend"))
    printed = subprocess.check_output([sys.executable, "-c", WITHOUT_EXTENSION, tmp_path / "flange.blend"], text=True)
    rows = [line.split() for line in printed.splitlines() if line.startswith("0.")]
    np.testing.assert_allclose(np.array(rows, float), [(0.125, 1)] * 6, atol=1e-4)


def test_unwiring_and_wiring_keep_an_edit_where_it_is():
    _, root, objects, _ = built("flange")
    objects[0].rotation_euler.x += 0.4
    turned = poses(objects)
    wiring.unwire(root)
    assert not any(obj.constraints for obj in bpy.data.objects)
    np.testing.assert_allclose(poses(objects), turned, atol=1e-5)
    wiring.wire(root)
    np.testing.assert_allclose(poses(objects), turned, atol=1e-5)


@pytest.mark.parametrize("in_edit_mode", [False, True])
def test_a_box_is_one_object_and_its_planes_are_read_from_it(in_edit_mode):
    model, root, objects, (box, _) = built("cartons")
    before = model.groups[0]
    assert {obj for obj in bpy.context.visible_objects if obj.data} == set(group_objects(root))
    assert arrays.read_attribute(box.data, INFERRED).sum() == 3
    assert box.dimensions[:] == pytest.approx(before["size"])
    if in_edit_mode:
        for vertex in box.data.vertices:
            vertex.co.z *= 2
    else:
        box.scale.z = 2
    edited = read_result(root)
    assert edited.groups[0]["size"] == pytest.approx(np.multiply(before["size"], (1, 1, 2)), rel=1e-5)
    for member in before["members"]:
        assert np.sort(np.abs(distances(edited.primitives[member], world_points(box))))[3] < 0.002
    assert objects[0].hide_render


def pipe_points(obj):
    graph = bpy.context.evaluated_depsgraph_get()
    shown = (one for one in graph.object_instances if one.is_instance and one.parent.original == obj)
    points = next(arrays.positions(one.object.data) for one in shown if one.object.type == "MESH")
    return points @ poses([obj])[0, :3, :3].T + obj.matrix_world.translation


@pytest.mark.parametrize("is_edited", [False, True])
def test_a_pipe_is_a_curve_whose_surface_is_that_of_its_members(is_edited):
    _, root, _, (pipe,) = built("pipe")
    if is_edited:
        _, corner, end = pipe.data.splines[0].points
        corner.radius, end.co.x, end.co.z = 0.25, end.co.x + 0.3, 0.4
        set_inputs(our_modifier(pipe), {"Radius": 0.05})
    edited = read_result(root)
    assert edited.groups[0]["radius"] == pytest.approx(0.05 if is_edited else 0.1, abs=0.001)
    away = np.abs([distances(primitive, pipe_points(pipe)) for primitive in edited.primitives])
    assert away.min(axis=0).max() < 0.003
    assert (away < 0.003).sum(axis=1).min() >= 96


@pytest.mark.parametrize("name", ["flange", "cartons", "pipe"])
def test_groups_and_relations_come_back_with_the_detail(name):
    model, root, _, _ = built(name)
    before = inventory()["objects"]
    for count in (len(model.primitives) - 1, 1):
        show_level(root, count)
        assert read_result(root).groups == model.at(count).groups
        assert_shown_as_read(root)
    show_level(root, 99)
    assert inventory()["objects"] == before
    assert read_result(root).to_dict() == model.to_dict()


@pytest.mark.parametrize("name", ["flange", "cartons", "pipe"])
def test_a_result_with_groups_is_replaced_unless_one_was_edited(name):
    model, points = found(name)
    source = add_object(points)
    build_result(model, "Scan", capture_objects([source]), source)
    before = inventory()
    group = group_objects(build_result(model, "Scan", capture_objects([source]), source))[0]
    assert inventory() == before
    group.location.x += 1
    build_result(model, "Scan", capture_objects([source]), source)
    assert group.hide_get()


def test_a_file_from_before_groups_stays_flat():
    model, root, _, _ = built("flange", groups=[], relations=[])
    records.update(root, members=None)
    show_level(root, 2)
    show_level(root, 99)
    assert read_result(root).to_dict() == model.to_dict()


def test_a_broken_relation_is_listed_and_an_edited_dimension_is_read():
    model = primitiva.detect(found("flange")[1], regularize=True)
    root = build_result(model, "Scan")
    objects, hole = primitive_objects(root), model.groups[1]["members"][1]
    assert read_result(root).to_dict() == model.to_dict()
    set_inputs(our_modifier(objects[hole]), {"Radius": 0.12})
    listed = {one.kind: one.is_broken for one in relations_of(objects[hole], root, 10)}
    assert (listed["parallel"], listed["equal_radius"]) == (False, True)
    changed = [one for one in read_result(root).dimensions if one not in model.dimensions]
    assert [(one["members"], one["value"]) for one in changed] == [([hole], pytest.approx(0.12))]
