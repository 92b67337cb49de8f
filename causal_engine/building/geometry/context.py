"""What stands around a massing, and where it touches the walls."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from ...arrays import Floats, Integers
from ...errors import BadInput
from .cuts import beyond, cuts
from .placing import Frame
from .triangles import Mesh, joined, triangulated

MAX_CONTEXT_FACES = 200_000
TOUCH = 0.1  # m: a neighbour this near to a wall touches it
_THINNEST = 0.6  # m from bottom to top: anything thinner is a canopy or a balcony
_NARROWEST = 0.05  # m of wall
_WIDEST = 2.0  # m of wall that one probe stands for, where a neighbour's top slopes

Point = tuple[float, float]


class Strip(NamedTuple):
    """A length of wall, and the heights between which neighbours touch it, from the lowest up."""

    start: Point
    end: Point
    touched: list[tuple[float, float]]


class Context:
    """Triangles in the massing's own metres, open or closed and in any winding. `parts` numbers their objects."""

    def __init__(self, corners: Floats, parts: Integers) -> None:
        self.corners, self.parts = corners, parts

    @classmethod
    def of(cls, meshes: Sequence[Mesh], owners: Sequence[int], frame: Frame) -> Self:
        points, triangles = joined(meshes)
        if len(triangles) > 2 * MAX_CONTEXT_FACES:
            raise too_many_faces()
        parts = np.repeat(owners, [len(faces) for _, faces in meshes])
        return cls(((points - frame.origin) * frame.scale).take(triangles, axis=0), parts)

    def moved(self, plan: float, rise: float) -> Self:
        return type(self)(self.corners * (plan, plan, 1) + (0, 0, rise), self.parts)

    def near(self, points: Floats) -> Self:
        """What could touch anything within the plan's box around some points."""
        least, most = self._boxes
        low, high = points[:, :2].min(axis=0) - TOUCH, points[:, :2].max(axis=0) + TOUCH
        kept = (least[0] <= high[0]) & (least[1] <= high[1]) & (most[0] >= low[0]) & (most[1] >= low[1])
        return type(self)(self.corners[kept], self.parts[kept])

    def strips(self, start: Point, end: Point) -> list[Strip]:
        """A wall, given in plan, in lengths that are touched alike."""
        ends, length = np.array([start, end]), math.dist(start, end)
        near, heading = self.near(ends), (ends[1] - ends[0]) / length
        if not len(near.corners):
            return [Strip(start, end, [])]
        plan = near.corners[..., :2] - start
        places, depths = (plan @ heading).T, (plan @ (heading[1], -heading[0])).T
        stops = [0.0]
        for place in np.unique(np.r_[places.ravel(), np.arange(0, length, _WIDEST)]).tolist():
            if stops[-1] + _NARROWEST <= place <= length - _NARROWEST:
                stops.append(place)
        stops.append(length)
        found = near._touches(places, depths, (np.array(stops[1:]) + stops[:-1]) / 2)
        kept = [k for k, touched in enumerate(found) if not k or touched != found[k - 1]]
        points = [start, *(tuple((ends[0] + stops[k] * heading).tolist()) for k in kept[1:]), end]
        return [Strip(points[n], points[n + 1], found[k]) for n, k in enumerate(kept)]

    def _touches(self, places: Floats, depths: Floats, probes: Floats) -> list[list[tuple[float, float]]]:
        """At each probe, every object spans from the lowest to the highest of its points that are within reach."""
        probe, triangle, depth, height = cuts(places, depths, self.corners[..., 2].T, probes)
        reached = (depth.min(axis=0) <= TOUCH) & (depth.max(axis=0) >= -TOUCH)
        depth, height = beyond(depth[:, reached], height[:, reached], -TOUCH)
        _, height = beyond(-depth, height, -TOUCH)
        spans: list[dict[int, list[float]]] = [{} for _ in probes]
        parts = self.parts[triangle[reached]].tolist()
        for k, part, pair in zip(probe[reached].tolist(), parts, height.T.round(4).tolist(), strict=True):
            spans[k].setdefault(part, []).extend(pair)
        return [_merged([(min(heights), max(heights)) for heights in span.values()]) for span in spans]

    @cached_property
    def _boxes(self) -> tuple[Floats, Floats]:
        plan = self.corners[..., :2].transpose(1, 2, 0).copy()
        return plan.min(axis=0), plan.max(axis=0)


def _merged(spans: list[tuple[float, float]]) -> list[tuple[float, float]]:
    merged: list[tuple[float, float]] = []
    for low, high in sorted(spans):
        if merged and low <= merged[-1][1] + TOUCH:
            low, high = merged[-1][0], max(merged.pop()[1], high)
        merged.append((low, high))
    return [(low, high) for low, high in merged if high - low >= _THINNEST]


def too_many_faces() -> BadInput:
    advice = "Keep what is near, or mesh it more coarsely."
    return BadInput(f"context: it has over {MAX_CONTEXT_FACES:,} faces. {advice}", "context")


def context_meshes(context: Any) -> list[Mesh]:
    """A user's context: a list of (vertices, faces) pairs, or of COMPAS meshes or shapes."""
    meshes = []
    for item in context if isinstance(context, list | tuple) else [context]:
        pair = item.to_vertices_and_faces() if hasattr(item, "to_vertices_and_faces") else item
        if not isinstance(pair, list | tuple) or len(pair) != 2:
            raise BadInput(
                "context: it is not a list of (vertices, faces) pairs or COMPAS shapes. Give one.", "context"
            )
        with about_context():
            meshes.append(triangulated(*pair))
    return meshes


@contextmanager
def about_context() -> Iterator[None]:
    """Words the refusals of what reads a massing for its context."""
    try:
        yield
    except BadInput as error:
        fault = str(error).partition(":")[2].replace("a closed solid", "a surface or a solid")
        raise BadInput(f"context:{fault}", "context") from None
