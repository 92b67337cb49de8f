"""Answers, variables and graphs in a terminal. All goes through `Text`, so that no name is read as markup."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from causal_engine.description import Description, GraphDescription
from causal_engine.model.formula import Formula
from causal_engine.tables.reading import Reading
from causal_engine.variables import rounded

_BAR = 20


def show_answer(answer: dict[str, Any]) -> None:
    """Print an answer's JSON."""
    console = Console(highlight=False)
    for sentence in answer["explanation"]:
        console.print(Text(sentence))
    for outcome in answer["outcomes"].values():
        console.print()
        console.print(Text.assemble((outcome["label"], "bold"), f"  {_sides(outcome)}"))
        if outcome["per_area"]:
            console.print(Text(f"  {_sides(outcome['per_area'])}", "dim"))
        low, high = (rounded(end, "+") for end in outcome["spread"])
        if low != high:
            console.print(Text(f"  {low} to {high}, depending on what is undecided", "dim"))
        paths = Table.grid(padding=(0, 2))
        for justify in ("left", "right", "left"):
            paths.add_column(justify=justify)
        largest = max((abs(path["effect"]) for path in outcome["paths"]), default=0)
        for path in outcome["paths"]:
            sign, colour = ("+", "dark_orange") if path["effect"] > 0 else ("-", "dodger_blue1")
            bar = Text(sign * round(_BAR * abs(path["effect"]) / largest), colour)
            paths.add_row(Text(path["label"]), rounded(path["effect"], "+"), bar)
        console.print(Padding(paths, (0, 2), expand=False))
    console.print()
    for sentence in answer["warnings"]:
        console.print(Text(sentence, "yellow"))
    for sentence in answer["assumptions"]:
        console.print(Text(sentence, "dim"))


def _sides(outcome: dict[str, Any]) -> str:
    return f"{rounded(outcome['before'])} to {rounded(outcome['after'])} {outcome['unit']}".rstrip()


def show_variables(description: Description) -> None:
    table = Table("Name", "Meaning", "Unit", "Role", "Data", box=None)
    table.columns[0].no_wrap = True
    for entry in description.in_order():
        span = ", ".join(entry.levels) or " to ".join(map(rounded, entry.data_range or ()))
        default = "" if entry.default is None else f"default {entry.spelled(entry.default).removesuffix(entry.unit)}"
        cells = (
            entry.name,
            entry.label,
            entry.unit,
            description.role_of(entry),
            "; ".join(filter(None, (span, default))),
        )
        table.add_row(*map(Text, cells))
    console = Console(highlight=False)
    console.print(table, *map(Text, description.notes), sep="\n")


def show_readings(readings: list[Reading], notes: list[str]) -> None:
    table = Table("Column", "Role", "Type", "Values", "Note", box=None)
    for entry in readings:
        cells = (entry.name, entry.role, entry.kind, entry.summary, entry.reason)
        table.add_row(*map(Text, cells), style="dim" if entry.role == "set aside" else None)
    Console(highlight=False).print(table, *map(Text, notes), sep="\n")


def show_graph(graph: GraphDescription, notes: list[str]) -> None:
    """Each variable with its formula, or else its causes."""
    table = Table("Variable", "Follows from", "Origin", "Stability", box=None)
    for name in graph.nodes:
        label = name + " (latent)" * (name in graph.latent)
        edges = [edge for edge in graph.edges if edge.effect == name]
        if name in graph.formulas:
            table.add_row(Text(label), Text(f"= {graph.formulas[name].replace('`', '')}"), "formula")
            used = Formula(graph.formulas[name]).parents
            label, edges = "", [edge for edge in edges if edge.cause not in used]
        for k, edge in enumerate(edges):
            stability = "" if edge.stability is None else f"{edge.stability:.0%}"
            cause = edge.cause + ("" if edge.directed else " (or the reverse)")
            cause += " (not in the formula, so without effect)" * (name in graph.formulas)
            table.add_row(Text(label * (k == 0)), Text(cause), edge.origin, stability)
    for first, second in graph.confounded:
        table.add_row(Text(second), Text(f"a hidden cause, as does {first}"))
    Console(highlight=False).print(table, *map(Text, notes), sep="\n")


@contextmanager
def progress_bar() -> Iterator[Callable[[float, str], None]]:
    """In a terminal only, and gone when the work is done."""
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    console = Console(stderr=True)
    parts = BarColumn(), TimeElapsedColumn(), TextColumn("{task.description}", markup=False)
    with Progress(*parts, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("", total=1)
        yield lambda share, doing: bar.update(task, completed=share, description=doing)
