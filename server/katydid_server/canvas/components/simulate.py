from typing import Any

from causal_engine import Study
from causal_engine.building.design_space import checked_sample
from causal_engine.studies.simulating import RUNS
from katydid_gh.declarations import Port

from ...jobs import Job
from ...simulating import SCHEDULER, beside_the_server, simulated
from ..component import Canvas, Outputs, component
from ..derived import key_of
from ..design import DESIGN, REPORT, WiredDesign, assignments
from ..icons import GREEN, INK, LEAF, ORANGE, dot, line
from ..running import FILE, Gathering, Switch, stop


@component(
    "Simulate",
    "5 Simulate",
    [
        *DESIGN,
        Port(
            "ranges",
            "text",
            "NAME=LOW:HIGH lines. Other levers then vary only if they are undecided. Unwired: all vary.",
            "list",
        ),
        Port("runs", "number", f"How many EnergyPlus runs to add. Unwired: {RUNS}."),
        Port("method", "text", "sobol, or lhs for a Latin hypercube. Unwired: sobol."),
        Port("seed", "number", "The same seed gives the same designs. Unwired: 0."),
        FILE,
        Port("cluster", "boolean", f"True to use the scheduler that {SCHEDULER} names. Unwired: this machine."),
        Port("run", "boolean", "True to start or resume. False stops it, and loses no finished run. Unwired: False."),
    ],
    [Port("study", "study", "For What If and the rest: the wired study, and then the refined one."), REPORT],
    [line(INK, 2, 2, 2, 22, 22, 22), dot(LEAF, 8, 16, 3), dot(GREEN, 11, 6, 3), dot(ORANGE, 18, 12, 3.5)],
    remembers=True,
)
def solve(
    canvas: Canvas,
    ranges: list[str],
    runs: float | None,
    method: str | None,
    seed: float | None,
    file: str | None,
    cluster: bool | None,
    run: bool | None,
    **wired: Any,
) -> Outputs:
    """Run EnergyPlus on a sample of designs around yours, and refit the study to them."""
    design = WiredDesign(canvas, **wired)
    spans = {
        name: [design.value(name, end, "ranges") for end in text.split(":")]
        for name, text in assignments(ranges, "ranges").items()
    }
    arguments: dict[str, Any] = {"ranges": spans, "given": design.given, "massing": design.massing}
    plan = design.study.design_space(**arguments).notes
    sample = checked_sample(_whole(runs, RUNS), method or "sobol", _whole(seed, 0))
    options = beside_the_server(bool(cluster and run))
    options.update(zip(("runs", "method", "seed"), sample, strict=True))
    key = key_of(spans, design.given, design.measured and design.measured.id, sample, design.chosen.phase)
    switch = Switch(canvas, run, key)
    gathering = Gathering(canvas, design.chosen, file, switch)

    def refine(job: Job, study: Study) -> Study:
        return canvas.library.simulator.run(job, simulated, study, "", arguments, **options)[0]

    if not run:
        stop(canvas, gathering.job_of(switch.started))
        switch.remember("")
        advice = [] if gathering.has(key) else ["Set run to True to start."]
    else:
        # One switching on is one batch: a slider that also feeds a What If must not start it over.
        is_held = gathering.is_taking(switch.started) or gathering.has(switch.started)
        batch = switch.started if is_held else key
        switch.remember(batch)
        gathering.take(batch, refine)
        advice = ["The inputs have changed since it started. Switch run off and on for more runs."] * (batch != key)
        canvas.remarks += advice
    study, notes = gathering.result()
    if not canvas.again:
        canvas.captions.append(study.text if notes else "Off")
    return {"study": study, "report": [*notes, *advice, *plan]}


def _whole(number: float | None, default: int) -> float:
    """Sliders give floats. One that is not whole is passed on, to be refused."""
    return default if number is None else int(number) if number == int(number) else number
