"""Fitting the weights of a judge of `primitiva.detectors.hinges`."""

import json
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from primitiva.detectors.hinges import log_odds

from .frames import Array
from .tables import print_head, print_row


class Judge(NamedTuple):
    terms: tuple[str, ...]
    hinges: int  # that raise the odds; as many lower them
    ridge: float
    raising: Collection[str]  # terms that may only raise the odds
    lowering: Collection[str]
    at_most: Mapping[str, float] = {}  # of the linear weights of further lowering terms

    @property
    def signs(self) -> Array:
        return np.repeat([1, 1, -1], [1, self.hinges, self.hinges])

    def first_weights(self) -> Array:
        return np.random.default_rng(0).normal(0, 0.3, (len(self.terms), len(self.signs)))

    def improved(self, weights: Array, terms: Array, rightness: Array, shares: Array, steps: int) -> Array:
        """By logistic regression, in which each case has its share of the loss."""
        signs = self.signs
        limits = [self._limits(term, sign, column == 0) for term in self.terms for column, sign in enumerate(signs)]
        ridges = np.where(np.array(self.terms) == "bias", self.ridge / 100, self.ridge)[:, None]

        def loss(flat: Array) -> tuple[float, Array]:
            tried = flat.reshape(weights.shape)
            odds = log_odds(sums := terms @ tried)
            slopes = np.column_stack([np.ones(len(sums)), expit(sums[:, 1:])]) * signs
            gradient = terms.T @ (slopes * (shares * (expit(odds) - rightness))[:, None])
            total = (np.logaddexp(0, odds) - rightness * odds) @ shares + np.sum(ridges * tried**2)
            return total, (gradient + 2 * ridges * tried).ravel()

        found = minimize(loss, weights.ravel(), (), "L-BFGS-B", True, bounds=limits, options={"maxiter": steps})
        return found.x.reshape(weights.shape)

    def write(self, weights: Array, path: Path) -> None:
        rows = zip(self.terms, (weights.round(2) + 0.0).tolist(), strict=True)
        lines = ",\n".join(f'  "{term}": {json.dumps(row)}' for term, row in rows)
        path.write_text(f"{{\n{lines}\n}}\n", encoding="utf-8")

    def _limits(self, term: str, sign: int, is_linear: bool) -> tuple[float | None, float | None]:
        if is_linear and term in self.at_most:
            return None, self.at_most[term]
        way = sign * ((term in self.raising) - (term in self.lowering or term in self.at_most))
        return 0.0 if way > 0 else None, 0.0 if way < 0 else None


def print_calibration(terms: Array, rightness: Array, weights: Array) -> None:
    fifths = np.minimum(expit(log_odds(terms @ weights)) * 5, 4).astype(int)
    print_head("Confidence from", "Cases", "Right")
    for fifth in np.unique(fifths):
        print_row(f"{fifth / 5:.1f}", int((fifths == fifth).sum()), float(rightness[fifths == fifth].mean()))
