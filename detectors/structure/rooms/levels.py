"""The floor and the ceilings of each storey, from the planes that do not stand upright."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...arrays import Flags, Floats, Ints
from ..site import Site
from .plan import PIXEL, pixels, thinned

HEADROOM = 1.9
_LEVEL, _SLOPED = np.cos(np.radians([8, 70]))
_SAME_HEIGHT, _THICKEST_SLAB, _NARROWEST = 0.1, 0.7, 0.55
_CREASE = 0.03
_HIGHEST_TOP, _LARGEST_TOP = 2.25, 3.0  # of a wardrobe, and in square metres
_LEAST_RADIUS = 1.0  # of a curved wall
_LEAST_AREA, _LEAST_SHARE = 0.4, 0.15  # of a floor: in square metres, and of the largest level


@dataclass(eq=False)
class Sheet:
    """A plane that may be a floor or a ceiling."""

    index: int
    normal: Floats  # upwards
    center: Floats
    spots: Floats  # one of its points for each pixel

    @cached_property
    def pixels(self) -> Ints:
        return pixels(self.spots)

    @property
    def is_level(self) -> bool:
        return bool(self.normal[2] > _LEVEL)

    @property
    def is_wide(self) -> bool:
        """Whether it is more than a strip, such as the underside of a lintel."""
        return len(self.spots) > 9 and bool(np.linalg.eigvalsh(np.cov(self.spots[:, :2].T))[0] > _NARROWEST**2 / 12)

    def height_at(self, places: Floats) -> Floats:
        return self.center[2] - (places[..., :2] - self.center[:2]) @ self.normal[:2] / self.normal[2]

    def share_with(self, others: list["Sheet"], low: float, high: float) -> float:
        """How much of it has one of the others between these heights above it."""
        shared = np.zeros(len(self.spots), bool)
        for other in others:
            rises = other.height_at(self.spots) - self.spots[:, 2]
            if (near := (rises > low) & (rises < high)).any():
                shared |= near & np.isin(self.pixels, other.pixels)
        return float(shared.mean())


@dataclass(eq=False)
class Level:
    elevation: float
    limit: float  # the height at which the next begins
    floors: list[Sheet]
    ceilings: list[Sheet]

    @property
    def is_covered(self) -> bool:
        """Whether the scan shows the ceiling over much of the floor, and so the rooms' whole extent and lintels."""
        ceiling, floor = (sum(len(sheet.spots) for sheet in sheets) for sheets in (self.ceilings, self.floors))
        return ceiling > floor / 2

    def holds(self, heights: Floats) -> Flags:
        return (heights > self.elevation - _SAME_HEIGHT) & (heights < self.limit - _SAME_HEIGHT)

    def is_clear(self, points: Floats) -> Flags:
        """Whether each is off the main floors and ceilings, along which a wall's label may stray past its end."""
        planes = self._main_planes
        return (np.abs(planes[:, :3] @ points.T - planes[:, 3:]) > _CREASE).all(axis=0)

    @cached_property
    def _main_planes(self) -> Floats:
        sheets = sorted(self.floors + self.ceilings, key=lambda sheet: -len(sheet.spots))[:6]
        return np.array([[*sheet.normal, sheet.normal @ sheet.center] for sheet in sheets])


def find_levels(site: Site) -> list[Level]:
    """From the lowest up. Some may prove to have no room, such as the top of a flat roof."""
    sheets = [
        Sheet(index, normal * np.sign(normal[2]), site.centers[index], thinned(site.points_of(index)))
        for index, normal in enumerate(site.normals)
        if site.kinds[index] == "plane" and abs(normal[2]) > _SLOPED and site.areas[index] > _LEAST_AREA / 2
    ]
    sheets = [sheet for sheet in sheets if len(sheet.spots)]
    floors: list[tuple[float, list[Sheet]]] = []
    for height, layer in _layers(sheets):
        covered = [sheet.share_with(sheets, _SAME_HEIGHT / 2, _THICKEST_SLAB) for sheet in layer]
        is_underside = np.average(covered, weights=[len(sheet.spots) for sheet in layer]) > 0.6
        if not is_underside and (not floors or height > floors[-1][0] + HEADROOM) and _bears_walls(site, height):
            floors.append((height, layer))
    limits = [height for height, _ in floors[1:]] + [np.inf]
    return [
        Level(height, limit, layer, _ceilings(sheets, height, limit))
        for (height, layer), limit in zip(floors, limits, strict=False)
    ]


def stands_upright(site: Site, lean: float) -> Flags:
    """For each primitive, whether it is a plane or a wide cylinder, the sine of whose lean is less than this."""
    radii = np.array([one.parameters.get("radius", 0) for one in site.model.primitives]) / site.frame.metre
    kinds, rises = np.array(site.kinds, str), np.abs(site.normals[:, 2])
    return (kinds == "plane") & (rises < lean) | (kinds == "cylinder") & (radii > _LEAST_RADIUS) & (
        1 - rises**2 < lean**2
    )


def _layers(sheets: list[Sheet]) -> list[tuple[float, list[Sheet]]]:
    """The heights that have much level surface, from the lowest up, each with its sheets."""
    layers: dict[float, list[Sheet]] = {}
    for sheet in sorted((sheet for sheet in sheets if sheet.is_level), key=lambda sheet: -len(sheet.spots)):
        height = float(np.median(sheet.spots[:, 2]))
        layers.setdefault(next((at for at in layers if abs(at - height) < _SAME_HEIGHT), height), []).append(sheet)
    areas = {height: sum(len(sheet.spots) for sheet in layer) * PIXEL**2 for height, layer in layers.items()}
    least = max(_LEAST_AREA, _LEAST_SHARE * max(areas.values(), default=0))
    return [(height, layers[height]) for height in sorted(layers) if areas[height] >= least]


def _bears_walls(site: Site, height: float) -> bool:
    """Whether upright planes stand over it at the height of a table, as they do not over a ceiling."""
    upright = np.append(stands_upright(site, _SLOPED), False)
    over = np.abs(site.points[:, 2] - height - 0.8) < 0.2
    return bool(upright[site.labels[over]].sum() > 20)


def _ceilings(sheets: list[Sheet], elevation: float, limit: float) -> list[Sheet]:
    """The high sheets, but for roofs over ceilings, and the tops of slabs and wardrobes, which a mesh shows too."""
    high = [
        sheet
        for sheet in sheets
        if sheet.spots[:, 2].max() > elevation + HEADROOM and sheet.center[2] < limit - _SAME_HEIGHT and sheet.is_wide
    ]
    inner = [sheet for sheet in high if sheet.share_with(high, -_THICKEST_SLAB, -_SAME_HEIGHT / 2) < 0.6]
    fixed = [
        sheet
        for sheet in inner
        if (sheet.center[2] > elevation + _HIGHEST_TOP and len(sheet.spots) * PIXEL**2 > _LARGEST_TOP)
        or sheet.share_with(inner, _SAME_HEIGHT / 2, np.inf) < 0.6
    ]
    return [sheet for sheet in fixed if sheet.share_with(fixed, -np.inf, -_THICKEST_SLAB / 2) < 0.6]
