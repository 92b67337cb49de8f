"""Changing a study's graph and table. Each change gives a new study."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Self

from ..building.knowledge import building_physics
from ..discovery.knowledge import Knowledge
from ..graph.dag import Graph
from ..learning import revising
from ..learning.fit import refitted
from ..learning.search import Progress
from .base import Holding

if TYPE_CHECKING:
    import pandas as pd


KnowledgeSource = Knowledge | Mapping[str, Any] | str | os.PathLike[str]
Corrections = Mapping[str, Mapping[str, Any]]


class Revising(Holding):
    def edit(self, edits: str | Graph | Iterable[str | Graph], progress: Progress | None = None) -> Self:
        """The study after edits to its graph, such as "reverse A -> B". Only what they touch is fitted again."""
        return type(self)(revising.edited(self._contents, edits, progress))

    def apply(
        self, knowledge: KnowledgeSource, mapping: Mapping[str, str] | None = None, progress: Progress | None = None
    ) -> Self:
        """The study under more knowledge: a `Knowledge`, its file, or "building" for the building physics.

        mapping: by column, its name in the knowledge, where the two do not match by themselves.
        """
        return type(self)(revising.informed(self._contents, knowledge_in(knowledge), mapping, progress))

    def undo(self, progress: Progress | None = None) -> Self:
        """The study as it was before its last change. The history keeps both."""
        return type(self)(refitted(self._contents, self._record.undone(), progress))

    def restore(self, revision: int, progress: Progress | None = None) -> Self:
        """The study as it was at a revision of its history."""
        return type(self)(refitted(self._contents, self._record.restored(revision), progress))

    def grow(
        self,
        table: "pd.DataFrame | str | os.PathLike[str]",
        earlier: Mapping[str, Any] | None = None,
        *,
        outcomes: Iterable[str] | None = None,
        inputs: Iterable[str] | None = None,
        ignore: Iterable[str] | None = None,
        corrections: Corrections | None = None,
        progress: Progress | None = None,
    ) -> Self:
        """The study with a table's new runs and columns.

        earlier: by new column, the value that it had in all the runs which the table lacks.
        """
        from ..learning.growth import grown

        reading = {"outcomes": outcomes, "inputs": inputs, "ignore": ignore, "corrections": corrections}
        return type(self)(grown(self._contents, table, reading, earlier, progress))

    def tagged(self, tag: str) -> Self:
        return type(self)(replace(self._contents, record=replace(self._record, tag=tag)))


def knowledge_in(source: KnowledgeSource) -> Knowledge:
    if isinstance(source, Knowledge):
        return source
    if isinstance(source, Mapping):
        return Knowledge.from_dict(source)
    return building_physics() if source == "building" else Knowledge.read(source)
