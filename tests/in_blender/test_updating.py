"""Changing a result in place."""

from dataclasses import replace

import bpy
import numpy as np
import pytest
from specimens import add_cube, add_object, inventory, make, one_of_each

from primitiva.blender import arrays, labels, records, roster
from primitiva.blender.capture import capture_objects
from primitiva.blender.inputs import our_modifier, read_inputs, set_inputs
from primitiva.blender.results import build_result, primitive_objects, read_result
from primitiva.blender.updating import update_result, updating_result
from primitiva.progress import FINISHING


@pytest.fixture
def root():
    model, capture = one_of_each(spacing=0.1)
    source = add_object(capture.points)
    return build_result(model, "Scan", capture_objects([source]), source)


def changed(model):
    """The plane is a cone, the cylinder another one, the cone a plane; the sphere is gone, and a torus is new."""
    primitives = [make(kind, id=number) for number, kind in enumerate(("cone", "cylinder", "plane"))]
    primitives += [make("torus", id=9), replace(model.primitives[4], support=7), model.primitives[5]]
    return replace(model, primitives=primitives, labels=model.labels[::-1].copy())


def test_the_result_reads_back_as_the_model_in_the_same_objects(root):
    before, model = primitive_objects(root), changed(read_result(root))
    objects = update_result(root, model)
    result = read_result(root)
    assert result.primitives == model.primitives
    np.testing.assert_array_equal(result.labels, model.labels)
    assert [objects[number] for number in (0, 1, 2, 4, 5)] == [*before[:3], *before[4:]]
    assert [obj.name for obj in primitive_objects(root)][:4] == ["Cone 0", "Cylinder 1", "Plane 2", "Torus 9"]
    assert all(len(obj.data.polygons) for obj in objects.values())
    assert set(arrays.read_attribute(records.value(root, "copy").data, labels.LABEL)) == objects.keys()


def test_a_changed_primitive_keeps_what_the_user_gave_it(root):
    plane, cylinder, _, sphere, *_ = primitive_objects(root)
    cylinder.name, cylinder.active_material = "Shaft", bpy.data.materials.new("Steel")
    set_inputs(our_modifier(cylinder), {"Segments": 7})
    plane.modifiers.new("Thick", "SOLIDIFY")
    children = [add_cube(), add_cube()]
    children[0].parent, children[1].parent = cylinder, sphere
    bpy.context.view_layer.update()
    places = [np.array(child.matrix_world) for child in children]
    update_result(root, changed(read_result(root)))
    assert (cylinder.name, cylinder.active_material.name) == ("Shaft", "Steel")
    assert read_inputs(our_modifier(cylinder))["Segments"] == 7
    assert [modifier.type for modifier in plane.modifiers] == ["NODES", "SOLIDIFY"]
    assert [child.parent for child in children] == [cylinder, root]
    np.testing.assert_allclose([child.matrix_world for child in children], places, atol=1e-5)


def test_an_edit_stays_on_its_object(root):
    cylinder = primitive_objects(root)[1]
    cylinder.scale = (2, 2, 2)
    model = read_result(root)
    update_result(root, model)
    assert (read_result(root).primitives, cylinder.scale.x) == (model.primitives, 2)


@pytest.mark.parametrize("is_late", [False, True])
def test_cancelling_leaves_all_or_nothing(root, is_late):
    old, before = read_result(root), inventory()
    steps = updating_result(root, changed(old))
    assert FINISHING in steps if is_late else next(steps) is None
    steps.close()
    assert read_result(root).primitives == (changed(old) if is_late else old).primitives
    assert (inventory() == before) != is_late


def test_a_box_lasts_is_rebuilt_or_goes_with_its_members():
    cube = add_cube()
    bpy.ops.primitiva.detect()
    root = records.result_of(cube, bpy.context.scene)
    (box,), found = roster.group_objects(root), read_result(root)
    box.name, box.scale = "Crate", (1, 2, 3)
    stretched = read_result(root)
    update_result(root, stretched)
    assert (roster.group_objects(root), read_result(root).to_dict()) == ([box], stretched.to_dict())
    update_result(root, found)
    assert [obj.name for obj in roster.group_objects(root)] == ["Crate"]
    assert read_result(root).to_dict() == found.to_dict()
    update_result(root, replace(stretched, groups=[]))
    assert (roster.group_objects(root), read_result(root).primitives) == ([], stretched.primitives)
    assert all(obj.visible_get() for obj in primitive_objects(root))
