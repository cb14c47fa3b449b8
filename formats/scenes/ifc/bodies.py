"""The placements and shapes of products."""

from typing import NamedTuple

import numpy as np

from ....detectors.arrays import Floats
from ....detectors.structure.elements import Column, Element, Item, Opening, Room, Wall
from ....detectors.structure.result import Mesh
from ....proxies.scenes import prisms
from ....proxies.scenes.meshes import Examples, example_mesh, is_tree, mesh_of
from .document import Document, Entity

_DIGITS = 9  # to drop what rounding left of a zero


class Pose(NamedTuple):
    origin: Floats
    axes: Floats

    def within(self, outer: "Pose") -> "Pose":
        return Pose((self.origin - outer.origin) @ outer.axes.T, self.axes @ outer.axes.T)


def pose_of(element: Element) -> Pose:
    """A wall's is at its start, and any other at the middle of its foot."""
    foot = element.center - element.axes[2] * element.size[2] / 2
    return Pose(element.start if isinstance(element, Wall) else foot, element.axes)


class Bodies:
    def __init__(self, document: Document, examples: Examples) -> None:
        self._new, self._views, self._examples = document.new, document.views, examples
        self._maps: dict[tuple[str, str], Entity] = {}

    def placement(self, pose: Pose) -> Entity:
        up, along = (self._new("IfcDirection", _plain(pose.axes[k])) for k in (2, 0))
        return self._new("IfcAxis2Placement3D", self._point(pose.origin), up, along)

    def shape(self, element: Element) -> Entity:
        """In the element's own pose."""
        views = [self._view("Body", *self._body(element, pose_of(element)))]
        if isinstance(element, Wall):
            ends = [np.zeros(2), (element.end - element.start) @ element.axes[:2].T]
            views.insert(0, self._view("Axis", "Curve2D", self._new("IfcPolyline", [self._point(end) for end in ends])))
        return self._new("IfcProductDefinitionShape", Representations=views)

    def void(self, opening: Opening) -> Entity:
        body = self._view("Body", "SweptSolid", self._extrusion(prisms.opening_void(opening), pose_of(opening)))
        return self._new("IfcProductDefinitionShape", Representations=[body])

    def _body(self, element: Element, pose: Pose) -> tuple[str, Entity]:
        if isinstance(element, Item) and (mesh := example_mesh(element, self._examples)):
            return "MappedRepresentation", self._instance(element, mesh)
        if isinstance(element, Wall) and (excess := prisms.above_top(element)):
            solids = self._extrusion(prisms.prism_of(element), pose), self._extrusion(excess, pose)
            return "CSG", self._new("IfcBooleanResult", "DIFFERENCE", *solids)
        if isinstance(element, Column) and element.round:
            profile = self._new("IfcCircleProfileDef", "AREA", Radius=float(element.size[:2].mean() / 2))
            return "SweptSolid", self._swept(profile, prisms.prism_of(element), pose)
        if is_tree(element) or (isinstance(element, Room) and np.ptp(element.heights) > prisms.THINNEST):
            points, triangles = mesh_of(element)
            return "Tessellation", self._facets(((points - pose.origin) @ pose.axes.T, triangles))
        return "SweptSolid", self._extrusion(prisms.prism_of(element), pose)

    def _instance(self, item: Item, mesh: Mesh) -> Entity:
        reading = item.readings[item.reading]
        if (key := (reading.kind, reading.example)) not in self._maps:
            origin = self.placement(Pose(np.zeros(3), np.eye(3)))
            view = self._view("Body", "Tessellation", self._facets(mesh))
            self._maps[key] = self._new("IfcRepresentationMap", origin, view)
        stretch = dict(zip(("Scale", "Scale2", "Scale3"), item.size.clip(prisms.THINNEST).tolist(), strict=True))
        middle = self._point(item.size * (0, 0, 0.5))
        target = self._new("IfcCartesianTransformationOperator3DnonUniform", LocalOrigin=middle, **stretch)
        return self._new("IfcMappedItem", self._maps[key], target)

    def _facets(self, mesh: Mesh) -> Entity:
        points = self._new("IfcCartesianPointList3D", _plain(mesh[0]))
        return self._new("IfcTriangulatedFaceSet", points, CoordIndex=(mesh[1] + 1).tolist())

    def _extrusion(self, prism: prisms.Prism, pose: Pose) -> Entity:
        outline, *holes = (self._ring(loop) for loop in prism.loops)
        if holes:
            return self._swept(self._new("IfcArbitraryProfileDefWithVoids", "AREA", None, outline, holes), prism, pose)
        return self._swept(self._new("IfcArbitraryClosedProfileDef", "AREA", None, outline), prism, pose)

    def _swept(self, profile: Entity, prism: prisms.Prism, pose: Pose) -> Entity:
        position = self.placement(Pose(prism.origin, prism.axes).within(pose))
        up = self._new("IfcDirection", (0.0, 0.0, 1.0))
        return self._new("IfcExtrudedAreaSolid", profile, position, up, prism.depth)

    def _ring(self, loop: Floats) -> Entity:
        points = [self._point(corner) for corner in loop]
        return self._new("IfcPolyline", [*points, points[0]])

    def _view(self, name: str, kind: str, item: Entity) -> Entity:
        return self._new("IfcShapeRepresentation", self._views[name], name, kind, [item])

    def _point(self, place: Floats) -> Entity:
        return self._new("IfcCartesianPoint", _plain(place))


def _plain(numbers: Floats) -> list[float]:
    return (np.round(numbers, _DIGITS) + 0.0).tolist()
