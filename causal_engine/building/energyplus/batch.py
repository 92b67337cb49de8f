"""Many runs at once. Each is stored as it finishes, and one that fails does not stop the rest."""

import math
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, replace
from functools import partial
from numbers import Integral, Real
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any, NamedTuple

from ...errors import BadInput, shown
from ..climate import Climate
from ..geometry.massing import Massing
from ..loads import Loads, Simulation
from .journal import Journal
from .model import energy_model
from .pools import Pool, cluster_pool, cores, local_pool
from .program import Location
from .runner import Cancelled, Run, SimulationFailed

MAX_WORKERS = 1024
_REPORT_SECONDS = 0.25

Progress = Callable[[float, str], None]


class Case(NamedTuple):
    """A simulation that has no result yet, with its input. One that could not be built has a failure instead."""

    simulation: Simulation
    run: Run | None
    folder: Path | None = None  # where to keep its files


def case_of(massing: Massing, design: dict[str, Any], climate: Climate, building: str = "") -> Case:
    run = Run(energy_model(massing, design, climate.weather), climate.weather)
    return Case(Simulation(run.key, climate.identity, massing, design, None, building=building), run)


def whole_number(value: Any, field: str, least: int, most: int) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or not least <= int(value) <= most:
        raise BadInput(f"{field}: it cannot be {shown(value)}. Give a whole number from {least} to {most:,}.", field)
    return int(value)


@dataclass(frozen=True)
class Running:
    """How a batch is run.

    workers: runs at once on this machine. Default: one for each core.
    scheduler: the address of a dask.distributed scheduler, to run them there instead.
    energyplus: your own executable, or its folder.
    time_limit: seconds after which a run counts as hung. Default: by the model's size.
    cancel: set it, from another thread, to stop.
    """

    workers: int | None = None
    scheduler: str | None = None
    energyplus: Location = None
    time_limit: float | None = None
    cancel: threading.Event | None = None

    def pool(self) -> AbstractContextManager[Pool]:
        limit = self.time_limit
        if limit is not None and not (isinstance(limit, Real) and limit > 0):
            raise BadInput(f"time_limit: it cannot be {shown(limit)}. Give seconds, above 0.", "time_limit")
        if self.scheduler is None:
            workers = cores() if self.workers is None else whole_number(self.workers, "workers", 1, MAX_WORKERS)
            return local_pool(workers, self.energyplus, limit)
        if not isinstance(self.scheduler, str) or not self.scheduler.strip():
            raise BadInput(f"scheduler: {shown(self.scheduler)} is no address. Give tcp://HOST:PORT.", "scheduler")
        for field in ("workers", "energyplus"):
            if getattr(self, field) is not None:
                raise BadInput(f"{field}: a cluster has its own. Leave it out, or leave out the scheduler.", field)
        return cluster_pool(self.scheduler, limit)


class Batch(NamedTuple):
    simulations: list[Simulation]  # in the order of their cases
    reused: int  # how many of them the journal had
    version: str  # of EnergyPlus

    @property
    def failures(self) -> list[Simulation]:
        return [simulation for simulation in self.simulations if simulation.loads is None]

    @property
    def notes(self) -> list[str]:
        summary = f"{len(self.simulations) - len(self.failures)} of {len(self.simulations)} runs finished"
        summary += f", {self.reused} of them earlier." if self.reused else "."
        return [summary, *counted(simulation.failure for simulation in self.failures)]


def counted(failures: Iterable[str]) -> list[str]:
    """Each message once, the commonest first."""
    return [f"{count} failed. {words}" for words, count in Counter(filter(None, failures)).most_common()]


def run_batch(cases: Iterable[Case], count: int, running: Running, progress: Progress | None = None) -> Batch:
    """About `count` cases, which are taken one by one while the earlier ones run. Failures are tried anew each time."""
    with running.pool() as pool:
        journal, tally, waiting = Journal(pool.version), _Tally(count, pool, progress), iter(cases)
        simulations: list[Simulation] = []
        ended: SimpleQueue[tuple[int, Loads | Exception]] = SimpleQueue()

        def take(case: Case) -> None:
            simulations.append(case.simulation)
            if case.run is None:
                tally.failed += 1
            elif case.folder is None and (loads := journal.get(case.simulation.key)):
                simulations[-1] = replace(case.simulation, loads=loads)
                tally.reused += 1
            else:
                pool.submit(case.run, case.folder).add_done_callback(partial(store, len(simulations) - 1))

        def store(place: int, future: "Future[Loads]") -> None:
            """In the pool's thread, so that it waits neither for the next model nor for the caller's `progress`."""
            try:
                loads = pool.result(future)
                journal.put(simulations[place].key, loads)
                ended.put((place, loads))
            except Exception as error:
                ended.put((place, error))

        def collect(place: int, outcome: Loads | Exception) -> None:
            if isinstance(outcome, Loads):
                simulations[place] = replace(simulations[place], loads=outcome)
                tally.simulated += 1
            elif isinstance(outcome, SimulationFailed):
                simulations[place] = replace(simulations[place], failure=str(outcome))
                tally.failed += 1
            else:
                raise outcome

        while True:
            tally.report()
            if running.cancel and running.cancel.is_set():
                raise Cancelled
            pending = len(simulations) - tally.done
            case = next(waiting, None) if pending < pool.ahead else None
            if case:
                take(case)
            elif not pending:
                return Batch(simulations, tally.reused, pool.version)
            with suppress(Empty):
                collect(*ended.get(timeout=0 if case else _REPORT_SECONDS))


class _Tally:
    def __init__(self, count: int, pool: Pool, progress: Progress | None) -> None:
        self._count, self._pool, self._progress = count, pool, progress
        self.simulated = self.reused = self.failed = 0
        self._start, self._reported, self._done = time.monotonic(), -math.inf, 0

    @property
    def done(self) -> int:
        return self.simulated + self.reused + self.failed

    def report(self) -> None:
        now, done = time.monotonic(), self.done
        if done == self._done and now < self._reported + _REPORT_SECONDS:
            return
        self._reported, self._done, slots = now, done, self._pool.slots()
        words = f"{done} of {self._count} runs" + f", {self.failed} failed" * bool(self.failed)
        if not slots:
            words += ", waiting for the cluster to get a worker"
        elif self.simulated and done < self._count:
            left = (now - self._start) / max(self.simulated, slots) * max(self._count - done, slots / 2)
            words += f", about {_in_words(left)} left"
        if self._progress:
            self._progress(done / self._count, words)


def _in_words(seconds: float) -> str:
    if seconds < 90:
        return f"{5 * math.ceil(seconds / 5)} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"
