"""The files of a tree, and which of them are items."""

import os
import re
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from .. import api
from ..errors import PrimitivaError
from ..formats import pictures, readers, robots
from ..formats.depth_calibration import calibration_places
from .plan import STATE

_ANY_TEXT = (".txt", ".csv", ".tsv")
_ROW = re.compile(rb'(?:\d|nan)(?:[\s,;|:"]+[-+.]*(?:\d[\d.e+-]*|nan)){2}', re.IGNORECASE)
_MOST_POSE_ROWS = 4


@dataclass
class Tree:
    """Paths are from its root, with forward slashes."""

    files: list[str] = field(default_factory=list)
    unreadable: dict[str, str] = field(default_factory=dict)  # folders, with the cause


def walk(root: Path, output: Path) -> Tree:
    """All but what is hidden or is the output of a batch. A link to a folder is followed if it leads somewhere new."""
    tree, seen = Tree(), {output, *root.parents}
    folders = deque([root])
    while folders:
        folder = folders.popleft()
        if (real := folder.resolve()) in seen or (folder != root and os.path.isdir(folder / STATE)):  # noqa: PTH112
            continue
        seen.add(real)
        try:
            paths = sorted(path for path in folder.iterdir() if not path.name.startswith("."))
        except OSError as error:
            tree.unreadable[folder.relative_to(root).as_posix()] = f"Cannot read {folder}: {error.strerror}"
            continue
        for path in paths:
            if not os.path.isdir(path):  # noqa: PTH112 - it answers False where a look is not allowed
                tree.files.append(path.relative_to(root).as_posix())
            elif path.is_symlink():
                folders.append(path)  # last, so that a folder goes by its own name
            else:
                folders.appendleft(path)
    tree.files.sort()
    return tree


def commands_for(path: Path, commands: list[str], has_camera: bool) -> list[str]:
    """Those of the commands for which this file is an item."""
    suffix = path.suffix.lower()
    if "photo" in commands and suffix in pictures.SUFFIXES and not _is_deep(path):
        return ["photo"]
    commands = [command for command in commands if command != "photo"]
    if suffix in robots.READS:
        return [command for command in commands if command == "colliders"]
    if suffix in _ANY_TEXT and not _has_rows_of_numbers(path):
        return []
    if readers.READERS.get(suffix) == "depth" and not _is_capture(path, has_camera):
        return []
    return commands if suffix in api.READS else []


def _is_deep(path: Path) -> bool:
    """Whether a picture has one channel of more than 8 bits, as depth images do."""
    with suppress(PrimitivaError):
        if path.is_file():
            with pictures.opened(path, ("PNG", "PPM", "TIFF")) as image:
                return bool(image.mode.startswith(("I", "F")))
    return False


def _is_capture(path: Path, has_camera: bool) -> bool:
    """Tells a depth image or an array of points from a texture, a colour image or labels, by its header."""
    from PIL import Image

    suffix = path.suffix.lower()
    with suppress(OSError, ValueError, EOFError, SyntaxError, Image.DecompressionBombError):
        if not path.is_file():
            return False
        if suffix == ".npy":
            array = np.lib.format.open_memmap(path, "r")
            if array.ndim != 2 or array.itemsize == 1 or min(array.shape) <= _MOST_POSE_ROWS:
                return bool(array.ndim == 2 and array.shape[1] == 3 and len(array) > _MOST_POSE_ROWS)
        elif suffix != ".exr":
            with Image.open(path, formats=("PNG", "PPM")) as image:
                if not image.mode.startswith("I"):
                    return False
    return has_camera or any(os.path.isfile(file) for files in calibration_places(path) for file in files)  # noqa: PTH113


def _has_rows_of_numbers(path: Path) -> bool:
    """Tells a cloud from a licence, a list of files, a pose or a calibration."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as stream:
                lines = stream.read(1 << 14).replace(b"\0", b"").splitlines()  # UTF-16 too
            rows = [line for line in lines if _ROW.search(line[:200])]
            return len(rows) > max(_MOST_POSE_ROWS, len(list(filter(bytes.strip, lines))) // 2)
    return True  # so that the item says why it cannot be read
