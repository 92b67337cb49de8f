"""What a grid cannot show: the response between the few values at which a cause was run."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from .surface import Surface

_MOST_LEVELS = 12
_ROWS = 48
_NEARER = 0.25  # a bend's miss grows with the square of the gap, and leaving a level out doubles the gap
_LEAST = 0.02  # of the step between levels: a few points in line do not prove a line


@dataclass(frozen=True)
class Gaps:
    """For some of a surface's standardised inputs."""

    inputs: tuple[int, ...]
    levels: tuple[Floats, ...]
    doubts: Floats  # the standard deviation of what is missed in the middle of a gap

    def variance(self, weight: Floats, z: Floats, sharpness: Floats) -> Floats:
        """What this adds to `Surface.variance`. All designs miss a bend alike, so it does not average out."""
        places = [np.interp(z[..., k], at, np.arange(len(at))) for k, at in zip(self.inputs, self.levels, strict=True)]
        missed = (np.abs(np.sin(np.pi * np.stack(places, axis=-1))) * weight[..., None]).mean(axis=2) * self.doubts
        middles = z.mean(axis=2)
        alike = np.exp(-0.5 * (middles[:, :, None] - middles[:, None]) ** 2 @ sharpness)
        return np.maximum((alike * (missed @ missed.mT)).sum(axis=(1, 2)), 0)


def gaps_of(surface: Surface, inputs: Floats, causes: list[str], numbers: list[int]) -> Gaps | None:
    """Each inner level is foretold from its neighbours, and the miss says how much a gap may hide.

    `causes` are those of the inputs, and `numbers` the positions of the inputs that are plain numbers.
    """
    found = []
    for k in numbers:
        levels, first = np.unique(inputs[:, k], return_index=True)
        if not 2 < len(levels) <= min(_MOST_LEVELS, len(inputs) / 2):
            continue
        own = [cause == causes[k] for cause in causes]
        lines = np.array([surface.values(np.where(own, inputs[row], inputs[:_ROWS])) for row in first])
        misses = []
        for level in range(1, len(levels) - 1):
            near = np.argsort(np.abs(np.arange(len(levels)) - level), kind="stable")[1:4]
            offsets = (levels[near] - levels[level]) / np.ptp(levels)
            misses.append(np.linalg.solve(np.vander(offsets), lines[near])[-1] - lines[level])
        miss, step = (float(np.sqrt(np.mean(np.square(part)))) for part in (misses, np.diff(lines, axis=0)))
        doubt = max(_NEARER * miss, _LEAST * step)
        found.append((k + 1, (levels - surface.shift[k + 1]) * surface.scale[k + 1], doubt))
    if not found:
        return None
    positions, places, doubts = zip(*found, strict=True)
    return Gaps(positions, places, np.array(doubts))
