"""Where the table lies among a file's rows: its header, its units, and the rows that are not runs."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from statistics import mode
from typing import Any

import numpy as np

from ..arrays import Flags
from ..errors import shown
from ..quantities import is_unit, quantity
from .grid import MAX_COLUMNS, Block, Sheet, bad_table, check_size, counted, packed
from .names import loosely, prefix, stem_and_unit, tidy, variable_name

HEAD_ROWS = 100  # the header is looked for in the first half of these
_CELLS_AT_ONCE = 50_000
_TOTAL = r"(grand |sub-? ?)?totals?|sum|summe|gesamt|.+ (sub)?total"
_SUMMARY = re.compile(
    rf"\W*(?:(?P<total>{_TOTAL})|averages?|avg|mean|median|mittelwert|min(imum)?|max(imum)?|count|st(d|\.? ?dev))\W*",
    re.IGNORECASE,
)

#: A line's number and its cells, of which at least one is filled. An empty cell is "".
Row = tuple[int, Sequence[Any]]


@dataclass(frozen=True)
class Layout:
    header: list[str] = field(default_factory=list)
    units: list[str] = field(default_factory=list)
    top: int = 0  # the header's position among the rows
    start: int = 0  # the first run's
    length: int = 0  # how many cells a run usually has
    reach: int = 0  # and where its filled cells usually end
    hits: int = 0  # expected names in the header
    numbers: int = 0  # numbers in the first runs
    headless: bool = False

    @property
    def regular(self) -> bool:
        """Whether the runs fit under the header."""
        return 1 < self.reach <= len(self.header)

    @property
    def merit(self) -> tuple[int, bool, int]:
        return self.hits, self.regular, self.numbers


def find_layout(head: list[Row], expected: Collection[str]) -> Layout:
    """The header has most of the expected names, and then a different word over most of the runs' columns."""
    rows = [cells[: MAX_COLUMNS + 1] for _, cells in head]
    if not rows:
        return Layout()
    later = rows[len(rows) // 2 :]
    length, reach = mode(map(len, later)), mode(map(_reach, later))
    wanted = {_stem(name) for name in expected}
    numeric = [[_is_number(cell) for cell in row] for row in rows]
    # A run of words whose one number is missing looks like a header, but its words recur in their columns.
    levels = {cell for row, numbers in zip(rows, numeric, strict=True) if any(numbers) for cell in enumerate(row)}

    def merit(k: int) -> tuple[int, int, bool, bool, bool]:
        texts = [cell for cell, number in zip(rows[k], numeric[k], strict=True) if cell != "" and not number]
        hits = len(wanted.intersection(map(_stem, texts))) + sum(bool(prefix(text)) for text in set(texts))
        names = len(set(rows[k][:reach]).intersection(texts))
        above_runs = k + 1 < len(rows) and (any(numeric[k + 1]) or _are_units(rows[k + 1]))
        is_comment = str(rows[k][0]).startswith("#") and not above_runs
        is_new = 2 * sum(cell in levels for cell in enumerate(rows[k]) if cell[1] != "") <= names
        return hits * (2 * names >= reach), 0 if is_comment else names, _are_names(rows[k]), is_new, above_runs

    top = max(range(min(len(rows), HEAD_ROWS // 2)), key=merit)
    header = [tidy(f"{cell:.12g}" if isinstance(cell, float) else cell) for cell in head[top][1]]
    has_units = top + 2 < len(rows) and _are_units(rows[top + 1]) and any(numeric[top + 2])
    start = top + 1 + has_units
    units = [_bare_unit(cell) for cell in rows[top + 1]] if has_units else []
    headless = not merit(top)[0] and any(numeric[top]) and numeric[start:].count(numeric[top]) > len(rows[start:]) / 2
    units = [unit if is_unit(unit) and unit != "-" else "" for unit in [*units, *[""] * len(header)][: len(header)]]
    return Layout(header, units, top, start, length, reach, merit(top)[0], sum(map(sum, numeric[start:])), headless)


def gather(rows: Iterator[Row], layout: Layout, separator: str | None) -> Sheet:
    """The runs under the header. `separator` is None for a workbook."""
    if not layout.header:
        raise bad_table("the file is empty. Give a table with a header and a row for each run.")
    width = len(layout.header)
    check_size(0, width)
    if width == 1 and re.search("[,;]", layout.header[0]):
        raise bad_table(
            "each row is a single cell. Split it with the spreadsheet's Text to Columns, and save it again."
        )
    above = list(islice(rows, layout.start))
    if layout.headless:
        raise bad_table(
            f"no header was found: line {above[layout.top][0]} holds numbers like the lines below it. "
            "Put the columns' names in the first row, and each run in a row of its own."
        )
    sieve = _Sieve(layout, separator, above[layout.top :])
    runs = sieve.runs(rows)
    blocks: list[list[Block]] = [[] for _ in range(width)]
    while chunk := list(islice(runs, _CELLS_AT_ONCE // width)):
        check_size(len(sieve.lines), width)
        for column, cells in zip(blocks, zip(*chunk, strict=True), strict=True):
            column.append(packed(cells))
    lines, is_run = np.array(sieve.lines, dtype=int), sieve.without_summaries()
    skipped = {
        "above the header": [line for line, _ in above[: layout.top]],
        "repeating the header": sieve.repeats,
        "of remarks": sieve.remarks,
        "of totals or averages": lines[~is_run].tolist(),
    }
    notes = [f"Skipped {counted(found)} {what}." for what, found in skipped.items() if found]
    notes += [f"Read row {line} as units." for line, _ in above[layout.top + 1 :]]
    if sieve.beside:
        notes.append(f"Cells to the right of the header were not read, in {counted(sieve.beside)}.")
    return Sheet(layout.header, layout.units, blocks, lines, is_run, separator, notes)


class _Sieve:
    """Passes on the rows that may be runs, at the header's width, and keeps account of the others."""

    def __init__(self, layout: Layout, separator: str | None, heading: list[Row]) -> None:
        self._layout, self._separator = layout, separator
        self._heading = [list(cells[1:]) for _, cells in heading]  # a joined file's first cell may have a BOM
        self._labels: dict[int, tuple[str, bool]] = {}
        self.lines: list[int] = []
        self.repeats: list[int] = []
        self.remarks: list[int] = []
        self.beside: list[int] = []

    def runs(self, rows: Iterable[Row]) -> Iterator[Sequence[Any]]:
        width, usual = len(self._layout.header), self._layout.reach
        for line, cells in rows:
            first = cells[0] if cells[0] != "" else next(cell for cell in cells if cell != "")
            if isinstance(first, str) and not first[0].isdigit():
                if len(cells) > 1 and cells[1:] in self._heading:
                    self.repeats.append(line)
                    continue
                is_sparse = 2 * (len(cells) - cells.count("")) <= usual or first.startswith(("# ", "//"))
                if is_sparse and not any(map(_is_number, cells)):
                    self.remarks.append(line)
                    continue
                if len(first) < 60 and (summary := _SUMMARY.fullmatch(first)):
                    self._labels[len(self.lines)] = (first.casefold(), bool(summary["total"]))
            if len(cells) > width:
                self._check_overhang(line, cells)
            self.lines.append(line)
            yield cells if len(cells) == width else [*cells[:width], *[""] * (width - len(cells))]

    def _check_overhang(self, line: int, cells: Sequence[Any]) -> None:
        layout, reach = self._layout, _reach(cells)
        if self._separator is None:
            self.beside.append(line)
        elif reach > len(layout.header) or (len(cells) > layout.length and reach > layout.reach):
            raise bad_table(
                f"line {line} has more cells than the header's {len(layout.header)}, up to {shown(cells[reach - 1])}. "
                "Quote cells that hold the separator, such as numbers with a decimal comma, and name every column."
            )

    def without_summaries(self) -> Flags:
        """A label that recurs is a category's level: insulation can be "Average", and shading "Total"."""
        is_run = np.ones(len(self.lines), dtype=bool)
        uses = Counter(label for label, _ in self._labels.values())
        end = len(self.lines)
        for position, (label, is_total) in reversed(self._labels.items()):
            is_last = position == end - 1
            if label.startswith("sub") or (uses[label] == 1 and (is_total or is_last)):
                is_run[position] = False
                end -= is_last
        return is_run


def _reach(cells: Sequence[Any]) -> int:
    return next((k for k in range(len(cells), 0, -1) if cells[k - 1] != ""), 0)


def _is_number(cell: Any) -> bool:
    if not isinstance(cell, str):
        return True
    found = quantity(cell)
    return found is not None and (not found.unit or is_unit(found.unit))


def _stem(name: str) -> str:
    return loosely(stem_and_unit(variable_name(name))[0])


def _bare_unit(cell: Any) -> str:
    text = tidy(cell)
    return text[1:-1].strip() if text[:1] + text[-1:] in ("[]", "()", "{}") else text


def _are_units(cells: Sequence[Any]) -> bool:
    """A bare letter other than m is more likely a name or a level than a unit."""
    filled = [cell for cell in cells if cell != ""]
    telling = [cell for cell in filled if isinstance(cell, str) and not re.fullmatch("[A-Za-ln-z]", cell)]
    units = sum(is_unit(_bare_unit(cell)) for cell in telling)
    return 2 * units > len(telling) and 3 * units >= len(filled) and not any(map(_is_number, filled))


def _are_names(cells: Sequence[Any]) -> bool:
    return not _are_units(cells) and not any(map(_is_number, cells))
