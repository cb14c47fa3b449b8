"""Small inputs that lead the commands through their kernels."""

from typing import Any

import numpy as np

from ..detectors.drawing import drawn
from ..detectors.photo.layout.blocks import EYE, rendered
from ..detectors.photo.view import View
from ..detectors.structure.furniture import generate
from ..formats.capture import Capture
from ..formats.depth import from_depth
from ..formats.mesh_files import Patch, joined
from ..proxies.asset import Asset, Material, Texture
from ..proxies.colliders.result import placed_mesh
from ..proxies.tubes.result import Tube

_RIM = np.exp(2j * np.pi * np.arange(24) / 24)
_SHAPES: tuple[Any, ...] = (
    {"kind": "box", "center": [0, 0, 0], "axes": np.eye(3), "size": np.array([2, 1.5, 1])},
    {"kind": "cylinder", "center": [2.2, 0, 0], "axis": [0, 0, 1], "radius": 0.5, "length": 1.5},
    {"kind": "sphere", "center": [0, 2, 0], "radius": 0.6},
    {"kind": "hull", "vertices": np.array([[2.2, 2, 1], *([2.2 + z.real, 2 + z.imag, -0.5] for z in 0.7 * _RIM)])},
)


def _mesh(*meshes: tuple[Any, ...]) -> Capture:
    return Capture(*joined([Patch("", points, triangles, None) for points, triangles, *_ in meshes])[:2])


def _ring() -> Tube:
    spokes = np.column_stack([_RIM[::6].real, _RIM[::6].imag, np.zeros(4)])
    points, reach = spokes + np.array([1, 1, 2]), 0.5523 * np.roll(spokes, -1, axis=0)  # a circle of Bezier arcs
    return Tube(points, np.stack([points - reach, points + reach], axis=1), np.full(4, 0.3), closed=True)


def _scanned(mesh: Capture, count: int, noise: float) -> Capture:
    random = np.random.default_rng(0)
    points = drawn(mesh.points, mesh.faces, count, random)[0]
    return Capture(points + random.normal(0, noise, points.shape))


def part() -> Capture:
    return _mesh(*map(placed_mesh, _SHAPES[:2] + _SHAPES[3:]), _ring().mesh())


def scan() -> Capture:
    """Of surfaces of every kind."""
    return _scanned(_mesh(*map(placed_mesh, _SHAPES), _ring().mesh()), 12_000, 0.004)


def block() -> Capture:
    return _mesh(*map(placed_mesh, _SHAPES[:2]))


def scanned_block() -> Capture:
    return _scanned(block(), 5000, 0.004)


def depth_frame() -> Capture:
    """A ball in the corner of a room."""
    focal, (width, height) = 260.0, (320, 240)
    x, y = np.meshgrid((np.arange(width) - width / 2) / focal, (np.arange(height) - height / 2) / focal)
    walls = 2 / (1 + np.max([x, -x, 2 * y], axis=0))
    depth = walls - np.sqrt(np.maximum(0.15**2 - x**2 - y**2, 0)) + np.random.default_rng(0).normal(0, 0.002, x.shape)
    return from_depth(depth, (focal, focal, width / 2, height / 2))


def room() -> Capture:
    """With a chair in it."""
    walls: Any = {"kind": "box", "center": [0, 0, 1.25], "axes": np.eye(3), "size": np.array([3, 2.5, 2.5])}
    return _scanned(_mesh(placed_mesh(walls), generate("chair", np.random.default_rng(0))), 30_000, 0.003)


def ring() -> Capture:
    return _mesh(_ring().mesh())


def scanned_ring() -> Capture:
    return _scanned(ring(), 4000, 0.004)


def prop() -> Asset:
    """A mesh with a texture that cuts holes in it."""
    mesh = _mesh(*map(placed_mesh, _SHAPES[:2]))
    assert mesh.faces is not None
    pixels = np.random.default_rng(0).integers(100, 256, (8, 8, 4), np.uint8)
    material = Material("Sample", texture=Texture(pixels, "UVMap"), alpha_cutoff=0.5)
    uvs = {"UVMap": mesh.points[mesh.faces][..., :2].astype(np.float32)}
    return Asset(mesh.points, mesh.faces, np.zeros(len(mesh.faces), np.int32), [material], uvs)


def photograph() -> Any:
    """A box in the corner of a room, with a grey for each face."""
    rotation = np.array([[0.8, -0.6, 0], [-0.168, -0.224, -0.96], [0.576, 0.768, -0.28]])
    view = View(260, np.array([159.5, 119.5]), (320, 240), rotation, np.array([0, 0, EYE]))
    blocks = [np.array([-2, 3.4, -2, 4.5, 2.6, 0]), np.array([1.4, 2.4, 2.4, 3.1, 0.7, 0])]
    faces = rendered(blocks, view.rays(np.indices(view.size).T))[1]
    return np.dstack([(60 + faces * 73 % 170).astype(np.uint8)] * 3)
