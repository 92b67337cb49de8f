"""Checking an answer with EnergyPlus, and refining a study with its runs."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from pydantic import Field, SkipValidation

from causal_engine import BadInput, Study
from causal_engine.building.design_space import checked_sample
from causal_engine.building.verification import Verified
from causal_engine.files import stamp
from causal_engine.studies.simulating import RUNS

from ..errors import Conflict
from ..jobs import Job, Pending
from ..library import Library
from ..schemas import DesignRequest, Name, StudyRequest, Value, WhatIfRequest
from ..simulating import SCHEDULER, SimulateReply, beside_the_server, simulated
from .asking import _design
from .registry import operation

_SAVE_AS = "Leave the study as it is, and keep the refined one under a new name. The starter needs it."


class VerifyRequest(WhatIfRequest):
    keep: Name | None = Field(None, description="The whole path of a folder, for the input files and reports.")
    add: bool = Field(False, description="Then add the runs to the study, and refit it.")
    save_as: Name | None = Field(None, description=f"{_SAVE_AS} It implies add.")


class SimulateRequest(DesignRequest, StudyRequest):
    ranges: dict[Name, SkipValidation[tuple[Value, Value]]] | None = Field(
        None,
        description="By lever, [low, high]. Others then vary only if they are undecided. Default: all vary.",
        examples=[{"u_wall": [0.1, 0.4]}],
    )
    runs: int = Field(RUNS, description="How many to add.")
    method: Name = Field("sobol", description="sobol, or lhs for a Latin hypercube.")
    seed: int = 0
    cluster: bool = Field(False, description=f"Run them on the scheduler that the server's {SCHEDULER} names.")
    save_as: Name | None = Field(None, description=_SAVE_AS)


@operation("POST", "/v1/studies/<name>/verify")
def verify(library: Library, name: str, request: VerifyRequest) -> Verified | Pending:
    """A what-if answered by EnergyPlus, with the estimate for the same designs beside it."""
    study = library.study(name, request.weather, request.phase)
    question = request.change, request.given, request.hold, _design(library, request).massing, request.outcomes
    if request.keep is not None and not Path(request.keep).is_absolute():
        raise BadInput(f"keep: {request.keep} is a relative path. Give the whole path.", "keep")
    target = _target(library, name, request.save_as) if request.add or request.save_as is not None else None

    def work(job: Job) -> Verified:
        found = library.verifier.run(job, Study.verify, study, *question, keep=request.keep)

        def add(latest: Study) -> tuple[Study, None]:
            return library.simulator.run(job, Study.refined, latest, found.simulations), None

        if target:
            _replaced(library, job, name, request, target, add)
        return found.without_runs()

    return library.jobs.start(work)


@operation("POST", "/v1/studies/<name>/simulate")
def simulate(library: Library, name: str, request: SimulateRequest) -> SimulateReply | Pending:
    """Simulate a sample of designs, add the runs to the study and refit it. Asked again, a stopped one carries on."""
    target = _target(library, name, request.save_as)
    design: dict[str, Any] = {
        "ranges": request.ranges,
        "given": request.given,
        "massing": _design(library, request).massing,
    }
    # These refuse before the job has to queue.
    library.study(name, request.weather, request.phase).design_space(**design)
    checked_sample(request.runs, request.method, request.seed)
    options = request.model_dump(include={"runs", "method", "seed"}) | beside_the_server(request.cluster)

    def work(job: Job) -> SimulateReply:
        def refine(latest: Study) -> tuple[Study, SimulateReply]:
            return library.simulator.run(job, simulated, latest, request.save_as or name, design, **options)

        return _replaced(library, job, name, request, target, refine)

    return library.jobs.start(work)


def _target(library: Library, name: str, save_as: str | None) -> Path:
    file = library.shelf.file_of(name) if save_as is None else library.shelf.place_for(save_as)
    if file is None:
        raise BadInput("save_as: the starter itself never changes. Give a name for your copy of it.", "save_as")
    if save_as is not None and stamp(file):
        raise Conflict(f"save_as: there is a study called {save_as!r}. Choose another name.", "save_as")
    return file


def _replaced[T](
    library: Library,
    job: Job,
    name: str,
    request: VerifyRequest | SimulateRequest,
    target: Path,
    refine: Callable[[Study], tuple[Study, T]],
) -> T:
    """The study is read when the job's turn comes, so that it has the runs of those before it."""
    with library.simulator.turn(job):
        over = stamp(target) if request.save_as is None else None
        refined, reply = refine(library.study(name, request.weather, request.phase))
        library.shelf.write(target, refined, over)
        return reply
