"""Many changes to one design, each on its own, in one evaluation."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..errors import BadInput, NotIdentifiable, OutsideData
from ..model.scm import Model
from .answer import Effect, Movement
from .effects import Run, facts_and_draws
from .plan import Plan
from .question import Change, Question, Shape
from .remedies import remedies_for

Planner = Callable[[Shape], Plan]
Step = dict[str, Change]  # a lever's change, and then any that follow it
_LONGEST_STEP = 0.4  # of the data's range, so that a step up from the middle stays inside it
_FEW_LEVELS = 6


@dataclass(slots=True)
class Lever:
    """One step, and what a what-if would say of it, less the paths."""

    change: Movement
    outcomes: dict[str, Effect]


@dataclass(slots=True)
class Levers:
    """Ranked by the size of the effect on the first outcome, per m² where the study has a floor area."""

    levers: list[Lever]
    refused: dict[str, str]  # inputs whose effect cannot be identified, with the reason
    assumptions: list[str]
    warnings: list[str]
    model: str


def usable(model: Model, given: frozenset[str], outcomes: tuple[str, ...]) -> tuple[list[str], dict[str, str]]:
    """The inputs that reach an outcome and vary in the data; and those among them that cannot be answered for."""
    causes = frozenset().union(*(model.ancestors[name] for name in outcomes))
    marginals = model.population.marginals
    inputs = [name for name in model.named if name in causes and name in marginals and len(marginals[name].values) > 1]
    refused = {}
    graph, has_ties = model.graph, any(getattr(mechanism, "ties", 0) for mechanism in model.mechanisms.values())
    if graph.latent or graph.confounded or graph.undirected or has_ties or model.locks or model.overridden:
        for name in inputs:
            try:
                Plan(model, Shape(given, frozenset([(name, False, True)]), frozenset(), outcomes, "apart"))
            except NotIdentifiable as error:
                refused[name] = str(error)
    if len(refused) == len(inputs):
        raise NotIdentifiable(next(iter(refused.values()))) if refused else _no_levers(outcomes)
    return [name for name in inputs if name not in refused], refused


def batches(model: Model, names: Sequence[str], outcomes: tuple[str, ...]) -> list[list[str]]:
    """Levers that the same mechanisms answer for, and that can therefore share a plan."""
    if not model.remedies:
        return [list(names)]
    found: dict[frozenset[str], list[str]] = {}
    for name in names:
        remedies = remedies_for(model, [name], (), outcomes).values()
        found.setdefault(frozenset(remedy.residual for remedy in remedies), []).append(name)
    return list(found.values())


def typical_steps(planner: Planner, design: Question, names: Sequence[str]) -> Iterator[tuple[str, Change]]:
    """Up by the width of the middle half of an input's usual values, or down where that would leave the data.

    An input with few values goes to the next, and a category to each of its other levels.
    """
    plan = planner(replace(design, changes=dict.fromkeys(names, Change(None, 0.0))).shape("apart"))
    model, (given, draws) = plan.model, facts_and_draws(plan, design)
    for name in names:
        variable, values = model.variables[name], model.population.marginals[name].values
        if not variable.levels and len(values) > _FEW_LEVELS:
            now = given[name] if name in given else np.add.reduce(draws[name], None) / len(draws[name])
            yield name, Change(None, _stepped(model, name, float(now)))
            continue
        # The mean of a few values is none of them, so an undecided one starts from its commonest.
        present, counts = np.unique(given[name] if name in given else draws[name], return_counts=True)
        now, above = float(present[counts.argmax()]), values[values > present[counts.argmax()]]
        others = values[values != now] if variable.levels else above[:1] if len(above) else values[values < now][-1:]
        yield from ((name, Change(None if name in given else now, other)) for other in others.tolist())


def _stepped(model: Model, name: str, now: float) -> float:
    variable, (low, high) = model.variables[name], model.ranges[name]
    lower, upper = model.population.marginals[name].quartiles
    if variable.geometric:
        up, down = now * upper / lower, now * lower / upper
    else:
        step = min(upper - lower or high - low, _LONGEST_STEP * (high - low))
        up, down = now + step, now - step
    if variable.kind == "count":
        up, down = max(round(up), round(now) + 1), min(round(down), round(now) - 1)
    target = up if up <= high else max(down, low)
    return float(
        min(max(round(target, 2 - math.floor(math.log10(abs(target - now) or 1))), min(low, now)), max(high, now))
    )


def apart(planner: Planner, design: Question, steps: Sequence[Step]) -> tuple[Plan, Run]:
    """Effect `k` of the run is that of `steps[k]`."""
    settings: list[dict[str, float]] = [{}]
    ends = []
    for step in steps:
        before = {name: change.before for name, change in step.items() if change.before is not None}
        settings += [before] * bool(before) + [{name: change.after for name, change in step.items()}]
        ends.append((len(settings) - 2 if before else 0, len(settings) - 1))
    question = replace(design, changes=dict.fromkeys((name for step in steps for name in step), Change(None, 0.0)))
    plan = planner(question.shape("apart"))
    row = {name: k for k, name in enumerate(plan.changed)}
    progress, values = np.zeros((2, len(row), len(settings), 1, 1))
    for k, setting in enumerate(settings):
        for name, value in setting.items():
            progress[row[name], k], values[row[name], k] = 1, value
    question.changes = {name: Change(None, values[k]) for name, k in row.items()}
    side = np.ones((len(settings), 1, 1))
    side[[first for first, _ in ends]] = -1
    return plan, Run(plan, question, progress, side, np.array(ends), apart=True)


def ranked(
    planner: Planner, design: Question, steps: list[list[Step]], refused: dict[str, str], version: str
) -> Levers:
    """`steps` are in batches."""
    found, refused, assumptions, warnings = list[Lever](), dict(refused), list[str](), list[str]()
    for batch in steps:
        try:
            plan, run = apart(planner, design, batch)
        except OutsideData as error:  # an experiment may reach less far than the logs do
            if len(steps) == 1:
                raise
            refused |= {name: str(error) for name, *_ in batch}
            continue
        for k, (name, *_) in enumerate(batch):
            if k in run.refused:
                refused[name] = run.refused[k]
            else:
                found.append(Lever(run.movement(name, k), {each.name: run.effect(each, k) for each in plan.outcomes}))
        assumptions += [line for line in run.assumptions if line not in assumptions]
        warnings += [line for line in run.warnings if line not in warnings]
    if not found:
        raise OutsideData(list(refused.values())[-1], "given")
    found.sort(key=lambda lever: -abs(size(lever.outcomes[design.outcomes[0]])))
    return Levers(found, refused, assumptions, warnings, version)


def size(effect: Effect) -> float:
    """A larger building always needs more, so where there is a floor area, levers are judged per m²."""
    return (effect.per_area or effect).effect


def _no_levers(outcomes: tuple[str, ...]) -> BadInput:
    return BadInput(f"outcomes: no input that varies reaches {', '.join(outcomes)}. Name another.", "outcomes")
