"""Compare and its ranking against fresh EnergyPlus pairs that differ in form, proportions, bearing and footprint."""

import argparse
from typing import Any

import numpy as np
import pandas as pd

from causal_engine import Design, Study
from causal_engine.building.energyplus.runner import simulated
from causal_engine.building.inputs import LEVERS
from causal_engine.building.sampling import massing_of, paired_designs, reshaped, run_of
from causal_engine.building.shares import INTENSITY
from causal_engine.checks.accuracy import coverage


def compared(count: int, seed: int) -> pd.DataFrame:
    study, random = Study.starter(), np.random.default_rng(seed)
    designs = [
        side
        for base in paired_designs(count, [], 0, ["usa_il_chicago"], seed)
        for side in (base, reshaped(base, random))
    ]
    sides = []
    for design in designs:
        massing, totals = massing_of(design), simulated(run_of(design)).totals
        truth = {name: totals[name] for name in study.outcomes}
        truth[INTENSITY] = sum(truth.values()) / massing.floor_area
        sides.append((Design({name: design[name] for name in ("use", *LEVERS)}, massing), truth))
    rows: list[dict[str, Any]] = []
    for (first, before), (second, after) in zip(sides[::2], sides[1::2], strict=True):
        for name, effect in study.compare(first, second, list(before)).outcomes.items():
            said = {key: getattr(effect, key) for key in ("effect", "low", "high")}
            rows.append({"outcome": name, **said, "truth": after[name] - before[name]})
    return pd.DataFrame(rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pairs", type=int, default=50)
    parser.add_argument("--seed", type=int, default=102)
    options = parser.parse_args()
    for outcome, own in compared(options.pairs, options.seed).groupby("outcome", sort=False):
        error = (own["effect"] - own["truth"]).abs().sum() / own["truth"].abs().sum()
        called = own[own["low"] * own["high"] > 0]
        print(
            f"{outcome}: effect error {error:.1%}, coverage {coverage(own['low'], own['high'], own['truth']):.1%}, "
            f"{len(own) - len(called)} of {len(own)} too close to call, "
            f"{(called['effect'] * called['truth'] < 0).sum()} called wrongly"
        )


if __name__ == "__main__":
    main()
