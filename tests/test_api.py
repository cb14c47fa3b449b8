"""The public functions: what they accept, and what they hand to the detector."""

import json
import subprocess
import sys
from importlib.resources import files
from types import SimpleNamespace

import jsonschema
import numpy as np
import pytest
import trimesh

import primitiva
from primitiva import Capture, Model, PrimitivaError
from primitiva.options import KINDS

SCHEMA = json.loads(files("primitiva.formats").joinpath("result.schema.json").read_text(encoding="utf-8"))
POINTS = np.eye(4, 3)


@pytest.fixture
def handed(monkeypatch):
    """What the detector is given, in place of running it."""
    received = SimpleNamespace()

    def detect(points, faces, normals, viewpoint, options, progress):
        vars(received).update(points=points, faces=faces, normals=normals, viewpoint=viewpoint, options=options)
        return Model([], np.full(len(points), -1, np.int32))

    monkeypatch.setattr("primitiva.detectors.pipeline.detect", detect)
    return received


@pytest.fixture(scope="module")
def every_kind():
    random = np.random.default_rng(0)
    u, v = random.uniform(0, 1, (2, 4000))
    ring, up = np.column_stack([np.cos(2 * np.pi * u), np.sin(2 * np.pi * u), 0 * u]), np.array([0, 0, 1])
    v = v[:, None]
    shapes = [
        np.column_stack([2 * u, 2 * v, 0 * u]),
        ring * np.sqrt(1 - (2 * v - 1) ** 2) + up * (2 * v - 1),
        ring * 0.5 + up * 2 * v,
        ring * (0.4 + 0.6 * v) + up * 1.5 * v,
        ring * (0.8 + 0.3 * np.cos(2 * np.pi * v)) + up * 0.3 * np.sin(2 * np.pi * v),
    ]
    points = np.concatenate([shape + np.array([4 * place, 0, 0]) for place, shape in enumerate(shapes)])
    return points + random.normal(0, 0.002, points.shape)


def test_arrays_of_the_right_type_are_not_copied(handed):
    faces, normals = np.array([[0, 1, 2]], np.int32), POINTS + 1
    primitiva.detect(POINTS, faces, normals)
    assert handed.points is POINTS
    assert handed.faces is faces
    assert handed.normals is normals


@pytest.mark.parametrize(
    "points",
    [POINTS.tolist(), POINTS.astype(int), POINTS.astype(">f4"), np.asfortranarray(POINTS), np.eye(4)[:, :3]],
)
def test_other_arrays_are_converted(handed, points):
    primitiva.detect(points, faces=[[0.0, 1.0, 2.0]])
    np.testing.assert_array_equal(handed.points, POINTS)
    assert (handed.points.dtype, handed.points.flags.c_contiguous, handed.faces.dtype) == (np.float64, True, np.int32)


def test_masked_points_are_missing_points(handed):
    primitiva.detect(np.ma.masked_equal(POINTS, 1))
    assert np.isfinite(handed.points).all(axis=1).tolist() == [False, False, False, True]


def test_no_faces_make_a_point_cloud(handed):
    primitiva.detect(POINTS, faces=[])
    assert handed.faces is None


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"source": POINTS.T}, r"points must have the shape \(n, 3\), not \(3, 4\)"),
        ({"source": None}, "not NoneType"),
        ({"source": [[1, 2, 3], [4, 5]]}, "rows of one length"),
        ({"source": POINTS * 1j}, "real numbers, not complex"),
        ({"source": np.broadcast_to(np.float32(0), (200_000_001, 3))}, "more than the limit of 200,000,000"),
        ({"source": Capture(POINTS, viewpoint=[0, 0])}, "viewpoint must be three finite numbers"),
        ({"faces": [[0, 1, 2, 3]]}, "faces must have the shape"),
        ({"faces": [[0, 1, 4]]}, "not among the 4"),
        ({"faces": [[0, 1, -1]]}, "not among the 4"),
        ({"faces": [[0, 1, 2**32]]}, "not among the 4"),
        ({"faces": [[0, 1, 1.5]]}, "not a whole number"),
        ({"normals": POINTS[:3]}, "3 normals for 4 points"),
        ({"colour": "red"}, "Unknown option 'colour'"),
    ],
)
def test_bad_arguments_are_named(arguments, cause):
    with pytest.raises(PrimitivaError, match=cause):
        primitiva.detect(**{"source": POINTS} | arguments)


