from typing import Any

from katydid_gh.declarations import Port

from ..component import Canvas, Outputs, Unwired, component
from ..icons import GREEN, PAPER, box
from ..massings import surroundings
from ..tokens import Token


@component(
    "Context",
    "1 Design",
    [
        Port(
            "geometry",
            "surfaces",
            "Neighbours, terrain and trees, open or closed, without the massing itself. Curves and points are "
            "passed over. A branch is one site, so flatten the layers of one.",
            "list",
        )
    ],
    [Port("context", "context", "For Massing.")],
    [box(PAPER, 1.5, 3, 8.5, 21), box(GREEN, 8.5, 10, 15.5, 21), box(PAPER, 15.5, 6.5, 22.5, 21)],
)
def solve(canvas: Canvas, geometry: list[Any]) -> Outputs:
    """Read what stands around a massing once, so that reshaping the massing does not mesh and send it again."""
    found = surroundings(canvas, geometry)
    if found is None:
        raise Unwired("Wire Breps or meshes to geometry.")
    canvas.captions.append(str(found.neighbours))
    return {"context": Token(found.token(whole=not canvas.native), f"Context: {found.neighbours}")}
