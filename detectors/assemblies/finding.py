"""All the groups of a model."""

from dataclasses import replace

import numpy as np

from ..model import Model
from ..relations import contact
from ..relations.fits import Fits
from . import boxes, cylinders, patterns, pipes
from .groups import Group, transformed
from .parts import Parts


def assembled(model: Model, fits: Fits, is_sided: bool) -> Model:
    """The model with its groups. `is_sided` says that the input told on which side of a surface the material is."""
    if model.options.get("method") == "occupancy":  # which has groups of its own
        return model
    pairs = contact.neighbours(fits)
    parts = Parts(model.primitives, fits, np.vstack([pairs, pairs[:, ::-1]]))
    assemblies = boxes.find(parts, is_sided) + pipes.find(parts)
    assemblies += cylinders.find(parts, {member for group in assemblies for member in group["members"]})
    *middle, size = fits.placement
    groups = _numbered(patterns.find(parts, assemblies), assemblies)
    return replace(model, groups=[transformed(group, np.eye(3), size, np.array(middle)) for group in groups])


def _numbered(repeats: list[Group], assemblies: list[Group]) -> list[Group]:
    """In the order of their largest members, each pattern ahead of the assemblies that it repeats."""
    groups = sorted(repeats + assemblies, key=lambda group: min(group["members"]))
    parents: dict[int, int] = {}
    numbered = []
    for number, group in enumerate(groups):
        numbered.append({"id": number, "kind": group["kind"], "parent": parents.get(group["members"][0]), **group})
        if group["kind"] == "pattern":
            parents.update(dict.fromkeys(group["members"], number))
    return numbered
