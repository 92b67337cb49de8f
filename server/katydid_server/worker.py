"""Fitting and other heavy work, in a process of low priority: the server stays small, and quick to answer."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from causal_engine import KatydidError
from causal_engine.apart import KeptApart

from .jobs import Job, lapsed

_MOST_SECONDS = 6 * 3600
_IDLE_SECONDS = 300
_WATCH_SECONDS = 0.05


class Worker:
    """Jobs take turns. One that nobody polls any more runs on, until another wants its place."""

    def __init__(self, most_seconds: float = _MOST_SECONDS) -> None:
        self._apart, self._most_seconds = KeptApart(yielding=True), most_seconds
        self._turn = threading.RLock()
        self._queue: dict[int, Job] = {}
        self._idle = threading.Timer(0, bool)

    @contextmanager
    def turn(self, job: Job) -> Iterator[None]:
        """For work that must read, compute and write with no other job between."""
        self._queue[id(job)] = job
        try:
            while not self._turn.acquire(timeout=_WATCH_SECONDS):
                job.caption = "Waiting for other work…"
                if job.cancelled or job.is_abandoned:
                    raise lapsed()
        finally:
            self._queue.pop(id(job), None)
        try:
            yield
        finally:
            self._idle.cancel()
            self._idle = threading.Timer(_IDLE_SECONDS, self._rest)
            self._idle.daemon = True
            self._idle.start()
            self._turn.release()

    def run[T](self, job: Job, function: Callable[..., T], *arguments: Any, reports: bool = True, **keywords: Any) -> T:
        """If it `reports`, the function takes a `progress` keyword."""
        failure = KatydidError(
            "The work stopped without a result, perhaps for lack of memory. Run it from a terminal to see why."
        )
        given_up = False

        def is_unwanted() -> bool:
            nonlocal given_up
            given_up = job.cancelled or (job.is_abandoned and bool(self._queue))
            return given_up

        with self.turn(job):
            try:
                return self._apart.run(
                    partial(function, *arguments, **keywords),
                    seconds=self._most_seconds,
                    failure=failure,
                    progress=job.report if reports else None,
                    is_unwanted=is_unwanted,
                )
            except KatydidError as error:
                raise lapsed() if given_up else error from None

    def _rest(self) -> None:
        if self._turn.acquire(blocking=False):
            self._apart.close()
            self._turn.release()
