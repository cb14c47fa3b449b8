"""The small things that lie about in a room. Each stands on its origin."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from numpy.random import Generator

from primitiva.detectors.structure.furniture.parts import Mesh, Span, about, block, joined, rod, turned

from ...frames import Frame
from ...rendering import materials
from ...rendering.stage import Part, moved

Parts = Iterator[Part]

_ARC = np.linspace(0.05, np.pi - 0.05, 9)
_BALL = turned(list(zip(np.sin(_ARC), -np.cos(_ARC), strict=True)), 14)
_LEAF = turned([(0.01, 0), (0.2, 0.5), (0.01, 1)], 3)


def sheet(heights: np.ndarray, x: Span, y: Span) -> Mesh:
    """A grid of (rows, columns) heights, facing up."""
    rows, columns = heights.shape
    vertices = np.dstack([*np.meshgrid(np.linspace(*x, columns), np.linspace(*y, rows)), heights]).reshape(-1, 3)
    cells = np.arange(heights.size).reshape(rows, columns)[:-1, :-1].reshape(-1, 1)
    return vertices, (cells + np.array([0, 1, columns + 1, 0, columns + 1, columns])).reshape(-1, 3)


def waves(points: np.ndarray, frequency: float, rng: Generator) -> np.ndarray:
    """A smooth random value of about unit size at each point."""
    return np.sin(points @ rng.normal(0, frequency, (points.shape[-1], 8)) + rng.uniform(0, 7, 8)).sum(axis=-1) / 2


def lump(size: np.ndarray, roughness: float, rng: Generator) -> Mesh:
    """A bag, a pillow or a heap of clothes."""
    vertices, triangles = _BALL
    boxy = np.sign(vertices) * np.abs(vertices) ** rng.uniform(0.6, 1)
    return (boxy * (1 + roughness * waves(vertices, 2.5, rng))[:, None] + (0, 0, 0.8)) * size / 2, triangles


def carton(rng: Generator, most: float) -> Parts:
    x, y, z = rng.uniform(0.3, 1, 3) * most
    yield Part(block(about(x), about(y), (0, z)), materials.packaging(rng))


def vessel(rng: Generator, most: float) -> Parts:
    """A bottle, a cup, a vase or a bin."""
    radii = rng.uniform(0.1, 0.35) * most * rng.uniform([0.6, 0.95, 0.9, 0.3, 0.25], [1, 1, 1, 1.1, 1.1])
    heights = rng.uniform(0.4, 1) * most * np.array([0, 0.15, 0.6, 0.8, 1])
    yield Part(turned(list(zip(radii, heights, strict=True)), 12), materials.packaging(rng))


def bundle(rng: Generator, most: float) -> Parts:
    yield Part(lump(rng.uniform([0.6, 0.5, 0.25], [1.3, 1, 0.9]) * most, 0.18, rng), materials.cloth(rng))


def papers(rng: Generator, most: float) -> Parts:
    z = 0.0
    for thickness in rng.uniform(0.003, 0.035, rng.integers(1, 4)):
        page = materials.patterned(rng, "print", materials.color(rng, 0.3, (0.8, 1)), materials.color(rng), 0.3)
        mesh = block(about(min(most, 0.21)), about(min(1.3 * most, 0.3)), (z, z + thickness))
        yield Part(mesh, page, Frame.at(turn=rng.normal(0, 0.3)))
        z += thickness


def plant(rng: Generator, most: float) -> Parts:
    yield from vessel(rng, 0.5 * most)
    vertices, triangles = _LEAF
    places = rng.normal([0, 0, 0.9], [0.17, 0.17, 0.25], (30, 1, 3))
    leaves = vertices @ np.linalg.qr(rng.normal(size=(30, 3, 3)))[0] * 0.35 + places
    yield Part(joined((most * leaf, triangles) for leaf in leaves), materials.plain(rng.uniform(0, [0.1, 0.2, 0.04])))


def lamp(rng: Generator, height: float) -> Parts:
    radius, neck = rng.uniform(0.11, 0.2), height - rng.uniform(0.17, 0.27)
    foot = turned([(0.09, 0), (0.015, 0.03), (rng.uniform(0.01, 0.07), 0.15), (0.01, min(neck, 0.3)), (0.01, neck)], 10)
    yield Part(foot, materials.board(rng))
    shade = materials.plain(materials.color(rng, 0.4, (0.8, 1)), glow=rng.uniform(0.1, 25))
    yield Part(turned([(radius, neck), (radius * rng.uniform(0.5, 1), height)], 16), shade)


def screen(rng: Generator, width: float) -> Parts:
    case, top = materials.plain(materials.color(rng, 0.1, (0.08, 0.4)), 0.4), 0.1 + 0.62 * width
    yield Part(
        joined([block(about(width), (0, 0.04), (0.08, top)), rod((0, 0.05, 0), (0, 0.05, 0.2), (0.08, 0.02))]), case
    )
    glass = materials.patterned(rng, "painting", np.full(3, 0.01), materials.color(rng) * rng.random() ** 3, width, 0.8)
    yield Part(block(about(width - 0.04), (-0.002, 0), (0.1, top - 0.02)), glass)


def books(rng: Generator, x: Span, y: Span, most: float) -> Parts:
    covers = [materials.packaging(rng) for _ in range(6)]
    edges = x[0] + np.cumsum(rng.uniform(0.015, 0.06, 60))
    edges, which = edges[edges < x[1]], rng.integers(len(covers), size=60)
    spines = [
        block((left, right - 0.002), (y[0] + rng.uniform(0.01, 0.06), y[1]), (0, most * rng.uniform(0.65, 1)))
        for left, right in pairwise(edges)
    ]
    for index in np.unique(which[: len(spines)]):
        yield Part(joined(one for one, its in zip(spines, which, strict=False) if its == index), covers[index])


def oddment(rng: Generator, most: float) -> Parts:
    return (carton, vessel, bundle, papers, plant)[rng.choice(5, p=[0.27, 0.36, 0.15, 0.17, 0.05])](rng, most)


def heap(rng: Generator) -> Parts:
    """Cartons on one another, or things that were thrown down."""
    is_stack, z = rng.random() < 0.4, 0.0
    for _ in range(rng.integers(2, 6)):
        if is_stack:
            x, y, height = rng.uniform([0.3, 0.25, 0.08], [0.5, 0.4, 0.3])
            yield Part(
                block(about(x), about(y), (z, z + height)), materials.packaging(rng), Frame.at(turn=rng.normal(0, 0.2))
            )
            z += height
        else:
            thrown = Frame.along(rng.uniform([-0.2, -0.2, 0], [0.2, 0.2, 0.15]), rng.normal([0, 0, 1], 0.4))
            yield from moved(oddment(rng, 0.45), thrown)


def load(rng: Generator, x: Span, y: Span, z: float, clearance: float, mess: float) -> Parts:
    """What is kept on a shelf or a top. `mess` is the number of things on a square metre."""
    width, depth = x[1] - x[0], y[1] - y[0]
    if depth < 0.45 and rng.random() < (0.65 if clearance < 0.5 else 0.15):
        filled = x[0], min(x[1], x[0] + width * rng.uniform(0.4, 1.4))
        yield from moved(books(rng, filled, y, min(0.3, clearance - 0.03)), Frame.at(z=z))
        x = filled[1], x[1]
    elif clearance > 0.7 and z < 1.1 and (luck := rng.random()) < 0.4:
        large = lamp(rng, rng.uniform(0.5, 0.7)) if luck < 0.2 else screen(rng, min(width, rng.uniform(0.4, 1)))
        yield from moved(
            large, Frame.at(np.mean(x) + width * rng.uniform(-0.25, 0.25), y[1] - 0.17, z, rng.normal(0, 0.2))
        )
    for _ in range(rng.poisson(mess * (x[1] - x[0]) * depth)):
        u, v = rng.uniform(0.15, 0.85, 2)
        turn = rng.normal(0, rng.choice([0.03, 1]))
        place = Frame.at(x[0] + u * (x[1] - x[0]), y[0] + v * depth, z, turn)
        yield from moved(oddment(rng, min(clearance, depth, rng.uniform(0.15, 0.4))), place)
