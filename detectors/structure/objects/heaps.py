"""What is left of a scan without its structure, in heaps that can be searched one at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.spatial import KDTree

from ...arrays import Flags, Floats, Ints
from ...grouping import members_by_label
from ..clusters import connected, one_in_each_cell
from ..elements import Element, Room, Storey
from ..segments import UP, Segments
from ..site import Site
from .anchors import Anchors, anchors_of
from .shells import CELL, NOTHING, Shell, links_of, sampled, shell_of

_GAP = 7  # in cells: no object has parts that are seen farther apart
_LONGEST = 300  # in cells: a longer heap is halved, which bounds its grid
_FEWEST = 20  # samples
_SKIN = 0.025  # metres: what is so near to the structure is its noise
_MOST_ANCHORS = 250
_TILT, _NARROWEST = np.radians(5), 0.25  # of a top, which is in metres
_SPARSE = 10  # neighbours
SHEETS = ("floor", "ceiling", "wall", "ground", "facade")


@dataclass(frozen=True)
class Heap:
    shell: Shell
    links: csr_array
    anchors: Anchors
    parts: Ints  # the flat part of each sample, or -1
    rows: Ints  # of the site's points
    places: Ints  # the sample of each of those


def heaps_of(site: Site, segments: Segments, structure: Sequence[Element]) -> Iterator[Heap]:
    cell = max(CELL, 1.25 * site.spacing)
    rows = np.flatnonzero(~_is_structure(site, structure)).astype(np.int32)
    if not len(rows):
        return
    samples, places = sampled(_flattened(site.points[rows], segments.labels[rows], segments), cell)
    is_top = (segments.kinds == "planar") & (segments.tilts < _TILT) & (segments.sizes[:, :2].min(axis=1) > _NARROWEST)
    tops = np.full(len(samples), NOTHING, np.int32)
    tops[places] = np.where(np.append(is_top, False)[segments.labels[rows]], segments.labels[rows], NOTHING)
    links = links_of(samples, cell)
    labels = np.full(len(samples), NOTHING, np.int32)
    is_kept = (np.diff(links.indptr) >= 2) | (tops != NOTHING)
    few, nearest = one_in_each_cell(samples[is_kept], _GAP * cell / 2)
    pairs = KDTree(samples[is_kept][few]).query_pairs(_GAP * cell, output_type="ndarray")
    labels[is_kept] = connected(pairs, len(few))[nearest]
    pieces = [piece for own in members_by_label(labels, int(labels.max()) + 1) for piece in _halved(samples, own, cell)]
    numbers = np.zeros_like(labels)
    labels.fill(NOTHING)
    for index, own in enumerate(pieces):
        labels[own], numbers[own] = index, np.arange(len(own))
    for own, points in zip(pieces, members_by_label(labels[places], len(pieces)), strict=True):
        yield _heap(samples[own], links[own][:, own], tops[own], cell, rows[points], numbers[places[points]])


def _heap(samples: Floats, links: csr_array, tops: Ints, cell: float, rows: Ints, places: Ints) -> Heap:
    """A level plane is one flat part, even if a scanner grazed it and left lines too far apart to show that."""
    shell, is_top = shell_of(samples, links, cell), tops != NOTHING
    is_line = is_top & (shell.flatness < 0.5) & (np.diff(links.indptr) < _SPARSE)
    shell.normals[is_line], shell.flatness[is_line] = UP, 1.0
    parts = np.full(len(samples), NOTHING, np.int32)
    parts[is_top] = np.unique(tops[is_top], return_inverse=True)[1]
    return Heap(shell, links, anchors_of(shell, links, parts, _MOST_ANCHORS), parts, rows, places)


def _flattened(points: Floats, labels: Ints, segments: Segments) -> Floats:
    """Points of planes without their noise, which from a depth camera is thicker than a cell."""
    flat = np.flatnonzero(np.append(segments.kinds == "planar", False)[labels])
    normals, count = segments.axes[labels[flat], 2], len(segments)
    heights = np.einsum("ij,ij->i", points[flat], normals)
    means = np.bincount(labels[flat], heights, count) / np.bincount(labels[flat], minlength=count).clip(1)
    points[flat] -= (heights - means[labels[flat]])[:, None] * normals
    return points


def _is_structure(site: Site, structure: Sequence[Element]) -> Flags:
    solid = [element for element in structure if not isinstance(element, Room | Storey)]
    is_taken = np.isin(site.labels, [member for element in solid for member in element.members])
    rows = np.flatnonzero(~is_taken)
    points = site.points[rows]
    for sheet in solid:
        if sheet.kind in SHEETS and sheet.size.min() < 1:
            thin, half = sheet.size.argmin(), sheet.size / 2 + max(_SKIN, 2 * site.noise)
            near = np.flatnonzero(np.abs(points @ sheet.axes[thin] - sheet.center @ sheet.axes[thin]) < half[thin])
            is_taken[rows[near]] |= (np.abs((points[near] - sheet.center) @ sheet.axes.T) < half).all(axis=1)
    return is_taken


def _halved(samples: Floats, own: Ints, cell: float) -> Iterator[Ints]:
    """Cuts a heap where it is thinnest, until its pieces are short enough."""
    if len(own) < _FEWEST:
        return
    spans = np.ptp(samples[own], axis=0)
    if spans.max() <= _LONGEST * cell:
        yield own
        return
    places = samples[own, spans.argmax()]
    counts, edges = np.histogram(places, 60, places.min() + spans.max() * np.array([0.3, 0.7]))
    is_before = places < edges[counts.argmin() :][:2].mean()
    yield from _halved(samples, own[is_before], cell)
    yield from _halved(samples, own[~is_before], cell)
