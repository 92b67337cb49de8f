"""A second opinion on an effect: DoWhy's back-door linear regression, which shares only the graph with a study.

Several changes, or a change with something held, take one regression for each variable that is set (`graph/steps.py`).
"""

from collections.abc import Iterable, Mapping
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..arrays import Floats, Integers
from ..errors import BadInput, NotIdentifiable, OutsideData, shown
from ..graph.advice import labelled
from ..graph.dag import Graph
from ..graph.routes import digraph, lineage
from ..graph.steps import DOES_NOT_APPLY, steps
from ..variables import Variable
from .opinion import SecondOpinion
from .with_dowhy import dowhy_contained

_SPARE_RUNS = 5  # beyond one for each coefficient
_TIED = 1e-4  # the share of a variable's spread that must be its own
_NINETY = NormalDist().inv_cdf(0.95)


class _Fit(NamedTuple):
    terms: Floats  # a set variable's columns, then their products with the facts
    slopes: Floats
    errors: Floats  # each run's part in the error of each slope


def backdoor_regression(
    graph: Graph,
    runs: pd.DataFrame,
    cause: str,
    before: Any,
    after: Any,
    outcome: str,
    given: Mapping[str, Any] | None = None,
    hold: Iterable[str] = (),
    also: Mapping[str, tuple[Any, Any]] | None = None,
    labels: Mapping[str, str] | None = None,
    groups: str | None = None,
) -> SecondOpinion:
    """The effect on `outcome` of taking `cause` from `before` to `after`, where the `given` facts hold.

    hold: descendants to keep as they were.
    also: further changes, each as (before, after). A side of None is the given value, or else its mean under the facts.
    labels: replace names in the sentences.
    groups: a column that names the design which each run is a variant of. Runs are then compared within designs.

    A node that has no column counts as latent.
    """
    changes, given, labels = {cause: (before, after), **(also or {})}, dict(given or {}), labels or {}
    held = [hold] if isinstance(hold, str) else list(hold)
    facts = {name: value for name, value in given.items() if name not in (*changes, *held) and value is not None}
    _check_names(graph, runs, outcome, {"change": changes, "hold": held, "given": facts})
    latent = graph.latent | {name for name in graph.nodes if name not in runs}
    graph = Graph(graph.edges, graph.nodes, latent=latent, undirected=graph.undirected, confounded=graph.confounded)
    stages = steps(graph, changes, held, outcome, facts, labels)
    adjusted = sorted({name for step in stages.values() for name in step.adjusted}.difference(stages))

    used = [outcome, *stages, *adjusted]
    runs = runs[[*used, groups] if groups else used].replace([np.inf, -np.inf], np.nan).dropna()
    _need_runs(len(runs), 2)
    group = pd.factorize(runs[groups])[0] if groups else np.zeros(len(runs), int)
    columns = {name: _Column(runs[name]) for name in used}
    modifiers = _stacked(len(runs), (columns[name].around(value, "given") for name, value in facts.items()))

    def block(name: str, varying: bool) -> Floats:
        own = columns[name].around(None, "change")
        return _centred(np.hstack([own, *(column[:, None] * modifiers for column in own.T if varying)]), group)

    def as_it_stands(name: str) -> Floats:
        if given.get(name) is not None:
            return columns[name].at(given[name], "change")
        dag = digraph(graph)
        origins = lineage(dag, [name], reverse=True)
        telling = [fact for fact in facts if origins & lineage(dag, [fact], reverse=True)]
        known = _stacked(len(runs), [np.ones((len(runs), 1)), *(columns[f].around(facts[f], "given") for f in telling)])
        return columns[name].at(None, "change") + np.linalg.lstsq(known, columns[name].around(None, "change"))[0][0]

    remaining, fits = _centred(runs[[outcome]].to_numpy(float), group)[:, 0], list[_Fit]()
    effect, errors = 0.0, np.zeros(len(runs))
    for name, step in stages.items():
        start, end = (
            as_it_stands(name) if side is None else columns[name].at(side, "change")
            for side in changes.get(name, (None, None))
        )
        # A confounder's slope must vary with the facts too, or that variation would pass for the variable's.
        terms = block(name, varying=True)
        covariates = {other: block(other, varying=other in step.confounders) for other in step.adjusted}
        _check_separable(runs, name, terms, len(end), covariates, labels)
        fits.append(fit := _fitted(remaining, terms, _stacked(len(runs), covariates.values()), fits))
        remaining = remaining - terms @ fit.slopes
        effect += float((end - start) @ fit.slopes[: len(end)])
        errors += (end - start) @ fit.errors[: len(end)]

    margin = _NINETY * float(np.linalg.norm(np.bincount(group, errors) if groups else errors))
    parts = ([outcome], changes, [name for name in stages if name not in changes], adjusted, facts)
    method = _method(len(runs), *(labelled(names, labels) for names in parts))
    return SecondOpinion(effect, effect - margin, effect + margin, adjusted, method)


