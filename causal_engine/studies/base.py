"""What a study holds."""

import os
from collections.abc import Iterable
from functools import cached_property, lru_cache, partial
from typing import TYPE_CHECKING, Self

from .. import description, storage
from ..arrays import Flags
from ..building.outcomes import FURTHER_OUTCOMES
from ..building.site import Site
from ..discovery.knowledge import Knowledge
from ..discovery.notes import EdgeNote
from ..errors import BadInput
from ..graph.dag import Graph
from ..learning.decisions import decisions
from ..learning.fit import record_of
from ..learning.record import Record
from ..learning.search import Progress
from ..questions import levers
from ..questions.phases import Phase
from ..questions.plan import Plan
from ..questions.question import Question
from ..tables.reading import Reading
from ..variables import Variable

if TYPE_CHECKING:
    import pandas as pd

    from ..building.geometry.massing import Massing
    from ..building.loads import Simulation
    from ..graph.identification import Identification

_PLANS_KEPT = 128


class Holding:
    def __init__(self, contents: storage.Contents) -> None:
        self._contents = contents
        self.model = contents.model
        #: Changes whenever any answer could, and is named in every answer.
        self.version = storage.fingerprint(contents)
        self._site = Site(contents.model, **contents.site) if contents.site else None
        model_in = self._site.model_in if self._site else lambda presets, scope: contents.model
        self._plan = lru_cache(_PLANS_KEPT)(lambda shape: Plan(model_in(shape.presets, shape.scope), shape))
        self._usable_levers = lru_cache(_PLANS_KEPT)(partial(levers.usable, contents.model))
        self._phase: Phase | None = None

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a .katydid file. An earlier study there is replaced; any other file is left alone."""
        storage.write(self._contents, path)

    def refined(self, simulations: "Iterable[Simulation]", progress: Progress | None = None) -> Self:
        """The study with more EnergyPlus runs, from `verify` or `simulate`, and fitted to them at its site."""
        from ..building.refining import refined

        self._building("simulation")
        runs = list(simulations) if isinstance(simulations, Iterable) else [simulations]
        return self._in_phase(type(self)(refined(self._contents, runs, progress)))

    @property
    def graph(self) -> Graph:
        return self.model.graph

    @cached_property
    def named_graph(self) -> Graph:
        """The graph as it is shown: the working of the starter's physics is folded into its edges."""
        return description.without_detail(self.model)

    @property
    def edge_notes(self) -> list[EdgeNote]:
        """The origin and the stability of each edge of `named_graph`, directed or not."""
        return description.edge_notes(self.model, self.named_graph, self._record)

    @property
    def knowledge(self) -> Knowledge:
        """All that was applied to it or decided in its edits, to save and to apply to another study."""
        return decisions(self._record.latest.blueprint)

    @property
    def history(self) -> list[description.Entry]:
        """Oldest first."""
        return [description.Entry(entry.number, entry.action, entry.time) for entry in self._record.revisions]

    @property
    def revision(self) -> int:
        return self._record.latest.number

    @property
    def tag(self) -> str:
        """A text that a program has attached with `tagged`. It is saved, and outlasts edits."""
        return self._record.tag

    @property
    def readings(self) -> list[Reading]:
        """What was made of each column of the table."""
        return list(self._record.latest.blueprint.source.readings)

    @property
    def outcomes(self) -> tuple[str, ...]:
        return self.model.outcomes

    @property
    def further_outcomes(self) -> tuple[str, ...]:
        """Those that a building model reports when a question names them."""
        if self._site and self._site.habits:
            return (*FURTHER_OUTCOMES, "electricity", "lights_on")
        return FURTHER_OUTCOMES if self._site else ()

    @property
    def climate(self) -> str | None:
        """The name of the site, for a study that has one."""
        return self._site.climate.name if self._site else None

    @property
    def variables(self) -> dict[str, Variable]:
        """Everything that a question can name, causes first."""
        return dict(self.model.named)

    @property
    def notes(self) -> list[str]:
        """What was set aside when the table was read, what the last change did, and what is still open."""
        return description.notes_of(self.model, self._record)

    @property
    def runs(self) -> "pd.DataFrame":
        """The table that the study was fitted to. In the starter's, `source` tells your own runs from those shipped."""
        import pandas as pd

        from ..learning.columns import columns_of

        if self._site:
            return pd.DataFrame(self._contents.runs)
        variables, columns, _ = columns_of(self._record.latest.blueprint, self._contents.runs)
        runs = pd.DataFrame(columns)
        for name, variable in variables.items():
            if variable.levels:
                runs[name] = runs[name].map(variable.decoded)
        return runs

    @property
    def randomised(self) -> dict[str, Flags]:
        """By variable, which of the `runs` are experiments on it."""
        return self._record.latest.blueprint.source.randomised

    def describe(self) -> description.Description:
        """The variables, graph and version."""
        return description.described(self.model, self.version, self._record, self.further_outcomes)

    def describe_graph(self) -> description.GraphDescription:
        """The edges of `named_graph` with their notes, and the formulas."""
        return description.graph_described(self.model, self.named_graph, self._record)

    def to_svg(self, highlight: "Identification | None" = None) -> str:
        """A picture of `named_graph`. `highlight`, from `identify`, lights its paths and what to hold."""
        stability = {(note.cause, note.effect): note.stability for note in self.edge_notes}
        return self.named_graph.to_svg(self.model.labels, highlight, outcomes=self.outcomes, stability=stability)

    @cached_property
    def _record(self) -> Record:
        return record_of(self._contents)

    def _in_phase(self, other: Self) -> Self:
        other._phase = self._phase
        return other

    def _completed(self, question: Question, massing: "Massing | None") -> Question:
        if self._phase:
            self._phase.restrict(question, self.model)
        if self._site or massing is not None:
            self._building("massing").complete(question, massing)
        return question

    def _building(self, field: str) -> Site:
        if self._site is None:
            raise BadInput(
                f"{field}: this study was fitted to a table, and has no place for a {field}. "
                "Give the table's own variables, or use the starter.",
                field,
            )
        return self._site
