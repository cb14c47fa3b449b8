"""What the search for boxes climbs: how much of the picture a block explains, in pixels of a clear edge."""

from typing import NamedTuple

import numpy as np

from ...arrays import Flags, Floats, Singles
from .blocks import EYE, TOP
from .edges import EVIDENT, IS_LOW, MEETING, Tally, open_sides, tallied
from .evidence import Evidence
from .parting import parting_of

# Pairs are for a bare picture and for a busy one.
_OUTLINE_MISS = 0.8  # the cost of a pixel of outline that is not seen
_CREASE_MISS = 0.2  # two faces of one box may well look alike
_STRICTNESS = (1, 0.3)  # a factor of both, as things hide each other in a busy picture
_FACING = (6, 12)  # the worth of a sample of the normal map
_USUAL_TOP, _ODD_TOP = 0.75, (400, 2500)  # metres, and the cost of one metre from that
_USUAL_PARTING = 0.5  # the share of an outline that must part colours for that to count in its favour
_CHUNK = 48  # blocks that stay in the processor's cache


class Traces(NamedTuple):
    """What the picture shows of the blocks' edges, as (12, blocks)."""

    tally: Tally
    is_crease: Flags  # both of its faces are seen
    parting: Singles


def traces_of(blocks: Floats, evidence: Evidence, samples: int) -> Traces:
    tally, is_crease = tallied(blocks, evidence, samples), open_sides(blocks, evidence.view)[MEETING.T].all(axis=0)
    return Traces(tally, is_crease, parting_of(tally, is_crease, evidence.tints))


def worth_of(blocks: Floats, evidence: Evidence, traces: Traces) -> Floats:
    """Its edges that are borne out and part colours, less the others, and the normals that it explains best."""
    seen, borne, is_crease = traces.tally.seen, traces.tally.borne, traces.is_crease
    costs = np.where(is_crease, _CREASE_MISS, _OUTLINE_MISS) * evidence.between(_STRICTNESS)
    parting = traces.parting - _USUAL_PARTING * seen * ~is_crease
    # Without a foot it looks the same at any distance, and would come near to have its unseen edges out of the frame.
    is_footless = (borne[IS_LOW].sum(axis=0) < EVIDENT) & (blocks[:, TOP] < EYE)
    odd = is_footless * evidence.between(_ODD_TOP) * np.square(blocks[:, TOP] - _USUAL_TOP)
    edges = borne - costs * (seen - borne) + evidence.colorfulness * parting
    return edges.sum(axis=0) + evidence.between(_FACING) * _gained(blocks, evidence) - odd


def _gained(blocks: Floats, evidence: Evidence) -> Floats:
    gained, nearest = np.empty(len(blocks)), evidence.nearest(evidence.grid).astype(np.float32)
    for part in (slice(start, start + _CHUNK) for start in range(0, len(blocks), _CHUNK)):
        depths, agreements = evidence.agreements(blocks[part])
        gained[part] = ((1 / depths > nearest) * (agreements - evidence.backdrop[1])).sum(axis=1)
    return gained
