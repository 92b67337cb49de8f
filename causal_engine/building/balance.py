"""The heat balance of each period of the year, calibrated to EnergyPlus.

Its terms are the physical flows in W/m². A *case* is one weighted sum of them, as for a cold Monday morning under the
roof, or a sunny afternoon; it needs plant where that sum is positive. The load is the sum of the cases. The weights
depend on the building's character (its time constant, its use, the share of it under the roof), and never on the
climate, which is why the balance carries over to any site.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from .climate import HOT, PERIODS
from .loads import LOADS, PEAKS
from .nodes import Nodes, by_side

CASES = 10  # for each load
PEAK_CASES = 2
TRAITS = 7  # summaries of the building's character, which the cases' weights are linear in
_PEAK_POWER = 16  # of the norm that stands for the highest period


class Flow(NamedTuple):
    """A size per m² of floor, times a value for each period: the product of some of the climate's profiles."""

    size: str
    profiles: str
    real: float = 0.0  # its weight in a steady balance. The others only describe the swings around it
    from_indoors: bool = False  # the last profile is a temperature, less that midway between the set points


_FAST = "(window_rate + leak_rate)"
FLOWS = [
    Flow("window_rate", "air", 0.85, True),
    Flow("leak_rate", "density air", 1, True),
    Flow("wall_rate", "air", 1, True),
    Flow("roof_rate", "air", 1, True),
    Flow("ground_rate", "ground", 1, True),
    Flow("vent_rate", "air", 1, True),
    Flow("recovery_rate", "air", 0, True),
    Flow("(window_rate * u_window + wall_rate * u_wall) * sqrt(wind_exposure) * 0.02", "wind air", 0, True),
    Flow("vent_rate * (1 - use)", "daytime", 1),
    Flow("recovery_rate * (1 - use)", "daytime"),
    Flow("recovery_rate * (1 - use)", "daytime_heat"),
    Flow("recovery_rate * use", "heat"),
    Flow(f"recovery_rate * (cooling_setpoint - {HOT})", "hot_share"),
    Flow(f"{_FAST} + vent_rate * use", "daytime"),
    Flow("loss_rate", "dawn"),
    Flow("loss_rate", "yesterday"),
    Flow("loss_rate", "last_week"),
    Flow("loss_rate", "scatter"),
    Flow("loss_rate * 2", ""),
    Flow("(loss_rate - vent_rate) * dead_band * 0.5", ""),
    Flow("vent_rate * dead_band * 0.5", ""),
    Flow("recovery_rate * dead_band * 0.5", ""),
    Flow("storage_rate * dead_band * 0.25", ""),
    Flow("storage_rate", ""),
    Flow("gain_rate", "", 1),
    Flow("gain_rate * mean_equipment / (people_gain + mean_lighting + mean_equipment)", ""),
    Flow("gain_rate * mean_lighting / (people_gain + mean_lighting + mean_equipment)", ""),
    Flow("(wall_rate + window_rate) * sky_share * 0.1", "sky_chill", -1),
    Flow("roof_rate * part(sky, 20, 21) * 0.25", "sky_chill", -1),
]
#: The sun's flows follow: mornings, afternoons and the days before, through windows, walls and the roof.
SUN_WEIGHTS = [0.9, 0.9, 0, 1, 1, 0, 1, 1, 0]
TERMS = len(FLOWS) + len(SUN_WEIGHTS)
_SOL_AIR = 0.03  # K for each W/m²


def _ramp(name: str, start: float, stop: float) -> str:
    return f"(positive({name} - {start}) - positive({name} - {stop})) / {stop - start:.4g}"


# EnergyPlus's simple glazing changes from one curve of transmittance against angle to another at these values.
_DOUBLE, _SINGLE = _ramp("u_window", 1.42, 1.7), _ramp("u_window", 3.4, 4.5)
_CLEAR = f"(1 - {_DOUBLE}) * {_ramp('g_value', 0.35, 0.45)} + {_DOUBLE} * {_ramp('g_value', 0.5, 0.55)}"
#: What the building's character is made of. The first are taken as logarithms.
_LOGGED = {
    "loss_rate": "Heat loss per m² of floor",
    "heat_capacity / floor_area": "Heat capacity per m² of floor",
    "thermal_mass": "Thermal mass",
    "wind_exposure": "Exposure to wind",
    "gain_rate + 40 * g_value * sky_window_area / floor_area": "Gains per m² of floor",
}
_PLAIN = [
    "use",
    *(f"{rate}_rate / loss_rate" for rate in ("window", "wall", "roof", "ground", "vent", "recovery")),
    "2 * footprint_area / (floor_area + footprint_area)",  # slabs pass the roof's and the ground's heat on
    "plan_spread",
    "sky_share",
    "g_value",
    "u_window",
    "sqrt(u_wall)",
    "sqrt(u_roof)",
    "sqrt(window_area / floor_area + 0.01)",
    _DOUBLE,
    _SINGLE,
    _CLEAR,
]
FEATURES = len(_LOGGED) + len(_PLAIN)


