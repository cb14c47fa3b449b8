"""The result of a detection, in the input's own coordinates. Needs numpy only."""

import json
import zipfile
from dataclasses import dataclass, field, fields
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import PrimitivaError
from ..files import replacing

FORMAT = "primitiva"
VERSION = 1


@dataclass
class Extent:
    """The part of a surface that was seen, as surface coordinates (u, v) in a frame.

    On a plane, u and v run along the frame's x and y. On the other kinds u is the angle about z, from x
    towards y, and v is the height along z (cylinder, cone), the latitude (sphere), or the angle round the
    tube from its outer equator towards z (torus). An ellipsoid has those of the unit sphere that its radii
    stretch. A closed direction spans exactly 2 pi.
    """

    origin: list[float]  # the centre; for a cylinder or cone, on the axis at half height
    axes: list[list[float]]  # right-handed rows x, y, z; z is the normal or the axis
    loops: list[list[list[float]]]  # of (u, v): outlines run anticlockwise, holes clockwise

    @property
    def bounds(self) -> NDArray[np.float64]:
        """[[u_min, u_max], [v_min, v_max]]"""
        corners = np.concatenate(self.loops)
        return np.column_stack([corners.min(axis=0), corners.max(axis=0)])


@dataclass
class Primitive:
    """One connected piece of one surface."""

    id: int
    kind: str
    parameters: dict[str, Any]  # the kind's keys of the result format: numbers, and vectors as lists
    extent: Extent
    support: int  # input points, or faces, that carry its label
    rms_error: float = 0.0
    max_error: float = 0.0
    tolerance: float = 0.0  # how far from it points were accepted
    standard_errors: dict[str, float] = field(default_factory=dict)  # by parameter; radians for a direction
    hole: bool | None = None  # whether the material is outside a curved surface; None if unknown
    runner_up: str | None = None  # another kind that fits almost as well

    def to_dict(self) -> dict[str, Any]:
        rest = {name: value for name, value in vars(self).items() if name != "parameters"}
        return {"id": self.id, "kind": self.kind, **self.parameters, **rest, "extent": dict(vars(self.extent))}

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> "Primitive":
        names = {item.name for item in fields(cls)}
        parameters = {key: value for key, value in data.items() if key not in names}
        rest = {key: value for key, value in data.items() if key in names}
        rest["extent"] = Extent(**rest["extent"])
        return cls(parameters=parameters, **rest)


@dataclass
class Model:
    """Primitives, largest support first, and the label of each input point or face."""

    primitives: list[Primitive]
    labels: NDArray[np.int32]  # index into `primitives`, or -1
    noise: float = 0.0  # the typical standard deviation of points about their surface
    spacing: float = 0.0  # the typical distance between neighbouring points
    tolerance: float = 0.0  # as given, or the typical one that was chosen
    units: float | None = None  # metres in one unit
    up: str | None = None  # one of `options.AXES`
    crs: str | None = None
    options: dict[str, Any] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)  # among them the reason for an empty result
    relations: list[dict[str, Any]] = field(default_factory=list)
    groups: list[dict[str, Any]] = field(default_factory=list)

    def to_dict(self) -> dict[str, Any]:
        """The result format: everything but the labels."""
        rest = {name: value for name, value in vars(self).items() if name not in ("primitives", "labels")}
        return {"format": FORMAT, "version": VERSION, **rest, "primitives": [p.to_dict() for p in self.primitives]}

    @classmethod
    def from_dict(cls, data: dict[str, Any], labels: NDArray[np.int32]) -> "Model":
        rest = {key: value for key, value in data.items() if key not in ("format", "version", "primitives")}
        return cls([Primitive.from_dict(one) for one in data["primitives"]], labels, **rest)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the JSON file, and the labels beside it, with `.npz` added to its name."""
        with replacing(Path(path)) as text, replacing(arrays_path(path)) as arrays:
            text.write_text(json.dumps(self.to_dict(), allow_nan=False), encoding="utf-8")
            np.savez_compressed(arrays, labels=self.labels)


def arrays_path(path: str | PathLike[str]) -> Path:
    """Where the arrays of a saved result are. The whole name is kept, so that no `scan.npz` is overwritten."""
    return Path(f"{Path(path)}.npz")


def load(path: str | PathLike[str]) -> Model:
    """Read what `Model.save` wrote. Without the `.npz` beside it, the labels are empty."""
    try:
        data = json.loads(Path(path).read_bytes())
        if data["format"] != FORMAT:
            raise PrimitivaError(f"{path} is not a Primitiva result")
        if data["version"] > VERSION:
            raise PrimitivaError(f"{path} has format version {data['version']}, which needs a newer Primitiva")
        labels = np.empty(0, np.int32)
        if arrays_path(path).exists():
            with arrays_path(path).open("rb") as stream, np.load(stream) as arrays:
                labels = arrays["labels"]
        return Model.from_dict(data, labels)
    except OSError as error:
        raise PrimitivaError(f"Cannot read {path}: {error.strerror}") from error
    except (ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile) as error:
        raise PrimitivaError(f"{path} is not a whole Primitiva result: {error}") from error
