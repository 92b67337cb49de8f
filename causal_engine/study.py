"""A study: a fitted causal model of a design, ready for questions."""

import os
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Self

from . import storage
from .building.starter import WeatherSource, relocated, shipped
from .errors import BadInput
from .graph.dag import Graph
from .learning.search import Progress
from .questions.phases import phase_of
from .questions.remedies import remedies_for
from .studies.checking import Checking
from .studies.revising import Corrections, KnowledgeSource, Revising, knowledge_in
from .studies.simulating import Simulating

if TYPE_CHECKING:
    import pandas as pd

    from .checks.sensitivity import Robustness
    from .occupants.learning import Occupants


class Study(Simulating, Checking, Revising):
    """Immutable, and safe to ask from several threads. Get one from `starter`, `from_table` or `open`."""

    @classmethod
    def starter(cls, weather: WeatherSource | None = None) -> Self:
        """The building model that ships with Katydid, at the site of an EPW or a named climate, or else in Chicago."""
        study = cls(shipped())
        return study if weather is None else study.at(weather)

    @classmethod
    def from_table(
        cls,
        table: "pd.DataFrame | str | os.PathLike[str]",
        outcomes: Iterable[str] | None = None,
        *,
        graph: Graph | str | os.PathLike[str] | None = None,
        inputs: Iterable[str] | None = None,
        ignore: Iterable[str] | None = None,
        corrections: Corrections | None = None,
        formulas: Mapping[str, str] | None = None,
        per: str | None = None,
        knowledge: KnowledgeSource | None = None,
        mapping: Mapping[str, str] | None = None,
        method: str | None = None,
        progress: Progress | None = None,
    ) -> Self:
        """Learn from a table of runs: a DataFrame, CSV, TSV or xlsx.

        graph: a `Graph`, DAGitty text or its path. Without one it is discovered, by `method`.
        inputs: the columns that were set by design, if they are not marked `in:`.
        corrections: by column, its role, unit, type or period.
        formulas: exact nodes, whether or not they are columns.
        per: the floor area that outcomes are also reported per.
        knowledge, mapping: as for `apply`.
        progress: is told the share that is done, and what comes next.
        """
        from .learning.first import learned

        reading = {"outcomes": outcomes, "inputs": inputs, "ignore": ignore, "corrections": corrections}
        known = None if knowledge is None else knowledge_in(knowledge)
        return cls(learned(table, reading, graph, formulas, per, known, mapping, method, progress))

    @classmethod
    def open(cls, path: str | os.PathLike[str]) -> Self:
        return cls(storage.read(path))

    def at(self, weather: WeatherSource) -> Self:
        """The same building model in a named climate, or at the site of an EPW file, given by its path or its bytes."""
        self._building("weather")
        return self._in_phase(type(self)(relocated(self._contents, weather)))

    def with_occupants(self, occupants: "Occupants", mix: Mapping[str, Mapping[Any, float]] | None = None) -> Self:
        """The building model with lights that follow the daylight and the occupants' habits.

        mix: by context factor, the share of the time at some of its levels. Default: as in the experiment.
        """
        from .building.occupied import occupied

        return type(self)(occupied(self._contents, occupants, mix))

    def robustness(
        self,
        change: Mapping[str, Any],
        given: Mapping[str, Any] | None = None,
        hold: Iterable[str] | None = None,
        outcomes: Iterable[str] | None = None,
    ) -> dict[str, "Robustness"]:
        """By outcome, how strong a hidden cause that the graph lacks would have to be to overturn a what-if."""
        from .checks.sensitivity import robustness

        if self._site:
            raise BadInput("study: the starter's runs were set at random, so they have no hidden cause.", "study")
        answer = self.whatif(change, given, hold, outcomes=outcomes)
        if remedies_for(self.model, [each.name for each in answer.changes], answer.held, answer.outcomes):
            raise BadInput("change: its answer allows for a hidden cause already. Read its assumptions.", "change")
        return {name: robustness(self.model, self._rows.usual.columns, answer, name) for name in answer}

    def at_phase(self, phase: str) -> Self:
        """The same study while the decisions of later phases are open: massing, facade, materials, operation."""
        study = object.__new__(type(self))
        vars(study).update(vars(self), _phase=phase_of(self.model, phase))  # the compiled plans are shared
        return study

    def __repr__(self) -> str:
        return f"<Study {self.version}: {', '.join(self.outcomes)} from {len(self.model.named)} variables>"

    def __reduce__(self) -> tuple[Any, ...]:
        """So that a study can go to a worker process, without its compiled plans."""
        return _unpickled, (storage.serialized(self._contents),), {"_phase": self._phase}


def _unpickled(content: bytes) -> Study:
    return Study(storage.deserialized(content, "the pickled study"))
