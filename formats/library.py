"""A library folder, with a subfolder of example meshes for each class, read as metres with z up."""

import re
from collections.abc import Callable, Collection, Iterator
from itertools import islice
from pathlib import Path

from ..detectors.structure.furniture import Library
from ..detectors.structure.furniture.parts import standing
from ..errors import PrimitivaError
from ..options import METRES
from . import readers
from .capture import Capture
from .library_examples import Example, Key, guessed_units, upright_example

MESHES = (".ply", ".obj", ".stl", ".off", ".gltf", ".glb", ".dae")
MAX_FILES, MAX_EXAMPLES, MAX_TRIANGLES = 20_000, 500, 10_000_000  # of a whole library


Warn = Callable[[str], None]


def _unheard(_: str) -> None:
    pass


def read_library(
    folder: Path,
    read: Callable[[Path], Capture] = readers.read,
    suffixes: Collection[str] = MESHES,
    warn: Warn = _unheard,
) -> Library:
    """Each example stands on the origin. `warn` hears of what was left out, and of units that were guessed."""
    examples, triangles = {}, 0
    for key, path in example_files(folder, suffixes, warn).items():
        readers.check_readable(path)
        capture = read(path)
        with readers.reading(path):
            examples[key] = upright_example(capture, path.suffix.lower())
            if (triangles := triangles + capture.row_count) > MAX_TRIANGLES:
                raise PrimitivaError(f"it takes the library past the limit of {MAX_TRIANGLES:,} triangles")
    library = in_metres(examples, warn)
    return {kind: {name: standing(mesh) for name, mesh in meshes.items()} for kind, meshes in library.items()}


def in_metres(examples: dict[Key, Example], warn: Warn) -> Library:
    library: Library = {}
    guesses = guessed_units(examples)
    for (kind, name), (vertices, faces, metres) in examples.items():
        scale = METRES[guesses[kind, name]] if (kind, name) in guesses else metres or 1.0
        library.setdefault(kind, {})[name] = vertices * scale, faces
    for unit in sorted({*guesses.values()} - {"m"}):
        names = ["/".join(key) for key, guess in guesses.items() if guess == unit]
        warn(f"Going by their size, the unit of these examples was taken to be '{unit}': {_some(names)}")
    return library


def example_files(folder: Path, suffixes: Collection[str], warn: Warn = _unheard) -> dict[Key, Path]:
    """By class and name. Without any subfolder of meshes, `chair_2.obj` is an example of the class `chair`."""
    with readers.reading(folder):
        files = list(islice(_files(folder), MAX_FILES + 1))
        if len(files) > MAX_FILES:
            raise PrimitivaError(f"a library may hold at most {MAX_FILES:,} files")
        meshes = [path.relative_to(folder) for path in files if path.suffix.lower() in suffixes]
        if not meshes:
            raise PrimitivaError(f"a library needs a subfolder of meshes for each class, in {' '.join(suffixes)}")
        if len(meshes) > MAX_EXAMPLES:
            raise PrimitivaError(f"{len(meshes):,} meshes are more than a library's limit of {MAX_EXAMPLES}")
        classed = [(path.parts[0], Path(*path.parts[1:]), path) for path in meshes if len(path.parts) > 1]
        used = {kind for kind, _, _ in classed}
        if empty := [one.name for one in _shown(folder) if one.is_dir() and one.name not in used]:
            warn(f"These folders of the library hold no mesh, so they are no classes: {_some(empty)}")
    if classed and (loose := [path.name for path in meshes if len(path.parts) == 1]):
        warn(f"These meshes of the library are in no class's folder, and were left out: {_some(loose)}")
    found: dict[Key, Path] = {}
    spellings: dict[str, str] = {}
    for spelling, within, path in classed or [(_unnumbered(path.stem), path, path) for path in meshes]:
        kind = spellings.setdefault(spelling.casefold(), spelling)
        names = (within.with_suffix("").as_posix(), within.as_posix(), path.as_posix())
        found[kind, next(name for name in names if (kind, name) not in found)] = folder / path
    return found


def _shown(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if not path.name.startswith((".", "__MACOSX")))


def _files(folder: Path, above: tuple[Path, ...] = ()) -> Iterator[Path]:
    """At any depth and through links, but not round a loop of them."""
    if (real := folder.resolve()) not in above:
        for path in _shown(folder):
            yield from _files(path, (*above, real)) if path.is_dir() else [path]


def _unnumbered(stem: str) -> str:
    return re.sub(r"(?<=[^\W\d_])[\W\d_]+$", "", stem)


def _some(names: list[str]) -> str:
    return ", ".join(names[:3]) + (f" and {len(names) - 3} more" if len(names) > 3 else "")
