"""Scanned rooms whose furniture is known, in metres with z up and at any heading."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from primitiva.detectors.structure.furniture import STYLES, Library, generate
from primitiva.detectors.structure.furniture.parts import Mesh, about, block, cushion, standing, turned

from ..frames import Array, Frame, X, Y, Z
from ..meshes import Triangles
from ..sensors import LASER
from .scene import Scene, Station

NOISE = 0.004
_SCANNER = replace(LASER, line_gap=1)
_TRIES = 300
_SUITED = {"chair": ("dining", "padded", "office"), "table": ("dining", "long", "pedestal")}  # styles that go together


@dataclass(frozen=True)
class Piece:
    kind: str  # a class, or "clutter"
    mesh: Mesh  # standing on its own origin, or hanging above it
    frame: Frame

    @property
    def vertices(self) -> Array:
        return self.frame.to_world(self.mesh[0])

    @property
    def size(self) -> Array:
        return np.ptp(self.mesh[0], axis=0)

    @property
    def box(self) -> dict:
        """With the keys of a group of the result format."""
        center = self.frame.to_world(Z * (self.mesh[0].min(axis=0) + self.size / 2))
        return {"kind": self.kind, "center": center, "axes": self.frame.axes, "size": self.size}

    def within(self, frame: Frame) -> "Piece":
        return replace(self, frame=frame.place(self.frame))


@dataclass(frozen=True)
class Scan:
    points: Array
    labels: NDArray[np.intp]  # index into the pieces, or -1 for the room itself
    pieces: list[Piece]
    viewpoints: Array


class Arrangement(NamedTuple):
    scene: Scene  # the room itself, and then the pieces
    pieces: list[Piece]
    viewpoints: Array
    rng: np.random.Generator


@dataclass
class Room:
    """Its floor is centred on the origin."""

    rng: np.random.Generator
    library: Library | None
    size: Array
    pieces: list[Piece] = field(default_factory=list)
    viewpoints: list[Array] = field(default_factory=list)
    taken: list[shapely.Geometry] = field(default_factory=list)

    def kinds(self) -> list[str]:
        return list(self.library or STYLES)

    def piece(self, kind: str, styles: tuple[str, ...] = ()) -> Piece:
        if self.library is None:
            return Piece(kind, generate(kind, self.rng, self.rng.choice(styles) if styles else None), Frame.at())
        vertices, triangles = self.library[kind][self.rng.choice(list(self.library[kind]))]
        return Piece(kind, standing((vertices * self.rng.uniform(0.9, 1.1, 3), triangles)), Frame.at())

    def stand(self, x: float, y: float) -> None:
        """Put a scanner at these shares of the room's size."""
        self.viewpoints.append(np.array([x * self.size[0], y * self.size[1], self.rng.uniform(1.3, 1.7)]))
        self.taken.append(shapely.Point(self.viewpoints[-1][:2]).buffer(0.35))

    def anywhere(self, _: Piece) -> Frame:
        return Frame.at(*self.rng.uniform(-0.5, 0.5, 2) * self.size[:2], turn=self.rng.uniform(0, 2 * np.pi))

    def against_a_wall(self, piece: Piece) -> Frame:
        wall = self.rng.integers(4)
        along, across = np.roll(self.size[:2], wall)
        back = across / 2 - self.rng.uniform(0.005, 0.04) - piece.size[1] / 2
        return Frame.at(turn=wall * np.pi / 2).place(Frame.at(self.rng.uniform(-0.5, 0.5) * along, back))

    def add(self, pieces: list[Piece], where: Callable[[Piece], Frame], gap: float) -> None:
        """Move pieces as one to a free place, or leave them out if there is none."""
        outline = shapely.multipoints(np.concatenate([piece.vertices for piece in pieces])).convex_hull
        corners = shapely.get_coordinates(outline, include_z=True)
        for _ in range(_TRIES):
            frame = where(pieces[0])
            plan = frame.to_world(corners)[:, :2]
            footprint = shapely.Polygon(plan)
            if (np.abs(plan) < self.size[:2] / 2).all() and not shapely.dwithin(footprint, self.taken, gap).any():
                self.taken.append(footprint)
                self.pieces += [piece.within(frame) for piece in pieces]
                return


def plain(room: Room) -> None:
    """Every piece stands free, but for a chair that lies on its back or side. Three viewpoints."""
    for x, y in ((-0.3, -0.25), (0.3, -0.2), (0, 0.3)):
        room.stand(x, y)
    pieces = [room.piece(kind) for kind in room.kinds()]
    if "chair" in room.kinds():
        pieces += [room.piece("chair"), room.piece("chair"), overturned(room.piece("chair"), room.rng)]
    for piece in sorted(pieces, key=lambda piece: -piece.size[:2].prod()):
        room.add([piece], room.anywhere, 0.25)


