"""What the user says about a column, which overrides what its header and cells suggest."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ..errors import BadInput, shown, suggestion
from ..quantities import typed
from ..variables import Kind
from .names import tidy
from .reading import Role

_ROLES: dict[str, Role] = {"input": "input", "in": "input", "outcome": "outcome", "out": "outcome", "output": "outcome"}
_ROLES |= {"other": "other", "experiment": "experiment", "set aside": "set aside", "ignore": "set aside"}
_TYPES: dict[str, Kind] = {"number": "number", "count": "count", "category": "category"}
_KEYS = {key: key for key in ("role", "unit", "type", "period")}


@dataclass(frozen=True)
class Correction:
    """None leaves a property as it was read."""

    role: Role | None = None
    unit: str | None = None
    kind: Kind | None = None
    period: float | None = None  # 0 says that the column is not circular


def correction(column: str, stated: Any) -> Correction:
    """From a mapping whose values may be text, as typed at a command line."""
    if not isinstance(stated, Mapping):
        raise _bad(f"{shown(stated)} for {column!r} is not a mapping. Give one such as {{'type': 'category'}}.")
    said = {_choice(key, _KEYS, f"a property of {column!r}"): value for key, value in stated.items()}
    role, unit, kind = said.get("role"), said.get("unit"), said.get("type")
    if not isinstance(unit, str | None) or len(unit or "") > 40:
        raise _bad(f"{shown(unit)} is not a unit for {column!r}. Give a short text such as 'm', or '' for none.")
    made = Correction(
        None if role is None else _choice(role, _ROLES, f"a role for {column!r}"),
        None if unit is None else "" if tidy(unit).lower() in ("-", "none") else tidy(unit),
        None if kind is None else _choice(kind, _TYPES, f"a type for {column!r}"),
        None if said.get("period") is None else _period(column, said["period"]),
    )
    if made.period and made.kind == "category":
        raise _bad(f"{column!r} cannot be a category and have a period. Give one of the two.")
    return made


def _choice[T](word: Any, options: Mapping[str, T], what: str) -> T:
    key = tidy(word).lower().replace("_", " ").replace("-", " ")
    if key not in options:
        raise _bad(f"{shown(word)} is not {what}. {suggestion(key, map(str, options.values()))}")
    return options[key]


def _period(column: str, value: Any) -> float:
    text = tidy(value).lower()
    if text in ("", "none", "no", "false", "off"):
        return 0.0
    number, _ = typed(text) or (math.nan, "")
    if not 0 <= number < math.inf:
        raise _bad(f"{shown(value)} is not a period for {column!r}. Give a full turn, such as 360 or 24, or 'none'.")
    return number


def _bad(fault: str) -> BadInput:
    return BadInput(f"corrections: {fault}", "corrections")
