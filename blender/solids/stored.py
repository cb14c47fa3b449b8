"""The solid that a root keeps, in double precision, for STEP and DXF."""

from dataclasses import replace

import numpy as np
from bpy.types import Object

from ...jobs import parcels
from ...proxies.solids.solid import Solid
from .. import records


def as_text(solid: Solid) -> str:
    """The model's labels and tree are large, and no export needs them."""
    return parcels.as_text(
        replace(solid, model=replace(solid.model, labels=np.empty(0, np.int32), tree=None), sections=[])
    )


def read_solid(root: Object) -> Solid:
    """The solid as it was made. Edits to its objects change none of it."""
    return parcels.from_text(records.value(root, "solid"))
