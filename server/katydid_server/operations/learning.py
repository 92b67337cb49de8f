"""Learning a study from a table, and seeing and changing its graph."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, SkipValidation

from causal_engine import BadInput, Graph, Knowledge, Study
from causal_engine.description import Entry, GraphDescription
from causal_engine.files import stamp
from causal_engine.graph.identification import Identification

from ..errors import Conflict
from ..jobs import Job, Pending
from ..library import Library
from ..replies import StudyReply, TableReply, study_reply, table_reply
from ..schemas import Name, Request, Value
from ..worker import Worker
from .registry import operation

_Names = list[Name] | None
_Known = Literal["building"] | dict[str, Any]
_KNOWLEDGE = 'The content of a knowledge file, or "building" for the building physics.'


class TableRequest(Request):
    table: Name = Field(description="The id of a file sent to /v1/tables, or its whole path on this machine.")
    outcomes: _Names = Field(None, description="Default: the out: columns.")
    inputs: _Names = Field(None, description="The columns that were set by design. Default: the in: columns.")
    ignore: _Names = None
    corrections: dict[Name, dict[str, Any]] | None = Field(
        None, description="By column, any of role, unit, type and period.", examples=[{"Bearing": {"period": 360}}]
    )

    def reading(self) -> dict[str, Any]:
        return self.model_dump(include={"outcomes", "inputs", "ignore", "corrections"}, exclude_none=True)


class LearnRequest(TableRequest):
    graph: str | None = Field(None, description="DAGitty text. Default: the graph is discovered.")
    method: Name | None = Field(None, description="auto, ges, pc, fci, boss or lingam.")
    formulas: dict[Name, str] | None = None
    per: Name | None = Field(None, description="The floor area to report outcomes per.")
    knowledge: _Known | None = Field(None, description=_KNOWLEDGE)
    mapping: dict[Name, Name] | None = Field(None, description="By column, its name in the knowledge.")
    overwrite: bool = Field(False, description="Replace a study of this name, and its history.")


class ChangeRequest(Request):
    revision: int | None = Field(None, description="The one that you saw. If there is a later one, the reply is 409.")
    save_as: Name | None = Field(None, description="Leave the study as it is, and keep the result under a new name.")


class EditRequest(ChangeRequest):
    edits: list[str] = Field(
        description="Made together, or not at all. One may be a whole graph in DAGitty text.",
        examples=[["reverse Window Area -> Wall Area", "WWR = mean(North, East, South, West)"]],
    )


class UndoRequest(ChangeRequest):
    to: int | None = Field(None, description="A revision to restore. Default: the one before the last change.")


class KnowledgeRequest(ChangeRequest):
    knowledge: _Known = Field(description=_KNOWLEDGE)
    mapping: dict[Name, Name] | None = Field(None, description="By column, its name in the knowledge.")


class GrowRequest(TableRequest, ChangeRequest):
    earlier: dict[Name, SkipValidation[Value]] | None = Field(
        None, description="By new column, the value that it had in the runs which the table lacks."
    )


class IdentifyRequest(Request):
    cause: Name
    effect: Name | None = Field(None, description="Default: the first outcome.")
    direct: bool = False


@dataclass
class TableUpload:
    id: str


@dataclass
class History:
    history: list[Entry]


@dataclass
class Drawings:
    dagitty: str
    dot: str
    svg: str


@operation("POST", "/v1/tables")
def add_table(library: Library, body: bytes) -> TableUpload:
    """Keep a CSV, TSV or xlsx file, sent as it is. Its id is the SHA-256 of this request's body."""
    return TableUpload(library.tables.add(body, body, len(body)))


@operation("POST", "/v1/tables/read")
def read_table(library: Library, request: TableRequest) -> TableReply | Pending:
    """What would be made of each column of a table, and what set aside."""
    table, reading = _table(library, request), request.reading()
    return library.jobs.start(lambda job: library.editor.run(job, table_reply, table, reading, reports=False))


