import re
import sys
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

pytest.importorskip("OCP")

from OCP.BRep import BRep_Tool
from OCP.TopAbs import TopAbs_SHELL, TopAbs_VERTEX
from OCP.TopoDS import TopoDS
from scipy.spatial.transform import Rotation

import primitiva
from benchmarks.step_files import read_step
from primitiva import cli
from primitiva.formats.step.kernel import members
from primitiva.proxies.solids.solid import Face, Solid
from tests.solids.bodies import POSE, solid_of
from tests.solids.parts import PARTS


@pytest.fixture
def path(tmp_path):
    return tmp_path / "part.step"


def written(solid, path):
    primitiva.write(solid, path)
    found = read_step(path)
    assert found.valid
    return found


def corners_of(found):
    return np.array([BRep_Tool.Pnt_s(TopoDS.Vertex(one)).Coord() for one in members(found.shape, TopAbs_VERTEX)])


def names_in(path):
    return Counter(re.findall(r"ADVANCED_FACE\('([a-z -]+) \d+'", path.read_text()))


def free_form(points, triangles):
    """A solid that is one free-form face."""
    count, face = len(triangles), Face("free_form", {}, [], False, None)
    mesh = np.array(points, float), triangles, np.zeros(count, int), np.array(triangles), np.arange(count)
    return Solid([face], [], np.empty((0, 3)), *mesh, 0.0, primitiva.Model([], np.empty(0, np.int32)))


@pytest.mark.parametrize("name", PARTS)
def test_a_part_comes_back_with_its_own_faces(name, path):
    found, part = written(solid_of(name), path), PARTS[name]()
    assert Counter(found.kinds) == Counter(part.kinds)
    assert found.volume == pytest.approx(part.volume, rel=1e-4)
    assert found.bodies == (2 if name == "two_bodies" else 1)


@pytest.mark.parametrize("name", ["boss", "keyed_shaft"])
def test_a_scan_gives_analytic_faces(name, path):
    found, part = written(solid_of(name, "scan"), path), PARTS[name]()
    assert Counter(found.kinds) == Counter(part.kinds)
    assert found.volume == pytest.approx(part.volume, rel=0.005)


@pytest.mark.parametrize("seed", [0, 3])
def test_rounded_coordinates_in_any_pose_keep_every_face(seed, path):
    part, scale = PARTS["keyed_shaft"](), 10.0 ** (2 * seed - 3)
    points = (Rotation.random(rng=seed).apply(part.points) + 100) * scale
    found = written(primitiva.solid(points.astype(np.float32), part.triangles), path)
    assert len(found.kinds) == part.face_count
    assert found.volume == pytest.approx(part.volume * scale**3, rel=1e-4)


@pytest.mark.parametrize(("units", "millimetres", "word"), [("m", 1000, "$,.METRE."), ("in", 25.4, "'INCH'")])
def test_the_file_has_the_unit_of_the_input(units, millimetres, word, path):
    part = PARTS["tube"]()
    found = written(primitiva.solid(part.points, part.triangles, units=units), path)
    assert found.volume == pytest.approx(part.volume * millimetres**3, rel=1e-6)
    assert word in path.read_text()


def test_a_georeferenced_part_stays_in_place(path):
    part, offset = PARTS["slot_prism"](), np.array([500000.123, 5400000.456, 300])
    found = written(primitiva.solid(part.points / 10 + offset, part.triangles, units="m"), path)
    assert corners_of(found).min(axis=0) == pytest.approx(1000 * offset + (0, -1000, 0), abs=0.1)
    assert len(found.kinds) == 6


def test_the_alignment_is_applied(path):
    solid, back = solid_of("keyed_shaft"), np.pad(POSE.as_matrix().T, (0, 1)) + np.outer((1, 2, 3, 1), (0, 0, 0, 1))
    solid = replace(solid, model=replace(solid.model, alignment=back.tolist()))
    assert corners_of(written(solid, path))[:, 0].max() == pytest.approx(81)
    assert primitiva.section(solid).name == "y=2"


