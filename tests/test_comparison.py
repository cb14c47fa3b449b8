"""Comparing methods: the function, the command and the benchmark."""

import json

import numpy as np
import pytest

import primitiva
from benchmarks import methods
from primitiva import cli
from primitiva.options import METHODS


@pytest.fixture
def points():
    """A square with noise of 0.001, one point 0.5 above its middle, and one that is not finite."""
    random = np.random.default_rng(0)
    square = random.random((4000, 3)) * (1, 1, 0) + random.normal(0, 0.001, (4000, 3))
    return np.vstack([square, (0.5, 0.5, 0.5), (np.nan, 0, 0)])


@pytest.fixture
def scan(points, tmp_path):
    np.savetxt(tmp_path / "scan.xyz", points)
    return str(tmp_path / "scan.xyz")


def test_a_trial_has_the_error_the_share_and_the_farthest_point(points):
    shares = []
    comparison = primitiva.compare(points, methods=["hough", "auto"], progress=lambda share, _: shares.append(share))
    assert [trial.method for trial in comparison.trials] == ["auto", "hough"]
    assert shares == sorted(shares)
    for trial in comparison.trials:
        assert trial.count == 1
        assert 0.99 < trial.explained < 1
        assert trial.rms_error == pytest.approx(0.001, rel=0.05)
        assert trial.hausdorff == pytest.approx(0.5, abs=0.005)


def test_a_mesh_is_explained_by_area():
    corners = [(0, 0, 0), (3, 0, 0), (3, 1, 0), (0, 1, 0), (0, 0, 1), (0, 1, 1)]
    faces = [(0, 1, 2), (0, 2, 3), (0, 3, 5), (0, 5, 4)]
    (trial,) = primitiva.compare(corners, faces, methods="auto", min_size=2).trials
    assert (trial.count, trial.explained, trial.hausdorff) == pytest.approx((1, 0.75, 1))


def test_finding_nothing_gives_no_errors_and_the_reason(points):
    comparison = primitiva.compare(points, methods="growing", kinds="sphere")
    (trial,) = comparison.to_dict()["trials"]
    assert (trial["count"], trial["explained"], trial["rms_error"], trial["hausdorff"]) == (0, 0, None, None)
    assert comparison.warnings[0].startswith("growing: Nothing found")


def test_the_command_prints_and_writes_a_row_for_every_method(scan, tmp_path, capsys):
    assert cli.main(["compare", scan, "-o", str(tmp_path / "out.json"), "--units", "mm"]) == 0
    written = json.loads((tmp_path / "out.json").read_text())
    assert [trial["method"] for trial in written["trials"]] == list(METHODS)
    assert written["units"] == 0.001
    assert {"Hausdorff", *METHODS} <= set(capsys.readouterr().out.split())


@pytest.mark.parametrize(
    ("flags", "status", "cause"),
    [
        ("-o out.obj", 1, "not one of .json"),
        ("--methods best", 2, "methods must be one of"),
        ("--labels a.npy", 2, "unrecognized"),
    ],
)
def test_the_command_refuses_what_it_cannot_do(scan, capsys, flags, status, cause):
    assert cli.main(["compare", scan, *flags.split()]) == status
    assert cause in capsys.readouterr().err


def test_the_benchmark_scores_each_method(capsys):
    methods.main(["--methods", "auto", "growing", "--scenes", "shapes", "--conditions", "fine", "--points", "30000"])
    rows = [line.split(" | ") for line in capsys.readouterr().out.splitlines()[3:]]
    assert [row[0] for row in rows] == ["| `auto`", "| `growing`"]
    assert all(float(row[1]) > 0.8 for row in rows)
