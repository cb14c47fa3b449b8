"""Following the links of a material backwards, through reroutes, muted nodes and node groups."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from bpy.types import Material, Node, NodeSocket, NodeTree


class Place(NamedTuple):
    """A socket, and the group nodes that were entered to reach it."""

    socket: NodeSocket
    groups: tuple[Node, ...] = ()

    @property
    def node(self) -> Any:
        return self.socket.node

    def beside(self, socket: NodeSocket) -> "Place":
        return Place(socket, self.groups)

    def input(self, name: str) -> "Place | None":
        """An input of the same node."""
        socket = self.node.inputs.get(name)
        return socket and self.beside(socket)


def origin_of(place: Place) -> Place:
    """The output that an input takes its value from, or else the unlinked input that holds the value."""
    link = next((link for link in place.socket.links if link.is_valid and not link.is_muted), None)
    if link is None or place.socket.is_output:
        return place
    node: Any = link.from_node
    onward = None
    if node.mute or node.type == "REROUTE":
        bypasses = (one.from_socket for one in node.internal_links if one.to_socket == link.from_socket)
        onward = place.beside(next(bypasses, node.inputs[0])) if node.inputs else None
    elif node.type == "GROUP" and node.node_tree:
        outputs = (one for one in node.node_tree.nodes if one.type == "GROUP_OUTPUT" and one.is_active_output)
        onward = next((Place(_twin(link.from_socket, one), (*place.groups, node)) for one in outputs), None)
    elif node.type == "GROUP_INPUT" and place.groups:
        onward = Place(_twin(link.from_socket, place.groups[-1]), place.groups[:-1])
    return origin_of(onward) if onward else place.beside(link.from_socket)


def _twin(output: NodeSocket, node: Node) -> NodeSocket:
    """The same socket, on the other side of a group's border."""
    return next(one for one in node.inputs if one.identifier == output.identifier)


def linked_inputs(place: Place) -> list[Place]:
    """Those of the same node that hold a colour or a number, colours first."""
    linked = [one for one in place.node.inputs if one.is_linked and one.type in ("RGBA", "VALUE")]
    return [place.beside(one) for one in sorted(linked, key=lambda one: one.type)]


def shaders_of(material: Material) -> tuple[Place | None, Place | None]:
    """The shader that gives the surface its colour, and the factor by which it is mixed with a transparent one."""
    output = material.node_tree and material.node_tree.get_output_node("EEVEE")
    return _shaders(Place(output.inputs["Surface"])) if output else (None, None)


def _shaders(place: Place) -> tuple[Place | None, Place | None]:
    place = origin_of(place)
    if not place.socket.is_output or place.node.type == "BSDF_TRANSPARENT":
        return None, None
    if place.node.type not in ("MIX_SHADER", "ADD_SHADER"):
        return (place if place.input("Base Color") or place.input("Color") else None), None
    first, second = (place.beside(one) for one in place.node.inputs if one.type == "SHADER")
    if origin_of(first).node.type == "BSDF_TRANSPARENT" and place.node.type == "MIX_SHADER":
        shader, opacity = _shaders(second)
        return shader, opacity or place.beside(place.node.inputs[0])
    found = _shaders(first)
    return found if found[0] else _shaders(second)


def all_nodes(tree: NodeTree | None) -> Iterator[Any]:
    """Those inside groups too."""
    for node in tree.nodes if tree else ():
        yield node
        yield from all_nodes(getattr(node, "node_tree", None))
