"""The starter's levers. To add one, add a line here, and use it in `physics.py` and `energyplus/model.py`."""

import math
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Floats
from ..variables import Variable
from .geometry.massing import MAX_FLOORS, ORIENTATIONS


class Lever(NamedTuple):
    """An input, its usual range in an office of current practice, and the range it is simulated over."""

    variable: Variable
    preset: tuple[float, float]
    simulated: tuple[float, float]

    def at(self, share: Floats | float, bounds: tuple[float, float]) -> Floats:
        """The value that lies a share of the way across `bounds`."""
        whole = self.variable.kind == "count"
        low, high = bounds[0] - whole * 0.499, bounds[1] + whole * 0.499
        value = low * (high / low) ** share if self.variable.geometric else low + (high - low) * share
        return np.round(value, 0 if whole else 3)

    def share_of(self, value: float) -> float:
        """How far across the simulated range a value lies."""
        least, most = self.simulated
        low, here, high = (math.log(x) if self.variable.geometric else x for x in (least, value, most))
        return (here - low) / (high - low)


def _lever(
    name: str,
    label: str,
    unit: str,
    phase: str,
    domain: tuple[float, float],
    preset: tuple[float, float],
    simulated: tuple[float, float],
    geometric: bool = False,
    **more: Any,
) -> Lever:
    variable = Variable(name, label, unit, least=domain[0], most=domain[1], phase=phase, geometric=geometric, **more)
    return Lever(variable, preset, simulated)


_U = "W/m²K"
# fmt: off
_LEVERS = [
    # name, label, unit, phase, possible, preset, simulated, geometric
    _lever("floor_height", "Floor height", "m", "massing", (1.5, 20), (3.0, 4.0), (2.4, 5.0)),
    _lever("floors", "Floors", "", "massing", (1, MAX_FLOORS), (2, 6), (1, 60), True, kind="count"),
    _lever("footprint_area", "Footprint", "m²", "massing", (10, 1e6), (300, 1500), (60, 10000), True),
    _lever("orientation", "Orientation", "°", "massing", (-360, 360), (-45, 45), (-180, 180), default=0, period=360,
           description="Clockwise turn of the whole model, with its context. Each facade keeps its glazing."),
    *(_lever(f"wwr_{side}", f"Glazing ratio, {side}", "", "facade", (0, 1), (0.2, 0.6), (0, 0.9))
      for side in ORIENTATIONS),
    _lever("overhang_depth", "Overhang depth", "m", "facade", (0, 5), (0, 1), (0, 2), default=0,
           description="Of a horizontal shade along the head of every window."),
    _lever("u_wall", "Wall U-value", _U, "materials", (0.03, 4), (0.15, 0.35), (0.08, 2.2), True),
    _lever("u_roof", "Roof U-value", _U, "materials", (0.03, 4), (0.12, 0.25), (0.07, 2.2), True),
    _lever("u_ground", "Ground floor U-value", _U, "materials", (0.03, 2.5), (0.15, 0.35), (0.08, 1.2), True,
           description="With the soil's resistance included. Soffits share it."),
    _lever("u_window", "Window U-value", _U, "materials", (0.3, 7), (0.9, 1.8), (0.6, 5.8), True),
    _lever("g_value", "Window g-value", "", "materials", (0.05, 0.9), (0.3, 0.6), (0.18, 0.85)),
    _lever("permeability", "Air permeability", "m³/m²h", "materials", (0, 60), (2, 7), (0.2, 20),
           description="At 50 Pa, per m² of envelope with the ground floor."),
    _lever("thermal_mass", "Thermal mass", "kJ/m²K", "materials", (10, 450), (100, 300), (20, 400), True, default=200,
           description="Behind each m² of inner surface: 20 is a timber frame, 200 is 87 mm of concrete."),
    _lever("area_per_person", "Area per person", "m²", "operation", (1, 1000), (10, 20), (6, 70), True),
    _lever("lighting_gain", "Lighting gain", "W/m²", "operation", (0, 100), (5, 10), (1, 16)),
    _lever("equipment_gain", "Equipment gain", "W/m²", "operation", (0, 200), (7, 15), (1, 24)),
    _lever("heating_setpoint", "Heating set point", "°C", "operation", (10, 26), (20, 22), (18, 23)),
    _lever("cooling_setpoint", "Cooling set point", "°C", "operation", (18, 32), (24, 26), (23.5, 28), default=25),
    _lever("ventilation_rate", "Ventilation rate", "L/s", "operation", (0, 100), (5, 12), (2, 20), default=7,
           description="Outdoor air for each person."),
    _lever("heat_recovery", "Heat recovery", "", "operation", (0, 1), (0, 0.8), (0, 0.92), default=0,
           description="Sensible effectiveness, bypassed when it would not help."),
]
_UNSIMULATED = [
    _lever("light_transmittance", "Light transmittance", "", "materials", (0, 1), (0.5, 0.8), (0, 1), default=0.7,
           description="Of the windows, for the daylight factor."),
    _lever("heating_efficiency", "Heating efficiency", "", "operation", (0.1, 10), (0.8, 0.98), (0.1, 10), True,
           default=0.9, description="Heat for each unit delivered, over the year: about 3 for a heat pump."),
    _lever("cooling_efficiency", "Cooling efficiency", "", "operation", (0.1, 20), (2.8, 4.5), (0.1, 20), True,
           default=3.5, description="Heat removed for each unit of electricity, over the year."),
]
# fmt: on
#: Those that EnergyPlus simulates.
LEVERS = {lever.variable.name: lever for lever in _LEVERS}
#: With those that only exact formulas take.
ALL_LEVERS = LEVERS | {lever.variable.name: lever for lever in _UNSIMULATED}
