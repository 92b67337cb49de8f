"""Every finished run, on disk at once, so that none is ever simulated twice."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np

from ...errors import KatydidError
from ..loads import LOADS, Loads

RUNS_KEPT = 10_000  # of 6 kB each; the least recently used goes first
_LOCK_SECONDS = 60


class Journal:
    """Loads by the key of their run, apart for each version of EnergyPlus. Several processes may share it."""

    def __init__(self, version: str) -> None:
        self._version = version
        self.file = Path(os.environ.get("KATYDID_HOME") or Path.home() / ".katydid").absolute() / "runs.sqlite"
        with self._transaction() as database:
            database.execute("CREATE TABLE IF NOT EXISTS runs (key, version, loads, UNIQUE (key, version))")

    def get(self, key: str) -> Loads | None:
        with self._transaction() as database:
            query = "SELECT loads FROM runs WHERE key = ? AND version = ?"
            row = database.execute(query, (key, self._version)).fetchone()
        if row is None:
            return None
        numbers = np.frombuffer(row[0], "<f8").reshape(len(LOADS), -1)
        loads = Loads(numbers[:, :-1].copy(), numbers[:, -1].copy())
        self.put(key, loads)  # which makes it the latest
        return loads

    def put(self, key: str, loads: Loads) -> None:
        numbers = np.column_stack([loads.days, loads.peaks]).astype("<f8").tobytes()
        with self._transaction() as database:
            database.execute("REPLACE INTO runs VALUES (?, ?, ?)", (key, self._version, numbers))
            oldest = "SELECT rowid FROM runs ORDER BY rowid DESC LIMIT 1 OFFSET ?"
            database.execute(f"DELETE FROM runs WHERE rowid <= ({oldest})", (RUNS_KEPT,))

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        try:
            self.file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with closing(sqlite3.connect(self.file, timeout=_LOCK_SECONDS)) as database, database:
                yield database
        except (OSError, sqlite3.Error) as error:
            raise KatydidError(
                f"Cannot keep runs in {self.file} ({error}). Check the folder and its space. "
                "If the file is damaged, delete it: no study needs it."
            ) from None
