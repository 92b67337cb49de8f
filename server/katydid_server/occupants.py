"""What HTTP and the command line both do with an experiment."""

from dataclasses import dataclass
from typing import Any

from causal_engine import BadInput, Occupants, Study
from causal_engine.occupants.report import Report
from katydid_gh.assignments import read_assignments


@dataclass
class OccupantsReply:
    report: Report
    name: str | None = None  # of the study with these occupants, if one was saved
    model: str | None = None


def shares_of(mix: list[str]) -> dict[str, dict[str, Any]]:
    """From lines of FACTOR.LEVEL=SHARE."""
    shares: dict[str, dict[str, Any]] = {}
    for key, share in read_assignments(mix, "mix").items():
        factor, _, level = key.partition(".")
        if not level:
            raise BadInput(f"mix: {key!r} names no level. Give one such as leaving.long=0.1.", "mix")
        shares.setdefault(factor, {})[level] = share
    return shares


def learned_into(study: Study | None, table: Any, mix: Any, **options: Any) -> tuple[Report, Study | None]:
    """The report, and the study with those occupants."""
    if mix and study is None:
        raise BadInput("mix: it describes a building, and none is being saved. Name the new study.", "mix")
    occupants = Occupants.from_table(table, **options)
    return occupants.report, None if study is None else study.with_occupants(occupants, mix)
