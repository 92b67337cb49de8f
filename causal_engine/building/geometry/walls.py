"""The walls of a band of storeys, in plan."""

import math
from collections.abc import Iterator, Mapping
from functools import partial
from itertools import pairwise
from typing import Any

import shapely

from .context import Point

SHORTEST_WALL = 0.02  # m; EnergyPlus merges vertices closer than 0.01 m
CRACK = 0.005  # m between plans that touch


def walls(index: int, plans: Mapping[int, Any]) -> Iterator[tuple[Point, Point, int | None]]:
    """Each wall of one storey in a band, with the outside on its right, and the storey beyond it if there is one."""
    others = {other: plan.buffer(CRACK, join_style="mitre") for other, plan in plans.items() if other != index}
    for side in _sides(plans[index]):
        crossed = [shapely.LineString(side).intersection(plan) for plan in others.values()]
        if not crossed or not len(shared := shapely.get_coordinates(crossed)):
            yield *side, None
            continue
        stops = [side[0], *sorted(map(tuple, shared.tolist()), key=partial(math.dist, side[0])), side[1]]
        for start, end in pairwise(stops):
            if math.dist(start, end) > SHORTEST_WALL:
                middle = shapely.LineString([start, end]).centroid
                yield start, end, next((other for other, plan in others.items() if plan.contains(middle)), None)


def rings(plan: Any) -> Iterator[list[Point]]:
    """Closed, with the outside on their right."""
    for part in shapely.get_parts(shapely.orient_polygons(plan)):
        yield from (list(ring.coords) for ring in (part.exterior, *part.interiors))


def _sides(plan: Any) -> Iterator[tuple[Point, Point]]:
    for corners in rings(plan):
        yield from (side for side in pairwise(corners) if math.dist(*side) > SHORTEST_WALL)
