"""What all groups have in common. Needs numpy only."""

from typing import Any

import numpy as np

from ..arrays import Floats

Group = dict[str, Any]

POINTS = ("center", "path")
DIRECTIONS = ("axes",)
LENGTHS = ("size", "radius", "bend_radii", "circle_radius", "spacing")
SIDES = ("-x", "+x", "-y", "+y", "-z", "+z")  # of a box


def bounded(points: Floats, axes: Floats) -> Group:
    """The bounds of (m, 3) points along the rows of `axes`."""
    local = axes @ points.T
    low, high = local.min(axis=1), local.max(axis=1)
    return {"center": (low + high) / 2 @ axes, "axes": axes, "size": high - low}


def transformed(group: Group, turn: Floats, scale: float, shift: Floats) -> Group:
    """The group after a rotation, a scaling and a shift, in plain numbers and lists."""
    changed = {key: np.dot(group[key], turn.T) * scale + shift for key in POINTS if key in group}
    changed |= {key: np.dot(group[key], turn.T) for key in DIRECTIONS if key in group}
    changed |= {key: np.multiply(group[key], scale) for key in LENGTHS if key in group}
    return group | {key: value.tolist() for key, value in changed.items()}


def without_lost_parents(groups: list[Group]) -> list[Group]:
    ids = {group.get("id") for group in groups}
    return [group if group.get("parent") in ids | {None} else group | {"parent": None} for group in groups]
