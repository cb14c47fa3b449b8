"""A scene as a floor plan, a building model or a mesh, in metres and site coordinates."""

from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from ...detectors.structure.elements import Element
from ...detectors.structure.frame import Frame
from ...errors import PrimitivaError
from ...files import name_of, replacing
from .. import mesh_files

if TYPE_CHECKING:
    from ...proxies.scenes.meshes import Examples

SUFFIXES = (".svg", ".dxf", ".ifc", *mesh_files.WRITERS)


def require_ifcopenshell() -> None:
    if find_spec("ifcopenshell") is None:
        raise PrimitivaError("IFC files need IfcOpenShell: install the 'cad' extra, primitiva[cad]")


def write_scene(
    elements: Sequence[Element],
    frame: Frame,
    path: Path,
    examples: "Examples | None" = None,
    crs: str | None = None,
    name: str | None = None,
) -> None:
    """In the format that the suffix names. `examples` are the meshes of the items' readings."""
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES:
        raise PrimitivaError(f"Cannot write {path}: a scene is written as {', '.join(SUFFIXES)}")
    if not elements:
        raise PrimitivaError(f"Cannot write {path}: the scene has no elements")
    if suffix == ".ifc":
        require_ifcopenshell()
        from .ifc.writing import write_ifc

        write_ifc(elements, frame, examples or {}, crs, name or name_of(path), path)
    elif suffix in mesh_files.WRITERS:
        _write_meshes(elements, frame, examples, path)
    else:
        _write_plans(elements, frame, path)


def _write_plans(elements: Sequence[Element], frame: Frame, path: Path) -> None:
    from ...proxies.scenes.plans.drafting import plans_of

    if path.suffix.lower() == ".svg":
        from .svg import write_svg as write
    else:
        from .dxf import write_dxf as write
    write(plans_of(elements, frame), frame.site, path)


def _write_meshes(elements: Sequence[Element], frame: Frame, examples: "Examples | None", path: Path) -> None:
    from ...proxies.scenes.meshes import meshes_of
    from ...proxies.scenes.palette import color_of
    from ...proxies.scenes.plans.marks import one_line

    patches = [
        mesh_files.Patch(one_line(element.label or element.kind), points + frame.site, faces, color_of(element))
        for element, (points, faces) in meshes_of(elements, examples).items()
    ]
    with replacing(path) as scratch:
        mesh_files.write(patches, "z", scratch)
