"""How often the test of a graph finds a missing edge, and how often it faults a true graph.

    python -m benchmarks.checks [--cases 15] [--rows 400] [--seed 0]

Each case draws a graph of seven variables and a table from it. The true graph is tested, and then the same graph with
one edge, picked at random, left out. In the mixed family one variable is a category, one an exact product, and two
share a latent cause.

Found: the test fails. Pair named: a suggested edit joins the two ends. Exact edit: it is that very arrow.
"""

import time
from collections.abc import Callable
from typing import NamedTuple

import networkx as nx
import numpy as np
import pandas as pd
import typer

from causal_engine import Graph, Knowledge, Study
from causal_engine.arrays import Floats
from causal_engine.checks.dependence import Tester
from causal_engine.checks.implications import LEVEL, Implications, implications
from causal_engine.checks.smoothing import standardised
from causal_engine.graph.dag import Edge

FAMILIES = ("linear", "non-linear", "mixed")
_NAMES = list("ABCDEFG")
_CURVES: list[Callable[[Floats], Floats]] = [
    lambda x: np.tanh(2 * x),
    np.square,
    np.abs,
    lambda x: np.sin(2 * x),
    lambda x: np.maximum(x, 0),
]


class Case(NamedTuple):
    table: pd.DataFrame
    graph: Graph
    planted: Edge  # the edge to leave out


def drawn(family: str, rows: int, seed: int) -> Case:
    random, mixed = np.random.default_rng([seed, FAMILIES.index(family)]), family == "mixed"
    edges = [(a, b) for k, b in enumerate(_NAMES) for a in _NAMES[:k] if random.random() < 0.35]
    edges = list(dict.fromkeys([*edges, ("F", "G")]))
    if mixed:
        edges = [(a, b) for a, b in edges if b != "D"] + [("A", "D"), ("C", "D"), ("U", "C"), ("U", "E")]
    columns: dict[str, Floats] = {"U": random.normal(size=rows)}
    for name in _NAMES:
        parents, noise = [a for a, b in edges if b == name], random.normal(size=rows)
        terms = [standardised(columns[parent]) for parent in parents]
        if family != "linear":
            # Some causes act along a curve, some only through another, and the scatter is skewed and uneven.
            noise = (random.gamma(4, 0.5, rows) - 2) * (1 + 0.4 * np.tanh(terms[0]) if terms else 1)
            terms = [
                term * terms[0] if k and random.random() < 0.2 else _CURVES[random.integers(len(_CURVES))](term)
                for k, term in enumerate(terms)
            ]
        weights = random.uniform(0.4, 1, len(terms)) * random.choice([-1, 1], len(terms))
        values = noise + sum(weight * standardised(term) for weight, term in zip(weights, terms, strict=True))
        if mixed and name == "B":
            values = np.digitize(values, np.quantile(values, [0.3, 0.65])).astype(float)
        columns[name] = columns["A"] * columns["C"] if mixed and name == "D" else values + 20 * (mixed and name != "B")
    table = pd.DataFrame({name: columns[name] for name in _NAMES})
    if mixed:
        table["B"] = table["B"].map({0: "north", 1: "east", 2: "south"})
    graph = Graph(edges, _NAMES, latent=["U"] * mixed)
    # No table can show an edge to be missing if the graph without it implies nothing of that pair.
    telling = [edge for edge in edges if "U" not in edge and not (mixed and edge[1] == "D") and _shows(graph, edge)]
    return Case(table, graph, telling[random.integers(len(telling))])


def without(graph: Graph, edge: Edge) -> Graph:
    return Graph([other for other in graph.edges if other != edge], graph.nodes, latent=graph.latent)


def _shows(graph: Graph, edge: Edge) -> bool:
    dag = nx.DiGraph(graph.edges)
    dag.remove_edge(*edge)
    return nx.find_minimal_d_separator(dag, *edge, restricted=set(dag) - graph.latent) is not None


def tested(study: Study) -> Implications:
    """The first part of `Study.check`."""
    return implications(study.model, Tester(study.model, study._rows.usual.columns, len(study.runs)), (), Knowledge())


def main(cases: int = 15, rows: int = 400, seed: int = 0) -> None:
    print(f"{cases} cases of {rows} rows in each family. The stated level of false alarms is {LEVEL:.0%}.")
    print(f"{'Family':<12}{'False alarm':>12}{'Found':>8}{'Pair named':>12}{'Exact edit':>12}{'CPU s':>8}")
    for family in FAMILIES:
        counts, start = np.zeros(4), time.process_time()
        for number in range(seed, seed + cases):
            table, graph, (cause, effect) = drawn(family, rows, number)
            study = Study.from_table(table, ["G"], graph=graph)
            found = tested(study.edit(without(graph, (cause, effect))))
            named = any({edit.cause, edit.effect} == {cause, effect} for edit in found.edits.values())
            exact = f"add {cause} -> {effect}" in found.edits
            counts += [bool(tested(study).conflicts), bool(found.conflicts), named, exact]
        alarms, seen, pairs, exactly = counts / cases
        print(
            f"{family:<12}{alarms:>12.0%}{seen:>8.0%}{pairs:>12.0%}{exactly:>12.0%}{time.process_time() - start:>8.0f}"
        )


if __name__ == "__main__":
    typer.run(main)
