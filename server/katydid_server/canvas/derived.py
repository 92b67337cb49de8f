"""Studies that components make. Each is kept under a hash of its making, so that solving again costs nothing."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import orjson

from causal_engine import BadInput, Study, __version__
from causal_engine.files import stamp
from katydid_gh.address import cache_folder

from ..shelf import SUFFIX
from ..worker import Worker
from .component import Canvas
from .studies import located

_FILES_KEPT = 64


def key_of(*making: Any) -> str:
    return hashlib.sha256(orjson.dumps(making)).hexdigest()[:24]


def is_cached(file: Path) -> bool:
    return file.parent == cache_folder()


def cache_file(key: str) -> Path:
    return cache_folder() / f"{key_of(key, __version__)}{SUFFIX}"


def cached(canvas: Canvas, worker: Worker, key: str, make: Callable[[], Study], source: Path | None = None) -> Path:
    """The file of a study that is made from `source`, and so must not push that out of the cache."""
    file = cache_file(key)
    if not stamp(file):
        with worker.turn(canvas.job):
            if not stamp(file):  # an earlier request may have made it meanwhile
                canvas.library.shelf.write(file, make(), None)
                _prune(spared=source)
    return file


def knowledge_source(canvas: Canvas, name: str | None) -> str | None:
    return name if name is None else "building" if name.casefold() == "building" else located(canvas, name, "knowledge")


def require_trust(canvas: Canvas) -> None:
    if not canvas.trusted:
        raise BadInput("This needs the server's token. Enter it as the API key in Hops's preferences.", "study")


def _prune(spared: Path | None) -> None:
    files = sorted(set(cache_folder().glob(f"*{SUFFIX}")) - {spared}, key=lambda file: stamp(file) or (), reverse=True)
    for file in files[_FILES_KEPT:]:
        with suppress(OSError):
            file.unlink()
