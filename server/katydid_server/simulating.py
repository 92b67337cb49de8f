"""What HTTP, the command line and the components share of running EnergyPlus."""

import os
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from causal_engine import BadInput, Study

if TYPE_CHECKING:
    from causal_engine.building.energyplus.batch import Batch

SCHEDULER = "KATYDID_SCHEDULER"


@dataclass
class FailedRun:
    design: dict[str, float | str]
    message: str  # with EnergyPlus's own words


@dataclass
class SimulateReply:
    name: str
    model: str
    runs: int  # that were added, with those that failed
    reused: int  # had been simulated before
    failures: list[FailedRun]
    ranges: dict[str, tuple[float, float]]
    notes: list[str]


def simulated(study: Study, name: str, design: dict[str, Any], **options: Any) -> tuple[Study, SimulateReply]:
    """`design` has the arguments of `Study.design_space`, and `options` the rest of those of `Study.simulate`."""
    batches: list[Batch] = []
    space, refined = study.design_space(**design), study.simulate(**design, **options, report=batches.append)
    (batch,) = batches
    failures = [FailedRun(simulation.design, simulation.failure) for simulation in batch.failures]
    counts = len(batch.simulations), batch.reused
    return refined, SimulateReply(name, refined.version, *counts, failures, space.ranges, space.notes + batch.notes)


def beside_the_server(cluster: bool) -> dict[str, Any]:
    """Where a server's batch runs. A scheduler can run code in its client, so no request may name one."""
    from causal_engine.building.energyplus.pools import cores

    if not cluster:
        return {"workers": max(1, cores() - 1)}  # live answers keep a core
    if not os.environ.get(SCHEDULER):
        raise BadInput(
            f"cluster: the server knows of none. Set {SCHEDULER} to the scheduler's address, and start it again.",
            "cluster",
        )
    return {"scheduler": os.environ[SCHEDULER]}