def _check_names(graph: Graph, runs: pd.DataFrame, outcome: str, named: Mapping[str, Iterable[str]]) -> None:
    for field, names in {"outcome": [outcome], **named}.items():
        for name in names:
            if graph.known(name, field) not in runs:
                fault = f"The runs have no column {shown(name)}. Ask about variables that they record."
                raise NotIdentifiable(f"{DOES_NOT_APPLY} {fault}", field)
    if not pd.api.types.is_numeric_dtype(runs[outcome]):
        raise BadInput(f"outcome: {outcome} is a category, and a regression needs numbers. Name another.", "outcome")
    for name in set(named["hold"]).intersection(named["change"]):
        raise BadInput(f"hold: {name} cannot be both held and changed. Remove it from one of them.", "hold")
    if outcome in (*named["change"], *named["hold"]):
        raise NotIdentifiable(f"{DOES_NOT_APPLY} The question sets {outcome} itself. Name another outcome.", "outcome")


def _method(count: int, outcome: str, changed: str, held: str, adjusted: str, facts: str) -> str:
    method = f"DoWhy's back-door linear regression of {outcome} on {changed} over {count:,} runs"
    method += f", less what passes through {held}" * bool(held) + f", adjusted for {adjusted or 'nothing'}"
    return method + f", with a slope that varies with {facts}" * bool(facts) + "."


class _Column:
    """A number in its standard deviations, or a category as a 0/1 column for each level but the first."""

    def __init__(self, column: pd.Series) -> None:
        name = str(column.name)
        if pd.api.types.is_numeric_dtype(column):
            self._values, is_switch = column.to_numpy(float), pd.api.types.is_bool_dtype(column)
            self._variable = Variable(name, kind="count", least=0, most=1) if is_switch else Variable(name)
        else:
            codes, levels = pd.factorize(column.astype(str), sort=True)
            self._values, self._variable = codes.astype(float), Variable(name, kind="category", levels=tuple(levels))
            _need_runs(len(codes), len(levels))
        self._coded = self._code(self._values)

    def at(self, value: Any, field: str) -> Floats:
        """The columns at a stated value, or for None their means."""
        if value is None:
            return self._coded.mean(axis=0)
        number, least, most = self._variable.encoded(value, field), self._values.min(), self._values.max()
        if max(least - number, number - most) > (most - least) / 2 + 1e-9 * abs(most):
            raise OutsideData(
                f"{field}: {self._variable.name} runs from {least:.4g} to {most:.4g} in the data, too far from "
                f"{number:.4g} to extend a straight line. Ask nearer that range, or add runs.",
                field,
            )
        return self._code(np.array([number]))[0]

    def around(self, value: Any, field: str) -> Floats:
        """Columns that are zero at a value, so that beside their products with it a slope is the slope there."""
        return self._coded - self.at(value, field)

    def _code(self, values: Floats) -> Floats:
        if self._variable.levels:
            return (values[:, None] == np.arange(1, len(self._variable.levels))).astype(float)
        if not np.ptp(self._values):
            return np.empty((len(values), 0))
        return values[:, None] / self._values.std()


