"""Finding a scene from Blender: in an object, with its frame, and with classes of the user's."""

import bpy
import ezdxf
import numpy as np
import pytest
from mathutils import Matrix
from scipy.spatial import KDTree

import primitiva
from benchmarks.scenes.furnished import furnished
from primitiva.blender.capture import capture_objects
from primitiva.blender.scans.building import building_scan
from primitiva.blender.scenes import roots
from primitiva.blender.scenes.examples import trained_library
from primitiva.blender.scenes.reading import read_scene, stored_scene
from primitiva.detectors.structure.furniture import built_in
from primitiva.formats.capture import Capture
from primitiva.formats.shown import shown
from primitiva.progress import finished

SITE = np.array([500000.123, 5400000.456, 300])


@pytest.fixture(scope="module")
def chair():
    return built_in()["chair"]["padded"]


@pytest.fixture(scope="module")
def scan(chair):
    library = {kind: dict([next(iter(examples.items()))]) for kind, examples in built_in().items()}
    return furnished("plain", 3, 60_000, library | {"chair": {"padded": chair}})


def add(name, points, faces=(), collection=None):
    obj = bpy.data.objects.new(name, bpy.data.meshes.new(name))
    obj.data.from_pydata(points.tolist(), [], np.asarray(faces).tolist())
    (collection or bpy.context.scene.collection).objects.link(obj)
    return obj


def activated(obj):
    bpy.context.view_layer.objects.active = obj
    return obj


def trained(chair):
    obj = add("Seat", *chair)
    obj.data.materials.append(bpy.data.materials.new("Velvet"))
    obj.location, obj.rotation_euler.z = (20, 0, 0), 0.5
    obj.select_set(True)
    assert bpy.ops.primitiva.scene_train() == {"FINISHED"}
    bpy.data.objects.remove(obj)


def corners_of(scene):
    (room,) = (group for group in scene.groups if group["kind"] == "room")
    return np.array(room["outline"])


def test_a_far_room_is_near_the_origin_and_is_exported_on_its_site(scan, chair, tmp_path):
    trained(chair)
    capture = Capture(scan.points + SITE, units=1.0, up="z")
    activated(finished(building_scan(shown(capture), "Scan", bpy.context.scene.collection)))
    assert bpy.ops.primitiva.scene() == {"FINISHED"}
    wanted = corners_of(primitiva.scene(capture, examples=trained_library()))
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "room.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "room.blend"))
    assert max(obj.matrix_world.translation.length for obj in bpy.data.objects) < 20
    for suffix in ("json", "dxf"):
        bpy.ops.primitiva.export_scene(filepath=str(tmp_path / f"room.{suffix}"))
    assert np.abs(corners_of(primitiva.load(tmp_path / "room.json")) - wanted).max() < 0.001
    drawn = [point for line in ezdxf.readfile(tmp_path / "room.dxf").query("LWPOLYLINE") for point in line.vertices()]
    assert KDTree(drawn).query(wanted[:, :2])[0].max() < 0.001
    seats = [obj for obj in bpy.data.objects if obj.get("kind") == "seat"]
    assert {obj.data for obj in seats} == set(roots.trained_classes()["seat"])
    assert seats[0].active_material.name == "Velvet"


def test_a_scene_lies_on_a_turned_scan_in_millimetres_and_is_one_undo_step(scene, scan, chair):
    trained(chair)
    scene.unit_settings.scale_length = 0.001
    source = activated(add("Scan", scan.points))
    source.matrix_world = Matrix.Rotation(1.5, 4, "X") @ Matrix.Scale(1000, 4)
    bpy.ops.ed.undo_push()
    bpy.ops.primitiva.scene("EXEC_DEFAULT", True, boxes=True)
    root = roots.scene_of(source, scene)
    assert stored_scene(root).frame.metre == pytest.approx(1000)
    (room,) = roots.parts(root, "room")
    for _ in range(2):
        assert KDTree(capture_objects([source]).points).query(capture_objects([room]).points)[0].max() < 300
        bpy.ops.primitiva.scene_level()
    assert root.matrix_world.col[2].xyz[:] == pytest.approx((0, 0, 1000), abs=0.01)
    bpy.ops.ed.undo()
    assert [obj.name for obj in bpy.data.objects] == ["Scan"]


def test_a_rerun_replaces_a_scene_unless_it_was_edited(scene, scan, chair):
    trained(chair)
    source = activated(add("Scan", scan.points))
    arrow = add("Arrow", np.zeros((1, 3)))
    arrow.matrix_world = Matrix.Rotation(0.002, 4, "X")
    counts = []
    for _ in range(2):
        bpy.ops.primitiva.scene(up_object="Arrow")
        counts.append([len(blocks) for blocks in (bpy.data.objects, bpy.data.meshes, bpy.data.collections)])
        activated(bpy.data.objects["Wall 1"])
    assert counts[0] == counts[1]
    first = roots.scene_of(source, scene)
    assert read_scene(first).frame.axes[2] == pytest.approx(arrow.matrix_world.col[2].xyz[:], abs=1e-6)
    bpy.data.objects["Room 1"].name = "Study"
    bpy.ops.primitiva.scene(up_object="Arrow")
    assert roots.scene_of(source, scene) != first
    assert not bpy.data.objects["Study"].visible_get()


def test_child_collections_are_classes(scene, chair):
    library = bpy.data.collections.new("Library")
    scene.collection.children.link(library)
    for name, count in (("Chairs", 2), ("Stools", 1), ("Nothing", 0)):
        library.children.link(child := bpy.data.collections.new(name))
        for _ in range(count):
            add(name, *chair, child).rotation_euler.z = 1
    bpy.context.view_layer.layer_collection.children["Library"].exclude = True
    bpy.ops.primitiva.scene_train(collection="Library")
    found = trained_library()
    assert {kind: len(examples) for kind, examples in found.items()} == {"chairs": 2, "stools": 1}
    assert found["stools"]["Stools"][0] == pytest.approx(chair[0], abs=1e-5)
    bpy.ops.primitiva.scene_forget(name="chairs")
    assert list(trained_library()) == ["stools"]


@pytest.mark.parametrize(
    ("operator", "options", "cause"),
    [
        ("scene", {"library": "no such folder"}, "no such folder"),
        ("scene", {"up_object": "Nobody"}, "no object named Nobody"),
        ("scene_train", {}, "Scan has no faces|Select the meshes"),
        ("scene_train", {"collection": "Nothing"}, "no collection named Nothing"),
    ],
)
def test_an_error_names_its_cause_and_changes_nothing(operator, options, cause):
    activated(add("Scan", np.random.default_rng(0).random((50, 3)))).select_set(True)
    with pytest.raises(RuntimeError, match=cause):
        getattr(bpy.ops.primitiva, operator)(**options)
    assert (len(bpy.data.objects), len(bpy.data.meshes)) == (1, 1)


@pytest.mark.parametrize("examples", [[1], {"seat": {"a": 1}}, {"seat": {"a": (np.eye(3), [(0, 1, 3)])}}])
def test_examples_that_are_no_meshes_are_refused(examples):
    with pytest.raises(primitiva.PrimitivaError, match=r"examples must be|face"):
        primitiva.scene(np.eye(3), examples=examples)
