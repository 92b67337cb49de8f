"""What hides the sky from points on a massing: its own wings, and its context."""

from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Integers
from .cuts import beyond, cuts

AZIMUTHS = 24
#: Clockwise from the model's +Y, and never along an axis, where rays would graze the usual walls.
DIRECTIONS = 2 * np.pi * (np.arange(AZIMUTHS) + 0.5) / AZIMUTHS
_NEAREST = 1e-3  # m
_LOWEST = 0.01  # of its distance: what rises less hides nothing that matters
_FACES_AT_ONCE = 20_000


class Obstacles(NamedTuple):
    """Segments that lie in the upright plane of a ray. A ray's number is its point's times `AZIMUTHS`, plus its own."""

    rays: Integers
    distances: Floats  # (end, segment)
    rises: Floats  # above the point
    lifts: Floats  # what the rise loses for each unit by which the massing is stretched

    def hidden(self, stretch: float, plan: float) -> tuple[Integers, Floats, Floats]:
        """Rays, and the altitudes from and to which they are blocked, without overlaps."""
        slopes = (self.rises - (stretch - 1) * self.lifts) / (plan * self.distances)
        low, high = np.minimum(*slopes), np.maximum(*slopes)
        seen = np.flatnonzero(high > _LOWEST)
        offsets = 2.0 * self.rays[seen]  # keeps each ray's altitudes apart from the next one's
        low, high = np.arctan(low[seen].clip(0)) + offsets, np.arctan(high[seen]) + offsets
        order = low.argsort()
        low, reached = low[order], np.maximum.accumulate(high[order])
        starts = np.flatnonzero(np.r_[True, low[1:] > reached[:-1] + 1e-9][: len(low)])
        rays = self.rays[seen[order[starts]]]
        return rays, low[starts] - 2 * rays, reached[np.r_[starts[1:], len(low)][: len(starts)] - 1] - 2 * rays


def obstacles(points: Floats, normals: Floats, own: Floats, context: Floats, ground: float, least: float) -> Obstacles:
    """`own` and `context` are triangles. The massing's own rise with it, from the `ground`, as it is stretched.

    `normals` are in plan, and zero on a roof. `least` is the smallest stretch that will be asked for.
    """
    found = []
    for triangles, is_own in ((own, True), (context, False)):
        for start in range(0, len(triangles), _FACES_AT_ONCE):
            rays, distances, heights = _met(points, normals, triangles[start : start + _FACES_AT_ONCE])
            level = points[rays // AZIMUTHS, 2]
            rises = heights - level
            lifts = -rises if is_own else np.broadcast_to(level - ground, rises.shape)
            highest = rises if is_own else rises + (1 - least) * lifts
            kept = np.flatnonzero((highest > _LOWEST * distances).any(axis=0))
            found.append((rays[kept], *(part.take(kept, axis=1) for part in (distances, rises, lifts))))
    return Obstacles(*(np.concatenate(parts, axis=-1) for parts in zip(*found, strict=True)))


def _met(points: Floats, normals: Floats, triangles: Floats) -> tuple[Integers, Floats, Floats]:
    """Opposite rays share a plane. All directions are cut at once, laid side by side."""
    half = AZIMUTHS // 2
    along = np.column_stack([np.sin(DIRECTIONS[:half]), np.cos(DIRECTIONS[:half])])
    across = along[:, ::-1] * (1, -1)
    corners, plan = triangles.transpose(1, 2, 0), points[:, :2].T
    apart = 4 * (np.abs(corners[:, :2]).max() + np.abs(plan).max()) * np.arange(half)[:, None]
    plane, _, distances, heights = cuts(
        (across @ corners[:, :2] + apart).reshape(3, -1),
        (along @ corners[:, :2]).reshape(3, -1),
        np.tile(corners[:, 2], half),
        (across @ plan + apart).ravel(),
    )
    distances -= (along @ plan).take(plane)
    facing = (along @ normals.T).take(plane)
    ahead = np.flatnonzero((facing >= 0) & (np.maximum(*distances) > 2 * _NEAREST))
    behind = np.flatnonzero((facing <= 0) & (np.minimum(*distances) < -2 * _NEAREST))
    kept, is_behind = np.r_[ahead, behind], np.arange(len(ahead) + len(behind)) >= len(ahead)
    direction, point = np.divmod(plane[kept], len(points))
    distances, heights = beyond(
        distances.take(kept, axis=1) * (1 - 2 * is_behind), heights.take(kept, axis=1), _NEAREST
    )
    return point * AZIMUTHS + direction + half * is_behind, distances, heights
