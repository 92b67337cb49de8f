"""An hour-by-hour network of resistances and capacities that mimics the EnergyPlus model, a thousand times as fast.

It is too slow for a slider. It teaches the live balance, with far more designs than EnergyPlus could run.
"""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Floats, single
from .assumptions import LAPSE, USES
from .physics import OPTICS
from .weather import MONTH_DAYS, Weather

ZONES = 5
_WARM_UP = 20  # days
_KINDS = ("air", "wall", "roof", "slab", "radiant", "wall face", "roof face", "floor face", "ceiling face", "glass")
_SOURCES = ("outdoors", "by walls", "by roof", "by glass", "ground", "sun", "radiant gain", "convective gain")
_WIND_POWER = 0.75
_MOST_STIRRED = 8.0  # K
_FINISH = 0.1  # m²K/W
_CONDUCTIVITY_BY_CAPACITY = 2.0 * 2300  # of concrete: its resistance is its heat capacity in kJ/m²K over this


class Constants(NamedTuple):
    """What stands in for EnergyPlus's finer physics. `twin_fit.py` fits them to its runs, from these values."""

    wall_convection: float = 0.96  # W/m²K
    floor_convection: float = 1.03
    ceiling_convection: float = 1.57
    glass_convection: float = 1.47
    convection_by_loss: float = 0.0  # powers of the heat loss and of the gains per m²
    convection_by_gain: float = 0.03
    radiation: float = 4.5  # W/m²K
    still_film: float = 8.4  # outdoors, W/m²K
    wall_wind: float = 4.7
    roof_wind: float = 5.5
    glass_wind: float = 2.6
    gusts: float = 0.8  # how much of the wind's changes a window's U-value follows
    wall_stirring: float = 0.2  # W/m²K more for each kelvin between a mass and the air
    roof_stirring: float = 0.09
    slab_stirring: float = 0.09
    roof_buoyancy: float = 0.4  # W/m²K more under a cold roof, and less under a warm one
    overhang_on_wall: float = 0.36
    depth_of_mass: float = 0.27
    glass_resistance: float = 0.18  # of the films in a rated U-value, m²K/W
    wall_sun: float = 0.96  # the absorptance, over the glass's losses that the sun's table includes
    roof_sun: float = 0.67
    wall_chill: float = 1.7  # W/m²K to the sky
    roof_chill: float = 5.3
    sun_on_floor: float = 0.1
    sun_in_glass: float = 0.0
    leak: float = 0.96
    fresh_air: float = 0.95
    overshoot: float = 0.7  # of recovered heat that is not needed
    optics: tuple[float, ...] = (0.0,) * len(OPTICS)  # on the logarithm of the sun's gain


def zone_shares(plates: Floats) -> Floats:
    """(quantity, zone) for the storeys' areas from the lowest: shares of the floor, facade, roof and soffit, and the
    floor that lies on the zone below and on the zone's own storeys, as shares of all the floor."""
    count, plates = len(plates), np.maximum(plates, 1e-6 * plates.max())
    steps = np.diff(plates, prepend=plates[0], append=0)
    widest = int(np.abs(steps[:-1]).argmax()) * bool(np.abs(steps[:-1]).max() > 0.05 * plates.max())
    cuts = dict.fromkeys(k for k in (count - 1, 1, widest, widest - 1, count - 2, 2, 3) if 0 < k < count)
    starts = np.array([0, *sorted(list(cuts)[: ZONES - 1])])
    resting = np.r_[0, np.minimum(plates[1:], plates[:-1])] / plates.sum()
    parts = np.array([plates, np.sqrt(plates), (-steps[1:]).clip(0), steps[:-1].clip(0) + 1e-9 * plates])
    shares = np.add.reduceat(np.vstack([parts / parts.sum(axis=1, keepdims=True), resting]), starts, axis=1)
    shares = np.vstack([shares[:4], resting[starts], shares[4] - resting[starts]])
    return np.pad(shares, ((0, 0), (0, ZONES - len(starts))))


