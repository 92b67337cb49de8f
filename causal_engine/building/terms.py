"""The terms of the heat balance: each flow in W/m² for each period of the year, and the building's character."""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from .climate import HOT, PERIODS, Climate
from .loads import LOADS
from .nodes import Nodes

_WALL_SHADE = 0.3  # of what an overhang takes from its window, it takes from the walls


class Flow(NamedTuple):
    """A size per m² of floor, times a value for each period: the product of some of the climate's profiles."""

    size: str
    profiles: str
    real: float = 0.0  # its weight in a steady balance. The others only describe the swings around it
    from_indoors: bool = False  # the last profile is a temperature, less the set point


_BOTH = [
    Flow("filmed_window_rate", "air", 1, True),
    Flow("leak_rate", "density air", 1, True),
    Flow("filmed_wall_rate", "air", 1, True),
    Flow("filmed_roof_rate", "air", 1, True),
    Flow("ground_rate", "ground", 1, True),
    Flow("vent_rate", "air", 1, True),
    Flow("film_rate", "gusts air", 0, True),
    Flow("vent_rate * (1 - use)", "daytime", 1),
    Flow("window_rate + leak_rate + vent_rate * use", "daytime"),
    Flow("loss_rate", "dawn"),
    Flow("loss_rate", "yesterday"),
    Flow("loss_rate", "last_week"),
    Flow("loss_rate", "last_month"),
    Flow("loss_rate", "scatter"),
    Flow("2 * (loss_rate - vent_rate)", ""),
    Flow("vent_rate", ""),
    Flow("storage_rate", ""),
    Flow("gain_rate", "", 1),
    Flow("gain_rate * mean_equipment / own_gains", ""),
    Flow("gain_rate * mean_lighting / own_gains", ""),
    Flow("(filmed_wall_rate * unshaded + filmed_window_rate * window_sky) * sky_share * film * 1.5", "sky_chill", -1),
    Flow("filmed_roof_rate * roof_sky_share * film * 4", "sky_chill", -1),
]
FLOWS = {
    "heating": [
        *_BOTH,
        Flow("recovery_rate", "air", -1, True),
        Flow("recovery_rate * (1 - use)", "daytime", -1),
        Flow("recovery_rate", ""),
    ],
    "cooling": [
        *_BOTH,
        Flow("recovery_rate * (1 - use)", "daytime_heat", -1),
        Flow("recovery_rate * use", "heat", -1),
        Flow(f"recovery_rate * (cooling_setpoint - {HOT}) * (1 - use)", "daytime_hot_share", 1),
        Flow(f"recovery_rate * (cooling_setpoint - {HOT}) * use", "hot_share", 1),
    ],
}
#: The sun's flows follow: mornings, afternoons and the days before, through windows, walls and the roof.
_SUN_SIZES = ["1 / floor_area", "filmed_wall_rate * unshaded * film * 0.7", "filmed_roof_rate * film * 0.55"]
SUN_STEADY = [1.0, 1.0, 0.0] * 3

#: What the building's character is made of. The first are taken as logarithms.
_LOGGED = ["loss_rate", "heat_capacity / floor_area", "film", "gain_rate + sun_rate"]
_PLAIN = [
    "use",
    *(f"{rate}_rate / loss_rate" for rate in ("window", "wall", "roof", "ground", "vent", "recovery", "film")),
    "sun_rate / (gain_rate + sun_rate)",
    "2 * footprint_area / (floor_area + footprint_area)",  # slabs pass the roof's and the ground's heat on
    "plan_spread",
    "sqrt(window_area / floor_area + 0.01)",
    "sqrt(wall_area / floor_area + 0.01)",
    "sqrt(mean_wall_u + 0.01)",
    "sqrt(mean_roof_u + 0.01)",
    "sqrt(ground_conduction / (ground_area + 1e-6) + 0.01)",
]
FEATURES = len(_LOGGED) + len(_PLAIN)


