"""First guesses at boxes, from the corners in which two segments meet, and from patches that face up."""

from collections.abc import Iterator

import numpy as np
from scipy import ndimage

from ...arrays import Flags, Floats, Ints
from ..lines import cross, lengths_of
from .blocks import EYE
from .evidence import Evidence, Segments

_REACH = 14.0  # pixels between a segment's end and its corner
_MOST_CORNERS = 400
_DEPTHS = np.array([-1.2, -0.7, -0.35, 0.35, 0.7, 1.2])
_HEIGHTS = np.array([0.3, 0.5, 0.7, 0.9, 1.1, 1.3, 1.8, 2.1])
_TOPS = np.array([0.45, 0.6, 0.75, 0.9, 1.05])  # of beds, tables and counters
_UP = np.array([0.0, 0, 1])


def seeds_of(evidence: Evidence) -> Floats:
    segments, view = evidence.segments, evidence.view
    is_upright = segments.follow(_UP)
    pairs, corners, tips = _corners(segments, is_upright)
    corners, tips = view.rays(corners), view.rays(tips)
    headings, is_square = _headings(segments, pairs)
    standing, lying = is_upright[pairs[:, 0]], is_square & ~is_upright[pairs].all(axis=1)
    with np.errstate(all="ignore"):
        blocks = np.vstack(
            [
                _on_uprights(corners[standing], tips[standing], headings[standing]),
                _on_level_corners(corners[lying], tips[lying], headings[lying]),
                *_under_tops(evidence),
            ]
        )
    return blocks[np.isfinite(blocks).all(axis=1)]


def _corners(segments: Segments, is_upright: Flags) -> tuple[Ints, Floats, Floats]:
    """Pairs of segments, with an upright one first; where they meet; and their other ends."""
    ends, lengths = segments.ends, lengths_of(segments.ends)
    points = ends.reshape(-1, 2) @ [1, 1j]
    touching = np.argwhere(np.triu(np.abs(points[:, None] - points) < 1.5 * _REACH))
    touching = np.where(is_upright[touching[:, 1:] // 2], touching[:, ::-1], touching)
    pairs, near, tips = touching // 2, ends.reshape(-1, 2)[touching], ends.reshape(-1, 2)[touching ^ 1]
    ways = (near - tips) / lengths[pairs, None]
    sines = cross(ways[:, 0], ways[:, 1])
    with np.errstate(all="ignore"):
        gaps = cross((near[:, 1] - near[:, 0])[:, None], ways[:, ::-1]) / sines[:, None]
    kept = np.flatnonzero((np.abs(sines) > 0.1) & (np.abs(gaps) < _REACH).all(axis=1))
    worth = (lengths * segments.weights**2)[pairs[kept]].prod(axis=1) * (1 + 3 * is_upright[pairs[kept, 0]])
    kept = kept[np.argsort(-worth, kind="stable")[:_MOST_CORNERS]]
    return pairs[kept], near[kept, 0] + gaps[kept, :1] * ways[kept, 0], tips[kept]


def _headings(segments: Segments, pairs: Ints) -> tuple[Floats, Floats]:
    """That of each pair's level segments, which is the walls' if they allow it; and whether both are square."""
    planes, lengths = segments.planes, lengths_of(segments.ends)
    is_upright = segments.follow(_UP)
    sureness = (lengths**2 * (1 - planes[:, 2] ** 2)) * np.where(is_upright, 1e-6, 1)
    # Four times an angle is the same for all of a box's level edges.
    headings = np.angle((sureness * np.exp(4j * np.arctan2(planes[:, 1], planes[:, 0])))[pairs].sum(axis=1)) / 4
    is_level = segments.follow(np.eye(3)[:2]).any(axis=0)
    headings[(is_level | is_upright)[pairs].all(axis=1) & is_level[pairs[:, 1]]] = 0
    cos, sin = np.cos(headings), np.sin(headings)
    rows = np.arange(len(pairs))[:, None]
    first, second = (segments.follow(np.column_stack([x, y, 0 * x]))[rows, pairs] for x, y in ((cos, sin), (-sin, cos)))
    return headings, (first & second[:, ::-1]).any(axis=1)


def _places(rays: Floats, heights: Floats, headings: Floats) -> Floats:
    """Where rays are at these heights, as complex numbers along the headings; NaN if they never are."""
    depths = (heights - EYE) / rays[..., 2]
    return np.where(depths > 0, depths, np.nan) * (rays[..., 0] + 1j * rays[..., 1]) * np.exp(-1j * headings)


def _spanning(first: Floats, second: Floats, heights: Floats, headings: Floats) -> Floats:
    """Blocks between opposite corners."""
    sides = (end(part(first), part(second)) for part in (np.real, np.imag) for end in (np.minimum, np.maximum))
    return np.stack(np.broadcast_arrays(*sides, heights, headings), axis=-1).reshape(-1, 6)


def _on_uprights(corners: Floats, tips: Floats, headings: Floats) -> Floats:
    """An upright edge gives the place and the height, and a level one a side. The depth is tried out."""
    slopes = np.stack([rays[:, 2] / np.hypot(rays[:, 0], rays[:, 1]) for rays in (corners, tips[:, 0])])
    distances = EYE / np.maximum(-slopes.min(axis=0), 0.2)
    heights = EYE + slopes * distances
    corner = _places(corners, heights[0], headings)
    side = _places(tips[:, 1], heights[0], headings) - corner
    is_along_x = np.abs(side.real) > np.abs(side.imag)
    side, across = np.where(is_along_x, side.real, 1j * side.imag), np.where(is_along_x, 1j, 1)
    return _spanning(corner, corner + side + across * _DEPTHS[:, None], heights.max(axis=0), headings)


def _on_level_corners(corners: Floats, tips: Floats, headings: Floats) -> Floats:
    """Two level edges give the top or the foot. The height is tried out."""
    heights = np.tile(_HEIGHTS, 2)[:, None]
    levels = heights * np.repeat([1, 0], len(_HEIGHTS))[:, None]
    corner, first, second = (_places(rays, levels, headings) for rays in (corners, tips[:, 0], tips[:, 1]))
    return _spanning(corner, first + second - corner, heights, headings)


def _under_tops(evidence: Evidence) -> Iterator[Floats]:
    """Soft or cluttered furniture has no corners, but its top faces up. The height is tried out."""
    is_up = (evidence.facing[:, 2] > np.hypot(*evidence.facing.T[:2])) & (evidence.grid[:, 2] < -0.05)
    for is_top in (is_up, is_up & (evidence.facing[:, 2] > 0.6)):
        patches, count = ndimage.label(is_top.reshape(evidence.grid_shape))
        for patch in range(1, count + 1):
            places = _places(evidence.grid[patches.ravel() == patch], _TOPS[:, None], np.zeros(1))
            low, high = np.quantile(places.real, [0.05, 0.95], axis=1) + 1j * np.quantile(
                places.imag, [0.05, 0.95], axis=1
            )
            yield _spanning(low - (0.1 + 0.1j), high + (0.1 + 0.1j), _TOPS, np.zeros(1))
