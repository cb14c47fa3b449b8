"""The command line: its files, messages and exit statuses."""

import os
import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import primitiva
from primitiva import Model, cli
from primitiva.blender.suffixes import READS, WRITES
from primitiva.options import COMMON, DETECT

MODULE = [sys.executable, "-m", "primitiva"]


@pytest.fixture(autouse=True)
def scan(tmp_path, monkeypatch):
    """A floor of 3 by 2 and a pipe of radius 0.25, in the working folder."""
    monkeypatch.chdir(tmp_path)
    random = np.random.default_rng(0)
    u, v = random.uniform(0, 1, (2, 3000))
    floor = np.column_stack([3 * u, 2 * v, 0 * u])
    pipe = np.column_stack([1 + 0.25 * np.cos(2 * np.pi * u), 1 + 0.25 * np.sin(2 * np.pi * u), 0.5 + v])
    np.savetxt("scan.xyz", np.concatenate([floor, pipe]) + random.normal(0, 0.001, (6000, 3)))
    return Path("scan.xyz")


@pytest.fixture
def run(capsys):
    def run(line):
        return cli.main(line.split(" ") if line else []), *capsys.readouterr()

    return run


@pytest.fixture
def instead_of_detection(monkeypatch):
    """Let a function of `progress` and the options run in place of the detector, and find nothing."""

    def install(work):
        def detect(capture, progress, **options):
            work(progress, options)
            return Model([], np.full(len(capture.points), -1, np.int32))

        monkeypatch.setitem(cli.COMMANDS, "detect", replace(cli.COMMANDS["detect"], run=detect))

    return install


@pytest.fixture
def no_detection(instead_of_detection):
    instead_of_detection(lambda *_: pytest.fail("The long work started"))


def test_a_scan_gives_json_labels_and_a_summary(run):
    status, out, _ = run("detect scan.xyz -o out.json --labels labels.NPY --units mm --up -y")
    model = primitiva.load("out.json")
    assert (status, model.units, model.up) == (0, 0.001, "-y")
    assert sorted(primitive.kind for primitive in model.primitives) == ["cylinder", "plane"]
    np.testing.assert_array_equal(np.load("labels.NPY"), model.labels)
    for line in (r"cylinder .* radius 0\.2(5|49)", r"Tolerance .*\(chosen\)", r"Noise +0\.00", "Units +mm", "of 6,000"):
        assert re.search(line, out)
    assert sorted(path.name for path in Path().iterdir()) == ["labels.NPY", "out.json", "out.json.npz", "scan.xyz"]


def test_every_blender_format_is_written_and_reads_back(run):
    pytest.importorskip("bpy")
    assert run("detect scan.xyz " + " ".join(f"-o out{suffix}" for suffix in WRITES))[0] == 0
    assert Path("out.png").read_bytes().startswith(b"\x89PNG")
    for suffix in (".glb", ".obj", ".ply", ".stl", *READS):
        sides = np.ptp(primitiva.read(f"out{suffix}").points, axis=0)
        assert sorted(sides) == pytest.approx([1.5, 2, 3], abs=0.1), suffix


def test_flags_reach_the_detector(run, instead_of_detection):
    seen = {}
    instead_of_detection(lambda _, options: seen.update(options))
    assert run("detect scan.xyz --kinds cone,plane sphere --kinds torus --min-radius 1e-3 --count 4")[0] == 0
    assert seen.keys() == {option.name for option in DETECT + COMMON}
    assert (seen["kinds"], seen["min_radius"], seen["count"]) == (("plane", "sphere", "cone", "torus"), 0.001, 4)


