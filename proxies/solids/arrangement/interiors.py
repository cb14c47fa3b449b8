"""Surfaces that are no part of a building's shell, such as floors that were seen through its windows."""

import numpy as np
import shapely

from ....detectors.arrays import Flags, Floats
from .scan import Scan
from .space import Space

_MOST_RAYS = 1500
_LEAST_SHARE = 0.6
_MOST_JOINED = 0.42  # of an outline; a side of a half-seen box has 0.5


def interiors(space: Space, signs: Floats, scan: Scan) -> Flags:
    """The primitives that mostly look at the backs of planes.

    One that is well joined to others may be looking into its neighbour's unseen side, unless that back is very near.
    """
    shown = space.shown.tocoo()
    largest = np.argsort(-np.abs(shown.data), kind="stable")[:_MOST_RAYS]
    facets, owners, areas = shown.row[largest], shown.col[largest], shown.data[largest] * signs[shown.col[largest]]
    starts, directions = space.centers[facets], space.normals[facets] * np.sign(areas)[:, None]
    nearest, at_back = np.full(len(facets), np.inf), np.zeros(len(facets), bool)
    for sheet in (sheet for sheet in space.sheets if sheet.area and not sheet.sag):
        slopes = directions @ sheet.normal
        rays = np.flatnonzero((np.abs(slopes) > 0.1) & (owners != sheet.primitive))
        lengths = (sheet.point - starts[rays]) @ sheet.normal / slopes[rays]
        places = sheet.places_of(starts[rays] + lengths[:, None] * directions[rays])
        hit = (lengths > 0) & (lengths < nearest[rays]) & shapely.contains_xy(sheet.drawn_on(sheet), places)
        nearest[rays[hit]], at_back[rays[hit]] = lengths[hit], slopes[rays[hit]] * signs[sheet.primitive] > 0
    joined = np.array([outline.joined_share > _MOST_JOINED for outline in scan.outlines])
    blocked = at_back & (~joined[owners] | (nearest < scan.gap))
    return np.bincount(owners, np.abs(areas) * (blocked - _LEAST_SHARE), len(signs)) > 0
