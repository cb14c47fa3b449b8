"""Primitives become objects that lie on their points, and objects become primitives again."""

import math

import bmesh
import bpy
import numpy as np
import pytest
from mathutils import Matrix
from mathutils.bvhtree import BVHTree
from specimens import CURVED, KINDS, distances, evaluated, make, points_on, poses, rectangle, scanned, world_points

from primitiva import PrimitivaError, options
from primitiva.blender import arrays
from primitiva.blender.inputs import input_path, our_modifier, read_inputs, set_inputs
from primitiva.blender.results import build_result, primitive_objects, read_result
from primitiva.blender.surfaces import SURFACES

FACETS = 0.004  # how far a facet of these shapes is from the true surface, at most


def built(primitive):
    root = build_result(scanned([primitive])[0], "Scan")
    return root, primitive_objects(root)[0]


def assert_shows(obj, primitive, scale=1.0):
    """The object is on the surface, covers the extent, and goes no further."""
    corners, points = world_points(obj), points_on(primitive, 1000)
    assert np.abs(distances(primitive, corners)).max() < 3e-6 * scale
    tree = BVHTree.FromPolygons((corners / scale).tolist(), arrays.triangles(evaluated(obj).data).tolist())
    if len(primitive.extent.loops) == 1:
        assert max(tree.find_nearest(point)[3] for point in points / scale) < FACETS
    assert np.linalg.norm(corners[::7, None] - points, axis=2).min(axis=1).max() < 0.25 * scale


def area(obj):
    return sum(polygon.area for polygon in evaluated(obj).data.polygons)


def test_every_kind_has_an_object():
    assert {"plane", *SURFACES} == set(options.KINDS) == set(KINDS)


@pytest.mark.parametrize("partial", [False, True])
@pytest.mark.parametrize("kind", KINDS)
def test_objects_lie_on_their_points_in_twenty_poses(kind, partial):
    model, _ = scanned([make(kind, axes=axes, partial=partial) for axes in poses(20)])
    root = build_result(model, "Scan")
    for obj, primitive in zip(primitive_objects(root), model.primitives, strict=True):
        assert_shows(obj, primitive)
        np.testing.assert_allclose(np.array(obj.matrix_world)[:3, :3].T, primitive.extent.axes, atol=1e-6)
    assert read_result(root).to_dict() == model.to_dict()
    assert len(bpy.data.node_groups) == (kind != "plane")


@pytest.mark.parametrize("scale", [1e-5, 1e4])
@pytest.mark.parametrize("kind", KINDS)
def test_any_size_works(kind, scale):
    primitive = make(kind, scale=scale, partial=kind == "plane")
    root, obj = built(primitive)
    assert_shows(obj, primitive, scale)
    assert len(obj.data.vertices) == len(built(make(kind, partial=kind == "plane"))[1].data.vertices)
    assert read_result(root).primitives == [primitive]


@pytest.mark.parametrize("kind", CURVED)
def test_seams_are_closed(kind):
    mesh = bmesh.new()
    mesh.from_mesh(built(make(kind))[1].data)
    assert sum(edge.is_boundary for edge in mesh.edges) == (96 if kind in ("cylinder", "cone") else 0)


@pytest.mark.parametrize("hole", [None, False, True])
@pytest.mark.parametrize("kind", CURVED)
def test_holes_face_inwards(kind, hole):
    primitive = make(kind, (0, 0, 0), np.eye(3), hole=hole)
    polygons = built(primitive)[1].data.polygons
    ahead = np.array([polygon.center + 0.05 * polygon.normal for polygon in polygons])
    assert (np.sign(distances(primitive, ahead)) == (-1 if hole else 1)).all()


def test_a_plane_has_its_holes_islands_and_separate_pieces():
    plane = make("plane")
    plane.extent.loops = [
        rectangle((0, 4), (0, 4)),
        rectangle((1, 3), (1, 3))[::-1],
        rectangle((1.5, 2.5), (1.5, 2.5)),
        rectangle((5, 6), (0, 2)),
    ]
    _, obj = built(plane)
    assert area(obj) == pytest.approx(16 - 4 + 1 + 2)
    assert all(polygon.normal.z == pytest.approx(1) for polygon in obj.data.polygons)
    assert len(obj.data.polygons) == 4
    assert not obj.modifiers


