"""The contract that every kind of surface keeps."""

import numpy as np
import pytest
from scenes import ball, funnel, noisy, only, ring, sheet, tube
from scipy.spatial.transform import Rotation

from primitiva.detectors.fitting import normal_equations, refine
from primitiva.detectors.samples import FLOOR, PRECISION, ROWS
from primitiva.detectors.shapes.kinds import FREE, MODULES, residuals
from primitiva.detectors.shapes.shape import Shape, stepped
from primitiva.options import KINDS

UP, ORIGIN = (0.0, 0.0, 1.0), (0.0, 0.0, 0.0)
SLOPE = np.tan(np.radians(25))

# For each kind: its points, the shape that they lie on, and the parameters that no pose changes.
SPECIMENS = {
    "plane": (lambda rng, n: sheet(rng, n, (-1, -1, 0), (2, 0, 0), (0, 2, 0)), (0.0, 0.0), {}),
    "sphere": (lambda rng, n: ball(rng, n, 0.8), (0.8, 0.0), {"radius": 0.8}),
    "cylinder": (lambda rng, n: tube(rng, n, 0.5, 2, 200), (0.5, 0.0), {"radius": 0.5}),
    "cone": (lambda rng, n: funnel(rng, n, 25, 1, 2) - UP, (SLOPE, SLOPE), {"half_angle": np.radians(25)}),
    "torus": (lambda rng, n: ring(rng, n, 1, 0.3, 120), (1.0, 0.3), {"major_radius": 1, "minor_radius": 0.3}),
    "ellipsoid": (lambda rng, n: ball(rng, n, 1) * (0.5, 0.8, 1.2), (0.5, 0.8), {"radii": [0.5, 0.8, 1.2]}),
}


def shape_of(kind):
    unrevolved = ((1.0, 0.0, 0.0), 1.2) if kind == "ellipsoid" else ()
    return Shape(ORIGIN, UP, *map(float, SPECIMENS[kind][1]), KINDS.index(kind), *unrevolved)


def sample_of(points):
    sample = np.zeros((ROWS, len(points)))
    sample[:3], sample[PRECISION], sample[FLOOR] = points.T, 1, 1e-12
    return sample


def step_size(kind):
    return 9 if kind == "ellipsoid" else 7


def test_every_kind_has_a_module_and_a_specimen():
    assert [module.__name__.rpartition(".")[2] for module in MODULES] == list(KINDS) == list(SPECIMENS)


@pytest.mark.parametrize("kind", KINDS)
def test_the_derivatives_match_finite_steps(rng, kind):
    shape, sample, pivot = shape_of(kind), sample_of(SPECIMENS[kind][0](rng, 200)), (0.3, -0.2, 0.1)
    values = residuals(shape, sample)
    assert np.abs(values).max() < 1e-12
    steps = 1e-7 * np.diag(FREE[shape.kind][: step_size(kind)])
    columns = np.array([residuals(stepped(shape, step, pivot), sample) - values for step in steps]) / 1e-7
    assert normal_equations(shape, sample, pivot, values, 1e9)[:-1, :-1] == pytest.approx(columns @ columns.T, abs=1e-3)


@pytest.mark.parametrize("kind", KINDS)
def test_a_fit_converges_through_a_fifth_of_outliers(rng, kind):
    exact = sample_of(SPECIMENS[kind][0](rng, 400))
    sample = np.hstack([exact, sample_of(rng.uniform(-1, 1, (100, 3)))])
    start = stepped(
        shape_of(kind),
        0.02 * rng.normal(size=9)[: step_size(kind)] * FREE[KINDS.index(kind)][: step_size(kind)],
        ORIGIN,
    )
    assert np.abs(residuals(refine(start, sample, 20)[0], exact)).max() < 1e-9


@pytest.mark.parametrize("method", ["auto", "ransac"])
@pytest.mark.parametrize("sigma", [0, 0.003])
@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_is_found_in_any_pose(rng, kind, sigma, method):
    make, _, expected = SPECIMENS[kind]
    for turn in (Rotation.identity(), Rotation.from_euler("x", np.pi), *Rotation.random(3, rng=rng)):
        found = only(turn.apply(noisy(rng, make(rng, 6000), sigma)), kind, method=method)
        assert found.support > 5900
        assert found.rms_error == pytest.approx(sigma, rel=0.1, abs=1e-6)
        for name, value in expected.items():
            assert np.sort(np.ravel(found.parameters[name])) == pytest.approx(np.ravel(value), abs=sigma + 1e-6)


@pytest.mark.parametrize(("kind", "name"), [(kind, name) for kind in KINDS[:5] for name in SPECIMENS[kind][2]])
def test_the_truth_is_within_two_standard_errors_nineteen_times_in_twenty(rng, kind, name):
    make, _, expected = SPECIMENS[kind]
    fits = [only(noisy(rng, make(rng, 2000), 0.003), kind) for _ in range(150)]
    errors = [(fit.parameters[name] - expected[name]) / fit.standard_errors[name] for fit in fits]
    assert 0.9 <= np.mean(np.abs(errors) < 2) <= 0.995
    assert np.std(errors) == pytest.approx(1, abs=0.2)
