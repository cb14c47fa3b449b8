"""A mesh with all that makes it look as it does. Needs numpy only."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from ..detectors.arrays import Floats, Ints

Singles = NDArray[np.float32]


@dataclass
class Texture:
    pixels: NDArray[np.uint8]  # (height, width, 4); row 0 is at v = 0, and it repeats beyond the unit square
    uv_set: str  # a key of `Asset.uvs`


@dataclass
class Material:
    """What baking needs of a material. Blender objects and exports use the source's own, which they find by name."""

    name: str
    color: list[float] = field(default_factory=lambda: [0.8, 0.8, 0.8, 1.0])  # linear RGBA, times the texture's
    texture: Texture | None = None  # sRGB colour, and alpha
    normal_map: Texture | None = None  # in tangent space, with green along v
    color_set: str | None = None  # a key of `Asset.colors`, which multiplies the colour too
    alpha_cutoff: float | None = None  # None if it is opaque


@dataclass
class Asset:
    """All objects and instances as one mesh, in the input's world space. Its shells may be open, split or crossing."""

    points: Floats  # (n, 3)
    triangles: Ints  # (m, 3), anticlockwise from outside
    material_of: Ints | None = None  # (m,): index into `materials`
    materials: list[Material] = field(default_factory=list)
    uvs: dict[str, Singles] = field(default_factory=dict)  # (m, 3, 2) each
    colors: dict[str, Singles] = field(default_factory=dict)  # (m, 3, 4) each, linear
    normals: Singles | None = None  # (m, 3, 3), for shading; None if it is shaded flat
    bones: list[str] = field(default_factory=list)
    joints: Ints | None = None  # (n, k): index into `bones`
    weights: Singles | None = None  # (n, k)
    name: str = "Asset"
    pivot: Floats = field(default_factory=lambda: np.eye(4))  # the frame that all that is made from it shares
    units: float | None = None  # metres in one unit
    up: str | None = None  # one of `options.AXES`
