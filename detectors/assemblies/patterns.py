"""Patterns: copies of one part, evenly spaced. A part is a curved primitive, a capped cylinder or a box."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Floats
from ..relations.fits import FORM, RADIUS
from ..shapes.shape import CONE, CYLINDER, SPHERE, TORUS
from . import layouts
from .groups import Group, bounded
from .layouts import Layout
from .parts import Parts, crosses, dots, frame_of, norms

_SAME_SIZE = 0.03
_SAME_LENGTH = 0.5  # a scanner sees more of one hole's depth than of another's
_SAME_DIRECTION = math.sin(math.radians(6))
_SHORTEST_ARC = math.radians(100)  # the rounded corners of a plate are no parts of their own
_SIGMAS = 4.0
_NO_AXIS = np.zeros(3)


class _Copy(NamedTuple):
    kind: int | str
    sizes: tuple[float, ...]
    size_error: float
    center: Floats
    axis: Floats  # zero where it has none
    length: float  # along the axis, where its ends are only as far as it was seen
    place_error: float
    members: list[int]


def find(parts: Parts, assemblies: list[Group]) -> list[Group]:
    patterns = []
    for copies in _alike(_copies(parts, assemblies)):
        found = [pattern for row in _level(copies) for pattern in _patterns(parts, row, is_level=True)]
        taken = {member for pattern in found for member in pattern["members"]}
        patterns += [*found, *_patterns(parts, [one for one in copies if one.members[0] not in taken], is_level=False)]
    return patterns


def _copies(parts: Parts, assemblies: list[Group]) -> list[_Copy]:
    fits, copies = parts.fits, []
    for box in (group for group in assemblies if "sides" in group):
        sizes, gap = tuple(sorted(box["size"].tolist())), fits.gaps[box["members"]].mean()
        copies.append(_Copy(box["kind"], sizes, gap, box["center"], _NO_AXIS, 0.0, gap / 8, box["members"]))
    whole = {group["members"][0]: group["members"] for group in assemblies if group["kind"] == "capped_cylinder"}
    taken = {member for group in assemblies for member in group["members"]} - whole.keys()
    curved = fits.of_kinds(CYLINDER, CONE, SPHERE, TORUS)
    curved = curved[parts.spans[curved, 0] > _SHORTEST_ARC]
    errors, shapes = _SIGMAS * fits.doubts + fits.scatters, fits.shapes
    figures = np.array([shapes[:, RADIUS], shapes[:, FORM], parts.spans[:, 1], errors, fits.gaps])[:, curved].tolist()
    for k, kind, radius, form, length, error, gap in zip(
        curved.tolist(), fits.kinds[curved].tolist(), *figures, strict=True
    ):
        if k not in taken:
            # A cone's radius is that at the middle of what was seen of it.
            sizes, size_error = (
                ((radius, form * radius), error + form * gap) if kind == CONE else ((radius, form), error)
            )
            axis, reach = _NO_AXIS if kind == SPHERE else parts.axes[k], length * (kind in (CYLINDER, CONE))
            copies.append(_Copy(kind, sizes, size_error, parts.origins[k], axis, reach, error, whole.get(k, [k])))
    return copies


def _alike(copies: list[_Copy]) -> list[list[_Copy]]:
    """Classes of one kind and size. In order of size, only the latest few can suit a copy."""
    classes: list[list[_Copy]] = []
    for copy in sorted(copies, key=lambda copy: (str(copy.kind), copy.sizes)):
        own = next((known for known in classes[:-9:-1] if _is_same_size(copy, known[len(known) // 2])), None)
        if own:
            own.append(copy)
        else:
            classes.append([copy])
    return [own for own in classes if len(own) > 2]


def _is_same_size(a: _Copy, b: _Copy) -> bool:
    error, sizes = max(a.size_error, b.size_error), zip(a.sizes, b.sizes, strict=False)
    is_same = all(abs(mine - other) <= min(error + _SAME_SIZE * mine, 0.15 * mine) for mine, other in sizes)
    return a.kind == b.kind and is_same


def _level(copies: list[_Copy]) -> Iterator[list[_Copy]]:
    """Those that stand side by side, like the holes of one plate."""
    axes, centers = np.array([one.axis for one in copies]), np.array([one.center for one in copies])
    lengths = np.array([one.length for one in copies])
    left = np.flatnonzero(lengths)
    while len(left) > 2:
        first = left[lengths[left].argmax()]
        is_beside = np.abs((centers[left] - centers[first]) @ axes[first]) < lengths[first] / 2
        is_beside &= norms(crosses(axes[left], axes[first])) < _SAME_DIRECTION
        if is_beside.sum() > 2:
            yield [copies[k] for k in left[is_beside].tolist()]
        left = left[~is_beside]


def _patterns(parts: Parts, copies: list[_Copy], is_level: bool) -> Iterator[Group]:
    if len(copies) < 3:
        return
    centers, axes = np.array([one.center for one in copies]), np.array([one.axis for one in copies])
    error = 2 * sorted(one.place_error for one in copies)[len(copies) // 2]
    if is_level:
        axis = np.sign(axes @ axes[0]) @ axes
        centers -= np.outer((centers - centers.mean(axis=0)) @ axis, axis / (axis @ axis))
    elif copies[0].length:
        error += parts.fits.gaps[copies[0].members[0]]
    for layout in layouts.find(centers, error):
        chosen = [copies[k] for k in layout.points]
        frame, figures = _measured(layout, centers[layout.points], parts.fits.frames[chosen[0].members[0]])
        lengths = [one.length for one in chosen]
        is_even = is_level or min(lengths) >= _SAME_LENGTH * max(lengths)
        if is_even and _are_turned_alike(axes[layout.points], centers[layout.points], frame, figures):
            members = [member for one in chosen for member in one.members]
            pattern: Group = {"kind": "pattern", "members": members, "layout": layout.kind, "counts": layout.counts}
            if chosen[0].kind in (CYLINDER, SPHERE):
                pattern["radius"] = sum(one.sizes[0] for one in chosen) / len(chosen)
            yield pattern | _bounds(parts.places[members].reshape(-1, 3), frame, figures) | figures


def _measured(layout: Layout, centers: Floats, own_frame: Floats) -> tuple[Floats, dict[str, Any]]:
    """A frame whose x runs along the first row, or to the first copy of a circle; and the layout's dimensions."""
    if layout.kind == "circular":
        middle = centers.mean(axis=0)
        normal = crosses(centers - middle, np.roll(centers, -1, axis=0) - middle).sum(axis=0)
        flat = frame_of(normal / norms(normal), centers[1] - centers[0])[:2]
        local = (centers - middle) @ flat.T
        center = middle + np.linalg.solve(2 * local.T @ local, local.T @ dots(local, local)) @ flat
        frame = frame_of(normal / norms(normal), centers[0] - center)
        return frame, {"center": center, "circle_radius": norms(centers - center).mean()}
    grid = centers.reshape(-1, layout.counts[0], 3)
    spans = [(grid[:, -1] - grid[:, 0]).mean(axis=0), (grid[-1] - grid[0]).mean(axis=0)][: len(layout.counts)]
    x = spans[0] / norms(spans[0])
    z = crosses(*spans) if layout.kind == "grid" else own_frame[2 if abs(own_frame[2] @ x) < 0.9 else 0]
    z = z - (z @ x) * x
    spacing = [norms(span) / (count - 1) for span, count in zip(spans, layout.counts, strict=True)]
    return frame_of(z / norms(z), x), {"spacing": spacing}


def _are_turned_alike(axes: Floats, centers: Floats, frame: Floats, figures: dict[str, Any]) -> bool:
    """Copies in a row are parallel, and those on a circle turn with it."""
    if "circle_radius" in figures:
        spokes = (centers - figures["center"]) / figures["circle_radius"]
        axes = np.column_stack([dots(axes, spokes), dots(axes, crosses(frame[2], spokes)), axes @ frame[2]])
    return bool(norms(crosses(axes, axes[0])).max() < 2 * _SAME_DIRECTION)


def _bounds(points: Floats, frame: Floats, figures: dict[str, Any]) -> dict[str, Floats]:
    """A circle's bounds are centred on it, though copies may be missing."""
    return bounded(np.vstack([points, 2 * figures["center"] - points]) if "center" in figures else points, frame)