def hourly_loads(nodes: Mapping[str, Any], weathers: Sequence[Weather], constants: Constants) -> Floats:
    """W/m² of heating and cooling, (design, load, hour).

    `nodes` has the starter's, each by design, and also `zones` from `zone_shares`, and `hourly_sun`: through the
    windows in W, and on a m² of wall and of roof. The constants have a row for each design.
    """
    winds = _measured(weathers, lambda w: w.wind_speed**_WIND_POWER) * single(
        nodes["wind_exposure"][:, None] ** _WIND_POWER
    )
    step, follow, stiffness, sizes, inertia = _network(nodes, winds.mean(axis=1), constants)
    sources, (leaks, fresh_air, lower, upper) = _weather_and_use(nodes, weathers, winds, constants)
    floor, facade, roof = nodes["zones"].transpose(1, 2, 0)[:3]
    leaking = facade * nodes["facade_area"] + roof * nodes["roof_area"]
    leaking[0] += nodes["ground_area"] + nodes["soffit_area"]
    floor, leaking, recovery = (single(x) for x in (floor, leaking / leaking.sum(axis=0), nodes["heat_recovery"]))

    stirring = single([constants.wall_stirring, constants.roof_stirring, constants.slab_stirring]).mT * sizes
    buoyancy = single([0, 1, 0])[:, None, None] * np.ravel(constants.roof_buoyancy) * sizes
    overshoot = np.ravel(constants.overshoot)

    state = np.full(step.shape[1:], 23, np.float32)
    air, masses, loads = (
        state[:ZONES],
        state[ZONES : 4 * ZONES].reshape(3, ZONES, -1),
        np.empty((8760, 2, len(weathers)), np.float32),
    )
    for hour in [*range(24)] * _WARM_UP + [*range(8760)]:
        state[4 * ZONES :] = sources[hour]
        warmer = masses - air
        apart = np.minimum(np.abs(warmer), _MOST_STIRRED)
        stirred = warmer * apart * stirring - apart * buoyancy  # convection is not linear
        masses -= stirred / inertia
        free, outdoors, supplied = np.einsum("ijn,jn->in", step, state), sources[hour, 0], fresh_air[hour] * floor
        draught = supplied + leaks[hour] * leaking
        firmness = stiffness + draught
        drift = (free[:ZONES] + stirred.sum(axis=0) + draught * (outdoors - air)) / firmness
        short, over = np.maximum(lower[hour] - air - drift, 0), np.maximum(air + drift - upper[hour], 0)
        supplied *= recovery / firmness
        heating = short - supplied * np.maximum(lower[hour] - outdoors, 0)
        cooling = np.maximum(over - supplied * np.maximum(outdoors - upper[hour], 0), 0)
        drift += short - over - np.minimum(heating, 0) * (short > 0) * overshoot
        loads[hour] = (np.maximum(heating, 0) * firmness).sum(axis=0), (cooling * firmness).sum(axis=0)
        state[ZONES : 4 * ZONES] = free[ZONES:] + np.einsum("ijn,jn->in", follow, drift)
        air += drift
    return loads.T


def _measured(weathers: Sequence[Weather], value: Any) -> Floats:
    known = {weather: single(value(weather)) for weather in set(weathers)}
    return np.array([known[weather] for weather in weathers])


