"""The column that marks rows as experiments, by naming what was randomised in each."""

import re

import numpy as np

from ..arrays import Flags
from ..errors import shown, suggestion
from .grid import Cells, bad_table
from .names import matching, tidy
from .roles import Column

_NOTHING = re.compile(r"|[-–—]+|n/?a|<?(nan?|null)>?|none|no|nothing|false|0", re.IGNORECASE)


def randomised_in(marker: Column, cells: Cells, columns: list[Column]) -> dict[str, Flags]:
    """By column, the rows in which it was set at random. A cell may name several, joined by `+`, `;` or `,`."""
    names = [column.name for column in columns if column.role != "experiment"]
    stored = ["" if np.isnan(number) else f"{number:g}" for number in cells.numbers.tolist()]
    texts = np.array([text or number for text, number in zip(cells.texts or stored, stored, strict=True)], dtype=object)
    found: dict[str, Flags] = {}
    for text in dict.fromkeys(texts):
        whole, rows = tidy(text), texts == text
        if whole not in names and _NOTHING.fullmatch(whole):
            continue
        for part in [whole] if matching(whole, names) else filter(str.strip, re.split("[+;,]", whole)):
            if len(meant := matching(part, names)) != 1:
                raise bad_table(
                    f"{shown(part.strip())} in {marker.name!r}, row {cells.rows[rows.argmax()]}, is not one column's "
                    f"name. Name what was randomised in that row, or leave the cell empty. {suggestion(part, names)} "
                    f"If {marker.name!r} does not mark experiments, correct its role to other."
                )
            found[meant[0]] = found.get(meant[0], False) | rows
    return found


def counted_experiments(randomised: dict[str, Flags]) -> str:
    return ", ".join(f"{name} in {rows.sum():,} rows" for name, rows in randomised.items()) or "nothing in use"
