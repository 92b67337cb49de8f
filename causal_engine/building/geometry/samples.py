"""Points that stand for a massing's surfaces."""

from functools import cache
from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Integers

ROOF = 4  # the kind after the four orientations
_CLEARANCE = 0.01  # m
_CHOICES = 13  # for each point that is kept
_GOLDEN = (5**0.5 - 1) / 2


class Samples(NamedTuple):
    """Equally many points on each kind of surface that there is, just clear of it."""

    points: Floats
    normals: Floats  # in plan, and zero on a roof
    kinds: Integers


def scattered(corners: Floats, areas: Floats, count: int) -> tuple[Floats, Integers]:
    """(row, point, axis): for each row of the triangles' `areas`, points in the triangles' order; and their triangles."""
    places, (out, aside) = _sequence(count)
    reached = areas.cumsum(axis=1)
    triangles = np.array([row.searchsorted(places * row[-1]) for row in reached])
    a, b, c = corners.take(triangles, axis=0).transpose(2, 3, 0, 1)
    return (a + out * (b - a) + aside * (c - a)).transpose(1, 2, 0), triangles


def evenly(corners: Floats, vectors: Floats, areas: Floats, count: int) -> Samples:
    """`areas` is (kind, triangle). Shade varies most with height, so the points form a lattice in height and length.

    They are picked from many more, and so do not depend on how the surface was cut into triangles.
    """
    kinds = np.flatnonzero(areas.sum(axis=1) > 1e-6)
    points, triangles = scattered(corners, areas[kinds], count * _CHOICES)
    rows, is_roof = np.arange(len(kinds))[:, None], (kinds == ROOF)[:, None]
    x, y, z = points.transpose(2, 0, 1)
    strata = np.where(is_roof, y, z).argsort(axis=1).reshape(len(kinds), count, _CHOICES)
    # Parallel walls are told apart by a direction that few of them have.
    bearings = np.arctan2(*vectors[triangles, :2].transpose(2, 0, 1)).round(1)
    lengthwise = np.where(is_roof, x, 1e5 * bearings + x + _GOLDEN * y)[rows[..., None], strata].argsort(axis=2)
    turns = np.arange(count)
    picked = strata[rows, turns, lengthwise[:, turns, ((turns + 0.5) * _GOLDEN % 1 * _CHOICES).astype(int)]]
    normals = vectors[triangles[rows, picked].ravel()]
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    kinds = kinds.repeat(count)
    clear = points[rows, picked].reshape(-1, 3) + _CLEARANCE * normals
    return Samples(clear, normals[:, :2] * (kinds != ROOF)[:, None], kinds)


@cache
def _sequence(count: int) -> tuple[Floats, Floats]:
    """Places along a line, and in a triangle by Roberts's sequence, folded so that both are spread evenly."""
    numbers = np.arange(count) + 0.5
    square = np.outer([0.7548776662466927, 0.5698402909980532], numbers) % 1
    return numbers / count, np.where(square.sum(axis=0) > 1, 1 - square, square)
