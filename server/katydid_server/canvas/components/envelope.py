from katydid_gh.declarations import Port

from ..component import Canvas, Outputs, component
from ..design import input_port, lever_ports, stated
from ..icons import BLUE, LEAF, box


@component(
    "Envelope",
    "1 Design",
    [input_port("construction"), *lever_ports("facade", "materials")],
    [Port("envelope", "text", "The decided values, for What If, Compare, Levers and Surfaces.")],
    [box(LEAF, 2, 2, 22, 22), box(BLUE, 5, 6, 11, 16), box(BLUE, 13, 6, 19, 16)],
)
def solve(canvas: Canvas, **values: float | str | None) -> Outputs:
    """Decide glazing, shading, insulation and mass, in the Study's units. A construction gives a range to the rest."""
    return {"envelope": stated(canvas, values)}
