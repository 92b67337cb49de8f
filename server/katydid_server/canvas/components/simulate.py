from pathlib import Path
from typing import Any

from causal_engine import BadInput, Study, __version__
from causal_engine.files import stamp
from causal_engine.studies.simulating import RUNS
from katydid_gh.address import cache_folder
from katydid_gh.declarations import Port

from ...shelf import SUFFIX
from ...simulating import SCHEDULER, beside_the_server, simulated
from ..component import Canvas, Outputs, component
from ..derived import cached, key_of, require_trust
from ..design import DESIGN, REPORT, WiredDesign, assignments
from ..icons import GREEN, INK, LEAF, ORANGE, dot, line
from ..running import is_switched_on
from ..studies import chosen, located
from ..tokens import Token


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
        Port("file", "path", "A .katydid file that gathers the runs. Unwired: they serve only these inputs."),
        Port("cluster", "boolean", f"True to use the scheduler that {SCHEDULER} names. Unwired: this machine."),
        Port("run", "boolean", "True to start or resume. False stops it, and loses no finished run. Unwired: False."),
    ],
    [Port("study", "study", "The refined study, or the wired one until there is one."), REPORT],
    [line(INK, 2, 2, 2, 22, 22, 22), dot(LEAF, 8, 16, 3), dot(GREEN, 11, 6, 3), dot(ORANGE, 18, 12, 3.5)],
    slow=True,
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
    design, library = WiredDesign(canvas, **wired), canvas.library
    spans = {
        name: [design.value(name, end, "ranges") for end in text.split(":")]
        for name, text in assignments(ranges, "ranges").items()
    }
    arguments: dict[str, Any] = {"ranges": spans, "given": design.given, "massing": design.massing}
    options = {"runs": _whole(runs, RUNS), "method": method or "sobol", "seed": _whole(seed, 0)}
    choice, plan = design.chosen, design.study.design_space(**arguments).notes
    # A refined study's tag says what it came from, and then which batch it took last.
    origin = f"refined {design.study.version} "
    tag = origin + key_of(spans, design.given, design.measured and design.measured.id, options, choice.phase)
    is_on = is_switched_on(canvas, run, key_of(tag, file))

    def refined(study: Study) -> Study:
        study = study.at_phase(choice.phase) if choice.phase else study
        where = beside_the_server(bool(cluster))
        return library.simulator.run(canvas.job, simulated, study, "", arguments, **options, **where)[0].tagged(tag)

    if file is None:
        kept = cache_folder() / f"{key_of(tag, __version__)}{SUFFIX}"
        if is_on:
            cached(canvas, library.simulator, tag, lambda: refined(design.study), library.file_of(choice.name))
    else:
        require_trust(canvas)
        kept = Path(located(canvas, file, "file"))
        kept = kept if kept.suffix else kept.with_suffix(SUFFIX)
        if not kept.parent.is_dir():
            raise BadInput(f"file: there is no folder {kept.parent}. Make it first.", "file")
        if stamp(kept) and not library.shelf.at(kept).tag.startswith(origin):
            raise BadInput(
                f"file: {kept} was not refined from this study at this site, and was left alone. Choose another file.",
                "file",
            )
        if is_on and not (stamp(kept) and library.shelf.at(kept).tag == tag):
            with library.simulator.turn(canvas.job):
                latest = library.shelf.at(kept) if (over := stamp(kept)) else design.study
                if latest.tag != tag:  # an earlier request may have done it meanwhile
                    library.shelf.write(kept, refined(latest), over)

    if not (canvas.trusted and stamp(kept)):
        canvas.captions.append("Off")
        return {"study": Token(choice.token, "Not refined"), "report": ["Set run to True to start.", *plan]}
    choice = chosen(canvas, str(kept), None, choice.ip, choice.phase)
    failures = _failures(choice.study)
    canvas.warnings += failures
    canvas.captions.append("Refined" if choice.study.tag == tag else "Refined for\nother inputs")
    return {"study": Token(choice.token, "Refined"), "report": [*choice.study.notes, *failures, *plan]}


def _whole(number: float | None, default: int) -> float:
    """Sliders give floats. One that is not whole is passed on, to be refused."""
    return default if number is None else int(number) if number == int(number) else number


def _failures(study: Study) -> list[str]:
    messages = [words for words in study.runs["failure"] if isinstance(words, str) and words]
    return [f"{messages.count(words)} failed. {words}" for words in dict.fromkeys(messages)]
