"""Which surfaces are found on CAD tessellations, artists' models and scanned meshes."""

from collections import Counter

import numpy as np
import pytest
import trimesh
from scenes import kinds_of, noisy, posed, tube
from tessellated import blob, box, circle, detect, joined, of_kind, plate, prism, scanned_can, turned, unwelded

import primitiva

PLATE = {"plane": 2 + 4 + 7, "cylinder": 4 + 4 + 1, "torus": 4}


def census(model):
    return Counter(kinds_of(model))


@pytest.mark.parametrize("seed", range(3))
def test_a_plate_has_its_true_radii(seed):
    vertices, faces = plate()
    model = detect((posed(vertices, seed).astype(np.float32), faces), seed=seed)
    assert census(model) == PLATE
    assert (model.labels >= 0).all()
    radii = sorted(primitive.parameters["radius"] for primitive in of_kind(model, "cylinder"))
    assert radii == pytest.approx([1] * 4 + [4] + [5] * 4, abs=1e-4)
    for torus in of_kind(model, "torus"):
        assert (torus.parameters["major_radius"], torus.parameters["minor_radius"]) == pytest.approx((4, 1), abs=1e-4)
        assert np.ptp(torus.extent.bounds, axis=1) == pytest.approx(np.pi / 2, abs=1e-3)


def test_a_mesh_with_every_edge_split_is_the_same_as_welded():
    vertices, faces = plate()
    distinct, index = np.unique(vertices, axis=0, return_inverse=True)
    split, welded = detect((vertices, faces)), detect((distinct, index.ravel()[faces]))
    assert census(split) == census(welded) == PLATE
    assert np.array_equal(split.labels, welded.labels)


@pytest.mark.parametrize(("scale", "shift"), [(1e-8, 0), (1e8, 0), (-1, 0), (0.01, (500_000, 5_400_000, 300))])
def test_scale_mirroring_and_position_change_nothing(scale, shift):
    vertices, faces = plate()
    model = detect((vertices.astype(float) * scale + shift, faces))
    assert census(model) == PLATE
    assert sum(primitive.hole is True for primitive in model.primitives) == 1


@pytest.mark.parametrize("decimals", [3, 4, 6])
def test_coordinates_may_be_rounded_as_in_a_text_file(decimals):
    vertices, faces = plate()
    assert census(detect((posed(vertices, 1).round(decimals), faces))) == PLATE


def test_vertices_from_subdividing_the_facets_do_not_shrink_a_radius():
    model = detect(trimesh.remesh.subdivide(*prism(circle(1, 0, 16), 2)))
    assert kinds_of(model) == ["cylinder", "plane", "plane"]
    assert of_kind(model, "cylinder")[0].parameters["radius"] == pytest.approx(1, abs=1e-6)


@pytest.mark.parametrize(
    ("sides", "angle", "expected"),
    [
        (6, None, {"plane": 8}),
        (12, None, {"plane": 2, "cylinder": 1}),
        (12, 25, {"plane": 14}),
        (6, 65, {"plane": 2, "cylinder": 1}),
        (720, None, {"plane": 2, "cylinder": 1}),
    ],
)
def test_the_facet_angle_divides_prisms_from_cylinders(sides, angle, expected):
    model = detect(prism(circle(3, 0, sides), 2), facet_angle=angle)
    assert census(model) == expected
    assert all(primitive.parameters["radius"] == pytest.approx(3) for primitive in of_kind(model, "cylinder"))


@pytest.mark.parametrize(
    ("profile", "expected"),
    [
        ([(1, 0), (0, 2)], ["cone"]),
        ([(1, 0), (0.9, 0.2)], ["cone"]),
        ([(0.8, 0), (1, 0.5), (1, 1.5), (0.8, 2)], ["cone", "cone", "cylinder"]),
        ([(1, 0), (1, 1), (0.8, 2.1)], ["cone", "cylinder"]),
        ([(np.sin(t), -np.cos(t)) for t in np.linspace(0, np.pi, 13)], ["sphere"]),
        ([(np.sin(t), -1.5 * np.cos(t)) for t in np.linspace(0, np.pi, 17)], ["ellipsoid"]),
        ([(3 + np.cos(t), np.sin(t)) for t in np.linspace(0, 2 * np.pi, 13)], ["torus"]),
    ],
)
def test_rings_of_vertices_are_not_taken_for_the_other_shapes_they_lie_on(profile, expected):
    vertices, faces = turned(profile)
    assert kinds_of(detect((posed(vertices, 2), faces))) == expected


