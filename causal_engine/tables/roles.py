"""Each column's name and role, from its header and from what the user asked for."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ..errors import BadInput, shown
from .corrections import Correction, correction
from .grid import Sheet
from .names import column_named, matching, prefix, stem_and_unit, variable_name
from .reading import Role
from .values import Content

_MARKED: dict[str, Role] = {"in": "input", "out": "outcome", "": "other"}
_MARKER = re.compile(r"(what was )?randomi[sz](ed|ation)([ _](variable|column|input|parameter|factor)\(?s?\)?)?[?:]?")


@dataclass(eq=False)
class Column:
    """A column on its way to being a variable, or to being set aside."""

    position: int
    header: str
    name: str
    header_unit: str
    role: Role
    said: Correction = field(default_factory=Correction)
    in_graph: bool = False
    content: Content = field(default_factory=lambda: Content("empty", np.empty(0)))
    reason: str = ""
    constant: float | str | None = None

    @property
    def used(self) -> bool:
        return self.role not in ("set aside", "experiment")

    @property
    def demanded(self) -> bool:
        """Whether the user asked for it, so that it must not be set aside on a guess."""
        return self.in_graph or self.said.role is not None or self.said.kind is not None

    def set_aside(self, reason: str) -> None:
        self.role, self.reason = "set aside", reason


@dataclass(frozen=True)
class Request:
    """`read_table`'s arguments, checked."""

    outcomes: list[str]
    inputs: list[str]
    ignore: list[str]
    corrections: dict[str, Correction]
    only: list[str] | None
    optional: list[str]

    @property
    def names(self) -> list[str]:
        return [*self.outcomes, *self.inputs, *self.ignore, *self.corrections, *(self.only or ())]


def request(outcomes: Any, inputs: Any, ignore: Any, corrections: Any, only: Any, optional: Any) -> Request:
    if not isinstance(corrections, Mapping | None):
        raise BadInput(
            f"corrections: {shown(corrections)} is not a mapping. Give {{'column': {{'type': 'category'}}}}.",
            "corrections",
        )
    return Request(
        _names(outcomes, "outcomes"),
        _names(inputs, "inputs"),
        _names(ignore, "ignore"),
        {str(name): correction(str(name), stated) for name, stated in (corrections or {}).items()},
        None if only is None else _names(only, "graph"),
        _names(optional, "graph"),
    )


def _names(names: Any, argument: str) -> list[str]:
    if not isinstance(names, Iterable | None):
        raise BadInput(f"{argument}: {shown(names)} is not a list of column names. Give one.", argument)
    return [] if names is None else [names] if isinstance(names, str) else [str(name) for name in names]


def cast(sheet: Sheet, asked: Request) -> list[Column]:
    """The sheet's columns in their roles."""
    columns = []
    for position, (header, unit) in enumerate(zip(sheet.headers, sheet.units, strict=True)):
        name = variable_name(header)
        role = _MARKED[prefix(header)]
        role = "other" if role == "outcome" and asked.outcomes else role
        role = "experiment" if _MARKER.fullmatch(name.casefold()) and not prefix(header) else role
        columns.append(Column(position, header, name or f"Column {position + 1}", unit or stem_and_unit(name)[1], role))
    for name, said in asked.corrections.items():
        for column in _meant(name, columns, "corrections"):
            column.said = replace(column.said, **{key: value for key, value in vars(said).items() if value is not None})
    named: list[tuple[list[str], Role, str]] = [
        (asked.inputs, "input", "inputs"),
        (asked.outcomes, "outcome", "outcomes"),
        (asked.ignore, "set aside", "ignore"),
    ]
    for names, role, argument in named:
        for column in (column for name in names for column in _meant(name, columns, argument)):
            if column.said.role not in (None, role):
                raise BadInput(
                    f"{argument}: {column.name!r} cannot be both {column.said.role!r} and {role!r}. Name it once.",
                    argument,
                )
            column.said = replace(column.said, role=role)
    for column in columns:
        column.role = column.said.role or column.role
        column.reason = "ignored on request" if column.role == "set aside" else ""
    if asked.only is not None:
        _keep_only(asked.only, asked.optional, columns)
    return columns


def _meant(name: str, columns: list[Column], argument: str) -> list[Column]:
    """Columns that share a name are all meant, unless a prefix tells them apart."""
    found = column_named(name, (column.name for column in columns), argument)
    sharing = [column for column in columns if column.name == found]
    return [column for column in sharing if prefix(name) and prefix(column.header) == prefix(name)] or sharing


def _keep_only(nodes: list[str], optional: list[str], columns: list[Column]) -> None:
    """A graph's columns take the graph's spelling of their names."""
    names = [column.name for column in columns]
    taken: dict[str, str] = {}
    for node in dict.fromkeys(nodes):
        found = matching(node, names)
        if node in optional and node not in names and (len(found) != 1 or found[0] in nodes):
            continue
        try:
            name = column_named(node, names, "graph")
        except BadInput as error:
            advice = " If it is derived, give its formula with formulas=; if unmeasured, mark it [latent]."
            raise BadInput(f"{error}{'' if found else advice}", "graph") from None
        if taken.setdefault(name, node) != node:
            raise BadInput(f"graph: {taken[name]!r} and {node!r} are both the column {name!r}. Remove one.", "graph")
        if any(column.role == "experiment" for column in columns if column.name == name):
            raise BadInput(f"graph: {node!r} marks experiments. Remove it, or correct its role to other.", "graph")
        if node not in optional and not any(column.used for column in columns if column.name == name):
            raise BadInput(f"ignore: {node!r} is in the graph. Remove it there, or mark it as latent.", "ignore")
    for column in (column for column in columns if column.used):
        if column.name in taken:
            column.name, column.in_graph = taken[column.name], True
        elif column.said.role == "outcome":
            raise BadInput(f"outcomes: {column.name!r} is not in the graph. Add it, with its causes.", "outcomes")
        else:
            column.set_aside("not in the graph")
