"""What follows exactly from the loads and the design: delivered energy, carbon, cost and daylight."""

from ..variables import Variable
from .loads import PEAKS
from .nodes import Nodes
from .shares import INTENSITY

#: Reported on request, beside heating and cooling.
FURTHER_OUTCOMES = (*PEAKS, INTENSITY, "delivered_energy", "energy_intensity", "carbon", "cost", "daylight_factor")
FACTORS = {
    name: Variable(name, label, unit, least=0, most=1e6, default=default, description=description)
    for name, label, unit, default, description in [
        ("heating_carbon", "Carbon of heating fuel", "kgCO₂e/kWh", 0.2, "The default is gas. Not for a heat pump."),
        ("electricity_carbon", "Carbon of electricity", "kgCO₂e/kWh", 0.35, "Give your grid's."),
        ("heating_price", "Price of heating fuel", "per kWh", 0.1, "In any currency."),
        ("electricity_price", "Price of electricity", "per kWh", 0.25, "In the same currency."),
    ]
}

HEAT_PUMP = 1.7  # a higher efficiency is an electric heat pump's
_YEAR = 8.76  # thousands of hours
_REFLECTANCE = 0.5  # the mean of the inner surfaces
_CLEAN_GLASS = 0.8  # of a window's area, after its frame and dirt


def add_outcomes(nodes: Nodes) -> None:
    def outcome(name: str, label: str, unit: str, formula: str, description: str) -> None:
        nodes.add(name, label, unit, formula, least=0, description=description)

    per_area = "kWh/year per m²"
    outcome(INTENSITY, "Intensity of heating and cooling", per_area, "(heating + cooling) / floor_area", "")
    outcome("heating_energy", "Energy for heating", "kWh/year", "heating / heating_efficiency", "Fuel or electricity.")
    appliances = f"{_YEAR} * floor_area * (mean_lighting + mean_equipment)"
    about = "For cooling, lighting and equipment."
    outcome("electricity", "Other electricity", "kWh/year", f"cooling / cooling_efficiency + {appliances}", about)
    about = "For heating, cooling, lighting and equipment. Hot water, fans and pumps are left out."
    outcome("delivered_energy", "Delivered energy", "kWh/year", "heating_energy + electricity", about)
    outcome("energy_intensity", "Energy use intensity", per_area, "delivered_energy / floor_area", "Delivered.")

    nodes.variables |= FACTORS
    electric = f"(positive(heating_efficiency - {HEAT_PUMP}) - positive(heating_efficiency - {HEAT_PUMP + 0.1:g})) * 10"
    nodes.detail("electric_heating", "Whether the heating is a heat pump", "", electric)

    def priced(factor: str) -> str:
        of_heat = f"heating_{factor} + electric_heating * (electricity_{factor} - heating_{factor})"
        return f"heating_energy * ({of_heat}) + electricity * electricity_{factor}"

    carbon, cost = priced("carbon"), priced("price")
    outcome("carbon", "Operational carbon", "kgCO₂e/year", carbon, "Of the delivered energy.")
    outcome("cost", "Energy cost", "per year", cost, "Of the delivered energy, in the prices' currency.")

    # Crisp and Littlefair's T W θ / (A (1 − R²)). An open wall sees 90° of sky, and a shaded one that share of it.
    inner = "2 * floor_area + facade_area + party_wall_area"
    daylight = f"{90 * _CLEAN_GLASS / (1 - _REFLECTANCE**2):.6g} * light_transmittance * sky_window_area / ({inner})"
    about = "The average over open storeys, by the BRE's formula. It is not simulated."
    outcome("daylight_factor", "Daylight factor (estimate)", "%", daylight, about)
