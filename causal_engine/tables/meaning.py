"""The variable that a column's values make: its type, unit and period, and what stays in doubt."""

import difflib
import math
import re
from dataclasses import replace

import numpy as np

from ..arrays import Floats
from ..errors import BadInput, listed, shown
from ..quantities import factor, scaled
from ..variables import Variable, folded, rounded
from .names import words
from .roles import Column

_COUNT = re.compile(r"((number|num|no|nr|n|#) (of )?.+|(.+ )?(count|floors|storeys|stories))")
_DIRECTION = re.compile(r"\b(orientation|orient|azimuth|rotation|bearing|heading|direction|north (axis|angle))\b")
_FAR = 100  # times the range of the middle nine tenths


def make_variable(column: Column) -> Variable:
    """Doubts are added to the column's content."""
    content, said = column.content, column.said
    if content.kind == "category":
        if said.period:
            raise BadInput(f"corrections: {column.name!r} holds words, so it cannot have a period.", "corrections")
        return _category(column)
    unit, is_claimed = _unit(column)
    values = content.values
    distinct = np.unique(values)
    variable = Variable(column.name, unit=unit, unit_unconfirmed=bool(is_claimed))
    is_whole = not (distinct % 1).any()
    if said.kind == "count" and not is_whole:
        raise BadInput(
            f"corrections: {column.name!r} holds {shown(float(distinct[distinct % 1 > 0][0]))}, so it is no count. "
            "Correct its type to number.",
            "corrections",
        )
    if period := said.period if said.period is not None else _period(column, distinct, unit):
        return replace(variable, period=period, kind=said.kind or "number")
    if said.kind != "number" and distinct.tolist() == [0, 1] and not unit:
        return replace(variable, kind="count", least=0, most=1)
    is_count = is_whole and not unit and distinct[0] >= 0 and _COUNT.fullmatch(words(column.name))
    if said.kind is None and is_whole and not is_count and not unit and column.role != "outcome":
        _doubt_code(column, distinct)
    _doubt_outliers(column)
    return replace(
        variable, kind=said.kind or ("count" if is_count else "number"), least=0 if distinct[0] >= 0 else None
    )


def summary(variable: Variable, values: Floats) -> str:
    """A column's levels or range, in a few words."""
    if variable.levels:
        return _some(list(variable.levels))
    distinct = np.unique(values)
    if len(distinct) <= 8:
        return f"{', '.join(map(rounded, distinct.tolist()))} {variable.unit}".rstrip()
    return f"{rounded(float(distinct[0]))} to {variable.spelled(float(distinct[-1]))}"


def mixed_systems(variables: list[Variable]) -> list[str]:
    """Headers in feet beside headers in metres: one of them is often left over from a template."""
    claimed = [variable for variable in variables if variable.unit_unconfirmed]
    feet, metres = ([v.name for v in claimed if factor(v.unit, unit) == 1] for unit in ("ft", "m"))
    if not feet or not metres:
        return []
    return [
        f"The headers mix feet ({_some(feet)}) and metres ({_some(metres)}). No number was converted; "
        "correct any unit that is wrong."
    ]


def _some(texts: list[str]) -> str:
    return ", ".join(texts[:8]) + (f" and {len(texts) - 8} more" if len(texts) > 8 else "")


def _category(column: Column) -> Variable:
    """A level whose runs were all set aside is one that nothing is known of."""
    content = column.content
    present, positions, counts = np.unique(content.values, return_inverse=True, return_counts=True)
    content.levels = levels = tuple(content.levels[int(code)] for code in present)
    content.values = positions.astype(float)
    common = {folded(level): level for level, count in zip(levels, counts, strict=True) if count > 1}
    if once := [level for level, count in zip(levels, counts, strict=True) if count == 1]:
        near = difflib.get_close_matches(folded(once[0])[:200], common, n=1, cutoff=0.75)
        advice = f"is {shown(common[near[0]])} meant?" if near else "check the spelling"
        content.doubts.append(f"has only one row of {listed(map(shown, once[:5]), 'or')}: {advice}")
    return Variable(column.name, kind="category", least=0, most=len(levels) - 1, levels=levels)


def _unit(column: Column) -> tuple[str, bool]:
    """The unit, and whether only the header vouches for it."""
    content, header, said = column.content, column.header_unit, column.said.unit
    if said is not None:
        if content.unit and (by := factor(content.unit, said)) not in (None, 1):
            content.values = np.array([scaled(value, by or 1) for value in content.values.tolist()])
            content.doubts.append(f"was converted from {content.unit} to {said or 'fractions'}")
        return said, False
    if content.unit:
        if header and factor(header, content.unit) != 1:
            content.doubts.append(f"has {header} in its header but {content.unit} in its cells, which were believed")
        return content.unit, False
    if "%" in header and 0 < np.abs(content.values).max() <= 1:
        content.doubts.append(
            "is headed % but never exceeds 1, so it is read as fractions: 40% is 0.4. If not, correct its unit"
        )
        return "", False
    return header, bool(header)


def _period(column: Column, distinct: Floats, unit: str) -> float:
    """A direction is circular if its values go round: from 0° to 90° there is no wrapping to learn."""
    if not _DIRECTION.search(words(column.name)) or column.role == "outcome":
        return 0
    span, is_whole = distinct[-1] - distinct[0], not (distinct % 1).any()
    if factor(unit, "rad") == 1:
        turn = math.tau
    elif not unit or factor(unit, "°") == 1:
        turn = 360
    else:
        return 0
    if turn / 2 < span <= turn * 1.001:
        column.content.doubts.append(f"is read as circular, with a period of {rounded(turn)}")
        return turn
    if not unit and not is_whole and math.pi < span <= math.tau * 1.001:
        column.content.doubts.append("may be an angle in radians. If so, correct its period to 6.2832")
    return 0


def _doubt_code(column: Column, distinct: Floats) -> None:
    if 3 <= len(distinct) <= 8 and distinct[0] in (0, 1, 2) and (np.diff(distinct) == 1).all():
        column.content.doubts.append(
            f"holds only {distinct[0]:g} to {distinct[-1]:g} and is read as a number. "
            "If these are codes for options, correct its type to category"
        )


def _doubt_outliers(column: Column) -> None:
    values = column.content.values
    low, high = float(np.quantile(values, 0.05, method="higher")), float(np.quantile(values, 0.95, method="lower"))
    farthest = float(values[np.argmax(np.abs(values - (low + high) / 2))])
    if high > low and max(farthest - high, low - farthest) > _FAR * (high - low):
        column.content.doubts.append(
            f"holds {rounded(farthest)}, where most values are from {rounded(low)} to {rounded(high)}: check that cell"
        )
