"""Blender objects as arrays: in world space, with their modifiers and instances."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import bpy
import numpy as np
from bpy.types import Mesh, Object, PointCloud
from numpy.typing import ArrayLike, NDArray

from ..errors import PrimitivaError
from ..formats.capture import Capture
from ..jobs.job import identical
from ..jobs.memory import KEPT
from . import arrays
from .units import scene_units

_BLOCK = 16_384  # rows that are converted and transformed together, while they are in the cache


@dataclass
class _Geometry:
    """One mesh or point cloud, and everywhere that it stands."""

    points: NDArray[np.float32]
    normals: NDArray[np.float32] | None
    faces: NDArray[np.int32]
    polygons: NDArray[np.int32]
    matrices: list[NDArray[np.float64]]


def capture_objects(objects: Collection[Object]) -> Capture:
    """What the objects show, as one capture in the scene's units.

    It is a point cloud if most of its points belong to geometry that has no faces.
    """
    return _capture(_shown(objects))


def recaptured(obj: Object) -> Capture:
    """`capture_objects` for work that is repeated. While nothing changes it gives the same arrays, so leave them be."""
    shown, (known, capture) = (_shown([obj]), scene_units(bpy.context.scene)), KEPT.get(__name__, (None, None))
    if not identical(shown, known):
        KEPT[__name__] = shown, (capture := _capture(shown[0]))
    return replace(capture)


def _shown(objects: Collection[Object]) -> list[_Geometry]:
    arrays.require_stored(objects)
    with revealed(objects):
        return _geometries(objects)


def _capture(geometries: list[_Geometry]) -> Capture:
    parts = [_placed(geometry, matrix) for geometry in geometries for matrix in geometry.matrices]
    if not parts:
        raise PrimitivaError("There is no visible mesh or point cloud with any points")
    capture = _joined(parts)
    capture.units, capture.up = scene_units(bpy.context.scene), "z"
    return capture


def keeps_topology(source: Object) -> bool:
    """Whether the object's capture has exactly the points and polygons of its own data, in their order."""
    if source.is_instancer or source.particle_systems:
        return False
    modifiers = [modifier.type for modifier in source.modifiers if modifier.show_viewport]
    if not modifiers:
        return True
    if "NODES" in modifiers or not isinstance(source.data, Mesh):
        return False  # nodes can reorder points, and leave no trace of it
    stored = arrays.Polygons.of_mesh(source.data)
    shown = arrays.Polygons.of_mesh(source.evaluated_get(bpy.context.evaluated_depsgraph_get()).data)
    return len(stored.points) == len(shown.points) and np.array_equal(stored.corners, shown.corners)


@contextmanager
def revealed(objects: Collection[Object]) -> Iterator[None]:
    """Blender lists no instances of hidden objects, and a scan is hidden while its coloured copy is shown."""
    hidden = [obj for obj in objects if obj.hide_get()]
    for obj in hidden:
        obj.hide_set(False)
    try:
        yield
    finally:
        for obj in hidden:
            obj.hide_set(True)


def _geometries(objects: Collection[Object]) -> list[_Geometry]:
    wanted = set(objects)
    by_address: dict[int, _Geometry] = {}
    for instance in bpy.context.evaluated_depsgraph_get().object_instances:
        owner = instance.parent if instance.is_instance else instance.object
        data = instance.object.data
        if owner.original in wanted and instance.show_self and isinstance(data, Mesh | PointCloud):
            if data.as_pointer() not in by_address:
                by_address[data.as_pointer()] = _read(data)
            by_address[data.as_pointer()].matrices.append(np.array(instance.matrix_world, np.float64))
    return [geometry for geometry in by_address.values() if len(geometry.points)]


def _read(data: Mesh | PointCloud) -> _Geometry:
    normal: Any = data.attributes.get("normal")
    has_normals = normal and (normal.data_type, normal.domain) == ("FLOAT_VECTOR", "POINT")
    normals = arrays.read_attribute(data, "normal") if has_normals else None
    if isinstance(data, Mesh) and data.polygons:
        return _Geometry(arrays.positions(data), normals, arrays.triangles(data), arrays.triangle_polygons(data), [])
    return _Geometry(arrays.positions(data), normals, np.empty((0, 3), np.int32), np.empty(0, np.int32), [])


def _placed(geometry: _Geometry, matrix: NDArray[np.float64]) -> Capture:
    linear = matrix[:3, :3]
    part = Capture(_mapped(geometry.points, linear, matrix[:3, 3]))
    if geometry.normals is not None:
        part.normals = _unit(_mapped(geometry.normals, np.linalg.pinv(linear).T))
    if len(geometry.faces):
        # A mirror turns the winding round, but not the outside in.
        part.faces = geometry.faces[:, ::-1].copy() if np.linalg.det(linear) < 0 else geometry.faces
        part.polygons = geometry.polygons
    return part


def _mapped(vectors: NDArray[np.float32], linear: NDArray[np.float64], shift: ArrayLike = 0.0) -> NDArray[np.float64]:
    mapped = np.empty(vectors.shape)
    with np.errstate(invalid="ignore"):  # rows that are not finite stay so
        for start in range(0, len(vectors), _BLOCK):
            block = np.matmul(vectors[start : start + _BLOCK], linear.T, out=mapped[start : start + _BLOCK])
            if np.any(shift):
                block += shift
    return mapped


def _unit(vectors: NDArray[np.float64]) -> NDArray[np.float64]:
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    vectors /= np.where(np.isfinite(lengths) & (lengths > 0), lengths, 1.0)[:, None]
    return vectors


def _joined(parts: list[Capture]) -> Capture:
    if len(parts) == 1:
        return parts[0]
    whole = Capture(np.concatenate([part.points for part in parts]))
    normals = [part.normals for part in parts if part.normals is not None]
    if len(normals) == len(parts):
        whole.normals = np.concatenate(normals)
    if 2 * sum(len(part.points) for part in parts if part.faces is not None) >= len(whole.points):
        whole.faces, whole.polygons = _joined_faces(parts)
    return whole


def _joined_faces(parts: list[Capture]) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    faces, polygons = [], []
    first_point = first_polygon = 0
    for part in parts:
        if part.faces is not None and part.polygons is not None:
            faces.append(part.faces + first_point)
            polygons.append(part.polygons + first_polygon)
            first_polygon += int(part.polygons[-1]) + 1
        first_point += len(part.points)
    return np.concatenate(faces), np.concatenate(polygons)
