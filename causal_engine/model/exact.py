"""Exact relations in a table: nodes that are formulas, and parents that the data cannot separate."""

from collections.abc import Mapping, Sequence
from fractions import Fraction

import numpy as np

from ..arrays import Floats
from .formula import Formula, quoted

_EXACT = 2e-4  # of a column's spread: room for values saved with few decimals
_NEGLIGIBLE = 1e-6  # of that spread: a misfit too small to hide a weak cause
_SPARE_ROWS = 3  # distinct rows beyond the number of coefficients, without which any fit is exact


def exact_formula(values: Floats, parents: Mapping[str, Floats], as_mechanism: bool = False) -> Formula | None:
    """A weighted sum or a product of powers that gives the values exactly, if there is one.

    A mechanism's answers get no interval, so whatever it misses must be rounding, and not a weak cause.
    """
    names, columns = list(parents), np.column_stack(list(parents.values()))
    if (found := _linear(values, columns, as_mechanism)) is not None:
        terms = [f"{weight!r} * {quoted(name)}" for name, weight in zip(names, found[1:], strict=True) if weight]
        return Formula(" + ".join(terms + [repr(found[0])] * bool(found[0] or not terms)))
    if min(values.min(), columns.min()) > 0 and (found := _linear(np.log(values), np.log(columns), as_mechanism)):
        powers = {name: power for name, power in zip(names, found[1:], strict=True) if power}
        factors = [quoted(name) + (f" ** {power!r}" if power != 1 else "") for name, power in powers.items()]
        return Formula(" * ".join([repr(_simplest(float(np.exp(found[0])), 1e-6))] * bool(found[0]) + factors))
    return None


def ties(columns: Mapping[str, Floats]) -> dict[str, Formula]:
    """The columns that are an exact sum or product of columns before them."""
    found: dict[str, Formula] = {}
    free: dict[str, Floats] = {}
    for name, values in columns.items():
        formula = exact_formula(values, free) if free else None
        if formula and formula.parents:
            found[name] = formula
        else:
            free[name] = values
    return found


def _linear(values: Floats, columns: Floats, as_mechanism: bool) -> Sequence[float] | None:
    """The intercept and weights of an exact linear fit, as simple numbers where those fit too."""
    spread, tolerance = columns.std(axis=0), _EXACT * values.std()
    scaled = (columns - columns.mean(axis=0)) / np.where(spread > 0, spread, 1)
    centred = values - values.mean()
    solution = np.linalg.lstsq(scaled, centred, rcond=1e-6)[0]
    misfit = (centred - scaled @ solution).std()
    if misfit > tolerance or len(np.unique(columns, axis=0)) <= columns.shape[1] + _SPARE_ROWS:
        return None
    # Simplify only as far as the data's own rounding hides the difference.
    slack = max(misfit, 1e-12 * np.abs(values).max())
    weights = [
        _simplest(float(weight / size), slack / size) if size else 0.0
        for weight, size in zip(solution, spread, strict=True)
    ]
    visible = as_mechanism and misfit > _NEGLIGIBLE * values.std()
    if visible and (not all(weights) or _has_pattern(centred - scaled @ solution, scaled)):
        return None
    return [_simplest(float((values - columns @ weights).mean()), float(slack)), *weights]


def _has_pattern(errors: Floats, scaled: Floats) -> bool:
    """Whether curves and products of the columns explain much of the errors."""
    first, second = np.triu_indices(scaled.shape[1], 1)
    terms = (scaled[:, :, None] ** np.arange(5)).reshape(len(errors), -1)
    terms = np.hstack([terms, scaled[:, first[:200]] * scaled[:, second[:200]]])
    solution, _, rank, _ = np.linalg.lstsq(terms, errors)
    spare = len(errors) - rank
    return bool(spare > _SPARE_ROWS and ((errors - terms @ solution) ** 2).sum() / spare < 0.5 * errors.var())


def _simplest(number: float, slack: float) -> float:
    for denominator in (1, 12, 100, 10_000):
        simple = float(Fraction(number).limit_denominator(denominator))
        if abs(simple - number) <= slack:
            return simple
    return number