@pytest.mark.parametrize("seed", range(20))
def test_ragged_outlines_keep_their_area(seed):
    random = np.random.default_rng(seed)

    def star(center, radius, count):
        turns = np.arange(count) * math.tau / count
        return center + radius * random.uniform(0.7, 1, (count, 1)) * np.column_stack([np.cos(turns), np.sin(turns)])

    holes = [star((u, v), 0.45, random.integers(3, 12))[::-1] for u in range(-2, 3) for v in range(-2, 3)]
    loops = [np.round(loop, 2) for loop in (star((0, 0), 6, 80), *holes)]  # rounding lines corners up
    plane = make("plane")
    plane.extent.loops = [loop.tolist() for loop in loops]
    true_area = sum(loop[:, 0] @ np.roll(loop[:, 1], -1) - loop[:, 1] @ np.roll(loop[:, 0], -1) for loop in loops) / 2
    _, obj = built(plane)
    assert area(obj) == pytest.approx(true_area, rel=1e-5)
    assert not obj.data.validate()


def test_an_input_changes_the_mesh_and_only_its_own_parameter():
    cylinder = make("cylinder", partial=True)
    root, obj = built(cylinder)
    set_inputs(our_modifier(obj), {"Radius": 1})
    (edited,) = read_result(root).primitives
    assert edited.parameters == cylinder.parameters | {"radius": 1.0}
    assert (edited.extent.origin, edited.extent.axes) == (cylinder.extent.origin, cylinder.extent.axes)
    assert_shows(obj, edited)


@pytest.mark.parametrize("kind", CURVED)
def test_every_input_is_read_back(kind):
    root, obj = built(make(kind, partial=True))
    modifier = our_modifier(obj)
    for name, value in read_inputs(modifier).items():
        if isinstance(value, float):
            set_inputs(modifier, {name: 0.8 * value})
            assert_shows(obj, read_result(root).primitives[0])
    set_inputs(modifier, {"Hole": True})
    assert read_result(root).primitives[0].hole is True


@pytest.mark.parametrize("scale", [(1, 1, 1), (0.5, 0.5, 0.5), (-0.5, 0.5, 0.5), (0.5, 0.5, -0.5)])
@pytest.mark.parametrize("kind", KINDS)
def test_the_transform_is_read_back(kind, scale):
    root, obj = built(make(kind, partial=kind != "plane"))
    obj.location, obj.rotation_euler, obj.scale = (1, -1, 0.5), (0.2, 0.4, -2), scale
    (edited,) = read_result(root).primitives
    assert_shows(obj, edited)
    assert np.linalg.det(edited.extent.axes) == pytest.approx(1)
    (a, b, c, *_) = np.array(edited.extent.loops[0])
    assert np.linalg.det([b - a, c - b]) > 0


def test_moving_along_one_axis_keeps_the_other_digits():
    sphere = make("sphere")
    root, obj = built(sphere)
    obj.location.x = 2
    assert read_result(root).primitives[0].parameters == {"center": [2, 0.2, 0.3], "radius": 0.7}


def test_scale_along_the_axis_changes_the_length_only():
    root, obj = built(make("cylinder"))
    obj.scale.z = 3
    (edited,) = read_result(root).primitives
    assert edited.parameters["radius"] == 0.3
    np.testing.assert_allclose(edited.extent.bounds[1], (-3, 3), rtol=1e-6)


def test_an_ellipsoid_takes_any_scale():
    root, obj = built(make("ellipsoid", partial=True))
    obj.scale = (0.5, -1, 2)
    (edited,) = read_result(root).primitives
    assert edited.parameters["radii"] == pytest.approx([0.25, 0.7, 0.6])
    assert edited.parameters["axes"] == edited.extent.axes
    assert_shows(obj, edited)


