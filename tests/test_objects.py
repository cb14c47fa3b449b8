"""Classes are trained on the built-in furniture, and sought among pieces of other dimensions."""

from dataclasses import replace

import numpy as np
import pytest
import trimesh
from scipy.spatial.transform import Rotation

import primitiva
from benchmarks.confidence import Cases, fitted
from benchmarks.furniture import overlap, tally
from benchmarks.scenes.furnished import furnished
from primitiva import PrimitivaError
from primitiva.detectors.hinges import log_odds
from primitiva.detectors.model import Extent, Model, Primitive
from primitiva.detectors.structure.elements import Element
from primitiva.detectors.structure.frame import Frame
from primitiva.detectors.structure.furniture import built_in, generate
from primitiva.detectors.structure.graph import structure_graph
from primitiva.detectors.structure.objects.confidence import TERMS
from primitiva.detectors.structure.objects.placing import Placements
from primitiva.detectors.structure.objects.search import find_objects
from primitiva.detectors.structure.objects.sight import Sight, sight_of
from primitiva.detectors.structure.objects.training import train
from primitiva.detectors.structure.site import Site

FLOOR = Element(kind="floor", center=np.zeros(3), axes=np.eye(3), size=np.array([80.0, 80.0, 0.0]))


@pytest.fixture(scope="module")
def classes():
    return [train(kind, built_in()[kind]) for kind in ("chair", "table", "cabinet")]


@pytest.fixture(scope="module")
def hard_room():
    return furnished("hard", 0, 50_000)


def site_with(*clouds):
    """Each cloud is one curved primitive."""
    points, count = np.vstack(clouds), len(clouds)
    labels = np.repeat(np.arange(count, dtype=np.int32), [len(cloud) for cloud in clouds])
    model = Model([Primitive(0, "sphere", {}, Extent([0, 0, 0], np.eye(3).tolist(), []), 0)] * count, labels)
    frame, vectors = Frame(np.zeros(3), np.eye(3), 1.0, np.zeros(3)), np.zeros((count, 3))
    return Site(
        points, labels, frame, model, ["sphere"] * count, vectors, vectors, np.ones(count), 0.02, 0.003, vectors[:0]
    )


def found_in(site, classes, *structure):
    return find_objects(site, structure_graph(site), [FLOOR, *structure], classes)


def laid(mesh, degrees=(0, 0, 0), at=(0, 0, 0)):
    """Noisy points of the faces that do not look down, of a mesh that rests on `at`; and its bounds."""
    turn = Rotation.from_euler("xyz", degrees, degrees=True)
    turned = trimesh.Trimesh(turn.apply(mesh[0]), mesh[1])
    shift = np.subtract(at, [0, 0, turned.bounds[0, 2]])
    points, faces = trimesh.sample.sample_surface(turned, int(2500 * turned.area), seed=0)
    points = points[turned.face_normals[faces, 2] > -0.5] + shift
    center = turn.apply((mesh[0].min(axis=0) + mesh[0].max(axis=0)) / 2) + shift
    box = {"center": center, "axes": turn.as_matrix().T, "size": np.ptp(mesh[0], axis=0)}
    return points + np.random.default_rng(0).normal(0, 0.003, points.shape), box


def piece(kind, style):
    return generate(kind, np.random.default_rng(1), style)


@pytest.mark.parametrize("degrees", [(0, 0, 37), (-90, 0, 110), (0, 90, 200), (-78, 0, 15)])
def test_a_chair_is_found_in_any_pose(classes, degrees):
    points, box = laid(piece("chair", "dining"), degrees)
    (item,) = found_in(site_with(points), classes)
    assert (item.kind, item.members) == ("chair", [0])
    assert overlap(box, vars(item)) > 0.6
    assert (np.sum(item.axes * box["axes"], axis=1) > 0.95).all()


def test_a_box_that_fits_any_way_up_is_upright(classes):
    (item,) = found_in(site_with(laid(piece("cabinet", "drawers"), (0, 0, 20))[0]), classes)
    assert item.kind == "cabinet"
    assert item.axes[2] == pytest.approx([0, 0, 1], abs=1e-6)


def test_bounds_reach_the_floor_where_the_legs_were_not_seen(classes):
    points, box = laid(piece("table", "dining"), (0, 0, 50))
    (item,) = found_in(site_with(points[points[:, 2] > 0.4]), classes)
    assert item.kind == "table"
    assert item.size[2] == pytest.approx(box["size"][2], abs=0.03)


def test_a_wardrobe_that_shows_only_its_front_reaches_back_to_the_wall(classes):
    points, box = laid(piece("cabinet", "wardrobe"))
    depth = box["size"][1]
    wall = Element(
        kind="wall", center=np.array([0, depth / 2 + 0.12, 1.3]), axes=np.eye(3), size=np.array([6, 0.2, 2.6])
    )
    (item,) = found_in(site_with(points[points[:, 1] < 0.06 - depth / 2]), classes, wall)
    assert item.kind == "cabinet"
    assert overlap(box, vars(item)) > 0.6
    assert item.center[1] + np.abs(item.axes[:, 1]) @ item.size / 2 == pytest.approx(depth / 2, abs=0.05)


