"""Locks, rounding, given relations and alignment."""

import copy
import json
from dataclasses import replace
from pathlib import Path

import jsonschema
import numpy as np
import pytest
from scenes import noisy, posed, sheet, tube

import primitiva
from benchmarks.geometry import miss, tilt
from primitiva import PrimitivaError, cli

# The labels of the part, which come largest first
BASE, LID, WALL, POST, PIN, TWIN = range(6)


@pytest.fixture(scope="module")
def points():
    rng = np.random.default_rng(3)
    parts = [
        sheet(rng, 16_000, (0, 0, 0), (60, 0, 0), (0, 40, 0)),
        sheet(rng, 8_000, (0, 5, 20.01), (30, 0, 0), (0, 35, 0)),
        sheet(rng, 6_000, (0, 0, 1), (60, 0, 0), (0, 0, 17)),
        tube(rng, 4_000, 7.25, 12) + (45, 25, 2),
        tube(rng, 2_400, 4.01, 12) + (8, 15, 2),
        tube(rng, 2_000, 4.01, 12) + (22, 28, 2),
    ]
    return posed(noisy(rng, np.vstack(parts), 0.03), 5)


@pytest.fixture(scope="module")
def part(points):
    model = primitiva.detect(points)
    assert [one.kind for one in model.primitives] == ["plane"] * 3 + ["cylinder"] * 3
    return model


def dimension(model, kind, *members):
    return next(one for one in model.dimensions if (one["kind"], one["members"]) == (kind, list(members)))


def radii(model):
    return [one.parameters["radius"] for one in model.primitives[POST:]]


def assert_exact(model):
    shapes = model.to_dict()["primitives"]
    assert all(miss(one, [shapes[member] for member in one["members"]], 60) < 1e-9 for one in model.relations)


def test_dimensions_say_where_they_come_from(part, points):
    before = copy.deepcopy(part.to_dict())
    model = primitiva.regularize(part, points)
    assert part.to_dict() == before
    assert [dimension(model, "radius", one)["status"] for one in (POST, TWIN)] == ["measured", "inferred"]
    for kind, members, true in (("radius", [POST], 7.25), ("radius", [PIN], 4.01), ("distance", [BASE, LID], 20.01)):
        entry = dimension(model, kind, *members)
        assert abs(entry["value"] - true) < 4 * entry["standard_error"] < 0.005
    assert model.to_dict() == primitiva.detect(points, regularize=True).to_dict()


def test_locks_hold_and_take_related_primitives_along(part, points):
    locks = {"4.diameter": 8.1, "1-0.distance": 20.05, "0-2.angle": 89.9}
    model = primitiva.regularize(part, points, locks=locks)
    base, lid, wall = (one.parameters for one in model.primitives[:POST])
    assert radii(model)[1:] == [4.05, 4.05]
    assert abs(np.subtract(lid["point"], base["point"]) @ base["normal"]) == pytest.approx(20.05, abs=1e-9)
    assert np.degrees(np.arcsin(tilt(base, wall))) == pytest.approx(89.9, abs=1e-7)
    assert [dimension(model, "radius", one)["status"] for one in (PIN, TWIN)] == ["snapped", "inferred"]
    assert dimension(model, "radius", PIN)["measured"] == pytest.approx(4.01, abs=0.003)
    assert_exact(model)


def test_locks_that_differ_part_a_class_and_come_off_again(part, points):
    model = primitiva.regularize(part, points, locks="4.radius=4, 5.radius=5")
    assert radii(model)[1:] == [4, 5]
    assert model.primitives[TWIN].rms_error == pytest.approx(1, abs=0.02)
    assert model.warnings == ["Regularizing: these primitives are now off their points: 5"]
    assert_exact(model)
    freed = primitiva.regularize(model, points)
    assert radii(freed) == pytest.approx([7.25, 4.01, 4.01], abs=0.003)
    assert freed.warnings == []


def test_rounding_snaps_only_what_is_near_a_round_value(part, points):
    model = primitiva.regularize(part, points, round_to=0.5)
    assert radii(model) == [pytest.approx(7.25, abs=0.003), 4, 4]
    assert dimension(model, "distance", BASE, LID)["value"] == 20
    assert [dimension(model, "radius", one)["status"] for one in (POST, PIN)] == ["measured", "snapped"]
    assert "not near a round value" in model.warnings[0]
    assert_exact(model)


def test_given_relations_replace_those_that_are_found(part, points):
    wanted = [{"kind": "equal_radius", "members": [POST, PIN]}, {"kind": "coplanar", "members": [BASE, LID]}]
    model = primitiva.regularize(part, points, relations=wanted)
    assert model.relations == wanted
    assert_exact(model)
    assert primitiva.regularize(part, points, relations=[]).relations == []


