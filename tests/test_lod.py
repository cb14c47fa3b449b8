import json
from dataclasses import replace
from pathlib import Path

import jsonschema
import numpy as np
import pytest
import shapely
import trimesh

import primitiva
from primitiva.proxies.asset import Asset, Material
from primitiva.proxies.baking.looks import colors_at, normals_at
from primitiva.proxies.baking.unwrapping import unwrapped


def mesh_of(asset):
    return trimesh.Trimesh(asset.points, asset.triangles, process=False)


def level_of(mesh, **options):
    return primitiva.lod(mesh.vertices, mesh.faces, **options).levels[0]


def distances(one, other, count=500):
    pairs = (one, other), (other, one)
    samples = [(to, trimesh.sample.sample_surface(start, count, seed=0)[0]) for start, to in pairs]
    return np.concatenate([trimesh.proximity.closest_point_naive(*pair)[1] for pair in samples])


def table():
    legs = [
        trimesh.creation.cylinder(0.03, segment=[(x, y, 0), (x, y, 0.75)], sections=24)
        for x in (-0.7, 0.7)
        for y in (-0.4, 0.4)
    ]
    top = trimesh.creation.box(bounds=[(-0.8, -0.5, 0.72), (0.8, 0.5, 0.8)]).subdivide().subdivide()
    return trimesh.util.concatenate([top, *legs])


def tube():
    """Open at both ends, with a UV seam along it."""
    turns, heights = np.mgrid[0:1:49j, 0:1:21j].reshape(2, -1)
    cells = np.arange(49 * 21).reshape(49, 21)[:-1, :-1].reshape(-1, 1, 1)
    triangles = (cells + [[0, 21, 22], [0, 22, 1]]).reshape(-1, 3)
    spokes = np.column_stack([np.cos(2 * np.pi * turns), np.sin(2 * np.pi * turns), 0 * turns])
    return Asset(
        spokes + np.outer(heights, (0, 0, 4)),
        triangles,
        (heights[triangles].mean(axis=1) > 0.3).astype(np.int32),
        [Material("Red", [1, 0, 0, 1]), Material("Blue", [0, 0, 1, 1])],
        uvs={"UVMap": np.column_stack([turns, heights]).astype(np.float32)[triangles]},
        colors={"Color": np.outer(heights, np.ones(4)).astype(np.float32)[triangles]},
        normals=spokes.astype(np.float32)[triangles],
        bones=["Low", "High"],
        joints=np.tile(np.int32([0, 1]), (len(turns), 1)),
        weights=np.column_stack([1 - heights, heights]).astype(np.float32),
    )


def hard_meshes():
    random = np.random.default_rng(0)
    torus = trimesh.creation.torus(1, 0.4)
    pebbles = [
        trimesh.creation.box(random.uniform(0.1, 1, 3)).apply_translation(at) for at in random.normal(size=(200, 3))
    ]
    return {
        "split": (torus.triangles.reshape(-1, 3), np.arange(torus.faces.size).reshape(-1, 3)),
        "two-sided": (torus.vertices, np.vstack([torus.faces[:700], torus.faces[:700, ::-1]])),
        "parts": ((heap := trimesh.util.concatenate(pebbles)).vertices, heap.faces),
        "soup": (random.normal(size=(40, 3)), random.integers(40, size=(60, 3))),
        "leaves": (
            random.normal(size=(300, 1, 3)).repeat(3, 1).reshape(-1, 3) + random.random((900, 3)) / 5,
            np.arange(900).reshape(-1, 3),
        ),
    }


@pytest.mark.parametrize("name", hard_meshes())
def test_no_level_is_over_budget_or_empty(name):
    budgets = [50, 25, 3, 2, 1]
    for level, budget in zip(primitiva.lod(*hard_meshes()[name], triangles=budgets).levels, budgets, strict=True):
        assert 0.8 * budget - 2 < len(level.asset.triangles) <= budget
        assert len(level.asset.triangles) > 0
        assert np.isfinite(level.asset.points).all()
        assert 0 <= level.mean_error <= level.max_error


@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (1e-3, 0), (1e3, 0), (1, 5e6)])
def test_a_fine_box_becomes_exactly_a_box(scale, offset):
    box = trimesh.creation.box((1, 2, 3), trimesh.transformations.euler_matrix(0.3, 0.5, 1)).subdivide_to_size(0.4)
    level = primitiva.lod(box.vertices * scale + offset, box.faces, triangles=12).levels[0]
    result = trimesh.Trimesh((level.asset.points - offset) / scale, level.asset.triangles)
    assert result.is_volume
    assert result.volume == pytest.approx(6, rel=1e-5)
    assert level.max_error < 1e-5 * scale


def test_a_table_keeps_its_legs_and_its_flat_top():
    result = mesh_of(level_of(table(), triangles=60).asset)
    feet = result.vertices[result.vertices[:, 2] < 0.1]
    assert len(np.unique(np.sign(feet[:, :2]), axis=0)) == 4
    assert result.area_faces[result.face_normals[:, 2] > 0.9999].sum() == pytest.approx(1.6, rel=0.03)


def test_a_ball_stays_closed_and_keeps_its_volume():
    result = mesh_of(level_of(trimesh.creation.icosphere(4), triangles=100).asset)
    assert result.is_volume
    assert result.volume == pytest.approx(4 / 3 * np.pi, rel=0.02)


