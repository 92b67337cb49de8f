from typing import Any

from causal_engine.questions.answer import Effect, Movement
from causal_engine.questions.wording import step
from causal_engine.variables import rounded
from katydid_gh.declarations import Port

from ..component import Canvas, Outputs, component
from ..design import DESIGN, OUTCOME, REPORT, WiredDesign
from ..icons import BLUE, GREEN, INK, ORANGE, dot, line

_EACH = "for each lever, on the outcome that they are ranked by"


@component(
    "Levers",
    "2 Ask",
    [*DESIGN, OUTCOME._replace(help=OUTCOME.help.replace("An outcome's name", "The outcome to rank by"))],
    [
        Port("lever", "text", "Every input, from the largest effect down. With a floor area, that is per m².", "list"),
        Port("effect", "number", f"The effect of a typical step {_EACH}. Energy: kWh a year (IP: kBtu).", "list"),
        Port("low", "number", "The lower end of each effect's 90% interval.", "list"),
        Port("high", "number", "The upper end of each effect's 90% interval.", "list"),
        Port("per_area", "number", "Each effect per m² of floor (IP: ft²), each side over its own area.", "list"),
        Port("before", "value", "Where each step starts: for an undecided input, its mean.", "list"),
        Port("after", "value", "Where each step ends. With lever, it can be wired to What If.", "list"),
        Port("report", "text", "Each lever's step, and its effect on every outcome.", REPORT.access),
    ],
    [
        *(line(INK, 1, y, 23, y) for y in (5, 12, 19)),
        *(dot(colour, x, y, 3.5) for colour, x, y in ((ORANGE, 18, 5), (GREEN, 12, 12), (BLUE, 6, 19))),
    ],
)
def solve(canvas: Canvas, outcome: str | None, **wired: Any) -> Outputs:
    """What matters most now: the effect of a typical step in every input, for the design as it stands."""
    design = WiredDesign(canvas, **wired)
    study, shown = design.study, design.units.shown
    first = outcome or study.outcomes[0]
    found = study.levers(design.given, design.massing, [first, *study.outcomes])
    effects = [shown(lever.outcomes[first]) for lever in found.levers]
    report = [
        f"{step(shown(lever.change))}: {'; '.join(_told(shown(effect)) for effect in lever.outcomes.values())}."
        for lever in found.levers
    ]
    report += [f"{name} is left out. {reason}" for name, reason in found.refused.items()]
    canvas.warnings += found.warnings
    canvas.captions.append(f"{effects[0].label}: {found.levers[0].change.label}")
    return {
        "lever": [lever.change.name for lever in found.levers],
        **{key: [getattr(effect, key) for effect in effects] for key in ("effect", "low", "high")},
        "per_area": [effect.per_area.effect for effect in effects if effect.per_area],
        **{side: [_side(shown(lever.change), side) for lever in found.levers] for side in ("before", "after")},
        "report": [*report, *found.warnings, *found.assumptions, *design.conversions()],
    }


def _side(change: Movement, side: str) -> float | str:
    """A length names its unit, or What If would read it in the document's."""
    value = getattr(change, side)
    return f"{value:.9g} {change.unit}" if change.unit in ("m", "ft") else value


def _told(effect: Effect) -> str:
    size = f"{rounded(effect.effect, '+')} ± {rounded(float(f'{effect.high - effect.effect:.2g}'))} {effect.unit}"
    per_area = effect.per_area and f" ({effect.per_area.effect:+.3g} per {effect.per_area.unit.rpartition(' ')[2]})"
    return f"{effect.label} {size.rstrip()}{per_area or ''}"
