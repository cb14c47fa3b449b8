"""From an asset to its chain of levels."""

from typing import Any

from ...progress import Progress, part_of
from ..asset import Asset
from ..billboards.pipeline import make_cloud
from .chain import Chain, Level, set_switches
from .dressing import dressed
from .measuring import errors
from .reducing import to_budget, to_error
from .texturing import baked
from .welding import welded

_SHARES = (1, 2, 5, 16)  # the default levels have the source's triangles, divided by these
_FEWEST = 12  # triangles: no default level has fewer than a box


def make_chain(asset: Asset, settings: dict[str, Any], progress: Progress) -> Chain:
    """Each level is made from the one before it, and is fitted to the source and measured against it."""
    progress(0, "Welding")
    source, count = welded(asset), len(asset.triangles)
    budgets = settings["triangles"] or [count // share for share in _SHARES if share == 1 or count >= share * _FEWEST]
    goals = sorted(settings["errors"]) if settings["errors"] else sorted(budgets, reverse=True)
    surface, levels = source.surface, []
    for index, goal in enumerate(goals):
        report = part_of(progress, index / len(goals), (index + 1) / len(goals))
        if settings["errors"]:
            surface = to_error(source.surface, surface, goal / source.diagonal, report)
        elif goal < count:
            surface = to_budget(source.surface, surface, goal, report)
        if surface is source.surface and (settings["errors"] or goal >= count):
            levels.append(Level(asset, 0.0, 0.0))
            continue
        report(1, "Measuring")
        mean, largest = errors(source.surface, surface)
        made = dressed(source, surface, mean)
        if settings["bake"]:
            report(1, "Baking")
            made = baked(source, surface, made, mean, settings["resolution"], f"{asset.name}_LOD{index}")
        levels.append(Level(made, mean * source.diagonal, largest * source.diagonal, baked=settings["bake"]))
    if settings["billboards"]:
        wanted = {"count": settings["billboards"], "error": None, "resolution": settings["resolution"]}
        cloud = make_cloud(asset, wanted, part_of(progress, 1, 1))
        levels.append(Level(cloud.asset, cloud.mean_error, cloud.max_error, baked=True))
    set_switches(levels, source.diagonal, settings["pixels"], settings["screen_height"], settings["field_of_view"])
    return Chain(asset, levels)
