"""`primitiva.scene`, and the files that a scene is written to."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from .. import api
from ..blender.suffixes import WRITES_SCENE
from ..detectors.drawing import drawn
from ..detectors.structure.furniture import Library
from ..detectors.structure.result import Scene
from ..detectors.upright import upright
from ..errors import PrimitivaError
from ..formats import scenes
from ..formats.capture import Capture, thinned_rows
from ..formats.features import load_declarations
from ..options import COMMON, DETECT, SCENE, picked, resolve
from ..progress import Progress, part_of, silent
from .library import library_files, library_of

if TYPE_CHECKING:
    from ..detectors.structure.site import Hints, Site

THROUGH_BLENDER = WRITES_SCENE
WRITES = (".json", *scenes.SUFFIXES, *THROUGH_BLENDER)

_DRAWN = 1_000_000  # points, from a mesh


def scene(
    source: ArrayLike | Capture | api.AnyPath,
    faces: ArrayLike | None = None,
    *,
    examples: Library | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Scene:
    """Find the storeys, rooms, walls, openings, features and objects of a scan.

    The source is given as to `detect`. The options are those of `options.SCENE` and `options.COMMON`.
    `examples` join the library: `{class: {name: (vertices, triangles)}}`, in metres with z up.
    """
    settings, progress = resolve(SCENE + COMMON, options), progress or silent
    notes: list[str] = []
    library = library_of(settings["library"], notes.append, examples)
    files = library_files(Path(settings["library"])).values() if settings["library"] else ()
    declarations = load_declarations(settings["features"])
    capture = api.checked_capture(source, faces, None, settings)
    from ..detectors.reporter import reporting
    from ..detectors.structure.pipeline import understand

    site = site_of(capture, settings, part_of(progress, 0, 0.5))
    with reporting(settings["threads"], part_of(progress, 0.5, 1)) as reporter:
        found = understand(site, library, declarations, reporter)
    return replace(
        found,
        options=api.recorded(settings | capture.reading),
        warnings=capture.warnings + notes + found.warnings + _doubts(found),
        inputs=[str(path) for path in (capture.path, settings["features"], *files) if path],
    )


def site_of(capture: Capture, settings: dict[str, Any], progress: Progress = silent) -> "Site":
    """Detect, level and thin."""
    from ..detectors.structure.site import MOST_ROWS, survey

    hints = _hints(capture, settings)
    model = api.searched(capture, api.detection_settings(picked(DETECT + COMMON, settings)), progress)
    model = replace(model, units=capture.units, up=capture.up, crs=capture.crs)
    if capture.faces is None:
        rows = thinned_rows(capture.points, MOST_ROWS)
        points = capture.points[rows]
    else:
        points, rows, area = drawn(capture.points, capture.faces, _DRAWN, np.random.default_rng(settings["seed"]))
        model.spacing = (area / _DRAWN) ** 0.5
    if not len(points):
        points, labels = np.zeros((1, 3)), np.full(1, -1, np.int32)
    else:
        labels = model.labels[rows]
    return survey(points, labels, model, hints)


def _hints(capture: Capture, settings: dict[str, Any]) -> "Hints":
    from ..detectors.structure.site import Hints

    up = None if settings["up_direction"] is None else np.array(settings["up_direction"])
    if up is not None and (len(up) != 3 or not up.any()):
        raise PrimitivaError(f"up_direction takes x y z, not all zero; it was {' '.join(map(str, up))}")
    axis = capture.up or ("-y" if _is_in_a_cameras_frame(capture) else None)
    stations = capture.viewpoints if capture.viewpoint is None else capture.viewpoint[None]
    return Hints(
        up=None if up is None else up / np.linalg.norm(up),
        axis=upright(axis)[:, 2] if axis else None,
        is_axis_given=settings["up"] is not None,
        metre=1 / capture.units if capture.units else None,
        is_metre_given=settings["units"] is not None or capture.camera is not None,
        viewpoints=None if stations is None else stations[np.isfinite(stations).all(axis=1)],
    )


def _is_in_a_cameras_frame(capture: Capture) -> bool:
    """Whether it was seen from the origin, and lies all ahead, along z."""
    return capture.viewpoint is not None and not capture.viewpoint.any() and not (capture.points[:, 2] < 0).any()


def _doubts(found: Scene) -> list[str]:
    frame, doubts = found.frame, []
    if found.groups and "up" in frame.assumed:
        doubts.append(f"Up is unclear, and was taken for {np.round(frame.axes[2], 3) + 0.0}; set it with up")
    if found.groups and "metre" in frame.assumed and frame.metre != 1:
        doubts.append(f"From the height of the rooms, a metre was taken for {frame.metre:.4g} units; set it with units")
    return doubts


def write(found: Scene, path: Path, capture: Capture | None, name: str) -> None:
    api.check_writable(path, list(map(Path, found.inputs)), WRITES, THROUGH_BLENDER)
    if path.suffix.lower() == ".json":
        found.save(path)
    elif not found.groups:
        raise PrimitivaError(f"Cannot write {path}: nothing was found in the scene. {' '.join(found.warnings)}".strip())
    elif path.suffix.lower() in THROUGH_BLENDER:
        from ..blender import files as blender_files

        blender_files.write_scene(found, capture, path, name)
    else:
        scenes.write_scene(found, path, name)
