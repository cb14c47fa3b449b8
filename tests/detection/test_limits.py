"""The user's controls hold for the final shapes."""

import numpy as np
import pytest
from scenes import ball, funnel, kinds_of, noisy, only, sheet, still_life, tube

import primitiva


@pytest.mark.parametrize("kinds", [["plane"], ["cylinder"], ["sphere", "torus"], ["cone", "ellipsoid"]])
def test_other_kinds_are_left_alone_rather_than_tiled(rng, kinds):
    model = primitiva.detect(still_life(rng), kinds=kinds)
    assert set(kinds_of(model)) <= set(kinds)
    assert set(kinds_of(model)) >= set(kinds) - {"ellipsoid"}
    assert len(model.primitives) <= len(kinds)


def test_a_slight_taper_passes_for_a_cylinder_within_the_tolerance(rng):
    points = noisy(rng, funnel(rng, 8000, 3, 19.5, 20.5), 0.001)
    only(points, "cone")
    assert only(points, "cylinder", kinds="cylinder", tolerance=0.05).support > 7900


def test_radius_limits(rng):
    points = noisy(rng, np.vstack([ball(rng, 3000, radius) + (3 * radius, 0, 0) for radius in (0.2, 0.6, 2)]), 0.002)
    model = primitiva.detect(points, min_radius=0.3, max_radius=1)
    assert [one.parameters["radius"] for one in model.primitives] == pytest.approx([0.6], abs=0.001)
    assert set(model.labels[:3000]) == set(model.labels[6000:]) == {-1}


def test_radius_limits_hold_along_a_whole_cone(rng):
    points = noisy(rng, funnel(rng, 5000, 45, 1, 3), 0.002)
    only(points, "cone", min_radius=1, max_radius=2.5)
    assert primitiva.detect(points, max_radius=0.9).primitives == []


def test_the_smallest_size_is_the_longest_side(rng):
    strip, tile = (
        sheet(rng, 3000, (0, 0, 0), (2, 0, 0), (0, 0.2, 0)),
        sheet(rng, 3000, (0, 1, 1), (0.6, 0, 0), (0, 0.6, 0)),
    )
    model = primitiva.detect(noisy(rng, np.vstack([strip, tile, tube(rng, 3000, 0.2, 0.5) + 3]), 0.001), min_size=1)
    assert kinds_of(model) == ["plane"]
    assert (model.labels[3000:] == -1).all()


def test_limits_that_leave_nothing_say_so(rng):
    assert "outside the limits" in primitiva.detect(still_life(rng), min_size=100).warnings[0]


@pytest.mark.parametrize("tolerance", [0.001, 0.004, 0.02, 0.05])
def test_no_point_lies_beyond_the_tolerance(rng, tolerance):
    model = primitiva.detect(still_life(rng), tolerance=tolerance)
    assert kinds_of(model) == ["cone", "cylinder", "plane", "sphere", "torus"]
    assert model.tolerance == tolerance
    assert max(one.max_error for one in model.primitives) <= tolerance * (1 + 1e-9)
    assert bool(model.warnings) == (tolerance < 0.003)


def test_a_wide_tolerance_levels_small_steps(rng):
    terraces = [sheet(rng, 5000, (x, 0, 0.01 * (x % 2)), (1, 0, 0), (0, 2, 0)) for x in range(4)]
    points = noisy(rng, np.vstack(terraces), 0.0005)
    assert kinds_of(primitiva.detect(points)) == ["plane"] * 4
    assert only(points, "plane", tolerance=0.03).support == len(points)


def test_a_wide_tolerance_fits_an_uneven_surface(rng):
    lumpy = ball(rng, 30_000, 1)
    lumpy *= 1 + 0.01 * np.sin(7 * lumpy).sum(axis=1, keepdims=True)
    assert only(lumpy, "sphere", tolerance=0.05).support > 29_000


def test_the_chosen_tolerance_follows_the_noise(rng):
    for sigma in (0.0005, 0.005):
        model = primitiva.detect(still_life(rng, sigma))
        assert model.noise == pytest.approx(sigma, rel=0.2)
        assert 2.5 * sigma < model.tolerance < 4.5 * sigma


def test_a_close_call_names_the_runner_up(rng):
    assert only(noisy(rng, tube(rng, 3000, 1, 2), 0.002), "cylinder").runner_up is None
    band = ball(rng, 60_000, 1)
    assert only(noisy(rng, band[np.abs(band[:, 2]) < 0.03], 0.004), "cylinder").runner_up in ("sphere", "cone", "torus")
