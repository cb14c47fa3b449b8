"""The faces of a solid. One that OpenCASCADE refuses is tried in other ways, and at last replaced by its facets."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

import numpy as np
from OCP.Geom import Geom_Surface
from OCP.ShapeBuild import ShapeBuild_ReShape
from OCP.TopoDS import TopoDS_Shape

from ...detectors.arrays import Ints
from ...proxies.solids.solid import NONE, Face, Solid
from .borders import Borders
from .facets import facets, spread
from .kernel import FAILURES
from .patches import patch_for
from .space import Space
from .surfaces import surfaces_for
from .trimming import has_sliver, is_sound, settled, trimmed

_MOST_PATCHED = 100  # free-form triangles in all: patches with longer borders take many seconds to trim


class Faces:
    def __init__(self, solid: Solid, space: Space) -> None:
        self._solid, self._space, self._points = solid, space, space.local(solid.vertices)
        self._owners = owners = solid.face_of_triangle
        counts = np.bincount(owners, minlength=len(solid.faces))
        self._triangles = np.split(solid.triangles[np.argsort(owners, kind="stable")], counts.cumsum()[:-1])
        free = np.array([face.kind == "free_form" for face in solid.faces])
        patched = counts[free].sum() < _MOST_PATCHED
        self._trials = {
            index: _trials(solid, face, self._triangles[index], space)
            for index, face in enumerate(solid.faces)
            if counts[index] and (patched or not free[index])
        }
        self._surfaces: dict[int, Geom_Surface] = {}
        self._staggered: set[int] = set()
        self._advance(self._trials)

    @property
    def faceted(self) -> set[int]:
        return set(range(len(self._solid.faces))) - self._surfaces.keys()

    def refuse(self, faces: set[int]) -> bool:
        """Make these faces in another way, or their neighbours if they are facets. False if no way is left."""
        chosen = faces & self._surfaces.keys() or self._beside(faces) & self._surfaces.keys()
        curved = {index for index in chosen if self._solid.faces[index].kind != "plane"}
        chosen = curved | chosen - self._beside(curved)  # a plane may only suffer from its neighbour's seam
        loose = {index: self._rings(index) - self._staggered for index in curved}
        self._staggered.update(*loose.values())
        self._advance(index for index in chosen if not loose.get(index))
        return bool(chosen)

    def pieces(self) -> list[list[TopoDS_Shape]]:
        """Of each face: itself, or its facets."""
        while True:  # a seam splits edges that other faces share, so each round starts afresh
            solid, space, faceted = self._solid, self._space, self.faceted
            points = spread(self._points, solid.triangles[np.isin(self._owners, list(faceted))], space.finest)
            borders, changes = Borders(solid, space, points, faceted, self._staggered), ShapeBuild_ReShape()
            made = {index: trimmed(solid.faces[index], on, borders, changes) for index, on in self._surfaces.items()}
            made = {index: settled(face, changes, space.tolerance) for index, face in made.items()}
            if not self.refuse({index for index, face in made.items() if not self._will_do(index, face)}):
                break
        return [
            [made[index]] if index in made else list(map(changes.Apply, facets(points, triangles, borders)))
            for index, triangles in enumerate(self._triangles)
        ]

    def _will_do(self, index: int, face: TopoDS_Shape) -> bool:
        sound = is_sound(face, self._points[self._triangles[index]])
        return sound and not (self._rings(index) - self._staggered and has_sliver(face))

    def _beside(self, faces: set[int]) -> set[int]:
        return {face for edge in self._solid.edges if not faces.isdisjoint(edge.faces) for face in edge.faces}

    def _rings(self, face: int) -> set[int]:
        """The edges of a curved face that meet no other."""
        own = self._solid.faces[face]
        edges = (index for loop in own.loops for index, _ in loop if own.kind not in ("plane", "free_form"))
        return {index for index in edges if self._solid.edges[index].junctions[0] == NONE}

    def _advance(self, faces: Iterable[int]) -> None:
        for index in faces:
            if surface := next(self._trials[index], None):
                self._surfaces[index] = surface
            else:
                self._surfaces.pop(index, None)


def _trials(solid: Solid, face: Face, triangles: Ints, space: Space) -> Iterator[Geom_Surface]:
    edges = [solid.edges[index] for loop in face.loops for index, _ in loop]
    with suppress(*FAILURES):
        if face.kind != "free_form":
            yield from surfaces_for(face, edges, solid.vertices[triangles].mean(axis=1), space)
        elif patch := patch_for(space.local(solid.vertices[triangles]), space.free_form_error):
            yield patch
