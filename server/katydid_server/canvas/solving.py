"""Grasshopper's data matching: one run for each branch and item, with shorter lists repeating their last."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from causal_engine import BadInput, KatydidError, __version__
from causal_engine.errors import shown, suggestion
from katydid_gh.client import ClientError
from katydid_gh.declarations import PROTOCOL, Port

from ..errors import NotUploaded
from .component import Canvas, Component, Unwired
from .wires import read_item, written_item

MAX_RUNS = 10_000
_MOST_MESSAGES = 12

Branch = tuple[Sequence[int], list[Any]]
Tree = list[Branch]


@dataclass
class Solution:
    """Each output is a list of [path, items]. Where a run failed, its outputs are null."""

    outputs: dict[str, Tree]
    caption: str
    remarks: list[str]
    warnings: list[str]
    errors: list[str]
    memory: str | None
    again: bool = False  # these outputs hold for now: ask again soon
    protocol: int = PROTOCOL
    version: str = __version__


def solved(component: Component, canvas: Canvas, inputs: Mapping[str, Tree]) -> Solution:
    declaration, ports = component.declaration, {port.name: port for port in component.declaration.inputs}
    for name in inputs.keys() - ports.keys():
        advice = f"{suggestion(name, ports)} Or replace the component with a new one."
        raise BadInput(f"inputs: {declaration.title} has no input {shown(name)}. {advice}", "inputs")
    runs = list(_matched(ports, {name: tree for name, tree in inputs.items() if tree}))
    outputs: dict[str, dict[tuple[int, ...], list[Any]]] = {port.name: {} for port in declaration.outputs}
    errors = []
    for canvas.branch, (path, index, items) in enumerate(runs):
        results: dict[str, Any] = {}
        failed, where = True, f"{{{';'.join(map(str, path))}}}({index or 0}): " * (len(runs) > 1)
        try:
            results = component.run(canvas, **{name: _read(canvas, ports[name], items.get(name)) for name in ports})
            failed = False
        except Unwired as error:
            canvas.warnings.append(f"{where}{error}")
        except NotUploaded:
            raise
        except (KatydidError, ClientError) as error:
            if error.field == "job":  # it gave way to other work, and the client will ask again
                raise
            errors.append(f"{where}{error}")
            results = {"gap": error.place} if hasattr(error, "place") else {}  # where a massing is open
        for port in declaration.outputs:
            own = path if port.access == "item" or index is None else (*path, index)
            branch = outputs[port.name].setdefault(own, [])
            if port.name in results:
                values = results[port.name] if port.access == "list" else [results[port.name]]
                branch += [written_item(canvas, port.kind, value) for value in values]
            elif failed:
                branch.append(None)
    captions = list(dict.fromkeys(canvas.captions))
    return Solution(
        {name: list(branches.items()) for name, branches in outputs.items()},
        f"{len(canvas.captions)} results" if len(captions) > 1 else "".join(captions),
        _few(canvas.remarks),
        _few(canvas.warnings),
        _few(errors),
        canvas.new_memory,
        canvas.again,
    )


def _matched(
    ports: Mapping[str, Port], trees: Mapping[str, Tree]
) -> Iterator[tuple[tuple[int, ...], int | None, dict[str, list[Any]]]]:
    """Each run's path, its number within the branch (None if it is alone there), and its items by input."""
    master: Tree = max(trees.values(), key=lambda tree: (len(tree), len(tree[-1][0])), default=[((0,), [])])
    total = 0
    for number, (path, _) in enumerate(master):
        branch = {name: tree[min(number, len(tree) - 1)][1] for name, tree in trees.items()}
        single = [name for name in branch if ports[name].access == "item"]
        count = max([1, *(len(branch[name]) for name in single)])
        if (total := total + count) > MAX_RUNS:
            raise BadInput(
                f"inputs: they make over {MAX_RUNS:,} runs. Check for a stray graft, or script it.", "inputs"
            )
        for index in range(count):
            items = {name: branch[name][min(index, len(branch[name]) - 1) :][:1] for name in single}
            yield tuple(path), index if count > 1 else None, branch | items


def _read(canvas: Canvas, port: Port, items: list[Any] | None) -> Any:
    if items is not None and (not items or any(item is None for item in items)):
        # Taking this for "undecided" would answer another question than the one that is wired.
        raise Unwired(f"{port.name}: its wire brings nothing. Check the component that feeds it.")
    values = [read_item(canvas, port, item) for item in items or () if not _is_blank(item)]
    return values if port.access == "list" else next(iter(values), None)


def _is_blank(item: Any) -> bool:
    return isinstance(item, str) and not item.strip()


def _few(messages: list[str]) -> list[str]:
    distinct = list(dict.fromkeys(messages))
    rest = len(distinct) - _MOST_MESSAGES
    return distinct[:_MOST_MESSAGES] + [f"And {rest} more."] * (rest > 0)
