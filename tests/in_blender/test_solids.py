"""Solids in the scene: the operator, the objects, the Boolean stack, and the files."""

import sys

import bmesh
import bpy
import ezdxf
import numpy as np
import pytest
import trimesh
from specimens import add_cube, add_object, inventory, world_points

import primitiva
from benchmarks.step_files import read_step
from primitiva.blender import arrays, records
from primitiva.blender.capture import capture_objects
from primitiva.blender.inputs import our_modifier, set_inputs
from primitiva.blender.results import build_result, primitive_objects
from primitiva.blender.solids import exporting, roots
from primitiva.blender.solids.build import build_solid
from primitiva.progress import silent
from tests.solids.bodies import solid_of
from tests.solids.parts import PARTS

FAR = (500000.123, 5400000.456, 300)


def add_part(name):
    return add_object(PARTS[name]().points, PARTS[name]().triangles.tolist(), name)


def made(source, part="mesh"):
    return roots.parts(roots.solid_of(source, bpy.context.scene), part)


def volume(obj):
    """Of what the object shows, which must be closed."""
    mesh = bmesh.new()
    mesh.from_object(obj, bpy.context.evaluated_depsgraph_get())
    assert all(edge.is_manifold for edge in mesh.edges)
    return mesh.calc_volume(signed=True)


def bounds(points):
    return np.percentile(points, [0, 100], axis=0)


def test_a_cube_gives_six_quads_with_sharp_edges_and_its_wireframe():
    cube = add_cube()
    cube.location, cube.scale = (1, 2, 3), (1, 2, -3)
    assert bpy.ops.primitiva.solid() == {"FINISHED"}
    (mesh,), (edges,), (junctions,) = (made(cube, part) for part in ("mesh", "edges", "junctions"))
    assert [len(polygon.vertices) for polygon in mesh.data.polygons] == [4] * 6
    assert arrays.read_attribute(mesh.data, "sharp_edge").all()
    assert (len(edges.data.splines), len(junctions.data.vertices)) == (12, 8)
    assert bounds(world_points(mesh)) == pytest.approx(bounds(world_points(cube)), abs=1e-5)
    assert volume(mesh) == pytest.approx(48)


def test_inferred_and_free_form_faces_are_marked():
    box = trimesh.creation.box()
    solid = primitiva.solid(box.vertices, box.faces)
    solid.faces[0].inferred, solid.faces[1].kind = True, "free_form"
    (mesh,) = roots.parts(build_solid(solid, "Box"), "mesh")
    for face, mark, look in [(0, "primitiva_inferred", "Inferred"), (1, "primitiva_free_form", "Free-Form")]:
        (marked,) = np.flatnonzero(arrays.read_attribute(mesh.data, mark))
        assert solid.face_of[marked] == face
        assert look in mesh.data.materials[mesh.data.polygons[marked].material_index].name


@pytest.mark.parametrize("name", ["countersunk_plate", "elbow"])
def test_the_boolean_stack_gives_the_part(name):
    root = build_solid(solid_of(name), name)
    (stack,), (mesh,) = roots.parts(root, "history"), roots.parts(root, "mesh")
    assert volume(stack) == pytest.approx(PARTS[name]().volume, 0.002)
    assert bounds(world_points(stack)) == pytest.approx(bounds(world_points(mesh)), abs=0.1)


def test_a_step_and_its_sketch_can_be_edited_without_the_extension(tmp_path):
    path = str(tmp_path / "tube.blend")
    exporting.write(solid_of("tube"), None, path, "Tube", silent)
    primitiva.unregister()
    bpy.ops.wm.open_mainfile(filepath=path)
    stack, step = bpy.data.objects["Tube History"], bpy.data.objects["Tube 01 Extrude Add"]
    set_inputs(our_modifier(step), {"Depth": 100})
    assert volume(stack) == pytest.approx(2 * PARTS["tube"]().volume, 0.002)
    splines = step.children[0].data.splines
    splines.remove(min(splines, key=lambda spline: spline.calc_length()))
    assert volume(stack) == pytest.approx(np.pi * 15**2 * 100, 0.002)


def test_the_history_is_shown_in_place_of_the_mesh_and_back():
    cube = add_cube()
    assert not bpy.ops.primitiva.solid_history.poll()
    bpy.ops.primitiva.solid()
    (mesh,), (stack,) = made(cube), made(cube, "history")
    for shown, hidden in [(stack, mesh), (mesh, stack)]:
        bpy.ops.primitiva.solid_history()
        assert (shown.visible_get(), hidden.visible_get(), bpy.context.active_object) == (True, False, shown)


def test_running_again_replaces_the_solid_unless_it_was_edited():
    cube = add_cube()
    bpy.ops.primitiva.solid()
    before = inventory()
    bpy.context.view_layer.objects.active = made(cube)[0]
    bpy.ops.primitiva.solid()
    assert inventory() == before
    (edited,) = made(cube)
    edited.data.vertices[0].co.x += 1
    bpy.ops.primitiva.solid()
    assert made(cube) != [edited]
    assert not edited.visible_get()


