"""A chain of levels, in the input's own coordinates. Needs numpy only."""

import json
import math
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ...detectors.model import Model
from ...files import replacing
from ..asset import Asset

STEP = 1.1  # the least ratio of one switch distance to the last: engines take no two that are equal


@dataclass
class Level:
    asset: Asset  # with the source's name, pivot, units and up axis
    mean_error: float  # of the distances from the source to it, and from it to the source
    max_error: float
    distance: float = 0.0  # of the camera, from which on it is shown
    coverage: float = 1.0  # the share of the screen's height that the source's diagonal fills at that distance
    baked: bool = False  # whether its one material is an atlas, and none of the source's


@dataclass
class Chain:
    source: Asset
    levels: list[Level]  # the finest first
    options: dict[str, Any] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)

    def to_dict(self) -> dict[str, Any]:
        """The result format, with `name`, `pivot` and `levels`."""
        source = self.source
        frame: dict[str, Any] = {"units": source.units, "up": source.up}
        model = Model([], np.empty(0, np.int32), 0.0, 0.0, 0.0, options=self.options, warnings=self.warnings, **frame)
        levels = [_plain(level) for level in self.levels]
        return model.to_dict() | {"name": source.name, "pivot": source.pivot.tolist(), "levels": levels}

    def save(self, path: str | PathLike[str]) -> None:
        """Write the JSON file."""
        with replacing(Path(path)) as scratch:
            scratch.write_text(json.dumps(self.to_dict(), allow_nan=False), encoding="utf-8")


class Viewing(NamedTuple):
    """What switch distances are found for. The fields are options of `lod`."""

    pixels: float
    screen_height: int
    field_of_view: float

    @classmethod
    def of(cls, options: dict[str, Any]) -> "Viewing":
        return cls(*(options[name] for name in cls._fields))

    def reach(self, length: float) -> float:
        """The distance at which a length fills the screen's height."""
        return length / (2 * math.tan(math.radians(self.field_of_view) / 2))

    def switch(self, error: float, nearer: float) -> float:
        """The distance at which an error spans `pixels`, or one just beyond `nearer`."""
        return max(self.reach(error) * self.screen_height / self.pixels, STEP * nearer)


def set_switches(levels: list[Level], diagonal: float, pixels: float, height: int, field_of_view: float) -> None:
    """A level is shown from where its largest error spans `pixels` of the screen's `height`, and the first always."""
    viewing = Viewing(pixels, height, field_of_view)
    nearest = reach = viewing.reach(diagonal)  # engines take no coverage above 1
    for level in levels[1:]:
        level.distance = nearest = viewing.switch(level.max_error, nearest)
        level.coverage = reach / level.distance


def _plain(level: Level) -> dict[str, Any]:
    figures = {name: value for name, value in vars(level).items() if name != "asset"}
    return figures | {"vertices": level.asset.points.tolist(), "triangles": level.asset.triangles.tolist()}
