"""Regressions that also say how much each row moved them, so that an estimate built on them has an honest interval."""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats

_MOST_STEPS = 60


class Regressed(NamedTuple):
    fitted: Floats  # (row, level) chances, or each row's mean
    scores: Floats  # (row, weight)
    covariance: Floats  # the inverse of the curvature: a row moves the weights by its score times this


def logistic(terms: Floats, chosen: Floats, spread: float) -> Regressed:
    """`chosen` is (row, level), with a one at each row's level. A row of zeros is predicted, but not fitted.

    spread: of a normal prior on each weight, which keeps them finite where the terms separate the levels.
    """
    used, width = chosen.sum(axis=1), terms.shape[1]
    weights = np.zeros((chosen.shape[1] - 1) * width)

    def log_chances(weights: Floats) -> Floats:
        odds = np.column_stack([np.zeros(len(terms)), terms @ weights.reshape(-1, width).T])
        return odds - np.logaddexp.reduce(odds, axis=1, keepdims=True)

    def merit(weights: Floats) -> float:
        return float((chosen * log_chances(weights)).sum() - weights @ weights / spread**2 / 2)

    for _ in range(_MOST_STEPS):
        chances = np.exp(log_chances(weights))
        others = list(enumerate(chances.T[1:]))
        blocks = [[(terms.T * (used * p * ((j == k) - q))) @ terms for k, q in others] for j, p in others]
        covariance = np.linalg.inv(np.block(blocks) + np.eye(len(weights)) / spread**2)
        scores = ((chosen - used[:, None] * chances)[:, 1:, None] * terms[:, None]).reshape(len(terms), -1)
        step, reached = covariance @ (scores.sum(axis=0) - weights / spread**2), merit(weights)
        while np.abs(step).max() > 1e-7 and merit(weights + step) < reached:
            step /= 2
        if np.abs(step).max() <= 1e-7:
            break
        weights = weights + step
    return Regressed(chances, scores, covariance)


def linear(terms: Floats, values: Floats, used: Floats) -> Regressed:
    """Least squares on the rows that are `used`."""
    covariance = np.linalg.pinv((terms.T * used) @ terms, hermitian=True)
    fitted = terms @ (covariance @ (terms.T @ (used * values)))
    return Regressed(fitted, terms * (used * (values - fitted))[:, None], covariance)
