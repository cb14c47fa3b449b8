"""Solids of meshes and of scans that go round their object."""

import json
from collections import Counter
from importlib.resources import files

import jsonschema
import numpy as np
import pytest
import trimesh

import primitiva
from primitiva.cli import main
from tests.solids.bodies import POSE, assert_watertight, kinds_of, solid_of
from tests.solids.parts import PARTS, scanned


@pytest.mark.parametrize("name", PARTS)
def test_a_tessellated_part_gets_its_own_faces_back(name):
    part, solid = PARTS[name](), solid_of(name)
    assert_watertight(solid)
    assert kinds_of(solid) == Counter(part.kinds)
    assert solid.volume == pytest.approx(part.volume, rel=0.01)


@pytest.mark.parametrize("name", ["boss", "keyed_shaft", "hollow"])
def test_a_scanned_part_gets_its_own_faces_back(name):
    part, solid = PARTS[name](), solid_of(name, "scan")
    assert_watertight(solid)
    assert kinds_of(solid) == Counter(part.kinds)
    assert solid.volume == pytest.approx(part.volume, rel=0.01)
    assert not any(face.inferred for face in solid.faces)


@pytest.mark.parametrize(("scale", "offset"), [(0.001, 0), (1000, 0), (1, (500_000, 5_400_000, 300))])
def test_a_scanned_cube_has_twelve_edges_and_eight_junctions(scale, offset):
    solid = primitiva.solid(POSE.apply(scanned(trimesh.creation.box(), 10_000)) * scale + offset)
    assert [edge.kind for edge in solid.edges] == ["line"] * 12
    assert [len(polygon) for polygon in solid.polygons] == [4] * 6
    radii = np.linalg.norm(solid.junctions - offset, axis=1) / scale
    assert radii == pytest.approx([3**0.5 / 2] * 8, abs=2e-4)
    assert solid.volume == pytest.approx(scale**3, rel=1e-3)


@pytest.mark.parametrize("source", ["posed", "scan"])
def test_the_faces_of_a_slot_prism_end_on_the_tangent_lines(source):
    solid = solid_of("slot_prism", source)
    assert kinds_of(solid) == {"plane": 4, "cylinder": 2}
    assert [edge.kind for edge in solid.edges if edge.tangent] == ["line"] * 4
    junctions = POSE.inv().apply(solid.junctions)
    assert np.abs(junctions - (20, 0, 7.5)) == pytest.approx(np.tile((20, 10, 7.5), (8, 1)), abs=0.05)


def test_what_no_primitive_explains_stays_as_a_simpler_mesh():
    block = trimesh.creation.box((2, 2, 1)).subdivide_to_size(0.1)
    points = np.array(block.vertices)
    x, y, z = points.T
    bump = np.clip(1 - (x * x + y * y) / 0.5, 0, 1) * (0.25 + 0.08 * np.sin(9 * x) * np.cos(7 * y))
    points[:, 2] += np.where(z == 0.5, bump, 0)
    solid = primitiva.solid(
        points, block.faces, model=primitiva.detect(points, block.faces, kinds=["plane"], min_size=1)
    )
    assert_watertight(solid)
    assert kinds_of(solid) == {"plane": 6, "free_form": 1}
    assert len(solid.triangles) < len(block.faces) / 5
    assert solid.volume == pytest.approx(trimesh.Trimesh(points, block.faces).volume, rel=0.002)


def test_an_open_mesh_gives_open_faces_and_says_so():
    part = PARTS["tube"]()
    solid = primitiva.solid(part.points, part.triangles[part.points[part.triangles, 2].max(axis=1) > 0])
    assert (solid.closed, solid.volume, kinds_of(solid)) == (False, None, {"plane": 1, "cylinder": 2})
    assert [edge.kind for edge in solid.edges] == ["circle"] * 4
    assert "open" in solid.warnings[0]


@pytest.mark.parametrize(("is_scan", "radius"), [(False, 10.9), (False, 6.0), (True, 6.0), (True, 13.0)])
def test_faces_follow_an_edited_model(is_scan, radius):
    part = PARTS["tube"]()
    source = [scanned(part, 20_000)] if is_scan else [part.points, part.triangles]
    model = primitiva.detect(*source)
    bore = min((one for one in model.primitives if one.kind == "cylinder"), key=lambda one: one.parameters["radius"])
    bore.parameters["radius"] = radius
    solid = primitiva.solid(*source, model=model, segments=256)
    assert kinds_of(solid) == {"plane": 2, "cylinder": 2}
    assert solid.volume == pytest.approx(np.pi * (15**2 - radius**2) * 50, abs=50)  # the scan is of facets


def test_a_model_of_another_input_is_refused():
    part = PARTS["tube"]()
    model = primitiva.detect(part.points, part.triangles)
    with pytest.raises(primitiva.PrimitivaError, match="labels"):
        primitiva.solid(part.points, part.triangles[1:], model=model)


@pytest.mark.parametrize("points", [np.zeros((100, 3)), np.random.default_rng(0).random((5_000, 3))])
def test_points_on_no_surface_give_an_empty_solid_with_the_reason(points, tmp_path):
    solid = primitiva.solid(points)
    assert not solid.faces
    assert solid.warnings
    with pytest.raises(primitiva.PrimitivaError, match="no faces"):
        primitiva.write(solid, tmp_path / "none.obj")


def test_the_command_writes_a_closed_mesh_and_json_that_follows_the_schema(tmp_path, capsys):
    part, source = PARTS["keyed_shaft"](), tmp_path / "shaft.stl"
    trimesh.Trimesh(part.points, part.triangles).export(source)
    outputs = [tmp_path / f"solid{suffix}" for suffix in (".json", ".obj", ".ply", ".stl")]
    assert main(["solid", str(source), *(f"-o{output}" for output in outputs)]) == 0
    assert "Volume" in capsys.readouterr().out
    for output in outputs[1:]:
        mesh = trimesh.load(output, force="mesh")
        assert mesh.is_watertight
        assert mesh.volume == pytest.approx(part.volume, rel=0.01)
    saved = json.loads(outputs[0].read_text("utf-8"))
    jsonschema.validate(saved, json.loads(files("primitiva.formats").joinpath("result.schema.json").read_text("utf-8")))
    assert len(saved["solid"]["faces"]) == len(primitiva.load(outputs[0]).primitives) == part.face_count


@pytest.mark.parametrize(
    ("name", "most_free_forms"), [("plate_holes.STL", 0), ("featuretype.STL", 2), ("fandisk.off", 6)]
)
def test_public_parts_give_closed_solids(data, name, most_free_forms):
    capture = primitiva.read(data / "parts" / name)
    solid = primitiva.solid(capture)
    assert_watertight(solid)
    assert kinds_of(solid)["free_form"] <= most_free_forms
    assert solid.volume == pytest.approx(trimesh.Trimesh(capture.points, capture.faces).volume, rel=0.01)
