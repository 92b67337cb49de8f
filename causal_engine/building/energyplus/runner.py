"""Running EnergyPlus, always in a process of its own: a crash in it must not take the caller down."""

import importlib.util
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ...errors import KatydidError
from ..loads import Loads
from ..weather import Weather, epw_text
from .model import REPORTED

_JOULES_PER_KWH = 3.6e6


class Run(NamedTuple):
    model: dict[str, Any]  # epJSON
    weather: Weather


class SimulationFailed(KatydidError):
    """EnergyPlus is missing, or stopped with an error."""


def packaged_weather() -> dict[str, Path]:
    """The TMY3 files that come with EnergyPlus, by name."""
    if importlib.util.find_spec("pyenergyplus") is None:
        raise SimulationFailed("EnergyPlus has no build for this machine. Use Windows, Apple silicon or x86-64 Linux.")
    from pyenergyplus.dataset import weather_files

    return {name: Path(path) for name, path in weather_files.items()}


def simulated(run: Run) -> Loads:
    with tempfile.TemporaryDirectory(prefix="katydid-", ignore_cleanup_errors=True) as folder:
        return run_in(Path(folder), run)


def run_in(folder: Path, run: Run) -> Loads:
    """One simulation, leaving EnergyPlus's files in `folder`."""
    (folder / "in.epJSON").write_text(json.dumps(run.model), encoding="utf-8")
    (folder / "in.epw").write_text(epw_text(run.weather), encoding="utf-8")
    command = [sys.executable, "-P", str(Path(__file__).with_name("packaged.py")), "-w", "in.epw", "in.epJSON"]
    status = subprocess.run(command, cwd=folder, capture_output=True, check=False).returncode
    log = (folder / "eplusout.err").read_text(encoding="utf-8", errors="replace")
    faults = [line.strip() for line in log.splitlines() if "** Severe" in line or "**  Fatal" in line]
    if status or faults:
        raise SimulationFailed(f"EnergyPlus failed: {' '.join(faults[:3]) or log[-300:]}")
    return _metered((folder / "eplusout.mtr").read_text(encoding="utf-8"))


def _metered(text: str) -> Loads:
    """A meter file names each meter's number, and then has a line of number and value for each hour."""
    names, _, records = text.partition("End of Data Dictionary")
    numbers = {line.split(",")[2].split()[0].lower(): line.split(",")[0] for line in names.splitlines()[-2:]}
    lines = [line.partition(",") for line in records.splitlines()]
    hours = [[value for number, _, value in lines if number == numbers[name]] for name in REPORTED]
    return Loads.of_hours(np.array(hours, dtype=float) / _JOULES_PER_KWH)
