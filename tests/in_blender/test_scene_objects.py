"""A scene's objects, and what their edits do to it. The scene is made by hand, so every answer is known."""

import json

import bpy
import numpy as np
import pytest
import scene_samples
from game_assets import gltf_tree
from mathutils import Vector

import primitiva
from primitiva.blender.capture import capture_objects
from primitiva.blender.files import one_scratch_blender
from primitiva.blender.scenes import roots
from primitiva.blender.scenes.building import build_scene
from primitiva.blender.scenes.reading import read_scene
from primitiva.formats.capture import Capture
from primitiva.panels.room_labels import labels_of

GRAPH = {
    "segments": [
        {"kind": kind, "center": (scene_samples.SITE + (k, 0, k)).tolist()}
        for k, kind in enumerate(("planar", "edge", "complex"))
    ],
    "adjacency": [[0, 1], [1, 2]],
    "support": [[2, 1]],
}


@pytest.fixture(scope="module")
def house():
    return scene_samples.as_scene(scene_samples.house(), units=1.0, up="z", graph=GRAPH)


@pytest.fixture
def root(house):
    bpy.context.view_layer.objects.active = made = build_scene(house, "House")
    return made


def named(label):
    return bpy.data.objects[label]


def elements(root):
    bpy.context.view_layer.update()
    return {element.label: element for element in read_scene(root).elements()}


def blocks(wall, x, z):
    """Whether the south wall is solid here."""
    bpy.context.view_layer.update()
    return wall.ray_cast(wall.matrix_world.inverted() @ (wall.parent.matrix_world @ Vector((x, -1, z))), (0, 1, 0))[0]


def reopened(path):
    bpy.ops.wm.save_as_mainfile(filepath=str(path))
    bpy.ops.wm.open_mainfile(filepath=str(path))
    return named("House Scene")


def test_a_far_house_stands_at_the_origin_and_reads_back_as_it_was(house, root, tmp_path):
    root = reopened(tmp_path / "house.blend")
    assert np.abs(capture_objects(roots.parts(root)).points).max() < 20
    chain = [named("Door 1"), named("Wall 1"), named("Ground floor"), root]
    assert [obj.parent for obj in chain[:-1]] == chain[1:]
    assert (named("Wall 1")["assumed"], named("Window 2")["confidence"]) == ("thickness", 0.7)
    assert (named("Ceiling 1").display_type, named("Ceiling 1").hide_render) == ("WIRE", True)
    root.location, root.rotation_euler.z = (3, 4, 5), 1
    assert bpy.ops.primitiva.export_scene(filepath=str(tmp_path / "house.json")) == {"FINISHED"}
    for found, wanted in zip(primitiva.load(tmp_path / "house.json").groups, house.groups, strict=True):
        assert (found["label"], found.get("parent")) == (wanted["label"], wanted.get("parent"))
        for key in wanted.keys() & {"center", "outline", "footprint", "size"}:
            assert np.abs(np.subtract(found[key], wanted[key])).max() < 1e-8


def test_a_hole_follows_its_door(root):
    wall, door = named("Wall 1"), named("Door 1")
    assert [blocks(wall, x, 1) for x in (1.4, 3.4)] == [False, True]
    door.location.x += 2
    door.scale.x = 1.5
    assert [blocks(wall, x, 1) for x in (1.4, 3.4, 4.1)] == [True, False, False]
    assert elements(root)["Door 1"].size == pytest.approx((1.5, 0.2, 2.1), abs=1e-5)
    twin = door.copy()
    twin.location.x -= 2
    root.users_collection[0].objects.link(twin)
    assert not blocks(wall, 1.4, 1)
    assert len({group["id"] for group in read_scene(root).groups}) == len(roots.parts(root))
    bpy.data.objects.remove(door)
    assert blocks(wall, 3.4, 1)


def test_rooms_and_neighbours_follow_a_wall(root):
    before = elements(root)
    named("Wall 4").location.x -= 0.5
    after = elements(root)
    for label in ("Living room", "Floor 1", "Ceiling 1"):
        assert after[label].area == pytest.approx(before[label].area + 3, abs=1e-4)
    assert after["Wall 1"].size[0] == pytest.approx(before["Wall 1"].size[0] + 0.5, abs=1e-5)
    assert np.array_equal(after["Door 1"].center, before["Door 1"].center)
    assert np.array_equal(after["Loft"].outline, before["Loft"].outline)
    texts = [text for text, *_ in labels_of(named("Living room"), bpy.context.scene)]
    assert (texts[0], texts[-1]) == ("9.50 m", f"Living room: {after['Living room'].area:.2f} m²")


