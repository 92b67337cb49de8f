"""A new study from a table."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from ..discovery.knowledge import Knowledge
from ..errors import BadInput, shown, suggestion
from ..graph.dag import Graph
from ..model.formula import Formula
from ..model.regimes import MIN_ROWS
from ..storage import Contents
from ..tables.names import matching
from ..tables.table import Table, read_table
from .decisions import adopt
from .draft import Draft
from .edits import replace_graph
from .fit import fitted
from .record import Blueprint, Record, Source
from .search import Progress, part_of, search

_SEARCH_SHARE = 0.4


def learned(
    table: Any,
    reading: Mapping[str, Any],
    graph: Any,
    formulas: Any,
    per: str | None,
    knowledge: Knowledge | None,
    mapping: Any,
    method: str | None,
    progress: Progress | None,
) -> Contents:
    """The arguments are those of `Study.from_table`. `reading` has those that say how to read the table."""
    from ..discovery.discover import METHODS

    graph, formulas = graph_in(graph), {} if formulas is None else formulas
    if not isinstance(formulas, Mapping):
        raise BadInput(f"formulas: {shown(formulas)} is not a mapping. Give {{'name': 'formula'}}.", "formulas")
    if graph and method:
        raise BadInput("method: a graph is given, so there is none to discover. Leave one of them out.", "method")
    method = None if graph else str(method or "auto").casefold()
    if method and method not in METHODS:
        raise BadInput(f"method: there is none called {shown(method)}. {suggestion(method, METHODS)}", "method")
    if progress:
        progress(0, "Reading the table")

    formulas = {str(name): text for name, text in formulas.items()}
    outcomes = names_in(reading["outcomes"], "outcomes")
    derived = [name for name in outcomes if matching(name, formulas)]
    used = [name for text in formulas.values() for name in Formula(text).parents] if graph else []
    read = read_table(
        table,
        outcomes=[name for name in outcomes if name not in derived] if outcomes else None,
        inputs=names_in(reading["inputs"], "inputs") or None,
        ignore=names_in(reading["ignore"], "ignore"),
        corrections=reading["corrections"],
        only=graph and list(dict.fromkeys([*(n for n in graph.nodes if n not in graph.latent), *formulas, *used])),
        optional=[*formulas, *(node for node in (graph.nodes if graph else ()) if matching(node, formulas))],
        least_rows=MIN_ROWS,
    )
    draft = _draft(read, graph, formulas)
    draft.source = _with_outcomes(draft, outcomes or list(read.outcomes), per)
    if knowledge is not None:
        adopt(draft, knowledge, mapping)
    elif mapping:
        raise BadInput("mapping: there is no knowledge to map the columns on to. Give knowledge= too.", "mapping")
    if method:
        search(draft, read.columns, method, part_of(progress, 0, _SEARCH_SHARE))
    blueprint = draft.finished()
    action = f"Learn from {read.rows:,} runs, {f'by {method}' if method else 'with a given graph'}"
    record = Record(method=method).then(action, blueprint, draft.remarks)
    return fitted(record, read.columns, None, part_of(progress, _SEARCH_SHARE * bool(method), 1))


def names_in(names: Any, field: str) -> list[str]:
    if not isinstance(names, Iterable | None):
        raise BadInput(f"{field}: {shown(names)} is not a list of column names. Give one.", field)
    return [] if names is None else [str(name) for name in ([names] if isinstance(names, str) else names)]


def graph_in(graph: Any) -> Graph | None:
    if isinstance(graph, str) and ("{" in graph or "->" in graph):
        return Graph.from_dagitty(graph)
    if isinstance(graph, str | os.PathLike):
        return Graph.read(graph)
    if not isinstance(graph, Graph | None):
        raise BadInput(f"graph: {shown(graph)} is not a graph. Give a Graph, DAGitty text or its path.", "graph")
    return graph


def _draft(table: Table, graph: Graph | None, formulas: Mapping[str, str]) -> Draft:
    source = Source(table.variables, table.rows, table.inputs, (), None, table.readings, table.notes)
    source = source.marked(table.randomised)
    extra = [name for name in formulas if not matching(name, table.variables)]
    draft = Draft(Blueprint(source, Graph(nodes=[*table.variables, *extra]).to_dagitty()), "graph")
    if graph:
        names = list(draft.nodes)
        replace_graph(draft, graph, "given")
        draft.nodes |= dict.fromkeys(names)
    for name, text in formulas.items():
        name = draft.named(name)
        drawn = draft.parents(name)
        draft.define(name, text)
        for cause in drawn:  # so that a formula which disagrees with the graph is refused
            draft.add(cause, name, "given")
        for cause in set(draft.parents(name)) - set(drawn) if drawn else ():
            del draft.edges[cause, name]
    return draft


def _with_outcomes(draft: Draft, outcomes: list[str], per: str | None) -> Source:
    observed = [name for name in draft.nodes if name not in draft.latent]
    if not outcomes:
        raise BadInput(f"outcomes: none is named. Name one or more of: {', '.join(observed[:60])}.", "outcomes")
    named = tuple(dict.fromkeys(draft.named(name, "outcomes") for name in outcomes))
    return replace(draft.source, outcomes=named, per=draft.named(per, "per") if per else None)
