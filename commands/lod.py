"""`primitiva.lod`."""

from dataclasses import replace
from typing import Any

from numpy.typing import ArrayLike

from .. import api
from ..errors import PrimitivaError
from ..formats.capture import Capture
from ..options import COMMON, LOD, resolve
from ..progress import Progress, silent
from ..proxies.asset import Asset
from ..proxies.lod.chain import Chain


def lod(
    source: Asset | ArrayLike | Capture | api.AnyPath,
    faces: ArrayLike | None = None,
    *,
    progress: Progress | None = None,
    **options: Any,
) -> Chain:
    """Make levels of detail of an asset, a file, a capture, or (n, 3) points with (m, 3) `faces`.

    There is one level for each of `triangles`, or of `errors`. The options are those of `options.LOD` and
    `options.COMMON`.
    """
    settings = resolve(LOD + COMMON, options)
    if settings["triangles"] and settings["errors"]:
        raise PrimitivaError("Give either triangles or errors, not both")
    if not isinstance(source, Asset):
        capture = api.checked_capture(source, faces, None, settings)
        if capture.faces is None:
            raise PrimitivaError("Levels of detail need a mesh, and the input has no faces")
        source = Asset(capture.points, capture.faces, units=capture.units, up=capture.up)
    from ..detectors.pipeline import reporting
    from ..proxies.lod.pipeline import make_chain

    with reporting(settings["threads"], progress or silent) as reporter:
        return replace(make_chain(source, settings, reporter), options=api.recorded(settings))
