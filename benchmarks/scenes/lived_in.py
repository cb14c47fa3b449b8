"""Furnished rooms with much that is no furniture, seen by a scanner or in one frame of a depth camera."""

from collections.abc import Iterable

import numpy as np
from numpy.random import Generator

from primitiva.detectors.structure.furniture import Library
from primitiva.detectors.structure.furniture.parts import Mesh, about, block, joined, standing

from ..frames import Frame, Z
from ..rendering import materials
from ..rendering.stage import Part
from ..sensors import STEREO
from .furnished import Piece, Room, Scan, arranged, hard, laser_scan, overturned
from .homes import fittings, things
from .scene import Station

_SLOPES = np.arange(-159.5, 160) / 265, np.arange(-119.5, 120) / 265  # of the camera's columns and rows
_NOISE = (0.001, 0.004)  # the least and the most at one metre
_DRAWN, _WARP = 4, 0.3  # meshes of each class for one room, and how much each is bent
_GRAZING = 0.04  # a pixel is lost if its depth differs from its neighbour's by this share


def lived_in(seed: int, count: int = 400_000, library: Library | None = None) -> Scan:
    return laser_scan(arranged(_furnish, seed, library), count)


def depth_frame(seed: int, library: Library | None = None) -> Scan:
    """Looks down a little, and roughly towards a piece of furniture."""
    scene, pieces, viewpoints, rng = arranged(_furnish, seed, library)
    x, y, _ = rng.choice([piece.box["center"] for piece in pieces if piece.kind != "clutter"]) - viewpoints[0]
    heading = np.arctan2(y, x) + rng.normal(0, 0.25)
    target = viewpoints[0] + [np.cos(heading), np.sin(heading), -rng.uniform(0.15, 0.5)]
    view = STEREO.view(scene, Station.facing(viewpoints[0], target, np.arctan(_SLOPES[0][-1])), *_SLOPES, rng)
    depths = STEREO.measure(view, rng.uniform(*_NOISE) * np.median(view.depths) ** 2, rng)
    is_kept = np.ones(len(depths), bool)
    is_kept[view.neighbours[1, np.ptp(np.log(view.depths[view.neighbours]), axis=0) > _GRAZING]] = False
    return Scan(view.points(depths)[is_kept], view.elements[is_kept] - 1, pieces, viewpoints)


def _furnish(room: Room) -> None:
    rng = room.rng
    room.library = {kind: {str(n): _warped(room.piece(kind), rng) for n in range(_DRAWN)} for kind in room.kinds()}
    hard(room)
    if "chair" in room.kinds():
        room.add([overturned(room.piece("chair"), rng)], room.anywhere, 0.1)
    for where in [room.against_a_wall] * 8 + [room.anywhere] * 2:
        room.add([Piece("clutter", _fitting(room.size[2], rng), Frame.at())], where, 0.02)
    for _ in range(6):
        choices = things.heap(rng), things.lamp(rng, 1.6), things.plant(rng, 0.9), things.bundle(rng, 0.7)
        mesh = standing(_mesh_of(choices[rng.integers(len(choices))]))
        room.add([Piece("clutter", mesh, Frame.at())], room.anywhere, 0.02)


def _warped(piece: Piece, rng: Generator) -> Mesh:
    """In other proportions than any example, as real furniture is. Seats also taper, upwards and backwards."""
    shares = piece.mesh[0] / piece.size
    shares[:, 2] = shares[:, 2].clip(0) ** np.exp(rng.uniform(-_WARP, _WARP))
    if piece.kind in ("chair", "sofa"):
        tapers = rng.uniform(-_WARP, _WARP, 2) * min(1, 0.7 / piece.size[0])
        shares[:, 0] *= 1 + (shares[:, 1:] - [0, 0.5]) @ tapers
    return shares * piece.size, piece.mesh[1]


def _fitting(height: float, rng: Generator) -> Mesh:
    """A pier, a panel, a curtain, a radiator, a door or coats, for a wall of this height."""
    x, paint = about(rng.uniform(0.4, 1.4)), materials.trim(rng)
    choices = (
        [Part(block(x, about(rng.uniform(0.15, 0.8)), (0, height)), paint)],
        [Part(block(x, about(0.04), (0, rng.uniform(0.6, 1.9))), paint)],
        [fittings.curtain(rng, x, (0.05, height - 0.2), paint)],
        [fittings.radiator(x, paint)],
        fittings.door(rng, about(0.85), 2.03, paint, is_open=True),
        fittings.clothes(rng, x),
    )
    vertices, triangles = _mesh_of(choices[rng.integers(len(choices))])
    return standing((vertices, triangles))[0] + Z * vertices[:, 2].min(), triangles


def _mesh_of(parts: Iterable[Part]) -> Mesh:
    return joined((part.vertices, part.mesh[1]) for part in parts)
