"""Objects become arrays in world space, with their modifiers and instances."""

import bpy
import numpy as np
import pytest
from specimens import add_cube, add_object, add_point_cloud

from primitiva import PrimitivaError
from primitiva.blender import arrays
from primitiva.blender.capture import capture_objects, keeps_topology
from primitiva.blender.nodes import shared_group

POINTS = np.array([[0, 0, 0], [4, 0, 0], [0, 8, 0], [0, 0, 12.0]])


def volume(capture):
    return np.linalg.det(capture.points[capture.faces]).sum() / 6


@pytest.mark.parametrize("add", [add_object, add_point_cloud])
def test_a_cloud_keeps_its_order_and_its_normals_turn_with_it(add):
    obj = add(POINTS)
    arrays.write_attribute(obj.data, "normal", "FLOAT_VECTOR", "POINT", [[1, 1, 0]] * 4)
    obj.location, obj.scale = (1, 2, 3), (2, 1, 1)
    capture = capture_objects([obj])
    assert capture.faces is None
    assert capture.points.dtype == np.float64
    np.testing.assert_array_equal(capture.points, POINTS * (2, 1, 1) + (1, 2, 3))
    np.testing.assert_allclose(capture.normals, [np.array([1, 2, 0]) / 5**0.5] * 4)


def test_rows_that_are_not_finite_keep_their_place():
    obj = add_object([*POINTS, [np.nan] * 3, [np.inf, 0, 0]])
    obj.rotation_euler.z = 1
    assert np.isfinite(capture_objects([obj]).points).all(axis=1).tolist() == [True] * 4 + [False] * 2


def test_triangles_know_their_polygons():
    capture = capture_objects([add_cube()])
    assert capture.polygons.tolist() == np.repeat(range(6), 2).tolist()
    assert volume(capture) == pytest.approx(8)


def test_a_mirrored_parent_does_not_turn_a_mesh_inside_out():
    cube = add_cube()
    cube.parent = add_object([], name="Parent")
    cube.parent.scale, cube.parent.rotation_euler = (2, 1, -1), (0.3, 0.2, 0.1)
    assert volume(capture_objects([cube])) == pytest.approx(16)


@pytest.mark.parametrize(("kind", "keeps", "triangles"), [("ARRAY", False, 24), ("SIMPLE_DEFORM", True, 12)])
def test_modifiers_count(kind, keeps, triangles):
    cube = add_cube()
    before = capture_objects([cube])
    cube.modifiers.new("Modifier", kind)
    after = capture_objects([cube])
    assert not np.array_equal(before.points, after.points)
    assert (keeps_topology(cube), len(after.faces)) == (keeps, triangles)


@pytest.mark.parametrize("hidden", [False, True])
def test_node_instances_count(hidden):
    def cubes(graph, given):
        return graph.wire(
            "GeometryNodeInstanceOnPoints", {0: given["Geometry"], "Instance": graph.wire("GeometryNodeMeshCube")}
        )

    obj = add_object(POINTS)
    obj.modifiers.new("Cubes", "NODES").node_group = shared_group("cubes", [], cubes)
    obj.hide_set(hidden)
    capture = capture_objects([obj])
    assert volume(capture) == pytest.approx(4)
    assert capture.polygons.tolist() == np.repeat(range(24), 2).tolist()
    assert obj.hide_get() == hidden


def test_an_instanced_collection_counts_and_other_objects_do_not(scene):
    collection = bpy.data.collections.new("Parts")
    collection.objects.link(add_cube())
    empty = bpy.data.objects.new("Instance", None)
    empty.instance_type, empty.instance_collection, empty.location = "COLLECTION", collection, (10, 0, 0)
    scene.collection.objects.link(empty)
    np.testing.assert_array_equal(capture_objects([empty]).points.mean(axis=0), (10, 0, 0))


def test_a_scan_beside_a_small_mesh_is_still_a_cloud():
    capture = capture_objects([add_cube(), add_object(np.random.default_rng(0).random((100, 3)))])
    assert (len(capture.points), capture.faces) == (108, None)


@pytest.mark.parametrize(("system", "units"), [("METRIC", 0.001), ("NONE", None)])
def test_the_scene_gives_the_units(scene, system, units):
    scene.unit_settings.system, scene.unit_settings.scale_length = system, 0.001
    capture = capture_objects([add_cube()])
    assert (capture.units, capture.up) == (units, "z")


def test_an_empty_mesh_is_refused():
    with pytest.raises(PrimitivaError, match="any points"):
        capture_objects([add_object([])])
