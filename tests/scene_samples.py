"""A small house as elements in the level frame, with one of everything that a scene can hold."""

from dataclasses import replace

import numpy as np
import shapely

from primitiva.detectors.assemblies.groups import bounded
from primitiva.detectors.structure.elements import (
    Column,
    Element,
    Item,
    Opening,
    Reading,
    Room,
    Stairs,
    Storey,
    Surface,
    Wall,
)
from primitiva.detectors.structure.frame import Frame
from primitiva.detectors.structure.groups import elements_of, groups_of
from primitiva.detectors.structure.result import Scene

SITE = np.array([500000.123, 5400000.456, 300.0])
FRAME = Frame(SITE, np.eye(3), 1.0, SITE)
UP = np.array([0.0, 0.0, 1.0])
THICKNESS = 0.2
LEAN = 6 / np.tan(np.radians(87))  # of the east wall, over the house's depth

_WEDGE = np.array([(-1, -1, -1), (1, -1, -1), (1, 1, -1), (-1, 1, -1), (-1, 1, 1), (1, 1, 1)]) / 2
_WEDGE_FACES = [(0, 2, 1), (0, 3, 2), (0, 1, 5), (0, 5, 4), (2, 3, 4), (2, 4, 5), (0, 4, 3), (1, 2, 5)]
MESHES = {kind: {"wedge": (_WEDGE, np.array(_WEDGE_FACES, np.int32))} for kind in ("chair", "sofa", "table", "bed")}


def heading(degrees):
    cosine, sine = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return np.array([(cosine, sine, 0), (-sine, cosine, 0), UP])


def lifted(corners, height):
    return np.column_stack([np.asarray(corners, float), np.broadcast_to(height, len(corners))])


def standing(x, y, foot, size, degrees=0):
    return {"center": np.array([x, y, foot + size[2] / 2]), "axes": heading(degrees), "size": np.array(size, float)}


def surface(kind, outline, **fields):
    area = np.cross(outline - outline[0], np.roll(outline, -1, axis=0) - outline[0]).sum(axis=0) / 2
    normal, along = area / np.linalg.norm(area), (outline[1] - outline[0]) / np.linalg.norm(outline[1] - outline[0])
    axes = np.array([along, np.cross(normal, along), normal])
    return Surface(kind=kind, outline=outline, area=np.linalg.norm(area), **bounded(outline, axes), **fields)


def room(label, storey, corners, heights=None, **fields):
    outline = lifted(corners, storey.elevation)
    heights = np.full(len(corners), storey.height) if heights is None else np.array(heights)
    return Room(
        label=label,
        parent=storey,
        outline=outline,
        heights=heights,
        sides=np.linalg.norm(np.roll(outline, -1, axis=0) - outline, axis=1),
        area=shapely.Polygon(corners).area,
        **bounded(np.vstack([outline, outline + np.outer(heights, UP)]), np.eye(3)),
        **fields,
    )


def wall(storey, corners, rooms, top=None, **fields):
    """The first two corners and the last two are its faces."""
    footprint = lifted(corners, storey.elevation)
    start, end = footprint[[0, 3]].mean(axis=0), footprint[[1, 2]].mean(axis=0)
    along = footprint[1] - footprint[0]
    axes, length = heading(np.degrees(np.arctan2(along[1], along[0]))), np.linalg.norm(end - start)
    top = np.array(top or [(0, storey.height), (1, storey.height)]) * (length, 1)
    return Wall(
        parent=storey,
        start=start,
        end=end,
        thickness=abs((footprint[3] - footprint[0]) @ axes[1]),
        footprint=footprint,
        top=top,
        rooms=rooms,
        **bounded(np.vstack([footprint, footprint + top[:, 1].max() * UP]), axes),
        **fields,
    )


def outer_walls(storey, corners, rooms, tops):
    inner = np.array(corners, float)
    grown = shapely.get_coordinates(shapely.Polygon(inner).buffer(THICKNESS, join_style="mitre"))
    outer = grown[np.linalg.norm(inner[:, None] - grown, axis=2).argmin(axis=1)]
    return [
        wall(storey, [outer[k - 1], outer[k], inner[k], inner[k - 1]], rooms, top, assumed=["thickness"])
        for k, top in enumerate(tops, 1 - len(inner))
    ]


def opening(kind, host, along, width, sill, height, **fields):
    center = host.start + along * host.axes[0] + (sill + height / 2) * UP
    size = np.array([width, host.thickness, height])
    return Opening(kind=kind, parent=host, center=center, axes=host.axes, size=size, sill=sill, **fields)


def item(kinds, parent, bounds):
    readings = [Reading(kind=kind, example="wedge", confidence=0.9 - 0.2 * k, **bounds) for k, kind in enumerate(kinds)]
    return Item(kind=kinds[0], parent=parent, readings=readings, confidence=0.9, **bounds)


