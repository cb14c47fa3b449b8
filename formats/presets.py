"""Presets: options for any commands, in a TOML or JSON file that is only ever parsed. Needs no numpy."""

import json
import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from ..errors import PrimitivaError
from ..files import replacing
from ..options import BY_COMMAND, COMMON, MAX_ERROR, METRES, Option
from .documents import read_document, require_known, require_version

VERSION = 1
_SUFFIXES = (".toml", ".json")
_LENGTH = re.compile(rf"\s*(?P<number>[+-]?[\d.]+(?:e[+-]?\d+)?)\s*(?P<unit>{'|'.join(METRES)})\s*", re.IGNORECASE)
_NAME = re.compile(r"\w(?:[\w .,()+-]{0,62}[\w)])?")  # a file's name on every system


@dataclass(frozen=True)
class Length:
    """A length that is the same whatever the unit of the input."""

    metres: float

    def __str__(self) -> str:
        unit = "mm" if self.metres < 1 else "m"
        return f"{self.metres / METRES[unit]:.12g} {unit}"


@dataclass(frozen=True)
class Preset:
    """Checked options: those of `options.COMMON`, and those of each command, in the file's order."""

    path: Path
    common: dict[str, Any]
    commands: dict[str, dict[str, Any]]
    for_batch: dict[str, dict[str, Any]] = field(default_factory=dict)  # by command: `outputs` and `max_error`

    def options(self, command: str, metres: float | None = None, **overrides: Any) -> dict[str, Any]:
        """The keywords for a command, on an input with so many `metres` in one unit. `overrides` come first."""
        if self.commands and command not in self.commands:
            raise PrimitivaError(f"{self.path} has no options for {command}, only for {', '.join(self.commands)}")
        given = self.common | self.commands.get(command, {}) | overrides
        units = METRES.get(given.get("units", ""), metres)
        lengths = {name: value for name, value in given.items() if isinstance(value, Length)}
        if lengths and not units:
            raise PrimitivaError(
                f"{self.path} gives {min(lengths)} as {lengths[min(lengths)]}, but the input does not state its unit; "
                "name that with the option units, such as --units mm"
            )
        return given | {name: float(f"{one.metres / (units or 1):.12g}") for name, one in lengths.items()}

    def save(self) -> None:
        """Write it as TOML, whose numbers, texts and lists are spelt as JSON's are."""
        lines = [f"version = {VERSION}", *_lines(self.common)]
        for command, options in self.commands.items():
            lines += ["", f"[{command}]", *_lines(options | self.for_batch.get(command, {}))]
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise PrimitivaError(f"Cannot make the folder {self.path.parent}: {error.strerror}") from error
        with replacing(self.path) as scratch:
            scratch.write_text("\n".join(lines) + "\n", encoding="utf-8")


def folder() -> Path:
    """Where presets are found by name. The extension sets the variable to a folder of its own."""
    if given := os.environ.get("PRIMITIVA_PRESETS"):
        return Path(given)
    from platformdirs import user_config_path

    return user_config_path("primitiva") / "presets"


def stored() -> dict[str, Path]:
    """The presets in the folder, by name."""
    paths = sorted(folder().glob("*"), key=lambda path: path.name.casefold())
    return {path.stem: path for path in paths if path.suffix.lower() in _SUFFIXES}


def path_for(name: str) -> Path:
    """Where a preset of this name is to be saved."""
    if not _NAME.fullmatch(name):
        raise PrimitivaError(f"A preset's name is up to 64 letters, digits, spaces and . , ( ) + -, not {name!r:.70}")
    return folder() / f"{name}.toml"


def load_preset(preset: str | os.PathLike[str]) -> Preset:
    """Read a .toml or .json file, or else the stored preset of this name."""
    if not isinstance(preset, str | os.PathLike):
        raise PrimitivaError(f"Expected a preset's name or path, not {type(preset).__name__}")
    path = Path(preset) if Path(preset).suffix.lower() in _SUFFIXES else stored().get(os.fspath(preset))
    if path is None:
        names = ", ".join(stored()) or "none"
        raise PrimitivaError(f"The preset {preset} is neither a .toml or .json file, nor one in {folder()}: {names}")
    return read_document(path, "the preset", partial(preset_of, path))


def preset_of(path: Path, data: Any) -> Preset:
    """From what its file holds."""
    require_version(data, VERSION)
    common = [option.name for option in COMMON]
    for name in data:
        if owners := [command for command, options in BY_COMMAND.items() if any(one.name == name for one in options)]:
            raise PrimitivaError(f"{name} belongs in the table of a command, such as [{owners[0]}]")
    require_known(data, ["version", *common, *BY_COMMAND], "at its top")
    commands = {name: _table(table, name) for name, table in data.items() if name in BY_COMMAND}
    return Preset(path, _values(data, COMMON), commands, {name: _for_batch(data[name]) for name in commands})


def _table(table: Any, command: str) -> dict[str, Any]:
    if not isinstance(table, dict):
        raise PrimitivaError(f"{command} must be a table of options")
    require_known(table, [*(option.name for option in (*BY_COMMAND[command], MAX_ERROR)), "outputs"], f"in [{command}]")
    return _values(table, BY_COMMAND[command])


def _for_batch(table: dict[str, Any]) -> dict[str, Any]:
    if (outputs := table.get("outputs")) is None:
        return _values(table, [MAX_ERROR])
    suffixes = outputs if isinstance(outputs, list) else [outputs]
    if not suffixes or not all(isinstance(suffix, str) for suffix in suffixes):
        raise PrimitivaError(f'outputs must be suffixes, such as [".glb", ".json"], not {outputs!r:.60}')
    plain = dict.fromkeys(f".{suffix.lower().removeprefix('.')}" for suffix in suffixes)
    return _values(table, [MAX_ERROR]) | {"outputs": list(plain)}


def _values(table: Mapping[str, Any], declared: Iterable[Option]) -> dict[str, Any]:
    return {one.name: _value(one, table[one.name]) for one in declared if table.get(one.name) is not None}


def _value(option: Option, value: Any) -> Any:
    if option.unit != "length" or not isinstance(value, str):
        return option.checked(value)
    if not (length := _LENGTH.fullmatch(value)) or length["number"].count(".") > 1:
        raise PrimitivaError(
            f'{option.name} must be a number, or a length such as "0.5 mm" ({", ".join(METRES)}), not {value!r:.60}'
        )
    metres = option.checked(float(length["number"])) * METRES[length["unit"].lower()]
    return Length(metres) if metres else 0.0


def _lines(options: Mapping[str, Any]) -> list[str]:
    return [f"{name} = {json.dumps(value, default=str)}" for name, value in options.items()]
