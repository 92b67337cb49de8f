"""The default search for the edges that are not exact: a causal order, then each column's causes among the earlier."""

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import product

import numpy as np

from ..arrays import Floats
from ..graph.dag import Edge, Graph
from .ordering import Ordering
from .orientation import Acyclic
from .reach import Reach
from .rules import Rules
from .sampled import DETERMINED, stepped_by
from .selection import Fit, Regressions, Scale, leftover_effect

_MISFIT_SHARE = 0.05  # without noise any column mends a little misfit, so a cause must explain this share of the rest
_REAL_GAIN = 5.0  # how many times less a fellow result must leave unexplained, to count as a cause
_STEPS = 15
_NOISY = 0.2  # share of a column that the inputs do not explain, beyond which it has causes of its own
_NEGLIGIBLE = 0.01  # of an outcome's spread, or half that of its size


def _results(rules: Rules, outcomes: Iterable[str]) -> set[str]:
    """The outcomes, and what each of them that is a formula is computed from."""
    found, pending = set(), list(outcomes)
    while pending:
        found.add(name := pending.pop())
        if formula := rules.formulas.get(name):
            pending += set(formula.parents) - found
    return found


def _is_idle(cause: Floats, others: Sequence[Floats], result: Floats) -> bool:
    """Whether most runs have a twin that differs in this input alone, and all twins have the very same result."""
    _, first, group = np.unique(np.column_stack([np.zeros(len(cause)), *others]), True, True, axis=0)
    twin = first[group.ravel()]
    compared = np.isin(twin, twin[cause != cause[twin]])
    return bool(compared.mean() > 0.5 and (result == result[twin]).all())


