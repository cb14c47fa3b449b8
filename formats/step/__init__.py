"""STEP files of solids, through OpenCASCADE."""

from importlib.util import find_spec
from pathlib import Path

from ...errors import PrimitivaError
from ...proxies.solids.aligning import aligned
from ...proxies.solids.solid import Solid

SUFFIXES = (".step", ".stp")


def require_opencascade() -> None:
    if find_spec("OCP") is None:
        raise PrimitivaError("STEP files need OpenCASCADE: install the 'cad' extra, primitiva[cad], or the 'cad' zip")


def write_step(solid: Solid, path: Path) -> None:
    """Write the solid with its analytic faces. What could not be written so is added to its warnings."""
    from .writing import write

    solid.warnings += [warning for warning in write(aligned(solid), path) if warning not in solid.warnings]
