"""Regions of a plan as the outlines that EnergyPlus takes."""

from collections.abc import Iterator, Mapping
from typing import Any

import shapely

from ..geometry.context import Point
from ..geometry.walls import CRACK, SHORTEST_WALL

_SLIVER = 1e-3  # m²


def uncovered(plan: Any, others: Mapping[int, Any]) -> Any:
    """What is left of a plan beside others, less the cracks between those that touch."""
    for other in others.values() or [shapely.Polygon()]:
        parts = shapely.get_parts(plan.difference(other, grid_size=1e-4))
        plan = shapely.MultiPolygon([part for part in parts if part.area])  # slivers can collapse to lines
    opened = plan.buffer(-CRACK, join_style="mitre").buffer(CRACK, join_style="mitre")
    return opened if plan.length - opened.length > 0.1 else plan


def outlines(region: Any, convex: bool) -> Iterator[list[Point]]:
    """Anticlockwise outlines that cover a region. EnergyPlus has no holes, and what casts shadows must be convex."""
    for part in shapely.get_parts(region):
        if part.area <= _SLIVER:
            continue
        part = part.simplify(1e-3)
        for piece in _convex_pieces(part) if part.interiors or (convex and not _is_convex(part)) else [part]:
            if piece.area > _SLIVER and piece.area / piece.length > SHORTEST_WALL / 2:
                yield list(shapely.orient_polygons(piece).exterior.coords)[:-1]


def _is_convex(polygon: Any) -> bool:
    return polygon.convex_hull.area - polygon.area < 1e-7


def _convex_pieces(polygon: Any) -> list[Any]:
    """Triangles, joined across every shared side that leaves them convex."""
    pieces = dict(enumerate(shapely.get_parts(shapely.constrained_delaunay_triangles(polygon))))
    beside: dict[frozenset[Point], list[int]] = {}
    for index, triangle in pieces.items():
        a, b, c, _ = triangle.exterior.coords
        for side in ((a, b), (b, c), (c, a)):
            beside.setdefault(frozenset(side), []).append(index)
    joined_to = {index: index for index in pieces}
    for pair in beside.values():
        first, second = joined_to[pair[0]], joined_to[pair[-1]]
        if first != second and _is_convex(both := pieces[first].union(pieces[second])):
            pieces[first] = both
            del pieces[second]
            joined_to = {index: first if whole == second else whole for index, whole in joined_to.items()}
    return [piece.simplify(1e-6) for piece in pieces.values()]
