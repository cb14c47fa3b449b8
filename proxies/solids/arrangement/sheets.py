"""The flat sheets that cut space: the planes that were found, and the facets of the curved primitives."""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, product

import numpy as np
import shapely

from ....detectors.arrays import Floats
from ....detectors.shapes.surface import Surface
from ....detectors.vectors import frame_about
from .outlines import Outline

INFERRED = -1
_GROWTH = 0.15  # of a plane's width: how far it reaches past its outline, to meet neighbours that a shadow hides
_SMALLEST, _THINNEST = 1.5, 1.0  # in gaps: the width of a plane, and a radius
_FACETS_A_TURN = {"cylinder": 16, "cone": 16, "sphere": 10, "ellipsoid": 10, "torus": 8}
_WHOLE_FROM = math.radians(100)  # a curved primitive that is seen this far round is taken to go all round


@dataclass
class Sheet:
    point: Floats
    normal: Floats  # the way in which its primitive's distance grows
    footprint: Floats  # (k, 3), convex: where it cuts
    shown: shapely.Geometry  # the part that the scan shows, with three coordinates
    primitive: int = INFERRED  # an index into the model's
    sag: float = 0.0  # how far a facet is from its curved primitive

    @cached_property
    def corners(self) -> Floats:
        """Those of what is shown, or else of the footprint."""
        return self.footprint if self.shown.is_empty else shapely.get_coordinates(self.shown, include_z=True)

    @cached_property
    def area(self) -> float:
        return 0.0 if self.shown.is_empty else self.drawn_on(self).area

    @cached_property
    def axes(self) -> Floats:
        return np.array(frame_about(tuple(self.normal.tolist())))

    def places_of(self, points: Floats) -> Floats:
        return (points - self.point) @ self.axes[:2].T

    def drawn_on(self, other: "Sheet") -> shapely.Geometry:
        """What is shown, in the plane coordinates of another sheet."""
        flat = shapely.set_coordinates(shapely.force_2d(self.shown), other.places_of(self.corners))
        return shapely.make_valid(flat, method="structure", keep_collapsed=False)


def sheets_of(outline: Outline, index: int, gap: float) -> list[Sheet]:
    """`gap` is how far short of its neighbours an outline may stop."""
    if outline.region.is_empty or _is_minute(outline, gap):
        return []
    if outline.primitive.kind != "plane":
        return _facets(outline, index, gap)
    grown = outline.region.oriented_envelope.buffer(gap + _GROWTH * math.sqrt(outline.region.area), join_style="mitre")
    footprint = outline.points_at(shapely.get_coordinates(grown)[:-1])
    normal = np.array(outline.primitive.parameters["normal"])
    return [
        Sheet(
            np.array(outline.primitive.parameters["point"]), normal, footprint, _lifted(outline, outline.region), index
        )
    ]


def _is_minute(outline: Outline, gap: float) -> bool:
    """Whether the scan is too coarse to show how it meets its neighbours."""
    if outline.primitive.kind == "plane":
        return outline.region.area < (_SMALLEST * gap) ** 2
    given = outline.primitive.parameters
    return given.get("radius", given.get("minor_radius", outline.length / 4 / math.tau)) < _THINNEST * gap


def _lifted(outline: Outline, region: shapely.Geometry) -> shapely.Geometry:
    return shapely.transform(shapely.force_3d(region), lambda uv: outline.points_at(uv[:, :2]), include_z=True)


def _facets(outline: Outline, index: int, gap: float) -> list[Sheet]:
    """The quadrilaterals between a surface's meridians and parallels are flat."""
    surface, sheets = Surface.of(outline.primitive), []
    for (left, right), (low, high) in product(*map(pairwise, _grid(outline, gap))):
        corners = outline.points_at(np.array([(left, low), (right, low), (right, high), (left, high)]))
        normal, middle = np.cross(corners[2] - corners[0], corners[3] - corners[1]), corners.mean(axis=0)
        if not normal.any():
            continue
        on_surface = outline.points_at(np.array([[left + right, low + high]]) / 2)
        normal /= math.copysign(np.linalg.norm(normal), normal @ surface.slopes(on_surface)[1][0])
        shown = _lifted(outline, outline.region.intersection(shapely.box(left, low, right, high)))
        sag = np.abs(surface.slopes(np.vstack([middle, (corners + np.roll(corners, 1, axis=0)) / 2]))[0]).max()
        sheets.append(Sheet(middle, normal, corners, shown, index, float(sag)))
    return sheets


def _grid(outline: Outline, gap: float) -> tuple[Floats, Floats]:
    kind, ((left, right), (low, high)) = outline.primitive.kind, outline.primitive.extent.bounds
    step = math.tau / _FACETS_A_TURN[kind]
    if kind == "torus":
        return _angles(left, right, step / 2, math.tau - step), _angles(low, high, step, _WHOLE_FROM)
    meridians = _angles(left, right, step, _WHOLE_FROM)
    if kind in ("cylinder", "cone"):
        return meridians, np.array([low - gap, high + gap])
    if high - low > _WHOLE_FROM / 2:
        return meridians, np.linspace(-math.pi / 2, math.pi / 2, _FACETS_A_TURN[kind] // 2 + 1)
    return meridians, np.unique(_angles(low, high, step, math.inf).clip(-math.pi / 2, math.pi / 2))


def _angles(start: float, stop: float, step: float, whole_from: float) -> Floats:
    """An arc gets one more facet at each end, where the others then stop."""
    if stop - start > whole_from:
        return start + np.linspace(0, math.tau, round(math.tau / step) + 1)
    count = max(math.ceil((stop - start) / step), 2)
    return start + (stop - start) / count * np.arange(-1, count + 2)
