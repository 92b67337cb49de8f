"""Mechanisms learned from tables, against runs that they never saw, beside LightGBM and DoWhy-GCM.

    python -m benchmarks.mechanisms runs
    python -m benchmarks.mechanisms shoebox shoebox_energy_daylight.csv
    python -m benchmarks.mechanisms paper Building_RandomShape.csv
    python -m benchmarks.mechanisms uci ENB2012_data.xlsx
    python -m benchmarks.mechanisms scale

With --discover, Katydid is told only the outcomes.
The tables are at github.com/tt-acm/DesignExplorer, github.com/chenxiachan/Causal-inference-in-building-design and
archive.ics.uci.edu/dataset/242.
"""

import time
import tracemalloc
import warnings
from collections.abc import Callable, Iterator
from itertools import pairwise, product
from pathlib import Path
from typing import Any, NamedTuple

import networkx as nx
import numpy as np
import pandas as pd
import typer

from causal_engine import Graph, Study
from causal_engine.arrays import Floats
from causal_engine.checks.accuracy import coverage, effect_errors
from causal_engine.errors import OutsideData
from examples import paper as paper_case

from .office_runs import FORM, LEVERS, OUTCOMES, office_runs

app = typer.Typer(help=__doc__, add_completion=False, rich_markup_mode=None)
Predictor = Callable[[pd.DataFrame], Floats]
_OTHER_RESULTS = ["Cooling Load", "Lights Load", "Thermal Energy", "Operational Energy", "EUI"]


class Trial(NamedTuple):
    """Runs to learn from, and unseen pairs of runs that differ in one lever each."""

    runs: pd.DataFrame
    inputs: list[str]
    outcomes: list[str]
    before: pd.DataFrame
    after: pd.DataFrame
    levers: list[str]


def energyplus_trial(seed: int, count: int = 256) -> Trial:
    """One run from each of some groups of the office runs, and every pair of the other groups."""
    table, inputs, outcomes = office_runs(), [*FORM, *LEVERS], list(OUTCOMES)
    bases = table[table["varied"] == ""].set_index("group")
    seen = bases.sample(count, random_state=seed)
    after = table[table["varied"].isin(LEVERS) & ~table["group"].isin(seen.index)]
    runs = seen[inputs + outcomes].reset_index(drop=True)
    return Trial(runs, inputs, outcomes, bases.loc[after["group"]], after, list(after["varied"]))


def shoebox_trial(path: Path, seed: int) -> Trial:
    """A fifth of the grid, and every pair of neighbours on it of which neither is in that fifth."""
    table = pd.read_csv(path)
    names = {header: header.split(":")[-1].split("[")[0].strip() for header in table}
    inputs = [name for header, name in names.items() if header.startswith("in:")]
    outcomes = ["Heating", "Cooling", "Lighting"]
    table = table.rename(columns=names)[inputs + outcomes]
    runs = table.sample(frac=0.2, random_state=seed)
    unseen, before, after, levers = table.drop(runs.index), [], [], []
    for lever in inputs:
        values = np.unique(table[lever])
        moved = unseen.assign(**{lever: unseen[lever].map(dict(pairwise(values)))})
        pairs = moved.reset_index().dropna().merge(unseen.reset_index(), on=inputs)
        before += list(pairs["index_x"])
        after += list(pairs["index_y"])
        levers += [lever] * len(pairs)
    return Trial(runs, inputs, outcomes, table.loc[before], table.loc[after], levers)


def study_of(runs: pd.DataFrame, outcomes: list[str], discover: bool) -> Study:
    """With the graph discovered, or else with every other column a cause of each outcome."""
    graph = None if discover else Graph(product(runs.columns.drop(outcomes), outcomes))
    return Study.from_table(runs, outcomes, graph=graph)


def katydid_scores(trial: Trial, discover: bool = False) -> Iterator[dict[str, Any]]:
    """Each pair is asked as a what-if on a fully given design. A refusal counts as no effect, and as not covered."""
    study = study_of(trial.runs[trial.inputs + trial.outcomes], trial.outcomes, discover)
    said = np.zeros((len(trial.levers), len(trial.outcomes), 3))
    known = [name for name in trial.inputs if name in study.variables]
    designs = zip(trial.before[known].to_dict("records"), trial.after.to_dict("records"), trial.levers, strict=True)
    for k, (before, after, lever) in enumerate(designs):
        try:
            answer = study.whatif({lever: after[lever]}, before)
        except OutsideData:
            said[k, :, 1:] = np.nan
        else:
            said[k] = [(answer[name].effect, answer[name].low, answer[name].high) for name in trial.outcomes]
    for name, (effect, low, high) in zip(trial.outcomes, said.transpose(1, 2, 0), strict=True):
        covered = coverage(low, high, _true_effects(trial, name))
        yield _score(trial, name, "Katydid", effect) | {"coverage": covered, "refused": np.isnan(low).mean()}


def lightgbm(runs: pd.DataFrame, inputs: list[str], outcome: str) -> Predictor:
    from lightgbm import LGBMRegressor

    kinds = {name: pd.CategoricalDtype(runs[name].unique()) for name in runs[inputs].select_dtypes(exclude="number")}
    model = LGBMRegressor(random_state=0, verbose=-1, n_jobs=1).fit(runs[inputs].astype(kinds), runs[outcome])
    return lambda designs: np.asarray(model.predict(designs[inputs].astype(kinds)))


