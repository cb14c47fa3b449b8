"""Plain data on its way between processes: a folder of JSON and arrays, from which no code can run."""

import json
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from ..detectors.model import Extent, MergeTree, Model, Primitive
from ..formats.capture import Capture
from .job import Job

_RECORDS = {record.__name__: record for record in (Capture, Extent, Job, MergeTree, Model, Primitive)}
_CONTENTS = "contents.json"


def pack(value: Any, folder: Path) -> None:
    """Write a value into a new folder. Tuples come back as lists."""
    numbers = count()

    def describe(item: Any) -> Any:
        if isinstance(item, np.ndarray):
            number = next(numbers)
            np.save(folder / f"{number}.npy", item, allow_pickle=False)
            return {"$array": number}
        if isinstance(item, np.generic):
            return item.item()
        if type(item) in _RECORDS.values():
            return {"$record": type(item).__name__, **vars(item)}
        raise TypeError(f"A job cannot take or return a {type(item).__name__}")

    folder.mkdir()
    (folder / _CONTENTS).write_text(json.dumps(value, default=describe), encoding="ascii")


def unpack(folder: Path) -> Any:
    """Read what `pack` wrote."""

    def restore(item: dict[str, Any]) -> Any:
        if "$array" in item:
            return np.load(folder / f"{item['$array']:d}.npy", allow_pickle=False)
        return _RECORDS[item.pop("$record")](**item) if "$record" in item else item

    return json.loads((folder / _CONTENTS).read_bytes(), object_hook=restore)
