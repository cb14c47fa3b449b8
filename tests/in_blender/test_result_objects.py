"""A result in the scene: its root, its labels and colours, and what becomes of an earlier one."""

import bpy
import numpy as np
import pytest
from specimens import add_cube, add_object, add_point_cloud, distances, inventory, make, one_of_each, world_points

from primitiva import Model, PrimitivaError, options
from primitiva.blender import arrays, labels, palette, records
from primitiva.blender.capture import capture_objects
from primitiva.blender.inputs import our_modifier, set_inputs
from primitiva.blender.results import build_result, primitive_objects, read_result

FAR = (500000.123, 5400000.456, 300)


def build_on(source, model):
    return build_result(model, source.name, capture_objects([source]), source)


def two_planes(face_labels):
    return Model([make("plane", id=0), make("plane", id=7)], np.array(face_labels, np.int32))


def dots_by_material(obj):
    instances = bpy.context.evaluated_depsgraph_get().object_instances
    clouds = (one.object.data for one in instances if one.is_instance and one.parent.original == obj)
    return {cloud.materials[0].name: len(cloud.points) for cloud in clouds if cloud.points}


def test_a_result_is_a_collection_under_one_root():
    model, capture = one_of_each()
    root = build_result(model, "Scan", capture)
    (collection,) = root.users_collection
    assert set(collection.objects) == {root, *root.children}
    names = ["Plane 0", "Cylinder 1", "Cone 2", "Sphere 3", "Torus 4", "Ellipsoid 5"]
    assert [obj.name for obj in primitive_objects(root)] == names
    assert (root.name, root.type, collection.name) == ("Scan Primitives", "EMPTY", "Scan Primitives")


@pytest.mark.parametrize("up", options.AXES)
def test_the_root_converts_units_and_up(up):
    model, capture = one_of_each(units=0.001, up=up)
    root = build_result(model, "Scan", capture)
    matrix = np.array(root.matrix_world)[:3, :3]
    np.testing.assert_allclose(matrix[:, "xyz".index(up[-1])], (0, 0, -0.001 if "-" in up else 0.001), atol=1e-9)
    assert np.linalg.det(matrix) > 0
    assert read_result(root).to_dict() == model.to_dict()


def test_far_data_stands_near_the_origin_and_keeps_every_digit(tmp_path):
    model, capture = one_of_each(FAR)
    build_result(model, "Scan", capture)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "far.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "far.blend"))
    root = bpy.data.objects["Scan Primitives"]
    for obj, primitive in zip(primitive_objects(root), model.primitives, strict=True):
        assert np.abs(world_points(obj)).max() < 10
        assert np.abs(distances(primitive, world_points(obj) + records.value(root, "origin"))).max() < 1e-5
    assert read_result(root).to_dict() == model.to_dict()


def test_a_result_lies_over_a_far_source():
    model, capture = one_of_each(FAR)
    source = add_object(capture.points - (500000, 5400000, 300))
    source.location = (500000, 5400000, 300)
    root = build_on(source, model)
    np.testing.assert_allclose(primitive_objects(root)[0].matrix_world.translation, np.add(FAR, (0, 1, 2)), atol=0.5)
    assert read_result(root).to_dict() == model.to_dict()


def test_a_newer_format_is_refused():
    root = build_result(one_of_each()[0], "Scan")
    root[records.KEY]["version"] += 1
    with pytest.raises(PrimitivaError, match="needs a newer Primitiva"):
        read_result(root)


@pytest.mark.parametrize("add", [add_object, add_point_cloud])
def test_a_cloud_is_labelled_and_shown_in_its_primitives_colours(add):
    model, capture = one_of_each()
    model.labels[:50] = -1
    source = add(capture.points)
    root = build_on(source, model)
    np.testing.assert_array_equal(arrays.positions(source.data), capture.points.astype(np.float32))
    np.testing.assert_array_equal(arrays.read_attribute(source.data, labels.LABEL), model.labels)
    colors = arrays.read_attribute(source.data, labels.COLOR)[:, :3]
    np.testing.assert_allclose(colors, palette.COLORS[model.labels], atol=1 / 255)
    assert not source.modifiers
    materials = [obj.active_material.name for obj in primitive_objects(root)]
    expected = dict(zip([*materials, "Primitiva Unassigned"], [150, *[200] * 5, 50], strict=True))
    assert dots_by_material(records.value(root, "copy")) == expected


