"""The lines of constant u and v along which curved faces are cut into polygons."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ...detectors.arrays import Flags, Floats
from ...detectors.meshes.topology import connected
from ...detectors.shapes.shape import CONE, PLANE
from .charts import Chart
from .curves import arc_points
from .solid import NONE, Edge

_FINEST_GRIP = 1e-4  # radians
_LEVEL = 0.1  # of a step: an edge that strays less from one value follows a line of the grid
_NEAR = math.radians(25)  # more than half of a mesh's widest facet


@dataclass(frozen=True, eq=False)
class Ruler:
    """The lines across one coordinate. A place on it counts lines, so that a point on one has a whole number."""

    lines: Floats  # rising; if it wraps, the last is the first plus a turn
    wraps: bool
    grip: float  # a value this near to a line is on it

    def __hash__(self) -> int:
        return hash((self.lines.tobytes(), self.grip))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Ruler) and (self.lines.tobytes(), self.grip) == (other.lines.tobytes(), other.grip)

    @property
    def count(self) -> int:
        return len(self.lines) - 1

    def places(self, values: Floats, gripping: bool = True) -> Floats:
        """If it wraps, a value beyond the turn has a place beyond the lines."""
        turns = np.floor((values - self.lines[0]) / math.tau) if self.wraps else 0.0
        values = values - turns * math.tau
        places = np.interp(values, self.lines, np.arange(len(self.lines)))
        nearest = np.nan_to_num(places).round().astype(int)
        gripped = gripping & (np.abs(values - self.lines[nearest]) <= self.grip)
        return np.where(gripped, nearest, places) + turns * self.count

    def bands_near(self, angles: Floats) -> Flags:
        """For each band between two lines, whether one of the angles is in it or near it."""
        middles, widths = (self.lines[1:] + self.lines[:-1]) / 2, np.diff(self.lines)
        nearest = np.cos(middles[:, None] - angles[np.isfinite(angles)]).max(axis=1, initial=-1)
        return nearest > np.cos(_NEAR + widths / 2)


@dataclass(frozen=True)
class Grid:
    chart: Chart
    rulers: tuple[Ruler, ...]  # of u and v; a plane has none
    poles: tuple[int, ...] = ()  # the lines of v that are one point each

    def bands_near(self, points: Floats) -> list[Flags]:
        """Of each ruler. Most faces cover a small part of their surface."""
        bands = [np.ones(ruler.count, bool) for ruler in self.rulers]
        for axis, ruler in enumerate(self.rulers[: 1 if self.chart.is_straight else 2]):
            bands[axis] = ruler.bands_near(self.chart.flattened(points)[:, axis])
        return bands


def grids_for(charts: list[Chart | None], borders: list[list[Edge]], step: float) -> list[Grid | None]:
    """Lines pass through the junctions, at even steps between. Faces that meet round their axis share them."""
    joining = [edge.faces for edges in borders for edge in edges if _is_about_both(edge, charts)]
    families = connected(len(charts), *np.array(joining, np.int32).reshape(-1, 2).T).tolist()
    family_edges: dict[int, list[Edge]] = {}
    for family, edges in zip(families, borders, strict=True):
        family_edges.setdefault(family, []).extend(edges)
    for family, edges in family_edges.items():
        if chart := charts[family]:
            _start_circles_alike(chart, edges)
    return [
        _grid(chart, edges, family_edges[family], step) if chart else None
        for chart, edges, family in zip(charts, borders, families, strict=True)
    ]


def _is_about(edge: Edge, chart: Chart | None) -> bool:
    if chart is None or chart.shape.kind == PLANE or edge.kind != "circle":
        return False
    circle = edge.parameters
    off_axis = np.linalg.norm(chart.frame[:2] @ np.subtract(circle["center"], chart.shape.origin))
    return bool(abs(chart.frame[2] @ circle["axis"]) > 0.9999 and off_axis < 0.01 * circle["radius"])


def _is_about_both(edge: Edge, charts: list[Chart | None]) -> bool:
    return edge.faces[1] != NONE and all(_is_about(edge, charts[face]) for face in edge.faces)


def _start_circles_alike(chart: Chart, edges: list[Edge]) -> None:
    """A whole circle may start anywhere, so it starts on a line of the grid."""
    angles = chart.flattened(_junction_points(edges))[:, 0]
    angle = next(iter(angles[np.isfinite(angles)]), 0.0)
    towards = math.cos(angle) * chart.frame[0] + math.sin(angle) * chart.frame[1]
    for edge in edges:
        if edge.junctions[0] == NONE and _is_about(edge, chart):
            circle = edge.parameters
            edge.points = arc_points(circle, circle["center"] + circle["radius"] * towards, math.tau)
            edge.points[-1] = edge.points[0]


def _junction_points(edges: list[Edge]) -> Floats:
    """Those by free form are too many, and of no meaning."""
    exact = (edge for edge in edges if edge.junctions[0] != NONE and edge.kind != "polyline")
    return np.vstack([np.empty((0, 3)), *(edge.points[[0, -1]] for edge in exact)])


def _grid(chart: Chart, edges: list[Edge], family: list[Edge], step: float) -> Grid:
    if chart.shape.kind == PLANE:
        return Grid(chart, ())
    starts = [edge.points[:1] for edge in family if _is_about(edge, chart)]
    anchors = chart.flattened(np.vstack([_junction_points(family), *starts]))[:, 0]
    runs = [chart.flattened(edge.points) for edge in edges]
    exact = [run for run, edge in zip(runs, edges, strict=True) if edge.kind != "polyline"]
    around = _round_ruler(anchors, _level_runs([run[:, 0] for run in exact], step)[1], step)
    if chart.is_straight:
        heights = np.concatenate([run[:, 1] for run in runs])
        low, high, margin = heights.min(), heights.max(), np.ptp(heights) + chart.reach
        if chart.shape.kind == CONE:
            return Grid(chart, (around, Ruler(np.array([0, 2 * high]), False, 0.0)), (0,))
        return Grid(chart, (around, Ruler(np.array([low - margin, high + margin]), False, 0.0)))
    levels, grip = _level_runs([run[:, 1] for run in exact], step)
    levels = np.append(levels, chart.flattened(_junction_points(edges))[:, 1])
    if not chart.is_ball:
        return Grid(chart, (around, _round_ruler(levels, grip, step)))
    inner = levels[np.abs(levels) < math.pi / 2 - _LEVEL * step]
    along = Ruler(_subdivided(np.concatenate([[-math.pi / 2], np.sort(inner), [math.pi / 2]]), grip, step), False, grip)
    return Grid(chart, (around, along), (0, along.count))


def _level_runs(runs: list[Floats], step: float) -> tuple[Floats, float]:
    """The angles that edges keep to, and how closely they do."""
    unwrapped = [np.unwrap(run[np.isfinite(run)]) for run in runs]
    level = [run for run in unwrapped if len(run) and np.ptp(run) < _LEVEL * step]
    grip = max((2 * float(np.ptp(run)) for run in level), default=0.0)
    return np.array([run.mean() for run in level]), max(grip, _FINEST_GRIP)


def _round_ruler(anchors: Floats, grip: float, step: float) -> Ruler:
    anchors = anchors[np.isfinite(anchors)]
    first = anchors[0] if len(anchors) else 0.0
    offsets = np.sort((anchors - first) % math.tau)
    offsets = np.concatenate([[0], offsets[offsets < math.tau - grip], [math.tau]])
    return Ruler(first + _subdivided(offsets, grip, step), True, grip)


def _subdivided(anchors: Floats, grip: float, step: float) -> Floats:
    distinct = [anchors[0]]
    for anchor in anchors[1:-1].tolist():
        if anchor - distinct[-1] > grip:
            distinct.append(anchor)
    spans = pairwise([*distinct, anchors[-1]])
    lines = [np.linspace(low, high, max(math.ceil((high - low) / step - 0.2), 1), False) for low, high in spans]
    return np.concatenate([*lines, anchors[-1:]])
