"""A study as one SQLite file. It holds text and numbers only, so opening one runs no code."""

import dataclasses
import hashlib
import json
import os
import sqlite3
from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from .discovery.knowledge import Knowledge
from .discovery.notes import EdgeNote
from .errors import BadInput, shown
from .files import read_bytes, write_atomically
from .graph.dag import Graph
from .learning.record import Blueprint, Record, Revision, Source
from .model.formula import Formula, VectorFormula
from .model.scm import STORED, Model
from .tables.reading import Reading

FORMAT_VERSION = 1
_APPLICATION_ID = int.from_bytes(b"Katy")
_SCHEMA = """
CREATE TABLE documents (name TEXT PRIMARY KEY, json TEXT NOT NULL);
CREATE TABLE arrays (id INTEGER PRIMARY KEY, type TEXT NOT NULL, shape TEXT NOT NULL, data BLOB NOT NULL);
"""
# The only classes that a file can name.
_CLASSES = {
    kind.__name__: kind for kind in (*STORED, Model, Record, Revision, Blueprint, Source, Reading, EdgeNote, Knowledge)
}
_ARRAY_TYPES = {"f": "<f8", "i": "<i8"}


@dataclass(frozen=True)
class Contents:
    model: Model
    runs: dict[str, Any]  # columns of one length
    record: Record | None = None  # what the model was made from, and its history
    site: dict[str, Any] | None = None  # for the starter: its climate, and what else massings need


def fingerprint(contents: Contents) -> str:
    """A short version that changes whenever any answer could."""
    arrays: list[np.ndarray] = []
    text = json.dumps(_plain([contents.model, contents.site], arrays))
    return _digest([text], arrays)[:12]


def write(contents: Contents, path: str | os.PathLike[str]) -> None:
    """Replace the file in one step, so that a crash leaves the old study whole."""
    check_replaceable(path)
    write_atomically(path, serialized(contents), "path")


def check_replaceable(path: str | os.PathLike[str]) -> None:
    if not isinstance(path, str | os.PathLike):
        raise BadInput(f"path: {shown(path)} is not a path. Give the name of a .katydid file.", "path")
    if Path(path).is_file() and Path(path).stat().st_size and not _is_study(read_bytes(path, "path")):
        raise BadInput(f"path: {path} exists and is not a study, so it was left alone. Choose another name.", "path")


def serialized(contents: Contents) -> bytes:
    arrays: list[np.ndarray] = []
    documents = {name: json.dumps(_plain(part, arrays)) for name, part in vars(contents).items()}
    documents["checksum"] = json.dumps(_digest(documents.values(), arrays))
    with closing(sqlite3.connect(":memory:")) as database:
        database.executescript(
            f"PRAGMA application_id={_APPLICATION_ID}; PRAGMA user_version={FORMAT_VERSION}; {_SCHEMA}"
        )
        database.executemany("INSERT INTO documents VALUES (?, ?)", documents.items())
        database.executemany(
            "INSERT INTO arrays VALUES (?, ?, ?, ?)",
            ((k, array.dtype.str, json.dumps(array.shape), array.tobytes()) for k, array in enumerate(arrays)),
        )
        database.commit()
        return database.serialize()


def read(path: str | os.PathLike[str]) -> Contents:
    return deserialized(read_bytes(path, "study"), path)


def deserialized(content: bytes, path: object) -> Contents:
    """`path` names it in a refusal."""
    if not _is_study(content):
        raise BadInput(f"study: {path} is not a Katydid study. Give a .katydid file made by Study.save.", "study")
    try:
        with closing(sqlite3.connect(":memory:")) as database:
            database.deserialize(content)
            (version,) = database.execute("PRAGMA user_version").fetchone()
            if version <= FORMAT_VERSION:
                return _contents(database)
    except (sqlite3.Error, ValueError, TypeError, LookupError, AttributeError, RecursionError) as error:
        raise BadInput(f"study: {path} is damaged ({str(error)[:120]}). Restore it from a copy.", "study") from None
    raise BadInput(f"study: {path} has format {version}, newer than this Katydid's {FORMAT_VERSION}. Upgrade.", "study")


def _is_study(content: bytes) -> bool:
    return content.startswith(b"SQLite format 3\0") and int.from_bytes(content[68:72]) == _APPLICATION_ID


def _digest(texts: Iterable[str], arrays: Iterable[np.ndarray]) -> str:
    digest = hashlib.sha256("".join(texts).encode())
    for array in arrays:
        digest.update(array.tobytes())
    return digest.hexdigest()


def _plain(value: Any, arrays: list[np.ndarray]) -> Any:
    """As JSON can hold it. Arrays go into `arrays`."""
    if isinstance(value, np.ndarray) and value.dtype.kind in _ARRAY_TYPES:
        arrays.append(value.astype(_ARRAY_TYPES[value.dtype.kind]))
        return {"array": len(arrays) - 1}
    if isinstance(value, Formula):
        return {"vector formula" if isinstance(value, VectorFormula) else "formula": value.text}
    if isinstance(value, Graph):
        return {"graph": value.to_dagitty()}
    if dataclasses.is_dataclass(value):
        parts = {field.name: _plain(getattr(value, field.name), arrays) for field in dataclasses.fields(value)}
        return {type(value).__name__: parts}
    if isinstance(value, dict):
        return {"map": {key: _plain(item, arrays) for key, item in value.items()}}
    return [_plain(item, arrays) for item in value] if isinstance(value, tuple | list | np.ndarray) else value


def _contents(database: sqlite3.Connection) -> Contents:
    # A view or a computed column could make the queries below run for ever.
    expected = {statement.strip() for statement in _SCHEMA.split(";")} - {""}
    if {sql for (sql,) in database.execute("SELECT sql FROM sqlite_master WHERE sql IS NOT NULL")} != expected:
        raise ValueError("its tables are not a study's")
    arrays = [
        np.frombuffer(data, _ARRAY_TYPES[kind[1]]).reshape(json.loads(shape)).copy()
        for kind, shape, data in database.execute("SELECT type, shape, data FROM arrays ORDER BY id")
    ]
    documents = dict(database.execute("SELECT name, json FROM documents ORDER BY rowid"))
    if json.loads(documents.pop("checksum")) != _digest(documents.values(), arrays):
        raise ValueError("it is not as it was saved")
    readers: dict[str, Any] = {"array": arrays.__getitem__, "formula": Formula, "graph": Graph.from_dagitty}
    readers["vector formula"] = VectorFormula

    def rich(value: Any) -> Any:
        if not isinstance(value, dict):
            return tuple(rich(item) for item in value) if isinstance(value, list) else value
        ((kind, body),) = value.items()
        if kind in readers:
            return readers[kind](body)
        items = {key: rich(item) for key, item in body.items()}
        return items if kind == "map" else _CLASSES[kind](**items)

    return Contents(**{name: rich(json.loads(text)) for name, text in documents.items()})
