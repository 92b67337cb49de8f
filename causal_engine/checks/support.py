"""Whether values are possible, and how far they lie outside the data."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Floats
from ..errors import BadInput, OutsideData
from ..model.circles import ALL_ROUND
from ..model.remedy import Remedy
from ..model.scales import link_of
from ..model.scm import Model
from ..variables import LARGEST, Variable

FURTHEST = 1.0  # widths of the data's range; anything further out is refused
_MARGIN = 0.01  # of that width: the gap that sampling leaves at each end
_PARTED = 0.5  # of that width: at most, for a level away from the one value that it comes with
_NEARLY_LOGGED = 0.3  # a power below which ratios matter, as they do for a logarithm


class Outside(NamedTuple):
    name: str
    distances: list[float]  # for each design, in widths of the data's range
    phrase: str


class Support:
    """Checks for a fixed list of variables. Those in `fitted` are also compared with the data's range."""

    def __init__(self, model: Model, names: Sequence[str], fitted: frozenset[str]) -> None:
        self._variables = [model.variables[name] for name in names]
        ranges, two_valued = _data_behind(model)
        self._ranges = [
            _span(ranges.get(name), model.variables[name].period) if name in fitted else None for name in names
        ]
        self._circular = [
            (k, variable.period, (sum(span) - variable.period) / 2)
            for k, (variable, span) in enumerate(zip(self._variables, self._ranges, strict=True))
            if span and variable.period
        ]
        terms = [term for mechanism in model.mechanisms.values() for term in getattr(mechanism, "terms", ())]
        logged = {term.parent for term in terms if link_of(term.scale).power < _NEARLY_LOGGED}
        self._logged = [name in logged for name in names]
        self._outcomes = set(model.outcomes)
        # Data at two values cannot show what happens between them.
        self._two_valued = [
            (k, *span)
            for k, (name, span) in enumerate(zip(names, self._ranges, strict=True))
            if span and name in two_valued and not model.variables[name].levels
        ]
        places = {name: k for k, name in enumerate(names) if name in fitted and name in ranges}
        # An experiment's rows may combine what the logs do not.
        tried = {name for each in model.mechanisms.values() if isinstance(each, Remedy) for name in each.ranges}
        self._confined = [
            (places[name], level, places[other], value, ranges[other][1] - ranges[other][0])
            for group in model.population.groups
            for name, level, other, value in group.confined
            if name in places and other in places and not {name, other} <= tried
        ]
        domains = np.clip([variable.domain for variable in self._variables], -LARGEST, LARGEST).reshape(-1, 2)
        self._possible = domains[:, 0] - 1e-6, domains[:, 1] + 1e-6
        low, high = np.array([span or (-2 * LARGEST, 2 * LARGEST) for span in self._ranges]).reshape(-1, 2).T
        margin = _MARGIN * (high - low) + 1e-9 * np.abs(high)
        self._low = np.maximum(np.where(low > 0, np.maximum(low - margin, 0.9 * low), low - margin), self._possible[0])
        self._high = np.minimum(high + margin, self._possible[1])

    def check(self, values: Floats, row_names: Any = None) -> list[Outside]:
        """Each variable outside the data.

        `values` is (design, draw, variable).
        Impossible values, and those far outside, are refused. `row_names` say which design a refusal is about.
        """
        if self._circular:
            values = values.copy()
            for at, period, start in self._circular:
                values[..., at] = start + (values[..., at] - start) % period
        inside = (values >= self._low) & (values <= self._high)
        found = self._between_levels(values) + self._parted(values)
        if inside.all():
            return found

        def where(design: int) -> str:
            return "" if row_names is None else f"designs, row {row_names[design]}: "

        suspects = np.flatnonzero(~inside.all(axis=(0, 1)))
        for k in suspects:  # causes come first, so the first refusal is the one to act on
            column, variable, span = values[..., k], self._variables[k], self._ranges[k]
            possible = (column >= self._possible[0][k]) & (column <= self._possible[1][k])
            if not possible.all():
                worst = float(column[~possible][0])
                becomes = f"would be {variable.spelled(worst)}" if np.isfinite(worst) else "cannot be computed"
                cases = "for this design" if (~possible).all(axis=1).any() else "for some undecided values"
                raise BadInput(
                    f"{where(int(possible.all(axis=1).argmin()))}{variable.name} {becomes} {cases}, but must be "
                    f"{variable.allowed()}. Make the change smaller, hold less, or give more of the design.",
                    variable.name,
                )
            assert span is not None
            each = _distance(column, *span, self._logged[k], variable.geometric)
            distances = each.mean(axis=1)
            design = int(distances.argmax())
            if distances[design] <= _MARGIN:
                continue
            worst = float(column[design, each[design].argmax()])
            value = f"{variable.label if variable.detail else variable.name} = {variable.spelled(worst)}"
            data = f"{span[0]:.4g} to {variable.spelled(span[1])}"
            if distances[design] > FURTHEST:
                fault = f"is far outside the data, which runs from {data}"
                if span[0] == span[1]:
                    fault = f"is not in the data, where it is always {variable.spelled(span[0])}"
                remedy = "Check its unit, or add runs that reach it."
                if variable.name in self._outcomes:
                    remedy = "No run combines its inputs like this question: change or give those that go together."
                raise OutsideData(f"{where(design)}{value} {fault}. {remedy}", variable.name)
            found.append(Outside(variable.name, distances.tolist(), f"{value} is outside the data ({data})"))
        return found

    def _parted(self, values: Floats) -> list[Outside]:
        found: dict[tuple[int, int], Outside] = {}
        for k, level, other, value, width in self._confined:
            if not (there := values[..., k] == level).any():
                continue
            distances = (there * np.minimum(np.abs(values[..., other] - value) / width, _PARTED)).mean(axis=1)
            if distances.max() > _MARGIN:
                own, its = self._variables[k], self._variables[other]
                phrase = f"The data has {own.name} = {_told(own, level)} only with {its.name} = {_told(its, value)}. "
                phrase += (
                    "This parts them" if there.all() else f"Unless you give {own.name} another value, this parts them"
                )
                found.setdefault((k, other), Outside(own.name, distances.tolist(), phrase))
        return list(found.values())

    def _between_levels(self, values: Floats) -> list[Outside]:
        found = []
        for k, low, high in self._two_valued:
            share, variable = (values[..., k] - low) / (high - low), self._variables[k]
            distances = np.maximum(2 * share * (1 - share), 0).mean(axis=1)
            if distances.max() > _MARGIN:
                phrase = f"The data has {variable.name} only at {low:.4g} and {variable.spelled(high)}, and not between"
                found.append(Outside(variable.name, distances.tolist(), phrase))
        return found


