"""Library folders as users keep them."""

import bpy
import numpy as np
import pytest
import trimesh

import primitiva
from primitiva import PrimitivaError
from primitiva.commands.library import library_of
from primitiva.detectors.structure.furniture import built_in
from primitiva.formats import library as library_module
from primitiva.formats.library import read_library

FURNITURE = built_in()
CHAIR, TABLE, WARDROBE = FURNITURE["chair"]["dining"], FURNITURE["table"]["dining"], FURNITURE["cabinet"]["wardrobe"]


def save(path, mesh=CHAIR, metres=1.0, up="z", offset=0.0):
    vertices = mesh[0] if up == "z" else mesh[0][:, [0, 2, 1]] * (1, 1, -1)
    path.parent.mkdir(parents=True, exist_ok=True)
    trimesh.Trimesh(vertices / metres + offset, mesh[1], process=False).export(path)


def assert_same(found, mesh):
    assert found[0][found[1]] == pytest.approx(mesh[0][mesh[1]], abs=1e-4)


@pytest.mark.parametrize(
    ("suffix", "up", "offset"),
    [
        *((suffix, "z", 3) for suffix in ("ply", "stl", "off")),
        *((suffix, "y", 3) for suffix in ("obj", "glb")),
        ("obj", "z", 0),
        ("ply", "y", 0),
    ],
)
def test_an_example_is_upright_on_the_origin(tmp_path, suffix, up, offset):
    save(tmp_path / f"chair/a.{suffix}", up=up, offset=offset)
    assert_same(read_library(tmp_path)["chair"]["a"], CHAIR)


@pytest.mark.parametrize("metres", [1, 0.01, 0.001, 0.0254])
@pytest.mark.parametrize("kinds", [("chair", "table", "cabinet"), ("Chairs", "worktop", "locker")])
def test_a_missing_unit_is_told_from_the_sizes(tmp_path, metres, kinds):
    examples, warnings = dict(zip(kinds, (CHAIR, TABLE, WARDROBE), strict=True)), []
    for kind, mesh in examples.items():
        save(tmp_path / kind / "a.stl", mesh, metres)
    library = read_library(tmp_path, warn=warnings.append)
    for kind, mesh in examples.items():
        assert_same(library[kind]["a"], mesh)
    assert len(warnings) == (metres != 1)


def test_units_may_differ_and_a_file_may_state_an_absurd_one(tmp_path):
    save(tmp_path / "chair/a.ply", metres=0.01)
    save(tmp_path / "chair/b.glb", metres=0.001, up="y")
    save(tmp_path / "chair/c.ply")
    for example in read_library(tmp_path)["chair"].values():
        assert_same(example, CHAIR)


@pytest.mark.parametrize("scale", [1, 100, 1000])
def test_a_given_example_of_an_absurd_size_is_brought_to_metres(scale):
    warnings = []
    library = library_of(None, warnings.append, {"chair": {"a": (CHAIR[0] * scale, CHAIR[1])}})
    assert_same(library["chair"]["a"], CHAIR)
    assert len(warnings) == (scale != 1)


def test_what_else_is_in_the_folder_is_passed_over(tmp_path):
    for name in ("Chair/A.PLY", "Chair/A.stl", "Chair/shop/model.off", "Stühle 2/b.ply", "scan.ply", ".git/c.ply"):
        save(tmp_path / name)
    (tmp_path / "textures").mkdir()
    for name in ("Chair/._A.PLY", "Chair/readme.txt", "Chair/A.mtl", "textures/oak.png", "Thumbs.db"):
        (tmp_path / name).write_bytes(b"\0\5")
    (tmp_path / "Chair/again").symlink_to(tmp_path)
    warnings = []
    library = read_library(tmp_path, warn=warnings.append)
    assert {kind: [*library[kind]] for kind in library} == {"Chair": ["A", "A.stl", "shop/model"], "Stühle 2": ["b"]}
    assert [warning.split(": ")[1] for warning in warnings] == ["textures", "scan.ply"]


def test_without_subfolders_the_names_give_the_classes(tmp_path):
    for name in ("chair1.ply", "Chair_02.ply", "office chair (3).stl", "7.ply"):
        save(tmp_path / name)
    counts = {kind.lower(): len(examples) for kind, examples in read_library(tmp_path).items()}
    assert counts == {"chair": 2, "office chair": 1, "7": 1}


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", "1 2 3", "subfolder of meshes for each class"),
        ("a.obj", "", "a.obj: the file is empty"),
        ("a.ply", "plywood", "Cannot read .*a.ply"),
        ("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\n", "a.obj: an example must be a mesh"),
        ("a.obj", "v 0 0 0\nv 1 0 0\nv 2 0 0\nf 1 2 3\n", "a.obj: its faces have no area"),
        ("a.obj", "v 0 0 0\nv 1 0 0\nv nan 1 0\nf 1 2 3\n", "a.obj: its faces have no area"),
    ],
)
def test_a_bad_example_is_named(tmp_path, name, content, cause):
    (tmp_path / "chair").mkdir()
    (tmp_path / "chair" / name).write_text(content)
    with pytest.raises(PrimitivaError, match=cause):
        primitiva.scene(np.zeros((9, 3)), library=tmp_path)


@pytest.mark.parametrize(("name", "cause"), [("absent", "No such file"), ("a.ply", "Not a directory")])
def test_a_library_must_be_a_folder(tmp_path, name, cause):
    save(tmp_path / "a.ply")
    with pytest.raises(PrimitivaError, match=cause):
        read_library(tmp_path / name)


@pytest.mark.parametrize("limit", ["MAX_FILES", "MAX_EXAMPLES", "MAX_TRIANGLES"])
def test_a_library_past_a_limit_is_refused(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(library_module, limit, 1)
    save(tmp_path / "chair/a.ply")
    save(tmp_path / "chair/b.ply")
    with pytest.raises(PrimitivaError, match=r"limit of 1|at most 1"):
        read_library(tmp_path)


def test_blender_reads_its_own_formats(tmp_path):
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.mesh.primitive_cube_add(size=1, scale=(1, 0.5, 2), location=(3, 4, 5))
    (tmp_path / "locker").mkdir()
    bpy.ops.export_scene.fbx(filepath=str(tmp_path / "locker/a.fbx"))
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "locker/b.blend"), copy=True)
    examples = library_of(str(tmp_path), pytest.fail)["locker"]
    assert np.allclose([np.ptp(examples[name][0], axis=0) for name in "ab"], (1, 0.5, 2), atol=1e-5)
