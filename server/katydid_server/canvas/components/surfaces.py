from typing import Any

import numpy as np

from causal_engine.building.geometry.triangles import area_vectors
from causal_engine.variables import rounded
from katydid_gh.declarations import Port

from ..component import Canvas, Outputs, Unwired, component
from ..design import FACTS, OUTCOME, REPORT, STUDY, WiredDesign
from ..drawing import PICTURE, Drawing, shade
from ..icons import BLUE, ORANGE, PAPER, cube

_SWATCHES = np.linspace(-1, 1, 9)


@component(
    "Surfaces",
    "3 Draw",
    [STUDY, Port("massing", "massing", "From Massing, or a closed solid."), *FACTS, OUTCOME],
    [
        Port(
            "mesh", "mesh", "The massing: orange where a m² of envelope adds to the outcome, blue where it takes away."
        ),
        Port("legend", "mesh", "The colour scale, on the ground in front of the massing."),
        *PICTURE[1:],
        REPORT,
    ],
    cube(PAPER, BLUE, ORANGE),
)
def solve(canvas: Canvas, outcome: str | None, **wired: Any) -> Outputs:
    """Colour the massing by what each facade, the roof and the ground add to an outcome, per m² of surface."""
    design = WiredDesign(canvas, **wired)
    if design.massing is None:
        raise Unwired("Wire a massing.")
    variable = design.study.model.variable(outcome or design.study.outcomes[0], "outcome")
    found, units = design.study.surfaces(design.massing, design.given, [variable.name]), design.units
    shares, unit = found.outcomes[variable.name], units.unit(variable.unit)
    total, area = units.value(1, variable.unit, difference=True), units.value(1, "m²")
    rates = {part: share.per_area * total / area for part, share in shares.items()}
    largest = max(map(abs, rates.values())) or 1.0
    title = f"{variable.label}, {unit} per {units.unit('m²')} of surface"

    low, high = design.massing.bounds
    size = max((high - low)[:2])
    legend, model = Drawing((low[0], low[1] - 0.2 * size, design.massing.ground), size), Drawing()
    for k, share in enumerate(_SWATCHES):
        legend.band([(k / len(_SWATCHES), 0), ((k + 1) / len(_SWATCHES), 0)], 0.05, shade(share))
    for k in (0, len(_SWATCHES) // 2, len(_SWATCHES) - 1):
        legend.label(f"{largest * _SWATCHES[k]:+.3g}", k / len(_SWATCHES), -0.09)
    legend.label(title, 0, 0.05)
    for part, corners in design.massing.surfaces().items():
        sizes = np.linalg.norm(area_vectors(corners), axis=1)
        model.skin(corners, shade(rates.get(part, 0) / largest), canvas.metres_per_unit)
        if part in rates and part != "ground":  # which is out of sight
            model.label(f"{part.capitalize()} {rates[part]:+.3g}", *corners[sizes.argmax()].mean(axis=0))

    report = [f"What each surface adds at the margin, with its windows and leaks. {title}:"] + [
        f"{part.capitalize()}: {rates[part]:+.3g}, or {rounded(total * share.effect, '+')} {unit} over its "
        f"{rounded(area * share.area)} {units.unit('m²')} (90% interval {rounded(total * share.low, '+')} to "
        f"{rounded(total * share.high, '+')})."
        for part, share in shares.items()
    ]
    canvas.captions.append(variable.label)
    canvas.warnings += found.warnings
    return {
        "mesh": model,
        "legend": legend,
        "labels": model.labels + legend.labels,
        "anchors": model.anchors + legend.anchors,
        "report": [*report, *found.warnings, *found.assumptions, *design.conversions()],
    }
