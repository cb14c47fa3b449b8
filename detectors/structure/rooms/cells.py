"""The shapes of a storey's rooms.

The faces' lines cut the plan into cells. A minimum cut picks those that are indoors: a cell earns by the area that the
scan shows, and a border costs its length where no face stands on it. Cells that no face parts are then one room.
"""

import math
from collections import defaultdict
from collections.abc import Iterable

import numpy as np
import shapely

from ...arrays import Flags, Floats, Ints
from ...cuts import cheapest_choice
from .face import WIDEST_DOORWAY, Face
from .plan import PIXEL, filled, overlap, trimmed

_REACH = 4.0  # how far a face's line goes on past its points
_PRICE_OF_UNSEEN = 0.2  # of a square metre, where one that was seen earns 1
_WORTH_OF_AMID = 0.4  # of one that is hidden among what was seen
# Of a metre of border: in line with a face, elsewhere, behind a face, and any.
_PRICE_OF_HIDDEN, _PRICE_OF_OPEN, _PRICE_OF_BACK, _PRICE_OF_ANY = 0.15, 0.28, 0.35, 0.02
_NEAR = 0.1  # how far short of a corner a face's points may stop
_NARROWEST_ROOM, _SMALLEST_ROOM, _NARROWEST_NICHE, _THINNEST_WALL = 0.65, 0.8, 0.08, 0.055
_GRID = 1e-6


def room_shapes(faces: list[Face], spots: Floats, is_covered: bool, is_cut: bool) -> list[shapely.Polygon]:
    """`spots` are the storey's points that lie on no face, one for each pixel."""
    runs = [face.runs if is_covered else _over_doorways(face, faces) for face in faces]
    walls = shapely.multilinestrings(np.concatenate([face.at(own) for face, own in zip(faces, runs, strict=True)]))
    cells = _cells(faces, walls, spots)
    edges, pairs = _edges(cells)
    lengths = np.linalg.norm(edges[:, 1] - edges[:, 0], axis=1)
    on_lines = [np.flatnonzero(np.abs(face.depth_of(edges)).max(axis=1) < 100 * _GRID) for face in faces]
    extends = np.isin(np.arange(len(edges)), np.concatenate(on_lines))
    middles = shapely.get_coordinates(shapely.point_on_surface(cells))[pairs[:, 0]]
    walled, backed = _walled(edges, middles, zip(faces, runs, on_lines, strict=True))
    walled = walled.clip(max=lengths)
    areas = shapely.area(cells)
    holders = shapely.STRtree(shapely.points(spots[:, :2])).query(cells, "contains")[0]
    seen = np.minimum(np.bincount(holders, minlength=len(cells)) * PIXEL**2, areas)
    prices = (
        np.where(extends & (is_covered or is_cut), _PRICE_OF_HIDDEN, _PRICE_OF_OPEN) * (lengths - walled)
        + _PRICE_OF_ANY * lengths
    )
    if not is_covered:
        hull = shapely.multipoints(np.vstack([spots[:, :2], shapely.get_coordinates(walls)])).convex_hull
        seen = np.maximum(seen, _WORTH_OF_AMID * shapely.area(shapely.intersection(cells, hull)))
    gains = np.append(seen - _PRICE_OF_UNSEEN * areas, 0)
    np.subtract.at(gains, pairs, _PRICE_OF_BACK * backed)
    inside = cheapest_choice(gains, pairs, prices, len(cells))
    inner = inside[pairs].all(axis=1)
    regions = _regions(inside, pairs[inner], (lengths - walled)[inner], walled[inner])
    shapes = (
        shapely.union_all(cells[region], grid_size=_GRID) for region in regions if areas[region].sum() > _SMALLEST_ROOM
    )
    pieces = (piece for shape in shapes for piece in trimmed(filled(shape, _THINNEST_WALL), _NARROWEST_NICHE))
    return [piece for piece in pieces if piece.area > _SMALLEST_ROOM and trimmed(piece, _NARROWEST_ROOM)]


def _over_doorways(face: Face, faces: list[Face]) -> Floats:
    """Its runs, joined over the doorways of a scan that ends under their lintels, but not over a corridor's mouth."""
    crossing = [other.at(run) for other in faces if not face.is_parallel(other) for run in other.runs]
    corners = shapely.multipoints(np.reshape([run for run in crossing if math.dist(*run) > 0.7], (-1, 2)))
    gaps = face.runs.ravel()[1:-1].reshape(-1, 2)
    is_mouth = shapely.dwithin(shapely.points(face.at(gaps)), corners, _NEAR).all(axis=1)
    kept = gaps[is_mouth | (np.ptp(gaps, axis=1) > WIDEST_DOORWAY)]
    return np.concatenate([face.runs[0, :1], kept.ravel(), face.runs[-1, 1:]]).reshape(-1, 2)


