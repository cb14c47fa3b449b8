"""Small files of settings that people write by hand. They are only ever parsed. Needs no numpy."""

import json
import tomllib
from collections.abc import Callable, Iterable, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypeVar

from ..errors import PrimitivaError

_LARGEST = 100_000  # characters
Read = TypeVar("Read")


def read_document(path: Path, what: str, interpret: Callable[[Any], Read]) -> Read:
    """What `interpret` makes of a .toml, .json, .yaml or .yml file. Its errors are given the file's name."""
    try:
        with path.open(encoding="utf-8-sig") as stream:
            text = stream.read(_LARGEST + 1)
        if len(text) > _LARGEST:
            raise PrimitivaError(f"it has more than {_LARGEST:,} characters")
        return interpret(_PARSERS[path.suffix.lower()](text))
    except OSError as error:
        raise PrimitivaError(f"Cannot read {what} {path}: {error.strerror}") from error
    except UnicodeError as error:
        raise PrimitivaError(f"Cannot read {what} {path}: it is not UTF-8 text") from error
    except (PrimitivaError, ValueError, OverflowError, RecursionError) as error:
        raise PrimitivaError(f"Cannot read {what} {path}: {error}") from error


def require_version(data: Any, version: int) -> None:
    if not isinstance(data, dict) or type(data.get("version")) is not int or data["version"] < 1:
        raise PrimitivaError(f"it must be a table that has version = {version}")
    if data["version"] > version:
        raise PrimitivaError(f"it has version {data['version']}, which needs a newer Primitiva")


def require_known(given: Iterable[str], known: Sequence[str], place: str, what: str = "key") -> None:
    for unknown in (name for name in given if name not in known):
        close = get_close_matches(str(unknown).lower(), known, 1, 0.75)
        advice = f"did you mean {close[0]}?" if close else f"the {what}s there are {', '.join(known)}"
        raise PrimitivaError(f"unknown {what} {unknown!r:.60} {place}; {advice}")


def _unique(pairs: list[tuple[Any, Any]]) -> dict[Any, Any]:
    """JSON and YAML would let the last of two equal keys win, where TOML refuses them."""
    if len(table := dict(pairs)) < len(pairs):
        names = [name for name, _ in pairs]
        raise PrimitivaError(f"it has {max(table, key=names.count)!r:.60} twice")
    return table


def _json(text: str) -> Any:
    return json.loads(text, object_pairs_hook=_unique)


def _yaml(text: str) -> Any:
    import yaml

    class Loader(yaml.SafeLoader):
        def construct_mapping(self, node: Any, deep: bool = False) -> dict[Any, Any]:
            table = super().construct_mapping(node, deep)
            return table if len(table) == len(node.value) else _unique(self.construct_pairs(node, deep))

    try:
        # A few lines of aliases can stand for more data than memory holds, and a tag can name any type.
        if any(isinstance(token, yaml.AliasToken | yaml.TagToken) for token in yaml.scan(text)):
            raise PrimitivaError("it has a YAML alias or tag; write the value out")
        return yaml.load(text, Loader)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        raise PrimitivaError(f"{error.problem} on line {mark.line + 1}" if mark else "it is not YAML") from error


_PARSERS: dict[str, Callable[[str], Any]] = {".toml": tomllib.loads, ".json": _json, ".yaml": _yaml, ".yml": _yaml}
