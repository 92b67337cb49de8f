"""The starter, with no simulation, against EnergyPlus pairs on massings and in climates that it has never seen."""

import argparse
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from causal_engine import Study
from causal_engine.building.energyplus.batch import Running, case_of, run_batch
from causal_engine.building.inputs import LEVERS
from causal_engine.building.loads import LOADS, PEAKS
from causal_engine.building.sampling import climate_named
from causal_engine.checks.accuracy import coverage, effect_errors, level_error

from .cases import SIZES, Case, basements, cases, resized

_NOTICEABLE = 0.005  # of the load
_ROUNDING = 1e-6


def simulated(case: Case) -> list[dict[str, float]]:
    """The base design's outcomes, and then each variant's. Runs that the journal has are not made again."""
    climate = climate_named(case.climate)
    runs = [case_of(resized(case.massing, design), design, climate) for design in (case.base, *case.variants)]
    batch = run_batch(runs, len(runs), Running())
    assert not batch.failures, batch.notes
    return [simulation.loads.totals for simulation in batch.simulations if simulation.loads]


def pairs_of(study: Study, case: Case) -> Iterator[dict[str, Any]]:
    """For each variant and outcome, what `whatif` says and what EnergyPlus did."""
    (before, *afters), given = simulated(case), {n: case.base[n] for n in (*LEVERS, "use") if n not in SIZES}
    for variant, after in zip(case.variants, afters, strict=True):
        lever = variant["varied"]
        answer = study.whatif({lever: variant[lever]}, given, massing=case.massing, outcomes=LOADS + PEAKS)
        for name, effect in answer.outcomes.items():
            said = {key: getattr(effect, key) for key in ("before", "effect", "low", "high")}
            truth = {"true_before": before[name], "true_effect": after[name] - before[name]}
            truth["floor_area"] = case.massing.floor_area
            yield {"massing": case.name, "outcome": name, "lever": lever, **said, **truth}


def scores(pairs: pd.DataFrame) -> str:
    """A lever that moves an outcome by no more than rounding has no relative error, and is named instead."""
    sizes = pairs["true_effect"].abs().groupby(pairs["lever"]).sum() / pairs.groupby("lever")["true_before"].sum()
    still = sizes.index[sizes < _ROUNDING]
    moving = pairs[~pairs["lever"].isin(still)]
    errors = effect_errors(moving["lever"], moving["effect"], moving["true_effect"])
    large = pairs[pairs["true_effect"].abs() > _NOTICEABLE * pairs["true_before"]]
    right = np.sign(large["effect"]) == np.sign(large["true_effect"])
    loaded = right[large["true_before"] > large["floor_area"]]
    return (
        f"effect error {errors.mean():.1%} (median lever {errors.median():.1%}, worst {errors.idxmax()} "
        f"{errors.max():.0%}), level error {level_error(pairs['before'], pairs['true_before']):.1%}, "
        f"right sign {right.sum()} of {len(right)}"
        + f" ({loaded.sum()} of {len(loaded)} above 1 kWh/m²)" * (pairs["outcome"].iloc[0] in LOADS)
        + f", coverage {coverage(pairs['low'], pairs['high'], pairs['true_effect']):.1%} of {len(pairs)}"
        + "".join(f", no effect of {lever}" for lever in still)
    )


def show(pairs: pd.DataFrame, outcomes: Sequence[str] = LOADS + PEAKS) -> None:
    for outcome in outcomes:
        print(f"  {outcome}: {scores(pairs[pairs['outcome'] == outcome])}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("weather", type=Path, help="a folder with munich.epw and mannheim_latin1.epw")
    parser.add_argument("--forms", type=int, default=20, help="random ones, besides the named. Each takes 13 runs")
    parser.add_argument("--basements", type=int, help="so many boxes with basements, in place of all that")
    parser.add_argument("--seed", type=int, default=102)
    parser.add_argument("--csv", type=Path, help="where to keep the pairs")
    options = parser.parse_args()
    every = cases(options.weather, options.seed, options.forms)
    every = basements(options.weather, options.seed, options.basements) if options.basements else every
    pairs = pd.DataFrame([row for case in every for row in pairs_of(Study.starter(climate_named(case.climate)), case)])
    if options.csv:
        pairs.to_csv(options.csv, index=False)
    print("All")
    show(pairs)
    for name, own in pairs.groupby("massing", sort=False):
        print(name)
        show(own, LOADS)
    print("Effect error by lever")
    columns = ["lever", "effect", "true_effect"]
    errors = {name: effect_errors(*(own[c] for c in columns)) for name, own in pairs.groupby("outcome", sort=False)}
    print(pd.DataFrame(errors).map("{:.1%}".format).to_string())


if __name__ == "__main__":
    main()
