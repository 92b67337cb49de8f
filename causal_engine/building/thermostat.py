"""Keeping the heating set point at or below the cooling set point."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..errors import BadInput
from ..questions.question import Change, Question
from .inputs import LEVERS

_HEATING, _COOLING = SET_POINTS = "heating_setpoint", "cooling_setpoint"


def check_question(question: Question) -> None:
    moved = {name: question.changes[name] for name in SET_POINTS if name in question.changes}
    known = {name: question.given[name] for name in SET_POINTS if name in question.given}
    for side in (0, 1) if moved else (0,):
        stated = {name: change[side] for name, change in moved.items() if change[side] is not None}
        check_set_points(known | stated, "change" if stated else "given", bool(moved))


def check_set_points(known: Mapping[str, Any], field: str, strict: bool = False) -> None:
    """Numbers, or columns. An undecided one must leave room with some of its preset or, if `strict`, with all."""
    heating = known.get(_HEATING, LEVERS[_HEATING].preset[strict])
    cooling = known.get(_COOLING, LEVERS[_COOLING].preset[not strict])
    if not np.greater(heating, cooling).any():
        return
    worst = np.argmax(heating - cooling)
    first, second = (
        f"{name} ({'' if name in known else 'undecided, and as far as '}{values.flat[worst]:g} °C)"
        for name, values in zip(SET_POINTS, np.broadcast_arrays(heating, cooling), strict=True)
    )
    raise BadInput(f"{field}: {first} is above {second}, which no thermostat takes. Give both, in order.", field)


def within_dead_band(design: Question, name: str, step: Change) -> Change:
    """A lever's step, the other way if it would take one set point past the other."""
    if name not in SET_POINTS:
        return step
    now = {point: float(design.given.get(point, np.mean(LEVERS[point].preset))) for point in SET_POINTS}
    heating = step.after if name == _HEATING else design.given.get(_HEATING, LEVERS[_HEATING].preset[1])
    cooling = step.after if name == _COOLING else design.given.get(_COOLING, LEVERS[_COOLING].preset[0])
    return step if heating <= cooling else Change(step.before, 2 * now[name] - step.after)
