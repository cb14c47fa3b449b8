"""Deviations, measurements between primitives, and the table of dimensions."""

import csv
import math
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import primitiva
from primitiva import Capture, Model, PrimitivaError, Primitive, cli
from primitiva.detectors.model import Extent
from primitiva.detectors.shapes.surface import Surface
from primitiva.options import KINDS

X, Y, Z = np.eye(3)
TURN, SHIFT = Rotation.from_rotvec([0.3, -1.1, 0.7]).as_matrix(), np.array([500_000.0, 5_400_000.0, 300.0])


def make(kind, at=(0, 0, 0), axis=Z, radius=1.0, size=2.0, hole=None, errors=None):
    """A primitive, given in a handy frame, and then turned and moved far away."""
    z = TURN @ axis / np.linalg.norm(axis)
    x = np.cross(z, [1, 2, 3]) / np.linalg.norm(np.cross(z, [1, 2, 3]))
    origin, axes, half = TURN @ at + SHIFT, np.array([x, np.cross(z, x), z]).tolist(), size / 2
    parameters = {
        "plane": {"point": origin.tolist(), "normal": axes[2]},
        "sphere": {"center": origin.tolist(), "radius": radius},
        "cylinder": {"point": origin.tolist(), "axis": axes[2], "radius": radius},
        "cone": {"apex": (origin - size * z).tolist(), "axis": axes[2], "half_angle": 0.4},
        "torus": {"center": origin.tolist(), "axis": axes[2], "major_radius": radius, "minor_radius": radius / 4},
        "ellipsoid": {"center": origin.tolist(), "axes": axes, "radii": [radius, 2 * radius, 3 * radius]},
    }[kind]
    extent = Extent(origin.tolist(), axes, [[[-half, -half], [half, -half], [half, half], [-half, half]]])
    return Primitive(0, kind, parameters, extent, 1, standard_errors=errors or {}, hole=hole)


@pytest.mark.parametrize("kind", KINDS)
def test_deviations_are_the_detectors_distances_signed_out_of_the_material(kind):
    points = SHIFT + np.random.default_rng(0).normal(size=(50, 3))
    hole = kind != "plane" or None
    model = Model([make(kind), make(kind, hole=hole)], np.arange(50, dtype=np.int32) % 3 - 1)
    signs = np.array([np.nan, 1, -1 if hole else 1])[model.labels + 1]
    wanted = signs * Surface.of(model.primitives[0]).slopes(points)[0]
    np.testing.assert_allclose(primitiva.deviations(model, points), wanted, atol=1e-8)


def test_a_mesh_has_a_deviation_for_each_corner():
    points = np.array([[0, 0, 1], [1, 0, 2], [0, 1, -3], [1, 1, 0]]) @ TURN.T + SHIFT
    model = Model([make("plane")], np.array([0, -1], np.int32))
    found = primitiva.deviations(model, points, [[0, 1, 2], [1, 2, 3]])
    np.testing.assert_allclose(found, [[1, 2, -3], [np.nan] * 3], atol=1e-8)
    with pytest.raises(PrimitivaError, match="2 labels"):
        primitiva.deviations(model, points)


FLOOR = make("plane", size=20)
PAIRS = [
    (FLOOR, make("plane", (3, 4, 5), -Z), {"angle": 0, "plane_to_plane": 5, "parallelism": 0}),
    (FLOOR, make("plane", (3, 4, 5), X + Z), {"angle": math.pi / 4}),
    (FLOOR, make("cylinder", (0, 0, 1)), {"angle": math.pi / 2}),
    (FLOOR, make("cylinder", (0, 0, -3), X, hole=True), {"angle": 0, "axis_to_plane": 3, "wall_thickness": 2}),
    (FLOOR, make("sphere", (1, 1, 3), hole=False), {"center_to_plane": 3, "clearance": 2}),
    (FLOOR, make("cone", (0, 0, 5)), {"angle": math.pi / 2, "apex_to_plane": 3}),
    (FLOOR, make("torus", (0, 0, 5)), {"angle": math.pi / 2, "center_to_plane": 5, "gap": 4.75}),
    (FLOOR, make("torus", (0, 0, 5), X), {"angle": 0, "center_to_plane": 5, "gap": 3.75}),
    (FLOOR, make("ellipsoid", (0, 0, 5)), {"center_to_plane": 5}),
    (
        make("cylinder", hole=True),
        make("cylinder", (3, 4, 9), -Z, hole=True),
        {"angle": 0, "axis_to_axis": 5, "wall_thickness": 3},
    ),
    (
        make("cylinder", radius=5, hole=False),
        make("cylinder", (0.5, 0, 0), radius=3, size=4, hole=True),
        {"angle": 0, "axis_to_axis": 0.5, "wall_thickness": 1.5},
    ),
    (
        make("cylinder", radius=5, hole=True),
        make("cylinder", radius=4.9, hole=False),
        {"angle": 0, "axis_to_axis": 0, "clearance": 0.1},
    ),
    (
        make("cylinder", hole=False),
        make("cylinder", (7, 4, 2), X, hole=False),
        {"angle": math.pi / 2, "axis_to_axis": 4, "clearance": 2},
    ),
    (make("cylinder"), make("sphere", (3, 4, 7)), {"center_to_axis": 5, "gap": 3}),
    (make("sphere"), make("sphere", (0, 1.5, 0)), {"center_to_center": 1.5, "gap": -0.5}),
    (make("torus"), make("torus", (3, 0, 4)), {"angle": 0, "axis_to_axis": 3, "center_to_center": 5}),
]


