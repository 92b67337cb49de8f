"""Recognising an optimiser's log. Its columns go together because it moved them so, which a search takes for edges."""

import re
from collections.abc import Collection, Mapping

import numpy as np

from ..arrays import Floats
from ..model.learned import Learned
from ..model.scm import Model

_COUNTER = re.compile(r"\b(gen|generation|iter|iteration|step|eval|evaluation)\b", re.IGNORECASE)
_FEWEST_ROWS = 40
_NEARER = 0.75  # the last runs' spread, or distance from the best, over the first runs'
_JUMPY = 0.5  # the variance of a standardised column's steps, which is 2 in random order
_FUNNEL = 0.3  # the best runs' spread over the worst runs'
_BETTER = 0.8  # the share of the first runs that a typical last run beats
_RECORDS = 0.2  # the share of runs that beat all before them
_TO_EACH_SIDE = 0.1


def optimised_outcome(columns: Mapping[str, Floats], outcomes: Collection[str], causes: Collection[str]) -> str | None:
    """The outcome on whose best value most of the `causes` close in, if there is one."""
    causes = [name for name in causes if np.ptp(columns[name])]
    if len(causes) < 2 or len(columns[causes[0]]) < _FEWEST_ROWS:
        return None
    # Small values of a skewed quantity lie close together, but not in logarithms.
    runs = np.column_stack([np.log(columns[name]) if columns[name].min() > 0 else columns[name] for name in causes])
    in_order = not any(_is_sorted(columns[name]) for name in (*causes, *outcomes) if not _COUNTER.search(name))
    for name in outcomes:
        for cost in (columns[name], -columns[name]):
            if (in_order and _closes_in(runs, cost)) or _is_funnel(runs[np.argsort(cost, kind="stable")]):
                return name
    return None


def outcome_of_tied_settings(model: Model, columns: Mapping[str, Floats]) -> str | None:
    """A log out of order shows no trend. It is still a simulation, with uneven columns that are loosely tied."""
    from ..discovery.sampled import DETERMINED, is_even
    from ..discovery.selection import Regressions

    graph, outcomes = model.oriented, model.outcomes
    varying = {name: columns[name] for name in model.variables if name in columns and np.ptp(columns[name])}
    table = Regressions(varying, model.variables)
    roots = [name for name in varying if not graph.parents(name)]
    if 2 * sum(is_even(varying[name], table.rows) for name in roots) >= len(roots):
        return None

    def is_loose(name: str, others: Collection[str]) -> bool:
        return table.quick(name, varying.keys() & others).unexplained > DETERMINED

    simulated = [name for name in outcomes if name in varying and not is_loose(name, varying.keys() - {name})]
    tied = (
        not set(outcomes).isdisjoint(graph.parents(name)) or is_loose(name, graph.parents(name))
        for name in varying
        if name not in outcomes and isinstance(model.mechanisms.get(name), Learned)
    )
    return simulated[0] if simulated and any(tied) else None


def _closes_in(runs: Floats, cost: Floats) -> bool:
    """Later runs are better, and nearer to the best. So are those of a series with a trend, which moves smoothly."""
    first, last = slice(max(len(runs) // 8, 10)), slice(-len(runs) // 4, None)
    improves = np.mean(cost[first] > np.median(cost[last])) > _BETTER and cost[len(cost) // 2 :].min() <= cost.min()
    z = runs / runs.std(axis=0)
    away = np.abs(z - z[cost.argmin()]).sum(axis=1)
    narrows = np.mean(z[last].std(axis=0) < _NEARER * z[first].std(axis=0)) > 0.5
    jumps = np.median(np.diff(z, axis=0).var(axis=0)) > _JUMPY
    # A local search may still be on its way, with ever smaller gains.
    records = np.mean(np.diff(np.minimum.accumulate(cost)) < 0)
    creeps = records > _RECORDS and cost[last].std() < _FUNNEL * cost[first].std()
    nears = np.median(away[last]) < _NEARER * np.median(away[first])
    return bool(improves and nears and (narrows or jumps or creeps))


def _is_sorted(column: Floats) -> bool:
    steps = np.diff(column)
    return bool((steps >= 0).all() or (steps <= 0).all())


def _is_funnel(ranked: Floats) -> bool:
    """The best runs crowd together with the worst on both sides of them, which no skewed or rising relation gives."""
    best, *_, worst = np.array_split(ranked, 4)
    crowded = best.std(axis=0) < _FUNNEL * worst.std(axis=0)
    middle = np.median(best, axis=0)
    around = np.minimum((worst < middle).mean(axis=0), (worst > middle).mean(axis=0)) > _TO_EACH_SIDE
    return bool(crowded.mean() > 0.5 and (crowded & around).sum() >= 2)
