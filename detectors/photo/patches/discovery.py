"""Discovering patches that are both visually discriminative and geometrically informative."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ....progress import Progress
from ...arrays import Singles
from .examples import Example
from .grids import dot, resized, unit
from .hog import CHANNELS, SIDE, descriptors, pyramid, windows
from .primitives import CONTEXT, MARGIN, Primitives
from .shots import shrunk

_PATCHES = 250  # of each view
_ROUNDS = 2
_INSTANCES, _TOP = 40, 600
_HARD, _EASY = 30, 200  # negatives
_ALIKE, _UNLIKE = np.cos(np.radians([36, 46])).tolist()  # the mean cosine between two patches' normals
_SOFTNESS = 3.0  # 1 / 2C, for descriptors of about unit length
_PLACE = 0.5  # the weight of a patch's place, against its whitened histograms
PORTRAIT = 24  # pixels


class Pool:
    """Random patches of some views."""

    def __init__(self, views: Sequence[Example], frames: Sequence[int], random: np.random.Generator) -> None:
        self.pictures, self.surroundings = [view.shot.picture for view in views], []
        looks, forms, places = [], [], []
        for number, view in enumerate(views):
            levels = pyramid(view.shot)
            normals = [resized(view.normals, level.shape[:2]) for level in levels]
            self.surroundings.append(normals)
            for scale, (level, grid) in enumerate(zip(levels, normals, strict=True)):
                known = windows(dot(grid, grid) > 0.1).mean(axis=(2, 3, 4)) > 0.7
                chosen = random.permutation(np.argwhere(known))[: _PATCHES // len(levels)]
                looks.append(descriptors(level)[tuple(chosen.T)])
                forms.append(windows(unit(grid))[tuple(chosen.T)].reshape(-1, SIDE * SIDE * 3))
                places.append(np.column_stack([np.tile((number, scale), (len(chosen), 1)), chosen]))
        self.looks, self.places = np.concatenate(looks), np.concatenate(places)
        self.forms = unit(np.concatenate(forms))  # so that a product is a mean cosine
        self.frames = np.asarray(frames)[self.places[:, 0]]

    def context(self, patch: int) -> Singles:
        view, scale, row, column = self.places[patch]
        grid = self.surroundings[view][scale]
        padded = np.zeros((*np.add(grid.shape[:2], 2 * MARGIN), 3), np.float32)
        padded[MARGIN:-MARGIN, MARGIN:-MARGIN] = grid
        return padded[row : row + CONTEXT, column : column + CONTEXT]

    def portrait(self, patch: int) -> NDArray[np.uint8]:
        view, scale, row, column = self.places[patch]
        cell = np.divide(self.pictures[view].shape[:2], self.surroundings[view][scale].shape[:2])
        (top, left), (bottom, right) = (np.add([[0], [SIDE]], (row, column)) * cell).astype(int)
        return shrunk(self.pictures[view][top:bottom, left:right], (PORTRAIT, PORTRAIT))


class Discovery(NamedTuple):
    primitives: Primitives
    portraits: NDArray[np.uint8]  # (n, 3, PORTRAIT, PORTRAIT, 3): the best instances


def _top(scores: Singles) -> NDArray[np.intp]:
    count = min(_TOP, len(scores))
    best = np.argpartition(-scores, count - 1)[:count]
    return best[np.lexsort((best, -scores[best]))]


def _spread(pool: Pool, ranked: NDArray[np.intp]) -> NDArray[np.intp]:
    """The best of each frame, as a primitive must recur."""
    return ranked[np.sort(np.unique(pool.frames[ranked], return_index=True)[1])][:_INSTANCES]


def svm(positives: Singles, negatives: Singles) -> Singles:
    """The weights of a linear SVM with a squared hinge, by Newton's method on the set of support vectors."""
    signs = np.repeat(np.array([1, -1], np.float32), (len(positives), len(negatives)))
    signed = np.concatenate([positives, negatives]) * signs[:, None]
    kernel = signed @ signed.T + np.outer(signs, signs)  # the second term is the bias
    supports = np.ones(len(signs), bool)
    for _ in range(4):
        duals = np.zeros(len(signs), np.float32)
        system = kernel[supports][:, supports] + _SOFTNESS * np.eye(supports.sum(), dtype=np.float32)
        duals[supports] = np.linalg.solve(system, np.ones(len(system), np.float32))
        if np.array_equal(supports, supports := kernel @ duals < 1):
            break
    return duals @ signed


