"""Weighting, and occupants in context, on synthetic tables whose truth is known.

python -m benchmarks.occupants [--seeds 100]
"""

import argparse
import time
from collections.abc import Callable
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from causal_engine import Graph, NotIdentifiable, Occupants, Study
from causal_engine.arrays import Floats
from causal_engine.building.habits import EFFICACY
from causal_engine.building.starter import climate_from
from causal_engine.checks.weighting import weighted_effect
from causal_engine.occupants import synthetic
from causal_engine.occupants.curves import CURVES, chance_of
from causal_engine.occupants.experiment import read_experiment, read_target
from causal_engine.occupants.switching import augmented
from causal_engine.variables import Variable

GRAPH = Graph.from_dagitty("dag { {u v} -> {a y}  a -> y }")
TRUE_GRAPH = "dag { outdoor_light -> illuminance  {illuminance occupancy leaving outdoor_light} -> lights_on }"
HELD_OUT, LARGE = 2000, 20_000
#: By name: the log-odds of the treatment, and the outcome's mean.
FAMILIES: dict[str, tuple[Callable[..., Floats], Callable[..., Floats]]] = {
    "linear": (lambda u, v: 0.8 * u + v - 0.5, lambda a, u, v: a + 1.5 * u + v),
    "non-linear": (
        lambda u, v: 1.5 * np.tanh(u) + 0.5 * u * v - 0.3,
        lambda a, u, v: a * (1 + 0.5 * u) + np.exp(0.6 * u) + v * np.sin(u),
    ),
    "yes/no outcome": (lambda u, v: 0.8 * u + v - 0.5, lambda a, u, v: chance_of(a + 1.2 * u + v - 1)),
}


def confounded(family: str, rows: int, seed: int) -> dict[str, Floats]:
    random, (odds, mean) = np.random.default_rng([seed, rows]), FAMILIES[family]
    u, v = random.normal(size=rows), 1.0 * (random.random(rows) < 0.5)
    a = 1.0 * (random.random(rows) < chance_of(odds(u, v)))
    y = 1.0 * (random.random(rows) < mean(a, u, v)) if "yes" in family else mean(a, u, v) + random.normal(size=rows)
    return {"u": u, "v": v, "a": a, "y": y}


def weighting(seeds: int) -> None:
    print("Weighting. Removed: 1 − mean |error| / mean |naive error|. Covered: by the 90% interval.")
    yes_no: dict[str, Any] = {"kind": "count", "least": 0, "most": 1}
    nodes, masses = np.polynomial.hermite_e.hermegauss(40)
    for family, rows in product(FAMILIES, (180, 1000, LARGE)):
        mean, found = FAMILIES[family][1], []
        truth = np.mean([np.average(mean(1, nodes, v) - mean(0, nodes, v), weights=masses) for v in (0, 1)])
        switches = "vay" if "yes" in family else "va"
        variables = {name: Variable(name, **(yes_no if name in switches else {})) for name in "uvay"}
        for seed in range(count := seeds if rows == LARGE else 3 * seeds):
            try:
                found.append(weighted_effect(GRAPH, variables, confounded(family, rows, seed), "a", "y"))
            except NotIdentifiable:
                continue
        naive, line = np.mean([abs(x.naive.effect - truth) for x in found]), f"  {family:15}{rows:7,} rows"
        for method in ("weighted", "doubly_robust"):
            estimates = [getattr(x, method) for x in found]
            removed = 1 - np.mean([abs(x.effect - truth) for x in estimates]) / naive
            covered = np.mean([x.low <= truth <= x.high for x in estimates])
            line += f"  {method}: removed {removed:4.0%}, covered {covered:4.0%}"
        print(f"{line}  refused {count - len(found)} of {count}")


def errors(chances: Floats, true: Floats, lit: Floats) -> list[float]:
    gaps = np.abs(chances - lit)
    return [float(np.mean(x)) for x in (np.abs(chances - true), gaps, gaps**2, gaps > 0.5)]