def test_a_flat_on_a_shaft_is_a_plane_though_its_corners_lie_on_the_shaft():
    assert census(detect(prism(circle(1, 0, 48)[5:], 3))) == {"plane": 3, "cylinder": 1}


def test_a_low_pyramid_is_planes():
    assert census(detect(turned([(2, 0), (1, 0.2)], sides=4))) == {"plane": 4}


def test_intersecting_and_touching_boxes_keep_their_faces():
    assert census(detect(joined(box(), box(center=(0.3, 0.4, 0.5))))) == {"plane": 12}
    assert census(detect(joined(box(), box(center=(1, 2, 0))))) == {"plane": 12}


def test_slightly_warped_quads_are_planes(rng):
    vertices, faces = box()
    assert census(detect((vertices + rng.normal(scale=2e-4, size=vertices.shape), faces))) == {"plane": 6}


@pytest.mark.parametrize("subdivisions", [2, 3, 5])
def test_a_free_form_surface_is_not_tiled(subdivisions):
    model = detect(blob(subdivisions))
    assert len(model.primitives) <= 3
    assert np.mean(model.labels >= 0) < 0.1


def test_a_vase_is_not_tiled_with_cones():
    model = detect(turned([(1 + 0.3 * np.sin(2 * height), height) for height in np.linspace(0, 4, 17)]))
    assert not model.primitives
    assert "free-form" in model.warnings[0]


def test_a_scanned_mesh_has_a_label_for_each_face(rng):
    mesh = scanned_can(rng)
    model = detect(unwelded(mesh))
    assert kinds_of(model) == ["cylinder", "plane"]
    wall, floor = model.primitives
    assert wall.parameters["radius"] == pytest.approx(1, abs=1e-3)
    assert (wall.hole, floor.parameters["normal"][2]) == (False, pytest.approx(1, abs=1e-3))
    assert np.mean(model.labels == (mesh[0][mesh[1], 2].mean(axis=1) < 0.01)) > 0.98


def test_a_method_for_points_runs_on_a_mesh():
    mesh = prism(circle(1, 0, 32), 2)
    model = detect(mesh, method="ransac")
    assert kinds_of(model) == ["cylinder", "plane", "plane"]
    assert [primitive.support for primitive in model.primitives] == [64, 30, 30] == np.bincount(model.labels).tolist()


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("plate_holes.STL", {"plane": 7, "cylinder": 14, "cone": 4, "torus": 4}),
        ("joint.off", {"plane": 9, "cylinder": 3}),
    ],
)
def test_real_parts(data, name, expected):
    model = primitiva.detect(data / "parts" / name)
    assert census(model) == expected
    assert (model.labels >= 0).all()


def test_an_exported_pipe_is_found_again(rng, tmp_path):
    pytest.importorskip("bpy")
    points = noisy(rng, tube(rng, 5000, 0.5, 3), 0.001)
    np.savetxt(tmp_path / "pipe.xyz", points)
    capture = primitiva.read(tmp_path / "pipe.xyz")
    first = primitiva.detect(capture)
    primitiva.write(first, tmp_path / "pipe.glb", capture)
    (again,) = primitiva.detect(tmp_path / "pipe.glb").primitives
    assert again.kind == "cylinder"
    assert again.parameters["radius"] == pytest.approx(first.primitives[0].parameters["radius"], rel=1e-5)


def test_the_slight_bends_of_a_fine_tessellation_are_not_taken_for_noise():
    fine, coarse = trimesh.creation.icosphere(3, radius=0.2), trimesh.creation.icosphere(2, radius=10)
    model = detect(joined(plate(), (fine.vertices + (0, 0, 9), fine.faces), (coarse.vertices - 11, coarse.faces)))
    assert census(model) == PLATE | {"sphere": 2}
    assert max(primitive.tolerance for primitive in model.primitives) < 1e-4


def test_a_dense_noisy_mesh_is_a_scan_however_uneven_its_faces(rng):
    reach, angle = (grid.ravel() for grid in np.meshgrid(np.geomspace(1, 1000, 520), np.linspace(0, 1.4, 130)))
    corners = np.arange(520 * 130).reshape(130, 520)[:-1, :-1].ravel()
    faces = np.vstack([corners[:, None] + (0, 1, 521), corners[:, None] + (0, 521, 520)])
    fan = np.column_stack([np.cos(angle), np.sin(angle), rng.normal(0, 0.001, len(angle))]) * reach[:, None]
    assert kinds_of(primitiva.detect(fan, faces)) == ["plane"]
