"""IFC files of scenes, validated and read back by IfcOpenShell."""

import sys

import numpy as np
import pytest
import trimesh
from scene_samples import MESHES, SITE, as_scene, house, turned

import primitiva
from primitiva.detectors.structure.frame import Frame
from primitiva.proxies.scenes.meshes import meshes_of

ifcopenshell = pytest.importorskip("ifcopenshell")
geom, validate = (pytest.importorskip(f"ifcopenshell.{name}") for name in ("geom", "validate"))
related, geolocation = (pytest.importorskip(f"ifcopenshell.util.{name}") for name in ("element", "geolocation"))

LABEL = "Bob's \\X2\\ café 間"
OREGON = (
    'PROJCS["Oregon Lambert",GEOGCS["NAD83",AUTHORITY["EPSG","4152"]],UNIT["foot",0.3048],AUTHORITY["EPSG","2994"]]'
)


def sample():
    elements = turned(house(), 31)
    next(one for one in elements if one.kind == "sofa").label = LABEL
    return elements


def opened(scene, path):
    primitiva.write(scene, path)
    return ifcopenshell.open(path)


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("ifc") / "house.ifc"


@pytest.fixture(scope="module")
def model(path):
    return opened(as_scene(sample(), crs="EPSG:25832"), path)


def named(model, name):
    return next(one for one in model.by_type("IfcProduct") if one.Name == name and not one.is_a("IfcOpeningElement"))


def on_the_map(model, product):
    settings = geom.settings()
    settings.set("use-world-coords", True)
    shape = geom.create_shape(settings, product)
    points = [geolocation.auto_xyz2enh(model, *point) for point in np.reshape(shape.geometry.verts, (-1, 3))]
    return np.array(points), np.reshape(shape.geometry.faces, (-1, 3))


def test_it_keeps_the_schema_and_its_rules(model):
    logger = validate.json_logger()
    validate.validate(model, logger, express_rules=True)
    assert (model.schema, logger.statements) == ("IFC4", [])


def test_bodies_are_within_a_millimetre_on_the_map(model):
    for element, mesh in meshes_of(sample(), MESHES).items():
        points, faces = on_the_map(model, named(model, element.label))
        read, made = trimesh.Trimesh(points - SITE, faces), trimesh.Trimesh(*mesh)
        np.testing.assert_allclose(read.bounds, made.bounds, atol=1e-3, err_msg=element.label)
        assert read.volume == pytest.approx(made.volume, rel=0.02 if element.kind == "column" else 1e-5)


def test_walls_have_an_axis_and_filled_openings(model):
    for wall in model.by_type("IfcWall"):
        assert [view.RepresentationIdentifier for view in wall.Representation.Representations] == ["Axis", "Body"]
    voids = [link.RelatedOpeningElement for link in named(model, "Wall 1").HasOpenings]
    fillings = [void.HasFillings[0].RelatedBuildingElement for void in voids]
    assert sorted((one.is_a(), one.OverallWidth) for one in fillings) == [("IfcDoor", 1.0), ("IfcWindow", 1.8)]
    assert {link.RelatingSpace.Name for link in named(model, "Door 2").ProvidesBoundaries} == {"Living room", "Kitchen"}


def test_everything_has_its_place(model):
    places = {one.Name: related.get_container(one).Name for one in model.by_type("IfcElement")}
    assert [places[name] for name in (LABEL, "Wall 9", "Tree 1")] == ["Living room", "Attic", "Site"]
    assert related.get_aggregate(named(model, "Loft")).Elevation == pytest.approx(2.8)


def test_quantities_and_doubts(model):
    loft = related.get_psets(named(model, "Loft"))
    quantities = loft["Qto_SpaceBaseQuantities"]
    assert (quantities["NetFloorArea"], quantities["NetVolume"]) == pytest.approx((36, 75.6))
    assert loft["Primitiva_Scan"]["OpenSides"] == 2
    walls = [related.get_pset(named(model, name), "Primitiva_Scan", "Assumed") for name in ("Wall 1", "Wall 5")]
    assert walls == ["thickness", None]
    assert related.get_pset(named(model, "Window 2"), "Primitiva_Scan", "Confidence") == 0.7


def test_bytes_repeat_and_identities_outlast_edits(model, path, tmp_path):
    primitiva.write(as_scene(sample(), crs="EPSG:25832"), tmp_path / path.name)
    assert (tmp_path / path.name).read_bytes() == path.read_bytes()
    edited = opened(as_scene([one for one in sample() if one.kind != "door"]), tmp_path / "edited.ifc")
    assert named(edited, "Bed 1").GlobalId == named(model, "Bed 1").GlobalId


@pytest.mark.parametrize(
    ("origin", "metre", "crs", "name"), [(SITE, 1 / 0.3048, OREGON, "EPSG:2994"), ((3.0, 4, 5), 1.0, None, "Unknown")]
)
def test_a_map_keeps_its_unit_and_a_local_scan_its_place(tmp_path, origin, metre, crs, name):
    frame = Frame.about(np.array(origin), np.array([0.0, 0, 1]), metre)
    model = opened(as_scene(house(), frame, crs=crs), tmp_path / "house.ifc")
    points, _ = on_the_map(model, named(model, "Loft"))
    np.testing.assert_allclose(points.max(axis=0), frame.restored((6, 6, 5.8)), rtol=0, atol=1e-3)
    assert model.by_type("IfcProjectedCRS")[0].Name == name


def test_the_missing_extra_is_named(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "ifcopenshell", None)
    with pytest.raises(primitiva.PrimitivaError, match=r"primitiva\[cad\]"):
        primitiva.write(as_scene(house()), tmp_path / "house.ifc")
