"""What is reported of a mesh's surfaces, under the user's options and for faulty meshes."""

from collections import Counter

import numpy as np
import pytest
from scenes import kinds_of
from tessellated import box, circle, detect, joined, of_kind, plate, prism, turned

from primitiva.detectors.meshes.finishing import finish
from primitiva.detectors.meshes.mesh import prepare, sample_of
from primitiva.detectors.shapes import plane
from primitiva.options import DETECT, resolve


def signed_area(loop):
    u, v = np.transpose(loop)
    return (u @ np.roll(v, -1) - v @ np.roll(u, -1)) / 2


def faces_outward(model):
    return [np.dot(one.parameters["normal"], one.parameters["point"]) > 0 for one in model.primitives]


def test_a_planes_extent_is_its_exact_outline_with_holes():
    top = next(one for one in of_kind(detect(plate()), "plane") if one.parameters["point"][2] > 7.9)
    assert top.parameters["normal"] == pytest.approx([0, 0, 1])
    assert [len(loop) for loop in top.extent.loops] == [20, 6, 24]
    outline = 58 * 38 - 64 + 8 * 16 * np.sin(np.pi / 8)
    holes = -3 * 25 * np.sin(np.pi / 3), -12 * 16 * np.sin(np.pi / 12)
    assert [signed_area(loop) for loop in top.extent.loops] == pytest.approx([outline, *holes], rel=1e-5)


def test_a_hole_is_reported_whole():
    model = detect(plate())
    (hole,) = (one for one in model.primitives if one.hole)
    assert hole.extent.bounds == pytest.approx(np.array([[0, 2 * np.pi], [-4, 4]]), abs=1e-5)
    assert hole.support == 48 == np.count_nonzero(model.labels == hole.id)
    assert hole.rms_error <= hole.max_error <= hole.tolerance < 1e-4
    assert 0 < hole.standard_errors["radius"] < 1e-5


def test_half_a_cone_sweeps_half_a_turn():
    vertices, faces = turned([(1, 0), (0, 2)])
    (cone,) = detect((vertices, faces[:24])).primitives
    assert np.ptp(cone.extent.bounds, axis=1) == pytest.approx([np.pi, 2], abs=1e-2)


@pytest.mark.parametrize("flipped", [slice(0), slice(None, None, 2), slice(None)])
def test_normals_point_out_of_a_closed_shell_however_it_is_wound(flipped):
    vertices, faces = box()
    faces[flipped] = faces[flipped, ::-1]
    assert faces_outward(detect((vertices, faces))) == [True] * 6


def test_a_cavity_faces_inwards():
    vertices, faces = box((0.5, 0.5, 0.5))
    assert Counter(faces_outward(detect(joined(box(), (vertices, faces[:, ::-1]))))) == {True: 6, False: 6}


def test_faulty_faces_get_no_label_and_doubled_ones_the_same():
    vertices, faces = box()
    vertices = np.vstack([vertices, [(np.nan, 0, 0), (np.inf, 0, 0), (1e30, 0, 0)]])
    faces = np.vstack([faces, faces[:1, ::-1], [(0, 1, 8), (0, 9, 1), (2, 2, 3)]])
    before = vertices.copy(), faces.copy()
    model = detect((vertices, faces))
    assert kinds_of(model) == ["plane"] * 6
    assert model.labels[12:].tolist() == [model.labels[0], -1, -1, -1]
    assert np.array_equal(vertices, before[0], equal_nan=True)
    assert np.array_equal(faces, before[1])


def test_a_face_without_area_does_not_part_a_plane():
    vertices = np.array([(0, 0, 0), (2, 0, 0), (1, 0, 0), (1, 1, 0), (1, -1, 0)], float)
    model = detect((vertices, np.array([(0, 1, 3), (0, 2, 1), (0, 4, 2), (2, 4, 1)])))
    assert model.labels.tolist() == [0] * 4


@pytest.mark.parametrize("vertices", [np.zeros((3, 3)), np.full((3, 3), np.nan), np.outer([0, 1, 2], [1.0, 2, 3])])
def test_a_degenerate_mesh_gives_an_empty_result_with_the_reason(vertices):
    model = detect((vertices, np.array([[0, 1, 2]])))
    assert (model.primitives, model.labels.tolist()) == ([], [-1])
    assert "no face" in model.warnings[0]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"kinds": ["cylinder"]}, {"cylinder": 9}),
        ({"kinds": ["plane"]}, {"plane": 13}),
        ({"min_radius": 2}, {"plane": 13, "cylinder": 5}),
        ({"max_radius": 4.5}, {"plane": 13, "cylinder": 5, "torus": 4}),
        ({"min_size": 40}, {"plane": 4, "cylinder": 2}),
    ],
)
def test_limits_hold(options, expected):
    assert Counter(kinds_of(detect(plate(), **options))) == expected


def test_limits_that_leave_nothing_are_named_as_the_reason():
    assert "limits" in detect(box(), kinds=["torus"]).warnings[0]


def test_the_tolerance_decides_whether_a_dented_wall_is_a_cylinder(rng):
    vertices, faces = turned([(1, height) for height in np.linspace(0, 2, 9)])
    dented = vertices + rng.uniform(-0.008, 0.008, vertices.shape), faces
    (wall,) = detect(dented, tolerance=0.03).primitives
    assert (wall.kind, wall.support) == ("cylinder", len(faces))
    assert wall.max_error <= wall.tolerance == pytest.approx(0.03)
    assert not of_kind(detect(dented, tolerance=1e-4), "cylinder")


def test_the_same_input_gives_the_same_result():
    assert detect(plate(), threads=1).to_dict() == detect(plate(), threads=2).to_dict()


@pytest.mark.parametrize(("count", "found"), [(None, 0), (1, 1)])
def test_a_rough_proposal_is_kept_only_under_a_count(count, found):
    vertices, faces = prism(circle(1, 0, 12), 2)
    mesh = prepare(vertices, faces.astype(np.int32))
    labels = np.zeros(len(mesh.faces), np.int32)
    shape = plane.estimate(sample_of(mesh, np.arange(len(labels))))
    assert len(finish(mesh, labels, [shape], resolve(DETECT, {"count": count})).primitives) == found
