"""What a server holds: its studies, and the massings and weather files that clients have sent."""

import hashlib
import math
import threading
from collections import OrderedDict
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import Any

from causal_engine import Massing, Study
from causal_engine.building.climate import Climate
from causal_engine.building.starter import CLIMATES, named_climate
from causal_engine.errors import listed, shown
from causal_engine.files import stamp

from .errors import NotUploaded
from .jobs import Jobs
from .shelf import STARTER, Shelf
from .worker import Worker

_BYTES_KEPT = 32_000_000  # of each kind of upload; the least recently used goes first
_UPLOADS_KEPT = 256
_SITES_KEPT = 8


class Uploads[T]:
    """Things named by the SHA-256 of the body that they came in."""

    def __init__(self, field: str, route: str, otherwise: str = "") -> None:
        self._field, self._route, self._otherwise = field, route, otherwise
        self._kept: OrderedDict[str, tuple[T, int, Any]] = OrderedDict()
        self._lock = threading.Lock()

    def add(self, body: bytes, item: T, size: int, shared: Any = None) -> str:
        """`shared` is something with `nbytes` that many items may hold. It counts once, when it is out of use."""
        key = hashlib.sha256(body).hexdigest()
        with self._lock:
            self._kept[key] = item, size, shared
            self._kept.move_to_end(key)
            while len(self._kept) > _UPLOADS_KEPT or (len(self._kept) > 1 and self._size(shared) > _BYTES_KEPT):
                self._kept.popitem(last=False)
        return key

    def _size(self, in_use: Any) -> int:
        held = {id(shared): shared for _, _, shared in self._kept.values() if shared and shared is not in_use}
        return sum(size for _, size, _ in self._kept.values()) + sum(shared.nbytes for shared in held.values())

    def __contains__(self, key: str) -> bool:
        return key in self._kept

    def __getitem__(self, key: str) -> T:
        with self._lock:
            if key in self._kept:
                self._kept.move_to_end(key)
                return self._kept[key][0]
        message = f"{self._field}: {shown(key)} is not uploaded. POST it to {self._route}, and give the reply's id."
        raise NotUploaded(message + self._otherwise, self._field)


class Library:
    def __init__(self, files: Iterable[Path] = ()) -> None:
        self.shelf = Shelf(files)
        self.massings: Uploads[Massing] = Uploads("massing", "/v1/massings")
        self.weather: Uploads[Climate] = Uploads("weather", "/v1/weather", f" Or name {listed(CLIMATES, 'or')}.")
        self.tables: Uploads[bytes] = Uploads("table", "/v1/tables")
        self.wired: Uploads[Any] = Uploads("massing", "/v1/components/massing")
        self.contexts: Uploads[Any] = Uploads("context", "/v1/components/context")
        self.jobs = Jobs()
        # An edit should not wait for another study's search.
        self.learner, self.editor = Worker(), Worker()
        self.simulator, self.verifier = Worker(math.inf), Worker(math.inf)  # each run has its own time limit
        self._at_site = lru_cache(_SITES_KEPT)(lambda study, key: study.at(named_climate(key) or self.weather[key]))
        self._at_file = lru_cache(_SITES_KEPT)(lambda study, path, stamp: study.at(Path(path)))

    def study(self, name: str, weather: str | None = None, phase: str | None = None) -> Study:
        """A study by its name, in a named climate or at the site of an uploaded EPW."""
        study = self.shelf.at(self.shelf.file_of(name))
        study = study if weather is None else self._at_site(study, weather)
        return study if phase is None else study.at_phase(phase)

    def file_of(self, name: str) -> Path | None:
        """Of a study's name, or of its whole path."""
        return Path(name) if name != STARTER and Path(name).is_absolute() else self.shelf.file_of(name)

    def from_files(self, name: str, weather: str | None) -> Study:
        """A study by its name or its path, in a named climate or an EPW's. A file that changes is read again."""
        study = self.shelf.at(self.file_of(name))
        if weather is None:
            return study
        return (
            self._at_site(study, weather) if named_climate(weather) else self._at_file(study, weather, stamp(weather))
        )
