"""The job of a photograph. The worker process imports this, so it must not import `bpy`."""

from typing import Any

from ...commands.photo import photo as interpreted
from ...detectors.photo.result import Photo
from ...formats.pictures import Photograph
from ...progress import Progress


def photo(source: str | list[Any], options: dict[str, Any], progress: Progress, **_stamps: Any) -> Photo:
    """The source is a file, or pixels and a focal length. Stamps tell this job from one before a file was changed."""
    return interpreted(source if isinstance(source, str) else Photograph(*source), progress=progress, **options)
