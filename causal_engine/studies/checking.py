"""Testing a study, and one of its answers. What that needs is imported when it is called."""

import zlib
from collections.abc import Iterable, Mapping
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from ..checks.grounds import grounds, refused
from ..checks.verdict import Accuracy, Estimates, Finding, Verdict, overall, stated
from ..errors import NotIdentifiable, OutsideData
from ..learning.search import Progress
from ..model.learned import Learned
from ..questions.answer import Answer
from ..questions.question import Question, read_question
from .asking import Asking

if TYPE_CHECKING:
    from ..building.geometry.massing import Massing
    from ..checks.structure import Structure

_STRUCTURE = 0.7  # of the progress, where there is a question
#: The last study's, since the canvas checks question after question, each with a fresh copy of it.
_latest: "dict[tuple[Any, ...], Structure]" = {}


class Checking(Asking):
    def check(
        self,
        change: Mapping[str, Any] | None = None,
        given: Mapping[str, Any] | None = None,
        hold: Iterable[str] | None = None,
        massing: "Massing | None" = None,
        outcomes: Iterable[str] | None = None,
        *,
        progress: Progress | None = None,
    ) -> Verdict:
        """Test the graph and the mechanisms against the runs. With the arguments of a what-if, test its answer too.

        A question that the study refuses gets the verdict "refused". Bad input raises, as it does for `whatif`.
        """
        tell = progress or (lambda share, doing: None)
        question, answer, findings = None, None, []
        if change or given or hold or outcomes or massing is not None:
            question = read_question(self.model, change, given, hold, outcomes)
            try:
                answer = self.whatif(change or {}, given, sorted(question.hold), massing, question.outcomes)
                findings = grounds(self.model, question, answer)
            except (NotIdentifiable, OutsideData) as refusal:
                findings = [refused(refusal)]
        if self._site:
            return self._starters_verdict(answer, findings)

        part = _STRUCTURE if answer else 1.0
        structure = self._structure(lambda share, doing: tell(part * share, doing))
        findings = structure.findings(question, discovered=self._record.method is not None) + findings
        estimates: dict[str, Estimates] = {}
        if question and answer:
            estimates, more = self._tried(question, answer, lambda share, doing: tell(part + (1 - part) * share, doing))
            findings += more
        edits, conflicts = list(structure.implied.edits), list(structure.implied.conflicts)
        return Verdict(
            *overall(findings), findings, edits, conflicts, dict(structure.mechanisms), estimates, self.version
        )

    def _structure(self, progress: Progress) -> "Structure":
        from ..checks.structure import structure_of

        blueprint = self._record.latest.blueprint
        regimes = [self._rows.usual, *self._rows.experiments]
        runs = tuple((r.randomised, *(zlib.crc32(values.tobytes()) for values in r.columns.values())) for r in regimes)
        # DoWhy may be installed, as a finding advises, while this process lives.
        key = self.version, runs, blueprint.source.inputs, repr(blueprint.knowledge), bool(find_spec("dowhy"))
        if (found := _latest.get(key)) is None:
            found = structure_of(self.model, self._rows, blueprint.source.inputs, blueprint.knowledge, progress)
            _latest.clear()
            _latest[key] = found
        return found

    def _tried(self, question: Question, answer: Answer, tell: Progress) -> tuple[dict[str, Estimates], list[Finding]]:
        from ..checks.estimate import Trial

        estimates: dict[str, Estimates] = {}
        findings, inputs = [], self._record.latest.blueprint.source.inputs
        for outcome in answer:
            trial = Trial(self.model, self._rows, inputs, question, answer, outcome)
            findings += trial.findings(
                lambda share, doing: tell((len(estimates) + share) / len(answer.outcomes), doing)
            )
            estimates[outcome] = trial.estimates
        return estimates, findings

    def _starters_verdict(self, answer: Answer | None, found: list[Finding]) -> Verdict:
        """Its graph is physics and its runs are of other buildings, so no statistic can vouch for it here."""
        learned = {name: each for name, each in self.model.mechanisms.items() if isinstance(each, Learned)}
        mechanisms = {name: Accuracy(each.error) for name, each in learned.items() if each.error is not None}
        errors = [f"{self.model.labels[name]}: {accuracy}" for name, accuracy in mechanisms.items()]
        findings = [
            Finding("Graph", "untested", "It is building physics, written as formulas and not found from runs."),
            Finding("Mechanisms", "note", "Its loads, against EnergyPlus runs that were left out of its fit:", errors),
            *found,
            Finding("EnergyPlus", "untested", "For your own design, the check is `katydid verify`, or Verify."),
        ]
        effects = answer.outcomes if answer else {}
        estimates = {name: Estimates(each.effect, each.low, each.high) for name, each in effects.items()}
        findings += [stated(name, estimates[name], each.unit) for name, each in effects.items()]
        status, summary = overall(findings)
        if status == "untested":
            summary = "Untested: only EnergyPlus can check the starter on your design. Use `katydid verify`, or Verify."
        return Verdict(status, summary, findings, [], [], mechanisms, estimates, self.version)
