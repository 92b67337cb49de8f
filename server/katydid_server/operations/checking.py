"""Testing a study, and one of its answers."""

from pydantic import Field, SkipValidation

from causal_engine import Study
from causal_engine.checks.verdict import Verdict

from ..jobs import Pending
from ..library import Library
from ..schemas import Name, Value, WhatIfRequest
from .asking import _design
from .registry import operation


class CheckRequest(WhatIfRequest):
    change: dict[Name, SkipValidation[Value | tuple[Value, Value]]] = Field(
        {}, description="As for a what-if. Without it, only the graph and the mechanisms are tested."
    )


@operation("POST", "/v1/studies/<name>/check")
def check(library: Library, name: str, request: CheckRequest) -> Verdict | Pending:
    """Test the graph and the mechanisms against the runs, and the answer to a what-if. A refusal is a verdict too."""
    study = library.study(name, request.weather, request.phase)
    question = request.change, request.given, request.hold, _design(library, request).massing, request.outcomes
    return library.jobs.start(lambda job: library.learner.run(job, Study.check, study, *question))