def ground_floor():
    storey = Storey(label="Ground floor", elevation=0.0, height=2.6, **standing(4.6, 3, 0, (9.7, 6.4, 2.6)))
    living = room("Living room", storey, [(0, 0), (9, 0), (9 + LEAN / 2, 3), (5, 3), (5, 6), (0, 6)])
    kitchen = room("Kitchen", storey, [(5.1, 3.1), (9 + LEAN * 3.1 / 6, 3.1), (9 + LEAN, 6), (5.1, 6)])
    rooms = [living, kitchen]
    south, east, north, west = outer_walls(storey, [(0, 0), (9, 0), (9 + LEAN, 6), (0, 6)], rooms, [None] * 4)
    across = wall(storey, [(5, 3), (9 + LEAN / 2, 3), (9 + LEAN * 3.1 / 6, 3.1), (5.1, 3.1)], rooms)
    between = wall(storey, [(5.1, 3.1), (5.1, 6), (5, 6), (5, 3)], rooms)
    floors = [surface("floor", one.outline, parent=one) for one in rooms]
    table = item(["table", "bed"], kitchen, standing(7.6, 4.9, 0, (1.4, 0.8, 0.75)))
    fallen = standing(6.6, 1.4, 0, (0.45, 0.9, 0.5))
    fallen |= {"axes": heading(25)[[0, 2, 1]] * [[1], [1], [-1]], "size": np.array([0.45, 0.5, 0.9])}
    return [
        storey,
        *rooms,
        *floors,
        *(surface("ceiling", one.outline + 2.6 * UP, parent=one) for one in rooms),
        *(south, east, north, west, across, between),
        opening("door", south, 1.5, 1.0, 0.0, 2.1, rooms=[living]),
        opening("door", across, 1.0, 0.9, 0.0, 2.0, rooms=rooms),
        opening("window", south, 6.5, 1.8, 0.9, 1.2, rooms=[living]),
        opening("window", east, 4.6, 1.2, 1.0, 1.1, rooms=[kitchen], confidence=0.7),
        Stairs(parent=living, steps=14, rise=0.2, run=0.25, **standing(0.5, 3.75, 0, (3.5, 1, 2.8), 90)),
        Column(parent=living, round=True, **standing(4.2, 1.5, 0, (0.3, 0.3, 2.6))),
        item(["sofa", "bed"], living, standing(3.2, 5.5, 0, (2, 0.9, 0.8))),
        item(["chair", "sofa"], living, fallen),
        table,
        Item(parent=kitchen, stands_on=table, confidence=0.0, **standing(8, 5, 0.75, (0.25, 0.2, 0.3), 10)),
    ]


def attic():
    """Under a ridge that runs east, where the scan ends."""
    storey = Storey(label="Attic", elevation=2.8, height=3.0, **standing(3, 3, 2.8, (6.4, 6.4, 3)))
    corners = [(0, 0), (6, 0), (6, 3), (6, 6), (0, 6), (0, 3)]
    loft = room("Loft", storey, corners, [1.2, 1.2, 3, 1.2, 1.2, 3], open_sides=[1, 2])
    low, gable = [(0, 1.2), (1, 1.2)], [(0, 1.14), (0.5, 3), (1, 1.14)]
    south, _, north, west = outer_walls(storey, [(0, 0), (6, 0), (6, 6), (0, 6)], [loft], [low, gable, low, gable])
    slopes = [lifted([(0, 0), (6, 0), (6, 3), (0, 3)], [4, 4, 5.8, 5.8])]
    slopes.append(lifted([(6, 6), (0, 6), (0, 3), (6, 3)], [4, 4, 5.8, 5.8]))
    return [
        storey,
        loft,
        surface("floor", loft.outline, parent=loft, holes=[lifted([(0.05, 3), (0.05, 5.5), (1, 5.5), (1, 3)], 2.8)]),
        *(surface("ceiling", slope, parent=loft) for slope in slopes),
        *(south, north, west),
        opening("window", west, 3.1, 1.0, 1.3, 0.9, rooms=[loft]),
        item(["bed"], loft, standing(4, 4.6, 2.8, (2, 1.4, 0.5))),
    ]


def garden():
    return [
        Element(kind="tree", confidence=0.8, **standing(13.5, 4.5, 0, (3.4, 3, 6))),
        surface("roof", lifted([(11.5, -1), (15, -1), (15, 1.5), (11.5, 1.5)], [2.2, 2.2, 3, 3])),
    ]


def house():
    elements = [*ground_floor(), *attic(), *garden()]
    for number, element in enumerate(elements):
        element.id = number
        count = sum(other.kind == element.kind for other in elements[: number + 1])
        element.label = element.label or f"{element.kind.title()} {count}"
    return elements


def as_scene(elements, frame=FRAME, **fields):
    groups = groups_of(elements, frame)
    return Scene(primitives=[], labels=np.zeros(0, np.int32), groups=groups, frame=frame, meshes=MESHES, **fields)


def turned(elements, degrees):
    """About the frame's origin."""
    return elements_of(groups_of(elements, replace(FRAME, axes=heading(degrees))), FRAME)
