"""Inputs on which detectors are known to fail their users. All run with default options."""

import numpy as np
import pytest
from scenes import ball, kinds_of, noisy, only, posed, revolved, sheet, still_life, tube

import primitiva

ALL_KINDS = ["cone", "cylinder", "plane", "sphere", "torus"]


@pytest.mark.parametrize("bow", [0.003, 0.008])
def test_a_bowed_wall_is_one_plane(rng, bow):
    wall = sheet(rng, 40_000, (-2, 0, 0), (4, 0, 0), (0, 0, 2.5))
    wall[:, 1] = bow * (1 - (wall[:, 0] / 2) ** 2)
    assert only(noisy(rng, wall, 0.002), "plane").support > 39_000


def test_a_curved_wall_stays_a_cylinder(rng):
    wall = only(noisy(rng, tube(rng, 40_000, 3, 2.5, degrees=90), 0.002), "cylinder")
    assert wall.parameters["radius"] == pytest.approx(3, rel=0.002)


@pytest.mark.parametrize("steps", [np.linspace(0, 1, 50), (np.arange(50) + 0.5) / 50, np.arange(50) / 50])
@pytest.mark.parametrize("turned", [False, True])
def test_a_cube_of_exact_grids_is_six_planes(steps, turned):
    u, v = (grid.ravel() for grid in np.meshgrid(steps, steps))
    cube = np.vstack([np.roll([np.full_like(u, side), u, v], axis, axis=0).T for axis in range(3) for side in (0, 1)])
    model = primitiva.detect(posed(cube, 1) if turned else cube)
    assert kinds_of(model) == ["plane"] * 6
    assert (model.labels >= 0).all()


@pytest.mark.parametrize("count", [4000, 40_000])
def test_a_cube_in_noise_of_a_fiftieth_of_its_side_is_six_planes(rng, count):
    cube = rng.random((count, 3))
    cube[np.arange(count), rng.integers(3, size=count)] = rng.integers(2, size=count)
    assert kinds_of(primitiva.detect(noisy(rng, cube, 0.02))) == ["plane"] * 6


def test_copies_of_one_point_do_not_hide_the_planes(rng):
    planes = [sheet(rng, 1000, (0, 0, 0), (1, 0, 0), (0, 1, 0)), sheet(rng, 1000, (2, 0, 0), (0, 1, 0), (0, 0, 1))]
    model = primitiva.detect(np.vstack([*planes, np.full((100_000, 3), 0.7)]))
    assert kinds_of(model) == ["plane", "plane"]
    assert (model.labels[:2000] >= 0).all()
    assert (model.labels[2000:] == -1).all()


@pytest.mark.parametrize(
    "points",
    [np.ones((5000, 3)), np.full((50, 3), np.nan), np.eye(3), np.arange(500.0)[:, None] * [1, 2, 3]],
    ids=["one point", "not finite", "three points", "a line"],
)
def test_a_cloud_with_no_surface_gives_the_reason(points):
    model = primitiva.detect(points)
    assert model.primitives == []
    assert model.labels.tolist() == [-1] * len(points)
    assert model.warnings[0].startswith("Nothing found: ")


@pytest.mark.parametrize("count", [500, 700, 7_000, 700_000])
def test_a_cylinder_at_any_density(rng, count):
    found = only(noisy(rng, tube(rng, count, 1, 4), 0.005), "cylinder")
    assert found.parameters["radius"] == pytest.approx(1, rel=0.01)
    assert found.support >= 0.95 * count


