"""Where the surfaces do not meet as a skin says, and what to try there next."""

from typing import NamedTuple

import numpy as np

from ...detectors.arrays import Floats, Ints
from ...detectors.shapes.surface import Surface
from .contacts import Contact, contact_along
from .junctions import Junction
from .layout import Chain, Layout
from .measures import fitted_plane
from .meeting import sines
from .skin import FREE_FORM
from .solid import NONE

_STEEPEST_STEP = 0.7  # the least sine between an inferred step and the faces that it joins


class Change(NamedTuple):
    triangles: Ints
    surface: Surface | None = None  # what they become; None for free form


class Misfit(Exception):  # noqa: N818
    def __init__(self, changes: list[Change]) -> None:
        self.changes = changes

    def apply(self, layout: Layout, sweeping: bool) -> None:
        """Relabel the skin. If `sweeping`, the whole of each patch at fault becomes free form."""
        skin = layout.skin
        for triangles, surface in self.changes:
            if sweeping:
                skin.labels[np.isin(layout.patch_of, layout.patch_of[triangles])] = FREE_FORM
            elif surface is None:
                skin.labels[triangles] = FREE_FORM
            else:
                if surface not in skin.surfaces:
                    skin.surfaces.append(surface)
                    skin.inferred[triangles] = True
                skin.labels[triangles] = skin.surfaces.index(surface)


def _smallest(layout: Layout, patches: list[int]) -> int:
    """The analytic patch that is the likeliest to be wrong."""
    analytic = (patch for patch in patches if patch != NONE and layout.patches[patch].surface)
    return min(analytic, key=lambda patch: layout.patches[patch].area)


def parting(layout: Layout, chain: Chain, contact: Contact, vertices: Ints, may_bridge: bool) -> Change:
    """Keep apart two surfaces that do not meet at these vertices of their chain.

    In a scan, a face between them may have been too narrow for the skin, or even to be detected.
    """
    if may_bridge and (bridge := _bridge(layout, chain, contact, layout.skin.points[vertices])):
        return Change(np.concatenate([layout.touching(patch, vertices) for patch in chain.patches]), bridge)
    return Change(layout.touching(_smallest(layout, list(chain.patches)), vertices))


def parting_at(layout: Layout, junction: Junction, may_bridge: bool) -> Change:
    """Keep apart surfaces that have no point in common here. A narrow face that the skin pinches is widened."""
    patches = [patch for chain in junction.chains for patch in layout.chains[chain].patches]
    narrow, vertices = _smallest(layout, patches), np.array(junction.vertices)
    if may_bridge and patches.count(narrow) > 2:
        around = [layout.touching(patch, vertices) for patch in set(patches) - {NONE}]
        return Change(np.concatenate(around), layout.patches[narrow].surface)
    return Change(layout.touching(narrow, vertices))


def _bridge(layout: Layout, chain: Chain, contact: Contact, points: Floats) -> Surface | None:
    skin, beside = layout.skin, layout.surfaces_at(chain)
    others = (surface for surface in skin.surfaces if surface not in beside)
    gaps = {surface: float(np.abs(surface.slopes(points)[0]).mean()) for surface in others}
    near = sorted((surface for surface, gap in gaps.items() if gap < skin.slack), key=gaps.__getitem__)
    for surface in (*near, *_steps(beside, points, skin.slack)):
        contacts = (contact_along((surface, one), points, skin.slack, contact.tolerance) for one in beside)
        if all(one.holds_at(points).all() for one in contacts):
            return surface
    return None


def _steps(beside: tuple[Surface, ...], points: Floats, slack: float) -> list[Surface]:
    """The plane of a step from one surface to the other, if the points follow one."""
    if len(points) < 12:
        return []
    normals = beside[0].slopes(points)[1]
    riser = np.vstack([points - 3 * slack * normals, points + 3 * slack * normals])
    middle, normal, scatter = fitted_plane(riser)
    plane = Surface.new("plane", {"point": middle.tolist(), "normal": normal.tolist()})
    steep = all(sines((plane, one), points).min() > _STEEPEST_STEP for one in beside)
    return [plane] if steep and scatter < slack / 2 else []
