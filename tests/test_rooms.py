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


def found_in(points, faces=None):
    site = site_of(Capture(points, faces), resolve(SCENE + COMMON, {"units": "m"}))
    return arranged(find_rooms(site, [], load_declarations().openings)), site.frame


def of_kind(elements, kind):
    return [element for element in elements if element.kind == kind]


def box(low, high):
    return Manifold.cube(np.subtract(high, low)).translate(low)


def scan(shape, cuts=(), things=(), noise=0.002):
    shell = prism(shape.buffer(0.2, join_style="mitre"), -0.2, 2.8) - prism(shape, 0, 2.6)
    stations = [np.array([1.5, 2.2, 1.5]), np.array([3.4, 1.8, 1.5])]
    room = Flat(stations=stations, solids=[shell - sum(cuts, Manifold()), *things])
    return room.scanned(80_000, noise, np.random.default_rng(0))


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
    return truth, *found_in(truth.scanned(400_000, 0.003, rng))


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
    doorway = box((-1, 1, 0), (0.1, 1.9, 2.05))
    elements, _ = found_in(scan(SKEWED, [doorway], [wardrobe, cupboard]))
    (door,) = of_kind(elements, "door")
    assert door.size[::2] == pytest.approx([0.9, 2.05], abs=0.01)
    assert door.parent.size[0] < 4.5
    assert not of_kind(elements, "window")


def test_a_floor_and_two_walls_are_open():
    points = scan(shapely.box(0, 0, 5, 4))
    elements, _ = found_in(points[(points < [4.5, 3.5, 2.4]).all(axis=1)])
    (room,) = of_kind(elements, "room")
    assert (len(room.outline), len(room.open_sides), len(of_kind(elements, "wall"))) == (4, 2, 2)
    assert room.area == pytest.approx(4.5 * 3.5, rel=0.02)
    assert "heights" in room.assumed


def test_a_bare_floor_is_no_room():
    points = scan(SKEWED)
    assert found_in(points[points[:, 2] < 0.02])[0] == []
