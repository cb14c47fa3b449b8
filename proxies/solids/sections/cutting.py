"""The section of a solid by a plane. Its mesh says what is cut, and its surfaces say exactly where."""

import math
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from ....detectors.arrays import Floats
from ....detectors.shapes.surface import Surface
from ....errors import PrimitivaError
from ..curves import evenly, length_of
from ..meeting import meet
from ..sketches import Line, as_point
from ..solid import Solid
from .pieces import piece_through
from .planes import Plane, drawing_frame, precision_of, rounded, size_of
from .section import Path, Piece, Section
from .slicing import Run, slices

_FEWEST_POINTS = 33
_FLUSH = 2  # times the precision: a face this near lies in the plane
_CLIPPED = 30  # times the precision: the longest way across a face that is only clipped
_FARTHEST_MOVE = 0.03  # of the solid's size: from the mesh to the surface, where the plane grazes it


def cut(solid: Solid, plane: Plane) -> Section:
    """A face that lies in the plane is drawn by its outline."""
    precision, (origin, axes) = precision_of(solid), drawing_frame(solid, plane)
    heights = (solid.vertices - origin) @ axes[2]
    chains = slices(solid, heights + _FLUSH * precision) or slices(solid, heights - _FLUSH * precision)
    knife = _Knife(solid, plane, precision)
    loops = [[((points - origin) @ axes[:2].T, exact) for points, exact in knife.refined(chain)] for chain in chains]
    if not any(loops):
        low, high = (rounded(solid, end) for end in np.sort(solid.vertices @ plane.normal)[[0, -1]])
        raise PrimitivaError(f"The plane {plane.name} misses the solid, which reaches from {low:.10g} to {high:.10g}")
    pieces = [[_piece(points, exact, precision) for points, exact in loop] for loop in loops if loop]
    bounds = np.sort(np.vstack([points for loop in loops for points, _ in loop]), axis=0)[[0, -1]]
    return Section(plane.name, origin, axes, pieces, bounds, solid.model.units)


def _piece(points: Floats, exact: bool, precision: float) -> Piece:
    if len(points) == 2:
        return Line(*map(as_point, points))
    return piece_through(points, precision) if exact else Path(points, smooth=False)


class _Knife:
    def __init__(self, solid: Solid, plane: Plane, precision: float) -> None:
        self._precision, self._gap = precision, 2 * max(precision, solid.tolerance)
        self._reach = _FARTHEST_MOVE * size_of(solid) + precision
        self._plane = Surface.new("plane", {"point": plane.foot_of(solid.vertices[0]), "normal": plane.normal})
        self._surfaces = [
            None if face.kind == "free_form" else Surface.new(face.kind, face.parameters) for face in solid.faces
        ]
        self._tangent = {frozenset(edge.faces) for edge in solid.edges if edge.tangent}

    def refined(self, chain: list[Run]) -> Iterator[tuple[Floats, bool]]:
        """The points of each piece, and whether they lie on a surface."""
        closed = np.array_equal(chain[0].points[0], chain[-1].points[-1])
        first = self._corner([chain[0], chain[-1]] if closed else chain[:1], chain[0].points[0])
        last = first if closed else self._corner(chain[-1:], chain[-1].points[-1])
        corners = [first, *(self._corner([one, other], other.points[0]) for one, other in pairwise(chain)), last]
        # A plane through a junction may clip a face there, which leaves nothing to draw.
        kept = [
            (run, start)
            for run, (start, end) in zip(chain, pairwise(corners), strict=True)
            if max(math.dist(start, end), length_of(run.points) / _CLIPPED) > self._precision
        ]
        ends = [start for _, start in kept[1:] + kept[:1]] if closed else [*(start for _, start in kept[1:]), last]
        for (run, start), end in zip(kept, ends, strict=False):
            yield from self._across(run, start, end)

    def _corner(self, runs: list[Run], rough: Floats) -> Floats:
        faces = frozenset(run.face for run in runs)
        surfaces = [surface for face in sorted(faces) if (surface := self._surfaces[face])]
        touching = [(surfaces[0], surfaces[1])] if len(surfaces) == 2 and faces in self._tangent else []
        found = self._met(surfaces, touching, rough[None])
        return self._plane.projected(rough[None] if found is None else found)[0]

    def _across(self, run: Run, start: Floats, end: Floats) -> Iterator[tuple[Floats, bool]]:
        surface = self._surfaces[run.face]
        if surface and surface.kind == "plane":
            yield np.array([start, end]), True
        elif surface and (apex := self._apex_at(surface, run.points)) is not None:
            yield np.array([start, apex]), True
            yield np.array([apex, end]), True
        else:
            rough = np.vstack([start, self._plane.projected(run.points[1:-1]), end])
            exact = self._met([surface], [], evenly(rough, max(len(rough), _FEWEST_POINTS))) if surface else None
            if exact is not None:
                exact = self._plane.projected(exact)
                exact[0], exact[-1] = start, end
            yield (rough, False) if exact is None else (exact, True)

    def _apex_at(self, surface: Surface, points: Floats) -> Floats | None:
        """The tip of a cone, if the cut turns there."""
        if surface.kind != "cone":
            return None
        apex = np.array([surface.parameters["apex"]], float)
        distances = np.linalg.norm(points - apex, axis=1)
        turns = distances.min() < distances[[0, -1]].min() / 2
        in_plane = abs(self._plane.slopes(apex)[0][0]) < self._precision
        return self._plane.projected(apex)[0] if turns and in_plane else None

    def _met(self, surfaces: list[Surface], touching: list[tuple[Surface, Surface]], rough: Floats) -> Floats | None:
        points, misses = meet([self._plane, *surfaces], touching, rough, self._reach)
        sound = misses.max() < self._gap and np.linalg.norm(points - rough, axis=1).max() < self._reach
        return points if sound else None
