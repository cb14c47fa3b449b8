"""The heat map, the unexplained points and the table, as the objects are edited."""

import csv
import subprocess
import sys

import bpy
import numpy as np
import pytest
from specimens import KINDS, add_cube, add_object, evaluated, inventory, one_of_each

from primitiva.blender import arrays, records
from primitiva.blender.detail import show_level
from primitiva.blender.inputs import our_modifier, set_inputs
from primitiva.blender.inspection import scan as scans
from primitiva.blender.inspection.current import current_primitives
from primitiva.blender.inspection.state import DEVIATION, SHADE, STEPS, shown_by
from primitiva.blender.results import build_result
from primitiva.blender.units import measured_text
from primitiva.blender.viewport import views
from primitiva.jobs.worker import python_environment

CYLINDER, STRAYS = slice(200, 400), slice(0, 20)


def add_result(shift=(0, 0, 0), **rest):
    """A cloud that lies exactly on one primitive of each kind, but for 20 points that have no label."""
    model, capture = one_of_each(shift, **rest)
    model.labels[STRAYS] = -1
    source = None if any(shift) else add_object(capture.points)
    root = build_result(model, "Scan", capture, source)
    bpy.context.view_layer.objects.active = root
    return root


def settings():
    return bpy.context.scene.primitiva_inspect


def values(name=DEVIATION):
    bpy.context.view_layer.update()
    (root,) = (obj for obj in bpy.context.scene.objects if records.role_of(obj) == "root")
    return arrays.read_attribute(shown_by(root).data, name)


def set_radius(radius):
    set_inputs(our_modifier(bpy.data.objects["Cylinder 1"]), {"Radius": radius})


def lights():
    return [view.shading.light for view in views(bpy.data.screens)]


def dots_by_material():
    instances = bpy.context.evaluated_depsgraph_get().object_instances
    clouds = (one.object.data for one in instances if one.object.type == "POINTCLOUD")
    return {cloud.materials[-1].name: len(cloud.points) for cloud in clouds}


@pytest.mark.parametrize("shift", [(0, 0, 0), (500_000, 5_400_000, 300)])
def test_the_heat_map_follows_a_radius_a_move_and_a_deletion(shift):
    root = add_result(shift)
    settings().view, settings().range = "DEVIATION", 0.05
    wanted = np.zeros(200 * len(KINDS))
    wanted[STRAYS] = np.nan
    np.testing.assert_allclose(values(), wanted, atol=1e-5)

    set_radius(0.32)
    plane = bpy.data.objects["Plane 0"]
    plane.location -= plane.matrix_basis.col[2].xyz * 0.5
    bpy.data.objects.remove(bpy.data.objects["Ellipsoid 5"])
    wanted[20:200], wanted[CYLINDER], wanted[1000:] = 0.5, -0.02, np.nan
    np.testing.assert_allclose(values(), wanted, atol=1e-5)
    shades = {STEPS - 2: 200, STEPS: 600, 2 * STEPS: 180, 2 * STEPS + 1: 220}
    assert dots_by_material() == {f"Primitiva Shade {shade + 1:02}": count for shade, count in shades.items()}

    root.location.z += 3
    plane.location -= plane.matrix_basis.col[2].xyz * 0.5
    wanted[20:200] = 1
    np.testing.assert_allclose(values(), wanted, atol=1e-5)


def test_a_primitives_current_error_needs_no_heat_map():
    root = add_result()
    set_radius(0.32)
    errors = scans.scan_of(root).errors([*current_primitives(root, [bpy.data.objects["Cylinder 1"]]).values()])
    assert errors == pytest.approx({"RMS Error": 0.02, "Mean": -0.02, "Highest": -0.02, "Lowest": -0.02}, abs=1e-5)


def test_an_edit_measures_only_its_own_points(monkeypatch):
    root = add_result()
    settings().view = "DEVIATION"
    values()
    measured, deviations = set(), scans.deviations
    monkeypatch.setattr(scans, "deviations", lambda one, points: measured.add(one.kind) or deviations(one, points))
    set_radius(0.4)
    root.location.x += 1
    values()
    assert measured == {"cylinder"}


def test_the_automatic_range_is_round_and_stays_through_edits(scene):
    scene.unit_settings.scale_length = 0.001
    model, capture = one_of_each(units=1.0)
    for primitive in model.primitives:
        primitive.rms_error = 0.0006
    bpy.context.view_layer.objects.active = build_result(model, "Scan", capture)
    settings().view = "DEVIATION"
    set_radius(0.3008)
    assert set(values(SHADE)[CYLINDER]) == {STEPS - 2}
    assert settings().shown_range == 2.0


def test_turning_it_off_leaves_no_trace():
    add_result()
    before, colors, lit = inventory(), dots_by_material(), lights()
    settings().view = "DEVIATION"
    assert bpy.data.objects["Plane 0"].display_type == "WIRE"
    assert "STUDIO" not in lights()
    settings().view = "PRIMITIVES"
    bpy.data.orphans_purge(do_recursive=True)
    assert (inventory(), dots_by_material(), settings().shown_range) == (before, colors, 0)
    assert {obj.display_type for obj in bpy.data.objects} == {"TEXTURED"}
    assert lights() == lit


