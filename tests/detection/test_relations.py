"""Finding relations, and making them exact."""

import itertools
from functools import cache

import numpy as np
import pytest
import tessellated
from scenes import ball, noisy, posed, sheet, tube
from scipy.stats import gmean

import primitiva
from benchmarks.clouds import generate
from benchmarks.geometry import miss, tilt
from benchmarks.relations import errors, is_true, parallels_found, true_shapes


@cache
def regularized(scene, condition, seed):
    cloud = generate(scene, condition, 60_000, seed)
    plain = primitiva.detect(cloud.points)
    return cloud, plain, primitiva.regularize(plain, cloud.points)


def of_kind(model, kind):
    return [relation for relation in model.relations if relation["kind"] == kind]


def worst_miss(model, size):
    shapes = model.to_dict()["primitives"]
    return max(miss(one, [shapes[member] for member in one["members"]], size) for one in model.relations)


def corner(rng, degrees):
    """A floor and two walls."""
    along = 3 * np.cos(np.radians(degrees)), 3 * np.sin(np.radians(degrees)), 0
    sides = [((4, 0, 0), along), ((4, 0, 0), (0, 0, 2.5)), (along, (0, 0, 2.5))]
    return noisy(rng, np.vstack([sheet(rng, 10_000, (0, 0, 0), *pair) for pair in sides]), 0.005)


def pegs(rng, places, radii=None):
    radii = radii or [0.2] * len(places)
    parts = [tube(rng, 800, radius, 1) + (x, y, 0) for (x, y), radius in zip(places, radii, strict=True)]
    return posed(noisy(rng, np.vstack(parts), 0.002), 1)


@pytest.mark.parametrize("case", [("plate", "rough", 2), ("shaft", "fine", 1), ("pipes", "laser", 0)])
def test_relations_hold_exactly_and_cost_no_fit_much(case):
    cloud, plain, model = regularized(*case)
    assert of_kind(model, "tangent")
    assert worst_miss(model, cloud.diagonal) < 1e-9 < worst_miss(plain, cloud.diagonal)
    for before, after in zip(plain.primitives, model.primitives, strict=True):
        assert after.rms_error < 1.3 * before.rms_error
        assert after.extent.axes[2] == after.parameters.get(
            "normal", after.parameters.get("axis", after.extent.axes[2])
        )


def test_relations_of_rough_parts_are_true_and_make_them_more_accurate():
    verdicts, parallels, before, after = [], [], [], []
    for case in itertools.product(("plate", "shaft"), ("rough",), (1, 2)):
        cloud, plain, model = regularized(*case)
        truth = true_shapes(cloud, plain)
        verdicts += [is_true(relation, truth, cloud.diagonal) for relation in model.relations]
        parallels += parallels_found(model, truth)
        before.append(errors(plain, truth, cloud.diagonal))
        after.append(errors(model, truth, cloud.diagonal))
    assert verdicts.count(True) > 25 * verdicts.count(False) + 10
    assert np.mean(parallels) > 0.8
    for name, most in (("axis", 0.1), ("radius", 0.8)):
        old, new = (np.concatenate([one[name] for one in run]) for run in (before, after))
        assert gmean(new / old) < most


def test_loose_shapes_have_no_relations():
    assert regularized("shapes", "fine", 3)[2].relations == []


@pytest.mark.parametrize(("degrees", "right_angles"), [(90, 3), (87, 2), (89.5, 2)])
def test_a_wall_stays_at_its_angle(rng, degrees, right_angles):
    model = primitiva.detect(posed(corner(rng, degrees), 2), regularize=True)
    angles = [
        np.arcsin(min(tilt(a.parameters, b.parameters), 1)) for a, b in itertools.combinations(model.primitives, 2)
    ]
    assert len(of_kind(model, "orthogonal")) == right_angles
    assert np.degrees(min(angles)) == pytest.approx(degrees, abs=0.03)


