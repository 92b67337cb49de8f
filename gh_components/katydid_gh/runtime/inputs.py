"""What arrives on wires, as the server reads it. Inputs have no type hints, which would turn a null into a zero."""

import math
from contextlib import suppress
from typing import Any

import Rhino

from ..client import ClientError
from ..declarations import Port
from .meshing import NoFaces, NotASolid, triangles_of

_WANTED = {
    "number": "a number",
    "boolean": "True or False",
    "value": "a number or text",
    "path": "a file's path",
    "point": "a point",
    "geometry": "closed Breps, extrusions, SubDs, meshes or blocks",
    "massing": "the output of a Massing component, or closed solids",
    "surfaces": "Breps, extrusions, SubDs, meshes or blocks",
    "context": "the output of a Context component, or Breps and meshes",
    "study": "the output of a Study component",
    "question": "the question output of a What If component",
}


def read_tree(port: Port, tree: Any) -> list:
    """A Grasshopper tree as [[path, items], ...]."""
    return [
        [list(path.Indices), [_read_item(port, index, item) for index, item in enumerate(branch)]]
        for path, branch in zip(tree.Paths, tree.Branches)
    ]


def _read_item(port: Port, index: int, item: Any) -> Any:
    if item is None:
        return None
    # Each script has its own copy of the Token class, so a token is known by its attribute.
    token = getattr(item, "katydid_token", None)
    try:
        if token is not None:
            if port.kind == item.kind:
                return token
            found = f"a {item.kind}"
        elif isinstance(item, (str, int, float)):
            return _read_scalar(port.kind, item)
        elif port.kind in ("geometry", "massing"):
            return triangles_of(item)
        elif port.kind in ("surfaces", "context"):
            with suppress(NoFaces):
                return triangles_of(item)
            return ""  # a site's layers hold curves, points and text too, and the server passes over a blank
        elif port.kind == "point" and isinstance(item, (Rhino.Geometry.Point3d, Rhino.Geometry.Vector3d)):
            return [item.X, item.Y, item.Z]
        elif port.kind == "point" and isinstance(item, Rhino.Geometry.Plane):
            return [item.OriginX, item.OriginY, item.OriginZ]
        else:
            found = f"a {type(item).__name__}"
    except NotASolid as error:
        found = str(error)
    except ValueError:
        found = repr(item)[:80]
    raise ClientError(f"{port.name}: item {index} is {found}. Give {_WANTED.get(port.kind, 'text')}.", "bad_input")


def _read_scalar(kind: str, item: Any) -> Any:
    """Converted as Grasshopper would: a panel gives only text, and a slider only numbers."""
    if isinstance(item, float) and not math.isfinite(item):
        raise ValueError
    if kind in ("text", "path"):
        return f"{item:.15g}" if isinstance(item, float) else str(item)
    if kind == "value":
        return item
    if kind == "number":
        with suppress(ValueError):
            if math.isfinite(float(item)):
                return float(item)
        return item  # the server may read more, such as "3.2 m"
    if kind == "boolean":
        if not isinstance(item, str):
            return bool(item)
        return bool(("false", "true", "0", "1").index(item.strip().lower()) % 2)
    if kind == "point":
        x, y, z = (float(part) for part in str(item).strip().strip("{}").split(","))
        return [x, y, z]
    if kind in ("study", "massing", "context", "question") and isinstance(item, str):
        return item
    raise ValueError
