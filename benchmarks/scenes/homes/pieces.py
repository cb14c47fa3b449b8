"""Furniture in its materials, and with things on it. Each piece has its front towards -y."""

from itertools import product

import numpy as np
from numpy.random import Generator

from primitiva.detectors.structure.furniture import STYLES
from primitiva.detectors.structure.furniture.cabinets import fronts
from primitiva.detectors.structure.furniture.parts import Span, about, block, divided, joined

from ...frames import Frame
from ...rendering import materials
from ...rendering.stage import Material, Part, moved
from .fittings import border, inset
from .things import Parts, load, lump, sheet, waves

_STYLES = {name: (kind, style) for kind, styles in STYLES.items() for name, style in styles.items()}
_STYLES |= {"dining_chair": ("chair", STYLES["chair"]["dining"]), "dining": ("table", STYLES["table"]["dining"])}
_REACH = 0.93  # `fronts` puts the handle of a door that starts at this height near its foot
_CUSHION = 128  # the corners of a rounded block


def piece(rng: Generator, name: str, board: Material, mess: float) -> Parts:
    kind, style = _STYLES[name]
    meshes = list(style(rng.uniform))
    cloth, metal = materials.cloth(rng), materials.stone(rng)
    low, high = (np.array([end(vertices, axis=0) for vertices, _ in meshes]) for end in (np.min, np.max))
    for mesh, size in zip(meshes, high - low, strict=True):
        if len(mesh[0]) == _CUSHION and kind != "table":
            yield Part(mesh, materials.cloth(rng) if kind == "bed" else cloth)
        else:
            yield Part(mesh, metal if size.max() < 0.14 else board)
    if kind in ("table", "cabinet"):
        yield from _loads(rng, low, high, mess)
    elif kind == "bed":
        yield from _bedding(
            rng, (low[:, 0].min(), high[:, 0].max()), (low[:, 1].min(), high[-1, 1]), high[-1, 2] - 0.06
        )
    elif kind == "sofa":
        for _ in range(rng.integers(4)):
            place = (0.7 * rng.uniform(low[:, 0].min(), high[:, 0].max()), high[:, 1].max() - 0.42, 0.45)
            pillow = lump(np.array([0.45, 0.17, 0.42]), 0.05, rng)
            yield Part(pillow, materials.cloth(rng), Frame.along(place, (rng.normal(0, 0.2), 0.4, 1), (1, 0, 0)))


def dining_set(rng: Generator, board: Material, mess: float) -> Parts:
    table = list(piece(rng, rng.choice(["dining", "dining", "pedestal"]), board, mess / 3))
    chair = list(piece(rng, rng.choice(["dining_chair", "padded", "office"], p=[0.6, 0.3, 0.1]), board, mess))
    width, depth = 2 * np.concatenate([part.vertices for part in table]).max(axis=0)[:2]
    yield from table
    for side, x in product((0, np.pi), divided(about(width), max(1, int(width / 0.65)))):
        yield from moved(
            chair, Frame.at(turn=side).place(Frame.at(np.mean(x), depth / 2 + 0.05, 0, rng.normal(0, 0.15)))
        )


def counter(rng: Generator, width: float, board: Material, top: Material, mess: float, *, is_island: bool) -> Parts:
    """A kitchen's or an office's fitted cupboards."""
    x, height, is_panelled = about(width), rng.uniform(0.8, 0.93), rng.random() < 0.6
    yield Part(joined([block(x, (-0.5, 0), (0, 0.1)), block(x, (-0.57, 0), (0.1, height - 0.04))]), board)
    yield Part(block(x, (-0.62, 0), (height - 0.04, height)), top)
    for bay in divided(x, max(1, round(width / rng.uniform(0.5, 0.9)))):
        luck, doors = rng.random(), 1 + (bay[1] - bay[0] > 0.65)
        if luck < 0.4:
            cover = board if luck < 0.22 else materials.plain(np.full(3, rng.choice([0.02, 0.35, 0.8])), 0.6)
            yield from _fronts(rng, bay, -0.57, (0.1, height - 0.04), (1, rng.integers(2, 5)), cover)
        else:
            yield from _fronts(rng, bay, -0.57, (height - 0.2, height - 0.04), (doors, 1), board)
            yield from _fronts(rng, bay, -0.57, (0.1, height - 0.2), (doors, 1), board, is_panelled=is_panelled)
    yield from load(rng, x, (-0.5, 0), height, 0.45, mess)
    if not is_island:
        if rng.random() < 0.5:
            yield Part(block(x, (-0.01, 0), (height, 1.45)), materials.tiles(rng, (0.07, 0.2)))
        if rng.random() < 0.8:
            up = rng.uniform(1.35, 1.5), rng.uniform(2.05, 2.3)
            yield Part(block(x, (-0.32, 0), up), board)
            yield from _fronts(rng, x, -0.32, up, (max(1, round(width / 0.42)), 1), board, is_panelled=is_panelled)


