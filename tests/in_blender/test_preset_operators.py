"""Presets in the sidebar."""

import math

import bpy
import pytest

import primitiva


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("PRIMITIVA_PRESETS", str(tmp_path / "presets"))
    return tmp_path / "presets"


def test_a_preset_means_the_same_in_a_scene_of_another_unit_and_in_python(scene):
    settings = scene.primitiva
    settings.tolerance, settings.kinds, settings.facet_angle, settings.segments = 0.002, {"cone"}, math.radians(20), 96
    bpy.ops.primitiva.preset_add(name="Cast Parts")
    wanted = {"tolerance": 2.0, "kinds": ("cone",), "facet_angle": 20.0}
    assert primitiva.load_preset("Cast Parts").options("detect", 0.001) == wanted

    scene.unit_settings.scale_length = 0.001
    settings.kinds, settings.facet_angle, settings.segments, settings.seed = {"plane"}, 0.1, 12, 7
    bpy.ops.primitiva.preset_apply(name="Cast Parts")
    assert (settings.tolerance, settings.kinds, settings.segments, settings.seed) == (2.0, {"cone"}, 96, 0)
    assert settings.facet_angle == pytest.approx(math.radians(20))


def test_plain_numbers_are_in_the_units_that_the_preset_names(scene, tmp_path):
    (tmp_path / "a.toml").write_text("version = 1\nunits = 'mm'\n[detect]\ntolerance = 2\nmin_size = '1 cm'")
    bpy.ops.primitiva.preset_apply(name=str(tmp_path / "a.toml"))
    assert (scene.primitiva.tolerance, scene.primitiva.min_size) == pytest.approx((0.002, 0.01))


def test_removing_deletes_the_file(folder):
    bpy.ops.primitiva.preset_add(name="Plain")
    assert [path.name for path in folder.iterdir()] == ["Plain.toml"]
    bpy.ops.primitiva.preset_remove(name="Plain")
    assert not list(folder.iterdir())
    with pytest.raises(RuntimeError, match="no preset named Plain"):
        bpy.ops.primitiva.preset_remove(name="Plain")


def test_a_bad_preset_changes_nothing(scene, tmp_path):
    scene.primitiva.seed = 7
    (tmp_path / "bad.toml").write_text("version = 1\n[detect]\nseed = 1\nspeed = 11")
    with pytest.raises(RuntimeError, match="unknown key 'speed'"):
        bpy.ops.primitiva.preset_apply(name=str(tmp_path / "bad.toml"))
    assert scene.primitiva.seed == 7
