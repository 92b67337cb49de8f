"""Fitting a `Surface`: its settings on a sample of the rows, and its weights on all of them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import block_diag, solve_triangular

from ..arrays import Floats, Integers
from .priors import LEAST_NOISE, LINEAR_VARIANCE, Prior, best_prior, bump_kernel, quadratic_terms
from .surface import CHUNK, Surface

_MOST_CURVED_INPUTS = 30  # the others enter linearly, so that features stay few
_EVIDENCE_FOR_BUMPS = 6.0
_FAINT = 0.5  # of the noise's variance: a quadratic absorbs most of such bumps, and the rest goes unnoticed
_WARY_SHARPNESS = 2.0  # over all inputs
_DETERMINISTIC = 0.03**2  # so little scatter comes from a simulation: it is the surface that misses, not noise


@dataclass(frozen=True)
class Effort:
    """How many rows choose the settings, and how many bumps the live path can afford."""

    rows: int = 500
    bumps: int = 160


def sample(count: int, most: int) -> Integers:
    return np.random.default_rng(0).permutation(count)[:most]


def evidence(inputs: Floats, output: Floats) -> float:
    """How well a quadratic explains the output, as a log density: for choosing between scales."""
    z = (inputs - inputs.mean(axis=0)) / np.maximum(inputs.std(axis=0), 1e-300)
    spread = output.std() or 1.0
    prior = best_prior(z, (output - output.mean()) / spread, bumps=False, iterations=25)
    return prior.evidence - len(output) * float(np.log(spread))


def wary(prior: Prior, rows: int) -> Prior:
    """With bumps, however little the rows demand them: a bend too faint to prove can still be most of an effect."""
    variance = max(prior.bump_variance, _FAINT * prior.noise)
    sharpness = np.maximum(prior.sharpness, _WARY_SHARPNESS / len(prior.sharpness))
    # This noise only sets how fine the bumps go, and many rows see through it.
    return replace(prior, bump_variance=variance, sharpness=sharpness, noise=prior.noise / rows)


class Regression:
    """One output on some inputs. Without a `prior`, the likeliest is found."""

    def __init__(self, inputs: Floats, output: Floats, effort: Effort, prior: Prior | None = None) -> None:
        self._level, self._spread = float(output.mean()), float(output.std()) or 1.0
        self._y = (output - self._level) / self._spread
        shift, scale = (
            np.r_[0, inputs.mean(axis=0)],
            np.r_[1, 1 / np.where(np.ptp(inputs, axis=0) > 0, inputs.std(axis=0), 1)],
        )
        self.z = (np.column_stack([np.ones(len(inputs)), inputs]) - shift) * scale

        chosen = sample(len(output), effort.rows)
        self.prior = prior = prior or _prior(self.z[chosen, 1:], self._y[chosen], effort.bumps > 0)
        curved = np.sort(np.argsort(-prior.curvature)[:_MOST_CURVED_INPUTS])
        rows, columns, variances = quadratic_terms(prior.curvature, curved)
        pivots, factor, missed = _centres(self.z[:, 1:], prior, effort.bumps)
        sharpness = np.r_[0, prior.sharpness]
        # In these coordinates the weights are independent standard normals beforehand.
        whitening = solve_triangular(factor, np.eye(len(pivots)), lower=True).T if len(pivots) else np.zeros((0, 0))
        self._basis = block_diag(np.diag(np.sqrt(variances)), np.sqrt(prior.bump_variance) * whitening)
        self._missed = missed * prior.bump_variance
        # What the bumps miss is finer than they are.
        empty = np.zeros(0)
        self._blank = Surface(shift, scale, rows, columns, self.z[pivots], sharpness, empty, empty, 0, 0, 4 * sharpness)

    def fit(self, rows: Integers | None = None) -> Surface:
        """The posterior from some rows, or all. It sets `evidence`, their log marginal likelihood less a constant."""
        rows = np.arange(len(self._y)) if rows is None else rows
        gram, moment = np.zeros((len(self._basis),) * 2), np.zeros(len(self._basis))
        for part, features in self._chunks(rows):
            whitened = features @ self._basis
            gram += whitened.T @ whitened
            moment += whitened.T @ self._y[part]
        strengths, directions = np.linalg.eigh(gram)
        strengths, moment = np.maximum(strengths, 0), directions.T @ moment

        noises = np.geomspace(LEAST_NOISE, 2, 400)[:, None]
        unexplained = np.maximum(self._y[rows] @ self._y[rows] - (moment**2 / (strengths + noises)).sum(axis=1), 0)
        cost = unexplained / noises[:, 0] + np.log1p(strengths / noises).sum(axis=1) + len(rows) * np.log(noises[:, 0])
        noise, self.evidence = float(noises[cost.argmin(), 0]), -0.5 * float(cost.min())

        to_features = self._spread * self._basis @ directions
        weights = to_features @ (moment / (strengths + noise))
        weight_error = to_features * np.sqrt(noise / (strengths + noise))
        if self.prior.slope is not None:
            weights = _with_slopes_shrunk(weights, weight_error, self.prior.slope, self._spread)
        weights[0] += self._level
        misfit = noise if noise < _DETERMINISTIC else min(self._missed, noise)
        return replace(
            self._blank,
            weights=weights,
            weight_error=weight_error,
            noise=(noise - misfit) * self._spread**2,
            misfit=misfit * self._spread**2,
        )

    def _chunks(self, rows: Integers) -> Iterator[tuple[Integers, Floats]]:
        for start in range(0, len(rows), CHUNK):
            part = rows[start : start + CHUNK]
            yield part, self._blank.features(self.z[part])


def _with_slopes_shrunk(weights: Floats, weight_error: Floats, variances: Floats, spread: float) -> Floats:
    """The weights under a narrower prior for the slopes. Their error stays that of the broad one."""
    slopes = slice(1, len(variances) + 1)
    added = spread**2 / np.maximum(1 / variances - 1 / LINEAR_VARIANCE, 1e-6)
    covariance = weight_error @ weight_error[slopes].T
    return weights - covariance @ np.linalg.solve(covariance[slopes] + np.diag(added), weights[slopes])


def _prior(z: Floats, y: Floats, bumps: bool) -> Prior:
    if not z.shape[1]:
        return Prior(np.zeros(0), np.zeros(0), 0.0, 1.0, 0.0)
    smooth = best_prior(z, y, bumps=False, iterations=50 if bumps else 25)
    if not bumps:
        return smooth
    bumpy = best_prior(z, y, bumps=True, iterations=60, start=smooth)
    worthwhile = bumpy.evidence > smooth.evidence + _EVIDENCE_FOR_BUMPS and bumpy.noise < 0.9 * smooth.noise
    return bumpy if worthwhile else smooth


def _centres(z: Floats, prior: Prior, most: int) -> tuple[Integers, Floats, float]:
    """Rows to put bumps on, each where the earlier ones explain least; their Cholesky factor; the share left over."""
    if not prior.bump_variance:
        return np.zeros(0, dtype=int), np.zeros((0, 0)), 0.0
    candidates = sample(len(z), 4000)
    z = z[candidates]
    left, factor = np.ones(len(z)), np.zeros((len(z), most))
    pivots: list[int] = []
    enough = max(1e-8, 0.2 * prior.noise / prior.bump_variance)  # finer detail would drown in the noise
    while len(pivots) < most and left.max() > (enough if pivots else 0):
        pivot = int(left.argmax())
        column = bump_kernel(z, z[[pivot]], prior.sharpness)[:, 0] - factor @ factor[pivot]
        factor[:, len(pivots)] = column / np.sqrt(left[pivot])
        left -= factor[:, len(pivots)] ** 2
        pivots.append(pivot)
    return candidates[pivots], factor[pivots, : len(pivots)], float(np.maximum(left, 0).mean())
