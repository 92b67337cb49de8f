"""Where upright planes cut triangles."""

from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Integers


class Cuts(NamedTuple):
    """Segments, each in one plane and one triangle. `along` and `heights` are (end, segment)."""

    plane: Integers
    triangle: Integers
    along: Floats
    heights: Floats


def cuts(across: Floats, along: Floats, heights: Floats, planes: Floats) -> Cuts:
    """The corners' coordinates are (corner, triangle). Each plane is where `across` has one value.

    The work grows with the cuts that exist, not with planes times triangles.
    """
    order = planes.argsort()
    starts, stops = (planes[order].searchsorted(end.reduce(across)) for end in (np.minimum, np.maximum))
    met = np.flatnonzero(stops > starts)
    starts, counts = starts[met], (stops - starts)[met]
    rising = across[:, met].argsort(axis=0) * across.shape[1] + met
    which = np.repeat(np.arange(len(met)), counts)
    plane = order[np.arange(len(which)) + (starts - counts.cumsum() + counts)[which]]
    at, (low, middle, high) = planes[plane], rising.take(which, axis=1)
    early = at < across.take(middle)
    first, last = np.stack([low, np.where(early, low, middle)]), np.stack([high, np.where(early, middle, high)])
    start = across.take(first)
    share = (at - start) / (across.take(last) - start)

    def between(values: Floats) -> Floats:
        start = values.take(first)
        return start + share * (values.take(last) - start)

    return Cuts(plane, met[which], between(along), between(heights))


def beyond(along: Floats, heights: Floats, limit: float) -> tuple[Floats, Floats]:
    """Segments that reach past a limit, cut off at it."""
    run = along[::-1] - along
    share = np.maximum(limit - along, 0) / np.where(run == 0, 1, run)
    return along + share * run, heights + share * (heights[::-1] - heights)
