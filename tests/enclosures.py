"""Assets with known answers, and a judge of colliders that shares no code with them."""

import numpy as np
import trimesh
from scipy.spatial import ConvexHull


def slabs(*bounds):
    return trimesh.util.concatenate([trimesh.creation.box(bounds=np.reshape(one, (2, 3))) for one in bounds])


def house():
    """Of 0.1 m slabs. The door, 0.9 x 2 m, is about x = 1.45 in the wall at y = 0; the window is opposite."""
    return slabs(
        (0, 0, -0.1, 4, 5, 0),
        (0, 0, 2.6, 4, 5, 2.7),
        (0, 0.1, 0, 0.1, 4.9, 2.6),
        (3.9, 0.1, 0, 4, 4.9, 2.6),
        (0, 0, 0, 1, 0.1, 2.6),
        (1.9, 0, 0, 4, 0.1, 2.6),
        (1, 0, 2, 1.9, 0.1, 2.6),
        (0, 4.9, 0, 1.5, 5, 2.6),
        (2.7, 4.9, 0, 4, 5, 2.6),
        (1.5, 4.9, 0, 2.7, 5, 1),
        (1.5, 4.9, 2, 2.7, 5, 2.6),
    )


def chair():
    """Round legs that pierce the seat, and a back that leans."""
    seat, back = slabs((-0.22, -0.22, 0.42, 0.22, 0.22, 0.46)), slabs((-0.22, -0.015, 0, 0.22, 0.015, 0.5))
    back.apply_transform(trimesh.transformations.rotation_matrix(-0.2, (1, 0, 0))).apply_translation((0, 0.2, 0.44))
    places = [(x, y) for x in (-0.18, 0.18) for y in (-0.18, 0.18)]
    legs = [trimesh.creation.cylinder(0.02, segment=[(1.2 * x, 1.2 * y, 0), (x, y, 0.44)]) for x, y in places]
    return trimesh.util.concatenate([seat, back, *legs])


def _outside(shape, points):
    if shape["kind"] == "hull":
        planes = ConvexHull(shape["vertices"]).equations
        return (points @ planes[:, :3].T + planes[:, 3]).max(axis=1)
    offsets = points - shape["center"]
    if shape["kind"] == "box":
        past = np.abs(offsets @ np.transpose(shape["axes"])) - np.divide(shape["size"], 2)
        return np.linalg.norm(np.maximum(past, 0), axis=1) + np.minimum(past.max(axis=1), 0)
    axis = np.array(shape.get("axis", (0, 0, 1)))
    past, reach = np.abs(offsets @ axis) - shape.get("length", 0) / 2, np.linalg.norm(np.cross(offsets, axis), axis=1)
    if shape["kind"] == "cylinder":
        return np.maximum(past, reach - shape["radius"])
    return np.hypot(np.maximum(past, 0), reach) - shape["radius"]


def outside(shapes, points):
    """How far each point is outside all the shapes; negative within one."""
    return np.min([_outside(shape, np.asarray(points, float)) for shape in shapes], axis=0)


def surface_points(mesh):
    return np.concatenate([mesh.vertices, trimesh.sample.sample_surface(mesh, 5000, seed=0)[0]])


def encloses(shapes, mesh, slack=1e-7):
    return outside(shapes, surface_points(mesh)).max() <= slack * mesh.scale
