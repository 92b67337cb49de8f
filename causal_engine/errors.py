"""Errors that users are meant to read: each says what happened, then what to do."""

import difflib
import reprlib
from collections.abc import Iterable

_SHORT = reprlib.Repr()
_SHORT.maxstring = _SHORT.maxother = 80


class KatydidError(Exception):
    """Base of every refusal. `field` names the argument at fault, where there is one."""

    code = "failed"

    def __init__(self, message: str, field: str | None = None) -> None:
        super().__init__(message)
        self.field = field

    def __reduce__(self) -> tuple[object, ...]:
        # A refusal crosses from a worker as it is, whatever arguments its class takes.
        return _restored, (type(self), self.args), vars(self)


def _restored(kind: type[KatydidError], arguments: tuple[object, ...]) -> KatydidError:
    return kind.__new__(kind, *arguments)


class BadInput(KatydidError, ValueError):
    """A name, value or file that cannot be used."""

    code = "bad_input"


class NotIdentifiable(KatydidError):
    """The graph cannot identify the effect, or the data cannot separate it."""

    code = "not_identifiable"


class Inseparable(NotIdentifiable):
    """Causes that the question parts never vary apart in the data."""


class OutsideData(KatydidError, ValueError):
    """The question lies so far from the data that no interval would be honest."""

    code = "outside_data"


def shown(value: object) -> str:
    """A user's value as it is quoted in a message: never long, whatever was sent."""
    return f"{value:.6g}" if isinstance(value, float) else _SHORT.repr(value)


def listed(words: Iterable[str], last: str = "and") -> str:
    """Words joined as in a sentence."""
    *others, final = words
    return f"{', '.join(others)} {last} {final}" if others else final


def suggestion(name: object, known: Iterable[str]) -> str:
    """The next step after a name that is not known: the nearest one, or else the choices."""
    by_case = {option.casefold(): option for option in known}
    nearest = difflib.get_close_matches(str(name)[:200].casefold(), by_case, n=1, cutoff=0.5)
    if nearest:
        return f"Did you mean {by_case[nearest[0]]!r}?"
    options = [repr(option) for option in by_case.values()]
    if not options:
        return "There are none to choose from."
    return f"Choose from {', '.join(options[:30])}{', …' if len(options) > 30 else '.'}"
