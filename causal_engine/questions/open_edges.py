"""Asking for a decision where an answer depends on what the data cannot show of the graph."""

from collections.abc import Collection
from itertools import product

from ..errors import NotIdentifiable, listed
from ..graph.dag import Graph
from ..model.formula import Formula
from ..model.scm import Model


def open_edge_assumptions(model: Model, fixed: Collection[str], outcomes: Collection[str]) -> list[str]:
    """Refuse if an effect depends on an edge's direction, and say so if only its split by path does.

    `fixed` are the variables that are changed or held. The effect is the same for every direction that the data
    allow unless a possibly causal path from them starts with an undirected edge (Perković, 2020).
    """
    graph = model.graph
    if not graph.undirected:
        return []
    either_way = [*graph.undirected, *(pair[::-1] for pair in graph.undirected)]
    onward = [(a, b) for a, b in (*graph.edges, *either_way) if b not in fixed]
    moving, felt = _reached(fixed, onward), _reached(outcomes, [(b, a) for a, b in onward])
    crossed = [(a, b) for a, b in either_way if a in moving and b in felt and b not in fixed]
    for first, second in crossed:
        if first in fixed or _reaches_one_end(graph, first, second, moving):
            raise NotIdentifiable(
                f"The answer depends on whether {first} causes {second} or the reverse, which the data cannot tell. "
                f"Decide it with the edit 'add {first} -> {second}' or 'add {second} -> {first}'.",
                "change",
            )
    taken = [f"{a} → {b}" for a, b in crossed if a in model.parents(b)]
    return [f"The split by path takes {listed(taken)}, though the data leave the direction open."] if taken else []


def searched_edge_assumptions(model: Model, fixed: Collection[str], outcomes: Collection[str]) -> list[str]:
    """Setting a variable apart from its causes relies on the route that a search chose, as no total effect does."""
    names = [name for name in model.searched if name in fixed]
    for name, outcome in product(names, outcomes):
        # An exact relation says nothing that its parts do not, so a search may give them its part in the outcome.
        causes, parents = model.ancestors[outcome], model.parents(name)
        if (
            isinstance(model.mechanisms.get(name), Formula)
            and name not in {outcome, *causes}
            and causes.issuperset(parents)
        ):
            raise NotIdentifiable(
                f"In the data {name} always follows exactly from {listed(parents)}, so they cannot show whether it "
                f"acts on {outcome} by itself. Change its causes and let it follow, or decide it with the edit "
                f"'add {name} -> {outcome}' or 'forbid {name} -> {outcome}'.",
                "change",
            )
    labels = [model.labels[name] for name in names]
    doubt = "This relies on the edges that were discovered for {}, and on the table holding every common cause."
    return [doubt.format(listed(labels))] if labels else []


def about_optimiser(model: Model) -> str:
    return (
        f"The runs look like an optimiser's search for the best {model.optimised}. Columns that it moved together pass "
        "for causes of each other, so the discovered graph cannot answer a what-if. Learn again, with the columns "
        "that were set named as inputs, or with a graph."
    )


def _reaches_one_end(graph: Graph, first: str, second: str, moving: set[str]) -> bool:
    """The data would have directed such an edge, so it is the user who has left it open."""
    joined = {name for pair in (*graph.edges, *graph.undirected) if second in pair for name in pair}
    return any(parent in moving and parent not in joined for parent in graph.parents(first))


def _reached(starts: Collection[str], steps: list[tuple[str, str]]) -> set[str]:
    reached = set(starts)
    while more := {end for start, end in steps if start in reached} - reached:
        reached |= more
    return reached
