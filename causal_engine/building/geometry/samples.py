"""Points that stand for a massing's surfaces."""

from functools import cache
from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Integers

ROOF = 4  # the kind after the four orientations
_CLEARANCE = 0.01  # m
_CHOICES = 13  # for each point that is kept
_APART = 1e5  # m: more than any massing's size, to sort by two things at once
_GOLDEN = (5**0.5 - 1) / 2


class Samples(NamedTuple):
    """Equally many points on each kind of surface that there is, just clear of it."""

    points: Floats
    normals: Floats  # in plan, and zero on a roof
    kinds: Integers


def scattered(corners: Floats, areas: Floats, count: int) -> tuple[Floats, Integers]:
    """(row, point, axis): for each row of `areas`, points in the order of the triangles; and their triangles."""
    places, (out, aside) = _sequence(count)
    reached = areas.cumsum(axis=1)
    triangles = np.array([row.searchsorted(places * row[-1]) for row in reached])
    a, b, c = corners.take(triangles, axis=0).transpose(2, 3, 0, 1)
    return (a + out * (b - a) + aside * (c - a)).transpose(1, 2, 0), triangles


def evenly(corners: Floats, vectors: Floats, areas: Floats, count: int) -> Samples:
    """`areas` is (kind, triangle). The points form a lattice in length and height.

    They are picked from many more, and so do not depend on how the surface was cut into triangles.
    """
    kinds = np.flatnonzero(areas.sum(axis=1) > 1e-6)
    points, triangles = scattered(corners, areas[kinds], count * _CHOICES)
    rows, is_roof, turns = np.arange(len(kinds))[:, None], (kinds == ROOF)[:, None], np.arange(count)
    normals = vectors.take(triangles, axis=0)
    normals /= np.sqrt(np.einsum("kpa,kpa->kp", normals, normals))[..., None]
    (x, y, z), (east, north, _) = (points - points.mean(axis=(0, 1))).transpose(2, 0, 1), normals.transpose(2, 0, 1)
    # Shade jumps from wall to wall, so each gets its exact share: they are ranked by how far they stand out.
    sideways = x * north.mean(axis=1, keepdims=True) - y * east.mean(axis=1, keepdims=True)
    walls = np.where(is_roof, z, x * east + y * north).round() + _APART * rows
    strata = (_APART * walls + np.where(is_roof, x, sideways)).argsort(axis=1).reshape(len(kinds), count, _CHOICES)
    heights = _shares_below(walls, np.where(is_roof, y, z))[rows[..., None], strata]
    wanted = ((turns * _GOLDEN % 1).argsort().argsort() + 0.5) / count
    picked = strata[rows, turns, np.abs(heights - wanted[:, None]).argmin(axis=2)]
    normals = normals[rows, picked].reshape(-1, 3)
    kinds = kinds.repeat(count)
    clear = points[rows, picked].reshape(-1, 3) + _CLEARANCE * normals
    return Samples(clear, normals[:, :2] * (kinds != ROOF)[:, None], kinds)


def _shares_below(groups: Floats, values: Floats) -> Floats:
    """For each value, the share of its group that is lower."""
    order = (_APART * groups + values).argsort(axis=None)
    ranked, shares = groups.take(order), np.empty(groups.size)
    first, last = ranked.searchsorted(ranked), ranked.searchsorted(ranked, "right")
    shares[order] = (np.arange(groups.size) + 0.5 - first) / (last - first)
    return shares.reshape(groups.shape)


@cache
def _sequence(count: int) -> tuple[Floats, Floats]:
    """Places along a line, and in a triangle by Roberts's sequence, folded so that both are spread evenly."""
    numbers = np.arange(count) + 0.5
    square = np.outer([0.7548776662466927, 0.5698402909980532], numbers) % 1
    return numbers / count, np.where(square.sum(axis=0) > 1, 1 - square, square)
