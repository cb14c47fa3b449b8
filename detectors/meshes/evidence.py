"""Whether facets whose corners lie on a curved shape are really a tessellation of it.

Corners alone mislead. Any two circles on one axis lie on a sphere, and any three on a torus; the corners of a flat on
a shaft lie on the shaft; and a small enough piece of any smooth surface lies on some torus.
"""

import math

import numpy as np

from ..arrays import Floats, Ints
from ..compiled import lean_kernel
from ..samples import Sample, principal_axes, size
from ..shapes.ellipsoid import own_frame
from ..shapes.kinds import FREEDOM, distance
from ..shapes.shape import CONE, CYLINDER, ELLIPSOID, SPHERE, Shape
from ..vectors import TINY, row, squared_distance
from .mesh import Mesh
from .spreading import Chords

FEWEST_FACETS = 3
_LEAST_SURPRISE = 10.0  # the natural logarithm of the odds against fitting by chance
_FEW_CORNERS, _MOST_LEAN = 16, 0.03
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
    if _is_lookalike(mesh, chords, shape, members, sample):
        return False
    fading, inner_corners = survey_border(mesh, chords, shape, members)
    ends = fading < MOST_FADING or _wraps(chords, members)
    return ends and inner_corners >= {CYLINDER: 0, CONE: 0, SPHERE: 1}.get(shape.kind, 3)


def _is_lookalike(mesh: Mesh, chords: Chords, shape: Shape, members: Ints, sample: Sample) -> bool:
    """Whether the facets are one of the symmetric figures whose corners lie on this kind without being it."""
    facets = chords.facets
    if shape.kind == CYLINDER:  # the ends of a hipped roof lean along its axis
        return size(sample) < _FEW_CORNERS and np.abs(facets.normals[members] @ shape.axis).max() > _MOST_LEAN
    if shape.kind == CONE:
        return _is_pyramid(mesh, shape, facets.faces.joined(members), chords.smooth)
    return shape.kind != SPHERE and _is_three_bands(shape, sample, facets.slack[members].max())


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


def _is_three_bands(shape: Shape, sample: Sample, tolerance: float) -> bool:
    """A cylinder between two like chamfers lies on a torus and an ellipsoid. A true torus is divided evenly."""
    offsets = sample[:3].T - shape.origin
    if shape.kind == ELLIPSOID:
        return any(len(_steps(offsets @ axis, tolerance)) <= 3 for axis in own_frame(shape))
    outward = np.linalg.norm(np.cross(offsets, shape.axis), axis=1) - shape.radius
    spokes = outward + 1j * (offsets @ shape.axis)
    steps = _steps(shape.form * np.angle(spokes * spokes.mean().conjugate()), tolerance)
    return len(steps) < 3 or (len(steps) == 3 and np.ptp(steps) > 0.02 * steps.max())


def _steps(levels: Floats, tolerance: float) -> Floats:
    steps = np.diff(np.sort(levels))
    return steps[steps > 2 * tolerance]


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
