"""Storeys, rooms, walls, doors and windows."""

import itertools

import numpy as np
import pytest
import shapely
from manifold3d import Manifold

from benchmarks.flats import score
from benchmarks.scenes.flats import Flat, flat, prism
from primitiva.commands.scene import site_of
from primitiva.detectors.structure.groups import groups_of
from primitiva.detectors.structure.hierarchy import arranged
from primitiva.detectors.structure.rooms.finding import find_rooms
from primitiva.formats.capture import Capture
from primitiva.formats.features import load_declarations
from primitiva.options import COMMON, SCENE, resolve

SKEWED = shapely.Polygon([(0, 0), (5, 0), (5 - 4 / np.tan(np.radians(87)), 4), (0, 4)])
PLAIN = shapely.box(0, 0, 5, 4)


def found_in(points, faces=None):
    site = site_of(Capture(points, faces), resolve(SCENE + COMMON, {"units": "m"}))
    return arranged(find_rooms(site, [], load_declarations().openings)), site.frame


def of_kind(elements, kind):
    return [element for element in elements if element.kind == kind]


def box(low, high):
    return Manifold.cube(np.subtract(high, low)).translate(low)


DOORWAY = box((-1, 1, 0), (0.1, 1.9, 2.05))


def scan(shape, cuts=(), things=(), noise=0.002):
    shell = prism(shape.buffer(0.2, join_style="mitre"), -0.2, 2.8) - prism(shape, 0, 2.6)
    stations = [np.array([1.5, 2.2, 1.5]), np.array([3.4, 1.8, 1.5])]
    room = Flat(stations=stations, solids=[shell - sum(cuts, Manifold()), *things])
    return room.scanned(40_000, noise, np.random.default_rng(0))


def assert_true_to_plan(truth, elements, frame):
    scores = score(truth, groups_of(elements, frame), np.eye(3))
    assert scores.pop("rooms") == [len(truth.rooms)]
    assert max(scores.pop("position")) < 0.01
    assert max(scores.pop("area")) < 0.01
    assert all(len(flags) and all(flags) for flags in scores.values()), scores


@pytest.fixture(scope="module")
def house():
    rng = np.random.default_rng(1)
    truth = flat(rng, rooms=3, storeys=2, attic=True)
    return truth, *found_in(truth.scanned(250_000, 0.003, rng))


def test_a_scanned_house_is_true_to_its_plan(house):
    assert_true_to_plan(*house)
    assert len(of_kind(house[1], "storey")) == 2


def test_walls_do_not_overlap_and_leave_no_gap(house):
    for storey in of_kind(house[1], "storey"):
        walls = [shapely.Polygon(one.footprint) for one in of_kind(house[1], "wall") if one.parent is storey]
        rooms = [shapely.Polygon(one.outline) for one in of_kind(house[1], "room") if one.parent is storey]
        assert max((one & other).area for one, other in itertools.combinations(walls + rooms, 2)) < 1e-3
        whole = shapely.union_all(walls + rooms).buffer(0.001)
        assert whole.convex_hull.area == pytest.approx(whole.area, abs=0.01)


def test_only_a_wall_seen_from_both_sides_has_a_measured_thickness(house):
    truth, elements, frame = house
    outside = shapely.union_all([shape for shape, _ in truth.rooms]).convex_hull
    for wall in of_kind(elements, "wall"):
        assert ("thickness" in wall.assumed) != outside.contains(shapely.Point(frame.restored(wall.center)))


def test_an_attic_has_sloped_ceilings_and_gables(house):
    slopes = {round(np.degrees(np.arccos(min(one.axes[2, 2], 1)))) for one in of_kind(house[1], "ceiling")}
    assert slopes == {0, 25}
    assert any(len(wall.top) == 3 for wall in of_kind(house[1], "wall"))


def test_a_mesh_shows_the_thickness_of_every_wall():
    truth = flat(np.random.default_rng(2), rooms=2)
    elements, frame = found_in(np.array(truth.mesh.vertices), np.array(truth.mesh.faces, np.int32))
    assert_true_to_plan(truth, elements, frame)
    assert not any(wall.assumed for wall in of_kind(elements, "wall"))


def test_a_skewed_wall_on_a_map_keeps_its_angle_and_its_corners():
    offset = np.array([500000.123, 5400000.456, 300])
    elements, frame = found_in(scan(SKEWED) + offset)
    (room,) = of_kind(elements, "room")
    corners = shapely.multipoints((frame.restored(room.outline) - offset)[:, :2])
    assert shapely.hausdorff_distance(corners, shapely.multipoints(SKEWED.exterior.coords)) < 0.001
    assert (len(of_kind(elements, "wall")), room.open_sides) == (4, [])


