"""Files that version 0.1.0 wrote, of a washer with radii of 1 and 2 mm."""

import json
from pathlib import Path

import bpy
import numpy as np
import pytest

import primitiva
from primitiva.blender.detail import show_level
from primitiva.blender.inputs import our_modifier, set_inputs
from primitiva.blender.results import read_result

FOLDER = Path(__file__).parents[1] / "released"
SAVED = json.loads((FOLDER / "washer.json").read_text("utf-8"))


def assert_whole(model):
    loaded = model.to_dict()
    for old, new in zip(SAVED["primitives"], loaded["primitives"], strict=True):
        assert all(new[key] == old[key] for key in old.keys() - {"extent"})
        for key, values in old["extent"].items():
            np.testing.assert_allclose(new["extent"][key], values, atol=1e-12)
    assert model.units == SAVED["units"]
    assert np.bincount(model.labels).tolist() == [32] * 4


def test_the_json_opens_with_its_labels_and_merge_tree():
    assert_whole(model := primitiva.load(FOLDER / "washer.json"))
    assert len(model.at(2).primitives) == 2


def test_the_blend_opens_and_stays_editable():
    bpy.ops.wm.open_mainfile(filepath=str(FOLDER / "washer.blend"))
    root = bpy.data.objects["Cylinder 0"].parent
    assert_whole(read_result(root))
    for count in (2, 4):
        show_level(root, count)
        assert len(read_result(root).primitives) == count
    outer = bpy.data.objects["Cylinder 0"]
    set_inputs(our_modifier(outer), {"Radius": 3.0})
    assert read_result(root).primitives[0].parameters["radius"] == pytest.approx(3)
