"""An IFC file's units, contexts, identities and properties."""

import uuid
from collections.abc import Mapping
from typing import Any

import ifcopenshell
import ifcopenshell.guid

from ....proxies.scenes.naming import one_line

Entity = Any

_LONGEST_LABEL = 255
_UNITS = {"LENGTHUNIT": "METRE", "AREAUNIT": "SQUARE_METRE", "VOLUMEUNIT": "CUBIC_METRE", "PLANEANGLEUNIT": "RADIAN"}
_VIEWS = {"Body": "MODEL_VIEW", "Axis": "GRAPH_VIEW"}


def label(text: str) -> str:
    return one_line(text)[:_LONGEST_LABEL]


class Document:
    """It has no date, and its GlobalIds follow from the `seed`, so its bytes repeat."""

    def __init__(self, name: str, seed: str) -> None:
        self.file = ifcopenshell.file(schema="IFC4")
        self.new = self.file.create_entity
        self._namespace = uuid.uuid5(uuid.NAMESPACE_OID, seed)
        header = self.file.header
        header.file_description.description = ("ViewDefinition [DesignTransferView]",)
        header.file_name.name, header.file_name.originating_system = label(name), "Primitiva"
        header.file_name.time_stamp = "1970-01-01T00:00:00"
        units = [self.new("IfcSIUnit", UnitType=kind, Name=unit) for kind, unit in _UNITS.items()]
        self.metre = units[0]
        world = self.new("IfcAxis2Placement3D", self.new("IfcCartesianPoint", (0.0, 0.0, 0.0)))
        self.context = self.new("IfcGeometricRepresentationContext", None, "Model", 3, 1e-5, world)
        within = {"ContextType": "Model", "ParentContext": self.context}
        self.views = {
            view: self.new("IfcGeometricRepresentationSubContext", view, TargetView=target, **within)
            for view, target in _VIEWS.items()
        }
        setting = {"RepresentationContexts": [self.context], "UnitsInContext": self.new("IfcUnitAssignment", units)}
        self.project = self.rooted("IfcProject", "", Name=label(name), **setting)

    def rooted(self, kind: str, key: str, **attributes: Any) -> Entity:
        """The `key` tells it from the others of its kind."""
        identity = ifcopenshell.guid.compress(uuid.uuid5(self._namespace, f"{kind} {key}").hex)
        return self.new(kind, GlobalId=identity, **attributes)

    def describe(self, product: Entity, name: str, properties: Mapping[str, tuple[str, Any]]) -> None:
        """Each property is a type and a value."""
        values = [self.new("IfcPropertySingleValue", key, None, self.new(*typed)) for key, typed in properties.items()]
        self._define(product, "IfcPropertySet", name, HasProperties=values)

    def quantify(self, product: Entity, name: str, quantities: Mapping[str, float]) -> None:
        """A name's ending says what it measures."""
        values = []
        for key, value in quantities.items():
            measure = next((one for one in ("Area", "Volume") if key.endswith(one)), "Length")
            values.append(self.new(f"IfcQuantity{measure}", key, None, None, float(value)))
        self._define(product, "IfcElementQuantity", name, Quantities=values)

    def _define(self, product: Entity, kind: str, name: str, **content: Any) -> None:
        key = f"{product.GlobalId} {name}"
        definition = self.rooted(kind, key, Name=name, **content)
        self.rooted("IfcRelDefinesByProperties", key, RelatedObjects=[product], RelatingPropertyDefinition=definition)