@pytest.mark.parametrize(
    ("scale", "shift"), [(1e-8, 0), (1e-3, 0), (1e3, 0), (1e8, 0), ((-1, 1, 1), 0), (1, (500_000, 5_400_000, 300))]
)
def test_the_shapes_follow_a_change_of_coordinates(rng, scale, shift):
    points = still_life(rng)
    plain, moved = primitiva.detect(points), primitiva.detect(points * scale + shift)
    assert kinds_of(plain) == kinds_of(moved) == ALL_KINDS
    assert (plain.labels == moved.labels).mean() > 0.995
    sphere, moved_sphere = (next(p.parameters for p in m.primitives if p.kind == "sphere") for m in (plain, moved))
    assert (np.array(moved_sphere["center"]) - shift) / scale == pytest.approx(sphere["center"], abs=1e-4)


def test_invalid_and_repeated_rows_keep_their_places(rng):
    points = still_life(rng)
    points = np.vstack([points, points[:5000]])
    points[::10], points[5::100, 1] = np.nan, np.inf
    before = points.copy()
    points.flags.writeable = False
    model = primitiva.detect(points)
    assert kinds_of(model) == ALL_KINDS
    assert (model.labels[~np.isfinite(points).all(axis=1)] == -1).all()
    assert np.array_equal(model.labels[:5000], model.labels[-5000:])
    assert np.array_equal(points, before, equal_nan=True)


@pytest.mark.parametrize("sigma", [0, 0.001, 0.002])
def test_small_spheres_on_a_large_floor(rng, sigma):
    places = rng.permutation(np.mgrid[0.25:10:0.5, 0.25:10:0.5].reshape(2, -1).T)[:200]
    spheres = [ball(rng, 300, 0.05) + (x, y, 0.05) for x, y in places]
    floor = sheet(rng, 1_000_000, (0, 0, 0), (10, 0, 0), (0, 10, 0))
    assert kinds_of(primitiva.detect(noisy(rng, np.vstack([floor, *spheres]), sigma))) == ["plane"] + ["sphere"] * 200


@pytest.mark.parametrize("sigma", [0, 0.001])
def test_scattered_points_stay_unassigned(rng, sigma):
    plane = noisy(rng, sheet(rng, 10_000, (0, 0, 0), (1, 0, 0), (0, 1, 0)), sigma)
    model = primitiva.detect(np.vstack([plane, rng.uniform((0, 0, -0.5), (1, 1, 0.5), (96, 3))]))
    assert kinds_of(model) == ["plane"]
    assert (model.labels[10_000:] >= 0).sum() <= 3


@pytest.mark.parametrize("count", [100, 1000, 10_000, 100_000])
@pytest.mark.parametrize("spread", ["uniform", "normal"])
def test_pure_noise_has_no_shapes(rng, count, spread):
    assert primitiva.detect(getattr(rng, spread)(size=(count, 3))).primitives == []


def test_strays_on_a_pipes_extension_do_not_lengthen_it(rng):
    strays = tube(rng, 5, 20, 10, degrees=180) + (0, 0, 500)
    pipe = only(noisy(rng, np.vstack([tube(rng, 5000, 20, 50, degrees=180), strays]), 0.1), "cylinder")
    sweep, length = np.ptp(pipe.extent.bounds, axis=1)
    assert length == pytest.approx(50, abs=1)
    assert np.degrees(sweep) == pytest.approx(180, abs=3)


def test_strays_a_long_way_off_change_nothing(rng):
    model = primitiva.detect(np.vstack([still_life(rng), rng.normal(size=(20, 3)) * 1e9, [[3e38, 0, 1e300]]]))
    assert kinds_of(model) == ALL_KINDS
    assert (model.labels[-21:] == -1).all()


def arc_among_outliers(rng, degrees):
    arc = noisy(rng, tube(rng, 16_000, 0.15, 0.5, degrees), 0.002)
    return np.vstack([arc, rng.uniform(arc.min(axis=0) - 0.02, arc.max(axis=0) + 0.02, (4000, 3))])


def test_a_short_arc_owns_up_to_its_uncertainty(rng):
    wide, narrow = (only(arc_among_outliers(rng, degrees), "cylinder") for degrees in (120, 15))
    assert wide.parameters["radius"] == pytest.approx(0.15, rel=0.01)
    assert narrow.standard_errors["radius"] > 20 * wide.standard_errors["radius"]


