"""Floor plans and meshes of scenes, read back by other programs."""

import re
import xml.etree.ElementTree as ET
from dataclasses import replace

import ezdxf
import numpy as np
import pytest
import shapely
import trimesh
from scene_samples import FRAME, MESHES, SITE, as_scene, garden, house, turned

import primitiva
from primitiva.detectors.structure.elements import Room
from primitiva.detectors.structure.frame import Frame
from primitiva.proxies.scenes.meshes import meshes_of, volume_of
from primitiva.proxies.scenes.plans import marks
from primitiva.proxies.scenes.plans.drafting import plans_of

SVG = "{http://www.w3.org/2000/svg}"


def named(elements, label):
    return next(element for element in elements if element.label == label)


def texts_of(plan):
    lettered = (mark for mark in plan.marks if not isinstance(mark, marks.Figure))
    return [mark.text if isinstance(mark, marks.Dimension) else mark for mark in lettered]


def written(elements, path, **fields):
    primitiva.write(as_scene(elements, **fields), path)
    return path


@pytest.fixture(scope="module")
def drawing(tmp_path_factory):
    return written(house(), tmp_path_factory.mktemp("plans") / "house.dxf")


def test_every_mesh_is_closed_and_has_its_volume():
    elements = house()
    meshes = {one.label: trimesh.Trimesh(*mesh, process=False) for one, mesh in meshes_of(elements, MESHES).items()}
    assert all(mesh.is_volume for mesh in meshes.values())
    south = shapely.Polygon(named(elements, "Wall 1").footprint).area * 2.6
    assert meshes["Wall 1"].volume == pytest.approx(south - 0.2 * (1.0 * 2.1 + 1.8 * 1.2))
    assert meshes["Stairs 1"].volume == pytest.approx(0.2 * 0.25 * sum(range(15)))
    assert meshes["Sofa 1"].volume == pytest.approx(2 * 0.9 * 0.8 / 2)  # the example is a wedge
    assert meshes["Floor 3"].volume == pytest.approx((36 - 0.95 * 2.5) * 0.1)
    assert meshes["Floor 1"].bounds[1, 2] == pytest.approx(0)
    assert meshes["Ceiling 1"].bounds[0, 2] == pytest.approx(2.6)
    assert volume_of(named(elements, "Loft")) == pytest.approx(36 * (1.2 + 3) / 2)


@pytest.mark.parametrize("suffix", [".ply", ".stl", ".obj"])
def test_meshes_lie_on_the_scan(tmp_path, suffix):
    frame = Frame.about(SITE * 1000, np.array([0.0, 1, 0]), 1000.0)
    up = "y" if suffix == ".obj" else "z"  # for which the format's axes are the input's
    read = trimesh.load_mesh(written(house(), tmp_path / f"house{suffix}", frame=frame, up=up), process=False)
    points = frame.restored(np.vstack([points for points, _ in meshes_of(house(), MESHES).values()]))
    np.testing.assert_allclose(read.bounds, [points.min(axis=0), points.max(axis=0)], rtol=0, atol=1)


@pytest.mark.parametrize("degrees", [0, 31, 90, 200])
def test_every_side_is_measured_and_no_text_covers_text_or_a_wall(degrees):
    ground, attic = plans_of(turned(house(), degrees), FRAME)
    lengths = sorted(mark.text.text for mark in ground.marks if isinstance(mark, marks.Dimension))
    assert lengths == ["2.90", "2.90", "3.00", "3.00", "4.06", "4.16", "4.21", "5.00", "6.00", "9.00"]
    for plan in ground, attic:
        walls = [mark for mark in plan.marks if mark.pen in (marks.WALL, marks.ASSUMED_WALL)]
        shapes = [mark.shape for mark in texts_of(plan)]
        text, met = shapely.STRtree(shapes + [wall.shape for wall in walls]).query(shapes, "intersects")
        assert text.tolist() == met.tolist()
        assert all(-np.pi / 2 < text.angle < 0.6 * np.pi for text in texts_of(plan))


def test_what_is_assumed_is_marked_and_explained():
    ground, attic = ({text.text for text in texts_of(plan)} for plan in plans_of(house(), FRAME))
    assert {"Kitchen", "12.00 m²", "Sofa 1", "Wall of assumed thickness", "Wall of measured thickness"} <= ground
    assert not any("*" in text for text in ground)
    assert {"36.00 m²*", "6.00*", "6.00", "h 1.20 to 3.00", "Open side: no wall was seen"} <= attic
    assert any(text.startswith("* Assumed") for text in attic)
    unscaled = plans_of(house(), replace(FRAME, assumed=("metre",)))[0]
    assert any("scale is assumed" in text.text for text in texts_of(unscaled))


