"""Files that declare features and kinds of opening. The built-in one, features.json, is read like any other."""

import math
import os
import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

from ..detectors.structure.features import declarations as names
from ..detectors.structure.features.declarations import (
    Condition,
    Declarations,
    Link,
    OpeningKind,
    Part,
    Pattern,
    Range,
    Repeat,
)
from ..errors import PrimitivaError
from ..options import KINDS
from .documents import read_document, require_known, require_version

VERSION = 1
BUILT_IN = Path(__file__).with_suffix(".json")
_SUFFIXES = (".json", ".yaml", ".yml")
_SHAPES = (*KINDS, "planar", "curved", "edge", "complex")
_CONDITION = ("shape", "feature", *names.MEASURES)
_KIND = re.compile(r"[^\W\d_][\w -]{0,39}")
_RESERVED = ("room", "storey", "unknown")
_MOST_ENTRIES, _MOST_PARTS = 100, 12


def load_declarations(path: str | os.PathLike[str] | None = None) -> Declarations:
    """The built-in declarations, with a user's. Those replace all of their kind, and new kinds are tried first."""
    if path is None:
        return _built_in()
    if Path(path).suffix.lower() not in _SUFFIXES:
        raise PrimitivaError(f"Features are declared in a {' or '.join(_SUFFIXES)} file, not in {path}")
    return read_document(Path(path), "the features in", lambda data: _declarations(data, _built_in()))


@cache
def _built_in() -> Declarations:
    return read_document(BUILT_IN, "the features in", lambda data: _declarations(data, Declarations((), ())))


def _declarations(data: Any, earlier: Declarations) -> Declarations:
    require_version(data, VERSION)
    require_known(data, ("version", "features", "openings", "without"), "at its top")
    patterns = [_pattern(entry) for entry in _list(data, "features", "the file")]
    openings = [_opening(entry) for entry in _list(data, "openings", "the file")]
    known = sorted({one.kind for one in earlier.patterns} | {one.kind for one in earlier.openings})
    without = _names(data, "without", known, "the file")
    merged = Declarations(_merged(earlier.patterns, patterns, without), _merged(earlier.openings, openings, without))
    declared = list(dict.fromkeys(one.kind for one in merged.patterns))
    for pattern in patterns:
        require_known(pattern.needs, declared, f"in {pattern.kind}", "feature")
    return merged


def _merged(earlier: Sequence[Any], own: list[Any], without: tuple[str, ...]) -> tuple[Any, ...]:
    """A new kind comes as early as it can: first, or after the features that it refers to."""
    if not earlier:
        return tuple(own)
    merged = [one for one in earlier if one.kind not in without]
    for kind in dict.fromkeys(one.kind for one in own):
        entries = [one for one in own if one.kind == kind]
        needs = {need for one in entries for need in getattr(one, "needs", ())} - {kind}
        replaced = next((place for place, one in enumerate(merged) if one.kind == kind), None)
        merged = [one for one in merged if one.kind != kind]
        after = [place + 1 for place, one in enumerate(merged) if one.kind in needs]
        first = next((place for place, one in enumerate(merged) if one in earlier), len(merged))
        place = max([first if replaced is None else replaced, *after])
        merged[place:place] = entries
    return tuple(merged)


def _pattern(entry: Any) -> Pattern:
    kind = _kind(entry, "feature")
    _table(entry, ("kind", "element", "parts", "links", "shared", "confidence"), kind)
    parts = [_part(table, number, kind) for number, table in enumerate(_list(entry, "parts", kind), 1)]
    if not 0 < len({part.name for part in parts}) == len(parts) <= _MOST_PARTS:
        raise PrimitivaError(f"{kind} needs parts: a list of 1 to {_MOST_PARTS}, with different names")
    if parts[0].count != "one" or not parts[0].is_own:
        raise PrimitivaError(f"the first part of {kind} must be one segment of its own, without count or feature")
    if any(part.repeat for part in parts[1:]):
        raise PrimitivaError(f"only the first part of {kind} may repeat")
    element = _choice(entry, "element", names.ELEMENTS, kind)
    if element == "stairs" and not parts[0].repeat:
        raise PrimitivaError(f"{kind} is to be stairs, so its first part must repeat")
    confidence = entry.get("confidence", 1.0)
    if not _is_number(confidence) or not 0 <= confidence <= 1:
        raise PrimitivaError(f"confidence in {kind} must be a number from 0 to 1")
    links = tuple(_link(table, parts, f"a link of {kind}") for table in _list(entry, "links", kind))
    return Pattern(kind, element, tuple(parts), links, _flag(entry, "shared", kind), float(confidence))


