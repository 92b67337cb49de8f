"""Switching habits in a building: how the daylight factor sets the share of the scheduled time that the lights are on.

A site's year of daylight is summed once, into a curve for each use and context. A question only reads those curves.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..arrays import Floats
from ..occupants.curves import chance_of, decades
from .assumptions import USES, Week
from .weather import Weather

EFFICACY = 120.0  # lm/W of the sky's diffuse light
#: The curves are sums of a constant and of 1 / (1 + (D / step)²), with D the daylight factor at the darkest desk in %.
STEPS = np.geomspace(0.004, 60, 19)
_FITTED_AT = np.r_[0, np.geomspace(0.001, 100, 80)]
_SKIES = 200  # equal shares of the scheduled time


@dataclass(frozen=True)
class Habits:
    """As a study file holds them. The lines and their errors are those of `occupants/switching.py`."""

    inputs: tuple[str, ...]
    lines: Floats
    errors: Floats
    mixes: tuple[Floats, ...]  # for each input, the usual share of the time at each level
    assumption: str

    def facts(self, weather: Weather) -> dict[str, Any]:
        """`habit_curves` is (use, cell, step, the share and then each of its errors)."""
        basis = np.column_stack([np.ones(len(_FITTED_AT)), 1 / (1 + (_FITTED_AT[:, None] / STEPS) ** 2)])
        curves = [np.linalg.pinv(basis) @ self._shares(_skies(weather, use.lighting)) for use in USES.values()]
        found = {"habit_curves": np.ravel(curves), "habit_steps": np.r_[0, STEPS**-2]}
        for k, mix in enumerate(self.mixes):
            found[f"habit_mixes_{k}"] = np.vstack([mix, np.eye(len(mix))]).ravel()
            found[f"habit_places_{k}"] = np.arange(len(mix) + 1.0)
        return found

    def _shares(self, skies: Floats) -> Floats:
        light, shares = decades(_FITTED_AT[:, None] / 100 * skies), []
        for (level, slope), errors in zip(self.lines, self.errors, strict=True):
            chances = chance_of(level + slope * light)
            give = chances * (1 - chances)
            moved = np.column_stack([give.mean(axis=1), (give * light).mean(axis=1)]) @ errors
            shares.append(np.column_stack([chances.mean(axis=1), moved]))
        return np.array(shares)


def standby(lighting: Week) -> float:
    """The share of the lighting that is never switched off."""
    return min(*lighting.weekday, *lighting.weekend)


def _skies(weather: Weather, lighting: Week) -> Floats:
    """Lux outdoors, over the hours in which the schedule has the lights on. Any day may be a weekday."""
    day = (5 * np.array(lighting.weekday) + 2 * np.array(lighting.weekend)) / 7 - standby(lighting)
    shares, weights = (np.arange(_SKIES) + 0.5) / _SKIES, np.tile(day.round(9).clip(0), 365)
    return EFFICACY * np.quantile(weather.diffuse, shares, weights=weights, method="inverted_cdf")
