"""What stands around a massing, and where it touches the walls."""

import math
from typing import NamedTuple, Self

import numpy as np

from ...arrays import Flags, Floats, Integers
from .cuts import beyond, cuts
from .storeys import LOWEST_STOREY
from .triangles import lengths

TOUCH = 0.1  # m: a neighbour this near to a wall touches it
_LOWEST = 0.6  # m: what stands on the ground and is lower is a kerb or a step
_NARROWEST = 0.05  # m of wall
_WIDEST = 2.0  # m of wall that one probe stands for, where a neighbour's top slopes

Point = tuple[float, float]
Span = tuple[float, float]


class Strip(NamedTuple):
    """A length of wall, and the heights between which neighbours touch it, from the lowest up."""

    start: Point
    end: Point
    touched: list[Span]


class Context(NamedTuple):
    """Triangles in the massing's own metres, open or closed and in any winding. A part is a connected piece."""

    corners: Floats
    parts: Integers  # of each triangle
    is_upright: Flags  # of each triangle
    boxes: Floats  # (lowest or highest corner, part, axis)
    is_building: Flags  # of each part: it has an inside, which trees, terrain and fences have not
    ground: float

    def scaled(self, factors: Floats, shift: Floats) -> Self:
        return self._replace(corners=self.corners * factors + shift, boxes=self.boxes * factors + shift)

    def gaps(self, points: Floats) -> Floats:
        """In plan, from each part's box to the box around some points."""
        low, high = self.boxes[..., :2]
        return lengths(np.maximum(low - points[:, :2].max(axis=0), points[:, :2].min(axis=0) - high).clip(0))

    def only(self, kept: Flags) -> Self:
        """Some of the triangles."""
        used, parts = np.unique(self.parts[kept], return_inverse=True)
        rest = self.is_upright[kept], self.boxes[:, used], self.is_building[used], self.ground
        return type(self)(self.corners[kept], parts, *rest)

    def near(self, points: Floats) -> Self:
        """What could touch a wall within the plan's box around some points."""
        return self.only((self.gaps(points) <= TOUCH)[self.parts] & (self.is_building[self.parts] | self.is_upright))

    def strips(self, start: Point, end: Point) -> list[Strip]:
        """A wall, given in plan with the outside on its right, in lengths that are touched alike."""
        ends, length = np.array([start, end]), math.dist(start, end)
        is_near = self.gaps(ends) <= TOUCH
        if not is_near.any():
            return [Strip(start, end, [])]
        near, heading = np.flatnonzero(is_near[self.parts]), (ends[1] - ends[0]) / length
        x, y, heights = self.corners[near].T
        beside = np.ones(len(near), dtype=bool)
        for axis, (low, high) in zip((x, y), np.sort(ends, axis=0).T, strict=True):
            beside &= (axis.min(axis=0) <= high + TOUCH) & (axis.max(axis=0) >= low - TOUCH)
        x, y = x - start[0], y - start[1]
        places, depths = x * heading[0] + y * heading[1], x * heading[1] - y * heading[0]
        marks = [
            places[:, beside].ravel(),
            np.arange(0, length, _WIDEST),
            _entries(places, depths, self.is_upright[near]),
        ]
        stops = [0.0]
        for place in np.unique(np.concatenate(marks)).tolist():
            if stops[-1] + _NARROWEST <= place <= length - _NARROWEST:
                stops.append(place)
        stops.append(length)
        probes = (np.array(stops[1:]) + stops[:-1]) / 2
        probe, triangle, depth, height = cuts(places, depths, heights, probes)
        spans: list[list[Span]] = [[] for _ in probes]
        for k, low, high in zip(*self._touches(probe, near[triangle], depth, height), strict=True):
            spans[k].append((low, high))
        found = [self._merged(span) for span in spans]
        kept = [k for k, touched in enumerate(found) if not k or touched != found[k - 1]]
        points = [start, *(tuple((ends[0] + stops[k] * heading).tolist()) for k in kept[1:]), end]
        return [Strip(points[n], points[n + 1], found[k]) for n, k in enumerate(kept)]

    def _touches(self, probe: Integers, triangle: Integers, depth: Floats, height: Floats) -> list[list]:
        """The probes, lows and highs at which a wall is inside a building, or has a face against it.

        Going up each probe, a part's faces are counted: those ahead of the wall, those behind, those deep behind, and
        those against it. A point is inside if the counts on both sides are odd, whether or not there are caps.
        """
        against = self.is_upright[triangle] & (np.abs(depth).min(axis=0) <= TOUCH)
        pieces = [(against, height[:, against])]
        for reach, limit in ((depth, TOUCH), (-depth, -TOUCH), (-depth, TOUCH)):
            kept = reach.max(axis=0) > limit
            pieces.append((kept, beyond(reach[:, kept], height[:, kept], limit)[1]))
        levels = np.concatenate([np.sort(ends, axis=0).ravel() for _, ends in pieces]).round(4)
        cut = np.concatenate([np.tile(np.flatnonzero(kept), 2) for kept, _ in pieces])
        steps = np.kron(np.eye(4, dtype=int), [[1], [-1]]).repeat(np.repeat([k.sum() for k, _ in pieces], 2), axis=0)
        order = np.lexsort((levels, self.parts[triangle[cut]], probe[cut]))
        cut, levels, (touching, ahead, behind, deep) = cut[order], levels[order], steps[order].cumsum(axis=0).T
        inside = self.is_building[self.parts[triangle[cut]]] & (ahead * behind % 2 == 1)
        # A face that has its own building behind it is flush with the wall, not against it.
        at = np.flatnonzero((inside | ((touching > 0) & (deep % 2 == 0)))[:-1] & (np.diff(levels) > 0))
        return [probe[cut[at]].tolist(), levels[at].tolist(), levels[at + 1].tolist()]

    def _merged(self, spans: list[Span]) -> list[Span]:
        """Less what is too low to be a building, such as a canopy or a balcony."""
        merged: list[Span] = []
        for low, high in sorted(spans):
            if merged and low <= merged[-1][1] + TOUCH:
                low, high = merged[-1][0], max(merged.pop()[1], high)
            merged.append((low, high))
        return [
            (low, high)
            for low, high in merged
            if high - max(low, self.ground) >= (_LOWEST if low <= self.ground + TOUCH else LOWEST_STOREY)
        ]


class Placed(NamedTuple):
    """A context as it was drawn, which many massings share, and the scalings and shifts that bring it to one."""

    drawn: Context
    moves: list[tuple[Floats, Floats]]

    def moved(self, factors: Floats, shift: Floats) -> Self:
        return self._replace(moves=[*self.moves, (factors, shift)])

    def on(self, ground: float) -> Context:
        context = self.drawn._replace(ground=ground)
        for move in self.moves:
            context = context.scaled(*move)
        return context


def _entries(places: Floats, depths: Floats, is_upright: Flags) -> Floats:
    """The places where a neighbour's walls pass through the line of a wall."""
    passing = is_upright & (depths.min(axis=0) < -TOUCH)
    return cuts(depths[:, passing], places[:, passing], places[:, passing], np.zeros(1)).along[0]
