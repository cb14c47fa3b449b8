"""Polygons as rings of vertex numbers."""

from collections import Counter
from collections.abc import Callable, Iterator

Ring = list[int]


def sides_of(ring: Ring) -> Iterator[tuple[int, int]]:
    return zip(ring, ring[1:] + ring[:1], strict=True)


def without_holes(triangles: list[Ring], length: Callable[[int, int], float]) -> list[tuple[Ring, list[Ring]]]:
    """Join the triangles of a polygon with holes into a few without, each with its triangles. Short cuts are left."""
    owner_of = {side: index for index, triangle in enumerate(triangles) for side in sides_of(triangle)}
    members = {index: [index] for index in range(len(triangles))}
    successors = {index: dict(sides_of(triangle)) for index, triangle in enumerate(triangles)}
    piece_of = list(range(len(triangles)))
    for a, b in sorted(((a, b) for a, b in owner_of if a < b and (b, a) in owner_of), key=lambda side: -length(*side)):
        large, small = piece_of[owner_of[a, b]], piece_of[owner_of[b, a]]
        if len(members[large]) < len(members[small]):
            large, small, a, b = small, large, b, a  # noqa: PLW2901
        if large == small or sum(vertex in successors[large] for vertex in successors[small]) > 2:
            continue
        del successors[small][b]
        successors[large] |= successors.pop(small)
        for index in members[small]:
            piece_of[index] = large
        members[large] += members.pop(small)
    uses = Counter(vertex for own in successors.values() for vertex in own)
    return [(_ring(successors[piece], uses), [triangles[index] for index in own]) for piece, own in members.items()]


def _ring(successors: dict[int, int], uses: Counter[int]) -> Ring:
    """From a vertex of its own. Many readers split a polygon as a fan, and two fans must not share a diagonal."""
    ring = [min(sorted(successors), key=uses.__getitem__)]
    while (vertex := successors[ring[-1]]) != ring[0]:
        ring.append(vertex)
    return ring
