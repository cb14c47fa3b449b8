"""The files that a chain of levels is written to."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from .. import api
from ..files import replacing
from ..formats import mesh_files
from ..proxies.asset import Asset
from ..proxies.colors import to_srgb
from ..proxies.lod.chain import Chain
from . import assets

THROUGH_BLENDER = tuple(suffix for suffix in assets.THROUGH_BLENDER if suffix != ".obj")
WRITES = (".json", ".obj", ".ply", ".stl", *THROUGH_BLENDER)

_GREY = (0.8, 0.8, 0.8)


def write(chain: Chain, path: Path, _capture: Any, _name: str) -> None:
    source, suffix = chain.source, path.suffix.lower()
    api.check_writable(path, list(map(Path, source.inputs)), WRITES, THROUGH_BLENDER)
    if suffix == ".json":
        chain.save(path)
    elif suffix in (".ply", ".stl") or (suffix == ".obj" and not _needs_materials(chain)):
        _write_meshes(chain, path)
    else:
        # MSFT_lod takes all but one level out of the scene, so it has to be asked for.
        target = chain.options["target"] or ("godot" if suffix == ".glb" else None)
        levels = [replace(level, asset=assets.lean(level.asset)) for level in chain.levels]
        lean = replace(chain, source=assets.lean(source), levels=levels)
        warnings = assets.write_product("lod", lean, source, path, target, with_source=False)
        chain.warnings += [warning for warning in warnings if warning not in chain.warnings]


def _needs_materials(chain: Chain) -> bool:
    return bool(chain.source.path) or any(level.asset.uvs for level in chain.levels)


def _write_meshes(chain: Chain, path: Path) -> None:
    """PLY and STL hold one mesh, so each level after the first goes to a file of its own."""
    source = chain.source
    patches = [_patch(level.asset, f"{source.name}_LOD{number}") for number, level in enumerate(chain.levels)]
    with replacing(path, source.inputs) as scratch:
        if path.suffix.lower() == ".obj":
            mesh_files.write(patches, source.up, scratch)
            return
        for number, patch in enumerate(patches):
            mesh_files.write([patch], source.up, scratch.with_stem(f"{path.stem}_LOD{number}") if number else scratch)


def _patch(level: Asset, name: str) -> mesh_files.Patch:
    colors = np.tile(_GREY, (len(level.points), 1))
    if level.colors:
        colors[level.triangles] = to_srgb(next(iter(level.colors.values()))[..., :3])
    flat_faces = level.triangles.tolist() if level.normals is None else None
    return mesh_files.Patch(name, level.points, level.triangles, colors, flat_faces)
