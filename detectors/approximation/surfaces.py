"""From a mesh or a cloud to elements, and from an approximation of those back to faces or regions."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ...progress import Progress
from ..arrays import Flags, Floats, Ints
from ..cloud import LINKS
from ..flooding import INLIER_SIGMAS, draw
from ..grouping import members_by_label
from ..limits import Limits
from ..meshes.mesh import Mesh
from ..meshes.scans import is_scan
from ..regions import Region, Segmentation
from ..samples import PRECISION
from ..shapes.kinds import residuals
from ..shapes.shape import Shape
from .elements import Elements, bridged, distinct_pairs, levers_for

# Gives a label for each element and the shape of each label: `count` of them, or for 0 as many as the noise needs.
Approximate = Callable[[Elements, int, Limits, Progress], tuple[Ints, list[Shape]]]

# A modelled mesh is less exact than its format: it has been through a modeller's tolerances, and other formats.
_FEWEST_ROUNDINGS, _MOST_ROUNDINGS = 4.0, 64.0
_MODELLING_NOISE = 3e-4  # in working units
_FEWEST_FACES, _FEWEST_CELLS = 12, 3  # in a region that noise does not explain away
_CREASED = 2.5  # in sigmas: the roughness of a cell that lies across an edge
_BLOB = 0.17  # of its reach: the roughness of a cell that holds strays and no surface


def approximate_faces(
    approximate: Approximate, mesh: Mesh, chosen: Flags, count: int, options: dict[str, Any], progress: Progress
) -> tuple[Ints, list[Shape]]:
    """A label for each face of the mesh, which is -1 for those not chosen, and the shapes."""
    size, faces = mesh.placement.size, np.flatnonzero(chosen)
    crease = math.cos(math.radians(options["facet_angle"]))
    measured = _noise_of(mesh) if not count and is_scan(mesh, crease) else 0.0
    least = min(max(_MODELLING_NOISE, _FEWEST_ROUNDINGS * mesh.rounding), _MOST_ROUNDINGS * mesh.rounding)
    noise = np.full(len(faces), max((options["tolerance"] or 0.0) / size / INLIER_SIGMAS, least))
    noise = noise if options["tolerance"] else np.maximum(noise, measured)
    pairs, normals = _pairs(mesh.neighbours, chosen), mesh.normals[faces]
    smooth = _cosines(normals, pairs) > crease
    corners, start = (
        mesh.vertices.take(mesh.faces[faces].ravel(), axis=0),
        3 * np.arange(len(faces) + 1, dtype=np.int32),
    )
    levers = levers_for(noise, options["facet_angle"])
    elements = Elements(corners, normals.repeat(3, axis=0), start, mesh.areas[faces], noise, levers, pairs, smooth)
    found, shapes = approximate(
        bridged(elements, count) if count else elements, count, Limits.of(options, size), progress
    )
    labels = np.full(len(chosen), -1, np.int32)
    labels[faces] = np.where(np.bincount(found)[found] < _FEWEST_FACES, -1, found) if measured else found
    return labels, shapes


def approximate_cells(
    approximate: Approximate,
    segmentation: Segmentation,
    chosen: Flags,
    count: int,
    options: dict[str, Any],
    progress: Progress,
) -> None:
    """Add regions for the chosen cells. With a `count` they are settled, and take their points however far off."""
    cloud = segmentation.cloud
    noise = cloud.noise * segmentation.trust.scatter
    chosen = chosen & (on_surfaces(segmentation) if count else cloud.roughness < _CREASED * noise)
    if not chosen.any():
        return
    points, sizes = np.flatnonzero(chosen[cloud.cell_of]).astype(np.int32), np.diff(cloud.start)[chosen]
    pairs, normals, noise = _pairs(cloud.links[:, : LINKS // 2], chosen), cloud.normals[chosen], noise[chosen]
    smooth = np.abs(_cosines(normals, pairs)) > math.cos(math.radians(options["facet_angle"]))
    start, levers = np.append(0, np.cumsum(sizes)).astype(np.int32), levers_for(noise, options["facet_angle"])
    elements = Elements(
        cloud.points[points], normals.repeat(sizes, axis=0), start, 1.0 * sizes, noise, levers, pairs, smooth
    )
    limits = Limits.of(options, segmentation.size)
    labels, shapes = approximate(bridged(elements, count) if count else elements, count, limits, progress)
    cells = np.bincount(labels, minlength=len(shapes))
    for label, members in enumerate(members_by_label(labels.repeat(sizes), len(shapes))):
        if count and len(members):
            _settle(segmentation, shapes[label], points[members])
        elif cells[label] >= _FEWEST_CELLS:
            segmentation.add(Region(shapes[label], segmentation.trust.scatter), points[members])


def on_surfaces(segmentation: Segmentation) -> Flags:
    """The cells that hold a surface, of any form."""
    return segmentation.cloud.roughness < _BLOB * segmentation.cloud.reach


def _settle(segmentation: Segmentation, shape: Shape, members: Ints) -> None:
    """Add a region that no move will change, and expect as much error of its points as they have."""
    cloud = segmentation.cloud
    sample = draw(cloud, members, len(members))
    farthest = float((np.abs(residuals(shape, sample)) / sample[PRECISION]).max())
    cells = cloud.cell_of[members]
    cloud.noise[cells] = np.maximum(cloud.noise[cells], 1.2 * farthest / INLIER_SIGMAS)
    segmentation.add(Region(shape, segmentation.trust.scatter, witnesses=members), members)


def _pairs(links: Ints, chosen: Flags) -> Ints:
    """The chosen items that are linked, by their places among the chosen. A link of -1 is none."""
    places = np.append(np.where(chosen, np.cumsum(chosen, dtype=np.int32) - 1, -1), -1)
    first, second = places[:-1].repeat(links.shape[1]), places[links].ravel()
    return distinct_pairs(np.column_stack([first, second])[(first >= 0) & (second >= 0)])


def _cosines(normals: Floats, pairs: Ints) -> Floats:
    return np.einsum("ij,ij->i", normals.take(pairs[:, 0], axis=0), normals.take(pairs[:, 1], axis=0))


def _noise_of(mesh: Mesh) -> float:
    """From the height of each face's centre over its neighbours' planes."""
    faces = np.arange(0, len(mesh.faces), len(mesh.faces) // 3000 + 1)
    across = mesh.neighbours[faces]
    heights = np.einsum("fkd,fd->fk", mesh.centers[across] - mesh.centers[faces, None], mesh.normals[faces])
    heights = np.abs(heights[across >= 0])
    return 2.2 * float(np.median(heights)) if len(heights) else 0.0  # the ratio for Gaussian noise on an even grid