@operation("POST", "/v1/studies/<name>/learn")
def learn(library: Library, name: str, request: LearnRequest) -> StudyReply | Pending:
    """Learn a study from a table, and keep it under this name."""
    file, table = library.shelf.place_for(name), _table(library, request)
    over = stamp(file)
    if over and not request.overwrite:
        raise Conflict(f"study: there is one called {name!r}. Choose another name, or set overwrite.", "study")
    options = request.model_dump(exclude={"table", "overwrite"}, exclude_none=True)
    if request.graph is not None:
        options["graph"] = Graph.from_dagitty(request.graph)

    def work(job: Job) -> StudyReply:
        study = library.learner.run(job, Study.from_table, table, **options)
        return study_reply(name, library.shelf.write(file, study, over))

    return library.jobs.start(work)


@operation("POST", "/v1/studies/<name>/edit")
def edit(library: Library, name: str, request: EditRequest) -> StudyReply | Pending:
    """Edit the graph, and fit again what that touches."""
    return _changed(library, library.editor, name, request, Study.edit, request.edits)


@operation("POST", "/v1/studies/<name>/undo")
def undo(library: Library, name: str, request: UndoRequest) -> StudyReply | Pending:
    """Go back one change, or to any revision. The history keeps all of them."""
    if request.to is None:
        return _changed(library, library.editor, name, request, Study.undo)
    return _changed(library, library.editor, name, request, Study.restore, request.to)


@operation("POST", "/v1/studies/<name>/knowledge")
def apply_knowledge(library: Library, name: str, request: KnowledgeRequest) -> StudyReply | Pending:
    """Apply knowledge to a study."""
    known = request.knowledge if request.knowledge == "building" else Knowledge.from_dict(request.knowledge)
    return _changed(library, library.learner, name, request, Study.apply, known, request.mapping)


@operation("POST", "/v1/studies/<name>/grow")
def grow(library: Library, name: str, request: GrowRequest) -> StudyReply | Pending:
    """Add a table's new runs and columns to a study."""
    table = _table(library, request)
    return _changed(library, library.learner, name, request, Study.grow, table, request.earlier, **request.reading())


@operation("GET", "/v1/studies/<name>/knowledge")
def knowledge(library: Library, name: str) -> dict[str, Any]:
    """What was applied to a study or decided in its edits, as the content of a knowledge file."""
    return library.study(name).knowledge.to_dict()


@operation("GET", "/v1/studies/<name>/history")
def history(library: Library, name: str) -> History:
    """A study's revisions, oldest first."""
    return History(library.study(name).history)


@operation("GET", "/v1/studies/<name>/graph")
def graph(library: Library, name: str) -> GraphDescription:
    """Each edge with its origin and stability, and the formulas."""
    return library.study(name).describe_graph()


@operation("GET", "/v1/studies/<name>/drawings")
def drawings(library: Library, name: str) -> Drawings:
    """The graph as DAGitty text, DOT and SVG."""
    study = library.study(name)
    return Drawings(study.named_graph.to_dagitty(), study.named_graph.to_dot(), study.to_svg())


@operation("POST", "/v1/studies/<name>/identify")
def identify(library: Library, name: str, request: IdentifyRequest) -> Identification | Pending:
    """What to hold, and what to leave free, to read an effect from data."""
    study = library.study(name)
    return library.jobs.start(lambda job: study.identify(request.cause, request.effect, request.direct))


def _table(library: Library, request: TableRequest) -> Any:
    return Path(request.table) if Path(request.table).is_absolute() else library.tables[request.table]


def _changed(
    library: Library,
    worker: Worker,
    name: str,
    request: ChangeRequest,
    change: Callable[..., Study],
    *arguments: Any,
    **keywords: Any,
) -> Any:
    source = library.shelf.file_of(name)
    target = source if request.save_as is None else library.shelf.place_for(request.save_as)
    if target is None:
        raise BadInput("save_as: the starter itself never changes. Give a name for your copy of it.", "save_as")
    if request.save_as is not None and stamp(target):
        raise Conflict(f"save_as: there is a study called {request.save_as!r}. Choose another name.", "save_as")

    def work(job: Job) -> StudyReply:
        with worker.turn(job):
            over, study = stamp(target) if request.save_as is None else None, library.shelf.at(source)
            if request.revision not in (None, study.revision):
                raise Conflict(
                    f"revision: {name} is at {study.revision} now, after: {study.history[-1].action}. "
                    "Look at it, and try again.",
                    "revision",
                )
            changed = worker.run(job, change, study, *arguments, **keywords)
            return study_reply(request.save_as or name, library.shelf.write(target, changed, over))

    return library.jobs.start(work)
