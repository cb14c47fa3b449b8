import math
import sys
from collections import Counter
from itertools import pairwise

import ezdxf
import numpy as np
import pytest
import shapely
import trimesh
from ezdxf.path import make_path

pytest.importorskip("OCP")

from OCP.BRepAlgoAPI import BRepAlgoAPI_Common
from OCP.BRepBuilderAPI import BRepBuilderAPI_MakeFace
from OCP.gp import gp_Dir, gp_Pln, gp_Pnt

import primitiva
from primitiva import cli
from primitiva.formats.step.kernel import properties_of
from tests.solids.bodies import POSE, solid_of
from tests.solids.parts import PARTS


@pytest.fixture
def path(tmp_path):
    return tmp_path / "section.dxf"


def drawn(result, path):
    primitiva.write(result, path)
    drawing = ezdxf.readfile(path)
    assert not drawing.audit().has_errors
    return list(drawing.modelspace())


def kinds_of(entities):
    return Counter(entity.dxftype() for entity in entities)


def area_of(entities):
    """Zero unless their ends meet."""
    lines = [np.array(list(make_path(entity, segments=16).flattening(1e-3)))[:, :2] for entity in entities]
    ends = np.vstack([line[[0, -1]] for line in lines])
    for line in lines:
        line[[0, -1]] = [ends[(np.linalg.norm(ends - end, axis=1) < 1e-8).argmax()] for end in line[[0, -1]]]
    return shapely.build_area(shapely.MultiLineString(lines)).area


def true_area(part, section):
    origin, normal = POSE.inv().apply([section.origin, section.axes[2]])
    plane = BRepBuilderAPI_MakeFace(gp_Pln(gp_Pnt(*origin), gp_Dir(*normal))).Face()
    return properties_of(BRepAlgoAPI_Common(part.shape, plane).Shape()).Mass()


@pytest.mark.parametrize("name", ["ball_stud", "cone", "cross_drilled", "elbow", "hollow", "keyed_shaft", "two_bodies"])
def test_loops_close_and_enclose_the_true_area(name, path):
    part, random = PARTS[name](), np.random.default_rng(0)
    normal = random.normal(size=3)
    oblique = "{:+}x{:+}y{:+}z={}".format(*POSE.apply(normal), np.mean(part.points @ normal))
    for plane in ("auto", oblique):
        section = primitiva.section(solid_of(name), plane)
        assert all(one.end == other.start for loop in section.loops for one, other in pairwise([*loop, loop[0]]))
        entities = drawn(section, path)
        assert area_of(entities) == pytest.approx(true_area(part, section), rel=2e-3)
        assert "LWPOLYLINE" not in kinds_of(entities)


@pytest.mark.parametrize(
    ("name", "plane", "kinds"),
    [
        ("cone", "auto", {"LINE": 3}),
        ("tube", "z=0", {"CIRCLE": 2}),
        ("tube", "z=50", {"CIRCLE": 2}),
        ("tube", "x+z=25", {"ELLIPSE": 2}),
        ("slot_prism", "z=9", {"LINE": 2, "ARC": 2}),
        ("slot_prism", "0.1x+z=8", {"LINE": 2, "ELLIPSE": 2}),
        ("torus", "x=20", {"SPLINE": 1}),
    ],
)
def test_curves_are_of_their_true_kinds(name, plane, kinds, path):
    assert kinds_of(drawn(primitiva.section(solid_of(name, "upright"), plane), path)) == kinds


def test_a_scan_in_any_pose_is_cut_along_its_axis(path):
    entities = drawn(primitiva.section(solid_of("boss", "scan")), path)
    assert kinds_of(entities) == {"LINE": 12, "ARC": 4}
    assert [arc.dxf.radius for arc in entities if arc.dxftype() == "ARC"] == pytest.approx([4] * 4, rel=0.03)


def test_outlines_run_anticlockwise_and_holes_clockwise():
    loops = primitiva.section(solid_of("tube", "upright"), "z").loops
    assert {round(arc.radius): arc.sweep for (arc,) in loops} == {15: math.tau, 11: -math.tau}


def test_an_open_solid_gives_an_open_chain():
    box = trimesh.creation.box()
    solid = primitiva.solid(box.vertices, box.faces[box.face_normals[:, 0] < 0.5])
    (chain,) = primitiva.section(solid, "z=0").loops
    assert np.array([chain[0].start, chain[-1].end]) == pytest.approx(np.array([(0.5, 0.5), (0.5, -0.5)]))


def test_the_command_puts_each_plane_on_a_layer_without_opencascade(tmp_path, path, monkeypatch):
    part, source = PARTS["tube"](), tmp_path / "tube.ply"
    trimesh.Trimesh(part.points + (100, 200, 0), part.triangles).export(source)
    monkeypatch.setitem(sys.modules, "OCP", None)
    arguments = ["solid", str(source), "-o", str(path), "--units", "in", "--section", "z=10", "x"]
    assert cli.main(arguments) == 0
    drawing, before = ezdxf.readfile(path), path.read_bytes()
    layers = drawing.modelspace().groupby("layer")
    assert drawing.header["$INSUNITS"] == 1
    assert [drawing.layers.get(name).description for name in layers] == ["z=10", "x=100"]
    assert layers["SECTION_1"][0].dxf.center.isclose((100, 200), abs_tol=1e-4)
    assert min(line.dxf.start.x for line in layers["SECTION_2"]) > 115
    assert cli.main(arguments) == 0
    assert path.read_bytes() == before


@pytest.mark.parametrize("plane", ["", "w=1", "z=", "x-x=1", "xy=1", "z=nan", "z=1e999", 5])
def test_a_malformed_plane_is_refused(plane):
    with pytest.raises(primitiva.PrimitivaError, match="A plane is written like"):
        primitiva.section(solid_of("tube", "upright"), plane)


def test_a_plane_that_misses_names_the_range():
    with pytest.raises(primitiva.PrimitivaError, match=r"z=60 misses the solid, which reaches from 0 to 50$"):
        primitiva.section(solid_of("tube", "upright"), "z=60")
