"""Fitting the network, by Muon: momentum whose singular values are evened out."""

from concurrent.futures import Executor
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...arrays import Singles
from .grids import dot, sigmoid, unit
from .network import Network, Weights, blend, shapes

RIGHT = 22.5  # degrees: the confidence is the chance of an error under this
_SHARDS, _SHARD = 2, 4  # a batch is split the same way for any number of threads
_DECAY, _MOMENTUM = 0.05, 0.9
_DROPPED = 0.1  # of the cues


class Lessons(NamedTuple):
    """Each is (n, rows, columns, ...)."""

    cues: NDArray[np.float16]  # standardised
    axes: NDArray[np.float16]
    normals: NDArray[np.float16]  # short where they vary within a cell, and zero where they are unknown


def first_weights(seed: int) -> Weights:
    random = np.random.default_rng(seed)
    weights = {name: random.standard_normal(shape, np.float32) / shape[0] ** 0.5 for name, shape in shapes().items()}
    return {name: layer * {"first": 1, "last": 0.1}.get(name, 0.5) for name, layer in weights.items()}


def loss_gradient(outputs: Singles, axes: Singles, normals: Singles) -> Singles:
    """Of the mean angle to the true normals, and of the confidence's cross entropy."""
    vectors, shares = blend(outputs, axes)
    predicted, truth = unit(vectors), unit(normals)
    cosine = dot(predicted, truth)
    aside = truth - cosine * predicted
    to_vectors = -aside / np.sqrt((dot(aside, aside) + 0.005) * (dot(vectors, vectors) + 0.01))
    to_shares = np.einsum("...ij,...j->...i", axes, to_vectors)
    to_odds = sigmoid(outputs[..., 6:]) - (cosine > np.cos(np.radians(RIGHT)))
    parts = [to_vectors + 0.1 * outputs[..., :3], shares * (to_shares - dot(shares, to_shares)), 0.3 * to_odds]
    return np.concatenate(parts, axis=-1) * np.sqrt(dot(normals, normals)) / cosine.size


def _gradients(weights: Weights, lessons: Lessons, seed: tuple[int, ...]) -> Weights:
    random = np.random.default_rng(seed)
    chosen = random.integers(len(lessons.cues), size=_SHARD)
    cues, axes, normals = (part[chosen].astype(np.float32) for part in lessons)
    cues *= (random.random((_SHARD, 1, 1, cues.shape[-1])) > _DROPPED) / np.float32(1 - _DROPPED)
    network = Network(weights)
    outputs, back = network(cues)
    back(loss_gradient(outputs, axes, normals))
    return network.gradients


def _evened(matrix: Singles) -> Singles:
    """Newton-Schulz steps towards the nearest orthogonal matrix, with the coefficients of Jordan and others (2024)."""
    matrix = matrix / (np.linalg.norm(matrix) + np.float32(1e-12))
    for _ in range(4):
        gram = matrix.T @ matrix
        matrix = 3.4445 * matrix + matrix @ (2.0315 * gram @ gram - 4.775 * gram)
    return matrix


def descend(
    weights: Weights, momenta: Weights, lessons: Lessons, rate: float, seed: tuple[int, ...], pool: Executor
) -> None:
    """Take one step, in place. It depends on no earlier random choice, so that training can resume at any step."""
    shards = list(pool.map(partial(_gradients, weights, lessons), [(*seed, shard) for shard in range(_SHARDS)]))
    for name, layer in weights.items():
        gradient = sum(shard[name] for shard in shards)
        momenta[name] = _MOMENTUM * momenta[name] + gradient
        weights[name] = layer - rate * (_DECAY * layer + _evened(gradient + _MOMENTUM * momenta[name]))
