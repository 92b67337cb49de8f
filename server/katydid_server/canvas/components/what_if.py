from typing import Any

from causal_engine import BadInput
from causal_engine.variables import rounded
from katydid_gh.declarations import Port

from ..component import Canvas, Outputs, Unwired, component
from ..design import DESIGN, EFFECTS, OUTCOMES, REPORT, WiredDesign, assignments, effects, lines
from ..icons import INK, LEAF, ORANGE, box, line
from ..questions import question_token
from ..tokens import Token

_EXAMPLE = {"floor_height": (3.0, 3.2)}
_UNITS = "in the Study's units, or for a length in the document's"


@component(
    "What If",
    "2 Ask",
    [
        *DESIGN,
        Port("lever", "text", "What to change, such as wwr_south. Unwired: an example, floors of 3.2 m for 3 m."),
        Port("before", "value", f"The value to compare with, {_UNITS}. Unwired: the design as it stands."),
        Port("after", "value", f"The lever's new value, {_UNITS}. A list gives an answer for each."),
        Port("also", "text", "More changes at once: from Set or Envelope, or NAME=TO or NAME=FROM:TO lines.", "list"),
        Port("hold", "text", "What to keep as it was, such as window_area. Unwired: everything follows.", "list"),
        OUTCOMES,
    ],
    [
        *EFFECTS,
        Port("paths", "text", "What each route contributes to each effect. They add up.", "list"),
        REPORT,
        Port("question", "question", "For Effect Bars, Effect Graph and Second Opinion."),
    ],
    [
        box(LEAF, 2, 12, 10, 22),
        box(ORANGE, 14, 3, 22, 22),
        line(INK, 4, 8, 10, 3),
        line(INK, 5, 2.5, 10.5, 2.5, 10.5, 8),
    ],
)
def solve(
    canvas: Canvas,
    lever: str | None,
    before: Any,
    after: Any,
    also: list[str],
    hold: list[str],
    outcomes: list[str],
    **wired: Any,
) -> Outputs:
    """The effect of a change on each outcome, with its 90% interval and the reason."""
    design = WiredDesign(canvas, **wired)
    sides = {name: text.split(":") for name, text in assignments(also, "also").items()}
    if lever in sides:
        raise BadInput(f"also: {lever} is the lever already. Change it in one place.", "also")
    if (lever, before, after) != (None, None, None):
        if lever is None or after is None:
            raise Unwired("Wire a lever's name, such as floor_height, and its new value to after.")
        sides[lever] = [after] if before is None else [before, after]
    values = {name: [design.value(name, item, "change") for item in items] for name, items in sides.items()}
    change: dict[str, Any] = {name: pair[0] if len(pair) == 1 else pair for name, pair in values.items()}
    if not change:
        if not _EXAMPLE.keys() <= design.study.model.named.keys():
            raise Unwired("Wire a lever's name, and its new value to after. Study lists the names.")
        change = _EXAMPLE
        canvas.remarks.append("No lever is wired, so this is an example: floors of 3.2 m in place of 3 m.")

    held = lines(hold)
    answer = design.shown(design.study.whatif(change, design.given, held, design.massing, lines(outcomes)))
    paths = [
        f"{outcome.label}: {rounded(path.effect, '+')} {outcome.unit} through {path.label}".replace("  ", " ")
        for outcome in answer.outcomes.values()
        for path in outcome.paths
    ]
    outputs = effects(canvas, answer)
    canvas.captions[-1] = "Example\n" * (change is _EXAMPLE) + canvas.captions[-1]
    return outputs | {
        "paths": paths,
        "report": [*answer.explanation, *answer.warnings, *answer.assumptions, *design.conversions()],
        "question": Token(question_token(canvas, design, change, held, list(answer)), answer.explanation[0]),
    }
