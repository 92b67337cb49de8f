"""Taking out of any column all that some others explain, along curves and through their products."""

from collections.abc import Sequence

import numpy as np
from scipy.linalg import orth
from scipy.spatial.distance import cdist

from ..arrays import Floats

_KNOTS = np.array([0.02, 0.1, 0.23, 0.37, 0.5, 0.63, 0.77, 0.9, 0.98])
_MOST_CURVED = 20  # further columns enter as straight lines
_BUMPS = 80
_ROWS_PER_CELL = 4  # with so many repeats, each combination of values gets a mean of its own
_MOST_CELLS = 250
_PENALTIES = np.geomspace(1e-9, 1e2, 23)[:, None]


def standardised(columns: Floats) -> Floats:
    return (columns - columns.mean(axis=0)) / np.where(np.ptp(columns, axis=0) > 0, columns.std(axis=0), 1)


class Smoother:
    """A ridge regression that is factorised once, so that each further column costs two products of matrices.

    `blocks` hold the numbers of each variable. Straight lines, in them and in their logarithms, are never shrunk.
    """

    def __init__(self, blocks: Sequence[Floats], rows: int) -> None:
        given = np.hstack([np.empty((rows, 0)), *blocks])
        self._curved, self._strengths = np.empty((rows, 0)), np.empty(0)
        cells = np.unique(given, axis=0, return_inverse=True)[1].ravel() if blocks else np.zeros(rows, int)
        if cells.max() < min(rows / _ROWS_PER_CELL, _MOST_CELLS):
            self._straight = np.eye(cells.max() + 1)[cells] / np.sqrt(np.bincount(cells))
            return
        z, logs = standardised(given), standardised(np.log(given[:, given.min(axis=0) > 0]))
        self._straight = orth(np.column_stack([np.ones(rows), z, logs]), rcond=1e-7)
        curves = _curves(z[:, :_MOST_CURVED])
        curves -= self._straight @ (self._straight.T @ curves)
        strengths, directions = np.linalg.eigh(curves.T @ curves)
        kept = strengths > max(1e-10 * strengths[-1], 1e-9)
        self._curved, self._strengths = (
            curves @ (directions[:, kept] / np.sqrt(strengths[kept])),
            strengths[kept] / rows,
        )

    def residuals(self, columns: Floats) -> tuple[Floats, float]:
        """What is left of each column, and the largest share of the rows' freedom that a fit has used up."""
        rows = len(columns)
        left = columns - self._straight @ (self._straight.T @ columns)
        along = self._curved.T @ left
        kept = self._strengths / (self._strengths + _PENALTIES)
        used = (self._straight.shape[1] + kept.sum(axis=1)) / rows
        misfits = np.maximum((left**2).sum(axis=0) - (kept * (2 - kept)) @ along**2, 0)
        # Generalised cross-validation, kept from the fits that pass through every row.
        scores = misfits / np.maximum(1 - used[:, None], 1e-9) ** 2
        best = np.where(used[:, None] <= max(0.5, used[-1]), scores, np.inf).argmin(axis=0)
        return left - self._curved @ (kept[best].T * along), float(used[best].max())


def _curves(z: Floats) -> Floats:
    first, second = np.triu_indices(z.shape[1])
    bends = np.abs(z[:, None] - np.quantile(z, _KNOTS, axis=0)).reshape(len(z), -1)
    bumps = np.exp(-cdist(z, z[:_BUMPS], "sqeuclidean") / z.shape[1])
    return np.hstack([z[:, first] * z[:, second], bends, 2 * bumps])