def augmenting(seeds: int) -> None:
    print(f"\nAugmented by {synthetic.EVENTS} events, on {HELD_OUT:,} others. Each error as a share of Hunt's:")
    print("  |p − true p|, |p − event|, (p − event)², events called wrongly. In brackets, the true p's own share.")
    real, survey = synthetic.in_context, synthetic.field_target
    dim = {lux: float(CURVES["hunt"](3 * lux)) for lux in synthetic.LUX}

    def in_a_headset(events: pd.DataFrame) -> Floats:
        return real(events.assign(illuminance=events["illuminance"] / 3))

    # By title: how people act, and how in the experiment; the target; and its trust.
    cases: dict[str, tuple[synthetic.Truth, synthetic.Truth, Any, float | None]] = {
        "survey as target": (real, real, survey, None),
        "no target": (real, real, None, None),
        "target off by 2 times the lux": (real, real, lambda *_: "hunt", None),
        "target off by 6 times the lux": (real, real, lambda *_: dim, None),
        "  the same, trust=1000": (real, real, lambda *_: dim, 1000),
        "experiment off by 3 times": (real, in_a_headset, survey, None),
        "  the same, trust=500": (real, in_a_headset, survey, 500),
        "outside the model's family": (synthetic.by_habit, synthetic.by_habit, survey, None),
        "Hunt is the truth": (synthetic.as_hunt, synthetic.as_hunt, survey, None),
    }
    for title, (truth, acted, target, trust) in cases.items():
        scores, used = [], []
        for seed in range(seeds):
            seen = read_experiment(synthetic.experiment(seed=seed, truth=acted))
            aim = target and read_target(target(seed, truth))
            model = augmented(CURVES["hunt"], seen.contexts, seen.events, aim, trust)
            new = synthetic.experiment(HELD_OUT, [seed, 2], truth)
            levels = {f.name: pd.Categorical(new[f.name], f.levels).codes for f in seen.contexts.factors}
            lux, true, lit = new["illuminance"].to_numpy(float), truth(new), (new["lights_on"] == "yes").to_numpy(float)
            guesses = CURVES["hunt"](lux), model.chances(lux, seen.contexts.cells(levels)), true
            scores.append([errors(chances, true, lit) for chances in guesses])
            used.append(model.trust > 0)
        (hunt, own, best), each = np.mean(scores, axis=0), np.array(scores)
        shares = [f"{own[k] / hunt[k]:.2f} ({best[k] / hunt[k]:.2f})" if hunt[k] else "-" for k in range(4)]
        halved = np.mean(each[:, 1, 0] <= each[:, 0, 0] / 2)
        print(
            f"  {title:31}{', '.join(shares)}. The first is {hunt[0]:.3f} → {own[0]:.3f}, halved in {halved:.0%} of "
            f"seeds; target used in {np.mean(used):.0%}"
        )


def looping(seeds: int) -> None:
    levels = {(name, level) for name, its in synthetic.CONTEXT.items() for level in its}
    means = {key: synthetic.in_context(synthetic.experiment(100_000, fixed=dict([key]))).mean() for key in levels}
    edits, alarms, firsts, covered = [], [], [], []
    for seed in range(seeds):
        events = synthetic.experiment(seed=seed)
        review = Occupants.from_table(events, pilot=synthetic.PILOT).report.review
        alarms.append(bool(Occupants.from_table(events, pilot=TRUE_GRAPH).report.review.edits))
        edits.append(
            [f"add {edge}" in review.edits for edge in ("leaving -> lights_on", "outdoor_light -> illuminance")]
        )
        firsts.append(review.ranking[0].name)
        for found in (factor.effect for factor in review.ranking if factor.effect):
            before, after = (means[found.cause, side.level] for side in found.overlap)
            covered.append(found.doubly_robust.low <= after - before <= found.doubly_robust.high)
    sizes = {name: np.ptp([means[name, level] for level in its]) for name, its in synthetic.CONTEXT.items()}
    print(
        "\nThe loop. Found leaving -> lights_on in {:.0%}, outdoor_light -> illuminance in {:.0%}.".format(
            *np.mean(edits, 0)
        )
    )
    print(
        f"  The true graph was edited in {np.mean(alarms):.0%}. The ranking's intervals covered {np.mean(covered):.0%}."
    )
    for name, size in sizes.items():
        print(f"  {name}: true effect {size:.2f}, ranked first in {firsts.count(name) / seeds:.0%}")


def building(seeds: int) -> None:
    starter, change = Study.starter(), {"wwr_north": (0.2, 0.6)}
    given = {
        "floors": 3,
        "footprint_area": 400,
        "floor_height": 3.3,
        "wwr_east": 0.4,
        "wwr_south": 0.4,
        "wwr_west": 0.4,
    }
    daylight = starter.whatif(change, given, outcomes=["daylight_factor"])["daylight_factor"]
    sky = EFFICACY * climate_from("chicago").weather.diffuse.reshape(365, 24)[:, 8:18]
    cells = pd.DataFrame(list(product(*synthetic.CONTEXT.values())), columns=list(synthetic.CONTEXT))

    def true_effect(days: Any) -> float:
        """Hour by hour, at the default uniformity of 0.3."""
        desks = (
            pd.Series(0.003 * x * sky[days].ravel(), name="illuminance") for x in (daylight.before, daylight.after)
        )
        before, after = (synthetic.in_context(cells.merge(desk, how="cross")).mean() for desk in desks)
        return float(after - before)

    year, winter, summer = map(true_effect, (np.r_[:365], np.r_[-31:59], np.r_[151:243]))
    even, covered = {name: dict.fromkeys(its, 1 / len(its)) for name, its in synthetic.CONTEXT.items()}, []
    for seed in range(seeds):
        occupants = Occupants.from_table(synthetic.experiment(seed=seed), target=synthetic.field_target(seed))
        study = starter.with_occupants(occupants, even)
        found = study.whatif(change, given, outcomes=["lights_on"])["lights_on"]
        covered.append(found.low <= year <= found.high)
    print(f"\nIn a building, the interval of glazing's effect on lights_on covered {np.mean(covered):.0%}.")
    print(f"  That effect is truly {year:+.3f} over the year, {winter:+.3f} in winter and {summer:+.3f} in summer.")
    spent = np.zeros((200, 2))
    for turn, side in np.ndindex(*spent.shape):
        start = time.process_time()
        (starter, study)[side].whatif(change, given)
        spent[turn, side] = time.process_time() - start
    print(
        f"  A what-if takes {np.median(spent[:, 1]) / np.median(spent[:, 0]):.2f} times as long as without occupants."
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=100)
    for part in (weighting, augmenting, looping, building):
        part(max(parser.parse_args().seeds, 2))
