"""Whether a column is a short formula of others, to the precision that its cells were rounded to."""

from collections.abc import Collection, Iterator, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import chain, combinations, combinations_with_replacement, permutations
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Floats
from ..model.formula import Formula, quoted
from .terms import Columns, standardised

Monomial = tuple[tuple[str, float], ...]  # columns with their powers
_SEARCH_ROWS = 300
_MAX_STEPS = 30
_MAX_SUM, _MAX_MIXED = 16, 6  # terms in a sum of columns, and in any other formula
_COARSEST = 0.009  # of a value or its column's spread: rounding beyond this could hide a real cause
_SINGLE = 5e-7  # programs that work in single precision print more digits than they have
_MAX_COLUMNS_FOR_PAIRS = 60


class Identity(NamedTuple):
    formula: Formula
    is_total: bool  # a sum of columns with positive weights
    digits: int  # in its weights and powers, other than ones

    @property
    def length(self) -> float:
        return len(self.formula.parents) + (0 if self.is_total else self.digits / 10)


class _Form(NamedTuple):
    """constant + factor × Σ weight × term or, in logarithms, constant × Π term ** weight."""

    terms: Sequence[Monomial]
    factor: Monomial = ()
    logs: bool = False

    @property
    def is_sum(self) -> bool:
        return not (self.factor or self.logs) and all(len(term) == 1 for term in self.terms)


def rounding(values: Floats) -> Floats:
    """Half a unit in each cell's last place, whether the column keeps decimals or significant digits."""
    size = np.abs(values)
    leading = 10.0 ** np.floor(np.log10(np.where(size > 0, size, size[size > 0].min(initial=1))))
    steps = np.zeros(len(values))
    for unit in (np.full(len(values), leading.max()), leading):
        for digits in range(10):
            counts = values / unit * 10.0**digits
            if np.abs(counts - counts.round()).max() < 1e-5:
                steps = np.maximum(steps, unit / 10.0**digits)
                break
    return steps / 2