def test_an_open_input_is_a_shell(path):
    part = PARTS["chamfered_block"]()
    found = written(primitiva.solid(part.points, part.triangles[part.labels != 0]), path)
    assert (found.bodies, len(members(found.shape, TopAbs_SHELL)), len(found.kinds)) == (0, 1, 25)


def test_inferred_faces_are_named_and_coloured(path):
    solid = solid_of("slot_prism")
    written(replace(solid, faces=[replace(face, inferred=face.kind == "cylinder") for face in solid.faces]), path)
    assert names_in(path) == {"plane": 4, "inferred cylinder": 2}
    assert len(re.findall(r"STYLED_ITEM", path.read_text())) == 2


@pytest.mark.parametrize("name", ["slot_prism", "cross_drilled"])
def test_only_a_refused_face_becomes_facets(name, path):
    solid = solid_of(name)
    index = [face.kind for face in solid.faces].index("cylinder")
    wrong = replace(solid.faces[index], parameters=solid.faces[index].parameters | {"radius": -1.0})
    solid = replace(solid, faces=[*solid.faces[:index], wrong, *solid.faces[index + 1 :]], warnings=[])
    found = written(solid, path)
    assert names_in(path).keys() == {"plane", "cylinder", "faceted cylinder"}
    assert found.volume == pytest.approx(PARTS[name]().volume, rel=0.005)
    assert solid.warnings == [f"OpenCASCADE refused 1 of {len(solid.faces)} faces, which are facets in the STEP file"]


@pytest.mark.parametrize("share", [0.0, 1e-9, 0.5])
def test_facets_without_area_are_mended(share, path):
    points = [(0, 0, 0), (1, 0, 0), (0, 1, 0), (0, 0, 1), (share, 0, 0)]
    triangles = [[0, 2, 1], [0, 3, 2], [1, 2, 3], [0, 4, 3], [4, 1, 3], [0, 1, 4]]
    found = written(free_form(points, triangles), path)
    assert (found.bodies, found.volume) == (1, pytest.approx(1 / 6, rel=1e-4))
    assert names_in(path) == {"free-form": 6}


def test_a_smooth_free_form_face_is_one_patch(path):
    solid = primitiva.solid(PARTS["lid"]().points, PARTS["lid"]().triangles, segments=96)
    index = [face.kind for face in solid.faces].index("cylinder")
    solid.faces[index] = replace(solid.faces[index], kind="free_form", parameters={}, reversed=False)
    found = written(solid, path)
    assert (names_in(path)["free-form"], found.kinds.count("bsplinesurface")) == (1, 1)
    assert found.volume == pytest.approx(PARTS["lid"]().volume, rel=1e-3)


def test_a_solid_that_cannot_be_valid_is_not_written(path):
    path.write_text("earlier")
    with pytest.raises(primitiva.PrimitivaError, match="invalid"):
        primitiva.write(free_form(np.eye(4, 3), [[0, 1, 2], [0, 3, 1], [1, 3, 2]]), path)
    assert path.read_text() == "earlier"


def test_each_run_writes_the_same_bytes_in_silence(tmp_path, capfd):
    solid, path = solid_of("keyed_shaft"), tmp_path / "Jo's \\ Größe.stp"
    moved = replace(solid, faces=[replace(face, inferred=True) for face in solid.faces])
    texts = set()
    for _ in range(3):
        written(moved, path)
        texts.add(path.read_bytes())
    assert len(texts) == 1
    assert capfd.readouterr() == ("", "")


def test_without_opencascade_the_extra_is_named_before_any_work(path, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "OCP", None)
    assert cli.main(["solid", "unread.stl", "-o", str(path)]) == 1
    assert "primitiva[cad]" in capsys.readouterr().err
