"""How much curvature, interaction and noise the data holds: a Gaussian process's settings, by marginal likelihood."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack
from scipy.optimize import minimize

from ..arrays import Floats, Integers

LINEAR_VARIANCE = 2.0  # fixed and broad: a weak cause must keep its uncertainty, not be pruned to a confident zero
LEAST_NOISE = 1e-8
_KINSHIP = 1.5  # how far one input's setting strays from the others', in natural logarithms
#: From the logarithms of the settings to the log marginal likelihood and its gradient, where they can be computed.
Likelihood = Callable[[Floats], tuple[float, Floats] | None]


@dataclass(frozen=True)
class Prior:
    """For standardised inputs and output. A product of inputs i and j has variance `curvature[i] * curvature[j]`."""

    curvature: Floats
    sharpness: Floats
    bump_variance: float
    noise: float
    evidence: float  # log marginal likelihood
    slope: Floats | None = None  # each slope's variance, where the data is to shrink those of weak causes


def bump_kernel(a: Floats, b: Floats, sharpness: Floats) -> Floats:
    exponent = (a * sharpness) @ b.T
    exponent -= 0.5 * (a**2 @ sharpness)[:, None]
    exponent -= 0.5 * b**2 @ sharpness
    return np.exp(np.maximum(exponent, -100, out=exponent), out=exponent)  # subnormal numbers are very slow


def marginal_likelihood(covariance: Floats, noise: float, y: Floats) -> tuple[float, Floats, Floats] | None:
    """Its logarithm, minus its derivative by `y`, and twice that by the covariance, which is overwritten."""
    covariance.flat[:: len(y) + 1] += noise
    factor, failed = lapack.dpotrf(covariance.T, lower=True, overwrite_a=True)
    if failed:
        return None
    solved = lapack.dpotrs(factor, y, lower=True)[0]
    evidence = -0.5 * y @ solved - np.log(factor.diagonal()).sum()
    half = lapack.dpotri(factor, lower=True, overwrite_c=True)[0]
    half.flat[:: len(y) + 1] *= 0.5
    pull = np.outer(solved, solved)
    pull -= half
    pull -= half.T
    return float(evidence), solved, pull


def quadratic_terms(curvature: Floats, curved: Integers) -> tuple[Integers, Integers, Floats]:
    """Index pairs of the constant, the linear terms and the products of `curved` inputs, and each one's variance."""
    width = len(curvature)
    first, second = (curved[index] for index in np.triu_indices(len(curved)))
    variances = curvature[first] * curvature[second] * np.where(first == second, 1, 2)
    return (
        np.r_[np.zeros(width + 1, dtype=int), first + 1],
        np.r_[np.arange(width + 1), second + 1],
        np.r_[np.full(width + 1, LINEAR_VARIANCE), variances],
    )


def likelihood_by_rows(z: Floats, y: Floats, bumps: bool) -> Likelihood:
    width = z.shape[1]
    linear = LINEAR_VARIANCE * (1 + z @ z.T)

    def likelihood(logs: Floats) -> tuple[float, Floats] | None:
        curvature, sharpness, (height, noise) = np.split(np.exp(logs), [width, 2 * width])
        inner = (z * curvature) @ z.T
        local = height * bump_kernel(z, z, sharpness) if bumps else np.zeros(1)
        covariance = linear + inner * inner + local
        if (found := marginal_likelihood(covariance, noise, y)) is None:
            return None
        evidence, _, pull = found

        gradient = np.zeros_like(logs)
        gradient[-1] = 0.5 * noise * np.trace(pull)
        gradient[:width] = curvature * (z * ((pull * inner) @ z)).sum(axis=0)
        if bumps:
            pull *= local
            gradient[width:-2] = 0.5 * sharpness * ((z * (pull @ z)).sum(axis=0) - pull.sum(axis=0) @ z**2)
            gradient[-2] = 0.5 * pull.sum()
        return evidence, gradient

    return likelihood


def likelihood_by_terms(z: Floats, y: Floats) -> Likelihood:
    """The same for a plain quadratic, with a matrix as large as its terms are many, rather than the rows."""
    rows, width = z.shape
    first, second, unit_variances = quadratic_terms(np.ones(width), np.arange(width))
    padded = np.insert(z, 0, 1, axis=1)
    features = padded[:, first] * padded[:, second] * np.sqrt(unit_variances)
    gram, moment, spare = features.T @ features, y @ features, rows - len(first)
    # How often each input's curvature is a factor of each term's variance.
    powers = (np.eye(width + 1)[first] + np.eye(width + 1)[second])[:, 1:] * (first > 0)[:, None]

    def likelihood(logs: Floats) -> tuple[float, Floats] | None:
        sizes, noise = np.exp(0.5 * powers @ logs[:width]), np.exp(logs[-1])
        factor, failed = lapack.dpotrf(gram * np.outer(sizes, sizes) + noise * np.eye(len(sizes)), lower=True)
        if failed:
            return None
        weights = lapack.dpotrs(factor, sizes * moment, lower=True)[0]
        doubts = noise * np.square(lapack.dtrtri(factor, lower=True)[0]).sum(axis=0)
        misfit = np.square(y - features @ (sizes * weights)).sum() / noise
        gradient = np.zeros_like(logs)
        gradient[:width] = 0.5 * (weights**2 + doubts - 1) @ powers
        gradient[-1] = 0.5 * (misfit - spare - doubts.sum())
        return -0.5 * (misfit + weights @ weights + spare * logs[-1]) - np.log(factor.diagonal()).sum(), gradient

    return likelihood


def best_prior(z: Floats, y: Floats, *, bumps: bool, iterations: int, start: Prior | None = None) -> Prior:
    width = z.shape[1]
    few_terms = not bumps and (width + 1) * (width + 2) / 2 < len(y)
    likelihood = likelihood_by_terms(z, y) if few_terms else likelihood_by_rows(z, y, bumps)

    def loss(logs: Floats) -> tuple[float, Floats]:
        if (found := likelihood(logs)) is None:
            return 1e12, np.zeros_like(logs)
        evidence, gradient = found
        settings = logs[:-2].reshape(2, width)
        stray = (settings - settings.mean(axis=1, keepdims=True)).ravel() / _KINSHIP
        gradient[:-2] -= stray / _KINSHIP
        return float(0.5 * stray @ stray - evidence), -gradient

    curvature = np.full(width, 0.1 / width) if start is None else start.curvature
    noise = 0.05 if start is None else start.noise
    first = np.log(np.r_[curvature, np.full(width, 1 / width), max(noise, 1e-4), noise / 2 + LEAST_NOISE])
    bounds = [(1e-6, 10)] * width + [(1e-4, 100)] * width
    bounds += [(1e-10, 100), (LEAST_NOISE, 2)]
    found = minimize(
        loss, first, jac=True, method="L-BFGS-B", bounds=np.log(bounds), options={"maxiter": iterations, "ftol": 1e-5}
    )
    curvature, sharpness, (height, noise) = np.split(np.exp(found.x), [width, 2 * width])
    return Prior(curvature, sharpness, float(height) * bumps, float(noise), -float(found.fun))
