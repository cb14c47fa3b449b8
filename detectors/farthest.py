"""A few rows that are far apart."""

import numpy as np

from .arrays import Floats, Singles


def farthest_first(rows: Floats | Singles, most: int, least: float) -> list[int]:
    """From the first row, each next the farthest from those before it, while that is more than `least` away."""
    chosen, gaps = [0], np.full(len(rows), np.inf)
    while len(chosen) < most:
        gaps = np.minimum(gaps, np.linalg.norm(rows - rows[chosen[-1]], axis=1))
        if gaps.max() <= least:
            break
        chosen.append(int(gaps.argmax()))
    return chosen
