"""A building model with occupants: its graph is derived from the stored one, whose fit stays as it is."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ..arrays import Floats
from ..discovery.notes import EdgeNote
from ..errors import BadInput, NotIdentifiable, listed, shown
from ..graph.adding import extended
from ..graph.dag import Edge, Graph
from ..learning.fit import record_of
from ..learning.record import Record
from ..model.formula import Formula
from ..model.learned import Learned, Term
from ..model.scm import Mechanism, Model
from ..model.surface import Surface
from ..occupants.learning import Occupants
from ..storage import Contents
from ..tables.names import column_named, matching, words
from ..variables import Variable
from .assumptions import USES
from .geometry.massing import Massing
from .habits import STEPS, Habits, standby
from .inputs import ALL_LEVERS
from .nodes import Nodes
from .standing import Standing, Values

USUAL = "usual mix"
_MOST_ERRORS = 12  # directions of the habits' error that reach an interval: the largest
_SURVEYED = 0.05  # how far one building's share may lie from the model's, where a question gives it


def occupied(contents: Contents, occupants: Occupants, mix: Any) -> Contents:
    if contents.site is None:
        raise BadInput("study: it was fitted to a table, so it has no lighting to switch. Use the starter.", "study")
    if not isinstance(occupants, Occupants):
        raise BadInput(f"occupants: {shown(occupants)} is no such model. Use Occupants.from_table.", "occupants")
    if occupants.report.review.confounded:
        raise NotIdentifiable(f"occupants: {occupants.report.review.confounded}", "occupants")
    model, factors, switching = contents.model, occupants.contexts.factors, occupants.switching
    if contents.site.get("habits"):
        raise BadInput("study: it has occupants already. Add the new ones to the study that had none.", "study")
    errors = _largest(switching.errors)
    names = _input_names(factors, [*model.graph.nodes, "daylight_uniformity", "lights_on"])
    nodes = _nodes(model, dict(zip(names, factors, strict=True)), errors.shape[-1])
    for name in (nodes.variables.keys() - {"mean_lighting"}) & set(model.graph.nodes):
        raise BadInput(f"study: it has a node called {name}, as its occupants would. Remove that first.", "study")

    mixes = _mixes(occupants, names, mix)
    usual = "; ".join(
        f"{name} {listed(f'{share:.0%} {level}' for level, share in zip(factor.levels, shares, strict=True))}"
        for name, factor, shares in zip(names, factors, mixes, strict=True)
    )
    assumption = (
        f"The lights follow habits learned from {occupants.report.events:,} events, whose usual mix is: {usual}. "
        "Their saving is spread evenly over the year, and the error of that is not counted."
    )
    habits = Habits(tuple(names), switching.lines, errors, mixes, assumption)
    added: dict[str, Mechanism] = {**nodes.formulas, "lights_on": _lights_on(errors.shape[-1])}
    edges = [(cause, name) for name, m in added.items() for cause in m.parents if cause not in model.parents(name)]
    variables, mechanisms = model.variables | nodes.variables, model.mechanisms | added
    order = _causes_first(list(variables), mechanisms)
    model = replace(
        model,
        graph=extended(model.graph, edges),
        variables={name: variables[name] for name in order},
        mechanisms={name: mechanisms[name] for name in order if name in mechanisms},
    )
    record = _rebased(record_of(contents), edges, nodes.variables)
    return replace(contents, model=model, record=record, site=contents.site | {"habits": vars(habits)})


class OccupiedStanding(Standing):
    """EnergyPlus gets the lighting that the habits leave, as a lower gain on the same schedule."""

    def is_setting(self, name: str) -> bool:
        own = self.site.habits.inputs if self.site.habits else ()
        return name in (*own, "daylight_uniformity", *ALL_LEVERS) or super().is_setting(name)

    def built(self, values: Values) -> tuple[Massing, dict[str, float | str]]:
        shape, design = super().built(values)
        return shape, design | {"lighting_gain": round(values["lighting_gain"] * self.value("habit_use", values), 6)}


def _nodes(model: Model, factors: Mapping[str, Variable], errors: int) -> Nodes:
    nodes, by_cell = Nodes(), "join(1 - use, use)"
    about = "The daylight on the darkest desk, over the room's average."
    more: dict[str, Any] = {"least": 0, "most": 1, "description": about}
    nodes.add("daylight_uniformity", "Daylight uniformity", default=0.3, phase="facade", **more)
    for k, (name, factor) in enumerate(factors.items()):
        if matching(USUAL, factor.levels):
            raise BadInput(f"occupants: {factor.name} has a level {USUAL!r}, which is taken. Rename it.", "occupants")
        levels, label = (USUAL, *factor.levels), name.replace("_", " ").capitalize()
        about = "Of the occupants. A level holds for all of the scheduled time."
        nodes.add(name, label, kind="category", levels=levels, default=0, phase="operation", description=about)
        nodes.profile(f"habit_places_{k}", "The place of each level")
        nodes.profile(f"habit_mixes_{k}", "For each, the share of the time at each level")
        shares = f"product(positive(1 - abs(habit_places_{k} - {name})), habit_mixes_{k}, {len(levels)})"
        by_cell = f"product({by_cell}, {shares}, 1)"
    cells = len(USES) * math.prod(len(factor.levels) for factor in factors.values())
    nodes.profile("habit_curves", "The time that the lights are on, for any use, context and daylight")
    nodes.profile("habit_steps", "The terms of those curves")
    terms = "1 / (1 + (daylight_factor * daylight_uniformity) ** 2 * habit_steps)"
    shares = f"product({terms}, product({by_cell}, habit_curves, {cells}), {len(STEPS) + 1})"
    nodes.profile("habit_shares", "The time that the lights are on, and its errors", shares)
    for k in range(errors + 1):
        nodes.detail(f"habit_share_{k}", "One of those", "", f"part(habit_shares, {k}, {k + 1})")
    more["description"] = "The share of the scheduled time, by the occupants' habits."
    nodes.add("lights_on", "Lights on", phase="facade", **more)

    office, housing = (standby(use.lighting) / use.lighting.mean for use in USES.values())
    switched = f"({1 - office:.6g} + use * {office - housing:.6g})"
    nodes.detail(
        "habit_use", "The share of the scheduled lighting that is used", "", f"1 - {switched} * (1 - lights_on)"
    )
    stored, variable = model.mechanisms["mean_lighting"], model.variables["mean_lighting"]
    assert isinstance(stored, Formula)
    nodes.amount("mean_lighting", variable.label, variable.unit, f"({stored.text}) * habit_use", "operation")
    return nodes


def _lights_on(errors: int) -> Learned:
    """The share, plus each error with a weight of 0 ± 1. That is how the habits' doubt reaches every interval."""
    parents = tuple(f"habit_share_{k}" for k in range(errors + 1))
    zeros, places, unit = np.zeros(errors + 2), np.arange(errors + 1), np.eye(errors + 1)
    no_bumps = np.zeros((0, errors + 2))
    surface = Surface(zeros, zeros + 1, 0 * places, places + 1, no_bumps, zeros, unit[0], unit[:, 1:], 0, 0, zeros)
    return Learned(parents, tuple(map(Term, parents)), "linear", surface, _SURVEYED, 0.0, family="switching habits")


