"""How well each learned mechanism predicts runs that it has not seen."""

from collections.abc import Mapping

import numpy as np
from sklearn.metrics import mean_absolute_percentage_error, r2_score, root_mean_squared_error

from ..arrays import Floats
from ..model.circles import as_one_arc
from ..model.families import FAMILIES, Care, Families, Rows
from ..model.learned import Choice, Learned
from ..model.regression import sample
from ..model.scm import Model
from ..variables import LARGEST
from .accuracy import level_error
from .verdict import Accuracy

FOLDS = 4
_MOST_ROWS = 4000
_CARE = Care(rows=300, iterations=30)


def cross_validated(model: Model, columns: Mapping[str, Floats], name: str) -> Accuracy:
    """The mechanism's family is fitted afresh in each fold. Of a category, it is the chances that are scored."""
    mechanism, variable = model.mechanisms[name], model.variables[name]
    assert isinstance(mechanism, Learned)
    order = sample(len(columns[name]), _MOST_ROWS)

    def column(name: str) -> Floats:
        period = model.variables[name].period
        return (as_one_arc(columns[name], period) if period else columns[name])[order]

    parents = [model.variables[parent] for parent in dict.fromkeys(term.parent for term in mechanism.terms)]
    given = {parent: column(parent) for parent in mechanism.parents}
    if isinstance(mechanism, Choice):
        levels = [(each, (column(name) == k) * 1.0) for k, each in enumerate((mechanism, *mechanism.others))]
    else:
        levels = [(mechanism, column(name))]
    values = np.column_stack([values for _, values in levels])
    estimated = np.column_stack([_held_out(each, Rows(parents, given, values)) for each, values in levels])
    if not np.ptp(values):
        return Accuracy(0.0)
    if variable.levels or variable.is_yes_no:
        estimated = estimated.clip(0, 1)
    r2 = float(r2_score(values, estimated, multioutput="variance_weighted"))
    # A percentage of zero, or of values on both sides of it, means nothing.
    mape = float(mean_absolute_percentage_error(values, estimated)) if values.min() * values.max() > 0 else None
    nrmse = float(root_mean_squared_error(values, estimated) / np.ptp(values))
    return Accuracy(level_error(estimated, values), r2, mape, nrmse)


def _held_out(mechanism: Learned, rows: Rows) -> Floats:
    families, estimated = Families(rows), np.empty(len(rows))
    family, bumps = mechanism.family if mechanism.family in FAMILIES else FAMILIES[0], len(mechanism.surface.centres)
    for fold in range(FOLDS):
        is_held = np.arange(len(rows)) % FOLDS == fold
        kept, held = rows[np.flatnonzero(~is_held)], rows[np.flatnonzero(is_held)]
        fit = families.fit(family, kept, _CARE, bumps) or families.fit("warped", kept, _CARE, bumps)
        assert fit  # only steps can be missing
        with np.errstate(all="ignore"):
            estimated[is_held] = np.nan_to_num(fit.estimated(held), nan=LARGEST).clip(-LARGEST, LARGEST)
    return estimated
