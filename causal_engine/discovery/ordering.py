"""The causal order with the best score. Columns move one at a time as in BOSS, and in groups as in GRaSP."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import combinations

import numpy as np

from .selection import Fit

_SWEEPS = 4
_RESTARTS, _EFFORT = 3, 400  # fewer for many columns, as a sweep takes their number squared
_MARGIN = 1.0  # a smaller gain leaves the order as it is


class Ordering:
    """`fit` regresses a column on those before it. `needs` has, for each column, itself and what must precede it."""

    def __init__(self, fit: Callable[[str, frozenset[str]], Fit], needs: Mapping[str, set[str]]) -> None:
        self._fit, self._needs = fit, needs

    def total(self, order: Sequence[str]) -> float:
        return sum(self._score(name, order[:k]) for k, name in enumerate(order))

    def feasible(self, ranked: Sequence[str]) -> list[str]:
        """The nearest order in which formulas and required edges run forwards."""
        order: list[str] = []
        for _ in ranked:
            order.append(next(name for name in ranked if self._needs[name].difference(order) == {name}))
        return order

    def best(self, ranked: Sequence[str]) -> list[str]:
        """`ranked` stands wherever the data have no preference."""
        best, random = self._settled(ranked), np.random.default_rng(0)
        for _ in range(min(_RESTARTS, _EFFORT // max(len(ranked), 1) ** 2)):
            best = self._better(best, self._settled([ranked[k] for k in random.permutation(len(ranked)).tolist()]))
        return best

    def swept(self, order: list[str]) -> list[str]:
        for name in list(order):
            order = self._with_best_place(order, name)
        return order

    def _settled(self, ranked: Sequence[str]) -> list[str]:
        order = self.feasible(ranked)
        for _ in range(_SWEEPS):
            before, order = order, self.swept(order)
            for name in list(order):
                for rival in self._tucks(order, name):
                    order = self._better(order, rival)
            if order == before:
                break
        return order

    def _tucks(self, order: list[str], name: str) -> Iterator[list[str]]:
        """A collider that was placed too early shows as a triangle. These orders put it after the other two."""
        fits = {other: self._fit(other, frozenset(order[:k])) for k, other in enumerate(order)}
        parents = {other: set().union(*(self._needs[p] for p in fit.parents)) for other, fit in fits.items()}
        for first, second in combinations([other for other in order if name in parents[other]], 2):
            if first in parents[second]:
                moved = {first, second}
                for other in reversed(order):
                    moved |= parents[other] - {name} if other in moved else set()
                yield self._with_best_place(self.feasible(sorted(order, key=lambda other: other not in moved)), name)

    def _better(self, order: list[str], rival: list[str]) -> list[str]:
        return rival if self.total(rival) < self.total(order) - _MARGIN else order

    def _score(self, name: str, earlier: Sequence[str]) -> float:
        return self._fit(name, frozenset(earlier)).score

    def _with_best_place(self, order: list[str], name: str) -> list[str]:
        others, now = [other for other in order if other != name], order.index(name)
        first = max((k + 1 for k, other in enumerate(others) if other in self._needs[name]), default=0)
        last = min((k for k, other in enumerate(others) if name in self._needs[other]), default=len(others))
        totals, passed = {}, 0.0
        for k in range(first, last + 1):
            totals[k] = passed + self._score(name, others[:k])
            if k < last:
                passed += self._score(others[k], others[:k]) - self._score(others[k], [*others[:k], name])
        best = min(totals, key=totals.__getitem__)
        return [*others[:best], name, *others[best:]] if totals[best] < totals[now] - _MARGIN else order
