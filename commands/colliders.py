"""`primitiva.colliders`, and the files that colliders are written to."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .. import api
from ..detectors.upright import upright
from ..errors import PrimitivaError
from ..files import replacing
from ..formats import mesh_files
from ..formats import robots as robot_files
from ..formats.robots.result import RobotColliders
from ..formats.robots.robot import Robot
from ..options import BY_COMMAND, COMMON, SOURCE, WITHOUT_CYLINDERS, picked, resolve
from ..progress import Progress, silent
from ..proxies.asset import Asset
from ..proxies.colliders.result import Collider, Colliders, placed_mesh
from . import assets, robots
from .hitboxes import hitboxes

THROUGH_BLENDER = tuple(suffix for suffix in assets.THROUGH_BLENDER if suffix != ".obj")
WRITES = (".json", ".obj", ".ply", ".stl", *robot_files.WRITES, *THROUGH_BLENDER)

_MOST_ROWS = 2_000_000
_GREEN = (0.35, 0.8, 0.45)


def colliders(
    source: assets.Source | Robot, faces: ArrayLike | None = None, *, progress: Progress | None = None, **options: Any
) -> Colliders | RobotColliders:
    """Enclose an asset, a file, a capture, or (n, 3) points with or without (m, 3) `faces`, in a few convex shapes.

    Of a URDF, each link is enclosed. The options are those of `options.COLLIDERS` and `options.COMMON`, and `target`.
    """
    settings = resolve(BY_COMMAND["colliders"] + COMMON, options)
    if settings["bones"] or settings["ragdoll"]:
        if isinstance(source, Robot):
            raise PrimitivaError("A robot has no armature; leave out bones and ragdoll, and each link gets its shapes")
        return hitboxes(source, faces, settings, progress or silent)
    if settings["inside"] and settings["overshoot"]:
        raise PrimitivaError("Boxes inside the mesh have no overshoot; give either inside or overshoot")
    if isinstance(source, str | os.PathLike) and faces is None:
        source = read(source, **picked(SOURCE, settings))
    if isinstance(source, Robot):
        return robots.enclose(source, settings, _fit, progress or silent)
    return _fit(assets.mesh_or_cloud(source, faces, settings, looks=False), settings, progress or silent)


def _fit(asset: Asset, settings: dict[str, Any], progress: Progress) -> Colliders:
    if (rows := len(asset.triangles) or len(asset.points)) > _MOST_ROWS:
        raise PrimitivaError(f"{rows:,} triangles or points are more than the limit of {_MOST_ROWS:,}; thin the input")
    kinds, warnings = settings["kinds"], list(asset.warnings)
    if settings["target"] in WITHOUT_CYLINDERS and "cylinder" in kinds and not settings["inside"]:
        kinds = tuple(kind for kind in kinds if kind != "cylinder") or ("capsule",)
        warnings.append(f"{settings['target'].title()} has no cylinder, so the kinds were: {', '.join(kinds)}")
    from ..detectors.reporter import reporting
    from ..proxies.colliders.pipeline import make_colliders

    with reporting(settings["threads"], progress) as reporter:
        result = make_colliders(asset, settings | {"kinds": kinds}, reporter)
    return replace(result, options=api.recorded(settings), warnings=warnings + result.warnings)


def read(path: api.AnyPath, **options: Any) -> Asset | Robot:
    """Only the shape, which is all that colliders need. A cloud is an asset without triangles."""
    path = api.checked_path(path)
    if path.suffix.lower() in robot_files.READS:
        from ..formats.robots import reading

        return reading.read(path)
    return assets.read_mesh_or_cloud(path, options, looks=False, textures=False)


def write(result: Colliders, path: Path, _capture: Any, _name: str) -> None:
    """OBJ, PLY and STL get the shapes alone, as meshes. Engines' files get the source too."""
    source, suffix = result.source, path.suffix.lower()
    api.check_writable(path, list(map(Path, source.inputs)), WRITES, THROUGH_BLENDER)
    if suffix == ".json":
        result.save(path)
    elif suffix in THROUGH_BLENDER:
        lean, target = replace(result, source=assets.lean(source)), result.options["target"]
        kind = "hitboxes" if result.options.get("bones") else "colliders"
        warnings = assets.write_product(kind, lean, source, path, target, with_source=len(source.triangles) > 0)
        result.warnings += [warning for warning in warnings if warning not in result.warnings]
    elif not result.shapes:
        raise PrimitivaError(f"Cannot write {path}: there are no shapes. {' '.join(result.warnings)}")
    elif suffix in robot_files.WRITES:
        from ..formats.robots.writing import write_body

        is_obj = any(Path(file).suffix.lower() == ".obj" for file in source.inputs)  # simulators do not turn these
        write_body(source, result.shapes, upright(result.options.get("up") if is_obj else source.up), path)
    else:
        patches = [_patch(shape, f"{source.name}_{shape['kind']}_{i:02}") for i, shape in enumerate(result.shapes)]
        with replacing(path, source.inputs) as scratch:
            mesh_files.write(patches, source.up, scratch)


def write_links(result: RobotColliders, path: Path, capture: Any, name: str) -> None:
    """Formats without joints get the robot at rest."""
    api.check_writable(path, list(map(Path, result.robot.inputs)), WRITES, THROUGH_BLENDER)
    if path.suffix.lower() == ".json":
        result.save(path)
    elif path.suffix.lower() in robot_files.WRITES:
        from ..formats.robots.writing import write_robot

        warnings = write_robot(result.robot, {name: link.shapes for name, link in result.links.items()}, path)
        result.warnings += [warning for warning in warnings if warning not in result.warnings]
    else:
        write(result.at_rest(), path, capture, name)


def _patch(shape: Collider, name: str) -> mesh_files.Patch:
    points, triangles, faces = placed_mesh(shape)
    return mesh_files.Patch(name, points, triangles, np.tile(_GREEN, (len(points), 1)), faces)
