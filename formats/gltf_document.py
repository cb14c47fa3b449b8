"""The glTF container: its JSON, its buffers and the arrays in them."""

import base64
import json
import struct
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote, urlsplit

import numpy as np
from numpy.typing import NDArray

from ..errors import PrimitivaError
from .headers import cut_off, require
from .text import quoted

Json = dict[str, Any]

_COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
_COMPRESSIONS = ("KHR_draco_mesh_compression", "EXT_meshopt_compression", "KHR_meshopt_compression")


class Document:
    def __init__(self, path: Path) -> None:
        data = path.read_bytes()
        text, self._binary_chunk = _glb_chunks(data) if data.startswith(b"glTF") else (data, memoryview(b""))
        try:
            self.json: Json = json.loads(text)
        except ValueError as error:
            raise PrimitivaError(f"it is cut off or not a glTF file: {error}") from error
        self._folder = path.parent
        self._buffers: dict[int, memoryview] = {}
        if not self.json["asset"]["version"].startswith("2."):
            raise PrimitivaError("only version 2 of glTF is read")
        if compressions := [name for name in _COMPRESSIONS if name in self.json.get("extensionsRequired", [])]:
            raise PrimitivaError(f"its meshes are compressed with {compressions[0]}; export it without compression")

    def item(self, collection: str, index: int) -> Json:
        items: list[Json] = self.json.get(collection, [])
        if not 0 <= index < len(items):
            raise PrimitivaError(f"it refers to {collection}[{index}], which it does not have")
        return items[index]

    def array(self, index: int) -> NDArray[Any]:
        """An accessor's (count, width) values. Normalised integers become fractions."""
        accessor = self.item("accessors", index)
        kind, width = np.dtype(_COMPONENTS[accessor["componentType"]]), _WIDTHS[accessor["type"]]
        if "bufferView" in accessor:
            values = self._view(accessor, kind, accessor["count"], width)
        else:
            values = self._zeros(kind, accessor["count"], width)
        if sparse := accessor.get("sparse"):
            index_type = np.dtype(_COMPONENTS[sparse["indices"]["componentType"]])
            rows = self._view(sparse["indices"], index_type, sparse["count"], 1)[:, 0]
            values = values.copy()
            values[rows] = self._view(sparse["values"], kind, sparse["count"], width)
        return np.maximum(values / np.iinfo(kind).max, -1) if accessor.get("normalized") else values

    def _zeros(self, kind: np.dtype[Any], rows: int, width: int) -> NDArray[Any]:
        """They accompany stored values, so a file has no honest use for more of them than it has bytes."""
        held = sum(len(self._buffer(index)) for index in range(len(self.json.get("buffers", []))))
        require(rows, held, "bytes of data or more")
        return np.zeros((rows, width), kind)

    def _view(self, place: Json, kind: np.dtype[Any], rows: int, width: int) -> NDArray[Any]:
        view = self.item("bufferViews", place["bufferView"])
        data = self._buffer(view["buffer"])[view.get("byteOffset", 0) :][: view["byteLength"]]
        row_size = width * kind.itemsize
        offset, stride = place.get("byteOffset", 0), max(view.get("byteStride", 0), row_size)
        require(offset + (rows - 1) * stride + row_size, len(data), "bytes in a buffer")
        return np.ndarray((rows, width), kind, data, offset, (stride, kind.itemsize))

    def _buffer(self, index: int) -> memoryview:
        if index not in self._buffers:
            uri = self.item("buffers", index).get("uri")
            self._buffers[index] = self._binary_chunk if uri is None else memoryview(self._load(uri))
        return self._buffers[index]

    def _load(self, uri: str) -> bytes:
        if uri.startswith("data:"):
            return base64.b64decode(uri.partition(",")[2])
        if urlsplit(uri).scheme or unquote(uri).startswith(("/", "\\")):
            raise PrimitivaError(f"its buffer {quoted(uri)} is not a relative path, and is not fetched")
        path = self._folder / unquote(uri)
        if not path.is_file():
            raise PrimitivaError(f"its buffer {quoted(uri)} is missing")
        return path.read_bytes()


def amend_glb(path: Path, amendments: Iterable[Callable[[Json], None]]) -> None:
    """Let each function change the JSON of a GLB file."""
    text, binary = _glb_chunks(path.read_bytes())
    tree = json.loads(text)
    for amend in amendments:
        amend(tree)
    path.write_bytes(_glb_bytes(tree, binary))


def copy_without_animations(path: Path, folder: Path) -> Path:
    """A copy in the folder, which still finds its buffers and images; or the file itself, if it has none."""
    data = path.read_bytes()
    text, binary = _glb_chunks(data) if data.startswith(b"glTF") else (data, memoryview(b""))
    try:
        tree = json.loads(text)
        if not tree.pop("animations", None):
            return path
        for item in (*tree.get("buffers", ()), *tree.get("images", ())):
            if "uri" in item and not urlsplit(item["uri"]).scheme:
                item["uri"] = quote(str(path.parent / unquote(item["uri"])))
    except (TypeError, ValueError, AttributeError) as error:
        raise PrimitivaError(f"it is cut off or not a glTF file: {error}") from error
    copy = folder / f"{path.stem}.glb"
    copy.write_bytes(_glb_bytes(tree, binary))
    return copy


def _glb_bytes(tree: Json, binary: memoryview) -> bytes:
    text = json.dumps(tree, separators=(",", ":")).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text
    if binary:
        chunks += struct.pack("<I4s", len(binary), b"BIN") + binary
    return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


def _glb_chunks(data: bytes) -> tuple[bytes, memoryview]:
    """The JSON and the binary chunk, which may be empty."""
    if len(data) < 20:
        raise cut_off("it ends inside its header")
    version, length, json_length = struct.unpack_from("<III", data, 4)
    if version != 2:
        raise PrimitivaError("only version 2 of glTF is read")
    require(length, len(data), "bytes")
    return data[20 : 20 + json_length], memoryview(data)[28 + json_length : length]
