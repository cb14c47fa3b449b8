"""Which way is up: the direction that floors cross and walls follow, at whose foot things stand.

Nothing here depends on the scale. Evidence is added up as rough log odds.
"""

import numpy as np
from scipy import ndimage

from ..arrays import Flags, Floats, Ints
from .planes import Planes

_AXES = np.vstack([np.eye(3), -np.eye(3)])
_USUAL = np.array([-0.5, 1.0, 1.5, -1.0, 0.7, -1.0])  # the odds of each of them, where the input does not say
_STATED = 2.0
_ALIKE = 5.0  # degrees
_NEAR = 20.0  # degrees, within which a direction refines an axis
_DIRECTIONS = 4
_LARGE = 0.12  # of the largest plane's area
_CELLS = 64
_MOST_WALLS, _COLUMNS = 24, 12  # the latter in as much of a wall's length as it is high
_NOTCHED = 2.5  # the odds of many doorways
_CLEAR = 1.0  # the odds by which a direction must lead to count as evident


def up_direction(
    points: Floats, labels: Ints, planes: Planes, likely: Floats | None, is_given: bool, is_surveyed: bool
) -> tuple[Floats, bool]:
    """The direction, and whether it is evident.

    `likely` is the axis that the input suggests. If it `is_given`, it is only made square to the floor.
    """
    axis = _AXES[2] if likely is None else likely
    directions = [way * one for one in _directions(planes) for way in (1, -1)]
    if is_given or is_surveyed:
        directions = [one for one in directions if one @ axis > np.cos(np.radians(_NEAR))]
    if not directions or not planes.areas.any():
        return axis, is_given or is_surveyed
    if not is_given and max(one @ axis for one in directions) < np.cos(np.radians(_ALIKE)):
        directions.append(axis)  # uneven ground is no plane
    things = _things(points, labels, planes)
    trust = min(2.5 * np.isin(labels, planes.indices).mean(), 1)  # a few planes among bushes say little
    odds = np.array(
        [
            _prior(one, likely)
            + _flatness(one, points)
            + trust * (_fit(one, points, planes, things) + _doorways(one, points, labels, planes))
            for one in directions
        ]
    )
    best = directions[int(np.argmax(odds))]
    rivals = [odd for odd, one in zip(odds, directions, strict=True) if one @ best < np.cos(np.radians(_NEAR))]
    could_be_a_wall = _share(planes, planes.along(best, _ALIKE)) < 0.15 and best @ axis < 0.4
    leads = odds.max() - max(rivals, default=-np.inf) > _CLEAR
    return _settled(best, planes, is_surveyed), bool(leads and not could_be_a_wall)


def _share(planes: Planes, chosen: Flags) -> float:
    return float(planes.areas[chosen].sum() / planes.areas.sum())


def _directions(planes: Planes) -> list[Floats]:
    """The commonest normals, and the line in which the first two meet, for a scan that has only walls."""
    found: list[Floats] = []
    areas = planes.areas.copy()
    while len(found) < _DIRECTIONS and areas.sum() > 0.02 * planes.areas.sum():
        largest = np.argsort(-areas, kind="stable")[:64]
        alike = np.abs(planes.normals[largest] @ planes.normals.T) > np.cos(np.radians(_ALIKE))
        found.append(planes.normals[largest[np.argmax(alike @ areas)]])
        areas[planes.across(found[-1], 2 * _ALIKE)] = 0
    if len(found) > 1:
        edge = np.cross(found[0], found[1])
        found.append(edge / np.linalg.norm(edge))
    return [_refined(one, planes) for one in found]


def _refined(direction: Floats, planes: Planes) -> Floats:
    """As square as can be to the planes that nearly cross it, and as parallel to those that nearly follow it."""
    for degrees in (_ALIKE, 2.0):
        weights = planes.areas * np.subtract(
            planes.across(direction, degrees), planes.along(direction, degrees), dtype=float
        )
        held = 1e-6 * planes.areas.sum() * np.outer(direction, direction)  # one wall alone leaves it free to turn
        best = np.linalg.eigh((planes.normals.T * weights) @ planes.normals + held)[1][:, -1]
        direction = best * np.sign(best @ direction)
    return direction


def _things(points: Floats, labels: Ints, planes: Planes) -> list[Floats]:
    """The connected pieces of what is on no large plane, as the centres of their cells."""
    low, high = np.quantile(points, [0.005, 0.995], axis=0)
    step = max((high - low).max(), 1e-30) / _CELLS
    is_loose = ~np.isin(labels, planes.indices[planes.areas > _LARGE * planes.areas.max()])
    is_loose &= ((points >= low) & (points <= high)).all(axis=1)
    counts = np.zeros((_CELLS + 1,) * 3, int)
    np.add.at(counts, tuple(((points[is_loose] - low) / step).astype(int).T), 1 + 2 * (labels[is_loose] >= 0))
    taken = counts > 2  # stray points would join everything
    pieces = ndimage.value_indices(ndimage.label(taken, np.ones((3, 3, 3)))[0], ignore_value=0)
    return [(np.column_stack(piece) + 0.5) * step + low for piece in pieces.values() if len(piece[0]) >= 8]


