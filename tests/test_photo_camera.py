"""Segments, junctions and the camera of one picture."""

from collections import Counter

import numpy as np
import pytest
from PIL import Image, ImageDraw

from benchmarks.cameras import turn_between
from benchmarks.scenes.shaded import Style, shot
from primitiva.detectors.photo.camera import calibrate
from primitiva.detectors.photo.junctions import find_junctions
from primitiva.detectors.photo.lines import find_lines, lengths_of

Y, X = np.indices((240, 320))


def painted(mix, first=(60, 60, 60), second=(200, 200, 200), noise=0.0):
    colors = first + mix[..., None] * np.subtract(second, first)
    return np.random.default_rng(0).normal(colors, noise).round().clip(0, 255).astype(np.uint8)


def beside_edge(x, y):
    return (x - 150.3) * np.cos(0.4) + (y - 110) * np.sin(0.4)


@pytest.fixture(scope="module")
def room():
    return shot(3, Style(), 400)


@pytest.mark.parametrize(
    ("first", "second", "noise", "tolerance"),
    [
        ((60, 60, 60), (200, 200, 200), 0, 0.05),
        ((180, 180, 180), (182, 182, 182), 0, 0.3),
        ((180, 180, 180), (185, 185, 185), 3, 0.7),
        ((150, 100, 120), (105, 133, 120), 0, 0.05),
    ],
    ids=["strong", "faint", "noisy", "only colour"],
)
def test_an_edge_is_one_segment_to_a_fraction_of_a_pixel(first, second, noise, tolerance):
    segments = find_lines(painted((beside_edge(X, Y) + 0.5).clip(0, 1), first, second, noise)).segments
    assert lengths_of(segments)[0] > 200
    assert np.abs(beside_edge(*segments[0].T)).max() < tolerance


def test_a_chessboards_lines_are_joined_across_its_squares():
    lengths = lengths_of(find_lines(painted((X // 40 + Y // 40) % 2)).segments)
    assert len(lengths) == 7 + 5
    assert lengths.min() > 220


def test_the_steps_of_smooth_shading_are_no_edges():
    assert not len(find_lines(painted(X / 320, (150, 140, 100), (180, 170, 120))).segments)


def test_a_white_border_is_no_edge():
    picture = np.pad(painted(X * 0), ((20, 20), (5, 5), (0, 0)), constant_values=255)
    assert not len(find_lines(picture).segments)


def test_a_cube_before_a_horizon_has_roberts_junctions():
    image = Image.new("RGB", (320, 240), "white")
    draw = ImageDraw.Draw(image)
    draw.rectangle((0, 130, 320, 240), "tan")
    draw.polygon([(160, 30), (230, 65), (160, 100), (90, 65)], "red")
    draw.polygon([(90, 65), (160, 100), (160, 205), (90, 170)], "green")
    draw.polygon([(230, 65), (160, 100), (160, 205), (230, 170)], "blue")
    segments = find_lines(np.asarray(image)).segments
    junctions = find_junctions(segments, 1)
    assert Counter(one.kind for one in junctions) == {"Y": 1, "arrow": 3, "L": 3, "T": 2}
    assert next(one.point for one in junctions if one.kind == "Y") == pytest.approx([160, 100], abs=1.5)
    stems = segments[[one.segments[0] for one in junctions if one.kind == "T"]]
    assert stems[..., 1] == pytest.approx(129.5, abs=1)


@pytest.mark.parametrize(
    "style",
    [Style(aliased=True), Style(level=True), Style(turned=True, roll=10, noise=3), Style(checkered=True, turned=True)],
)
def test_the_camera_is_recovered(style):
    truth = shot(2, style, 400)
    found = calibrate(truth.picture)
    assert (found.doubt, found.assumed) == (None, ())
    assert found.focal == pytest.approx(truth.focal, rel=0.02)
    assert turn_between(found.rotation, truth.rotation) < 1


def test_segments_lie_along_their_axes_in_a_right_handed_world(room):
    found = calibrate(room.picture)
    rays = found.rays(found.segments[found.directions >= 0])
    axes = found.rotation[found.directions[found.directions >= 0]]
    assert set(found.directions.tolist()) >= {0, 1, 2}
    assert np.abs(np.sum(np.cross(rays[:, 0], rays[:, 1]) * axes, axis=1)).max() < 0.005
    assert np.linalg.det(found.rotation) == pytest.approx(1)
    assert found.rotation[1, 2] >= abs(found.rotation[0, 2])
    assert np.array_equal(found.rotation, calibrate(room.picture).rotation)


def test_a_large_picture_gives_its_own_pixels(room):
    found = calibrate(np.asarray(Image.fromarray(room.picture).resize((1200, 900), Image.Resampling.BICUBIC)))
    assert found.focal == pytest.approx(3 * room.focal, rel=0.02)


def test_a_given_focal_length_is_kept(room):
    found = calibrate(room.picture, room.focal)
    assert found.focal == room.focal
    assert turn_between(found.rotation, room.rotation) < 0.5


def test_one_point_perspective_leaves_the_focal_length_assumed():
    truth = shot(3, Style(square=True), 400)
    found = calibrate(truth.picture)
    assert found.assumed == ("focal",)
    assert found.focal == pytest.approx(0.87 * 400)
    assert turn_between(found.rotation, truth.rotation) < 1


def sticks():
    image, rng = Image.new("RGB", (320, 240), "olive"), np.random.default_rng(0)
    for start, step in zip(rng.uniform(0, 320, (300, 2)), rng.normal(0, 22, (300, 2)), strict=True):
        ImageDraw.Draw(image).line([*start, *start + step], "black", 3)
    return np.asarray(image)


@pytest.mark.parametrize(
    ("picture", "cause"),
    [
        (painted(X * 0, noise=2), "blank"),
        (np.zeros((1, 1, 3), np.uint8), "blank"),
        (painted(X * 0, noise=60), "too few"),
        (painted(X // 30 % 2), "one way"),
        (sticks(), "no vanishing points"),
    ],
)
def test_too_little_structure_is_named(picture, cause):
    found = calibrate(picture)
    assert cause in found.doubt
    assert found.assumed == ("focal", "rotation")