def test_two_table_tops_take_no_strip_of_the_wall(rng):
    tops = [sheet(rng, 10_000, (x, 0, 0.75), (1, 0, 0), (0, 0.8, 0)) for x in (0, 2)]
    wall = sheet(rng, 60_000, (-0.5, 0.8, 0), (4, 0, 0), (0, 0, 2))
    points = noisy(rng, np.vstack([*tops, wall]), 0.002)
    model = primitiva.detect(points)
    assert kinds_of(model) == ["plane"] * 3
    for label in (1, 2):
        assert np.ptp(points[model.labels == label, 0]) < 1.08


def test_normals_do_not_change_the_shapes(rng):
    points = noisy(rng, ball(rng, 5000, 1), 0.003)
    halves = np.where(rng.random((5000, 1)) < 0.5, points, -points)
    found = [only(points, "sphere", normals=normals) for normals in (None, points, -points, halves)]
    assert all(one.parameters == found[0].parameters for one in found)
    assert [one.hole for one in found] == [None, False, True, None]


@pytest.mark.parametrize("ratio", [5, 20, 50])
def test_the_gaps_between_scan_lines_do_not_break_a_surface(rng, ratio):
    along, across = (grid.ravel() for grid in np.meshgrid(np.arange(0, 2, 0.002), np.arange(0, 2, 0.002 * ratio)))
    floor, pipe = np.column_stack([along, across, 0 * along]), revolved(0.6, across + 1, along / 0.6)
    model = primitiva.detect(posed(noisy(rng, np.vstack([floor, pipe]), 0.0007), 2))
    assert kinds_of(model) == ["cylinder", "plane"]
    assert (model.labels >= 0).mean() > 0.98


@pytest.mark.parametrize(("thickness", "sigma"), [(0.003, 0), (0.005, 0.0003), (0.02, 0.001)])
def test_a_thin_wall_has_two_sides(rng, thickness, sigma):
    sides = [sheet(rng, 10_000, (0, 0, z), (1, 0, 0), (0, 1, 0)) for z in (0, thickness)]
    pipes = [tube(rng, 10_000, radius, 1) + (3, 0, 0) for radius in (0.2, 0.2 + thickness)]
    model = primitiva.detect(posed(noisy(rng, np.vstack([*sides, *pipes]), sigma), 3))
    assert kinds_of(model) == ["cylinder", "cylinder", "plane", "plane"]
    assert [one.support for one in model.primitives] == pytest.approx([10_000] * 4, rel=0.02)


@pytest.mark.parametrize("decimals", [2, 3, 6])
def test_rounded_coordinates_are_noise(rng, decimals):
    assert kinds_of(primitiva.detect(still_life(rng, sigma=0).round(decimals))) == ALL_KINDS


@pytest.mark.parametrize("turned", [False, True])
def test_a_wall_in_rounded_depth_is_one_plane(turned):
    x, y = (grid.ravel() for grid in np.meshgrid(np.linspace(-0.5, 0.5, 320), np.linspace(-0.4, 0.4, 240)))
    depth = 350 / np.round(350 / (4 / (1 + 0.12 * x + 0.05 * y)))
    wall = np.column_stack([x * depth, y * depth, depth]).astype(np.float32)
    assert only(posed(wall, 4) if turned else wall, "plane").support > 0.99 * len(wall)


@pytest.mark.parametrize("sigma", [0, 0.001, 0.004])
def test_a_free_form_surface_is_not_tiled(rng, sigma):
    blob = ball(rng, 60_000, 1)
    blob *= (
        1 + 0.12 * np.sin(blob @ rng.normal(size=(3, 6)) * 2.5 + rng.uniform(0, 6, 6)).sum(axis=1, keepdims=True) / 2
    )
    floor = sheet(rng, 40_000, (-2, -2, -1.5), (4, 0, 0), (0, 4, 0))
    model = primitiva.detect(noisy(rng, np.vstack([blob, floor]), sigma))
    assert model.primitives[0].support > 39_000
    assert (model.labels[:60_000] >= 0).mean() < 0.15


