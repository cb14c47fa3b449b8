"""A billboard cloud, in the input's own coordinates. Needs numpy only."""

import json
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...detectors.arrays import Floats
from ...detectors.model import Model
from ...files import replacing
from ..asset import Asset, Material, Texture

UV_SET = "UVMap"
ALPHA_CUTOFF = 0.5
QUAD = np.array([[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]])  # anticlockwise, in shares of a rectangle
_HALVES = np.array([[0, 1, 2], [0, 2, 3]], np.int32)


@dataclass
class Billboard:
    center: Floats
    axes: Floats  # rows: along u, along v, and the normal
    size: Floats  # along u and v

    def is_sound(self) -> bool:
        parts = self.center, self.axes, self.size
        if [getattr(part, "shape", None) for part in parts] != [(3,), (3, 3), (2,)]:
            return False
        is_frame = np.allclose(self.axes @ self.axes.T, np.eye(3), atol=1e-5) and np.linalg.det(self.axes) > 0
        return bool(is_frame and all(np.isfinite(part).all() for part in parts) and self.size.min() > 0)

    def local(self, points: Floats) -> Floats:
        """Coordinates along the axes, from the corner at which u and v are least."""
        return (points - self.center) @ self.axes.T + np.append(self.size / 2, 0)

    def at(self, shares: Floats) -> Floats:
        """The points at (n, 2) shares of the two sides."""
        return self.center + (shares - 0.5) * self.size @ self.axes[:2]


@dataclass
class Atlas:
    """Row 0 of the images is at v = 0."""

    colors: NDArray[np.uint8]  # sRGB, and alpha
    normals: NDArray[np.uint8]  # in each billboard's axes, with green along v
    regions: Floats  # (n, 2, 2): the least and the greatest u and v of each billboard

    def uvs(self, index: int, shares: Floats) -> Floats:
        low, high = self.regions[index]
        return low + shares * (high - low)


@dataclass
class BillboardCloud:
    source: Asset
    billboards: list[Billboard]
    atlas: Atlas
    mean_error: float  # of the distances from the source's surface to the nearest opaque place of a billboard
    max_error: float
    options: dict[str, Any] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)

    @property
    def material(self) -> Material:
        colors, normals = Texture(self.atlas.colors, UV_SET), Texture(self.atlas.normals, UV_SET)
        return Material(f"{self.source.name}_Billboards", [1.0] * 4, colors, normals, alpha_cutoff=ALPHA_CUTOFF)

    @property
    def asset(self) -> Asset:
        """All billboards as one mesh, with the source's name, pivot, units and up axis."""
        source, indices = self.source, np.arange(len(self.billboards), dtype=np.int32)
        triangles = (4 * indices[:, None, None] + _HALVES).reshape(-1, 3)
        points = np.concatenate([billboard.at(QUAD) for billboard in self.billboards])
        uvs = np.concatenate([self.atlas.uvs(index, QUAD) for index in indices.tolist()]).astype(np.float32)
        frame: dict[str, Any] = {"name": source.name, "pivot": source.pivot, "units": source.units, "up": source.up}
        slots = np.zeros(len(triangles), np.int32)
        return Asset(points, triangles, slots, [self.material], {UV_SET: uvs[triangles]}, **frame)

    def to_dict(self) -> dict[str, Any]:
        """The result format, with `name`, `pivot`, `billboards` and the errors."""
        source = self.source
        frame: dict[str, Any] = {"units": source.units, "up": source.up}
        model = Model([], np.empty(0, np.int32), 0.0, 0.0, 0.0, options=self.options, warnings=self.warnings, **frame)
        billboards = [
            {name: value.tolist() for name, value in vars(billboard).items()} | {"uv": region.tolist()}
            for billboard, region in zip(self.billboards, self.atlas.regions, strict=True)
        ]
        errors = {"mean_error": self.mean_error, "max_error": self.max_error}
        return (
            model.to_dict() | {"name": source.name, "pivot": source.pivot.tolist(), "billboards": billboards} | errors
        )

    def save(self, path: str | PathLike[str]) -> None:
        """Write the JSON file."""
        with replacing(Path(path)) as scratch:
            scratch.write_text(json.dumps(self.to_dict(), allow_nan=False), encoding="utf-8")
