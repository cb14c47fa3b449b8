"""The part of each plane that is of use."""

import numpy as np
from scipy.spatial import ConvexHull

from ...detectors.arrays import Floats
from ...detectors.outlooks import axes_about
from .cloud import Billboard
from .witnesses import Sights

_MARGIN = 0.015  # radii: neighbours overlap by this, and more if they fit loosely, so that no crack opens between them


def rectangles(planes: Floats, sights: Sights, surface: Floats) -> list[Billboard]:
    """Each holds the points to which its plane is the nearest, and the sights that it crosses nearest to their hits."""
    nearest = np.array([np.abs(surface @ plane[:3] - plane[3]).astype(np.float32) for plane in planes]).argmin(axis=0)
    with np.errstate(divide="ignore", invalid="ignore"):
        steps = (planes[:, 3:] - planes[:, :3] @ sights.hits.T) / (planes[:, :3] @ sights.eyes.T)
    steps[np.array([sights.segments.gaps(plane) > 0 for plane in planes])] = np.inf
    crossing = np.where(np.isfinite(steps).any(axis=0), np.abs(np.nan_to_num(steps, nan=np.inf)).argmin(axis=0), -1)
    billboards = []
    for index, plane in enumerate(planes):
        own = crossing == index
        held = np.concatenate([surface[nearest == index], sights.hits[own]])
        if len(held):
            side = -1 if (sights.eyes[own] @ plane[:3]).sum() < 0 else 1
            billboards.append(_around(held, side * plane))
    return billboards


def _around(points: Floats, plane: Floats) -> Billboard:
    """The rectangle of the least area, with its longer side first."""
    axes = axes_about(plane[:3])
    margin = _MARGIN + 2 * np.abs(points @ plane[:3] - plane[3]).mean()
    flat = points @ axes[:2].T
    flat = np.concatenate([flat, flat[0] + 1e-6 * np.eye(2)])  # a point or a line has no hull
    outline = flat[ConvexHull(flat, qhull_options="QJ").vertices]
    x, y = (np.roll(outline, 1, axis=0) - outline).T
    turns = np.arctan2(y, x)
    frames = np.array([[np.cos(turns), np.sin(turns)], [-np.sin(turns), np.cos(turns)]]).transpose(2, 0, 1)
    frames = np.concatenate([frames, frames[:, ::-1] * [[1], [-1]]])
    turned = frames @ outline.T
    lows, sizes = turned.min(axis=2), np.ptp(turned, axis=2)
    best = np.where(sizes[:, 0] >= sizes[:, 1], (sizes + 2 * margin).prod(axis=1), np.inf).argmin()
    axes[:2] = frames[best] @ axes[:2]
    return Billboard(np.append(lows[best] + sizes[best] / 2, plane[3]) @ axes, axes, sizes[best] + 2 * margin)
