"""Opening a file or a DataFrame as a sheet, within the limits on size."""

import csv
import io
import os
import re
import warnings
import zipfile
import zlib
from collections.abc import Collection, Iterator
from contextlib import closing
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..errors import BadInput, listed, shown
from ..files import read_bytes
from .grid import Sheet, as_cell, bad_table, check_size, most_rows, packed
from .layout import HEAD_ROWS, Layout, Row, find_layout, gather

MAX_UNPACKED_BYTES = 300_000_000
_SEPARATORS = "\t;|,"  # of equals the first wins: a comma is the likeliest to be part of a cell
_OTHER_FORMATS = {".xls", ".xlsb", ".ods", ".numbers", ".json", ".parquet", ".zip", ".gz", ".pdf", ".html", ".sql"}


def open_sheet(table: pd.DataFrame | bytes | str | os.PathLike[str], expected: Collection[str]) -> Sheet:
    """`expected` names help to tell the header from a title, and the runs from a workbook's other sheets."""
    if isinstance(table, pd.DataFrame):
        return _from_frame(table)
    if not isinstance(table, bytes | str | os.PathLike):
        raise bad_table(f"{shown(table)} is not a table. Give the path of a CSV, TSV or xlsx file, or a DataFrame.")
    suffix = "" if isinstance(table, bytes) else Path(table).suffix.lower()
    if suffix in _OTHER_FORMATS:
        raise bad_table(f"{suffix} files are not read. Save the table as .xlsx or as 'CSV UTF-8'.")
    content = table if isinstance(table, bytes) else read_bytes(table, "table")
    if suffix in (".xlsx", ".xlsm") or content.startswith(b"PK\3\4"):  # an upload has no name
        return _from_workbook(content, expected)
    try:
        return _from_text(content, expected)
    except UnicodeDecodeError:
        line = content.decode(errors="replace").partition("\ufffd")[0].count("\n") + 1
        raise bad_table(f"line {line} is not UTF-8 text. Save it as 'CSV UTF-8', or as .xlsx.") from None


def _from_frame(frame: pd.DataFrame) -> Sheet:
    check_size(*frame.shape)
    labels = frame.index
    columns = [(name, labels.get_level_values(k)) for k, name in enumerate(labels.names) if name is not None]
    columns = [(name, column) for name, column in columns if name not in frame.columns] + list(frame.items())
    headers = [" ".join(map(str, name)) if isinstance(name, tuple) else str(name) for name, _ in columns]
    blocks = [
        [(column.to_numpy(float, na_value=np.nan), "")]
        if column.dtype.kind in "fiu"
        else [packed([as_cell(cell) for cell in column.to_numpy(object, na_value=None)])]
        for _, column in columns
    ]
    return Sheet(headers, [""] * len(headers), blocks, labels.to_numpy(), np.ones(len(frame), dtype=bool))


def _from_text(content: bytes, expected: Collection[str]) -> Sheet:
    def layout(separator: str) -> Layout:
        return find_layout(list(islice(_lines(content, separator), HEAD_ROWS)), expected)

    layouts = {separator: layout(separator) for separator in _SEPARATORS}
    if all(len(found.header) < 2 for found in layouts.values()) and (spaced := layout(" ")).regular and spaced.numbers:
        layouts[" "] = spaced
    separator = max(layouts, key=lambda option: layouts[option].merit)
    found = layouts[separator]
    # Counting lines refuses a long file without parsing it.
    filled = re.finditer(rb'[^\s,;|"][^\r\n]*', content)
    limit = most_rows(len(found.header)) + found.start
    if max(content.count(b"\n"), content.count(b"\r")) > limit:
        check_size(sum(1 for _ in islice(filled, limit + 1)) - found.start, len(found.header))
    return gather(_lines(content, separator, len(found.header)), found, separator)


def _lines(content: bytes, separator: str, width: int = 0) -> Iterator[Row]:
    """Given the table's `width`, a cell that swallows whole lines is refused."""
    text = io.TextIOWrapper(io.BytesIO(content.rstrip(b"\x1a")), encoding="utf-8-sig", newline="")
    reader = csv.reader(text, delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            if width and reader.line_num > line and any("\n" in c and c.count(separator) >= width - 1 for c in cells):
                raise csv.Error
            if any(cells):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error:
        if width:
            raise bad_table(
                f"line {line} opens a quote that is never closed, or has an overlong cell. Mend it."
            ) from None


def _from_workbook(content: bytes, expected: Collection[str]) -> Sheet:
    import openpyxl

    try:
        unpacked = sum(entry.file_size for entry in zipfile.ZipFile(io.BytesIO(content)).infolist())
        if unpacked > MAX_UNPACKED_BYTES:
            raise bad_table(
                f"the workbook unpacks to {unpacked:,} bytes, over the limit of {MAX_UNPACKED_BYTES:,}. "
                "Save the sheet of runs as 'CSV UTF-8'."
            )
        with (
            warnings.catch_warnings(action="ignore", category=UserWarning),  # about styles and validation rules
            closing(openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)) as book,
        ):
            return _best_worksheet([sheet for sheet in book.worksheets if sheet.sheet_state == "visible"], expected)
    except BadInput:
        raise
    except zipfile.BadZipFile, zlib.error, LookupError, SyntaxError, OSError, ValueError, TypeError:
        raise bad_table("the workbook is damaged, has a password, or is not an .xlsx. Save it again.") from None


def _best_worksheet(worksheets: list[Any], expected: Collection[str]) -> Sheet:
    layouts = {sheet: find_layout(list(islice(_rows(sheet), HEAD_ROWS)), expected) for sheet in worksheets}
    filled = [sheet for sheet in worksheets if layouts[sheet].header]
    if not filled:
        raise bad_table("the workbook is empty. Give a table with a header and a row for each run.")
    best = max(filled, key=lambda sheet: (layouts[sheet].hits, layouts[sheet].numbers))
    sheet = gather(_rows(best), layouts[best], None)
    if others := [repr(other.title) for other in filled if other is not best]:
        sheet.notes.insert(0, f"Read the sheet {best.title!r}, and not {listed(others, 'or')}.")
    return sheet


def _rows(worksheet: Any) -> Iterator[Row]:
    worksheet.reset_dimensions()  # some writers state them wrongly
    for line, row in enumerate(worksheet.iter_rows(), start=1):
        cells = [_as_shown(cell) for cell in row]
        while cells and cells[-1] == "":
            cells.pop()
        if cells:
            yield line, cells


def _as_shown(cell: Any) -> float | str:
    """A cell that shows 30% holds 0.3. It is read as shown, as it would be from the same sheet's CSV."""
    value = as_cell(cell.value)
    if isinstance(value, float) and cell.has_style and _is_percentage(cell.number_format):
        return f"{value * 100:.13e}%"
    return value


@lru_cache(256)
def _is_percentage(number_format: str) -> bool:
    return "%" in re.sub(r'"[^"]*"|\\.', "", number_format)
