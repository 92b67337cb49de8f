"""Which columns cannot be variables, and which rows are not runs to learn from."""

import hashlib
import re
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..arrays import Flags, Floats
from ..errors import BadInput, listed, shown
from .grid import Sheet, bad_table, counted
from .names import loosely, variable_name, words
from .roles import Column
from .values import FAILURE, FEW_LEVELS, MAX_LEVELS

_PICTURE = re.compile(r"(img|image|three ?d)( .*|\d*)")
_PICTURE_FILES = ("png", "jpg", "jpeg", "gif", "bmp", "svg", "json", "3dm")  # 12.png reads as a number with a unit
_ID = re.compile(
    r"(.+ )?(id|guid|uuid)|(run|case|sim|simulation|sample|design|iteration|option|variant|row|job)( (no|nr|number|#))?"
    r"|#|no|nr|index|name|unnamed \d+"
)
_DATE = re.compile(r"(.+ )?(date|datetime|timestamp|datum)( .+)?")
_STATUS = re.compile(r"(.+ )?(status|success|successful|succeeded|completed|converged)")
_FAILED = re.compile(r"err|cancel.*|incomplete|not .*|no|false", re.IGNORECASE)
_SUCCEEDED = re.compile(r"ok|done|succe.*|complete.*|finished", re.IGNORECASE)
_COPY = re.compile(r"(\.\d+| ?\(\d+\)|[ _-]*\(?copy\)?( ?\d+)?)$|^copy of ", re.IGNORECASE)
_NO_RESULT = (-999, -9999, -99999, 9999, 99999)


def screen_columns(columns: list[Column]) -> None:
    """Set aside what is no variable. If the user asked for such a column, say why it cannot be one."""
    for column in (column for column in columns if column.used):
        content = column.content
        if content.kind == "date" and column.role == "input" and len(content.levels) <= FEW_LEVELS:
            content.kind = "category"  # a few chosen days or hours are options
        guess = "" if column.demanded else _label_of_runs(column)
        if reason := guess or _unusable(column):
            if not guess and (column.demanded or column.content.fault):
                raise bad_table(column.content.fault or f"{column.name!r} {_REMEDIES[column.content.kind]}")
            column.set_aside(reason)
    _screen_repeats([column for column in columns if column.used])


_REMEDIES = {
    "empty": "has no values. If its cells are formulas, open the workbook in a spreadsheet and save it.",
    "date": "holds dates or times. Give a number, such as the day of the year, or correct its type to category.",
    "category": f"has too many different values for a category (at most {MAX_LEVELS}). If it is an id, leave it out.",
}


def _label_of_runs(column: Column) -> str:
    """Why the column seems to name, date or picture the runs, rather than describe them."""
    content, name = column.content, words(column.name)
    present = content.values[~np.isnan(content.values)]
    if not variable_name(column.header):
        return "no header"
    if not len(present):
        return ""
    if (_PICTURE.fullmatch(name) and content.kind != "number") or content.unit.strip(". ").lower() in _PICTURE_FILES:
        return "pictures or models"
    if content.fault and column.role == "other" and len(present) < len(content.values) / 2:
        return "remarks"
    is_whole = content.kind != "number" or not (present % 1).any()
    distinct = len(np.unique(present))
    is_unique = distinct >= max(0.9 * len(present), len(content.values) / 2, 2)
    if _ID.fullmatch(name) and is_whole and (is_unique or distinct > MAX_LEVELS):
        return "an id"
    if content.kind == "category" and is_unique:
        return "an id, or free text"
    if content.kind == "number" and _DATE.fullmatch(name) and present.min() > 20_000:  # days or seconds since an epoch
        return "dates or times"
    counts_rows = column.role == "other" and not column.header_unit and not content.unit and len(present) >= 20
    if counts_rows and content.kind == "number" and present[0] in (0, 1) and (np.diff(present) == 1).all():
        return "a row number"
    return ""


def _unusable(column: Column) -> str:
    content = column.content
    if content.kind == "category" and len(content.levels) > MAX_LEVELS:
        return f"text with over {MAX_LEVELS} different values, such as {shown(content.levels[0])}"
    return {"empty": "no values", "date": "dates or times", "text": content.fault}.get(content.kind, "")


def _screen_repeats(columns: list[Column]) -> None:
    """A copy under the same name is a repeat. Under another name it is a variable, whose formula can be found."""
    copies: dict[tuple[bytes, tuple[str, ...]], list[Column]] = {}
    named: dict[str, Column] = {}
    for column in columns:
        values = np.nan_to_num(column.content.values, nan=np.inf) + 0.0
        same = copies.setdefault((hashlib.sha256(values.tobytes()).digest(), column.content.levels), [])
        first = next((other for other in same if _is_repeat(column, other)), None)
        if first:
            first.role = column.role if first.role == "other" else first.role
            column.set_aside(f"a repeat of column {first.position + 1}")
        elif (other := named.setdefault(column.name, column)) is not column:
            raise bad_table(
                f"columns {other.position + 1} and {column.position + 1} are both called {column.name!r}, "
                "but differ. Rename or delete one."
            )
        else:
            if same and np.nanmin(column.content.values) < np.nanmax(column.content.values):
                column.content.doubts.append(f"equals {same[0].name} in every row")
            same.append(column)


def _is_repeat(column: Column, first: Column) -> bool:
    if column.name == first.name:
        return True
    return not column.demanded and loosely(first.name) in (loosely(column.name), loosely(_COPY.sub("", column.name)))