class Identities:
    """Searches a few rows, fits `sample`, and accepts only what holds in every row of `columns`."""

    def __init__(self, columns: Columns, sample: Any, names: Sequence[str]) -> None:
        self.names = names
        self._columns, self._sample = {name: columns[name] for name in names}, sample
        few = np.random.default_rng(0).permutation(sample)[:_SEARCH_ROWS]
        self._few = {name: values[few] for name, values in self._columns.items()}
        self._positive = {name for name, values in self._columns.items() if values.min() > 0}
        self._rounding: dict[str, Floats] = {}

    def sum_of(self, name: str, causes: Sequence[str]) -> Identity | None:
        return self._shortest(name, _Form([((cause, 1),) for cause in causes]))

    def plain(self, name: str, causes: Sequence[str]) -> Identity | None:
        """A weighted sum, or a product of powers."""
        found = [self.sum_of(name, causes)]
        if name in self._positive:
            found.append(self._shortest(name, _Form([((c, 1),) for c in causes if c in self._positive], logs=True)))
        return min(filter(None, found), key=_length, default=None)

    def mixed(self, name: str, causes: Sequence[str]) -> Identity | None:
        """A sum of products, or a sum times a product or a ratio."""
        lines: list[Monomial] = [((cause, 1),) for cause in causes]
        inverses: list[Monomial] = [((cause, -1),) for cause in causes if cause in self._positive]
        forms = [_Form([*lines, *inverses, *(a + b for a, b in combinations_with_replacement(lines, 2))])]
        known = set(causes)
        factors = [factor for factor in self._promising[name] if all(cause in known for cause, _ in factor)]
        for size in (1, 2):
            best = [factor for factor in factors if len(factor) == size][:3]
            forms += [_Form([(), *lines, *inverses], factor) for factor in best]
        return min(filter(None, (self._shortest(name, form) for form in forms)), key=_length, default=None)

    @cached_property
    def _promising(self) -> dict[str, list[Monomial]]:
        """For each column, common factors by how well they turn the other columns into it."""
        names = list(self._few)
        rows = {name: values[: 2 * len(names) + 60] for name, values in self._few.items()}
        singles: list[Monomial] = [((name, 1),) for name in names]
        singles += [((name, -1),) for name in names if name in self._positive]
        pairs: list[Monomial] = []
        if len(names) <= _MAX_COLUMNS_FOR_PAIRS:
            pairs += [((a, 1), (b, 1)) for a, b in combinations(names, 2)]
            pairs += [((a, 1), (b, -1)) for a, b in permutations(names, 2) if b in self._positive]
        data = np.column_stack(list(rows.values()))
        targets, own = standardised(data), np.arange(len(names))
        lines = np.column_stack([data, np.ones(len(data))])
        both = np.column_stack([lines, *(1 / rows[name] for name in names if name in self._positive)])
        misfits = []
        for factor in (*singles, *pairs):
            terms = standardised(_value(factor, rows)[:, None] * (both if len(factor) == 1 else lines))
            inverse = np.linalg.inv(terms.T @ terms + 1e-7 * np.eye(terms.shape[1]))
            weights = inverse @ (terms.T @ targets)
            weights -= inverse[:, own] * weights[own, own] / inverse[own, own]  # no column may explain itself
            misfits.append(((targets - terms @ weights) ** 2).sum(axis=0))
        factors, ranks = [*singles, *pairs], np.argsort(misfits, axis=0, kind="stable")
        return {name: [factors[k] for k in ranks[:, j]] for j, name in enumerate(names)}

    def _shortest(self, name: str, form: _Form) -> Identity | None:
        if not form.terms:
            return None
        terms, target = self._design(name, form, self._few)
        terms, target = standardised(terms), standardised(target)
        chosen = _sparse(terms, target, ())
        if not chosen or not (best := self._verified(name, form._replace(terms=[form.terms[k] for k in chosen]))):
            return None
        for barred in chosen if len(chosen) > 2 else ():  # a derived column may stand for several of them
            other = _sparse(terms, target, [barred])
            if 0 < len(other) < len(chosen):
                shorter = self._verified(name, form._replace(terms=[form.terms[k] for k in other]))
                best = min(best, shorter or best, key=_length)
        return best

    def _design(self, name: str, form: _Form, rows: Columns) -> tuple[Floats, Floats]:
        terms = np.column_stack([_value(term, rows) for term in form.terms]) * _value(form.factor, rows)[:, None]
        return (np.log(terms), np.log(rows[name])) if form.logs else (terms, rows[name])

    def _verified(self, name: str, form: _Form) -> Identity | None:
        count, used = len(form.terms), {cause for term in (*form.terms, form.factor) for cause, _ in term}
        rows = {cause: self._columns[cause][self._sample] for cause in (*sorted(used), name)}
        terms, target = self._design(name, form, rows)
        # A few distinct rows fit any formula. A copy is the exception: it says nothing beyond them.
        enough = 2 if count == 1 and form.is_sum else 2 * count + 4
        if count > (_MAX_SUM if form.is_sum else _MAX_MIXED) or len(np.unique(terms, axis=0)) < enough:
            return None
        terms = np.column_stack([terms, np.ones(len(terms))])
        rough = _formula(form, _solved(terms, target, np.ones(len(target))))
        if not rough.parents:
            return None
        bounds = self._bounds(name, rough)
        scales = bounds[self._sample] / (rows[name] if form.logs else 1)
        slack = 1 + 4 * np.sqrt((count + 1) / len(target))  # the weights are estimates too
        weights = _solved(terms, target, scales)
        if np.abs((target - terms @ weights) / scales).max() > slack:
            return None
        weights = _simplified(terms, target, scales, weights, form.logs)
        formula, values = _formula(form, weights), self._columns[name]
        limit = np.minimum(slack * bounds, _COARSEST * np.maximum(np.abs(values), values.std()))
        if not formula.parents or not (np.abs(formula.evaluate(self._columns) - values) <= limit).all():
            return None
        numbers = np.abs([*weights[:-1], np.exp(weights[-1]) if form.logs else weights[-1]])
        digits = sum(
            len(f"{number:.11e}".partition("e")[0].rstrip("0")) - 1 for number in numbers if number not in (0, 1)
        )
        return Identity(formula, form.is_sum and bool((weights[:-1] > 0).all()), digits)

    def _bounds(self, name: str, formula: Formula) -> Floats:
        """How far the rounding of every cell in a row could put it from the formula."""
        values = self._columns[name]
        exact, bounds = formula.evaluate(self._columns), self._doubt(name) + 1e-9 * values.std()
        for parent in formula.parents:
            nudged = self._columns | {parent: self._columns[parent] + self._doubt(parent)}
            bounds = bounds + np.abs(formula.evaluate(nudged) - exact)
        return bounds

    def _doubt(self, name: str) -> Floats:
        if name not in self._rounding:
            values = self._columns[name]
            half = rounding(values)
            is_setting = np.median(half) > 0.03 * values.std()  # 3 floors are not 3.4 floors, rounded
            self._rounding[name] = half * (not is_setting) + _SINGLE * np.minimum(np.abs(values), 100 * values.std())
        return self._rounding[name]


def _length(identity: Identity) -> float:
    return identity.length


def _value(monomial: Monomial, rows: Columns) -> Floats:
    product = np.ones(len(next(iter(rows.values()))))
    for name, power in monomial:
        product = product * rows[name] ** power
    return product


