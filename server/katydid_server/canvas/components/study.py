from pathlib import Path

from causal_engine.building.starter import CLIMATES
from causal_engine.errors import listed
from causal_engine.variables import rounded
from katydid_gh.declarations import Port

from ..component import Canvas, Outputs, component
from ..design import REPORT
from ..icons import GREEN, INK, LEAF, ORANGE, dot, line
from ..studies import chosen
from ..tokens import Token
from ..units import Units


@component(
    "Study",
    "1 Design",
    [
        Port("file", "path", "A .katydid file, or the name of an open study. Unwired: the starter, in Chicago."),
        Port("weather", "path", f"An EPW file, or {listed(CLIMATES, 'or')}. Unwired: the study's site."),
        Port("ip", "boolean", "True for IP units in and out. Lengths always come in the document's. Unwired: SI."),
        Port("phase", "text", "massing, facade, materials or operation: later decisions stay open. Unwired: none do."),
    ],
    [
        Port("study", "study", "For What If, Compare, Levers and Surfaces."),
        Port("variables", "text", "The names that Set and What If take.", "list"),
        Port("outcomes", "text", "All that it can report, for the outcomes input of What If and Compare.", "list"),
        REPORT,
    ],
    [line(INK, 5, 5, 18, 12, 5, 19), dot(LEAF, 5, 5, 4), dot(GREEN, 5, 19, 4), dot(ORANGE, 18, 12, 5)],
)
def solve(canvas: Canvas, file: str | None, weather: str | None, ip: bool | None, phase: str | None) -> Outputs:
    """Choose the model that answers: the starter at any site, or a study of your own."""
    choice = chosen(canvas, file, weather, bool(ip), phase)
    study, units = choice.study, Units(canvas, choice.ip)
    title = Path(choice.name).stem + f" in {study.climate}" * bool(study.climate)
    description, outcomes = study.describe(), [*study.outcomes, *study.further_outcomes]
    variables = description.in_order()
    report = [f"{title}. Outcomes: {', '.join(outcomes)}. Model {study.version}.", *study.notes]
    for variable in variables:
        span = " to ".join(rounded(units.value(end, variable.unit)) for end in variable.data_range or ())
        span = ", ".join(variable.levels) or f"{span} {units.unit(variable.unit)}".strip()
        report.append(f"{variable.name}: {variable.label}{f', {span}' * bool(span)} ({description.role_of(variable)})")
    canvas.captions.append(f"{title}\n{'IP' if ip else 'SI'} units" + f"\n{phase} phase" * bool(phase))
    names = [variable.name for variable in variables]
    return {"study": Token(choice.token, title), "variables": names, "outcomes": outcomes, "report": report}
