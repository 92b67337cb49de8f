from typing import Any

from causal_engine import BadInput, Design, KatydidError
from causal_engine.questions.compare import SHAPE_LEVER
from causal_engine.variables import rounded
from katydid_gh.declarations import Port

from ..component import Canvas, Outputs, component
from ..design import EFFECTS, FACTS, OUTCOMES, REPORT, STUDY, WiredDesign, effects, lines
from ..icons import GREEN, INK, ORANGE, PAPER, box, dot, line
from ..massings import Measured, massing_of
from ..tokens import packed, unpacked


@component(
    "Compare",
    "2 Ask",
    [
        STUDY,
        Port("massing", "massing", "From Massing. Several are ranked, and the first is compared with the pin.", "list"),
        *FACTS,
        Port("pin", "boolean", "Wire a Button. True pins this design as the baseline, in this file. Unwired: False."),
        Port("unpin", "boolean", "Wire a Button. True forgets the pin. Unwired: False."),
        Port("baseline", "text", "A snapshot to compare with, in place of the pin. Unwired: the pin."),
        OUTCOMES,
        Port("rank_by", "text", "An outcome, such as energy_intensity. Unwired: heating and cooling per m² of floor."),
    ],
    [
        *EFFECTS,
        Port("causes", "text", "Each effect split between the things that changed since the pin. They add up.", "list"),
        Port("ranking", "text", "The massings' names, from the lowest up.", "list"),
        Port("intensity", "number", "What they are ranked by: by default kWh a year per m² (IP: kBtu, ft²).", "list"),
        REPORT,
        Port("snapshot", "text", "This design as text. Internalise it, to keep several baselines or to pin in Hops."),
    ],
    [box(PAPER, 2, 13, 10, 22), box(GREEN, 13, 7, 22, 22), line(INK, 6, 6, 6, 15), dot(ORANGE, 6, 5, 3.5)],
    remembers=True,
)
def solve(
    canvas: Canvas,
    massing: list[Measured],
    pin: bool | None,
    unpin: bool | None,
    baseline: str | None,
    outcomes: list[str],
    rank_by: str | None,
    **wired: Any,
) -> Outputs:
    """The change since a pinned baseline, split between what changed; and several massings ranked by intensity."""
    design = WiredDesign(canvas, massing=next(iter(massing), None), **wired)
    snapshot = packed("snapshot", {"given": design.given, "massing": massing[0].token(whole=True) if massing else None})
    if pin and not canvas.native:
        canvas.warnings.append("pin: Hops keeps nothing. Internalise snapshot in a Text parameter, for baseline.")
    elif (pin or unpin) and not canvas.branch:  # with several branches, all are compared with the first
        if not unpin:  # a design that is refused must not replace a good pin
            present = Design(design.given, design.massing)
            design.study.compare(present, present)
        canvas.memory = canvas.new_memory = "" if unpin else snapshot
    baseline = baseline or canvas.memory

    outputs: Outputs = {"snapshot": snapshot, "report": []}
    if baseline:
        outputs |= _since(canvas, design, baseline, lines(outcomes))
    if len(massing) > 1:
        ranked = _ranked(canvas, design, massing, rank_by, captioned=not baseline)
        outputs |= ranked | {"report": ranked["report"] + outputs["report"]}
    elif not baseline:
        canvas.captions.append("Nothing pinned")
        outputs["report"] = ["Press pin to keep this design as the baseline, or wire several massings to rank them."]
        if canvas.branch:
            canvas.warnings.append("massing: each branch has only one. To rank them, flatten this input.")
    return outputs | {"report": list(dict.fromkeys(outputs["report"] + design.conversions()))}


def _since(canvas: Canvas, design: WiredDesign, snapshot: str, outcomes: list[str]) -> Outputs:
    pinned = unpacked("snapshot", snapshot, "baseline", "Compare", given=dict, massing=str | None)
    if unknown := pinned["given"].keys() - design.study.model.named.keys():
        raise BadInput(f"The pin gives {min(unknown)}, which this study lacks. Pin again, or unpin.", "baseline")
    old = pinned["massing"] and massing_of(canvas, pinned["massing"], "baseline").massing
    sides = Design(pinned["given"], old), Design(design.given, design.massing)
    try:
        answer = design.shown(design.study.compare(*sides, outcomes))
    except KatydidError as error:
        design.study.compare(sides[1], sides[1], outcomes)  # raises if the fault is the present design's
        raise BadInput(f"The pin is refused. {error} Pin again, or unpin.", "baseline") from None
    labels = {SHAPE_LEVER: "Shape and orientation"} | {change.name: change.label for change in answer.changes}
    causes = [
        f"{outcome.label}: {rounded(share, '+')} {outcome.unit} from {labels[name]}".replace("  ", " ")
        for outcome in answer.outcomes.values()
        for name, share in sorted(outcome.levers.items(), key=lambda entry: -abs(entry[1]))
    ]
    per_area = [
        f"{outcome.label} goes from {rounded(area.before)} to {rounded(area.after)} {area.unit}."
        for outcome in answer.outcomes.values()
        if (area := outcome.per_area) and causes
    ]
    report = [*answer.explanation, *per_area, *causes, *answer.warnings, *answer.assumptions]
    return effects(canvas, answer) | {"causes": causes, "report": report}


def _ranked(canvas: Canvas, design: WiredDesign, massings: list[Measured], by: str | None, captioned: bool) -> Outputs:
    names = [found.name or f"Massing {number}" for number, found in enumerate(massings, start=1)]
    names = [f"{name} {k + 1}" if names.count(name) > 1 else name for k, name in enumerate(names)]
    ranking = design.study.rank(
        {name: Design(design.given, m.massing) for name, m in zip(names, massings, strict=True)}, by
    )
    places, scale = ranking.places, design.units.value(1, ranking.unit)
    report = [f"{ranking.label}, in {design.units.unit(ranking.unit)}:"]
    for k, place in enumerate(places):
        behind, low, high = (scale * number for number in (place.behind, place.low, place.high))
        gap = f"{behind:+.2f} on {places[k - 1].name}, 90% interval {low:+.2f} to {high:+.2f}"
        verdict = f" ({gap}{': too close to call' * place.too_close})" * bool(k)
        report.append(f"{k + 1}. {place.name}: {rounded(scale * place.value)}{verdict}")
    ranking.warnings += [f"{name} is left out. {reason}" for name, reason in ranking.refused.items()]
    canvas.warnings += ranking.warnings
    if captioned:
        canvas.captions.append(
            "Too close to call" if places[1:] and places[1].too_close else f"Lowest: {places[0].name}"
        )
    return {
        "ranking": [place.name for place in places],
        "intensity": [scale * place.value for place in places],
        "report": [*report, *ranking.warnings, *ranking.assumptions],
    }
