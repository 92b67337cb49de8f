"""What was made of one column of a table. It is stored with the study, and sent as JSON."""

from dataclasses import dataclass
from typing import Literal

Role = Literal["input", "outcome", "other", "experiment", "set aside"]


@dataclass(frozen=True)
class Reading:
    name: str
    header: str  # as the table has it
    role: Role
    kind: str  # a variable's kind, or "text", "date" or "empty" for a column that cannot be one
    unit: str = ""
    period: float | None = None
    summary: str = ""  # its range or its levels
    reason: str = ""  # why it was set aside; for a column in use, what is in doubt
    constant: float | str | None = None
