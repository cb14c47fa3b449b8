"""Primitives from clicks and strokes."""

import numpy as np
import pytest
import tessellated
from scenes import noisy, revolved, sheet, still_life, tube

import primitiva
from primitiva import Capture, PrimitivaError
from primitiva.commands.editing import Grower

DOWN = (0, 0, -1)
RAYS = {
    "plane": ((0, 0, 5), DOWN),
    "sphere": ((-1.5, -1.5, 5), DOWN),
    "cylinder": ((1.5, -5, 1), (0, 1, 0)),
    "cone": ((-1.5, 5, 0.9), (0, -1, 0)),
    "torus": ((2.2, 1.5, 5), DOWN),
}


@pytest.fixture(scope="module")
def grower():
    random = np.random.default_rng(3)
    return Grower(np.vstack([still_life(random), random.uniform((-3, -3, 0), (3, 3, 4), (1500, 3))]))


def test_clicks_pass_through_strays_to_the_first_surface(grower):
    model = None
    for number, (kind, ray) in enumerate(RAYS.items()):
        model, primitive = grower.grow(model, *ray)
        assert (primitive.id, primitive.kind) == (number, kind)
    assert (model.labels[:30_000] >= 0).mean() > 0.99
    assert grower.grow(model, *RAYS["torus"]) == (model, primitive)


def test_a_kind_that_the_detector_did_not_choose_takes_the_surface_over(grower):
    detected = primitiva.detect(grower.capture)
    model, primitive = grower.grow(detected, *RAYS["sphere"], "ellipsoid")
    assert primitive.parameters["radii"] == pytest.approx([0.5] * 3, abs=2e-3)
    assert [one for one in model.primitives if one != primitive] == [
        one for one in detected.primitives if one.kind != "sphere"
    ]


@pytest.mark.parametrize(("scale", "shift"), [(1, 0), (1e-3, 0), (1e3, 5e6)])
def test_a_stroke_finds_a_pipe_that_is_too_rough_for_the_detector(rng, scale, shift):
    floor = noisy(rng, sheet(rng, 30_000, (-2, -2, 0), (4, 0, 0), (0, 4, 0)), 0.0005)
    points = np.vstack([floor, noisy(rng, tube(rng, 3000, 0.3, 1), 0.02) + (0, 0, 0.2)]) * scale + shift
    origins = np.linspace((-0.25, -3, 0.3), (0.25, -3, 1.1), 10) * scale + shift
    pipe, rows = Grower(points).find(origins, (0, 1, 0), "cylinder", radius=0.1 * scale)
    assert pipe.parameters["radius"] == pytest.approx(0.3 * scale, rel=0.01)
    assert (rows.min(), len(rows)) == (pytest.approx(30_000, abs=20), pytest.approx(3000, rel=0.1))


def test_a_fillet_ends_at_its_tangent_lines(rng):
    bend = revolved(0.1, rng.uniform(0, 1, 1600), rng.uniform(0, np.pi / 2, 1600))
    sides = (
        sheet(rng, 10_000, (0.1, 0, 0), (0, -1, 0), (0, 0, 1)),
        sheet(rng, 10_000, (0, 0.1, 0), (-1, 0, 0), (0, 0, 1)),
    )
    fillet, rows = Grower(noisy(rng, np.vstack([bend, *sides]), 0.001)).find((1, 1, 0.5), (-1, -1, 0))
    assert fillet.parameters["radius"] == pytest.approx(0.1, rel=0.02)
    assert (rows < 1600).sum() > 0.85 * max(len(rows), 1600)


def test_a_stroke_joins_surfaces_across_a_gap(rng):
    tops = [sheet(rng, 3000, (x, 0, 0), (1, 0, 0), (0, 1, 0)) for x in (0, 1.5, 3)]
    _, rows = Grower(noisy(rng, np.vstack(tops), 0.002)).find(np.linspace((0.5, 0.5, 1), (2, 0.5, 1), 12), DOWN)
    assert (rows.max() < 6000, len(rows) > 5900) == (True, True)


def test_clicks_on_a_cad_mesh_are_exact():
    grower = Grower(Capture(*tessellated.plate()))
    assert grower.find((-12, 0, 4), (1, 0.1, 0))[0].parameters["radius"] == pytest.approx(4, abs=1e-5)
    assert grower.find((0, 19.7, 20), DOWN)[0].parameters["radius"] == pytest.approx(1, abs=1e-5)
    angles = np.radians(np.arange(15, 360, 30))
    socket, rows = grower.find((12, 0, 5), revolved(1, 0 * angles, angles), "cylinder")
    assert (socket.parameters["radius"], len(rows), socket.hole) == (pytest.approx(5, abs=1e-5), 12, True)


def test_a_brush_fits_a_part_of_a_free_form_mesh():
    vertices, faces = tessellated.blob(5)
    ball, rows = Grower(Capture(vertices, faces)).find((0, 0, 9), DOWN, "sphere", radius=0.2)
    assert ball.kind == "sphere"
    assert ball.rms_error < 0.03
    assert 50 < len(rows) < len(faces) / 4


@pytest.mark.parametrize(
    ("ray", "cause"),
    [
        (((0, 0, 5), (0, 0, 1)), "no surface under"),
        (((0, 0, 5), (0, 0, 0)), "finite and not zero"),
        (((0, 0), (0, 1)), r"shape \(n, 3\)"),
        (("here", DOWN), "origins and directions"),
        (((0, 0, 5), DOWN, "sphere"), "No sphere fits"),
    ],
)
def test_a_click_that_gives_nothing_says_why(grower, ray, cause):
    with pytest.raises(PrimitivaError, match=cause):
        grower.grow(None, *ray)


def test_the_mug_and_its_table(data):
    grower = Grower(data / "scans/table_scene_mug_stereo_textured.pcd")
    mug, table = (grower.find((0, 0, 0), direction)[0] for direction in ((0.07, 0.12, 1), (0.25, 0.15, 1)))
    assert (mug.kind, mug.parameters["radius"]) == ("cylinder", pytest.approx(0.0386, abs=0.002))
    assert (table.kind, table.support) == ("plane", pytest.approx(121_000, rel=0.03))
