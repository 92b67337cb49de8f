"""Where runs go: to processes on this machine, or to a dask.distributed cluster."""

import json
import os
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from ...errors import BadInput, KatydidError, shown
from ..loads import Loads
from ..weather import Weather
from .program import RELEASE, Location, program_at
from .runner import Run, SimulationFailed, run_in, simulated

_CONNECT_SECONDS = 10
_AHEAD_ON_A_CLUSTER = 1024


class Pool(NamedTuple):
    #: Starts a run, in a folder if its files are to be kept.
    submit: Callable[[Run, Path | None], "Future[Loads]"]
    slots: Callable[[], int]  # how many run at once
    ahead: int  # how many to have submitted, so that no slot waits for a model
    version: str  # of EnergyPlus
    #: The loads of a future that is done. A run that failed raises `SimulationFailed`.
    result: Callable[["Future[Loads]"], Loads] = Future.result


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def local_pool(workers: int, energyplus: Location, time_limit: float | None) -> Iterator[Pool]:
    """Its threads only wait, each for a process. Leaving it stops them."""
    program, leaving = program_at(energyplus), threading.Event()
    options: dict[str, Any] = {"energyplus": program, "time_limit": time_limit, "cancel": leaving}
    threads = ThreadPoolExecutor(workers, "katydid-run")

    def submit(run: Run, folder: Path | None) -> "Future[Loads]":
        if folder is None:
            return threads.submit(simulated, run, **options)
        return threads.submit(run_in, folder, run, for_reading=True, **options)

    try:
        yield Pool(submit, lambda: workers, 2 * workers, program.version)
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
        leaving.set()
        threads.shutdown()


@contextmanager
def cluster_pool(address: str, time_limit: float | None) -> Iterator[Pool]:
    """Each worker has Katydid and an EnergyPlus of its own, and needs none of the client's files."""
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise BadInput('scheduler: a cluster needs dask. Run: pip install "katydid[cluster]"', "scheduler") from None
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise BadInput(
            f"scheduler: none answers at {shown(address)} ({error}). Give the address that `dask scheduler` prints.",
            "scheduler",
        ) from None
    kept = "The runs that had finished are kept: ask the same again to carry on."

    @cache
    def sent(weather: Weather) -> Any:
        # As a task it outlives the workers that hold it, which scattered data would not.
        return client.submit(_as_it_is, weather, pure=False)

    def submit(run: Run, folder: Path | None) -> "Future[Loads]":
        return executor.submit(_on_a_worker, json.dumps(run.model).encode(), sent(run.weather), time_limit)

    def slots() -> int:
        try:
            if client.status == "running":
                return sum(client.nthreads().values())
        except OSError:
            pass
        raise KatydidError(f"The scheduler at {address} has gone. {kept}", "scheduler")

    def result(future: "Future[Loads]") -> Loads:
        try:
            return future.result()
        except KilledWorker:
            raise SimulationFailed("Every worker that took this run died.") from None
        except SimulationFailed:
            raise
        except Exception as error:
            raise KatydidError(
                f"The cluster at {address} dropped a run ({error!r}). "
                f"Check that it is up, with this version of Katydid on every machine. {kept}",
                "scheduler",
            ) from error

    with client:
        executor = client.get_executor(pure=False)
        yield Pool(submit, slots, _AHEAD_ON_A_CLUSTER, RELEASE, result)


def _as_it_is(weather: Weather) -> Weather:
    return weather


def _on_a_worker(model: bytes, weather: Weather, time_limit: float | None) -> Loads:
    return simulated(Run(json.loads(model), weather), time_limit=time_limit)
