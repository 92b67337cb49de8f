"""Runs EnergyPlus for as long as whoever started it wants: python tethered.py SCRATCH PROGRAM ARGUMENT...

A byte on standard input stops it. So does the input's end, which means that the caller has died; the folder SCRATCH is
then removed. An empty PROGRAM is the packaged one. Little is imported, because every run waits for this to start.
"""

import os
import sys
import threading
from collections.abc import Callable
from contextlib import suppress


def _watch(line: int, scratch: str, stop: Callable[[], object]) -> None:
    is_orphan = not os.read(line, 1)
    with suppress(OSError):
        stop()
    if is_orphan and scratch:
        import shutil

        os.chdir(os.pardir)
        shutil.rmtree(scratch, ignore_errors=True)
    os._exit(1)


def _main(scratch: str, program: str, *arguments: str) -> int:
    # On Windows a library that loads would wait for a read of standard input, so the line is moved off it.
    line = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    if not program:
        import runpy

        threading.Thread(target=_watch, args=(line, scratch, bool), daemon=True).start()
        sys.argv[1:] = arguments
        runpy.run_path(os.path.join(os.path.dirname(__file__), "packaged.py"), run_name="__main__")  # noqa: PTH118, PTH120
        return 0

    import signal
    import subprocess

    process, stopped = subprocess.Popen([program, *arguments], process_group=0), threading.Event()

    def stop() -> None:
        stopped.set()
        if sys.platform == "win32":
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGKILL)  # it may be a script that starts EnergyPlus
        process.wait()

    watcher = threading.Thread(target=_watch, args=(line, scratch, stop), daemon=True)
    watcher.start()
    status = process.wait()
    if stopped.is_set():
        watcher.join()
    return status if status >= 0 else 128 - status  # a signal, as shells count it


if __name__ == "__main__":
    sys.exit(_main(*sys.argv[1:]))
