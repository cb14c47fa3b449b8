"""Learns a class from meshes: what views from all round show of each, its anchors, and how far it may stretch."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from scipy.sparse import csr_array

from ....errors import PrimitivaError
from ...arrays import Flags, Floats, Ints
from ...outlooks import axes_about, spiral
from ...raster import draw
from .anchors import Anchors, anchors_of
from .shells import CELL, NOTHING, Shell, face, links_of, means_of, sampled, shell_of

VIEWS = spiral(24)  # towards the eye
_CELLS = 36  # the most along an example, and an eighth of that the fewest
_PIXEL = 0.6  # in cells
_ANCHORS = 7
_PROBES = 48
_SKIRT = 0.15  # metres above its foot
_LATITUDE = 0.15  # the standard deviation of the logarithm of a side, in a class of like examples
_LONGER = 0.25  # what is added for the long side of an oblong, as tables and sofas come in all lengths
_OPPOSITE = -0.2  # the product of the mean directions from which two sides of a board are seen is less


@dataclass(frozen=True, eq=False)
class Example:
    """In metres, about the centre of its bounds."""

    kind: str
    name: str
    size: Floats
    latitude: Floats  # the standard deviation of the logarithm of each side's stretch
    usual: Floats  # (2, 3): the least and the most of `_log_sides` in its class
    shell: Shell  # only what can be seen from outside
    shown: Flags  # by sample and view
    anchors: Anchors

    def strains(self, stretches: Floats) -> Floats:
        """How unusual each row of stretches is, from 0. It grows slowly, since some pieces are far from the rule."""
        return np.log1p((np.log(stretches) / self.latitude) ** 2 / 2).sum(axis=1)

    def oddities(self, stretches: Floats) -> Floats:
        """How far each stretched size is outside those of the class, in logarithms."""
        logs = _log_sides(stretches * self.size)
        return ((self.usual[0] - logs).clip(0) + (logs - self.usual[1]).clip(0)).sum(axis=1)

    @cached_property
    def probes(self) -> Ints:
        """The support of its anchors: a few samples that show from above, for a quick test of a placement."""
        return np.argsort(self.shown[:, VIEWS[:, 2] > 0].sum(axis=1) < 2, kind="stable")[:_PROBES].astype(np.int32)

    @cached_property
    def is_closed(self) -> bool:
        """Whether it has boards down to its foot, which hide the floor."""
        is_low = self.shell.points[:, 2] < _SKIRT - self.size[2] / 2
        return bool(self.shell.flatness[is_low].sum() * self.shell.cell**2 > self.size[:2].prod() * 0.7)


@dataclass(frozen=True)
class TrainedClass:
    name: str
    examples: list[Example]


def train(name: str, examples: Mapping[str, tuple[Floats, Ints]]) -> TrainedClass:
    """`examples` has the vertices and triangles of each mesh, in metres with z up."""
    meshes = {key: (_centred(f"{name}/{key}", *mesh), mesh[1]) for key, mesh in examples.items()}
    sizes = np.reshape(
        [np.ptp(vertices[triangles.ravel()], axis=0) for vertices, triangles in meshes.values()], (-1, 3)
    )
    sizes = sizes.clip(CELL / 5)
    trained = []
    for (key, mesh), size in zip(meshes.items(), sizes, strict=True):
        cell = float(np.clip(CELL, size.max() / _CELLS, size.max() / _CELLS * 8))
        samples, outwards, shown = _seen_from_all_round(*mesh, size, cell)
        if not len(samples):
            raise PrimitivaError(f"The example {name}/{key} has no surface to learn from")
        links = _on_one_side(links_of(samples, cell), outwards)
        shell = shell_of(samples, links, cell)
        face(shell, outwards)
        anchors = _distinct(anchors_of(shell, links, np.full(len(samples), NOTHING, np.int32), 2 * _ANCHORS), size)
        usual = np.quantile(_log_sides(sizes), [0, 1], axis=0)
        trained.append(Example(name, key, size, _latitude(size, sizes), usual, shell, shown, anchors))
    return TrainedClass(name, trained)


def _centred(name: str, vertices: Floats, triangles: Ints) -> Floats:
    used = np.asarray(vertices, float)[triangles.ravel()]
    if not len(used) or not np.isfinite(used).all() or not np.ptp(used, axis=0).any():
        raise PrimitivaError(f"The example {name} has no surface to learn from")
    return vertices - (used.min(axis=0) + used.max(axis=0)) / 2


def _log_sides(sizes: Floats) -> Floats:
    """Of the short side, the long side and the height."""
    return np.log(np.column_stack([np.sort(sizes[:, :2]), sizes[:, 2]]))


def _latitude(size: Floats, sizes: Floats) -> Floats:
    """A class whose examples differ in a side allows more in it."""
    order = np.append(np.argsort(np.argsort(size[:2])), 2)
    spread = _log_sides(sizes).std(axis=0)[order]
    oblong = np.clip(size / size[:2].min() - 1, 0, 1) * [1, 1, 0]
    return np.sqrt(_LATITUDE**2 + spread**2 + (_LONGER * oblong) ** 2)


@cache
def _view_axes() -> Floats:
    return np.array([axes_about(direction) for direction in VIEWS])


def _seen_from_all_round(vertices: Floats, triangles: Ints, size: Floats, cell: float) -> tuple[Floats, Floats, Flags]:
    """Samples of the outside of a mesh, the mean direction from which each was hit, and which views show it."""
    pixel = _PIXEL * cell
    hits, pictures = [], []
    for axes in _view_axes():
        half = np.abs(axes) @ size / (2 * pixel) + 1
        heights = draw(vertices @ (axes.T / pixel) + half, triangles, (int(2 * half[1]), int(2 * half[0]))).heights
        y, x = np.nonzero(heights > -np.inf)
        hits.append((np.column_stack([x + 0.5, y + 0.5, heights[y, x]]) - half) @ axes * pixel)
        pictures.append((axes, half, heights))
    (samples, places), shown = sampled(np.vstack(hits), cell), []
    outwards = means_of(VIEWS.repeat([len(own) for own in hits], axis=0), places)
    for axes, half, heights in pictures:
        x, y, z = (samples @ (axes.T / pixel) + half).T
        shown.append(z >= heights[y.astype(int), x.astype(int)] - 1.5 / _PIXEL)
    return samples, outwards, np.column_stack(shown)


def _on_one_side(links: csr_array, outwards: Floats) -> csr_array:
    """Less those through a board. Its two faces together would look like a lump, and a scan sees only one."""
    ends = links.nonzero()
    is_kept = np.einsum("ij,ij->i", outwards[ends[0]], outwards[ends[1]]) > _OPPOSITE
    return csr_array((is_kept[is_kept], (ends[0][is_kept], ends[1][is_kept])), links.shape)


def _distinct(anchors: Anchors, size: Floats) -> Anchors:
    """The largest anchors, less undersides and the backs of others. Without any, the sides of the bounds."""
    if not len(anchors.centers):
        axes = np.array([np.roll(np.eye(3), turn, axis=0) for turn in range(3)])
        return Anchors(np.zeros((3, 3)), axes, axes[:, :2] @ size)
    kept: list[int] = []
    for index, (center, normal) in enumerate(zip(anchors.centers, anchors.axes[:, 2], strict=True)):
        is_underside = abs(normal[2]) > 0.9 and center[2] < -size[2] / 4
        is_parallel = np.abs(anchors.axes[kept, 2] @ normal) > 0.95
        is_near = np.linalg.norm(anchors.centers[kept] - center, axis=1) < 2 * CELL
        if not is_underside and not (is_parallel & is_near).any():
            kept.append(index)
    return Anchors(*(column[kept[:_ANCHORS] or [0]] for column in anchors))
