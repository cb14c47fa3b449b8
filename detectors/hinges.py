"""A small learned judge. Its log-odds are a linear sum of terms, plus soft hinges of further sums, less as many others.

The hinges let one term excuse another. The weights are in a JSON file: a row for each term, with a column for each sum.
"""

import json
from pathlib import Path

import numpy as np

from .arrays import Floats


def read_weights(path: Path) -> tuple[tuple[str, ...], Floats]:
    """The names of the terms, and their rows."""
    rows = json.loads(path.read_text(encoding="utf-8"))
    return tuple(rows), np.array(list(rows.values()))


def log_odds(sums: Floats) -> Floats:
    """From the products of terms and weights."""
    raising, lowering = np.split(np.logaddexp(0, sums[:, 1:]), 2, axis=1)
    return sums[:, 0] + raising.sum(axis=1) - lowering.sum(axis=1)
