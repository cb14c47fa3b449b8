"""Billboard clouds and the baking beneath them, without Blender."""

import json
from dataclasses import replace
from importlib.resources import files
from itertools import combinations, product

import jsonschema
import numpy as np
import pytest
from scipy.spatial import ConvexHull
from scipy.spatial.transform import Rotation

import primitiva
from primitiva.detectors.outlooks import spiral
from primitiva.detectors.raster import draw
from primitiva.proxies.asset import Asset, Material, Texture
from primitiva.proxies.baking.atlas import pack
from primitiva.proxies.baking.cutouts import cutouts_of
from primitiva.proxies.baking.looks import colors_at, normals_at, unit
from primitiva.proxies.billboards.layers import distances

pytestmark = pytest.mark.usefixtures("few_views")
TURNS = Rotation.random(5, random_state=3).as_matrix()


def hull(points):
    return Asset(points, ConvexHull(points).simplices.astype(np.int32))


def ball():
    """Smooth, and coloured by place."""
    asset = hull(spiral(400))
    corners = asset.points[asset.triangles].astype(np.float32)
    colors = {"Color": np.concatenate([corners / 2 + 0.5, np.ones_like(corners[..., :1])], axis=2)}
    return replace(asset, normals=corners, colors=colors, materials=[Material("Paint", [1] * 4, color_set="Color")])


def places(asset, turn, side=100):
    return draw((asset.points @ turn / 2.4 + 0.5) * side, asset.triangles, (side, side), cutouts_of(asset))


def test_drawing_leaves_no_gap_between_triangles_and_follows_a_textures_transform():
    square = np.array([[0.0, 0, 0], [8, 0, 0], [8, 8, 0], [0, 8, 0]])
    asset = Asset(square, np.int32([[0, 1, 2], [0, 3, 2]]))
    assert (draw(square, asset.triangles, (8, 8)).triangles >= 0).all()
    twice = Texture(np.uint8([[[0, 0, 0, 255], [0, 0, 0, 0]]]), "uv", np.array([[2.0, 0, 0], [0, 1, 0]]))
    asset.uvs = {"uv": np.float32(square[asset.triangles, :2] / 8)}
    asset.materials = [Material("Bars", texture=twice, alpha_cutoff=0.5)]
    assert ((draw(square, asset.triangles, (8, 8), cutouts_of(asset)).triangles >= 0) == [1, 1, 0, 0] * 2).all()


def test_packed_rectangles_keep_their_distance_and_fill_most_of_the_atlas():
    layout = pack(np.sort(np.random.default_rng(0).uniform(0.2, 1, (40, 2)))[:, ::-1], 512, 2)
    lows, highs = layout.corners - 2, layout.corners + layout.sizes + 2
    assert 0 <= lows.min() < highs.max() <= 512
    assert all((highs[a] <= lows[b]).any() or (highs[b] <= lows[a]).any() for a, b in combinations(range(40), 2))
    assert (highs - lows).prod(axis=1).sum() > 0.75 * 512**2


@pytest.mark.parametrize(("scale", "offset"), [(0.001, 0), (1000, 0), (1, (500_000, 5_400_000, 300))])
def test_a_box_takes_its_six_faces(scale, offset):
    box = hull(np.array(list(product((0, 1), (0, 2), (0, 3)))) @ TURNS[0])
    cloud = primitiva.billboards(box.points * scale + offset, box.triangles, resolution=128)
    assert len(cloud.billboards) == 6
    assert cloud.max_error < 0.02 * scale


def test_a_ball_keeps_its_colours_and_normals_and_has_no_cracks():
    source = ball()
    cloud = primitiva.billboards(source, resolution=256).asset
    for turn in TURNS:
        before, after = places(source, turn), places(cloud, turn)
        both = (before.triangles >= 0) & (after.triangles >= 0)
        assert both.sum() > 0.93 * ((before.triangles >= 0) | (after.triangles >= 0)).sum()
        assert both[20:80, 35:65].all()
        old, new = ((one.triangles[both], one.weights[both]) for one in (before, after))
        assert np.abs(colors_at(source, *old) - colors_at(cloud, *new))[:, :3].mean() < 0.04
        assert np.abs((unit(normals_at(source, *old)) * normals_at(cloud, *new)).sum(axis=1)).mean() > 0.97


def test_an_error_bound_is_met_and_a_count_is_never_exceeded():
    source = ball()
    cloud = primitiva.billboards(source, error=0.15, resolution=128)
    gaps = np.min([distances(billboard, source.points) for billboard in cloud.billboards], axis=0)
    assert gaps.max() - 1e-6 <= cloud.max_error <= 0.15
    assert len(cloud.billboards) < 16
    assert not cloud.warnings
    few = primitiva.billboards(source, error=0.15, count=2, resolution=128)
    assert len(few.billboards) == 2
    assert few.max_error > 0.15
    assert "not 0.15" in few.warnings[0]


def test_a_flat_sheet_takes_one_and_its_files_are_the_same_each_time(tmp_path):
    points, faces = np.array([[0.0, 0, 1], [2, 0, 1], [0, 1, 1]]), [[0, 1, 2]]
    for name, suffix in product("ab", (".json", ".png")):
        primitiva.write(primitiva.billboards(points, faces, resolution=64), tmp_path / f"{name}{suffix}")
    for name in (".json", ".png", "_Normal.png"):
        assert (tmp_path / f"a{name}").read_bytes() == (tmp_path / f"b{name}").read_bytes()
    result = json.loads((tmp_path / "a.json").read_text())
    jsonschema.validate(result, json.loads((files("primitiva") / "formats/result.schema.json").read_text()))
    assert len(result["billboards"]) == 1


@pytest.mark.parametrize(
    ("change", "options", "cause"),
    [
        ({}, {"count": 1000}, "at most 255"),
        ({}, {"planes": []}, "from 1 to 255"),
        ({}, {"planes": [primitiva.Billboard(np.zeros(3), np.ones((3, 3)), np.ones(2))]}, "unit axes"),
        ({"materials": [Material("Air", [1, 1, 1, 0], alpha_cutoff=0.5)]}, {}, "cut all of it away"),
    ],
)
def test_bad_input_names_its_cause(change, options, cause):
    with pytest.raises(primitiva.PrimitivaError, match=cause):
        primitiva.billboards(replace(ball(), **change), **options)
