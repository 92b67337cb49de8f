"""From a graph and a table's columns to a model."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from ..arrays import Flags, Floats
from ..errors import BadInput, listed
from ..graph.confounding import biasing_path
from ..graph.dag import Graph
from ..variables import Variable
from .circles import as_one_arc
from .deconfounding import Deconfounding
from .exact import exact_formula, ties
from .families import FAMILIES, Rows
from .formula import Formula
from .learned import Choice, Columns, Learned
from .population import Marginal, population_of
from .regimes import regimes_of
from .regression import sample
from .remedy import Remedy
from .scm import Mechanism, Model, residual_of, rounding_of
from .selection import chosen, residuals
from .terms import plain_terms

MAX_TERMS = 400
MAX_LEVELS = 24
_DRAWS = 256


def fit_model(
    graph: Graph,
    variables: Mapping[str, Variable],
    columns: Columns,
    formulas: Mapping[str, Formula],
    outcomes: tuple[str, ...],
    per: str | None,
    earlier: Model | None = None,
    progress: Callable[[float, str], None] | None = None,
    randomised: Mapping[str, Flags] | None = None,
) -> Model:
    """One mechanism for each observed node that has parents: its formula, an exact relation, or a learned surface.

    An `earlier` model of the same rows lends every mechanism that a fresh fit would only repeat.
    `progress` is told the share that is done, and what comes next.
    `randomised` has, by variable, the rows that are experiments on it. Those are fitted apart, as remedies.
    """
    variables = {name: variables[name] for name in graph.order if name not in graph.latent}
    in_formulas = {*formulas, *(parent for formula in formulas.values() for parent in formula.parents)}
    periods = {name: v.period for name, v in variables.items() if v.period and name not in in_formulas}
    columns = {**columns, **{name: as_one_arc(columns[name], period) for name, period in periods.items()}}
    everything, rows = columns, regimes_of(columns, randomised or {})
    columns = rows.usual.columns
    # A way round a hidden cause rests on few rows, or on their outskirts.
    is_wary = bool(rows.experiments or graph.latent or graph.confounded)
    learn = partial(_learn, is_wary=is_wary)
    earlier = earlier if earlier and earlier.is_wary == is_wary else None
    mechanisms: dict[str, Mechanism] = {}
    remedies: dict[str, tuple[Remedy, ...]] = {}
    shortfalls: dict[str, str] = {}
    samples: dict[str, Floats] = {}
    extra: dict[str, Marginal] = {}
    causes = {parent for name in variables for parent in graph.observed_parents[name]}
    work, done = sum(len(graph.observed_parents[name]) for name in variables), 0
    for name, variable in variables.items():
        parents = {parent: variables[parent] for parent in variables if parent in graph.observed_parents[name]}
        if not parents:
            samples[name] = columns[name]
            continue
        if progress:
            progress(done / work, f"Fitting {name}")
        done += len(parents)
        if len(variable.levels) == 2 and name in outcomes:
            variables[name] = variable = replace(variable, label=f"{variable.label} (share {variable.levels[1]!r})")
        mechanism = formulas.get(name)
        # A hidden cause can make a relation exact without making it causal.
        if not mechanism and len(variable.levels) <= 2 and not biasing_path(graph, name, parents):
            mechanism = _exact(everything[name], parents, everything)
        if mechanism:
            before = earlier.mechanisms.get(name) if earlier else None
            mechanisms[name] = before if isinstance(before, Formula) and before.text == mechanism.text else mechanism
            continue
        variables[name] = variable = _with_observed_domain(variable, everything[name])
        mechanisms[name] = learned = _kept(earlier, variable, parents) or learn(variable, parents, columns)
        if (variable.kind != "number" and name in causes) or isinstance(learned, Choice):
            extra[rounding_of(name)] = Marginal.uniform(1e-6, 1 - 1e-6)
        if name in causes and not variable.is_yes_no and not variable.levels:
            samples[residual_of(name)] = residuals(learned, columns, columns[name])
        if not is_wary:
            continue
        if isinstance(learned, Choice):
            shortfalls[name] = "Experiments and instruments cannot serve for a category of over two levels."
        else:
            found = Deconfounding(graph, variables, name, learned, rows, learn)
            remedies |= {name: found.remedies} if found.remedies else {}
            shortfalls |= {name: " ".join(found.shortfalls)} if found.shortfalls else {}
            for remedy in found.remedies if residual_of(name) in samples else ():
                extra[remedy.residual] = Marginal.of(found.residuals(remedy))
    ranges = {name: (float(columns[name].min()), float(columns[name].max())) for name in variables}
    population = population_of(samples, set(variables), extra, _DRAWS)
    model = Model(graph, variables, mechanisms, population, ranges, outcomes, per)
    return replace(model, remedies=remedies, shortfalls=shortfalls, overridden=rows.usual.randomised, is_wary=is_wary)


def _with_observed_domain(variable: Variable, values: Floats) -> Variable:
    """Keep a learned count whole, a switch at 0 or 1, and a ratio between them."""
    if variable.kind == "number" and values.min() >= 0:
        if values.max() <= 1:
            return replace(variable, kind="number" if (values % 1).any() else "count", least=0, most=1)
        if values.max() <= 100 and not (values % 1).any():
            return replace(variable, kind="count")
    return variable


def _exact(values: Floats, parents: Mapping[str, Variable], columns: Columns) -> Formula | None:
    if any(parent.kind == "category" for parent in parents.values()):
        return None
    varying = {name: columns[name] for name in parents}
    # Among tied or constant parents several formulas fit, and they disagree about interventions.
    if any(column.min() == column.max() for column in varying.values()):
        return None
    formula = exact_formula(values, varying, as_mechanism=True)
    return None if formula is None or ties(varying) else formula


def _kept(earlier: Model | None, variable: Variable, parents: Mapping[str, Variable]) -> Learned | None:
    mechanism = earlier.mechanisms.get(variable.name) if earlier else None
    if not earlier or not isinstance(mechanism, Learned) or set(mechanism.parents) != set(parents):
        return None
    pairs = [(now, earlier.variables[now.name]) for now in (variable, *parents.values())]
    return mechanism if all((now.levels, now.period) == (then.levels, then.period) for now, then in pairs) else None


def _learn(variable: Variable, parents: Mapping[str, Variable], columns: Columns, is_wary: bool) -> Learned:
    varying = [parent for parent in parents.values() if np.ptp(columns[parent.name]) > 0]
    tied = ties({parent.name: columns[parent.name] for parent in varying if len(parent.levels) <= 2})
    free = [parent for parent in varying if parent.name not in tied]
    if len(plain_terms(free, columns, "linear")) > MAX_TERMS:
        raise BadInput(f"graph: {variable.name!r} has over {MAX_TERMS} parents and levels. Give it fewer.", "graph")
    values = columns[variable.name]
    order = sample(len(values), len(values))
    shuffled = {name: columns[name][order] for name in parents}

    def learned(target: Floats) -> Learned:
        return replace(chosen(Rows(free, shuffled, target[order]), is_wary), parents=tuple(parents), ties=tied)

    if len(variable.levels) <= 2:
        return learned(values)
    if len(variable.levels) > MAX_LEVELS:
        raise BadInput(
            f"graph: {variable.name!r} has causes and {len(variable.levels)} levels, where {MAX_LEVELS} is the most. "
            f"Merge its rare levels, or remove its edges from {listed(parents)}.",
            "graph",
        )
    levels = [learned((values == level) * 1.0) for level in range(len(variable.levels))]
    error = float(np.bincount(values.astype(int), minlength=len(levels)) @ [each.error or 0 for each in levels])
    family = max((each.family for each in levels), key=FAMILIES.index)
    # Each chance that goes to a wrong level is also missing from the right one.
    first = replace(levels[0], family=family, error=error / len(values) / 2)
    return Choice(**vars(first), others=tuple(levels[1:]))
