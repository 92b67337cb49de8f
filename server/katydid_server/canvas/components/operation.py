from causal_engine.building.outcomes import FACTORS
from katydid_gh.declarations import Port

from ..component import Canvas, Outputs, component
from ..design import input_port, lever_ports, stated
from ..icons import GREEN, LEAF, ORANGE, dot, patch


@component(
    "Operation",
    "1 Design",
    [input_port("use"), *lever_ports("operation"), *map(input_port, FACTORS)],
    [Port("operation", "text", "The decided values, for What If, Compare, Levers and Surfaces.")],
    [patch(GREEN, 1.5, 22, 3, 15, 9, 12.5, 15, 15, 16.5, 22), dot(LEAF, 9, 8, 4.5), dot(ORANGE, 19, 5, 3.5)],
)
def solve(canvas: Canvas, **values: float | str | None) -> Outputs:
    """Decide the use, gains, set points, ventilation, plant, and energy's carbon and price, in the Study's units."""
    return {"operation": stated(canvas, values)}
