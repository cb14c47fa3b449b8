"""The colours of primitives and of their points."""

import colorsys
from typing import Any

import bpy
import numpy as np
from bpy.types import Material
from numpy.typing import ArrayLike, NDArray

from . import records

_COUNT = 20
_GOLDEN_TURN = 0.381966  # a step in hue that keeps the first few colours, the largest primitives', far apart
_TONES = ((0.62, 0.95), (0.80, 0.78), (0.42, 0.98))  # saturation and value
_UNASSIGNED = (0.55, 0.55, 0.55)

COLORS = np.array(
    [*(colorsys.hsv_to_rgb((0.58 - i * _GOLDEN_TURN) % 1, *_TONES[i // 5 % 3]) for i in range(_COUNT)), _UNASSIGNED],
    np.float32,
)
"""sRGB rows. The last is for what belongs to no primitive."""


def color_index(ids: ArrayLike) -> NDArray[np.int32]:
    """The row of `COLORS` for each primitive's id, or for -1."""
    ids = np.asarray(ids, np.int32)
    return np.where(ids < 0, np.int32(_COUNT), ids % np.int32(_COUNT))


def material(index: int) -> Material:
    """The file's material for a row of `COLORS`."""
    if existing := records.find(bpy.data.materials, "material", str(index)):
        return existing
    made: Any = bpy.data.materials.new(f"Primitiva {index + 1:02}" if index < _COUNT else "Primitiva Unassigned")
    made.diffuse_color = (*_linear(COLORS[index]), 1.0)
    made.roughness = 0.8
    if made.node_tree is None:
        made.use_nodes = True
    shader = next(node for node in made.node_tree.nodes if node.type == "BSDF_PRINCIPLED")
    shader.inputs["Base Color"].default_value = made.diffuse_color
    shader.inputs["Roughness"].default_value = made.roughness
    records.mark(made, "material", key=str(index))
    return made


def _linear(srgb: NDArray[np.float32]) -> list[float]:
    return np.where(srgb <= 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4).tolist()
