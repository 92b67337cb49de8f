"""The augmented model: a Bayesian logistic regression that starts from a published curve.

Three sources meet in one posterior. The curve is the prior. The experiment's events are the data. A target counts as
further events, which say only how often the lights are on at each illuminance, whatever the context.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, product
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Floats, Integers
from ..variables import Variable
from .curves import Curve, chance_of, decades

# Standard deviations of the prior, in log-odds: of the curve's level, its slope for each decade, and a context's part.
_LEVEL, _SLOPE, _CONTEXT = 1.5, 2.0, 1.5
_INTERPLAY = (0.0, 0.5, 1.5)  # the same for a product of two, among which the events choose
_TRUSTS = (0.0, 1 / 16, 1 / 4, 1.0)  # what a target may count for, as a share of the experiment's events
_NEARBY = 0.2  # decades of illuminance, over which events lend their mix of contexts to a point of the target
_MOST_STEPS = 100


@dataclass(frozen=True)
class Contexts:
    """Every combination of the factors' levels is a cell. The last factor runs fastest."""

    factors: tuple[Variable, ...]
    shares: tuple[Floats, ...]  # of the events, at each level

    @property
    def sizes(self) -> list[int]:
        return [len(factor.levels) for factor in self.factors]

    def cells(self, columns: Mapping[str, Any]) -> Integers:
        return np.ravel_multi_index([np.asarray(columns[f.name], int) for f in self.factors], self.sizes)

    @cached_property
    def lines(self) -> Floats:
        """(cell, 2, weight): the terms of a cell's log-odds at the curve's middle, and of their slope."""
        levels = np.array(list(product(*map(range, self.sizes))))
        plain = [np.eye(len(shares))[levels[:, k]] - shares for k, shares in enumerate(self.shares)]
        pairs = [(a[:, :, None] * b[:, None]).reshape(len(levels), -1) for a, b in combinations(plain, 2)]
        one, every = np.ones((len(levels), 1)), np.hstack(plain)
        level = np.hstack([one, 0 * one, every, 0 * every, *pairs])
        slope = np.hstack([0 * one, one, 0 * every, every, *(0 * pair for pair in pairs)])
        return np.stack([level, slope], axis=1)

    def spreads(self, interplay: float) -> Floats:
        first = [_LEVEL, _SLOPE, *[_CONTEXT] * sum(self.sizes)]
        return np.r_[first, np.full(self.lines.shape[-1] - len(first), interplay)]


class Events(NamedTuple):
    lux: Floats
    cells: Integers
    lit: Floats

    def taken(self, rows: Any) -> "Events":
        return Events(self.lux[rows], self.cells[rows], self.lit[rows])

    def mix_at(self, lux: Floats, cells: int) -> Floats:
        """(point, cell): the contexts in which the experiment had about this much light."""
        apart = ((decades(lux)[:, None] - decades(self.lux)) / _NEARBY) ** 2
        near = np.exp((apart.min(axis=1, keepdims=True) - apart) / 2)
        return np.array([np.bincount(self.cells, weights, cells) / weights.sum() for weights in near])


class Target(NamedTuple):
    lux: Floats
    shares: Floats
    notes: tuple[str, ...] = ()  # from reading its table


@dataclass(frozen=True)
class Switching:
    """In each cell, the log-odds are a straight line in the logarithm of the illuminance."""

    lines: Floats  # (cell, 2): at one lux, and for each decade
    errors: Floats  # (cell, 2, direction): independent errors of the lines, each of one standard deviation
    trust: float  # the number of events that the target counted for

    def chances(self, lux: Any, cells: Any) -> Floats:
        return chance_of(self.lines[cells, 0] + self.lines[cells, 1] * decades(lux))

    def mixed(self, lux: Floats, mix: Floats) -> Floats:
        """At each illuminance, over that point's mix of cells."""
        return (self.chances(lux[:, None], slice(None)) * mix).sum(axis=1)


class _Posterior(NamedTuple):
    weights: Floats  # in standard deviations of the prior, from the curve
    curvature: Floats
    evidence: float  # the logarithm of the data's probability, by Laplace's method


def augmented(
    curve: Curve, contexts: Contexts, events: Events, target: Target | None = None, trust: float | None = None
) -> Switching:
    """Without `trust`, the target counts for as much as makes the events likeliest, which may be nothing."""
    start = np.array([-curve.b * curve.m, curve.b])
    from_one_lux = np.array([[1, -curve.m], [0, 1]]) @ contexts.lines
    options = [(from_one_lux * spreads)[..., spreads > 0] for spreads in map(contexts.spreads, _INTERPLAY)]
    terms, fit = max(((terms, _fit(start, terms, events)) for terms in options), key=lambda pair: pair[1].evidence)
    counted = 0.0
    if target is not None:
        mix, best = events.mix_at(target.lux, len(terms)), fit.evidence if trust is None else -math.inf
        for count in [share * len(events.lit) for share in _TRUSTS[1:]] if trust is None else [trust]:
            both, alone = (_fit(start, terms, some, (target, mix, count)) for some in (events, events.taken(slice(0))))
            if both.evidence - alone.evidence > best:
                best, fit, counted = both.evidence - alone.evidence, both, count
    errors = terms @ np.linalg.inv(np.linalg.cholesky(fit.curvature)).T
    return Switching(start + terms @ fit.weights, errors, counted)


def _fit(start: Floats, terms: Floats, events: Events, aim: tuple[Target, Floats, float] | None = None) -> _Posterior:
    """By Fisher scoring. `aim` is the target, each of its points' mix of cells, and the events that it is worth."""
    target, mix, count = aim or (Target(np.empty(0), np.empty(0)), np.empty((0, len(terms))), 0.0)
    own, aimed = (np.column_stack([np.ones(len(lux)), decades(lux)]) for lux in (events.lux, target.lux))
    own_terms, aimed_terms = np.einsum("ik,ikw->iw", own, terms[events.cells]), np.einsum("ik,ckw->icw", aimed, terms)
    seen = np.r_[events.lit, target.shares]
    worth = np.r_[np.ones(len(own)), np.full(len(aimed), count / max(len(aimed), 1))]

    def at(weights: Floats) -> tuple[float, Floats, Floats]:
        single = chance_of(own @ start + own_terms @ weights)
        each = chance_of((aimed @ start)[:, None] + aimed_terms @ weights)
        chances = np.r_[single, (mix * each).sum(axis=1)].clip(1e-12, 1 - 1e-12)
        mixed_slopes = np.einsum("ic,icw->iw", mix * each * (1 - each), aimed_terms)
        slopes = np.vstack([own_terms * (single * (1 - single))[:, None], mixed_slopes])
        merit = worth @ (seen * np.log(chances) + (1 - seen) * np.log1p(-chances)) - weights @ weights / 2
        weighted = slopes.T * (worth / (chances * (1 - chances)))
        return float(merit), weighted @ (seen - chances) - weights, weighted @ slopes + np.eye(len(weights))

    weights = np.zeros(terms.shape[-1])
    merit, gradient, curvature = at(weights)
    for _ in range(_MOST_STEPS):
        step = np.linalg.solve(curvature, gradient)
        if step @ gradient < 1e-8:
            break
        while (reached := at(weights + step))[0] < merit and step @ gradient > 1e-10:
            step /= 2
        weights, (merit, gradient, curvature) = weights + step, reached
    return _Posterior(weights, curvature, merit - float(np.linalg.slogdet(curvature)[1]) / 2)
