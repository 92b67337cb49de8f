"""EnergyPlus at work, and its answer beside the estimate, in a terminal."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.table import Table
from rich.text import Text

from causal_engine.building.verification import Verified
from causal_engine.variables import rounded

from .display import progress_bar


@contextmanager
def batch_progress() -> Iterator[Callable[[float, str], None]]:
    """A bar in a terminal. A log gets a line for each run and stage, as a batch may take hours."""
    said = set()

    def log(share: float, doing: str) -> None:
        if (stage := doing.partition(", about")[0]) not in said:
            said.add(stage)
            print(doing, file=sys.stderr, flush=True)

    with progress_bar() as bar:
        yield bar if Console(stderr=True).is_terminal else log


def show_verified(answer: Verified) -> None:
    table = Table("", "", "Before", "After", "Effect", "90% interval", box=None)
    for column in table.columns[2:5]:
        column.justify = "right"
    for outcome in answer.outcomes.values():
        title = f"{outcome.label}, {outcome.unit}".removesuffix(", ")
        for label, source, effect in ((title, "EnergyPlus", outcome), ("", "estimate", outcome.estimate)):
            if effect:
                interval = "" if effect is outcome else f"{rounded(effect.low, '+')} to {rounded(effect.high, '+')}"
                numbers = rounded(effect.before), rounded(effect.after), rounded(effect.effect, "+")
                table.add_row(Text(label, "bold"), source, *numbers, interval)
    warnings = (Text(sentence, "yellow") for sentence in answer.warnings)
    assumptions = (Text(sentence, "dim") for sentence in answer.assumptions)
    Console(highlight=False).print(*map(Text, answer.explanation), "", table, "", *warnings, *assumptions, sep="\n")
