"""Solids of scans that show only part of their subject."""

from collections import Counter

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import primitiva
from primitiva.proxies.solids.arrangement.partition import Partition
from primitiva.proxies.solids.polygons import sides_of
from tests.solids.bodies import assert_watertight, kinds_of

TOP_AND_TWO_SIDES = ("+x", "+y", "+z")
FLOOR_AND_TWO_WALLS = ("-x", "-y", "-z")
ALL_SIDES = TOP_AND_TWO_SIDES + FLOOR_AND_TWO_WALLS


def box_sides(low, size, sides, spacing, inward=False):
    """Rows of a point and its normal."""
    rng, rows = np.random.default_rng(0), []
    for side in sides:
        axis, far = "xyz".index(side[1]), side[0] == "+"
        shares = rng.random((int(np.prod(size) / size[axis] / spacing**2), 3))
        shares[:, axis] = far
        normal = np.eye(3)[axis] * (1 if far != inward else -1)
        rows.append(np.hstack([low + shares * size, np.tile(normal, (len(shares), 1))]))
    return np.vstack(rows)


def tube(center, radius, height, count):
    angles, heights = np.random.default_rng(0).random((2, count)) * [[2 * np.pi], [height]]
    normals = np.column_stack([np.cos(angles), np.sin(angles), 0 * angles])
    return np.hstack([center + radius * normals + np.outer(heights, (0, 0, 1)), normals])


def outside(rows, low, high):
    return rows[((rows[:, :3] < low) | (rows[:, :3] > high)).any(axis=1)]


def solid_of(rows, noise, with_normals=False, seed=0, scale=1.0, offset=0.0, **options):
    rng = np.random.default_rng(seed)
    turn = Rotation.random(rng=rng)
    points = turn.apply(rows[:, :3] + rng.normal(scale=noise, size=(len(rows), 3))) * scale + offset
    return primitiva.solid(points, normals=turn.apply(rows[:, 3:]) if with_normals else None, **options)


def inferred(solid):
    return sum(face.inferred for face in solid.faces)


def cartons():
    first = box_sides((0, 0, 0), (0.4, 0.3, 0.3), TOP_AND_TWO_SIDES, 0.005)
    return np.vstack([first, box_sides((0.45, 0, 0), (0.3, 0.3, 0.2), TOP_AND_TWO_SIDES, 0.005)])


def corner():
    return box_sides((0, 0, 0), (4, 3, 2.5), FLOOR_AND_TWO_WALLS, 0.04, inward=True)


@pytest.mark.parametrize(
    ("with_normals", "seed", "scale", "offset"),
    [(True, 1, 1e-3, 0), (False, 2, 1e3, 0), (False, 3, 1, (5e5, 5.4e6, 300))],
)
def test_two_cartons_become_two_boxes(with_normals, seed, scale, offset):
    solid = solid_of(cartons(), 0.0005, with_normals, seed, scale, offset)
    assert_watertight(solid)
    assert (kinds_of(solid), inferred(solid), len(solid.junctions)) == ({"plane": 12}, 6, 16)
    assert solid.volume == pytest.approx(0.054 * scale**3, rel=0.03)
    assert "6 of the 12 faces" in solid.warnings[0]


@pytest.mark.parametrize("with_normals", [False, True])
@pytest.mark.parametrize("seed", range(2))
def test_a_floor_and_two_walls_meet_and_stay_open(with_normals, seed):
    solid = solid_of(corner(), 0.002, with_normals, seed)
    assert (solid.closed, kinds_of(solid), inferred(solid)) == (False, {"plane": 3}, 0)
    assert sum(min(edge.faces) >= 0 for edge in solid.edges) == 3
    assert len(solid.polygons) == 3
    assert len(solid.vertices) <= 8  # seven, unless noise parts two faces' ends
    assert "open" in solid.warnings[0]


def test_closure_overrules_the_choice():
    closed = solid_of(corner(), 0.002, with_normals=True, closure="closed")
    assert_watertight(closed)
    assert (closed.volume, inferred(closed)) == (pytest.approx(30, rel=0.03), 3)
    left_open = solid_of(cartons(), 0.0005, closure="open")
    assert (left_open.closed, kinds_of(left_open), inferred(left_open)) == (False, {"plane": 6}, 0)


@pytest.mark.parametrize("noise", [0, 0.002])
def test_a_lone_plane_is_one_open_face(noise):
    solid = solid_of(box_sides((0, 0, 0), (2, 1, 1), ["+z"], 0.02), noise)
    assert (solid.closed, list(map(len, solid.polygons))) == (False, [4])


