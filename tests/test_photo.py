"""`photo` as a whole: from a picture to a camera, a room, boxes and normals, and their files."""

import json
from importlib.resources import files

import jsonschema
import numpy as np
import pytest
import trimesh
from PIL import Image

import primitiva
from benchmarks.layouts import score
from benchmarks.scenes.blocks import CROWDED, boxes_in_a_room
from primitiva import PrimitivaError
from primitiva.batches.judging import judged
from primitiva.batches.rehearsals import rehearsals_for
from primitiva.cli import main
from primitiva.detectors.photo.layout.blocks import EYE, FAR, axes_of, rendered
from primitiva.detectors.photo.layout.evidence import gathered
from primitiva.detectors.photo.layout.judging import signs_of
from primitiva.detectors.photo.layout.polishing import polished
from primitiva.detectors.photo.lines import find_lines
from primitiva.detectors.photo.patches.examples import depth_normals
from primitiva.detectors.photo.view import View
from primitiva.progress import silent

ROTATION = np.array([[0.8, -0.6, 0], [-0.168, -0.224, -0.96], [0.576, 0.768, -0.28]])
VIEW = View(420, np.array([239.5, 179.5]), (480, 360), ROTATION, np.array([0, 0, EYE]))
ROOM = np.array([-2, 3.4, -2, 4.5, 2.6, 0])
BOX = np.array([1.4, 2.4, 2.4, 3.1, 0.7, 0])


def drawn(*blocks, view=VIEW):
    faces = rendered(blocks, view.rays(np.indices(view.size).T))[1]
    return np.dstack([(30 + faces * 7 % 12 * 19).astype(np.uint8)] * 3)


def groups(found, kind):
    return [group for group in found.groups if group["kind"] == kind]


@pytest.fixture(scope="module")
def shot():
    return boxes_in_a_room(5, "shaded", count=2, turned=True)


@pytest.fixture(scope="module")
def found(shot):
    return primitiva.photo(shot.picture, camera_height=shot.pose.origin[2])


@pytest.fixture
def picture(shot, tmp_path):
    Image.fromarray(shot.picture).save(tmp_path / "room.png", compress_level=1)
    return tmp_path / "room.png"


def test_turned_boxes_and_their_room_are_found(shot, found):
    result = score(shot, found)
    assert result.focal < 2
    assert result.rotation < 0.5
    assert result.overlaps.min() > 0.85
    assert not result.false
    assert result.placed > 0.95
    assert not any(group["assumed"] for group in found.groups)


@pytest.mark.parametrize(("look", "least"), [("flat", 0.7), ("checkered", 0.6)])
def test_boxes_that_hide_each_other_are_found(look, least):
    shots = [boxes_in_a_room(seed, look, CROWDED, count=3, size=(480, 360)) for seed in range(4)]
    results = [score(shot, primitiva.photo(shot.picture, camera_height=shot.pose.origin[2])) for shot in shots]
    assert np.mean([result.overlaps for result in results]) > least


def test_the_normals_are_near_the_true_ones(shot, found):
    cosines = (found.normals * depth_normals(shot.depth, shot.camera)).sum(axis=2)
    assert np.median(cosines) > np.cos(np.radians(5))
    assert cosines[found.confidence > 0.9].mean() > cosines[found.confidence <= 0.9].mean()


def test_a_large_picture_gives_the_same_room(shot, found):
    large = np.asarray(Image.fromarray(shot.picture).resize((1600, 1200), Image.Resampling.BICUBIC))
    again = primitiva.photo(large, camera_height=shot.pose.origin[2])
    assert again.camera.focal == pytest.approx(2.5 * found.camera.focal, 0.01)
    assert again.normals.shape == large.shape
    for first, second in zip(groups(found, "box"), groups(again, "box"), strict=True):
        assert second["center"] == pytest.approx(first["center"], abs=0.05)


def test_one_known_length_sets_the_scale():
    ends = VIEW.project([[1.4, 2.4, 0], [1.4, 2.4, 0.7]]).ravel()
    found = primitiva.photo(drawn(ROOM, BOX), length=[*ends, 1400], units="mm")
    (box,) = groups(found, "box")
    assert box["size"] == pytest.approx([2000, 1400, 1400], 0.04)
    assert found.camera.position[2] == pytest.approx(3000, 0.04)
    assert (found.units, found.camera.assumed) == (0.001, [])


def test_without_a_length_the_height_is_assumed():
    found = primitiva.photo(drawn(ROOM, BOX), units="cm")
    assert found.camera.position[2] == pytest.approx(150)
    assert found.camera.assumed == ["position"]


def test_a_box_whose_foot_is_out_of_the_picture_is_marked():
    found = primitiva.photo(drawn(ROOM, np.array([0.7, 1.4, 1.0, 1.6, 0.8, 0])))
    (box,) = groups(found, "box")
    assert box["assumed"] == ["center", "size"]
    assert box["size"][2] == pytest.approx(0.8, abs=0.15)


def test_a_box_that_shows_only_its_front_is_found_and_marked():
    frontal = View(VIEW.focal, VIEW.principal_point, VIEW.size, ROTATION @ axes_of(np.full(6, 0.35)), VIEW.position)
    found = primitiva.photo(drawn(ROOM, np.array([-0.2, 0.8, 3.6, 4.2, 1.6, 0]), view=frontal), camera_height=EYE)
    (box,) = groups(found, "box")
    assert "size" in box["assumed"]
    assert box["size"][::2] == pytest.approx([1, 1.6], 0.05)