def _cells(faces: list[Face], walls: shapely.Geometry, spots: Floats) -> np.ndarray:
    """Where the scan ends without a wall, a room ends at the scan's bounds, or square to the end of a face."""
    main, places = faces[0], np.concatenate([spots[:, :2], shapely.get_coordinates(walls)])
    along, across = main.place_of(places), main.depth_of(places)
    corners = shapely.get_coordinates(shapely.box(along.min(), across.min(), along.max(), across.max()))
    lines = [shapely.LineString(main.origin + corners @ [main.along, main.normal])]
    pieces = shapely.get_parts(walls)
    for face in faces:
        reaches = face.runs + np.array([-_REACH, _REACH])
        stretches = reaches.ravel()[1:-1].reshape(-1, 2)
        apart = stretches[stretches[:, 0] < stretches[:, 1]].ravel()
        lines += list(shapely.linestrings(face.at(np.r_[reaches[0, 0], apart, reaches[-1, 1]].reshape(-1, 2))))
        crossing = shapely.multilinestrings(pieces[~_lie_along(pieces, face)])
        ends = face.at(face.runs.ravel())
        free = ends[~shapely.dwithin(shapely.points(ends), crossing, 2 * _NEAR)]
        lines += [shapely.LineString([end - _REACH * face.normal, end + _REACH * face.normal]) for end in free]
    return shapely.get_parts(shapely.polygonize(shapely.get_parts(shapely.union_all(lines, grid_size=_GRID))))


def _lie_along(segments: np.ndarray, face: Face) -> Flags:
    steps = np.diff(shapely.get_coordinates(segments).reshape(-1, 2, 2), axis=1)[:, 0]
    return np.abs(steps @ face.normal) <= 0.1 * np.abs(steps @ face.along)


def _edges(cells: np.ndarray) -> tuple[Floats, Ints]:
    """The (n, 2, 2) ends of each edge, and the two cells at it. What is beyond them all counts as one more cell."""
    rings, cell_of = shapely.get_rings(cells, return_index=True)
    corners, ring_of = shapely.get_coordinates(rings, return_index=True)
    starts = np.flatnonzero(ring_of[:-1] == ring_of[1:])
    places = corners @ [1, 1j]
    ends = np.sort(np.column_stack([places[starts], places[starts + 1]]), axis=1).view(np.float64)
    edges, first, edge_of = np.unique(ends, axis=0, return_index=True, return_inverse=True)
    owners, second = cell_of[ring_of[starts]], np.ones(len(starts), bool)
    second[first] = False
    pairs = np.column_stack([owners[first], np.full(len(edges), len(cells))])
    pairs[edge_of.ravel()[second], 1] = owners[second]
    return edges.reshape(-1, 2, 2), pairs


def _walled(edges: Floats, middles: Floats, lines: Iterable[tuple[Face, Floats, Ints]]) -> tuple[Floats, Floats]:
    """The length of each edge on which a face stands, and that on which one turns its back to each of its two cells."""
    walled, backed = np.zeros(len(edges)), np.zeros((len(edges), 2))
    for face, own, on_line in lines:
        places = np.sort(face.place_of(edges[on_line]), axis=1).T
        walled[on_line] += overlap(own + np.array([-_NEAR, _NEAR]) / 2, *places)
        for facing, fronts in face.fronts.items():
            is_behind = facing * face.depth_of(middles[on_line]) < 0
            backed[on_line] += np.column_stack([is_behind, ~is_behind]) * overlap(fronts, *places)[:, None]
    return walled, backed


def _regions(inside: Flags, pairs: Ints, free: Floats, walled: Floats) -> list[list[int]]:
    """Joins cells, first where they are most open to each other, so that a small gap in a wall joins no rooms."""
    regions = {cell: [cell] for cell in np.flatnonzero(inside).tolist()}
    region_of = np.arange(len(inside))
    borders: dict[int, dict[int, Floats]] = defaultdict(lambda: defaultdict(lambda: np.zeros(2)))
    for (one, other), lengths in zip(pairs.tolist(), np.column_stack([free, walled]), strict=True):
        borders[one][other] = borders[other][one] = borders[one][other] + lengths
    for edge in np.argsort(-free, kind="stable")[: np.count_nonzero(free > _GRID)]:
        kept, gone = sorted(region_of[pairs[edge]].tolist(), key=lambda region: -len(regions[region]))
        if kept != gone and borders[kept][gone][0] > min(borders[kept][gone][1], WIDEST_DOORWAY):
            region_of[regions[gone]] = kept
            regions[kept] += regions.pop(gone)
            for other, lengths in borders.pop(gone).items():
                del borders[other][gone]
                if other != kept:
                    borders[kept][other] = borders[other][kept] = borders[kept][other] + lengths
    return list(regions.values())