@pytest.mark.parametrize(("kind", "scale"), [("cylinder", (2, 1, 1)), ("sphere", (1, 1, 2)), ("torus", (0, 0, 0))])
def test_uneven_scale_is_named(kind, scale):
    root, obj = built(make(kind))
    obj.scale = scale
    with pytest.raises(PrimitivaError, match=f"{obj.name} is scaled unevenly"):
        read_result(root)


@pytest.mark.parametrize(("bottom", "kind"), [(0.75, "cone"), (0.5, "cylinder"), (0.0, "cone")])
def test_a_cone_can_be_turned_round_straightened_or_pointed(bottom, kind):
    root, obj = built(make("cone", partial=True))
    set_inputs(our_modifier(obj), {"Radius Bottom": bottom, "Radius Top": 0.5})
    (edited,) = read_result(root).primitives
    assert edited.kind == kind
    assert edited.extent.axes[2] == edited.parameters["axis"]
    assert_shows(obj, edited)


def test_a_plane_is_edited_in_edit_mode():
    plane = make("plane", partial=True)
    root, obj = built(plane)
    bpy.context.view_layer.objects.active = obj
    bpy.ops.object.mode_set(mode="EDIT")
    next(iter(bmesh.from_edit_mesh(obj.data).verts)).co.x = -2
    with pytest.raises(PrimitivaError, match="is in Edit Mode"):
        read_result(root)
    bpy.ops.object.mode_set(mode="OBJECT")
    (edited,) = read_result(root).primitives
    assert edited.parameters == plane.parameters
    assert edited.extent.loops[0][0] == pytest.approx([-2, -0.6])
    assert len(edited.extent.loops) == 2


def test_a_plane_follows_a_mesh_that_is_tilted_and_lifted():
    root, obj = built(make("plane"))
    obj.data.transform(Matrix.Translation((0, 0, 0.5)) @ Matrix.Rotation(0.3, 4, "X"))
    assert_shows(obj, read_result(root).primitives[0])


def test_a_driver_and_a_constraint_are_read_back(scene):
    root, obj = built(make("cylinder"))
    obj.driver_add(input_path(our_modifier(obj), "Radius")).driver.expression = "0.25 * 2"
    limit = obj.constraints.new("LIMIT_LOCATION")
    limit.use_min_z, limit.min_z = True, 1
    (edited,) = read_result(root).primitives
    assert (edited.parameters["radius"], edited.parameters["point"][2]) == pytest.approx((0.5, 1))


def test_converting_to_a_mesh_detaches_a_primitive():
    root, obj = built(make("torus"))
    obj.select_set(True)
    bpy.context.view_layer.objects.active = obj
    bpy.ops.object.convert(target="MESH")
    assert read_result(root).primitives == []
    assert area(obj) == pytest.approx(math.tau**2 * 0.9 * 0.2, rel=0.01)


def stored_radius(obj):
    return np.linalg.norm(arrays.positions(obj.data)[:, :2], axis=1).max()


def test_the_stored_mesh_follows_edits():
    _, obj = built(make("cylinder"))
    assert stored_radius(obj) == pytest.approx(0.3)
    set_inputs(our_modifier(obj), {"Radius": 2.0})
    bpy.context.view_layer.update()
    assert stored_radius(obj) == pytest.approx(2)


def test_a_linked_duplicate_gets_a_stored_mesh_and_an_id_of_its_own(scene):
    root, obj = built(make("cylinder"))
    twin = obj.copy()
    scene.collection.objects.link(twin)
    set_inputs(our_modifier(twin), {"Radius": 2.0})
    assert [(one.id, one.parameters["radius"]) for one in read_result(root).primitives] == [(0, 0.3), (1, 2.0)]
    assert (stored_radius(obj), stored_radius(twin)) == pytest.approx((0.3, 2))


def test_the_stored_mesh_is_fresh_in_a_saved_file(scene, tmp_path):
    _, obj = built(make("cylinder"))
    name = obj.name
    obj.driver_add(input_path(our_modifier(obj), "Radius")).driver.expression = "frame"
    scene.frame_set(3)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "saved.blend"), copy=True)
    with bpy.data.libraries.load(str(tmp_path / "saved.blend")) as (_, loaded):
        loaded.objects = [name]
    assert stored_radius(loaded.objects[0]) == pytest.approx(3)
