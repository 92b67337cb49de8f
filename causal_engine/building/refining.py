"""Fitting the starter to a user's own runs, for their massing and site.

It goes the way that made the starter: the runs calibrate the hourly twin, which then gives many lessons on this one
building. What the twin still misses of the runs is added to those lessons.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from .. import storage
from ..arrays import single
from ..errors import BadInput, shown
from ..model.learned import Learned
from ..model.scm import Model
from .assumptions import USES
from .balance import BALANCES
from .climate import Climate
from .doubts import narrowing
from .examples import Examples
from .facts import climate_facts
from .gaps import Gap
from .geometry.massing import Massing
from .hourly import Constants
from .inputs import LEVERS
from .lessons import Lesson
from .loads import Loads, Simulation
from .presets import Ranges
from .runs import with_simulations
from .sampling import Design, moved, some_levers
from .scope import Scope
from .teaching import Pupil, taught
from .training_designs import TWIN_MEMBERS
from .twin_fit import fitted_constants

Progress = Callable[[float, str], None]

_SIZES = ("floors", "floor_height", "footprint_area")
_FULL_EFFORT, _LEAST_EFFORT = 64, 0.15  # runs, and the share of that effort which even one run gets
_MOST_KEPT = 512  # of a scope's runs: the latest
_FEWEST_TO_CALIBRATE = 16  # runs: fewer neither move the twin nor narrow an interval
_TRUST = 5.0
_TWIN_GROUPS, _FAR_SHARE = 640, 0.25
_STEPS, _PEAK_STEPS, _RATE = 6000, 3000, 0.002
_CALIBRATING, _FILLING = "Calibrating the physics", "Filling in between the runs"
_NARROWEST = 0.3


def refined(
    contents: storage.Contents, simulations: Sequence[Simulation], progress: Progress | None
) -> storage.Contents:
    assert contents.site is not None
    site, climate = contents.site, Climate.from_dict(contents.site["climate"])
    for simulation in simulations:
        if not isinstance(simulation, Simulation):
            raise BadInput(f"simulations: {shown(simulation)} is no run. Give those of a verification.", "simulations")
        if simulation.site != climate.identity:
            advice = "Move the study to their site first, with `at`."
            raise BadInput(f"simulations: they were not run in the climate of {climate.name}. {advice}", "simulations")
    known = {key for key, failure in zip(contents.runs["key"], contents.runs["failure"], strict=True) if not failure}
    new = list({simulation.key: simulation for simulation in simulations if simulation.key not in known}.values())
    if not new:
        return contents
    scopes = [Scope(**scope) for scope in site["refinements"]]
    buildings = _by_building([simulation for simulation in new if simulation.loads], climate, scopes)
    for k, (scope, own) in enumerate(buildings):

        def tell(share: float, doing: str, done: int = k) -> None:
            if progress:
                progress((done + share) / len(buildings), doing)

        scopes.insert(0, _fitted(scope, own, climate, site, contents.model, tell))
    replaced = {id(scope.weights) for scope, _ in buildings}
    refinements = tuple(vars(scope) for scope in scopes if id(scope.weights) not in replaced)
    runs = with_simulations(contents.runs, new, climate.name)
    return replace(contents, runs=runs, site=site | {"refinements": refinements})


def _by_building(
    simulations: list[Simulation], climate: Climate, earlier: list[Scope]
) -> list[tuple[Scope, list[Simulation]]]:
    """Each scope that gains runs, with those added but not yet fitted. Runs of one batch are one building."""
    scopes, gained = [scope for scope in earlier if scope.site == climate.identity], dict[int, list[Simulation]]()
    batches: dict[Any, list[Simulation]] = {}
    for simulation in simulations:
        batches.setdefault((simulation.building or simulation.key, simulation.design["use"]), []).append(simulation)
    for (_, name), batch in batches.items():
        examples, use = Examples.of((own.massing, own.design, climate) for own in batch), list(USES).index(name)
        loads = [own.loads for own in batch if own.loads]
        runs = examples.nodes | {"days": np.array([x.days for x in loads]), "peaks": np.array([x.peaks for x in loads])}
        forms = runs["form"]
        place = next(
            (k for k, scope in enumerate(scopes) if scope.has_form(use, np.median(forms, axis=0))), len(scopes)
        )
        if place == len(scopes):
            scopes.append(Scope(climate.identity, use, None, {}, {}, {}, {}, {n: v[:0] for n, v in runs.items()}))
        runs = {n: np.concatenate([scopes[place].runs[n], values])[-_MOST_KEPT:] for n, values in runs.items()}
        spans = {name: (float(runs[name].min()), float(runs[name].max())) for name in LEVERS}
        forms = np.array([runs["form"].min(axis=0), runs["form"].max(axis=0)])
        scopes[place] = replace(scopes[place], forms=forms, spans=spans, runs=runs)
        gained.setdefault(place, []).extend(batch)
    return [(scopes[place], own) for place, own in gained.items()]


def _fitted(
    scope: Scope, own: list[Simulation], climate: Climate, site: dict[str, Any], model: Model, tell: Progress
) -> Scope:
    """Always from the shipped weights, so the order in which runs were added does not matter."""
    count, effort = len(scope), min(max(len(scope) / _FULL_EFFORT, _LEAST_EFFORT), 1)
    simulated, constants = _lesson(scope.runs, climate), Constants._make(site["constants"])
    if count >= _FEWEST_TO_CALIBRATE:
        latest = _lesson({name: values[-_FULL_EFFORT:] for name, values in scope.runs.items()}, climate)
        constants = fitted_constants(latest, constants, _TRUST, lambda share: tell(0.25 * share, _CALIBRATING))
    designs = list(_twin_designs(own, scope.spans, round(_TWIN_GROUPS * effort), np.random.default_rng(0)))
    many, varied = Examples.of((massing, d, climate) for massing, d in designs), [d["varied"] for _, d in designs]
    mimicked = Lesson.by_twin(many, constants, TWIN_MEMBERS, varied, lambda share: tell(0.3 + 0.3 * share, _FILLING))
    twin_on_own = Lesson.by_twin(simulated.examples, constants, 1, [""] * count).truth
    is_near = np.array([name in LEVERS for name in varied])[mimicked.groups[:, 1:]]

    weights, factors = site["weights"] | {"optics_weights": np.array(constants.optics)}, {}
    for k, balance in enumerate(BALANCES):
        name, steps = balance.outcome, round(effort * (_PEAK_STEPS if balance.is_peak else _STEPS))
        tell(0.6 + 0.4 * k / len(BALANCES), f"Fitting {model.labels[name].lower()}")
        gap = Gap(name, mimicked, simulated, twin_on_own[name].sum(axis=1))
        lesson, pupil = replace(mimicked, truth={name: gap.closed()}), Pupil(balance, many, weights)
        weights, node = taught(weights, pupil, lesson, steps, _RATE * effort), model.mechanisms[name]
        if count >= _FEWEST_TO_CALIBRATE and isinstance(node, Learned):
            # The twin misses EnergyPlus, and the balance misses the twin.
            misses = (
                narrowing(node, name, simulated, gap.held_out()),
                narrowing(node, name, lesson, pupil.estimates(weights), is_near),
            )
            factors[name] = max(math.hypot(*misses), _NARROWEST)
    seen = scope.runs | climate_facts(climate)
    reached = {name: np.r_[span, seen.get(name, span)] for name, span in model.ranges.items()}
    ranges = {name: (float(values.min()), float(values.max())) for name, values in reached.items()}
    return replace(scope, ranges=ranges, weights=weights, narrowing=factors)


def _lesson(runs: dict[str, Any], climate: Climate) -> Lesson:
    """Each run is grouped with the three that are most like it."""
    nodes = {name: single(values) for name, values in runs.items() if name not in ("days", "peaks")}
    levers, count = np.column_stack([runs[name] for name in LEVERS]), len(runs["days"])
    places = levers / (levers.std(axis=0) + 1e-6 * np.abs(levers).max(axis=0) + 1e-9)
    nearest = cdist(places, places).argsort(axis=1, kind="stable")[:, np.arange(4).clip(max=count - 1)]
    examples, loads = (
        Examples(nodes, [climate], np.zeros(count, dtype=int)),
        list(map(Loads, runs["days"], runs["peaks"], strict=True)),
    )
    return Lesson.by_energyplus(examples, loads, nearest, [""] * count)


def _twin_designs(
    own: list[Simulation], spans: Ranges, groups: int, random: np.random.Generator
) -> Iterator[tuple[Massing, Design]]:
    """Most lie within the runs' ranges. The rest keep the weights true for the same building anywhere else."""
    names = list(LEVERS)
    for group in range(groups):
        source, is_far = own[group * len(own) // groups], random.random() < _FAR_SHARE
        massing, base = source.massing, some_levers(random)
        if not is_far:
            base = {name: float(LEVERS[name].at(random.random(), spans[name])) for name in LEVERS}
        base |= {"use": source.design["use"], "varied": ""} | {size: getattr(massing, size) for size in _SIZES}
        base["cooling_setpoint"] = max(base["cooling_setpoint"], base["heating_setpoint"])
        yield massing, base
        for k in range(TWIN_MEMBERS - 1):
            name = names[(group * (TWIN_MEMBERS - 1) + k) % len(names)]
            lever, (low, high) = LEVERS[name], spans[name]
            start = float(np.clip(base[name], *lever.simulated))
            value = (
                moved(lever, start, random) if is_far or low == high else float(lever.at(random.random(), (low, high)))
            )
            variant: Design = base | {name: value, "varied": f"{name}, far" if is_far else name}
            variant["cooling_setpoint"] = max(variant["cooling_setpoint"], variant["heating_setpoint"])
            sizes = {size: variant[size] for size in _SIZES} | {"floors": round(variant["floors"])}
            yield massing.resized(**sizes) if name in _SIZES else massing, variant
