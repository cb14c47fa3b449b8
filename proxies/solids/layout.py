"""The topology of a skin: its patches of one label, the chains of edges between them, and each patch's loops."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ...detectors.arrays import Flags, Ints
from ...detectors.grouping import members_by_label
from ...detectors.meshes.topology import connected, edge_ends, numbered
from ...detectors.shapes.surface import Surface
from .skin import FREE_FORM, Skin
from .solid import NONE, Loop

_SAMPLE = 2000  # triangles


@dataclass
class Patch:
    surface: Surface | None  # None for free form
    triangles: Ints
    area: float
    loops: list[Loop]  # of chains

    @property
    def some_triangles(self) -> Ints:
        return self.triangles[:: len(self.triangles) // _SAMPLE + 1]


@dataclass
class Chain:
    vertices: Ints  # of the skin; a closed chain repeats its first
    patches: tuple[int, int]  # left, and right or NONE
    has_ends: bool  # whether its first and last vertices are junctions


@dataclass
class Layout:
    skin: Skin
    patch_of: Ints
    patches: list[Patch]
    chains: list[Chain]

    def surfaces_at(self, chain: Chain) -> tuple[Surface, ...]:
        beside = (self.patches[patch].surface for patch in chain.patches if patch != NONE)
        return tuple(surface for surface in beside if surface)

    def is_by_free_form(self, chain: Chain) -> bool:
        return any(patch != NONE and self.patches[patch].surface is None for patch in chain.patches)

    def touching(self, patch: int, vertices: Ints) -> Ints:
        """The triangles of a patch that have one of these vertices."""
        triangles = self.patches[patch].triangles
        return triangles[np.isin(self.skin.triangles[triangles], vertices).any(axis=1)]


def patches_of(labels: Ints, twins: Ints) -> Ints:
    """Number the connected runs of one label."""
    edges = np.flatnonzero(twins > np.arange(len(twins)))
    own, other = edges // 3, twins[edges] // 3
    alike = labels[own] == labels[other]
    return numbered(connected(len(labels), own[alike], other[alike]))


def lay_out(skin: Skin) -> Layout:
    twins, areas = skin.twins, skin.areas
    patch_of = patches_of(skin.labels, twins)
    patches = [
        Patch(_surface(skin, skin.labels[triangles[0]]), triangles, float(areas[triangles].sum()), [])
        for triangles in members_by_label(patch_of, int(patch_of.max(initial=-1)) + 1)
    ]
    layout = Layout(skin, patch_of, patches, [])
    across = np.where(twins < 0, NONE, patch_of[twins // 3])
    on_border = across != np.repeat(patch_of, 3)
    following = _following(on_border, twins)
    # A chain goes on for as long as the patch on its other side does.
    beyond = twins[following]
    goes_on = np.where(twins < 0, beyond < 0, (beyond >= 0) & (following[beyond] == twins))
    starts, ends = edge_ends(skin.triangles)
    chain_of: dict[int, int] = {}
    for cycle in _cycles(np.flatnonzero(on_border), following):
        patch, loop = int(patch_of[cycle[0] // 3]), []
        for run in _runs(cycle, goes_on[cycle]):
            if (twin := int(twins[run[0]])) in chain_of:
                loop.append((chain_of[twin], False))
                continue
            chain_of.update(dict.fromkeys(run.tolist(), len(layout.chains)))
            loop.append((len(layout.chains), True))
            vertices = np.append(starts[run], ends[run[-1]])
            layout.chains.append(Chain(vertices, (patch, int(across[run[0]])), not goes_on[run[-1]]))
        patches[patch].loops.append(loop)
    return layout


def _surface(skin: Skin, label: int) -> Surface | None:
    return None if label == FREE_FORM else skin.surfaces[label]


def next_edges(edges: Ints) -> Ints:
    """The next edge of the same triangle."""
    return np.where(edges % 3 == 2, edges - 2, edges + 1)


def _following(on_border: Flags, twins: Ints) -> Ints:
    """For each edge on a border, the next one round its patch."""
    following = next_edges(np.arange(len(twins), dtype=np.int32))
    turning = np.flatnonzero(on_border)
    while len(turning := turning[~on_border[following[turning]]]):
        following[turning] = next_edges(twins[following[turning]])
    return following


def _cycles(edges: np.ndarray, following: Ints) -> list[Ints]:
    successors = dict(zip(edges.tolist(), following[edges].tolist(), strict=True))
    cycles = []
    for first in edges.tolist():
        cycle, edge = [], first
        while edge in successors:
            cycle.append(edge)
            edge = successors.pop(edge)
        if cycle:
            cycles.append(np.array(cycle, np.int32))
    return cycles


def _runs(cycle: Ints, goes_on: Flags) -> list[Ints]:
    cuts = np.flatnonzero(~goes_on) + 1
    if not len(cuts):
        return [cycle]
    twice = np.tile(cycle, 2)
    return [twice[start:stop] for start, stop in pairwise([*cuts, cuts[0] + len(cycle)])]
