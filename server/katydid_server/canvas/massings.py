"""Massings and contexts on wires: read once, and then named by the hash of what they were read from."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import orjson

from causal_engine import BadInput, Massing, Neighbours
from causal_engine.building.geometry.triangles import Mesh

from ..errors import NotUploaded
from .component import Canvas
from .tokens import packed, unpacked


@dataclass(frozen=True)
class Surroundings:
    neighbours: Neighbours
    source: bytes  # JSON of its meshes
    id: str

    @property
    def nbytes(self) -> int:
        return len(self.source) + self.neighbours.nbytes

    def token(self, whole: bool) -> str:
        return packed("context", {"id": self.id, "source": self.source.decode() if whole else None})


@dataclass(frozen=True)
class Measured:
    massing: Massing
    source: bytes  # JSON of its solids and options
    around: Surroundings | None
    id: str
    name: str = ""

    def token(self, whole: bool) -> str:
        """A whole token holds the geometry, and outlives the server."""
        source, around = (self.source.decode(), self.around and self.around.source.decode()) if whole else (None, None)
        return packed("massing", {"id": self.id, "name": self.name, "source": source, "context": around})


def measured(canvas: Canvas, solids: list[Any], around: Surroundings | None = None, **options: Any) -> Measured:
    """From solids as they came on the wire, each with flat lists of `vertices` and `faces`."""
    options = {name: value for name, value in options.items() if value is not None}
    content = {"solids": solids, "options": {"unit": canvas.metres_per_unit} | options}
    return _kept(canvas, orjson.dumps(content, option=orjson.OPT_SERIALIZE_NUMPY), content, around)


def massing_of(canvas: Canvas, token: Any, field: str) -> Measured:
    content = unpacked("massing", token, field, "Massing", id=str, name=str, source=str | None, context=str | None)
    try:
        found = canvas.library.wired[content["id"]]
    except NotUploaded:
        if content["source"] is None:
            raise
        around = _kept_context(canvas, content["context"].encode(), None) if content["context"] else None
        found = _kept(canvas, content["source"].encode(), None, around)
    return replace(found, name=content["name"])


def surroundings(canvas: Canvas, items: list[Any]) -> Surroundings | None:
    """One context from meshes as they came on the wire, and from contexts that have been read."""
    if not items or (len(items) == 1 and isinstance(items[0], Surroundings)):
        return next(iter(items), None)
    meshes = [m for item in items for m in (orjson.loads(item.source) if isinstance(item, Surroundings) else [item])]
    return _kept_context(canvas, orjson.dumps(meshes, option=orjson.OPT_SERIALIZE_NUMPY), meshes)


def context_of(canvas: Canvas, token: Any, field: str) -> Surroundings:
    content = unpacked("context", token, field, "Context", id=str, source=str | None)
    if content["source"] is None or content["id"] in canvas.library.contexts:
        return canvas.library.contexts[content["id"]]
    return _kept_context(canvas, content["source"].encode(), None)


def _kept(canvas: Canvas, source: bytes, content: Any, around: Surroundings | None) -> Measured:
    named = source + around.id.encode() if around else source
    key = hashlib.sha256(named).hexdigest()
    if key in canvas.library.wired:
        return canvas.library.wired[key]
    with _reading("geometry", "a solid. Give closed Breps or meshes"):
        content = content or orjson.loads(source)
        meshes = _meshes(content["solids"])
        options = {str(name): value for name, value in content["options"].items() if name not in ("cls", "meshes")}
    options["context"] = around and around.neighbours
    massing = Massing.from_meshes(meshes, **options)
    found = Measured(massing, source, around, key)
    canvas.library.wired.add(named, found, len(source) + 8 * massing.triangles.nbytes, shared=around)
    return found


def _kept_context(canvas: Canvas, source: bytes, content: Any) -> Surroundings:
    key = hashlib.sha256(source).hexdigest()
    if key in canvas.library.contexts:
        return canvas.library.contexts[key]
    with _reading("context", "a surface or a solid. Give Breps or meshes"):
        meshes = _meshes(content or orjson.loads(source))
    found = Surroundings(Neighbours(meshes), source, key)
    canvas.library.contexts.add(source, found, found.nbytes)
    return found


def _meshes(items: Any) -> list[Mesh]:
    return [
        (np.array(item["vertices"], dtype=float).reshape(-1, 3), np.array(item["faces"]).reshape(-1, 3))
        for item in items
    ]


@contextmanager
def _reading(field: str, wanted: str) -> Iterator[None]:
    try:
        yield
    except TypeError, ValueError, KeyError, AttributeError:
        raise BadInput(f"{field}: an item is not {wanted}.", field) from None
