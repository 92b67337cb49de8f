"""How busy a batch keeps the cores with simulation: python -m benchmarks.batch [--runs N] [--refit]

It times `katydid simulate` on the sample massing, from its start to the end of its last run. Only the processor time
of EnergyPlus's own processes counts as simulation. Run it on an idle Linux machine, which alone reports that time.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

from causal_engine.building.energyplus.pools import cores
from causal_engine.studies.simulating import RUNS
from katydid_server.demo import write_sample


def measure(folder: Path, runs: int, refit: bool) -> None:
    write_sample(folder / "sample.3dm")
    command = [sys.executable, "-m", "katydid_server", "simulate", "--runs", str(runs), "--json"]
    command += ["--massing", str(folder / "sample.3dm"), "-o", str(folder / "refined.katydid")]
    empty_journal, start = os.environ | {"KATYDID_HOME": str(folder)}, time.perf_counter()
    with psutil.Popen(command, env=empty_journal, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        try:
            helpers = 0.0
            for line in map(bytes.decode, process.stderr):
                times = process.cpu_times()
                if line.startswith("0 of"):
                    helpers = times.children_user + times.children_system
                if line.startswith(f"{runs} of {runs} runs"):
                    break
            else:
                sys.exit("The batch did not finish. Run `katydid simulate` to see why.")
            batch, simulating = time.perf_counter() - start, times.children_user + times.children_system - helpers
            print(f"{line.strip()} on {cores()} cores in {batch:.1f} s, at {simulating / runs:.2f} s for each")
            print(f"  Cores busy with simulation, from the command's start: {simulating / cores() / batch:.1%}")
            print(f"  Cores busy with Katydid's own work: {(times.user + times.system) / cores() / batch:.1%}")
            if refit:
                process.communicate()
                whole = time.perf_counter() - start
                print(f"  The refit after it takes {(whole - batch) / batch:.2f} times as long as the batch")
                print(f"  Cores busy with simulation, with the refit counted: {simulating / cores() / whole:.1%}")
        finally:
            if process.poll() is None:
                process.kill()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=RUNS)
    parser.add_argument("--refit", action="store_true", help="wait for the refit, and time it too")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        measure(Path(folder), arguments.runs, arguments.refit)


if __name__ == "__main__":
    main()
