"""`primitiva.lod`."""

from dataclasses import replace
from typing import Any

from numpy.typing import ArrayLike

from .. import api
from ..errors import PrimitivaError
from ..options import BY_COMMAND, COMMON, resolve
from ..progress import Progress, silent
from ..proxies.lod.chain import Chain
from .assets import Source, checked_asset


def lod(
    source: Source,
    faces: ArrayLike | None = None,
    *,
    progress: Progress | None = None,
    **options: Any,
) -> Chain:
    """Make levels of detail of an asset, a file, a capture, or (n, 3) points with (m, 3) `faces`.

    There is one level for each of `triangles`, or of `errors`. The options are those of `options.BY_COMMAND["lod"]` and
    `options.COMMON`.
    """
    settings = resolve(BY_COMMAND["lod"] + COMMON, options)
    if settings["triangles"] and settings["errors"]:
        raise PrimitivaError("Give either triangles or errors, not both")
    asset = checked_asset(source, faces, settings, textures=bool(settings["bake"] or settings["billboards"]), skin=True)
    from ..detectors.reporter import reporting
    from ..proxies.lod.pipeline import make_chain

    with reporting(settings["threads"], progress or silent) as reporter:
        chain = make_chain(asset, settings, reporter)
    return replace(chain, options=api.recorded(settings), warnings=asset.warnings + chain.warnings)
