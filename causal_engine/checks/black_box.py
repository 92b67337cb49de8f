"""What a predictor without a graph makes of a change: it moves the changed columns, and leaves the rest stale."""

from collections.abc import Mapping

import pandas as pd
from sklearn.ensemble import GradientBoostingRegressor

from ..arrays import Floats
from ..model.regression import sample
from ..model.scm import Model
from ..questions.question import Question

_FEWEST_ROWS, _MOST_ROWS = 30, 3000  # on fewer, the trees hardly branch


def stale_effect(model: Model, columns: Mapping[str, Floats], question: Question, outcome: str) -> float | None:
    """By boosted trees on every column but the results. None if one of those is changed, or the runs are few."""
    results = {outcome, *model.outcomes} - (model.ancestors[outcome] & question.changes.keys())
    names = [name for name in model.variables if name not in results and outcome not in model.ancestors[name]]
    if not question.changes.keys() <= set(names) or len(columns[outcome]) < _FEWEST_ROWS:
        return None
    rows = sample(len(columns[outcome]), _MOST_ROWS)
    designs = pd.DataFrame({name: columns[name][rows] for name in names})
    trees = GradientBoostingRegressor(max_depth=5, min_samples_leaf=5, subsample=0.5, random_state=0)
    trees.fit(designs.to_numpy(), columns[outcome][rows])

    def mean(side: int) -> float:
        stated = question.given | {
            n: change[side] for n, change in question.changes.items() if change[side] is not None
        }
        asked = pd.DataFrame({name: stated.get(name, designs[name]) for name in names}, designs.index)
        return float(trees.predict(asked.to_numpy()).mean())

    return mean(1) - mean(0)