def test_a_thickness_that_is_set_is_not_assumed_and_outlasts_applying(root):
    wall = named("Wall 1")
    wall.scale.y = 2
    wall.select_set(True)
    for _ in range(2):
        found = elements(root)
        assert (found["Wall 1"].thickness, found["Wall 1"].assumed) == (pytest.approx(0.4, abs=1e-5), [])
        assert found["Living room"].outline[0] == pytest.approx((0, 0.1, 0), abs=1e-5)
        assert np.ptp(capture_objects([wall]).points[:, 1]) == pytest.approx(0.4, abs=1e-5)
        bpy.ops.object.transform_apply()


def test_labels_classes_and_transforms_are_the_truth(root):
    named("Kitchen").name = named("Loft").name = "Bedroom"
    named("Unknown 1")["kind"] = "lamp"
    named("Sofa 1").scale.x = -3
    assert [one.label for one in read_scene(root).elements() if one.kind == "room"][1:] == ["Bedroom"] * 2
    found = elements(root)
    assert found["Unknown 1"].kind == "lamp"
    assert found["Sofa 1"].size == pytest.approx((3, 0.9, 0.8))
    assert np.linalg.det(found["Sofa 1"].axes) == pytest.approx(1)


def test_readings_are_stepped_after_reopening(root, tmp_path):
    root = reopened(tmp_path / "house.blend")
    bpy.context.view_layer.objects.active = obj = named("Table 1")
    bpy.ops.primitiva.scene_reading()
    assert (obj.name, obj["kind"], obj["confidence"]) == ("Bed 2", "bed", pytest.approx(0.7))
    assert obj.data == named("Bed 1").data
    obj.name = "Mine"
    bpy.ops.primitiva.scene_reading(step=-1)
    assert (elements(root)["Mine"].kind, elements(root)["Mine"].reading) == ("table", 0)
    bpy.context.view_layer.objects.active = named("Bed 1")
    assert not bpy.ops.primitiva.scene_reading.poll()


def test_the_switches_change_what_is_shown_and_no_export(root):
    switches, before = bpy.context.scene.primitiva_scene, read_scene(root).groups
    switches.show_boxes = switches.show_ceilings = switches.show_graph = True
    assert (len(named("Sofa 1").data.vertices), named("Ceiling 1").hide_render) == (8, False)
    assert sorted({face.material_index for face in named("Structure Graph").data.polygons}) == [0, 1, 2, 3, 4]
    assert read_scene(root).groups == before
    switches.show_boxes = switches.show_graph = False
    assert (len(named("Sofa 1").data.vertices), roots.graph_of(root)) == (6, None)


def test_files_through_blender(house, tmp_path):
    scan = Capture(np.random.default_rng(0).random((100, 3)) + house.frame.origin, units=1.0)
    with one_scratch_blender():
        for suffix in ("blend", "glb", "fbx", "usda"):
            primitiva.write(house, tmp_path / f"House.{suffix}", scan)
    nodes = {node["name"]: node for node in gltf_tree(tmp_path / "House.glb")["nodes"]}
    top = nodes["House Scene"]
    x, z, y = top.get("translation", (0, 0, 0))
    assert np.add(top["extras"]["primitiva_origin"], (x, -y, z)) == pytest.approx(scene_samples.SITE, abs=1e-6)
    assert nodes["Kitchen"]["extras"]["area"] == pytest.approx(12, rel=0.01)
    assert "mesh" in nodes["Ceiling 1"]
    assert '"primitiva"' not in json.dumps(nodes)
    assert 'def Xform "Door_1"' in (tmp_path / "House.usda").read_text()
    bpy.ops.import_scene.fbx(filepath=str(tmp_path / "House.fbx"))
    assert named("Sofa 1").parent.name == "Living room"
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "House.blend"))
    assert len(elements(bpy.context.object)) == len(house.groups)
    corner = capture_objects([roots.source_of(bpy.context.object, bpy.context.scene)]).points.min(axis=0)
    assert corner == pytest.approx(bpy.context.object.location, abs=0.1)
