"""Fitting and correcting by hand, through `primitiva.editing`."""

import copy
import math
from dataclasses import replace

import numpy as np
import pytest
import tessellated
import trimesh
from scenes import ball, kinds_of, noisy, posed, ring, sheet, still_life, tube

import primitiva
from primitiva import Capture, PrimitivaError, editing

_ROWS = np.split(np.arange(30_000), [12_000, 16_000, 21_000, 24_000])
PARTS = dict(zip(("plane", "sphere", "cylinder", "cone", "torus"), _ROWS, strict=True))


@pytest.fixture(scope="module")
def scan():
    points = still_life(np.random.default_rng(3))
    return points, primitiva.detect(points)


@pytest.fixture(scope="module")
def plate():
    capture = Capture(*tessellated.plate())
    return capture, primitiva.detect(capture)


def by_id(model):
    return {primitive.id: primitive for primitive in model.primitives}


def newest(model):
    return by_id(model)[max(by_id(model))]


def one(model, kind):
    return tessellated.of_kind(model, kind)[0]


def rows_of(model, primitive):
    return np.flatnonzero(model.labels == model.primitives.index(primitive))


def assert_consistent(model):
    supports = [primitive.support for primitive in model.primitives]
    assert supports == sorted(supports, reverse=True)
    assert np.bincount(model.labels + 1, minlength=len(supports) + 1)[1:].tolist() == supports
    assert len(by_id(model)) == len(supports)
    for entry in model.relations + model.groups + model.dimensions:
        assert set(entry["members"]) <= set(range(len(supports)))
    assert primitiva.Model.from_dict(model.to_dict(), model.labels).to_dict() == model.to_dict()