def dowhy_gcm(runs: pd.DataFrame, inputs: list[str], outcome: str) -> Predictor:
    """With automatic mechanisms, and the true graph. Its noise is additive, so effects are differences of means."""
    from dowhy import gcm

    gcm.config.disable_progress_bars()
    gcm.config.set_default_n_jobs(1)
    gcm.util.general.set_random_seed(0)
    model = gcm.StructuralCausalModel(nx.DiGraph((name, outcome) for name in inputs))
    gcm.auto.assign_causal_mechanisms(model, runs[[*inputs, outcome]])
    gcm.fit(model, runs[[*inputs, outcome]])
    mean = model.causal_mechanism(outcome).prediction_model
    return lambda designs: mean.predict(designs[sorted(inputs)].to_numpy()).ravel()


PEERS = {"LightGBM": lightgbm, "DoWhy-GCM": dowhy_gcm}


def peer_scores(trial: Trial, peer: str) -> Iterator[dict[str, Any]]:
    for outcome in trial.outcomes:
        with warnings.catch_warnings(action="ignore"):
            predicted = PEERS[peer](trial.runs, trial.inputs, outcome)
            yield _score(trial, outcome, peer, predicted(trial.after) - predicted(trial.before))


def _true_effects(trial: Trial, outcome: str) -> Floats:
    return trial.after[outcome].to_numpy() - trial.before[outcome].to_numpy()


def _score(trial: Trial, outcome: str, method: str, effects: Floats) -> dict[str, Any]:
    error = effect_errors(trial.levers, effects, _true_effects(trial, outcome)).mean()
    return {"outcome": outcome, "method": method, "effect error": error}


def _compare(trials: list[Trial], discover: bool, peers: bool) -> None:
    scores = [score for trial in trials for score in katydid_scores(trial, discover)]
    scores += [score for peer in PEERS if peers for trial in trials for score in peer_scores(trial, peer)]
    summary = pd.DataFrame(scores).groupby(["outcome", "method"]).agg(["mean", "min", "max"])
    print(f"{len(trials)} samples of {len(trials[0].runs)} runs, and about {len(trials[0].levers)} pairs each")
    print(summary.to_string(float_format="{:.1%}".format, na_rep=""))
    errors = {key: own["effect error"].to_numpy() for key, own in pd.DataFrame(scores).groupby(["outcome", "method"])}
    for (outcome, method), theirs in errors.items():
        if method in PEERS:
            print(f"{outcome}, as a share of {method}'s by sample: {(errors[outcome, 'Katydid'] / theirs).round(2)}")


def held_out(table: pd.DataFrame, outcomes: list[str], folds: int, discover: bool = False) -> pd.DataFrame:
    """Each row's outcomes, as predicted by a study of the other folds."""
    fold = np.random.default_rng(0).permutation(len(table)) % folds
    parts = []
    for k in range(folds):
        study = study_of(table[fold != k], outcomes, discover)
        parts.append(study.predict(table[fold == k].drop(columns=outcomes))[outcomes])
    return pd.concat(parts).loc[table.index]


def inputs_and_geometry(table: pd.DataFrame) -> pd.DataFrame:
    """With the heating load, and no other result."""
    return table.drop(columns=["File", *_OTHER_RESULTS])


def heating_mape(table: pd.DataFrame) -> float:
    name = paper_case.OUTCOME
    predicted = held_out(table, [name], 4)
    return float((predicted[name] / table[name] - 1).abs().mean())


@app.command()
def runs(samples: int = 5, discover: bool = False, peers: bool = True) -> None:
    """Effects from 256 EnergyPlus runs of 22 inputs."""
    _compare([energyplus_trial(seed) for seed in range(samples)], discover, peers)


@app.command()
def shoebox(table: Path, samples: int = 5, discover: bool = False, peers: bool = True) -> None:
    """Effects from a fifth of the Colibri shoebox."""
    _compare([shoebox_trial(table, seed) for seed in range(samples)], discover, peers)


@app.command()
def paper(table: Path) -> None:
    """The heating load of the paper's table in four folds, and the time to fit its Table 2."""
    few = paper_case.read_runs(table)
    print(f"All input and geometry columns: MAPE {heating_mape(inputs_and_geometry(pd.read_csv(table))):.2%}")
    print(f"The paper's columns: MAPE {heating_mape(few.drop(columns='WWR')):.2%}")
    start = time.process_time()
    paper_case.katydid_study(few)
    print(f"Fitting Table 2: {time.process_time() - start:.1f} s of CPU")


@app.command()
def uci(table: Path, discover: bool = False) -> None:
    """Heating (Y1) and cooling (Y2) of ENB2012 in ten folds."""
    rows, outcomes = pd.read_excel(table), ["Y1", "Y2"]
    predicted = held_out(rows, outcomes, 10, discover)
    for name in outcomes:
        print(f"{name}: R² {1 - ((predicted[name] - rows[name]) ** 2).mean() / rows[name].var(ddof=0):.4f}")


@app.command()
def scale(discover: bool = False) -> None:
    """Time and memory for 40 columns: 36 inputs, and four outcomes of all of them."""
    for count in (25_000, 50_000, 100_000):
        random = np.random.default_rng(0)
        table = pd.DataFrame(random.uniform(1, 2, (count, 36))).add_prefix("x")
        inputs = list(table)
        for k in range(4):
            mixed = table[inputs].to_numpy() @ random.normal(0, 0.3, 36)
            table[f"y{k}"] = np.tanh(mixed - mixed.mean()) + np.sin(4 * table[f"x{k}"]) + random.normal(0, 0.05, count)
        tracemalloc.start()
        start = time.process_time()
        study_of(table, list(table.columns.drop(inputs)), discover)
        spent, peak = time.process_time() - start, tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        print(f"{count:>7,} rows: {spent:.1f} s of CPU, and at most {peak / 1e6:.0f} MB allocated")


if __name__ == "__main__":
    app()
