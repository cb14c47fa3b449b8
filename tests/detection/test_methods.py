"""The methods beside `auto`: what each is meant to find, and what all of them must keep to."""

import numpy as np
import pytest
from scenes import kinds_of, noisy, posed, sheet, still_life, tube

import primitiva
from benchmarks.clouds import generate
from benchmarks.scoring import score

METHODS = ["ransac", "hough", "normals", "growing", "segments", "occupancy"]


def crate(rng, count, size):
    """The four sides and the top of a box that stands on the origin."""
    x, y, z = np.diag(size)
    corner = -(x + y) / 2
    faces = [(corner, x, z), (corner + y, x, z), (corner, y, z), (corner + x, y, z), (corner + z, x, y)]
    return np.vstack([sheet(rng, count, *face) for face in faces])


@pytest.fixture
def floor(rng):
    return sheet(rng, 30_000, (-4, -4, 0), (8, 0, 0), (0, 8, 0))


@pytest.fixture
def yard(rng, floor):
    """A crate, turned by 30 degrees, and a barrel."""
    cosine, sine = np.sqrt(3) / 2, 0.5
    turned = crate(rng, 1500, (2, 1, 1.5)) @ np.array([[cosine, sine, 0], [-sine, cosine, 0], [0, 0, 1]])
    return noisy(rng, np.vstack([floor, turned + (-2, 0, 0), tube(rng, 3000, 0.5, 1) + (2, 1, 0)]), 0.002)


@pytest.mark.parametrize(
    ("method", "scene", "least"),
    [("hough", "room", 0.8), ("segments", "room", 0.8), ("normals", "town", 0.7), ("growing", "plate", 0.8)],
)
def test_each_method_finds_the_scene_that_it_suits(method, scene, least):
    cloud = generate(scene, seed=5)
    model = primitiva.detect(cloud.points, method=method)
    assert score(cloud, model.to_dict()["primitives"], model.labels).f1 >= least


@pytest.mark.parametrize("method", ["growing", "segments"])
def test_every_kind_is_grown_or_fitted(rng, method):
    model = primitiva.detect(posed(still_life(rng), 1), method=method)
    assert kinds_of(model) == ["cone", "cylinder", "plane", "sphere", "torus"]


@pytest.mark.parametrize("degrees", [360, 150])
def test_hough_finds_the_radii_of_parallel_pipes(rng, degrees):
    pipes = [tube(rng, 6000, radius, 2, degrees) + (4 * radius, 0, 0) for radius in (0.1, 0.25, 0.6)]
    model = primitiva.detect(posed(noisy(rng, np.vstack(pipes), 0.001), 2), method="hough")
    assert sorted(one.parameters["radius"] for one in model.primitives) == pytest.approx([0.1, 0.25, 0.6], abs=0.001)


def test_manhattan_leaves_out_a_ramp(rng, floor):
    ramp = sheet(rng, 3000, (2, 0, 0.2), (1, 0, 0.7), (0, 2, 0))
    points = posed(noisy(rng, np.vstack([floor, crate(rng, 2000, (2, 2, 2)), ramp]), 0.002), 3)
    assert len(primitiva.detect(points, method="normals").primitives) == 7
    model = primitiva.detect(points, method="normals", manhattan=True)
    assert kinds_of(model) == ["plane"] * 6
    assert np.all(model.labels[-len(ramp) :] == -1)


@pytest.mark.parametrize(("up", "flip"), [(None, 1), (None, -1), ("z", 1), ("-z", -1)])
def test_occupancy_bounds_what_stands_on_the_ground(yard, up, flip):
    model = primitiva.detect(yard * (1, 1, flip), method="occupancy", up=up)
    box, barrel = model.groups
    assert [(group["id"], group["kind"]) for group in model.groups] == [(0, "box"), (1, "cylinder")]
    assert box["center"] == pytest.approx([-2, 0, 0.75 * flip], abs=0.02)
    assert sorted(box["size"]) == pytest.approx([1, 1.5, 2], abs=0.03)
    assert np.abs(box["axes"][int(np.argmax(box["size"]))]) == pytest.approx([np.sqrt(3) / 2, 0.5, 0], abs=0.01)
    assert [model.primitives[one].kind for one in box["members"]] == ["plane"] * 5
    assert barrel["center"] == pytest.approx([2, 1, 0.5 * flip], abs=0.02)
    assert barrel["size"] == pytest.approx([1, 1, 1], abs=0.03)
    assert barrel["axes"][2] == pytest.approx([0, 0, flip], abs=0.001)


def test_occupancy_parts_objects_that_touch_and_ignores_strays_and_the_ceiling(rng, floor):
    barrels = [tube(rng, 4000, 0.6, 1) + (x, 0, 0) for x in (-0.6, 0.6)]
    strays = rng.uniform((-4, -4, 0), (4, 4, 3), (2000, 3))
    points = noisy(rng, np.vstack([floor, floor + (0, 0, 3), *barrels, strays]), 0.002)
    groups = primitiva.detect(points, method="occupancy", up="z").groups
    assert sorted(group["center"][0] for group in groups) == pytest.approx([-0.6, 0.6], abs=0.05)


def test_occupancy_needs_a_plane_or_an_up_axis(rng):
    points = noisy(rng, tube(rng, 5000, 0.5, 2), 0.002)
    model = primitiva.detect(points, method="occupancy")
    assert not model.groups
    assert "no plane to take for the ground" in model.warnings[0]
    (group,) = primitiva.detect(points, method="occupancy", up="z").groups
    assert group["size"] == pytest.approx([1, 1, 2], abs=0.03)


@pytest.mark.parametrize("method", METHODS)
def test_a_seed_gives_one_result(yard, method):
    first, second = (primitiva.detect(yard, method=method, seed=4, threads=count) for count in (1, 2))
    assert first.primitives
    assert first.to_dict() == second.to_dict()
    assert np.array_equal(first.labels, second.labels)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("scale", [1e-8, 1e8])
def test_the_scale_does_not_matter(yard, method, scale):
    model = primitiva.detect(yard * scale, method=method)
    assert kinds_of(model).count("plane") == 6
    assert len(model.groups) == (2 if method == "occupancy" else len(primitiva.detect(yard, method=method).groups))


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("manhattan", [False, True])
def test_a_line_and_a_fog_hold_no_surface(rng, method, manhattan):
    for points in (np.outer(np.arange(500), (1, 0, 0)), rng.random((12, 3)), rng.random((5000, 3))):
        model = primitiva.detect(points, method=method, manhattan=manhattan, up="z")
        assert not model.primitives
        assert model.warnings


@pytest.mark.parametrize("method", METHODS)
def test_a_real_table_is_one_plane(data, method):
    model = primitiva.detect(data / "scans" / "table_test31.pcd", method=method)
    assert model.primitives[0].kind == "plane"
    assert model.primitives[0].support > 0.7 * np.count_nonzero(model.labels >= 0)
    assert len(model.primitives) < 20
