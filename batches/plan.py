"""What a batch is to do, as plain data that any machine with the same files can act on."""

import hashlib
import json
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from ..commands.library import library_files
from ..errors import PrimitivaError
from ..formats.presets import Preset, preset_of

STATE = ".primitiva"  # in the output folder
SUMMARY, SHEET = "summary.json", "index.html"


@dataclass(frozen=True)
class Item:
    name: str  # its path in the input folder, with forward slashes
    outputs: dict[str, list[str]]  # by command: paths in the output folder


@dataclass(frozen=True)
class Plan:
    """All paths are absolute, and free of links."""

    source: str
    output: str
    folder: str  # the caller's own, from which options name their files
    common: dict[str, Any]  # options, as a preset's file has them
    commands: dict[str, dict[str, Any]]
    time_limit: float
    version: str
    scheduler: str | None = None  # where items have their tiles searched
    threads: int = 1  # of each item
    protected: list[str] = field(
        default_factory=list
    )  # inputs that are in the output folder, and lead out of the other

    @property
    def preset(self) -> Preset:
        return preset_of(Path("The preset"), {"version": 1, **self.common, **self.commands})

    def key(self, item: Item, command: str) -> str:
        """Differs if anything but the files' contents would change the result."""
        examples = ["/".join(key) for key in self.examples(command)]
        return digest([self.version, self.common, self.commands[command], item.outputs[command], examples])

    def examples(self, command: str) -> dict[tuple[str, str], Path]:
        """The meshes of its library. What is wrong with a broken one is for the command to say."""
        with suppress(PrimitivaError):
            if folder := self.commands[command].get("library"):
                return library_files(Path(self.folder, folder))
        return {}

    def check_place(self, path: Path) -> None:
        """Refuse a file that would land among the inputs, also by way of a link."""
        place = path.parent.resolve() / path.name
        is_set_apart = Path(self.output).is_relative_to(self.source) and place.is_relative_to(self.output)
        if str(place) in self.protected or (place.is_relative_to(self.source) and not is_set_apart):
            raise PrimitivaError(f"Cannot write {path}: it is among the inputs, which are never overwritten")


def digest(plain: Any) -> str:
    return hashlib.sha256(json.dumps(plain, sort_keys=True).encode()).hexdigest()[:32]


def check_version(wanted: str) -> None:
    if wanted != version():
        raise PrimitivaError("A worker has another version of Primitiva; install the same one on every machine")


@cache
def version() -> str:
    """Of the code itself, as a release's number does not tell two checkouts apart."""
    root = Path(__file__).parents[1]
    packages = [marker.parent for marker in root.glob("*/__init__.py") if marker.parent.name != "benchmarks"]
    files = [*root.glob("*.py"), *(file for package in packages for file in package.rglob("*.py"))]
    return digest(sorted(hashlib.sha256(file.read_bytes().replace(b"\r", b"")).hexdigest() for file in files))
