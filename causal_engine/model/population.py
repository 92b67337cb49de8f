"""The joint distribution of everything that can be undecided: the inputs, and the mechanisms' residuals."""

import math
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from statistics import NormalDist
from typing import Any

import numpy as np

from ..arrays import Floats
from .linked import MOST_ROWS, Linked, balanced_order, linked_groups

_RARE = 3.0  # the score beyond which no fixed draw lies


def normal_scores(shares: Floats) -> Floats:
    return np.array([NormalDist().inv_cdf(share) for share in shares])


@cache
def _stratum_shares(count: int) -> Floats:
    return (np.arange(count) + 0.5) / count


@dataclass(frozen=True)
class Marginal:
    """One quantity as a function of a standard normal score."""

    values: Floats  # ascending
    scores: Floats  # of each value
    steps: Floats | None = None  # for a discrete quantity: the scores at which it moves on to the next value

    @classmethod
    def of(cls, sample: Floats) -> "Marginal":
        """The distribution of a sample. With few distinct values, only those are drawn."""
        values, counts = np.unique(sample, return_counts=True)
        if len(values) > 256 or (len(values) > 20 and len(values) > len(sample) / 2 and (values % 1).any()):
            shares = np.r_[1e-4, _stratum_shares(256), 1 - 1e-4]
            return cls(np.asarray(np.quantile(sample, shares)), normal_scores(shares))
        reached = np.cumsum(counts) / len(sample)
        return cls(values, normal_scores(reached - counts / len(sample) / 2), normal_scores(reached[:-1]))

    @classmethod
    def uniform(cls, low: float, high: float, whole: bool = False) -> "Marginal":
        return cls.of(np.arange(low, high + 1.0) if whole else np.linspace(low, high, 1001))

    def reaching(self, least: float, most: float) -> "Marginal":
        """With thin tails out to wider bounds. Only facts that demand it lead there."""
        if self.steps is None:
            body = np.abs(self.scores) < _RARE
            return Marginal(np.r_[least, self.values[body], most], np.r_[-2 * _RARE, self.scores[body], 2 * _RARE])
        below, above = np.arange(least, self.values[0]), np.arange(self.values[-1], most) + 1
        lower, upper = (_RARE * (1 + np.arange(len(tail)) / max(len(tail), 1)) for tail in (below, above))
        values = np.r_[below, self.values, above]
        return Marginal(values, np.r_[-lower[::-1], self.scores, upper], np.r_[-lower[::-1], self.steps, upper])

    @cached_property
    def quartiles(self) -> list[float]:
        """The lower and the upper."""
        return self.at(normal_scores(np.array([0.25, 0.75]))).tolist()

    def at(self, scores: Floats) -> Floats:
        if self.steps is None:
            return np.interp(scores, self.scores, self.values)
        return self.values[np.searchsorted(self.steps, scores)]

    def score_of(self, values: Any) -> Floats:
        return np.interp(values, self.values, self.scores)


class Draws(dict[str, Floats]):
    """Values by quantity, each (draw, 1). A mean over them is known only as well as one over `rows` of a table."""

    rows: float = math.inf


