"""Running EnergyPlus, always in a process of its own: a crash in it must not take the caller down."""

import hashlib
import json
import re
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ...errors import KatydidError
from ..loads import Loads
from ..weather import Weather, epw_text
from .model import REPORTED
from .program import NO_WINDOW, RELEASE, Location, Program, SimulationFailed, is_packaged, program_at

__all__ = ["Cancelled", "Run", "SimulationFailed", "packaged_weather", "run_in", "simulated", "time_limit_of"]

_JOULES_PER_KWH = 3.6e6
_WATCH_SECONDS = 0.1
_STOP_SECONDS = 10
_FAULT = re.compile(r"^ *\*\* +(?:Severe|Fatal) +\*\*.*(?:\n *\*\* +~~~ +\*\*.*)*", re.MULTILINE)
# Heat recovery's bypass can open and shut on alternate days of warming up. Temperatures that have settled are enough.
_SETTLED_ENOUGH = re.compile(r"CheckWarmupConvergence.*Pass Convergence \.\.Min Temp.*Pass Convergence \.\.Max Heat")
_FAULTS_QUOTED, _LETTERS_QUOTED = 3, 600
_SUMMARY = {
    "Output:Table:SummaryReports": {"Katydid": {"reports": [{"report_name": "AllSummary"}]}},
    "OutputControl:Table:Style": {"Katydid": {"column_separator": "HTML", "unit_conversion": "JtoKWH"}},
}


class Run(NamedTuple):
    model: dict[str, Any]  # epJSON
    weather: Weather

    @property
    def key(self) -> str:
        """The same for the same input and weather."""
        return hashlib.sha256(json.dumps(self.model, sort_keys=True).encode() + _epw(self.weather)).hexdigest()[:32]


class Cancelled(KatydidError):
    code = "cancelled"

    def __init__(self) -> None:
        super().__init__("It was cancelled. The runs that had finished are kept: ask the same again to carry on.")


def packaged_weather() -> dict[str, Path]:
    """The TMY3 files that come with EnergyPlus, by name."""
    if not is_packaged():
        raise SimulationFailed("EnergyPlus has no build for this machine. Use Windows, Apple silicon or x86-64 Linux.")
    from pyenergyplus.dataset import weather_files

    return {name: Path(path) for name, path in weather_files.items()}


def time_limit_of(model: dict[str, Any]) -> float:
    """Seconds: far above any sound run's. Shading makes those grow with the square of the surfaces."""
    surfaces = sum(len(objects) for kind, objects in model.items() if kind.endswith(":Detailed"))
    return 120 + 3 * surfaces + surfaces**2 / 200


def simulated(run: Run, **options: Any) -> Loads:
    """One simulation that leaves no files. It takes the keywords of `run_in`."""
    with tempfile.TemporaryDirectory(prefix="katydid-", ignore_cleanup_errors=True) as folder:
        return run_in(Path(folder), run, is_scratch=True, **options)


