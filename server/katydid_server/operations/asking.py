"""Questions about a study, and what they need sent first."""

from functools import partial
from typing import Any

from causal_engine import Answer, BadInput, __version__
from causal_engine.building.climate import climate_of_epw
from causal_engine.building.verification import Verified
from causal_engine.checks.verdict import Verdict
from causal_engine.description import Description
from causal_engine.errors import shown, suggestion
from causal_engine.graph.identification import Identification
from causal_engine.questions.compare import Design, Ranking
from causal_engine.questions.levers import Levers
from katydid_gh.declarations import PROTOCOL

from ..canvas import COMPONENTS
from ..canvas.component import Canvas
from ..canvas.solving import Solution, solved
from ..errors import NotFound
from ..jobs import Job, Pending
from ..library import Library
from ..occupants import OccupantsReply
from ..replies import StudyReply, TableReply
from ..schemas import (
    Cancellation,
    CompareRequest,
    ComponentRequest,
    DesignRequest,
    Health,
    LeversRequest,
    MassingReply,
    MassingRequest,
    Opinions,
    Prediction,
    PredictRequest,
    RankRequest,
    StudyList,
    WeatherReply,
    WhatIfRequest,
)
from ..simulating import SimulateReply
from .registry import OPERATIONS, operation


@operation("GET", "/v1/health", public=True)
def health(library: Library) -> Health:
    """Whether the server is up, and its version."""
    return Health("ok", __version__, PROTOCOL)


@operation("GET", "/v1/openapi.json")
def openapi(library: Library) -> dict[str, Any]:
    """This API as an OpenAPI 3.1 document."""
    from ..openapi import document

    return document(OPERATIONS)


@operation("GET", "/v1/studies")
def studies(library: Library) -> StudyList:
    """The names of the open studies."""
    return StudyList(library.shelf.names)


@operation("GET", "/v1/studies/<name>")
def describe(library: Library, name: str) -> Description:
    """A study's variables and graph."""
    return library.study(name).describe()


@operation("POST", "/v1/studies/<name>/whatif")
def whatif(library: Library, name: str, request: WhatIfRequest) -> Answer:
    """The effect of an intervention, with its interval and its paths."""
    study, (given, massing) = library.study(name, request.weather, request.phase), _design(library, request)
    return study.whatif(request.change, given, request.hold, massing, request.outcomes)


@operation("POST", "/v1/studies/<name>/levers")
def levers(library: Library, name: str, request: LeversRequest) -> Levers:
    """The effect of a typical step in every input, ranked."""
    return library.study(name, request.weather, request.phase).levers(*_design(library, request), request.outcomes)


@operation("POST", "/v1/studies/<name>/compare")
def compare(library: Library, name: str, request: CompareRequest) -> Answer:
    """The effect of going from one design to another, split between what differs."""
    sides = _design(library, request.baseline), _design(library, request.design)
    return library.study(name, request.weather, request.phase).compare(*sides, request.outcomes)


@operation("POST", "/v1/studies/<name>/rank")
def rank(library: Library, name: str, request: RankRequest) -> Ranking:
    """Designs from the lowest outcome up, with paired intervals."""
    designs = {key: _design(library, design) for key, design in request.designs.items()}
    return library.study(name, request.weather, request.phase).rank(designs, request.outcome)


@operation("POST", "/v1/studies/<name>/predict")
def predict(library: Library, name: str, request: PredictRequest) -> Prediction:
    """The outcomes of many designs."""
    import pandas as pd

    study, lengths = (
        library.study(name, request.weather, request.phase),
        {key: len(cells) for key, cells in request.designs.items()},
    )
    if len(set(lengths.values())) > 1:
        raise BadInput(
            f"designs: the lists differ in length, {lengths}. Give each a value for every design.", "designs"
        )
    for key, cells in request.designs.items():
        study.model.variable(key, "designs")
        if any(isinstance(cell, list | dict) for cell in cells):
            raise BadInput(f"designs: {key} holds a list or an object. Give plain values.", f"designs.{key}")
    names = [study.model.variable(outcome, "outcomes").name for outcome in request.outcomes or study.outcomes]
    predicted = study.predict(pd.DataFrame(request.designs), names)
    outcomes = {outcome: predicted[outcome].tolist() for outcome in names}
    return Prediction(outcomes, predicted.attrs["warnings"], study.version)


@operation("POST", "/v1/massings")
def add_massing(library: Library, request: MassingRequest, body: bytes) -> MassingReply:
    """Measure a massing, and keep it for later questions. Its id is the SHA-256 of this request's body."""
    massing = request.measured()
    size = 8 * massing.triangles.nbytes + (2 * context.corners.nbytes if (context := massing.context) else 0)
    return MassingReply(library.massings.add(body, massing, size), massing.to_dict(), massing.notes)


@operation("POST", "/v1/weather")
def add_weather(library: Library, body: bytes) -> WeatherReply:
    """Keep an EPW file, sent as it is, for later questions. Its id is the SHA-256 of this request's body."""
    climate = climate_of_epw(body)
    return WeatherReply(library.weather.add(body, climate, len(body)), climate.name)


@operation("POST", "/v1/studies/<name>/second-opinion")
def second_opinion(library: Library, name: str, request: WhatIfRequest) -> Opinions | Pending:
    """The same question as a what-if, answered by DoWhy's back-door regression."""
    study, (given, massing) = library.study(name, request.weather, request.phase), _design(library, request)
    question = request.change, given, request.hold, massing, request.outcomes
    return library.jobs.start(
        lambda job: Opinions(study.second_opinion(*question, run=partial(library.editor.run, job, reports=False)))
    )


@operation("POST", "/v1/components/<name>")
def solve_component(library: Library, name: str, request: ComponentRequest) -> Solution | Pending:
    """Solve a Grasshopper component for all its branches. Slow work replies 202, with a job to poll."""
    if name not in COMPONENTS:
        raise NotFound(f"component: there is none called {shown(name)}. {suggestion(name, COMPONENTS)}", "component")

    def solve(job: Job) -> Solution:
        canvas = Canvas(library, request.metres_per_unit, request.folder, request.memory, job=job)
        return solved(COMPONENTS[name], canvas, request.inputs)  # type: ignore[arg-type]

    return library.jobs.start(solve, slow=COMPONENTS[name].slow, lapses=True)


@operation("GET", "/v1/jobs/<job>")
def job(
    library: Library, job: str
) -> (
    Solution
    | StudyReply
    | TableReply
    | Opinions
    | Identification
    | Verified
    | SimulateReply
    | Verdict
    | OccupantsReply
    | Pending
):
    """A job's result, once. Until then it replies 202, with its progress."""
    return library.jobs.poll(job)


@operation("DELETE", "/v1/jobs/<job>")
def cancel_job(library: Library, job: str) -> Cancellation:
    """Stop a job. Nothing is saved of one that is stopped."""
    return Cancellation(library.jobs.cancel(job))


def _design(library: Library, request: DesignRequest) -> Design:
    sent = request.massing
    return Design(request.given, library.massings[sent] if isinstance(sent, str) else sent.measured() if sent else None)
