"""The generator's answers are true, and the scorer counts what it says."""

import numpy as np
import pytest

from benchmarks import accuracy
from benchmarks.clouds import CONDITIONS, generate
from benchmarks.frames import Frame, X, Z
from benchmarks.patches import FULL_TURN, Patch
from benchmarks.profiles import draw, enclosed, rectangle
from benchmarks.scenes import SCENES
from benchmarks.scenes.scene import Scene, Station
from benchmarks.scoring import distances, score
from benchmarks.sensors import STEREO
from benchmarks.solids import face, revolve
from benchmarks.surfaces import Cylinder, Torus


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(scope="module")
def cloud():
    return generate("shapes", "rough", 20_000)


@pytest.mark.parametrize("condition", ["clean", "laser"])
@pytest.mark.parametrize("scene", SCENES)
def test_labelled_points_lie_on_their_primitives(scene, condition):
    cloud = generate(scene, condition, 10_000, seed=1)
    assert len(cloud.points) == pytest.approx(10_000, rel=0.2)
    for label, primitive in enumerate(cloud.primitives):
        assert np.abs(distances(primitive, cloud.exact[cloud.labels == label])).max(initial=0) < 1e-9 * cloud.diagonal


@pytest.mark.parametrize("condition", [name for name in CONDITIONS if name != "clean"])
def test_noise_is_as_stated(condition):
    cloud = generate("plate", condition, 10_000)
    errors = (cloud.points - cloud.exact)[cloud.labels >= 0]
    directions = 1 if CONDITIONS[condition].sensor else 3  # a sensor errs along its rays only
    assert np.sqrt(np.sum(errors**2) / len(errors) / directions) == pytest.approx(cloud.noise, rel=0.3)
    assert np.sum(cloud.labels < 0) == 10_000 * CONDITIONS[condition].outliers


def test_the_seed_alone_decides_the_layout():
    first, again, other = (generate("room", "stereo", 3000, seed) for seed in (4, 4, 5))
    assert np.array_equal(first.points, again.points)
    assert first.primitives == generate("room", "clean", 500, seed=4).primitives
    assert first.primitives != other.primitives


def test_a_filleted_and_chamfered_profile_turns_into_patches_of_the_right_area():
    patches = revolve(draw([(0, 0), (4, 0, 1), (4, 6, 0, 1), (0, 6)]), Frame.at())
    assert [type(patch.surface).__name__ for patch in patches] == ["Plane", "Torus", "Cylinder", "Cone", "Plane"]
    areas = np.pi * np.array([9, 3 * np.pi + 2, 32, 7 * np.sqrt(2), 9])
    assert [patch.area for patch in patches] == pytest.approx(areas, rel=0.03)


def test_samples_are_even_by_area(rng):
    points = Patch(Torus(2, 1), Frame.at(), FULL_TURN, FULL_TURN).sample(50_000, rng)
    outer_share = np.mean(np.hypot(points[:, 0], points[:, 1]) > 2)
    assert outer_share == pytest.approx(0.5 + 1 / (2 * np.pi), abs=0.01)


def test_a_rod_casts_a_shadow_that_cuts_a_wall_in_two(rng):
    wall = face(enclosed(rectangle(4, 4)), Frame.along([0, 0, 0], X, Z))
    rod = Patch(Cylinder(0.2), Frame.at(2, 0.4), FULL_TURN, (-3, 3))
    scene = Scene([wall, rod], stations=[Station.facing([4, 0, 0], [0, 0, 0], 0.5)])
    reading = STEREO.scan(scene, 10_000, 1e-3, rng)
    across = reading.exact[reading.elements == 0, 1]
    assert not np.any(np.abs(across - 0.8) < 0.35)
    assert np.array_equal(reading.cut_off[reading.elements == 0], across > 0.8)


def test_the_truth_scores_perfectly(cloud):
    result = score(cloud, cloud.primitives, cloud.labels)
    assert (result.f1, result.iou, result.clutter_taken, result.found, result.true) == (1, 1, 0, 15, 15)
    assert result.fit_error < 1e-9


def test_finding_nothing_scores_zero(cloud):
    result = score(cloud, [], np.full(len(cloud.points), -1))
    assert (result.f1, result.iou, result.found) == (0, 0, 0)


def test_a_wrong_kind_costs_f1_but_not_iou(cloud):
    result = score(cloud, [cloud.primitives[1], *cloud.primitives[1:]], cloud.labels)
    assert (result.f1, result.iou) == pytest.approx((14 / 15, 1))


def test_a_primitive_made_of_outliers_is_a_false_detection(cloud):
    result = score(cloud, [*cloud.primitives, cloud.primitives[0]], np.where(cloud.labels < 0, 15, cloud.labels))
    assert (result.f1, result.clutter_taken) == pytest.approx((30 / 31, 1))


def test_fit_error_is_in_noise_sigmas(cloud):
    sphere = cloud.primitives[1]
    swollen = sphere | {"radius": sphere["radius"] + 2 * cloud.noise}
    assert score(cloud, [swollen], np.where(cloud.labels == 1, 0, -1)).fit_error == pytest.approx(2)


def test_the_peers_shapes_are_read_so_that_they_fit_their_points():
    peer = pytest.importorskip("benchmarks.peer", reason="CGAL has no wheel for this Python")
    cloud = generate("shapes", "fine", 20_000)
    found = peer.detect(cloud, peer.Settings(gap=0.02, support=0.005))
    assert len(found.primitives) >= 10
    for label, primitive in enumerate(found.primitives):
        if primitive.get("major_radius", np.inf) > primitive.get("minor_radius", 0):  # CGAL allows spindle tori
            assert np.median(np.abs(distances(primitive, cloud.points[found.labels == label]))) < 10 * cloud.noise


def test_accuracy_prints_a_summary_row(capsys):
    accuracy.main(["--scenes", "shapes", "--conditions", "fine", "--points", "20000", "--peer", "none"])
    condition, detector, f1, *_ = capsys.readouterr().out.splitlines()[-1].strip("| ").split(" | ")
    assert (condition, detector) == ("fine", "auto")
    assert float(f1) > 0.8
