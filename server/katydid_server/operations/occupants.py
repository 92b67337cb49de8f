"""Learning occupants' habits from an experiment, and giving them to a building."""

from pathlib import Path
from typing import Any

from pydantic import Field, SkipValidation

from causal_engine import Graph
from causal_engine.files import stamp
from causal_engine.occupants.curves import CURVES

from ..errors import Conflict, NotUploaded
from ..jobs import Job, Pending
from ..library import Library
from ..occupants import OccupantsReply, learned_into
from ..schemas import Name, Request, Value
from .registry import operation


class OccupantsRequest(Request):
    table: Name = Field(description="A row for each event: the id of a file sent to /v1/tables, or its whole path.")
    outcome: Name | None = Field(None, description="The column that says whether the lights were on.")
    illuminance: Name | None = Field(None, description="The column of the lux on the desk.")
    context: list[Name] | None = Field(None, description="Default: all the other columns.")
    on: Name | None = Field(None, description="The outcome's word for lights that are on, if that is not plain.")
    pilot: str | None = Field(None, description="DAGitty text. Default: each column causes the outcome.")
    curve: Name = Field("hunt", description="The published model to start from: hunt or reinhart.")
    target: dict[Name, SkipValidation[Value]] | Name | None = Field(
        None, description="By lux, the share with the lights on; or a curve's name; or a table, as above."
    )
    trust: float | None = Field(None, description="Events that the target is worth. Default: the experiment decides.")
    inputs: list[Name] | None = Field(None, description="The columns that were set by design.")
    ignore: list[Name] | None = None
    corrections: dict[Name, dict[str, Any]] | None = Field(None, description="As for reading a table.")
    mix: dict[Name, dict[Name, SkipValidation[Value]]] | None = Field(
        None,
        description="By factor, the building's share of the time at some levels.",
        examples=[{"leaving": {"long": 0.1}}],
    )
    save_as: Name | None = Field(None, description="Keep a copy of the study with these occupants, under a new name.")


@operation("POST", "/v1/studies/<name>/occupants")
def occupants(library: Library, name: str, request: OccupantsRequest) -> OccupantsReply | Pending:
    """Augment a light-switching curve with an experiment, test its pilot graph, and rank its context."""
    study, table = library.study(name), _table(library, request.table, "table")
    file = None if request.save_as is None else library.shelf.place_for(request.save_as)
    if file and stamp(file):
        raise Conflict(f"save_as: there is a study called {request.save_as!r}. Choose another name.", "save_as")
    options = {key: value for key, value in request if key not in ("table", "save_as")}
    if request.pilot is not None:
        options["pilot"] = Graph.from_dagitty(request.pilot)
    if isinstance(request.target, str) and request.target.casefold() not in CURVES:
        options["target"] = _table(library, request.target, "target")

    def work(job: Job) -> OccupantsReply:
        report, made = library.editor.run(job, learned_into, study if file else None, table, reports=False, **options)
        if file is None or made is None:
            return OccupantsReply(report)
        return OccupantsReply(report, request.save_as, library.shelf.write(file, made, None).version)

    return library.jobs.start(work)


def _table(library: Library, key: str, field: str) -> Any:
    try:
        return Path(key) if Path(key).is_absolute() else library.tables[key]
    except NotUploaded as missing:
        raise NotUploaded(field + str(missing).removeprefix("table"), field) from None
