"""The starter's exact nodes: geometry, shading, and the heat flows that an effect is explained by."""

from typing import Any

from .assumptions import LEAKAGE_DIVISOR, PERSON_GAIN, USES
from .climate import PERIODS
from .exposure import HALF_REACH, POWERS, STRETCHES, SURFACES, TURNS, stretch_of
from .geometry.faces import ORIENTATIONS
from .inputs import ALL_LEVERS
from .nodes import Nodes, by_side
from .presets import CONSTRUCTIONS

BOX = 1.5  # the default plan's length, east to west, over its depth
ROOF = SURFACES - 1
_BY_CONTEXT = "A wall that stops touching becomes facade: compare the massing in two contexts."
SUN_WIDTH = 3 * PERIODS  # mornings, afternoons and the days before
#: What the tables miss: light that leaves again, the heat that the glass absorbs, and the shape of the shadows.
OPTICS = [
    "1",
    "g_value",
    "0.1 / g_value",
    "past_triple",
    "past_triple * g_value",
    "past_double",
    "past_double * g_value",
    "clearness",
    "0.1 * u_window",
    "0.1 * wind_exposure / g_value",
    "window_area / (2 * floor_area + facade_area)",
    "window_area / (2 * floor_area + facade_area) * g_value",
    "past_triple * 0.1 / g_value",
    "sum_over(windows * reach) / (window_area + 1e-6)",
    "1 - sky_share",
]


def by_use(schedule: str) -> str:
    """The formula for a schedule's mean over the week."""
    office, housing = (getattr(use, schedule).mean for use in USES.values())
    return f"({office:.6g} + use * {housing - office:.6g})"


def add_physics(nodes: Nodes) -> None:
    for add in (add_inputs, add_geometry, add_shading, add_flows):
        add(nodes)


def add_inputs(nodes: Nodes) -> None:
    def choice(name: str, label: str, levels: list[str], default: str, phase: str, description: str) -> None:
        at = levels.index(default)
        nodes.add(name, label, kind="category", levels=levels, default=at, phase=phase, description=description)

    def shape(name: str, label: str, default: float, description: str, **more: Any) -> None:
        nodes.add(name, label, least=0, most=1000, default=default, phase="massing", description=description, **more)

    choice("use", "Use", list(USES), "office", "", "Sets the schedules, and the range of undecided occupancy.")
    about = "Sets the range of the undecided U-values, g-value and permeability."
    choice("construction", "Construction", list(CONSTRUCTIONS), "current practice", "", about)
    nodes.variables |= {name: lever.variable for name, lever in ALL_LEVERS.items()}

    # A massing sets these, and they keep its form as it is stretched.
    for side in ORIENTATIONS:
        length = BOX ** (0.5 if side in ("north", "south") else -0.5)
        shape(f"facade_ratio_{side}", f"Facade ratio, {side}", length, "Facade per height per √footprint.")
    shape("party_ratio", "Party wall ratio", 0, "Party wall per height per √footprint.", follows_only=_BY_CONTEXT)
    shape("plate_ratio", "Floor plate ratio", 1, "The mean storey's area over the footprint.")
    shape("volume_ratio", "Volume ratio", 1, "Volume over height times footprint.", detail=True)
    shape("roof_ratio", "Roof ratio", 1, "Roof over footprint.")
    shape("ground_ratio", "Ground ratio", 1, "Ground floor and buried walls, over footprint.")
    shape("soffit_ratio", "Soffit ratio", 0, "Undersides open to the air, over footprint.")
    shape("plan_spread", "Spread of the storeys' depths", 0, "As a share of their mean.", detail=True)
    nodes.detail("measured_height", "The height at which shading was measured", "m")
    nodes.detail("measured_footprint", "The footprint at which shading was measured", "m²")
    nodes.profile("sun_table", "The sun on each surface, for any turn and stretch")
    nodes.profile("sky_table", "Each surface's view of the sky, for any stretch")
    nodes.profile("turn_rates", "Radians of each harmonic for a degree")
    nodes.detail("air_capacity", "Heat capacity of the air", "J/m³K")


