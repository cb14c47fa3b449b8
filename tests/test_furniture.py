"""Generated furniture, and the benchmark's rooms that are furnished with it."""

import numpy as np
import pytest
import trimesh

from benchmarks.furniture import ROOMS, f1, overlap, scan_of, shown, tally
from benchmarks.scenes.furnished import NOISE
from primitiva.detectors.structure.furniture import STYLES, built_in, generate

HEIGHTS = {"chair": (0.4, 1.25), "table": (0.35, 0.8), "sofa": (0.7, 1), "cabinet": (0.5, 2.2), "bed": (0.65, 1.2)}


@pytest.mark.parametrize(("kind", "style"), [(kind, style) for kind in STYLES for style in STYLES[kind]])
def test_a_piece_is_closed_and_stands_on_the_origin_at_its_real_size(kind, style):
    rng, (lowest, highest) = np.random.default_rng(0), HEIGHTS.get(kind, (0.2, 0.7))
    for _ in range(5):
        mesh = trimesh.Trimesh(*generate(kind, rng, style), process=False)
        assert mesh.is_volume
        assert mesh.area_faces.min() > 1e-8
        assert [*mesh.bounds.mean(axis=0)[:2], mesh.bounds[0, 2]] == pytest.approx([0, 0, 0])
        assert lowest <= mesh.extents[2] <= highest


def test_seats_and_beds_face_the_negative_y():
    library = built_in()
    del library["chair"]["stool"]
    for kind in ("chair", "sofa", "bed"):
        for vertices, _ in library[kind].values():
            assert vertices[vertices[:, 2].argmax(), 1] > 0.15


def test_the_seed_decides_a_piece():
    first, again, other = (generate("table", np.random.default_rng(seed), "pedestal")[0] for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.allclose(first, other)


@pytest.mark.parametrize("kind", ROOMS)
def test_a_room_is_scanned_where_its_boxes_are_and_scored_by_them(kind):
    scan = scan_of(kind, 0, None, 10_000)
    slack = 0.35 if kind == "frame" else 10 * NOISE
    for index, piece in enumerate(scan.pieces):
        offsets = (scan.points[scan.labels == index] - piece.box["center"]) @ piece.box["axes"].T
        assert (np.abs(offsets) < piece.size / 2 + slack).all()
    truth = [{"type": "item", **piece.box} for piece in scan.pieces if piece.kind != "clutter"]
    seen = next(one.kind for one, is_shown in zip(scan.pieces, shown(scan), strict=True) if is_shown)
    assert f1(tally(scan, truth), seen) == 1
    assert 0 < f1(tally(scan, truth * 2), seen) <= 2 / 3
    assert f1(tally(scan, [box | {"center": box["center"] + 9} for box in truth]), seen) == 0


def test_the_overlap_of_a_cube_and_its_turn_by_45_degrees():
    cube = {"center": np.zeros(3), "axes": np.eye(3), "size": np.ones(3)}
    turn = trimesh.transformations.rotation_matrix(np.pi / 4, (0, 0, 1))[:3, :3]
    assert overlap(cube, cube | {"axes": turn}) == pytest.approx(0.5**0.5)
