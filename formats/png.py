"""Writing PNG images."""

import struct
import zlib
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

_COLOR_TYPES = {3: 2, 4: 6}  # by the number of channels


def write_png(pixels: NDArray[np.uint8], path: Path) -> None:
    """(height, width, 3 or 4), with the top row first."""
    height, width, channels = pixels.shape
    rows = np.pad(pixels.reshape(height, -1), ((0, 0), (1, 0)))  # each starts with its filter, which is none
    header = struct.pack(">IIBBBBB", width, height, 8, _COLOR_TYPES[channels], 0, 0, 0)
    chunks = (b"IHDR" + header, b"IDAT" + zlib.compress(rows.tobytes()), b"IEND")
    framed = (struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks)
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + b"".join(framed))
