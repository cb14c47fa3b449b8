"""Preset files, from Python and on the command line."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import primitiva
from primitiva import Model, PrimitivaError, cli
from primitiva.formats import presets

MACHINED = """
version = 1
[detect]
tolerance = "0.2 mm"
min_size = 3
kinds = ["cylinder", "plane"]
manhattan = true
[solid]
segments = 96
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PRIMITIVA_PRESETS", str(tmp_path))
    Path("machined.toml").write_text(MACHINED)
    np.savetxt("scan.xyz", np.eye(3))


@pytest.fixture
def given(monkeypatch):
    """The options that the command hands to `detect`."""
    options = {}

    def detect(capture, progress, **keywords):
        options.update({name: one for name, one in keywords.items() if one is not None}, metres=capture.units)
        return Model([], np.full(3, -1, np.int32))

    monkeypatch.setitem(cli.COMMANDS, "detect", replace(cli.COMMANDS["detect"], run=detect))
    return options


@pytest.mark.parametrize(("metres", "tolerance"), [(0.001, 0.2), (1.0, 0.0002), (0.0254, 0.2 / 25.4)])
def test_a_length_with_a_unit_is_the_same_in_any_input(metres, tolerance):
    options = primitiva.load_preset("machined.toml").options("detect", metres)
    assert options.pop("tolerance") == pytest.approx(tolerance, rel=1e-11)
    assert options == {"min_size": 3, "kinds": ("plane", "cylinder"), "manhattan": True}


def test_names_json_windows_text_and_saving_give_the_same_preset():
    preset = primitiva.load_preset("machined.toml")
    detect = {"tolerance": "0.02CM", "min_size": 3, "kinds": ["plane", "cylinder"], "manhattan": True, "count": None}
    Path("a.json").write_text(json.dumps({"version": 1, "detect": detect}))
    Path("b.toml").write_text(MACHINED, encoding="utf-8-sig", newline="\r\n")
    replace(preset, path=presets.path_for("Größe 1.5")).save()
    for name in ("machined", "a", "b.toml", "Größe 1.5"):
        assert primitiva.load_preset(name).options("detect", 0.001) == preset.options("detect", 0.001)


def test_flags_override_a_preset(given):
    line = "detect scan.xyz -q --preset machined --units cm --kinds cone --no-manhattan"
    assert cli.main(line.split()) == 0
    assert given == {
        "tolerance": 0.02,
        "min_size": 3,
        "kinds": ("cone",),
        "manhattan": False,
        "units": "cm",
        "metres": 0.01,
    }


def test_a_preset_can_name_the_units(given):
    Path("a.toml").write_text('units = "m"' + MACHINED)
    assert cli.main(["detect", "scan.xyz", "-q", "--preset", "a.toml"]) == 0
    assert (given["tolerance"], given["metres"]) == (0.0002, 1.0)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("detect scan.xyz --preset machined", "--units"),
        ("compare scan.xyz --preset machined", "no options for compare"),
        ("detect scan.xyz --preset absent", "machined"),
        ("detect scan.xyz --preset absent.toml", "No such file"),
        ("detect scan.xyz --preset a.json -o a.json", "never overwritten"),
    ],
)
def test_the_command_refuses(line, message, capsys):
    Path("a.json").write_text('{"version": 1}')
    assert cli.main(line.split()) == 1
    assert message in " ".join(capsys.readouterr().err.split())


@pytest.mark.parametrize(
    ("suffix", "text", "message"),
    [
        (".toml", "[detect]", "version = 1"),
        (".toml", "version = 2\n[later]", "newer"),
        (".toml", "version = 1\ntolerance = 1", r"belongs in .*\[detect\]"),
        (".toml", "version = 1\n[detcet]", "did you mean detect"),
        (".toml", "version = 1\n[detect]\nmin-size = 1", "did you mean min_size"),
        (".toml", "version = 1\n[solid]\nmethod = 'auto'", "keys there are tolerance"),
        (".toml", "version = 1\ndetect = 1", "must be a table"),
        (".toml", "version = 1\n[detect]\ntolerance = '0,5 mm'", "such as"),
        (".toml", "version = 1\n[detect]\ntolerance = '-1 mm'", "at least 0"),
        (".toml", "version = 1\n[detect]\ntolerance = '1e999 m'", "finite"),
        (".toml", "version = 1\n[detect]\ntolerance = 0.5 mm", "line 3"),
        (".json", '{"version": 1, "up": "z", "up": "y"}', "'up' twice"),
        (".json", "[1]", "table"),
        pytest.param(".json", "[" * 50_000, "Cannot read", id="deep"),
        pytest.param(".toml", "#" * 200_000, "more than", id="long"),
    ],
)
def test_a_bad_file_is_named_with_its_cause(suffix, text, message):
    Path(f"bad{suffix}").write_text(text)
    with pytest.raises(PrimitivaError, match=message) as error:
        primitiva.load_preset(f"bad{suffix}")
    assert f"bad{suffix}" in str(error.value)


@pytest.mark.parametrize("name", ["", "../up", "a/b", "a:b", ".hidden", "end.", "x" * 65])
def test_a_name_cannot_leave_the_folder(name):
    with pytest.raises(PrimitivaError, match="name"):
        presets.path_for(name)
