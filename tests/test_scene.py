"""The command as a whole: its frame, its result and its errors."""

import json
from importlib.resources import files

import jsonschema
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

import primitiva
from benchmarks.scenes.furnished import furnished
from primitiva.detectors.structure.frame import Frame
from primitiva.detectors.structure.groups import groups_of


@pytest.fixture(scope="module")
def points():
    return furnished("plain", 3, 60_000).points


@pytest.fixture(scope="module")
def found(points):
    return primitiva.scene(points)


def room_of(scene):
    (room,) = (one for one in scene.elements() if one.kind == "room")
    return room


def test_an_upright_room_in_metres_keeps_its_axes(found):
    assert np.array_equal(found.frame.axes, np.eye(3))
    assert (found.frame.metre, found.frame.assumed, found.warnings) == (1, (), [])


@pytest.mark.parametrize(("angles", "scale"), [((31, -86), 1), ((0, 0), 0.27), ((70, 180), 1000)])
def test_a_turned_or_scaled_room_is_the_same_room(points, found, angles, scale):
    turn = Rotation.from_euler("zx", angles, degrees=True)
    moved = primitiva.scene(turn.apply(points) * scale)
    assert moved.frame.axes[2] @ turn.apply([0, 0, 1]) > np.cos(np.radians(0.1))
    assert room_of(moved).area * (moved.frame.metre / scale) ** 2 == pytest.approx(room_of(found).area, rel=0.005)
    assert moved.frame.metre == pytest.approx(scale, rel=0.15)
    assert any("set it with units" in warning for warning in moved.warnings) == (scale != 1)


def test_up_and_units_can_be_set(points):
    frame = primitiva.scene(points[::30], up="-z", units="ft").frame
    assert (frame.axes[2].tolist(), frame.metre) == ([0, 0, -1], 1 / 0.3048)
    assert primitiva.scene(points[::30], up_direction=[0, 3, 4]).frame.axes[2] == pytest.approx([0, 0.6, 0.8])


@pytest.mark.parametrize("direction", [[0, 0, 0], [0, 1]])
def test_a_direction_needs_three_numbers_and_a_length(points, direction):
    with pytest.raises(primitiva.PrimitivaError, match="up_direction"):
        primitiva.scene(points, up_direction=direction)


def test_a_saved_scene_is_valid_and_opens_whole(found, tmp_path):
    primitiva.write(found, tmp_path / "room.json")
    schema = json.loads((files("primitiva") / "formats/result.schema.json").read_text())
    stored = json.loads((tmp_path / "room.json").read_text())
    jsonschema.validate(stored | {"primitives": []}, schema)
    loaded = primitiva.load(tmp_path / "room.json")
    assert loaded.to_dict() == stored
    assert np.array_equal(loaded.labels, found.labels)
    assert {kind: list(some) for kind, some in loaded.meshes.items()} == {k: list(v) for k, v in found.meshes.items()}
    for again, group in zip(groups_of(loaded.elements(), loaded.frame), found.groups, strict=True):
        assert again.keys() == group.keys()
        assert again["center"] == pytest.approx(group["center"])


def test_objects_are_in_the_room_and_stand_on_its_floor(found):
    items = [one for one in found.elements() if getattr(one, "readings", None)]
    assert len(items) >= 4
    assert {(one.parent.kind, one.stands_on.kind) for one in items} == {("room", "floor")}


@pytest.mark.parametrize(
    "cloud",
    [np.ones((500, 3)), np.random.default_rng(0).random((3000, 3)) * 5, np.random.default_rng(0).random((40, 3))],
)
def test_finding_nothing_is_a_result_with_the_reason(cloud):
    nothing = primitiva.scene(cloud)
    assert {group["kind"] for group in nothing.groups} <= {"unknown"}
    assert nothing.warnings


def test_a_scene_is_not_changed_as_a_detection_is(points, found):
    for change in (
        lambda: primitiva.regularize(found, points),
        lambda: primitiva.editing.delete(found, 0),
        lambda: found.at(3),
    ):
        with pytest.raises(primitiva.PrimitivaError, match="use a result of detect"):
            change()


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.integers(0, 2**32 - 1))
def test_any_frame_is_a_right_handed_similarity(seed):
    rng = np.random.default_rng(seed)
    up, points = Rotation.random(random_state=rng).apply([0, 0, 1]), rng.normal(size=(5, 3))
    frame = Frame.about(rng.normal(size=3) * 1e6, up, rng.uniform(0.1, 1000))
    assert np.cross(*frame.axes[:2]) == pytest.approx(up)
    assert frame.level(frame.restored(points)) == pytest.approx(points, abs=1e-6)