def drivers(climate: Climate) -> dict[str, Floats]:
    """The climate's inputs to the balance."""
    profiles = climate.profiles
    year = profiles["hours"] / profiles["hours"].sum()
    known = {**profiles, "density": profiles["air_capacity"] / (profiles["air_capacity"] @ year)}

    known["gusts"] = profiles["wind"] / (profiles["wind"] @ year + 1e-9) - 1

    def product(names: list[str]) -> Floats:
        return np.prod([np.ones(PERIODS), *(known[name] for name in names)], axis=0)

    found = {
        "air_capacity": profiles["air_capacity"] @ year,
        "mean_wind": (profiles["wind"] @ year) ** 2,
        "mean_temperature": profiles["air"] @ year,
        "temperature_swing": np.ptp(profiles["air"]) / 2,
        "year": np.r_[year, year, 0 * year],
        "winters": np.r_[np.tile(year * (profiles["air"] @ year - profiles["air"]) / 10, 2), 0 * year],
        "mornings": np.r_[year, -year, 0 * year],
        "calendar": np.concatenate([np.ones(PERIODS), profiles["weekend"], profiles["monday"]]),
        "kilohours": profiles["hours"] / 1000,
        "memory": climate.memory.ravel(),
    }
    for load, flows in FLOWS.items():
        found[f"{load}_drivers"] = np.concatenate([product(flow.profiles.split()) for flow in flows])
        found[f"{load}_indoors"] = np.concatenate([product(f.profiles.split()[:-1]) * f.from_indoors for f in flows])
    return found


def add_terms(nodes: Nodes) -> None:
    for name in ("year", "calendar", "kilohours", "memory"):
        nodes.profile(name, f"The climate's {name}")
    nodes.detail("mean_temperature", "The climate's mean temperature", "°C")
    nodes.detail("temperature_swing", "The climate's swing through the year", "K")
    rates = {"window": "window_conduction", "leak": "infiltration", "vent": "ventilation", "recovery": "recovered_heat"}
    rates |= {part: f"{part}_conduction" for part in ("wall", "roof", "ground")} | {"gain": "internal_gain"}
    for rate, name in rates.items():
        unit = "W/m²" if rate == "gain" else "W/m²K"
        nodes.detail(f"{rate}_rate", f"{nodes.variables[name].label} per m² of floor", unit, f"{name} / floor_area")
    losses = "window_rate + leak_rate + wall_rate + roof_rate + ground_rate + vent_rate"
    nodes.detail("loss_rate", "Heat loss per m² of floor", "W/m²K", losses)
    _add_films(nodes)
    seen = "(sky_window_area + 0.01) / (window_area * sky_share + 0.01)"
    nodes.detail("window_sky", "What the overhangs leave of the windows' sky", "", seen)
    nodes.detail("unshaded", "What they leave of the walls'", "", f"{1 - _WALL_SHADE} + {_WALL_SHADE} * window_sky")
    stored = "heat_capacity / floor_area"
    nodes.detail("storage_rate", "Heat stored in a day", "W/m²K", f"4 * ({stored}) / ({stored} + 400)")
    nodes.detail("own_gains", "Mean gains", "W/m²", "people_gain + mean_lighting + mean_equipment")
    nodes.detail("sun_rate", "Mean solar gain", "W/m²", "sum_over(solar_gain * year) / floor_area")
    nodes.profile(
        "character", "The building's character", f"join(log(join({', '.join(_LOGGED)})), {', '.join(_PLAIN)})"
    )

    for load in LOADS:
        nodes.profile(f"{load}_drivers", "What drives each flow")
        nodes.profile(f"{load}_indoors", "What the set point takes from that")
        nodes.profile(f"{load}_sizes", "The size of each flow", f"join({', '.join(f.size for f in FLOWS[load])})")
    nodes.profile(
        "sun_flows", "The sun through the windows, and on walls and roof", "join(solar_gain, wall_sun, roof_sun)"
    )
    sizes = ", ".join(size for size in _SUN_SIZES for _ in range(3))
    nodes.profile("sun_sizes", "The size of each", f"join({sizes})")


def _add_films(nodes: Nodes) -> None:
    """A rated U-value has a stiff breeze outside. In less wind, less heat leaves, and more of the sun's stays."""
    nodes.detail("mean_wind", "The climate's mean wind", "m/s")
    nodes.detail(
        "film", "Resistance of the outer film", "m²K/W", "1 / (7.7 + 3.5 * (wind_exposure * mean_wind) ** 0.75)"
    )
    for part, area in {"window": "window_area", "wall": "wall_area + soffit_area", "roof": "roof_area"}.items():
        nodes.detail(f"mean_{part}_u", f"Mean U-value, {part}", "W/m²K", f"{part}_conduction / ({area} + 1e-6)")
        filmed = f"{part}_rate / (1 + mean_{part}_u * (film - 0.03))"
        nodes.detail(f"filmed_{part}_rate", f"Heat loss in this wind, {part}", "W/m²K", filmed)
    films = "(filmed_window_rate * mean_window_u + filmed_wall_rate * mean_wall_u) * film * (1 - 7.7 * film)"
    nodes.detail("film_rate", "Heat loss that the wind changes", "W/m²K", films)
