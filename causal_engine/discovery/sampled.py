"""Recognising the columns that the designer of a study set, when nobody names them."""

from collections.abc import Callable, Collection
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
from scipy import stats
from scipy.special import betainc

from ..arrays import Floats
from .rules import Rules
from .selection import Regressions
from .terms import Columns

_CHANCE = 1e-4  # of taking independent columns for dependent ones, in one test
_SUSPICIOUS = 0.01
_THIN, _DOUBTFUL = 1e-3, 0.05  # of taking even draws for a bell curve; and where that alone would direct an edge
_WEAK = 0.5  # a column that others explain more of than this is no input
DETERMINED = 0.05  # the most that a simulated result leaves unexplained
_FEW = 20  # levels of a setting


class Design(NamedTuple):
    inputs: tuple[str, ...]
    linked: tuple[str, ...]  # inputs that vary with others
    independent: tuple[str, ...]  # the best guess at the inputs, whether or not they look sampled
    simulated: bool  # whether results follow from the other columns with next to no noise


def design_of(table: Regressions, rules: Rules) -> Design:
    """The inputs are the largest set of columns that are independent of each other, if they look sampled."""
    names, columns = list(table.columns), table.columns
    ties = _Dependence(table)
    even = {name for name in names if is_even(columns[name], ties.rows)}
    settled = [name for name in names if name in rules.roots]
    candidates = [
        name for name in names if not (name in rules.roots or name in rules.outcomes or rules.required_causes(name))
    ]
    chosen = _least_dependent(ties, settled, candidates, even)

    # A product of centred inputs is independent of each one alone.
    def composed_share(name: str) -> float:
        fit = table.quick(name, set(chosen) - {name}, np.log(table.rows))
        return 1 - fit.unexplained if len(fit.terms) <= 1 + table.rows / 30 else 0.0

    for name in sorted(chosen[len(settled) :], key=composed_share, reverse=True):
        if composed_share(name) < _WEAK:
            break
        chosen.remove(name)

    rest = [name for name in names if name not in chosen]
    results = [name for name in rest if name in rules.outcomes] or rest
    unexplained = [table.quick(name, set(names) - {name}).unexplained for name in results[:12]]
    simulated = bool(results) and float(np.median(unexplained)) < DETERMINED

    free = list(settled)
    linked: list[str] = []
    for name in chosen[len(settled) :]:
        (linked if ties.beyond_chance(name, free) else free).append(name)
    # Sampling can tie inputs loosely together, as an optimiser's or a mix of batches does. But where nearly all are
    # evenly spread it has not, and a column that goes with them is their effect.
    bounded = [name for name in chosen if _has_few_levels(columns[name]) or _has_hard_ends(columns[name], 0.7)]
    is_uneven = len(bounded) >= max(4, len(chosen) / 2) and len(even.intersection(chosen)) < 0.7 * len(chosen)
    linked = [
        name
        for name in linked
        if simulated
        and (_has_few_levels(columns[name]) or name in even or (is_uneven and _has_hard_ends(columns[name], 0.55)))
    ]
    inputs = {*free, *linked}

    def is_evident(name: str) -> bool:
        # One that thins out at its ends may be a product in which an input plays a small part.
        is_tapered = not (is_uneven or _has_few_levels(columns[name]) or _has_hard_ends(columns[name], 0.83))
        if is_tapered and ties.beyond_chance(name, inputs - {name}, _SUSPICIOUS):
            return False
        # A column that goes with this one alone could as well be its cause.
        twins = [
            other
            for other in candidates
            if other not in inputs
            and ties.beyond_chance(other, [name])
            and not ties.beyond_chance(other, inputs - {name})
            and table.quick(other, inputs, np.log(table.rows)).parents == (name,)
        ]
        if name in even and (not twins or is_even(columns[name], ties.rows, _DOUBTFUL)):
            return all(other not in even or ties.explained(other, [name]) > 1 - DETERMINED for other in twins)
        return simulated and (not twins or (is_uneven and name in bounded))

    inputs -= {name for name in free[len(settled) :] if not is_evident(name)}
    return Design(tuple(name for name in names if name in inputs), tuple(linked), tuple(free), simulated)


def stepped_by(columns: Columns, name: str, steps: int) -> list[str]:
    """The finely spread columns along which a column of few levels changes no more than so many times."""
    if not _has_few_levels(columns[name]):
        return []
    fine = (other for other, values in columns.items() if len(np.unique(values)) > max(_FEW, 5 * steps))
    return [other for other in fine if np.count_nonzero(np.diff(columns[name][np.argsort(columns[other])])) <= steps]


def labels_of(table: Regressions, candidates: Collection[str]) -> dict[str, str]:
    """Classes that only put a name to ranges of a result, such as a rating or pass and fail, each with that result."""
    columns, found = table.columns, {}
    classes = [name for name in candidates if table.variables[name].levels or len(np.unique(columns[name])) == 2]
    if not classes:
        return {}
    ties = _Dependence(table)
    for name in classes:
        graded = stepped_by(columns, name, len(np.unique(columns[name])) - 1)
        # A strong input splits its result into ranges too, but it is independent of the result's other causes.
        related = [other for other in columns if other != name and ties.beyond_chance(name, [other])]
        if graded and any(ties.collide(a, b, graded[0]) for a, b in combinations(related, 2)):
            found[name] = graded[0]
    return {name: graded for name, graded in found.items() if graded not in found}


