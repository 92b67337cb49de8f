"""Constructions with the U-values asked for."""

from collections.abc import Mapping
from typing import Any

from ...errors import BadInput
from ..assumptions import SOLAR_ABSORPTANCE

# Surface resistances in m²K/W, inside plus outside, as EnergyPlus counts them in a reported U-factor.
_FILMS = {"Wall": 0.1496935, "Roof": 0.1373658, "Soffit": 0.1919599, "Ground floor": 0.1620212}
_BURIED_FILMS = {"Buried wall": 0.1197548, "Buried roof": 0.1074271}
_LEVERS = {"Wall": "u_wall", "Roof": "u_roof"} | dict.fromkeys(("Soffit", "Ground floor", *_BURIED_FILMS), "u_ground")
_CONCRETE = {"conductivity": 2.0, "density": 2300, "specific_heat": 1000}
_THINNEST_LAYER = 0.001  # m²K/W: EnergyPlus takes no less
_FINISH_RESISTANCE = 0.1  # a carpet above each slab, and a ceiling below it


def constructions(design: Mapping[str, float], has_basement: bool = False) -> dict[str, Any]:
    """Insulated concrete for the opaque envelope, finished slabs between storeys, and simple glazing."""
    surface = {"roughness": "MediumRough", "thermal_absorptance": 0.9, "solar_absorptance": SOLAR_ABSORPTANCE}
    concrete = surface | _CONCRETE
    thickness = 1000 * design["thermal_mass"] / (_CONCRETE["density"] * _CONCRETE["specific_heat"])
    layers = {"Finish": {**surface, "thermal_resistance": _FINISH_RESISTANCE}}
    built = {
        "Slab": {"outside_layer": "Finish", "layer_2": "Slab concrete", "layer_3": "Finish"},
        "Party wall": {"outside_layer": "Slab concrete"},
        "Window": {"outside_layer": "Glazing"},
    }
    for name, film in (_FILMS | _BURIED_FILMS if has_basement else _FILMS).items():
        resistance = 1 / design[_LEVERS[name]] - film - thickness / _CONCRETE["conductivity"]
        built[name] = {"outside_layer": f"{name} insulation", "layer_2": "Concrete"}
        if _LEVERS[name] == "u_ground":
            built[name]["layer_3"] = "Finish"
            resistance -= _FINISH_RESISTANCE
        if resistance < _THINNEST_LAYER:
            lever, most = _LEVERS[name], 1 / (1 / design[_LEVERS[name]] - resistance + _THINNEST_LAYER)
            raise BadInput(
                f"{lever}: with this thermal mass, even bare concrete has a U-value of only {most:.2f}. Lower it.",
                lever,
            )
        layers[f"{name} insulation"] = {**surface, "thermal_resistance": resistance}
    return {
        "Material": {
            "Concrete": {**concrete, "thickness": thickness},
            "Slab concrete": {**concrete, "thickness": 2 * thickness},
        },
        "Material:NoMass": layers,
        "WindowMaterial:SimpleGlazingSystem": {
            "Glazing": {"u_factor": design["u_window"], "solar_heat_gain_coefficient": design["g_value"]}
        },
        "Construction": built,
    }
