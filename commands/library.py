"""The examples that a scene's objects are recognised by."""

from pathlib import Path

from .. import api
from ..blender import suffixes as blender_suffixes
from ..blender.files import one_scratch_blender
from ..detectors.structure.furniture import Library, built_in
from ..errors import PrimitivaError
from ..formats import arrays
from ..formats.library import MESHES, Warn, example_files, in_metres, read_library
from ..formats.library_examples import Example, Key

_SUFFIXES = (*MESHES, *blender_suffixes.READS)


def library_of(folder: str | None, warn: Warn, examples: Library | None = None) -> Library:
    """The folder's examples and those that are given; with neither, the built-in furniture."""
    examples = in_metres(_checked(examples or {}), warn)
    if folder is None:
        return examples or built_in()
    with one_scratch_blender():
        library = read_library(Path(folder), api.read, _SUFFIXES, warn)
    return library | {kind: library.get(kind, {}) | given for kind, given in examples.items()}


def _checked(examples: Library) -> dict[Key, Example]:
    checked = {}
    try:
        for kind, meshes in examples.items():
            for name, (vertices, triangles) in meshes.items():
                mesh = arrays.checked(vertices, triangles, None, None)
                if mesh.faces is None:
                    raise PrimitivaError(f"The example {kind}/{name} has no surface to learn from")
                checked[str(kind), str(name)] = Example(mesh.points, mesh.faces, 1.0)
    except (AttributeError, TypeError, ValueError) as error:
        raise PrimitivaError("examples must be {class: {name: (vertices, triangles)}}") from error
    return checked


def library_files(folder: Path) -> dict[Key, Path]:
    """By class and example."""
    return example_files(folder.absolute(), _SUFFIXES)
