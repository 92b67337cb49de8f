"""From a record's latest blueprint to a study's contents."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ..arrays import Floats
from ..discovery.knowledge import Knowledge
from ..discovery.notes import EdgeNote
from ..discovery.orientation import extension
from ..errors import BadInput
from ..graph.dag import Graph
from ..model.formula import Formula
from ..model.learned import Learned
from ..model.region import locks
from ..model.scm import Model
from ..storage import Contents
from ..variables import Variable
from .columns import columns_of
from .decisions import decisions
from .record import Blueprint, Record, Revision, Source
from .search import Progress
from .steering import optimised_outcome, outcome_of_tied_settings


def fitted(record: Record, runs: Mapping[str, Any], earlier: Contents | None, progress: Progress | None) -> Contents:
    """An `earlier` study lends the mechanisms that have not been touched."""
    from ..model.fitting import fit_model

    blueprint = record.latest.blueprint
    graph, source = Graph.from_dagitty(blueprint.graph), blueprint.source
    variables, columns, formulas = columns_of(blueprint, runs)
    for name in source.outcomes:
        if len(variables[name].levels) > 2:
            raise BadInput(f"outcomes: {name!r} is a category of over two levels. Name a number.", "outcomes")
    if source.per and columns[source.per].min() <= 0:
        raise BadInput(f"per: {source.per!r} is not always positive. Name a floor area.", "per")
    lent = _untouched(earlier, columns) if earlier else None
    model = fit_model(
        extension(graph), variables, columns, formulas, source.outcomes, source.per, lent, progress, source.randomised
    )
    aside = source.aside | {name: "dropped from the graph" for name in source.variables if name not in graph.nodes}
    searched = _searched(model, blueprint) if record.method else ()
    model = replace(model, graph=graph, aside=aside, searched=searched, locks=_locks(model, columns, record.method))
    return Contents(_minding_an_optimiser(model, columns, record), dict(runs), record)


def _minding_an_optimiser(model: Model, columns: Mapping[str, Floats], record: Record) -> Model:
    source, edges = record.latest.blueprint.source, record.latest.blueprint.edges
    is_guessed = (
        bool(record.method)
        and not source.inputs
        and any(
            note.origin == "data" or (note.origin == "design" and note.effect not in source.outcomes) for note in edges
        )
    )
    if not is_guessed and not any(getattr(mechanism, "region", None) for mechanism in model.mechanisms.values()):
        return model
    causes = [name for name in source.inputs or source.variables if name in model.variables.keys() - source.outcomes]
    outcome = optimised_outcome(columns, source.outcomes, causes)
    outcome = outcome or (outcome_of_tied_settings(model, columns) if is_guessed else None)
    return replace(model, optimised=outcome, misled=is_guessed) if outcome else model


def _locks(model: Model, columns: Mapping[str, Floats], method: str | None) -> dict[str, tuple[str, ...]]:
    """Those between causes of one learned node. A search may have credited either, so after one they all count."""
    results = {name for name in model.variables if not {name, *model.ancestors[name]}.isdisjoint(model.outcomes)}
    groups = [m.parents for m in model.mechanisms.values() if isinstance(m, Learned)]
    groups += [tuple(name for name in model.variables if name not in results)] * bool(method)
    causes = {parent for name in model.mechanisms for parent in model.parents(name)}
    by_products = {name for name, m in model.mechanisms.items() if isinstance(m, Learned) and name not in causes}
    found: dict[str, tuple[str, ...]] = {}
    for group in groups:
        for name, others in locks({name: columns[name] for name in group}).items():
            found[name] = tuple(n for n in dict.fromkeys([*found.get(name, ()), *others]) if n not in by_products)
    return {name: others for name, others in found.items() if others}


def _untouched(earlier: Contents, columns: Mapping[str, Floats]) -> Model:
    """The earlier model, less the mechanisms that were fitted to other values, as of a formula since corrected."""
    model, (_, before, _) = earlier.model, columns_of(record_of(earlier).latest.blueprint, earlier.runs)
    same = {name for name, values in columns.items() if name in before and np.array_equal(values, before[name])}
    return replace(model, mechanisms={n: m for n, m in model.mechanisms.items() if same >= {n, *m.parents}})


def _searched(model: Model, blueprint: Blueprint) -> tuple[str, ...]:
    """The variables that were not set by design, and whose part in the outcomes nobody has confirmed."""
    known = decisions(blueprint)
    decided = {cause for cause, effect in (*known.required, *known.forbidden) if effect in model.outcomes}
    observed = {note.cause for note in blueprint.edges if note.origin == "data"}
    derived = model.mechanisms.keys() - blueprint.stated.keys()
    return tuple(name for name in model.variables if name in (observed | derived) - decided)


def refitted(contents: Contents, record: Record, progress: Progress | None) -> Contents:
    if contents.site:
        return replace(contents, model=_extended(contents.model, record), record=record)
    return fitted(record, contents.runs, contents, progress)


def record_of(contents: Contents) -> Record:
    """A model that was not made from a blueprint, such as the starter, starts its history as it stands."""
    if contents.record:
        return contents.record
    model = contents.model
    exact = {name for name, mechanism in model.mechanisms.items() if isinstance(mechanism, Formula)}
    edges = tuple(EdgeNote(a, b, "formula" if b in exact else "knowledge", None) for a, b in model.graph.edges)
    known = Knowledge(phases=tuple((name, v.phase) for name, v in model.variables.items() if v.phase))
    source = Source({}, 0, (), model.outcomes, model.per)
    blueprint = Blueprint(source, model.graph.to_dagitty(), edges, knowledge=known)
    return Record((Revision(1, "As shipped", "", blueprint, (), None),))


def _extended(model: Model, record: Record) -> Model:
    """A model whose mechanisms were fitted together takes additions, and no change to what it has."""
    blueprint, first = record.latest.blueprint, Graph.from_dagitty(record.revisions[0].blueprint.graph)
    graph, phases = Graph.from_dagitty(blueprint.graph), dict(blueprint.knowledge.phases)
    loose = {name for pair in graph.undirected for name in pair}
    for name in first.nodes:
        kept = name in graph.nodes and name not in (*graph.latent, *blueprint.stated, *loose)
        if not kept or set(graph.observed_parents[name]) != set(first.parents(name)):
            raise BadInput(
                f"edits: the causes of {name} are physics, to which the starter was fitted, so they cannot change. "
                "Add formula nodes, latent nodes or phases, or learn a study from runs of your own.",
                "edits",
            )
    variables = {name: variable for name, variable in model.variables.items() if name in first.nodes}
    mechanisms = {name: mechanism for name, mechanism in model.mechanisms.items() if name in variables}
    for name in (name for name in graph.order if name in blueprint.stated):
        formula = mechanisms[name] = Formula(blueprint.stated[name])
        for parent in formula.parents:
            if variables[parent].kind == "profile" or variables[parent].detail:
                raise BadInput(f"edits: {parent} is inner working, not one number. Use a listed variable.", "edits")
        variables[name] = Variable(name)
    variables = {name: replace(variable, phase=phases.get(name, "")) for name, variable in variables.items()}
    return replace(model, graph=graph, variables=variables, mechanisms=mechanisms)