class Search:
    """One search of one table, or of one resample of it."""

    def __init__(self, table: Regressions, rules: Rules, simulated: bool, reach: Reach) -> None:
        self._table, self._rules, self._simulated, self._reach = table, rules, simulated, reach
        self._results = _results(rules, rules.outcomes)
        self._cost = float(np.log(table.rows))
        fixed = Acyclic(rules.names, rules.fixed_edges)
        self._free = [name for name in table.columns if name not in rules.roots and name not in rules.formulas]
        later = {name: fixed.descendants(name) for name in self._free}
        self._needs = {name: {free for free in self._free if name in later[free]} for name in table.columns}

        def is_open(cause: str, effect: str) -> bool:
            backward = simulated and cause not in rules.roots and reach.is_backward(cause, effect)
            return rules.allows(cause, effect) and (cause in rules.required_causes(effect) or not backward)

        self._allowed = {name: [cause for cause in table.columns if is_open(cause, name)] for name in self._free}
        for name, allowed in self._allowed.items():  # curves fit steps badly, and other columns would patch them
            if sole := [cause for cause in stepped_by(table.columns, name, _STEPS) if cause in rules.roots]:
                allowed[:] = [cause for cause in allowed if cause in sole] or allowed
        self._fits: dict[str, Fit] = {}

    def order(self) -> tuple[list[str], int]:
        """The best causal order, and which scale it was scored on."""
        ranked, orderings = self._ranked(), {scale: self._ordering(scale) for scale in (0, -1)}
        scale = min(orderings, key=lambda scale: orderings[scale].total(orderings[scale].feasible(ranked)))
        return orderings[scale].best(ranked), scale

    def mended(self, order: list[str], scale: int) -> list[str]:
        """A resample only mends the whole table's order."""
        return self._ordering(scale).swept(order)

    def edges(self, order: Sequence[str]) -> list[Edge]:
        for k, name in enumerate(order):
            self._fits[name] = self._causes(name, self._candidates(name, frozenset(order[:k])))
        return [(parent, name) for name in order for parent in self._fits[name].parents]

    @property
    def scales(self) -> dict[str, Scale]:
        return {name: fit.target.scale for name, fit in self._fits.items()}

    def doubtful(self, edges: Sequence[Edge]) -> list[Edge]:
        """Edges to outcomes that the data neither show nor rule out.

        An input gets one even beside a route through mediators, or its effect would seem as sure as theirs.
        """
        rules = self._rules
        graph, found = Acyclic(rules.names, edges), []
        sources = self._sources(edges)
        derived = [name for name in reversed(Graph(edges, rules.names).order) if name not in sources]
        for name in (name for name in self._fits if name in self._results):
            fit = self._fits[name]
            root = float(np.sqrt(np.abs(self._table.columns[name]).mean()))
            size = {0: 1.0, 0.5: root}.get(fit.target.scale.power, np.inf)
            negligible = _NEGLIGIBLE * min(fit.target.spread, size / 2)
            for cause in sources + derived * self._simulated:
                twin = self._original(cause)
                if not rules.allows(cause, name) or (cause, name) in edges or twin not in self._allowed[name]:
                    continue
                if cause in rules.outcomes or any(self._is_fellow(base, name) for base in self._needs[twin]):
                    continue
                effect, doubt = leftover_effect(fit, twin)
                is_needed = cause in rules.roots or name not in graph.descendants(cause)
                if is_needed and effect + 2 * doubt > negligible and graph.add([cause], name):
                    found.append((cause, name))
        return found

    def faint(self, edges: Sequence[Edge]) -> list[Edge]:
        """Edges from inputs to noisy mediators, on slight evidence, where an outcome has no other route."""
        graph, found = Acyclic(self._rules.names, edges), []
        for name, fit in self._fits.items():
            for cause in self._allowed[name] if fit.unexplained > DETERMINED else ():
                if cause in self._rules.roots and self._results & (graph.descendants(name) - graph.descendants(cause)):
                    effect, doubt = leftover_effect(fit, cause)
                    if effect > 2 * doubt and graph.add([cause], name):
                        found.append((cause, name))
        return found

    def unrefuted(self, edges: Sequence[Edge]) -> list[Edge]:
        """An edge for each input that still has no path to an outcome. No regression can show an effect to be nil."""
        rules, columns = self._rules, self._table.columns
        graph, found = Acyclic(rules.names, edges), []
        sources = [name for name in self._sources(edges) if name in columns and name not in rules.outcomes]
        for outcome in (name for name in Graph(edges, rules.names).order if name in rules.outcomes):
            parts = _results(rules, [outcome])
            for cause, name in product(sources, (name for name in reversed(self._fits) if name in parts)):
                if outcome in graph.descendants(cause) or cause not in self._allowed[name]:
                    continue
                others = [columns[other] for other in sources if other != cause]
                if not _is_idle(columns[cause], others, columns[name]) and graph.add([cause], name):
                    found.append((cause, name))
        return found

    def _sources(self, edges: Sequence[Edge]) -> list[str]:
        """The inputs, and the columns that nothing is joined to."""
        joined = {name for edge in edges for name in edge}
        return [name for name in self._rules.names if name in self._rules.roots or name not in joined]

    def _original(self, name: str) -> str:
        """Copies are left out of the table, so each is judged by the column that it repeats."""
        is_copy = name in self._rules.formulas and name not in self._table.columns
        return self._original(self._rules.formulas[name].parents[0]) if is_copy else name

    def _ranked(self) -> list[str]:
        """The order that stands unless the data know better: the table's, with outcomes last, and by tier."""
        tiers = {name: k for k, tier in enumerate(self._rules.knowledge.tiers) for name in tier}
        ranked = sorted(self._free, key=lambda name: name in self._rules.outcomes)
        tiered = iter(sorted((name for name in ranked if name in tiers), key=tiers.__getitem__))
        return [next(tiered) if name in tiers else name for name in ranked]

    def _ordering(self, scale: int) -> Ordering:
        """Orders are many, so they are scored on one scale for all columns, and without products."""
        scales = {name: self._table.scales(name)[scale] for name in self._free}

        @cache
        def fit(name: str, earlier: frozenset[str]) -> Fit:
            return self._table.target(name, scales[name]).quick(self._candidates(name, earlier), self._cost)

        return Ordering(fit, self._needs)

    def _candidates(self, name: str, earlier: frozenset[str]) -> tuple[str, ...]:
        return tuple(cause for cause in self._allowed[name] if self._needs[cause] <= earlier)

    def _causes(self, name: str, candidates: Sequence[str]) -> Fit:
        rules = self._rules
        rough = self._table.quick(name, candidates)
        misfit = (rough.unexplained < DETERMINED and self._simulated) * _MISFIT_SHARE * self._table.rows
        costs = dict.fromkeys(candidates, self._cost + misfit)
        costs |= {cause: 0.0 for cause in rules.required_causes(name) if cause in self._table.columns}
        fit = rough.target.thorough(costs)
        # Two results of one simulation share their misfit, so each seems to cause the other. A real cause
        # leaves far less unexplained, and as a rule stands in for some of its own causes.
        fellows = {c for c in candidates if costs[c] and any(self._is_fellow(base, name) for base in self._needs[c])}
        if fellows.isdisjoint(fit.parents):
            return fit
        without = self._table.thorough(name, {cause: cost for cause, cost in costs.items() if cause not in fellows})
        if len(fit.parents) <= max(len(without.parents) // 3, len(without.parents) > 1):
            return fit
        most = len(without.parents) // 2 if name in rules.outcomes else len(without.parents) - 1
        if len(fit.parents) <= max(most, 1):
            gain = _REAL_GAIN
        else:
            gain = _REAL_GAIN**2 if rules.outcomes.isdisjoint(fit.parents) else np.inf
        return fit if fit.score < without.score - self._table.rows * np.log(gain) else without

    def _is_fellow(self, other: str, name: str) -> bool:
        """Whether both look like results of one study, rather than one a step on the way to the other."""
        results, reach = self._results, self._reach
        if {other, name} <= self._rules.outcomes and self._rules.roots:
            return True
        if not self._simulated or reach.unexplained[other] > _NOISY:
            return False
        alike = [result for result in results if result in self._table.columns and reach.shares_most(other, result)]
        return other in results or any(reach.shares_most(name, result) for result in alike)