def _sparse(terms: Floats, target: Floats, barred: Collection[int]) -> list[int]:
    """The few terms that leave next to nothing of the target, if any do: forward selection, then backward."""
    rows = len(target)
    chosen: list[int] = []
    basis, errors, own = np.empty((rows, 0)), target, (terms**2).sum(axis=0)
    own[list(barred)] = 0
    floor = 1e-13 * rows
    while len(chosen) < min(_MAX_STEPS, rows - 4) and errors @ errors > floor:
        gains = (errors @ terms) ** 2 / np.where(own > 1e-10 * rows, own, np.inf)
        k = int(np.argmax(gains >= gains.max() * (1 - 1e-9)))  # the first of equals is the plainest
        if gains[k] <= 0:
            break
        new = terms[:, k] - basis @ (basis.T @ terms[:, k])
        new -= basis @ (basis.T @ new)
        new /= np.linalg.norm(new)
        basis, errors, own = np.column_stack([basis, new]), errors - new * (new @ errors), own - (new @ terms) ** 2
        chosen.append(k)
    if errors @ errors > 0.03**2 * rows:
        return []
    while chosen:
        span, triangle = np.linalg.qr(terms[:, chosen])
        inverse, shares = np.linalg.inv(triangle), span.T @ target
        losses = (inverse @ shares) ** 2 / (inverse**2).sum(axis=1)
        left = ((target - span @ shares) ** 2).sum()
        if losses.min() > floor + left * max(0.25, 25 / (rows - len(chosen))):
            # Terms that barely show above the rounding are patches on an approximation.
            return sorted(chosen) if losses.min() > 3 * left else []
        del chosen[int(losses.argmin())]
    return []


def _solved(terms: Floats, target: Floats, scales: Floats) -> Floats:
    weighted = terms / scales[:, None]
    sizes = np.linalg.norm(weighted, axis=0)
    return np.linalg.lstsq(weighted / sizes, target / scales)[0] / sizes


def _simplified(terms: Floats, target: Floats, scales: Floats, weights: Floats, logs: bool) -> Floats:
    """The roundest weights that fit as well. The last is the constant."""
    rows, count = terms.shape
    errors = np.abs(target - terms @ weights) / scales
    allowed, widest = np.mean(errors**2) * (1.05 + 15 * count / rows) + 1e-4, max(errors.max(), 1.0)
    open_terms = list(range(count))
    for k in (count - 1, *range(count - 1), count - 1):
        if k not in open_terms:
            continue
        is_scale, others = logs and k == count - 1, [j for j in open_terms if j != k]
        settled = [weights[j] for j in range(count) if j not in open_terms]
        numbers = chain(settled, _round_numbers(float(np.exp(weights[k]) if is_scale else weights[k])))
        if len(others) == count - 1 and k == count - 1:
            numbers = chain([float(is_scale)])  # at first, only try to do without it
        for number in numbers:
            if is_scale and number <= 0:
                continue
            trial = weights.copy()
            trial[k], trial[others] = np.log(number) if is_scale else number, 0
            if others:
                trial[others] = _solved(terms[:, others], target - terms @ trial, scales)
            errors = np.abs(target - terms @ trial) / scales
            if np.mean(errors**2) <= allowed and errors.max() <= widest * (1 + 1 / np.sqrt(rows)):
                weights, open_terms = trial, others
                break
    return weights


def _round_numbers(number: float) -> Iterator[float]:
    yield 0.0
    for digits in range(1, 10):
        yield float(f"{number:.{digits}g}")
        if digits == 2:
            yield float(Fraction(number).limit_denominator(12))


def _spelled(monomial: Monomial, weight: float = 1) -> str:
    def power(name: str, exponent: float) -> str:
        return quoted(name) + (f" ** {exponent:.12g}" if exponent != 1 else "")

    above = [f"{weight:.12g}"] * (weight != 1) + [power(name, p) for name, p in monomial if p > 0]
    return " / ".join([" * ".join(above) or "1", *(power(name, -p) for name, p in monomial if p < 0)])


def _formula(form: _Form, weights: Floats) -> Formula:
    *slopes, constant = weights.tolist()
    parts = [(term, slope) for term, slope in zip(form.terms, slopes, strict=True) if slope]
    if form.logs:
        scale = float(f"{np.exp(np.clip(constant, -600, 600)):.12g}")
        return Formula(_spelled(tuple((term[0][0], slope) for term, slope in parts), scale))
    parts = sorted([(form.factor + term, slope) for term, slope in parts], key=lambda part: part[1] < 0)
    parts += [((), constant)] * bool(constant)
    text = "".join(f" {'-' if slope < 0 else '+'} {_spelled(term, abs(slope))}" for term, slope in parts)
    return Formula(text.removeprefix(" + ").strip() or "0")
