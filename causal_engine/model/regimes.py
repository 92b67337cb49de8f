"""A table's rows, sorted by what was randomised in them."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from ..arrays import Flags
from ..errors import BadInput
from .learned import Columns

MIN_ROWS = 10


class Regime(NamedTuple):
    randomised: tuple[str, ...]
    columns: Columns
    rows: int


class Regimes(NamedTuple):
    usual: Regime  # the plain logs or, without enough of those, the largest experiment
    experiments: list[Regime]  # largest first


def regimes_of(columns: Columns, randomised: Mapping[str, Flags]) -> Regimes:
    names = [name for name in randomised if name in columns]
    whole = Regime((), columns, len(next(iter(columns.values()))))
    if not names:
        return Regimes(whole, [])
    kinds, which, counts = np.unique(
        np.column_stack([randomised[name] for name in names]), axis=0, return_inverse=True, return_counts=True
    )
    found = []
    for k in np.argsort(-counts, kind="stable"):
        rows, chosen = which.ravel() == k, tuple(name for name, flag in zip(names, kinds[k], strict=True) if flag)
        found.append(Regime(chosen, {name: values[rows] for name, values in columns.items()}, int(counts[k])))
    enough = sorted((regime for regime in found if regime.rows >= MIN_ROWS), key=lambda regime: bool(regime.randomised))
    if not enough:
        raise BadInput(
            f"table: no {MIN_ROWS} rows are alike in what was randomised, and a model needs that many. Add runs.",
            "table",
        )
    return Regimes(enough[0], [regime for regime in found if regime.randomised])
