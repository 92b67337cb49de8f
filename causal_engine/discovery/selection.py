"""Which columns a column depends on: a sparse regression on curves and products, scored by BIC."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Floats
from ..variables import Variable
from .terms import Columns, Terms, independent_rows, standardised

_EXACT = 1e-9  # a share of the variance that counts as none
_ALIASED = 1e-7  # a term with less than this of its own adds nothing
_MAX_TERMS = 90


class Scale(NamedTuple):
    logs: bool  # whether the causes are in logarithms
    power: float  # of the target, and 0 for its logarithm


PLAIN = Scale(False, 1)


class Fit(NamedTuple):
    score: float  # lower is better, and scales of one column compare
    parents: tuple[str, ...]
    unexplained: float  # share of the variance
    terms: list[int]
    target: "Target"


@dataclass
class _Problem:
    allowed: Any  # for each column
    costs: Floats  # of having each column as a parent, beyond the cost of its terms
    products: bool


class Target:
    """One column on one scale."""

    def __init__(self, terms: Terms, name: str, scale: Scale, rows: float) -> None:
        self.terms, self.scale, self.rows, power = terms, scale, rows, scale.power
        raw = terms.columns[name]
        if power != 1 and raw.min() == 0:  # loads can be nil
            raw = raw + 0.01 * raw.mean()
        scaled = np.log(raw) if power == 0 else raw**power / power
        self.spread = float(scaled.std())
        self.values = standardised(scaled) / np.sqrt(terms.rows)
        self._inner = terms.inner(self.values)
        stretch = 0.0 if power == 1 else (1 - power) * np.log(raw).mean()
        self._offset = 2 * rows * (np.log(self.spread or 1) + stretch)
        self._term_costs = np.log(rows) + np.log(len(terms.first)) * (
            terms.first != terms.second
        )  # many could fit by chance

    def quick(self, causes: Collection[str], cost: float = 0.0, products: bool = False) -> Fit:
        return self._grown([], _Problem(self.terms.mask(causes), np.full(len(self.terms.names), cost), products))

    def thorough(self, costs: Mapping[str, float]) -> Fit:
        """Start from all that helps, then try to do without each parent in turn. `costs` names the candidates."""
        names = self.terms.names
        allowed, prices = self.terms.mask(costs), np.array([costs.get(name, 0.0) for name in names])
        generous = self._grown([], _Problem(allowed, 0 * prices, True))
        best = self._grown(generous.terms, _Problem(allowed, prices, True))
        for _ in range(3):
            before = best.score
            for name in sorted(best.parents, key=lambda name: -costs[name]):
                if name in best.parents:
                    column = names.index(name)
                    kept = [t for t in best.terms if column not in (self.terms.first[t], self.terms.second[t])]
                    others = _Problem(allowed & (np.arange(len(names)) != column), prices, True)
                    best = min(best, self._grown(kept, others), key=lambda fit: fit.score)
            if best.score > before - 1e-6:
                break
        return best

    def _grown(self, start: list[int], problem: _Problem) -> Fit:
        terms, rows = self.terms, self.rows
        usable = problem.allowed[terms.first] & problem.allowed[terms.second]
        pool = np.flatnonzero(usable if problem.products else usable & (terms.first == terms.second))
        first, second, term_costs = terms.first[pool], terms.second[pool], self._term_costs[pool]
        chosen, most = list(start), min(_MAX_TERMS, int(rows / 2))
        # Rows of a Cholesky factor, so that a step costs one pass over the pool.
        factor, inner, own, left = np.empty((most, len(pool))), self._inner[pool], np.ones(len(pool)), 1.0
        unpaid = problem.costs.copy()
        if chosen:
            overlaps = np.array([terms.overlap(term) for term in chosen])
            whitening = np.linalg.inv(np.linalg.cholesky(overlaps[:, chosen] + 1e-12 * np.eye(len(chosen))))
            known = factor[: len(chosen)] = whitening @ overlaps[:, pool]
            shares = whitening @ self._inner[chosen]
            inner, own, left = inner - shares @ known, own - (known**2).sum(axis=0), float(1 - shares @ shares)
            unpaid[terms.first[chosen]] = unpaid[terms.second[chosen]] = 0
        while len(pool) and len(chosen) < most and left > _EXACT:
            count = len(chosen)
            after = np.maximum(left - inner**2 / np.where(own > _ALIASED, own, np.inf), _EXACT)
            gains = (rows - count - 2) * np.log(left / after) - term_costs - np.maximum(unpaid[first], unpaid[second])
            k = int(gains.argmax())
            if gains[k] <= 0:
                break
            size = np.sqrt(own[k])
            row = factor[count] = (terms.overlap(int(pool[k]))[pool] - factor[:count, k] @ factor[:count]) / size
            inner, own, left = inner - inner[k] / size * row, own - row**2, after[k]
            unpaid[first[k]] = unpaid[second[k]] = 0
            chosen.append(int(pool[k]))
        return self._pruned(chosen, problem.costs)

    def _pruned(self, chosen: list[int], costs: Floats) -> Fit:
        terms, rows, left = self.terms, self.rows, 1.0
        if chosen:
            overlaps = np.array([terms.overlap(term) for term in chosen])[:, chosen]
            inverse = np.linalg.inv(overlaps + 1e-12 * np.eye(len(chosen)))
        while chosen:
            weights = inverse @ self._inner[chosen]
            left = max(float(1 - weights @ self._inner[chosen]), _EXACT)
            first, second = terms.first[chosen], terms.second[chosen]
            uses = np.bincount(np.concatenate([first, second[first != second]]), minlength=len(costs))
            saved = self._term_costs[chosen] + np.maximum(*((costs * (uses == 1))[side] for side in (first, second)))
            losses = (rows - len(chosen) - 1) * np.log1p(weights**2 / np.abs(inverse.diagonal()) / left) - saved
            k = int(losses.argmin())
            if losses[k] > 0:
                break
            rest = np.arange(len(chosen)) != k
            inverse = (inverse - np.outer(inverse[k], inverse[k]) / inverse[k, k])[rest][:, rest]
            chosen, left = chosen[:k] + chosen[k + 1 :], 1.0
        used = np.union1d(terms.first[chosen], terms.second[chosen])
        price = (self._term_costs[chosen].sum() + costs[used].sum()) * rows / (rows - len(chosen) / 2)
        score = self._offset + rows * np.log(left) + price
        return Fit(float(score), tuple(terms.names[k] for k in used), float(left), chosen, self)


class Regressions:
    """A table's columns as targets, each in logarithms, in square roots and as it stands."""

    def __init__(
        self, columns: Columns, variables: Mapping[str, Variable], scales: Mapping[str, Scale] | None = None
    ) -> None:
        """`scales` spares the choice of a scale for those columns."""
        self.columns, self.variables, self._scales = columns, variables, scales or {}
        self.rows = independent_rows(columns)
        self.terms = cache(lambda logs: Terms(columns, variables, logs))
        self.target = cache(lambda name, scale: Target(self.terms(scale.logs), name, scale, self.rows))

    def scales(self, name: str) -> list[Scale]:
        """From the plainest to the most logarithmic."""
        values = self.columns[name]
        is_amount = values.min() > 0 or (values.min() == 0 and len(np.unique(values)) > len(values) / 2)
        return [PLAIN, *(Scale(True, power) for power in ([1, 0.5, 0] if is_amount else [1]))]

    def quick(self, name: str, causes: Collection[str], cost: float = 0.0) -> Fit:
        """The fit on whichever scale suits best."""
        scales = [self._scales[name]] if name in self._scales else self.scales(name)
        return min((self.target(name, scale).quick(causes, cost, True) for scale in scales), key=lambda fit: fit.score)

    def thorough(self, name: str, costs: Mapping[str, float]) -> Fit:
        return self.quick(name, costs).target.thorough(costs)


def leftover_effect(fit: Fit, name: str) -> tuple[float, float]:
    """What a column would add to a fit, and its standard error: in the target's scale, per standard deviation."""
    target, terms = fit.target, fit.target.terms
    block = terms.curves[:, (terms.owner == terms.names.index(name)) & terms.is_leading]
    both = np.column_stack([target.values, block])
    if fit.terms:
        basis = np.linalg.qr(np.column_stack([terms.values(term) for term in fit.terms]))[0]
        both = both - basis @ (basis.T @ both)
    errors, own = both[:, 0], np.maximum((both[:, 1:] ** 2).sum(axis=0), 1e-12)
    slopes = errors @ both[:, 1:] / own
    # Misfit is far from even across the rows, so the errors are White's.
    spare = terms.rows / max(target.rows - len(fit.terms) - 2, 1)
    doubts = np.sqrt(spare * (errors**2 @ both[:, 1:] ** 2) + _EXACT / terms.rows) / own
    k = int(np.argmax(np.abs(slopes) / doubts))
    return float(abs(slopes[k]) * target.spread), float(doubts[k] * target.spread)
