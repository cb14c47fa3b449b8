"""A scene as a floor plan, a building model or a mesh."""

from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

from ...detectors.structure.elements import Element
from ...detectors.structure.frame import Frame
from ...detectors.structure.result import Scene
from ...errors import PrimitivaError
from ...files import replacing
from ...proxies.scenes.naming import name_of
from ...proxies.scenes.palette import COLORS, color_name
from .. import mesh_files

SUFFIXES = (".svg", ".dxf", ".ifc", *mesh_files.WRITERS)


def require_ifcopenshell() -> None:
    if find_spec("ifcopenshell") is None:
        raise PrimitivaError("IFC files need IfcOpenShell: install the 'cad' extra, primitiva[cad], or the 'cad' zip")


def write_scene(scene: Scene, path: Path, name: str) -> None:
    """The path has one of the `SUFFIXES`. `name` is that of an IFC project."""
    suffix, elements = path.suffix.lower(), scene.elements()
    if suffix == ".ifc":
        from .ifc.writing import write_ifc

        write_ifc(elements, scene.frame, scene.meshes, scene.crs, name, path)
    elif suffix in mesh_files.WRITERS:
        _write_meshes(elements, scene, path)
    else:
        _write_plans(elements, scene.frame, path)


def _write_plans(elements: Sequence[Element], frame: Frame, path: Path) -> None:
    from ...proxies.scenes.plans.drafting import plans_of

    if path.suffix.lower() == ".svg":
        from .svg import write_svg as write
    else:
        from .dxf import write_dxf as write
    write(plans_of(elements, frame), frame.site, path)


def _write_meshes(elements: Sequence[Element], scene: Scene, path: Path) -> None:
    """In the input's coordinates, so that they lie on the scan."""
    from ...proxies.scenes.meshes import meshes_of

    patches = []
    for element, (points, faces) in meshes_of(elements, scene.meshes).items():
        color = [channel / 255 for channel in bytes.fromhex(COLORS[color_name(element)])]
        patches.append(mesh_files.Patch(name_of(element), scene.frame.restored(points), faces, color))
    with replacing(path) as scratch:
        mesh_files.write(patches, scene.up, scratch)
