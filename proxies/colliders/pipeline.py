"""The way in: an asset and its options, to colliders and their measures."""

from functools import cache
from typing import Any

from ...progress import Progress
from ..asset import Asset
from .body import Body, body_of
from .bounds import BOX, KINDS
from .measures import overshoot_of, volume_of
from .occluders import occluders_of
from .pieces import Cutter, Piece
from .result import Collider, Colliders, moved
from .search import Search
from .shapes import collider_of

_USUAL_COUNT, _MOST = 16, 256
_FLOOR = 0.6  # of an overshoot: a shape whose probes are all nearer is not searched further
_MARGIN = 0.97  # the search for the worst point can fall a little short


def make_colliders(asset: Asset, settings: dict[str, Any], progress: Progress) -> Colliders:
    """`settings` hold `count`, `kinds`, `overshoot` and `inside`."""
    progress(0.0, "Finding the inside")
    body = body_of(asset.points, asset.triangles if len(asset.triangles) else None)
    limit, overshoot, warnings = settings["overshoot"], 0.0, []
    count = settings["count"] or (_MOST if limit else _USUAL_COUNT)
    if settings["inside"]:
        pieces = Search(Cutter(body, BOX), max(count, 8), progress).by_count() if len(body.filling) else []
        shapes = occluders_of(body, pieces, count, progress)
        if not shapes:
            warnings.append("No box fits inside: no part of the input is closed and thick")
    else:
        shapes = _enclosing(body, sum(KINDS[kind] for kind in settings["kinds"]), count, limit, progress)
        progress(0.95, "Measuring")
        for shape in shapes:
            overshoot = max(overshoot, overshoot_of(shape, body, _FLOOR * overshoot))
        overshoot *= body.scale
    if limit and overshoot > limit:
        warnings.append(f"{len(shapes)} shapes overshoot by {overshoot:.3g}, not {limit:.3g}; allow more, or hulls")
    volume, source_volume = volume_of(shapes) * body.scale**3, len(body.filling) * body.grain * body.scale**3
    placed = [moved(shape, body.frame, body.scale, body.origin) for shape in shapes]
    return Colliders(asset, placed, overshoot, volume, source_volume, warnings=warnings)


def _enclosing(body: Body, kinds: int, count: int, limit: float | None, progress: Progress) -> list[Collider]:
    search = Search(Cutter(body, kinds), count, progress)
    shape_of = cache(lambda piece: collider_of(piece, kinds))
    allowed = _MARGIN * (limit or 0.0) / body.scale

    def excess(piece: Piece) -> float:
        return overshoot_of(shape_of(piece), body, _FLOOR * allowed) - allowed

    pieces = search.by_excess(excess) if limit else search.by_count()
    return [shape_of(piece) for piece in sorted(pieces, key=lambda piece: -piece.price)]
