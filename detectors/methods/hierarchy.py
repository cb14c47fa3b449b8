"""Hierarchical fitting (Attene 2006, 2010): every element starts as a cluster, and the cheapest merge comes next.

While clusters are small, a plane fits them as well as anything, and is priced from moments alone.
"""

from itertools import islice
from typing import Any

import numpy as np

from ...progress import Progress
from ..approximation.clusters import Clusters, cheapest_merges, merges_within_noise
from ..approximation.elements import Elements
from ..approximation.flats import merge_flats, planes_of
from ..approximation.surfaces import approximate_cells, approximate_faces
from ..arrays import Ints
from ..limits import Limits
from ..meshes.mesh import Mesh
from ..regions import Segmentation
from ..shapes.shape import Shape, shape_in

_FLATS_TO_A_PRIMITIVE, _FEWEST_FLATS = 3, 400  # with a count, planes alone merge down to so many clusters


def propose(segmentation: Segmentation, order: Ints, options: dict[str, Any], progress: Progress) -> None:
    approximate_cells(approximate, segmentation, np.ones(len(order), bool), options["count"] or 0, options, progress)


def propose_faces(mesh: Mesh, options: dict[str, Any], progress: Progress) -> tuple[Ints, list[Shape]]:
    return approximate_faces(
        approximate, mesh, np.ones(len(mesh.faces), bool), options["count"] or 0, options, progress
    )


def approximate(elements: Elements, count: int, limits: Limits, progress: Progress) -> tuple[Ints, list[Shape]]:
    labels = merge_flats(
        elements, max(_FLATS_TO_A_PRIMITIVE * count, _FEWEST_FLATS) if count else len(elements.weights)
    )
    flats = int(labels.max()) + 1
    planes = planes_of(elements, labels, flats)
    clusters = Clusters(elements, labels, [shape_in(planes, label) for label in range(flats)], limits)
    for _ in merges_within_noise(clusters):
        progress(1 - len(clusters) / flats, "Merging")
    if count:
        for _ in islice(cheapest_merges(clusters), max(len(clusters) - count, 0)):
            progress(1 - len(clusters) / flats, "Merging")
    for label, cluster in clusters.items():
        if not limits.allow(cluster.shape):  # it has never merged, and planes are not wanted
            cluster.shape = clusters.fit(label)
    return clusters.result()