def add_geometry(nodes: Nodes) -> None:
    amount = nodes.amount
    amount("height", "Height", "m", "floors * floor_height", "massing")
    amount("floor_area", "Floor area", "m²", "floors * footprint_area * plate_ratio", "massing")
    instead = "Use height, floor_height or footprint_area."
    amount("volume", "Volume", "m³", "height * (footprint_area * volume_ratio)", "massing", follows_only=instead)
    for side in ORIENTATIONS:
        facade = f"height * sqrt(footprint_area) * facade_ratio_{side}"
        amount(f"facade_area_{side}", f"Facade area, {side}", "m²", facade, "massing")
        amount(f"window_area_{side}", f"Window area, {side}", "m²", f"facade_area_{side} * wwr_{side}", "facade")
    amount("facade_area", "Facade area", "m²", by_side("facade_area_{side}"), "massing", total=True)
    amount("window_area", "Window area", "m²", by_side("window_area_{side}"), "facade", total=True)
    instead = "Use facade_area or window_area."
    amount("wall_area", "Opaque wall area", "m²", "facade_area - window_area", "facade", follows_only=instead)
    party = "height * sqrt(footprint_area) * party_ratio"
    amount("party_wall_area", "Party wall area", "m²", party, "massing", follows_only=_BY_CONTEXT)
    amount("roof_area", "Roof area", "m²", "footprint_area * roof_ratio", "massing")
    amount("ground_area", "Area against the ground", "m²", "footprint_area * ground_ratio", "massing")
    amount("soffit_area", "Soffit area", "m²", "footprint_area * soffit_ratio", "massing")
    # The wind at mid-height in a city, over that at a weather station, by ASHRAE's power law.
    amount("wind_exposure", "Exposure to wind", "", "1.586 * (height / 2 / 460) ** 0.33", "massing")


def add_shading(nodes: Nodes) -> None:
    """The tables of `exposure.py`, read at the design's turn, stretch and overhang."""
    angles = "orientation * turn_rates"
    height, plan = stretch_of("height / measured_height"), stretch_of("sqrt(footprint_area / measured_footprint)")
    nodes.profile("stretch", "Terms of the stretch", f"join(1, {height}, {height} * ({height}), {plan})")
    turned = f"product(join(1, cos({angles}), sin({angles})), sun_table, {2 * TURNS + 1})"
    nodes.profile("sun", "The sun on each surface, for any stretch", turned)
    nodes.profile("sky", "Each surface's view of the sky", f"product(sky_table, stretch, {STRETCHES})")
    nodes.profile("windows", "Windows", f"join({by_side('window_area_{side}', ', ')})")
    nodes.profile("facades", "Facades", f"join({by_side('facade_area_{side}', ', ')}) + 1e-9")
    reach = f"overhang_depth / (overhang_depth + 1e-9 + {HALF_REACH} * floor_height * (windows / facades))"
    nodes.profile("reach", "Reach of the overhangs", reach)
    nodes.profile("opaque", "Shares of the opaque wall", "(facades - windows) / sum_over(facades - windows)")
    add_glazing(nodes)
    powers = "windows, windows * reach, windows * reach * reach, windows * reach * reach * reach"
    nodes.profile("apertures", "Windows, by powers of the reach", f"join({powers}, windows * (1 - reach) * clearness)")
    about = "The windows' area, less what overhangs, wings and neighbours hide of the sky."
    open_area = f"positive(sum_over(part(apertures, 0, {4 * POWERS}) * part(sky, 0, {4 * POWERS})))"
    nodes.amount("sky_window_area", "Window open to the sky", "m²", open_area, "facade", description=about)
    seen = "positive(sum_over(part(sky, 0, 4) * facades)) / sum_over(facades)"
    nodes.amount("sky_share", "Walls' view of the sky", "", seen, "massing", description="1 is an open site.")
    seen = f"positive(sum_over(part(sky, {ROOF}, {ROOF + 1})))"
    nodes.amount("roof_sky_share", "Roof's view of the sky", "", seen, "massing", description="1 is an open site.")

    nodes.profile("optics", "What else changes the sun's gain", f"join({', '.join(OPTICS)})")
    nodes.profile("optics_weights", "How much each does")
    nodes.detail("admitted", "Share of the sun that stays", "", "g_value * exp(sum_over(optics * optics_weights))")
    through = sun_on("admitted * apertures", 0, ROOF)
    nodes.add("solar_gain", "Solar gain", "W", through, least=0, phase="facade", kind="profile")
    nodes.add("wall_sun", "Sun on the walls", "W/m²", sun_on("opaque", 0, 4), phase="massing", kind="profile")
    nodes.add("roof_sun", "Sun on the roof", "W/m²", sun_on("1", ROOF, ROOF + 1), phase="massing", kind="profile")


