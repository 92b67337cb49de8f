"""The components as Hops endpoints, for Rhino 7 and for those who want no plugin."""

import base64
import re
from collections.abc import Callable
from decimal import Decimal
from typing import Any

import orjson
from flask import Blueprint, Response, request
from pydantic import BaseModel, Field, Json, ValidationError

from causal_engine import BadInput, KatydidError
from causal_engine.building.geometry.units import metres_per
from causal_engine.errors import shown, suggestion
from katydid_gh.declarations import Port

from .canvas import COMPONENTS
from .canvas.component import Canvas, Component
from .canvas.solving import Tree, solved
from .errors import NotFound
from .library import Library

ENDPOINTS = {name.replace("_", ""): component for name, component in COMPONENTS.items()}
_OUTPUT_TYPES = {"number": "Number", "point": "Point", "polyline": "Curve", "mesh": "Mesh"}


class _Item(BaseModel):
    data: Json[Any] | None


class _Parameter(BaseModel):
    ParamName: str
    InnerTree: dict[str, list[_Item]] = {}


class _Solve(BaseModel):
    pointer: str
    modelunits: str | None = None
    absolutetolerance: float = Field(0, allow_inf_nan=False)
    values: list[_Parameter] = []


def blueprint(library: Library, is_token: Callable[[str], bool]) -> Blueprint:
    """Descriptions and solves on the starter are public. Files and other studies need the token, as the API key."""
    hops = Blueprint("hops", __name__)

    @hops.get("/hops")
    def functions() -> Response:
        return _json([{"Uri": f"{request.host_url}hops/{name}"} for name in ENDPOINTS])

    @hops.get("/hops/<name>")
    def describe(name: str) -> Response:
        return _json(_description(_endpoint(name)))

    @hops.post("/solve")
    def solve() -> Response:
        try:
            body = _Solve.model_validate_json(request.get_data(cache=False))
        except ValidationError as error:
            fault = error.errors()[0]
            raise BadInput(
                f"This is not a Hops request ({shown(fault['loc'])}: {fault['msg']}). Update Hops."
            ) from None
        component = _endpoint(body.pointer.rstrip("/").rpartition("/")[2])
        scale = 1.0 if body.modelunits in (None, "", "None", "Unset") else metres_per(body.modelunits or "")
        trusted = is_token(request.headers.get("RhinoComputeKey", ""))
        canvas = Canvas(library, scale, trusted=trusted, native=False)
        tolerance = body.absolutetolerance or 0.001 / scale
        solution = solved(component, canvas, {value.ParamName: _tree(value, tolerance) for value in body.values})
        # Hops takes no nulls, and dropping them would shift the other items. So one failed run empties them all.
        whole = not any(None in items for tree in solution.outputs.values() for _, items in tree)
        values = [_output(port, solution.outputs[port.name] if whole else []) for port in component.declaration.outputs]
        # Hops keeps every 200 for good, so a failure must have another status.
        reply = {"values": [] if solution.errors else values, "warnings": solution.warnings, "errors": solution.errors}
        return _json(reply, 422 if solution.errors else 200)

    @hops.errorhandler(KatydidError)
    def refused(error: KatydidError) -> Response:
        status = 404 if isinstance(error, NotFound) and request.method == "GET" else 422
        return _json({"values": [], "warnings": [], "errors": [str(error)]}, status)

    return hops


def _json(content: Any, status: int = 200) -> Response:
    return Response(orjson.dumps(content), status, content_type="application/json")


def _endpoint(name: str) -> Component:
    if name.casefold() not in ENDPOINTS:
        raise NotFound(f"There is no Hops endpoint {shown(name)}. {suggestion(name, ENDPOINTS)}")
    return ENDPOINTS[name.casefold()]


