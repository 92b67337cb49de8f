"""Remake the starter: `python -m causal_engine.building.remake RUNS.npz FOLDER`."""

from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from .. import storage
from .energyplus.batch import Running, case_of, run_batch
from .energyplus.runner import SimulationFailed, packaged_weather
from .loads import Loads
from .sampling import climate_named, placed
from .starter import CLIMATES, STUDY_FILE, climate_file, packed
from .training import trained
from .training_designs import training_designs


def write_runs(file: Path, loads: list[Loads]) -> None:
    """Each day as a share of the year's highest, which keeps the file small."""
    days = np.array([own.days for own in loads])
    highest = days.max(axis=2, keepdims=True)
    shares = np.float16(days / np.maximum(highest, 1e-9))
    np.savez_compressed(file, shares=shares, highest=highest, peaks=np.array([own.peaks for own in loads]))


def read_runs(file: Path) -> list[Loads]:
    with np.load(file) as stored:
        return list(map(Loads, stored["shares"] * stored["highest"], stored["peaks"], strict=True))


def write_climates(folder: Path) -> None:
    for name in CLIMATES[1:]:
        (source,) = (source for source in packaged_weather() if source.endswith(name.replace(" ", "_")))
        (folder / climate_file(name)).write_bytes(packed(climate_named(source)))


def remake(
    runs: Annotated[Path, typer.Argument(help="The training runs' loads. If it is missing, they are simulated.")],
    folder: Annotated[Path, typer.Argument(help="Where the study and its climates go.")],
) -> None:
    """On two cores, the runs take about 40 minutes and the fit about 20. Stopped runs carry on where they were."""
    designs = training_designs()
    if not runs.exists():
        cases = (case_of(*design) for design in placed(designs))
        batch = run_batch(cases, len(designs), Running(), lambda share, doing: print(doing, end="\r"))
        if batch.failures:
            raise SimulationFailed(" ".join(batch.notes))
        write_runs(runs, [simulation.loads for simulation in batch.simulations if simulation.loads])
    folder.mkdir(parents=True, exist_ok=True)
    storage.write(trained(designs, read_runs(runs), print), folder / STUDY_FILE)
    write_climates(folder)
    print(f"Wrote {folder / STUDY_FILE}.")


if __name__ == "__main__":
    typer.run(remake)
