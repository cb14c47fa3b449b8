"""A small U-shaped convolutional network. Each step gives its output, and a function that takes its gradient back."""

from collections.abc import Callable

import numpy as np

from ...arrays import Singles
from .cues import COUNT
from .grids import Shape, resized, resized_back
from .hog import windows

Weights = dict[str, Singles]
Step = tuple[Singles, Callable[[Singles], Singles]]
WIDTHS = (32, 48, 64, 64)
OUTPUTS = 7  # a free vector, a vote for each of the world's axes, and the log odds of being right


def shapes() -> dict[str, Shape]:
    """Of the weights. A layer's last row is its bias."""
    layers = {"first": (COUNT, WIDTHS[0]), "whole": (WIDTHS[-1], WIDTHS[-1]), "last": (WIDTHS[0], OUTPUTS)}
    for depth, width in enumerate(WIDTHS):
        layers[f"before{depth}"] = layers[f"after{depth}"] = (9 * width, width)
        if depth:
            layers[f"down{depth}"], layers[f"up{depth}"] = (WIDTHS[depth - 1], width), (width, WIDTHS[depth - 1])
    return {name: (inputs + 1, outputs) for name, (inputs, outputs) in layers.items()}


def _rows(grid: Singles) -> Singles:
    return grid.reshape(-1, grid.shape[-1])


def _neighbourhoods(grid: Singles) -> Singles:
    """A row for each cell, of the 3 x 3 cells around it."""
    count, rows, columns, channels = grid.shape
    padded = np.zeros((count, rows + 2, columns + 2, channels), grid.dtype)
    padded[:, 1:-1, 1:-1] = grid
    return windows(padded, 3).reshape(-1, 9 * channels)


def _chained(grid: Singles, *steps: Callable[[Singles], Step]) -> Step:
    backs = []
    for step in steps:
        grid, back = step(grid)
        backs.append(back)

    def back_through_all(gradient: Singles) -> Singles:
        for back in reversed(backs):
            gradient = back(gradient)
        return gradient

    return grid, back_through_all


def _added(*steps: Callable[[Singles], Step]) -> Callable[[Singles], Step]:
    def step(grid: Singles) -> Step:
        change, back = _chained(grid, *steps)
        return grid + change, lambda gradient: gradient + back(gradient)

    return step


def _rectified(grid: Singles) -> Step:
    return np.maximum(grid, 0), lambda gradient: gradient * (grid > 0)


def _resizing(shape: Shape) -> Callable[[Singles], Step]:
    return lambda grid: (resized(grid, shape), lambda gradient: resized_back(gradient, grid.shape[1:3]))


class Network:
    def __init__(self, weights: Weights) -> None:
        self.weights = weights
        self.gradients: Weights = {}  # filled on the way back

    def __call__(self, cues: Singles) -> Step:
        """From (n, rows, columns, COUNT) to (n, rows, columns, OUTPUTS)."""
        return _chained(cues, self._linear("first"), *self._level(0, cues.shape[1:3]), _rectified, self._linear("last"))

    def _level(self, depth: int, shape: Shape) -> list[Callable[[Singles], Step]]:
        if depth + 1 < len(WIDTHS):
            half = tuple((count + 1) // 2 for count in shape)
            below = [self._linear(f"down{depth + 1}"), *self._level(depth + 1, half), self._linear(f"up{depth + 1}")]
        else:
            half, below = (1, 1), [self._linear("whole")]
        return [
            _added(_rectified, self._convolution(f"before{depth}")),
            _added(_rectified, _resizing(half), *below, _resizing(shape)),
            _added(_rectified, self._convolution(f"after{depth}")),
        ]

    def _linear(self, name: str) -> Callable[[Singles], Step]:
        matrix, bias = self.weights[name][:-1], self.weights[name][-1]

        def step(grid: Singles) -> Step:
            def back(gradient: Singles) -> Singles:
                rows = _rows(gradient)
                self.gradients[name] = np.vstack([_rows(grid).T @ rows, rows.sum(axis=0)])
                return (rows @ matrix.T).reshape(grid.shape)

            return (_rows(grid) @ matrix + bias).reshape(*grid.shape[:-1], -1), back

        return step

    def _convolution(self, name: str) -> Callable[[Singles], Step]:
        matrix, bias = self.weights[name][:-1], self.weights[name][-1]

        def flipped(kernel: Singles) -> Singles:
            return kernel.reshape(9, len(bias), -1)[::-1].transpose(0, 2, 1).reshape(matrix.shape)

        def step(grid: Singles) -> Step:
            def back(gradient: Singles) -> Singles:
                around = _neighbourhoods(gradient)
                self.gradients[name] = np.vstack([flipped(around.T @ _rows(grid)), _rows(gradient).sum(axis=0)])
                return (around @ flipped(matrix)).reshape(grid.shape)

            return (_neighbourhoods(grid) @ matrix + bias).reshape(grid.shape), back

        return step


def blend(outputs: Singles, axes: Singles) -> tuple[Singles, Singles]:
    """The normal, of any length, as a free vector plus shares of the world's axes; and those shares."""
    shares = np.exp(np.clip(outputs[..., 3:6], -30, 30))
    shares /= np.einsum("...i->...", shares)[..., None]
    return outputs[..., :3] + np.einsum("...i,...ij->...j", shares, axes), shares
