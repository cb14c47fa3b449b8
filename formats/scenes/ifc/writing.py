"""A scene as a project with a site, a building, storeys and spaces."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ....detectors.structure.elements import Element, Item, Opening, Room, Wall
from ....detectors.structure.frame import Frame
from ....files import replacing
from ....proxies.scenes.meshes import Examples
from ....proxies.scenes.storeys import by_storey
from .bodies import Bodies, Pose, pose_of
from .document import Document, Entity
from .georeference import georeference
from .products import PROPERTIES, add_properties, class_of

_LEVEL = Pose(np.zeros(3), np.eye(3))


class _Placed(NamedTuple):
    entity: Entity
    pose: Pose  # in the level frame


def write_ifc(
    elements: Sequence[Element], frame: Frame, examples: Examples, crs: str | None, name: str, path: Path
) -> None:
    document = Document(name, seed=str(frame.to_dict()))
    _Model(document, examples).build(elements, frame, crs)
    with replacing(path) as scratch:
        scratch.write_bytes(document.file.to_string().encode())


class _Model:
    def __init__(self, document: Document, examples: Examples) -> None:
        self._document, self._bodies = document, Bodies(document, examples)
        self._placed: dict[Element, _Placed] = {}
        self._keys: set[str] = set()
        self._parts: dict[Entity, list[Entity]] = {}

    def build(self, elements: Sequence[Element], frame: Frame, crs: str | None) -> None:
        site = self._site(frame, crs)
        building = self._product("IfcBuilding", "", _LEVEL, site, Name="Building", CompositionType="ELEMENT")
        self._include(building, site)
        for storey, own in by_storey(elements).items():
            container = site
            if storey:
                pose = _LEVEL._replace(origin=np.array([0, 0, storey.elevation]))
                container = self._element(storey, pose, building)
                self._include(container, building)
            for element in sorted(own, key=lambda one: not isinstance(one, Room | Wall)):  # others refer to these
                self._add(element, container)
        self._relate()

    def _site(self, frame: Frame, crs: str | None) -> _Placed:
        document = self._document
        shift = georeference(document, frame, crs)
        placement = document.new("IfcLocalPlacement", None, self._bodies.placement(_LEVEL._replace(origin=shift)))
        site = document.rooted("IfcSite", "", Name="Site", CompositionType="ELEMENT", ObjectPlacement=placement)
        if frame.assumed:
            document.describe(site, PROPERTIES, {"Assumed": ("IfcText", ", ".join(frame.assumed))})
        self._parts[document.project] = [site]
        return _Placed(site, _LEVEL)

    def _add(self, element: Element, container: _Placed) -> None:
        parent = self._placed.get(element.parent) if element.parent else None
        if parent and isinstance(element, Item) and isinstance(element.parent, Room):
            container = parent
        placed = self._element(element, pose_of(element), container, Representation=self._bodies.shape(element))
        self._include(placed, container)
        if parent and isinstance(element, Opening) and isinstance(element.parent, Wall):
            self._cut(element, placed.entity, parent)

    def _cut(self, opening: Opening, filling: Entity, wall: _Placed) -> None:
        key, rooted = filling.GlobalId, self._document.rooted
        shape = {"Name": filling.Name, "PredefinedType": "OPENING", "Representation": self._bodies.void(opening)}
        void = self._product("IfcOpeningElement", key, pose_of(opening), wall, **shape).entity
        rooted("IfcRelVoidsElement", key, RelatingBuildingElement=wall.entity, RelatedOpeningElement=void)
        rooted("IfcRelFillsElement", key, RelatingOpeningElement=void, RelatedBuildingElement=filling)

    def _element(self, element: Element, pose: Pose, outer: _Placed, **shape: Entity) -> _Placed:
        key = str(element.id)
        while key in self._keys:  # a copy that was made by hand
            key += "+"
        self._keys.add(key)
        kind, attributes = class_of(element)
        self._placed[element] = placed = self._product(kind, key, pose, outer, **attributes, **shape)
        add_properties(self._document, placed.entity, element)
        return placed

    def _product(self, kind: str, key: str, pose: Pose, outer: _Placed, **attributes: Any) -> _Placed:
        relative = self._bodies.placement(pose.within(outer.pose))
        placement = self._document.new("IfcLocalPlacement", outer.entity.ObjectPlacement, relative)
        return _Placed(self._document.rooted(kind, key, ObjectPlacement=placement, **attributes), pose)

    def _include(self, part: _Placed, whole: _Placed) -> None:
        self._parts.setdefault(whole.entity, []).append(part.entity)

    def _relate(self) -> None:
        rooted = self._document.rooted
        for whole, parts in self._parts.items():
            key = whole.GlobalId
            if places := [part for part in parts if part.is_a("IfcSpatialElement")]:
                rooted("IfcRelAggregates", key, RelatingObject=whole, RelatedObjects=places)
            if things := [part for part in parts if part.is_a("IfcElement")]:
                rooted("IfcRelContainedInSpatialStructure", key, RelatingStructure=whole, RelatedElements=things)
        for element, (product, _) in self._placed.items():
            rooms = dict.fromkeys(element.rooms) if isinstance(element, Wall | Opening) else ()
            for space in (self._placed[room].entity for room in rooms if room in self._placed):
                sides = {"RelatingSpace": space, "RelatedBuildingElement": product}
                nature = {"PhysicalOrVirtualBoundary": "PHYSICAL", "InternalOrExternalBoundary": "NOTDEFINED"}
                rooted("IfcRelSpaceBoundary", space.GlobalId + product.GlobalId, **sides, **nature)