def test_a_capture_gives_its_frame_unless_an_option_does(handed):
    capture = Capture(POINTS, viewpoint=np.ones(3), units=1.0, up="y", crs="EPSG:25832")
    model = primitiva.detect(capture, units="mm", threads=1)
    assert (model.units, model.up, model.crs, capture.units) == (0.001, "y", "EPSG:25832", 1.0)
    assert (handed.viewpoint.tolist(), handed.options["threads"]) == ([1, 1, 1], 1)


def test_units_and_up_describe_a_file_and_convert_nothing(tmp_path):
    (tmp_path / "a.obj").write_text("v 1 2 3\n")
    capture = primitiva.read(str(tmp_path / "a.obj"), units="ft", up="-Z")
    assert (capture.points.tolist(), capture.units, capture.up) == ([[1, 2, 3]], 0.3048, "-z")


@pytest.mark.parametrize("path", [None, 3, b"a.ply", "a\0.ply"])
def test_a_path_must_be_one(path):
    with pytest.raises(PrimitivaError, match="Expected the path of a file"):
        primitiva.read(path)


def test_a_result_of_every_kind_follows_the_schema(every_kind, tmp_path):
    model = primitiva.detect(every_kind)
    assert {primitive.kind for primitive in model.primitives} == set(KINDS) - {"ellipsoid"}
    primitiva.write(model, tmp_path / "a.JSON")
    saved = json.loads((tmp_path / "a.JSON").read_text())
    assert saved == model.to_dict()
    jsonschema.validate(saved, SCHEMA)
    del next(one for one in saved["primitives"] if one["kind"] == "cone")["apex"]
    with pytest.raises(jsonschema.ValidationError, match="apex"):
        jsonschema.validate(saved, SCHEMA)


@pytest.mark.parametrize("points", [[], np.zeros((1, 3)), np.full((500, 3), np.nan), np.ones((500, 3))])
def test_finding_nothing_is_a_result_with_a_reason(points):
    model = primitiva.detect(points)
    assert (model.primitives, model.labels.tolist()) == ([], [-1] * len(points))
    assert model.warnings
    jsonschema.validate(model.to_dict(), SCHEMA)


@pytest.mark.parametrize("name", ["scans/table_scene_mug_stereo_textured.pcd", "parts/plate_holes.STL"])
def test_real_results_follow_the_schema(data, name):
    model = primitiva.detect(data / name)
    assert model.primitives
    jsonschema.validate(json.loads(json.dumps(model.to_dict(), allow_nan=False)), SCHEMA)


def test_a_mesh_file_has_a_label_for_each_triangle(tmp_path):
    trimesh.creation.box((1, 2, 3)).export(tmp_path / "box.glb")
    model = primitiva.detect(tmp_path / "box.glb")
    assert (np.bincount(model.labels).tolist(), model.units, model.up) == ([2] * 6, 1, "y")


def test_the_input_is_untouched_and_may_be_read_only(every_kind):
    points = np.concatenate([[[np.nan, 0, 0], [np.inf, 0, 0]], every_kind])
    points.flags.writeable = False
    labels = primitiva.detect(points).labels
    assert (len(labels), labels[:2].tolist()) == (len(points), [-1, -1])
    np.testing.assert_array_equal(points[2:], every_kind)


def test_the_thread_count_leaves_no_trace(every_kind):
    assert primitiva.detect(every_kind, threads=1).to_dict() == primitiva.detect(every_kind, threads=2).to_dict()


def test_progress_can_cancel(every_kind):
    def cancel(share, stage):
        raise InterruptedError(stage)

    with pytest.raises(InterruptedError):
        primitiva.detect(every_kind, progress=cancel)


def test_formats_that_show_the_source_need_it(tmp_path):
    pytest.importorskip("bpy")
    with pytest.raises(PrimitivaError, match="needs the capture"):
        primitiva.write(Model([], np.empty(0, np.int32)), tmp_path / "a.glb")


def test_heavy_modules_wait_until_they_are_needed(tmp_path):
    script = """if True:
        import sys
        import primitiva.cli
        assert not {"numba", "scipy", "bpy"} & sys.modules.keys()
        sys.modules["bpy"] = None
        primitiva.detect([[x, y, 0] for x in range(30) for y in range(30)]).save("a.json")
    """
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    assert [primitive.kind for primitive in primitiva.load(tmp_path / "a.json").primitives] == ["plane"]
