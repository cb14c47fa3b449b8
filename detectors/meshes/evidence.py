"""Whether facets whose corners lie on a curved shape are really a tessellation of it.

Corners alone mislead. Any two circles on one axis lie on a sphere, and any three on a torus; the corners of a flat on
a shaft lie on the shaft; and a small enough piece of any smooth surface lies on some torus.
"""

import math

import numpy as np

from ..arrays import Floats, Ints
from ..compiled import lean_kernel
from ..samples import Sample, principal_axes, size
from ..shapes.kinds import FREEDOM, distance
from ..shapes.shape import CONE, CYLINDER, SPHERE, Shape
from ..vectors import TINY, row, squared_distance
from .mesh import Mesh
from .spreading import Chords

FEWEST_FACETS = 3
_LEAST_SURPRISE = 10.0  # the natural logarithm of the odds against fitting by chance
_DEPTH_STEP = 3.0
_MOST_FLATS = 6
_NEAR_MISS = 4.0  # in tolerances
MOST_FADING = 0.4
_MOST_ALIGNED = 0.7  # the length of the mean normal; half a cylinder has 0.64


def chord_limit(shape: Shape, depths: Floats, tolerance: float) -> float:
    """The depth beyond which facets are other surfaces: where a few are far deeper than all the rest."""
    ordered = np.sort(depths)[::-1]
    most = max(len(depths) // 2, 2)
    most = min(most, _MOST_FLATS) if shape.kind in (CYLINDER, CONE) else most
    steps = np.flatnonzero(ordered[:-1][:most] > _DEPTH_STEP * (ordered[1:][:most] + tolerance))
    return float(ordered[steps[-1]]) if len(steps) else math.inf


def is_tessellation(mesh: Mesh, chords: Chords, shape: Shape, members: Ints, sample: Sample, spare: int) -> bool:
    """`spare` is how many more corners than parameters are needed."""
    redundancy = size(sample) - FREEDOM[shape.kind]
    if len(members) < FEWEST_FACETS or redundancy < spare:
        return False
    bulge = principal_axes(sample)[2][2] / chords.facets.slack[members].max()
    if bulge < 2 or redundancy * math.log(bulge) < _LEAST_SURPRISE:
        return False
    faces = chords.facets.faces.joined(members)
    if shape.kind == CONE and _is_pyramid(mesh, shape, faces, chords.smooth):
        return False
    fading, inner_corners = survey_border(mesh, chords, shape, members)
    ends = fading < MOST_FADING or _wraps(chords, members)
    return ends and inner_corners >= {CYLINDER: 0, CONE: 0, SPHERE: 1}.get(shape.kind, 3)


def _wraps(chords: Chords, members: Ints) -> bool:
    """Whether the facets turn too far round to be a small piece of anything smooth."""
    areas = chords.facets.areas[members]
    return bool(np.linalg.norm(areas @ chords.facets.normals[members]) < _MOST_ALIGNED * areas.sum())


def _is_pyramid(mesh: Mesh, cone: Shape, faces: Ints, smooth: float) -> bool:
    """A low pyramid's sides meet at small angles, but each goes far round its axis."""
    spokes = np.cross(mesh.vertices[mesh.faces[faces[:32]]] - cone.origin, cone.axis)
    lengths = np.linalg.norm(spokes, axis=2)
    following = (1, 2, 0)
    products = lengths * lengths[:, following]
    off_axis = products > 0.01 * products.max(axis=1, keepdims=True)
    cosines = np.divide((spokes * spokes[:, following]).sum(axis=2), products, np.ones_like(products), where=off_axis)
    return bool(np.median(cosines.min(axis=1)) < math.cos(1.5 * math.acos(smooth)))


def survey_border(mesh: Mesh, chords: Chords, shape: Shape, members: Ints) -> tuple[float, int]:
    """The share of the border that fades, and the most corners off the border that one face has.

    A true surface ends, and the next face is far from it. On a free-form surface the next face misses narrowly.
    """
    return _survey_border(mesh, chords, shape, members, chords.facets.faces.joined(members))


@lean_kernel
def _survey_border(mesh: Mesh, chords: Chords, shape: Shape, members: Ints, faces: Ints) -> tuple[float, int]:
    of_face, on_border = chords.facets.of_face, chords.places
    for facet in members:
        chords.seen[facet] = True
    perimeter, fading, most_inner = TINY, 0.0, 0
    for face in faces:
        for side in range(3):
            other = mesh.neighbours[face, side]
            facet = of_face[other] if other >= 0 else -1
            if facet < 0 or not chords.seen[facet]:
                on_border[mesh.faces[face, side]] = 0
                start, end = mesh.faces[face, side], mesh.faces[face, (side + 1) % 3]
                length = math.sqrt(squared_distance(row(mesh.vertices, start), row(mesh.vertices, end)))
                perimeter += length
                if facet >= 0 and chords.free[facet]:
                    miss = 0.0
                    for corner in range(3):
                        miss = max(miss, abs(distance(shape, row(mesh.vertices, mesh.faces[other, corner]))))
                    slack = chords.facets.slack[facet]
                    fading += length * (slack / _NEAR_MISS < miss < _NEAR_MISS * slack)
    for face in faces:
        inner = 0
        for corner in range(3):
            inner += on_border[mesh.faces[face, corner]] < 0
        most_inner = max(most_inner, inner)
    for face in faces:
        chords.seen[of_face[face]] = False
        for corner in range(3):
            on_border[mesh.faces[face, corner]] = -1
    return fading / perimeter, most_inner