def test_it_survives_undo_and_reopening(tmp_path):
    add_result()
    settings().view = "DEVIATION"
    plane = bpy.data.objects["Plane 0"]
    for radius, shift in ((0.3, 0), (0.4, 0), (0.4, 1)):
        if shift:
            plane.location.x += shift
        else:
            set_radius(radius)
        bpy.ops.ed.undo_push()  # as in the window, before the edit is evaluated
        values()
    bpy.ops.ed.undo()
    np.testing.assert_allclose(values()[20:200], 0, atol=1e-5)
    np.testing.assert_allclose(values()[CYLINDER], -0.1, atol=1e-5)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    np.testing.assert_allclose(values()[CYLINDER], -0.1, atol=1e-5)
    set_radius(0.2)
    np.testing.assert_allclose(values()[CYLINDER], 0.1, atol=1e-5)


@pytest.mark.parametrize("most_corners", [1000, 0])
def test_a_mesh_follows_its_box_and_a_new_detection(most_corners, monkeypatch):
    monkeypatch.setattr(scans, "_MOST_CORNERS", most_corners)
    cube = add_cube()
    cube.location, cube.scale = (5, 6, 7), (1, 2, 3)
    bpy.ops.primitiva.detect()
    settings().view = "DEVIATION"
    (box,) = filter(records.is_whole, bpy.data.objects)
    box.scale *= 0.5
    assert set(values().round(4)) <= {0.5, 1, 1.5}
    assert len(values()) == (24 if most_corners else 8)
    cube.location.x += 10  # the scan's deviations are its own, wherever it is put
    assert set(values().round(4)) <= {0.5, 1, 1.5}
    box.scale *= 2
    bpy.ops.primitiva.detect(seed=1)
    bpy.context.view_layer.update()
    np.testing.assert_allclose(arrays.read_attribute(cube.data, DEVIATION), 0, atol=1e-5)
    assert evaluated(cube).data.color_attributes.active_color_name == SHADE
    settings().view = "PRIMITIVES"
    assert cube.data.color_attributes.active_color_name == "primitiva_color"


def test_it_follows_the_detail_slider():
    cube = add_cube()
    bpy.ops.primitiva.detect()
    settings().view = "DEVIATION"
    root = records.result_of(cube, bpy.context.scene)
    show_level(root, 1)
    assert np.isfinite(values()).all()
    assert np.abs(values()).max() > 0.01 or bpy.data.objects.get("Sphere 0")  # the corners of a cube lie on a sphere
    show_level(root, 6)
    np.testing.assert_allclose(values(), 0, atol=1e-5)


def test_unexplained_points_are_shown_alone_and_split_off():
    source = records.value(add_result(), "source")
    arrays.write_attribute(source.data, "intensity", "FLOAT", "POINT", np.arange(1200))
    settings().view, settings().hide_explained = "UNEXPLAINED", True
    assert list(dots_by_material().values()) == [20]
    before = arrays.positions(source.data)
    bpy.ops.primitiva.split_unexplained()
    made = bpy.data.objects["Scan Unexplained"].data
    assert np.array_equal(arrays.positions(made), before[STRAYS])
    assert arrays.read_attribute(made, "intensity").tolist() == list(range(20))
    assert np.array_equal(arrays.positions(source.data), before)
    assert not [name for name in made.attributes.keys() if "primitiva" in name]  # noqa: SIM118


def test_the_faces_of_a_deleted_primitive_are_split_off():
    add_cube()
    bpy.ops.primitiva.detect()
    with pytest.raises(RuntimeError, match="nothing is left"):
        bpy.ops.primitiva.split_unexplained()
    bpy.data.objects.remove(bpy.data.objects["Plane 3"])
    bpy.ops.primitiva.split_unexplained()
    assert [polygon.area for polygon in bpy.context.object.data.polygons] == [4]
    assert not bpy.context.object.data.validate()


def test_the_table_has_edits_and_keeps_names_as_text(tmp_path):
    assert not bpy.ops.primitiva.export_csv.poll()
    add_result()
    set_radius(0.32)
    names = {"Cylinder 1": '=HYPERLINK("a","b")', "Sphere 3": "007", "Torus 4": "Größe, 2"}
    for name, new in names.items():
        bpy.data.objects[name].name = new
    bpy.ops.primitiva.export_csv(filepath=str(tmp_path / "sizes"))
    with (tmp_path / "sizes.csv").open(encoding="utf-8-sig", newline="") as stream:
        rows = {(row["feature"], row["dimension"]): row for row in csv.DictReader(stream)}
    edited = {name: rows["'" + names["Cylinder 1"], name] for name in ("radius", "length", "rms_error", "cylindricity")}
    assert [float(row["value"]) for row in edited.values()] == pytest.approx([0.32, 2, 0.02, 0], abs=1e-5)
    assert [row["status"] for row in edited.values()] == ["edited", "measured", "measured", "measured"]
    assert {("'007", "diameter"), ("Größe, 2", "minor_radius")} <= rows.keys()


def test_the_table_outlives_the_scan_and_takes_a_unit(tmp_path):
    bpy.data.objects.remove(records.value(add_result(units=1.0), "source"))
    bpy.ops.primitiva.export_csv(filepath=str(tmp_path / "a.csv"), unit="mm")
    assert "Cylinder 1,cylinder,1,diameter,,600,,mm,measured" in (tmp_path / "a.csv").read_text()


def test_a_measurement_has_the_decimals_that_its_error_warrants(scene):
    assert measured_text(0.0120034, 0.000004, scene) == "12.003 ± 0.004 mm"
    assert measured_text(2.5, None, scene) == "2.5 m"


def test_inspecting_imports_no_numba():
    modules = ", ".join(f"primitiva.blender.inspection.{name}" for name in ("heat_map", "dimensions", "leftovers"))
    code = f"import sys, bpy, {modules}, primitiva.formats.dimensions; assert 'numba' not in sys.modules"
    subprocess.run([sys.executable, "-P", "-c", code], env=python_environment(), check=True, timeout=60)
