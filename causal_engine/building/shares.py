"""What the parts of a massing's envelope add to its loads, and what counts as its shape."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ..errors import BadInput
from ..questions.levers import Planner, apart
from ..questions.question import Change, Question
from .exposure import STRETCHES, SURFACES, TURNS
from .geometry.massing import ORIENTATIONS

if TYPE_CHECKING:
    from .geometry.massing import Massing

INTENSITY = "load_intensity"
_RATIOS = {side: f"facade_ratio_{side}" for side in ORIENTATIONS} | {
    part: f"{part}_ratio" for part in ("roof", "ground", "soffit")
}
#: The starter's inputs that a massing's form and bearing set, apart from its three sizes.
SHAPE = (*_RATIOS.values(), "party_ratio", "plate_ratio", "volume_ratio", "plan_spread")
#: What its shading comes to, at the size at which that was measured.
SHADING = ("sun_table", "sky_table", "measured_height", "measured_footprint")
_SAME_SUN = 0.01  # the tables are polynomials in the stretch, and no more exact than this
_NUDGE = 0.01


@dataclass(slots=True)
class Share:
    """What one more m² of a surface would add, with its windows and leaks; and that times the surface's area."""

    area: float
    per_area: float
    effect: float
    low: float  # the 90% interval of `effect`
    high: float


@dataclass(slots=True)
class Surfaces:
    outcomes: dict[str, dict[str, Share]]  # each by north, east, south, west, roof, ground and soffit
    assumptions: list[str]
    warnings: list[str]


def resizing(first: Question, second: Question) -> str | None:
    """The size that two designs differ in, if they are one form with one bearing and context."""
    one, other = first.given, second.given
    sizes = [name for name in ("floor_height", "floors", "footprint_area") if name in one and name in other]
    size = next((name for name in sizes if not math.isclose(one[name], other[name], rel_tol=1e-7)), None)
    if size is None or not all(math.isclose(one[name], other[name], rel_tol=1e-7, abs_tol=1e-9) for name in SHAPE):
        return None
    ratios = np.array([other[name] / one[name] for name in ("measured_height", "measured_footprint")]) ** (1, 0.5)
    height, plan = (ratios - 1) / (ratios + 1)
    tables = [side["sun_table"].reshape(2 * TURNS + 1, SURFACES, STRETCHES, -1).swapaxes(2, 3) for side in (one, other)]
    stretched, measured = tables[0] @ (1, height, height**2, plan), tables[1][..., 0]
    return size if np.abs(stretched - measured).sum() <= _SAME_SUN * np.abs(measured).sum() else None


def surface_shares(planner: Planner, design: Question, massing: "Massing | None") -> Surfaces:
    if massing is None:
        raise BadInput("massing: there is none, so there are no surfaces. Give one.", "massing")
    areas = massing.facade_by_orientation | {
        part: getattr(massing, f"{part}_area") for part in _RATIOS if part not in ORIENTATIONS
    }
    steps = [{ratio: Change(None, design.given[ratio] * (1 + _NUDGE))} for ratio in _RATIOS.values()]
    plan, run = apart(planner, design, steps)
    found: dict[str, dict[str, Share]] = {outcome.name: {} for outcome in plan.outcomes}
    for outcome in plan.outcomes:
        for k, part in enumerate(_RATIOS):
            if areas[part] > 1e-6:
                nudged = run.effect(outcome, k)
                effect, low, high = (value / _NUDGE for value in (nudged.effect, nudged.low, nudged.high))
                found[outcome.name][part] = Share(areas[part], effect / areas[part], effect, low, high)
    return Surfaces(found, run.assumptions, run.warnings)
