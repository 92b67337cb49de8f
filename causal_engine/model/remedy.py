"""A second mechanism for a node, which is causal where its plain regression is not."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from . import ops
from .learned import Learned
from .tape import Slot, Tape

_FOUND = "\0as found "


def as_found(name: str) -> str:
    """A term's name for the value that a variable has before any intervention."""
    return _FOUND + name


def plain_name(name: str) -> str:
    return name.removeprefix(_FOUND)


@dataclass(frozen=True)
class Remedy(Learned):
    """Some variables, as they were found, tell of the hidden cause. No intervention moves that part of the node.

    They are inputs of the surface itself, or of a `baseline` that is added to it.
    """

    method: str = ""  # "experiment", "stand-in" or "instrument"
    causal_in: tuple[str, ...] = ()  # the parents whose effects it gives
    needed_for: tuple[str, ...] = ()  # those for which it is preferred to the plain regression
    skipped: tuple[str, ...] = ()  # mediators that it steps over, to give a whole effect from further back
    witnesses: tuple[str, ...] = ()  # the variables that are read as found
    baseline: Learned | None = None
    residual: str = ""  # the population's name for what is left over
    assumption: str = ""
    #: Of its rows, where those are not the study's usual ones.
    ranges: dict[str, tuple[float, float]] = field(default_factory=dict)
    two_valued: tuple[str, ...] = ()

    def record_surface(self, tape: Tape, parents: Mapping[str, Slot]) -> tuple[Slot, Slot, Slot]:
        fitted, z, bumps = super().record_surface(tape, parents)
        if self.baseline:
            fitted = tape.apply(ops.ADD, fitted, self.baseline.record_surface(tape, parents)[0])
        return fitted, z, bumps
