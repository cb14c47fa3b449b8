"""What becomes of elements whose objects were moved, turned or scaled."""

from copy import copy

import numpy as np
import shapely

from ...detectors.arrays import Floats
from ...detectors.assemblies.groups import bounded
from ...detectors.structure.elements import Element, Opening, Room, Stairs, Storey, Surface, Wall
from ...detectors.structure.groups import roles_of
from ..frames import squared

_TOUCHING = 0.02  # metres from a wall's face, within which a corner is on it
_PARALLEL = 0.2  # the sine of the angle below which two walls make no corner

Motions = dict[Element, Floats]  # 4 x 4, in the level frame


def apply(elements: list[Element], motions: Motions) -> None:
    """Change the elements in place. The walls, rooms, floors and ceilings that met a moved wall still meet it."""
    before = {element: copy(element) for element in elements}
    for element, motion in motions.items():
        _transform(element, motion)
    changed = set(motions)
    walls = [element for element in elements if isinstance(element, Wall)]
    for storey in {_storey_of(wall) for wall in walls if wall in motions}:
        corners = _Corners([wall for wall in walls if _storey_of(wall) is storey], before, motions)
        changed.update(one for one in elements if _storey_of(one) is storey and corners.mend(one))
    for element in elements:
        if element in changed or (isinstance(element, Opening) and element.parent in changed):
            _remeasure(element, before[element])


def moved(points: Floats, matrix: Floats) -> Floats:
    return points @ matrix[:3, :3].T + matrix[:3, 3]


def _storey_of(element: Element | None) -> Element | None:
    while element and not isinstance(element, Storey):
        element = element.parent
    return element


def _transform(element: Element, motion: Floats) -> None:
    stretched = element.axes @ motion[:3, :3].T
    along, across, up = factors = np.linalg.norm(stretched, axis=1)
    side = -1 if np.linalg.det(motion) < 0 else 1  # a mirror must leave axes right-handed and loops anticlockwise
    element.axes, element.size = squared(stretched * [[1], [side], [1]]), element.size * factors
    for name, role in roles_of(type(element)).items():
        value = getattr(element, name)
        if role == "points":
            setattr(element, name, moved(value[::side] if value.ndim == 2 else value, motion))
        elif role == "loops":
            setattr(element, name, [moved(loop[::side], motion) for loop in value])
    match element:
        case Storey():
            element.elevation = moved(np.array([0, 0, element.elevation]), motion)[2]
            element.height *= up
        case Room():
            element.heights = element.heights[::side] * up
            if side < 0:
                element.open_sides = sorted((-2 - one) % len(element.outline) for one in element.open_sides)
        case Wall():
            element.thickness, element.top = element.thickness * across, element.top * (along, up)
            if not np.isclose(across, 1, atol=1e-4):
                element.assumed = [name for name in element.assumed if name != "thickness"]
        case Stairs():
            element.run, element.rise = element.run * along, element.rise * up


class _Corners:
    """Each corner keeps its distance from the walls that it was on."""

    def __init__(self, walls: list[Wall], before: dict[Element, Element], motions: Motions) -> None:
        self.walls, self.before, self.motions = sorted(walls, key=lambda wall: wall not in motions), before, motions
        old = [before[wall] for wall in self.walls]
        self.axes = np.array([wall.axes[:2] for wall in old])
        self.middles = np.einsum("wij,wj->wi", self.axes, [wall.center for wall in old])
        self.reaches = np.array([wall.size[:2] / 2 + (wall.size[1], 0) + _TOUCHING for wall in old])

    def mend(self, element: Element) -> bool:
        """Whether any of its corners had to follow."""
        names = [name for name in ("outline", "footprint", "start", "end") if hasattr(element, name)]
        has_followed = False
        for name in names:
            old, new = np.atleast_2d(getattr(self.before[element], name)), np.array(getattr(element, name), ndmin=2)
            is_on = (np.abs(np.einsum("wij,pj->pwi", self.axes, old) - self.middles) <= self.reaches).all(axis=2)
            for corner, place, row in zip(old, new, is_on, strict=True):
                if walls := self._guides(element, [self.walls[index] for index in np.flatnonzero(row)]):
                    place[:] += self._shift(element, walls, corner, place)
                    has_followed = True
            setattr(element, name, new.reshape(np.shape(getattr(element, name))))
        return has_followed

    def _guides(self, element: Element, walls: list[Wall]) -> list[Wall]:
        """The one or two walls that place a corner, if it has to follow any."""
        first = element if isinstance(element, Wall) else next(iter(walls), None)
        if first is None:
            return []
        guides = [first, *[wall for wall in walls if abs(wall.axes[0] @ first.axes[1]) > _PARALLEL][:1]]
        return guides if any(wall in self.motions for wall in guides if wall is not element) else []

    def _shift(self, element: Element, walls: list[Wall], corner: Floats, place: Floats) -> Floats:
        """Within the element's own plane, so that a sloping ceiling stays flat."""
        gaps = [wall.axes[1] @ (moved(corner, self.motions.get(wall, np.eye(4))) - place) for wall in walls]
        return np.linalg.lstsq([*(wall.axes[1] for wall in walls), element.axes[2]], [*gaps, 0], rcond=None)[0]


def _remeasure(element: Element, before: Element) -> None:
    match element:
        case Wall():
            top = element.top.copy()
            top[:, 0] *= np.linalg.norm(element.end - element.start) / (top[-1, 0] or 1)
            element.top = top
            _rebound(element, element.footprint)
        case Room() | Surface():
            outline, *holes = (loop @ element.axes[:2].T for loop in (element.outline, *element.holes))
            element.area = shapely.Polygon(outline, holes).area
            _rebound(element, element.outline)
            if isinstance(element, Room):
                element.sides = np.linalg.norm(np.roll(element.outline, -1, axis=0) - element.outline, axis=1)
        case Opening(parent=Wall() as wall):
            element.sill = float((element.center - wall.start) @ wall.axes[2] - element.size[2] / 2)
            if not np.array_equal(element.center, before.center):
                place, reach = shapely.Point(element.center), wall.thickness + _TOUCHING
                element.rooms = [room for room in wall.rooms if shapely.Polygon(room.outline).distance(place) < reach]


def _rebound(element: Element, corners: Floats) -> None:
    """Its height stays."""
    flat, up = bounded(corners, element.axes), element.axes[2]
    element.center = flat["center"] + ((element.center - flat["center"]) @ up) * up
    element.size = np.append(flat["size"][:2], element.size[2])
