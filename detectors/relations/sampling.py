"""The few points of a detection from which its merge tree can be built later."""

import numpy as np

from ..arrays import Floats, Ints
from ..model import MergeTree, Model

_POINTS = 8_000
_FEWEST = 24  # for each primitive, however small


def unbuilt_tree(model: Model, points: Floats, faces: Ints | None) -> MergeTree:
    """The tree that has the model's primitives as its leaves, and no merges yet."""
    if len(model.primitives) < 2:
        return MergeTree(list(model.primitives), model.labels)
    drawn, owners, areas = _from_cloud(model, points) if faces is None else _from_mesh(model, points, faces)
    return MergeTree(list(model.primitives), model.labels, points=drawn, owners=owners, areas=areas)


def _from_cloud(model: Model, points: Floats) -> tuple[Floats, Ints, Floats]:
    supports, labels = np.array([primitive.support for primitive in model.primitives]), model.labels
    stride = max(len(points) // _POINTS, 1)
    rows = np.arange(0, len(points) - stride + 1, stride)
    random = np.random.default_rng(0)
    rows += random.integers(stride, size=len(rows))  # even steps would follow a scanner's grid
    large, owners = np.count_nonzero(supports >= _FEWEST * stride), labels.take(rows)
    rows = rows[(owners >= 0) & (owners < large)]  # primitives come largest first
    if large < len(supports):
        others = np.flatnonzero(labels >= large)
        rows = np.append(rows, others[random.random(len(others)) * supports.take(labels.take(others)) < _FEWEST])
    return points.take(rows, axis=0), labels[rows], supports * model.spacing**2


def _from_mesh(model: Model, points: Floats, faces: Ints) -> tuple[Floats, Ints, Floats]:
    labelled = np.flatnonzero(model.labels >= 0)
    labelled = labelled[np.argsort(model.labels[labelled], kind="stable")]
    first, second, third = (points.take(column, axis=0) for column in faces.take(labelled, axis=0).T)
    second, third = second - first, third - first
    sizes = np.linalg.norm(np.cross(second, third), axis=1) / 2
    areas = np.bincount(model.labels[labelled], sizes, len(model.primitives)).astype(np.float64)
    counts = np.maximum(_POINTS * areas / areas.sum(), _FEWEST).astype(int)
    owners = np.repeat(np.arange(len(areas), dtype=np.int32), counts)
    shares = (np.arange(len(owners)) - (np.cumsum(counts) - counts)[owners] + 0.5) / counts[owners]
    picked = np.searchsorted(np.cumsum(sizes), (np.cumsum(areas) - areas)[owners] + shares * areas[owners])
    picked = picked.clip(max=len(sizes) - 1)
    _, along, across = np.random.default_rng(0).dirichlet((1, 1, 1), len(picked)).T[:, :, None]
    return first[picked] + along * second[picked] + across * third[picked], owners, areas
