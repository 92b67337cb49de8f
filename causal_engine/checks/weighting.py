"""The effect of a yes/no cause or a category, by inverse-probability weighting and by a doubly robust estimate.

Rows are weighted by one over the chance of the level that they got, which makes them like a randomised experiment.
The doubly robust estimate adds a regression of the outcome, and is right if either of the two models is.
"""

from collections.abc import Mapping
from contextlib import suppress
from itertools import combinations
from typing import TYPE_CHECKING, Any

import numpy as np

from ..arrays import Floats
from ..errors import BadInput, NotIdentifiable
from ..graph.advice import labelled
from ..graph.dag import Graph
from ..graph.steps import DOES_NOT_APPLY, steps
from ..model.learned import inputs_of
from ..model.scm import Model
from ..model.surface import NORMAL_90
from ..model.terms import plain_terms
from ..variables import Variable
from .logistic import Regressed, linear, logistic
from .weighted import Balance, Estimate, Overlap, Weighting

if TYPE_CHECKING:
    import pandas as pd

_REFUSAL = "Weighting does not apply."
_FEWEST = 10  # rows at a level, also after weighting
_ROWS_FOR_A_TERM = 10  # at the rarer level, for terms that are not strictly needed
_MOST_TERMS, _MOST_WEIGHTS, _MOST_BENDS = 45, 400, 4
_RARE = 0.02  # of a level's share of all rows: a chance below this is as good as none
#: The share of rows that may have no chance of a level. It is larger in a small table, where the stretch that should
#: hold `_LUCK` rows of the level may hold none by accident.
_MOST_ALONE, _LUCK = (0.02, 0.05), 4
_BALANCED = 0.1  # standard deviations
_PROPENSITY_SPREAD, _OUTCOME_SPREAD = 10.0, 2.5  # the first is wide, so that a lack of overlap shows


class NoOverlap(NotIdentifiable):
    """Some rows had next to no chance of one of the two levels."""


def can_weigh(variable: Variable) -> bool:
    return variable.is_yes_no or bool(variable.levels)


def weigh(
    model: Model, graph: Graph, runs: "pd.DataFrame", cause: str, outcome: str, before: Any = None, after: Any = None
) -> Weighting:
    """For a study's `model`, `named_graph` and `runs`. The levels, as a user gives them, default to first and last."""
    ends = model.variable(cause, "cause").name, model.variable(outcome, "outcome").name
    columns = {}
    for name, variable in model.variables.items():
        if name in runs and name in graph.nodes:
            codes = {level: k for k, level in enumerate(variable.levels)}
            columns[name] = (runs[name].map(codes) if codes else runs[name]).to_numpy(float)
    return weighted_effect(graph, model.variables, columns, *ends, before, after)


def weighted_effect(
    graph: Graph,
    variables: Mapping[str, Variable],
    columns: Mapping[str, Floats],
    cause: str,
    outcome: str,
    before: Any = None,
    after: Any = None,
) -> Weighting:
    """A category's column holds the positions of its levels. A node that has no column counts as latent."""
    for field, name in (("cause", cause), ("outcome", outcome)):
        if graph.known(name, field) not in columns:
            raise NotIdentifiable(f"{_REFUSAL} The runs have no column {name!r}. Name one that they record.", field)
    variable = variables[cause]
    if not can_weigh(variable):
        raise BadInput(
            f"cause: {cause} is a number, and weighting compares groups. Name a yes/no or a category.", "cause"
        )
    if len(variables[outcome].levels) > 2 or outcome == cause:
        raise BadInput(f"outcome: {outcome} cannot be averaged here. Name another number, or a yes/no.", "outcome")
    first = 0.0 if before is None else variable.encoded(before, "before")
    last = max(len(variable.levels) - 1.0, 1.0) if after is None else variable.encoded(after, "after")
    if first == last:
        raise BadInput(f"after: {cause} is {variable.spelled(last)} on both sides. Give two levels.", "after")

    latent = graph.latent | {name for name in graph.nodes if name not in columns}
    graph = Graph(graph.edges, graph.nodes, latent=latent, undirected=graph.undirected, confounded=graph.confounded)
    try:
        step = steps(graph, [cause], (), outcome, (), {})[cause]
    except NotIdentifiable as refusal:
        raise NotIdentifiable(str(refusal).replace(DOES_NOT_APPLY, _REFUSAL), "cause") from None
    whole = np.isfinite(np.array([columns[name] for name in (cause, outcome, *step.adjusted)])).all(axis=0)
    rows = _Rows(variables, {name: values[whole] for name, values in columns.items()}, cause, outcome, (first, last))
    # The outcome's other causes narrow the interval, where there are rows enough for them.
    if step.adjusted != step.confounders and rows.affords(rows.plain(step.adjusted).shape[1]):
        with suppress(NotIdentifiable):
            return rows.weighting(step.adjusted)
    return rows.weighting(step.confounders)


