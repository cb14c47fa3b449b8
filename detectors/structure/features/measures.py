"""The measures of segments, and the relations between them, by the names that declarations use."""

import numpy as np

from ...arrays import Flags, Floats, Ints
from ..clusters import one_in_each_cell
from ..graph import Graph
from ..site import Site
from .layers import surroundings

_FEWEST_SCATTERED = 8  # points in a cell, to tell its shape


def measures_of(site: Site, graph: Graph) -> dict[str, Floats]:
    """Each of `declarations.MEASURES`, by segment. NaN where it has no meaning."""
    segments, primitives = graph.segments, len(site.kinds)
    areas = np.array([len(own) for own in segments.rows]) * site.spacing**2
    areas[:primitives] = site.areas
    radii = np.full(len(segments), np.nan)
    radii[:primitives] = [one.parameters.get("radius", np.nan) for one in site.model.primitives]
    thickness, breadth, length = np.sort(segments.sizes, axis=1).T
    around = surroundings(site, graph, areas)
    return {
        "area": areas,
        "length": length,
        "breadth": breadth,
        "thickness": thickness,
        "width": (segments.sizes * np.linalg.norm(segments.axes[:, :, :2], axis=2)).max(axis=1),
        "height": segments.tops - segments.bottoms,
        "radius": radii / site.frame.metre,
        "tilt": np.degrees(segments.tilts),
        "coverage": segments.coverage,
        "context": graph.context,
        "scatter": _scatter(site, graph),
        "indoor_area": areas * around.indoors,
        **around._asdict(),
    }


def _scatter(site: Site, graph: Graph) -> Floats:
    """The mean ratio of least to greatest spread in small cells: near 0 on a surface or a line, and high in foliage."""
    segments = graph.segments
    rows = np.flatnonzero(segments.labels >= 0)
    rows = rows[(segments.kinds != "planar")[segments.labels[rows]]]
    points, labels = site.points[rows], segments.labels[rows]
    firsts, cells = one_in_each_cell(points, 2 * graph.reach, labels)
    offsets, counts = points - points[firsts][cells], np.bincount(cells)
    terms = np.column_stack([offsets, (offsets[:, :, None] * offsets[:, None]).reshape(-1, 9)])
    means = np.column_stack([np.bincount(cells, term) for term in terms.T]) / counts[:, None]
    spreads = np.linalg.eigvalsh(means[:, 3:].reshape(-1, 3, 3) - means[:, :3, None] * means[:, None, :3]).clip(1e-18)
    weights, owners = counts * (counts >= _FEWEST_SCATTERED), labels[firsts]
    totals = np.bincount(owners, weights * np.sqrt(spreads[:, 0] / spreads[:, 2]), len(segments))
    return totals / np.bincount(owners, weights, len(segments)).clip(1)


def related(graph: Graph, name: str, first: int | Ints, second: int | Ints) -> Floats:
    """One of `declarations.RELATIONS`, between a segment and each of several."""
    segments = graph.segments
    between = segments.centers[second] - segments.centers[first]
    match name:
        case "angle":
            cosines = (segments.axes[first, 2] * segments.axes[second, 2]).sum(axis=-1)
            return np.degrees(np.arccos(np.abs(cosines).clip(0, 1)))
        case "offset":
            return np.abs((between * segments.axes[first, 2]).sum(axis=-1))
        case "apart":
            return np.linalg.norm(between[:, :2], axis=1)
        case "rise":
            return between[:, 2]
    return np.maximum(_gap(graph, first, second, between), _gap(graph, second, first, between))


def _gap(graph: Graph, first: int | Ints, second: int | Ints, between: Floats) -> Floats:
    """Between two segments' bounds, along the axes of the first. It is never more than their distance."""
    axes, sizes = graph.segments.axes, graph.segments.sizes
    across = np.abs(axes[first] @ np.swapaxes(axes[second], -1, -2)) @ sizes[second][..., None]
    gaps = np.abs(axes[first] @ between[..., None]) - (across + sizes[first][..., None]) / 2
    return np.linalg.norm(gaps[..., 0].clip(0), axis=1)


def in_contact(graph: Graph, name: str, first: int | Ints, second: int | Ints) -> Flags:
    """One of `declarations.CONTACTS`, between a segment and each of several."""
    if name == "adjacent":
        one, several = (first, second) if isinstance(first, int) else (second, first)
        return np.isin(several, graph.neighbours[int(one)])
    upper, lower = graph.support.T
    if isinstance(first, int):
        return np.isin(second, lower[upper == first])
    return np.isin(first, upper[lower == second])
