"""Where parallel planes cut triangles."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Integers

_AT_ONCE = 30_000  # cuts: so many stay in the processor's cache


class Cuts(NamedTuple):
    """Segments, each in one plane and one triangle. `along` and `heights` are (end, segment)."""

    plane: Integers
    triangle: Integers
    along: Floats
    heights: Floats


def cuts(across: Floats, along: Floats, heights: Floats, planes: Floats) -> Cuts:
    """The corners' coordinates are (corner, triangle). Each plane is where `across` has one value."""
    batches = zip(*cuts_in_batches(across, along, heights, planes), strict=True)
    return Cuts(*(np.concatenate(parts, axis=-1) for parts in batches))


def cuts_in_batches(across: Floats, along: Floats, heights: Floats, planes: Floats) -> Iterator[Cuts]:
    """The work grows with the cuts that exist, not with planes times triangles, and the memory does not grow."""
    order = planes.argsort()
    starts, stops = np.searchsorted(planes[order], np.stack([across.min(axis=0), across.max(axis=0)]))
    crossed = np.flatnonzero(stops > starts)
    totals = (stops[crossed] - starts[crossed]).cumsum()
    breaks = totals.searchsorted(np.arange(_AT_ONCE, totals.max(initial=0), _AT_ONCE))
    for met in np.split(crossed, breaks):
        counts = stops[met] - starts[met]
        plane = order[np.arange(counts.sum()) + (stops[met] - counts.cumsum()).repeat(counts)]
        yield Cuts(plane, met.repeat(counts), *_segments(across, along, heights, met, counts, planes[plane]))


def _segments(
    across: Floats, along: Floats, heights: Floats, met: Integers, counts: Integers, at: Floats
) -> tuple[Floats, Floats]:
    """One end is on a triangle's longest side across the planes, and the other on one of the two that remain."""
    rising = across[:, met].argsort(axis=0) * across.shape[1] + met
    first, last = rising[[0, 0, 1]], rising[[2, 1, 2]]
    start, run = across.take(first), across.take(last) - across.take(first)
    run[run == 0] = 1
    which = np.arange(len(met)).repeat(counts)
    sides = np.stack([which, which + len(met) * (1 + (at >= start[2].take(which)))])
    share = (at - start.take(sides)) / run.take(sides)

    def between(values: Floats) -> Floats:
        start = values.take(first)
        return start.take(sides) + share * (values.take(last) - start).take(sides)

    return between(along), between(heights)


def beyond(along: Floats, heights: Floats, limit: float) -> tuple[Floats, Floats]:
    """Segments that reach past a limit, cut off at it."""
    run = along[::-1] - along
    share = np.maximum(limit - along, 0) / np.where(run == 0, 1, run)
    return along + share * run, heights + share * (heights[::-1] - heights)
