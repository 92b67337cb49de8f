"""Fitting the remedies for a node: from experiments, from stand-ins for a hidden cause, and from instruments."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ..arrays import Floats
from ..errors import listed
from ..graph import confounding
from ..graph.dag import Graph
from ..variables import Variable
from .instruments import STRONG, instrumented
from .learned import Columns, Learned, inputs_of
from .regimes import MIN_ROWS, Regime, Regimes
from .regression import Effort, Regression
from .remedy import Remedy, as_found, plain_name
from .scm import residual_of
from .selection import residuals
from .terms import plain_terms

Learner = Callable[[Variable, Mapping[str, Variable], Columns], Learned]
_BASELINE = Effort(rows=200, bumps=24)  # it sets levels, and cancels in an effect


class Deconfounding:
    """`remedies` are in order of trust. `shortfalls` say why what might have been one is not."""

    def __init__(
        self, graph: Graph, variables: Mapping[str, Variable], name: str, plain: Learned, rows: Regimes, learn: Learner
    ) -> None:
        self._graph, self._name, self._plain, self._learn, self._usual = graph, name, plain, learn, rows.usual
        self._variables = {**variables, **{as_found(n): replace(v, name=as_found(n)) for n, v in variables.items()}}
        self._labels = {name: variable.label for name, variable in variables.items()}
        self._columns = {**rows.usual.columns, **{as_found(n): values for n, values in rows.usual.columns.items()}}
        self._natural = confounding.randomised(graph, rows.usual.randomised)
        self._spoiled = confounding.spoiled(graph, name)
        self._blanket = confounding.blanket(self._natural, name)
        self.shortfalls: list[str] = []
        found = [remedy for regime in rows.experiments for remedy in self._from_experiment(regime)]
        if self._spoiled:
            found += [*self._from_stand_ins(), *self._from_instruments()]
        self.remedies = tuple(replace(each, residual=residual_of(f"{name}\0{k}")) for k, each in enumerate(found))

    def residuals(self, remedy: Remedy) -> Floats:
        left, base = self._left(remedy), remedy.baseline
        left = left - base.surface.values(inputs_of(base.terms, self._columns)) if base else left
        left = left[np.isfinite(left)]
        return left - left.mean() if len(left) else np.zeros(1)

    def _left(self, remedy: Remedy) -> Floats:
        with np.errstate(all="ignore"):  # the logs may lie where an experiment's scales do not reach
            return residuals(remedy, self._columns, self._columns[self._name])

    def _from_experiment(self, regime: Regime) -> Iterator[Remedy]:
        name, parents, columns = self._name, self._plain.parents, regime.columns
        reached = confounding.downstream(self._graph, regime.randomised).intersection(parents)
        if name in regime.randomised or not (reached or regime.rows > self._usual.rows):
            return
        what = self._listed(regime.randomised)
        if regime.rows < MIN_ROWS:
            self.shortfalls.append(f"The {regime.rows} rows that randomise {what} are too few: it takes {MIN_ROWS}.")
            return
        spoiled = confounding.spoiled(confounding.randomised(self._graph, regime.randomised), name)
        causal = [parent for parent in parents if parent not in spoiled and np.ptp(columns[parent])]
        # Randomised rows are believed before a graph that shows no hidden cause.
        needed = [p for p in causal if p in reached or p in self._spoiled or regime.rows > self._usual.rows]
        source = (
            f"How {self._labels[name]} responds is taken from the {regime.rows:,} rows in which {what} was randomised."
        )
        if needed:
            yield self._fitted_to(regime, parents, causal, needed, source)
        if reached.intersection(spoiled):
            yield self._whole_effect(regime, source)

    def _whole_effect(self, regime: Regime, source: str) -> Remedy:
        """A hidden cause of a mediator and the node hides the split by path, but not what the experiment shows."""
        graph, name = self._graph, self._name
        leading = confounding.upstream(graph, name)
        causes = [each for each in regime.randomised if each in leading]
        between = confounding.downstream(confounding.randomised(graph, causes), causes).intersection(leading)
        skipped = [each for each in self._labels if each in between and each not in (name, *causes)]
        outer = {parent for each in (name, *skipped) for parent in graph.observed_parents[each]}.difference(skipped)
        parents = tuple(each for each in self._labels if each in outer)
        causes = [each for each in causes if each in outer and np.ptp(regime.columns[each])]
        source += f" It is the whole effect, with the part through {self._listed(skipped)}: the split is confounded."
        return replace(self._fitted_to(regime, parents, causes, causes, source), skipped=tuple(skipped))

    def _fitted_to(
        self, regime: Regime, parents: tuple[str, ...], causal: list[str], needed: list[str], source: str
    ) -> Remedy:
        columns = regime.columns
        learned = self._learn(self._variables[self._name], self._some(parents), columns)
        ranges = {n: (float(columns[n].min()), float(columns[n].max())) for n in (*parents, self._name)}
        two_valued = tuple(parent for parent in parents if len(np.unique(columns[parent])) == 2)
        remedy = _remedy(learned, "experiment", causal, needed, source, ranges=ranges, two_valued=two_valued)
        if regime is self._usual:
            return remedy
        reached = confounding.downstream(self._graph, regime.randomised).intersection([*parents, *self._plain.parents])
        return self._with_baseline(remedy, {*self._blanket, *reached}, centred=True)

    def _from_stand_ins(self) -> Iterator[Remedy]:
        """Given its blanket, nothing else tells of the hidden cause (Tian and Pearl, 2002). A front door is a case."""
        parents = self._plain.parents
        causal = [parent for parent in parents if parent not in self._blanket]
        needed = [parent for parent in causal if parent in self._spoiled]
        witnesses = [name for name in self._blanket if name not in parents]
        if not needed or not witnesses:
            return
        learned = self._learn(
            self._variables[self._name], self._some([*parents, *map(as_found, witnesses)]), self._columns
        )
        tied = {n: relation for n, relation in learned.ties.items() if n != plain_name(n)}
        lost = {parent for relation in tied.values() for parent in relation.parents}.intersection(needed)
        if lost:
            self.shortfalls.append(
                f"Allowing for {self._listed(witnesses)} would close it, but in the data {self._listed(lost)} never "
                "varies apart from that."
            )
        causal, needed = ([name for name in names if name not in lost] for names in (causal, needed))
        front = confounding.downstream(self._graph, witnesses).issuperset(needed)
        if needed:
            assumption = (
                f"How {self._labels[self._name]} responds to {self._listed(needed)} is read among rows that are alike "
                f"in {self._listed(witnesses)}{' (the front door)' * front}. This assumes that the hidden cause "
                f"reaches {self._listed(needed)} in no other way, and that {self._listed(witnesses)} has no "
                "direct effect."
            )
            learned = replace(learned, parents=parents, ties={n: r for n, r in learned.ties.items() if n not in tied})
            yield _remedy(learned, "stand-in", causal, needed, assumption, witnesses=tuple(witnesses))

    def _from_instruments(self) -> Iterator[Remedy]:
        name, columns = self._name, self._columns
        parents = [p for p in self._plain.parents if np.ptp(columns[p]) and p not in self._plain.ties]
        for causes, instruments, clean in confounding.instrumentable(self._natural, name):
            instruments = [each for each in instruments if np.ptp(columns[each])]
            if not instruments or not set(causes) <= set(parents):
                continue
            others = [parent for parent in parents if parent not in causes]
            own, pushing, rest = (
                plain_terms(list(self._some(names).values()), columns, "linear")
                for names in (causes, instruments, others)
            )
            own = tuple(term for term in own if term.level != 0)  # the first level is the constant's
            a, z, x = (inputs_of(terms, columns) for terms in (own, pushing, rest))
            surface, strength = instrumented(columns[name], a, z, x)
            bends = [(column - column.mean()) ** 2 for column in z.T if len(np.unique(column)) > 2]
            if surface is None and bends:  # an instrument may move its cause along a curve
                surface, curved = instrumented(columns[name], a, np.column_stack([z, *bends]), x)
                strength = max(strength, curved)
            by, of = self._listed(instruments), self._listed(causes)
            if surface is None:
                self.shortfalls.append(
                    f"{by} could be an instrument, but moves {of} too little in these rows (F = {strength:.1f}, where "
                    f"it takes {STRONG:g}). More rows may do."
                )
                continue
            assumption = (
                f"The effect of {of} on {self._labels[name]} is read from the instrument {by} (F = {strength:,.0f}). "
                f"This assumes a constant effect, the same for each unit of {of} in every design, and that {by} "
                f"reaches {self._labels[name]} in no other way."
            )
            spread = float(np.sqrt(surface.noise + surface.misfit))
            learned = Learned(self._plain.parents, rest + own, "linear", surface, spread, 0.0, None, self._plain.ties)
            causal = [*causes, *clean]
            remedy = _remedy(learned, "instrument", causal, [p for p in causal if p in self._spoiled], assumption)
            yield self._with_baseline(remedy, self._blanket, centred=False)

    def _with_baseline(self, remedy: Remedy, witnesses: Collection[str], centred: bool) -> Remedy:
        """What the logs show of the hidden cause's part in a design, so that levels agree with them."""
        names = [as_found(n) for n in self._labels if n in witnesses and np.ptp(self._columns[n])]
        left = self._left(remedy)
        known = np.isfinite(left)
        if not names or known.sum() < MIN_ROWS:
            return remedy
        terms = plain_terms(list(self._some(names).values()), self._columns, "linear")
        inputs = inputs_of(terms, self._columns)[known]
        surface = Regression(inputs, left[known], _BASELINE).fit()
        values = surface.values(inputs)
        if centred:  # the experiments alone give the mean over all designs
            surface = replace(surface, weights=np.r_[surface.weights[0] - values.mean(), surface.weights[1:]])
        share = float(np.clip(1 - values.var() / remedy.residual_spread**2, 0.01, 1))
        return replace(
            remedy,
            witnesses=tuple(map(plain_name, names)),
            baseline=Learned(tuple(names), terms, "linear", surface, 0.0, 0.0),
            residual_spread=remedy.residual_spread * share**0.5,
            mean_residual=remedy.mean_residual * share,
        )

    def _some(self, names: Collection[str]) -> dict[str, Variable]:
        return {name: self._variables[name] for name in names}

    def _listed(self, names: Collection[str]) -> str:
        return listed(label for name, label in self._labels.items() if name in names)


def _remedy(
    learned: Learned, method: str, causal: list[str], needed: list[str], assumption: str, **more: Any
) -> Remedy:
    return Remedy(
        **vars(learned), method=method, causal_in=tuple(causal), needed_for=tuple(needed), assumption=assumption, **more
    )
