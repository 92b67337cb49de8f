"""The checks of a study that need no question: its graph and its mechanisms."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from enum import IntEnum

import networkx as nx

from ..discovery.knowledge import Knowledge
from ..errors import listed
from ..graph.routes import digraph, lineage
from ..model.formula import Formula
from ..model.learned import Learned
from ..model.regimes import MIN_ROWS, Regimes
from ..model.scm import Mechanism, Model
from ..questions.question import Question
from .dependence import Tester
from .falsification import falsification
from .folds import FOLDS, cross_validated
from .implications import MOST_TESTS, Edit, Implications, implications
from .verdict import Accuracy, Conflict, Finding, Status

_MOST_ROWS, _ROWS_FOR_SHUFFLES = 5000, 500
_FEWEST_ROWS = 30  # with fewer, hardly any fault would show
_SLIGHT = 0.01  # of a variable's variance
_POOR = 0.5  # R²
_MOST_SHOWN = 10


class _Weight(IntEnum):
    HARMLESS, MINOR, DOUBTFUL, GRAVE = range(4)


@dataclass
class Structure:
    model: Model
    rows: int
    inputs: Collection[str]  # set by design
    implied: Implications
    shuffled: Finding
    mechanisms: dict[str, Accuracy]

    def findings(self, question: Question | None, discovered: bool) -> list[Finding]:
        return [self._graph(question, discovered), self.shuffled, self._mechanisms(question)]

    def _graph(self, question: Question | None, discovered: bool) -> Finding:
        implied, limits = self.implied, []
        if implied.untestable:
            limits.append(
                f"{implied.untestable:,} more could not be tested: too little varies once the causes are the same."
            )
        if implied.cut_short:
            limits.append(f"Only the {MOST_TESTS:,} pairs nearest the outcomes were looked at.")
        claims = f"{implied.tested:,} pair{'s' * (implied.tested != 1)} of variables that the graph leaves unlinked"
        if not implied.conflicts:
            if not implied.tested + implied.untestable and self._is_an_experiment():
                return Finding(
                    "Graph", "passed", "The inputs were set by design, and it rules out no effect of theirs."
                )
            if self.rows < _FEWEST_ROWS:
                return Finding("Graph", "untested", f"{self.rows} runs are too few to show a fault. Add more.")
            if not implied.tested:
                return Finding("Graph", "untested", "It rules out no link that these runs could show.")
            limits += ["The graph was found from these same runs, so this is an easy test."] * discovered
            return Finding("Graph", "passed", f"Of {claims}, the runs link none.", limits)

        firsts: dict[str, Conflict] = {}
        for conflict in implied.conflicts:
            firsts.setdefault(conflict.edit, conflict)
        weights = self._weights(question)
        details = [self._described(firsts[edit]) for edit in sorted(firsts, key=lambda edit: -weights[edit])]
        if len(details) > _MOST_SHOWN:
            details[_MOST_SHOWN:] = [f"There are {len(details) - _MOST_SHOWN} more edits."]
        subject = "this answer" if question else "the outcomes"
        judgements: dict[_Weight, tuple[Status, str]] = {
            _Weight.GRAVE: ("failed", f"That bears on {subject}. Make each edit that you believe."),
            _Weight.DOUBTFUL: ("caution", f"If one of a pair causes the other, that bears on {subject}."),
            _Weight.MINOR: ("caution", f"That should not sway {subject} much."),
            _Weight.HARMLESS: ("note", f"That does not bear on {subject}."),
        }
        status, judgement = judgements[max(weights.values())]
        reason = f"Of {claims}, the runs link {len(implied.conflicts)}. {judgement}"
        return Finding("Graph", status, reason, details + limits)

    def _weights(self, question: Question | None) -> dict[str, _Weight]:
        """How much each edit matters to the question or, without one, to any that could be asked."""
        dag = digraph(self.model.oriented)
        for edit in self.implied.edits.values():
            if not self._is_among_inputs(edit):
                dag = edit.applied(dag)
        reaching = lineage(dag, question.outcomes if question else self.model.outcomes, reverse=True)
        moving = lineage(dag, question.changes if question else ())
        sizeable = {conflict.edit for conflict in self.implied.conflicts if conflict.share >= _SLIGHT}

        def would_carry(cause: str, effect: str) -> bool:
            """Whether an arrow between two that go together would change the answer."""
            if not question:
                return effect in reaching and bool(dag.succ[cause] or dag.succ[effect])
            is_set = not {cause, effect}.isdisjoint([*question.changes, *question.hold])
            return effect in reaching and cause in moving and (is_set or effect not in moving)

        def weight(edit: Edit) -> _Weight:
            pair = edit.cause, edit.effect
            # The runs cannot tell an arrow between these from a shared cause, or from the way they were sampled.
            if self._is_among_inputs(edit) or (edit.hidden and not nx.has_path(dag, *pair)):
                return _Weight.DOUBTFUL if would_carry(*pair) or would_carry(*pair[::-1]) else _Weight.HARMLESS
            if edit.effect not in reaching:
                return _Weight.HARMLESS if question else _Weight.MINOR
            return _Weight.GRAVE if str(edit) in sizeable or edit.cause in moving else _Weight.MINOR

        return {text: weight(edit) for text, edit in self.implied.edits.items()}

    def _is_an_experiment(self) -> bool:
        """Whether nothing but formulas lies between inputs that were set by design and the outcomes."""
        exact = [name for name, mechanism in self.model.mechanisms.items() if isinstance(mechanism, Formula)]
        return self.model.variables.keys() <= {*self.inputs, *exact, *self.model.outcomes}

    def _is_among_inputs(self, edit: Edit) -> bool:
        """Such variables may only have been sampled together, which answers allow for."""
        has_causes = any(self.model.oriented.parents(name) for name in (edit.cause, edit.effect))
        return not has_causes and str(edit) not in self.implied.shown_by_experiment

    def _described(self, conflict: Conflict) -> str:
        first, second, count = conflict.first, conflict.second, len(conflict.given)
        link = f"{second} varies {'slightly ' * (conflict.share < _SLIGHT)}with {first}"
        edit = self.implied.edits[conflict.edit]
        link += " in the experiment" * (conflict.edit in self.implied.shown_by_experiment)
        if self._is_among_inputs(edit):
            return f"{link}. If both were set by design, name them as inputs. If not, edit: {conflict.edit}"
        if count:
            link += f", even with {listed(conflict.given) if count <= 4 else f'its {count} causes'} the same"
        if edit.hidden:
            return f"{link}. Something unmeasured may drive both. Edit: {conflict.edit}"
        # Keeping a mediator the same opens a path through any hidden cause of it.
        if between := [name for name in conflict.given if first in self.model.ancestors[name]]:
            link += (
                f". An edge is missing, unless something unmeasured drives both {second} and {listed(between, 'or')}"
            )
        return f"{link}. Edit: {conflict.edit}"

    def _mechanisms(self, question: Question | None) -> Finding:
        if not self.mechanisms:
            return Finding("Mechanisms", "note", "None is learned from the runs.")
        outcomes = question.outcomes if question else self.model.outcomes
        relevant = set(outcomes).union(*(self.model.ancestors[name] for name in outcomes))
        details = [f"{name}: {accuracy}" for name, accuracy in self.mechanisms.items()]
        scores = {name: a.r2 for name, a in self.mechanisms.items() if name in relevant and a.r2 is not None}
        # A yes or a no is a matter of chance however well that chance is known.
        scores = {name: r2 for name, r2 in scores.items() if not _is_chance(self.model, name)}
        how = f"On runs left out of the fit ({FOLDS} folds)"
        if poor := [name for name, r2 in scores.items() if r2 < _POOR]:
            reason = (
                f"{how}, their causes explain under half of the variation in {listed(poor)}. "
                "An average effect may still be right, but one design's figures are rough."
            )
            return Finding("Mechanisms", "caution", reason, details)
        if not scores:
            return Finding("Mechanisms", "note", f"{how}:", details)
        least = int(1000 * min(scores.values())) / 1000
        reason = f"{how}, each number on the way to the outcomes is at least {least:.1%} explained."
        return Finding("Mechanisms", "passed", reason, details)


def structure_of(
    model: Model,
    rows: Regimes,
    inputs: Collection[str],
    knowledge: Knowledge,
    progress: Callable[[float, str], None],
) -> Structure:
    progress(0.0, "Testing the graph")
    columns, trials = rows.usual.columns, [r for r in rows.experiments if r is not rows.usual and r.rows >= MIN_ROWS]
    tester, parts = Tester(model, columns, _MOST_ROWS), 1 + len(trials)
    implied = implications(model, tester, inputs, knowledge, parts=parts)
    # In the logs a hidden cause can mask an effect that an experiment shows. What was learned there may not reach it.
    exact: dict[str, Mechanism] = {n: each for n, each in model.mechanisms.items() if isinstance(each, Formula)}
    for names, tried, _ in trials:
        cut = replace(model, mechanisms=exact, overridden=names)
        found = implications(cut, Tester(cut, tried, _MOST_ROWS), {*inputs, *names}, knowledge, names, parts)
        implied = implied.with_experiment(found)
    progress(0.15, "Shuffling the graph")
    shuffled = falsification(model, Tester(model, columns, _ROWS_FOR_SHUFFLES), inputs)
    learned, mechanisms = [name for name, each in model.mechanisms.items() if isinstance(each, Learned)], {}
    for done, name in enumerate(learned):
        progress(0.5 + 0.5 * done / len(learned), f"Cross-validating {name}")
        mechanisms[name] = cross_validated(model, columns, name)
    return Structure(model, tester.rows, inputs, implied, shuffled, mechanisms)


def _is_chance(model: Model, name: str) -> bool:
    return bool(model.variables[name].levels) or model.variables[name].is_yes_no
