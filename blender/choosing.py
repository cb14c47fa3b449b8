"""Which primitives the user has chosen. Needs no numpy, so that panels can use it.

The members of a box or a pipe are hidden, and so cannot be selected. It stands for them all, or for those that have
been picked in the list.
"""

from bpy.types import Object, ViewLayer

from . import records


def chosen(root: Object, layer: ViewLayer) -> list[Object]:
    """The active one first."""
    active, found = layer.objects.active, []
    for obj in layer.objects.selected:
        if records.role_of(obj) == "primitive":
            found.append(obj)
        elif records.role_of(obj) == "group":
            members = [one for one in obj.children_recursive if records.role_of(one) == "primitive"]
            picked = [one for one in members if records.value(one, "is_picked")]
            found += picked if picked and obj != active else members
    return sorted({obj for obj in found if records.root_of(obj) == root}, key=lambda obj: (obj != active, obj.name))


def choose(obj: Object, root: Object, layer: ViewLayer, extend: bool) -> None:
    """Choose only this primitive; or with `extend`, add it to the choice or take it out."""
    wanted = {obj} ^ set(chosen(root, layer) if extend else ())
    for other in list(layer.objects.selected):
        other.select_set(False, view_layer=layer)
    for member in root.children_recursive:
        if records.role_of(member) == "primitive":
            is_picked = member in wanted and records.is_whole(member.parent)
            records.update(member, is_picked=is_picked or None)
    for member in wanted:
        shown = member.parent if records.is_whole(member.parent) else member
        if shown.name in layer.objects:
            shown.hide_set(False, view_layer=layer)
            shown.select_set(True, view_layer=layer)
    if obj.name in layer.objects:
        layer.objects.active = obj if obj in wanted else min(wanted, key=lambda one: one.name, default=root)
