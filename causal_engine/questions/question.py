"""A what-if question, checked and put in the model's terms."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import numpy as np

from ..errors import BadInput, shown
from ..model.scm import Model
from ..variables import Variable


class Change(NamedTuple):
    """A side of None is the design as it stands."""

    before: Any
    after: Any


#: What a plan works out: one change with its paths, the same with every edge's flow, or several changes apart.
Mode = Literal["paths", "edges", "apart"]


class Shape(NamedTuple):
    """What is left of a question without its numbers. Questions of one shape share a compiled plan."""

    given: frozenset[str]
    changes: frozenset[tuple[str, bool, bool]]  # each with whether its two sides are stated
    hold: frozenset[str]
    outcomes: tuple[str, ...]
    mode: Mode
    presets: tuple[int, ...] = ()  # the levels of the categories that choose what undecided inputs are drawn from
    scope: int | None = None  # which of a user's own batches of runs adds to the data


@dataclass(slots=True)
class Question:
    given: dict[str, Any]
    changes: dict[str, Change]
    hold: frozenset[str]
    outcomes: tuple[str, ...]
    #: Changes that come with another, and are credited to it: a massing's proportions as it is stretched.
    followers: dict[str, str] = field(default_factory=dict)
    assumptions: list[str] = field(default_factory=list)
    preset: str = ""  # the name of the ranges that undecided inputs are drawn from
    presets: tuple[int, ...] = ()  # as in `Shape`
    scope: int | None = None
    opened: frozenset[str] = frozenset()  # inputs that are to stay undecided, even if they have a default
    #: By learned variable, a factor on its intervals, in a setting that is less well known than usual, or better.
    widening: Mapping[str, float] = field(default_factory=dict)

    def shape(self, mode: Mode = "paths") -> Shape:
        changes = [(name, before is not None, after is not None) for name, (before, after) in self.changes.items()]
        given = frozenset(self.given)
        return Shape(given, frozenset(changes), self.hold, self.outcomes, mode, self.presets, self.scope)


def read_design(model: Model, given: Any, outcomes: Any) -> Question:
    """A question that changes nothing yet. A given value of None, or that word, leaves an input undecided."""
    entries = [(v, None if is_undecided(v, value) else value) for v, value in _entries(model, given, "given")]
    facts = {v.name: _encoded(model, v, value, "given") for v, value in entries if value is not None}
    opened = frozenset(variable.name for variable, value in entries if value is None)
    named = tuple(dict.fromkeys(_names(model, outcomes, "outcomes")))
    for name in named:
        if len(model.variables[name].levels) > 2:
            raise BadInput(
                f"outcomes: {name!r} is a category of over two levels, which has no mean. "
                "Name a number, or a yes/no column for the level that matters.",
                "outcomes",
            )
    return Question(facts, {}, frozenset(), named or model.outcomes, opened=opened)


def is_undecided(variable: Variable, value: Any) -> bool:
    return isinstance(value, str) and value.strip().casefold() == "undecided" and not variable.levels


def read_question(model: Model, change: Any, given: Any, hold: Any, outcomes: Any) -> Question:
    """Check a user's arguments."""
    question = read_design(model, given, outcomes)
    changes = {variable.name: _change(model, variable, value) for variable, value in _entries(model, change, "change")}
    if not changes:
        example = next(iter(model.named))
        raise BadInput(
            f"change: nothing is changed. Name a variable, such as {example!r}, and its new value.", "change"
        )
    held = frozenset(_names(model, hold, "hold"))
    for name in held:
        if name in changes:
            raise BadInput(f"hold: {name} cannot be both held and changed. Remove it from one of them.", "hold")
    question.changes, question.hold = changes, held
    return question


def _entries(model: Model, values: Any, field: str) -> list[tuple[Variable, Any]]:
    if values is None:
        return []
    if not hasattr(values, "items"):  # a row of a DataFrame will do
        raise BadInput(f"{field}: {shown(values)} is not a mapping. Give names with values: {{'name': 1.0}}.", field)
    entries = [(model.variable(name, field), value) for name, value in values.items()]
    names = [variable.name for variable, _ in entries]
    if len(set(names)) < len(names):
        raise BadInput(f"{field}: {max(names, key=names.count)} is named twice. Keep one.", field)
    return entries


def _names(model: Model, names: Any, field: str) -> list[str]:
    if names is None:
        return []
    if isinstance(names, Mapping) or not isinstance(names, Iterable):
        raise BadInput(f"{field}: {shown(names)} is not a list of names. Give one: ['name'].", field)
    return [model.variable(name, field).name for name in ([names] if isinstance(names, str) else names)]


def _encoded(model: Model, variable: Variable, value: Any, field: str) -> float:
    number = variable.encoded(value, field)
    if isinstance(value, str) and "%" in value and not (variable.unit or variable.levels):
        # A column without a unit may hold fractions, or per cent.
        return variable.encoded(value.replace("%", ""), field) if _is_large(model, variable) else number
    if variable.unit == "%" and 0 < number < 1 and "%" not in str(value) and _is_large(model, variable):
        raise BadInput(
            f"{field}: {variable.name} is in per cent, so {number:g} may be a slip. "
            f"Give '{100 * number:g}%', or '{number:g}%' if you mean that.",
            f"{field}.{variable.name}",
        )
    return number


def _is_large(model: Model, variable: Variable) -> bool:
    return model.ranges.get(variable.name, (0, 0))[1] >= 10


def _change(model: Model, variable: Variable, value: Any) -> Change:
    name = variable.name
    if isinstance(value, np.ndarray):
        value = value.tolist()
    if isinstance(value, str | bytes | Mapping | set | frozenset) or not hasattr(value, "__len__"):
        return Change(None, _encoded(model, variable, value, "change"))
    if len(value) != 2:
        raise BadInput(
            f"change: {name} cannot be {shown(value)}. Give one value, or a pair: from, to.", f"change.{name}"
        )
    return Change(*(_encoded(model, variable, side, "change") for side in value))