def _largest(errors: Floats) -> Floats:
    directions = np.linalg.svd(errors.reshape(-1, errors.shape[-1]), full_matrices=False)
    return errors @ directions.Vh[: min(_MOST_ERRORS, np.count_nonzero(directions.S > 1e-9))].T


def _input_names(factors: tuple[Variable, ...], taken: list[str]) -> list[str]:
    """Spelled like the starter's own, which also keeps a user's text out of the formulas."""
    names: list[str] = []
    for factor in factors:
        name = "_".join(words(factor.name).replace("#", " ").split())[:60] or "context"
        while name[0].isdigit() or name.startswith("habit_") or matching(name, [*taken, *names]):
            name = f"occupant_{name}"
        names.append(name)
    return names


def _mixes(occupants: Occupants, names: list[str], mix: Any) -> tuple[Floats, ...]:
    """Levels that are not named share what is left, as they did in the experiment."""
    if not isinstance(mix, Mapping | None) or not all(isinstance(x, Mapping) for x in (mix or {}).values()):
        raise BadInput(f"mix: {shown(mix)} is not a mapping of mappings. Give {{'leaving': {{'long': 0.1}}}}.", "mix")
    factors, mixes = occupants.contexts.factors, [shares.copy() for shares in occupants.contexts.shares]
    places = {factor.name: k for k, factor in enumerate(factors)} | {name: k for k, name in enumerate(names)}
    for typed, shares in (mix or {}).items():
        k = places[column_named(typed, places, "mix")]
        share = Variable(f"a share of {names[k]}", least=0, most=1)
        said = {int(factors[k].encoded(level, "mix")): share.encoded(value, "mix") for level, value in shares.items()}
        rest, left = [j for j in range(len(mixes[k])) if j not in said], 1 - sum(said.values())
        if left < -0.011 or (left > 0.011 and not rest):
            raise BadInput(f"mix: the shares of {names[k]} add up to {1 - left:.3g}. Make that 1.", "mix")
        mixes[k][rest] *= max(left, 0) / (mixes[k][rest].sum() or 1)
        mixes[k][list(said)] = list(said.values())
    return tuple(shares / shares.sum() for shares in mixes)


def _causes_first(names: list[str], mechanisms: Mapping[str, Mechanism]) -> list[str]:
    """In the order given, but for the causes that must move up."""
    order: dict[str, None] = {}

    def place(name: str) -> None:
        if name not in order:
            for parent in mechanisms[name].parents if name in mechanisms else ():
                place(parent)
            order[name] = None

    for name in names:
        place(name)
    return list(order)


def _rebased(record: Record, edges: list[Edge], variables: Mapping[str, Variable]) -> Record:
    """Every revision gains the occupants, so that they are physics to later edits, and outlast an undo."""
    notes = tuple(EdgeNote(a, b, "knowledge" if b == "lights_on" else "formula", None) for a, b in edges)
    phases, revisions = {name: variable.phase for name, variable in variables.items() if variable.phase}, []
    for revision in record.revisions:
        old = revision.blueprint
        known = replace(old.knowledge, phases=tuple((dict(old.knowledge.phases) | phases).items()))
        graph = extended(Graph.from_dagitty(old.graph), edges).to_dagitty()
        revisions.append(
            replace(revision, blueprint=replace(old, graph=graph, edges=old.edges + notes, knowledge=known))
        )
    revisions[0] = replace(revisions[0], action=f"{revisions[0].action}, with occupants")
    return replace(record, revisions=tuple(revisions))
