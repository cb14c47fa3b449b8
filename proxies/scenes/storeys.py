"""Which storey each element is on. Needs numpy only."""

from collections.abc import Sequence

import numpy as np

from ...detectors.structure.elements import Element, Item, Storey

_OUTDOORS = ("ground", "facade", "roof", "tree")
_SUNK = 0.3  # m; how far a thing may reach below its storey's floor


def by_storey(elements: Sequence[Element]) -> dict[Storey | None, list[Element]]:
    """From the lowest storey up, and then under None what is outdoors or has no storey to be on."""
    storeys = sorted((one for one in elements if isinstance(one, Storey)), key=lambda storey: storey.elevation)
    contents: dict[Storey | None, list[Element]] = {storey: [] for storey in storeys}
    for element in elements:
        if not isinstance(element, Storey):
            contents.setdefault(_storey_of(element, storeys), []).append(element)
    return contents


def foot_of(element: Element) -> float:
    """The height of its lowest point."""
    return float(element.center[2] - np.abs(element.axes[:, 2]) @ element.size / 2)


def _storey_of(element: Element, storeys: list[Storey]) -> Storey | None:
    ancestor = element.parent
    while ancestor and ancestor not in storeys:
        ancestor = ancestor.parent
    if isinstance(ancestor, Storey):
        return ancestor
    if not storeys or (element.kind in _OUTDOORS and not isinstance(element, Item)):
        return None
    foot = foot_of(element)
    return next((storey for storey in reversed(storeys) if storey.elevation <= foot + _SUNK), storeys[0])
