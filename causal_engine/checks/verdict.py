"""What a check returns. These classes are also the JSON that the server sends, field for field."""

import dataclasses
from dataclasses import dataclass, field
from typing import Any, Literal

from ..errors import listed, shown, suggestion
from ..variables import rounded

Status = Literal["passed", "caution", "failed", "refused", "untested", "note"]
#: By verdict, the exit status of `katydid check`. Bad input has 1 and 2.
EXIT_STATUS = {"passed": 0, "caution": 3, "failed": 4, "refused": 5, "untested": 6}


@dataclass
class Finding:
    check: str
    status: Status  # a note informs, and counts neither way
    reason: str
    details: list[str] = field(default_factory=list)
    outcome: str | None = None  # for a check of one estimate

    def __str__(self) -> str:
        return f"{self.status.capitalize():<9}{self.check}: {self.reason}"


@dataclass
class Conflict:
    """Two variables that go together in the runs, though the graph says that they do not once `given` is the same."""

    first: str
    second: str
    given: list[str]
    p: float  # after Holm's correction for the number of tests
    share: float  # of the second's variance that the first would explain, roughly
    edit: str  # for `Study.edit`; several conflicts may share one


@dataclass
class Accuracy:
    """One learned mechanism, on runs that were left out of its fit. A measure that does not apply is None."""

    level_error: float | None  # Σ|error| / Σ|value|
    r2: float | None = None
    mape: float | None = None  # a fraction
    nrmse: float | None = None  # the root mean square error, over the range of the values

    def __str__(self) -> str:
        measures = [("R² {:.3f}", self.r2), ("MAPE {:.1%}", self.mape), ("NRMSE {:.1%}", self.nrmse)]
        return ", ".join(form.format(v) for form, v in measures if v is not None) or f"{self.level_error:.1%} off"


@dataclass
class Estimates:
    """One outcome's effect, and what other methods make of it. One that does not apply is None."""

    effect: float
    low: float
    high: float
    black_box: float | None = None
    regression: float | None = None
    placebo: float | None = None  # this and the next two are means of the regression's repeats
    random_common_cause: float | None = None
    subset: float | None = None
    weighted: float | None = None
    doubly_robust: float | None = None


@dataclass
class Verdict:
    """Index it by the name of a check: ``verdict["Graph"].status``. Of several outcomes, that gives the first's."""

    status: Status
    summary: str
    findings: list[Finding]
    edits: list[str]  # that would mend the graph, for `Study.edit`
    conflicts: list[Conflict]
    mechanisms: dict[str, Accuracy]
    estimates: dict[str, Estimates]
    model: str

    def __getitem__(self, check: str) -> Finding:
        for finding in self.findings:
            if finding.check == check:
                return finding
        raise KeyError(f"There is no check {shown(check)}. {suggestion(check, (f.check for f in self.findings))}")

    def __contains__(self, check: str) -> bool:
        return any(finding.check == check for finding in self.findings)

    def to_dict(self) -> dict[str, Any]:
        return dataclasses.asdict(self)

    def lines(self) -> list[str]:
        lines, outcome = [self.summary, ""], None
        for finding in self.findings:
            if finding.outcome != outcome:
                lines += ["", f"The effect on {(outcome := finding.outcome)}"]
            lines += [str(finding), *(f"{'':<11}{detail}" for detail in finding.details)]
        return lines

    def __str__(self) -> str:
        return "\n".join(self.lines())


def stated(outcome: str, estimates: Estimates, unit: str) -> Finding:
    effect, low, high = (rounded(value, "+") for value in (estimates.effect, estimates.low, estimates.high))
    return Finding("Answer", "note", f"{f'{effect} {unit}'.rstrip()} (90% interval {low} to {high}).", outcome=outcome)


def overall(findings: list[Finding]) -> tuple[Status, str]:
    """The worst of the findings, and a sentence that says so."""

    def named(status: Status) -> list[str]:
        return list(dict.fromkeys(finding.check for finding in findings if finding.status == status))

    rest = f" Not tested: {listed(checks)}." if (checks := named("untested")) else ""
    if checks := named("refused"):
        return "refused", f"Refused: these runs cannot answer the question. See {listed(checks)}."
    if checks := named("failed"):
        return "failed", f"Failed: do not rely on this yet. See {listed(checks)}.{rest}"
    if checks := named("caution"):
        return "caution", f"Caution: usable, with reservations. See {listed(checks)}.{rest}"
    if "Graph" in named("untested"):
        return "untested", "Untested: nothing speaks against this, but the graph could not be put to a test."
    return "passed", f"Passed: no check speaks against this.{rest}"
