"""Files through Blender. Each call starts a Blender of its own, so the cases are few."""

import struct
import zlib

import bpy
import numpy as np
import pytest
import trimesh
from specimens import add_cube, add_object, distances, inventory, make, one_of_each, scanned, world_points

import primitiva
from primitiva import Capture, Model, PrimitivaError
from primitiva.blender import exporting, files, palette, suffixes
from primitiva.blender.capture import capture_objects
from primitiva.blender.inputs import our_modifier, set_inputs
from primitiva.blender.results import read_result
from primitiva.progress import silent

FAR = (500000.123, 5400000.456, 300)
IMPORTERS = {
    ".blend": bpy.ops.wm.open_mainfile,
    ".fbx": bpy.ops.import_scene.fbx,
    ".glb": bpy.ops.import_scene.gltf,
    ".obj": bpy.ops.wm.obj_import,
    ".ply": bpy.ops.wm.ply_import,
    ".stl": bpy.ops.wm.stl_import,
}
EXPORTERS = {".fbx": bpy.ops.export_scene.fbx, ".glb": bpy.ops.export_scene.gltf, ".obj": bpy.ops.wm.obj_export}


def write_here(model, capture, path):
    """What the scratch Blender does, without starting one."""
    exporting.write(model, capture, str(path), "Scan", silent)
    return path


def imported_points(path):
    bpy.ops.wm.read_homefile(use_empty=True)
    IMPORTERS[path.suffix](filepath=str(path))
    return capture_objects(bpy.context.scene.objects).points


def read_png(path):
    contents = path.read_bytes()
    width, height = struct.unpack(">II", contents[16:24])
    rows = np.frombuffer(zlib.decompress(contents[41:-16]), np.uint8).reshape(height, -1)
    assert bpy.data.images.load(str(path)).size[:] == (width, height)
    return rows[:, 1:].reshape(height, width, 3) / 255


def shares(image, count):
    """How much of a picture has the hue of each of the first colours."""
    pixels = image[::3, ::3].reshape(-1, 3)
    hues = pixels / pixels.max(axis=1, keepdims=True)
    return np.array(
        [(np.abs(hues - color / color.max()).max(axis=1) < 0.03).mean() for color in palette.COLORS[:count]]
    )


def test_every_suffix_is_tested():
    assert {*IMPORTERS, ".png"} == set(suffixes.WRITES)


@pytest.mark.parametrize("output", IMPORTERS)
@pytest.mark.parametrize("source", EXPORTERS)
def test_a_result_lies_over_its_source(tmp_path, source, output):
    add_object([[1, 2, 3], [2, 2, 3], [1, 4, 5]], [range(3)])
    path = tmp_path / f"source{source}"
    EXPORTERS[source](filepath=str(path))
    expected = imported_points(path)
    capture = capture_objects(bpy.context.scene.objects) if source == ".fbx" else primitiva.read(path)
    origin, along, other = capture.points
    x, z = along - origin, np.cross(along - origin, other - origin)
    axes = np.array([one / np.linalg.norm(one) for one in (x, np.cross(z, x), z)])
    plane = make("plane", origin, axes)
    plane.extent.loops = [((capture.points - origin) @ axes[:2].T).tolist()]
    model = Model([plane], np.zeros(1, np.int32), units=capture.units, up=capture.up)
    found = imported_points(write_here(model, None, tmp_path / f"result{output}"))
    np.testing.assert_allclose(np.sort(found, axis=0), np.sort(expected, axis=0), atol=1e-5)


@pytest.mark.parametrize(("suffix", "radius"), [(".blend", 7e-4), (".glb", 7e-4), (".fbx", 7e-4), (".stl", 0.7)])
def test_formats_with_units_get_metres_and_the_others_keep_the_inputs(tmp_path, suffix, radius):
    model, _ = scanned([make("sphere", (0, 0, 0))], units=0.001)
    points = imported_points(write_here(model, None, tmp_path / f"ball{suffix}"))
    np.testing.assert_allclose(np.linalg.norm(points, axis=1), radius, rtol=1e-4)


@pytest.mark.parametrize("suffix", [".obj", ".ply", ".stl"])
def test_mesh_files_keep_map_coordinates(tmp_path, suffix):
    model, capture = scanned([make("torus", FAR)], up="y" if suffix == ".obj" else "z")
    mesh = trimesh.load_mesh(write_here(model, capture, tmp_path / f"far{suffix}"), process=False)
    assert np.abs(distances(model.primitives[0], mesh.vertices)).max() < 1e-5


def test_a_far_glb_names_its_origin(tmp_path):
    model, capture = scanned([make("torus", FAR)])
    points = imported_points(write_here(model, capture, tmp_path / "far.glb"))
    origin = bpy.data.objects["Scan Primitives"]["primitiva_origin"]
    assert np.abs(distances(model.primitives[0], points + origin)).max() < 1e-5