@pytest.mark.parametrize("kind", PARTS)
@pytest.mark.parametrize("named", [False, True])
@pytest.mark.parametrize(("scale", "shift"), [(1, 0), (1e-3, 0), (1e3, 5e6)])
def test_a_fit_leaves_out_the_wrong_rows(scan, rng, kind, named, scale, shift):
    right = PARTS[kind]
    wrong = rng.choice(np.setdiff1d(np.arange(30_000), right), len(right) // 8, replace=False)
    model = editing.fit(None, scan[0] * scale + shift, np.append(right, wrong), kind if named else None)
    assert kinds_of(model) == [kind]
    assert model.primitives[0].rms_error == pytest.approx(0.002 * scale, rel=0.15)
    assert (model.labels[right] == 0).mean() > 0.99
    assert (model.labels[wrong] == 0).mean() < 0.02
    assert_consistent(model)


def test_a_fit_to_facets_is_exact(plate, rng):
    capture, detected = plate
    for primitive in detected.primitives:
        right = rows_of(detected, primitive)
        wrong = rng.choice(len(capture.faces), len(right) // 8)
        model = editing.fit(None, capture, np.append(right, wrong))
        (fitted,) = model.primitives
        assert (fitted.kind, fitted.hole) == (primitive.kind, primitive.hole)
        assert np.array_equal(np.flatnonzero(model.labels == 0), right)
        for name in fitted.parameters.keys() & {"radius", "minor_radius", "major_radius", "normal"}:
            assert fitted.parameters[name] == pytest.approx(primitive.parameters[name], abs=1e-4)


@pytest.mark.parametrize(("sides", "subdivided"), [(6, False), (16, True)])
def test_a_prism_is_the_cylinder_through_its_edges_without_its_caps(sides, subdivided):
    vertices, faces = tessellated.prism(tessellated.circle(2, 0, sides), 5)
    rows = np.arange(2 * sides + 1)
    if subdivided:
        vertices, faces = trimesh.remesh.subdivide(vertices, faces)
        rows = np.flatnonzero(np.ptp(vertices[faces, 2], axis=1) > 0)
    (cylinder,) = editing.fit(None, Capture(vertices, faces), rows, "cylinder").primitives
    assert cylinder.parameters["radius"] == pytest.approx(2, abs=1e-6)
    assert cylinder.support == 2 * sides * (4 if subdivided else 1)


def test_a_fit_to_a_scanned_mesh(rng):
    vertices, faces = tessellated.scanned_can(rng)
    (wall,) = editing.fit(None, Capture(vertices, faces), vertices[faces, 2].min(axis=1) > 0.1).primitives
    assert (wall.kind, wall.hole) == ("cylinder", False)
    assert wall.parameters["radius"] == pytest.approx(1, abs=2e-4)


def test_a_fit_trims_what_it_takes_from_and_leaves_the_rest(scan):
    points, model = scan
    before, floor = copy.deepcopy(model), one(model, "plane")
    edited = editing.fit(model, points, PARTS["plane"][points[PARTS["plane"], 0] > 1])
    assert newest(edited).id == 5
    assert all(by_id(edited)[other.id] == other for other in model.primitives if other is not floor)
    assert sorted(np.ptp(by_id(edited)[floor.id].extent.bounds, axis=1)) == pytest.approx([4, 6], abs=0.1)
    assert by_id(edited)[floor.id].parameters["normal"] == pytest.approx(floor.parameters["normal"])
    assert model.to_dict() == before.to_dict()
    assert np.array_equal(model.labels, before.labels)
    assert_consistent(edited)


def test_a_retyped_primitive_keeps_its_id_and_rows_and_can_go_back(scan):
    points, model = scan
    cone = one(model, "cone")
    edited = editing.retype(model, points, cone.id, "cylinder")
    wrong = by_id(edited)[cone.id]
    assert (wrong.kind, wrong.support) == ("cylinder", cone.support)
    assert wrong.rms_error > 10 * cone.rms_error
    again = by_id(editing.retype(edited, points, cone.id))[cone.id]
    assert again.parameters["half_angle"] == pytest.approx(math.radians(30), abs=1e-3)
    assert_consistent(edited)


PAIRS = {
    "two faces": lambda rng: (
        sheet(rng, 3000, (0, 0, 0), (1, 0, 0), (0, 1, 0)),
        sheet(rng, 2000, (0, 0, 0), (1, 0, 0), (0, 0, 1)),
    ),
    "a step": lambda rng: (tube(rng, 4000, 0.5, 1), tube(rng, 1500, 0.46, 0.4) + (0, 0, 1)),
    "a ball on a rod": lambda rng: (tube(rng, 4000, 0.2, 1), ball(rng, 2500, 0.4) + (0, 0, 1.4)),
    "two table tops": lambda rng: (
        sheet(rng, 3000, (0, 0, 0), (2, 0, 0), (0, 1, 0)),
        sheet(rng, 900, (3, 0, 0), (0.6, 0, 0), (0, 1, 0)),
    ),
}


@pytest.mark.parametrize("pair", PAIRS)
def test_splitting_undoes_a_merge(rng, pair):
    large, small = PAIRS[pair](rng)
    points = posed(noisy(rng, np.vstack([large, small]), 0.002), 1)
    model = primitiva.detect(points)
    merged = editing.merge(model, points, by_id(model))
    assert list(by_id(merged)) == [0]
    parted = editing.split(merged, points, 0)
    assert list(by_id(parted)) == [0, 2]
    assert kinds_of(parted) == kinds_of(model)
    assert (parted.labels == model.labels).mean() > 0.98
    assert_consistent(parted)


def test_merging_and_splitting_faces(plate):
    capture, model = plate
    hole, top = max(tessellated.of_kind(model, "cylinder"), key=lambda it: it.support), one(model, "plane")
    merged = editing.merge(model, capture, [hole.id, top.id])
    parted = editing.split(merged, capture, max(hole, top, key=lambda it: it.support).id)
    assert sorted((it.kind, it.support) for it in parted.primitives) == sorted(
        (it.kind, it.support) for it in model.primitives
    )
    assert_consistent(merged)
    assert_consistent(parted)


def test_deleting_keeps_the_other_relations_and_never_frees_an_id(plate):
    capture, model = plate
    last = newest(model)
    edited = editing.delete(model, [last.id, 0])

    def named(it):
        return [(entry["kind"], {it.primitives[member].id for member in entry["members"]}) for entry in it.relations]

    assert all(any(kind == old and ids <= olds for old, olds in named(model)) for kind, ids in named(edited))
    assert all(entry in named(edited) for entry in named(model) if entry[1].isdisjoint([last.id, 0]))
    assert newest(editing.fit(edited, capture, rows_of(model, last))).id == last.id + 1
    assert_consistent(edited)


def test_a_refit_brings_back_a_moved_primitive_but_for_its_locked_radius(scan):
    points, model = scan
    place = model.primitives.index(one(model, "cylinder"))
    locked = primitiva.regularize(model, points, locks={f"{place}.radius": 0.41})
    for start, radius in (model, pytest.approx(0.4, abs=2e-4)), (locked, 0.41):
        pipe = start.primitives[place]
        moved = replace(pipe, parameters=pipe.parameters | {"point": [9.0, 0.0, 0.0], "axis": [0.0, 1.0, 0.0]})
        start = replace(start, primitives=[moved if it is pipe else it for it in start.primitives])  # noqa: PLW2901
        refitted = by_id(editing.refit(start, points, pipe.id))[pipe.id]
        assert refitted.parameters["radius"] == radius
        assert refitted.parameters["point"][:2] == pytest.approx([1.5, -1.5], abs=2e-3)


def test_a_lock_follows_its_primitive(scan):
    points, model = scan
    place = model.primitives.index(one(model, "cylinder"))
    edited = editing.delete(primitiva.regularize(model, points, locks={f"{place}.radius": 0.41}), 0)
    assert edited.options["locks"] == [f"{place - 1}.radius=0.41"]
    assert [it["members"] for it in edited.dimensions if it["locked"]] == [[place - 1]]


def test_extending(rng):
    cap, disc = ball(rng, 6000, 1), sheet(rng, 6000, (-1, -1, 0), (2, 0, 0), (0, 2, 0))
    parts = (
        tube(rng, 3000, 1, 2, 120),
        cap[cap[:, 2] > 0.3],
        ring(rng, 4000, 1, 0.3, 90),
        disc[np.hypot(*disc.T[:2]) < 1],
    )
    model = primitiva.detect(noisy(rng, np.vstack([part + 5 * i for i, part in enumerate(parts)]), 0.001))
    whole = editing.extend(model, by_id(model))
    spans = {it.kind: np.ptp(it.extent.bounds, axis=1) for it in whole.primitives}
    turn = math.tau
    for kind, span in {
        "cylinder": (turn, 2),
        "sphere": (turn, turn / 2),
        "torus": (turn, turn),
        "plane": (2, 2),
    }.items():
        assert spans[kind] == pytest.approx(span, abs=0.06)
    assert [len(loop) for loop in one(whole, "plane").extent.loops] == [4]
    assert [it.parameters for it in whole.primitives] == [it.parameters for it in model.primitives]


@pytest.mark.parametrize("source_edited", [False, True])
def test_a_rerun_keeps_ids_edits_and_deletions(scan, rng, source_edited):
    points, model = scan
    model = replace(model, primitives=[replace(it, id=20 - it.id) for it in model.primitives])
    ids = {it.kind: it.id for it in model.primitives}
    earlier = editing.extend(editing.delete(model, ids["sphere"]), ids["plane"])
    if source_edited:
        points = rng.permutation(np.vstack([points[::2], noisy(rng, tube(rng, 2000, 0.2, 1), 0.002) + (0, 0, 2)]))
    rerun = editing.carried_over(earlier, [ids["plane"]], primitiva.detect(points, seed=1), points)
    expected = {number: kind for kind, number in ids.items() if kind != "sphere"}
    assert {it.id: it.kind for it in rerun.primitives} == expected | ({21: "cylinder"} if source_edited else {})
    floor = by_id(rerun)[ids["plane"]]
    assert replace(floor, support=0) == replace(by_id(earlier)[ids["plane"]], support=0)
    assert floor.support > 0.98 * np.count_nonzero(np.abs(points[:, 2]) < 0.01)
    assert "sphere" not in kinds_of(editing.carried_over(rerun, [], primitiva.detect(points), points))
    assert_consistent(rerun)


def test_a_rerun_with_nothing_kept_has_its_levels_of_detail(scan):
    points, model = scan
    earlier = replace(model, primitives=[replace(it, id=20 - it.id) for it in model.primitives])
    rerun = editing.carried_over(earlier, [], model, points)
    assert rerun.primitives == earlier.primitives
    assert rerun.relations == model.relations
    assert by_id(rerun.at(2)).keys() < by_id(rerun).keys()


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda model, points: editing.fit(model, points, []), "no points or faces are selected"),
        (lambda model, points: editing.fit(model, points, [1, 2, 3]), "a surface needs 10"),
        (lambda model, points: editing.fit(model, points, [10**9]), "indices from 0 to"),
        (lambda model, points: editing.fit(model, points, [0.5]), "rows must be indices"),
        (lambda model, points: editing.fit(model, points, range(99), "cube"), "kind must be one of"),
        (lambda model, points: editing.fit(model, points[:500], range(99)), "labels"),
        (lambda model, points: editing.fit(None, points * np.nan, range(99)), "0 distinct points"),
        (lambda model, points: editing.fit(None, points * (1, 0, 0), range(99)), "on one line"),
        (lambda model, points: editing.fit(None, points * (1, 1, 0), range(999), "sphere"), "No sphere fits"),
        (lambda model, points: editing.merge(model, points, [1, 1]), "two or more"),
        (lambda model, points: editing.split(model, points, 77), "no primitive with the id 77"),
        (lambda model, points: editing.delete(points, 0), "Expected a model"),
    ],
)
def test_a_request_that_cannot_be_met_names_the_cause(scan, call, cause):
    with pytest.raises(PrimitivaError, match=cause):
        call(scan[1], scan[0])