def test_a_levelled_floor_does_not_hide_the_noisy_shapes_on_it(rng):
    points = still_life(rng)
    points[:12_000, 2] = 0
    model = primitiva.detect(points)
    assert kinds_of(model) == ALL_KINDS
    assert (model.labels >= 0).mean() > 0.97


def box(rng, count, sides):
    points = rng.random((count, 3))
    points[np.arange(count), rng.integers(3, size=count)] = rng.integers(2, size=count)
    return points * sides


def test_a_sparse_box_with_little_noise_is_not_taken_for_exact(rng):
    model = primitiva.detect(posed(noisy(rng, box(rng, 500, (1, 0.8, 0.6)), 0.0005), 1))
    assert kinds_of(model) == ["plane"] * 6


def test_points_closer_than_working_precision_are_harmless(rng):
    points = np.vstack([noisy(rng, box(rng, 6000, 1), 0.001) + 2, rng.normal(size=(20_000, 3)) * 1e-20])
    assert kinds_of(primitiva.detect(points)) == ["plane"] * 6


def test_clusters_far_apart_keep_their_own_scale(rng):
    points = noisy(rng, np.vstack([box(rng, 6000, 1), box(rng, 6000, 1) + 1e6]), 0.001)
    assert kinds_of(primitiva.detect(points)) == ["plane"] * 12


def test_the_vertices_of_a_coarse_torus():
    around, tube_angle = (grid.ravel() for grid in np.meshgrid(np.arange(48) / 48, np.arange(12) / 12))
    reach, height = 1 + 0.25 * np.cos(2 * np.pi * tube_angle), 0.25 * np.sin(2 * np.pi * tube_angle)
    assert only(revolved(reach, height, 2 * np.pi * around), "torus").support == 576


def test_stair_treads_are_not_rounded_depth(rng):
    treads = [sheet(rng, 1500, (0.28 * step, 0, 0.17 * step), (0.28, 0, 0), (0, 1, 0)) for step in range(8)]
    assert kinds_of(primitiva.detect(np.vstack(treads))) == ["plane"] * 8


def test_a_fillet_keeps_its_radius_between_tangent_neighbours(rng):
    floor, wall = (
        sheet(rng, 20_000, (0.1, 0, 0), (1, 0, 0), (0, 1, 0)),
        sheet(rng, 20_000, (0, 0, 0.1), (0, 0, 1), (0, 1, 0)),
    )
    fillet = (0.1, 0, 0.1) + tube(rng, 3140, 0.1, 1, degrees=90)[:, [0, 2, 1]] * (-1, 1, -1)
    model = primitiva.detect(noisy(rng, np.vstack([floor, wall, fillet]), 0.002))
    assert kinds_of(model) == ["cylinder", "plane", "plane"]
    found = model.primitives[2]
    assert found.parameters["radius"] == pytest.approx(0.1, abs=3 * found.standard_errors["radius"])
    assert found.support == pytest.approx(3140, rel=0.05)


@pytest.mark.parametrize("seed", [33, 36])  # on these, a region starts on the rim and spreads over both sides
def test_a_slab_is_not_lost_as_a_flat_ellipsoid(seed):
    rng, size, count = np.random.default_rng(seed), np.array([4, 2.5, 0.19]), 6000
    points, across = rng.random((count, 3)) * size, rng.choice(3, count, p=[0.03, 0.04, 0.93])
    points[np.arange(count), across] = rng.integers(2, size=count) * size[across]
    model = primitiva.detect(points + rng.normal(0, 0.003, points.shape))
    assert [(one.kind, one.support > 2500) for one in model.primitives[:2]] == [("plane", True)] * 2
