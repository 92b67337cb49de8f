"""A variable is declared once. Checks, messages, JSON, help texts and reference docs derive from that."""

import math
import unicodedata
from dataclasses import dataclass
from numbers import Real
from typing import Literal

import numpy as np

from .errors import BadInput, shown, suggestion
from .quantities import SWITCHES, factor, scaled, typed

Kind = Literal["number", "count", "category", "profile"]
LARGEST = 1e30
_ANSWERS = SWITCHES | {"yes": 1.0, "no": 0.0}


@dataclass(frozen=True)
class Variable:
    """A node's meaning. A `profile` is a vector, such as a value for each period of the year."""

    name: str
    label: str = ""
    unit: str = ""
    kind: Kind = "number"
    least: float | None = None  # the domain: what is physically possible, not what the data holds
    most: float | None = None
    levels: tuple[str, ...] = ()  # a category's values; the model holds their positions
    default: float | None = None  # None leaves an input undecided until it is given
    phase: str = ""
    detail: bool = False  # working of the physics: paths pass through it, and questions cannot name it
    total: bool = False  # the sum of its parents, which are rescaled when it is held or set
    geometric: bool = False  # its steps and its distance from the data are ratios, not differences
    follows_only: str = ""  # for a quantity that no real change could set alone: what to set instead
    description: str = ""
    period: float | None = None  # a circular variable's full turn, such as 360 for an orientation in degrees
    unit_unconfirmed: bool = False  # only a header names it. Headers lie, so nothing is converted into it

    def __post_init__(self) -> None:
        object.__setattr__(self, "label", self.label or self.name)
        object.__setattr__(self, "levels", tuple(self.levels))

    @property
    def domain(self) -> tuple[float, float]:
        return (-math.inf if self.least is None else self.least, math.inf if self.most is None else self.most)

    @property
    def is_yes_no(self) -> bool:
        """Whether the model holds it as 0 or 1."""
        return len(self.levels) == 2 or (self.kind == "count" and self.domain == (0, 1))

    def allowed(self) -> str:
        """The domain in words."""
        if self.kind == "category":
            return f"one of {', '.join(map(repr, self.levels))}"
        number = "a whole number" if self.kind == "count" else "a number"
        if self.least is None:
            return number if self.most is None else f"{number} of at most {self.spelled(self.most)}"
        if self.most is None:
            return f"{number} of at least {self.spelled(self.least)}"
        return f"{number} from {self.least:g} to {self.spelled(self.most)}"

    def encoded(self, value: object, field: str) -> float:
        """A user's value as the model holds it. `field` is the argument it came in."""
        if self.kind == "category":
            return float(self._level(value, field))
        is_switch = isinstance(value, bool | np.bool_)
        try:
            if type(value) is not float and not (self.is_yes_no if is_switch else isinstance(value, Real | str)):
                raise TypeError
            number = float(value)  # type: ignore[arg-type]
        except TypeError, ValueError, OverflowError:
            number = self._number(value, field) if isinstance(value, str) else math.nan
        least, most = self.domain
        if not (least <= number <= most and abs(number) < LARGEST) or (self.kind == "count" and number % 1):
            raise self._refusal(value, field, f"Give {self.allowed()}.")
        return number

    def decoded(self, number: float) -> float | str:
        """The model's value as a user would give it."""
        return self.levels[round(number)] if self.kind == "category" else number

    def spelled(self, number: float) -> str:
        """A value with its unit, for a sentence."""
        return self.levels[round(number)] if self.kind == "category" else f"{rounded(number)} {self.unit}".rstrip()

    def _level(self, value: object, field: str) -> int:
        """By its label in any case, or else by what the label means: 50 and "0.5 m" are both "50cm"."""
        text = f"{value:.12g}" if isinstance(value, float) else " ".join(str(value).split())
        found = [k for k, level in enumerate(self.levels) if folded(level) == folded(text)]
        found = found or [k for k, level in enumerate(self.levels) if _mean_the_same(text, level)]
        if len(found) != 1:
            raise self._refusal(value, field, suggestion(text, self.levels))
        return found[0]

    def _number(self, text: str, field: str) -> float:
        """Text such as "30%", "0,5" or "50 cm", in this variable's unit."""
        if self.is_yes_no and folded(text.strip()) in _ANSWERS:
            return _ANSWERS[folded(text.strip())]
        number, unit = typed(text) or (math.nan, "")
        own = "%" if unit == "%" and self.unit.endswith("%") else self.unit or ("°" if self.period == 360 else "")
        by = factor(unit, own) if unit else 1.0
        if by is None:
            wanted = f"in {self.unit}" if self.unit else "without a unit, as the study has it"
            raise self._refusal(text, field, f"Give a number {wanted}.")
        if by != 1 and self.unit_unconfirmed:
            raise self._refusal(
                text,
                field,
                f"Only its header says that it is in {self.unit}, so nothing is converted. "
                "Give a number as the table has it, or correct the column's unit.",
            )
        return scaled(number, by)

    def _refusal(self, value: object, field: str, remedy: str) -> BadInput:
        return BadInput(f"{field}: {self.name} cannot be {shown(value)}. {remedy}", f"{field}.{self.name}")


def _mean_the_same(text: str, level: str) -> bool:
    if folded(text) in _ANSWERS:
        return _ANSWERS[folded(text)] == _ANSWERS.get(folded(level))
    if folded(level) in _ANSWERS:
        return text == f"{_ANSWERS[folded(level)]:g}"
    given, label = typed(text), typed(level)
    if not given or not label:
        return False
    by = factor(given[1], label[1]) if given[1] else 1.0
    return by is not None and scaled(given[0], by) == label[0]


def folded(text: str) -> str:
    """What is left of a name or a level without its case, its Unicode spelling and stray marks at its end."""
    return unicodedata.normalize("NFKC", text).casefold().rstrip(" .,;\0")


def rounded(number: float, sign: str = "") -> str:
    """Four significant digits, without an exponent for everyday sizes. `sign` is "+" to show it always."""
    return f"{number:{sign},.0f}" if 1000 <= abs(number) < 1e12 else f"{number + 0.0:{sign}.4g}"
