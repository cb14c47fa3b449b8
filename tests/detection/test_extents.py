"""Primitives are trimmed to their points."""

import numpy as np
import pytest
from scenes import ball, funnel, noisy, only, posed, ring, sheet, tube

from primitiva.detectors.outlines import outline


def area(loop):
    x, y = np.asarray(loop).T
    return (x @ np.roll(y, -1) - y @ np.roll(x, -1)) / 2


def cap(points):
    return points[points[:, 0] > 0.5]


def crossings(loops):
    starts = np.concatenate(loops)
    edges = np.concatenate([np.roll(loop, -1, axis=0) for loop in loops]) - starts

    def side(points):
        offsets = points[None] - starts[:, None]
        return edges[:, None, 0] * offsets[..., 1] - edges[:, None, 1] * offsets[..., 0]

    straddles = side(starts) * side(starts + edges) < -1e-15
    return int((straddles & straddles.T).sum())


def test_a_plane_keeps_its_notch_and_its_hole(rng):
    points = sheet(rng, 40_000, (0, 0, 0), (4, 0, 0), (0, 2, 0))
    x, y, _ = points.T
    points = points[~((x > 3) & (y > 1)) & (np.hypot(x - 1, y - 1) > 0.5)]
    extent = only(posed(noisy(rng, points, 0.002), 1), "plane").extent
    assert sorted(map(area, extent.loops)) == pytest.approx([-np.pi / 4, 7], rel=0.04)
    assert np.ptp(extent.bounds, axis=1) == pytest.approx([4, 2], abs=0.03)
    assert np.linalg.det(extent.axes) == pytest.approx(1)
    assert sum(map(len, extent.loops)) < 80


@pytest.mark.parametrize("count", [300, 3000, 100_000])
def test_chance_gaps_are_not_holes(rng, count):
    loops = only(noisy(rng, sheet(rng, count, (0, 0, 0), (1, 0, 0), (0, 1, 0)), 0.001), "plane").extent.loops
    assert [area(loop) for loop in loops] == pytest.approx([1], abs=3 / np.sqrt(count))


@pytest.mark.parametrize("seed", range(30))
def test_loops_never_cross(seed):
    rng = np.random.default_rng(seed)
    points = rng.random((2, 4000))
    points = points[:, np.sin(rng.normal(size=(5, 2)) * 12 @ points).sum(axis=0) > rng.uniform(-1, 1)].copy()
    loops = outline(points, rng.uniform(0.015, 0.05, points.shape[1]), 0.015)
    assert sum(map(area, loops)) > 0
    assert crossings(loops) == 0


@pytest.mark.parametrize(
    ("kind", "make", "spans"),
    [
        ("cylinder", lambda rng: tube(rng, 6000, 0.5, 2, 100), (np.radians(100), 2)),
        ("cylinder", lambda rng: tube(rng, 6000, 0.5, 2), (2 * np.pi, 2)),
        ("cone", lambda rng: funnel(rng, 6000, 30, 1, 2), (2 * np.pi, 1)),
        ("torus", lambda rng: ring(rng, 6000, 1, 0.3, 90), (np.pi / 2, 2 * np.pi)),
        ("sphere", lambda rng: ball(rng, 6000, 1), (2 * np.pi, np.pi)),
        ("sphere", lambda rng: cap(ball(rng, 20_000, 1)), (2 * np.pi, np.pi / 3)),
    ],
)
def test_a_curved_surface_spans_what_was_seen(rng, kind, make, spans):
    extent = only(posed(noisy(rng, make(rng), 0.002), 5), kind).extent
    assert np.ptp(extent.bounds, axis=1) == pytest.approx(spans, abs=0.04)