def sun_on(weights: str, first: int, last: int) -> str:
    """The formula for a weighted sum of some surfaces' sun."""
    stretched = "stretch" if weights == "1" else f"product({weights}, stretch, 1)"
    table = f"part(sun, {first * STRETCHES * SUN_WIDTH}, {last * STRETCHES * SUN_WIDTH})"
    return f"product({stretched}, {table}, {(last - first) * STRETCHES})"


def add_glazing(nodes: Nodes) -> None:
    """EnergyPlus's simple glazing passes from one curve of transmittance against angle to another at these values."""

    def ramp(name: str, start: float, stop: float) -> str:
        return f"(positive({name} - {start}) - positive({name} - {stop})) * {1 / (stop - start):.6g}"

    nodes.detail("past_triple", "Beyond triple glazing", "", ramp("u_window", 1.42, 1.7))
    nodes.detail("past_double", "Beyond double glazing", "", ramp("u_window", 3.4, 4.5))
    triple, double = f"1.6 * {ramp('g_value', 0.35, 0.45)} - 0.8", f"0.1 + 0.7 * {ramp('g_value', 0.5, 0.55)}"
    single = f"0.1 + {ramp('g_value', 0.3, 0.45)} + 0.4 * {ramp('g_value', 0.6, 0.65)}"
    clearness = f"(1 - past_triple) * ({triple}) + (past_triple - past_double) * ({double}) + past_double * ({single})"
    nodes.detail("clearness", "How well the glass passes oblique sun", "", clearness)


def add_flows(nodes: Nodes) -> None:
    amount = nodes.amount
    amount("wall_conduction", "Wall conduction", "W/K", "wall_area * u_wall + soffit_area * u_ground", "materials")
    amount("window_conduction", "Window conduction", "W/K", "window_area * u_window", "materials")
    amount("roof_conduction", "Roof conduction", "W/K", "roof_area * u_roof", "materials")
    amount("ground_conduction", "Ground conduction", "W/K", "ground_area * u_ground", "materials")
    envelope = "facade_area + (roof_area + ground_area + soffit_area)"
    leakage = f"permeability * (air_capacity / {3600 * LEAKAGE_DIVISOR})"
    amount("infiltration", "Infiltration", "W/K", f"({envelope}) * ({leakage})", "materials")
    office, housing = (use.air_per_floor_area for use in USES.values())
    fresh_air = f"ventilation_rate / area_per_person + ({office} + use * {housing - office:.6g})"
    per_litre = f"air_capacity / 1000 * {by_use('fresh_air')}"
    amount("ventilation", "Ventilation", "W/K", f"floor_area * (({fresh_air}) * ({per_litre}))", "operation")
    amount("recovered_heat", "Recovered heat", "W/K", "ventilation * heat_recovery", "operation")
    nodes.detail(
        "people_gain", "Mean gain from people", "W/m²", f"{PERSON_GAIN} * {by_use('people')} / area_per_person"
    )
    nodes.detail("mean_lighting", "Mean gain from lighting", "W/m²", f"lighting_gain * {by_use('lighting')}")
    nodes.detail("mean_equipment", "Mean gain from equipment", "W/m²", f"equipment_gain * {by_use('equipment')}")
    gains = "floor_area * (people_gain + mean_lighting + mean_equipment)"
    amount("internal_gain", "Internal gain", "W", gains, "operation")
    inner = "2 * floor_area + party_wall_area + wall_area"
    amount("heat_capacity", "Heat capacity", "kJ/K", f"({inner}) * thermal_mass", "materials")
    instead = "Keep heating_setpoint below cooling_setpoint."
    amount("dead_band", "Dead band", "K", "cooling_setpoint - heating_setpoint", "operation", follows_only=instead)