@dataclass(frozen=True)
class Population:
    """Quantities are independent, except within each linked group."""

    marginals: dict[str, Marginal]
    groups: tuple[Linked, ...]
    draw_count: int
    rows: int | None = None  # of the table it was taken from

    @cached_property
    def scores(self) -> Floats:
        """Fixed draws for each quantity, then each group: stratified, uncorrelated, the second half a mirror image."""
        half, width = self.draw_count // 2, len(self.marginals) + len(self.groups)
        strata = normal_scores(_stratum_shares(self.draw_count))
        # The legacy generator's stream is frozen, so a stored study gives the same numbers under any NumPy.
        scores = np.random.RandomState(0).standard_normal((half, width))
        for _ in range(8):
            first = scores[:, : int(0.9 * half)]  # no more than that can be uncorrelated
            first[:] = np.linalg.solve(np.linalg.cholesky(first.T @ first), first.T).T
            scores = np.sign(scores) * strata[half:][np.abs(scores).argsort(axis=0).argsort(axis=0)]
        return np.concatenate([scores, -scores])

    def columns(self, names: Collection[str]) -> list[int]:
        """The columns of `scores` that some quantities are drawn by."""
        own = [k for k, name in enumerate(self.marginals) if name in names]
        return own + [len(self.marginals) + k for k, group in enumerate(self.groups) if set(group.names) & set(names)]

    def draws(self, given: Mapping[str, Any], wanted: Collection[str]) -> Draws:
        """Values of the wanted quantities, given those of some others: numbers, or arrays of (design, 1, 1)."""
        found = self._plain_draws
        for k, group in enumerate(self.groups):
            known = [name for name in group.names if name in given]
            if known and any(name in wanted for name in group.names):
                found, rows = Draws(found), found.rows
                facts = np.broadcast_arrays(*(given[name] for name in known))
                designs = zip(*(fact.ravel() for fact in facts), strict=True)
                tables = [group.like(dict(zip(known, design, strict=True))) for design in designs]
                picks = np.array([_picked(table, self.scores[:, len(self.marginals) + k]) for table in tables])
                picks = picks if facts[0].ndim else picks[0]
                found.update({name: picks[..., n : n + 1] for n, name in enumerate(group.names)})
                found.rows = min(rows, *map(len, tables))
        return found

    def sampler(self, given: Mapping[str, Any], wanted: Collection[str], blur: float) -> Callable[[Floats], Draws]:
        """Values as a function of any scores. `blur` fills the gaps between a group's rows, in standard deviations."""
        index = {name: column for column, name in enumerate(self.marginals)}
        groups = [(len(index) + k, g) for k, g in enumerate(self.groups) if any(name in wanted for name in g.names)]
        tables = [(column, group, group.like(given)) for column, group in groups]

        def at(scores: Floats) -> Draws:
            found = Draws({name: self.marginals[name].at(scores[:, index[name], None]) for name in wanted})
            for column, group, table in tables:
                for name, values in zip(group.names, _picked(table, scores[:, column]).T, strict=True):
                    marginal = self.marginals[name]
                    if blur and marginal.steps is None:
                        values = marginal.at(marginal.score_of(values) + blur * scores[:, index[name]])
                    found[name] = values[:, None]
            found.rows = min([self.rows or math.inf, *(len(table) for _, _, table in tables)])
            return found

        return at

    @cached_property
    def _plain_draws(self) -> Draws:
        return self.sampler({}, self.marginals, blur=0)(self.scores)


def _picked(table: Floats, scores: Floats) -> Floats:
    shares = np.interp(scores, *_normal_curve())
    return table[np.minimum((shares * len(table)).astype(int), len(table) - 1)]


@cache
def _normal_curve() -> tuple[Floats, Floats]:
    scores = np.linspace(-5, 5, 2001)
    return scores, np.array([NormalDist().cdf(score) for score in scores])


def population_of(
    samples: Mapping[str, Floats], inputs: set[str], extra: Mapping[str, Marginal], draw_count: int
) -> Population:
    """The population of a table's inputs and residuals, with further independent quantities."""
    marginals = {name: Marginal.of(sample) for name, sample in samples.items()}
    count = len(next(iter(samples.values())))
    rows = np.random.RandomState(0).permutation(count)[:MOST_ROWS]
    scores = {name: marginals[name].score_of(sample[rows]) for name, sample in samples.items()}
    groups = []
    for names in linked_groups(scores, inputs):
        order = rows[balanced_order(np.column_stack([scores[name] for name in names]))]
        table = np.column_stack([samples[name][order] for name in names])
        groups.append(Linked(names, table, tuple(marginals[name].steps is not None for name in names)))
    return Population(marginals | dict(extra), tuple(groups), draw_count, len(rows) if groups else count)