def test_shadows_are_no_openings():
    wardrobe, cupboard = box((1, 0.02, 0), (1.9, 0.6, 2.05)), box((2, 3.7, 1.2), (3.2, 4, 1.9))
    elements, _ = found_in(scan(SKEWED, [DOORWAY], [wardrobe, cupboard]))
    (door,) = of_kind(elements, "door")
    assert door.size[::2] == pytest.approx([0.9, 2.05], abs=0.01)
    assert door.parent.size[0] < 4.5
    assert not of_kind(elements, "window")


def test_a_floor_and_two_walls_are_open():
    points = scan(PLAIN)
    elements, _ = found_in(points[(points < [4.5, 3.5, 2.4]).all(axis=1)])
    (room,) = of_kind(elements, "room")
    assert (len(room.outline), len(room.open_sides), len(of_kind(elements, "wall"))) == (4, 2, 2)
    assert room.area == pytest.approx(4.5 * 3.5, rel=0.02)
    assert "heights" in room.assumed


def test_a_bare_floor_is_no_room():
    points = scan(SKEWED)
    assert found_in(points[points[:, 2] < 0.02])[0] == []


@pytest.mark.parametrize(
    "things",
    [
        pytest.param([box((0, 0, 2.3), (2, 4, 2.6))], id="step in the ceiling"),
        pytest.param([box((x, 0, 2.3), (x + 0.25, 4, 2.6)) for x in (1.2, 2.5, 3.8)], id="beams"),
        pytest.param([box((4.4, 1, 0), (5, 3, 2.4))], id="cupboard nearly to the ceiling"),
        pytest.param([box((4.6, 0, 2.2), (5, 4, 2.6)), box((4.4, 0, 0), (5, 4, 0.9))], id="kitchen"),
    ],
)
def test_fittings_neither_part_a_room_nor_turn_it_over(things):
    elements, frame = found_in(scan(PLAIN, [DOORWAY], things))
    (room,) = of_kind(elements, "room")
    assert (room.area, frame.axes[2, 2]) == pytest.approx((20, 1), rel=0.002)
    assert len(of_kind(elements, "wall")) == 4


def test_outliers_make_no_walls_and_fill_no_doors():
    points = scan(PLAIN, [DOORWAY])
    outliers = np.random.default_rng(0).uniform(points.min(axis=0), points.max(axis=0), (12_000, 3))
    elements, _ = found_in(np.vstack([points, outliers]))
    (room,), (door,) = of_kind(elements, "room"), of_kind(elements, "door")
    assert room.area == pytest.approx(20, rel=0.002)
    assert door.size[::2] == pytest.approx([0.9, 2.05], abs=0.05)


def test_a_round_room_is_closed():
    shape = shapely.Point(2.5, 2).buffer(2.5, quad_segs=32)
    elements, _ = found_in(scan(shape))
    (room,) = of_kind(elements, "room")
    assert (room.area, room.open_sides) == (pytest.approx(shape.area, rel=0.003), [])
    walls = shapely.union_all([shapely.Polygon(wall.footprint).buffer(0.002) for wall in of_kind(elements, "wall")])
    assert walls.contains(shapely.Polygon(room.outline).buffer(0.15).exterior)


def test_a_shut_door_may_be_flush_with_one_face():
    partition = box((2.4, 0, 0), (2.55, 4, 2.6)) - box((2.44, 1, 0), (2.6, 1.9, 2.05))
    (door,) = of_kind(found_in(scan(PLAIN, things=[partition]))[0], "door")
    assert (door.size[0], len(door.rooms)) == (pytest.approx(0.9, abs=0.03), 2)


def test_a_scan_cut_under_its_lintels_keeps_its_rooms_apart():
    partition = box((2.4, 0, 0), (2.52, 4, 2.6)) - box((2, 0.3, 0), (3, 1.2, 2.05))
    points = scan(PLAIN, things=[partition, box((4.4, 1, 0), (5, 2.2, 2))])
    elements, _ = found_in(points[points[:, 2] < 1.4])
    assert [room.area for room in of_kind(elements, "room")] == pytest.approx([2.48 * 4, 2.4 * 4], rel=0.005)
    (door,) = of_kind(elements, "door")
    assert (len(door.rooms), door.assumed) == (2, ["size"])


def test_a_floor_and_one_wall_are_an_open_room():
    points = scan(PLAIN)
    elements, _ = found_in(points[(points[:, 0] < 0.02) | (points[:, 2] < 0.02)])
    assert [len(room.open_sides) for room in of_kind(elements, "room")] == [3]
