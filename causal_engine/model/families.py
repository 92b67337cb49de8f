"""The families of mechanism that compete for a node."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Integers
from ..variables import Variable
from .learned import Columns, Term, inputs_of
from .regression import Effort, Regression, evidence
from .scales import Scale, link_of
from .surface import Surface
from .terms import is_grid, jumps, level_steps, plain_terms
from .warping import Form, Warping

#: In order of preference, where they do about equally well.
FAMILIES = ("quadratic", "warped", "smooth", "stepped")
_ROWS_FOR_SCALES = 150
_ROWS_FOR_JUMPS = 4000


class Care(NamedTuple):
    """How many rows choose a family's settings, in how many steps of the optimiser."""

    rows: int
    iterations: int


@dataclass(frozen=True)
class Rows:
    """A node's values and its parents', in random order: any first part of them is a fair sample."""

    parents: Sequence[Variable]
    columns: Columns
    values: Floats

    def __getitem__(self, rows: Integers | slice) -> "Rows":
        return Rows(self.parents, {name: column[rows] for name, column in self.columns.items()}, self.values[rows])

    def __len__(self) -> int:
        return len(self.values)


@dataclass(frozen=True)
class Fit:
    form: Form
    surface: Surface
    settings: Floats | None = None  # of its warping, to go on from
    evidence: float = 0.0  # for comparing priors of one form on the same rows

    def fitted(self, rows: Rows) -> Floats:
        """On the output's scale."""
        return self.surface.values(inputs_of(self.form.terms, rows.columns))

    def estimated(self, rows: Rows) -> Floats:
        return link_of(self.form.scale).inverse(self.fitted(rows)) * self.form.size(rows.columns)

    def errors(self, rows: Rows) -> Floats:
        """On the output's scale."""
        return self.form.output(rows.columns, rows.values) - self.fitted(rows)


def weighted(form: Form, rows: Rows, effort: Effort, settings: Floats | None = None) -> Fit:
    """A form with the weights that all these rows give it."""
    inputs, output = inputs_of(form.terms, rows.columns), form.output(rows.columns, rows.values)
    regression = Regression(inputs, output, effort, prior=form.prior)
    surface = regression.fit()
    return Fit(form._replace(prior=regression.prior), surface, settings, regression.evidence)


class Families:
    """Fits each family to any part of some rows. Which quantities may be logged is decided once, on all of them."""

    def __init__(self, rows: Rows) -> None:
        self._rows = rows
        self._logged = plain_terms(rows.parents, rows.columns, "log")
        self._positive = rows.values.min() > 0
        self.on_grid = is_grid(rows.columns)

    def fit(self, family: str, rows: Rows, care: Care, bumps: int, earlier: Fit | None = None) -> Fit | None:
        """None for steps, where the rows suggest none. An `earlier` fit of the family lends its settings."""
        if family in ("quadratic", "smooth"):
            return weighted(self._plain, rows, Effort(care.rows, bumps * (family == "smooth")))
        steps = self._steps(rows) if family == "stepped" else ()
        if family == "stepped" and not steps:
            return None
        warping = Warping(self._logged + steps, rows.columns, rows.values, bool(self._positive))
        alike = earlier and [term.parent for term in earlier.form.terms] == [t.parent for t in self._logged + steps]
        start = earlier.settings if earlier and alike else None
        iterations = round(care.iterations * np.clip((care.rows / len(rows)) ** 2, 1, 3))  # fewer rows cost less
        rough = bool(steps) and self.on_grid
        form, settings = warping.fit(care.rows, iterations, warping.start(rough) if start is None else start)
        return weighted(form, rows, Effort(bumps=bumps), settings)

    def _steps(self, rows: Rows) -> tuple[Term, ...]:
        rows = rows[:_ROWS_FOR_JUMPS]
        output = self._plain.output(rows.columns, rows.values)
        found = level_steps(self._logged, self._rows.columns)
        explained = weighted(self._plain, rows, Effort(_ROWS_FOR_SCALES, 0)).fitted(rows)
        return found + jumps(self._plain.terms, rows.columns, output, explained)

    @cached_property
    def _plain(self) -> Form:
        """Inputs and output each in logarithms or not, whichever way a quadratic explains the rows best."""
        options = dict.fromkeys([plain_terms(self._rows.parents, self._rows.columns, "linear"), self._logged])
        scales: list[Scale] = ["linear", "log"] if self._positive else ["linear"]
        rows = self._rows[:_ROWS_FOR_SCALES]

        def plausibility(form: Form) -> float:
            stretch = np.log(rows.values).sum() if form.scale == "log" else 0.0  # densities must be on one scale
            output = form.output(rows.columns, rows.values)
            return float(evidence(inputs_of(form.terms, rows.columns), output) - stretch)

        forms = [Form(terms, scale, None) for terms in options for scale in scales]
        return max(forms, key=plausibility) if self._logged and len(forms) > 1 else forms[0]