def test_a_large_cloud_is_thinned_for_display_only(monkeypatch):
    monkeypatch.setattr(labels, "MOST_DOTS", 100)
    model, capture = one_of_each()
    root = build_on(add_object(capture.points), model)
    assert len(records.value(root, "copy").data.vertices) == 100
    np.testing.assert_array_equal(read_result(root).labels, model.labels)


def test_a_mesh_is_labelled_by_polygon_and_needs_no_copy():
    cube = add_cube()
    model = two_planes([0] * 4 + [1] * 6 + [-1] * 2)
    root = build_on(cube, model)
    assert arrays.read_attribute(cube.data, labels.LABEL).tolist() == [0, 0, 7, 7, 7, -1]
    assert cube.data.color_attributes.active_color.data[8].color[:] == pytest.approx(
        primitive_objects(root)[1].color[:], abs=0.01
    )
    assert records.value(root, "copy") is None
    np.testing.assert_array_equal(read_result(root).labels, model.labels)


def test_a_polygon_takes_the_label_of_most_of_its_triangles():
    pentagon = add_object([[0, 0, 0], [2, 0, 0], [3, 1, 0], [1, 2, 0], [-1, 1, 0]], [range(5)])
    build_on(pentagon, two_planes([1, 1, 0]))
    assert arrays.read_attribute(pentagon.data, labels.LABEL).tolist() == [7]


@pytest.mark.parametrize("reason", ["modifier", "shared data"])
def test_labels_go_on_a_copy_where_the_source_cannot_hold_them(reason):
    cube = add_cube()
    cube.modifiers.new("Array", "ARRAY") if reason == "modifier" else cube.copy()
    model = two_planes([0, 1] * (len(capture_objects([cube]).faces) // 2))
    root = build_on(cube, model)
    assert labels.LABEL not in cube.data.attributes
    np.testing.assert_allclose(world_points(records.value(root, "copy")), world_points(cube))
    np.testing.assert_array_equal(read_result(root).labels, model.labels)


def test_the_points_of_a_deleted_primitive_are_unassigned():
    model, capture = one_of_each()
    root = build_on(add_object(capture.points), model)
    bpy.data.objects.remove(primitive_objects(root)[0])
    np.testing.assert_array_equal(read_result(root).labels, model.labels - 1)


def test_a_new_result_replaces_an_untouched_one():
    model, capture = one_of_each()
    source = add_object(capture.points)
    build_on(source, model)
    before = inventory()
    build_on(source, model)
    assert inventory() == before


@pytest.mark.parametrize(
    "work",
    [
        lambda obj: set_inputs(our_modifier(obj), {"Radius": 1}),
        lambda obj: setattr(obj, "scale", (2, 1, 1)),
        lambda obj: setattr(obj, "active_material", bpy.data.materials.new("Steel")),
        lambda obj: obj.modifiers.new("Wall", "SOLIDIFY"),
        lambda obj: setattr(add_cube(), "parent", obj),
    ],
    ids=["input", "scale", "material", "modifier", "child"],
)
def test_a_result_that_was_worked_on_is_only_hidden(scene, work):
    model, capture = one_of_each()
    source = add_object(capture.points)
    cylinder = primitive_objects(build_on(source, model))[1]
    work(cylinder)
    root = build_on(source, model)
    assert cylinder.hide_get()
    assert records.result_of(source, scene) == root


def test_a_failure_while_building_leaves_the_scene_as_it_was():
    model, capture = one_of_each()
    source = add_object(capture.points)
    del model.primitives[-1].parameters["radii"]
    before = inventory()
    with pytest.raises(KeyError):
        build_on(source, model)
    assert inventory() == before
