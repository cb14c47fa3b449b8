"""A closed mesh for any element of a scene, in the level frame."""

from collections.abc import Mapping, Sequence

import numpy as np
from manifold3d import CrossSection, Manifold

from ...detectors.structure.elements import Column, Element, Item, Opening, Room, Storey, Wall
from ...detectors.structure.result import Mesh
from .prisms import THINNEST, Prism, above_top, opening_void, prism_of

Examples = Mapping[str, Mapping[str, Mesh]]  # by class and name, in the unit cube about the origin

_SEGMENTS = 24
_TRUNK = 0.08, 0.35  # its shares of the tree's width and height


def meshes_of(elements: Sequence[Element], examples: Examples | None = None) -> dict[Element, Mesh]:
    """Of all that is solid, so not of storeys and rooms."""
    openings = openings_by_wall(elements)
    solid = (element for element in elements if not isinstance(element, Storey | Room))
    return {element: mesh_of(element, openings.get(element, ()), examples) for element in solid}


def openings_by_wall(elements: Sequence[Element]) -> dict[Element, list[Opening]]:
    openings: dict[Element, list[Opening]] = {}
    for element in elements:
        if isinstance(element, Opening) and isinstance(element.parent, Wall):
            openings.setdefault(element.parent, []).append(element)
    return openings


def mesh_of(element: Element, openings: Sequence[Opening] = (), examples: Examples | None = None) -> Mesh:
    """`openings` are cut from a wall. An item is its reading's mesh if that is among the `examples`, or else a box."""
    if example := example_mesh(element, examples or {}):
        return example[0] * element.size @ element.axes + element.center, example[1]
    mesh = _solid(element, openings).to_mesh64()
    return np.array(mesh.vert_properties[:, :3], np.float64), np.array(mesh.tri_verts, np.int32)


def volume_of(room: Room) -> float:
    return float(_under_ceiling(room).volume())


def example_mesh(element: Element, examples: Examples) -> Mesh | None:
    key = example_of(element)
    return examples.get(key[0], {}).get(key[1]) if key else None


def example_of(element: Element) -> tuple[str, str] | None:
    """The class and the name of the mesh that an item was taken for."""
    if not isinstance(element, Item) or not element.readings:
        return None
    reading = element.readings[element.reading]
    return reading.kind, reading.example


def is_tree(element: Element) -> bool:
    """An item of a library's class of that name has a mesh of its own."""
    return element.kind == "tree" and not isinstance(element, Item)


def _solid(element: Element, openings: Sequence[Opening]) -> Manifold:
    match element:
        case Wall():
            return _cut(prism_of(element), [above_top(element), *map(opening_void, openings)])
        case Room():
            return _under_ceiling(element)
        case Column(round=True):
            return _stretched(Manifold.cylinder(1, 0.5, quality=_SEGMENTS, center=True), element)
        case _ if is_tree(element):
            return _stretched(_tree(), element)
    return _extruded(prism_of(element))


def _extruded(prism: Prism) -> Manifold:
    section = CrossSection([np.ascontiguousarray(loop) for loop in prism.loops])
    return section.extrude(prism.depth).transform(np.column_stack([prism.axes.T, prism.origin]))


def _cut(body: Prism, voids: Sequence[Prism | None]) -> Manifold:
    solid = _extruded(body)
    for void in filter(None, voids):
        solid -= _extruded(void)
    return solid


def _under_ceiling(room: Room) -> Manifold:
    """A ceiling that slopes is stretched over the corners' heights, as a tent is."""
    prism = _extruded(prism_of(room))
    if np.ptp(room.heights) < THINNEST:
        return prism
    corners = np.vstack([room.outline, room.outline + np.outer(room.heights, room.axes[2])])
    return (prism ^ Manifold.hull_points(corners)).simplify(THINNEST / 10)


def _tree() -> Manifold:
    width, height = _TRUNK
    trunk = Manifold.cylinder(0.5, width / 2, quality=8).translate((0, 0, -0.5))
    return trunk + Manifold.sphere(0.5, 16).scale((1, 1, 1 - height)).translate((0, 0, height / 2))


def _stretched(unit: Manifold, element: Element) -> Manifold:
    return unit.transform(np.column_stack([element.axes.T * element.size, element.center]))
