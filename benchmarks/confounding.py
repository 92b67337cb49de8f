"""Whether answers are right or refused under hidden causes and thin support, and what the checks cost.

python -m benchmarks.confounding [coverage] [graphs] [optimiser] [outside] [speed] [--models 3]
"""

import argparse
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial

import numpy as np

from causal_engine import NotIdentifiable, Study
from causal_engine.errors import OutsideData
from causal_engine.model.learned import Learned

from . import confounded_tables as tables
from .timing import report, side_by_side


class Tally:
    """Answers against their truths."""

    def __init__(self) -> None:
        self.asked = self.warned = 0
        self.found: list[tuple[float, ...]] = []

    def ask(self, study: Study, truth: float, change: dict, given: dict | None = None, outcome: str = "") -> bool:
        self.asked += 1
        try:
            answer = study.whatif(change, given, outcomes=[outcome] if outcome else None)
        except NotIdentifiable, OutsideData:
            return False
        (effect,) = answer.outcomes.values()
        self.warned += bool(answer.warnings)
        self.found.append((effect.low, effect.effect, effect.high, truth))
        return True

    def step(self, study: Study, load: Callable, design: np.ndarray, lever: int, to: float) -> None:
        after = np.where(np.arange(len(design)) == lever, to, design)
        given = {f"x{k}": value for k, value in enumerate(design.tolist())}
        self.ask(study, float(load(after) - load(design)), {f"x{lever}": to}, given)

    def add(self, other: "Tally") -> None:
        self.asked, self.warned = self.asked + other.asked, self.warned + other.warned
        self.found += other.found

    @property
    def coverage(self) -> float:
        return float(np.mean([low <= truth <= high for low, _, high, truth in self.found]))

    def __str__(self) -> str:
        counts = f"{len(self.found):4} of {self.asked:4} answered, {self.warned:4} with a warning"
        if not self.found:
            return counts
        low, effect, high, truth = np.array(self.found).T
        error, width = (np.abs(part).sum() / np.abs(truth).sum() for part in (effect - truth, (high - low) / 2))
        return f"{counts}; covered {self.coverage:4.0%}, effect error {error:4.0%}, margin {width:4.0%}"


def row(title: str, tally: Tally) -> None:
    print(f"  {title:<40}{tally}", flush=True)


def coverage(seeds: Iterable[int], ways: Iterable[str] = tables.GRAPHS) -> None:
    print("\nHidden causes: three average effects for each model of 400 rows")
    for way in ways:
        both = Tally()
        for curved in (False, True):
            tally = Tally()
            for seed in seeds:
                case = tables.confounded(way, curved, seed)
                study = Study.from_table(case.table, ["Y"], graph=case.graph)
                for pair in ((-1.0, 0.0), (0.0, 1.0), (-0.5, 0.75)):
                    tally.ask(study, case.effect(*pair), {"A": pair})
            row(f"{way}, {'curved' if curved else 'linear'}", tally)
            both.add(tally)
        row(f"{way}, both", both)


def graphs(seeds: Iterable[int]) -> None:
    print("\nEvery effect in random linear graphs with hidden causes")
    tallies = {True: Tally(), False: Tally()}
    for seed in seeds:
        case = tables.random_linear(seed)
        study = Study.from_table(case.table, [case.graph.nodes[-1]], graph=case.graph)
        for (cause, outcome), truth in case.effects.items():
            tallies[(cause, outcome) in case.identifiable].ask(study, truth, {cause: (-0.5, 0.5)}, outcome=outcome)
    row("identifiable", tallies[True])
    row("not identifiable", tallies[False])


def optimiser(seeds: Iterable[int], width: int = 5) -> None:
    print("\nOptimisers' logs, with a discovered graph: one lever moved within its range")
    for method in tables.OPTIMISERS:
        tallies = {"at a run": Tally(), "anywhere": Tally(), "inputs unmarked": Tally(), "shuffled too": Tally()}
        for seed in seeds:
            load, random = tables.response(seed, width), np.random.default_rng(seed)
            table = tables.optimised(load, width, seed, method)
            marked, runs = Study.from_table(table), table.to_numpy()[:, :-1]
            plain = table.rename(columns=lambda name: name.removeprefix("in:"))
            unmarked, shuffled = Study.from_table(plain), Study.from_table(plain.sample(frac=1, random_state=0))
            low, high = runs.min(axis=0), runs.max(axis=0)
            for lever in list(range(width)) * 6:
                asked = (
                    (marked, random.choice(runs)),
                    (marked, random.uniform(low, high)),
                    (unmarked, random.choice(runs)),
                    (shuffled, random.choice(runs)),
                )
                for tally, (study, design) in zip(tallies.values(), asked, strict=True):
                    tally.step(study, load, design, lever, random.uniform(low[lever], high[lever]))
        for name, tally in tallies.items():
            row(f"{method}, {name}", tally)


def outside(seeds: Iterable[int], width: int = 4) -> None:
    print("\nOff a factorial grid, and beyond the ranges of a random table")
    for curved in (False, True):
        tallies: dict[str, Tally] = {}
        for seed in seeds:
            load, random = tables.response(seed, width, curved), np.random.default_rng(seed)
            designs = {f"off {levels} levels": tables.factorial(levels, width) for levels in (2, 3, 4)}
            for name, runs in (designs | {"inside": random.uniform(1, 2, (150, width))}).items():
                study = Study.from_table(tables.table_of(runs, load), graph="{x0 x1 x2 x3} -> load")
                for lever in list(range(width)) * 8:
                    ends = {name: random.uniform(1, 2)}
                    for far in (0.25, 0.75) if name == "inside" else ():
                        ends[f"{far} of the range beyond"] = 2 + far if random.random() < 0.5 else 2**-far
                    for kind, to in ends.items():
                        tallies.setdefault(kind, Tally()).step(study, load, random.uniform(1, 2, width), lever, to)
        for name, tally in tallies.items():
            row(f"{'curved' if curved else 'rough plane'}, {name}", tally)


def speed(seeds: Iterable[int], width: int = 5) -> None:
    load = tables.response(0, width)
    table = tables.optimised(load, width, 0, "evolution")
    checked, design = Study.from_table(table), {f"x{k}": value for k, value in enumerate(table.iloc[-1, :-1])}
    mechanisms = checked.model.mechanisms.items()
    plain = {name: replace(each, region=None) if isinstance(each, Learned) else each for name, each in mechanisms}
    unchecked = Study(replace(checked._contents, model=replace(checked.model, mechanisms=plain)))
    for title, given in (("one design", design), ("nothing given", {})):
        calls = {
            name: lambda k, study=study, given=given: study.whatif({"x0": design["x0"] + 1e-5 * k}, given)
            for name, study in (("without the joint check", unchecked), ("with it", checked))
        }
        report(f"A what-if on an optimiser's table, {title}", side_by_side(calls, 20, 20), next(iter(calls)), 2)


if __name__ == "__main__":
    parts: dict[str, Callable] = {part.__name__: part for part in (coverage, graphs, optimiser, outside, speed)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(parts)}; default: all")
    parser.add_argument("--models", type=int, default=3, help="seeded models in each family")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--way", action="append", choices=tables.GRAPHS, help="for coverage; default: all")
    arguments = parser.parse_args()
    parts["coverage"] = partial(coverage, ways=arguments.way or tables.GRAPHS)
    for name in arguments.parts or parts:
        parts[name](range(arguments.first, arguments.first + arguments.models))
