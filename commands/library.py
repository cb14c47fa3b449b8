"""The examples that a scene's objects are recognised by."""

from pathlib import Path

from .. import api
from ..blender import suffixes as blender_suffixes
from ..blender.files import one_scratch_blender
from ..detectors.structure.furniture import Library, built_in
from ..errors import PrimitivaError
from ..formats import arrays
from ..formats.library import MESHES, Warn, example_files, read_library

_SUFFIXES = (*MESHES, *blender_suffixes.READS)


def library_of(folder: str | None, warn: Warn, examples: Library | None = None) -> Library:
    """The folder's examples and those that are given; with neither, the built-in furniture."""
    examples = _checked(examples or {})
    if folder is None:
        return examples or built_in()
    with one_scratch_blender():
        library = read_library(Path(folder), api.read, _SUFFIXES, warn)
    return library | {kind: library.get(kind, {}) | given for kind, given in examples.items()}


def _checked(examples: Library) -> Library:
    library: Library = {}
    try:
        for kind, meshes in examples.items():
            for name, (vertices, triangles) in meshes.items():
                mesh = arrays.checked(vertices, triangles, None, None)
                if mesh.faces is None:
                    raise PrimitivaError(f"The example {kind}/{name} has no surface to learn from")
                library.setdefault(str(kind), {})[str(name)] = mesh.points, mesh.faces
    except (AttributeError, TypeError, ValueError) as error:
        raise PrimitivaError("examples must be {class: {name: (vertices, triangles)}}") from error
    return library


def library_files(folder: Path) -> dict[tuple[str, str], Path]:
    """By class and example."""
    return example_files(folder.absolute(), _SUFFIXES)
