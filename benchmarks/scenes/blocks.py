"""Pictures of boxes in a room, with their truth. z is up, and the floor is about the origin and square to x and y."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, product
from typing import NamedTuple

import numpy as np
import shapely
from numpy.random import Generator
from numpy.typing import NDArray

from primitiva.detectors.depth.camera import Camera
from primitiva.detectors.structure.furniture.parts import Span, about, block

from ..frames import Array, Frame, Z
from ..rendering import lens, materials
from ..rendering.lighting import Lamp, even_light, full_light
from ..rendering.raster import centered
from ..rendering.shading import view
from ..rendering.stage import Material, Part, staged
from .furnished import Piece

# Without shadows; with them; with checks on the floor, and often elsewhere; with textures, blur, noise and JPEG.
LOOKS = ("flat", "shaded", "checkered", "textured")
_TRIES = 200
_MARGIN = 0.02  # of the picture


class Arrangement(NamedTuple):
    largest: tuple[float, float, float]
    most_cut: float  # of a box's outline, by the picture's margin
    most_hidden: float  # by another box
    against_walls: float  # the share of boxes
    pitches: Span  # of the camera, in degrees
    zooms: Span  # its focal length, in longer sides


APART = Arrangement((1.3, 1.0, 1.1), 0, 0.25, 0, (-25, -7), (0.62, 1.15))
CROWDED = Arrangement((1.6, 1.0, 2.0), 0.3, 0.5, 0.4, (-35, 3), (0.45, 1.15))


@dataclass(frozen=True)
class Shot:
    picture: NDArray[np.uint8]
    depth: NDArray[np.float32]  # z, in metres
    labels: NDArray[np.intp]  # each pixel's box, or -1
    camera: Camera
    pose: Frame  # the camera's place, and its x (right), y (down) and z (forward) in the world
    room: Array  # its size
    boxes: list[dict]  # with the keys of a group of the result format

    @property
    def rotation(self) -> Array:
        """Rows: the world's x, y and z in the camera's axes."""
        return self.pose.axes.T


@dataclass(frozen=True)
class Setting:
    camera: Camera
    pose: Frame
    room: Array
    pieces: list[Piece]
    parts: list[Part]  # the room's six sides, then the boxes
    lamps: list[Lamp]

    def shot(self, picture: NDArray[np.uint8], depth: NDArray[np.float32], parts: NDArray[np.intp]) -> Shot:
        labels = np.maximum(parts - (len(self.parts) - len(self.pieces)), -1)
        return Shot(picture, depth, labels, self.camera, self.pose, self.room, [piece.box for piece in self.pieces])


def boxes_in_a_room(
    seed: int,
    look: str = "shaded",
    arrangement: Arrangement = APART,
    *,
    count: int | None = None,
    turned: bool | None = None,
    size: tuple[int, int] = (640, 480),
) -> Shot:
    """Unless they are given, there are one to four boxes, and in half of the rooms they are turned from the walls.

    Besides `LOOKS`, there are "clay", all in one grey, and "cycles": the shaded scene, path-traced by Blender.
    """
    rng = np.random.default_rng(seed)
    scene = _setting(rng, look, arrangement, count, turned, size)
    stage = staged(scene.parts)
    lights = even_light(stage, scene.lamps, 0.2) if look == "flat" else full_light(stage, scene.lamps, 0.15, rng)
    radiance, depth, parts = view(stage, lights, scene.camera, scene.pose, 0.0 if look == "flat" else 0.5)
    if look == "cycles":
        from ..rendering.cycles import traced

        radiance = traced(scene.parts, scene.lamps, scene.camera, scene.pose)
    return scene.shot(lens.photographed(radiance, rng) if look == "textured" else lens.clean(radiance), depth, parts)


def shell(size: Array, sides: list[Material]) -> list[Part]:
    """Four walls, the floor and the ceiling, facing inwards."""
    vertices, triangles = block(about(size[0]), about(size[1]), (0, size[2]))
    faces = triangles[:, ::-1].reshape(6, 2, 3)[[1, 2, 3, 4, 0, 5]]
    return [Part((vertices, face), material) for face, material in zip(faces, sides, strict=True)]


def _setting(
    rng: Generator,
    look: str,
    arrangement: Arrangement,
    count: int | None,
    turned: bool | None,
    size: tuple[int, int],
) -> Setting:
    drawn = int(rng.integers(1, 5)), rng.random() < 0.5
    count, turned, pieces = count or drawn[0], drawn[1] if turned is None else turned, []
    while len(pieces) < count:
        room = rng.uniform([4, 4, 2.4], [7, 7, 3.2])
        camera, pose = (
            centered(*size, rng.uniform(*arrangement.zooms) * max(size)),
            _pose(room, arrangement.pitches, rng),
        )
        pieces = list(islice(_boxes(room, camera, pose, arrangement, turned, rng), count))
    places = rng.uniform([-0.3, -0.3, 0.8], [0.3, 0.3, 0.88], (2, 3)) * room
    places[1, :2] = (places[1, :2] + pose.origin[:2]) / 2
    lamps = [Lamp(place, np.full(3, rng.uniform(0.5, 1)), -0.3 * Z, rng.uniform(0.03, 0.15)) for place in places]
    if look == "textured":
        sides = [*[materials.walling(rng)] * 4, materials.flooring(rng), materials.paint(rng)]
        covers = [materials.board(rng) if rng.random() < 0.6 else materials.cloth(rng) for _ in pieces]
    elif look == "clay":
        clay = materials.plain(np.full(3, rng.uniform(0.5, 0.9)))
        sides, covers = [clay] * 6, [clay] * count
    else:
        walls = [materials.color(rng, 0.35, (0.7, 0.95)) for _ in range(4)]
        tints = [
            *(walls if rng.random() < 0.5 else walls[:1] * 4),
            materials.color(rng, 0.5, (0.35, 0.7)),
            np.full(3, 0.85),
        ]
        sides = list(map(materials.plain, tints))
        covers = [materials.plain(materials.color(rng, 1, (0.45, 0.95))) for _ in pieces]
    if look == "checkered":
        walled, covered = rng.random(2) < 0.5
        sides[:5] = [
            materials.checked(rng, side.color, 3) if walled or side is sides[4] else side for side in sides[:5]
        ]
        covers = [materials.checked(rng, cover.color, 1) if covered else cover for cover in covers]
    parts = [Part(piece.mesh, cover, piece.frame) for piece, cover in zip(pieces, covers, strict=True)]
    return Setting(camera, pose, room, pieces, shell(room, sides) + parts, lamps)


def _pose(room: Array, pitches: Span, rng: Generator) -> Frame:
    """From near one corner, roughly towards the opposite one."""
    corner = rng.choice([-1, 1], 2)
    place = np.array([*corner * rng.uniform(0.2, 0.45, 2) * room[:2], rng.uniform(1.2, 1.9)])
    heading = np.arctan2(-corner[1], -corner[0]) + np.radians(rng.uniform(-30, 30))
    return lens.held(place, heading, np.radians(rng.uniform(*pitches)), np.radians(rng.normal(0, 1.5)))


def _boxes(
    room: Array, camera: Camera, pose: Frame, arrangement: Arrangement, turned: bool, rng: Generator
) -> Iterator[Piece]:
    """Until no further place is found."""
    frame = shapely.box(*np.outer([_MARGIN, 1 - _MARGIN], [camera.width, camera.height]).ravel())
    footprints, outlines = [], []
    for _ in range(_TRIES):
        size = x, y, z = rng.uniform([0.4, 0.4, 0.3], arrangement.largest)
        middle, turn = rng.uniform(-0.5, 0.5, 2) * room[:2], turned * rng.uniform(0, np.pi)
        if rng.random() < arrangement.against_walls:
            axis, turn = rng.integers(2), 0
            middle[axis] = np.sign(middle[axis]) * (room[axis] - size[axis] - 0.02) / 2
        place = Frame.at(*middle, turn=turn)
        corners = place.to_world(np.array(list(product(about(x), about(y), (0, z)))))
        seen = pose.to_local(corners)
        if (np.abs(corners[:, :2]) > room[:2] / 2).any() or seen[:, 2].min() < 1:
            continue
        footprint = shapely.multipoints(corners[:, :2]).convex_hull
        outline = shapely.multipoints(seen[:, :2] / seen[:, 2:] * camera.fx + (camera.cx, camera.cy)).convex_hull
        is_cut = (outline - frame).area > arrangement.most_cut * outline.area
        hides = any((outline & one).area > arrangement.most_hidden * min(outline.area, one.area) for one in outlines)
        if not (is_cut or hides or shapely.dwithin(footprint, footprints, 0.15).any()):
            footprints.append(footprint)
            outlines.append(outline)
            yield Piece("box", block(about(x), about(y), (0, z)), place)
