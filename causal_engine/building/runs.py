"""The starter's table of runs."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from .inputs import LEVERS
from .loads import LOADS, PEAKS, Loads, Simulation

Columns = dict[str, Any]


def table_of(
    designs: Sequence[Mapping[str, Any]], loads: Sequence[Loads | None], sites: Sequence[str], **texts: Sequence[str]
) -> Columns:
    """A run that failed has no loads, and EnergyPlus's words as its `failure`."""
    totals = [own.totals if own else {} for own in loads]
    blank = {"source": ["shipped"] * len(designs)} | {name: [""] * len(designs) for name in ("key", "failure")}
    words = {name: [design[name] for design in designs] for name in ("climate", "use")} | {"site": sites} | blank
    numbers = {name: [design[name] for design in designs] for name in LEVERS}
    numbers |= {name: [own.get(name, np.nan) for own in totals] for name in LOADS + PEAKS}
    return {n: np.array(v, dtype=object) for n, v in (words | texts).items()} | {
        n: np.array(v, float) for n, v in numbers.items()
    }


def with_simulations(table: Columns, simulations: Sequence[Simulation], climate: str) -> Columns:
    """A new try replaces one that failed."""
    keys = [simulation.key for simulation in simulations]
    added = table_of(
        [simulation.design | {"climate": climate} for simulation in simulations],
        [simulation.loads for simulation in simulations],
        [simulation.site for simulation in simulations],
        source=["own"] * len(keys),
        key=keys,
        failure=[simulation.failure for simulation in simulations],
    )
    kept = ~np.isin(table["key"], keys)
    return {name: np.concatenate([np.array(table[name], values.dtype)[kept], values]) for name, values in added.items()}
