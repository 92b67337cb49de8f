"""Learned mechanisms: a surface, with the scales that its parents and its output are on."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..arrays import Floats
from . import ops
from .formula import Formula
from .gaps import Gaps
from .region import Region
from .scales import Scale, link_of
from .surface import Surface
from .tape import Slot, Tape

Columns = Mapping[str, Floats]
_WAVES = {"cos": ops.COS, "sin": ops.SIN}


@dataclass(frozen=True)
class Term:
    """One input of a surface: a parent on some scale, whether a category has one level, or another `shape` of it.

    A "cos" or a "sin" has its period in `at`. A "step" rises between the two values in `at`, and is flat elsewhere.
    """

    parent: str
    scale: Scale = "linear"
    level: int | None = None
    shape: str = "value"
    at: Any = 0.0

    def of(self, values: Floats) -> Floats:
        tape = Tape()
        return tape.program([self.record(tape, tape.input(self.parent))]).run({self.parent: values})[0]

    def record(self, tape: Tape, parent: Slot) -> Slot:
        if self.level is not None:
            return tape.apply(ops.indicator(self.level), parent)
        if self.shape == "step":
            return tape.apply(ops.clip(*self.at), parent)
        if self.shape in _WAVES:
            return tape.apply(_WAVES[self.shape], tape.apply(ops.MULTIPLY, parent, tape.constant(math.tau / self.at)))
        return link_of(self.scale).record(tape, parent)


def inputs_of(terms: tuple[Term, ...], columns: Columns) -> Floats:
    """A surface's inputs for every row."""
    rows = len(next(iter(columns.values())))
    return np.array([term.of(columns[term.parent]) for term in terms]).reshape(len(terms), rows).T


@dataclass(frozen=True)
class Learned:
    """value = per × inverse scale(surface(terms) + residual)."""

    parents: tuple[str, ...]
    terms: tuple[Term, ...]
    scale: Scale
    surface: Surface
    residual_spread: float  # on the output's scale
    mean_residual: float  # the single residual that gives the value's mean
    per: str | Formula | None = None  # a parent, or a product of powers of parents
    #: Parents that follow from other parents in the data, which therefore cannot separate them. They have no term.
    ties: dict[str, Formula] = field(default_factory=dict)
    family: str = ""  # the kind of surface that cross-validation chose, for reports
    error: float | None = None  # the level error on rows left out: Σ|estimated − observed| / Σ|observed|
    region: Region | None = None  # where its rows lie, if its parents do not vary freely of each other
    gaps: Gaps | None = None  # between the values of parents that have few

    def record_surface(self, tape: Tape, parents: Mapping[str, Slot]) -> tuple[Slot, Slot, Slot]:
        return self.surface.record(tape, [term.record(tape, parents[term.parent]) for term in self.terms])

    def record_per(self, tape: Tape, parents: Mapping[str, Slot]) -> Slot:
        if isinstance(self.per, Formula):
            return self.per.record(tape, parents)
        return tape.constant(1) if self.per is None else parents[self.per]

    def record_value(self, tape: Tape, parents: Mapping[str, Slot], fitted: Slot, residual: Slot | None) -> Slot:
        """The node's value from its surface's. Without a residual it is the mean."""
        if residual is not None or self.mean_residual:
            fitted = tape.apply(ops.ADD, fitted, tape.constant(self.mean_residual) if residual is None else residual)
        value = link_of(self.scale).record_inverse(tape, fitted)
        return value if self.per is None else tape.apply(ops.MULTIPLY, value, self.record_per(tape, parents))


@dataclass(frozen=True)
class Choice(Learned):
    """A category of over two levels. Its own surface is the chance of its first level; `others` give the rest."""

    others: tuple[Learned, ...] = ()

    def record_chances(self, tape: Tape, parents: Mapping[str, Slot]) -> list[Slot]:
        """Of each level. They are positive, and add up to one."""
        weights = []
        for level in (self, *self.others):
            fitted = level.record_surface(tape, parents)[0]
            weights.append(tape.apply(ops.PROBABILITY, level.record_value(tape, parents, fitted, None)))
        total = ops.total(tape, weights)
        return [ops.divide(tape, weight, total) for weight in weights]
