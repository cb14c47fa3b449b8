"""`primitiva.billboards`, and the files that its result is written to."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike

from .. import api
from ..errors import PrimitivaError
from ..files import replacing
from ..formats import mesh_files
from ..formats.png import write_png
from ..options import BY_COMMAND, COMMON, MOST_BILLBOARDS, resolve
from ..progress import Progress, silent
from ..proxies.billboards.cloud import Billboard, BillboardCloud
from . import assets

THROUGH_BLENDER = assets.THROUGH_BLENDER
WRITES = (".json", ".png", ".ply", ".stl", *THROUGH_BLENDER)

_GREY = (0.8, 0.8, 0.8)


def billboards(
    source: assets.Source,
    faces: ArrayLike | None = None,
    *,
    planes: Sequence[Billboard] | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> BillboardCloud:
    """Make a billboard cloud of an asset, a file, a capture, or (n, 3) points with (m, 3) `faces`.

    With `planes`, none are chosen, and the textures are baked for these. The options are those of
    `options.BY_COMMAND["billboards"]` and `options.COMMON`.
    """
    settings = resolve(BY_COMMAND["billboards"] + COMMON, options)
    if planes is not None:
        _check_planes(planes)
    asset = assets.checked_asset(source, faces, settings)
    from ..detectors.reporter import reporting
    from ..proxies.billboards.pipeline import make_cloud

    with reporting(settings["threads"], progress or silent) as reporter:
        cloud = make_cloud(asset, settings, reporter, planes)
    return replace(cloud, options=api.recorded(settings), warnings=asset.warnings + cloud.warnings)


def write(cloud: BillboardCloud, path: Path, _capture: Any, _name: str) -> None:
    source, suffix, target = cloud.source, path.suffix.lower(), cloud.options.get("target")
    api.check_writable(path, list(map(Path, source.inputs)), WRITES, THROUGH_BLENDER)
    if suffix == ".json":
        cloud.save(path)
    elif suffix in THROUGH_BLENDER:
        lean = replace(cloud, source=assets.lean(source))
        warnings = assets.write_product("billboards", lean, source, path, target, with_source=False)
        cloud.warnings += [warning for warning in warnings if warning not in cloud.warnings]
    else:
        with replacing(path, source.inputs) as scratch:
            (_write_atlas if suffix == ".png" else _write_mesh)(cloud, scratch)


def _write_atlas(cloud: BillboardCloud, path: Path) -> None:
    normals = cloud.atlas.normals.copy()
    if cloud.options.get("target") == "unreal":
        normals[..., 1] = 255 - normals[..., 1]
    write_png(cloud.atlas.colors[::-1], path)
    write_png(normals[::-1], path.with_stem(f"{path.stem}_Normal"))


def _write_mesh(cloud: BillboardCloud, path: Path) -> None:
    mesh = cloud.asset
    mesh_files.write([mesh_files.Patch(mesh.name, mesh.points, mesh.triangles, _GREY)], mesh.up, path)


def _check_planes(planes: Any) -> None:
    if not isinstance(planes, Sequence) or not all(isinstance(one, Billboard) and one.is_sound() for one in planes):
        raise PrimitivaError("planes must be billboards, each with a finite centre, right-handed unit axes and a size")
    if not 1 <= len(planes) <= MOST_BILLBOARDS:
        raise PrimitivaError(f"A cloud has from 1 to {MOST_BILLBOARDS} billboards, not {len(planes)}")
