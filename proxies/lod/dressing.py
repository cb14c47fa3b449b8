"""Give a bare level the look of its source.

Each triangle looks at the source under several of its points. It takes the material and the UV island that most of
them show, and the colours and normals that fit them best.
"""

from dataclasses import replace

import numpy as np

from ...detectors.arrays import Flags, Floats, Ints, Singles
from ...detectors.meshes.topology import connected
from ...detectors.vectors import TINY
from ..asset import Asset
from .islands import islands, land
from .nearest import Matches, match
from .surface import Surface
from .welding import COLOR_STEP, Edges, Welded

_FEW = (np.array([[1, 1, 1], [3, 0, 0], [0, 3, 0], [0, 0, 3]]) + 1) / 6  # barycentric, the centre first
_MANY = np.vstack([_FEW, (1 + np.array([[7, 0, 0], [0, 7, 0], [0, 0, 7]])) / 10, (4.5 - 3.5 * np.eye(3)) / 10])
_BIAS = 8  # times the mean error, a surface that faces the other way counts as farther
_LIFT = 2  # times the mean error
_SMOOTH = 0.6  # normals that differ by less in each coordinate are joined
_FLAT = 0.9999  # as a cosine


def beneath(source: Surface, points: Floats, normals: Floats, mean_error: float) -> Matches:
    """What points of a level should show. They look from a little outside, so that the outermost layer wins."""
    return match(source.tree, points + _LIFT * mean_error * normals, normals, (_BIAS * mean_error + 1e-6) ** 2)


class _View:
    """What lies under the nodes of each triangle."""

    def __init__(self, source: Welded, level: Surface, mean_error: float) -> None:
        self.source, self.level = source, level
        self.nodes = _MANY if len(source.surface) > 4 * len(level) else _FEW
        points, normals = self.nodes @ level.points[level.triangles], level.normals.repeat(len(self.nodes), axis=0)
        found = beneath(source.surface, points.reshape(-1, 3), normals, mean_error)
        self.triangles = found.triangles.reshape(len(level), -1)
        self.origins, self.shares = source.origins[self.triangles], found.shares.reshape(len(level), -1, 1, 3)
        self.facing = np.einsum("ijk,ik->ij", source.surface.normals[self.triangles], level.normals)
        self.voters = self.facing >= np.minimum(0.5, self.facing.max(axis=1, keepdims=True))
        self.rows = np.arange(len(level))

    def vote(self, labels: Ints) -> Ints:
        """For each triangle, the first node that shows its commonest label."""
        support = ((labels[:, :, None] == labels[:, None]) & self.voters[:, None]).sum(axis=2)
        return (support * self.voters).argmax(axis=1)

    def fit(self, values: Singles) -> Floats:
        """(m, 3, k) values for the corners, which interpolate to those of the source as nearly as they can."""
        seen = (self.shares @ values[self.origins])[:, :, 0]
        mean = (seen * self.voters[..., None]).sum(axis=1) / self.voters.sum(axis=1)[:, None]
        return np.linalg.pinv(self.nodes) @ np.where(self.voters[..., None], seen, mean[:, None])


def dressed(source: Welded, level: Surface, mean_error: float) -> Asset:
    asset = source.asset
    made = replace(asset, points=level.points * source.diagonal + source.centre, triangles=level.triangles)
    if all(one is None for one in (asset.material_of, asset.normals, asset.weights)) and not asset.uvs | asset.colors:
        return made
    view, edges = _View(source, level, mean_error), Edges(level)
    if asset.material_of is not None:
        materials = asset.material_of[view.origins]
        made.material_of = materials[view.rows, view.vote(materials)]
        view.voters &= materials == made.material_of[:, None]
    made.uvs = {name: _uvs(view, name) for name in asset.uvs}
    made.colors = {name: _colors(view, edges, colors) for name, colors in asset.colors.items()}
    if asset.normals is not None:
        made.normals = _normals(view, edges, asset.normals)
    if asset.joints is not None and asset.weights is not None:
        made.joints, made.weights = _skin(view, asset.joints, asset.weights)
    return made


def _uvs(view: _View, name: str) -> Singles:
    """All three corners come from one island, so no triangle smears the texture that lies between two."""
    source, crossings = view.source, view.source.crossings[name]
    starts = view.triangles[view.rows, view.vote(islands(crossings)[view.triangles])]
    triangles, shares = land(source.surface, crossings, view.level, starts)
    uvs = np.einsum("ij,ijk->ik", shares, source.asset.uvs[name][source.origins[triangles]])
    return uvs.reshape(-1, 3, 2).astype(np.float32)


def _joined(values: Floats, edges: Edges, step: float, joinable: Flags) -> Floats:
    """Corners of neighbouring triangles that nearly agree get their mean."""
    values = values.reshape(len(joinable) * 3, -1)
    near = edges.inner & (np.abs(values - values[edges.facing_starts]).max(axis=1) < step)
    corners = np.flatnonzero(near & joinable.repeat(3) & joinable[edges.twins // 3])
    groups = connected(len(values), corners, edges.facing_starts[corners])
    sums = np.column_stack([np.bincount(groups, channel) for channel in values.T])
    return (sums[groups] / np.bincount(groups)[groups, None]).reshape(len(joinable), 3, -1)


def _colors(view: _View, edges: Edges, colors: Singles) -> Singles:
    fitted = np.clip(view.fit(colors), colors.min(axis=(0, 1)), colors.max(axis=(0, 1)))
    return _joined(fitted, edges, COLOR_STEP, np.ones(len(fitted), bool)).astype(np.float32)


def _unit(vectors: Floats) -> Floats:
    return vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + TINY)


def _normals(view: _View, edges: Edges, normals: Singles) -> Singles:
    """A triangle over what is shaded flat stays flat, whatever bevels have gone from around it."""
    leaning = np.einsum("ijkl,ijl->ijk", normals[view.origins], view.source.surface.normals[view.triangles])
    flat = ((leaning.min(axis=2) > _FLAT) & view.voters).sum(axis=1) * 2 > view.voters.sum(axis=1)
    fitted = np.where(flat[:, None, None], view.level.normals[:, None], _unit(view.fit(normals)))
    return _unit(_joined(fitted, edges, _SMOOTH, ~flat)).astype(np.float32)


def _skin(view: _View, joints: Ints, weights: Singles) -> tuple[Ints, Singles]:
    """The weights of the nearest point that is connected to what is under the vertex's largest triangle."""
    source, level = view.source, view.level
    starts = view.triangles[view.rows, view.voters.argmax(axis=1)]
    triangles, shares = land(source.surface, Edges(source.surface).twins // 3, level, starts)
    order = np.argsort(-level.areas.repeat(3), kind="stable")
    corners = order[np.unique(level.triangles.ravel()[order], return_index=True)[1]]
    vertices = source.asset.triangles[source.origins[triangles[corners]]]
    bones = joints[vertices].reshape(len(corners), -1)
    parts = (weights[vertices] * shares[corners, :, None]).reshape(bones.shape)
    same = bones[:, :, None] == bones[:, None]
    totals = (same * parts[:, None]).sum(axis=2) * ~np.tril(same, -1).any(axis=2)
    strongest = np.argsort(-totals, axis=1, kind="stable")[:, : joints.shape[1]]
    kept = np.take_along_axis(totals, strongest, axis=1)
    kept *= (totals.sum(axis=1) / (kept.sum(axis=1) + TINY))[:, None]
    return np.take_along_axis(bones, strongest, axis=1), kept.astype(np.float32)
