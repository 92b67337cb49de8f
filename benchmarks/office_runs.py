"""A table of EnergyPlus runs of offices, as a user might bring one: for the benchmarks of learning from tables."""

from functools import cache
from pathlib import Path

import pandas as pd

OUTCOMES = ("heating", "cooling")
FORM = ("form", "aspect", "cut", "step", "north")
LEVERS = (
    *("floor_height", "floors", "footprint_area", "wwr_north", "wwr_east", "wwr_south", "wwr_west"),
    *("u_wall", "u_roof", "u_ground", "u_window", "g_value", "permeability"),
    *("area_per_person", "lighting_gain", "equipment_gain", "heating_setpoint"),
)


@cache
def office_runs() -> pd.DataFrame:
    """Those in Chicago. Each `group` has a base, and variants that name the lever they differ in as `varied`."""
    runs = pd.read_csv(Path(__file__).parent / "data" / "office_runs.csv", keep_default_na=False)
    return runs[runs["climate"] == "usa_il_chicago"]
