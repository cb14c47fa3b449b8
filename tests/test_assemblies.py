"""Boxes, capped cylinders, pipe runs and patterns, from plain detection."""

import json
from pathlib import Path

import assembled
import jsonschema
import numpy as np
import pytest
from assembled import block, noisy, sheet
from scipy.spatial.transform import Rotation

import primitiva
from primitiva.detectors.assemblies import layouts

SCHEMA = json.loads((Path(primitiva.__file__).parent / "formats/result.schema.json").read_text())
ALL_SIDES = ("-x", "+x", "-y", "+y", "-z", "+z")


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def groups_in(rng, points, kind=None, **options):
    model = primitiva.detect(noisy(rng, points), **options)
    jsonschema.validate(model.to_dict() | {"primitives": []}, SCHEMA)
    return [group for group in model.groups if kind in (None, group["kind"])]


def outward(box, side):
    return np.array(box["axes"]["xyz".index(side[1])]) * (1 if side[0] == "+" else -1)


@pytest.mark.parametrize(("scale", "shift"), [(1, 0), (0.001, 0), (1000, 0), (1, (500000, 5400000, 300))])
def test_two_cartons_are_two_boxes_with_hidden_faces_inferred(rng, scale, shift):
    turn = Rotation.random(rng=rng)
    boxes = primitiva.detect(turn.apply(noisy(rng, assembled.cartons(rng))) * scale + shift).groups
    assert [(box["kind"], len(box["members"])) for box in boxes] == [("box", 3)] * 2
    for corner, size in assembled.CARTONS:
        center = turn.apply(corner + np.divide(size, 2)) * scale + shift
        box = min(boxes, key=lambda box: np.linalg.norm(box["center"] - center))
        np.testing.assert_allclose(box["center"], center, rtol=0, atol=0.005 * scale)
        np.testing.assert_allclose(sorted(box["size"]), np.sort(size) * scale, atol=0.008 * scale)
        hidden = turn.inv().apply([outward(box, side) for side in box["inferred"]])
        np.testing.assert_allclose(hidden.sum(axis=0), (-1, 1, -1), atol=0.02)


@pytest.mark.parametrize("seen", [("-y", "+z"), ("-y", "+z", "+y"), ALL_SIDES[:4], (*ALL_SIDES[:4], "+z")])
def test_a_box_on_a_floor_is_found_from_any_two_faces_that_meet(rng, seen):
    floor = sheet(rng, (-0.5, -0.5, 0), (1.4, 0, 0), (0, 1.3, 0), 4000)
    (box,) = groups_in(rng, np.vstack([floor, block(rng, (0, 0, 0), (0.4, 0.3, 0.25), seen)]))
    assert (box["kind"], len(box["members"]), len(box["inferred"])) == ("box", len(seen), 6 - len(seen))
    assert sorted(box["size"]) == pytest.approx([0.25, 0.3, 0.4], abs=0.01)


def test_a_sheared_block_is_a_parallelepiped(rng):
    edges = np.array([(0.5, 0, 0), (0.15, 0.35, 0), (0.1, 0, 0.3)])
    (block_found,) = groups_in(rng, block(rng, (0, 0, 0), edges))
    assert block_found["kind"] == "parallelepiped"
    found = np.array(block_found["axes"]) * np.array(block_found["size"])[:, None]
    assert all(np.linalg.norm(np.vstack([found, -found]) - edge, axis=1).min() < 0.015 for edge in edges)


def test_stairs_a_roof_and_a_furnished_corner_are_no_boxes(rng):
    stairs = [block(rng, (0, 0.25 * step, 0.2 * step), (0.8, 0.25, 0.2), ("-y", "+z")) for step in range(3)]
    roof = [sheet(rng, (2, 0, 0.3), (0.8, 0, 0), (0, side, -0.25)) for side in (-0.4, 0.4)]
    corner = [block(rng, (4, 0, 0), (0.7, 0.6, 0.5)), assembled.tube(rng, 0.08, 0.3) + (4.3, 0.3, 0.1)]
    assert groups_in(rng, np.vstack([*stairs, *roof, *corner])) == []


@pytest.mark.parametrize(("facing", "count"), [(1, 1), (-1, 0)])
def test_normals_tell_a_box_from_the_corner_of_a_room(rng, facing, count):
    points = block(rng, (0, 0, 0), (0.4, 0.4, 0.4))
    assert len(groups_in(rng, points, normals=facing * (points - 0.2))) == count


