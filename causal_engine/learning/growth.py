"""Adding runs and columns to a study."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ..arrays import Flags, Floats
from ..errors import BadInput, listed, shown
from ..model.formula import Formula
from ..quantities import factor
from ..storage import Contents
from ..tables.experiments import counted_experiments
from ..tables.meaning import summary
from ..tables.names import column_named, matching
from ..tables.reading import Reading
from ..tables.table import Table, read_table
from ..variables import Variable, folded
from .columns import computed
from .draft import Draft
from .first import names_in
from .fit import fitted
from .record import Source
from .search import Progress, follow_experiments, part_of, search
from .twins import twins

Columns = dict[str, Floats]


_ANOTHER_SCALE = 10


class NothingNew(BadInput):
    """A table whose runs and columns are all in the study."""


def grown(
    contents: Contents, table: Any, reading: Mapping[str, Any], earlier: Any, progress: Progress | None
) -> Contents:
    """The arguments are those of `Study.grow`."""
    if contents.site or contents.record is None:
        raise BadInput("table: the starter takes no runs from a table. Learn a study from it instead.", "table")
    if not isinstance(earlier, Mapping | None):
        raise BadInput(f"earlier: {shown(earlier)} is not a mapping. Give {{'column': value}}.", "earlier")
    record, earlier = contents.record, dict(earlier or {})
    draft = Draft(record.latest.blueprint, "table")
    old = draft.source
    roles = {role: names_in(reading[role], role) or None for role in ("outcomes", "inputs")}
    read = _read(table, draft, earlier, roles, names_in(reading["ignore"], "ignore"), reading["corrections"])
    draft.remarks += [note for note in read.notes if note not in old.notes]
    variables, new = _aligned(old, contents.runs, read, reading["corrections"] or {})
    marks = {next(iter(matching(name, old.variables)), name): rows for name, rows in read.randomised.items()}
    runs, randomised = _joined(old.columns(contents.runs), new, variables, draft, earlier, marks)
    added = [name for name in variables if name not in old.variables and np.ptp(runs[name]) > 0]
    rows = len(next(iter(runs.values())))
    if rows == old.rows and not added:
        raise NothingNew("table: the study has all its runs and columns already. Give a table with more.", "table")

    variables = {name: variables[name] for name in (*old.variables, *added)}
    named = [name for names in roles.values() for given in names or () for name in matching(given, old.variables)]
    inputs, outcomes = (
        tuple(dict.fromkeys([*before, *(name for name in now if name in (*added, *named))]))
        for before, now in ((old.inputs, read.inputs), (old.outcomes, read.outcomes))
    )
    source = replace(old, variables=variables, rows=rows, inputs=inputs, outcomes=outcomes).marked(randomised)
    branch = old.branch if _is_all(old, contents.runs) else f"\0{record.latest.number}\0"
    draft.source = replace(source, readings=_readings(source, read, runs), branch=branch)
    stored = contents.runs | {branch + name: runs[name] for name in variables}
    _doubt_formulas(draft, runs)
    settled = list(draft.nodes)
    draft.latent.difference_update(added)  # now they are measured
    if not set(added) <= set(settled):
        draft.nodes |= dict.fromkeys(added)
        search(draft, stored, record.method or "auto", part_of(progress, 0, 0.4), () if record.method else settled)
    elif record.method and marks:
        follow_experiments(draft, stored)
    gains = [f"{rows - old.rows:,} runs"] * (rows > old.rows) + added
    record = record.then(f"Grow by {listed(gains)}", draft.finished(), draft.remarks)
    return fitted(record, stored, contents, part_of(progress, 0.4 * bool(added), 1))


def _is_all(source: Source, runs: Columns) -> bool:
    """Whether no undone growth has left further rows or columns on its branch."""
    stored = [key for key in runs if key[: key.rfind("\0") + 1] == source.branch]
    return len(stored) == len(source.variables) and all(len(runs[key]) == source.rows for key in stored)


def _read(
    table: Any, draft: Draft, earlier: dict[str, Any], roles: dict[str, Any], ignore: list[str], corrections: Any
) -> Table:
    """Read twice: a column that a new study would set aside, such as a constant, may be one that this study needs."""
    old, alone = draft.source, read_table(table, **roles, ignore=ignore, corrections=corrections, least_rows=1)
    for marker in (entry.name for entry in old.readings if entry.role == "experiment"):
        unmarked = [entry.name for entry in alone.readings if entry.role != "experiment"]
        if matching(marker, unmarked) and not matching(marker, [*ignore, *(corrections or ())]):
            corrections = {marker: {"role": "experiment"}, **(corrections or {})}
            alone = read_table(table, **roles, ignore=ignore, corrections=corrections, least_rows=1)
    constants = [reading.name for reading in old.readings if reading.constant is not None]
    headers = [reading.name for reading in alone.readings if not matching(reading.name, ignore)]
    stated = [column_named(name, headers, "earlier") for name in earlier]
    for name in (name for name in stated if matching(name, old.variables)):
        raise BadInput(f"earlier: the study has its own values of {name!r}. Leave it out.", "earlier")
    needed = list(dict.fromkeys([*old.variables, *sorted(draft.latent), *constants, *stated]))
    # Columns that were set aside before stay out, unless they are named.
    named = [name for names in (*roles.values(), corrections) for name in names or ()]
    left_out = [name for name in old.aside if not matching(name, [*needed, *named])]
    fresh = [name for name in alone.variables if not matching(name, [*needed, *left_out])]
    only = [name for name in needed if matching(name, headers)] + fresh
    if not set(only) & set(old.variables):
        raise BadInput(
            f"table: it has none of the study's columns, such as {needed[0]!r}. Runs are matched by their values, "
            "not by an id, so include their inputs.",
            "table",
        )
    # Codes must be read as the levels that they were before.
    kinds = {name: {"type": "category"} for name in only if name in old.variables and old.variables[name].levels}
    read = read_table(table, **roles, corrections=kinds | dict(corrections or {}), only=only, least_rows=1)
    aside = [entry for entry in alone.readings if entry.role == "set aside" and not matching(entry.name, only)]
    notes = [note for note in read.notes if not note.endswith(": not in the graph.")]
    notes += [f"Set aside {entry.name}: {entry.reason}." for entry in aside if not matching(entry.name, old.aside)]
    used = [entry for entry in read.readings if entry.name in read.variables or entry.role == "experiment"]
    return replace(read, readings=(*used, *aside), notes=tuple(notes))


def _readings(source: Source, read: Table, runs: Columns) -> tuple[Reading, ...]:
    entries = {entry.name: entry for entry in source.readings}
    for entry in read.readings:
        known = matching(entry.name, entries)
        if not known or (entry.name in source.variables and entries[known[0]].role == "set aside"):
            entries.pop(next(iter(known), ""), None)
            entries[entry.name] = entry
    for name, variable in source.variables.items():
        role: Any = "input" if name in source.inputs else "outcome" if name in source.outcomes else "other"
        constant = None if np.ptp(runs[name]) else entries[name].constant
        entries[name] = replace(entries[name], role=role, summary=summary(variable, runs[name]), constant=constant)
    marked = counted_experiments(source.randomised)
    return tuple(replace(entry, summary=marked) if entry.role == "experiment" else entry for entry in entries.values())


def _aligned(
    old: Source, runs: Columns, table: Table, corrections: Mapping[str, Mapping[str, Any]]
) -> tuple[dict[str, Variable], Columns]:
    """The table's columns under the study's names and codes. New levels come last, so that old codes stand."""
    variables, columns, before = dict(old.variables), {}, old.columns(runs)
    for read, values in zip(table.variables.values(), table.columns.values(), strict=True):
        name = next(iter(matching(read.name, old.variables)), read.name)
        known = old.variables.get(name, read)
        corrected = {key for column in matching(name, corrections) for key in corrections[column]}
        if bool(known.levels) != bool(read.levels):
            raise BadInput(f"table: {name!r} held numbers, and now holds {read.levels[0]!r}. Correct it.", "table")
        if ("type" in corrected and read.kind != known.kind) or ("period" in corrected and read.period != known.period):
            raise BadInput(f"corrections: the study has read {name!r} otherwise. Learn it again.", "corrections")
        if known.levels:
            levels = {folded(level): level for level in known.levels}
            levels |= {folded(level): level for level in read.levels if folded(level) not in levels}
            values = np.array([list(levels).index(folded(level)) for level in read.levels], float)[values.astype(int)]
            known = replace(known, levels=tuple(levels.values()), most=len(levels) - 1)
        elif name in before:
            _check_scale(known, before[name], read, values, "unit" in corrected)
            least, most = known.domain
            known = replace(known, least=known.least if values.min() >= least else None)
            known = replace(known, most=known.most if values.max() <= most else None)
            known = replace(known, kind="number") if (values % 1).any() else known
        variables[name], columns[name] = known, values
    return variables, columns


def _check_scale(known: Variable, before: Floats, read: Variable, values: Floats, is_confirmed: bool) -> None:
    if known.unit and read.unit and factor(read.unit, known.unit) != 1:
        raise BadInput(f"table: {known.name!r} was in {known.unit}, and is now in {read.unit}. Convert it.", "table")
    smaller, larger = sorted(
        (np.abs(part[part != 0]) for part in (before, values)), key=lambda part: part.max(initial=0)
    )
    gap = 1 if bool(known.unit) != bool(read.unit) else _ANOTHER_SCALE
    if len(smaller) and larger.min() > gap * smaller.max() and not is_confirmed:
        raise BadInput(
            f"table: {known.name!r} was {summary(known, before)}, and is now {summary(read, values)}, which may be "
            "another unit. Convert it. If the numbers are right as they are, confirm its unit with a correction.",
            "table",
        )


def _joined(
    runs: Columns,
    new: Columns,
    variables: dict[str, Variable],
    draft: Draft,
    earlier: Mapping[str, Any],
    marks: Mapping[str, Flags],
) -> tuple[Columns, dict[str, Flags]]:
    """The study's rows, then those of the table that it lacks; and the experiments among them.

    A row is the same run if their shared columns agree.
    """
    old, added = draft.source, [name for name in new if name not in runs]
    stated = {reading.name: reading.constant for reading in old.readings if reading.constant is not None}
    stated |= {column_named(name, added, "earlier"): value for name, value in earlier.items()}
    before = {name: _encoded(variables, name, stated[name]) for name in added if name in stated}
    keys = {name: runs[name] for name in new if name in runs}
    keys |= {name: np.full(old.rows, value) for name, value in before.items()}
    first, second = (np.column_stack([side[name] for name in keys]) for side in (keys, new))
    had = old.randomised
    flags = {
        n: (had.get(n, np.zeros(len(first), bool)), marks.get(n, np.zeros(len(second), bool)))
        for n in had | dict(marks)
    }
    found, is_ambiguous = twins(first, second)
    if marks:  # an experiment is never the same run as a log
        alike, repeats = found, is_ambiguous or len(np.unique(first, axis=0)) < len(first)
        first, second = (
            np.column_stack([side, *(pair[k] for pair in flags.values())]) for k, side in enumerate((first, second))
        )
        found, is_ambiguous = twins(first, second)
        if not repeats and (found != alike).any():
            raise draft.bad("it marks other experiments among runs that the study has. Learn a new study from it.")
    lacking, unknown = [name for name in runs if name not in new], [name for name in added if name not in before]
    others = np.setdiff1d(np.arange(len(next(iter(new.values())))), found)
    if lacking and is_ambiguous:
        raise draft.bad(
            f"{listed(keys)} cannot tell its runs apart, so they cannot be matched to the study's. "
            "Add the study's other columns."
        )
    if lacking and len(others):
        fault = f"{len(others):,} of its runs are new to the study, but it lacks {listed(lacking)}."
        if not unknown or (found < 0).any():
            raise draft.bad(f"{fault} Add those columns, with the values that the runs had.")
        draft.remarks.append(f"{fault} They were set aside.")  # such as those that failed the first time
        others = others[:0]
    if unknown and (found < 0).any():
        raise BadInput(
            f"earlier: the table has no whole row for {(found < 0).sum():,} of the study's runs, so their "
            f"{listed(unknown)} is not known. Fill in those rows, or ignore the column. If they all had one value, "
            f"give it, as in earlier={{{unknown[0]!r}: ...}}.",
            "earlier",
        )
    runs = runs | {name: np.where(found < 0, before.get(name, np.nan), new[name][found]) for name in added}
    runs = {name: np.r_[values, new[name][others]] if len(others) else values for name, values in runs.items()}
    return runs, {name: np.r_[mine, theirs[others]] for name, (mine, theirs) in flags.items()}


def _encoded(variables: dict[str, Variable], name: str, value: Any) -> float:
    """The earlier runs' value, which may be a level or a size that the table does not have."""
    variable = variables[name]
    if variable.levels and folded(str(value).strip()) not in map(folded, variable.levels):
        variable = variables[name] = replace(variable, levels=(*variable.levels, str(value)), most=len(variable.levels))
    return variable.encoded(value, "earlier")


def _doubt_formulas(draft: Draft, runs: Columns) -> None:
    """A relation that was exact in the earlier runs is learned from now on, if the new ones break it."""
    for name, text in list(draft.found.items()):
        try:
            if set(Formula(text).parents) <= runs.keys():
                computed(name, Formula(text), runs)
        except BadInput:
            del draft.found[name]
            draft.remarks.append(f"The new runs break {name} = {text}, so it is learned instead.")
