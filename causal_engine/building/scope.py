"""What a user's own runs have taught, and the designs that it speaks for."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..arrays import Flags
from ..questions.question import Question
from .exposure import STRETCHES
from .geometry.faces import ORIENTATIONS
from .inputs import LEVERS
from .presets import Ranges

#: What makes a form, apart from its size.
FORM = ["plan_spread", "party_ratio", "plate_ratio", "roof_ratio", "soffit_ratio"]
FORM += [f"facade_ratio_{side}" for side in ORIENTATIONS]
_ROOM = 0.1  # of a lever's range beyond each end, and of a form's measures
_SAME_SIZE = 2.0  # the factor beyond the runs' floors and footprints at which a massing is another building
#: What stands for a size that is undecided.
USUAL_SIZE = {name: sum(LEVERS[name].preset) / 2 for name in ("floors", "footprint_area")}


def form_of(facts: dict[str, Any]) -> Any:
    """With what each facade sees of the sky."""
    return np.concatenate([[facts[name] for name in FORM], facts["sky_table"][: 4 * STRETCHES : STRETCHES]])


@dataclass(frozen=True, eq=False)
class Scope:
    site: str
    use: float
    forms: Any  # the least and the most of each number of `form_of`
    spans: Ranges  # of the levers in the runs
    ranges: Ranges  # of the data, with these runs
    weights: dict[str, Any]
    narrowing: dict[str, float]  # by outcome, the factor on the intervals that held-out runs bear out
    #: The runs as `refining.py` takes them, with a row for each.
    runs: dict[str, Any]

    def __len__(self) -> int:
        return len(self.runs["peaks"])

    def has_form(self, use: float, form: Any) -> bool:
        room = _ROOM * np.maximum(self.forms[1], 1)
        return use == self.use and bool(((form >= self.forms[0] - room) & (form <= self.forms[1] + room)).all())

    def has_size(self, name: str, sizes: Any) -> Flags:
        low, high = self.spans[name]
        return (np.asarray(sizes) >= low / _SAME_SIZE) & (np.asarray(sizes) <= high * _SAME_SIZE)

    def fits(self, question: Question) -> bool:
        """Whether its weights are for this building, before or after the change. They hold for any other levers."""
        facts = USUAL_SIZE | question.given
        sizes = {
            name: [s for s in (facts[name], *question.changes.get(name, ())) if s is not None] for name in USUAL_SIZE
        }
        return (
            not any(name in FORM and name not in question.followers for name in question.changes)
            and "use" not in question.changes
            and self.has_form(facts["use"], form_of(facts))
            and all(self.has_size(name, values).any() for name, values in sizes.items())
        )

    def holds(self, question: Question, undecided: Ranges) -> bool:
        """Whether the runs surround both sides of the question."""
        for name, (low, high) in self.spans.items():
            values = [*undecided.get(name, ()), question.given.get(name), *question.changes.get(name, ())]
            room = _ROOM * (high - low) + 1e-6 * abs(high)
            if not all(value is None or low - room <= value <= high + room for value in values):
                return False
        return True
