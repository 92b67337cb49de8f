"""A fitted response surface: a quadratic with Gaussian bumps, and what is known of its error."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np

from ..arrays import Floats, Integers
from . import ops
from .slopes import Slopes, summed
from .tape import Op, Slot, Tape

NORMAL_90 = 1.6448536269514722  # standard deviations to either side that hold 90%
CHUNK = 4096  # rows whose features are in memory at once


@dataclass(frozen=True)
class Surface:
    """A function of standardised inputs `z`, whose first component is the constant one.

    Its features are the products `z[rows] * z[columns]`, then a bump around each centre. It is linear in them,
    so the error of any weighted sum of its values has a closed form.
    """

    shift: Floats
    scale: Floats
    rows: Integers
    columns: Integers
    centres: Floats  # (bumps, inputs)
    sharpness: Floats  # of the bumps along each input: one over the length scale squared
    weights: Floats
    weight_error: Floats  # times its own transpose, the weights' covariance
    noise: float  # variance that belongs to a design, and stays with it through a change
    misfit: float  # variance of the smooth structure that the features miss
    misfit_sharpness: Floats

    def standardised(self, inputs: Floats) -> Floats:
        return (inputs - self.shift) * self.scale

    def features(self, z: Floats) -> Floats:
        return np.hstack([z[:, self.rows] * z[:, self.columns], np.exp(self._exponents(z))])

    def values(self, inputs: Floats) -> Floats:
        """At each row of some inputs, which lack the constant."""
        return np.concatenate([features @ self.weights for features in self._features_by_chunk(inputs)])

    def doubts(self, inputs: Floats) -> Floats:
        """The variance that the weights leave in those values."""
        return np.concatenate(
            [((part @ self.weight_error) ** 2).sum(axis=1) for part in self._features_by_chunk(inputs)]
        )

    def _features_by_chunk(self, inputs: Floats) -> Iterator[Floats]:
        for start in range(0, len(inputs), CHUNK):
            yield self.features(self.standardised(np.insert(inputs[start : start + CHUNK], 0, 1, axis=1)))

    def record(self, tape: Tape, inputs: list[Slot]) -> tuple[Slot, Slot, Slot]:
        """Slots of the value, and of the standardised inputs and bumps that `variance` needs."""
        standardise, trend, exponents, weigh = self._ops
        if not len(self.centres):  # no effect flows through an input that only the error follows
            used = {*self.rows.tolist(), *self.columns.tolist()}
            inputs = [slot if k in used else tape.call(None, slot) for k, slot in enumerate(inputs, start=1)]
        z = tape.apply(standardise, tape.apply(ops.STACK, tape.constant(1), *inputs))
        value = tape.apply(trend, z)
        if not len(self.centres):
            return value, z, z
        bumps = tape.apply(ops.EXP, tape.apply(exponents, z))
        return tape.apply(ops.ADD, value, tape.apply(weigh, bumps)), z, bumps

    def variance(self, weight: Floats, z: Floats, bumps: Floats, one_design: bool) -> Floats:
        """For each of several weighted sums of values at a few points, the variance of its mean over draws.

        `weight` is (sum, point, draw), and `z` and `bumps` have one more axis.
        """
        sums, points, draws = weight.shape
        flat, flat_z = weight.reshape(sums, 1, -1), z.reshape(sums, points * draws, -1)
        moments = ((flat_z.mT * flat) @ flat_z).reshape(sums, -1).take(self._flat_products, axis=1)
        if len(self.centres):
            moments = np.concatenate([moments, (flat @ bumps.reshape(sums, points * draws, -1))[:, 0]], axis=1)
        error = moments @ self.weight_error
        variance = np.vecdot(error, error) / draws**2
        if self.misfit:
            shared = np.vecdot(flat, flat)[:, 0]
            for first, second in combinations(range(points), 2):
                apart = z[:, first] - z[:, second]
                alike = np.exp((apart * apart) @ self._misfit_decay)
                shared += 2 * np.vecdot(weight[:, first] * weight[:, second], alike)
            if draws > 1:  # misfit averages out over designs that lie further apart than its length scale
                even = np.full(points * draws, 1 / (points * draws))
                spread = even @ (flat_z * flat_z) - (even @ flat_z) ** 2
                shared /= np.sqrt(np.prod(1 + 2 * spread * self.misfit_sharpness, axis=1))
            variance += self.misfit / draws * np.maximum(shared, 0.0)
        if one_design and self.noise:
            variance += self.noise * (flat.sum(axis=(1, 2)) / draws) ** 2
        return variance

    @cached_property
    def _flat_products(self) -> Integers:
        return self.rows * len(self.shift) + self.columns

    @cached_property
    def _misfit_decay(self) -> Floats:
        return -0.5 * self.misfit_sharpness

    @cached_property
    def _exponent_terms(self) -> tuple[Floats, Floats]:
        linear = (self.centres * self.sharpness).T.copy()
        linear[0] = -0.5 * self.centres**2 @ self.sharpness  # rides on the constant input
        return linear, -0.5 * self.sharpness[:, None]

    def _exponents(self, z: Floats) -> Floats:
        linear, square = self._exponent_terms
        return z @ linear + (z * z) @ square

    @cached_property
    def _ops(self) -> tuple[Op, Op, Op, Op]:
        quadratic = np.zeros((len(self.shift),) * 2)
        quadratic[self.rows, self.columns] = self.weights[: len(self.rows)]
        gradient = quadratic + quadratic.T
        heights = self.weights[len(self.rows) :]
        heights_column, toward_centres = heights[:, None], self._exponent_terms[0].T.copy()

        def trend_chord(z: Any) -> Any:
            return z @ gradient

        def exponent_chord(adjoint: Any, z: Any) -> Any:
            return adjoint @ toward_centres - summed(adjoint) * z * self.sharpness

        def pull_trend(slopes: Slopes, adjoint: Slot, result: Slot, arguments: ops.Arguments, k: int) -> Slot:
            return slopes.times(adjoint, slopes.tape.call(trend_chord, slopes.middle(arguments[0])))

        def pull_exponents(slopes: Slopes, adjoint: Slot, result: Slot, arguments: ops.Arguments, k: int) -> Slot:
            return slopes.tape.call(exponent_chord, adjoint, slopes.middle(arguments[0]))

        def scaling_by(factors: Floats) -> Any:
            return lambda slopes, adjoint, *_: slopes.times(adjoint, slopes.tape.constant(factors))

        return (
            Op(self.standardised, scaling_by(self.scale)),
            Op(lambda z: summed((z @ quadratic) * z), pull_trend, wide=False),
            Op(self._exponents, pull_exponents),
            Op(lambda bumps: bumps @ heights_column, scaling_by(heights), wide=False),
        )
