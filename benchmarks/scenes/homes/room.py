"""A room with its furniture and lamps. z is up, and the floor is centred on the origin."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
from numpy.random import Generator

from primitiva.detectors.structure.furniture.parts import Span, about, block, turned

from ...frames import Array, Frame, Y, Z
from ...rendering import materials
from ...rendering.lighting import Lamp
from ...rendering.stage import Material, Part, moved
from ..blocks import shell
from . import fittings, pieces, things

_ANYWHERE = ("door", "door", "window", "window", "bare", "bare", "pier", "clothes")
_USES = (  # what comes first, what else may stand at the walls, and what stands free
    ("double", ("drawers", "drawers", "sideboard", "wardrobe", "shelves", "desk"), ("office", "coffee")),
    ("single", ("drawers", "desk", "wardrobe", "shelves", "dining_chair"), ("office",)),
    ("three_seater", ("two_seater", "armchair", "sideboard", "shelves", "corner", "lamp"), ("coffee", "armchair")),
    ("counter", ("counter",) * 9 + ("fridge", "fridge"), ("island", "stool")),
    ("sideboard", ("sideboard", "shelves", "drawers", "lamp", "counter"), ("set",)),
    ("desk", ("desk", "desk", "shelves", "shelves", "shelves", "drawers", "counter"), ("office", "set", "desk")),
)
_NARROWEST = {"desk": 1.2, "sideboard": 1.3, "shelves": 0.8, "two_seater": 1.5, "corner": 2.3, "wardrobe": 1.0}
_BEYOND = 1.6  # the passage that doors open into
_MOST_LAMPS = 3


@dataclass
class Room:
    rng: Generator
    size: Array
    mess: float  # things on a square metre of furniture
    trim: Material
    board: Material
    worktop: Material
    parts: list[Part] = field(default_factory=list)
    lamps: list[Lamp] = field(default_factory=list)
    taken: Array = field(default_factory=lambda: np.empty((0, 2, 2)))  # the bounds in plan of what stands there

    def is_free(self, low: Array, high: Array) -> bool:
        is_inside = (np.abs([low, high]) < self.size[:2] / 2 + 0.01).all()
        return is_inside and not ((low < self.taken[:, 1] - 0.02) & (high > self.taken[:, 0] + 0.02)).all(axis=1).any()

    def standing_place(self) -> Array:
        places = self.rng.uniform(-0.47, 0.47, (30, 2)) * self.size[:2]
        return next((place for place in places if self.is_free(place - 0.1, place + 0.1)), places[0])

    def put(self, parts: list[Part], frames: Iterable[Frame]) -> bool:
        """At the first of these places that is free, if one is."""
        vertices = np.concatenate([part.vertices for part in parts])
        for frame in frames:
            plan = frame.to_world(vertices)[:, :2]
            if self.is_free(low := plan.min(axis=0), high := plan.max(axis=0)):
                self.taken = np.concatenate([self.taken, [[low, high]]])
                self.parts += moved(parts, frame)
                return True
        return False

    def made(self, name: str, widest: float = 2.0) -> list[Part]:
        rng = self.rng
        if name in ("counter", "island"):
            width = min(rng.uniform(1, 3), widest - 0.01)
            return list(pieces.counter(rng, width, self.board, self.worktop, self.mess, is_island=name == "island"))
        board = self.board if rng.random() < 0.5 else materials.board(rng)
        special = {
            "set": pieces.dining_set(rng, board, self.mess),
            "fridge": pieces.fridge(rng),
            "lamp": things.lamp(rng, 1.6),
            "oddment": things.oddment(rng, rng.uniform(0.3, 0.7)),
            "heap": things.heap(rng),
        }
        return list(special.get(name) or pieces.piece(rng, name, board, self.mess))


def furnished_room(rng: Generator) -> Room:
    size = np.array([*rng.uniform(2.7, 5.2, 2) * rng.choice([1, 1.6], p=[0.8, 0.2]), rng.uniform(2.4, 3)])
    room = Room(rng, size, rng.uniform(3, 18), materials.trim(rng), materials.board(rng), materials.stone(rng))
    first, at_walls, free = _USES[rng.integers(len(_USES))]
    ceiling = materials.tiles(rng, (0.6, 0.6)) if rng.random() < 0.12 else materials.plain(np.full(3, 0.8))
    room.parts += shell(
        size + np.array([2, 2, 0]) * _BEYOND, [*[materials.paint(rng)] * 4, materials.flooring(rng), ceiling]
    )
    cover, start = materials.walling(rng), rng.integers(4)
    for side in range(4):
        wanted = [rng.choice(_ANYWHERE), first] if side == 0 else []
        wanted += [rng.choice(at_walls if rng.random() < 0.6 else _ANYWHERE) for _ in range(14)]
        _Wall(room, (start + side) % 4, cover if rng.random() < 0.9 else materials.walling(rng)).fill(wanted)
    for name in [
        *free * (1 + (size[:2].prod() > 28)),
        *rng.choice(["oddment", "oddment", "heap"], rng.poisson(room.mess / 2)),
    ]:
        turns = rng.integers(4, size=12) * np.pi / 2 + rng.normal(0, 1 if rng.random() < 0.3 else 0.02)
        room.put(room.made(name), (Frame.at(*rng.uniform(-0.45, 0.45, 2) * size[:2], turn=turn) for turn in turns))
    if rng.random() < 0.4:
        x, y = rng.uniform(0.25, 0.7, 2) * size[:2]
        room.parts.append(Part(block(about(x), about(y, rng.normal(0, 0.3)), (0, 0.012)), materials.cloth(rng)))
    _light(room)
    return room


def _light(room: Room) -> None:
    """Switch on the ceiling's lamp, and some of the others."""
    rng, white = room.rng, np.array([1, 0.9, 0.75]) ** room.rng.uniform(0, 2)
    shades = [part.vertices.mean(axis=0) for part in room.parts if part.material.glow > 12 and len(part.mesh[0]) > 8]
    others = room.lamps + [Lamp(place, white * rng.uniform(0.1, 0.5), 0 * Z, 0.07) for place in shades]
    place = np.array([*rng.uniform(-0.25, 0.25, 2) * room.size[:2], room.size[2]])
    bowl = turned([(0.03, -0.12), (0.15, -0.07), (0.2, 0)], 12)
    room.parts.append(Part(bowl, materials.plain(white, glow=40), Frame.at(*place)))
    main = Lamp(place - 0.35 * Z, white * rng.uniform(0.3, 1.2), -rng.uniform(0.2, 0.8) * Z, rng.uniform(0.05, 0.3))
    room.lamps = [main, *(others[index] for index in rng.permutation(len(others))[: _MOST_LAMPS - 1])]


