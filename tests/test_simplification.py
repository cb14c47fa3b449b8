import numpy as np
import pytest
import shapely
import trimesh

from primitiva.proxies.simplification import simplify


def sheet(count, height=lambda x, y: 0 * x):
    x, y = np.mgrid[-1 : 1 : count * 1j, -1 : 1 : count * 1j].reshape(2, -1)
    cells = np.arange(count * count).reshape(count, count)[:-1, :-1].reshape(-1, 1, 1)
    triangles = cells + [[0, count, count + 1], [0, count + 1, 1]]
    return trimesh.Trimesh(np.column_stack([x, y, height(x, y)]), triangles.reshape(-1, 3), process=False)


def simplified(mesh, *limits, locked=()):
    triangles, sources = simplify(mesh.vertices, mesh.faces, np.isin(range(len(mesh.vertices)), locked), *limits)
    assert (np.diff(sources) > 0).all()
    return trimesh.Trimesh(mesh.vertices, triangles, process=False)


def farthest(points, mesh):
    return trimesh.proximity.closest_point_naive(mesh, points)[1].max()


def border(mesh):
    return mesh.edges[trimesh.grouping.group_rows(mesh.edges_sorted, require_count=1)]


@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (1e-8, 0), (1e8, 0), (1, 5e6)])
def test_every_point_stays_within_the_error(scale, offset):
    torus = trimesh.creation.torus(1, 0.4, 60, 30)
    triangles, _ = simplify(torus.vertices * scale + offset, torus.faces, np.zeros(1800, bool), 0.03 * scale)
    result = trimesh.Trimesh(torus.vertices, triangles, process=False)
    assert result.is_volume
    assert result.euler_number == 0
    assert len(triangles) < 600
    assert 0.02 < farthest(torus.vertices, result) <= 0.03


def test_topology_outlasts_any_error():
    ball, ring, disc = (
        simplified(mesh, np.inf) for mesh in (trimesh.creation.icosphere(2), trimesh.creation.torus(1, 0.4), sheet(9))
    )
    assert ball.is_volume
    assert ring.is_volume
    assert (ball.euler_number, ring.euler_number, disc.euler_number) == (2, 0, 1)
    assert len(border(disc)) >= 3


def test_a_flat_sheet_keeps_only_its_corners_and_locked_points():
    result = simplified(sheet(21), 0, locked=[3, 100])
    assert {0, 20, 420, 440, 3, 100} <= set(result.faces.ravel())
    assert len(result.faces) <= 12
    assert result.area == pytest.approx(4)
    assert (result.face_normals[:, 2] > 0).all()


def test_borders_keep_their_shape_and_gain_no_chords():
    mesh = sheet(41, lambda x, y: 0.2 * np.sin(3 * x) * y)
    mesh.update_faces(np.linalg.norm(mesh.triangles_center[:, :2], axis=1) > 0.4)
    result = simplified(mesh, 0.02)
    rim = np.unique(border(mesh))
    outline = shapely.multilinestrings(result.vertices[border(result)])
    assert shapely.distance(outline, shapely.points(mesh.vertices[rim])).max() <= 0.02
    assert result.euler_number == 0
    chords = [np.isin(each.face_adjacency_edges, rim).all(axis=1).sum() for each in (result, mesh)]
    assert chords[0] <= chords[1]
    assert (result.face_normals[:, 2] > 0).all()


def test_the_budget_ends_the_work():
    assert len(simplified(trimesh.creation.icosphere(3), np.inf, 200).faces) == 200


def test_soup_and_nothing_are_survived():
    random = np.random.default_rng(0)
    for count in (0, 1, 30, 300):
        triangles = random.integers(40, size=(count, 3))
        result, sources = simplify(random.normal(size=(40, 3)), triangles, np.zeros(40, bool), 10.0)
        assert len(result) == len(sources) <= count
        assert (result != np.roll(result, 1, axis=1)).all()