def _told(variable: Variable, value: float) -> str:
    return str(variable.decoded(value)) if variable.levels else variable.spelled(value)


def _data_behind(model: Model) -> tuple[dict[str, tuple[float, float]], set[str]]:
    """Each variable's range, and those with only two values. Where experiments answer, it is their rows that count."""
    ranges = dict(model.ranges)
    two_valued = {name for name, marginal in model.population.marginals.items() if len(marginal.values) == 2}
    for name, mechanism in model.mechanisms.items():
        if isinstance(mechanism, Remedy) and mechanism.ranges:
            both = (*ranges[name], *mechanism.ranges[name])
            ranges |= mechanism.ranges | {name: (min(both), max(both))}
            two_valued = two_valued.difference(mechanism.ranges).union(mechanism.two_valued)
    return ranges, two_valued


def _span(span: tuple[float, float] | None, period: float | None) -> tuple[float, float] | None:
    """The data's range, unless it goes round a whole circle."""
    return None if span and period and period - (span[1] - span[0]) <= ALL_ROUND * period else span


def _distance(values: Floats, low: float, high: float, logged: bool, geometric: bool) -> Floats:
    """How far outside a range, in widths of it. For a variable that is fitted in logarithms, ratios below count too."""
    with np.errstate(all="ignore"):
        distance = np.maximum(low - values, values - high) / max(high - low, 1e-9 * abs(high), 1e-300)
        if (logged or geometric) and 0 < low < high:
            below, above = (
                np.log(ratio) / np.log(high / low) for ratio in (low / np.maximum(values, 1e-300), values / high)
            )
            distance = np.fmax(below, above if geometric else distance)
    return np.maximum(distance, 0)