class _Wall:
    """Is filled from left to right."""

    def __init__(self, room: Room, side: int, cover: Material) -> None:
        self.room, self.rng, self.cover = room, room.rng, cover
        self.length, across = np.roll(room.size[:2], side)
        self.frame = Frame.at(turn=side * np.pi / 2).place(Frame.at(0, across / 2))

    def fill(self, wanted: list[str]) -> None:
        left, end = -self.length / 2, self.length / 2
        self._build((left - fittings.THICKNESS, left))
        for name in wanted:
            if end - left > _NARROWEST.get(name, 0.5):
                left += self._fit(name, left, end) if name in _ANYWHERE else self._stand(name, left, end)
        self._build((left, end + fittings.THICKNESS))

    def _add(self, parts: Iterable[Part]) -> None:
        self.room.parts += moved(parts, self.frame)

    def _build(self, x: Span, z: Span | None = None, y: float = 0.0) -> None:
        z = z or (0, self.room.size[2])
        self._add([Part(block(x, (y, fittings.THICKNESS), z), self.cover)])
        if z[0] == 0:
            self._add([Part(block(x, (y - 0.015, y), (0, 0.1)), self.room.trim)])

    def _stand(self, name: str, left: float, end: float) -> float:
        parts = self.room.made(name, end - left)
        vertices = np.concatenate([part.vertices for part in parts])
        low, high = vertices.min(axis=0), vertices.max(axis=0)
        for gap in (0 if name == "counter" else self.rng.uniform(0.02, 0.25), 0.65):
            if self.room.put(parts, [self.frame.place(Frame.at(left + gap - low[0], -high[1] - 0.001))]):
                width = gap + high[0] - low[0]
                self._build((left, left + width))
                self._add(fittings.hangings(self.rng, (left + gap, left + width), high[2], self.room.mess))
                return width
        return 0.0

    def _fit(self, name: str, left: float, end: float) -> float:
        rng, room = self.rng, self.room
        width = rng.uniform(*{"door": (1, 1.15), "window": (1.1, 2.2)}.get(name, (0.4, 1.3)))
        x = left, left + width
        if x[1] > end:
            return 0.0
        if name == "bare":
            self._build(x)
            self._add(fittings.hangings(rng, x, 0, room.mess))
        elif name == "clothes":
            self._build(x)
            self._add(fittings.clothes(rng, x))
        elif name == "pier":
            depth = rng.uniform(0.15, 0.8)
            if not room.put([Part(block(x, (-depth, 0), (0, 0.01)), room.trim)], [self.frame]):
                return 0.0
            self._build(x, y=-depth)
        else:
            self._open(x, is_door=name == "door")
        return width

    def _open(self, span: Span, *, is_door: bool) -> None:
        rng, room, x = self.rng, self.room, fittings.inset(span, 0.12)
        z = (0.0, 2.03) if is_door else (rng.uniform(0.7, 1.1), rng.uniform(1.95, 2.25))
        self._build((span[0], x[0]))
        self._build((x[1], span[1]))
        self._build(x, (z[1], room.size[2]))
        if is_door:
            self._add(fittings.door(rng, x, z[1], room.trim, is_open := rng.random() < 0.55))
            if is_open:
                room.lamps.append(
                    Lamp(self.frame.to_world([x[0], 0.9, 2.1]), np.full(3, rng.uniform(0.1, 0.5)), 0 * Z, 0.1)
                )
            return
        daylight = rng.uniform(0, 1)
        self._build(x, (0, z[0]))
        self._add(fittings.window(rng, x, z, room.trim, 1 + 60 * daylight))
        if rng.random() < 0.25:
            self._add([fittings.radiator(x, room.trim)])
        place = self.frame.to_world([np.mean(x), -0.45, np.mean(z)])
        room.lamps.append(Lamp(place, daylight * np.array([0.85, 0.95, 1.1]), -0.9 * Y @ self.frame.axes, 0.28))