def _stacked(count: int, blocks: Iterable[Floats]) -> Floats:
    return np.hstack([np.empty((count, 0)), *blocks])


def _centred(columns: Floats, group: Integers) -> Floats:
    return columns - pd.DataFrame(columns).groupby(group).transform("mean").to_numpy()


def _need_runs(count: int, coefficients: int) -> None:
    if count < coefficients + _SPARE_RUNS:
        raise NotIdentifiable(
            f"{count} complete runs are too few for this regression. Supply at least {coefficients + _SPARE_RUNS}."
        )


def _check_separable(
    runs: pd.DataFrame, name: str, terms: Floats, width: int, covariates: dict[str, Floats], labels: Mapping[str, str]
) -> None:
    """Least squares would split a tie at will, and say nothing. The first `width` terms are the variable's own."""
    _need_runs(len(runs), 1 + terms.shape[1] + sum(block.shape[1] for block in covariates.values()))
    numbers = runs[[name, *covariates]].select_dtypes("number")
    logarithms = np.log(numbers.loc[:, numbers.min() > 0].astype(float))

    def is_tied(others: list[str]) -> bool:
        design = np.hstack([terms, *map(covariates.__getitem__, others)])
        if not width or any(_follows(design[:, k], np.delete(design, k, axis=1)) for k in range(width)):
            return True
        # A product of its adjusters leaves a straight line something to fit, but that is curvature and no effect.
        return name in logarithms and _follows(logarithms[name].to_numpy(), logarithms.filter(others).to_numpy())

    if is_tied(culprits := list(covariates)):
        for other in covariates:
            if is_tied(fewer := [kept for kept in culprits if kept != other]):
                culprits = fewer
        apart = labelled(culprits, labels) or "the given facts" * (terms.shape[1] > width)
        fault = f"In the runs {labelled([name], labels)} never varies{f' apart from {apart}' * bool(apart)}."
        raise NotIdentifiable(f"{DOES_NOT_APPLY} {fault} Add runs in which it does.", "change")


def _follows(values: Floats, others: Floats) -> bool:
    terms = np.column_stack([np.ones(len(values)), others])
    return bool(np.std(values - terms @ np.linalg.lstsq(terms, values)[0]) <= _TIED * values.std())


def _fitted(outcome: Floats, terms: Floats, covariates: Floats, earlier: list[_Fit]) -> _Fit:
    """DoWhy sees plain numbers under names of our own."""
    with dowhy_contained():
        from dowhy.causal_estimators.linear_regression_estimator import LinearRegressionEstimator
        from dowhy.causal_identifier import IdentifiedEstimand

        causes, held = pd.DataFrame(terms).add_prefix("cause"), pd.DataFrame(covariates).add_prefix("held")
        table = pd.concat([causes, held], axis=1).assign(outcome=outcome)
        estimand = IdentifiedEstimand(
            None, list(causes), "outcome", backdoor_variables={"backdoor": list(held)}, identifier_method="backdoor"
        )
        fitted = LinearRegressionEstimator(estimand).fit(table).model
    places, inverse = slice(1, 1 + terms.shape[1]), fitted.model.pinv_wexog  # the intercept comes first
    # DoWhy's own interval knows of no earlier steps, and loads scatter more as they grow. So this is a
    # sandwich estimate (HC2), to which each slope that was taken out of the outcome passes on its error.
    leverage = np.einsum("ij,ji->i", fitted.model.exog, inverse)
    errors = inverse[places] * np.asarray(fitted.resid) / np.sqrt(np.maximum(1 - leverage, 1e-9))
    for fit in earlier:
        errors -= inverse[places] @ fit.terms @ fit.errors
    return _Fit(terms, np.asarray(fitted.params)[places], errors)