def test_the_errors_are_those_that_another_library_measures():
    source = trimesh.creation.torus(1, 0.4, 24, 12)
    level = level_of(source, triangles=80)
    measured = distances(source, mesh_of(level.asset))
    assert level.mean_error == pytest.approx(measured.mean(), rel=0.1)
    assert measured.max() <= level.max_error < 1.6 * measured.max()


def test_levels_by_error_keep_within_it():
    source = table()
    chain = primitiva.lod(source.vertices, source.faces, errors=[0.02, 0, 0.003])
    counts = [len(level.asset.triangles) for level in chain.levels]
    assert len(source.faces) > counts[0] > counts[1] > counts[2]
    assert counts[2] < 100
    for level, limit in zip(chain.levels, (1e-6, 0.003, 0.02), strict=True):
        assert max(level.max_error, distances(source, mesh_of(level.asset), 300).max()) <= limit


def test_the_look_follows_the_surface():
    made = primitiva.lod(tube(), triangles=72).levels[0].asset
    corners, uvs = made.points[made.triangles], made.uvs["UVMap"]
    heights, angles = corners[..., 2] / 4, np.arctan2(corners[..., 1], corners[..., 0])
    assert np.ptp(uvs[..., 0], axis=1).max() < 0.2
    assert np.abs(np.exp(2j * np.pi * uvs[..., 0]) - np.exp(1j * angles)).max() < 0.1
    assert np.abs(uvs[..., 1] - heights).max() < 0.02
    assert np.abs(made.colors["Color"][..., 0] - heights).max() < 0.05
    assert (made.normals[..., 0] * np.cos(angles) + made.normals[..., 1] * np.sin(angles)).min() > 0.99
    assert heights[made.material_of == 0].max() < 0.32
    assert heights[made.material_of == 1].min() > 0.28
    assert (made.weights * made.joints).sum(axis=1) == pytest.approx(made.points[:, 2] / 4, abs=0.02)
    assert made.weights.sum(axis=1) == pytest.approx(1, abs=1e-5)


def test_a_baked_level_has_the_colours_and_normals_of_its_source():
    level = primitiva.lod(replace(tube(), normals=None), triangles=24, bake=True, resolution=256).levels[0]
    made, random = level.asset, np.random.default_rng(0)
    triangles, shares = random.integers(len(made.triangles), size=500), random.dirichlet([3, 3, 3], 500)
    points = np.einsum("ki,kij->kj", shares, made.points[made.triangles[triangles]])
    colors, normals = (look(made, triangles, shares[:, 1:]) for look in (colors_at, normals_at))
    clear = np.abs(points[:, 2] - 1.2) > 0.1
    assert level.baked
    assert len(made.materials) == 1
    assert colors[clear, 2] == pytest.approx(1.0 * (points[clear, 2] > 1.2), abs=0.01)
    assert (np.einsum("ki,ki->k", normals[:, :2], points[:, :2]) / np.hypot(*points.T[:2])).min() > 0.98


@pytest.mark.parametrize("turns", [0, 3])
def test_unwrapping_neither_mirrors_nor_overlaps(turns):
    mesh = trimesh.creation.torus(1, 0.3)
    if turns:  # a ramp that winds over itself
        angles = np.linspace(0, 2 * np.pi * turns, 100)
        points = [(reach * np.cos(angle), reach * np.sin(angle), angle / 20) for angle in angles for reach in (1, 2)]
        mesh = trimesh.Trimesh(
            points, [(k + i, k + j, k + m) for k in range(0, 198, 2) for i, j, m in ((0, 1, 3), (0, 3, 2))]
        )
    uvs = unwrapped(mesh.vertices, mesh.faces, 512)
    areas = np.linalg.det(uvs[:, 1:] - uvs[:, :1]) / 2
    assert 0 < uvs.min() < uvs.max() < 1
    assert areas.min() > 0
    assert shapely.union_all(shapely.polygons(uvs)).area == pytest.approx(areas.sum(), rel=1e-3)
    assert areas.sum() > 0.2


def test_the_default_chain_starts_with_the_source_and_switches_by_its_errors(tmp_path):
    ball = trimesh.creation.icosphere(3)
    chain = primitiva.lod(ball.vertices, ball.faces, pixels=1, field_of_view=90)
    assert [len(level.asset.triangles) for level in chain.levels] == [1280, 640, 256, 80]
    assert (chain.levels[0].max_error, chain.levels[0].distance) == (0, 0)
    assert [level.distance / level.max_error for level in chain.levels[1:]] == pytest.approx([540] * 3)
    assert (np.diff([level.coverage for level in chain.levels]) < 0).all()
    chain.save(tmp_path / "ball.json")
    schema = Path(primitiva.__file__).with_name("formats") / "result.schema.json"
    jsonschema.validate(json.loads((tmp_path / "ball.json").read_text()), json.loads(schema.read_text()))
    assert primitiva.lod(ball.vertices, ball.faces, pixels=1, field_of_view=90, threads=1).to_dict() == chain.to_dict()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"triangles": [0]}, "at least 1"),
        ({"triangles": "ten"}, "whole number"),
        ({"errors": [np.nan]}, "finite"),
        ({"triangles": range(1, 100)}, "at most 32"),
        ({"triangles": 10, "errors": 0.1}, "not both"),
    ],
)
def test_bad_options_are_named(options, cause):
    with pytest.raises(primitiva.PrimitivaError, match=cause):
        level_of(trimesh.creation.box(), **options)
