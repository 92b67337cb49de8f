"""Work that may be slow. A request waits a moment for it, and otherwise gets a job to poll."""

import secrets
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from typing import Any

from causal_engine.errors import shown

from .errors import Busy, NotFound

PATIENCE = 0.2  # s
_LIVE_THREADS = 4
_WAITING_THREADS = 32  # these only wait for worker processes
_MOST_JOBS = 256
_UNWANTED = 5.0  # s without a poll, after which a component's job gives way: its slider has moved on
_FORGOTTEN = 60.0
_FORGOTTEN_BY_SCRIPTS = 3600.0


@dataclass
class Pending:
    """Ask `GET /v1/jobs/<job>` until the result comes."""

    job: str
    caption: str = "Working…"
    progress: float | None = None  # the share that is done


@dataclass
class Job:
    """What running work knows of those who wait for it."""

    lapses: bool = False  # when nobody polls it
    asked: float = field(default_factory=time.monotonic)
    cancelled: bool = False
    caption: str = "Working…"
    progress: float | None = None

    def report(self, share: float, doing: str) -> None:
        self.progress, self.caption = float(share), f"{doing}… {share:.0%}"

    @property
    def is_abandoned(self) -> bool:
        return self.lapses and time.monotonic() - self.asked > _UNWANTED


class Jobs:
    def __init__(self) -> None:
        self._live = ThreadPoolExecutor(_LIVE_THREADS, "katydid-job")
        self._waiting = ThreadPoolExecutor(_WAITING_THREADS, "katydid-slow-job")
        self._jobs: dict[str, tuple[Future[Any], Job]] = {}
        self._lock = threading.Lock()

    def start(self, work: Callable[[Job], Any], *, slow: bool = True, lapses: bool = False) -> Any:
        """The work's result or, if it takes long, a `Pending`. Work that is `slow` never holds up the rest."""
        self._tidy()
        job = Job(lapses)
        future = (self._waiting if slow else self._live).submit(work, job)
        try:
            return future.result(PATIENCE)
        except TimeoutError:
            key = secrets.token_hex(8)
            with self._lock:
                self._jobs[key] = future, job
            return Pending(key, job.caption, job.progress)

    def follow(self, name: str, work: Callable[[Job], Any], *, lapses: bool, waits: bool = False) -> Any:
        """The result of the work of this name, which is started if need be. Until then a `Pending`, unless it `waits`.

        A failure is raised each time, until the work is dropped.
        """
        self._tidy()
        with self._lock:
            if name not in self._jobs or _gave_way(self._jobs[name][0]):
                job = Job(lapses and not waits)
                self._jobs[name] = self._waiting.submit(work, job), job
            future, job = self._jobs[name]
        job.asked = time.monotonic()
        if not (waits or future.done()):
            return Pending(name, job.caption, job.progress)
        result = future.result()
        with self._lock:
            self._jobs.pop(name, None)
        return result

    def is_running(self, name: str) -> bool:
        with self._lock:
            return name in self._jobs and not self._jobs[name][0].done()

    def drop(self, name: str) -> None:
        """Stop and forget followed work, if there is any, without waiting for its end."""
        with self._lock:
            if name in self._jobs:
                self._jobs.pop(name)[1].cancelled = True

    def poll(self, key: str) -> Any:
        future, job = self._found(key)
        job.asked = time.monotonic()
        if not wait([future], timeout=0.01).done:
            return Pending(key, job.caption, job.progress)
        with self._lock:
            self._jobs.pop(key, None)
        return future.result()

    def cancel(self, key: str) -> bool:
        """Whether it was stopped in time. If not, its result can still be polled."""
        future, job = self._found(key)
        job.cancelled = True
        if not future.cancel() and (not wait([future], timeout=_UNWANTED).done or future.exception() is None):
            return False
        with self._lock:
            self._jobs.pop(key, None)
        return True

    def close(self) -> None:
        """Stop all work, which the interpreter would otherwise wait for as it exits."""
        with self._lock:
            for _, job in self._jobs.values():
                job.cancelled = True

    def _found(self, key: str) -> tuple[Future[Any], Job]:
        with self._lock:
            if key not in self._jobs:
                raise lapsed(key)
            return self._jobs[key]

    def _tidy(self) -> None:
        with self._lock:
            for key, (future, job) in list(self._jobs.items()):
                forgotten = time.monotonic() - job.asked > (_FORGOTTEN if job.lapses else _FORGOTTEN_BY_SCRIPTS)
                if (job.is_abandoned and future.cancel()) or (forgotten and future.done()):
                    del self._jobs[key]
            if sum(not future.done() for future, _ in self._jobs.values()) >= _MOST_JOBS:
                raise Busy(f"The server has {_MOST_JOBS} slow jobs waiting. Try again in a moment.")


def _gave_way(future: Future[Any]) -> bool:
    return future.done() and getattr(future.exception(), "field", None) == "job"


def lapsed(key: str = "") -> NotFound:
    return NotFound(f"job: {shown(key) if key else 'it'} is not known, or has lapsed. Ask the question again.", "job")
