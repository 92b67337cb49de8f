"""Outcomes for a table of designs."""

import difflib
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..checks.joint_support import combination
from ..checks.support import Support
from ..errors import BadInput, OutsideData, listed, shown
from ..model import ops
from ..model.formula import Formula
from ..model.remedy import Remedy
from ..model.scm import Model
from ..model.worlds import Worlds
from ..quantities import factor
from ..tables.names import matching, stem_and_unit, variable_name
from ..tables.values import in_plain_spelling
from ..variables import Variable
from .evidence import IDENTITY_TOLERANCE, check_ties, size_of
from .identification import check_causal
from .remedies import remedied, remedies_for

_CELLS_AT_ONCE = 2048  # rows times draws: small enough to stay in cache


def predict(
    model: Model,
    designs: pd.DataFrame,
    outcomes: tuple[str, ...],
    later: Collection[str],
    presets: Sequence[str],
    model_in: Callable[[tuple[int, ...]], Model],
    defaults_in: Callable[[tuple[int, ...], Mapping[str, Floats]], Mapping[str, Any]],
) -> pd.DataFrame:
    """The designs with a column for each outcome. Inputs without a column, or settled `later`, are averaged over.

    `model_in` gives the model that draws them, for the levels of the categories named in `presets`, and
    `defaults_in` the values of what is neither drawn nor among some columns.
    """
    if not isinstance(designs, pd.DataFrame):
        raise BadInput(
            f"designs: {shown(designs)} is not a DataFrame. Give one, with a row for each design.", "designs"
        )
    model = replace(model, outcomes=outcomes) if outcomes != model.outcomes else model
    causes = frozenset().union(*(model.ancestors[name] for name in outcomes))
    columns = {name: values for name, values in _columns(model, designs, causes).items() if name not in later}
    counts = [len(model.variables[name].levels) for name in presets] or [1]
    levels: list[Any] = [np.asarray(columns.get(name, model.variables[name].default), int) for name in presets] or [0]
    settings = np.broadcast_to(np.ravel_multi_index(levels, counts), len(designs))
    results, outside = np.empty((len(designs), len(outcomes))), dict[str, str]()
    for setting in np.unique(settings).tolist() or [0]:
        chosen = tuple(map(int, np.unravel_index(setting, counts)))
        rows = slice(None) if (among := settings == setting).all() else among
        own = {name: values[rows] for name, values in columns.items() if name not in presets}
        fixed = defaults_in(chosen, own)
        drawing = replace(model, population=model_in(chosen).population) if presets else model
        results[rows] = _outcomes(drawing, own, fixed, designs.index[rows], outside)
    predicted = designs.copy()
    predicted[list(outcomes)] = results
    predicted.attrs["warnings"] = [f"{finding}, so some rows are extrapolated." for finding in outside.values()]
    return predicted


