"""An EnergyPlus model (epJSON), from a massing and the starter's inputs."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import numpy as np

from .. import assumptions
from ..assumptions import USES, Use, Week
from ..geometry.massing import Massing
from ..geometry.triangles import cross
from ..weather import Weather
from .constructions import constructions
from .surfaces import geometry

#: The EnergyPlus variable behind each load. A meter of the load's name sums it over the zones.
REPORTED = {
    "heating": "Zone Ideal Loads Supply Air Sensible Heating Energy",
    "cooling": "Zone Ideal Loads Supply Air Sensible Cooling Energy",
}
_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905


def energy_model(
    massing: Massing, design: Mapping[str, Any], weather: Weather, every_storey: bool = False
) -> dict[str, Any]:
    """The whole input. The massing gives the geometry and storeys, and `design` the other levers and `use`.

    Unless `every_storey`, one storey stands for several that are alike.
    """
    model: dict[str, Any] = defaultdict(dict)
    use = USES[design["use"]]
    model |= _simulation(massing.north + design["orientation"], weather) | constructions(design, massing.depth > 0)
    model |= _schedules(design, use) | geometry(massing, design, every_storey)
    envelope = _envelope_areas(model["BuildingSurface:Detailed"])
    for zone in model["Zone"]:
        for kind, fields in _services(zone, design, use, envelope[zone]).items():
            model[kind][f"{zone} {kind.rpartition(':')[2]}"] = fields
    return {kind: objects for kind, objects in model.items() if objects}


def _simulation(north: float, weather: Weather) -> dict[str, Any]:
    ground = zip(_MONTHS, weather.ground_temperatures.tolist(), strict=True)
    single = {
        "Version": {"version_identifier": "25.2"},
        "Building": {
            "north_axis": north % 360,
            "terrain": "City",
            "solar_distribution": "FullExterior",
            # Two runs that stop warming up on different days would differ by more than a small effect.
            "minimum_number_of_warmup_days": 20,
            "maximum_number_of_warmup_days": 100,
            "loads_convergence_tolerance_value": 0.5,  # a bypass that opens and shuts keeps small loads from settling
        },
        "Timestep": {"number_of_timesteps_per_hour": 4},
        # An adaptive system step switches on and off from run to run, and that noise would swamp small effects.
        "ConvergenceLimits": {"minimum_system_timestep": 15},
        "ZoneAirHeatBalanceAlgorithm": {"algorithm": "AnalyticalSolution"},
        "GlobalGeometryRules": {
            "starting_vertex_position": "UpperLeftCorner",
            "vertex_entry_direction": "Counterclockwise",
            "coordinate_system": "Relative",
        },
        "RunPeriod": {
            "begin_month": 1,
            "begin_day_of_month": 1,
            "end_month": 12,
            "end_day_of_month": 31,
            "day_of_week_for_start_day": "Monday",
            "use_weather_file_holidays_and_special_days": "No",
            "use_weather_file_daylight_saving_period": "No",
            "use_weather_file_rain_indicators": "No",
            "use_weather_file_snow_indicators": "No",
        },
        "Site:GroundTemperature:BuildingSurface": {f"{month}_ground_temperature": value for month, value in ground},
        "Site:GroundReflectance": {f"{m}_ground_reflectance": assumptions.GROUND_REFLECTANCE for m in _MONTHS},
    }
    meters = {
        name: {"resource_type": "Generic", "variable_details": [{"key_name": "*", "output_variable_or_meter_name": of}]}
        for name, of in REPORTED.items()
    }
    hourly = {name: {"key_name": name, "reporting_frequency": "Hourly"} for name in REPORTED}
    whole = {kind: {"Katydid": fields} for kind, fields in single.items()}
    return whole | {"Meter:Custom": meters, "Output:Meter:MeterFileOnly": hourly}


def _schedules(design: Mapping[str, Any], use: Use) -> dict[str, Any]:
    unbounded = {"schedule_type_limits_name": "Any"}

    def weekly(week: Week, start: float = 0, factor: float = 1) -> dict[str, Any]:
        fields: list[Any] = ["Through: 12/31"]
        for days, hours in zip(("Weekdays", "AllOtherDays"), week, strict=True):
            fields.append(f"For: {days}")
            for hour, (value, following) in enumerate(zip(hours, [*hours[1:], None], strict=True), start=1):
                fields += [f"Until: {hour}:00", start + factor * value] * (value != following)
        return {**unbounded, "data": [{"field": field} for field in fields]}

    return {
        "ScheduleTypeLimits": {"Any": {}},
        "Schedule:Compact": {
            "People": weekly(use.people),
            "Fresh air": weekly(use.fresh_air),
            "Lighting": weekly(use.lighting),
            "Equipment": weekly(use.equipment),
            "Heating": weekly(use.heating_setback, design["heating_setpoint"], -1),
            "Cooling": weekly(use.cooling_setback, design["cooling_setpoint"]),
        },
        "Schedule:Constant": {
            "Always": {**unbounded, "hourly_value": 1},
            "Dual set point": {**unbounded, "hourly_value": 4},
            "Activity": {**unbounded, "hourly_value": assumptions.PERSON_GAIN},
        },
        "ThermostatSetpoint:DualSetpoint": {
            "Set points": {
                "heating_setpoint_temperature_schedule_name": "Heating",
                "cooling_setpoint_temperature_schedule_name": "Cooling",
            }
        },
    }


def _envelope_areas(surfaces: Mapping[str, Any]) -> dict[str, float]:
    """Each zone's area against the air and the ground: what a permeability refers to."""
    areas: dict[str, float] = defaultdict(float)
    for surface in surfaces.values():
        if surface["outside_boundary_condition"] in ("Outdoors", "Ground"):
            corners = np.array([list(vertex.values()) for vertex in surface["vertices"]])
            areas[surface["zone_name"]] += float(np.linalg.norm(cross(corners, np.roll(corners, -1, 0)).sum(0))) / 2
    return areas