def _weather_and_use(
    nodes: Mapping[str, Any], weathers: Sequence[Weather], winds: Floats, constants: Constants
) -> tuple[Floats, list[Floats]]:
    """By hour: each of `_SOURCES`; and the leaks' and fresh air's W/m²K, and the two set points."""
    c, own = constants, {name: single(value)[:, None] for name, value in nodes.items() if np.ndim(value) == 1}
    weekend = (np.arange(365) % 7 > 4).astype(int)

    uses = nodes["use"].astype(int)

    def scheduled(name: str) -> Floats:
        return single([getattr(use, name) for use in USES.values()])[:, weekend].reshape(2, -1)[uses]

    def relative(name: str) -> Floats:
        return scheduled(name) / single([getattr(use, name).mean for use in USES.values()])[uses, None]

    measured = partial(_measured, weathers)
    outdoors, chill = measured(lambda w: w.temperature), measured(lambda w: w.sky_chill)
    on_wall, on_roof, on_glass = (
        1 / (c.still_film + wind * winds) for wind in (c.wall_wind, c.roof_wind, c.glass_wind)
    )
    aloft, window_sky = outdoors - LAPSE * own["height"] / 2, own["sky_window_area"] / (own["window_area"] + 1e-9)
    unshaded = 1 - c.overhang_on_wall * (1 - window_sky / own["sky_share"]).clip(0) * (own["window_area"] > 0)
    films = own["window_rate"] * own["u_window"] * on_glass + own["wall_rate"] * own["u_wall"] * on_wall
    windows, walls, roof = nodes["hourly_sun"].swapaxes(0, 1)
    people, equipment = own["people_gain"] * relative("people"), own["mean_equipment"] * relative("equipment")
    lighting, wall_chill = own["mean_lighting"] * relative("lighting"), c.wall_chill * own["sky_share"] * chill
    sources = [
        outdoors,
        aloft + (c.wall_sun * walls - wall_chill) * unshaded * on_wall,
        aloft + (c.roof_sun * roof - c.roof_chill * own["roof_sky_share"] * chill) * on_roof,
        aloft - c.wall_chill * window_sky * chill * on_glass,
        measured(lambda w: np.repeat(w.ground_temperatures, 24 * MONTH_DAYS)),
        windows * own["g_value"] * single(np.exp(np.vecdot(nodes["optics"], c.optics)) / nodes["floor_area"])[:, None],
        0.3 * (people + equipment) + 0.6 * lighting,
        0.7 * (people + equipment) + 0.4 * lighting,
    ]
    controls = [
        c.leak * own["leak_rate"] / own["air_capacity"] * measured(lambda w: w.air_capacity)
        - c.gusts * (films - films.mean(axis=1, keepdims=True)),
        c.fresh_air * own["vent_rate"] * relative("fresh_air"),
        own["heating_setpoint"] - scheduled("heating_setback"),
        own["cooling_setpoint"] + scheduled("cooling_setback"),
    ]
    return np.array(sources, np.float32).transpose(2, 0, 1).copy(), [single(hours).T.copy() for hours in controls]