def test_an_outline_parts_colours_only_around_a_thing():
    is_on = rendered([ROOM, BOX], VIEW.rays(np.indices(VIEW.size).T))[1] >= 6
    checks = np.where((np.indices(is_on.shape) // 9).sum(axis=0) % 2, 1, 0.5)[..., None]
    picture = (checks * np.where(is_on[..., None], [200, 60, 40], [90, 140, 220])).astype(np.uint8)
    evidence = gathered(picture, VIEW, find_lines(picture).segments, np.zeros(picture.shape, np.float32))
    own, elsewhere = signs_of(np.array([BOX, BOX + [-1.2, -1.2, 0.9, 0.9, 0, 0]]), evidence)["parting"]
    assert own > 0.9
    assert elsewhere < 0.2


def test_polishing_keeps_a_distance_that_no_edge_tells():
    picture = drawn(ROOM)
    picture[150:] = picture[149]
    evidence = gathered(picture, VIEW, find_lines(picture).segments, np.zeros(picture.shape, np.float32))
    (room,) = polished(np.array([[-FAR, 3.42, -FAR, 4.5, FAR, 0]]), evidence, within=True)
    assert room[[1, 3]] == pytest.approx([3.4, 4.5], 0.02)


def test_a_picture_without_structure_says_so(tmp_path, capsys):
    Image.fromarray(np.full((120, 160, 3), 90, np.uint8)).save(path := tmp_path / "blank.png")
    assert main(["photo", str(path), "-o", str(tmp_path / "blank.json")]) == 0
    found = primitiva.load(tmp_path / "blank.json")
    assert "too little structure" in found.doubt
    assert not found.primitives
    assert main(["photo", str(path), "-o", str(tmp_path / "blank.obj"), "-o", str(tmp_path / "kept.json")]) == 1
    assert (tmp_path / "kept.json").exists()
    assert "too little structure" in " ".join(capsys.readouterr().err.split())
    assert not (tmp_path / "blank.obj").exists()


def test_the_command_writes_what_python_finds(shot, found, picture, tmp_path):
    outputs = ["-o", tmp_path / "room.json", "-o", tmp_path / "room.ply", "--normals", tmp_path / "normals.npy"]
    assert main(list(map(str, ["photo", picture, "--camera-height", shot.pose.origin[2], *outputs]))) == 0
    schema = json.loads((files("primitiva.formats") / "result.schema.json").read_text())
    jsonschema.validate(json.loads((tmp_path / "room.json").read_text()), schema)
    loaded = primitiva.load(tmp_path / "room.json")
    assert loaded.groups == found.groups
    assert np.abs(loaded.normals - found.normals).max() < 2e-3
    assert np.array_equal(np.load(tmp_path / "normals.npy"), found.normals)
    assert len(trimesh.load(tmp_path / "room.ply").faces) == 2 * len(found.groups) + 10 * len(groups(found, "box"))


def test_a_folder_is_no_photograph(tmp_path, capsys):
    assert main(["photo", str(tmp_path)]) == 1
    assert "depth" not in capsys.readouterr().err


def test_a_batch_can_rehearse_and_judge_it():
    (rehearsal,) = rehearsals_for("photo", {})
    assert judged("photo", *rehearsal.run(silent))[0] < 0.1


def test_the_photograph_is_never_overwritten(picture):
    before = picture.read_bytes()
    assert main(["photo", str(picture), "--normals", str(picture)]) == 1
    assert picture.read_bytes() == before


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"camera_height": 1, "room_height": 3}, "Only one length"),
        ({"length": [1, 2, 3]}, "two different pixels"),
        ({"length": [0, 0, 900, 0, 1]}, "inside the photograph"),
        ({"room_height": 3}, "no ceiling is seen"),
        ({"model": "missing.npz"}, "Cannot read the model"),
    ],
)
def test_what_cannot_be_done_is_refused(options, complaint):
    with pytest.raises(PrimitivaError, match=complaint):
        primitiva.photo(drawn(ROOM, BOX), **options)


@pytest.mark.parametrize("seed", range(6))
def test_any_drawing_gives_a_finite_result(seed):
    rng = np.random.default_rng(seed)
    patches = rng.integers(256, size=(*rng.integers(1, 9, 2), 3), dtype=np.uint8)
    picture = Image.fromarray(patches).resize(rng.integers(1, 400, 2).tolist(), Image.Resampling.NEAREST)
    found = primitiva.photo(np.asarray(picture.rotate(rng.uniform(-20, 20), Image.Resampling.BILINEAR)))
    json.dumps(found.to_dict(), allow_nan=False)
    assert np.isfinite(found.normals).all()


@pytest.mark.parametrize("variant", ["refined", "manhattan", "dense"])
def test_every_normal_faces_its_own_ray(variant):
    found = primitiva.photo(drawn(ROOM, BOX), variant=variant)
    rays = found.camera.rays(np.indices(found.camera.size).T) @ found.camera.rotation.T
    assert (found.normals * rays).sum(axis=2).max() < 1e-4
