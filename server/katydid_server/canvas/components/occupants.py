from pathlib import Path
from typing import Any

from causal_engine.files import stamp
from causal_engine.occupants.curves import CURVES
from katydid_gh.declarations import Port

from ...occupants import learned_into, shares_of
from ..component import Canvas, Outputs, component
from ..derived import cached, key_of, require_trust
from ..design import REPORT, STUDY, lines
from ..icons import INK, LEAF, ORANGE, box, dot, line
from ..studies import Chosen, chosen, located
from ..tokens import Token


@component(
    "Occupants",
    "4 Learn",
    [
        STUDY,
        Port("events", "path", "A table of a light-switching experiment. Unwired: the study passes unchanged."),
        Port("switched", "text", "The column that says whether the lights were on. Unwired: found by its name."),
        Port("on", "text", "That column's word for lights that are on. Unwired: found if it is plain."),
        Port("illuminance", "text", "The column of the lux on the desk. Unwired: found by its name."),
        Port("factors", "text", "The columns of context. Unwired: all the others.", "list"),
        Port("pilot", "path", "The graph to test, in DAGitty text. Unwired: each column causes the switching."),
        Port("curve", "text", "The published model to start from: hunt or reinhart. Unwired: hunt."),
        Port("target", "path", "A table of lux and the share that is lit, or a curve's name. Unwired: none."),
        Port("mix", "text", "This building's shares of time, as leaving.long=0.1. Unwired: the experiment's.", "list"),
    ],
    [Port("study", "study", "The building with these habits. Its factors can be set and changed."), REPORT],
    [dot(INK, 7, 6, 3.5), box(LEAF, 2, 11, 12, 22), line(INK, 18, 1, 18, 7), dot(ORANGE, 18, 11, 4)],
    slow=True,
)
def solve(canvas: Canvas, study: Chosen | None, events: str | None, **wired: Any) -> Outputs:
    """Learn from an experiment when people switch the lights on, and let that reach the building's loads."""
    choice, library = study or chosen(canvas), canvas.library
    if events is None:
        canvas.remarks.append("No events are wired, so the lights keep to their schedule.")
        return {"study": Token(choice.token, "Study"), "report": []}
    require_trust(canvas)
    paths = {"table": events, "pilot": wired["pilot"], "target": wired["target"]}
    files = {
        name: Path(located(canvas, path, name))
        for name, path in paths.items()
        if path and path.casefold() not in CURVES
    }
    options = paths | {name: wired[name] for name in ("on", "illuminance")} | {"mix": shares_of(lines(wired["mix"]))}
    options |= {"outcome": wired["switched"], "context": lines(wired["factors"]) or None}
    options["curve"], source = wired["curve"] or "hunt", library.file_of(choice.name)
    key = key_of("occupants", options, [(str(file), file and stamp(file)) for file in (source, *files.values())])
    report, made = library.editor.run(
        canvas.job, learned_into, library.shelf.at(source), reports=False, **options | files
    )
    assert made is not None
    choice = chosen(canvas, str(cached(canvas, library.editor, key, lambda: made, source)), *choice[2:])
    canvas.captions.append(f"{report.events} events")
    return {"study": Token(choice.token, "Study with occupants"), "report": str(report).splitlines()}
