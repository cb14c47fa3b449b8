"""The Fit and Grow operators, as a script calls them."""

import bmesh
import bpy
import numpy as np
import pytest
from mathutils import Matrix
from specimens import add_object, inventory

from primitiva.blender import records
from primitiva.blender.results import read_result

DOWN = (0, 0, -1)


@pytest.fixture
def scan():
    """A floor of 6,000 points, and a pipe of 4,000 and radius 0.3 that lies above it along x."""
    random = np.random.default_rng(0)
    along, angle = random.uniform(-1, 1, 4000), random.uniform(0, 2 * np.pi, 4000)
    pipe = np.column_stack([along, 0.3 * np.cos(angle), 1 + 0.3 * np.sin(angle)])
    points = np.vstack([random.uniform(-2, 2, (6000, 3)) * (1, 1, 0), pipe])
    return add_object(points + random.normal(0, 0.001, points.shape))


def result(source):
    return read_result(records.result_of(source, bpy.context.scene))


def kinds(source):
    return [primitive.kind for primitive in result(source).primitives]


def test_clicks_add_primitives_one_by_one_and_label_the_scan(scan):
    bpy.ops.primitiva.grow(origin=(0, 0, 5), direction=DOWN)
    pipe = bpy.context.object
    assert records.fit(pipe)["radius"] == pytest.approx(0.3, abs=1e-3)
    bpy.ops.primitiva.grow(stroke=[{"name": "", "origin": (x, 1.5, 5), "direction": DOWN} for x in (-1, 0, 1)])
    assert kinds(scan) == ["plane", "cylinder"]
    assert (result(scan).labels == np.repeat([0, 1], [6000, 4000])).mean() > 0.99
    assert records.value(pipe, "is_locked")


def test_a_click_on_what_is_there_only_selects_it(scan):
    bpy.ops.primitiva.detect()
    before = inventory()
    bpy.ops.primitiva.grow(origin=(0, 0, 5), direction=DOWN)
    assert inventory() == before
    assert [records.fit(obj)["kind"] for obj in bpy.context.selected_objects] == ["cylinder"]


def test_a_click_follows_a_scan_that_has_been_moved_or_edited(scan):
    bpy.ops.primitiva.grow(origin=(0, 1.5, 5), direction=DOWN)
    scan.matrix_world = Matrix.Translation((10, 0, 0)) @ Matrix.Rotation(np.pi / 2, 4, "Z")
    for vertex in scan.data.vertices[6000:]:
        vertex.co.y += 1
    bpy.context.view_layer.update()
    bpy.ops.primitiva.grow(origin=(9, 0, 5), direction=DOWN)
    assert result(scan).primitives[1].parameters["point"] == pytest.approx([0, 1, 1], abs=0.01)


def test_a_click_of_another_kind_takes_the_place_of_a_primitive(scan):
    bpy.ops.primitiva.detect()
    bpy.ops.primitiva.grow(origin=(0, 0, 5), direction=DOWN, kind="cone")
    assert kinds(scan) == ["plane", "cone"]


def test_detecting_keeps_what_was_clicked(scan):
    bpy.ops.primitiva.grow(origin=(0, 0, 5), direction=DOWN, kind="cone")
    clicked = result(scan).primitives[0]
    bpy.ops.primitiva.detect()
    assert kinds(scan) == ["plane", "cone"]
    assert result(scan).primitives[1] == clicked


def test_a_miss_changes_nothing(scan):
    before = inventory()
    with pytest.raises(RuntimeError, match="no surface under the pointer"):
        bpy.ops.primitiva.grow(origin=(9, 9, 5), direction=DOWN)
    assert inventory() == before


def test_a_click_is_one_undo_step(scan):
    bpy.ops.ed.undo_push()
    for y in (0, 1.5):
        bpy.ops.primitiva.grow("EXEC_DEFAULT", True, origin=(0, y, 5), direction=DOWN)
    bpy.ops.ed.undo()
    assert kinds(bpy.data.objects["Scan"]) == ["cylinder"]
    assert (result(bpy.data.objects["Scan"]).labels[:6000] == -1).all()


def test_fitting_to_points_that_are_selected_in_edit_mode(scan):
    for kind, is_wanted in ("cylinder", lambda place: place.z > 0.5), ("best", lambda place: place.z < 0.5):
        bpy.ops.object.mode_set(mode="EDIT")
        for vertex in bmesh.from_edit_mesh(scan.data).verts:
            vertex.select = is_wanted(vertex.co)
        bpy.ops.primitiva.fit(kind=kind)
    assert kinds(scan) == ["plane", "cylinder"]
    assert bpy.context.object == scan


def test_fitting_to_faces_is_exact():
    bpy.ops.mesh.primitive_cylinder_add(vertices=12, radius=2, location=(1, 2, 3), rotation=(0.3, 0.2, 0))
    source = bpy.context.object
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.select_all(action="DESELECT")
    with pytest.raises(RuntimeError, match="Nothing is selected"):
        bpy.ops.primitiva.fit()
    assert bpy.context.mode == "EDIT_MESH"
    for face in [face for face in bmesh.from_edit_mesh(source.data).faces if len(face.verts) == 4][:5]:
        face.select = True
    bpy.ops.primitiva.fit(kind="cylinder")
    (wall,) = result(source).primitives
    assert (wall.parameters["radius"], wall.support) == (pytest.approx(2, abs=1e-5), 10)
    assert wall.parameters["point"] == pytest.approx((1, 2, 3), abs=1e-5)


def test_the_tool_is_in_the_toolbar_only_while_the_extension_is_enabled():
    from bl_ui.space_toolsystem_toolbar import VIEW3D_PT_tools_active

    import primitiva

    def tools():
        return [getattr(tool, "idname", None) for tool in VIEW3D_PT_tools_active._tools["OBJECT"]]

    assert "primitiva.fit_tool" in tools()
    primitiva.unregister()
    assert "primitiva.fit_tool" not in tools()