def run_in(
    folder: Path,
    run: Run,
    *,
    energyplus: Program | Location = None,
    time_limit: float | None = None,
    cancel: threading.Event | None = None,
    for_reading: bool = False,
    is_scratch: bool = False,
) -> Loads:
    """One simulation at the caller's priority, leaving EnergyPlus's files in `folder`.

    for_reading: indent the input, and ask for EnergyPlus's summary report.
    is_scratch: remove the folder if the caller is killed.
    """
    program = energyplus if isinstance(energyplus, Program) else program_at(energyplus)
    seconds, cancel = time_limit or time_limit_of(run.model), cancel or threading.Event()
    model = json.dumps(run.model | _SUMMARY, indent=2) if for_reading else json.dumps(run.model)
    script, scratch = Path(__file__).with_name("tethered.py"), str(folder.absolute()) * is_scratch
    command = [sys.executable, "-P", str(script), scratch, program.path, "-w", "in.epw", "in.epJSON"]
    try:
        (folder / "in.epJSON").write_text(model, encoding="utf-8")
        (folder / "in.epw").write_bytes(_epw(run.weather))
        for earlier in ("eplusout.err", "eplusout.mtr"):
            (folder / earlier).unlink(missing_ok=True)
        status, printed = _finished(command, folder, seconds, cancel)
    except OSError as error:
        raise SimulationFailed(f"Cannot run EnergyPlus in {folder} ({error.strerror}). Check its space.") from None
    if status is None and cancel.is_set():
        raise Cancelled

    log = _text(folder / "eplusout.err")
    faults = [" ".join(fault.replace("**   ~~~   **", "").split()) for fault in _FAULT.findall(log)]
    faults = [fault for fault in faults if not _SETTLED_ENOUGH.search(fault)]
    if status == 0 and not faults:
        return _metered(_text(folder / "eplusout.mtr"))
    words = " ".join(fault[:_LETTERS_QUOTED] for fault in faults[:_FAULTS_QUOTED])
    words = words or " ".join((printed.strip() or log).split())[-_LETTERS_QUOTED:] or "nothing"
    if status is None:
        raise SimulationFailed(
            f"EnergyPlus hung, and was stopped after {round(seconds, 1):,g} s. It last said: {words}"
        )
    if program.is_other_release:
        raise SimulationFailed(
            f"{program} cannot run this input, which is written for {RELEASE}. Use that release. It said: {words}"
        )
    if not faults:
        raise SimulationFailed(f"EnergyPlus crashed with status {status}. It last said: {words}")
    raise SimulationFailed(f"EnergyPlus failed: {words}")


def _finished(command: list[str], folder: Path, seconds: float, cancel: threading.Event) -> tuple[int | None, str]:
    """The exit status, or None if it was stopped, and what it printed."""
    ended, stopped = threading.Event(), threading.Event()
    with (
        tempfile.TemporaryFile() as console,
        # In a group of its own, Ctrl+C does not reach it, and so is not taken for a crash.
        subprocess.Popen(
            command, 0, stdin=subprocess.PIPE, stdout=console, stderr=console, cwd=folder,
            process_group=0, creationflags=NO_WINDOW,
        ) as process,
    ):  # fmt: skip

        def watch() -> None:
            waited = 0.0  # counted and not read from a clock, so that a laptop's sleep is no hang
            while waited < seconds and not cancel.is_set():
                if ended.wait(_WATCH_SECONDS):
                    return
                waited += _WATCH_SECONDS
            stopped.set()
            assert process.stdin
            with suppress(OSError, ValueError):  # it has just ended
                process.stdin.write(b"\n")
            if not ended.wait(_STOP_SECONDS):
                process.kill()

        threading.Thread(target=watch, daemon=True).start()
        status = process.wait()
        ended.set()
        console.seek(0)
        return None if status and stopped.is_set() else status, console.read().decode(errors="replace")


@lru_cache(4)
def _epw(weather: Weather) -> bytes:
    return epw_text(weather).encode()


def _text(file: Path) -> str:
    return file.read_text(encoding="utf-8", errors="replace") if file.exists() else ""


def _metered(text: str) -> Loads:
    """A meter file names each meter's number, and then has a line of number and value for each hour."""
    names, _, records = text.partition("End of Data Dictionary")
    lines = [line.partition(",") for line in records.splitlines()]
    with suppress(LookupError, ValueError):
        numbers = {line.split(",")[2].split()[0].lower(): line.split(",")[0] for line in names.splitlines()[-2:]}
        hours = np.array([[value for number, _, value in lines if number == numbers[name]] for name in REPORTED], float)
        if np.isfinite(hours).all():
            return Loads.of_hours(hours / _JOULES_PER_KWH)
    raise SimulationFailed("EnergyPlus ended without a whole year of loads. Check the space on the disk.")
