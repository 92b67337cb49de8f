"""A what-if answered by EnergyPlus, with the estimate for the same two designs beside it."""

import math
import os
from itertools import count
from pathlib import Path

from ..errors import BadInput, OutsideData, listed, shown
from ..questions.answer import Answer, Effect, Movement, PerArea
from ..questions.question import Question
from .energyplus.batch import Progress, Running, case_of, run_batch
from .energyplus.program import SimulationFailed, program_at
from .inputs import LEVERS
from .presets import PRESETS
from .standing import BUILT_BY, Standing, Values
from .verification import Verification, checked, explain

SIDES = ("before", "after")
Folder = str | os.PathLike[str] | None


def verified(
    standing: Standing, question: Question, version: str, running: Running, keep: Folder, progress: Progress | None
) -> Verification:
    """`question` holds the user's own changes, holds and outcomes, and nothing that a site adds."""
    model, sides = standing.model, buildable(standing, question)
    moved = [name for name in sides[0] if sides[0][name] != sides[1][name]]
    estimate, warnings = None, list(standing.warnings)
    try:
        estimate = _estimate(standing, sides, question.outcomes)
        warnings += estimate.warnings
    except OutsideData as refusal:
        warnings.append(f"There is no estimate to compare with. {refusal}")

    cases = [case_of(*standing.built(side), standing.site.climate, standing.building) for side in sides]
    keys, folders = [case.simulation.key for case in cases], []
    if keep is None:
        cases = cases[: len(set(keys))]
    else:
        program_at(running.energyplus)  # so that a refusal leaves no empty folders
        folders = _new_folders(keep)
        cases = [case._replace(folder=folder) for case, folder in zip(cases, folders, strict=True)]
    batch = run_batch(cases, len(cases), running, progress)
    runs, totals = {simulation.key: simulation for simulation in batch.simulations}, []
    for side, key in zip(SIDES, keys, strict=True):
        if (loads := runs[key].loads) is None:
            raise SimulationFailed(f"The design {side} the change: {runs[key].failure}")
        totals.append(loads.totals)

    def both(name: str) -> list[float]:
        return [standing.value(name, side | loads) for side, loads in zip(sides, totals, strict=True)]

    def movement(name: str) -> Movement:
        variable = model.variables[name]
        return Movement(name, variable.label, variable.unit, *map(variable.decoded, both(name)))

    effects = {}
    for name in question.outcomes:
        effect = _effect(standing, name, both(name), both("floor_area"), list(question.changes))
        effects[name] = checked(effect, estimate[name] if estimate else None, standing.follows_loads(name))
    changes = [movement(name) for name in question.changes]
    follows = [movement(name) for name in moved if name not in question.changes]
    for entry in estimate.follows if estimate else ():
        if entry.name not in question.changes:
            follows.append(movement(entry.name) if standing.follows_loads(entry.name) else entry)
    held = [name for name in model.variables if name in question.hold]
    explanation = explain(changes, follows, [model.labels[name] for name in held], list(effects.values()))

    undecided = [name for name in standing.undecided if sides[0][name] == standing.values[name]]
    assumptions = [f"Simulated by EnergyPlus {batch.version}.", *question.assumptions]
    assumptions += estimate.assumptions if estimate else []
    if undecided:
        medians = [f"{model.labels[name]} {model.variables[name].spelled(sides[0][name])}" for name in undecided]
        assumptions.append(f"Undecided, so set to their medians: {'; '.join(medians)}.")
    if others := [model.labels[name] for name in effects if not standing.follows_loads(name)]:
        assumptions.append(f"From the study's formulas, and not from EnergyPlus: {listed(others)}.")
    if folders:
        assumptions.append(f"EnergyPlus's files are in {listed(map(str, folders))}.")
    designs = [standing.decoded({name: side[name] for name in ("use", *LEVERS)}) for side in sides]
    return Verification(
        effects, changes, follows, held, undecided, explanation, assumptions, warnings, version,
        designs, list(map(str, folders)), list(runs.values()),
    )  # fmt: skip