@pytest.mark.parametrize("suffix", suffixes.WRITES)
def test_an_empty_result_can_be_written(tmp_path, suffix):
    model = Model([], np.full(3, -1, np.int32), warnings=["All points are the same"])
    assert write_here(model, Capture(np.ones((3, 3))), tmp_path / f"empty{suffix}").stat().st_size > 0


def test_writing_leaves_the_open_scene_alone_and_gives_a_file_that_needs_no_extension(tmp_path):
    model, capture = one_of_each()
    add_cube().name = "Cylinder 1"
    before = inventory()
    files.write(model, capture, tmp_path / "résultat.blend", "Scan")
    assert (inventory(), bpy.data.filepath) == (before, "")
    assert [path.name for path in tmp_path.iterdir()] == ["résultat.blend"]
    primitiva.unregister()
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "résultat.blend"))
    saved = read_result(bpy.data.objects["Scan Primitives"])
    assert (saved.to_dict(), saved.labels.tolist()) == (model.to_dict(), model.labels.tolist())
    set_inputs(our_modifier(bpy.data.objects["Cylinder 1"]), {"Radius": 0.5})
    np.testing.assert_allclose(
        distances(model.primitives[1], world_points(bpy.data.objects["Cylinder 1"])), 0.2, atol=1e-5
    )


def test_a_failed_write_keeps_the_old_file(tmp_path):
    path = tmp_path / "old.png"
    path.write_text("old")
    with pytest.raises(PrimitivaError, match=r"Cannot write .*old\.png: The result has 1200 labels"):
        files.write(one_of_each()[0], Capture(np.zeros((3, 3))), path, "Scan")
    assert [one.read_text() for one in tmp_path.iterdir()] == ["old"]


def test_the_preview_shows_every_primitive_on_both_sides(tmp_path):
    model, capture = one_of_each(count=5000)
    for side in np.hsplit(read_png(write_here(model, capture, tmp_path / "preview.png")), 2):
        assert shares(side, 6).min() > 0.001


def test_the_preview_looks_into_a_room(tmp_path):
    def side(origin, x, z, width, depth):
        plane = make("plane", origin, [x, np.cross(z, x), z])
        plane.extent.loops = [(np.multiply(plane.extent.loops[0], (width / 2, depth / 1.2))).tolist()]
        return plane

    x, y, z = np.eye(3)
    walls = [side(2.5 * way + 1.5 * z, np.cross(z, way), way, 5, 3) for way in (x, y, -x, -y)]
    parts = [make("sphere", (0, 0, 0.7)), side(0 * z, x, z, 5, 5), side(3 * z, x, -z, 5, 5), *walls]
    for picture in np.hsplit(read_png(write_here(*scanned(parts, 10_000, spacing=0.05), tmp_path / "room.png")), 2):
        ball, floor, ceiling, *seen_walls = shares(picture, 7) > 0.005
        assert (ball, floor, ceiling, sum(seen_walls)) == (True, True, False, 2)


def test_a_blend_gives_what_is_visible_and_runs_no_script(tmp_path):
    cube, trace = add_cube(), tmp_path / "ran"
    cube.modifiers.new("Array", "ARRAY")
    cube.driver_add("location", 2).driver.expression = f"open({str(trace)!r}, 'w').write('5')"[:255]
    script = bpy.data.texts.new("script.py")
    script.from_string(f"open({str(trace)!r}, 'w')")
    script.use_module = True
    add_cube().hide_set(True)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "scan.blend"), copy=True)
    trace.unlink(missing_ok=True)
    before = inventory()
    capture = files.read_capture(tmp_path / "scan.blend")
    assert (len(capture.faces), capture.units, capture.up) == (24, 1, "z")
    assert not trace.exists()
    assert inventory() == before


def test_a_written_blend_reads_back_as_its_scan(tmp_path):
    model, capture = one_of_each()
    again = files.read_capture(write_here(model, capture, tmp_path / "result.blend"))
    np.testing.assert_allclose(again.points, capture.points, atol=1e-5)


def test_an_fbx_is_read_in_blenders_space(tmp_path):
    add_cube().location = (1, 2, 3)
    bpy.ops.export_scene.fbx(filepath=str(tmp_path / "cube.FBX"), check_existing=False)
    capture = files.read_capture(next(tmp_path.iterdir()))
    np.testing.assert_allclose(
        [capture.points.min(axis=0), capture.points.max(axis=0)], [[0, 1, 2], [2, 3, 4]], atol=1e-5
    )


@pytest.mark.parametrize("suffix", suffixes.READS)
@pytest.mark.parametrize(("share", "cause"), [(0, "is empty"), (0.01, "cut off"), (0.8, "cut off")])
def test_a_broken_file_is_named_in_one_line(tmp_path, suffix, share, cause):
    add_cube()
    path = tmp_path / f"broken{suffix}"
    (bpy.ops.wm.save_as_mainfile if suffix == ".blend" else bpy.ops.export_scene.fbx)(filepath=str(path))
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])
    with pytest.raises(PrimitivaError, match=rf"\ACannot read .*broken\{suffix}: .*{cause}.*\Z"):
        files.read_capture(path)
