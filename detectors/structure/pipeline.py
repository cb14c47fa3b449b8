"""The stages of a scene, from a levelled detection to its elements."""

from typing import Any

from ...progress import Progress
from .elements import Item
from .features.declarations import Declarations
from .features.matching import find_features
from .furniture import Library
from .graph import structure_graph
from .groups import groups_of
from .hierarchy import arranged
from .objects.search import find_objects
from .objects.training import train
from .result import Scene
from .rooms.finding import find_rooms
from .site import Site


def understand(site: Site, library: Library, declarations: Declarations, progress: Progress) -> Scene:
    progress(0.0, "Building the structure graph")
    graph = structure_graph(site)
    structure = find_features(site, graph, declarations)
    progress(0.2, "Finding rooms")
    structure = find_rooms(site, structure, declarations.openings)
    progress(0.4, "Recognising objects")
    items = find_objects(site, graph, structure, [train(name, examples) for name, examples in library.items()])
    groups = groups_of(arranged([*structure, *items]), site.frame)
    detected: dict[str, Any] = site.model.__getstate__() | {"groups": groups, "relations": [], "tree": None}
    return Scene(**detected, frame=site.frame, graph=graph.to_dict(site.frame), meshes=_meshes_read(items, library))


def _meshes_read(items: list[Item], library: Library) -> Library:
    meshes: Library = {}
    for kind, example in sorted({(one.kind, one.example) for item in items for one in item.readings}):
        vertices, triangles = library[kind][example]
        low, high = vertices.min(axis=0), vertices.max(axis=0)
        meshes.setdefault(kind, {})[example] = (vertices - (low + high) / 2) / (high - low).clip(1e-9), triangles
    return meshes