def _prior(direction: Floats, likely: Floats | None) -> float:
    if likely is not None:  # a camera may look well up or down
        return _STATED * float(np.clip(3 * direction @ likely - 1.2, 0, 1)) + _prior(direction, None) / 3
    nearest = int(np.argmax(_AXES @ direction))
    return float(_USUAL[nearest]) * bool(_AXES[nearest] @ direction > np.cos(np.radians(_NEAR)))


def _flatness(up: Floats, points: Floats) -> float:
    """Places are wider than they are high."""
    breadth = np.sqrt(12) * np.prod(np.linalg.eigvalsh(np.cov(points.T))[1:].clip(1e-30) ** 0.25)
    return 3 * float(np.clip(np.log(breadth / max(np.ptp(np.quantile(points @ up, [0.005, 0.995])), 1e-30)), -0.3, 0.7))


def _fit(up: Floats, points: Floats, planes: Planes, things: list[Floats]) -> float:
    low, high = np.quantile(points @ up, [0.005, 0.995])
    height = max(high - low, 1e-30)
    has_floor = min(10 * _share(planes, planes.across(up, _ALIKE) & (planes.centers @ up < low + 0.15 * height)), 1)
    square = [_share(planes, planes.across(up, degrees) | planes.along(up, degrees)) for degrees in (_ALIKE, 2.0)]
    odds = 1.5 * sum(square) + has_floor
    if things:
        sizes = np.sqrt([len(thing) for thing in things])
        wide = planes.across(up, _ALIKE) & (planes.areas > _LARGE * planes.areas.max())
        floors = np.append(planes.centers[wide] @ up, low)
        ends = np.array([[(thing @ up).min(), (thing @ up).max()] for thing in things])
        below, above = np.abs(ends.T[..., None] - floors).min(axis=2)
        stands = (below < 0.1 * height) & (above > below + 0.03 * height)  # a wall touches the ceiling too
        odds += (2 + 4 * has_floor) * sizes[stands].sum() / (sizes.sum() + 10)
    return float(odds)


def _doorways(up: Floats, points: Floats, labels: Ints, planes: Planes) -> float:
    """Doors, and the shadows of cupboards, notch a wall from below. Lamps and beams alone would turn a room over.

    It takes a ceiling as well as a floor, since the windows of a scan that is cut off notch its walls from above.
    """
    ends = planes.centers[planes.across(up, _ALIKE) & (planes.areas > _LARGE * planes.areas.max())] @ up
    if not len(ends) or np.ptp(ends) < 0.8 * np.ptp(np.quantile(points @ up, [0.01, 0.99])):
        return 0.0
    notches = np.zeros(2)
    walls = np.flatnonzero(planes.along(up, _ALIKE) & (planes.areas > _LARGE * planes.areas.max()))
    for wall in walls[:_MOST_WALLS]:
        own = points[labels == planes.indices[wall]]
        if len(own) < 200:
            continue
        heights, places = own @ up, own @ np.cross(planes.normals[wall], up)
        low, high = np.quantile(heights, [0.005, 0.995])
        columns = (places - places.min()) / max(high - low, np.ptp(places) / 20) * _COLUMNS
        counts = np.histogram2d(columns, heights, [np.arange(columns.max() + 1), np.linspace(low, high, 9)])[0]
        is_seen = counts > 0.1 * counts.max(axis=1, keepdims=True)
        if len(whole := np.flatnonzero(is_seen[:, 0] & is_seen[:, -1])):
            between = is_seen[whole[0] : whole[-1]]
            notches += [
                np.sum(~way[:, :4].any(axis=1) & way[:, -2:].any(axis=1)) for way in (between, between[:, ::-1])
            ]
    return float(_NOTCHED * (notches[0] - notches[1]) / (notches.sum() + 2))


def _settled(up: Floats, planes: Planes, is_surveyed: bool) -> Floats:
    """The input's own axis, unless the planes agree that it is tilted. The ground may slope; walls do not lean."""
    axis = _AXES[np.argmax(_AXES @ up)]
    tilt = np.degrees(np.arccos(min(axis @ up, 1)))
    level, plumb = _share(planes, planes.across(up, 3)), _share(planes, planes.along(up, 3))
    if is_surveyed:
        return up if tilt > 1 and plumb > 0.2 and level + plumb > 0.7 else axis
    return up if tilt > _NEAR or (tilt > 0.05 and level + plumb > 0.55) else axis
