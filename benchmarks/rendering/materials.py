"""Random materials of the kinds that rooms have."""

import colorsys

import numpy as np
from numpy.random import Generator

from ..frames import Array
from .patterns import VARIANTS
from .stage import Material


def color(rng: Generator, saturation: float = 0.8, value: tuple[float, float] = (0.1, 0.95)) -> Array:
    """Linear RGB, more often warm and pale than not."""
    hue = rng.normal(0.09, 0.04) % 1 if rng.random() < 0.55 else rng.random()
    return np.array(colorsys.hsv_to_rgb(hue, saturation * rng.random() ** 1.5, rng.uniform(*value))) ** 2.2


def plain(tint: Array, gloss: float = 0.0, glow: float = 0.0) -> Material:
    return Material(tint, tint, gloss=gloss, glow=glow)


def patterned(rng: Generator, name: str, first: Array, second: Array, repeat: float, gloss: float = 0.0) -> Material:
    return Material(first, second, (name, int(rng.integers(VARIANTS))), (repeat, repeat), tuple(rng.random(2)), gloss)


def paint(rng: Generator) -> Material:
    tint = color(rng, 0.4, (0.7, 0.95))
    return patterned(rng, "mottled", tint, tint * rng.uniform(0.88, 1), 3, rng.uniform(0, 0.1))


def trim(rng: Generator) -> Material:
    return plain(color(rng, 0.12, (0.85, 0.97)), 0.2) if rng.random() < 0.7 else wood(rng)


def wood(rng: Generator, name: str = "grain") -> Material:
    value = rng.uniform(0.2, 0.85)
    tint = np.array(colorsys.hsv_to_rgb(0.02 + 0.09 * value, rng.uniform(0.35, 0.75), value)) ** 2.2
    return patterned(rng, name, tint, tint * rng.uniform(0.35, 0.8), rng.uniform(0.6, 1.3), rng.uniform(0.05, 0.5))


def board(rng: Generator) -> Material:
    """What furniture is made of."""
    if rng.random() < 0.6:
        return wood(rng)
    return plain(color(rng, 0.2, (0.75, 0.95) if rng.random() < 0.65 else (0.1, 0.5)), rng.uniform(0, 0.5))


def stone(rng: Generator) -> Material:
    tint = color(rng, 0.4)
    return patterned(rng, "speckled", tint, tint * rng.uniform(0.2, 1), rng.uniform(0.5, 1.5), rng.uniform(0.1, 0.7))


def tiles(rng: Generator, size: tuple[float, float]) -> Material:
    tint, name = color(rng, 0.35, (0.5, 0.95)), rng.choice(["tiles", "checks"], p=[0.85, 0.15])
    return patterned(rng, name, tint, tint * rng.uniform(0.25, 0.8), 4 * rng.uniform(*size), rng.uniform(0.1, 0.6))


def checked(rng: Generator, tint: Array, repeat: float) -> Material:
    return patterned(rng, "checks", tint, tint * rng.uniform(0.2, 0.85), repeat * rng.uniform(0.6, 1.4))


def cloth(rng: Generator) -> Material:
    tint = color(rng)
    if rng.random() < 0.6:
        return patterned(rng, "mottled", tint, tint * rng.uniform(0.5, 0.95), rng.uniform(0.3, 1))
    name = rng.choice(["stripes", "plaid", "flowered", "flowered"])
    return patterned(rng, name, tint, color(rng), rng.uniform(0.4, 1.2))


def packaging(rng: Generator) -> Material:
    if rng.random() < 0.5:
        return plain(color(rng, 1), rng.uniform(0, 0.8))
    name = rng.choice(["painting", "print", "flowered"])
    return patterned(rng, name, color(rng, 1, (0.5, 1)), color(rng, 1, (0.1, 0.7)), rng.uniform(0.15, 0.5), 0.2)


def flooring(rng: Generator) -> Material:
    tint = color(rng, 0.5, (0.3, 0.8))
    carpet = patterned(rng, "speckled", tint, tint * rng.uniform(0.5, 0.9), rng.uniform(0.7, 2))
    return (carpet, wood(rng, "planks"), tiles(rng, (0.25, 0.6)))[rng.choice(3, p=[0.4, 0.35, 0.25])]


def walling(rng: Generator) -> Material:
    base = paint(rng)
    name = rng.choice(["stripes", "flowered", "bricks"])
    papered = patterned(rng, name, base.color, base.color * rng.uniform(0.4, 0.85), rng.uniform(0.6, 1.2))
    return (base, papered, tiles(rng, (0.1, 0.3)), wood(rng, "planks"))[rng.choice(4, p=[0.85, 0.07, 0.05, 0.03])]