def whole_rows(sheet: Sheet, columns: list[Column], notes: list[str]) -> Flags:
    """The runs that succeeded and have every value. A column that would cost too many of them is set aside instead."""
    rows = sheet.rows
    keep = np.ones(len(rows), dtype=bool)

    def drop(flags: Flags, why: str) -> None:
        if (flags & keep).any():
            notes.append(f"Set aside {counted(rows[flags & keep])} {why}.")
            keep[flags] = False

    for column in (column for column in columns if not column.demanded):
        if (failed := _failures(column)) is not None:
            drop(failed, f"that {column.name} marks as failed")
    for column in (column for column in columns if column.used and column.content.kind == "number"):
        if column.said.kind is None and (code := _no_result(column.content.values)):
            drop(column.content.values == code, f"where {column.name} is {code}, a code for no value")
    gaps = _gaps([column for column in columns if column.used], keep)
    if gaps:
        names = [*list(gaps)[:6], *([f"{len(gaps) - 6} more"] if len(gaps) > 6 else [])]
        drop(np.any(list(gaps.values()), axis=0), f"for missing values in {listed(names)}")
    numeric = [column for column in columns if column.used and column.content.kind == "number"]
    drop(_all_zero([c.content.values for c in numeric if c.role == "outcome"], keep), "where every outcome is 0")
    drop(_total([column.content.values for column in numeric], keep), "that holds the sum of the rows above")
    return keep


def _failures(column: Column) -> Flags | None:
    """The rows that a status column marks: one with a single word for success."""
    content, name = column.content, words(column.name)
    is_status = bool(_STATUS.fullmatch(name))
    if column.role == "input":
        return None
    if content.kind == "number":  # a status of 0 may be an exit code, and mean success
        is_switch = is_status and not name.endswith("status") and np.isin(content.values, (0, 1)).all()
        return content.values == 0 if is_switch and content.values.any() else None
    failed = [
        position
        for position, level in enumerate(content.levels[:FEW_LEVELS])
        if (is_status and _FAILED.fullmatch(level)) or FAILURE.fullmatch(level)
    ]
    good = [level for position, level in enumerate(content.levels) if position not in failed]
    if len(good) == 1 and (is_status or _SUCCEEDED.fullmatch(good[0])):
        return np.isin(content.values, failed)
    return None


def _no_result(values: Floats) -> int:
    """A conventional code such as -999, if it is far from every other value."""
    for code in _NO_RESULT:
        if (values == code).any():
            rest = values[(values != code) & ~np.isnan(values)]
            if len(rest) and (np.abs(rest).max() < abs(code) / 5 or code < 0 <= rest.min()):
                return code
    return 0


def _gaps(columns: list[Column], keep: Flags) -> dict[str, Flags]:
    """The missing values of each column that is worth the rows it costs."""
    gaps = {column: flags for column in columns if (flags := np.isnan(column.content.values) & keep).any()}
    shared = sum(gaps.values(), np.zeros(len(keep))) > 1
    has_outcome = any(column.role == "outcome" for column in columns)
    # A run that lacks a needed value is lost anyway. Without named outcomes, so is one that lacks several numbers.
    needed = [flags for column, flags in gaps.items() if column.demanded or column.role != "other"]
    if not has_outcome:
        needed.append(sum((f for c, f in gaps.items() if not c.content.levels), np.zeros(len(keep))) > 1)
    left = keep & ~np.any([~keep, *needed], axis=0)
    for column, flags in list(gaps.items()):
        if column.role == "other":
            is_constant = np.nanmin(column.content.values) == np.nanmax(column.content.values)
            is_costly = (flags & left).sum() > (0 if is_constant else left.sum() / 5)
        else:
            is_costly = (flags & ~shared).sum() > keep.sum() / 2
        if is_costly and not column.demanded:
            column.set_aside(f"no value in {flags.sum():,} of {keep.sum():,} rows")
            del gaps[column]
    return {column.name: flags for column, flags in gaps.items()}


def _all_zero(outcomes: list[Floats], keep: Flags) -> Flags:
    """Some tools write zeros for a failed run. They are taken so only where no real run comes near them."""
    none = np.zeros(len(keep), dtype=bool)
    zero = np.all([keep, *(values == 0 for values in outcomes)], axis=0)
    if not outcomes or not 0 < zero.sum() < keep.sum() / 4:
        return none
    rests = [values[keep & ~zero] for values in outcomes]
    apart = [rest.min() > np.median(rest) / 4 > 0 and len(np.unique(rest)) > len(rest) / 4 for rest in rests]
    return zero if sum(apart) >= 2 else none


def _total(numbers: list[Floats], keep: Flags) -> Flags:
    """A last row of sums that has no label."""
    flags = np.zeros(len(keep), dtype=bool)
    for values in (values[keep] for values in numbers if keep.sum() > 5):
        above, last = values[:-1], values[-1]
        if last > 3 * np.abs(above).max() > 0 and np.isclose(last, above.sum(), rtol=1e-3, atol=0):
            flags[np.flatnonzero(keep)[-1]] = True
    return flags


def repeated_rows(columns: list[Floats], rows: NDArray[Any]) -> NDArray[Any]:
    """The rows that equal an earlier one."""
    return rows[pd.DataFrame(dict(enumerate(columns)), copy=False).duplicated().to_numpy()]


def check_outcome(column: Column) -> None:
    if column.role == "outcome" and len(column.content.levels) > 2:
        if column.said.role:
            raise BadInput(f"outcomes: {column.name!r} is a category of over two levels. Name a number.", "outcomes")
        column.role = "other"
        column.content.doubts.append("is a category of over two levels, so it cannot be an outcome")