def with_totals_derived(design: Design, named: Collection[str], parts: Callable[[str], Collection[str]]) -> Design:
    """Where inputs are not independent, nothing marks which were set. A total then gives way to its parts."""
    for name in design.inputs if design.linked else ():
        summed = set() if name in named else set(parts(name))
        if len(new := summed.difference(design.inputs)) == 1 and summed.union([name]).intersection(design.linked):
            inputs, linked = ((*(n for n in names if n != name), *new) for names in (design.inputs, design.linked))
            design = design._replace(inputs=inputs, linked=linked)
    return design


class _Dependence:
    """How much of a column the curves of others explain."""

    def __init__(self, table: Regressions) -> None:
        terms = table.terms(True)
        self.rows = table.rows
        self._gram = terms.curves.T @ terms.curves
        self._all = {name: np.flatnonzero(terms.owner == k) for k, name in enumerate(terms.names)}
        self._leading = {name: block[terms.is_leading[block]] for name, block in self._all.items()}
        self._alone = {name: {other: self._pair(name, other) for other in terms.names} for name in terms.names}

    def total(self, name: str) -> float:
        return sum(share for share, _ in self._alone[name].values())

    def explained(self, name: str, others: Collection[str]) -> float:
        """By the others' lines together, or by the curves of one, less what chance would give."""
        return max([self._joint(name, others)[0], *(self._alone[name][other][0] for other in others)])

    def beyond_chance(self, name: str, others: Collection[str], chance: float = _CHANCE) -> bool:
        return any(self._alone[name][other][1] < chance for other in others) or self._joint(name, others)[1] < chance

    def collide(self, first: str, second: str, effect: str) -> bool:
        """Whether two columns are independent until a third is known, as its causes would be."""
        gain = self.explained(first, [second, effect]) - self.explained(first, [effect])
        return not self.beyond_chance(first, [second]) and gain * self.rows > 15

    def _pair(self, name: str, other: str) -> tuple[float, float]:
        line, curve = (self._share(name, blocks[other]) for blocks in (self._leading, self._all))
        return max(line[0], curve[0]), min(line[1], curve[1])

    def _joint(self, name: str, others: Collection[str]) -> tuple[float, float]:
        return self._share(name, np.concatenate([self._leading[n] for n in sorted(others)])) if others else (0.0, 1.0)

    def _share(self, name: str, block: Any) -> tuple[float, float]:
        """The share explained, and how often chance would explain as much."""
        size, inner = len(block), self._gram[np.ix_(block, self._leading[name])]
        weights = np.linalg.solve(self._gram[np.ix_(block, block)] + 1e-9 * np.eye(size), inner)
        share, spare = min(float((inner * weights).sum(axis=0).max()), 1.0), self.rows - size - 1
        if spare < 2:
            return 0.0, 1.0
        adjusted = max(1 - (1 - share) * (self.rows - 1) / spare, 0.0)
        return adjusted, float(betainc(spare / 2, size / 2, 1 - share))


def _least_dependent(ties: _Dependence, settled: list[str], candidates: list[str], even: set[str]) -> list[str]:
    chosen, left = list(settled), sorted(candidates, key=lambda name: (name not in even, round(ties.total(name), 2)))
    while left := [name for name in left if ties.explained(name, chosen) < _WEAK]:
        name = next((name for name in left if not ties.beyond_chance(name, chosen)), None)
        chosen.append(name or min(left, key=lambda name: ties.explained(name, chosen)))
        left.remove(chosen[-1])
    # A derived column may have got in ahead of its main cause, which is then the more independent of the two.
    for k in range(len(settled), len(chosen)):
        others = chosen[:k] + chosen[k + 1 :]
        rivals = [name for name in candidates if name not in chosen and ties.explained(name, [chosen[k]]) > _WEAK]
        for rival in rivals:
            lead = ties.rows * (ties.explained(chosen[k], others) - ties.explained(rival, others))
            if lead > 4 and (rival in even or chosen[k] not in even):
                chosen[k] = rival
    return chosen


def _has_few_levels(values: Floats) -> bool:
    return len(np.unique(values)) <= min(_FEW, len(values) / 4)


def is_even(values: Floats, rows: float, chance: float = _THIN) -> bool:
    """Whether it is spread as a grid, a Latin hypercube or uniform draws would be, perhaps in logarithms."""
    levels, counts = np.unique(values, return_counts=True)
    if _has_few_levels(values):
        return len(levels) > 1 and bool(stats.chisquare(counts).pvalue > 0.01)
    scales = [levels, np.log(levels)] if levels[0] > 0 else [levels]
    ranks = (np.cumsum(counts) - counts / 2 - counts[0] / 2) / (len(values) - (counts[0] + counts[-1]) / 2)
    shares = [(scale - scale[0]) / np.ptp(scale) for scale in scales]
    return any(np.abs(own - ranks).max() < 1.6 / np.sqrt(rows) and not _has_tails(own, rows, chance) for own in shares)


def _has_tails(shares: Floats, rows: float, chance: float) -> bool:
    """Whether its outer tenth lies too thinly for even draws. With few rows, only that shows a bell curve."""
    gaps, (low, high) = min(rows, len(shares)) - 1, np.quantile(shares, [0.05, 0.95])
    return bool(betainc(0.9 * gaps, 0.1 * gaps, high - low) < chance)


def _has_hard_ends(values: Floats, share: float) -> bool:
    """Whether the middle 90% of its values cover this share of its range. Sums and products thin out sooner."""
    ends = np.quantile(values, [0, 0.05, 0.95, 1])
    scales = [ends, np.log(ends)] if ends[0] > 0 else [ends]
    return any(scale[2] - scale[1] > share * (scale[3] - scale[0]) for scale in scales)
