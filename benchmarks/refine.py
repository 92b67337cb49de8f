"""The starter after 64 runs on a massing, against fresh EnergyPlus pairs and a Gaussian process with 256."""

import argparse
import time
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.exceptions import ConvergenceWarning
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel, WhiteKernel

from causal_engine import Study
from causal_engine.building.design_space import DesignSpace
from causal_engine.building.energyplus.batch import Batch
from causal_engine.building.inputs import LEVERS
from causal_engine.building.loads import LOADS
from causal_engine.building.sampling import climate_named

from .accuracy import pairs_of, show
from .cases import Case, climates, courtyard_block, podium_tower

SITES = {
    "courtyard block": (courtyard_block, "Munich", "housing"),
    "podium tower": (podium_tower, "Mannheim", "office"),
}


def held_out(name: str, climate: str, space: DesignSpace, bases: int, seed: int) -> Iterator[Case]:
    """Designs anywhere in the space, with each lever moved by a fifth to a half of its range there."""
    random = np.random.default_rng(seed)
    for massing, base in space.designs(bases, "lhs", seed):
        variants = []
        for key, (low, high) in space.ranges.items():
            lever, value = LEVERS[key], base[key]
            step = max(random.uniform(0.2, 0.5) * (high - low), lever.variable.kind == "count")
            inside = [end for end in (value - step, value + step) if low <= end <= high]
            variants.append(base | {"varied": key, key: round(random.choice(inside), 3 * (key != "floors"))})
        yield Case(name, climate, massing, base, variants)


def by_gaussian_process(batch: Batch, cases: list[Case], pairs: pd.DataFrame) -> pd.DataFrame:
    """On logarithms, with a length scale for each lever. The pairs' estimates are replaced by its own."""

    def places(designs: list[dict[str, Any]]) -> np.ndarray:
        return np.array([[lever.share_of(design[name]) for name, lever in LEVERS.items()] for design in designs])

    runs = [simulation for simulation in batch.simulations if simulation.loads]
    known = places([run.design for run in runs])
    spread, found = known.std(axis=0) + 1e-9, pairs[pairs["outcome"].isin(LOADS)].copy()
    ends = [places([design for case in cases for design in side(case)]) / spread for side in (_bases, _variants)]
    for load in LOADS:
        kernel = ConstantKernel(10) * RBF(np.full(len(LEVERS), 20.0), (0.3, 1e4)) + WhiteKernel(1e-3, (1e-8, 1))
        truth = np.log([run.loads.totals[load] for run in runs if run.loads])
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            process = GaussianProcessRegressor(kernel, normalize_y=True).fit(known / spread, truth)
        before, after = (np.exp(process.predict(side)) for side in ends)
        rows = found["outcome"] == load
        found.loc[rows, "before"], found.loc[rows, "effect"] = before, after - before
    return found.assign(low=np.nan, high=np.nan)


def _bases(case: Case) -> list[dict[str, Any]]:
    return [case.base] * len(case.variants)


def _variants(case: Case) -> list[dict[str, Any]]:
    return case.variants


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("weather", type=Path, help="a folder with munich.epw and mannheim_latin1.epw")
    parser.add_argument("massing", choices=SITES)
    parser.add_argument("--bases", type=int, default=4, help=f"to test at. Each takes {len(LEVERS) + 1} runs")
    parser.add_argument("--peer", type=int, default=256, help="runs for the Gaussian process, or 0")
    parser.add_argument("--seed", type=int, default=102)
    options = parser.parse_args()
    make, site, use = SITES[options.massing]
    climate = climates(options.weather)[site]
    study = Study.starter(climate_named(climate))
    space = study.design_space(None, {"use": use}, make())
    print(*space.notes, sep="\n")
    cases = list(held_out(options.massing, climate, space, options.bases, options.seed))
    print("With no runs")
    show(pairs := pd.DataFrame([row for case in cases for row in pairs_of(study, case)]))
    runs, start = study.batch(space, 64).simulations, time.perf_counter()
    refined = study.refined(runs)
    print(f"After 64 runs, and {time.perf_counter() - start:.0f} s to refit")
    show(pd.DataFrame([row for case in cases for row in pairs_of(refined, case)]))
    if options.peer:
        print(f"A Gaussian process after {options.peer}")
        show(by_gaussian_process(study.batch(space, options.peer), cases, pairs), LOADS)


if __name__ == "__main__":
    main()
