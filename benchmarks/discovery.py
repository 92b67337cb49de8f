"""Graph discovery beside causal-learn: `python -m benchmarks.discovery --help`. Times are CPU seconds."""

import re
import time
import tracemalloc
import warnings
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import pandas as pd
import typer

from causal_engine import Graph, Study
from causal_engine.discovery.discover import Discovery, discover, extension
from causal_engine.discovery.peers import links_of
from causal_engine.graph.dag import Edge
from causal_engine.variables import Variable
from examples import paper as case

from .discovery_tables import DEVELOPMENT, HELD_OUT, energyplus_table
from .office_runs import OUTCOMES

app = typer.Typer(help=__doc__, add_completion=False)
PAPER_COLUMNS = [name for name in case.GRAPH.nodes if name != "WWR"]


def discovered(table: pd.DataFrame, **options: Any) -> Discovery:
    columns = {name: table[name].to_numpy(float) for name in table}
    return discover(columns, {name: Variable(name) for name in table}, **options)


def distance(truth: Iterable[Edge], edges: Iterable[Edge], undirected: Iterable[Edge] = ()) -> int:
    """The structural Hamming distance: pairs whose edge is missing, extra, reversed or left undirected."""
    found = {*edges, *undirected, *((b, a) for a, b in undirected)}
    return len({frozenset(pair) for pair in found.symmetric_difference(truth)})


def reference(method: str, table: pd.DataFrame) -> tuple[list[Edge], list[Edge]]:
    """causal-learn's own GES or DGES, on standardised columns: its directed and its undirected edges."""
    from causallearn.search.ScoreBased.DGES import dges
    from causallearn.search.ScoreBased.GES import ges

    with warnings.catch_warnings(action="ignore"):
        found = {"ges": ges, "dges": dges}[method](((table - table.mean()) / table.std()).to_numpy())
    return links_of(found["G"].graph, list(table))[:2]


def _distances(table: pd.DataFrame, truth: list[Edge], **options: Any) -> dict[str, float]:
    graph = discovered(table, resamples=0, **options).graph
    row = {"rows": len(table), "columns": table.shape[1], "true edges": len(truth)}
    found: dict[str, float] = {"Katydid": distance(truth, graph.edges, graph.undirected)}
    for method in ("ges", "dges"):
        try:
            found[method] = distance(truth, *reference(method, table))
        except np.linalg.LinAlgError, ValueError:
            found[method] = np.nan
    return row | found | {"ratio": round(found["Katydid"] / np.fmin(found["ges"], found["dges"]), 2)}


def _timed(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


@app.command()
def energyplus(held_out: bool = True) -> None:
    """Distance from the true graph on tables of EnergyPlus runs. The outcomes are named, and the inputs are not."""
    recipes = HELD_OUT if held_out else DEVELOPMENT
    rows = {name: _distances(*energyplus_table(recipe), outcomes=OUTCOMES) for name, recipe in recipes.items()}
    results = pd.DataFrame(rows).T
    print(results.to_string())
    print(f"Ratio of the totals: {results['Katydid'].sum() / results[['ges', 'dges']].min(axis=1).sum():.2f}")


@app.command()
def sachs(table: Path, graph: Path) -> None:
    """The same on Sachs's proteins, from github.com/cmu-phil/example-causal-datasets."""
    truth = re.findall(r"(\w+) --> (\w+)", graph.read_text(encoding="utf-8"))
    print(_distances(pd.read_csv(table, sep="\t"), truth))


@app.command()
def paper(box: Path, random: Annotated[Path, typer.Argument(help="The two tables of examples/paper.py.")]) -> None:
    """The paper's graph, its two effects with no graph given, and the time beside GES with DoWhy-GCM."""
    from dowhy import gcm
    from networkx import DiGraph

    boxes = pd.read_csv(box).drop(columns="File")
    table = boxes[PAPER_COLUMNS]
    plain = discovered(table, method="ges", resamples=0).graph
    edges, undirected = reference("ges", table)
    print(f"GES is causal-learn's: {plain == Graph(edges, table, undirected=undirected)}. Open: {plain.undirected}")
    found = discovered(boxes, outcomes=[case.OUTCOME])
    print(*found.notes, f"Causes of Volume: {found.graph.parents('Volume')}", sep="\n")

    shapes = pd.read_csv(random)
    for label, runs in (("All columns", shapes), ("The paper's columns", shapes[PAPER_COLUMNS])):
        study = Study.from_table(runs, outcomes=[case.OUTCOME])
        for kind, given in (("average", {}), ("conditional", case.GIVEN)):
            answer = study.whatif(change={"Height": (case.BEFORE, case.AFTER)}, given=given)[case.OUTCOME]
            figures = f"{answer.effect:.1f} ({answer.low:.1f} to {answer.high:.1f})"
            print(f"{label}, {kind} effect: {figures}. EnergyPlus: {case.ENERGYPLUS[kind]}")

    def theirs() -> None:
        edges, undirected = reference("ges", table)
        model = gcm.StructuralCausalModel(DiGraph(extension(Graph(edges, undirected=undirected)).edges))
        gcm.auto.assign_causal_mechanisms(model, table)
        gcm.fit(model, table)

    gcm.config.disable_progress_bars()
    gcm.config.set_default_n_jobs(1)  # so that all its work is counted
    ours, other = _timed(lambda: Study.from_table(table, outcomes=[case.OUTCOME])), _timed(theirs)
    print(f"Learning: {ours:.1f} s. GES and DoWhy-GCM: {other:.1f} s. Ratio: {ours / other:.2f}")


def _large_table(rows: int) -> pd.DataFrame:
    random = np.random.default_rng(0)
    x = random.uniform(1, 2, (30, rows))
    products = {f"product {k}": x[k] * x[k + 1] for k in range(4)}
    curves = {f"curve {k}": np.tanh(x[k] * x[k + 8] - 2) + x[k + 12] + random.normal(0, 0.05, rows) for k in range(4)}
    load = sum(products.values()) * x[20] + sum(curves.values()) + np.sqrt(x[21:].sum(axis=0))
    results = {"load": load + random.normal(0, 0.1, rows), "cost": x[:10].sum(axis=0) ** 2 + random.normal(0, 1, rows)}
    return pd.DataFrame({f"input {k}": values for k, values in enumerate(x)} | products | curves | results)


@app.command()
def scale() -> None:
    """Time and memory to discover and fit 40 columns, as the rows grow."""
    for rows in (1_000, 10_000, 100_000):
        table = _large_table(rows)
        seconds = _timed(lambda table=table: Study.from_table(table, outcomes=["load", "cost"]))  # type: ignore[misc]
        print(f"{rows:,} rows: {seconds:.1f} s")
    tracemalloc.start()
    Study.from_table(table, outcomes=["load", "cost"])
    print(f"Most memory allocated at once: {tracemalloc.get_traced_memory()[1] / 1e6:.0f} MB")


if __name__ == "__main__":
    app()