@pytest.mark.parametrize(("rise", "count"), [(0, 1), (0.005, 0)])
def test_table_tops_are_coplanar_at_one_height_only(rng, rise, count):
    tops = [sheet(rng, 5_000, place, (1, 0, 0), (0, 1, 0)) for place in ((0, 0, 0), (2, 0, rise))]
    model = primitiva.detect(noisy(rng, np.vstack(tops), 0.002))
    assert (len(of_kind(model, "parallel")), len(of_kind(model, "coplanar"))) == (1, count)


def test_nested_balls_are_concentric(rng):
    model = primitiva.detect(
        noisy(rng, np.vstack([ball(rng, 6_000, 1), ball(rng, 4_000, 0.6)]), 0.003), regularize=True
    )
    assert model.relations == [{"kind": "concentric", "members": [0, 1]}]
    assert worst_miss(model, 1) < 1e-9


@pytest.mark.parametrize(
    ("places", "spacings"),
    [
        ([(x, 0) for x in range(5)], [("line", 5)]),
        ([(x, 0) for x in (0, 1, 2.03, 3.2)], []),
        ([(x, 1.5 * y) for x in range(4) for y in range(3)], [("line", 3)] * 4 + [("line", 4)] * 3),
        ([(2 * np.cos(turn), 2 * np.sin(turn)) for turn in np.arange(7) * 2 * np.pi / 7], [("circle", 7)]),
    ],
)
def test_equal_spacing(rng, places, spacings):
    model = primitiva.detect(pegs(rng, places), regularize=True)
    assert sorted((one["layout"], len(one["members"])) for one in of_kind(model, "equal_spacing")) == spacings
    assert worst_miss(model, 1) < 1e-9


@pytest.mark.parametrize(("slip", "count"), [(0, 1), (0.03, 0)])
def test_mirror_symmetry(rng, slip, count):
    places = [(-1, 0), (1, 0), (-2, 1.3), (2 + slip, 1.3), (0, 3)]
    model = primitiva.detect(pegs(rng, places, [0.2, 0.2, 0.3, 0.3, 0.4]), regularize=True)
    assert len(of_kind(model, "mirror")) == count
    assert worst_miss(model, 1) < 1e-9
    origin, across = posed(np.array([[0.0, 0, 0], [1, 0, 0]]), 1)
    for mirror in of_kind(model, "mirror"):
        assert abs((origin - mirror["point"]) @ mirror["normal"]) < 1e-3
        assert abs((across - origin) @ mirror["normal"]) == pytest.approx(1, abs=1e-6)


def test_many_primitives_give_few_relations(rng):
    places = np.array(list(itertools.product(range(15), repeat=2))) + rng.uniform(-0.2, 0.2, (225, 2))
    model = primitiva.detect(pegs(rng, places))
    assert [(one["kind"], len(one["members"]) > 215) for one in model.relations] == [
        ("parallel", True),
        ("equal_radius", True),
    ]


@pytest.mark.parametrize(("scale", "offset"), [(1e-3, 0), (1e3, 0), (1, (500_000, 5_400_000, 300))])
def test_scale_and_place_change_no_relation(rng, scale, offset):
    points = pegs(rng, [(x, 0) for x in range(4)])
    near, far = (primitiva.detect(one, regularize=True) for one in (points, points * scale + offset))
    assert [(one["kind"], len(one["members"])) for one in far.relations] == [
        (one["kind"], len(one["members"])) for one in near.relations
    ]
    assert far.primitives[0].parameters["radius"] / scale == pytest.approx(0.2, rel=1e-3)


def test_a_mesh_in_single_precision_becomes_exact():
    points, faces = tessellated.plate()
    model = primitiva.detect(posed(points, 3).astype(np.float32), faces=faces, regularize=True)
    assert {"parallel", "orthogonal", "coaxial", "tangent", "equal_radius"} <= {one["kind"] for one in model.relations}
    assert worst_miss(model, float(np.ptp(points))) < 1e-9
    assert max(one.rms_error for one in model.primitives) < 1e-6 * np.ptp(points)


def test_the_merge_tree_has_the_refitted_primitives():
    _, plain, model = regularized("shaft", "fine", 1)
    count = len(model.primitives)
    assert model.at(3).at(count).primitives == model.primitives != plain.at(count).primitives
    assert all(max(one["members"]) < 3 for one in model.at(3).dimensions)
