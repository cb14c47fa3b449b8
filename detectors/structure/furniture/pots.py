"""Plant pots, filled with soil to a little under the rim."""

import numpy as np

from .parts import Parts, Pick, Span, turned


def tapered_pot(pick: Pick) -> Parts:
    radius = pick(0.13, 0.27)
    height, foot = radius * pick(1.6, 2.2), radius * pick(0.6, 0.78)
    neck = 0.86 * height
    return _filled([(foot, 0), (0.94 * radius, neck), (radius, neck), (radius, height)], 32)


def urn(pick: Pick) -> Parts:
    radius, height, mouth = pick(0.15, 0.27), pick(0.35, 0.65), pick(2.6, 2.9)
    shares = np.linspace(0, 1, 10)
    belly = radius * (0.5 + 0.5 * np.sin(mouth * shares**1.2))
    return _filled([*zip(belly, 0.93 * height * shares, strict=True), (1.12 * belly[-1], height)], 32)


def planter(pick: Pick) -> Parts:
    half = pick(0.14, 0.24)
    return _filled([(half * pick(0.65, 0.95), 0), (half, pick(0.35, 0.7))], 4)


def _filled(outside: list[Span], sides: int) -> Parts:
    rim, height = outside[-1]
    yield turned([*outside, (0.9 * rim, height), (0.82 * rim, 0.9 * height)], sides)
