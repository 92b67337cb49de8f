"""Discovery on a draft, keeping what its user has decided."""

from collections.abc import Callable, Collection, Mapping
from itertools import product
from typing import Any

from ..discovery.knowledge import Knowledge
from ..discovery.orientation import Acyclic
from ..graph.dag import Edge, Graph
from ..model.linked import linked_groups
from ..model.population import Marginal
from ..model.regimes import MIN_ROWS, Regime, regimes_of
from .columns import columns_of
from .decisions import combined, decisions
from .draft import Draft

Progress = Callable[[float, str], None]


def part_of(progress: Progress | None, start: float, end: float) -> Progress | None:
    return progress and (lambda share, doing: progress(start + share * (end - start), doing))


def search(
    draft: Draft, runs: Mapping[str, Any], method: str, progress: Progress | None, settled: Collection[str] = ()
) -> None:
    """Find the edges again, except between the `settled` nodes."""
    from ..discovery.discover import discover

    blueprint = draft.finished()
    variables, columns, _ = columns_of(blueprint, runs)
    # Pooled, logs and experiments would show links that neither has.
    rows = regimes_of(columns, blueprint.source.randomised).usual
    varying = {name: values for name, values in rows.columns.items() if values.min() < values.max()}
    columns = dict(rows.columns) if len(varying) == len(columns) else columns

    def stays(edge: Edge) -> bool:
        return set(edge) <= set(settled) or bool(draft.latent.intersection(edge)) or edge[1] in draft.stated

    kept = {edge: note for edge, note in draft.edges.items() if stays(edge) or note.origin == "user"}
    loose = {pair: note for pair, note in draft.undirected.items() if stays(pair)}
    closed = [(a, b) for a in variables for b in variables if a != b and stays((a, b)) and (a, b) not in kept]
    known = combined(decisions(blueprint), Knowledge(required=tuple(kept), forbidden=tuple(closed)))
    found = discover(
        columns,
        variables,
        inputs=[name for name in dict.fromkeys([*draft.source.inputs, *rows.randomised]) if name in variables],
        outcomes=draft.source.outcomes,
        knowledge=_among(known, variables),
        method=method,
        progress=progress,
    )
    graph = Graph(
        [*kept, *(edge for edge in found.graph.edges if not stays(edge))],
        draft.nodes,
        latent=draft.latent,
        undirected=[*loose, *(pair for pair in found.graph.undirected if not stays(pair))],
        confounded=[*draft.confounded, *found.graph.confounded],
        marks=draft.marks,
    )
    draft.take(graph, [*found.edges, *kept.values(), *loose.values()])
    draft.found = {name: text for name, text in draft.found.items() if name in settled}
    draft.found |= {n: f.text for n, f in found.formulas.items() if n not in settled and n not in draft.stated}
    draft.remarks += found.notes
    follow_experiments(draft, runs, settled)


def follow_experiments(draft: Draft, runs: Mapping[str, Any], settled: Collection[str] = ()) -> None:
    """Put right what a search of the logs alone can get wrong."""
    if draft.source.experiments:
        _direct_by(regimes_of(columns_of(draft.finished(), runs)[1], draft.source.randomised).experiments, draft)
        _link_experiments(draft, settled)


def _direct_by(experiments: list[Regime], draft: Draft) -> None:
    """What goes with a variable that was set at random follows from it, whatever the search made of the logs."""
    for randomised, columns, count in experiments:
        searched = [edge for edge, note in draft.edges.items() if note.origin in ("data", "design")]
        for effect, cause in [*searched, *(way for pair in draft.undirected for way in (pair, pair[::-1]))]:
            is_open = draft.knowledge.allows(cause, effect) and effect not in (*randomised, *draft.source.inputs)
            if count >= MIN_ROWS and cause in randomised and is_open and (cause, effect) not in draft.removed:
                pair = {name: Marginal.of(columns[name]).score_of(columns[name]) for name in (cause, effect)}
                rest = [edge for edge in draft.edges if edge != (effect, cause)]
                if linked_groups(pair, set(pair)) and Acyclic(draft.nodes, rest).add([cause], effect):
                    draft.edges.pop((effect, cause), None)
                    draft.add(cause, effect, "data")
                    draft.remarks.append(f"By the experiment, {cause} -> {effect}.")


def _link_experiments(draft: Draft, settled: Collection[str]) -> None:
    """In logs a hidden cause can mask an effect or turn it round, so it is left to the experiments to measure it."""
    for name, outcome in product(draft.source.experiments, draft.source.outcomes):
        edge = name, outcome
        is_open = name in draft.nodes and name not in draft.source.outcomes and not set(edge) <= set(settled)
        is_open &= edge not in (*draft.edges, *draft.removed) and outcome not in draft.stated
        if is_open and draft.knowledge.allows(*edge):
            rest = [other for other in draft.edges if other != edge[::-1]]
            if Acyclic(draft.nodes, rest).add([name], outcome):
                draft.edges.pop(edge[::-1], None)
                draft.add(name, outcome, "data")


def _among(known: Knowledge, names: Collection[str]) -> Knowledge:
    required, forbidden = (
        tuple(edge for edge in edges if edge[0] in names and edge[1] in names)
        for edges in (known.required, known.forbidden)
    )
    return Knowledge(required, forbidden, tuple(tuple(name for name in tier if name in names) for tier in known.tiers))
