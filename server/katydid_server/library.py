"""What a server holds: its studies, and the massings and weather files that clients have sent."""

import hashlib
import threading
from collections import OrderedDict
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import Any, Generic, TypeVar

from causal_engine import BadInput, Massing, Study
from causal_engine.apart import run_apart
from causal_engine.building.climate import Climate, climate_of_epw
from causal_engine.building.weather import MAX_EPW_BYTES
from causal_engine.errors import shown
from causal_engine.files import read_bytes, stamp
from causal_engine.graph.identification import Identification

from .errors import NotUploaded
from .jobs import Job, Jobs
from .shelf import STARTER, Shelf
from .worker import Worker

_BYTES_KEPT = 32_000_000  # of each kind of upload; the least recently used goes first
_UPLOADS_KEPT = 256
_SITES_KEPT = 8

T = TypeVar("T")


class Uploads(Generic[T]):
    """Things named by the SHA-256 of the body that they came in."""

    def __init__(self, field: str, route: str) -> None:
        self._field, self._route = field, route
        self._kept: OrderedDict[str, tuple[T, int]] = OrderedDict()
        self._lock = threading.Lock()

    def add(self, body: bytes, item: T, size: int) -> str:
        key = hashlib.sha256(body).hexdigest()
        with self._lock:
            self._kept[key] = item, size
            self._kept.move_to_end(key)
            total = sum(size for _, size in self._kept.values())
            while len(self._kept) > _UPLOADS_KEPT or (total > _BYTES_KEPT and len(self._kept) > 1):
                total -= self._kept.popitem(last=False)[1][1]
        return key

    def __contains__(self, key: str) -> bool:
        return key in self._kept

    def __getitem__(self, key: str) -> T:
        with self._lock:
            if key in self._kept:
                self._kept.move_to_end(key)
                return self._kept[key][0]
        message = f"{self._field}: {shown(key)} is not uploaded. POST it to {self._route}, and give the reply's id."
        raise NotUploaded(message, self._field)


class Library:
    def __init__(self, files: Iterable[Path] = ()) -> None:
        self.shelf = Shelf(files)
        self.massings: Uploads[Massing] = Uploads("massing", "/v1/massings")
        self.weather: Uploads[Climate] = Uploads("weather", "/v1/weather")
        self.tables: Uploads[bytes] = Uploads("table", "/v1/tables")
        self.wired: Uploads[Any] = Uploads("massing", "/v1/components/massing")
        self.jobs = Jobs()
        # An edit should not wait for another study's search.
        self.learner, self.editor = Worker(), Worker()
        self.simulator, self.verifier = Worker(), Worker()
        self._at_site = lru_cache(_SITES_KEPT)(lambda study, weather: study.at(self.weather[weather]))
        self._at_file = lru_cache(_SITES_KEPT)(
            lambda study, path, stamp: study.at(climate_in(read_bytes(path, "weather", MAX_EPW_BYTES)))
        )

    def study(self, name: str, weather: str | None = None, phase: str | None = None) -> Study:
        """A study by its name, at the site of an uploaded EPW."""
        study = self.shelf.at(self.shelf.file_of(name))
        study = study if weather is None else self._at_site(study, weather)
        return study if phase is None else study.at_phase(phase)

    def file_of(self, name: str) -> Path | None:
        """Of a study's name, or of its whole path."""
        return Path(name) if name != STARTER and Path(name).is_absolute() else self.shelf.file_of(name)

    def from_files(self, name: str, weather: str | None) -> Study:
        """A study by its name or its path, at the site of an EPW's path. A file that changes is read again."""
        study = self.shelf.at(self.file_of(name))
        return study if weather is None else self._at_file(study, weather, stamp(weather))

    def identified(self, job: Job, study: Study, cause: str, effect: str | None, direct: bool) -> Identification:
        """Hidden causes may call for DoWhy, which is too large to load here."""
        if study.graph.latent or study.graph.confounded:
            return self.editor.run(job, Study.identify, study, cause, effect, direct, reports=False)
        return study.identify(cause, effect, direct)


def climate_in(epw: bytes) -> Climate:
    damaged = BadInput("weather: the file cannot be read as an EPW. Download it again.", "weather")
    return run_apart(climate_of_epw, epw, seconds=120, failure=damaged)  # its libraries would double our memory
