"""Measures how an example in a pose and the scan around it agree."""

from typing import NamedTuple

import numpy as np

from ...arrays import Flags, Floats, Ints
from ...compiled import formula, lean_kernel
from ...outlooks import axes_about
from ...vectors import combine, dot, row
from .heaps import Heap
from .placing import Placements
from .poses import TOLERANCE, Pose, beyond, gather, likeness, nearest_of_example, placed, pose_of, stretched
from .shells import Shell, nearest_to
from .training import VIEWS, Example

_HEADINGS, _SLOPES = (one.ravel() for one in np.meshgrid(np.radians(np.arange(0, 360, 45)), np.radians([0, 35])))
_OUTLOOKS = np.column_stack([np.cos(_HEADINGS), np.sin(_HEADINGS), np.tan(_SLOPES)]) * np.cos(_SLOPES)[:, None]
_PIXEL = 1.3  # in cells
_SKIN, _RIM = 0.04, 0.16  # metres outside the bounds: what still counts as inside, and as next to them
_LINKS = 14  # of a sample in the middle of a board
_PROBES, _SAMPLES = 160, 400  # of the example, and of the scan


class Evidence(NamedTuple):
    """By placement. All but the first are shares."""

    explained: Floats  # samples of the scan, each by its likeness
    fit: Floats  # the mean likeness of the samples in the bounds
    loose: Floats  # the same at twice the tolerance
    strays: Floats  # of those, the ones that are like nothing of the example
    rim: Floats  # samples just outside the bounds, of those and the explained
    overhead: Floats  # the part of that which is higher than the bounds
    spill: Floats  # what the flat parts that it explains have outside the bounds
    stolen: Floats  # of all that it would explain, what another object has
    intruded: Floats  # of the samples in the bounds, what other objects have
    flat: Floats  # of the explained, the largest flat part's
    relief: Floats  # of the explained, what lies on a wall, a floor or a ceiling
    level: Floats  # of the explained, what faces up
    smooth: Floats  # the mean flatness of the explained
    dense: Floats  # their mean number of neighbours, for that on a board with a sample in each voxel
    found: Floats  # of the example's samples
    seen: Floats  # of those that should show from the side that suits it best
    shaded: Floats  # of the example, what other surfaces hide from that side
    crown: Floats  # of the example's highest third


class Shadows(NamedTuple):
    """A heap's depth maps from all the sides on which a scanner may have stood."""

    axes: Floats  # (k, 3, 3), with the last row towards the eye, in pixels for a metre
    corners: Floats
    heights: Floats  # (k, columns, rows)


class _Parts(NamedTuple):
    of_samples: Ints  # 0 for a sample in no flat part
    areas: Floats  # in samples that are not taken
    starts: Ints  # of each sample's links
    is_relief: Flags


def shadows_of(shell: Shell) -> Shadows:
    axes = np.array([axes_about(outlook) for outlook in _OUTLOOKS]) / (_PIXEL * shell.cell)
    places = axes @ shell.points.T
    corners = places.min(axis=2)
    x, y, z = (places - corners[..., None]).transpose(1, 0, 2)
    heights = np.full((len(axes), int(x.max()) + 1, int(y.max()) + 1), -np.inf)
    pixels = np.ravel_multi_index((np.arange(len(axes))[:, None], x.astype(int), y.astype(int)), heights.shape)
    np.maximum.at(heights.ravel(), pixels.ravel(), z.ravel())
    return Shadows(axes, corners, heights)


def evidence_of(
    example: Example, heap: Heap, shadows: Shadows, placements: Placements, is_taken: Flags, is_relief: Flags
) -> Evidence:
    evidence = Evidence(*np.zeros((len(Evidence._fields), len(placements.centers))))
    parts = _Parts(heap.parts + 1, np.bincount(heap.parts + 1, ~is_taken).clip(1), heap.links.indptr, is_relief)
    rows, sums = np.empty(_SAMPLES, np.int32), np.zeros((2, len(parts.areas)))
    _of_scan(example.shell, example.size, heap.shell, parts, is_taken, placements, rows, sums, evidence)
    views = (_OUTLOOKS @ placements.axes.transpose(0, 2, 1) @ VIEWS.T).argmax(axis=2)
    sums = np.zeros((3, len(_OUTLOOKS)))
    _of_example(
        example.shell, example.size, example.shown, heap.shell, shadows, is_taken, placements, views, sums, evidence
    )
    return evidence


@lean_kernel
def claim(model: Shell, size: Floats, scan: Shell, placements: Placements, is_claimed: Flags) -> None:
    """Marks the samples of the scan that belong to the first placement."""
    pose = pose_of(placements, 0)
    for i in range(len(scan.points)):
        is_claimed[i] = (
            beyond(pose, size, row(scan.points, i)) < _RIM / 2
            and _explained(model, scan, i, pose, 1.5 * TOLERANCE) > 0.15
        )