def test_an_outdoor_scene_is_a_site_plan():
    (plan,) = plans_of(garden(), FRAME)
    assert {"Site plan", "h 6.0", "18°"} <= {text.text for text in texts_of(plan)}


def test_what_hangs_overhead_is_drawn_only_once_it_is_named():
    elements = house()
    lamp = named(elements, "Unknown 1")
    lamp.center[2] = 2.4
    assert marks.UNKNOWN not in {mark.pen for mark in plans_of(elements, FRAME)[0].marks}
    lamp.label = "Lamp"
    assert "Lamp" in {text.text for text in texts_of(plans_of(elements, FRAME)[0])}


def test_a_room_that_was_edited_to_nothing_is_left_out():
    elements = house()
    for room in (one for one in elements if isinstance(one, Room)):
        room.outline[:, 0] = 0
    assert "Kitchen" not in {text.text for text in texts_of(plans_of(elements, FRAME)[0])}


def test_dxf_is_sound_and_in_site_coordinates(drawing):
    document = ezdxf.readfile(drawing)
    audit, space = document.audit(), document.modelspace()
    assert (audit.errors, audit.fixes, document.header["$INSUNITS"]) == ([], [], 6)
    for layer, count in {"1_WALLS": 2, "1_WALLS_ASSUMED": 3, "1_DOORS": 2, "1_WINDOWS": 4, "2_ROOMS": 1}.items():
        assert [line.closed for line in space.query(f'LWPOLYLINE[layer=="{layer}"]')] == [True] * count
    rooms = [shapely.Polygon(line.get_points("xy")) for line in space.query('LWPOLYLINE[layer=="1_ROOMS"]')]
    kitchen = shapely.Polygon((named(house(), "Kitchen").outline + SITE)[:, :2])
    assert min(shapely.hausdorff_distance(rooms, kitchen)) < 1e-6
    assert [document.layers.get(name).is_on() for name in ("1_ROOMS", "2_ROOMS")] == [True, False]


def test_dxf_dimensions_measure_the_sides(drawing):
    dimensions = ezdxf.readfile(drawing).modelspace().query('DIMENSION[layer=="1_DIMENSIONS"]')
    sides = np.concatenate([named(house(), name).sides for name in ("Living room", "Kitchen")])
    np.testing.assert_allclose(sorted(one.get_measurement() for one in dimensions), np.sort(sides), atol=1e-6)


def test_a_saved_scene_gives_the_same_bytes(drawing, tmp_path):
    primitiva.write(primitiva.load(written(house(), tmp_path / "house.json")), tmp_path / "again.dxf")
    assert (tmp_path / "again.dxf").read_bytes() == drawing.read_bytes()


def test_svg_says_where_it_lies(tmp_path):
    sheet = ET.parse(written(house(), tmp_path / "house.svg")).find(f"{SVG}g[@id='plan-2']")
    numbers = re.findall(r"[-\d.]+", sheet.find(f"{SVG}path[@class='rooms']").get("d"))
    origin, mm = np.array(sheet.get("data-site-origin").split(), float), float(sheet.get("data-scale")) / 1000
    corners = origin + np.array(numbers, float).reshape(-1, 2) * (mm, -mm)
    np.testing.assert_allclose([corners.min(axis=0), corners.max(axis=0) - 6], [SITE[:2]] * 2, rtol=0, atol=1e-4)


def test_labels_stay_text(tmp_path):
    elements = house()
    named(elements, "Living room").label = "<b>&é\n0\nEOF\0 %%d ^J \\U+0041 間"
    texts = ET.parse(written(elements, tmp_path / "house.svg")).iter(f"{SVG}text")
    assert "<b>&é 0 EOF %%d ^J \\U+0041 間" in [text.text for text in texts]
    texts = ezdxf.readfile(written(elements, tmp_path / "house.dxf")).modelspace().query("TEXT")
    assert "<b>&é 0 EOF %%%%%%d ^ J \\U+005CU+0041 間" in [text.dxf.text for text in texts]


def test_an_empty_scene_is_refused(tmp_path):
    with pytest.raises(primitiva.PrimitivaError, match="nothing was found"):
        written([], tmp_path / "empty.svg")
    assert not list(tmp_path.iterdir())
