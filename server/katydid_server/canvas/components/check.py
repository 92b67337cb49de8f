from causal_engine import Study
from katydid_gh.declarations import Port

from ..component import Canvas, Outputs, component
from ..derived import require_trust
from ..design import REPORT
from ..icons import GREEN, LEAF, line, patch
from ..questions import Asked, asked
from ..studies import Chosen, chosen


@component(
    "Check",
    "4 Learn",
    [
        Port("study", "study", "The study whose graph and mechanisms are tested. A question brings its own."),
        Port("question", "question", "From What If, to test that answer too."),
    ],
    [
        Port("verdict", "text", "passed, caution, failed, refused or untested."),
        Port("edits", "text", "What would mend the graph. Copy those that you believe to Edit Graph.", "list"),
        REPORT,
    ],
    [patch(LEAF, 12, 2, 21, 5, 20, 15, 12, 22, 4, 15, 3, 5), line(GREEN, 7.5, 11.5, 11, 15, 17, 7.5)],
    slow=True,
)
def solve(canvas: Canvas, study: Chosen | None, question: str | None) -> Outputs:
    """Test a study against its own runs, and say whether to trust it and the answer to a what-if."""
    require_trust(canvas)
    if question is None:
        choice, arguments = Asked(study or chosen(canvas), {})
    else:
        choice, arguments = asked(canvas, question, None, every=True)
    verdict = canvas.library.learner.run(canvas.job, Study.check, choice.study, **arguments)
    canvas.captions.append(verdict.status.capitalize())
    if verdict.status not in ("passed", "untested"):
        canvas.warnings.append(verdict.summary)
    return {"verdict": verdict.status, "edits": verdict.edits, "report": verdict.lines()}
