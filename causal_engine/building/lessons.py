"""Designs with their loads, in groups whose differences are the effects to get right."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from ..arrays import Floats, Integers
from .examples import Examples
from .hourly import Constants
from .loads import LOADS, PEAKS, Loads

_FAINTEST = 0.005  # no lever counts as weaker than this share of the mean effect
_BY_AREA, _BY_LOAD, _SMALL_LOAD = 0.3, 0.5, 0.02


@dataclass(frozen=True, eq=False)
class Lesson:
    examples: Examples
    #: By outcome and per m², (design, period). A peak has one period.
    truth: dict[str, Floats]
    groups: Integers  # (group, member): the rows of a base design and then of its variants
    levers: Integers  # (group, variant): a number for what each variant differs in

    @classmethod
    def by_energyplus(cls, examples: Examples, loads: Sequence[Loads], groups: Integers, varied: Iterable[str]) -> Self:
        """`varied` names what each design differs from its base in."""
        area = examples.nodes["floor_area"][:, None]
        days, peaks = np.array([own.days for own in loads]), np.array([own.peaks for own in loads])
        levers = np.unique(list(varied), return_inverse=True)[1][groups[:, 1:]]
        return cls(examples, outcomes_of(examples, days / area[..., None], 1000 * peaks / area), groups, levers)

    @classmethod
    def by_twin(
        cls,
        examples: Examples,
        constants: Constants,
        members: int,
        varied: Iterable[str],
        progress: Callable[[float], None] = lambda share: None,
    ) -> Self:
        """Each base design is followed by its variants."""
        (days,), (peaks,) = examples.by_twin([constants], progress)
        groups = np.arange(len(examples)).reshape(-1, members)
        levers = np.unique(list(varied), return_inverse=True)[1][groups[:, 1:]]
        return cls(examples, outcomes_of(examples, days, peaks), groups, levers)

    def effects(self, values: Floats) -> Floats:
        """From a value for each design to one for each (group, variant)."""
        return values[self.groups[:, 1:]] - values[self.groups[:, :1]]

    def importance(self, outcome: str) -> Floats:
        """Of each design's error per m². It matters more where the load is small, or the building is large."""
        levels, areas = self.truth[outcome].sum(axis=1), self.examples.nodes["floor_area"]
        return (areas / np.median(areas)) ** _BY_AREA / (levels / (levels.mean() + 1e-9) + _SMALL_LOAD) ** _BY_LOAD

    def weights(self, outcome: str) -> Floats:
        """(group, variant): so that every lever counts alike, however weak it is."""
        importance, levers = self.importance(outcome)[self.groups[:, :1]], self.levers.ravel()
        sizes = importance * np.abs(self.effects(self.truth[outcome].sum(axis=1)))
        typical = np.bincount(levers, sizes.ravel()) / np.maximum(np.bincount(levers), 1)
        return importance / (typical[self.levers] + _FAINTEST * sizes.mean() + 1e-3)


def outcomes_of(examples: Examples, days: Floats, peaks: Floats) -> dict[str, Floats]:
    values = [*examples.by_period(days).swapaxes(0, 1), *peaks.T[..., None]]
    return {name: value.astype(np.float32) for name, value in zip(LOADS + PEAKS, values, strict=True)}
