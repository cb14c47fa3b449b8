"""The closed meshes that furniture is put together from, all with their triangles facing outwards."""

from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np
from numpy.typing import ArrayLike

from ...arrays import Floats, Ints

Mesh = tuple[Floats, Ints]  # (n, 3) vertices and (m, 3) triangles
Parts = Iterator[Mesh]
Pick = Callable[[float, float], float]  # gives a value between two limits
Span = tuple[float, float]

_CORNERS = np.array([(1, 1), (-1, 1), (-1, -1), (1, -1)])
_ARC = np.linspace(0, np.pi / 2, 4)


def about(width: float, middle: float = 0.0) -> Span:
    return middle - width / 2, middle + width / 2


def divided(span: Span, count: int, gap: float = 0.0) -> list[Span]:
    """Equal shares, each less a gap."""
    share = (span[1] - span[0]) / count
    return [about(share - gap, span[0] + (place + 0.5) * share) for place in range(count)]


def block(x: Span, y: Span, z: Span) -> Mesh:
    outline = np.array([(x[1], y[1]), (x[0], y[1]), (x[0], y[0]), (x[1], y[0])])
    return _lofted([outline, outline], z)


def cushion(x: Span, y: Span, z: Span, radius: float) -> Mesh:
    """A block with rounded edges."""
    low, high = np.transpose([x, y, z])
    radius = min(radius, 0.49 * (high - low).min())
    centers = (low + high)[:2] / 2 + _CORNERS * ((high - low)[:2] / 2 - radius)
    around = _directions(np.add.outer(np.arange(4) * np.pi / 2, _ARC).ravel())
    insets = radius * np.maximum(np.sin(_ARC), 0.1)  # a ring without any radius would have edges of no length
    rises = radius * (1 - np.cos(_ARC))
    rings = [centers.repeat(len(_ARC), axis=0) + reach * around for reach in (*insets, *insets[::-1])]
    return _lofted(rings, [*(low[2] + rises), *(high[2] - rises[::-1])])


def turned(profile: Sequence[Span], sides: int = 24) -> Mesh:
    """A solid about the z axis, from radii and heights. The radii are measured to the middles of its sides."""
    around = _directions((np.arange(sides) + 0.5) * 2 * np.pi / sides) / np.cos(np.pi / sides)
    return _lofted([radius * around for radius, _ in profile], [height for _, height in profile])


def rod(start: ArrayLike, end: ArrayLike, radii: Span, sides: int = 8) -> Mesh:
    along = np.subtract(end, start)
    length = float(np.linalg.norm(along))
    z = along / length
    y = np.cross(z, (1, 0, 0) if abs(z[0]) < 0.7 else (0, 0, 1))
    y /= np.linalg.norm(y)
    vertices, triangles = turned([(radii[0], 0), (radii[1], length)], sides)
    return vertices @ np.array([np.cross(y, z), y, z]) + np.asarray(start), triangles


def legs(width: float, depth: float, height: float, radii: Span, sides: int = 4, splay: float = 0.0) -> Parts:
    """Under the corners of a rectangle about the origin, with level feet. The radii are of the foot and the top."""
    vertices, triangles = turned([(radii[0], 0), (radii[1], height)], sides)
    for corner in _CORNERS:
        reach = np.array([width, depth]) / 2 - radii[1] + splay * (1 - vertices[:, 2:] / height)
        yield vertices + np.pad(corner * reach, ((0, 0), (0, 1))), triangles


def leaning(parts: Iterable[Mesh], angle: float, y: float, z: float) -> Mesh:
    """Parts that stand on the x axis, tipped backwards and moved."""
    vertices, triangles = joined(parts)
    cos, sin = np.cos(angle), np.sin(angle)
    return vertices @ np.array([(1, 0, 0), (0, cos, -sin), (0, sin, cos)]) + (0, y, z), triangles


def paired(part: Mesh) -> Parts:
    """A part, and its mirror image on the other side."""
    yield part
    yield part[0] * (-1, 1, 1), part[1][:, ::-1]


def joined(parts: Iterable[Mesh]) -> Mesh:
    vertices, triangles = zip(*parts, strict=True)
    starts = np.cumsum([0, *map(len, vertices[:-1])])
    shifted = [some + start for some, start in zip(triangles, starts, strict=True)]
    return np.concatenate(vertices), np.concatenate(shifted).astype(np.int32)


def standing(mesh: Mesh) -> Mesh:
    """Moved so that the middle of the bottom of its bounds is at the origin."""
    vertices, triangles = mesh
    low, high = vertices.min(axis=0), vertices.max(axis=0)
    return vertices - [*(low + high)[:2] / 2, low[2]], triangles


def _directions(angles: Floats) -> Floats:
    return np.column_stack([np.cos(angles), np.sin(angles)])


def _lofted(rings: Sequence[Floats], heights: Sequence[float]) -> Mesh:
    """Through level, anticlockwise rings of equally many corners. The first and the last are convex."""
    count = len(rings[0])
    vertices = np.column_stack([np.concatenate(rings), np.repeat(heights, count)])
    here = np.arange(len(vertices)).reshape(-1, count)
    onward = np.roll(here, -1, axis=1)
    sides = np.stack([here[:-1], onward[:-1], onward[1:], here[:-1], onward[1:], here[1:]], axis=-1).reshape(-1, 3)
    fan = np.arange(1, count - 1)[:, None] * (0, 1, 1) + (0, 0, 1)
    return vertices, np.concatenate([fan[:, ::-1], sides, fan + here[-1, 0]]).astype(np.int32)
