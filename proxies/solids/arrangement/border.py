"""The facets of a cut as a skin."""

from dataclasses import replace

import numpy as np

from ....detectors.arrays import Ints
from ....detectors.shapes.surface import Surface
from ..meshes import without_pinches
from ..skin import Skin
from .body import Body
from .scan import Scan
from .sheets import INFERRED
from .space import Space, flat_rings

_LEAST_SEEN = 0.2  # of a face that does not count as inferred
_EXACT = 0.002  # of the gap: the corners are already where their planes meet
_SAGS = 2.5  # how far from its curved primitive a facet's plane still stands for it


def border_skin(body: Body, facets: np.ndarray, scan: Scan) -> Skin:
    """Each facet is a fan about its middle."""
    space, surfaces = body.space, scan.surfaces.copy()
    labels, sag = _labels(space, facets, surfaces)
    rings, starts, ends = flat_rings([body.ring(facet) for facet in facets.tolist()])
    triangles = np.column_stack([starts, ends, len(space.vertices) + rings])
    faces = space.patches(facets, labels)
    inferred = (np.bincount(faces, (space.seen - _LEAST_SEEN * space.areas)[facets]) < 0)[faces]
    points, fine = np.vstack([space.vertices, space.centers[facets]]), _EXACT * scan.gap
    skin = Skin(points, triangles, labels[rings], surfaces, inferred[rings], max(fine, 2 * sag))
    return replace(without_pinches(skin), tolerance=fine)


def _labels(space: Space, facets: np.ndarray, surfaces: list[Surface]) -> tuple[Ints, float]:
    """Adds the planes that are no primitive's to the surfaces. Also returns the deepest sag of a curved facet."""
    shown = abs(space.shown[facets])
    best, is_shown = shown.argmax(axis=1), shown.sum(axis=1) > 0
    label_of: dict[tuple[int, int], int] = {}
    labels, sag = [], 0.0
    for facet, primitive, shows in zip(facets.tolist(), best.tolist(), is_shown.tolist(), strict=True):
        plane = int(space.plane_of[facet])
        sheet = space.sheets[plane] if plane < len(space.sheets) else None
        if sheet and sheet.sag:
            corners = space.vertices[space.partition.rings[facet]]
            if np.abs(surfaces[sheet.primitive].slopes(corners)[0]).max() < _SAGS * sheet.sag:
                labels.append(sheet.primitive)
                sag = max(sag, sheet.sag)
                continue
        key = plane, primitive if shows and sheet and not sheet.sag else INFERRED
        if key not in label_of:
            label_of[key] = len(surfaces)
            parameters = {"point": space.centers[facet].tolist(), "normal": space.normals[facet].tolist()}
            surfaces.append(
                Surface.new("plane", parameters, None if key[1] == INFERRED else surfaces[primitive].primitive)
            )
        labels.append(label_of[key])
    return np.array(labels, np.int32), sag