@lean_kernel
def _explained(model: Shell, scan: Shell, sample: int, pose: Pose, tolerance: float) -> float:
    return likeness(model, nearest_of_example(model, pose, row(scan.points, sample)), scan, sample, pose, tolerance)


@lean_kernel
def _of_scan(
    model: Shell,
    size: Floats,
    scan: Shell,
    parts: _Parts,
    is_taken: Flags,
    placements: Placements,
    rows: Ints,
    sums: Floats,
    out: Evidence,
) -> None:
    for index in range(len(placements.centers)):
        pose = pose_of(placements, index)
        count, weight = gather(scan, pose, size, _RIM, rows)
        top = pose.center[2] + _half_height(pose, size)
        explained = loose = inside = strays = rim = overhead = stolen = intruded = relief = level = smooth = links = (
            1e-9
        )
        for k in range(count):
            i = rows[k]
            alike = _explained(model, scan, i, pose, TOLERANCE)
            if is_taken[i]:
                stolen += alike
                intruded += beyond(pose, size, row(scan.points, i)) < -_SKIN
            elif beyond(pose, size, row(scan.points, i)) > _SKIN:
                rim += 1 - alike
                overhead += (1 - alike) * (scan.points[i, 2] > top)
            else:
                explained, inside, strays = explained + alike, inside + 1, strays + (alike < 0.1)
                loose += _explained(model, scan, i, pose, 2 * TOLERANCE)
                level += alike * scan.flatness[i] * scan.normals[i, 2] ** 2
                relief += alike * parts.is_relief[i]
                smooth += alike * scan.flatness[i]
                links += alike * (parts.starts[i + 1] - parts.starts[i])
                sums[0, parts.of_samples[i]] += alike
                sums[1, parts.of_samples[i]] += weight
        for part in range(1, len(parts.areas)):
            out.spill[index] += sums[0, part] / explained * max(1 - sums[1, part] / parts.areas[part], 0.0)
            out.flat[index] = max(out.flat[index], sums[0, part] / explained)
            sums[0, part] = sums[1, part] = 0.0
        out.explained[index], out.strays[index] = explained * weight, strays / inside
        out.fit[index], out.loose[index] = explained / (inside + 1), loose / (inside + 1)
        out.rim[index], out.overhead[index] = rim / (rim + explained), overhead / (rim + explained)
        out.intruded[index], out.relief[index] = intruded / (intruded + inside + 1), relief / explained
        out.level[index], out.smooth[index] = level / explained, smooth / explained
        out.dense[index], out.stolen[index] = min(links / explained / _LINKS, 2.0), stolen / (stolen + explained)


@formula
def _half_height(pose: Pose, size: Floats) -> float:
    rises = abs(pose.axes[0][2]), abs(pose.axes[1][2]), abs(pose.axes[2][2])
    return dot(rises, stretched((size[0], size[1], size[2]), pose.stretch)) / 2


@formula
def _is_shaded(shadows: Shadows, side: int, point: tuple[float, float, float]) -> bool:
    axes = shadows.axes[side]
    x, y = dot(row(axes, 0), point) - shadows.corners[side, 0], dot(row(axes, 1), point) - shadows.corners[side, 1]
    if not (0 <= x < shadows.heights.shape[1] and 0 <= y < shadows.heights.shape[2]):
        return False
    return dot(row(axes, 2), point) - shadows.corners[side, 2] + 2 < shadows.heights[side, int(x), int(y)]


@lean_kernel
def _of_example(
    model: Shell,
    size: Floats,
    shown: Flags,
    scan: Shell,
    shadows: Shadows,
    is_taken: Flags,
    placements: Placements,
    views: np.ndarray,
    sums: Floats,
    out: Evidence,
) -> None:
    count = min(_PROBES, len(model.points))
    for index in range(len(placements.centers)):
        pose, high = pose_of(placements, index), 1.0
        for own in range(count):
            point = placed(pose, row(model.points, own))
            theirs = nearest_to(scan, point)
            alike = 0.0 if is_taken[theirs] else likeness(model, own, scan, theirs, pose, TOLERANCE)
            normal = combine(pose.axes, row(model.normals, own))
            out.found[index] += alike / count
            if model.points[own, 2] > size[2] / 6:
                out.crown[index], high = out.crown[index] + alike, high + 1
            for side in range(views.shape[1]):
                if shown[own, views[index, side]]:
                    facing = abs(dot(normal, row(_OUTLOOKS, side)))
                    weight = 1 - model.flatness[own] * (1 - facing)  # a board seen edge on gets few points
                    sums[0, side] += weight * alike
                    sums[2 if _is_shaded(shadows, side, point) else 1, side] += weight * (1 - alike)
        out.crown[index] /= high
        for side in range(views.shape[1]):
            found, missing, shaded = sums[0, side], sums[1, side] + count / 50, sums[2, side]
            seen = found / (found + missing + shaded / 4)
            if seen > out.seen[index]:
                out.seen[index], out.shaded[index] = seen, shaded / (found + missing + shaded)
            sums[0, side] = sums[1, side] = sums[2, side] = 0.0
