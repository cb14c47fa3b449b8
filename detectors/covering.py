"""With a `count`, what a method leaves unassigned is approximated too, so that any surface gets its primitives."""

import math
from typing import Any

import numpy as np

from ..progress import Progress
from .approximation.surfaces import approximate_cells, approximate_faces, on_surfaces
from .arrays import Ints
from .flooding import FREE
from .limits import Limits, conform
from .meshes.mesh import Mesh
from .methods.hierarchy import approximate
from .regions import Segmentation
from .shapes.shape import Shape

_CRUMBS = 0.01  # of a cloud: so much is left along the edges of any scan


def cover_cells(segmentation: Segmentation, options: dict[str, Any], progress: Progress) -> None:
    conform(segmentation, Limits.of(options, segmentation.size))
    cloud = segmentation.cloud
    sizes = np.diff(cloud.start)
    free = np.bincount(cloud.cell_of[segmentation.claims.owner == FREE], minlength=len(sizes))
    chosen = (2 * free > sizes) & on_surfaces(segmentation)
    if (share := sizes[chosen].sum() / sizes.sum()) > _CRUMBS:
        count = _wanted(options["count"], len(segmentation.regions), share)
        approximate_cells(approximate, segmentation, chosen, count, options, progress)


def cover_faces(
    mesh: Mesh, labels: Ints, shapes: list[Shape], options: dict[str, Any], progress: Progress
) -> tuple[Ints, list[Shape]]:
    limits = Limits.of(options, mesh.placement.size)
    allowed = np.array([*map(limits.allow, shapes), False])
    chosen = ~allowed[labels]
    if not (share := mesh.areas[chosen].sum() / mesh.areas.sum()):
        return labels, shapes
    count = _wanted(options["count"], len(np.unique(labels[~chosen])), share)
    added, more = approximate_faces(approximate, mesh, chosen, count, options, progress)
    return np.where(chosen, added + len(shapes), labels), shapes + more


def _wanted(count: int, found: int, share: float) -> int:
    """Enough to make up the count, and no fewer than the uncovered share of it. The merge tree removes any excess."""
    return max(count - found, math.ceil(share * count))
