"""Training on RGB-D frames, the model's file, and the normals that it tells."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image
from scipy.spatial.transform import Rotation

import primitiva
from primitiva import PrimitivaError
from primitiva.cli import main
from primitiva.detectors.depth.camera import Camera
from primitiva.detectors.photo.camera import calibrate
from primitiva.detectors.photo.normals import predict
from primitiva.detectors.photo.patches import cues, network, training
from primitiva.detectors.photo.patches.descent import Lessons, descend, first_weights
from primitiva.detectors.photo.patches.discovery import svm
from primitiva.detectors.photo.patches.examples import depth_normals, example_of, varied
from primitiva.detectors.photo.patches.grids import dot, unit
from primitiva.detectors.photo.patches.network import Network, blend
from primitiva.formats.normal_models import read_arrays, read_model, write_arrays

CAMERA = Camera(160, 120, 131.25, 131.25, 79.5, 59.5)
OPTIONS = {"primitives": 16, "steps": 4}


def room(heading):
    """The picture, depth and normals of a tiled box, seen from inside."""
    rotation = Rotation.from_euler("xz", [-105, heading], degrees=True).as_matrix()
    rays = CAMERA.points(np.ones((120, 160))).reshape(120, 160, 3) @ rotation.T
    reach = np.array([2, 3, 1.3]) / np.abs(rays)
    depth, faces = reach.min(axis=2), np.eye(3)[reach.argmin(axis=2)]
    tiles = np.floor(2 * rays * depth[..., None] * (1 - faces)).sum(axis=2, keepdims=True) % 2
    return (60 + 60 * tiles + 90 * faces).astype(np.uint8), depth, -np.sign(rays) * faces @ rotation


def degrees(first, second):
    return np.degrees(np.arccos(dot(unit(first), unit(second)).clip(-1, 1)))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("frames")
    for number, heading in enumerate((-30, 15, 35, -10)):
        picture, depth, _ = room(heading)
        Image.fromarray(picture).save(folder / f"{number}.color.png")
        Image.fromarray((1000 * depth).astype(np.uint16)).save(folder / f"{number}.depth.png")
    return folder


@pytest.fixture(scope="module", autouse=True)
def short_stages():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(training, "_STEPS_IN_A_STAGE", 2)
        patch.setattr(training, "_POOLED_VIEWS", 4)
        yield


@pytest.fixture(scope="module")
def model(folder, short_stages, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "model.npz"
    assert main(["train", str(folder), "-o", str(path), "--primitives", "16", "--steps", "4", "--threads", "1"]) == 0
    return path


def interrupt(folder, output, at, **options):
    def progress(share, stage):
        if share > at:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        primitiva.train(folder, output, progress=progress, **OPTIONS | options)


def test_training_leaves_a_model_and_its_sheet(model):
    assert sorted(path.name for path in model.parent.iterdir()) == ["model.npz", "model.primitives.png"]
    assert len(read_model(model).primitives.biases) == 16
    with Image.open(model.with_suffix(".primitives.png")) as sheet:
        assert np.asarray(sheet).std() > 20


def test_a_resumed_training_on_more_threads_gives_the_same_file(folder, model, tmp_path):
    interrupt(folder, tmp_path / "model.npz", 0.85)
    next(tmp_path.glob("*/*frame-1.stage")).write_bytes(b"damaged")
    stages = []
    done = primitiva.train(folder, tmp_path / "model.npz", progress=lambda _, stage: stages.append(stage), **OPTIONS)
    assert done.resumed
    assert "Discovering primitives" not in stages
    assert stages.count("Fitting the network") == 2
    assert (tmp_path / "model.npz").read_bytes() == model.read_bytes()


def test_changed_frames_or_options_are_not_resumed(folder, tmp_path):
    def keys_after(**options):
        interrupt(frames, tmp_path / "model.npz", -1, threads=1, **options)
        return {path.name.split("-")[0] for path in tmp_path.glob("*/*.stage")}

    frames = shutil.copytree(folder, tmp_path / "frames")
    first, second = keys_after(), keys_after(seed=1)
    shutil.copy(frames / "0.depth.png", frames / "1.depth.png")
    assert len(first | second | (third := keys_after(seed=1))) == 3
    assert len(third) == 1


def test_too_few_frames_with_depth_are_refused(folder, tmp_path):
    frames = shutil.copytree(folder, tmp_path / "frames")
    Image.fromarray(np.zeros((120, 160), np.uint16)).save(frames / "0.depth.png")
    with pytest.raises(PrimitivaError, match=r"needs 4 frames .* has 3"):
        primitiva.train(frames, units="mm", up="z")


def test_primitives_tell_the_normals_of_another_view(model):
    picture, _, truth = room(25)
    found = predict(picture, read_model(model), calibration := calibrate(picture))
    assert degrees(found.dense, truth).mean() < 0.65 * degrees(np.array([0, 0, -1.0]), truth).mean()
    assert np.median(degrees(found.sparse, truth)[found.sparse.any(axis=2)]) < 25
    assert np.abs(found.manhattan @ calibration.rotation.T).max(axis=2) == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize("shape", [(1, 1), (30, 400), (90, 50)])
def test_any_picture_gets_unit_normals_that_face_the_camera(model, shape):
    picture = np.zeros((*shape, 3), np.uint8)
    found = predict(picture, read_model(model), calibration := calibrate(picture))
    assert np.linalg.norm(found.normals, axis=2) == pytest.approx(np.ones(shape), abs=1e-4)
    assert (dot(found.normals, calibration.rays(np.indices(shape[::-1]).T)) < 0).all()
    assert ((found.confidence >= 0) & (found.confidence <= 1)).all()


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"format": "other"}, "not a model"),
        ({"version": 99}, "version 99"),
        ({"means": np.zeros(3, np.float16)}, "wrong shape"),
        ({"spreads": np.full(cues.COUNT, np.nan, np.float16)}, "impossible"),
    ],
)
def test_a_model_is_checked(model, tmp_path, change, complaint):
    write_arrays(read_arrays(model) | change, tmp_path / "other.npz")
    with pytest.raises(PrimitivaError, match=complaint):
        read_model(tmp_path / "other.npz")


def test_a_cut_or_pickled_model_is_refused(model, tmp_path):
    (tmp_path / "cut.npz").write_bytes(model.read_bytes()[:5000])
    np.savez(tmp_path / "pickled.npz", format=np.array([{}]))
    for name in ("cut.npz", "pickled.npz"):
        with pytest.raises(PrimitivaError, match="damaged, or is no"):
            read_model(tmp_path / name)


@pytest.mark.parametrize("scale", [1e-3, 1e3])
def test_true_normals_need_no_scale_and_avoid_holes(scale):
    _, depth, truth = room(20)
    depth[50:60, 70:90] = np.nan
    normals = depth_normals(scale * depth, CAMERA)
    assert not normals[50:60, 70:90].any()
    assert np.percentile(degrees(normals, truth), 75) < 0.5


def test_varied_views_keep_normals_and_axes_together():
    picture, _, truth = room(20)
    example = example_of(picture, truth.astype(np.float32), calibrate(picture))
    for seed in range(4):
        view = varied(example, (24, 32), np.random.default_rng(seed))
        assert np.median(degrees(view.shot.axes((48, 64)), view.normals[:, :, None]).min(axis=2)) < 3


def test_the_svm_finds_the_direction_that_separates():
    positives, negatives = np.random.default_rng(0).normal(size=(2, 40, 3)).astype(np.float32) * np.float32([0.1, 3, 3])
    assert unit(svm(positives + np.float32([1, 2, 0]), negatives))[0] > 0.99


def test_the_network_gradient_matches_differences():
    random = np.random.default_rng(0)
    weights = {name: layer.astype(float) for name, layer in first_weights(0).items()}
    inputs, net = random.normal(size=(2, 9, 12, cues.COUNT)), Network(weights)
    outputs, back = net(inputs)
    back(direction := random.normal(size=outputs.shape))
    for name, layer in weights.items():
        change = 1e-8 * random.normal(size=layer.shape)
        moved = Network(weights | {name: layer + change})(inputs)[0]
        assert np.sum((moved - outputs) * direction) == pytest.approx(np.sum(net.gradients[name] * change), 0.01)


def test_descent_learns_which_axis_a_cue_names(monkeypatch):
    monkeypatch.setattr(network, "WIDTHS", (16, 8))
    inputs = np.random.default_rng(0).normal(size=(64, 4, 4, cues.COUNT)).astype(np.float32)
    axes = np.broadcast_to(np.eye(3, dtype=np.float32), (64, 4, 4, 3, 3))
    truth = np.eye(3)[inputs[..., :3].argmax(axis=-1)]
    weights = first_weights(0)
    momenta = {name: 0 * layer for name, layer in weights.items()}
    with ThreadPoolExecutor(1) as pool:
        for step in range(100):
            descend(weights, momenta, Lessons(inputs, axes, truth), 0.02 * (1 - step / 100), (0, step), pool)
    assert degrees(blend(Network(weights)(inputs)[0], axes)[0], truth).mean() < 30  # 55 at the start


def test_training_goes_on_from_the_shipped_network_unless_it_starts_afresh(folder, model):
    def likeness(trained):
        return np.corrcoef(trained.weights["first"].ravel(), read_model().weights["first"].ravel())[0, 1]

    assert likeness(read_model(model)) > 0.99
    assert likeness(primitiva.train(folder, afresh=True, seed=1, **OPTIONS).model) < 0.2
