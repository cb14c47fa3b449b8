"""The jobs of a scene. The worker process imports this, so it must not import `bpy`."""

from typing import Any

from ...commands.scene import scene as understood
from ...commands.writing import write
from ...detectors.structure.furniture import Library
from ...detectors.structure.result import Scene
from ...formats.capture import Capture
from ...progress import Progress
from ..work import require_numba


def scene(capture: Capture, examples: Library, options: dict[str, Any], progress: Progress, **_stamps: Any) -> Scene:
    """The stamps of the files that the options name only tell this job from one before they were changed."""
    require_numba()
    return understood(capture, examples=examples, progress=progress, **options)


def write_scene(scene: Scene, path: str, name: str, progress: Progress) -> None:
    progress(0.0, "Writing")
    write(scene, path, name=name)
