"""Whether a block is a box, and no rug, shadow or chance meeting of lines."""

import numpy as np

from ...arrays import Floats
from .edges import IS_HIGH, IS_LOW, IS_UPRIGHT, tallied
from .evidence import Evidence


def judged(blocks: Floats, evidence: Evidence, room: Floats) -> tuple[Floats, Floats]:
    seen, borne = tallied(blocks, evidence, 48)
    share = lambda m: borne[:, m].sum(axis=1) / (seen[:, m].sum(axis=1) + 10)
    worth = (1.7 * borne - 0.7 * seen).sum(axis=1)
    ok = (share(IS_UPRIGHT) > 0.4) & (share(IS_HIGH) > 0.5) & (worth > 80) & ((borne > 0.5 * seen + 3).sum(axis=1) >= 5)
    return worth, ok * 1.0
