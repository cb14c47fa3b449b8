"""Atomic writing: a reader sees the old file or the whole new one."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .errors import PrimitivaError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path of the same name, which replaces `path` if the block succeeds.

    Files that it refers to, such as materials and textures, may be written beside it, and move with it.
    """
    try:
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".primitiva-") as folder:
            scratch = Path(folder, path.name)
            yield scratch
            for companion in [file for file in Path(folder).rglob("*") if file != scratch and file.is_file()]:
                place = path.parent / companion.relative_to(folder)
                place.parent.mkdir(exist_ok=True)
                companion.replace(place)
            scratch.replace(path)
    except OSError as error:
        raise PrimitivaError(f"Cannot write {path}: {error.strerror}") from error
