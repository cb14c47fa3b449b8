"""Keeping what a scene shows in step with its edits and its switches."""

import re
from dataclasses import replace

from bpy.types import Object

from ...detectors.structure.elements import Item
from ...proxies.scenes.meshes import openings_by_wall
from .. import records
from . import parts, poses, roots
from .reading import read_elements


def refresh(root: Object) -> None:
    """Holes follow their doors and windows, and rooms their walls."""
    found = read_elements(root)
    openings = openings_by_wall(list(found.values()))
    for obj, element in found.items():
        if not isinstance(element, Item):
            parts.draw(obj, element, openings.get(element, ()))


def show_boxes(root: Object, as_boxes: bool) -> None:
    """Show the items as their oriented boxes, or as the library's meshes."""
    records.update(root, boxes=as_boxes)
    for obj, item in read_elements(root).items():
        if isinstance(item, Item):
            poses.place(obj, poses.in_level(obj) @ poses.applied(obj))
            parts.show_item(obj, item, root)


def show_ceilings(root: Object, are_solid: bool) -> None:
    """As wires they leave the rooms in view, and are not rendered."""
    records.update(root, ceilings=are_solid)
    for obj in roots.parts(root, "surface"):
        if obj.get("kind") == "ceiling":
            obj.display_type, obj.hide_render = "TEXTURED" if are_solid else "WIRE", not are_solid


def step_reading(obj: Object, step: int) -> None:
    """Take an item for a later or an earlier of its readings; after the last comes the first."""
    root = roots.root_of(obj)
    found = read_elements(root)
    item = found[obj]
    assert isinstance(item, Item)
    number = (item.reading + step) % len(item.readings)
    reading = item.readings[number]
    if reading.kind != item.kind and _is_numbered(item.label, item.kind):
        obj.name = _free_label(reading.kind, {element.label for element in found.values()})
    values = {name: getattr(reading, name) for name in ("kind", "center", "axes", "size", "confidence")}
    item = replace(item, reading=number, **values)
    parts.describe(obj, item)
    parts.show_item(obj, item, root)


def _title(kind: str) -> str:
    return kind.replace("_", " ").capitalize()


def _is_numbered(label: str, kind: str) -> bool:
    """Whether the label only names the class, and so is not the user's."""
    return bool(re.fullmatch(rf"{re.escape(_title(kind))} \d+", label, re.IGNORECASE))


def _free_label(kind: str, taken: set[str]) -> str:
    labels = (f"{_title(kind)} {number}" for number in range(1, len(taken) + 2))
    return next(label for label in labels if label not in taken)
