"""The method `auto` for meshes whose vertices lie on their surfaces: CAD tessellations and artists' models.

The first pass allows only for rounding, where a fit is proof. Later ones look at what is left with more tolerance.
"""

import math
from functools import partial
from typing import Any

import numpy as np

from ...progress import Progress
from ..arrays import Ints
from ..shapes.shape import Shape
from .curved import Search
from .facets import FLAT, find_facets
from .flats import plain_planes, remaining_planes
from .joining import Joining
from .mesh import Mesh, exact_tolerance
from .regions import Regions
from .spreading import chords_of

_LOOSEST = 2e-3  # in working units
_MOST_STEP = 32.0  # from one pass's tolerance to the next
_SLACK_OF_WIDTH = 0.02  # so that a tolerance fit for a house does not flatten its door handles


def propose_faces(mesh: Mesh, options: dict[str, Any], progress: Progress) -> tuple[Ints, list[Shape]]:
    given = (options["tolerance"] or 0.0) / mesh.placement.size
    loosest = given or _LOOSEST
    tolerances = _tolerances(mesh, loosest)
    smooth, random = math.cos(math.radians(options["facet_angle"])), np.random.default_rng(options["seed"])
    regions = Regions(mesh, smooth)
    for step, tolerance in enumerate(tolerances):
        free, last = np.flatnonzero(regions.labels < 0).astype(np.int32), step == len(tolerances) - 1
        if not len(free):
            break
        least, flat = (given, min(smooth, FLAT)) if given and last else (tolerances[0], FLAT)
        slack = np.clip(_SLACK_OF_WIDTH * np.sqrt(mesh.areas), least, tolerance)
        chords = chords_of(mesh, find_facets(mesh, free, slack, smooth, flat), smooth)
        regions.extend(chords, tolerance)
        pulse = partial(progress, step / len(tolerances), "Growing surfaces")
        for surface in Search(mesh, chords, tolerance, step == 0, random, pulse).surfaces():
            regions.add(chords, surface)
        regions.share_out(chords, slack, tolerance)
        regions.take_slivers(chords, tolerance)
        while len(planes := plain_planes(mesh, chords, last)):
            regions.add_planes(chords, planes)
        if last:
            Joining(regions, tolerances[0], given or 2 * loosest).run()
            regions.extend(chords, tolerance)
            regions.add_planes(chords, remaining_planes(mesh, chords))
    Joining(regions, tolerances[0], given or 2 * loosest).run()
    regions.free_rings()
    return regions.labels, regions.shapes


def _tolerances(mesh: Mesh, loosest: float) -> list[float]:
    tightest = min(exact_tolerance(mesh), loosest)
    return np.geomspace(tightest, loosest, 1 + math.ceil(math.log(loosest / tightest, _MOST_STEP))).tolist()
