"""Finding a solid's root and parts again. Needs no numpy, so that panels can use it."""

from bpy.types import Object, Scene

from .. import records


def root_of(obj: Object | None) -> Object | None:
    """The root of the solid that an object is part of."""
    while records.role_of(obj) == "solid_part":
        obj = obj.parent
    return obj if obj and records.is_current(obj, "solid") else None


def solid_of(source: Object, scene: Scene) -> Object | None:
    """The root of the latest solid that was made from an object."""
    roots = (obj for obj in scene.objects if obj.type == "EMPTY" and records.is_current(obj, "solid"))
    return next((root for root in roots if records.value(root, "source") == source), None)


def source_of(obj: Object, scene: Scene) -> Object | None:
    """What the solid that an object is part of was made from, if that is still in the scene."""
    root = root_of(obj)
    source = root and records.value(root, "source")
    return source if source and scene in source.users_scene else None


def parts(root: Object, part: str) -> list[Object]:
    """A solid's "mesh", "edges", "junctions" or "history", or each "step" or "sketch" of that history."""
    return [obj for obj in root.children_recursive if part_of(obj) == part]


def part_of(obj: Object | None) -> str | None:
    return records.value(obj, "part") if obj and records.is_current(obj, "solid_part") else None
