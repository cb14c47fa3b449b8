"""Plain facts about public scans. They are model-labelled, from renders and robust fits."""

import numpy as np
import pytest
from scenes import posed

import primitiva


def detect(data, name, **options):
    return primitiva.detect(data / "scans" / name, **options)


def radii(model, least_support):
    cylinders = [one for one in model.primitives if one.kind == "cylinder" and one.support > least_support]
    return sorted(one.parameters["radius"] for one in cylinders)


@pytest.mark.parametrize("pose", [None, 1, 2])
@pytest.mark.parametrize("method", ["auto", "ransac"])
def test_a_mug_on_a_table(data, method, pose):
    points = primitiva.read(data / "scans/table_scene_mug_stereo_textured.pcd").points
    model = primitiva.detect(points if pose is None else posed(points, pose), method=method)
    assert (model.primitives[0].kind, model.primitives[0].support) == ("plane", pytest.approx(121_000, rel=0.03))
    mug = next(one for one in model.primitives if one.kind == "cylinder")
    assert (mug.parameters["radius"], mug.support > 10_000) == (pytest.approx(0.0386, abs=0.002), True)


def test_cans_are_cylinders(data):
    model = detect(data, "table_test31.pcd")
    assert radii(model, 3500) == pytest.approx([0.038, 0.057, 0.100], abs=0.002)
    assert len(model.primitives) < 15


def test_a_room_has_a_floor_a_ceiling_and_walls(data):
    model = detect(data, "room_scan1.pcd")
    assert max(radii(model, 500), default=0) < 2  # no wall is taken for a curve
    planes = [one for one in model.primitives if one.kind == "plane"]
    ceiling, floor = [one.parameters for one in planes if abs(one.parameters["normal"][2]) > 0.99][:2]
    # The scanner bends the ceiling into a cone, from 2.97 m overhead to 2.85 m at the walls.
    assert abs(np.subtract(ceiling["point"], floor["point"]) @ floor["normal"]) == pytest.approx(2.95, abs=0.03)
    assert sum(abs(one.parameters["normal"][2]) < 0.1 and one.support > 700 for one in planes) >= 4


def test_a_kinect_wall_is_one_plane(data):
    model = detect(data, "office1.pcd")
    assert (model.primitives[0].kind, len(model.primitives) < 30) == ("plane", True)
    assert model.primitives[0].support > 75_000


def test_roofs_are_planes_and_trees_are_not(data):
    town = detect(data, "b9_training.ply")
    assert sum(one.kind == "plane" and one.support > 200 for one in town.primitives) >= 10
    tree = detect(data, "tree1.xyz")
    assert sum(one.support for one in tree.primitives if one.kind == "plane") < 0.05 * len(tree.labels)
    assert (tree.labels < 0).mean() > 0.75
