"""Putting what a massing measures into a question, and keeping its form as the question stretches it."""

import math
from typing import Any
from weakref import WeakKeyDictionary

from ..errors import BadInput
from ..model.scm import Model
from ..questions.evidence import IDENTITY_TOLERANCE
from ..questions.question import Change, Question
from .climate import Climate
from .exposure import USUAL_STRETCH, Exposure
from .facts import form_facts, shading_facts, shape_ratios
from .geometry.massing import MAX_FLOORS, Massing
from .geometry.storeys import LOWEST_STOREY

_SIZES = ("floors", "floor_height", "footprint_area")


def _floors_for(massing: Massing, floor_area: float) -> int:
    """The number of floors whose area comes nearest."""
    most = min(MAX_FLOORS, max(1, int(massing.height / LOWEST_STOREY)))
    guess = min(round(floor_area * massing.height / massing.volume), most)
    counts = range(max(1, guess - 4), min(guess + 4, most) + 1)
    return min(counts, key=lambda floors: abs(floors * massing.mean_plate(floors) - floor_area))


def _spread(question: Question, massing: Massing) -> float:
    """The factor on the height at which the shading is measured: for a large change, the nearest power of √2."""
    now = {"height": massing.height} | {name: question.given[name] for name in ("floors", "floor_height")}
    powers = [0.0, 0.0]
    for name in now.keys() & question.changes.keys():
        for side, value in enumerate(question.changes[name]):
            powers[side] += math.log2(value / now[name]) if value else 0
    doublings = max(map(abs, powers))
    return USUAL_STRETCH if doublings < 1.01 else 2 ** min(round(2 * doublings) / 2, 6)


class Measurer:
    """What is measured is kept for as long as its massing lives."""

    def __init__(self, model: Model, climate: Climate) -> None:
        self._model, self._climate = model, climate
        self._measured: WeakKeyDictionary[Massing, dict[Any, Any]] = WeakKeyDictionary()

    def measure(self, question: Question, massing: Massing) -> None:
        floors = self._floors(question, massing)
        measured = self._measured.setdefault(massing, {})
        if floors not in measured:
            measured[floors] = form_facts(massing, floors)
        for name in measured[floors].keys() & question.given.keys():
            if not math.isclose(question.given[name], measured[floors][name], rel_tol=IDENTITY_TOLERANCE):
                spelled = self._model.variables[name].spelled
                raise BadInput(
                    f"given: {name} = {spelled(question.given[name])} contradicts the massing, which measures "
                    f"{spelled(measured[floors][name])}. Leave it out, or change it instead of giving it.",
                    f"given.{name}",
                )
        question.given = question.given | measured[floors]
        question.given |= {"floors": float(floors), "floor_height": massing.height / floors}
        spread = _spread(question, massing)
        if ("shading", spread) not in measured:
            measured["shading", spread] = shading_facts(massing, self._climate, Exposure(massing, spread))
        question.given |= measured["shading", spread]
        if not massing.is_plain and floors != massing.floors:
            massing = measured.get(("divided", floors)) or measured.setdefault(
                ("divided", floors), massing.divided(floors)
            )
        self._follow_the_stretch(question, massing)
        question.assumptions += massing.remarks
        if not massing.has_context:
            question.assumptions.append("There is no context, so only the massing shades itself.")
        elif "footprint_area" in question.changes or "orientation" in question.changes:
            question.assumptions.append(
                "The context is scaled in plan with the footprint, and turns with the building."
            )
        if "floors" in question.changes and not massing.is_plain:
            question.assumptions.append(
                "A change of floors stretches what is above the ground, and keeps the mean floor height."
            )

    def _floors(self, question: Question, massing: Massing) -> int:
        height, floors = question.given.get("floor_height"), question.given.get("floors")
        if massing.storeys_stated:
            if floors is None and height is None:
                question.assumptions += [note for note in massing.notes if note not in massing.remarks]
                return massing.floors
            if massing.count_floors(height, floors) != massing.floors:
                name = "floor_height" if floors is None else "floors"
                raise BadInput(
                    f"given: {name} = {question.given[name]:g} contradicts the massing's {massing.floors} floors of "
                    f"{massing.floor_height:.3g} m. State the storeys in one place only.",
                    f"given.{name}",
                )
        unstated = floors is None and height is None
        by_area = unstated and "floor_area" in question.given
        count = _floors_for(massing, question.given["floor_area"]) if by_area else massing.count_floors(height, floors)
        storeys = massing.storeys_in_words(count)
        if by_area:
            question.assumptions.append(f"{storeys}, to match the given floor area.")
        elif unstated:
            question.assumptions.append(massing.notes[0])
        elif height and floors is None and not math.isclose(count * height, massing.height, rel_tol=1e-3):
            question.assumptions.append(f"{storeys}, the nearest to the given {height:g} m.")
        return count

    def _follow_the_stretch(self, question: Question, massing: Massing) -> None:
        """Storeys cut a form at new heights, slopes steepen, and walls rise past their neighbours: ratios move."""
        leaders = [name for name in (*_SIZES, "height") if name in question.changes]
        if not leaders or not (massing.has_slopes or massing.depth > 0 or massing.party_walls or "floors" in leaders):
            return
        sides: list[dict[str, float]] = []
        heights: list[float] = []
        for side in (0, 1):
            stated = {name: question.changes[name][side] for name in leaders}
            size = {name: question.given[name] for name in _SIZES} | {k: v for k, v in stated.items() if v is not None}
            held = side and "height" in question.hold
            heights.append(heights[0] if held else size.get("height", size["floors"] * size["floor_height"]))
            floors = int(size["floors"])
            if (
                floors < massing.floors
                and massing.depth > 0
                and floors * massing.floor_height < massing.depth + LOWEST_STOREY
            ):
                raise BadInput(
                    f"change: with {floors} floors, only the basement is left. Keep one more.", "change.floors"
                )
            form = massing if massing.is_plain else massing.with_floors(floors)
            plan = math.sqrt(size["footprint_area"] / massing.footprint_area)
            sides.append(shape_ratios(form, floors, max(heights[side] / form.height, 1e-9), plan))
        for name, before in sides[0].items():
            moves = not all(math.isclose(side[name], question.given[name], rel_tol=1e-9) for side in sides)
            if moves and name not in question.changes:
                question.changes[name] = Change(before, before if name in question.hold else sides[1][name])
                question.hold -= {name}
                question.followers[name] = leaders[0]