def _description(component: Component) -> dict[str, Any]:
    """Rhino 7's Hops has no optional inputs. So numbers come as text, whose default is empty, which is undecided."""
    declaration = component.declaration
    geometry = {"ParamType": "Geometry"}
    typed = {"geometry": geometry, "surfaces": geometry, "boolean": {"ParamType": "Boolean", "Default": False}}
    tree = {"TreeAccess": True, "AtLeast": 1, "AtMost": 2**31 - 1}

    def named(port: Port) -> dict[str, str]:
        return {"Name": port.name, "Nickname": port.name, "Description": port.help}

    return {
        "Description": declaration.summary,
        "Icon": base64.b64encode(component.icon()).decode(),
        "InputNames": [port.name for port in declaration.inputs],
        "OutputNames": [port.name for port in declaration.outputs],
        "Inputs": [
            named(port) | tree | typed.get(port.kind, {"ParamType": "Text", "Default": ""})  # type: ignore[operator]
            for port in declaration.inputs
        ],
        "Outputs": [named(port) | {"ParamType": _OUTPUT_TYPES.get(port.kind, "Text")} for port in declaration.outputs],
    }


def _tree(parameter: _Parameter, tolerance: float) -> Tree:
    branches = [
        ([int(index) for index in re.findall(r"\d{1,9}", path)] or [0], [item.data for item in items])
        for path, items in parameter.InnerTree.items()
    ]
    sent = [item for _, items in branches for item in items]
    if not sent or (len(sent) == 1 and (sent[0] is False or sent[0] == "")):  # a default must not shape the outputs
        return []
    for _, items in branches:
        for k, item in enumerate(items):
            if isinstance(item, dict) and item.keys() == {"X", "Y", "Z"}:
                items[k] = [item["X"], item["Y"], item["Z"]]
    encoded = [(items, k) for _, items in branches for k, item in enumerate(items) if isinstance(item, dict)]
    if encoded:
        from causal_engine.building.geometry.rhino_file import decoded

        objects: list[Any] = [items[k] for items, k in encoded]
        for (items, k), (points, triangles) in zip(encoded, decoded(objects, tolerance), strict=True):
            items[k] = {"vertices": points.ravel(), "faces": triangles.ravel()}
    return list(branches)


def _output(port: Port, tree: Tree) -> dict[str, Any]:
    branches = {
        f"{{{';'.join(map(str, path))}}}": [
            {"type": kind, "data": data} for item in items for kind, data in _written(port, item)
        ]
        for path, items in tree
    }
    return {"ParamName": port.name, "InnerTree": branches}


def _written(port: Port, item: Any) -> list[tuple[str, str]]:
    if port.kind == "number":
        # Hops reads numbers in the user's own locale, and all agree on a number without a decimal point.
        sign, digits, exponent = Decimal(repr(float(item))).as_tuple()
        return [("System.Double", f"{'-' * sign}{''.join(map(str, digits))}E{exponent}")]
    if port.kind == "point":
        return [("Rhino.Geometry.Point3d", orjson.dumps(dict(zip("XYZ", item, strict=True))).decode())]
    if port.kind in ("polyline", "mesh"):
        geometry = _rhino_mesh(item) if port.kind == "mesh" else _rhino_polyline(item)
        return [(f"Rhino.Geometry.{type(geometry).__name__}", orjson.dumps(geometry.Encode()).decode())]
    # Some versions only strip the quotes and others decode the JSON, so nothing may need an escape.
    text = f"{item['text']} {item['token']}".replace("\n", " ") if isinstance(item, dict) else str(item)
    plain = re.sub(r"[\x00-\x09\x0b-\x1f]", " ", text).replace('"', "'").replace("\\", "/")
    return [("System.String", f'"{line}"') for line in plain.split("\n")]


def _threes(flat: list[Any]) -> Any:
    return zip(flat[::3], flat[1::3], flat[2::3], strict=True)


def _rhino_polyline(flat: list[float]) -> Any:
    import rhino3dm

    return rhino3dm.PolylineCurve([rhino3dm.Point3d(*point) for point in _threes(flat)])


def _rhino_mesh(item: dict[str, Any]) -> Any:
    import rhino3dm

    mesh: Any = rhino3dm.Mesh()
    mesh.Vertices.UseDoublePrecisionVertices = True
    for point, colour in zip(_threes(item["vertices"]), _threes(item["colours"]), strict=True):
        mesh.Vertices.Add(rhino3dm.Point3d(*point))
        mesh.VertexColors.Add(*colour)
    for face in _threes(item["faces"]):
        mesh.Faces.AddFace(*face)
    mesh.Normals.ComputeNormals()
    return mesh