def test_edited_primitives_are_used_and_follow_a_source_that_was_moved():
    tube = add_part("tube")
    bpy.ops.primitiva.detect()
    curved = [obj for obj in primitive_objects(records.result_of(tube, bpy.context.scene)) if our_modifier(obj)]
    bore = min(curved, key=lambda obj: obj.dimensions.x)
    set_inputs(our_modifier(bore), {"Radius": 10})
    tube.location.x = 100
    bpy.ops.primitiva.solid()
    assert volume(made(tube, "history")[0]) == pytest.approx(np.pi * (15**2 - 10**2) * 50, 0.002)
    assert bounds(world_points(made(tube)[0])) == pytest.approx(bounds(world_points(tube)), abs=0.1)
    bpy.ops.primitiva.solid(use_primitives=False)
    assert volume(made(tube, "history")[0]) == pytest.approx(PARTS["tube"]().volume, 0.002)


def test_a_result_from_a_file_gives_a_solid_over_its_copy():
    part = PARTS["tube"]()
    capture = primitiva.Capture(part.points, part.triangles, units=0.001, up="y")
    copy = records.value(build_result(primitiva.detect(capture), "Tube", capture), "copy")
    bpy.context.view_layer.objects.active = copy
    bpy.ops.primitiva.solid()
    assert bounds(world_points(made(copy)[0])) == pytest.approx(bounds(world_points(copy)), abs=1e-4)


def test_primitives_that_are_missing_or_stale_are_refused_and_nothing_changes():
    cube = add_cube()
    with pytest.raises(RuntimeError, match="no primitives yet"):
        bpy.ops.primitiva.solid(use_primitives=True)
    bpy.ops.primitiva.detect()
    cube.modifiers.new("Finer", "SUBSURF")
    before = inventory()
    with pytest.raises(RuntimeError, match="detect again"):
        bpy.ops.primitiva.solid(use_primitives=True)
    assert inventory() == before


def test_step_and_dxf_are_written_in_the_scenes_units(scene, tmp_path):
    scene.unit_settings.scale_length = 0.001
    add_part("tube")
    with pytest.raises(RuntimeError, match="Make a solid first"):
        bpy.ops.primitiva.export_step(filepath=str(tmp_path / "tube"))
    bpy.ops.primitiva.solid()
    for _ in range(2):  # the second is no repeat that could be skipped
        bpy.ops.primitiva.export_step(filepath=str(tmp_path / "tube"))
        assert read_step(tmp_path / "tube.step").volume == pytest.approx(PARTS["tube"]().volume, 1e-4)
        (tmp_path / "tube.step").unlink()
    bpy.ops.primitiva.export_dxf(filepath=str(tmp_path / "tube.dxf"), section="z=5, z=20")
    circles = ezdxf.readfile(tmp_path / "tube.dxf").modelspace()
    assert sorted(circle.dxf.radius for circle in circles) == pytest.approx([11, 11, 15, 15], 1e-5)
    with pytest.raises(RuntimeError, match="upwards"):
        bpy.ops.primitiva.export_dxf(filepath=str(tmp_path / "other.dxf"), section="upwards")


def test_without_opencascade_the_step_button_says_what_to_install(monkeypatch, tmp_path):
    add_cube()
    bpy.ops.primitiva.solid()
    monkeypatch.setitem(sys.modules, "OCP", None)
    with pytest.raises(RuntimeError, match="'cad'"):
        bpy.ops.primitiva.export_step(filepath=str(tmp_path / "cube.step"))


@pytest.mark.parametrize("suffix", [".glb", ".fbx"])
def test_an_export_is_upright_and_in_metres(suffix, tmp_path):
    box, path = trimesh.creation.box(bounds=[[0, 0, 0], [10, 20, 30]]), str(tmp_path / f"box{suffix}")
    exporting.write(primitiva.solid(box.vertices, box.faces, units="mm", up="y"), None, path, "Box", silent)
    bpy.ops.wm.read_homefile(use_empty=True)
    (bpy.ops.import_scene.gltf if suffix == ".glb" else bpy.ops.import_scene.fbx)(filepath=path)
    found = bounds(capture_objects(bpy.context.scene.objects).points)
    assert found == pytest.approx(np.array([[0, -0.03, 0], [0.01, 0, 0.02]]), abs=1e-6)


def test_a_georeferenced_solid_is_written_near_the_origin_and_keeps_its_place(tmp_path):
    part = PARTS["keyed_shaft"]()
    solid = primitiva.solid(part.points / 10 + FAR, part.triangles, units="m", section=["z"])
    primitiva.write(solid, tmp_path / "far.blend")
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "far.blend"))
    mesh = bpy.data.objects["far Solid"]
    assert world_points(mesh) + records.value(mesh.parent, "origin") == pytest.approx(solid.vertices, abs=1e-5, rel=0)
    assert volume(bpy.data.objects["far History"]) == pytest.approx(part.volume / 1000, 0.002)
