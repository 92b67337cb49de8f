"""What an answer rests on: how its effect is identified, and whether the runs reach the question."""

from ..errors import Inseparable, NotIdentifiable, OutsideData, listed
from ..model.scm import Model
from ..questions.answer import Answer
from ..questions.question import Question
from ..questions.remedies import remedies_for
from .verdict import Finding, Status


def grounds(model: Model, question: Question, answer: Answer) -> list[Finding]:
    identification = Finding("Identification", *_identified(model, question), answer.assumptions)
    if answer.warnings:
        return [identification, Finding("Support", "caution", "The answer reaches beyond the runs.", answer.warnings)]
    return [identification, Finding("Support", "passed", "The question lies within the runs.")]


def refused(refusal: NotIdentifiable | OutsideData) -> Finding:
    check = "Support" if isinstance(refusal, OutsideData | Inseparable) else "Identification"
    return Finding(check, "refused", str(refusal))


def methods(model: Model, question: Question) -> set[str]:
    """The ways round a hidden cause that the answer takes."""
    return {each.method for each in remedies_for(model, question.changes, question.hold, question.outcomes).values()}


def _identified(model: Model, question: Question) -> tuple[Status, str]:
    ways = methods(model, question)
    if "instrument" in ways:
        return "caution", "A hidden cause is got round by an instrument, on assumptions that no run can test."
    if "stand-in" in ways:
        return "passed", "If the graph is right, a hidden cause is got round through measured variables."
    if ways:
        return "passed", "The effect is read from runs that were experiments."
    causes = dict.fromkeys(parent for name in question.changes for parent in model.parents(name))
    shown = [model.labels[name] for name in causes if name in model.named and name not in question.changes]
    allowed = f", once {listed(shown)} {'are' if shown[1:] else 'is'} allowed for" if shown else ""
    return "passed", f"If the graph is right, nothing else can pass for this effect{allowed}."