def _whitening(looks: Singles) -> Singles:
    """Neighbouring cells are so alike that, without this, all patches would look like long edges."""
    sample = looks[:: max(len(looks) // 20_000, 1), :-2]
    sample = sample - sample.mean(axis=0)
    variances, vectors = np.linalg.eigh((sample.T @ sample / len(sample)).astype(np.float64))
    whitening = _PLACE * np.eye(looks.shape[1], dtype=np.float32)
    whitening[:-2, :-2] = vectors / np.sqrt((variances + variances.mean() / 2 + 1e-6) * len(variances))
    return whitening


def _seeds(pool: Pool, count: int, random: np.random.Generator) -> NDArray[np.intp]:
    """Blank walls are the commonest patches and tell the least. So seeds have contrast, and a form that recurs."""
    contrast = pool.looks[:, CHANNELS - 1 : -2 : CHANNELS].mean(axis=1)
    recurrence = np.mean(pool.forms @ pool.forms[:: len(contrast) // 200 + 1].T > _ALIKE, axis=1) / 0.01
    appeal = (contrast > np.quantile(contrast, 0.3)) * np.minimum(recurrence, np.maximum(recurrence, 1) ** -0.2) + 1e-6
    return random.choice(len(appeal), min(count, len(appeal)), replace=False, p=appeal / appeal.sum())


def _alternate(
    pool: Pool, seeds: NDArray[np.intp], random: np.random.Generator, progress: Progress
) -> tuple[Singles, Singles, list[NDArray[np.intp]]]:
    """Each seed's detector, canonical form and instances. The first search clusters, by both looks and normals."""
    whitening = _whitening(pool.looks)
    looks = pool.looks @ whitening
    looks -= looks.mean(axis=0)
    detectors, forms = unit(looks[seeds]), pool.forms[seeds]
    for done in range(_ROUNDS + 1):
        clusters = []
        for one, (scores, agreement) in enumerate(_searches(detectors, forms, looks, pool.forms)):
            progress((done + one / len(seeds)) / (_ROUNDS + 1), "Discovering primitives")
            # Those that disagree rank last, so that a rare form still has instances.
            clusters.append(instances := _spread(pool, _top(scores - 10 * np.maximum(_ALIKE - agreement, 0))))
            forms[one] = unit(unit(pool.forms[instances].sum(axis=0).reshape(-1, 3)).ravel())
            if done == 0:
                detectors[one] = unit(looks[instances].mean(axis=0))
                continue
            # Against hard negatives alone, which outscore the instances, the SVM would turn around.
            hard = _top(scores - 10 * (agreement >= _UNLIKE))[:: _TOP // _HARD]
            negatives = np.append(hard, random.integers(len(looks), size=_EASY))
            detectors[one] = unit(svm(looks[instances], looks[negatives[agreement[negatives] < _UNLIKE]]))
    return detectors @ whitening.T, forms, clusters


def discover(pool: Pool, unseen: Pool, count: int, random: np.random.Generator, progress: Progress) -> Discovery:
    """Learn twice as many, and keep those whose best detections in `unseen` have their form."""
    detectors, forms, clusters = _alternate(pool, _seeds(pool, 2 * count, random), random, progress)
    spreads, thresholds, merits = np.zeros((3, len(detectors)), np.float32)
    for one, (scores, agreement) in enumerate(_searches(detectors, forms, unseen.looks, unseen.forms)):
        best = _top(scores)[: len(scores) // 100 + 1]
        spreads[one], thresholds[one] = scores.std() + 1e-3, scores[best[-1]]
        merits[one] = (
            agreement[best].mean() - 0.75 * agreement.mean()
        )  # a form that faces the camera is half right anywhere
    kept = _distinct(merits, unit(detectors[:, :-2]), forms, count)
    contexts = np.array([_mean_context(pool, clusters[one]) for one in kept])
    primitives = Primitives((detectors / spreads[:, None])[kept], (-thresholds / spreads)[kept], contexts)
    return Discovery(primitives, np.array([list(map(pool.portrait, np.resize(clusters[one], 3))) for one in kept]))


def _searches(detectors: Singles, forms: Singles, looks: Singles, shapes: Singles) -> Iterator[tuple[Singles, Singles]]:
    """For each primitive, every patch's score and agreement with its form. A few at a time, to bound the memory."""
    for start in range(0, len(detectors), 64):
        yield from zip(detectors[start : start + 64] @ looks.T, forms[start : start + 64] @ shapes.T, strict=True)


def _distinct(merits: Singles, detectors: Singles, forms: Singles, count: int) -> list[int]:
    """The best, where one that is much like a better one counts for less."""
    likeness = np.maximum(detectors @ detectors.T, 0) * (forms @ forms.T > _ALIKE)
    kept, overlap = [], np.zeros(len(merits))
    for _ in range(min(count, len(merits))):
        kept.append(int(np.argmax(merits - overlap / 2)))
        overlap = np.maximum(overlap, likeness[kept[-1]])
        overlap[kept[-1]] = np.inf
    return kept


def _mean_context(pool: Pool, instances: NDArray[np.intp]) -> Singles:
    contexts = np.array([pool.context(patch) for patch in instances])
    return contexts.sum(axis=0) / (np.sum(dot(contexts, contexts) > 0.1, axis=0, dtype=np.float32) + 1)
