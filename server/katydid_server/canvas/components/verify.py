from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from causal_engine import Study
from causal_engine.building.verification import Verification, explain
from causal_engine.variables import rounded
from katydid_gh.declarations import Port

from ...jobs import Job, Pending
from ..component import Canvas, Outputs, component
from ..derived import key_of
from ..design import REPORT, lines
from ..icons import GREEN, INK, LEAF, box, line
from ..questions import asked
from ..running import FILE, Gathering, Switch, followed, stop
from ..studies import located
from ..units import Units

_KEPT = 16
#: Grasshopper solves again for many reasons, and each time would otherwise add folders to `keep`.
_found: dict[str, Verification] = {}


@component(
    "Verify",
    "5 Simulate",
    [
        Port("question", "question", "From What If."),
        Port("run", "boolean", "True to run EnergyPlus before and after the change. False stops it. Unwired: False."),
        Port("outcomes", "text", "Names such as peak_cooling. Unwired: those of the What If.", "list"),
        Port("keep", "path", "A folder for EnergyPlus's input files and reports. Unwired: they are not kept."),
        Port("add", "boolean", "True to add these runs to the study output, and refit it. Unwired: False."),
        FILE,
    ],
    [
        Port("outcome", "text", "The name of each outcome.", "list"),
        Port("effect", "number", "EnergyPlus's change in each outcome. Loads are in kWh a year (IP: kBtu).", "list"),
        Port("estimate", "number", "The study's estimate for the same design, with nothing undecided.", "list"),
        Port("low", "number", "The lower end of each estimate's 90% interval.", "list"),
        Port("high", "number", "The upper end of each estimate's 90% interval.", "list"),
        Port("study", "study", "The question's study, or a copy with all the runs that were added."),
        REPORT,
    ],
    [box(LEAF, 2, 8, 14, 22), line(INK, 2, 15, 14, 15), line(GREEN, 9, 11, 14, 17, 22, 3)],
    remembers=True,
)
def solve(
    canvas: Canvas,
    question: str | None,
    run: bool | None,
    outcomes: list[str],
    keep: str | None,
    add: bool | None,
    file: str | None,
) -> Outputs:
    """Simulate a what-if in EnergyPlus, on the actual massing, and show its effect beside the estimate."""
    choice, arguments = asked(canvas, question, None, every=True)
    study, library, keep = choice.study, canvas.library, keep and located(canvas, keep, "keep")
    arguments["outcomes"] = lines(outcomes) or arguments["outcomes"]
    key = key_of(question, arguments["outcomes"], keep, study.version)
    switch = Switch(canvas, run, key)
    gathering = Gathering(canvas, choice, file, switch)
    if not run or switch.started != key:
        stop(canvas, switch.started)
    switch.remember(key if run else "")

    def unanswered(report: str) -> Outputs:
        return {"outcome": arguments["outcomes"], "study": gathering.result()[0], "report": [report]}

    if not run:
        canvas.captions.append("Off")
        return unanswered("Set run to True to run EnergyPlus.")
    found = _verified(canvas, key, lambda job: library.verifier.run(job, Study.verify, study, **arguments, keep=keep))
    if isinstance(found, Pending):
        return unanswered("EnergyPlus is running. The answer will come by itself.")
    runs = found.simulations
    pair = key_of(sorted(simulation.key for simulation in runs))
    if add:  # which does not lapse, or the next question would push these runs out
        gathering.take(pair, lambda job, latest: library.simulator.run(job, Study.refined, latest, runs), lapses=False)
    else:
        stop(canvas, gathering.job_of(pair))
    refined, notes = gathering.result()

    units = Units(canvas, choice.ip)
    effects: list[Any] = [
        replace(units.shown(effect), estimate=effect.estimate and units.shown(effect.estimate))  # type: ignore[call-arg]
        for effect in found.outcomes.values()
    ]
    changes, follows = (list(map(units.shown, movements)) for movements in (found.changes, found.follows))
    explanation = explain(changes, follows, [study.model.labels[name] for name in found.held], effects)
    canvas.warnings += found.warnings
    if not canvas.again:
        canvas.captions.append("\n".join(map(_caption, effects)))
    estimates = [effect.estimate for effect in effects if effect.estimate]
    return {
        "outcome": list(found.outcomes),
        "effect": [effect.effect for effect in effects],
        "estimate": [estimate.effect for estimate in estimates],
        "low": [estimate.low for estimate in estimates],
        "high": [estimate.high for estimate in estimates],
        "study": refined,
        "report": [*explanation, *found.warnings, *found.assumptions, *notes],
    }


def _verified(canvas: Canvas, key: str, work: Callable[[Job], Verification]) -> Verification | Pending:
    found: Verification | Pending | None = _found.pop(key, None)
    if not isinstance(found, Verification) or not all(Path(folder).is_dir() for folder in found.folders):
        found = followed(canvas, key, work)
    if isinstance(found, Verification):
        _found[key] = found
        for oldest in list(_found)[:-_KEPT]:
            _found.pop(oldest, None)
    return found


def _caption(effect: Any) -> str:
    size = rounded(effect.effect, "+") if effect.percent is None else f"{round(effect.percent, 1) + 0:+.1f}%"
    return (
        f"{effect.label} {size}" + {True: ", as estimated", False: ", outside the interval", None: ""}[effect.covered]
    )