def test_other_readings_follow_the_chosen_one_by_confidence(classes):
    (item,) = found_in(site_with(laid(piece("chair", "padded"))[0]), classes)
    first, *others = item.readings
    assert (first.kind, first.confidence) == (item.kind, item.confidence)
    assert len({(one.kind, one.example) for one in item.readings}) == len(item.readings) > 1
    assert [one.confidence for one in others] == sorted((one.confidence for one in others), reverse=True)


def test_what_matches_nothing_stays_unknown(classes):
    ball, figure = trimesh.creation.icosphere(3, 0.35), trimesh.creation.capsule(1.3, 0.2)
    clouds = [laid((one.vertices, one.faces), at=(x, 0, 0))[0] for x, one in ((0, ball), (2, figure))]
    clouds.append(np.random.default_rng(0).uniform([4, 0, 0.05], [4.5, 0.5, 0.8], (2000, 3)))
    items = found_in(site_with(*clouds), classes)
    assert [(item.kind, item.readings) for item in items] == [("unknown", [])] * 3
    assert sorted(item.members for item in items) == [[0], [1], [2]]


def test_scraps_of_a_wall_and_of_what_is_hidden_are_no_objects(classes):
    wall = Element(kind="wall", center=np.array([0, 2.1, 1.3]), axes=np.eye(3), size=np.array([6, 0.2, 2.6]))
    rng = np.random.default_rng(0)
    on_wall, in_the_air = rng.uniform(
        [[-1, 1.88, 0], [2, 0, 1]], [[0, 1.96, 2], [2.5, 0.02, 1.5]], (3000, 2, 3)
    ).swapaxes(0, 1)
    assert found_in(site_with(on_wall, in_the_air), classes, wall) == []


def test_the_structure_is_no_object(classes):
    site = site_with(laid(piece("cabinet", "wardrobe"))[0])
    assert found_in(site, classes, replace(FLOOR, kind="column", members=[0])) == []


def test_a_row_too_long_for_one_grid_is_searched_in_pieces(classes):
    chairs = [laid(piece("chair", "dining"), at=(0.75 * place, 0, 0))[0] for place in range(22)]
    assert [item.kind for item in found_in(site_with(*chairs), classes[:1])] == ["chair"] * 22


def test_a_cluttered_room_from_one_viewpoint(hard_room):
    counts = tally(hard_room, primitiva.scene(hard_room.points).to_dict()["groups"])
    hits, errors = (sum(n for (_, one), n in counts.items() if (one == "hit") == is_hit) for is_hit in (True, False))
    assert 2 * hits / (2 * hits + errors) > 0.7


@pytest.mark.parametrize(("shift", "is_viewpoint"), [((0, 0, 0), True), ((1, 1, 0), False), ((90, 0, 0), False)])
def test_the_origin_is_the_viewpoint_only_if_the_points_show_from_there(hard_room, shift, is_viewpoint):
    points = hard_room.points - hard_room.viewpoints[0] + shift
    frame = Frame(np.array([0, 0, points[:, 2].min()]), np.eye(3), 1.0, np.zeros(3))
    assert (sight_of(replace(site_with(frame.level(points)), frame=frame)) is not None) == is_viewpoint


def test_rays_meet_a_cabinet_pierce_one_before_it_and_miss_one_aside(classes):
    (example,) = (one for one in classes[2].examples if one.name == "drawers")
    points, box = laid(built_in()["cabinet"]["drawers"])
    centers = box["center"] + np.array([[0, 0, 0], [0, -0.4, 0], [3, 0, 0]])
    placements = Placements(np.tile(np.eye(3), (3, 1, 1)), centers, np.ones((3, 3)), np.zeros(3), np.zeros(3, np.int32))
    glimpse = Sight(np.array([0, -5, 0.5]), points).glimpse(example, placements)
    assert np.argmax([glimpse.met, glimpse.pierced, glimpse.blank], axis=0).tolist() == [0, 1, 2]


def test_the_fit_of_the_confidence_learns_which_readings_are_right():
    rng = np.random.default_rng(0)
    terms = rng.random((300, len(TERMS))) * np.isin(TERMS, ["found", "pierced"]) + np.isin(TERMS, ["bias"])
    is_right = terms[:, TERMS.index("found")] > 0.3 + terms[:, TERMS.index("pierced")]
    weights = fitted(Cases(terms, is_right, np.ones(300), np.arange(300)))
    assert np.mean((log_odds(terms @ weights) > 0) == is_right) > 0.95


@pytest.mark.parametrize(("kind", "name", "height"), [("table", "dining", 0.75), ("chair", "office", 0.49)])
def test_a_thick_board_is_an_anchor(classes, kind, name, height):
    (example,) = (one for trained in classes for one in trained.examples if (one.kind, one.name) == (kind, name))
    heights = example.anchors.centers[example.anchors.axes[:, 2, 2] ** 2 > 0.9, 2] + example.size[2] / 2
    assert heights[0] == pytest.approx(height, abs=0.07)


@pytest.mark.parametrize("vertices", [np.zeros((3, 3)), np.full((3, 3), np.nan), np.outer([0, 1, 2], [1.0, 0, 0])])
def test_an_example_without_a_surface_is_named(vertices):
    with pytest.raises(PrimitivaError, match="chair/bad has no surface"):
        train("chair", {"bad": (vertices, np.array([[0, 1, 2]], np.int32))})