def fridge(rng: Generator) -> Parts:
    x, height = about(rng.uniform(0.6, 0.9)), rng.uniform(1.5, 1.85)
    case = materials.plain(np.full(3, rng.choice([0.03, 0.4, 0.8, 0.8])), 0.5)
    yield Part(block(x, (-0.68, 0), (0, height)), case)
    yield from _fronts(rng, x, -0.68, (0.06, height), (1, 2), case)
    for across, up in rng.uniform([-0.2, 1], [0.2, 1.4], (rng.integers(8), 2)):
        width, tall = rng.uniform(0.05, 0.2, 2)
        yield Part(block(about(width, across), (-0.702, -0.7), about(tall, up)), materials.packaging(rng))


def _fronts(
    rng: Generator, x: Span, y: float, z: Span, counts: tuple[int, int], cover: Material, *, is_panelled: bool = False
) -> Parts:
    lift = max(z[0] - _REACH, 0)
    meshes = [(at + np.array([0, 0, lift]), faces) for at, faces in fronts(x, y, (z[0] - lift, z[1] - lift), *counts)]
    frames = [border(one, (y - 0.03, y), inset(z, 0.004), 0.055) for one in divided(x, counts[0], 0.008) if is_panelled]
    yield Part(joined(meshes[::2] + frames), cover)
    yield Part(joined(meshes[1::2]), materials.plain(np.full(3, rng.uniform(0.03, 0.5)), 0.8))
    yield Part(block(inset(x, 0.004), (y - 0.016, y), inset(z, 0.004)), materials.plain(cover.color / 8))  # in the gaps


def _loads(rng: Generator, low: np.ndarray, high: np.ndarray, mess: float) -> Parts:
    """On each level board, given the bounds of all parts."""
    size = high - low
    boards = np.flatnonzero((size[:, 2] < 0.08) & (size[:, :2].min(axis=1) > 0.22))
    for board in boards:
        above = low[(size[:, :2].min(axis=1) > 0.22) & (high[:, 2] > high[board, 2]), 2].min(initial=2.35)
        if (clearance := above - high[board, 2]) > 0.15 and (high[board, 2] > 0.3 or len(boards) > 2):
            x, y = zip(low[board, :2], high[board, :2], strict=True)
            yield from load(rng, x, y, high[board, 2], clearance, mess)


def _bedding(rng: Generator, x: Span, y: Span, top: float) -> Parts:
    """A crumpled cover that hangs over the sides and the foot."""
    x, y = inset(x, -0.05), (y[0] - 0.05, y[1] - rng.uniform(0.2, 0.5))
    grid = np.dstack(np.meshgrid(np.linspace(*x, 36), np.linspace(*y, 36)))
    heights = (
        top + 0.02 + rng.uniform(0.003, 0.03) * (np.abs(waves(grid, 6, rng)) - 0.5 * np.abs(waves(grid, 14, rng)) + 1)
    )
    heights[:, [0, -1]] = heights[0] = rng.uniform(0.08, 0.3)
    heights[-1] -= 0.08
    yield Part(sheet(heights, x, y), materials.cloth(rng))
    for across in divided(inset(x, 0.1), round((x[1] - x[0]) / 0.8)):
        pillow = lump(np.array([0.68, 0.45, 0.2]), 0.06, rng)
        place = Frame.along((np.mean(across), y[1] + 0.1, top + 0.05), (0, -rng.uniform(0, 1.2), 1), (1, 0, 0))
        yield Part(pillow, materials.cloth(rng), place)
