"""A closed mesh for any element of a scene, in the level frame."""

from collections.abc import Mapping, Sequence

import numpy as np
from manifold3d import CrossSection, Manifold

from ...detectors.arrays import Floats, Ints
from ...detectors.structure.elements import Column, Element, Item, Opening, Room, Stairs, Storey, Surface, Wall
from .prisms import Prism, above_top, box, flight, opening_void, pane, slab, space, wall_body

Mesh = tuple[Floats, Ints]
Examples = Mapping[tuple[str, str], Mesh]  # by class and name, in the unit cube about the origin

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
    if example := (examples or {}).get(example_of(element) or ("", "")):
        return example[0] * element.size @ element.axes + element.center, example[1]
    mesh = _solid(element, openings).to_mesh64()
    return np.array(mesh.vert_properties[:, :3], np.float64), np.array(mesh.tri_verts, np.int32)


def example_of(element: Element) -> tuple[str, str] | None:
    """The class and the name of the mesh that an item was taken for."""
    if not isinstance(element, Item) or not element.readings:
        return None
    reading = element.readings[element.reading]
    return reading.kind, reading.example


def _solid(element: Element, openings: Sequence[Opening]) -> Manifold:
    match element:
        case Wall():
            return _cut(wall_body(element), [above_top(element), *map(opening_void, openings)])
        case Room():
            return _under_ceiling(element)
        case Opening():
            return _extruded(pane(element))
        case Surface():
            return _extruded(slab(element))
        case Stairs():
            return _extruded(flight(element))
        case Column(round=True):
            return _stretched(Manifold.cylinder(1, 0.5, quality=_SEGMENTS, center=True), element)
        case Element(kind="tree") if not isinstance(element, Item):
            return _stretched(_tree(), element)
    return _extruded(box(element))


def _extruded(prism: Prism) -> Manifold:
    section = CrossSection([np.ascontiguousarray(loop) for loop in prism.loops])
    return section.extrude(prism.depth).transform(np.column_stack([prism.axes.T, prism.origin]))


def _cut(body: Prism, voids: Sequence[Prism | None]) -> Manifold:
    solid = _extruded(body)
    for void in filter(None, voids):
        solid -= _extruded(void)
    return solid


def _under_ceiling(room: Room) -> Manifold:
    """Each corner is lifted to its own height."""
    corners = room.outline + np.outer(room.heights, room.axes[2])

    def lowered(points: Floats) -> Floats:
        nearest = np.linalg.norm(points[:, None, :2] - corners[:, :2], axis=2).argmin(axis=1)
        return np.column_stack([points[:, :2], np.minimum(points[:, 2], corners[nearest, 2])])

    return _extruded(space(room)).warp_batch(lowered)


def _tree() -> Manifold:
    width, height = _TRUNK
    trunk = Manifold.cylinder(0.5, width / 2, quality=8).translate((0, 0, -0.5))
    return trunk + Manifold.sphere(0.5, 16).scale((1, 1, 1 - height)).translate((0, 0, height / 2))


def _stretched(unit: Manifold, element: Element) -> Manifold:
    return unit.transform(np.column_stack([element.axes.T * element.size, element.center]))
