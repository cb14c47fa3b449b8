"""The rendered rooms agree with their own truth, and the shipped model reads ones that it has not seen."""

import numpy as np
import pytest

from benchmarks import default_model
from benchmarks.scenes.blocks import boxes_in_a_room
from benchmarks.scenes.homes import photographs
from primitiva.detectors.photo.camera import calibrate
from primitiva.detectors.photo.normals import predict
from primitiva.detectors.photo.patches.examples import depth_normals
from primitiva.formats.normal_models import read_model
from primitiva.formats.rgbd import read_frames


@pytest.mark.parametrize(("seed", "turned"), [(0, False), (1, True), (2, True)])
def test_each_pixel_lies_on_its_box_or_on_the_room(seed, turned):
    shot = boxes_in_a_room(seed, "flat", count=3, turned=turned, size=(160, 120))
    points, labels = shot.pose.to_world(shot.camera.points(shot.depth)), shot.labels.ravel()
    room = {"center": (0, 0, shot.room[2] / 2), "axes": np.eye(3), "size": shot.room}
    assert np.unique(labels).tolist() == [-1, 0, 1, 2]
    for label, box in enumerate([room, *shot.boxes], -1):
        local = (points[labels == label] - box["center"]) @ box["axes"].T
        np.testing.assert_allclose((np.abs(local) - box["size"] / 2).max(axis=1), 0, atol=1e-4)


def test_the_script_writes_frames_that_training_reads(tmp_path, monkeypatch):
    monkeypatch.setattr(default_model, "SIZE", (96, 72))
    default_model.render(tmp_path, room := default_model.BARE - 1)
    frames = read_frames(tmp_path)
    assert not frames.warnings
    for found, made in zip(frames, default_model.frames_of(room), strict=True):
        assert found.camera == made.camera
        np.testing.assert_allclose(found.depth, made.depth, atol=6e-4)


def test_the_shipped_model_beats_the_best_constant_guess_in_a_new_home():
    model, cosines, truths = read_model(), [], []
    for picture, depth, camera in photographs(0, 2, (320, 240)):
        truths.append(depth_normals(depth, camera))
        cosines.append((predict(picture, model, calibrate(picture)).normals * truths[-1]).sum(axis=2))
    assert np.mean(cosines) > np.linalg.norm(np.mean(truths, axis=(0, 1, 2))) + 0.1
