from causal_engine.graph.advice import labelled
from katydid_gh.declarations import Port

from ..component import Canvas, Outputs, Unwired, component
from ..design import OUTCOME, STUDY
from ..icons import BLUE, LEAF, ORANGE, box, dot, line
from ..studies import Chosen, chosen

DIRECT = Port("direct", "boolean", "True for the direct effect, with the other routes held still. Unwired: the total.")


@component(
    "Identify",
    "4 Learn",
    [STUDY, Port("cause", "text", "The variable whose effect is sought, such as window_area."), OUTCOME, DIRECT],
    [
        Port("sets", "text", "Each minimal set of variables that isolates the effect. Empty if none does.", "list"),
        Port("same", "text", "The first set's names: compare designs in which these are the same.", "list"),
        Port("free", "text", "The names that must not be held or filtered by.", "list"),
        Port("why", "text", "For each of those, the reason.", "list"),
        Port("biasing", "text", "The paths that pass for an effect while nothing is held, shortest first.", "list"),
        Port("undecided", "text", "Edges that need a direction first. Give them one with Edit Graph.", "list"),
        Port("report", "text", "The advice in plain words.", "list"),
    ],
    [
        line(ORANGE, 4, 19, 12, 5, 20, 19),
        line(BLUE, 4, 19, 20, 19),
        box(ORANGE, 8, 1, 16, 9),
        *(dot(LEAF, x, 19, 3.5) for x in (4, 20)),
    ],
    slow=True,
)
def solve(canvas: Canvas, study: Chosen | None, cause: str | None, outcome: str | None, direct: bool | None) -> Outputs:
    """What to keep the same, and what to leave free, to read an effect from runs or measurements."""
    if cause is None:
        raise Unwired("Wire a variable's name to cause. Study lists the names.")
    asked = (study or chosen(canvas)).study
    found, graph = asked.identify(cause, outcome, bool(direct)), asked.named_graph
    sets = found.adjustment_sets
    if found.undecided or not sets:
        canvas.warnings.append(found.advice[0 if found.undecided else 1])
    for cut_short, listing in ((found.more_sets, "sets"), (found.more_paths, "paths")):
        canvas.remarks += [f"There are more {listing} than are listed."] * cut_short
    verdict = f"Hold {len(sets[0]) or 'nothing'}" if sets else "No set will do"
    canvas.captions.append("Needs a decision" if found.undecided else verdict)
    return {
        "sets": [labelled(names, {}) or "nothing" for names in sets],
        "same": sets[0] if sets else [],
        "free": list(found.must_not_hold),
        "why": list(found.must_not_hold.values()),
        "biasing": [graph.spelled(path) for path in found.biasing_paths],
        "undecided": [f"{first} -- {second}" for first, second in found.undecided],
        "report": found.advice,
    }
