"""An asset as one welded surface, and the seams across which its look changes."""

from dataclasses import dataclass, replace

import numpy as np

from ...detectors.arrays import Flags, Floats, Ints, Singles
from ...detectors.meshes.topology import twin_edges, weld
from ...errors import PrimitivaError
from ..asset import Asset
from ..simplification.fans import NONE
from .surface import Surface

COLOR_STEP = 0.12  # in any channel: a smaller difference is no edge
_SAME_PLACE = 2e-7  # of the diagonal
_SAME_UV = 1e-4


@dataclass(frozen=True)
class Welded:
    asset: Asset
    surface: Surface
    origins: Ints  # the asset's triangle for each of the surface's
    crossings: dict[str, Ints]  # for each UV set and corner: the triangle across the edge, or NONE at a seam
    centre: Floats
    diagonal: float


def welded(asset: Asset) -> Welded:
    low, high = asset.points.min(axis=0), asset.points.max(axis=0)
    centre, diagonal = (low + high) / 2, float(np.linalg.norm(high - low))
    points = (asset.points - centre) / (diagonal or 1.0)
    triangles = weld(points, _SAME_PLACE)[asset.triangles]
    kept = (triangles != np.roll(triangles, 1, axis=1)).all(axis=1)
    if not kept.any():
        raise PrimitivaError("Cannot make levels of detail: none of the triangles has any area")
    surface = Surface(points, triangles, np.zeros(triangles.size, bool)).only(kept)
    origins = np.flatnonzero(kept).astype(np.int32)
    if asset.material_of is None and asset.weights is None and not asset.uvs and not asset.colors:
        return Welded(asset, surface, origins, {}, centre, diagonal)
    edges = Edges(surface)
    borders = np.zeros(len(edges.twins), bool) if asset.material_of is None else edges.parts(asset.material_of[origins])
    cuts = {name: borders | edges.jumps(uvs[origins], _SAME_UV) for name, uvs in asset.uvs.items()}
    seams = np.any([borders, *cuts.values(), *_soft_seams(asset, origins, edges)], axis=0)
    crossings = {name: np.where(cut, NONE, edges.twins // 3) for name, cut in cuts.items()}
    return Welded(asset, replace(surface, seams=seams), origins, crossings, centre, diagonal)


class Edges:
    """The edge that starts at each corner, and the corners that face its ends from the other side."""

    def __init__(self, surface: Surface) -> None:
        self.twins = twin_edges(surface.triangles, surface.normals)
        self.inner = self.twins != NONE
        self.ends = np.roll(np.arange(len(self.twins)).reshape(-1, 3), -1, axis=1).ravel()
        alike = surface.triangles.ravel() == surface.triangles.ravel()[self.twins]
        self.facing_starts = np.where(alike, self.twins, self.ends[self.twins])
        self.facing_ends = np.where(alike, self.ends[self.twins], self.twins)

    def parts(self, values: np.ndarray, step: float = 0.0) -> Flags:
        """Where the values of triangles differ."""
        values = values.reshape(len(values), -1)
        return self.inner & (np.abs(values.repeat(3, axis=0) - values[self.twins // 3]) > step).any(axis=1)

    def jumps(self, values: Singles, step: float) -> Flags:
        """Where (m, 3, k) values of corners differ."""
        values = values.reshape(len(self.twins), -1)
        steps = np.hstack([values - values[self.facing_starts], values[self.ends] - values[self.facing_ends]])
        return self.inner & (np.abs(steps) > step).any(axis=1)


def _soft_seams(asset: Asset, origins: Ints, edges: Edges) -> list[Flags]:
    """Where a colour changes fast, and where one bone takes over from another, so that joints keep their loops."""
    seams = [edges.parts(colors[origins].mean(axis=1), COLOR_STEP) for colors in asset.colors.values()]
    if asset.joints is not None and asset.weights is not None:
        leaders = np.take_along_axis(asset.joints, asset.weights.argmax(axis=1)[:, None], axis=1)[:, 0]
        seams.append(edges.parts(np.median(leaders[asset.triangles[origins]], axis=1)))
    return seams
