"""A solid, its horizontal sections, and stretching it."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from manifold3d import CrossSection, JoinType, Manifold

from ...arrays import Floats
from .triangles import Mesh, area_vectors, lengths, split_at
from .union import TOLERANCE, solid


class Body:
    """A closed, outward mesh in metres, to be cut. Sections that must be alike are made once."""

    def __init__(self, mesh: Mesh) -> None:
        self.mesh = mesh
        self._sections: dict[float, CrossSection] = {}

    def __reduce__(self) -> tuple[object, ...]:
        return Body, (self.mesh,)

    @cached_property
    def manifold(self) -> Manifold:
        return solid(*self.mesh)

    @cached_property
    def heights(self) -> Floats:
        """Each height that has a vertex, rising."""
        return np.unique(self.mesh[0][:, 2])

    @cached_property
    def plan_box(self) -> list[float]:
        """West, south, east and north."""
        return [*self.mesh[0][:, :2].min(axis=0).tolist(), *self.mesh[0][:, :2].max(axis=0).tolist()]

    def may_overlap(self, other: "Body") -> bool:
        mine, theirs = self.plan_box, other.plan_box
        return all(min(mine[axis + 2], theirs[axis + 2]) > max(mine[axis], theirs[axis]) for axis in (0, 1)) and (
            min(self.heights[-1], other.heights[-1]) > max(self.heights[0], other.heights[0]) + TOLERANCE
        )

    def section(self, level: float) -> CrossSection:
        band = int(self.heights.searchsorted(level))
        if not 0 < band < len(self.heights):
            return CrossSection()
        low, high = self.heights[band - 1 : band + 1].tolist()
        # A cut that grazes a vertex has its corners rounded, so it stands for no other.
        key = high if self._upright[band] and low + TOLERANCE < level < high - TOLERANCE else level
        if key not in self._sections:
            self._sections[key] = self.manifold.slice(level)
        return self._sections[key]

    @cached_property
    def _upright(self) -> list[bool]:
        """For the band below each height, whether only vertical faces cross it."""
        corners = self.mesh[0].take(self.mesh[1], axis=0)
        vectors = area_vectors(corners)
        tilted = corners[np.abs(vectors[:, 2]) > 1e-9 * lengths(vectors), :, 2].T
        low, high = (self.heights.searchsorted(end.reduce(tilted)) + 1 for end in (np.minimum, np.maximum))
        count = len(self.heights) + 1
        return (np.cumsum(np.bincount(low, minlength=count) - np.bincount(high, minlength=count)) == 0).tolist()


class Stretch(NamedTuple):
    """A scaling in plan, and a move of the ground's and the top's heights that all others follow."""

    plan: float
    before: tuple[float, float]
    after: tuple[float, float]

    def lifted(self, heights: Floats) -> Floats:
        if self.before[0] <= 0:
            return heights * (self.after[1] / self.before[1])
        return np.interp(heights, (0, *self.before), (0, *self.after))

    def moved(self, body: Body) -> Body:
        points, triangles = split_at(body.mesh, self.before[0]) if self.before[0] > 0 else body.mesh
        return Body((np.column_stack([points[:, :2] * self.plan, self.lifted(points[:, 2])]), triangles))


def without(section: CrossSection, others: list[CrossSection]) -> CrossSection:
    """What is left of a section beside others, less the slivers along edges that nearly coincide."""
    rest = section
    for other in others:
        if not other.is_empty():
            rest -= other
    if rest is section or rest.area() > section.area() * (1 - 1e-9):
        return section
    return rest.offset(-TOLERANCE, JoinType.Miter, 100).offset(TOLERANCE, JoinType.Miter, 100)
