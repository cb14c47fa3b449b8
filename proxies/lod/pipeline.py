"""From an asset to its chain of levels."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy.spatial import KDTree

from ...progress import Progress
from ..asset import Asset
from ..simplification import simplify
from .chain import Chain, Level, set_switches


def make_chain(source: Asset, settings: dict[str, Any], progress: Progress) -> Chain:
    count = len(source.triangles)
    levels = []
    for budget in settings["triangles"] or [max(count // share, 1) for share in (1, 2, 4, 16)]:
        progress(0.5, "Simplifying")
        triangles, kept = simplify(source.points, source.triangles, np.zeros(len(source.points), bool), np.inf, budget)
        triangles, kept = triangles[:budget], kept[:budget]
        asset = replace(
            source,
            triangles=triangles,
            material_of=None if source.material_of is None else source.material_of[kept],
            uvs={name: values[kept] for name, values in source.uvs.items()},
            colors={name: values[kept] for name, values in source.colors.items()},
            normals=None if source.normals is None else source.normals[kept],
        )
        gaps = KDTree(source.points[np.unique(triangles)]).query(source.points)[0]
        levels.append(Level(asset, float(gaps.mean()), float(gaps.max())))
    diagonal = float(np.linalg.norm(np.ptp(source.points, axis=0)))
    set_switches(levels, diagonal, settings["pixels"], settings["screen_height"], settings["field_of_view"])
    return Chain(source, levels)
