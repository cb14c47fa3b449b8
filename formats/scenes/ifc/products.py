"""What each element is in IFC: its class, its attributes and its properties."""

from typing import Any

import numpy as np

from ....detectors.structure.elements import Element, Item, Opening, Room, Stairs, Storey, Surface, Wall
from ....proxies.scenes.meshes import volume_of
from ....proxies.scenes.naming import name_of
from ....proxies.scenes.prisms import THINNEST, prism_of
from .document import Document, Entity, label

PROPERTIES = "Primitiva_Scan"

_PROXY = "IfcBuildingElementProxy", None
_CLASSES = {
    "wall": ("IfcWall", None),
    "floor": ("IfcSlab", "FLOOR"),
    "ceiling": ("IfcCovering", "CEILING"),
    "facade": ("IfcCovering", "CLADDING"),
    "roof": ("IfcRoof", None),
    "door": ("IfcDoor", "DOOR"),
    "window": ("IfcWindow", "WINDOW"),
    "stairs": ("IfcStair", "STRAIGHT_RUN_STAIR"),
    "column": ("IfcColumn", "COLUMN"),
    "ground": ("IfcGeographicElement", "TERRAIN"),
    "tree": ("IfcGeographicElement", "USERDEFINED"),
}
_FURNITURE = ("bed", "chair", "desk", "shelf", "sofa", "table")  # the classes that IFC knows too


def class_of(element: Element) -> tuple[str, dict[str, Any]]:
    """With its attributes."""
    names = {"Name": label(name_of(element)), "ObjectType": label(element.kind)}
    match element:
        case Storey():
            return "IfcBuildingStorey", names | {"CompositionType": "ELEMENT", "Elevation": float(element.elevation)}
        case Room():
            return "IfcSpace", names | {"CompositionType": "ELEMENT", "LongName": names["Name"]}
        case Item(kind="unknown"):
            return _PROXY[0], names
        case Item():
            known = element.kind.upper() if element.kind in _FURNITURE else "USERDEFINED"
            return "IfcFurniture", names | {"PredefinedType": known}
    kind, predefined = _CLASSES.get(element.kind, _PROXY)
    attributes: dict[str, Any] = names | {"PredefinedType": predefined}
    if kind in ("IfcDoor", "IfcWindow"):
        width, _, height = element.size.clip(THINNEST).tolist()
        attributes |= {"OverallWidth": width, "OverallHeight": height}
    return kind, attributes


def add_properties(document: Document, product: Entity, element: Element) -> None:
    unseen = ["thickness"] if isinstance(element, Surface | Opening) else []
    found = {
        "Id": ("IfcInteger", int(element.id)),
        "Confidence": ("IfcNormalisedRatioMeasure", float(np.clip(element.confidence, 0, 1))),
    }
    document.describe(product, PROPERTIES, found | _doubts(element, [*element.assumed, *unseen]))
    match element:
        case Storey():
            document.quantify(product, "Qto_BuildingStoreyBaseQuantities", {"NetHeight": element.height})
        case Room():
            floor = {"NetFloorArea": element.area, "NetPerimeter": element.sides.sum()}
            space = {"Height": element.heights.max(), "NetVolume": volume_of(element)}
            document.quantify(product, "Qto_SpaceBaseQuantities", floor | space)
        case Wall():
            length, height = float(np.linalg.norm(element.end - element.start)), element.top[:, 1].max()
            sizes = {"Length": length, "Width": element.thickness, "Height": height}
            document.quantify(product, "Qto_WallBaseQuantities", sizes)
        case Surface(kind="floor"):
            sizes = {"Width": prism_of(element).depth, "NetArea": element.area}
            document.quantify(product, "Qto_SlabBaseQuantities", sizes)
        case Surface(kind="roof"):
            document.quantify(product, "Qto_RoofBaseQuantities", {"NetArea": element.area})
        case Stairs():
            steps = {
                "NumberOfRiser": ("IfcCountMeasure", int(element.steps)),
                "RiserHeight": ("IfcPositiveLengthMeasure", float(element.rise)),
                "TreadLength": ("IfcPositiveLengthMeasure", float(element.run)),
            }
            document.describe(product, "Pset_StairCommon", steps)


def _doubts(element: Element, assumed: list[str]) -> dict[str, tuple[str, Any]]:
    doubts: dict[str, tuple[str, Any]] = {}
    if assumed:
        doubts["Assumed"] = "IfcText", ", ".join(dict.fromkeys(assumed))
    if isinstance(element, Room):
        doubts["OpenSides"] = "IfcInteger", len(element.open_sides)
    return doubts
