"""Katydid's engine: structural causal models of a design, fitted once and asked often."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .errors import BadInput, KatydidError, NotIdentifiable, OutsideData

if TYPE_CHECKING:
    from .building.geometry.massing import Massing
    from .building.geometry.neighbours import Neighbours
    from .discovery.knowledge import Knowledge
    from .graph.dag import Graph
    from .occupants.learning import Occupants
    from .questions.answer import Answer
    from .questions.compare import Design
    from .study import Study

__version__ = "0.1.0"
__all__ = [
    "Answer",
    "BadInput",
    "Design",
    "Graph",
    "KatydidError",
    "Knowledge",
    "Massing",
    "Neighbours",
    "NotIdentifiable",
    "Occupants",
    "OutsideData",
    "Study",
]

_HOMES = {
    "Answer": ".questions.answer",
    "Design": ".questions.compare",
    "Graph": ".graph.dag",
    "Knowledge": ".discovery.knowledge",
    "Massing": ".building.geometry.massing",
    "Neighbours": ".building.geometry.neighbours",
    "Occupants": ".occupants.learning",
    "Study": ".study",
}


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `katydid --help` and simulation workers start quickly.
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name], __name__), name)
