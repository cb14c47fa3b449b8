"""Scans of solids, and what must hold for every closed one."""

from collections import Counter

import numpy as np
import trimesh
from scipy.spatial.transform import Rotation


def scan_of(points, triangles, count, seed=0, noise=2e-4):
    """Points all over a mesh, in a random pose. The noise is a share of the diagonal."""
    mesh = trimesh.Trimesh(points, triangles, process=False)
    exact = trimesh.sample.sample_surface(mesh, count, seed=seed)[0]
    noisy = exact + np.random.default_rng(seed).normal(scale=noise * mesh.scale, size=exact.shape)
    return Rotation.random(rng=seed).apply(noisy)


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
