"""How strong a hidden cause would have to be to overturn an effect.

This is the robustness value of Cinelli and Hazlett, "Making sense of sensitivity" (JRSS B 82, 2020). It is exact for
the slope of a linear regression, and for a curved mechanism takes the bias that a straight line would have.
"""

import math
from dataclasses import dataclass

import numpy as np

from ..errors import BadInput
from ..model.learned import Columns, Term, inputs_of
from ..model.scm import Model
from ..model.terms import plain_terms
from ..questions.answer import Answer


@dataclass(frozen=True)
class Robustness:
    """Shares, from 0 to 1, of the unexplained variance of both the cause and the outcome."""

    to_erase: float  # a hidden cause that explains this much of both could account for the whole effect
    to_doubt: float  # and with this much, the 90% interval could reach zero
    sentence: str


def robustness(model: Model, columns: Columns, answer: Answer, outcome: str) -> Robustness:
    """For one outcome of an answer. `columns` are the runs that it was read from."""
    found, causes = answer[outcome], [movement.name for movement in answer.changes]
    cause = "what is changed" if causes[1:] else causes[0]
    unit, freedom = _unit_of_bias(model, columns, answer, outcome)
    if not unit:
        to_erase = to_doubt = float(found.effect != 0)
    else:
        strength = abs(found.effect) / unit
        chance = (found.high - found.low) / 2 / unit * math.sqrt(freedom / (freedom - 1))
        to_erase, to_doubt = _share(strength), _share(strength - chance)
        if strength > chance and strength * chance > 1:  # explaining more of the outcome would only narrow the interval
            to_doubt = (strength**2 - chance**2) / (1 + strength**2)
    if not to_doubt:
        sentence = f"The effect of {cause} on {outcome} cannot be told from none, even without a hidden cause."
    else:
        sentence = (
            f"To explain this effect away, something unmeasured would have to account for {_percent(to_erase)} of "
            f"the unexplained variation in both {cause} and {outcome}. At {_percent(to_doubt)} it would put the "
            "effect's direction in doubt."
        )
    return Robustness(to_erase, to_doubt, sentence)


def _unit_of_bias(model: Model, columns: Columns, answer: Answer, outcome: str) -> tuple[float, int]:
    """The standard error of the effect by a linear regression, times the root of its freedom; and that freedom."""
    changes = {movement.name: movement for movement in answer.changes}
    earlier = [n for n in model.ancestors[outcome] if n not in changes and model.ancestors[n].isdisjoint(changes)]
    kept = [name for name in model.variables if name in (*earlier, *answer.held)]
    own, others = (plain_terms([model.variables[n] for n in names], columns, "linear") for names in (changes, kept))
    values = np.column_stack([columns[outcome], inputs_of(own, columns)])
    known = np.insert(inputs_of(others, columns), 0, 1, axis=1)
    known = known / np.maximum(np.abs(known).max(axis=0), 1e-300)
    weights, _, rank, _ = np.linalg.lstsq(known, values)
    y, a = np.split(values - known @ weights, [1], axis=1)
    influence, freedom = np.linalg.pinv(a, 1e-10), len(y) - int(rank) - int(np.linalg.matrix_rank(a))
    if freedom < 2:
        raise BadInput("A hidden cause can be weighed only with two more runs than causes. Add runs.")

    def mean_of(term: Term, value: float | str | None) -> float:
        variable = model.variables[term.parent]
        if value is None:  # an undecided category
            return float(term.of(columns[term.parent]).mean())
        return term.of(np.array([variable.encoded(value, "change") if variable.levels else value])).item()

    step = [mean_of(term, changes[term.parent].after) - mean_of(term, changes[term.parent].before) for term in own]
    return float(np.linalg.norm(step @ influence) * np.linalg.norm(y - a @ (influence @ y))), freedom


def _share(strength: float) -> float:
    return 2 / (1 + math.hypot(1, 2 / strength)) if strength > 0 else 0.0


def _percent(share: float) -> str:
    return "over 99%" if share > 0.99 else "under 1%" if share < 0.01 else f"{share:.0%}"