def hard(room: Room) -> None:
    """Chairs are under a laden table, large pieces against the walls, and clutter on the floor. One viewpoint."""
    room.stand(*room.rng.uniform(-0.25, 0.25, 2))
    if {"table", "chair"} <= {*room.kinds()}:
        room.add(_dining_set(room), room.anywhere, 0.3)
    for kind in [*room.kinds(), *({"cabinet"} & {*room.kinds()})]:
        piece = room.piece(kind)
        load = _load(piece, room.rng) if kind in ("table", "cabinet") else []
        room.add([piece, *load], room.anywhere if kind == "chair" else room.against_a_wall, 0.03)
    for _ in range(6):
        room.add([Piece("clutter", _clutter(0.45, room.rng), Frame.at())], room.anywhere, 0.02)


LAYOUTS = {"plain": plain, "hard": hard}


def furnished(layout: str, seed: int, count: int = 400_000, library: Library | None = None) -> Scan:
    """About `count` points. The furniture is newly generated, or else the library's, stretched by up to a tenth."""
    return laser_scan(arranged(LAYOUTS[layout], seed, library), count)


def arranged(furnish: Callable[[Room], None], seed: int, library: Library | None) -> Arrangement:
    rng = np.random.default_rng(seed)
    room = Room(rng, library, rng.uniform([6, 5, 2.5], [8, 6.5, 3]))
    furnish(room)
    shell = Piece("room", block(about(room.size[0]), about(room.size[1]), (0, room.size[2])), Frame.at())
    pose = Frame.at(*rng.uniform(-5, 5, 3), turn=rng.uniform(0, 2 * np.pi))
    pieces, viewpoints = [piece.within(pose) for piece in (shell, *room.pieces)], pose.to_world(room.viewpoints)
    scene = Scene([Triangles(piece.vertices[piece.mesh[1]]) for piece in pieces])
    return Arrangement(scene, pieces[1:], viewpoints, rng)


def laser_scan(arrangement: Arrangement, count: int) -> Scan:
    scene, pieces, viewpoints, rng = arrangement
    stations = [Station(Frame.along(at, way), np.pi / 4) for at in viewpoints for way in (X, Y, Z, -X, -Y, -Z)]
    columns = round(np.sqrt(count / len(stations)))
    slopes = np.tan(((np.arange(columns) + 0.5) / columns - 0.5) * np.pi / 2)  # at even angles, as a scanner turns
    views = [_SCANNER.view(scene, station, slopes, slopes, rng) for station in stations]
    points = np.concatenate([view.points(_SCANNER.measure(view, NOISE, rng)) for view in views])
    return Scan(points, np.concatenate([view.elements for view in views]) - 1, pieces, viewpoints)


def overturned(piece: Piece, rng: np.random.Generator) -> Piece:
    axes = np.array([X, -Z, Y] if rng.random() < 0.5 else [-Z, Y, X])
    return replace(piece, frame=Frame(-Z * (piece.mesh[0] @ axes).min(axis=0), axes))


def _dining_set(room: Room) -> list[Piece]:
    table, chair = room.piece("table", _SUITED["table"]), room.piece("chair", _SUITED["chair"])
    width, depth, height = table.size
    vertices = chair.mesh[0]
    blocked = vertices[vertices[:, 2] > height - 0.12, 1].min(initial=chair.size[1] / 2)  # by its arms or its back
    pieces = [table, *_load(table, room.rng)]
    for side in (0, np.pi):
        for x in (-width / 5, width / 5) if width > max(3 * chair.size[0], 1.3 * depth) else (0,):
            y = max(depth / 2 - blocked, chair.size[1] / 2) + room.rng.uniform(0.03, 0.2)
            pieces.append(chair.within(Frame.at(turn=side).place(Frame.at(x, y, 0, room.rng.normal(0, 0.1)))))
    return pieces


def _load(piece: Piece, rng: np.random.Generator) -> list[Piece]:
    """Clutter on its top."""
    places = rng.uniform(-0.25, 0.25, (rng.integers(1, 4), 2)) * piece.size[:2]
    return [Piece("clutter", _clutter(0.25, rng), Frame.at(x, y, piece.size[2], rng.uniform(0, 3))) for x, y in places]


def _clutter(most: float, rng: np.random.Generator) -> Mesh:
    """A carton, a bag or a bottle."""
    x, y, z = rng.uniform(0.3, 1, 3) * most
    bottle = turned([(x / 5, 0), (x / 5, 0.6 * z), (x / 14, 0.8 * z), (x / 14, z)], 12)
    return (block(about(x), about(y), (0, z)), cushion(about(x), about(y), (0, z), most / 4), bottle)[rng.integers(3)]
