"""STEP files of solids, through OpenCASCADE."""

from importlib.util import find_spec
from os import PathLike
from pathlib import Path

from ...errors import PrimitivaError
from ...proxies.solids.solid import Solid


def require_opencascade() -> None:
    if find_spec("OCP") is None:
        raise PrimitivaError("STEP files need OpenCASCADE: install the 'cad' extra, primitiva[cad], or the 'cad' zip")


def write_step(solid: Solid, path: str | PathLike[str]) -> list[str]:
    """Write the solid with its analytic faces, and return warnings about what could not be written so."""
    require_opencascade()
    if not solid.faces:
        raise PrimitivaError(f"Cannot write {path}: the solid has no faces")
    from .bodies import build
    from .document import write

    model = build(solid)
    write(model, Path(path))
    return model.warnings