@pytest.mark.parametrize("with_normals", [False, True])
def test_a_room_is_the_air_round_its_wardrobe_and_column(with_normals):
    room = outside(box_sides((0, 0, 0), (5, 4, 2.5), ALL_SIDES, 0.04, inward=True), (-1, 1, -1), (0.6, 2.5, 2))
    room = room[np.hypot(room[:, 0] - 3, room[:, 1] - 2) > 0.3]
    wardrobe = box_sides((0, 1, 0), (0.6, 1.5, 2), ("+x", "+y", "-y"), 0.04)
    room = outside(room, (3.5, 1, -1), (4.5, 3, 0.1))  # the blind spot under the scanner
    solid = solid_of(np.vstack([room, wardrobe, tube((3, 2, 0), 0.3, 2.5, 3000)]), 0.002, with_normals)
    assert_watertight(solid)
    assert (kinds_of(solid), inferred(solid)) == ({"plane": 10, "cylinder": 1}, 1)
    assert solid.volume == pytest.approx(50 - 1.8 - np.pi * 0.09 * 2.5, rel=0.005)


def test_a_house_is_closed_across_gaps_and_loses_its_inner_floor():
    shell = box_sides((0, 0, 0), (30, 8, 9), (*TOP_AND_TWO_SIDES, "-x", "-y"), 0.2)
    floor = box_sides((9, 1, 0), (12, 5, 4), ["+z"], 0.2)
    solid = solid_of(np.vstack([outside(shell, (8, -1, -1), (22, 1, 8.9)), floor]), 0.01, with_normals=True)
    assert_watertight(solid)
    assert (kinds_of(solid), inferred(solid)) == ({"plane": 6}, 1)
    assert solid.volume == pytest.approx(30 * 8 * 9, rel=0.02)


def test_a_can_on_a_table_stays_open():
    table = box_sides((-0.4, -0.3, -1), (0.8, 0.6, 1), ["+z"], 0.005)
    solid = solid_of(np.vstack([table[np.hypot(*table.T[:2]) > 0.05], tube((0, 0, 0), 0.05, 0.1, 1500)]), 0.0003, True)
    seen = Counter(face.kind for face in solid.faces if not face.inferred)
    assert (solid.closed, seen) == (False, {"plane": 1, "cylinder": 1})
    assert any(edge.kind == "circle" and min(edge.faces) >= 0 for edge in solid.edges)


def test_an_open_mesh_is_closed_on_request():
    corners = np.array([(x, y, z) for x in (0, 3) for y in (0, 2) for z in (0, 1)], float)
    quads = np.array([(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (1, 5, 7, 3)])
    faces = quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)
    assert not primitiva.solid(corners, faces).closed
    solid = primitiva.solid(corners, faces, closure="closed")
    assert_watertight(solid)
    assert (solid.volume, kinds_of(solid), inferred(solid)) == (pytest.approx(6, rel=1e-3), {"plane": 6}, 1)


@pytest.mark.parametrize("degenerate", [False, True])
def test_cells_are_closed_and_fill_the_box(degenerate):
    rng = np.random.default_rng(0)
    normals = rng.integers(-1, 2, (40, 3)) + (0 if degenerate else rng.normal(size=(40, 3)))
    normals = np.array([normal / np.linalg.norm(normal) for normal in normals if normal.any()])
    offsets = np.zeros(len(normals)) if degenerate else rng.uniform(-0.5, 0.5, len(normals))
    square = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
    footprints = [
        (index, (offset * normal + square @ np.linalg.svd([normal])[2][1:] / 2).tolist())
        for index, (normal, offset) in enumerate(zip(normals, offsets, strict=True))
    ]
    partition = Partition(-np.ones(3), np.ones(3), np.column_stack([normals, offsets]).tolist(), footprints)
    vertices, volumes = np.array(partition.vertices), []
    for cell, facets in enumerate(partition.facets_of):
        rings = [partition.rings[facet][:: 1 if partition.cells_of[facet][0] == cell else -1] for facet in facets]
        sides = [side for ring in rings for side in sides_of(ring)]
        assert sorted(sides) == sorted({(b, a) for a, b in sides})
        volumes.append(np.linalg.det(vertices[[(ring[0], *side) for ring in rings for side in sides_of(ring)]]).sum())
    assert len(volumes) > 50
    assert min(volumes[1:]) > 0
    assert sum(volumes[1:]) / 6 == pytest.approx(8)


def test_a_real_building_is_watertight_and_plain(data):
    solid = primitiva.solid(data / "scans" / "building.ply")
    assert_watertight(solid)
    assert len(solid.faces) <= len(solid.polygons) < 300
    assert solid.volume > 0.65 * np.prod(np.ptp(solid.vertices, axis=0))
