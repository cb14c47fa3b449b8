"""A hall with stairs, columns and the furniture that resembles them, and the garden round it. In metres."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..frames import Array, Frame

SEEN = ("both", "treads", "risers")
WIDTH, DEPTH, HEIGHT = 8.0, 6.0, 2.8


@dataclass
class Hall:
    points: Array
    kinds: NDArray[np.str_]  # the feature of each point; empty for furniture
    steps: int
    rise: float
    run: float


class _Surfaces:
    def __init__(self, rng: np.random.Generator, spacing: float) -> None:
        self.rng, self.spacing = rng, spacing
        self.parts: list[tuple[str, Array]] = []

    def face(self, kind: str, corner: ArrayLike, *sides: ArrayLike, sparser: float = 1) -> None:
        count = np.linalg.norm(np.cross(*sides)) / (sparser * self.spacing) ** 2
        self.parts.append((kind, corner + self.rng.random((int(count), 2)) @ sides))

    def sides(self, kind: str, corner: ArrayLike, size: ArrayLike) -> None:
        x, y, z = np.diag(size)
        for start, side in ((0, x), (y, x), (0, y), (x, y)):
            self.face(kind, np.add(corner, start), side, z)

    def rod(self, kind: str, x: float, y: float, radius: float, height: float) -> None:
        turns, heights = self.rng.random((2, int(2 * np.pi * radius * height / self.spacing**2)))
        rim = x + y * 1j + radius * np.exp(2j * np.pi * turns)
        self.parts.append((kind, np.column_stack([rim.real, rim.imag, heights * height])))


def hall(seed: int, seen: str = "both", garden: bool = False, spacing: float = 0.035, noise: float = 0.003) -> Hall:
    """At any heading. With a garden, the hall's outside and roof were scanned too; without, its ceiling slopes."""
    rng = np.random.default_rng(seed)
    made, climb = _Surfaces(rng, spacing), 0 if garden else rng.uniform(0.8, 1.5)
    made.face("floor", (0, 0, 0), (WIDTH, 0, 0), (0, DEPTH, 0))
    made.sides("wall", (0, 0, 0), (WIDTH, DEPTH, HEIGHT + climb))
    made.rod("column", 5, 3, rng.uniform(0.1, 0.3), HEIGHT + climb)
    made.sides("column", (2.5, 2.8, 0), (*rng.uniform(0.25, 0.6, 2), HEIGHT + climb))
    made.parts = [(kind, own[own[:, 2] <= HEIGHT + climb * own[:, 1] / DEPTH]) for kind, own in made.parts]
    made.face("ceiling", (0, 0, HEIGHT), (WIDTH, 0, 0), (0, DEPTH, climb))
    steps, rise, run = int(rng.integers(4, 11)), rng.uniform(0.14, 0.21), rng.uniform(0.24, 0.36)
    for step in range(steps):
        if seen != "treads":
            made.face("stairs", (1.5 + step * run, 4.6, step * rise), (0, 1.1, 0), (0, 0, rise))
        if seen != "risers":
            made.face("stairs", (1.5 + step * run, 4.6, (step + 1) * rise), (0, 1.1, 0), (run, 0, 0))
    _furnish(made)
    if garden:
        _surround(made)
    points = np.vstack([own for _, own in made.parts])
    points = Frame.at(turn=rng.uniform(0, 2 * np.pi)).to_world(points + rng.normal(0, noise, points.shape))
    return Hall(points, np.concatenate([[kind] * len(own) for kind, own in made.parts]), steps, rise, run)


def _furnish(made: _Surfaces) -> None:
    """Shelves as far apart as steps, a tall cabinet, and a table on round legs."""
    for board in range(1, 8):
        made.face("", (1, 0.1, 0.24 * board), (1.2, 0, 0), (0, 0.3, 0))
    made.sides("", (7.3, 0.5, 0), (0.6, 1.6, 2.1))
    made.face("", (3.5, 0.8, 0.75), (1.6, 0, 0), (0, 0.9, 0))
    for x, y in ((3.6, 0.9), (5, 0.9), (3.6, 1.6), (5, 1.6)):
        made.rod("", x, y, 0.07, 0.75)


def _surround(made: _Surfaces) -> None:
    made.sides("facade", (-0.3, -0.3, -0.2), (WIDTH + 0.6, DEPTH + 0.6, HEIGHT + 0.6))
    for eaves, way in ((-0.3, 1), (DEPTH + 0.3, -1)):
        made.face(
            "roof", (-0.3, eaves, HEIGHT + 0.4), (WIDTH + 0.6, 0, 0), (0, way * (DEPTH / 2 + 0.3), 2), sparser=1.5
        )
    made.face("ground", (-8, -3, -0.2), (WIDTH + 11, 0, 0), (0, DEPTH + 6, 0), sparser=2)
    ground = made.parts.pop()[1]
    made.parts.append(("ground", ground[(np.abs(ground[:, :2] - (WIDTH / 2, DEPTH / 2)) > (4.3, 3.3)).any(axis=1)]))
    made.rod("tree", -4, 3, 0.15, 2.6)
    leaves = made.rng.uniform(-1, 1, (int(40 / made.spacing**2), 3))
    made.parts.append(("tree", (-4, 3, 4) + 1.6 * leaves[np.linalg.norm(leaves, axis=1) < 1]))
