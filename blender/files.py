"""Files in and out through Blender. Importing this needs no `bpy`.

The work is done in a scratch Blender of its own. So the caller's scene and names are never touched, the user's
preferences cannot let a file run its scripts, and a broken file that crashes Blender ends as an error message.
"""

import sys
from contextlib import closing
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ..detectors.model import Model
from ..errors import PrimitivaError
from ..files import replacing
from ..formats.capture import Capture
from ..jobs.job import Job
from ..jobs.worker import PYTHON, Worker
from ..proxies.solids.solid import Solid
from .suffixes import READS, WRITES, WRITES_SOLID


def read_capture(path: Path) -> Capture:
    """All that is visible in a .blend or .fbx file, in Blender's world space."""
    path = Path(path)
    try:
        _check_suffix(path, READS)
        with path.open("rb") as file:
            if not file.read(1):
                raise PrimitivaError("the file is empty")
        return _in_scratch_blender(Job("blender.importing", "read", {"path": str(path.absolute())}))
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
    _write("blender.exporting", {"model": model, "capture": capture, "name": name}, path, WRITES)


def write_solid(solid: Solid, capture: Capture | None, path: Path, name: str) -> None:
    """Write a solid, under `name`, in the format of the suffix. A preview also shows `capture`."""
    path = Path(path)
    solid = replace(solid, model=replace(solid.model, tree=None), sections=[])
    arguments = {"solid": solid, "capture": capture if path.suffix.lower() == ".png" else None, "name": name}
    _write("blender.solids.exporting", arguments, path, WRITES_SOLID)


def _write(module: str, arguments: dict[str, Any], path: Path, suffixes: tuple[str, ...]) -> None:
    with replacing(path) as scratch:
        try:
            _check_suffix(path, suffixes)
            _in_scratch_blender(Job(module, "write", arguments | {"path": str(scratch.absolute())}))
        except PrimitivaError as error:
            raise PrimitivaError(f"Cannot write {path}: {error}") from error


def _check_suffix(path: Path, known: tuple[str, ...]) -> None:
    if path.suffix.lower() not in known:
        raise PrimitivaError(f"its suffix is not one of {', '.join(known)}")


def _in_scratch_blender(job: Job) -> Any:
    # A folder of its own keeps it from the user's add-ons, and holds the temporary files that it would leave behind.
    with TemporaryDirectory(prefix="primitiva-", ignore_cleanup_errors=True) as folder:
        variables = dict.fromkeys(("BLENDER_USER_RESOURCES", "TMPDIR", "TEMP"), folder)
        with closing(Worker(_blender_command(), variables)) as worker:
            worker.submit(job)
            return worker.result()


def _blender_command() -> tuple[str, ...]:
    """The Blender that this runs in, or else Python with the `bpy` module."""
    bpy = sys.modules.get("bpy")
    if bpy and bpy.app.binary_path:
        return (bpy.app.binary_path, "--background", "--factory-startup", "--disable-autoexec", "--python")
    if not bpy and not find_spec("bpy"):
        raise PrimitivaError("this format needs Blender; install primitiva[blender]")
    return PYTHON
