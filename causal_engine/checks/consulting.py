"""Putting a study's question to the second opinion."""

from typing import Any

import pandas as pd

from ..graph.dag import Graph
from ..model.scm import Model
from ..questions.question import Question
from .opinion import SecondOpinion
from .second_opinion import backdoor_regression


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
