"""What is fixed to a wall. The wall's face is at y = 0, the room is towards -y, and each takes a span of x."""

from itertools import product

import numpy as np
from numpy.random import Generator

from primitiva.detectors.structure.furniture.parts import Mesh, Span, about, block, divided, joined

from ...frames import Frame, X, Y
from ...rendering import materials
from ...rendering.stage import Material, Part, moved
from .things import Parts, load, lump, sheet, waves

THICKNESS = 0.14


def inset(span: Span, by: float) -> Span:
    return span[0] + by, span[1] - by


def border(x: Span, y: Span, z: Span, width: float) -> Mesh:
    uprights = [block(side, y, inset(z, width)) for side in ((x[0], x[0] + width), (x[1] - width, x[1]))]
    return joined([*uprights, block(x, y, (z[0], z[0] + width)), block(x, y, (z[1] - width, z[1]))])


def picture(rng: Generator, x: Span, z: Span) -> Parts:
    """A painting in its frame and mount, a poster or a notice."""
    rim, mount = rng.uniform(0.01, 0.05), rng.choice([0, 0.15]) * min(x[1] - x[0], z[1] - z[0])
    if is_framed := rng.random() < 0.7:
        yield Part(border(x, (-0.03, 0), z, rim), materials.board(rng))
        yield Part(block(x, (-0.008, 0), z), materials.plain(materials.color(rng, 0.15, (0.8, 1))))
        x, z = inset(x, rim + mount), inset(z, rim + mount)
    name = "painting" if rng.random() < (0.85 if is_framed else 0.4) else "print"
    canvas = materials.patterned(
        rng, name, materials.color(rng, 0.5, (0.6, 1)), materials.color(rng, 1, (0.05, 0.5)), 1, 0.2
    )
    canvas = canvas._replace(repeat=(x[1] - x[0], z[1] - z[0]), start=(x[0], z[0]))
    yield Part(block(x, (-0.01, 0), z), canvas)


def hangings(rng: Generator, x: Span, lowest: float, mess: float) -> Parts:
    """Pictures or shelves, or nothing."""
    luck, width = rng.random(), x[1] - x[0]
    if width < 0.4 or lowest > 1.6:
        return
    bottom = max(lowest + 0.15, rng.uniform(1.0, 1.45))
    if luck < 0.35:
        across = about(min(0.85 * width, rng.uniform(0.35, 1.1)), np.mean(x))
        yield from picture(rng, across, (bottom, bottom + rng.uniform(0.35, 0.8)))
    elif luck < 0.55:
        for across, up in product(divided(x, int(width / 0.38), 0.06), divided((bottom, bottom + 0.85), 2, 0.06)):
            if rng.random() < 0.6:
                yield from picture(rng, inset(across, rng.uniform(0, 0.04)), inset(up, rng.uniform(0, 0.06)))
    elif luck < 0.67:
        board, depth = materials.board(rng), (-rng.uniform(0.18, 0.3), 0.0)
        for z in bottom + 0.36 * np.arange(rng.integers(1, 4)):
            yield Part(block(inset(x, 0.05), depth, (z - 0.025, z)), board)
            yield from load(rng, inset(x, 0.05), depth, z, 0.33, 2 * mess)


def door(rng: Generator, x: Span, top: float, trim: Material, is_open: bool) -> Parts:
    yield Part(border(inset(x, -0.07), (-0.02, THICKNESS + 0.02), (-0.1, top + 0.07), 0.08), trim)
    leaf = (0, x[1] - x[0] - 0.025)
    pieces = [block(leaf, (0, 0.04), (0.01, top - 0.015))]
    if rng.random() < 0.6:
        panels = product(
            divided(inset(leaf, 0.06), rng.integers(1, 3), 0.1), divided((0.12, top - 0.06), rng.integers(2, 4), 0.12)
        )
        pieces += [border(across, (-0.01, 0.05), up, 0.025) for across, up in panels]
    handle = block(about(0.1, leaf[1] - 0.1), (-0.05, 0.09), about(0.025, 1))
    parts = [
        Part(joined(pieces), trim if rng.random() < 0.7 else materials.wood(rng)),
        Part(handle, materials.stone(rng)),
    ]
    yield from moved(parts, Frame.at(x[0] + 0.012, 0.02, 0, is_open * rng.choice([1, 1, -1]) * rng.uniform(1.1, 1.7)))


def window(rng: Generator, x: Span, z: Span, trim: Material, daylight: float) -> Parts:
    outside = materials.patterned(rng, "painting", np.array([0.8, 0.9, 1]), materials.color(rng, 0.4), 2)
    yield Part(block(x, (0.11, 0.12), z), outside._replace(glow=daylight))
    panes = product(divided(x, max(1, round((x[1] - x[0]) / rng.uniform(0.4, 0.9)))), divided(z, rng.integers(1, 4)))
    bars = [border(across, (0.07, 0.11), up, 0.025) for across, up in panes]
    sill = block(inset(x, -0.09), (-0.06, 0.07), about(0.035, z[0]))
    yield Part(joined([*bars, sill, border(inset(x, -0.07), (-0.02, 0), inset(z, -0.07), 0.07)]), trim)
    if rng.random() < 0.45:
        blind = materials.patterned(rng, "slats", np.full(3, 0.85), np.full(3, 0.2), rng.uniform(0.5, 1))
        yield Part(
            block(x, (0.03, 0.04), (rng.choice([z[0], rng.uniform(*z)]), z[1])), blind._replace(glow=daylight / 4)
        )
    if rng.random() < 0.5:
        cloth, width = materials.cloth(rng), rng.uniform(0.2, 0.55) * (x[1] - x[0]) + 0.15
        drop = rng.choice([0.05, z[0] - 0.15]), z[1] + 0.12
        for left in (x[0] - 0.15, x[1] + 0.15 - width):
            yield curtain(rng, (left, left + width), drop, cloth)


def curtain(rng: Generator, x: Span, z: Span, cloth: Material) -> Part:
    grid = np.dstack(np.meshgrid(np.arange(*x, 0.02), np.linspace(0, 0.1, 5)))
    return Part(sheet(0.11 + 0.02 * waves(grid, 35, rng), x, z), cloth, Frame.along((0, 0, 0), -Y, X))


def clothes(rng: Generator, x: Span) -> Parts:
    """Coats, bags and towels on hooks."""
    top = rng.uniform(1.3, 1.9)
    for across in divided(x, rng.integers(1, 4)):
        length = rng.uniform(0.4, 1.1)
        if rng.random() < 0.5:
            yield curtain(rng, inset(across, 0.02), (top - length, top), materials.cloth(rng))
        else:
            coat = lump(np.array([0.4, 0.25, length]), 0.15, rng)
            yield Part(coat, materials.cloth(rng), Frame.at(np.mean(across), -0.1, top - length))


def radiator(x: Span, trim: Material) -> Part:
    return Part(
        joined(block(fin, (-0.1, -0.02), (0.12, 0.68)) for fin in divided(x, int((x[1] - x[0]) / 0.06), 0.02)), trim
    )