def test_of_relations_that_contradict_one_gives_way(part, points):
    wanted = [{"kind": kind, "members": [BASE, LID]} for kind in ("parallel", "orthogonal")]
    model = primitiva.regularize(part, points, relations=wanted)
    assert len(model.relations) == len(model.warnings) == 1
    assert_exact(model)


def test_a_saved_result_keeps_its_schema_and_can_be_regularized_again(part, points, tmp_path):
    model = primitiva.regularize(part, points, locks="3.radius=7.2", round_to=1, align=True)
    model.save(tmp_path / "part.json")
    schema = json.loads(Path(primitiva.__file__).with_name("formats").joinpath("result.schema.json").read_text())
    jsonschema.validate(json.loads((tmp_path / "part.json").read_text()), schema)
    loaded = primitiva.load(tmp_path / "part.json")
    assert loaded.to_dict() == model.to_dict()
    again = primitiva.regularize(loaded, points, relations=loaded.relations)
    assert (again.relations, again.alignment) == (model.relations, None)


@pytest.mark.parametrize("bow", [0, 0.004])
def test_flatness_sees_through_noise(rng, bow):
    wall = sheet(rng, 40_000, (-2, 0, 0), (4, 0, 0), (0, 2.5, 0))
    wall[:, 2] = bow * (wall[:, 0] / 2) ** 2
    model = primitiva.detect(noisy(rng, wall, 0.002), regularize=True)
    assert dimension(model, "flatness", 0)["value"] == pytest.approx(bow, abs=0.0012)


def test_alignment_stands_the_part_on_its_base(part, points):
    model = primitiva.regularize(part, points, align=True)
    assert np.linalg.det(model.transform) == pytest.approx(1)
    placed = model.aligned(points)
    assert sorted(np.ptp(placed, axis=0)) == pytest.approx([20, 40, 60], abs=0.4)
    assert np.abs(placed[model.labels == BASE, 2]).max() < 0.2
    assert np.abs(placed[model.labels == WALL, 1]).max() < 0.2
    assert placed[:, 2].max() > 20
    assert model.primitives == primitiva.regularize(part, points).primitives


def test_flags_reach_the_exports(points, tmp_path):
    np.savetxt(tmp_path / "part.xyz", points)
    outputs = [word for suffix in ("json", "ply") for word in ("-o", str(tmp_path / f"out.{suffix}"))]
    flags = ["--lock", "3.radius=7.2", "--lock", "4.radius=4", "--align", "-q"]
    assert cli.main(["detect", *flags, str(tmp_path / "part.xyz"), *outputs]) == 0
    assert radii(primitiva.load(tmp_path / "out.json")) == [7.2, 4, 4]
    heights = primitiva.read(tmp_path / "out.ply").points[:, 2]
    assert (heights.min(), heights.max()) == pytest.approx((0, 20), abs=0.1)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"locks": "radius=5"}, "A lock is like 3.radius=5"),
        ({"locks": {"3.radius": -1}}, "above 0"),
        ({"locks": [5]}, "A lock is like"),
        ({"locks": "9.radius=5"}, "no primitive 9"),
        ({"locks": "0.radius=5"}, "is a plane"),
        ({"locks": "0-2.distance=5"}, "not two parallel planes"),
        ({"locks": "3.radius=5 3.diameter=11"}, "another value"),
        ({"locks": "0-1.distance=20 0-1.angle=45"}, "contradicts another lock"),
        ({"relations": "parallel"}, "must be a list"),
        ({"relations": [{"kind": "near", "members": [0, 1]}]}, "a kind among"),
        ({"relations": [{"kind": "parallel", "members": [0, 0]}]}, "different primitives"),
        ({"relations": [{"kind": "coaxial", "members": [0, 3]}]}, "not for the kind plane"),
        ({"relations": [{"kind": "tangent", "members": [0, 1]}]}, "do not meet smoothly"),
        ({"relations": [{"kind": "mirror", "members": [0, 3], "images": [1, 0]}]}, "pair members of one kind"),
    ],
)
def test_bad_requests_are_named(part, points, options, cause):
    with pytest.raises(PrimitivaError, match=cause):
        primitiva.regularize(part, points, **options)


def test_labels_that_do_not_belong_are_refused(part, points):
    with pytest.raises(PrimitivaError, match="not among its 5 primitives"):
        primitiva.regularize(replace(part, primitives=part.primitives[:-1]), points)
    with pytest.raises(PrimitivaError, match="labels"):
        primitiva.regularize(part, points[:100])