@pytest.mark.parametrize(("first", "second", "wanted"), PAIRS)
def test_measurements(first, second, wanted):
    for pair in ((first, second), (second, first)):
        assert {name: one.value for name, one in primitiva.measure(*pair).items()} == pytest.approx(wanted, abs=1e-7)


def test_every_pair_of_kinds_has_a_measurement():
    for first, second, axis in product(KINDS, KINDS, (Z, X + Y, X + Z)):
        found = primitiva.measure(make(first), make(second, (9, 8, 7), axis))
        assert found
        assert all(math.isfinite(one.value) and one.standard_error is None for one in found.values())


def test_a_datums_tilt_counts_for_more_far_from_it():
    datum = make("plane", size=20, errors={"point": 0.003, "normal": 0.001})
    near, far = (make("sphere", (x, 0, 5), errors={"center": 0.004}) for x in (0, 12))
    errors = [primitiva.measure(datum, one)["center_to_plane"].standard_error for one in (near, far)]
    assert errors == pytest.approx([0.005, 0.013])


def table(path):
    with path.open(encoding="utf-8-sig", newline="") as stream:
        return {(row["feature"], row["dimension"]): row for row in csv.DictReader(stream)}


@pytest.fixture(scope="module")
def stepped_scan():
    """A floor that is bowed by 0.08, a shelf 12 above it, and a post of radius 5."""
    random = np.random.default_rng(0)
    u, v = random.uniform(-1, 1, (2, 3, 6000))
    floor = np.column_stack([40 * u[0], 30 * v[0], 0.08 * u[0] ** 2])
    shelf = np.column_stack([20 * u[1], 20 * v[1], 12.027 + 0 * u[1]])
    post = np.column_stack([60 + 5 * np.cos(np.pi * u[2]), 5 * np.sin(np.pi * u[2]), 20 + 10 * v[2]])
    return np.concatenate([floor, shelf, post]) + random.normal(0, 0.05, (18_000, 3))


def test_the_command_writes_a_table(stepped_scan, tmp_path):
    np.savetxt(tmp_path / "scan.xyz", stepped_scan)
    assert cli.main(["detect", str(tmp_path / "scan.xyz"), "-q", "--units", "mm", "-o", str(tmp_path / "a.csv")]) == 0
    rows = list(table(tmp_path / "a.csv").values())
    found = {row["dimension"]: row for row in rows}
    for name, wanted in (("diameter", 10), ("distance", 12)):
        assert abs(float(found[name]["value"]) - wanted) < 4 * float(found[name]["standard_error"]) < 0.1
        assert (found[name]["unit"], found[name]["status"]) == ("mm", "measured")
    assert (float(found["arc"]["value"]), found["arc"]["unit"]) == (360, "deg")
    flatness = sorted(float(row["value"]) for row in rows if row["dimension"] == "flatness")
    assert flatness[0] < 0.04 < flatness[1] < 0.1
    assert found["distance"]["reference"].startswith("Plane")
    assert "cylindricity" in found


def test_a_saved_result_keeps_its_marks_in_the_table(stepped_scan, tmp_path):
    primitiva.detect(stepped_scan, round_to=1).save(tmp_path / "a.json")
    primitiva.write(primitiva.load(tmp_path / "a.json"), tmp_path / "a.csv")
    found = {row["dimension"]: row for row in table(tmp_path / "a.csv").values()}
    marks = [(found[name]["value"], found[name]["status"], found[name]["unit"]) for name in ("diameter", "distance")]
    assert marks == [("10", "snapped", "unstated"), ("12", "snapped", "unstated")]
    assert "flatness" in found


def test_a_table_needs_the_capture_that_was_labelled(tmp_path):
    model = Model([make("plane")], np.zeros(3, np.int32))
    with pytest.raises(PrimitivaError, match="3 labels"):
        primitiva.write(model, tmp_path / "a.csv", Capture(np.zeros((4, 3))))
    assert not list(tmp_path.iterdir())
    primitiva.write(replace(model, primitives=[]), tmp_path / "a.csv")
    assert table(tmp_path / "a.csv") == {}
