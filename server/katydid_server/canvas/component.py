"""A component, and what it knows of the solution that it runs in."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from katydid_gh.declarations import Declaration, Port

from ..jobs import Job
from ..library import Library
from .icons import Stroke, icon_png

Outputs = dict[str, Any]


class Unwired(Exception):
    """An input that is needed is missing. That turns a component orange, not red."""


@dataclass
class Canvas:
    """One solution of one component, over all its branches and items."""

    library: Library
    metres_per_unit: float = 1.0
    folder: str | None = None  # of the definition
    memory: str | None = None
    trusted: bool = True  # the request had the token, so it may name files and studies
    native: bool = True  # not Hops, which keeps no memory and cannot send a massing again
    job: Job = field(default_factory=Job)
    branch: int = 0  # the number of the branch or item being solved, from 0
    new_memory: str | None = None
    again: bool = False  # work goes on behind this solution, so the component should ask again soon
    captions: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Component:
    declaration: Declaration
    strokes: Sequence[Stroke]
    run: Callable[..., Outputs]
    slow: bool = False  # it may wait for a worker process

    def icon(self) -> bytes:
        return icon_png(self.strokes)


def component(
    title: str,
    panel: str,
    inputs: Sequence[Port],
    outputs: Sequence[Port],
    icon: Sequence[Stroke],
    remembers: bool = False,
    slow: bool = False,
) -> Callable[[Callable[..., Outputs]], Component]:
    """Declare a function of a `Canvas` and each input by name. Its module is the name, its docstring the summary.

    An unwired item is None and an unwired list is empty. Outputs that it leaves out stay empty.
    """

    def declare(run: Callable[..., Outputs]) -> Component:
        name, summary = run.__module__.rpartition(".")[2], " ".join((run.__doc__ or "").split())
        declaration = Declaration(name, title, panel, summary, tuple(inputs), tuple(outputs), remembers)
        return Component(declaration, icon, run, slow)

    return declare
