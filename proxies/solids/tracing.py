"""From a layout to exact faces, edges and junctions, which have no polygons yet."""

from dataclasses import dataclass

import numpy as np

from ...detectors.arrays import Floats, Ints
from ..simplification import simplify
from .contacts import Contact, contact_along
from .curves import Curve
from .edges import curve_between, open_border
from .junctions import Junction, Junctions
from .layout import Chain, Layout, Patch
from .memo import Memo
from .misfits import Misfit, parting, parting_at
from .solid import NONE, Edge, Face

_FREE_FORM_ERROR = 0.0007  # of the diagonal


@dataclass
class Outline:
    """Its faces are the layout's patches."""

    layout: Layout
    faces: list[Face]
    edges: list[Edge]
    junctions: Floats
    junction_of: dict[int, int]  # by vertex of the skin
    corners: dict[int, Ints]  # for each edge by free form, the vertices of the skin that are its points
    points: Floats  # those of the skin, moved onto the edges
    free_triangles: Ints  # simplified
    free_faces: Ints


def trace(layout: Layout, tolerance: float, memo: Memo, may_bridge: bool) -> Outline:
    skin = layout.skin
    contacts = [
        memo(contact_along, layout.surfaces_at(chain), skin.points[chain.vertices], skin.slack, tolerance)
        for chain in layout.chains
    ]
    junctions = Junctions(layout, contacts, memo)
    kept = {index: chain for index, chain in enumerate(layout.chains) if index not in junctions.vanished}
    exact = {index: contacts[index] for index, chain in kept.items() if not layout.is_by_free_form(chain)}
    _require_contact(layout, exact, junctions, memo, may_bridge)
    curves = _exact_curves(layout, exact, junctions, memo)

    numbers = {junction: number for number, junction in enumerate(junctions.all())}
    junction_of = {vertex: numbers[junction] for vertex, junction in junctions.at.items()}
    points = _moved_onto_edges(layout, [kept[index] for index in kept.keys() - exact.keys()], junctions)
    triangles, free_faces = _simplified_free_form(layout, points, list(junction_of), tolerance)
    in_use = np.zeros(len(points), bool)
    in_use[triangles] = True

    edges: list[Edge] = []
    corners = {}
    for index, chain in kept.items():
        if index not in exact:
            corners[len(edges)] = own = _surviving(chain, in_use)
            curves[index] = Curve("polyline", {}, points[own])
        first, last = (junction_of[end] if chain.has_ends else NONE for end in chain.vertices[[0, -1]].tolist())
        edges.append(Edge(*curves[index], (first, last), chain.patches, tangent=contacts[index].tangent))
    edge_of = {index: number for number, index in enumerate(kept)}
    faces = [_face(layout, patch, edge_of) for patch in layout.patches]
    places = np.reshape([junction.point for junction in numbers], (-1, 3))
    return Outline(layout, faces, edges, places, junction_of, corners, points, triangles, free_faces)


def _require_contact(
    layout: Layout, contacts: dict[int, Contact], junctions: Junctions, memo: Memo, may_bridge: bool
) -> None:
    changes = []
    parted: set[Junction] = set()
    for index, contact in contacts.items():
        chain = layout.chains[index]
        holds = memo(Contact.holds_at, contact, layout.skin.points[chain.vertices])
        if not holds.all():
            changes.append(parting(layout, chain, contact, chain.vertices[~holds], may_bridge))
            parted.update(junctions.ends_of(chain) if chain.has_ends else ())
    unsound = (one for one in junctions.all() if not one.is_sound and one not in parted)
    changes += [parting_at(layout, one, may_bridge) for one in unsound]
    if changes:
        raise Misfit(changes)


def _exact_curves(layout: Layout, contacts: dict[int, Contact], junctions: Junctions, memo: Memo) -> dict[int, Curve]:
    curves, changes = {}, []
    for index, contact in contacts.items():
        chain = layout.chains[index]
        rough = layout.skin.points[chain.vertices]
        ends = np.array([end.point for end in junctions.ends_of(chain)]) if chain.has_ends else None
        if chain.patches[1] == NONE:
            curves[index] = open_border(contact.surfaces[0], rough, ends, contact.tolerance)
        elif curve := memo(curve_between, contact, rough, ends):
            curves[index] = curve
        else:
            changes.append(parting(layout, chain, contact, chain.vertices, may_bridge=False))
    if changes:
        raise Misfit(changes)
    return curves


def _moved_onto_edges(layout: Layout, chains: list[Chain], junctions: Junctions) -> Floats:
    points = layout.skin.points.copy()
    for chain in chains:
        for surface in layout.surfaces_at(chain):
            points[chain.vertices] = surface.projected(_less_ragged(points[chain.vertices], layout.skin.slack))
    for vertex, junction in junctions.at.items():
        points[vertex] = junction.point
    return points


def _less_ragged(points: Floats, slack: float) -> Floats:
    """A border that follows the triangles of a dense skin zigzags. The corners of long sides are meant."""
    is_short = np.linalg.norm(np.diff(points, axis=0), axis=1) < 2 * slack
    for _ in range(2):
        eased = (points[:-2] + 2 * points[1:-1] + points[2:]) / 4
        np.copyto(points[1:-1], eased, where=(is_short[1:] & is_short[:-1])[:, None])
    return points


def _simplified_free_form(layout: Layout, points: Floats, junctions: list[int], tolerance: float) -> tuple[Ints, Ints]:
    skin = layout.skin
    free = np.flatnonzero(skin.labels < 0)
    if not len(free):
        return np.empty((0, 3), np.int32), np.empty(0, np.int32)
    locked = np.zeros(len(points), bool)
    locked[junctions] = True
    triangles, sources = simplify(
        points, skin.triangles[free], locked, max(tolerance / 3, _FREE_FORM_ERROR * skin.diagonal)
    )
    return triangles, layout.patch_of[free[sources]]


def _surviving(chain: Chain, in_use: np.ndarray) -> Ints:
    vertices = chain.vertices[:-1][in_use[chain.vertices[:-1]]]
    return np.append(vertices, chain.vertices[-1] if chain.has_ends else vertices[0])


def _face(layout: Layout, patch: Patch, edge_of: dict[int, int]) -> Face:
    skin, surface = layout.skin, patch.surface
    loops = [[(edge_of[chain], forward) for chain, forward in loop if chain in edge_of] for loop in patch.loops]
    loops = [loop for loop in loops if loop]
    inferred = bool(skin.areas[patch.triangles] @ skin.inferred[patch.triangles] > patch.area / 2)
    if surface is None:
        return Face("free_form", {}, loops, False, None, inferred)
    some = patch.some_triangles
    facing = (surface.slopes(skin.centers[some])[1] * skin.normals[some]).sum(axis=1) @ skin.areas[some]
    return Face(surface.kind, surface.parameters, loops, bool(facing < 0), surface.primitive, inferred)
