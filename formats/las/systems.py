"""The coordinate system of a LAS file and the units of its axes, from WKT or GeoTIFF keys."""

import json
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import laspy
from laspy.vlrs.known import GeoKeyDirectoryVlr, GeoKeyEntryStruct

from ...options import METRES
from ..text import NUMBER, decoded

_WKT = ("LASF_Projection", 2112)
_HORIZONTAL = ("PROJCS", "PROJCRS", "PROJECTEDCRS", "LOCAL_CS", "ENG", "GEO")  # how their keywords start
_MODEL, _CITATION, _GEOGRAPHIC, _PROJECTED, _PLAN_UNIT, _PLAN_UNIT_SIZE = 1024, 1026, 2048, 3072, 3076, 3077
_VERTICAL, _HEIGHT_UNIT = 4096, 4099
_IN_PLAN, _IN_DEGREES, _GEOCENTRIC = 1, 2, 3  # models
_CODES, _VERTICAL_DATUMS = range(1024, 32767), range(5000, 5200)  # a datum has no unit
_TOKEN = re.compile(r'"[^"]*"|[^\s,\[\]()"]+|[\[\]()]')
_SURVEY_FOOT = re.compile(r"us.?survey|f(oo|ee)?t.?us|us.?f(oo|ee)?t", re.IGNORECASE)


@dataclass
class System:
    name: str | None = None  # WKT, or a code
    plan: float | None = None  # metres in one unit of x and y
    height: float | None = None  # and of z
    in_degrees: bool = False
    geocentric: bool = False


@dataclass
class _Clause:
    """Of WKT, such as UNIT["foot",0.3048]."""

    keyword: str
    words: list[str] = field(default_factory=list)
    clauses: list["_Clause"] = field(default_factory=list)

    def named(self, *starts: str) -> Iterator["_Clause"]:
        return (clause for clause in self.clauses if clause.keyword.startswith(starts))


def system_of(header: laspy.LasHeader) -> System:
    """WKT comes first, and the keys say what it leaves out."""
    records = [*header.vlrs, *(header.evlrs or ())]
    texts = (decoded(one.record_data_bytes()) for one in records if (one.user_id, one.record_id) == _WKT)
    wkt, keys = from_wkt(next(texts, "").strip("\0 ")), _from_keys(records)
    chosen = wkt if wkt.plan or wkt.in_degrees or not keys.name else keys
    chosen.height = wkt.height or keys.height
    return chosen


def from_wkt(text: str) -> System:
    """Of WKT 1, as OGC or Esri write it, or of WKT 2."""
    clauses = _clauses(text)
    system = System(text if clauses else None)
    flat = next((one for one in clauses if one.keyword.startswith(_HORIZONTAL)), None)
    if flat:
        kinds = {"".join(one.words[:1]).lower() for one in flat.named("CS")}
        system.in_degrees = flat.keyword.startswith("GEOG") or "ellipsoidal" in kinds
        system.geocentric = flat.keyword.startswith("GEO") and not system.in_degrees
        system.plan = None if system.in_degrees else _unit(flat)
    system.height = next(filter(None, (_unit(one) for one in clauses if one.keyword.startswith("VERT"))), None)
    return system


def title_of(text: str) -> str | None:
    """The code of the WKT's horizontal system, such as EPSG:2994, or else its name. None if the text is no WKT."""
    flat = next((one for one in _clauses(text) if one.keyword.startswith(_HORIZONTAL)), None)
    if flat is None:
        return None
    words = next((one.words[:2] for one in flat.named("AUTHORITY", "ID")), flat.words[:1])
    return ":".join(word.strip('"') for word in words)


def _clauses(text: str) -> list[_Clause]:
    """All of them, the outer ones first."""
    found, unclosed = [], [_Clause("")]
    for token in _TOKEN.findall(text):
        outer = unclosed[-1]
        if token in "[(" and outer.words:
            found.append(clause := _Clause(outer.words.pop().upper()))
            outer.clauses.append(clause)
            unclosed.append(clause)
        elif token in "])" and len(unclosed) > 1:
            unclosed.pop()
        else:
            outer.words.append(token)
    return found