def _network(nodes: Mapping[str, Any], wind: Floats, c: Constants) -> list[Floats]:
    """One implicit hour, per m² of all the floor, with designs along the last axis.

    First, from the air's and masses' temperatures and the sources, to the heat that reaches air which stays as it is,
    and the masses' next temperatures. Then how the masses follow the air, and the heat that warms it by a kelvin.
    Last, the masses' areas and the heat that warms them by a kelvin.
    """
    n = {name: np.asarray(value)[:, None] for name, value in nodes.items() if np.ndim(value) == 1}
    floor, facade, roof, soffit, below, within = nodes["zones"].swapaxes(0, 1)
    designs, count, zones = len(floor), len(_KINDS) * ZONES, np.arange(ZONES)
    at = {kind: k * ZONES + zones for k, kind in enumerate(_KINDS)} | {
        s: count + k + 0 * zones for k, s in enumerate(_SOURCES)
    }
    at["slab above"] = np.roll(at["slab"], -1)
    flows = np.zeros((designs, count + len(_SOURCES), count + len(_SOURCES)))  # into each node, from each temperature

    def link(first: str, second: str, conductance: Floats) -> None:
        for one, other in ((at[first], at[second]), (at[second], at[first])):
            flows[:, one, other] += conductance
            flows[:, one, one] -= conductance

    def area(name: str, shares: Floats) -> Floats:
        return n[name] / n["floor_area"] * shares

    above, ground = np.roll(below, -1, axis=1), area("ground_area", 1.0 * (zones == 0))
    outer, glass, soffit = area("wall_area", facade), area("window_area", facade), area("soffit_area", soffit)
    faces = {"wall face": outer + area("party_wall_area", facade), "roof face": area("roof_area", roof), "glass": glass}
    faces |= {"floor face": floor, "ceiling face": within + above}
    stirring = (
        n["loss_rate"] ** c.convection_by_loss
        * ((n["gain_rate"] + 40 * n["g_value"] * n["sky_window_area"] / n["floor_area"]) / 8) ** c.convection_by_gain
    )
    convection = c.wall_convection, c.ceiling_convection, c.glass_convection, c.floor_convection, c.ceiling_convection
    inside = sum(faces.values()) + 1e-12
    for (face, size), coefficient in zip(faces.items(), convection, strict=True):
        link(face, "air", size * coefficient * stirring + 1e-9)
        link(face, "radiant", size * c.radiation + 1e-9)
        flows[:, at[face], at["radiant gain"]] = floor * size / inside
        beam = {"floor face": c.sun_on_floor, "glass": c.sun_in_glass}.get(face, 0)
        flows[:, at[face], at["sun"]] = facade * (beam + (1 - c.sun_on_floor - c.sun_in_glass) * size / inside)
    flows[:, at["air"], at["convective gain"]] = floor

    depth = c.depth_of_mass * n["thermal_mass"] / _CONDUCTIVITY_BY_CAPACITY
    rough, top, smooth = (1 / (c.still_film + k * wind[:, None]) for k in (c.wall_wind, c.roof_wind, c.glass_wind))
    link("wall", "wall face", faces["wall face"] / depth + 1e-9)
    link("roof", "roof face", faces["roof face"] / depth + 1e-9)
    link("slab", "floor face", floor / (_FINISH + depth) + 1e-9)
    link("slab", "ceiling face", within / (_FINISH + depth))
    link("slab above", "ceiling face", above / (_FINISH + depth))
    # A rated U-value includes standard films.
    link("wall", "by walls", outer / (1 / n["u_wall"] - 0.15 - depth + rough))
    link("roof", "by roof", faces["roof face"] / (1 / n["u_roof"] - 0.137 - depth + top))
    link("slab", "outdoors", soffit / (1 / n["u_ground"] - 0.192 - _FINISH - depth + rough))
    link("slab", "ground", ground / (1 / n["u_ground"] - 0.162 - _FINISH - depth))
    rated_films = c.glass_resistance - 0.007 * np.log(n["u_window"])
    link("glass", "by glass", glass / ((1 / n["u_window"] - rated_films).clip(0) + smooth))

    masses = [faces["wall face"], faces["roof face"], floor + below + within]
    capacities = np.hstack(
        [floor * n["floor_height"] * n["air_capacity"] / 1000, *(m * n["thermal_mass"] for m in masses)]
    )
    stored = np.zeros((designs, count, 4 * ZONES))
    stored[:, range(4 * ZONES), range(4 * ZONES)] = capacities / 3.6 + 1e-9
    system = -flows[:, :count, :count]
    system[..., : 4 * ZONES] += stored
    driven = np.concatenate([stored, flows[:, :count, count:]], axis=2)
    driven[..., :ZONES] -= system[..., :ZONES]
    solved = np.linalg.solve(system[:, ZONES:, ZONES:], driven[:, ZONES:])
    to_air = driven[:, :ZONES] - system[:, :ZONES, ZONES:] @ solved
    stiffness = stored[:, zones, zones] - to_air[:, zones, zones]
    parts = np.concatenate([to_air, solved[:, : 3 * ZONES]], axis=1), solved[:, : 3 * ZONES, :ZONES], stiffness
    sizes = np.stack(masses, axis=1)
    inertia = sizes * n["thermal_mass"][..., None] / 3.6 + 1e-9
    return [np.moveaxis(part, 0, -1).astype(np.float32, order="C") for part in (*parts, sizes, inertia)]
