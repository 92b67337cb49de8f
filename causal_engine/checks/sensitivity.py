"""How strong a hidden cause would have to be to overturn an effect.

This is the robustness value of Cinelli and Hazlett, "Making sense of sensitivity" (JRSS B 82, 2020). It is exact for
the slope of a linear regression, and for a curved mechanism holds for the straight line of equal precision.
"""

import math
from dataclasses import dataclass

from ..errors import BadInput
from ..model.surface import NORMAL_90


@dataclass(frozen=True)
class Robustness:
    """Shares, from 0 to 1, of the unexplained variance of both the cause and the outcome."""

    to_erase: float  # a hidden cause that explains this much of both could account for the whole effect
    to_doubt: float  # and with this much, the 90% interval could reach zero
    sentence: str


def robustness(effect: float, low: float, high: float, freedom: int, cause: str, outcome: str) -> Robustness:
    """For an effect with its 90% interval. `freedom` is the number of runs, less one for each fitted cause and one."""
    if freedom < 2 or not low <= effect <= high:
        raise BadInput("A hidden cause can be weighed only for an effect inside its interval, with two runs to spare.")
    error = (high - low) / (2 * NORMAL_90)
    if not error:
        to_erase = to_doubt = float(effect != 0)
    else:
        strength, chance = abs(effect) / error / math.sqrt(freedom), NORMAL_90 / math.sqrt(freedom - 1)
        to_erase, to_doubt = _share(strength), _share(strength - chance)
        if strength > max(chance, 1 / chance):  # explaining more of the outcome would only narrow the interval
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


def _share(strength: float) -> float:
    return 2 / (1 + math.hypot(1, 2 / strength)) if strength > 0 else 0.0


def _percent(share: float) -> str:
    return "over 99%" if share > 0.99 else "under 1%" if share < 0.01 else f"{share:.0%}"
