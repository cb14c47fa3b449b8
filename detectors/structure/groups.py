"""A scene's elements as groups of the result format, in the input's coordinates, and back. Needs numpy only."""

from collections.abc import Callable, Sequence
from dataclasses import fields
from typing import Any

import numpy as np

from ..assemblies.groups import Group
from .elements import Bounded, Column, Element, Item, Opening, Reading, Room, Stairs, Storey, Surface, Wall
from .frame import Frame

# A library's class may be called "door" too, so the kind cannot tell them apart.
TYPES = {one.__name__.lower(): one for one in (Column, Element, Item, Opening, Room, Stairs, Storey, Surface, Wall)}
_LINKS = ("element", "elements")


def groups_of(elements: Sequence[Element], frame: Frame) -> list[Group]:
    """The elements must have their ids."""
    convert: dict[str, Callable[[Any], Any]] = {
        "points": lambda points: frame.restored(points).tolist(),
        "loops": lambda loops: [frame.restored(loop).tolist() for loop in loops],
        "directions": lambda rows: (rows @ frame.axes).tolist(),
        "lengths": lambda lengths: np.multiply(lengths, frame.metre).tolist(),
        "area": lambda area: float(area) * frame.metre**2,
        "element": lambda element: element.id,
        "elements": lambda others: [element.id for element in others],
        "readings": lambda readings: [stored(reading) for reading in readings],
        "plain": lambda value: np.asarray(value).tolist(),
    }

    def stored(thing: Bounded) -> Group:
        values = ((name, role, getattr(thing, name)) for name, role in roles_of(type(thing)).items())
        return {name: convert[role](value) for name, role, value in values if value is not None}

    return [{"type": type(element).__name__.lower(), **stored(element)} for element in elements]


def elements_of(groups: Sequence[Group], frame: Frame) -> list[Element]:
    """Links to groups that are not among these are dropped."""
    convert: dict[str, Callable[[Any], Any]] = {
        "points": frame.level,
        "loops": lambda loops: [frame.level(loop) for loop in loops],
        "directions": lambda rows: np.asarray(rows) @ frame.axes.T,
        "lengths": lambda lengths: np.divide(lengths, frame.metre),
        "area": lambda area: area / frame.metre**2,
        "readings": lambda readings: [unlinked(Reading, reading) for reading in readings],
        "plain": lambda value: value,
    }

    def unlinked(made: type[Bounded], group: Group) -> Any:
        roles = {name: role for name, role in roles_of(made).items() if name in group and role not in _LINKS}
        return made(**{name: convert[role](group[name]) for name, role in roles.items()})

    by_id = {group["id"]: unlinked(TYPES[group["type"]], group) for group in groups}
    for group, element in zip(groups, by_id.values(), strict=True):
        for name, role in roles_of(type(element)).items():
            if role == "element":
                setattr(element, name, by_id.get(group.get(name)))
            elif role == "elements":
                setattr(element, name, [by_id[one] for one in group.get(name, ()) if one in by_id])
    return list(by_id.values())


def roles_of(made: type[Bounded]) -> dict[str, str]:
    return {one.name: getattr(one.type, "__metadata__", ["plain"])[0] for one in fields(made)}
