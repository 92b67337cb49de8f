import re
from dataclasses import replace
from typing import Any

from causal_engine import BadInput
from causal_engine.variables import rounded
from katydid_gh.declarations import Port

from ..component import Canvas, Outputs, Unwired, component
from ..design import REPORT, lines
from ..drawing import MORE, Drawing
from ..icons import GREEN, INK, LEAF, PAPER, cube, line
from ..massings import measured, surroundings
from ..tokens import Token
from ..units import Units, in_document, length_unit, metres


@component(
    "Massing",
    "1 Design",
    [
        Port("geometry", "geometry", "Closed solids, which may touch or overlap. A branch is one massing.", "list"),
        Port(
            "context",
            "context",
            "From Context, or Breps and meshes themselves. They shade the massing, and walls within 0.1 m of them "
            "are party walls. Unwired: it stands alone.",
            "list",
        ),
        Port("name", "text", "What Compare calls it. Unwired: a number."),
        Port(
            "floor_height",
            "value",
            "In the document's units, or as text such as 3.2 m: one for all solids, or one for each. "
            "Simulated from 2.4 to 5 m. Unwired: about 3.3 m.",
            "list",
        ),
        Port(
            "levels",
            "value",
            "The z of each floor, in the document's units. For a list of its own for each solid, give a line of text "
            "for each, such as 0 4.5 8. Unwired: equal storeys.",
            "list",
        ),
        Port("floors", "number", "The number of equal storeys, 1 to 300. Unwired: from the floor height."),
        Port("north", "number", "Degrees anticlockwise from the Y axis. Unwired: 0."),
        Port(
            "ground",
            "value",
            "The z of the ground, in the document's units. Below it is a basement. "
            "Unwired: 0 if the massing reaches a storey or so below that, and otherwise its lowest point.",
        ),
        Port("ip", "boolean", "True to give areas in ft² and the volume in ft³. Unwired: m² and m³."),
    ],
    [
        Port("massing", "massing", "For What If, Compare, Levers and Surfaces."),
        REPORT,
        Port("floor_area", "number", "The sum of the storeys' sections, m² (IP: ft²)."),
        Port("volume", "number", "Of the outer envelope, m³ (IP: ft³)."),
        Port("facade_area", "number", "With the windows and without party walls, m² (IP: ft²)."),
        Port("storeys", "polyline", "The outline of each storey, at its floor.", "list"),
        Port("party_walls", "mesh", "The walls that touch the context. They have no windows, and pass no heat."),
        Port("gap", "point", "Where a massing that is refused fails to close."),
    ],
    [*cube(PAPER, LEAF, GREEN), line(INK, 2, 12, 12, 17, 22, 12)],
)
def solve(
    canvas: Canvas,
    geometry: list[Any],
    context: list[Any],
    name: str | None,
    floor_height: list[Any],
    levels: list[Any],
    floors: float | None,
    north: float | None,
    ground: Any,
    ip: bool | None,
) -> Outputs:
    """Measure solids as one building. Only their outer envelope counts."""
    if not geometry:
        raise Unwired("Wire closed Breps or meshes to geometry.")
    earlier = len(canvas.remarks)
    heights = [metres(canvas, height, "floor_height") for height in floor_height]
    options = {
        "floor_height": heights if len(heights) > 1 else next(iter(heights), None),
        "levels": _levels(canvas, levels),
    }
    ground = None if ground is None else in_document(canvas, ground, "ground")
    found = measured(
        canvas, geometry, surroundings(canvas, context), floors=floors, north=north, ground=ground, **options
    )
    found = replace(found, name=name or "")
    massing, units = found.massing, Units(canvas, bool(ip))

    def amount(number: float, unit: str = "m²") -> str:
        return f"{rounded(units.value(number, unit))} {units.unit(unit)}"

    summary = f"{massing.floors} floor{'s' * (massing.floors > 1)}, {amount(massing.floor_area)}"
    sides = ", ".join(f"{side} {amount(area)}" for side, area in massing.facade_by_orientation.items())
    party = f" Party walls {amount(massing.party_wall_area)}." * bool(massing.party_wall_area)
    report = [
        f"{name or 'Massing'}: {summary} of floor, {amount(massing.volume, 'm³')}, {amount(massing.height, 'm')} tall.",
        f"The storeys are {amount(massing.floor_height, 'm')} high on average.",
        f"Facade {amount(massing.facade_area)}: {sides}.{party}",
        f"Roof {amount(massing.roof_area)}, ground {amount(massing.ground_area)}, "
        f"soffit {amount(massing.soffit_area)}, footprint {amount(massing.footprint_area)}.",
        *massing.notes,
        f"The geometry was read in {length_unit(canvas.metres_per_unit)}.",
        *canvas.remarks[earlier:],
    ]
    canvas.captions.append(summary)
    canvas.remarks += massing.notes
    outputs = {
        "massing": Token(found.token(whole=not canvas.native), f"{name or 'Massing'}: {summary}"),
        "report": report,
        "floor_area": units.value(massing.floor_area, "m²"),
        "volume": units.value(massing.volume, "m³"),
        "facade_area": units.value(massing.facade_area, "m²"),
        "storeys": massing.storey_outlines(),
    }
    if massing.party_wall_area:
        outputs["party_walls"] = drawing = Drawing()
        drawing.skin(massing.surfaces()["party"], MORE, canvas.metres_per_unit)
    return outputs


def _levels(canvas: Canvas, items: list[Any]) -> list[Any] | None:
    """One list for all the solids or, where a line holds several numbers, one for each."""
    rows = [re.split(r"\s*;\s*|,?\s+(?![a-zA-Z])", line) for line in lines(items)]
    if any(re.search(r",.*,|,\d{3}", part) for row in rows for part in row):
        raise BadInput("levels: commas could be decimal points here. Put a space between the levels.", "levels")
    numbers = [[in_document(canvas, part, "levels") for part in row] for row in rows]
    per_solid = len(rows) > 1 and any(len(row) > 1 for row in rows)
    return numbers if per_solid else [z for row in numbers for z in row] or None
