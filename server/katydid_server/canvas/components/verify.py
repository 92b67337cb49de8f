from dataclasses import replace
from pathlib import Path
from typing import Any

from causal_engine import Study
from causal_engine.building.verification import Verification, explain
from causal_engine.variables import rounded
from katydid_gh.declarations import Port

from ..component import Canvas, Outputs, component
from ..derived import cached, key_of
from ..design import REPORT, lines
from ..icons import GREEN, INK, LEAF, box, line
from ..questions import asked
from ..running import is_switched_on
from ..studies import chosen, located
from ..tokens import Token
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
        Port("outcomes", "text", "Names such as peak_cooling. Unwired: the study's own, heating and cooling.", "list"),
        Port("keep", "path", "A folder for EnergyPlus's input files and reports. Unwired: they are not kept."),
        Port("add", "boolean", "True to refit the study output with these runs. Unwired: False."),
    ],
    [
        Port("outcome", "text", "The name of each outcome.", "list"),
        Port("effect", "number", "EnergyPlus's change in each outcome. Loads are in kWh a year (IP: kBtu).", "list"),
        Port("estimate", "number", "The study's estimate for the same design, with nothing undecided.", "list"),
        Port("low", "number", "The lower end of each estimate's 90% interval.", "list"),
        Port("high", "number", "The upper end of each estimate's 90% interval.", "list"),
        Port("study", "study", "The question's study. With add, a copy that has these runs."),
        REPORT,
    ],
    [box(LEAF, 2, 8, 14, 22), line(INK, 2, 15, 14, 15), line(GREEN, 9, 11, 14, 17, 22, 3)],
    slow=True,
)
def solve(
    canvas: Canvas, question: str | None, run: bool | None, outcomes: list[str], keep: str | None, add: bool | None
) -> Outputs:
    """Simulate a what-if in EnergyPlus, on the actual massing, and show its effect beside the estimate."""
    choice, arguments = asked(canvas, question, None)
    study, library, keep = choice.study, canvas.library, keep and located(canvas, keep, "keep")
    arguments["outcomes"] = lines(outcomes) or list(study.outcomes)
    key = key_of(question, arguments["outcomes"], keep, study.version)
    if not is_switched_on(canvas, run, key):
        canvas.captions.append("Off")
        passed = Token(choice.token, "Not refined")
        return {"outcome": arguments["outcomes"], "study": passed, "report": ["Set run to True to run EnergyPlus."]}

    found = _found.pop(key, None)
    if found is None or not all(Path(folder).is_dir() for folder in found.folders):
        found = library.verifier.run(canvas.job, Study.verify, study, **arguments, keep=keep)
    _found[key] = found
    for oldest in list(_found)[:-_KEPT]:
        _found.pop(oldest, None)
    if add:
        runs = found.simulations
        file = cached(
            canvas,
            library.simulator,
            key_of("verified", choice.token, [simulation.key for simulation in runs]),
            lambda: library.simulator.run(canvas.job, Study.refined, study, runs),
            library.file_of(choice.name),
        )
        choice = chosen(canvas, str(file), None, choice.ip, choice.phase)

    units = Units(canvas, choice.ip)
    effects: list[Any] = [
        replace(units.shown(effect), estimate=effect.estimate and units.shown(effect.estimate))  # type: ignore[call-arg]
        for effect in found.outcomes.values()
    ]
    changes, follows = (list(map(units.shown, movements)) for movements in (found.changes, found.follows))
    explanation = explain(changes, follows, [study.model.labels[name] for name in found.held], effects)
    canvas.warnings += found.warnings
    canvas.captions.append("\n".join(map(_caption, effects)))
    estimates = [effect.estimate for effect in effects if effect.estimate]
    return {
        "outcome": list(found.outcomes),
        "effect": [effect.effect for effect in effects],
        "estimate": [estimate.effect for estimate in estimates],
        "low": [estimate.low for estimate in estimates],
        "high": [estimate.high for estimate in estimates],
        "study": Token(choice.token, "Refined" if add else "Not refined"),
        "report": [*explanation, *found.warnings, *found.assumptions],
    }


def _caption(effect: Any) -> str:
    size = rounded(effect.effect, "+") if effect.percent is None else f"{round(effect.percent, 1) + 0:+.1f}%"
    return (
        f"{effect.label} {size}" + {True: ", as estimated", False: ", outside the interval", None: ""}[effect.covered]
    )
