"""Reading Rhino's data. rhino3dm can hang or crash on damaged data, so it runs in a process of its own."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any

from ...apart import KeptApart, run_apart
from ...errors import BadInput, shown
from .triangles import Mesh

DAMAGED = "massing: the file is damaged or is not a .3dm. Save it again from Rhino."
DAMAGED_OBJECT = "massing: an object's data is damaged. Send it again, or run Rhino's Mesh on it first."
MAX_OBJECTS = 20_000
_ENCODING = {"version": int, "archive3dm": int, "opennurbs": int, "data": str}
_DECODER = KeptApart("causal_engine.building.geometry.rhino")


@dataclass(frozen=True)
class RhinoFile:
    """What a .3dm holds of a massing."""

    meshes: list[Mesh]
    owners: list[int]  # for each mesh, its object's place among those chosen
    metres_per_unit: float | None
    north: float
    layers: list[str]  # every layer with a closed solid on it, to suggest
    context: list[Mesh]


def read_3dm(content: bytes, layer: str | None, context: Sequence[str] = ()) -> RhinoFile:
    """The surfaces and solids on a layer and its sublayers, or else all that are visible; and apart, the context's."""
    seconds = 15 + len(content) / 1e6 * 5
    return run_apart(_read, content, layer, context, seconds=seconds, failure=BadInput(DAMAGED, "massing"))


def decoded(objects: list[dict[str, Any]], tolerance: float) -> list[Mesh]:
    """A mesh in model units for each Brep, Extrusion, Mesh or SubD, given as rhino3dm's `Encode` writes them."""
    if isinstance(tolerance, bool) or not isinstance(tolerance, Real) or not 0 < tolerance < 1e6:
        raise BadInput(f"tolerance: {shown(tolerance)} is not a positive number. Give the model's.", "tolerance")
    if not isinstance(objects, list | tuple) or len(objects) > MAX_OBJECTS:
        raise BadInput(f"massing: give a list of at most {MAX_OBJECTS:,} objects.", "massing")
    for item in objects:
        if not isinstance(item, dict) or not all(isinstance(item.get(key), kind) for key, kind in _ENCODING.items()):
            raise BadInput(f"massing: {shown(item)} is not a Brep, Extrusion, Mesh or SubD. Give a solid.", "massing")
    seconds = 10 + sum(len(item["data"]) for item in objects) / 1e6 * 5
    failure = BadInput(DAMAGED_OBJECT, "massing")
    return _DECODER.run(_decode, objects, float(tolerance), seconds=seconds, failure=failure) if objects else []


def layer_advice(layers: list[str]) -> str:
    """Where the closed solids are, for someone whose choice of objects failed."""
    return f"To choose by layer, name one with closed solids: {', '.join(map(repr, layers[:12]))}." if layers else ""


def _decode(objects: list[dict[str, Any]], tolerance: float) -> list[Mesh]:
    from .rhino import meshes_of

    return meshes_of(objects, tolerance)


def _read(content: bytes, layer: str | None, context: Sequence[str]) -> RhinoFile:
    from .rhino import contents_of

    return contents_of(content, layer, context)
