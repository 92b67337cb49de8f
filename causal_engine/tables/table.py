"""A table as it comes, read into variables and columns, with an account of what was made of it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np

from ..arrays import Flags, Floats
from ..errors import BadInput
from ..variables import Variable
from .experiments import counted_experiments, randomised_in
from .formats import open_sheet
from .grid import Sheet, bad_table, counted
from .meaning import make_variable, mixed_systems, summary
from .names import variable_name
from .reading import Reading
from .roles import Column, cast, request
from .screening import check_outcome, repeated_rows, screen_columns, whole_rows
from .values import MAX_LEVELS, decimal_mark, read_cells


@dataclass(frozen=True)
class Table:
    variables: dict[str, Variable]
    columns: dict[str, Floats]  # a category holds the positions of its levels
    inputs: tuple[str, ...]
    outcomes: tuple[str, ...]
    readings: tuple[Reading, ...]  # one for each column, used or not
    notes: tuple[str, ...]  # what was set aside, and what is in doubt
    rows: int
    randomised: dict[str, Flags]  # by variable, the rows that are experiments on it


def read_table(
    table: Any,
    *,
    outcomes: Iterable[str] | None = None,
    inputs: Iterable[str] | None = None,
    ignore: Iterable[str] = (),
    corrections: Mapping[str, Mapping[str, Any]] | None = None,
    only: Iterable[str] | None = None,
    optional: Iterable[str] = (),
    least_rows: int = 10,
) -> Table:
    """Read a CSV, TSV or xlsx file, or a DataFrame.

    `inputs` add to the `in:` columns; `outcomes` replace the `out:` columns. `corrections` give a column's role, unit,
    type or period. `only` are a graph's nodes: just those columns are kept, under the graph's spelling, and all but the
    `optional` ones must exist.
    """
    asked = request(outcomes, inputs, ignore, corrections, only, optional)
    sheet = open_sheet(table, asked.names)
    notes = list(sheet.notes)
    _check_rows(len(sheet.rows), least_rows, notes)
    columns = cast(sheet, asked)
    markers = [column for column in columns if column.role == "experiment"]
    marks = [randomised_in(marker, sheet.cells(marker.position), columns) for marker in markers]
    _read(sheet, columns)
    columns = [c for c in columns if variable_name(c.header) or c.demanded or c.content.kind != "empty"]
    screen_columns(columns)
    keep = whole_rows(sheet, columns, notes)
    _check_rows(int(keep.sum()), least_rows, notes)

    variables, readings = {}, []
    for column in columns:
        variable = None
        if column.used:
            column.content.values = column.content.values[keep]
            variable = make_variable(column)
            check_outcome(column)
            _screen_constant(column, variable)
            if column.used:
                variables[column.name] = variable
        readings.append(_reading(column, variable))
    used = [column for column in columns if column.used]
    randomised = {name: np.any([m[name][keep] for m in marks if name in m], axis=0) for name in variables}
    randomised = {name: rows for name, rows in randomised.items() if rows.any()}
    counts = counted_experiments(randomised)
    readings = [replace(entry, summary=counts) if entry.role == "experiment" else entry for entry in readings]
    notes += _about_columns(readings)
    if not used:
        raise bad_table(
            f"no column can be a variable. {' '.join(notes)} Give a column for each, and a row for each run."
        )
    notes += mixed_systems(list(variables.values()))
    if len(again := repeated_rows([column.content.values for column in used], sheet.rows[keep])):
        notes.append(f"Kept {counted(again)} equal to an earlier row. Delete any run that was saved twice.")
    return Table(
        variables,
        {column.name: column.content.values for column in used},
        tuple(column.name for column in used if column.role == "input"),
        tuple(column.name for column in used if column.role == "outcome"),
        tuple(readings),
        tuple(notes),
        int(keep.sum()),
        randomised,
    )


def _read(sheet: Sheet, columns: list[Column]) -> None:
    @cache
    def marks() -> set[str]:
        return {mark for column in columns if (mark := decimal_mark(sheet.cells(column.position).texts))}

    def usual_mark(seems_grouped: bool) -> str | None:
        if len(marks()) == 1:
            return next(iter(marks()))
        return None if marks() or seems_grouped or sheet.separator == ";" else "."

    for column in columns:
        column.content = read_cells(column.name, sheet.cells(column.position), usual_mark, column.said.kind)


def _check_rows(count: int, least: int, notes: list[str]) -> None:
    if count < max(least, 1):
        said = " ".join([*notes, "Add runs, each in a row of its own."])
        raise bad_table(f"only {count} rows are whole; a model needs {least}. {said}")


def _screen_constant(column: Column, variable: Variable) -> None:
    values = column.content.values
    if not np.ptp(values):
        column.constant = variable.decoded(float(values[0]))
        if column.said.role == "outcome" and not column.in_graph:
            raise BadInput(
                f"outcomes: {column.name!r} is {variable.spelled(values[0])} in every run, so nothing can be learned "
                "about it. Name another.",
                "outcomes",
            )
        if not column.in_graph:
            column.set_aside("the same in every run")


def _reading(column: Column, variable: Variable | None) -> Reading:
    content = column.content
    if column.role == "experiment":
        return Reading(column.name, column.header, column.role, "text")
    if variable is None:
        is_text = content.kind == "category" and len(content.levels) > MAX_LEVELS
        kind = "text" if is_text else content.kind
        unit, constant = content.unit or column.header_unit, None
        present = np.unique(content.values[~np.isnan(content.values)])
        if len(present) == 1 and kind in ("number", "category"):
            constant = content.levels[int(present[0])] if content.levels else float(present[0])
        return Reading(column.name, column.header, column.role, kind, unit, reason=column.reason, constant=constant)
    return Reading(
        column.name,
        column.header,
        column.role,
        variable.kind,
        variable.unit,
        variable.period,
        summary(variable, content.values),
        column.reason or "; ".join(content.doubts),
        column.constant,
    )


def _about_columns(readings: list[Reading]) -> list[str]:
    set_aside: dict[str, list[str]] = {}
    for reading in readings:
        if reading.role == "set aside":
            set_aside.setdefault(reading.reason, []).append(reading.name)
    notes = [f"Set aside {', '.join(names)}: {reason}" for reason, names in set_aside.items()]
    notes += [
        f"{reading.name} {reading.reason}" for reading in readings if reading.role != "set aside" and reading.reason
    ]
    return [note if note.endswith("?") else f"{note}." for note in notes]
