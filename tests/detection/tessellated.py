"""Small meshes whose answers are known. Each is a pair of vertices and outward triangles."""

import numpy as np
import trimesh
from mapbox_earcut import triangulate_float64

import primitiva


def detect(mesh, **options):
    return primitiva.detect(mesh[0], faces=mesh[1], **options)


def of_kind(model, kind):
    return [primitive for primitive in model.primitives if primitive.kind == kind]


def joined(*meshes):
    starts = np.cumsum([0, *(len(vertices) for vertices, _ in meshes)])
    faces = [faces + start for (_, faces), start in zip(meshes, starts, strict=False)]
    return np.vstack([vertices for vertices, _ in meshes]), np.vstack(faces)


def unwelded(mesh):
    vertices, faces = mesh
    return vertices[faces.ravel()], np.arange(faces.size).reshape(-1, 3)


def lofted(rings):
    """Through closed rings of equal length, which run anticlockwise and upwards for an outer wall."""
    index = np.arange(len(rings) * len(rings[0])).reshape(len(rings), -1)
    following = np.roll(index, -1, axis=1)
    quads = np.stack([index[:-1], following[:-1], following[1:], index[1:]], axis=-1).reshape(-1, 4)
    return np.vstack(rings), quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)


def circle(radius, height, sides, center=(0, 0)):
    angles = np.arange(sides) * 2 * np.pi / sides
    return np.column_stack([center + radius * np.column_stack([np.cos(angles), np.sin(angles)]), [height] * sides])


def turned(profile, sides=24):
    """From (radius, height) pairs."""
    return lofted([circle(radius, height, sides) for radius, height in profile])


def cap(rings, up):
    """The level polygon inside the first ring and outside the others."""
    vertices, ends = np.vstack(rings), np.cumsum([len(ring) for ring in rings], dtype=np.uint32)
    faces = triangulate_float64(vertices[:, :2].copy(), ends).reshape(-1, 3).astype(int)
    return vertices, faces if up else faces[:, ::-1]


def prism(ring, height):
    top = ring + (0, 0, height)
    return joined(lofted([ring, top]), cap([ring], up=False), cap([top], up=True))


def box(size=(1, 2, 3), center=(0, 0, 0)):
    mesh = trimesh.creation.box(size)
    return np.array(mesh.vertices) + center, np.array(mesh.faces)


def _rounded_rectangle(radius, height):
    """About corner centres at (+-25, +-15), with four facets to a corner."""
    angles = np.pi / 2 * (np.arange(4)[:, None] + np.linspace(0, 1, 5)).ravel()
    centers = np.repeat([(25, 15), (-25, 15), (-25, -15), (25, -15)], 5, axis=0)
    return np.column_stack([centers + radius * np.column_stack([np.cos(angles), np.sin(angles)]), [height] * 20])


def plate():
    """As in an STL file: corners of radius 5, a top fillet of radius 1, a hole of diameter 8 and a hex socket."""
    fillet = [_rounded_rectangle(4 + np.cos(turn), 7 + np.sin(turn)) for turn in np.linspace(0, np.pi / 2, 5)]
    base = _rounded_rectangle(5, 0)
    hole = [circle(4, height, 24, (-12, 0)) for height in (8, 0)]
    socket = [circle(5, height, 6, (12, 0)) for height in (8, 3)]
    walls = lofted([base, *fillet]), lofted(hole), lofted(socket)
    caps = cap([base, hole[1]], up=False), cap([fillet[-1], hole[0], socket[0]], up=True), cap(socket[1:], up=True)
    vertices, faces = unwelded(joined(*walls, *caps))
    return vertices.astype(np.float32), faces


def blob(subdivisions):
    """A smooth surface that is no primitive anywhere."""
    ball = trimesh.creation.icosphere(subdivisions)
    x, y, z = np.array(ball.vertices).T
    swell = 1 + 0.25 * np.sin(3 * x + 1) * np.cos(4 * y) + 0.2 * np.sin(5 * z + 2 * x)
    return np.array(ball.vertices) * swell[:, None], np.array(ball.faces)


def scanned_can(rng, sides=160, sigma=0.002):
    """A cylinder of radius 1 and height 2 on a flat ring, in small noisy faces."""
    floor = [(radius, 0) for radius in np.linspace(2, 1, sides // 6, endpoint=False)]
    vertices, faces = turned(floor + [(1, height) for height in np.linspace(0, 2, sides // 3)], sides)
    return vertices + rng.normal(scale=sigma, size=vertices.shape), faces
