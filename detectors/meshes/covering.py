"""With a `count`, the faces that a method leaves unassigned are approximated too."""

from dataclasses import replace
from typing import Any

import numpy as np

from ...progress import Progress
from ..approximation.surfaces import approximate_faces
from ..covering import proxies_wanted
from ..detail.levels import surviving
from ..methods.hierarchy import approximate
from ..model import Model
from ..points import by_support
from .finishing import finish
from .mesh import Mesh


def covered(mesh: Mesh, model: Model, options: dict[str, Any], progress: Progress) -> Model:
    chosen, found = np.ones(len(mesh.faces), bool), len(model.primitives)
    chosen[mesh.face_of[model.labels >= 0]] = False
    if not (share := mesh.areas[chosen].sum() / mesh.areas.sum()):
        return model
    count = proxies_wanted(options["count"], found, share)
    cover = finish(mesh, *approximate_faces(approximate, mesh, chosen, count, options, progress), options)
    if not found:
        return cover
    primitives = model.primitives + cover.primitives
    both = by_support(primitives, np.where(cover.labels >= 0, cover.labels + found, model.labels))
    places = np.argsort(np.argsort([-primitive.support for primitive in primitives], kind="stable")).tolist()
    return replace(model, primitives=both.primitives, labels=both.labels, groups=surviving(model.groups, places))