def _outcomes(
    model: Model, columns: dict[str, Floats], defaults: Mapping[str, Any], index: pd.Index, outside: dict[str, str]
) -> Floats:
    """What lies outside the data is added to `outside`."""
    known, causes = {*columns, *defaults}, frozenset().union(*(model.ancestors[name] for name in model.outcomes))

    # A measured mediator is taken as it is. A formula's column must agree with it, or it is stale.
    chosen = [name for name in columns if not isinstance(model.mechanisms.get(name), Formula)]
    model = _causal_in(model, chosen)
    # A design is chosen, and so tells nothing of a hidden cause: its witnesses are drawn as the data has them.
    is_set = any(isinstance(mechanism, Remedy) for mechanism in model.mechanisms.values())
    worlds = Worlds(model, () if is_set else chosen)
    world = worlds.under({name: worlds.tape.input((name, 1)) for name in chosen}) if is_set else worlds.actual
    derived = [name for name in columns if isinstance(model.mechanisms.get(name), Formula)]
    watched = [
        name
        for name in model.variables
        if name in (*model.outcomes, *derived) or (name in causes and name in model.ranges)
    ]
    support = Support(model, watched, causes - set(model.outcomes))
    regions = [
        (name, region, list(places.values())[-1][0])
        for name, places in worlds.surfaces.items()
        if name in (*causes, *model.outcomes) and name not in chosen
        if (region := getattr(model.mechanisms[name], "region", None))
    ]
    table_slot = worlds.tape.call(ops.stacked, *(world[name] for name in watched))
    program = worlds.tape.program([table_slot, *(z for *_, z in regions)])
    drawn = tuple(n for n in model.population.marginals if n in program.inputs and (is_set or n not in known))
    for name in columns:
        missing = [cause for cause in model.ancestors[name] if cause not in known and cause not in model.mechanisms]
        if missing:
            raise BadInput(
                f"designs: {name} follows from {listed(sorted(missing))}, which the table lacks. "
                f"Add those columns, or drop {name}.",
                "designs",
            )

    check_ties(model, columns, "designs")

    results = np.empty((len(index), len(model.outcomes)))
    outcome_columns = [watched.index(name) for name in model.outcomes]
    size = max(1, _CELLS_AT_ONCE // (model.population.draw_count if drawn else 1))
    for start in range(0, len(index), size):
        rows = slice(start, start + size)
        given = {name: values[rows, None, None] if drawn else values[rows, None] for name, values in columns.items()}
        draws = model.population.draws({} if is_set else given, drawn) if drawn else {}
        stated: dict[Any, Any] = {(name, 1): values for name, values in given.items()} if is_set else given
        table, *inputs = program.run({**draws, **defaults, **stated})
        table = table if drawn else table[..., None, :]
        table = np.broadcast_to(table, (len(results[rows]), *table.shape[-2:]))
        outside |= {name: warning for name, _, warning in support.check(table, index[rows])}
        for (name, region, _), z in zip(regions, inputs, strict=True):
            z = z if drawn else z[..., None, :]
            if found := combination(model, name, region, np.broadcast_to(z, (len(table), *z.shape[-2:]))):
                if found[1]:
                    raise OutsideData(
                        f"designs, row {index[rows][np.argmax(found[0].distances)]}: {found[1]}", "designs"
                    )
                outside[name] = found[0].phrase
        for name in derived:
            _check_agrees(model, name, columns[name][rows], table[..., watched.index(name)], index[rows])
        results[rows] = table[..., outcome_columns].mean(axis=1)
    return results


def _causal_in(model: Model, chosen: list[str]) -> Model:
    """The model with the mechanisms that hold when these variables are set, as a design sets them."""
    if not (model.remedies or model.overridden or model.graph.latent or model.graph.confounded):
        return model
    model, felt = remedied(model, remedies_for(model, chosen, (), model.outcomes)), set(model.outcomes)
    for name in (name for name in reversed(model.variables) if name in felt and name not in chosen):
        felt.update(model.parents(name))
        moved = [p for p in model.parents(name) if not {p, *model.ancestors[p]}.isdisjoint(chosen)]
        if moved and not isinstance(model.mechanisms[name], Formula | Remedy):
            check_causal(model, name, moved, "designs")
    return model


def _columns(model: Model, designs: pd.DataFrame, causes: frozenset[str]) -> dict[str, Floats]:
    names = [_variable_meant(model, variable_name(header)) for header in designs.columns]
    absent = {name.casefold(): name for name in model.named if name in causes and name not in names}
    columns = {}
    for position, name in enumerate(names):
        if name in columns:
            raise BadInput(f"designs: two columns are called {name!r}. Drop one.", "designs")
        if name in model.named and name not in model.outcomes:
            columns[name] = _encoded(model.variables[name], designs.iloc[:, position])
        elif name not in model.variables and (near := difflib.get_close_matches(name.casefold(), absent, 1, 0.85)):
            raise BadInput(f"designs: the study has no variable {name!r}. Did you mean {absent[near[0]]!r}?", "designs")
    if not columns:
        inputs = [name for name in absent.values() if name not in model.mechanisms]
        raise BadInput(f"designs: no column is an input. Name them after: {', '.join(inputs[:30])}.", "designs")
    return columns


def _variable_meant(model: Model, header: str) -> str:
    """Case and spaces are forgiven. A header's unit must be the variable's, as nothing is rescaled on its word."""
    if header in model.variables:
        return header
    stem, unit = stem_and_unit(header)
    found = matching(header, model.named) or matching(stem, model.named)
    if len(found) != 1 or found[0] in model.outcomes:
        return header
    own = model.variables[found[0]].unit
    if unit and factor(unit, stem_and_unit(found[0])[1] or own) != 1:
        raise BadInput(
            f"designs: the column {header!r} is in {unit}, but {found[0]} has {own or 'no unit'}. "
            f"Give the study's numbers under {found[0]!r}, or put the unit in each cell.",
            "designs",
        )
    return found[0]


def _encoded(variable: Variable, cells: pd.Series) -> Floats:
    if variable.kind != "category" and cells.dtype.kind in "fiu":
        values = cells.to_numpy(float, na_value=np.nan)
        least, most = variable.domain
        with np.errstate(invalid="ignore"):
            valid = np.isfinite(values) & (values >= least) & (values <= most)
            if valid.all() and (variable.kind != "count" or not (values % 1).any()):
                return values
    codes, distinct = pd.factorize(cells, use_na_sentinel=False)
    first_rows = cells.index[np.unique(codes, return_index=True)[1]]
    spelled = distinct.tolist() if variable.levels else in_plain_spelling(distinct.tolist())
    rows_and_cells = zip(first_rows, spelled, strict=True)
    return np.array([variable.encoded(cell, f"designs, row {row}") for row, cell in rows_and_cells])[codes]


def _check_agrees(model: Model, name: str, stated: Floats, computed: Floats, rows: pd.Index) -> None:
    wrong = np.flatnonzero(np.abs(stated - computed.mean(axis=1)) > IDENTITY_TOLERANCE * size_of(model, name, stated))
    if len(wrong):
        row, spelled = wrong[0], model.variables[name].spelled
        raise BadInput(
            f"designs, row {rows[row]}: {name} is {spelled(stated[row])}, but follows from the other columns as "
            f"{spelled(computed[row].mean())}. Drop the column, and it will be computed.",
            "designs",
        )
