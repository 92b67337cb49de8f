"""The designs that a batch of runs speaks for."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..questions.question import Question
from .presets import Ranges

#: What makes a form, apart from its size.
FORM = ("plan_spread", "party_ratio", "plate_ratio", "roof_ratio", "soffit_ratio")
FORM += tuple(f"facade_ratio_{side}" for side in ("north", "east", "south", "west"))
_ROOM = 0.1  # of a lever's range beyond each end, and of a form's ratios


@dataclass(frozen=True)
class Scope:
    runs: int
    spans: Ranges  # of the levers, the use and the form
    sky: Any  # the least and the most that each facade sees of the sky
    narrowing: dict[str, float]  # by outcome, the factor on the intervals that held-out runs bear out

    def holds(self, question: Question, undecided: Ranges) -> bool:
        for name, (low, high) in self.spans.items():
            values = [*undecided.get(name, ()), question.given.get(name), *question.changes.get(name, ())]
            room = _ROOM * (max(high, 1) if name in FORM else high - low) + 1e-6 * abs(high)
            if not all(value is None or low - room <= value <= high + room for value in values):
                return False
        sky = question.given["sky_table"][SKY]
        is_plain = all(name in self.spans or name in question.followers for name in question.changes)
        return is_plain and bool(np.all((sky >= self.sky[0] - _ROOM) & (sky <= self.sky[1] + _ROOM)))


#: Where the table of sky views has the four facades as they stand.
SKY = slice(0, 16, 4)
