"""Headers: their lines, and their claims checked against the file."""

import os
from collections.abc import Iterator
from typing import BinaryIO

from ..errors import PrimitivaError
from .text import decoded, quoted

_LONGEST_LINE = 1 << 16


def header_lines(stream: BinaryIO) -> Iterator[list[str]]:
    """The words of each line that has any. The caller stops at the header's end, so the file's end is an error."""
    while block := stream.readline(_LONGEST_LINE):
        line = block.splitlines(keepends=True)[0]  # a carriage return alone ends a line too
        if len(line) < _LONGEST_LINE and not line.endswith((b"\n", b"\r")):
            break
        stream.seek(len(line) - len(block), os.SEEK_CUR)
        if words := decoded(line).split():
            yield words
    raise cut_off("it ends inside its header")


def count(word: str) -> int:
    """A header's number of something."""
    if not word.isdecimal() or len(word) > 20:
        raise PrimitivaError(f"the header has {quoted(word)} where a count belongs")
    return int(word)


def bytes_left(stream: BinaryIO) -> int:
    return os.fstat(stream.fileno()).st_size - stream.tell()


def require(claimed: int, held: int, what: str) -> None:
    """Refuse a file that holds less than its header claims."""
    if claimed > held:
        raise cut_off(f"its header calls for {claimed:,} {what}, but it holds {held:,}")


def cut_off(evidence: str) -> PrimitivaError:
    return PrimitivaError(f"the file is cut off: {evidence}")
