"""The questions that a study answers."""

import operator
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from ..building.presets import PRESETS
from ..building.shares import INTENSITY, SHADING, SHAPE, Surfaces, resizing, surface_shares
from ..building.thermostat import within_dead_band
from ..checks.joint_support import SupportVerdict
from ..errors import Inseparable, KatydidError, OutsideData
from ..model.formula import Formula
from ..model.regimes import Regimes, regimes_of
from ..model.scm import variable_named
from ..questions import levers, whatif
from ..questions.answer import Answer, Flow
from ..questions.compare import MAX_RANKED, Design, Ranking, checked, comparison, ranking
from ..questions.levers import Levers, Step
from ..questions.question import Change, Question, read_design, read_question
from .base import Holding

if TYPE_CHECKING:
    import pandas as pd

    from ..building.geometry.massing import Massing
    from ..checks.opinion import SecondOpinion
    from ..graph.identification import Identification


class Asking(Holding):
    def whatif(
        self,
        change: Mapping[str, Any],
        given: Mapping[str, Any] | None = None,
        hold: Iterable[str] | None = None,
        massing: "Massing | None" = None,
        outcomes: Iterable[str] | None = None,
    ) -> Answer:
        """The effect of an intervention.

        change: by name, a new value, or a pair (from, to). Descendants follow.
        given: facts about the design as it stands. What is not given is undecided, and is averaged over.
        hold: descendants to keep as they were before.
        massing: geometry, measured into facts.
        outcomes: the variables to report on, if not the study's own outcomes.
        """
        question = self._completed(read_question(self.model, change, given, hold, outcomes), massing)
        return whatif.answer(self._plan(question.shape()), question, self.version)

    def support(
        self,
        change: Mapping[str, Any],
        given: Mapping[str, Any] | None = None,
        hold: Iterable[str] | None = None,
        massing: "Massing | None" = None,
        outcomes: Iterable[str] | None = None,
    ) -> SupportVerdict:
        """Whether the data has runs like both sides of a what-if. One that a hidden cause spoils is refused."""
        try:
            question = self._completed(read_question(self.model, change, given, hold, outcomes), massing)
            warnings = whatif.answer(self._plan(question.shape()), question, self.version).warnings
        except (OutsideData, Inseparable) as error:
            return SupportVerdict("too far" if isinstance(error, OutsideData) else "inseparable", [str(error)])
        return SupportVerdict("outside" if warnings else "inside", warnings or ["The question lies within the data."])

    def flows(
        self,
        change: Mapping[str, Any],
        given: Mapping[str, Any] | None = None,
        hold: Iterable[str] | None = None,
        massing: "Massing | None" = None,
        outcomes: Iterable[str] | None = None,
    ) -> dict[str, list[Flow]]:
        """For each outcome of a what-if, the part of the effect that passes along each edge of the graph."""
        question = self._completed(read_question(self.model, change, given, hold, outcomes), massing)
        return whatif.flows(self._plan(question.shape("edges")), question)

    def levers(
        self,
        given: Mapping[str, Any] | None = None,
        massing: "Massing | None" = None,
        outcomes: Iterable[str] | None = None,
    ) -> Levers:
        """The effect of a typical step in each input, on its own, for the design as it stands. Largest first."""
        design = self._completed(read_design(self.model, given, outcomes), massing)
        usable, refused = self._usable_levers(frozenset(design.given), design.outcomes)
        if self._phase:
            usable, refused = self._phase.levers(usable, refused)
        steps = [
            self._steps(design, names, given, massing) for names in levers.batches(self.model, usable, design.outcomes)
        ]
        if self._site:
            self._site.narrow(design, [step for batch in steps for step in batch])
        return levers.ranked(self._plan, design, steps, refused, self.version)

    def _steps(
        self, design: Question, names: list[str], given: Mapping[str, Any] | None, massing: "Massing | None"
    ) -> list[Step]:
        steps = []
        for name, change in levers.typical_steps(self._plan, design, names):
            step = {name: within_dead_band(design, name, change) if self._site else change}
            if massing is not None and self.model.variables[name].phase == "massing":  # its proportions may follow
                moved = self._completed(replace(read_design(self.model, given, None), changes=step), massing).changes
                step = {other: Change(None, after) for other, (_, after) in moved.items()}
            steps.append(step)
        return steps

    def surfaces(
        self, massing: "Massing", given: Mapping[str, Any] | None = None, outcomes: Iterable[str] | None = None
    ) -> Surfaces:
        """By outcome, what each facade, the roof, the ground and the soffits add to it, at the margin."""
        self._building("massing")
        design = self._completed(read_design(self.model, given, outcomes), massing)
        return surface_shares(self._plan, design, massing)

    def compare(self, baseline: Design, design: Design, outcomes: Iterable[str] | None = None) -> Answer:
        """The effect of going from one design to another. Its `levers` split that between whatever differs."""
        return self._compared(baseline, design, outcomes, ())

    def _design(self, design: Design, field: str, outcomes: Iterable[str] | None) -> Question:
        return self._completed(read_design(self.model, checked(design, field).given, outcomes), design.massing)

    def _compared(
        self, baseline: Design, design: Design, outcomes: Iterable[str] | None, among: Iterable[Question]
    ) -> Answer:
        first, second = self._design(baseline, "baseline", outcomes), self._design(design, "design", outcomes)
        if not self._site:
            return comparison(self.model, self._plan, first, second, (), {}, self.version, {})
        self._site.align(first, second, among)
        size = resizing(first, second)
        shape, following = ((), dict.fromkeys(SHADING, size)) if size else (SHAPE + SHADING, {})
        return comparison(self.model, self._plan, first, second, shape, self._site.reshaping, self.version, following)

    def rank(self, designs: Mapping[str, Design], outcome: str | None = None) -> Ranking:
        """Named designs from the lowest outcome up, each compared with the one before. The starter's is intensity."""
        outcome = outcome or (INTENSITY if self._site else self.outcomes[0])
        among = []
        if self._site and isinstance(designs, Mapping) and len(designs) <= MAX_RANKED:
            for design in designs.values():
                with suppress(KatydidError):  # the ranking names it
                    among.append(self._design(design, "design", None))
        return ranking(designs, lambda first, second: self._compared(first, second, [outcome], among))

    def predict(self, designs: "pd.DataFrame", outcomes: Iterable[str] | None = None) -> "pd.DataFrame":
        """A copy of the designs with a column for each outcome. Inputs that have no column are averaged over.

        Its `attrs["warnings"]` name the variables that lie outside the data.
        """
        from ..questions.predict import predict

        wanted, later = read_design(self.model, None, outcomes).outcomes, self._phase.later if self._phase else ()
        if self._site:
            return predict(
                self.model, designs, wanted, later, list(PRESETS), self._site.model_in, self._site.defaults_in
            )
        return predict(self.model, designs, wanted, later, (), lambda presets: self.model, lambda presets, stated: {})

    def identify(self, cause: str, effect: str | None = None, direct: bool = False) -> "Identification":
        """What to hold and what to leave free, to read a total or a direct effect. `effect` defaults to an outcome."""
        graph = self.named_graph
        ends = {"cause": cause, "effect": self.outcomes[0] if effect is None else effect}
        first, second = (variable_named(name, graph.nodes, self.model.aside, field) for field, name in ends.items())
        exact = [name for name, mechanism in self.model.mechanisms.items() if isinstance(mechanism, Formula)]
        return graph.identify(first, second, direct, labels=self.model.labels, exact=exact)

    def second_opinion(
        self,
        change: Mapping[str, Any],
        given: Mapping[str, Any] | None = None,
        hold: Iterable[str] | None = None,
        massing: "Massing | None" = None,
        outcomes: Iterable[str] | None = None,
        run: Callable[..., Any] = operator.call,
    ) -> "dict[str, SecondOpinion]":
        """By outcome, the same question put to DoWhy's back-door regression. `run` may call it in another process."""
        question = self._completed(read_question(self.model, change, given, hold, outcomes), massing)
        return run(Asking._opinions, self, question)

    def _opinions(self, question: Question) -> "dict[str, SecondOpinion]":
        from ..checks.consulting import graph_and_runs, opinions, regime_behind

        if self._site:
            return opinions(self.model, self.named_graph, self._site.comparable(self.runs), question)
        regime = regime_behind(self.model, self._rows, question)
        return opinions(self.model, *graph_and_runs(self.model, regime), question)

    @cached_property
    def _rows(self) -> Regimes:
        from ..learning.columns import columns_of

        return regimes_of(columns_of(self._record.latest.blueprint, self._contents.runs)[1], self.randomised)
