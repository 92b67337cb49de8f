"""The checks of a study that need no question: its graph and its mechanisms."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass

from ..arrays import Floats
from ..discovery.knowledge import Knowledge
from ..errors import listed
from ..graph.routes import digraph, lineage
from ..model.learned import Learned
from ..model.scm import Model
from ..questions.question import Question
from .dependence import Tester
from .falsification import falsification
from .folds import FOLDS, cross_validated
from .implications import MOST_TESTS, Implications, implications
from .verdict import Accuracy, Conflict, Finding

_MOST_ROWS, _ROWS_FOR_SHUFFLES = 5000, 500
_FEWEST_ROWS = 30  # with fewer, hardly any fault would show
_SLIGHT = 0.01  # of a variable's variance
_POOR = 0.5  # R²
_MOST_SHOWN = 10


@dataclass
class Structure:
    model: Model
    rows: int
    implied: Implications
    shuffled: Finding
    mechanisms: dict[str, Accuracy]

    def findings(self, question: Question | None, discovered: bool) -> list[Finding]:
        return [self._graph(question, discovered), self.shuffled, self._mechanisms(question)]

    def _graph(self, question: Question | None, discovered: bool) -> Finding:
        implied, limits = self.implied, []
        if implied.untestable:
            limits.append(f"{implied.untestable} more could not be tested: other columns all but fix the two.")
        if implied.cut_short:
            limits.append(f"Only the {MOST_TESTS:,} pairs nearest the outcomes were looked at.")
        claims = f"{implied.tested:,} pair{'s' * (implied.tested != 1)} of variables that the graph leaves unlinked"
        if not implied.conflicts:
            if self.rows < _FEWEST_ROWS:
                return Finding("Graph", "untested", f"{self.rows} runs are too few to show a fault. Add more.")
            if not implied.tested:
                return Finding("Graph", "untested", "It rules out no link that these runs could show.")
            limits += ["The graph was found from these same runs, so this is an easy test."] * discovered
            return Finding("Graph", "passed", f"The runs show no link in the {claims}.", limits)

        firsts: dict[str, Conflict] = {}
        for conflict in implied.conflicts:
            firsts.setdefault(conflict.edit, conflict)
        grave = self._grave(question)
        details = [self._described(firsts[edit]) for edit in dict.fromkeys([*grave, *firsts])]
        if len(details) > _MOST_SHOWN:
            details[_MOST_SHOWN:] = [f"There are {len(details) - _MOST_SHOWN} more edits."]
        reason = f"The runs show a link in {len(implied.conflicts)} of the {claims}."
        if grave:
            return Finding("Graph", "failed", f"{reason} Make each edit that you believe.", details + limits)
        excuse = f"That need not sway {'this answer' if question else 'the outcomes'}."
        return Finding("Graph", "caution", f"{reason} {excuse}", details + limits)

    def _grave(self, question: Question | None) -> list[str]:
        """The edits that reach an outcome, and are either sizeable or on the way there from the change."""
        dag = digraph(self.model.oriented)
        for edit in self.implied.edits.values():
            dag = edit.applied(dag)
        reaching = lineage(dag, question.outcomes if question else self.model.outcomes, reverse=True)
        moving = lineage(dag, question.changes if question else ())
        sizeable = {conflict.edit for conflict in self.implied.conflicts if conflict.share >= _SLIGHT}
        return [
            text
            for text, edit in self.implied.edits.items()
            if edit.effect in reaching
            and (text in sizeable or edit.cause in moving)
            and not self._are_inputs(edit.cause, edit.effect)
            # A hidden cause biases only the effect of one of the two on the other.
            and (not edit.hidden or edit.effect in lineage(dag, [edit.cause]))
        ]

    def _are_inputs(self, *names: str) -> bool:
        """Such variables may only have been sampled together, which answers allow for."""
        return not any(self.model.oriented.parents(name) for name in names)

    def _described(self, conflict: Conflict) -> str:
        first, second, count = conflict.first, conflict.second, len(conflict.given)
        link = f"{second} varies {'slightly ' * (conflict.share < _SLIGHT)}with {first}"
        if self._are_inputs(first, second):
            return f"{link}. If both were set by design, name them as inputs. If not, edit: {conflict.edit}"
        if count:
            link += f", even with {listed(conflict.given) if count <= 4 else f'its {count} causes'} the same"
        hidden = " Something unmeasured may drive both." * self.implied.edits[conflict.edit].hidden
        return f"{link}.{hidden} Edit: {conflict.edit}"

    def _mechanisms(self, question: Question | None) -> Finding:
        if not self.mechanisms:
            return Finding("Mechanisms", "passed", "Each is an exact formula.")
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
        reason = f"{how}, each step to the outcomes explains at least {least:.1%} of the variation."
        return Finding("Mechanisms", "passed", reason, details)


def structure_of(
    model: Model,
    columns: Mapping[str, Floats],
    inputs: Collection[str],
    knowledge: Knowledge,
    progress: Callable[[float, str], None],
) -> Structure:
    progress(0.0, "Testing the graph")
    tester = Tester(model, columns, _MOST_ROWS)
    implied = implications(model, tester, inputs, knowledge)
    progress(0.15, "Shuffling the graph")
    shuffled = falsification(model, Tester(model, columns, _ROWS_FOR_SHUFFLES))
    learned, mechanisms = [name for name, each in model.mechanisms.items() if isinstance(each, Learned)], {}
    for done, name in enumerate(learned):
        progress(0.5 + 0.5 * done / len(learned), f"Cross-validating {name}")
        mechanisms[name] = cross_validated(model, columns, name)
    return Structure(model, tester.rows, implied, shuffled, mechanisms)


def _is_chance(model: Model, name: str) -> bool:
    return bool(model.variables[name].levels) or model.variables[name].is_yes_no
