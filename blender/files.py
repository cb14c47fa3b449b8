"""Files in and out through Blender. Importing this needs no `bpy`.

The work is done in a scratch Blender of its own. So the caller's scene and names are never touched, the user's
preferences cannot let a file run its scripts, and a broken file that crashes Blender ends as an error message.
"""

import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from contextvars import ContextVar
from dataclasses import replace
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ..detectors.model import Model
from ..detectors.photo.result import Photo
from ..detectors.structure.result import Scene
from ..errors import PrimitivaError
from ..files import replacing
from ..formats import robots
from ..formats.capture import Capture, thinned_rows
from ..jobs.job import Job
from ..jobs.worker import PYTHON, Worker
from ..progress import Steps, finished
from ..proxies.asset import Asset
from ..proxies.solids.solid import Solid
from ..proxies.tubes.result import Tubes
from .suffixes import READS, WRITES, WRITES_ASSET, WRITES_SCENE, WRITES_SOLID

_POLL_SECONDS = 0.005
_SCENE_POINTS = 500_000
_shared: ContextVar[Callable[[], Worker] | None] = ContextVar("scratch Blender", default=None)


def read_capture(path: Path) -> Capture:
    """All that is visible in a .blend or .fbx file, in Blender's world space or the site of imported scans."""
    return finished(reading_capture(path))


def reading_capture(path: Path) -> Steps[Capture]:
    return _reading("blender.importing", {}, Path(path), READS)


def read_asset(path: Path, wanted: dict[str, Any]) -> Asset:
    """All that is visible in a file, in its own coordinates. `wanted` is passed to `assets.reading.read_asset`."""
    return finished(_reading("blender.assets.opening", {"wanted": wanted}, path, (*READS, ".glb", ".gltf", ".obj")))


def linked_files(path: Path) -> list[str]:
    """The images, libraries and other files that a .blend or .fbx file refers to."""
    return finished(_reading("blender.importing", {}, path, READS, "linked_files"))


def _reading(
    module: str, arguments: dict[str, Any], path: Path, suffixes: tuple[str, ...], function: str = "read"
) -> Steps[Any]:
    try:
        _check_suffix(path, suffixes)
        with path.open("rb") as file:
            if not file.read(1):
                raise PrimitivaError("the file is empty")
        return (yield from _in_scratch_blender(Job(module, function, arguments | {"path": str(path.absolute())})))
    except OSError as error:
        raise PrimitivaError(f"Cannot read {path}: {error.strerror}") from error
    except PrimitivaError as error:
        raise PrimitivaError(f"Cannot read {path}: {error}") from error


def write(model: Model, capture: Capture | None, path: Path, name: str) -> None:
    """Write a result in the format of the suffix. A .blend and a preview also show `capture`, whose name is `name`."""
    path = Path(path)
    if path.suffix.lower() == ".blend":
        model.build_tree()  # here, where the kernels are already loaded
    else:
        model = replace(model, tree=None)
    finished(_writing("blender.exporting", {"model": model, "capture": capture, "name": name}, path, WRITES))


def write_solid(solid: Solid, capture: Capture | None, path: Path, name: str) -> None:
    """Write a solid, under `name`, in the format of the suffix. A preview also shows `capture`."""
    path = Path(path)
    solid = replace(solid, model=replace(solid.model, tree=None), sections=[])
    arguments = {"solid": solid, "capture": capture if path.suffix.lower() == ".png" else None, "name": name}
    finished(_writing("blender.solids.exporting", arguments, path, WRITES_SOLID))


def write_tubes(found: Tubes, path: Path, name: str) -> None:
    """Write tubes, under `name`, in the format of the suffix."""
    finished(_writing("blender.tubes", {"found": found, "name": name}, path, WRITES))


def write_scene(scene: Scene, capture: Capture | None, path: Path, name: str) -> None:
    """Write a scene, under `name`, in the format of the suffix. A .blend also holds `capture`, thinned and hidden."""
    scan = capture if path.suffix.lower() == ".blend" else None
    if scan and scan.faces is None:
        scan = scan.part(thinned_rows(scan.points, _SCENE_POINTS))
    finished(_writing("blender.scenes.exporting", {"scene": scene, "scan": scan, "name": name}, path, WRITES_SCENE))


def write_photo(found: Photo, path: Path, name: str) -> None:
    """Write a photograph's camera and textured surfaces, under `name`, in the format of the suffix."""
    arguments = {"found": found, "name": name}
    finished(_writing("blender.photos.exporting", arguments, path, WRITES_SCENE, inputs=found.inputs))


def writing_asset(function: str, arguments: dict[str, Any], path: Path, inputs: Sequence[str]) -> Steps[list[str]]:
    """Write a game asset with a function of `assets.exporting`, and give the warnings."""
    return _writing("blender.assets.exporting", arguments, path, (*WRITES_ASSET, *robots.WRITES), function, inputs)


def _writing(
    module: str,
    arguments: dict[str, Any],
    path: Path,
    suffixes: tuple[str, ...],
    function: str = "write",
    inputs: Sequence[str] = (),
) -> Steps[Any]:
    with replacing(path, inputs) as scratch:
        try:
            _check_suffix(path, suffixes)
            return (
                yield from _in_scratch_blender(Job(module, function, arguments | {"path": str(scratch.absolute())}))
            )
        except PrimitivaError as error:
            raise PrimitivaError(f"Cannot write {path}: {error}") from error


def _check_suffix(path: Path, known: tuple[str, ...]) -> None:
    if path.suffix.lower() not in known:
        raise PrimitivaError(f"its suffix is not one of {', '.join(known)}")


@contextmanager
def one_scratch_blender() -> Iterator[Callable[[], Worker]]:
    """Let all files of a block share one scratch Blender. It starts when the function that this yields is called."""
    if shared := _shared.get():
        yield shared
        return
    with ExitStack() as stack:

        @cache
        def started() -> Worker:
            # Its own folder keeps it from the user's add-ons, and holds the temporary files that it would leave behind.
            folder = stack.enter_context(TemporaryDirectory(prefix="primitiva-", ignore_cleanup_errors=True))
            variables = dict.fromkeys(("BLENDER_USER_RESOURCES", "TMPDIR", "TEMP"), folder)
            variables["PRIMITIVA_PRELOAD"] = "blender.importing"
            return stack.enter_context(closing(Worker(_blender_command(), variables)))

        stack.callback(_shared.reset, _shared.set(started))
        yield started


def _in_scratch_blender(job: Job) -> Steps[Any]:
    with one_scratch_blender() as started:
        started().submit(job)
        while not started().done:
            time.sleep(_POLL_SECONDS)
            yield started().progress[1]
        return started().result()


def is_available() -> bool:
    return bool(sys.modules.get("bpy") or find_spec("bpy"))


def _blender_command() -> tuple[str, ...]:
    """The Blender that this runs in, or else Python with the `bpy` module."""
    bpy = sys.modules.get("bpy")
    if bpy and bpy.app.binary_path:
        return (bpy.app.binary_path, "--background", "--factory-startup", "--disable-autoexec", "--python")
    if not is_available():
        raise PrimitivaError("this format needs Blender; install primitiva[blender]")
    return PYTHON
