"""The methods `hierarchy` and `lloyd`, and what any method does with a `count`."""

import numpy as np
import pytest
from scenes import ball, kinds_of, noisy, posed, revolved, still_life
from scipy.spatial import ConvexHull

import primitiva

METHODS = ("hierarchy", "lloyd")


def lathed(profile, sides):
    """The mesh of a profile of (reach, height), turned about z."""
    angles = np.arange(sides) * 2 * np.pi / sides
    points = np.vstack([revolved(reach, np.full(sides, height), angles) for reach, height in profile])
    here = np.arange((len(profile) - 1) * sides)
    beside = here - here % sides + (here + 1) % sides
    faces = np.vstack(
        [np.column_stack([here, beside, beside + sides]), np.column_stack([here, beside + sides, here + sides])]
    )
    return posed(points, 1), faces


def knob():
    """A base, a wall, a tangent fillet and a top."""
    fillet = [(0.7 + 0.3 * np.cos(turn), 1 + 0.3 * np.sin(turn)) for turn in np.linspace(0, np.pi / 2, 7)]
    return lathed([(0, 0), (1, 0), *fillet, (0, 1.3)], 32)


def potato(count=4000):
    """A closed mesh that lies on no primitive."""
    directions = ball(np.random.default_rng(0), count, 1.0)
    x, y, z = directions.T
    bumps = 1 + 0.2 * np.sin(4 * x) * np.cos(3 * y) + 0.15 * np.sin(5 * z + x)
    return directions * bumps[:, None], ConvexHull(directions).simplices


def rms_error(model):
    errors, supports = np.transpose([(primitive.rms_error, primitive.support) for primitive in model.primitives])
    return np.sqrt(np.average(errors**2, weights=supports))


@pytest.mark.parametrize(("method", "count"), [("hierarchy", None), ("hierarchy", 50), ("lloyd", None)])
def test_tangent_surfaces_of_a_tessellation_are_parted(method, count):
    model = primitiva.detect(*knob(), method=method, count=count)
    assert kinds_of(model) == ["cylinder", "plane", "plane", "torus"]
    assert model.primitives[0].parameters["minor_radius"] == pytest.approx(0.3, rel=1e-4)


@pytest.mark.parametrize(("sides", "kinds"), [(6, ["plane"] * 6), (12, ["cylinder"])])
@pytest.mark.parametrize("method", METHODS)
def test_the_facet_angle_parts_prisms_from_cylinders(method, sides, kinds):
    assert kinds_of(primitiva.detect(*lathed([(1, 0), (1, 2)], sides), method=method)) == kinds


@pytest.mark.parametrize("method", METHODS)
def test_a_cloud_is_parted_by_its_noise(method):
    model = primitiva.detect(still_life(np.random.default_rng(0)), method=method)
    assert kinds_of(model) == ["cone", "cylinder", "plane", "sphere", "torus"]


@pytest.mark.parametrize("method", METHODS)
def test_a_tolerance_sets_the_number_of_primitives(method):
    coarse, fine = (primitiva.detect(*potato(), method=method, kinds="plane", tolerance=one) for one in (0.1, 0.02))
    assert 6 < len(coarse.primitives) < len(fine.primitives) / 2
    assert rms_error(fine) < 0.02 < rms_error(coarse) < 0.1


@pytest.mark.parametrize("as_mesh", [True, False])
@pytest.mark.parametrize("method", ["auto", *METHODS])
def test_a_count_covers_an_organic_surface_and_more_come_closer(method, as_mesh):
    points, faces = potato(4000 if as_mesh else 20_000)
    few, many = (primitiva.detect(points, faces if as_mesh else None, method=method, count=count) for count in (5, 30))
    assert (len(few.primitives), len(many.primitives)) == (5, 30)
    assert min((few.labels >= 0).mean(), (many.labels >= 0).mean()) > 0.98
    assert rms_error(many) < 0.5 * rms_error(few) < 0.05


def test_a_count_keeps_true_surfaces_beside_a_covered_one():
    (points, faces), (lump, lump_faces) = knob(), potato(500)
    model = primitiva.detect(np.vstack([points, lump + 9]), np.vstack([faces, lump_faces + len(points)]), count=20)
    on_knob = [model.primitives[label] for label in np.unique(model.labels[: len(faces)]) if label >= 0]
    assert sorted(primitive.kind for primitive in on_knob) == ["cylinder", "plane", "plane", "torus"]
    assert len(model.primitives) == 20
    assert (model.labels[len(faces) :] >= 0).all()


@pytest.mark.parametrize("kind", ["plane", "sphere", "ellipsoid"])
@pytest.mark.parametrize("method", ["auto", *METHODS])
def test_kinds_restricts_the_proxies(method, kind):
    model = primitiva.detect(*potato(), method=method, count=12, kinds=kind)
    assert kinds_of(model) == [kind] * 12
    assert (model.labels >= 0).mean() > 0.98


@pytest.mark.parametrize("method", METHODS)
def test_a_count_below_the_number_of_pieces_covers_them_all(method):
    rng = np.random.default_rng(0)
    points = noisy(rng, np.vstack([ball(rng, 3000, 0.5) + (3 * place, 0, 0) for place in range(4)]), 0.002)
    model = primitiva.detect(points, method=method, count=2)
    assert len(model.primitives) == 2
    assert (model.labels >= 0).mean() > 0.98


@pytest.mark.parametrize("method", METHODS)
def test_a_count_beyond_the_faces_gives_one_for_each(method):
    corners = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1.0]])
    assert kinds_of(primitiva.detect(corners, ConvexHull(corners).simplices, method=method, count=9)) == ["plane"] * 4
