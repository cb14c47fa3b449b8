"""Skin weights for any skeleton, by letting each bone's heat spread over the surface (Baran and Popović 2007).

Heat passes between shells where they touch, but never from one limb to another.
"""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu
from scipy.spatial import KDTree

from ...detectors.arrays import Flags, Floats, Ints, Singles
from ...errors import PrimitivaError
from ..asset import Asset
from .bones import NO_PARENT, Skeleton
from .hide import Hide, hide_of
from .sight import claims

MOST_INFLUENCES = 4

_FAINT = 0.02  # a weight that is taken for none
_SIGHTED = 0.15  # of a shell's area: if less sees a bone, the shell is worn or carried, and follows what it touches
_RIGID = 0.8  # of a shell's area
_STIFF = 1e4  # times the heat, so that a rigid shell takes none from its neighbours
_TOUCH = 0.015  # of the diagonal
_NEIGHBOURS = 12
_ROWS_AT_ONCE = 50_000


def skin_weights(asset: Asset, skeleton: Skeleton) -> tuple[Ints, Singles]:
    """For each point, (n, 4) bones and their weights, largest first, which sum to one."""
    bones = np.arange(len(skeleton.names)) if skeleton.deforms is None else np.flatnonzero(skeleton.deforms)
    if not len(bones):
        raise PrimitivaError("The armature has no bone that deforms")
    low, diagonal = asset.points.min(axis=0), np.linalg.norm(np.ptp(asset.points, axis=0))
    hide = hide_of((asset.points - low) / diagonal, asset.triangles)
    shares, distances, sees = claims(
        hide, *((ends[bones] - low) / diagonal for ends in (skeleton.heads, skeleton.tails))
    )
    lineage = skeleton.lineage()[np.ix_(bones, bones)]
    spread = _spread(hide, shares, distances, sees, lineage | lineage.T)
    joints, weights = strongest(hide, sparse.csr_array(_without_leaks(spread, lineage)))
    return bones[joints].astype(np.int32), weights.astype(np.float32)


def strongest(hide: Hide, spread: sparse.csr_array) -> tuple[Ints, Floats]:
    """For each of the source's points, four of the columns that are given at the hide's points, and their weights."""
    parts = [
        _strongest((hide.to_source[start : start + _ROWS_AT_ONCE] @ spread).toarray())
        for start in range(0, hide.to_source.shape[0], _ROWS_AT_ONCE)
    ]
    joints, weights = (np.concatenate(arrays) for arrays in zip(*parts, strict=True))
    return joints, weights


def _spread(hide: Hide, shares: Floats, distances: Floats, sees: Flags, in_line: Flags) -> Floats:
    """(n, b) weights, at which the heat from the bones and that from the neighbours balance."""
    seen = np.bincount(hide.shells, hide.areas * sees) / np.bincount(hide.shells, hide.areas)
    if seen.max() < _SIGHTED:  # a sheet, or bones beside the mesh: the nearest will have to do
        sees, seen = np.ones_like(sees), np.ones_like(seen)
    is_body = (seen >= _SIGHTED)[hide.shells]
    heat = hide.areas / distances.clip(1e-4) ** 2  # so that weights blend over about the thickness of the limb
    links = hide.conductances
    if hide.shells.any():
        links = links + _seams(hide, is_body, heat, shares.argmax(axis=1), in_line) + _holds(hide, is_body)
    rigid = _rigid_bones(hide, shares)
    is_rigid = is_body & (rigid >= 0)
    shares[is_rigid] = np.eye(shares.shape[1])[rigid[is_rigid]]
    heat *= np.where(is_rigid, _STIFF, sees & is_body)
    system = sparse.csc_array(sparse.diags_array(links.sum(axis=1) + heat) - links)
    solver = splu(system, permc_spec="MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True})
    return solver.solve(heat[:, None] * shares).clip(0)  # obtuse triangles can undershoot


def _rigid_bones(hide: Hide, shares: Floats) -> Ints:
    """For each point, the bone that has nearly all of its shell, as the head has a helmet; or -1.

    The largest shell is the skin, and bends.
    """
    owned = sparse.csr_array((hide.areas, (hide.shells, np.arange(len(shares))))) @ shares
    is_rigid = owned.max(axis=1) > _RIGID * owned.sum(axis=1)
    is_rigid[owned.sum(axis=1).argmax()] = False
    return np.where(is_rigid, owned.argmax(axis=1), -1)[hide.shells]


def _seams(hide: Hide, is_body: Flags, heat: Floats, owners: Ints, in_line: Flags) -> sparse.csr_array:
    """Links between the shells of the body, as from a sleeve to a glove."""
    body = np.flatnonzero(is_body)
    found = KDTree(hide.points[body]).query(hide.points[body], _NEIGHBOURS, distance_upper_bound=_TOUCH)[1]
    rows, columns = np.nonzero(found < len(body))
    one, other = body[rows], body[found[rows, columns]]
    joined = (hide.shells[one] != hide.shells[other]) & in_line[owners[one], owners[other]]
    one, other = one[joined], other[joined]
    halves = sparse.csr_array((np.minimum(heat[one], heat[other]), (one, other)), hide.conductances.shape)
    return halves + halves.T


def _holds(hide: Hide, is_body: Flags) -> sparse.csr_array:
    """Links by which the other shells follow the body where they come nearest to it. The body does not feel them."""
    body, worn = np.flatnonzero(is_body), np.flatnonzero(~is_body)
    gaps, nearest = KDTree(hide.points[body]).query(hide.points[worn])
    least = np.full(hide.shells.max() + 1, np.inf)
    np.minimum.at(least, hide.shells[worn], gaps)
    held = gaps <= least[hide.shells[worn]] + _TOUCH
    strengths = hide.areas[worn[held]] / (2 * _TOUCH) ** 2
    return sparse.csr_array((strengths.clip(1e-6), (worn[held], body[nearest[held]])), hide.conductances.shape)


def _without_leaks(weights: Floats, lineage: Flags) -> Floats:
    """Where two branches both pull, as the legs do at the crotch, what they have in common goes to their parent."""
    depths = lineage.sum(axis=1)
    parents = np.where(depths > 1, (lineage * depths * ~np.eye(len(depths), dtype=bool)).argmax(axis=1), NO_PARENT)
    for parent in np.argsort(-depths, kind="stable"):
        branches = lineage[:, parents == parent].astype(np.float64)
        if branches.shape[1] > 1:
            pulls = weights @ branches
            yielded = np.minimum(pulls, np.partition(pulls, -2, axis=1)[:, -2:-1])
            weights *= 1 - (yielded / pulls.clip(1e-12)) @ branches.T
            weights[:, parent] += yielded.sum(axis=1)
    return np.where(weights > 1e-3, weights, 0)


def _strongest(weights: Floats) -> tuple[Ints, Floats]:
    """Each is lowered by the largest that is left out, so that no step shows where one bone displaces another."""
    padded = np.pad(weights, ((0, 0), (0, MOST_INFLUENCES)))
    order = np.argsort(-padded, axis=1, kind="stable")[:, : MOST_INFLUENCES + 1]
    ranked = np.take_along_axis(padded, order, axis=1)
    kept = (ranked[:, :-1] - ranked[:, -1:].clip(_FAINT)).clip(0)
    kept[:, 0] = kept[:, 0].clip(1e-9)
    return np.where(kept > 0, order[:, :-1], order[:, :1]).astype(np.int32), kept / kept.sum(axis=1, keepdims=True)
