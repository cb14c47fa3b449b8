"""Finding a solid's history, and replaying it."""

import json
import math
from importlib.resources import files

import jsonschema
import numpy as np
import pytest
import shapely
import trimesh
from exact_replay import exact_replay

import primitiva
from primitiva import PrimitivaError
from primitiva.proxies.solids.history import construction
from primitiva.proxies.solids.history.search import Search
from tests.solids.bodies import solid_of
from tests.solids.parts import PARTS, volume_of

SCHEMA = json.loads(files("primitiva.formats").joinpath("result.schema.json").read_text(encoding="utf-8"))
RECIPES = {
    "ball_stud": ["revolve add", "extrude cut"],
    "cross_drilled": ["extrude add", "extrude cut", "extrude cut"],
    "elbow": ["revolve add", "extrude add"],
    "hollow": ["extrude add", "extrude cut"],
    "keyed_shaft": ["revolve add", "extrude cut"],
    "mitred_rod": ["extrude add", "extrude cut"],
    "slot_prism": ["extrude add"],
    "sphere": ["revolve add"],
    "tube": ["extrude add"],
    "two_bodies": ["extrude add", "extrude add"],
}


def recipe(history):
    return [f"{step['kind']} {step['operation']}" for step in history["steps"]]


def disc(radius, depth, operation="add"):
    loops = [[{"kind": "circle", "center": [0, 0], "radius": radius, "sweep": math.tau}]]
    sketch = {"origin": [0, 0, 0], "axes": np.eye(3).tolist(), "loops": loops}
    return {"kind": "extrude", "operation": operation, "depth": depth, "sketch": sketch}


@pytest.mark.parametrize("name", RECIPES)
def test_a_part_gets_the_steps_that_a_designer_would_take(name):
    assert recipe(solid_of(name).history) == RECIPES[name]


@pytest.mark.parametrize("name", [*RECIPES, "countersunk_plate", "lid"])
def test_the_json_alone_gives_the_part(name):
    saved = json.loads(json.dumps(solid_of(name).to_dict()))
    jsonschema.validate(saved["history"], {"$ref": "#/$defs/history", "$defs": SCHEMA["$defs"]})
    replay = primitiva.replay(saved["history"])
    mesh = trimesh.Trimesh(replay.vertices, replay.triangles, process=False)
    assert mesh.is_watertight
    assert [mesh.volume, replay.volume, saved["history"]["volume"]] == pytest.approx([PARTS[name]().volume] * 3, 2e-3)
    assert mesh.bounds == pytest.approx(np.percentile(solid_of(name).vertices, [0, 100], axis=0), abs=0.15)


@pytest.mark.parametrize("name", ["ball_stud", "countersunk_plate", "elbow", "keyed_shaft", "tube"])
def test_a_cad_kernel_that_follows_the_manual_gets_the_exact_volume(name):
    assert volume_of(exact_replay(solid_of(name).history)) == pytest.approx(PARTS[name]().volume, 1e-4)


def test_a_scan_gets_the_history_of_its_part():
    part, history = PARTS["keyed_shaft"](), solid_of("keyed_shaft", "scan").history
    assert recipe(history) == RECIPES["keyed_shaft"]
    assert history["volume"] == pytest.approx(part.volume, 0.005)


@pytest.mark.parametrize(("scale", "shift", "segments"), [(1e-3, 0, 48), (1e3, 0, 8), (1, 5.4e6, 48)])
def test_the_history_depends_on_neither_scale_nor_place_nor_tessellation(scale, shift, segments):
    part = PARTS["keyed_shaft"]()
    history = primitiva.solid(part.points * scale + shift, part.triangles, segments=segments).history
    assert recipe(history) == RECIPES["keyed_shaft"]
    assert primitiva.replay(history).volume == pytest.approx(part.volume * scale**3, 1e-3)


def test_a_wall_over_a_spline_becomes_a_chain_of_lines():
    x = np.linspace(20, 26, 25)
    wave = np.column_stack([x, 4 * np.sin((x - 20) * np.pi / 6) ** 2 + 0.3 * np.sin(3 * x) * (x - 20) * (26 - x) / 9])
    outline = shapely.Polygon([(0, 0), *wave, (60, 0), (60, 40), (0, 40)])
    plate = trimesh.creation.extrude_polygon(outline, 3, engine="earcut")
    solid = primitiva.solid(plate.vertices, plate.faces)
    assert "free_form" in [face.kind for face in solid.faces]
    assert recipe(solid.history) == ["extrude add"]
    assert solid.history["volume"] == pytest.approx(plate.volume, 0.002)


def test_an_open_solid_and_a_free_form_one_say_why_they_have_none():
    box, lump = trimesh.creation.box(), trimesh.creation.icosphere(3)
    lump.vertices *= 1 + 0.2 * np.sin(5 * lump.vertices).prod(axis=1, keepdims=True)
    for points, faces, reason in [
        (box.vertices, box.faces[2:], "not closed"),
        (lump.vertices, lump.faces, "free-form"),
    ]:
        saved = primitiva.solid(points, faces).to_dict()
        assert saved["history"] is None
        assert reason in saved["no_history"]


def test_steps_that_do_not_give_the_solid_are_not_reported(monkeypatch):
    solid = solid_of("keyed_shaft")
    monkeypatch.setattr(Search, "easiest", lambda _, plans: next(iter(plans))[:1])  # without the keyway
    with pytest.raises(construction.NoHistory, match="differ"):
        construction.construction(solid)


def test_a_history_that_was_typed_replays():
    washer = primitiva.replay({"steps": [disc(2, 1), disc(1, 1, "cut")]})
    assert washer.volume == pytest.approx(3 * math.pi, 1e-3)


@pytest.mark.parametrize(
    ("history", "cause"),
    [
        (None, "no history"),
        ({}, "lacks 'steps'"),
        ("steps", "Cannot replay"),
        ({"steps": [disc(1, -1)]}, "cannot extrude by -1"),
        ({"steps": [disc(1, math.nan)]}, "cannot extrude by nan"),
        ({"steps": [disc(0, 1)]}, "encloses nothing"),
        ({"steps": [disc(1, 1, "weld")]}, "weld"),
        ({"steps": [disc(1, 1) | {"kind": "loft"}]}, "loft"),
    ],
)
def test_a_broken_history_is_refused_with_its_cause(history, cause):
    with pytest.raises(PrimitivaError, match=cause):
        primitiva.replay(history)
