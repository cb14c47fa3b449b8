"""What a .blend file remembers of a result. Needs no numpy, so that panels can use it.

It is kept in custom properties, which are saved and loaded without the extension. Objects are found through
these, never by name, and are never held across an undo.
"""

import json
from functools import lru_cache
from typing import Any, Literal

from bpy.types import ID, Modifier, Object, Scene

from ..errors import PrimitivaError

KEY = "primitiva"
VERSION = 1
SITE = "primitiva_site"  # on an imported scan, which is the user's own object and so has no role
SCAN_DOTS = "scan dots"  # starts the key of the node group that shows one

_parsed = lru_cache(maxsize=4096)(json.loads)  # each redraw of the list reads every fit

Role = Literal[
    "root",
    "primitive",
    "group",
    "anchor",
    "copies",
    "copy",
    "nodes",
    "material",
    "solid",
    "solid_part",
    "proxy",
    "proxy_part",
    "tubes",
    "tube",
    "rig",
    "scene",
    "element",
    "example",
    "graph",
    "photo_part",
]


def mark(block: ID, role: Role, **values: Any) -> None:
    """Make a data-block one of ours."""
    block[KEY] = {"version": VERSION, "role": role}
    update(block, **values)


def update(block: ID, **values: Any) -> None:
    """Store numbers, text, arrays of numbers or data-blocks. None forgets a value."""
    for name, given in values.items():
        if name in block[KEY]:  # Blender 4.5 writes a longer array over a shorter one, and past its end
            del block[KEY][name]
        if given is not None:
            block[KEY][name] = given


def unmark(block: ID) -> None:
    """Make a data-block the user's own."""
    del block[KEY]


def role_of(block: ID | None) -> Role | None:
    record = None if block is None else block.get(KEY)
    return record.get("role") if hasattr(record, "get") else None


def value(block: ID, name: str) -> Any:
    """What is stored under this name, or None."""
    if block[KEY]["version"] > VERSION:
        raise PrimitivaError(f"{block.name} has format version {block[KEY]['version']}, which needs a newer Primitiva")
    return block[KEY].get(name)


def is_current(block: ID, role: Role) -> bool:
    """Whether a data-block has this role, in the version that this code writes."""
    return role_of(block) == role and block[KEY]["version"] == VERSION


def is_whole(obj: Object | None) -> bool:
    """Whether this is a group that shows and edits its members as one object, as a box or a pipe does."""
    return role_of(obj) == "group" and bool(value(obj, "is_whole"))


def find(blocks: Any, role: Role, key: str) -> Any:
    """The shared data-block of this role and key, whatever it has been renamed to, or None."""
    ours = (block for block in blocks if is_current(block, role) and not block.library)
    return next((block for block in ours if value(block, "key") == key), None)


def summary(root: Object) -> dict[str, Any]:
    """The result format of a result, without its primitives."""
    return json.loads(value(root, "summary"))


def fit(obj: Object) -> dict[str, Any]:
    """The result format of a primitive as it was detected, without its loops. It is shared, so do not change it."""
    return _parsed(value(obj, "fit"))


def site(obj: Object | None) -> dict[str, Any] | None:
    """What an imported scan keeps of its file. It is shared, so do not change it."""
    text = obj.get(SITE) if obj else None
    return _parsed(text) if text else None


def shows_scan(modifier: Modifier) -> bool:
    """Whether the modifier only draws the points of an imported scan."""
    group = getattr(modifier, "node_group", None)
    return role_of(group) == "nodes" and value(group, "key").startswith(SCAN_DOTS)


def root_of(obj: Object | None) -> Object | None:
    """The root of the result that an object is part of."""
    if role_of(obj) is None:
        return None
    while obj and role_of(obj) != "root":
        obj = obj.parent
    return obj


def result_of(source: Object, scene: Scene) -> Object | None:
    """The root of the latest result that was found in an object."""
    roots = (obj for obj in scene.objects if obj.type == "EMPTY" and is_current(obj, "root"))
    return next((root for root in roots if value(root, "source") == source), None)


def source_of(obj: Object, scene: Scene) -> Object | None:
    """What to detect in for this object: the object itself, or for part of a result, that result's scan.

    Where the scan is gone, its coloured copy serves. With neither, there is none.
    """
    root = root_of(obj)
    if root is None:
        return obj
    if not is_current(root, "root"):
        return None
    candidates = (value(root, "source"), value(root, "copy"))
    return next((one for one in candidates if one and scene in one.users_scene), None)
