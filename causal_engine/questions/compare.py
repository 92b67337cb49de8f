"""Whole designs against each other, with the same draws on both sides."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ..errors import BadInput, KatydidError, shown
from ..model.scm import Model
from . import whatif
from .answer import Answer
from .levers import Planner
from .question import Change, Question

if TYPE_CHECKING:
    from ..building.geometry.massing import Massing

#: The name in `levers` for all the inputs that describe a form and its bearing.
SHAPE_LEVER = "shape"
MAX_RANKED = 200


class Design(NamedTuple):
    """The inputs that are decided, and a massing if there is one."""

    given: Mapping[str, Any] | None = None
    massing: "Massing | None" = None


@dataclass(slots=True)
class Place:
    """A design's outcome, and by how much that exceeds the one ranked before it."""

    name: str
    value: float
    behind: float
    low: float  # the 90% interval of `behind`, in which errors that both designs share cancel
    high: float
    too_close: bool  # that interval holds zero


@dataclass(slots=True)
class Ranking:
    outcome: str
    label: str
    unit: str
    places: list[Place]
    refused: dict[str, str]  # designs that cannot be answered for, with the reason
    assumptions: list[str]  # those that hold for every design
    warnings: list[str]
    model: str


def checked(design: Any, field: str) -> Design:
    if not isinstance(design, Design):
        raise BadInput(f"{field}: {shown(design)} is not a design. Give Design(given, massing).", field)
    return design


def comparison(
    model: Model,
    planner: Planner,
    first: Question,
    second: Question,
    shape: Collection[str],
    reshaping: Mapping[str, float],
    version: str,
    following: Mapping[str, str],
) -> Answer:
    """Every input that differs is changed at once. Those in `shape` count as one, and widen by `reshaping`.

    Those in `following` are credited to the input that it names.
    """
    for name in (*first.given, *second.given):
        if name in model.mechanisms:
            raise BadInput(
                f"given: {name} follows from other variables, and designs are compared by their inputs. Leave it out.",
                f"given.{name}",
            )
    sides = {name: Change(first.given.get(name), second.given.get(name)) for name in first.given | second.given}
    changes = {name: change for name, change in sides.items() if not _same(*change)}
    reshaped = any(name in changes for name in shape)
    # All of a shape's inputs change together, so that reshaping does not need a new plan each time.
    followers = dict.fromkeys((name for name in shape if name in sides and reshaped), SHAPE_LEVER)
    followers |= {name: leader for name, leader in following.items() if name in changes}
    changes |= {name: sides[name] for name in followers}
    unchanged = not changes
    if unchanged:  # a change to itself still gives the design's outcomes
        name = next(name for name in model.named if name not in model.mechanisms)
        changes, followers = {name: Change(None, None)}, {name: name}
    given = {name: value for name, value in first.given.items() if name in second.given}
    question = replace(second, given=given, changes=changes, followers=followers)
    if reshaped:
        question.widening = {name: factor * second.widening.get(name, 1) for name, factor in reshaping.items()}

    answer = whatif.answer(planner(question.shape()), question, version)
    if reshaped:
        answer.assumptions.append(
            "The split takes each massing as a whole: floors added to one part also change its proportions, and may "
            "change its mean floor height."
        )
        answer.explanation.insert(0, "Change: a new shape or orientation.")
    if unchanged:
        answer.explanation = ["The two designs are the same, as far as they are decided."]
        for effect in answer.outcomes.values():
            effect.levers = {}
    return answer


def ranking(designs: Mapping[str, Design], compare: Callable[[Design, Design], Answer]) -> Ranking:
    if not isinstance(designs, Mapping) or not 0 < len(designs) <= MAX_RANKED:
        raise BadInput(f"designs: give from 1 to {MAX_RANKED} designs by name: {{'Tower': Design(...)}}.", "designs")
    alone, refused = {}, dict[str, KatydidError]()
    for name, design in designs.items():
        try:
            alone[name] = compare(design, design)
        except KatydidError as error:
            refused[name] = error
    if not alone:
        raise next(iter(refused.values()))
    some = next(iter(alone.values()))
    (outcome,) = some.outcomes
    order = sorted(alone, key=lambda name: alone[name][outcome].before)
    places = [Place(order[0], alone[order[0]][outcome].before, 0.0, 0.0, 0.0, False)]
    for name in order[1:]:
        gap = compare(designs[places[-1].name], designs[name])[outcome]
        places.append(Place(name, gap.after, gap.effect, gap.low, gap.high, gap.low <= 0))
    shared = [line for line in some.assumptions if all(line in answer.assumptions for answer in alone.values())]
    warnings = [f"{name}: {warning}" for name, answer in alone.items() for warning in answer.warnings]
    reasons = {name: str(error) for name, error in refused.items()}
    return Ranking(outcome, some[outcome].label, some[outcome].unit, places, reasons, shared, warnings, some.model)


def _same(first: Any, second: Any) -> bool:
    """Measuring one form twice can differ by rounding."""
    if first is None or second is None or first is second:
        return first is second
    return bool(np.max(np.abs(first - second)) <= 1e-7 * np.max(np.abs(first)) + 1e-9)
