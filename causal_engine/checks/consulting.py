"""Putting a study's question to the second opinion."""

from typing import Any

import pandas as pd

from ..graph.confounding import randomised
from ..graph.dag import Graph
from ..model.regimes import Regime, Regimes
from ..model.scm import Model
from ..questions.question import Question
from .grounds import methods
from .opinion import SecondOpinion
from .second_opinion import backdoor_regression


def regime_behind(model: Model, rows: Regimes, question: Question) -> Regime:
    """The rows that an answer is read from. Pooled with the logs, an experiment would share their bias."""
    is_tried = "experiment" in methods(model, question)
    fitting = (
        each for each in rows.experiments if is_tried and not question.changes.keys().isdisjoint(each.randomised)
    )
    return next(fitting, rows.usual)


def graph_and_runs(model: Model, regime: Regime) -> tuple[Graph, pd.DataFrame]:
    """The graph that holds in some rows, and those rows with their categories named."""
    runs = pd.DataFrame(regime.columns)
    for name, variable in model.variables.items():
        if variable.levels:
            runs[name] = runs[name].map(variable.decoded)
    return randomised(model.graph, regime.randomised), runs


def opinions(model: Model, graph: Graph, runs: pd.DataFrame, question: Question) -> dict[str, SecondOpinion]:
    """Facts that have no column are averaged over."""
    variables, labels = model.variables, model.labels
    given = {name: variables[name].decoded(value) for name, value in question.given.items() if name in runs}
    changes: dict[str, Any] = {
        name: tuple(None if side is None else variables[name].decoded(side) for side in change)
        for name, change in question.changes.items()
        if name not in question.followers
    }
    (cause, (before, after)), *also = changes.items()
    held = sorted(question.hold)
    shares = {name: runs[name] == variables[name].levels[1] for name in question.outcomes if variables[name].levels}
    runs = runs.assign(**{name: share.astype(float) for name, share in shares.items()})
    return {
        outcome: backdoor_regression(graph, runs, cause, before, after, outcome, given, held, dict(also), labels)
        for outcome in question.outcomes
    }
