"""Quantities that vary together in a table. They are drawn from its rows, so any kind of dependence is kept."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from statistics import NormalDist

import numpy as np

from ..arrays import Floats, Integers

MOST_ROWS = 4096
_FALSE_LINKS = 0.01  # the chance of linking any pair that is independent, which costs only precision
_FEWEST_MATCHES = 3
_MOST_LEVELS = 12
_NO_ACCIDENT = 1e-9  # the chance that so many rows would share a value by luck


@dataclass(frozen=True)
class Linked:
    """Rows in an order that keeps like ones together, so that evenly spaced picks are a balanced sample."""

    names: tuple[str, ...]
    table: Floats  # (row, quantity)
    discrete: tuple[bool, ...]

    @cached_property
    def confined(self) -> list[tuple[str, float, str, float]]:
        """Each level of one quantity that comes with only one value of another, as "no blind" does with no depth."""
        found = []
        for name, column in zip(self.names, self.table.T, strict=True):
            levels = np.unique(column)
            for level in levels.tolist() if len(levels) <= _MOST_LEVELS else ():
                rows = self.table[column == level]
                for k in np.flatnonzero(np.ptp(rows, axis=0) == 0):
                    by_luck = np.mean(self.table[:, k] == rows[0, k]) ** (len(rows) - 1)
                    if self.names[k] != name and by_luck < _NO_ACCIDENT:
                        found.append((name, level, self.names[k], float(rows[0, k])))
        return found

    def like(self, facts: Mapping[str, float]) -> Floats:
        """The rows nearest to some facts, moved along the local trend to meet them."""
        known = [k for k, name in enumerate(self.names) if name in facts]
        if not known:
            return self.table
        rows, discrete = self.table, np.array(self.discrete)
        offsets = (rows[:, known] - [facts[self.names[k]] for k in known]) / rows[:, known].std(axis=0)
        matching = ~offsets[:, discrete[known]].any(axis=1)
        if matching.sum() >= _FEWEST_MATCHES:
            rows, offsets = rows[matching], offsets[matching]
        if not offsets.any():
            return rows
        count = min(len(rows), max(20, 10 * len(known), round(len(rows) ** 0.8 / 2)))
        nearest = np.sort(np.argpartition((offsets**2).sum(axis=1), count - 1)[:count])
        rows, offsets = rows[nearest], offsets[nearest]
        trend = np.linalg.lstsq(offsets - offsets.mean(axis=0), rows - rows.mean(axis=0), rcond=1e-6)[0]
        return np.clip(rows - offsets @ trend * ~discrete, self.table.min(axis=0), self.table.max(axis=0))


def linked_groups(scores: Mapping[str, Floats], inputs: set[str]) -> list[tuple[str, ...]]:
    """Quantities joined by correlation or, among inputs, by any dependence that a table of counts shows."""
    import networkx as nx
    from scipy.stats import chi2

    varying = {name: column for name, column in scores.items() if np.ptp(column) > 0}
    if len(varying) < 2:
        return []
    names, rows = list(varying), len(next(iter(varying.values())))
    chance = _FALSE_LINKS / (len(names) * (len(names) - 1))
    least = np.tanh(NormalDist().inv_cdf(1 - chance / 2) / np.sqrt(rows - 3))
    strong = np.abs(np.corrcoef(list(varying.values()))) > least
    links = nx.Graph((names[a], names[b]) for a, b in zip(*np.nonzero(np.triu(strong, 1)), strict=True))

    bins = {name: _bins(column) for name, column in varying.items() if name in inputs}
    sizes = {name: int(codes.max()) + 1 for name, codes in bins.items()}
    for a, b in combinations(bins, 2):
        counts = np.bincount(bins[a] * sizes[b] + bins[b], minlength=sizes[a] * sizes[b]).reshape(sizes[a], -1)
        expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / rows
        misfit, freedom = ((counts - expected) ** 2 / expected).sum(), (sizes[a] - 1) * (sizes[b] - 1)
        if misfit > freedom > 0 and chi2.sf(misfit, freedom) < chance:
            links.add_edge(a, b)
    return [tuple(name for name in names if name in group) for group in nx.connected_components(links)]


def balanced_order(scores: Floats) -> Integers:
    """Rows halved again and again along their widest spread."""
    order, pending = np.arange(len(scores)), [(0, len(scores))]
    while pending:
        start, end = pending.pop()
        if end - start > 2:
            part = scores[order[start:end]]
            order[start:end] = order[start:end][np.argsort(part[:, part.var(axis=0).argmax()], kind="stable")]
            pending += [(start, (start + end) // 2), ((start + end) // 2, end)]
    return order


def _bins(column: Floats) -> Integers:
    """A code for each value where there are few, and otherwise for each of several equal shares."""
    values, codes = np.unique(column, return_inverse=True)
    count = int(np.clip(np.sqrt(len(column) / 8), 2, 8))
    if len(values) <= max(count, min(50, len(column) // 10)):
        return codes
    return np.unique(np.digitize(column, np.quantile(column, np.arange(1, count) / count)), return_inverse=True)[1]
