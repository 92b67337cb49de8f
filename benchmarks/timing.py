"""Timing calls side by side, and a real server to time them against."""

import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from causal_engine import Massing
from causal_engine.building.energyplus.model import energy_model
from causal_engine.building.energyplus.runner import Run, simulated
from causal_engine.building.inputs import LEVERS
from causal_engine.building.starter import climate_from
from katydid_gh.address import Address

#: Inputs that have a default keep it.
DESIGN = {
    name: round(sum(preset) / 2, 2) if variable.default is None else variable.default
    for name, (variable, preset, _) in LEVERS.items()
}
ENVELOPE = {name: value for name, value in DESIGN.items() if LEVERS[name].variable.phase != "massing"}
L_PLAN = [(0, 0), (36, 0), (36, 14), (14, 14), (14, 30), (0, 30)]


def one_run() -> dict[str, Callable[[int], object]]:
    """The yardstick, as a call to time."""
    weather = climate_from("chicago").weather
    run = Run(energy_model(Massing.from_plan(L_PLAN, 9, floors=3), DESIGN | {"use": "office"}, weather), weather)
    return {"one EnergyPlus run (three-storey L)": lambda _: simulated(run)}


def report(title: str, seconds: dict[str, float], yardstick: str | None = None, digits: int = 1) -> None:
    print(f"\n{title}")
    for name, taken in seconds.items():
        ratio = f"{taken / seconds[yardstick]:9,.{digits}f}x" if yardstick else ""
        print(f"  {name:<62}{1000 * taken:10,.2f} ms{ratio}")


def side_by_side(
    calls: Mapping[str, Callable[[int], object]], rounds: int, burst: int | Mapping[str, int] = 1
) -> dict[str, float]:
    """Each call's median seconds. They take turns, so that the machine's moods hit all alike.

    A call is given a number that is new each time, to ask a question that it has not been asked before.
    """
    times: dict[str, list[float]] = {name: [] for name in calls}
    for call in calls.values():
        call(0)
    for turn in range(rounds):
        for name, call in calls.items():
            count = burst if isinstance(burst, int) else burst[name]
            for number in range(turn * count + 1, (turn + 1) * count + 1):
                start = time.perf_counter()
                call(number)
                times[name].append(time.perf_counter() - start)
    return {name: statistics.median(found) for name, found in times.items()}


@contextmanager
def server(home: Path, *studies: Path) -> Iterator[tuple[Address, int]]:
    """`katydid serve` in a process of its own: its address and process id."""
    command = [sys.executable, "-m", "katydid_server", "serve", "--port", "0", *map(str, studies)]
    with subprocess.Popen(command, env=os.environ | {"KATYDID_HOME": str(home)}, stdout=subprocess.PIPE) as process:
        try:
            assert process.stdout and process.stdout.readline(), "the server did not start"
            yield Address(**json.loads((home / "server.json").read_text(encoding="utf-8"))), process.pid
        finally:
            process.terminate()
