"""What HTTP and the command line both do with an experiment."""

from dataclasses import dataclass
from typing import Any

from causal_engine import BadInput, Occupants, Study
from causal_engine.occupants.report import Report


@dataclass
class OccupantsReply:
    report: Report
    name: str | None = None  # of the study with these occupants, if one was saved
    model: str | None = None


def learned_into(study: Study | None, table: Any, mix: Any, **options: Any) -> tuple[Report, Study | None]:
    """The report, and the study with those occupants."""
    if mix and study is None:
        raise BadInput("mix: it describes a building, and none is being saved. Name the new study.", "mix")
    occupants = Occupants.from_table(table, **options)
    return occupants.report, None if study is None else study.with_occupants(occupants, mix)