def test_help_and_version(run):
    status, out, _ = run("detect --help")
    assert status == 0
    assert all(cli.flag(option) in out for option in DETECT + COMMON)
    status, out, _ = run("--version")
    assert status == 0
    assert re.fullmatch(r"primitiva \d+\.\d+\.\d+\n", out)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("", "required: COMMAND"),
        ("detect", "required: INPUT"),
        ("detect scan.xyz --tolerance -1", "at least 0"),
        ("detect scan.xyz --tolerance nan", "finite"),
        ("detect scan.xyz --count 1.5", "invalid int"),
        ("detect scan.xyz --kinds plane,box", "not 'box'"),
        ("detect scan.xyz --labels labels.txt", "must end in .npy"),
        ("detect scan.xyz --tol 1", "unrecognized"),
    ],
)
def test_bad_usage_exits_with_2(run, no_detection, line, cause):
    status, out, err = run(line)
    assert (status, out) == (2, "")
    assert cause in err


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("absent.ply -o out.json", "Cannot read absent.ply"),
        ("empty.ply -o out.json", "the file is empty"),
        ("cut.ply -o out.json", "the file is cut off"),
        ("scan.xyz -o out.json -o out.dxf", "its suffix is not one of .json"),
        ("scan.xyz -o absent/out.json", "the folder absent does not exist"),
        ("scan.xyz -o folder.json", "is not a file"),
        ("cut.ply -o folder.json/../cut.ply", "it is the input"),
    ],
)
def test_bad_files_get_one_line_before_the_long_work(run, no_detection, line, cause):
    Path("empty.ply").touch()
    Path("cut.ply").write_text("ply\nformat ascii 1.0\n")
    Path("folder.json").mkdir()
    status, out, err = run(f"detect {line}")
    assert (status, out, err.count("\n"), Path("out.json").exists()) == (1, "", 1, False)
    assert cause in err


@pytest.mark.parametrize("link", [Path.symlink_to, Path.hardlink_to])
@pytest.mark.parametrize("name", ["out.json", "out.json.npz", "labels.npy"])
def test_the_input_is_not_overwritten_through_a_link(run, no_detection, scan, link, name):
    link(Path(name), scan)
    status, _, err = run("detect scan.xyz -o out.json --labels labels.npy")
    assert status == 1
    assert f"{name}: it is the input" in err


@pytest.mark.parametrize("line", ["scan.xyz -o out.blend", "scan.fbx"])
def test_the_blender_extra_is_named(run, no_detection, monkeypatch, line):
    Path("scan.fbx").write_text("Kaydara")
    monkeypatch.setitem(sys.modules, "bpy", None)
    status, _, err = run(f"detect {line}")
    assert status == 1
    assert "primitiva[blender]" in err


def test_names_cannot_steer_the_terminal(run):
    _, _, err = run("detect [red]:smile:\x1b[2J\n.ply")
    assert r"[red]:smile:\x1b[2J\n.ply" in err


def test_an_empty_result_is_a_success_with_a_warning(run):
    Path("dot.xyz").write_text("1 2 3\n")
    status, out, err = run("detect dot.xyz -o out.json -q")
    assert (status, out) == (0, "")
    assert primitiva.load("out.json").warnings[0] in err


def test_a_log_gets_the_compile_notice_once_and_no_bar(run, instead_of_detection):
    instead_of_detection(lambda progress, _: [progress(0.5, stage) for stage in ("Compiling", "Compiling", "Fitting")])
    assert run("detect scan.xyz")[2] == "primitiva: Compiling\n"


def test_a_terminal_gets_a_bar(run, instead_of_detection, monkeypatch):
    monkeypatch.setenv("TTY_COMPATIBLE", "1")
    monkeypatch.setenv("TERM", "xterm")
    instead_of_detection(lambda progress, _: progress(0.5, "[bold]Fitting"))
    assert re.search(r"50%.*\[bold\]Fitting", run("detect scan.xyz")[2])


@pytest.mark.parametrize(
    ("error", "status", "message"), [(KeyboardInterrupt, 130, "Interrupted"), (MemoryError, 1, "memory")]
)
def test_a_stop_midway_is_one_line_and_leaves_nothing(run, instead_of_detection, scan, error, status, message):
    def stop(*_):
        raise error

    instead_of_detection(stop)
    returned, _, err = run("detect scan.xyz -o out.json")
    assert (returned, err.count("\n"), list(Path().iterdir())) == (status, 1, [scan])
    assert message in err


@pytest.mark.parametrize("line", ["detect scan.xyz -o out.json", "--help"])
def test_a_closed_pipe_is_no_error(line, monkeypatch):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*MODULE, *line.split()], stdout=writer, stderr=subprocess.PIPE, text=True, check=False)
    os.close(writer)
    assert done.returncode == 0
    assert "Error" not in done.stderr
    assert Path("out.json").exists() == ("-o" in line)


def test_the_module_passes_on_the_status_in_any_encoding():
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}
    done = subprocess.run([*MODULE, "detect", "扫描.ply"], env=environment, capture_output=True, check=False)
    assert (done.returncode, done.stderr.count(b"\n")) == (1, 1)
