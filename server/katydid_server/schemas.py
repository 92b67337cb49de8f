"""The shapes of requests and replies. Values are checked by the engine, which knows each variable's domain."""

from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import Base64Bytes, BaseModel, ConfigDict, Field, SkipValidation, ValidationError, field_validator

from causal_engine import BadInput, Massing, __version__
from causal_engine.building.starter import CLIMATES
from causal_engine.checks.opinion import SecondOpinion
from causal_engine.errors import listed, shown, suggestion
from katydid_gh.declarations import PROTOCOL

from .errors import WrongVersion

Value = float | str | bool
Name = Annotated[str, Field(max_length=1000)]
_MOST_NAMES = 1000


class Request(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class MeshRequest(Request):
    vertices: SkipValidation[list[tuple[float, float, float]]]
    faces: SkipValidation[list[list[int]]] = Field(
        description="Vertex indices, three or more to a face, in any winding."
    )


class MassingRequest(Request):
    """Closed solids: either `meshes` or a `file`."""

    meshes: list[MeshRequest] | None = Field(None, max_length=20_000)
    file: Base64Bytes | None = Field(None, description="A .3dm, in base64.")
    layer: Name | None = Field(
        None, description="The file's layer, by name or full path. Default: all that is visible."
    )
    unit: SkipValidation[str | float | None] = Field(
        None, description="Such as mm or ft, or metres per unit. Default: the file's, or m."
    )
    north: float | None = Field(None, description="Degrees anticlockwise from +Y. Default: the file's, or 0.")
    floor_height: SkipValidation[float | list[float | None] | None] = Field(
        None, description="In metres: one for all solids, or one for each."
    )
    floors: float | None = None
    levels: SkipValidation[list[float] | list[list[float] | None] | None] = Field(
        None, description="The z of each floor in the model's unit: one list for all solids, or one for each."
    )
    ground: float | None = Field(None, description="The z of the ground in the model's unit.")
    context: list[Name | MeshRequest] | None = Field(
        None,
        max_length=20_000,
        description="Neighbours, terrain and trees: meshes, open or closed, or the file's layers.",
    )

    def measured(self) -> Massing:
        options = self.model_dump(exclude={"meshes", "file", "layer", "context"}, exclude_none=True, warnings=False)
        if self.context is not None:
            options["context"] = [it if isinstance(it, str) else (it.vertices, it.faces) for it in self.context]
        if self.file is not None and self.meshes is None:
            return Massing.from_3dm(self.file, self.layer, **options)
        if self.meshes is None or self.file is not None or self.layer is not None:
            raise BadInput("massing: give either meshes, or a file with an optional layer.", "massing")
        return Massing.from_meshes([(mesh.vertices, mesh.faces) for mesh in self.meshes], **options)


class StudyRequest(Request):
    weather: Name | None = Field(
        None,
        description=f"The id of an EPW sent to /v1/weather, or {listed(CLIMATES, 'or')}. Default: the study's site.",
    )
    phase: Name | None = Field(
        None, description="massing, facade, materials or operation: what later phases decide stays undecided."
    )


class DesignRequest(Request):
    given: dict[Name, SkipValidation[Value | None]] | None = Field(
        None, description="Facts about the design as it stands. The rest is undecided."
    )
    massing: Name | MassingRequest | None = Field(
        None, description="The id of a massing sent to /v1/massings, or one itself."
    )


class OutcomesRequest(StudyRequest):
    outcomes: list[Name] | None = Field(
        None, max_length=_MOST_NAMES, description="Such as its further_outcomes. Default: the study's outcomes."
    )


class LeversRequest(DesignRequest, OutcomesRequest):
    pass


class CompareRequest(OutcomesRequest):
    baseline: DesignRequest
    design: DesignRequest


class RankRequest(StudyRequest):
    designs: dict[Name, DesignRequest] = Field(max_length=_MOST_NAMES, description="By name.")
    outcome: Name | None = Field(None, description="Default: the starter's load_intensity, or the first outcome.")


class ComponentRequest(Request):
    """One solution of a Grasshopper component."""

    protocol: int
    metres_per_unit: float = Field(1.0, gt=1e-12, lt=1e12, description="Of the Rhino document.")
    folder: str | None = Field(None, description="Where relative paths start.")
    memory: str | None = Field(None, description="What the last solution asked to have kept.")
    inputs: dict[Name, list[tuple[list[int], list[Any]]]] = Field(
        description="By wired input, its branches as [path, items]."
    )

    @field_validator("protocol")
    @classmethod
    def _spoken(cls, protocol: int) -> int:
        if protocol != PROTOCOL:
            older, remedy = "older", "Replace it with a new one from the Katydid tab."
            if protocol > PROTOCOL:
                older, remedy = "newer", "Install the newer Katydid."
            raise WrongVersion(
                f"This component is {older} than the Katydid server, {__version__}. {remedy}", "protocol"
            )
        return protocol


class WhatIfRequest(LeversRequest):
    change: dict[Name, SkipValidation[Value | tuple[Value, Value]]] = Field(
        description="By name, a new value or a pair [from, to]. Descendants follow.",
        examples=[{"floor_height": [3.0, 3.2]}],
    )
    hold: list[Name] | None = Field(None, max_length=_MOST_NAMES, description="Descendants to keep as they were.")


class PredictRequest(OutcomesRequest):
    designs: dict[Name, Annotated[list[SkipValidation[Value]], Field(max_length=100_000)]] = Field(
        max_length=_MOST_NAMES,
        description="By input, a value for each design. Inputs that are left out are averaged over.",
        examples=[{"floor_height": [3.0, 3.5], "floors": [3, 3]}],
    )


@dataclass
class Prediction:
    outcomes: dict[str, list[float]]
    warnings: list[str]
    model: str


@dataclass
class Opinions:
    outcomes: dict[str, SecondOpinion]


@dataclass
class Cancellation:
    cancelled: bool  # false if it was too late


@dataclass
class Health:
    status: str
    version: str
    protocol: int  # of the components


@dataclass
class StudyList:
    studies: list[str]


@dataclass
class MassingReply:
    id: str
    measures: dict[str, float | dict[str, float]]
    notes: list[str]  # what was assumed


@dataclass
class WeatherReply:
    id: str
    site: str


@dataclass
class Fault:
    code: str
    message: str
    field: str | None


@dataclass
class ErrorReply:
    error: Fault


_UNION_MEMBERS = (MassingRequest.__name__, MeshRequest.__name__, "constrained-str")


def parsed[R: Request](kind: type[R], body: bytes) -> R:
    try:
        return kind.model_validate_json(body)
    except ValidationError as error:
        # A misspelt key explains a missing one. Of a union's complaints, the deepest is about what was meant.
        fault = max(error.errors()[:100], key=lambda fault: (fault["type"] == "extra_forbidden", len(fault["loc"])))
        raise _refusal(kind, fault) from None


def _refusal(kind: type[Request], fault: Any) -> BadInput:
    if not fault["loc"]:
        keys = ", ".join(kind.model_fields)
        return BadInput(f"body: {fault['msg']}. Send a JSON object, with keys from: {keys}.", "body")
    path = [str(part)[:80] for part in fault["loc"] if part not in _UNION_MEMBERS]
    field = ".".join(path)
    if fault["type"] == "extra_forbidden":
        owners: dict[str, type[Request]] = {"meshes": MeshRequest, "context": MeshRequest, "massing": MassingRequest}
        owner = next((owners[key] for key in owners if key in path[:-1]), DesignRequest if len(path) > 1 else kind)
        return BadInput(f"{field}: there is no such key. {suggestion(path[-1], owner.model_fields)}", field)
    if fault["type"] == "missing":
        return BadInput(f"{field}: it is missing. Add it.", field)
    return BadInput(f"{field}: {shown(fault['input'])} does not fit. {fault['msg']}.", field)
