"""The checks of one answer: why it is causal, whether the runs reach it, and what other methods make of it."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from ..errors import KatydidError, NotIdentifiable, listed
from ..graph.dag import Graph
from ..model.regimes import Regimes
from ..model.scm import Model
from ..questions.answer import Answer
from ..questions.question import Question
from ..variables import rounded
from .black_box import stale_effect
from .consulting import graph_and_runs, opinions, regime_behind
from .grounds import methods
from .refuters import REPEATS, Refuters
from .sensitivity import robustness
from .verdict import Estimates, Finding, stated
from .weighting import NoOverlap, can_weigh, weighted_effect

_ALIKE = 0.25  # of an effect: two methods that are this close agree, however narrow their intervals
_FRAGILE = 0.05  # of the unexplained variance: an ordinary omitted variable is this strong
_VAGUE = 0.5  # of the outcome's standard deviation: an interval this wide around zero says nothing
_MOST_REFUTED_ROWS = 5000


class Trial:
    """One outcome of an answer from a table's study. `inputs` were set by design."""

    def __init__(
        self, model: Model, rows: Regimes, inputs: Collection[str], question: Question, answer: Answer, outcome: str
    ) -> None:
        self._model, self._logs, self._outcome = model, rows.usual.columns, outcome
        self._question, self._answered = replace(question, outcomes=(outcome,)), answer
        self._effect, self._causes = answer[outcome], list(question.changes)
        self._follows = [movement.name for movement in answer.follows if movement.name in model.ancestors[outcome]]
        self.estimates = Estimates(self._effect.effect, self._effect.low, self._effect.high)
        self._ways, regime = methods(model, self._question), regime_behind(model, rows, self._question)
        self._columns, self._by_design = regime.columns, {*inputs, *regime.randomised}
        self._graph, self._runs = graph_and_runs(model, regime)

    def findings(self, progress: Callable[[float, str], None]) -> list[Finding]:
        found = [self._answer()]
        if set(self._causes) & self._model.ancestors[self._outcome]:
            steps = [self._hidden_cause, self._weighting, self._regression, self._black_box]
        else:  # the graph says that there is no effect, and the test of the graph is the test of that
            steps = [self._black_box]
        for done, step in enumerate(steps):
            progress(done / len(steps), f"Testing the effect on {self._outcome}")
            found += step()
        return [replace(finding, outcome=self._outcome) for finding in found]

    def _answer(self) -> Finding:
        ours, found = self.estimates, stated(self._outcome, self.estimates, self._effect.unit)
        if {self._outcome, *self._model.ancestors[self._outcome]}.isdisjoint(self._causes):
            return replace(found, reason=f"None: the graph has no path to it from {listed(self._causes, 'or')}.")
        if ours.low < 0 < ours.high and ours.high - ours.low > _VAGUE * self._columns[self._outcome].std():
            advice = "It could be large, in either direction. Add runs that make this change."
            return replace(found, status="caution", reason=f"{found.reason} {advice}")
        return found

    def _hidden_cause(self) -> Iterator[Finding]:
        if self._by_design.issuperset(self._causes):
            yield Finding("Hidden cause", "passed", f"None can have swayed {listed(self._causes)}, set by design.")
            return
        if self._ways:
            yield Finding("Hidden cause", "note", "The answer allows for the one in the graph, and for no other.")
            return
        try:
            found = robustness(self._model, self._columns, self._answered, self._outcome)
        except KatydidError as refusal:
            yield Finding("Hidden cause", "untested", str(refusal))
        else:
            yield Finding("Hidden cause", "caution" if 0 < found.to_doubt < _FRAGILE else "note", found.sentence)

    def _weighting(self) -> Iterator[Finding]:
        (cause, change), *others = self._question.changes.items()
        variable = self._model.variables[cause]
        if others or not can_weigh(variable):
            return
        if self._question.given or self._question.hold or change.before is None or change.before == change.after:
            yield Finding("Weighting", "untested", "It needs a change between two levels, with nothing given or held.")
            return
        model, sides = self._model, map(variable.decoded, change)
        try:
            found = weighted_effect(self._graph, model.variables, self._columns, cause, self._outcome, *sides)
        except KatydidError as refusal:
            # Without overlap, the study's own answer rests on the shape of its curves and not on any runs.
            yield Finding("Weighting", "caution" if isinstance(refusal, NoOverlap) else "untested", str(refusal))
            return
        robust = found.doubly_robust
        self.estimates.weighted, self.estimates.doubly_robust = found.weighted.effect, robust.effect
        agrees = self._agrees(robust.effect, robust.low, robust.high)
        reason = f"Weighting the runs to resemble an experiment gives {self._spelled(robust.effect)}, which "
        reason += "agrees." if agrees else "disagrees."
        details = [line.strip() for line in str(found).splitlines()]
        yield Finding("Weighting", "passed" if agrees and not found.warnings else "caution", reason, details)

    def _regression(self) -> Iterator[Finding]:
        model, outcome = self._model, self._outcome
        try:
            opinion = opinions(model, self._graph, self._runs, self._question)[outcome]
        except KatydidError as refusal:
            is_hidden = isinstance(refusal, NotIdentifiable) and self._ways - {"experiment"}
            reason = "A back-door regression cannot get round the hidden cause." if is_hidden else str(refusal)
            yield Finding("Second opinion", "untested", reason)
            yield Finding(
                "Refuters", "untested", "Placebo, random cause and subset repeat that regression, so none ran."
            )
            return
        self.estimates.regression = opinion.effect
        reason = f"DoWhy's regression gives {self._spelled(opinion.effect)}, which "
        if self._agrees(opinion.effect, opinion.low, opinion.high):
            yield Finding("Second opinion", "passed", f"{reason}agrees.")
        else:
            advice = "It draws a straight line, so the response may be curved. If it matters, run both designs."
            yield Finding("Second opinion", "caution", f"{reason}disagrees. {advice}")

        def estimate(graph: Graph, runs: pd.DataFrame) -> float:
            return opinions(model, graph, runs, self._question)[outcome].effect

        runs = self._runs.sample(min(len(self._runs), _MOST_REFUTED_ROWS), random_state=0)
        try:
            yield from self._refuted(
                Refuters(self._graph, runs, self._causes, outcome, estimate), opinion.low, opinion.high
            )
        except KatydidError as refusal:
            yield Finding("Refuters", "untested", f"The altered runs could not be regressed. {refusal}")

    def _refuted(self, refuters: Refuters, low: float, high: float) -> Iterator[Finding]:
        ours, repeats = self.estimates, f"over {REPEATS} tries"
        effects, refuted = refuters.placebo()
        ours.placebo = float(effects.mean())
        reason = f"With {listed(self._causes)} shuffled, the regression gives {self._spelled(ours.placebo)} {repeats}"
        yield _judged("Placebo", refuted, reason, "as good as none", "where there should be none")

        effects, refuted = refuters.random_common_cause()
        ours.random_common_cause = float(effects.mean())
        reason = f"With noise as a further cause it gives {self._spelled(ours.random_common_cause)} {repeats}"
        yield _judged("Random cause", refuted, reason, "as before", "where it should not have moved")

        effects, refuted = refuters.subset()
        ours.subset = float(effects.mean())
        span = f"{rounded(float(effects.min()), '+')} to {self._spelled(float(effects.max()))}"
        reason = f"With a fifth of the runs left out it gives {span}"
        if not refuted and low * high > 0 and np.ptp(np.sign(effects)):
            yield Finding("Subset", "caution", f"{reason}, so its direction hangs on a few runs.")
        else:
            yield _judged("Subset", refuted, reason, "around its first value", "away from its first value")

    def _black_box(self) -> Iterator[Finding]:
        self.estimates.black_box = effect = stale_effect(self._model, self._logs, self._question, self._outcome)
        if effect is not None:
            reason = f"A predictor without the graph would say {self._spelled(effect)}"
            stale = f", as it leaves {listed(self._follows)} unchanged." if self._follows else "."
            yield Finding("Black box", "note", reason + stale)

    def _agrees(self, effect: float, low: float, high: float) -> bool:
        ours = self.estimates
        return (low <= ours.high and ours.low <= high) or abs(effect - ours.effect) <= _ALIKE * abs(ours.effect)

    def _spelled(self, effect: float) -> str:
        return f"{rounded(effect, '+')} {self._effect.unit}".rstrip()


def _judged(check: str, refuted: bool, reason: str, good: str, bad: str) -> Finding:
    return Finding(check, "failed" if refuted else "passed", f"{reason}, {bad if refuted else good}.")
