"""What casts shadows without being part of a zone: overhangs and the context."""

import math
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np

from ..geometry.context import Point
from ..geometry.massing import Massing
from ..geometry.triangles import area_vectors, lengths
from ..geometry.walls import rings

Corner = tuple[float, float, float]

_LOWEST_SKYLINE = math.tan(math.radians(1))
_FEW_TRIANGLES = 100  # beyond these, EnergyPlus's time grows so fast that only what is in sight is given
_LOOKOUTS = 144  # on each facade and on the roof


def mitres(plan: Any) -> dict[Point, float]:
    """At each corner of a plan, how far an overhang runs on to meet the next, for each metre of its depth."""
    found = {}
    for ring in rings(plan):
        headings = [math.atan2(end[1] - start[1], end[0] - start[0]) for start, end in pairwise(ring)]
        for corner, before, after in zip(ring, headings[-1:] + headings, headings, strict=False):
            found[corner] = min(max(math.tan((after - before) / 2), 0), 1)
    return found


def overhang(start: Point, end: Point, height: float, depth: float, mitred: dict[Point, float]) -> list[Corner]:
    first, last = np.array(start), np.array(end)
    along = (last - first) * depth / math.dist(start, end)
    out = np.array([along[1], -along[0]])
    corners = [first, first + out - along * mitred.get(start, 0), last + out + along * mitred.get(end, 0), last]
    return [(x, y, height) for x, y in corners]


def context_faces(massing: Massing) -> Iterator[list[Corner]]:
    """Those that rise above the horizon of any part of the massing. Two halves of a quadrilateral are one face."""
    if (context := massing.context) is None:
        return
    corners = context.corners
    low, high = massing.vertices[:, :2].min(axis=0), massing.vertices[:, :2].max(axis=0)
    gaps = np.maximum(low - corners[..., :2].max(axis=1), corners[..., :2].min(axis=1) - high).clip(0)
    rise = corners[..., 2].max(axis=1) - max(massing.depth, 0)
    corners = corners[rise > 0.1 + _LOWEST_SKYLINE * lengths(gaps)]
    if len(corners) > _FEW_TRIANGLES:
        from ..geometry.sighting import sighted

        corners = sighted(massing.faces.samples(_LOOKOUTS), corners)
    sizes, longest = lengths(area_vectors(corners)), np.linalg.norm(corners - corners[:, [1, 2, 0]], axis=2).max(axis=1)
    corners = corners[sizes > 0.02 * longest]
    triangles = [list(map(tuple, triangle)) for triangle in corners.round(4).tolist()]
    by_side = {(t[k], t[k - 1]): (index, t[k - 2]) for index, t in enumerate(triangles) for k in range(3)}
    used: set[int] = set()
    for index, triangle in enumerate(triangles):
        if index in used:
            continue
        used.add(index)
        for a, b, c in (triangle[k:] + triangle[:k] for k in range(3)):
            other, apex = by_side.get((a, b), (index, a))
            if other not in used and _is_flat_and_convex([a, apex, b, c]):
                used.add(other)
                yield [a, apex, b, c]
                break
        else:
            yield triangle


def _is_flat_and_convex(quadrilateral: list[Corner]) -> bool:
    turns = area_vectors(np.array(quadrilateral)[[[0, 1, 2], [1, 2, 3], [2, 3, 0], [3, 0, 1]]])
    return bool((turns @ turns[0] > (1 - 1e-8) * lengths(turns) * lengths(turns)[0] + 1e-12).all())