def drivers(profiles: Mapping[str, Floats]) -> dict[str, Floats]:
    """The climate's inputs to the balance."""
    known = {**profiles, "density": profiles["air_capacity"] / air_capacity(profiles)}

    def product(names: list[str]) -> Floats:
        return np.prod([np.ones(PERIODS), *(known[name] for name in names)], axis=0)

    hours = profiles["hours"] / 1000
    return {
        "air_capacity": np.float64(air_capacity(profiles)),
        "drivers": np.concatenate([product(flow.profiles.split()) for flow in FLOWS]),
        "indoor_drivers": np.concatenate([product(f.profiles.split()[:-1]) * f.from_indoors for f in FLOWS]),
        "calendar": np.concatenate([hours, hours * profiles["weekend"], hours * profiles["monday"]]),
        "peak_calendar": np.concatenate([profiles["weekend"], profiles["monday"]]),
    }


def air_capacity(profiles: Mapping[str, Floats]) -> float:
    return float(np.average(profiles["air_capacity"], weights=profiles["hours"]))


def add_terms(nodes: Nodes) -> None:
    """All that the calibrated part takes: `flows` by period, their `sizes`, and the building's `character`."""
    for name in ("drivers", "indoor_drivers", "calendar", "peak_calendar"):
        nodes.profile(name, f"The climate's {name.replace('_', ' ')}")
    rates = {"window": "window_conduction", "leak": "infiltration", "vent": "ventilation", "recovery": "recovered_heat"}
    rates |= {part: f"{part}_conduction" for part in ("wall", "roof", "ground")} | {"gain": "internal_gain"}
    for rate, name in rates.items():
        unit = "W/m²" if rate == "gain" else "W/m²K"
        nodes.detail(f"{rate}_rate", f"{nodes.variables[name].label} per m² of floor", unit, f"{name} / floor_area")
    losses = f"{_FAST} + wall_rate + roof_rate + ground_rate + vent_rate"
    nodes.detail("loss_rate", "Heat loss per m² of floor", "W/m²K", losses)
    stored = "heat_capacity / floor_area"
    nodes.detail("storage_rate", "Heat stored in a day", "W/m²K", f"4 * {stored} / ({stored} + 400)")
    nodes.detail(
        "sky_share",
        "Share of the sky that the walls see",
        "",
        "sum_over(part(sky, 0, 4) * facades) / sum_over(facades)",
    )
    nodes.profile("facades", "Facades", f"join({by_side('facade_area_{side}', ', ')}) + 1e-9")
    nodes.variables["sky_share"] = nodes.variables.pop("sky_share")

    width = 3 * PERIODS
    walls = f"product(facades - windows, part(sun, 0, {4 * width}), 4)"
    roof = f"part(sun, {20 * width}, {21 * width})"
    indoors = "drivers - (heating_setpoint + dead_band * 0.5) * indoor_drivers"
    nodes.profile("flows", "What drives each flow", f"join({indoors}, solar_gain, {walls}, {roof})")
    sun = ["1 / floor_area", f"wall_rate / (wall_area + soffit_area + 1e-6) * {_SOL_AIR}", f"roof_rate * {_SOL_AIR}"]
    sizes = [flow.size for flow in FLOWS] + [size for size in sun for _ in range(3)]
    nodes.profile("sizes", "The size of each flow", f"join({', '.join(sizes)})")
    character = f"join(log(join({', '.join(_LOGGED)})), {', '.join(_PLAIN)}, 1)"
    nodes.profile("character", "The building's character", character)


def weight_shapes(hidden: int) -> dict[str, tuple[int, int]]:
    """The matrices that are calibrated."""
    return {
        "hidden_weights": (FEATURES + 1, hidden),
        "trait_weights": (hidden + 1, TRAITS),
        "size_weights": (hidden + 1, TERMS),
        "case_weights": (TRAITS + 2, 2 * CASES * TERMS),
        "calendar_weights": (2 * CASES, 3),
    }


HIDDEN = 32


def add_balance(nodes: Nodes) -> None:
    for name in weight_shapes(HIDDEN):
        nodes.profile(name, f"The balance's {name.replace('_', ' ')}")
    nodes.profile(
        "hidden",
        "Mixtures of the character",
        f"join(soft_positive(product(character, hidden_weights, {FEATURES + 1}), 1), 1)",
    )
    nodes.profile("traits", "The building's traits", f"join(product(hidden, trait_weights, {HIDDEN + 1}), use, 1)")
    effective = f"sizes * product(hidden, size_weights, {HIDDEN + 1})"
    nodes.profile("terms", "The flows in W/m²", f"scaled_rows(flows, {effective}, {TERMS})")
    weights = f"product(traits, case_weights, {TRAITS + 2})"
    nodes.profile("cases", "Each case's need for plant", f"positive(product({weights}, terms, {TERMS}))")
    days = "plain_calendar + calendar_weights * (1 - use)"
    nodes.profile("plain_calendar", "")
    nodes.profile("case_hours", "Each case's hours", f"product({days}, calendar, 3)")
    nodes.profile("case_loads", "Each case's load", "cases * case_hours")
    nodes.profile("case_kinds", "Which load each case is part of")
    nodes.profile("period_loads", "Heating and cooling in each period", f"product(case_kinds, case_loads, {2 * CASES})")