def _services(zone: str, design: Mapping[str, Any], use: Use, envelope: float) -> dict[str, Any]:
    where = {"zone_or_zonelist_or_space_or_spacelist_name": zone}
    per_area = {**where, "design_level_calculation_method": "Watts/Area"}
    return {
        "People": {
            **where,
            "number_of_people_schedule_name": "People",
            "number_of_people_calculation_method": "Area/Person",
            "floor_area_per_person": design["area_per_person"],
            "activity_level_schedule_name": "Activity",
            "sensible_heat_fraction": 1,
            "fraction_radiant": 0.3,
        },
        "Lights": {
            **per_area,
            "schedule_name": "Lighting",
            "watts_per_floor_area": design["lighting_gain"],
            "fraction_radiant": 0.4,
            "fraction_visible": 0.2,
        },
        "ElectricEquipment": {
            **per_area,
            "schedule_name": "Equipment",
            "watts_per_floor_area": design["equipment_gain"],
            "fraction_radiant": 0.3,
        },
        "ZoneInfiltration:DesignFlowRate": {
            **where,
            "schedule_name": "Always",
            "design_flow_rate": design["permeability"] * envelope / assumptions.LEAKAGE_DIVISOR / 3600,
        },
        "DesignSpecification:OutdoorAir": {
            "outdoor_air_method": "Sum",
            "outdoor_air_flow_per_person": design["ventilation_rate"] / 1000,
            "outdoor_air_flow_per_zone_floor_area": use.air_per_floor_area / 1000,
            "outdoor_air_schedule_name": "Fresh air",
        },
        "ZoneControl:Thermostat": {
            "zone_or_zonelist_name": zone,
            "control_type_schedule_name": "Dual set point",
            "control_1_object_type": "ThermostatSetpoint:DualSetpoint",
            "control_1_name": "Set points",
        },
        "ZoneHVAC:IdealLoadsAirSystem": {
            "zone_supply_air_node_name": f"{zone} supply",
            "dehumidification_control_type": "None",
            "humidification_control_type": "None",
            "design_specification_outdoor_air_object_name": f"{zone} OutdoorAir",
            # The air for each person follows the ventilation's schedule, not the people's.
            "demand_controlled_ventilation_type": "None",
            "heat_recovery_type": "Sensible" if design["heat_recovery"] else "None",
            "sensible_heat_recovery_effectiveness": design["heat_recovery"],
        },
        "ZoneHVAC:EquipmentList": {
            "equipment": [
                {
                    "zone_equipment_object_type": "ZoneHVAC:IdealLoadsAirSystem",
                    "zone_equipment_name": f"{zone} IdealLoadsAirSystem",
                    "zone_equipment_cooling_sequence": 1,
                    "zone_equipment_heating_or_no_load_sequence": 1,
                }
            ]
        },
        "ZoneHVAC:EquipmentConnections": {
            "zone_name": zone,
            "zone_conditioning_equipment_list_name": f"{zone} EquipmentList",
            "zone_air_inlet_node_or_nodelist_name": f"{zone} supply",
            "zone_air_node_name": f"{zone} air",
            "zone_return_air_node_or_nodelist_name": f"{zone} return",
        },
    }
