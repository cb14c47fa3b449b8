"""The inputs of a Geometry Nodes modifier, by name. Blender 4.5 and 5 keep them in different places."""

from collections.abc import Mapping
from typing import Any, cast

from bpy.types import NodesModifier, NodeTree, Object, UILayout

from . import records
from .drivers import undrive

_ARE_CUSTOM_PROPERTIES = "properties" not in NodesModifier.bl_rna.properties


def our_modifier(obj: Object) -> NodesModifier | None:
    """The modifier that makes the mesh of a curved primitive or a pipe, or a cloud's dots."""
    nodes = (modifier for modifier in obj.modifiers if isinstance(modifier, NodesModifier))
    return next((modifier for modifier in nodes if records.role_of(modifier.node_group) == "nodes"), None)


def add_nodes(obj: Object, name: str, group: NodeTree, values: Mapping[str, Any]) -> None:
    modifier = obj.modifiers.new(name, "NODES")
    assert isinstance(modifier, NodesModifier)
    modifier.node_group = group
    set_inputs(modifier, values)


def read_inputs(modifier: NodesModifier) -> dict[str, Any]:
    return {name: holder.path_resolve(path) for name, (holder, path) in _places(modifier).items()}


def read_input(modifier: NodesModifier, name: str) -> Any:
    """Several times as quick as reading all. None if there is no such input."""
    items: Any = modifier.node_group.interface.items_tree
    if socket := items.get(name):
        holder, path = _place(modifier, socket)
        return holder.path_resolve(path)
    return None


def set_inputs(modifier: NodesModifier, values: Mapping[str, Any]) -> None:
    """Change inputs, such as `{"Radius": 0.04}`, and have Blender evaluate the object again.

    An input that its group drives is parted from that.
    """
    places, obj = _places(modifier), cast("Object", modifier.id_data)
    for name, value in values.items():
        holder, path = places[name]
        if obj.animation_data:
            undrive(obj, input_path(modifier, name))
        if _ARE_CUSTOM_PROPERTIES and isinstance(value, Object):
            holder[path[2:-2]] = value
        elif _ARE_CUSTOM_PROPERTIES:
            holder[path[2:-2]] = type(holder.path_resolve(path))(value)  # another type would replace the property
        else:
            holder.value = value
    obj.update_tag()


def input_path(modifier: NodesModifier, name: str) -> str:
    """An input's data path from its object, for drivers and keyframes."""
    holder, path = _places(modifier)[name]
    return holder.path_from_id() + (path if _ARE_CUSTOM_PROPERTIES else f".{path}")


def draw_inputs(layout: UILayout, modifier: NodesModifier) -> None:
    for name in _places(modifier):
        draw_input(layout, modifier, name)


def draw_input(layout: UILayout, modifier: NodesModifier, name: str) -> None:
    layout.prop(*_places(modifier)[name], text=name)


def _places(modifier: Any) -> dict[str, tuple[Any, str]]:
    items = modifier.node_group.interface.items_tree
    sockets = [item for item in items if item.item_type == "SOCKET" and item.in_out == "INPUT"]
    return {one.name: _place(modifier, one) for one in sockets if one.socket_type != "NodeSocketGeometry"}


def _place(modifier: Any, socket: Any) -> tuple[Any, str]:
    """The struct that holds an input, and its path from there."""
    if _ARE_CUSTOM_PROPERTIES:
        return modifier, f'["{socket.identifier}"]'
    return getattr(modifier.properties.inputs, socket.identifier), "value"