class _Rows:
    def __init__(
        self,
        variables: Mapping[str, Variable],
        columns: Mapping[str, Floats],
        cause: str,
        outcome: str,
        levels: tuple[float, float],
    ) -> None:
        self._variables, self._columns, self._cause, self._outcome = variables, columns, cause, outcome
        self._values, self._labels = columns[outcome], [variables[cause].spelled(level) for level in levels]
        # The two levels that are compared come first.
        every = [*levels, *np.setdiff1d(columns[cause], levels)]
        self._chosen = (columns[cause][:, None] == every).astype(float)
        self._counts = self._chosen.sum(axis=0)[:2]
        for label, count in zip(self._labels, self._counts, strict=True):
            if count < _FEWEST:
                raise self._refusal(f"Only {count:.0f} rows have {cause} at {label}, and it takes {_FEWEST}.")

    def affords(self, terms: int) -> bool:
        return bool(terms <= min(self._counts.min() / _ROWS_FOR_A_TERM, _MOST_TERMS))

    def plain(self, names: list[str]) -> Floats:
        terms = plain_terms([self._variables[name] for name in names], self._columns, "linear")
        return _standardised(inputs_of(terms, self._columns))

    def weighting(self, names: list[str]) -> Weighting:
        terms = self._terms(names)
        if terms.shape[1] * (self._chosen.shape[1] - 1) > _MOST_WEIGHTS:
            fault = f"{labelled([self._cause, *names], {})} have too many levels between them. Merge some."
            raise NotIdentifiable(f"{_REFUSAL} {fault}", "cause")
        propensity = logistic(terms, self._chosen, _PROPENSITY_SPREAD)
        weights = self._chosen[:, :2] / np.maximum(propensity.fitted[:, :2], 1e-12)
        overlap = [self._overlap(side, propensity.fitted, weights[:, side], names) for side in (0, 1)]
        weights, even = weights / weights.sum(axis=0), self._chosen[:, :2] / self._counts

        contrasts = np.array([shares[:, 1] - shares[:, 0] for shares in (even, weights)])
        balance = [Balance(name, *np.abs(contrasts @ self._terms([name])).max(axis=1).tolist()) for name in names]
        weighted, robust = (self._estimate(weights, propensity, regressors) for regressors in (None, terms))
        # Even randomised groups differ by chance.
        allowed = max(_BALANCED, 2 * float(np.sqrt(np.square(weights).sum())))
        warnings = [
            f"After weighting, the groups still differ in {entry.name}, so the weighted estimate is not to be trusted."
            for entry in balance
            if entry.weighted > allowed
        ]
        if not weighted.low <= robust.effect <= weighted.high:
            warnings.append("The weighted and the doubly robust estimates disagree, so one of their models is wrong.")
        naive = self._estimate(even, None, None)
        return Weighting(self._cause, self._outcome, names, naive, weighted, robust, overlap, balance, warnings)

    def _terms(self, names: list[str]) -> Floats:
        """A constant and each variable; then a bend in each, their products, and more bends, as the rows allow.

        The terms grow with the rows, or else a narrowing interval would close in on the error of their shape.
        """
        plain = self.plain(names)
        most = int(np.clip(np.cbrt(self._counts.min()) / 2 - 1, 1, _MOST_BENDS))
        numbers, pairs = [x for x in plain.T if len(np.unique(x)) > 2], list(combinations(plain.T, 2))
        choices = [(bends, crossed) for crossed in (pairs, []) for bends in range(most, 0, -1)]
        fitting = (x for x in choices if self.affords(plain.shape[1] + x[0] * len(numbers) + len(x[1])))
        bends, crossed = next(fitting, (0, []))
        more = [*(term for x in numbers for term in _bends(x, bends)), *(a * b for a, b in crossed)]
        return np.column_stack([np.ones(len(plain)), _standardised(np.column_stack([plain, *more]))])

    def _overlap(self, side: int, chances: Floats, weights: Floats, names: list[str]) -> Overlap:
        label, own = self._labels[side], self._chosen[:, side] > 0
        alone = float(np.mean(chances[:, side] < _RARE * own.mean()))
        effective = float(weights.sum() ** 2 / (weights @ weights))
        if alone > np.clip(_LUCK / own.sum(), *_MOST_ALONE):
            raise self._refusal(
                f"There is no overlap: given {labelled(names, {})}, {alone:.0%} of the rows had next to no chance of "
                f"{self._cause} at {label}, so nothing shows what it would do there.",
                NoOverlap,
            )
        if effective < _FEWEST - 1e-6:
            raise self._refusal(
                f"There is too little overlap: weighted for {labelled(names, {})}, the rows with {self._cause} at "
                f"{label} are worth only {effective:.1f}.",
                NoOverlap,
            )
        histogram = np.histogram(chances[own, 1], 10, (0, 1))[0].tolist()
        return Overlap(label, int(own.sum()), effective, float(chances[:, side].min()), histogram)

    def _estimate(self, weights: Floats, propensity: Regressed | None, terms: Floats | None) -> Estimate:
        (before, early), (after, late) = (self._mean(side, weights[:, side], propensity, terms) for side in (0, 1))
        margin = NORMAL_90 * float(np.linalg.norm(late - early))
        return Estimate(after - before, after - before - margin, after - before + margin)

    def _mean(
        self, side: int, shares: Floats, propensity: Regressed | None, terms: Floats | None
    ) -> tuple[float, Floats]:
        """The outcome if every row had one level, and each row's part in the error of that (a sandwich estimate)."""
        values, used, count = self._values, self._chosen[:, side], len(shares)
        expected: Floats = np.zeros(count)
        errors, leverage = np.zeros(count), shares
        if terms is not None:
            if self._variables[self._outcome].is_yes_no:
                fit = logistic(terms, np.column_stack([1 - values, values]) * used[:, None], _OUTCOME_SPREAD)
                expected, slopes = fit.fitted[:, 1], fit.fitted.prod(axis=1)
            else:
                fit = linear(terms, values, used)
                expected, slopes = fit.fitted, np.ones(count)
            errors += fit.scores @ (fit.covariance @ (terms.T @ (slopes * (1 / count - shares))))
            leverage = used * slopes * ((terms @ fit.covariance) * terms).sum(axis=1)
        missed = float(shares @ (values - expected))
        parts = shares * (values - expected - missed)
        # A row pulls the fit towards itself, which hides some of its error.
        errors = (errors + parts) / np.sqrt(np.maximum(1 - leverage, 0.1)) + (expected - expected.mean()) / count
        if propensity is not None:
            errors -= propensity.scores @ (propensity.covariance @ (propensity.scores.T @ parts))
        return float(expected.mean()) + missed, errors

    def _refusal(self, fault: str, kind: type[NotIdentifiable] = NotIdentifiable) -> NotIdentifiable:
        return kind(f"{_REFUSAL} {fault} Add rows in which {self._cause} is set at random.", "cause")


def _bends(values: Floats, count: int) -> list[Floats]:
    """The terms of a natural cubic spline. It is straight at both ends, where a polynomial would give wild weights."""
    distinct = np.unique(values)
    knots = np.quantile(distinct, np.linspace(0.05, 0.95, min(count + 2, len(distinct))))
    cubes = np.maximum(values - knots[:, None], 0) ** 3
    chords = (cubes[:-1] - cubes[-1]) / (knots[-1] - knots[:-1, None])
    return list(chords[:-1] - chords[-1])


def _standardised(terms: Floats) -> Floats:
    varying = terms[:, np.ptp(terms, axis=0) > 0]
    return (varying - varying.mean(axis=0)) / varying.std(axis=0)