def buildable(standing: Standing, question: Question) -> tuple[Values, Values]:
    """The settings before and after. A derived quantity that is changed or held moves the levers that make it."""
    for field, names in (("change", question.changes), ("hold", question.hold)):
        for name in filter(standing.follows_loads, names):
            raise BadInput(f"{field}: {name} is what EnergyPlus works out. Name one of its causes.", f"{field}.{name}")
    whole = standing.completed(standing.given, question.changes, question.hold)
    changes = {name: whole.changes[name] for name, leader in whole.followers.items() if leader in PRESETS}
    changes |= question.changes
    before = _realised(standing, {name: start for name, (start, _) in changes.items() if start is not None}, question)
    held = {name: standing.value(name, before) for name in question.hold if name in standing.model.named}
    for name in question.hold - held.keys():
        raise BadInput(f"hold: {name} cannot be held in a building. Hold a lever or an area.", f"hold.{name}")
    return before, _realised(standing, held | {name: end for name, (_, end) in changes.items()}, question)


def _realised(standing: Standing, wanted: Values, question: Question) -> Values:
    stated = {name: value for name, value in wanted.items() if standing.is_setting(name)}
    settings, taken = standing.values | stated, set(stated)

    def field_of(name: str) -> str:
        return "hold" if name in question.hold else "change"

    def is_met(name: str) -> bool:
        return math.isclose(standing.value(name, settings), wanted[name], rel_tol=1e-6, abs_tol=1e-6)

    for name in (name for name in BUILT_BY if name in wanted):
        if levers := [lever for lever in BUILT_BY[name] if lever not in taken]:
            settings |= {} if is_met(name) else standing.reaching(name, wanted[name], levers, settings, field_of(name))
            taken.update(levers)
    for name in wanted:
        if name not in stated and not is_met(name):
            causes = [lever for lever in LEVERS if lever in standing.model.ancestors[name]]
            reason = f"it follows from {listed(causes)}" if causes else "it is part of the massing's shape"
            advice = "Change those instead" if causes else "Model the other shape instead"
            raise BadInput(
                f"{field_of(name)}: no building has this {name} with all else as asked, for {reason}. {advice}.",
                f"{field_of(name)}.{name}",
            )
    if settings["heating_setpoint"] > settings["cooling_setpoint"]:
        raise BadInput("heating_setpoint is above cooling_setpoint, which no thermostat takes. Lower it.", "change")
    return settings


def _estimate(standing: Standing, sides: tuple[Values, Values], outcomes: tuple[str, ...]) -> Answer:
    given, before, after = (standing.decoded(values) for values in (standing.values, *sides))
    change = {name: (before[name], after[name]) for name in given if not before[name] == after[name] == given[name]}
    change.pop("construction", None)  # the levers that it sets are stated
    return standing.whatif(change or {"u_wall": given["u_wall"]}, given, None, standing.massing, outcomes)


def _effect(standing: Standing, name: str, values: list[float], areas: list[float], changed: list[str]) -> Effect:
    variable, (before, after) = standing.model.variables[name], values
    effect, per_area = after - before, None
    if name != "floor_area" and not variable.unit.endswith("per m²") and variable.domain != (0, 1):
        first, second = before / areas[0], after / areas[1]
        per_area = PerArea(first, second, second - first, f"{variable.unit} per m²".lstrip())
    percent, levers = 100 * effect / abs(before) if before else None, {changed[0]: effect} if len(changed) == 1 else {}
    return Effect(
        variable.label, variable.unit, before, after, effect, effect, effect, percent, (effect, effect), per_area, [],
        levers,
    )  # fmt: skip


def _new_folders(keep: Folder) -> list[Path]:
    """`before` and `after`, or else `before 2` and `after 2`, and so on."""
    if not isinstance(keep, str | os.PathLike) or not str(keep).strip() or "\0" in str(keep):
        raise BadInput(f"keep: {shown(keep)} is not a path. Give a folder.", "keep")
    pairs = ([Path(keep).absolute() / (side + f" {k}" * (k > 1)) for side in SIDES] for k in count(1))
    try:
        folders = next(pair for pair in pairs if not any(map(os.path.lexists, pair)))
        for folder in folders:
            folder.mkdir(parents=True)
    except OSError as error:
        raise BadInput(f"keep: cannot make a folder in {keep} ({error.strerror}). Choose another.", "keep") from None
    return folders
