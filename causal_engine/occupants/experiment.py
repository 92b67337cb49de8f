"""Reading an experiment's events, its pilot graph, and a performance target."""

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np

from ..arrays import Floats
from ..errors import BadInput, listed, shown
from ..graph.adding import extended
from ..graph.dag import Graph
from ..learning.first import graph_in, names_in
from ..tables.names import words
from ..tables.table import Table, read_table
from ..variables import Variable, rounded
from .curves import CURVES, decades
from .pilot import barred_in, column_in, in_columns
from .switching import Contexts, Events, Target

MIN_EVENTS, MAX_EVENTS, MAX_LEVELS, MAX_CELLS, MAX_POINTS = 30, 10_000, 6, 256, 200
_LUX = Variable("illuminance", unit="lux", least=0, most=200_000)
_SHARE = Variable("share", least=0, most=1)
_NAMED_AT = np.array([10.0, 20, 50, 100, 200, 500])  # lux, where a published curve is the target
_LIGHT = re.compile(r"\b(illuminance|lux|lx)\b")
_OUTSIDE = re.compile(r"\b(outdoor|outside|exterior|external|sky)\b")
_SWITCH = re.compile(r"\b(lights?|lamps?|lit|switch\w*|on)\b")
_OTHER_UNIT = re.compile(r"\b(fc|foot ?candles?|ft ?cd|klx|klux|kilolux)\b")
_PERSON = re.compile(r"(participant|subject|respondent|person|session|trial|event)( (id|no|number|#))?")


@dataclass(frozen=True)
class Experiment:
    """In `columns` the outcome is 1 for on, the illuminance is in decades, and a number is as it was recorded."""

    outcome: str
    illuminance: str
    variables: dict[str, Variable]
    columns: dict[str, Floats]
    inputs: tuple[str, ...]  # set by the experiment's designer
    contexts: Contexts
    levels: dict[str, Floats]  # for each factor, each event's level
    events: Events
    pilot: Graph
    notes: list[str]


def read_experiment(
    source: Any,
    outcome: str | None = None,
    illuminance: str | None = None,
    context: Iterable[str] | None = None,
    on: str | None = None,
    pilot: Any = None,
    **reading: Any,
) -> Experiment:
    """`reading` has the table reader's inputs, ignore and corrections."""
    graph, asked = graph_in(pilot), names_in(context, "context")
    table = read_table(
        source,
        outcomes=None if outcome is None else [outcome],
        inputs=names_in(reading.get("inputs"), "inputs") or None,
        ignore=names_in(reading.get("ignore"), "ignore"),
        corrections=reading.get("corrections"),
        least_rows=MIN_EVENTS,
    )
    if table.rows > MAX_EVENTS:
        raise BadInput(f"table: {table.rows:,} events are over the limit of {MAX_EVENTS:,}. Give a sample.", "table")
    # Events are meant to repeat.
    table = replace(table, notes=tuple(note for note in table.notes if "equal to an earlier row" not in note))
    named = [name for name in table.variables if _SWITCH.search(words(name)) and not _OUTSIDE.search(words(name))]
    likely = list(table.outcomes) or [name for name in named if table.variables[name].is_yes_no] or named
    outcome = _column(table, outcome, likely, "outcome", "says whether the lights were on")
    lux = _lux(table, illuminance := _illuminance(table, illuminance, "illuminance"), "illuminance")
    lit, notes = _lit(table.variables[outcome], table.columns[outcome], on), list(table.notes)

    graph = graph and in_columns(graph, table)
    barred = barred_in(graph, illuminance, outcome) if graph else {}
    names = [column_in(table, name, "context") for name in asked] or list(table.variables)
    factors = {}
    for name in (name for name in names if name not in (outcome, illuminance)):
        if not (fault := barred.get(name) or _unfit(table, name, bool(asked or (graph and name in graph.nodes)))):
            factors[name] = _factor(table.variables[name], table.columns[name], notes)
        elif asked:
            raise BadInput(f"context: {name} {fault}. Leave it out.", "context")
        else:
            notes.append(f"{name} is not taken as context: it {fault}.")
    levels = {name: values for name, (_, values) in factors.items()}
    shares = tuple(np.bincount(values.astype(int)) / table.rows for values in levels.values())
    contexts = _checked(Contexts(tuple(variable for variable, _ in factors.values()), shares))

    if graph is None:
        graph = Graph([(name, outcome) for name in (illuminance, *factors)])
    elif forgotten := [name for name in factors if name not in graph.nodes]:
        graph = extended(graph, nodes=forgotten)
        notes.append(f"Added to the pilot graph as context, at first with no edges: {listed(forgotten)}.")
    observed = set(graph.nodes) - graph.latent
    ends = {outcome: Variable(outcome, kind="count", least=0, most=1), illuminance: Variable(illuminance)}
    variables = {name: variable for name, variable in table.variables.items() if name in observed} | ends
    columns = {name: table.columns[name] for name in variables} | {outcome: lit, illuminance: decades(lux)}
    events = Events(lux, contexts.cells(levels), lit)
    return Experiment(outcome, illuminance, variables, columns, table.inputs, contexts, levels, events, graph, notes)


