"""Items of each kind, from JSON and back."""

import re
from typing import Any

import numpy as np

from causal_engine import BadInput
from causal_engine.errors import shown
from katydid_gh.declarations import Kind, Port

from .component import Canvas
from .massings import context_of, massing_of, measured
from .studies import path_of, study_of
from .units import number_in

_WANTED = {"geometry": "a closed solid", "surfaces": "a Brep or a mesh", "boolean": "True or False", "point": "a point"}


def read_item(canvas: Canvas, port: Port, item: Any) -> Any:
    kind, name = port.kind, port.name
    if kind == "study":
        return study_of(canvas, item, name)
    if kind == "massing":
        return measured(canvas, [item]) if isinstance(item, dict) else massing_of(canvas, item, name)
    if kind in ("geometry", "surfaces", "context") and isinstance(item, dict):
        return item
    if kind == "context":
        return context_of(canvas, item, name)
    if kind == "point":
        parts = re.split(r"[,;\s]+", item.strip("{}() ")) if isinstance(item, str) else item
        if isinstance(parts, list) and len(parts) == 3:
            return np.array([number_in(part, name) for part in parts])
    if kind == "number":
        return number_in(item, name)
    if kind == "boolean" and isinstance(item, bool):
        return item
    if kind in ("text", "path", "question", "value") and isinstance(item, str):
        return path_of(item) if kind == "path" else item.strip()
    if kind in ("text", "value") and isinstance(item, int | float):
        return item if kind == "value" else f"{item:.15g}"
    found = "geometry" if isinstance(item, dict) else shown(item)
    raise BadInput(f"{name}: {found} does not fit here. Give {_WANTED.get(kind, 'text')}.", name)


def written_item(canvas: Canvas, kind: Kind, value: Any) -> Any:
    if kind in ("study", "massing", "context", "question"):
        return value._asdict()
    if kind in ("point", "polyline"):
        return np.ravel(value).tolist()
    return value.to_json() if kind == "mesh" else value