def _unit(system: _Clause) -> float | None:
    """Its name is believed before its size, which writers round or get wrong for survey feet."""
    for holder in (system, *system.named("AXIS")):
        for unit in holder.named("UNIT", "LENGTHUNIT"):
            if len(unit.words) >= 2 and NUMBER.fullmatch(unit.words[1]):
                return METRES["us-ft"] if _SURVEY_FOOT.search(unit.words[0]) else _plausible(float(unit.words[1]))
    return None


def _plausible(metres: float) -> float | None:
    exact = (size for size in METRES.values() if math.isclose(size, metres, rel_tol=1e-7))
    return next(exact, metres) if 1e-6 <= metres <= 1e6 else None


def _from_keys(records: list[Any]) -> System:
    by_kind = {type(record).__name__: record for record in records}
    doubles = getattr(by_kind.get("GeoDoubleParamsVlr"), "doubles", [])
    text = "\0".join(getattr(by_kind.get("GeoAsciiParamsVlr"), "strings", []))
    entries = {key.id: key for key in getattr(by_kind.get("GeoKeyDirectoryVlr"), "geo_keys", [])}
    keys = {number: key.value_offset for number, key in entries.items()}
    projected, vertical = keys.get(_PROJECTED, 0), keys.get(_VERTICAL, 0)
    system = System(geocentric=keys.get(_MODEL) == _GEOCENTRIC)
    system.in_degrees = keys.get(_MODEL) == _IN_DEGREES or (
        _GEOGRAPHIC in keys and not {_MODEL, _PROJECTED} & set(keys)
    )
    code = keys.get(_GEOGRAPHIC, 0) if system.in_degrees or system.geocentric else projected
    has_heights = vertical in _CODES and vertical not in _VERTICAL_DATUMS
    if code in _CODES:
        system.name = f"EPSG:{code}" + f"+{vertical}" * has_heights
    elif _CITATION in keys:
        system.name = text[keys[_CITATION] :][: entries[_CITATION].count].strip("|\0") or None
    own = [_plausible(size.value) for size in doubles[keys.get(_PLAN_UNIT_SIZE, len(doubles)) :][:1]]
    plan = _metres(keys.get(_PLAN_UNIT), code) or (1.0 if system.geocentric else None)
    system.plan = None if system.in_degrees else next(filter(None, own), plan)
    system.height = _metres(keys.get(_HEIGHT_UNIT), vertical if has_heights else 0)
    return system


def as_keys(system: System) -> GeoKeyDirectoryVlr | None:
    """The GeoTIFF keys of a system that is named by a code, if they can say all of it."""
    codes = re.fullmatch(r"EPSG:(\d{4,5})(?:\+(\d{4,5}))?", system.name or "")
    if not codes or any(int(code) not in _CODES for code in filter(None, codes.groups())):
        return None
    units = {_plausible(unit["metres"]): int(code) for code, unit in _units().items()}
    plan, height = (units.get(_plausible(size)) if size else None for size in (system.plan, system.height))
    if system.in_degrees:
        keys = {_MODEL: _IN_DEGREES, _GEOGRAPHIC: codes[1], _VERTICAL: codes[2], _HEIGHT_UNIT: height}
    elif system.plan and not (plan and _metres(None, int(codes[1]))):  # an unlisted code may be a geocentric one
        return None
    else:
        keys = {_MODEL: _IN_PLAN, _PROJECTED: codes[1], _PLAN_UNIT: plan, _VERTICAL: codes[2], _HEIGHT_UNIT: height}
    record = GeoKeyDirectoryVlr()
    record.geo_keys = [GeoKeyEntryStruct(key, 0, 1, int(value)) for key, value in keys.items() if value]
    record.geo_keys_header.number_of_keys = len(record.geo_keys)
    return record


def _metres(unit: int | None, system: int) -> float | None:
    """In the unit with this EPSG code, or else in that of the system, if either is listed."""
    units = _units()
    holders = (one for one in units.values() if any(first <= system <= last for first, last in one["systems"]))
    found = units.get(str(unit)) or next(holders, None)
    return _plausible(found["metres"]) if found else None


@cache
def _units() -> dict[str, Any]:
    """From scripts/epsg_units.py."""
    return dict(json.loads(Path(__file__).with_name("epsg.json").read_bytes()))
