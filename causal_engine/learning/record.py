"""What a study's model was made from, and how that has changed."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Any, Self

import numpy as np

from ..arrays import Flags, Floats
from ..discovery.knowledge import Knowledge
from ..discovery.notes import EdgeNote
from ..errors import BadInput, shown
from ..graph.dag import Edge
from ..tables.reading import Reading
from ..variables import Variable

MAX_REVISIONS = 100


@dataclass(frozen=True)
class Source:
    """The part of the stored runs that is in use: these columns, and the first `rows` rows."""

    variables: dict[str, Variable]
    rows: int
    inputs: tuple[str, ...]  # named as set by design, so nothing may cause them
    outcomes: tuple[str, ...]
    per: str | None = None
    readings: tuple[Reading, ...] = ()
    notes: tuple[str, ...] = ()
    #: Before each column's name among the stored runs. Growing after an undo starts a new one, so that none are lost.
    branch: str = ""
    #: By variable, the rows at which the experiments on it start and stop, in turn.
    experiments: dict[str, tuple[int, ...]] = field(default_factory=dict)

    @property
    def randomised(self) -> dict[str, Flags]:
        """By variable, the rows in which it was set at random."""
        rows = np.arange(self.rows)
        return {name: np.searchsorted(turns, rows, "right") % 2 == 1 for name, turns in self.experiments.items()}

    def marked(self, randomised: Mapping[str, Flags]) -> Self:
        turns = {name: np.flatnonzero(np.diff(rows, prepend=False)).tolist() for name, rows in randomised.items()}
        return replace(self, experiments={name: tuple(rows) for name, rows in turns.items() if rows})

    def columns(self, runs: Mapping[str, Any]) -> dict[str, Floats]:
        return {name: runs[self.branch + name][: self.rows] for name in self.variables}

    @property
    def aside(self) -> dict[str, str]:
        """Why each column that is not in use was set aside."""
        unused = [reading for reading in self.readings if reading.name not in self.variables]
        return {entry.name: "it marks experiments" if entry.role == "experiment" else entry.reason for entry in unused}


@dataclass(frozen=True)
class Blueprint:
    """With the runs, all that a fit needs."""

    source: Source
    graph: str  # DAGitty text
    edges: tuple[EdgeNote, ...] = ()  # directed and undirected alike
    stated: dict[str, str] = field(default_factory=dict)  # the user's formulas
    found: dict[str, str] = field(default_factory=dict)  # the search's formulas, which give way to an edit
    removed: tuple[Edge, ...] = ()  # by the user, so that a later search leaves them out
    knowledge: Knowledge = field(default_factory=Knowledge)


@dataclass(frozen=True)
class Revision:
    number: int
    action: str
    time: str  # ISO 8601, in UTC
    blueprint: Blueprint
    remarks: tuple[str, ...]
    undoes_to: int | None


@dataclass(frozen=True)
class Record:
    """Revisions are only ever added, so an undo can be undone."""

    revisions: tuple[Revision, ...] = ()
    method: str | None = None  # of discovery; None where the graph was given
    tag: str = ""

    @property
    def latest(self) -> Revision:
        return self.revisions[-1]

    def then(self, action: str, blueprint: Blueprint, remarks: list[str]) -> Self:
        return self._with(action, blueprint, remarks, self.latest.number if self.revisions else None)

    def undone(self) -> Self:
        earlier = next((r for r in self.revisions if r.number == self.latest.undoes_to), None)
        if earlier is None:
            raise BadInput("undo: there is nothing to undo. Make an edit first.", "undo")
        return self._with(f"Undo, to revision {earlier.number}", earlier.blueprint, [], earlier.undoes_to)

    def restored(self, number: int) -> Self:
        for revision in self.revisions:
            if revision.number == number and not isinstance(number, bool):
                return self.then(f"Restore revision {revision.number}", revision.blueprint, [])
        raise BadInput(
            f"revision: the history has no {shown(number)}. Give one that it lists.",
            "revision",
        )

    def _with(self, action: str, blueprint: Blueprint, remarks: list[str], undoes_to: int | None) -> Self:
        number = self.latest.number + 1 if self.revisions else 1
        time = datetime.now(UTC).isoformat(timespec="seconds")
        revisions = (*self.revisions, Revision(number, action, time, blueprint, tuple(remarks), undoes_to))
        return replace(self, revisions=revisions[:1] + revisions[1:][1 - MAX_REVISIONS :])