@pytest.mark.parametrize("regularize", [False, True])
def test_a_flange_is_a_capped_cylinder_with_a_bolt_circle(rng, regularize):
    disc, holes = groups_in(rng, assembled.flange(rng), regularize=regularize)
    assert (disc["kind"], len(disc["members"])) == ("capped_cylinder", 3)
    assert disc["size"] == pytest.approx([2, 2, 0.25], abs=0.002)
    assert (holes["layout"], holes["counts"], len(holes["members"])) == ("circular", [6], 6)
    assert (holes["radius"], holes["circle_radius"]) == pytest.approx((0.08, 0.7), abs=0.001)
    assert holes["center"] == pytest.approx([0, 0, 0.125], abs=0.005)


def test_holes_that_are_unevenly_spaced_are_no_pattern(rng):
    places = [(0.7 * np.cos(turn), 0.7 * np.sin(turn)) for turn in (0, 0.9, 2.2, 2.8, 4.4)]
    assert groups_in(rng, assembled.flange(rng, places), "pattern") == []


@pytest.mark.parametrize("degrees", [45, 90, 180])
def test_a_pipe_has_its_centre_line(rng, degrees):
    (run,) = groups_in(rng, assembled.pipe(rng, degrees))
    path = np.array(run["path"])[:: 1 if np.linalg.norm(np.subtract(run["path"][0], (0.3, -1, 0))) < 0.1 else -1]
    end = Rotation.from_euler("z", degrees, degrees=True).apply((0.3, 0.8, 0))
    corners = [(0.3, 0.3, 0), (-0.3, 0.3, 0)] if degrees == 180 else [(0.3, 0.3 * np.tan(np.radians(degrees / 2)), 0)]
    np.testing.assert_allclose(path, [(0.3, -1, 0), *corners, end], atol=0.015)
    assert (run["kind"], len(run["members"]), run["radius"]) == ("pipe", 3, pytest.approx(0.1, abs=0.001))
    assert run["bend_radii"] == pytest.approx([0, *[0.3] * len(corners), 0], abs=0.005)


def test_a_row_of_cartons_is_a_pattern_of_boxes_and_lasts(rng, tmp_path):
    points = np.vstack([block(rng, (0.6 * place, 0, 0), (0.4, 0.3, 0.25)) for place in range(3)])
    model = primitiva.detect(noisy(rng, points))
    row, *boxes = model.groups
    assert (row["layout"], row["spacing"], row["parent"]) == ("linear", [pytest.approx(0.6, abs=0.005)], None)
    assert [(box["kind"], box["parent"]) for box in boxes] == [("box", row["id"])] * 3
    model.save(tmp_path / "row.json")
    left = primitiva.load(tmp_path / "row.json").at(8).groups
    assert left
    assert all(box["parent"] is None and box["center"] == model.groups[box["id"]]["center"] for box in left)


@pytest.mark.parametrize(
    ("places", "kind", "counts"),
    [
        *((assembled.ring_of(count, 1), "circular", [count]) for count in (3, 4, 5, 8, 36)),
        (assembled.ring_of(12, 1)[:9], "circular", [12]),
        ([(0.2 * x, 0) for x in range(7)], "linear", [7]),
        ([(x, y) for x in (0, 1) for y in (0, 0.6)], "grid", [2, 2]),
        ([(0.2 * x, 0.7 * y) for x in range(4) for y in range(2)], "grid", [2, 4]),
        ([(0.1 * x, 0.1 * y) for x in range(20) for y in range(15)], "grid", [15, 20]),
    ],
)
def test_even_layouts(rng, places, kind, counts):
    points = noisy(rng, Rotation.random(rng=rng).apply(np.pad(rng.permutation(places), ((0, 0), (0, 1)))), 3e-4)
    (layout,) = layouts.find(points, 0.002)
    assert (layout.kind, sorted(layout.counts), len(layout.points)) == (kind, counts, len(places))


@pytest.mark.parametrize("count", [3, 10, 200, 1000])
def test_scattered_points_have_no_layout(rng, count):
    assert not list(layouts.find(rng.random((count, 3)) * (1, 1, 0), 2e-4))