def read_target(source: Any) -> Target:
    """A curve's name, a mapping from lux to the share of events with the lights on, or a table of those two."""
    if isinstance(source, str) and source.casefold() in CURVES:
        return Target(_NAMED_AT, CURVES[source.casefold()](_NAMED_AT))
    notes: tuple[str, ...] = ()
    if isinstance(source, Mapping):
        lux = [_LUX.encoded(key, "target") for key in source]
        shares = [_SHARE.encoded(value, "target") for value in source.values()]
    else:
        try:
            table = read_table(source, least_rows=2)
        except BadInput as refusal:
            raise BadInput(f"target: {str(refusal).removeprefix('table: ')}", "target") from None
        if len(table.variables) != 2 or any(variable.levels for variable in table.variables.values()):
            fault = f"its columns are {listed(table.variables)}. Give two of numbers: illuminance, and the share lit."
            raise BadInput(" ".join([f"target: {fault}", *table.notes]), "target")
        light, notes = _illuminance(table, None, "target"), tuple(f"In the target: {note}" for note in table.notes)
        other = next(variable for name, variable in table.variables.items() if name != light)
        values = table.columns[other.name]
        values = values / (100 if other.unit == "%" and values.max() > 1 else 1)  # "[%]" may stand over fractions
        lux, shares = _lux(table, light, "target").tolist(), [_SHARE.encoded(x, "target") for x in values.tolist()]
    if not 0 < len(lux) <= MAX_POINTS:
        raise BadInput(f"target: it has {len(lux):,} points. Give from 1 to {MAX_POINTS}.", "target")
    return Target(np.array(lux), np.array(shares), notes)


def lux_in(value: Any) -> float:
    return _LUX.encoded(value, "illuminance")


def _column(table: Table, named: str | None, likely: list[str], field: str, purpose: str) -> str:
    if named is not None:
        return column_in(table, named, field)
    if len(likely) != 1:
        remedy = "Head it 'illuminance'" if field == "target" else f"Name it as the {field}"
        fault = f"it is not clear which column {purpose}, of {listed(likely or list(table.variables), 'or')}"
        raise BadInput(" ".join([f"{field}: {fault}. {remedy}.", *table.notes]), field)
    return likely[0]


def _illuminance(table: Table, named: str | None, field: str) -> str:
    said = {name: _plain(f"{name} {variable.unit}") for name, variable in table.variables.items()}
    likely = [name for name, text in said.items() if _LIGHT.search(text) and not _OUTSIDE.search(text)]
    return _column(table, named, likely, field, "holds the light on the desk")


def _plain(text: str) -> str:
    return words(re.sub(r"[\[\](){}]", " ", text))


def _lux(table: Table, name: str, field: str) -> Floats:
    variable, values = table.variables[name], table.columns[name]
    is_foreign = variable.unit.casefold() not in ("", "lux", "lx") or _OTHER_UNIT.search(_plain(name))
    if variable.levels or (is_foreign and variable.unit.casefold() not in ("lux", "lx")):
        raise BadInput(f"{field}: {name} is not a number in lux. Convert it: a foot-candle is 10.76 lux.", field)
    for extreme in (values.min(), values.max()):
        _LUX.encoded(float(extreme), field)
    return values


def _lit(variable: Variable, values: Floats, on: str | None) -> Floats:
    if not variable.is_yes_no:
        fault = "must be yes or no for each event, or 1 or 0. If it has two codes, correct its type to category."
        fault = (
            f"has {listed(map(shown, variable.levels))}. Write just two, such as yes and no."
            if variable.levels
            else fault
        )
        raise BadInput(f"outcome: {variable.name} {fault}", "outcome")
    if on is not None:
        return 1.0 * (values == variable.encoded(on, "on"))
    if not variable.levels:
        return values
    said = [set(words(level).split()) for level in variable.levels]
    lit = [k for k, its in enumerate(said) if its & {"on", "yes", "y", "true"} and not its & {"no", "not", "off"}]
    if len(lit) != 1:
        choices = listed(map(shown, variable.levels), "or")
        raise BadInput(f"on: it is not clear whether {choices} means that the lights are on. Say which.", "on")
    return 1.0 * (values == lit[0])


def _unfit(table: Table, name: str, is_chosen: bool) -> str:
    if len(table.variables[name].levels) > MAX_LEVELS:
        return f"has over {MAX_LEVELS} levels"
    return "names who or when" if not is_chosen and _PERSON.fullmatch(words(name)) else ""


def _factor(variable: Variable, values: Floats, notes: list[str]) -> tuple[Variable, Floats]:
    """As a category. A number with many values is cut into thirds."""
    if variable.levels:
        return variable, values
    distinct, levels = np.unique(values, return_inverse=True)
    labels = ["no", "yes"] if variable.is_yes_no else [f"{value:.12g}" for value in distinct]
    if len(distinct) > MAX_LEVELS:
        cuts = np.unique(np.quantile(values, [1 / 3, 2 / 3], method="lower").clip(max=distinct[-2]))
        levels, ends = np.searchsorted(cuts, values), [rounded(float(x)) for x in (distinct[0], *cuts, distinct[-1])]
        labels = ["low", "middle", "high"] if len(cuts) == 2 else ["low", "high"]
        bands = [f"{label} ({low} to {high})" for label, (low, high) in zip(labels, pairwise(ends), strict=True)]
        notes.append(f"{variable.name} is taken in bands: {listed(bands)}.")
    return Variable(variable.name, kind="category", levels=tuple(labels)), levels.astype(float)


def _checked(contexts: Contexts) -> Contexts:
    if not contexts.factors:
        raise BadInput("context: no column describes it. Add one, such as occupancy or leaving.", "context")
    if (cells := math.prod(contexts.sizes)) > MAX_CELLS:
        names = listed(factor.name for factor in contexts.factors)
        fault = f"{names} make {cells:,} combinations, over the limit of {MAX_CELLS}"
        raise BadInput(f"context: {fault}. Name fewer, or merge levels.", "context")
    return contexts
