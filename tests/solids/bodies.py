"""The solids that the tests share, and what must hold for every closed one."""

from collections import Counter
from functools import cache

import numpy as np
from scipy.spatial.transform import Rotation

import primitiva
from tests.solids.parts import PARTS, scanned

POSE = Rotation.random(rng=3)


@cache
def solid_of(name, source="posed"):
    """From a part's mesh, "upright" or "posed" and rounded as a file would have it, or from a posed "scan"."""
    part = PARTS[name]()
    if source == "scan":
        return primitiva.solid(POSE.apply(scanned(part)))
    points = part.points if source == "upright" else POSE.apply(part.points).astype(np.float32)
    return primitiva.solid(points, part.triangles)


def kinds_of(solid):
    return Counter(face.kind for face in solid.faces)


def assert_watertight(solid):
    """Each side is used once in each direction, by the polygons and by their triangles."""
    assert solid.closed
    for rings in (solid.polygons, solid.triangles.tolist()):
        sides = Counter(side for ring in rings for side in zip(ring, ring[1:] + ring[:1], strict=True))
        assert set(sides.values()) == {1}
        assert all((b, a) in sides for a, b in sides)
    uses = Counter(use for face in solid.faces for loop in face.loops for use in loop)
    assert uses == Counter((edge, forward) for edge in range(len(solid.edges)) for forward in (False, True))
