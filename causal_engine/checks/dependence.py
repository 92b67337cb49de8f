"""Whether two variables go together once some others are accounted for.

This is the generalised covariance measure (Shah and Peters): both are regressed on the others, and the products of
their residuals must average zero. It holds if either regression is good, and whatever the shape of the scatter.
Curves of each variable, and products with the others, let it see links that are not straight.
"""

from collections.abc import Mapping
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc
from scipy.stats import rankdata

from ..arrays import Floats
from ..model.formula import Formula
from ..model.learned import Choice, Learned, inputs_of
from ..model.regression import sample
from ..model.scales import link_of
from ..model.scm import Model
from ..model.warping import Form
from .smoothing import Smoother, standardised

_EXACT = 1e-7  # the share of a variable's variance that rounding can leave
#: With less than this share of both left, what is left of a simulation is mostly misfit, and misfits go together.
_DETERMINED = 0.02
_MOST_LEVELS = 12  # the commonest
_MOST_MODIFIERS = 16
_MOST_USED = 0.7  # of the rows' freedom


class Dependence(NamedTuple):
    p: float
    share: float  # of the second variable's variance that the first would explain


class _Left(NamedTuple):
    """What the given variables leave of one."""

    plain: Floats
    curved: Floats
    share: float  # of its variance
    used: float


class Tester:
    """Tests on a seeded sample of at most so many `rows`. Each is made once."""

    def __init__(self, model: Model, columns: Mapping[str, Floats], rows: int) -> None:
        chosen = sample(len(next(iter(columns.values()))), rows)
        self._model, self.rows = model, len(chosen)
        self._columns = {name: values[chosen] for name, values in columns.items()}
        self._numbers, self._targets = cache(self._numbers_of), cache(self._targets_of)
        self._smoother, self._left = lru_cache(4)(self._smoother_of), lru_cache(512)(self._left_of)
        self.test = cache(self._test)

    def _test(self, first: str, second: str, given: frozenset[str]) -> Dependence | None:
        """None where the rows cannot tell: the given variables fix one of the two, or are too many."""
        fixed = self._fixed_by(given)
        if any(name in fixed or not np.ptp(self._columns[name]) for name in (first, second)):
            return None
        x, y = self._left(first, given), self._left(second, given)
        used = max(x.used, y.used)
        if min(x.share, y.share) < _EXACT or max(x.share, y.share) < _DETERMINED or used > _MOST_USED:
            return None
        plain = _products(x.plain, y.plain)
        groups = [plain, _products(x.curved, y.plain), _products(x.plain, y.curved)]
        if given:
            modifiers = standardised(np.hstack([self._numbers(name) for name in sorted(given)]))
            groups.append(_products(plain[:, :2], modifiers[:, :_MOST_MODIFIERS]))
        scores = [_score(group) for group in groups if group.shape[1]]
        p, size = min((float(chdtrc(width, size * (1 - used))), size) for size, width in scores)
        return Dependence(min(1.0, p * len(scores)), y.share * min(1.0, size / max(self.rows - size, 1)))

    def _fixed_by(self, given: frozenset[str]) -> set[str]:
        fixed = set(given)
        for name, mechanism in self._model.mechanisms.items():  # causes first
            if isinstance(mechanism, Formula) and fixed.issuperset(mechanism.parents):
                fixed.add(name)
        return fixed

    def _smoother_of(self, given: frozenset[str]) -> Smoother:
        return Smoother([self._numbers(name) for name in sorted(given)], self.rows)

    def _left_of(self, name: str, given: frozenset[str]) -> _Left:
        values, mechanism = self._columns[name], self._model.mechanisms.get(name)
        plain, curved = self._targets(name)
        # A product of the given variables is exact only in logarithms.
        scales = [plain, standardised(np.log(values))[:, None]] if plain.shape[1] == 1 and values.min() > 0 else [plain]
        shares = []
        # Any function of a variable and the given ones may stand in for it. Its mechanism's error is the sharpest.
        if self._has_errors(name) and isinstance(mechanism, Learned) and given.issuperset(mechanism.parents):
            form = Form(mechanism.terms, mechanism.scale, mechanism.per)  # type: ignore[arg-type]
            fitted = mechanism.surface.values(inputs_of(form.terms, self._columns))
            errors = form.output(self._columns, values) - fitted
            estimated = link_of(form.scale).inverse(fitted) * form.size(self._columns)
            shares.append(float(np.var(values - estimated) / values.var()))
            plain, curved = standardised(errors[:, None]), _curves_of(errors)
        left, used = self._smoother(given).residuals(np.hstack([plain, curved, *scales]))
        plain, curved, *rests = np.split(left, np.cumsum([b.shape[1] for b in (plain, curved, *scales[:-1])]), axis=1)
        return _Left(plain, curved, min(*shares, *(float(np.mean(rest**2)) for rest in rests), 1.0), used)

    def _has_errors(self, name: str) -> bool:
        variable = self._model.variables[name]
        return not (variable.period or variable.is_yes_no or isinstance(self._model.mechanisms.get(name), Choice))

    def _numbers_of(self, name: str) -> Floats:
        values, variable = self._columns[name], self._model.variables[name]
        if len(variable.levels) > 2:
            levels, counts = np.unique(values, return_counts=True)
            return (values[:, None] == levels[np.argsort(-counts, kind="stable")[: max(len(levels) - 1, 1)]]) * 1.0
        if variable.period:
            angles = 2 * np.pi * values / variable.period
            waves = np.column_stack([np.cos(angles), np.sin(angles)]).round(12)
            return waves[:, np.ptp(waves, axis=0) > 0] if np.ptp(waves, axis=0).any() else waves
        return values[:, None]

    def _targets_of(self, name: str) -> tuple[Floats, Floats]:
        plain = standardised(self._numbers(name)[:, :_MOST_LEVELS])
        return plain, plain[:, :0] if self._model.variables[name].levels else _curves_of(self._columns[name])


def _curves_of(values: Floats) -> Floats:
    """Polynomials of the ranks, which no outlier can sway. Two values have no curve between them."""
    degree = min(4, len(np.unique(values)) - 1)
    curves = np.polynomial.legendre.legvander(2 * rankdata(values) / (len(values) + 1) - 1, degree)
    return standardised(curves[:, 1 : degree + (degree > 1)])


def _products(first: Floats, second: Floats) -> Floats:
    return (first[:, :, None] * second[:, None]).reshape(len(first), -1)


def _score(products: Floats) -> tuple[float, int]:
    """A χ² statistic for all the means being zero, and its degrees of freedom."""
    strengths, directions = np.linalg.eigh(products.T @ products)
    kept = strengths > max(1e-9 * strengths[-1], 1e-20)
    return float(((products.sum(axis=0) @ directions[:, kept]) ** 2 / strengths[kept]).sum()), max(int(kept.sum()), 1)
