"""What hides the sky from points on a massing: its own wings, and its context."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Integers
from .cuts import beyond, cuts_in_batches
from .triangles import area_vectors, lengths

AZIMUTHS = 24
#: Clockwise from the model's +Y, and never along an axis, where rays would graze the usual walls.
DIRECTIONS = 2 * np.pi * (np.arange(AZIMUTHS) + 0.5) / AZIMUTHS
#: Equal steps of altitude from the horizon to the zenith, each a bit of one number.
STEPS = 60
_NEAREST = 1e-3  # m
_LOWEST = 0.005  # of its distance: what rises less hides nothing that matters
_IN_FRONT = 0.02  # m: further than a point is from its own face
_FACES_AT_ONCE = 4000
_FANS = 3  # points take turns to look a little aside, so that a narrow tower is not missed by all


class Met(NamedTuple):
    """Segments that lie in the upright plane of a ray. A ray's number is its point's times `AZIMUTHS`, plus its own."""

    rays: Integers
    triangles: Integers
    distances: Floats  # (end, segment)
    rises: Floats  # above the point


class Skylines:
    """For each of several stretches, each point and each direction, the steps of altitude that are hidden."""

    def __init__(self, points: Floats, normals: Floats, sizes: Sequence[tuple[float, float]]) -> None:
        """`normals` are in plan, and zero on a roof. `sizes` are the stretches in height and in plan."""
        self._points, self._normals, self._sizes = points, normals, sizes
        self.hidden = np.zeros((len(sizes), len(points) * AZIMUTHS), dtype=np.int64)
        # Each point rounds its altitudes at another place, so that the roundings cancel.
        self._dither = dither(len(points) * AZIMUTHS)

    def add_own(self, triangles: Floats) -> None:
        """Outward faces of the massing, which rise with it. Those that no point is in front of need no rays."""
        vectors = area_vectors(triangles)
        planes = np.column_stack([vectors, -np.einsum("ij,ij->i", vectors, triangles[:, 0])])
        points = np.column_stack([self._points, np.ones(len(self._points))])
        batches = np.array_split(planes, 1 + len(planes) // 1000)
        ahead = np.concatenate([(points @ batch.T).max(axis=0, initial=0) for batch in batches])
        self._add(triangles[ahead > _IN_FRONT * lengths(vectors)], None, 1)

    def add_context(self, triangles: Floats, ground: float) -> None:
        """Faces that stay as they are while the massing rises from the `ground`."""
        self._add(triangles[rising(triangles, self._points, ground, _LOWEST)], ground, _FANS)

    def _add(self, triangles: Floats, ground: float | None, fans: int) -> None:
        if not len(triangles):
            return
        least = min(stretch for stretch, _ in self._sizes)
        lifts = np.zeros(len(self._points)) if ground is None else self._points[:, 2] - ground
        under = self._points[:, 2] - (1 - least) * lifts < triangles[..., 2].max()
        for fan in range(fans):
            chosen = fan + fans * np.flatnonzero(under[fan::fans])
            turn = ((fan + 0.5) / fans - 0.5) * 2 * np.pi / AZIMUTHS
            for rays, _, distances, rises in met(self._points, self._normals, chosen, triangles, turn):
                lift = lifts[rays // AZIMUTHS]
                seen = np.flatnonzero(np.maximum(*(rises + (1 - least) * lift - _LOWEST * distances)) > 0)
                rays, nearness = rays[seen], 1 / distances.take(seen, axis=1).astype(np.float32)
                slopes, lift = rises.take(seen, axis=1).astype(np.float32) * nearness, lift[seen].astype(np.float32)
                for hidden, (stretch, plan) in zip(self.hidden, self._sizes, strict=True):
                    stretched = slopes * stretch if ground is None else slopes - (stretch - 1) * lift * nearness
                    first, last = 1 << steps_of(stretched / plan, self._dither[rays])
                    np.bitwise_or.at(hidden, rays, np.abs(last - first))


@cache
def dither(count: int) -> Floats:
    return (np.arange(count) * (2**0.5 - 1) % 1).astype(np.float32).clip(0, 0.999)


def steps_of(slopes: Floats, rounding: Floats | float) -> Integers:
    return (np.arctan(np.maximum(slopes, 0)) * (STEPS / (np.pi / 2)) + rounding).astype(np.int64)


def rising(triangles: Floats, points: Floats, ground: float, slope: float) -> Integers:
    """The triangles that rise above a slope from the ground under any of the points."""
    x, y, z = triangles.T
    gaps = [
        np.maximum(axis.min(axis=0) - own.max(), own.min() - axis.max(axis=0)).clip(0)
        for axis, own in ((x, points[:, 0]), (y, points[:, 1]))
    ]
    return np.flatnonzero(z.max(axis=0) - ground > 0.1 + slope * np.hypot(*gaps))


def met(points: Floats, normals: Floats, chosen: Integers, triangles: Floats, turn: float) -> Iterator[Met]:
    """What the rays of the `chosen` points meet. Opposite rays share a plane, and all are cut at once, side by side."""
    half = AZIMUTHS // 2
    along = np.column_stack([np.sin(DIRECTIONS[:half] + turn), np.cos(DIRECTIONS[:half] + turn)])
    across, plan = along[:, ::-1] * (1, -1), points[chosen, :2].T
    places, facings, levels = (
        (along @ plan).ravel(),
        (along @ normals[chosen].T).ravel(),
        np.tile(points[chosen, 2], half),
    )
    numbers = (chosen * AZIMUTHS + np.arange(half)[:, None]).ravel()
    for start in range(0, len(triangles) if len(chosen) else 0, _FACES_AT_ONCE):
        corners = triangles[start : start + _FACES_AT_ONCE].transpose(1, 2, 0).copy()
        apart = 4 * (np.abs(corners[:, :2]).max() + np.abs(plan).max()) * np.arange(half)[:, None]
        for plane, triangle, distances, heights in cuts_in_batches(
            (across @ corners[:, :2] + apart).reshape(3, -1),
            (along @ corners[:, :2]).reshape(3, -1),
            np.tile(corners[:, 2], half),
            (across @ plan + apart).ravel(),
        ):
            distances -= places[plane]
            facing = facings[plane]
            ahead = np.flatnonzero((facing >= 0) & (np.maximum(*distances) > 2 * _NEAREST))
            behind = np.flatnonzero((facing <= 0) & (np.minimum(*distances) < -2 * _NEAREST))
            kept = np.concatenate([ahead, behind])
            plane, distances = plane[kept], distances.take(kept, axis=1)
            rays, rises = numbers[plane], heights.take(kept, axis=1) - levels[plane]
            distances[:, len(ahead) :] *= -1
            rays[len(ahead) :] += half
            if len(close := np.flatnonzero(np.minimum(*distances) < _NEAREST)):
                distances[:, close], rises[:, close] = beyond(distances[:, close], rises[:, close], _NEAREST)
            yield Met(rays, start + triangle[kept] % corners.shape[2], distances, rises)