def _part(table: Any, number: int, kind: str) -> Part:
    place = f"part {number} of {kind}"
    _table(table, ("name", *_CONDITION, "either", "count", "repeat"), place)
    choices = [_table(choice, _CONDITION, f"either in {place}") for choice in _list(table, "either", place)] or [{}]
    either = tuple(_condition(table | choice, place) for choice in choices)
    repeat = None
    if "repeat" in table:
        keys, within = ("count", "rise", "run"), f"repeat in {place}"
        ranges = _ranges(_table(table["repeat"], keys, within), keys, within)
        if len(ranges) < len(keys):
            raise PrimitivaError(f"{within} needs count, rise and run")
        repeat = Repeat(**ranges)
    return Part(str(table.get("name", number)), either, _choice(table, "count", names.COUNTS, place), repeat)


def _condition(table: dict[str, Any], place: str) -> Condition:
    shapes, features = _names(table, "shape", _SHAPES, place), _names(table, "feature", None, place)
    return Condition(shapes, features, _ranges(table, names.MEASURES, place))


def _link(table: Any, parts: list[Part], place: str) -> Link:
    _table(table, ("parts", *names.CONTACTS, *names.RELATIONS), place)
    known = [part.name for part in parts]
    ends = [known.index(name) for name in _names(table, "parts", known, place)]
    if len(ends) != 2 or ends[0] == ends[1]:
        raise PrimitivaError(f"{place} needs parts: the names of two different ones")
    if (earlier := parts[min(ends)]).count != "one":
        raise PrimitivaError(f"{place} starts from {earlier.name!r:.40}, whose count is {earlier.count}; list it later")
    contacts = {name: _flag(table, name, place) for name in names.CONTACTS if name in table}
    return Link(ends[0], ends[1], contacts, _ranges(table, names.RELATIONS, place))


def _opening(entry: Any) -> OpeningKind:
    kind = _kind(entry, "opening")
    _table(entry, ("kind", *names.OPENING_MEASURES), kind)
    return OpeningKind(kind, _ranges(entry, names.OPENING_MEASURES, kind))


def _kind(entry: Any, what: str) -> str:
    kind = entry.get("kind") if isinstance(entry, dict) else None
    if not isinstance(kind, str) or not _KIND.fullmatch(kind):
        raise PrimitivaError(f"each {what} must be a table with a kind: a name of up to 40 letters, digits, - and _")
    if kind in _RESERVED:
        raise PrimitivaError(f"the kind {kind} cannot be declared")
    return kind


def _table(table: Any, keys: Sequence[str], place: str) -> dict[str, Any]:
    if not isinstance(table, dict):
        raise PrimitivaError(f"{place} must be a table, not {table!r:.60}")
    require_known(table, keys, f"in {place}")
    return table


def _list(table: dict[str, Any], key: str, place: str) -> list[Any]:
    if not isinstance(entries := table.get(key, []), list) or len(entries) > _MOST_ENTRIES:
        raise PrimitivaError(f"{key} in {place} must be a list of at most {_MOST_ENTRIES}")
    return entries


def _names(table: dict[str, Any], key: str, known: Sequence[str] | None, place: str) -> tuple[str, ...]:
    given = [table[key]] if isinstance(table.get(key), str) else _list(table, key, place)
    if not all(isinstance(name, str) for name in given):
        raise PrimitivaError(f"{key} in {place} must be a name or a list of names")
    require_known(given, given if known is None else known, f"for {key} in {place}", "name")
    return tuple(given)


def _choice(table: dict[str, Any], key: str, choices: Sequence[str], place: str) -> str:
    require_known([choice := table.get(key, choices[0])], choices, f"for {key} in {place}", "value")
    return choice


def _flag(table: dict[str, Any], key: str, place: str) -> bool:
    if not isinstance(flag := table.get(key, False), bool):
        raise PrimitivaError(f"{key} in {place} must be true or false")
    return flag


def _ranges(table: dict[str, Any], keys: Sequence[str], place: str) -> dict[str, Range]:
    return {key: _range(table[key], f"{key} in {place}") for key in keys if key in table}


def _range(ends: Any, place: str) -> Range:
    if isinstance(ends, list) and len(ends) == 2 and all(end is None or _is_number(end) for end in ends):
        low, high = -math.inf if ends[0] is None else ends[0], math.inf if ends[1] is None else ends[1]
        if low <= high:
            return Range(float(low), float(high))
    raise PrimitivaError(f"{place} must be [least, most], with null for no limit, not {ends!r:.60}")


def _is_number(value: Any) -> bool:
    return type(value) in (int, float)
