"""What `Study.verify` returns. `Verified` is also the JSON that the server sends."""

import dataclasses
from dataclasses import dataclass
from typing import Any, cast

from ..questions import wording
from ..questions.answer import Answer, Effect, Movement
from ..variables import rounded
from .loads import Simulation


@dataclass(slots=True)
class CheckedEffect(Effect):
    """EnergyPlus's effect. It has no paths, and its interval has no width."""

    estimate: Effect | None  # the study's, for the same designs; None where that is too far outside its data
    covered: bool | None  # whether the estimate's interval holds EnergyPlus's effect; None if there is no check


@dataclass(slots=True)
class Verified(Answer):
    outcomes: dict[str, CheckedEffect]  # type: ignore[assignment]
    designs: list[dict[str, float | str]]  # before and after: every lever, and the use
    folders: list[str]  # of the files that were kept

    def __getitem__(self, outcome: str) -> CheckedEffect:
        return cast(CheckedEffect, Answer.__getitem__(self, outcome))


@dataclass(slots=True)
class Verification(Verified):
    """An answer with its runs, which `Study.refined` takes."""

    simulations: list[Simulation]

    def without_runs(self) -> Verified:
        return Verified(**_fields(self, Verified))

    def to_dict(self) -> dict[str, Any]:
        return self.without_runs().to_dict()


def explain(
    changes: list[Movement], follows: list[Movement], held: list[str], effects: list[CheckedEffect]
) -> list[str]:
    sentences = wording.explain(changes, follows, held, [])
    for effect in effects:
        percent = "" if effect.percent is None else f" ({effect.percent:+.1f}%)"
        sentence = f"{effect.label}: {rounded(effect.effect, '+')} {effect.unit}".rstrip() + f"{percent}."
        if (estimate := effect.estimate) and effect.covered is None:
            sentence += " That is by formula, so nothing is checked."
        elif estimate:
            sentence += (
                f" The estimate is {rounded(estimate.effect, '+')}, and its 90% interval, {rounded(estimate.low, '+')} "
                f"to {rounded(estimate.high, '+')}, {'holds' if effect.covered else 'misses'} that."
            )
        sentences.append(sentence)
    return sentences


def checked(effect: Effect, estimate: Effect | None, is_simulated: bool) -> CheckedEffect:
    rounding = 1e-9 * abs(effect.before)
    covered = None
    if estimate is not None and is_simulated:
        covered = bool(estimate.low - rounding <= effect.effect <= estimate.high + rounding)
    return CheckedEffect(**_fields(effect, Effect), estimate=estimate, covered=covered)


def _fields(instance: Any, kind: Any) -> dict[str, Any]:
    return {field.name: getattr(instance, field.name) for field in dataclasses.fields(kind)}
