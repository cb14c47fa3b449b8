"""From an asset to its billboard cloud. The work is done with the asset in the unit ball."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from typing import Any

import numpy as np

from ...options import MOST_BILLBOARDS
from ...progress import Progress, part_of
from ..asset import Asset
from ..baking.cutouts import cutouts_of
from .choosing import candidate_normals, choose_planes
from .cloud import ALPHA_CUTOFF, Billboard, BillboardCloud
from .errors import distances_to_opaque, restore
from .layers import distances, layers_of
from .rectangles import rectangles
from .textures import bake_atlas
from .trimming import trimmed
from .views import look_around
from .witnesses import sights_of, surface_points

_USUAL_COUNT = 32
_LEEWAY = 1.2  # trimming may leave a point this many times as far off as the planes leave the farthest
_SAFETY = 0.95  # of an error bound, for the surface between the points that are checked


def make_cloud(
    source: Asset, settings: dict[str, Any], progress: Progress, given: Sequence[Billboard] | None = None
) -> BillboardCloud:
    """Choose billboards, unless they are `given`, and bake them."""
    progress(0, "Looking from all round")
    used = source.points[np.unique(source.triangles)]
    center = (used.min(axis=0) + used.max(axis=0)) / 2
    radius = float(np.linalg.norm(used - center, axis=1).max()) or 1.0
    asset = replace(source, points=(source.points - center) / radius)
    bound = _SAFETY * settings["error"] / radius if settings["error"] else None
    random, cutouts = np.random.default_rng(0), cutouts_of(asset)
    surface = surface_points(asset, random)
    views = look_around(asset, cutouts, surface)
    sights = sights_of(asset, views, random)
    if given is None:
        count = settings["count"] or (MOST_BILLBOARDS if bound else _USUAL_COUNT)
        planes = choose_planes(sights, surface, candidate_normals(asset), count, bound, part_of(progress, 0.2, 0.5))
        billboards = rectangles(planes, sights, surface)
    else:
        billboards = [Billboard((one.center - center) / radius, one.axes, one.size / radius) for one in given]
    farthest = reduce(np.minimum, (distances(billboard, surface) for billboard in billboards)).max()
    reach = max(farthest, bound or 0)
    sheets = trimmed(asset, cutouts, layers_of(billboards, sights, reach), views, part_of(progress, 0.5, 0.8))
    errors = distances_to_opaque(sheets, surface)
    lost = errors > (bound if bound and bound >= farthest else _LEEWAY * farthest + views[0].pixel)
    restore(sheets, surface[lost])
    errors[lost] = distances_to_opaque(sheets, surface[lost])
    atlas = bake_atlas(asset, cutouts, sheets, settings["resolution"], part_of(progress, 0.8, 1))
    placed = [Billboard(one.center * radius + center, one.axes, one.size * radius) for one in billboards]
    cloud = BillboardCloud(source, placed, atlas, radius * float(errors.mean()), radius * float(errors.max()))
    if bound and cloud.max_error > settings["error"]:
        cloud.warnings.append(
            f"{len(placed)} billboards come within {cloud.max_error:.3g}, not {settings['error']:.3g}"
        )
    if atlas.colors[..., 3].max() < 255 * ALPHA_CUTOFF:
        cloud.warnings.append("The billboards are wholly clear: nothing on them is as large as a texel")
    return cloud
