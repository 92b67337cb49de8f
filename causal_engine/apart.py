"""Calling a function in a process of its own: for a native reader that a damaged file can hang or crash, and for
work whose libraries should not stay in memory. Unlike `multiprocessing`, it does not re-run the caller's script."""

import contextlib
import importlib
import os
import pickle
import subprocess
import sys
import threading
import time
import weakref
from collections.abc import Callable
from typing import Any

from .errors import KatydidError

_START_SECONDS = 60
_WATCH_SECONDS = 0.05
_NICENESS = 10


class KeptApart:
    """A process that stays for the next call, and is replaced when it dies or overruns. Calls take turns."""

    def __init__(self, *modules: str, yielding: bool = False) -> None:
        """The process imports `modules` before any call's time starts to run. A `yielding` one has low priority."""
        self._modules, self._yielding = modules, yielding
        self._turn = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self._stop: Callable[[], Any] = lambda: None

    def run[T](
        self,
        function: Callable[..., T],
        *arguments: Any,
        seconds: float,
        failure: KatydidError,
        progress: Callable[..., None] | None = None,
        is_unwanted: Callable[[], bool] = bool,
    ) -> T:
        """The function's result or its own refusal. If the process dies, overruns or is unwanted, `failure` is raised.

        With `progress`, the function gets a keyword of that name, whose calls are passed on.
        """
        request = pickle.dumps((function, arguments, progress is not None))
        with self._turn:
            try:
                if self._process is None or self._process.poll() is not None:
                    self._start()
                result = self._exchange(request, seconds, progress, is_unwanted)
            except BaseException as error:  # after an interruption too, or the next call would get this reply
                self.close()
                if isinstance(error, OSError | EOFError | pickle.UnpicklingError):
                    raise failure from error
                raise
        if isinstance(result, KatydidError):
            raise result
        return result

    def close(self) -> None:
        self._stop()
        self._process = None

    def _start(self) -> None:
        self.close()
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, *self._modules],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0)
            | getattr(subprocess, "BELOW_NORMAL_PRIORITY_CLASS", 0) * self._yielding,
        )
        if self._yielding and sys.platform != "win32":
            with contextlib.suppress(OSError):  # it may be lower already
                os.setpriority(os.PRIO_PROCESS, self._process.pid, _NICENESS)
        self._stop = weakref.finalize(self, _end, self._process)
        self._exchange(b"", _START_SECONDS)

    def _exchange(
        self,
        request: bytes,
        seconds: float,
        progress: Callable[..., None] | None = None,
        is_unwanted: Callable[[], bool] = bool,
    ) -> Any:
        process, done, deadline = self._process, threading.Event(), time.monotonic() + seconds
        assert process and process.stdin and process.stdout

        def watch() -> None:
            while not done.wait(_WATCH_SECONDS):
                if time.monotonic() > deadline or is_unwanted():
                    return process.kill()

        threading.Thread(target=watch, daemon=True).start()
        try:
            process.stdin.write(request)
            process.stdin.flush()
            while True:
                is_last, content = pickle.load(process.stdout)  # written by `_serve` below, never by a user
                if is_last or progress is None:
                    return content
                progress(*content)
        finally:
            done.set()


def run_apart[T](function: Callable[..., T], *arguments: Any, seconds: float, failure: KatydidError) -> T:
    """One call in a process that then ends."""
    with contextlib.closing(KeptApart()) as apart:
        return apart.run(function, *arguments, seconds=seconds, failure=failure)


def _end(process: "subprocess.Popen[bytes]") -> None:
    process.kill()
    with contextlib.suppress(OSError), process:  # leaving it closes the pipes and waits
        pass


def _serve() -> None:
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a library prints must stay out of the replies
    for module in sys.argv[1:]:
        importlib.import_module(module)

    def reply(is_last: bool, content: Any) -> None:
        replies.write(pickle.dumps((is_last, content)))
        replies.flush()

    result = None  # the first reply says that it is ready
    try:
        while True:
            reply(True, result)
            function, arguments, reports = pickle.load(sys.stdin.buffer)
            keywords = {"progress": lambda *report: reply(False, report)} if reports else {}
            try:
                result = function(*arguments, **keywords)
            except KatydidError as refusal:
                result = refusal
    finally:
        os._exit(0)  # the caller has gone or the call has failed: don't wait for libraries to tidy up


if __name__ == "__main__":
    _serve()
