"""What EnergyPlus's own report says of a model, against the massing and U-values: `python -m benchmarks.models`."""

import re
import sqlite3
import tempfile
from collections import defaultdict
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from causal_engine import Massing
from causal_engine.building.energyplus.model import energy_model
from causal_engine.building.energyplus.runner import Run, SimulationFailed, run_in
from causal_engine.building.sampling import weather_of
from causal_engine.building.weather import Weather

from .cases import courtyard_block, podium_tower
from .shading import block, ring
from .timing import DESIGN

#: No two glazing ratios or U-values are alike, so that none can stand in for another.
ASKED: dict[str, Any] = DESIGN | {
    "use": "office",
    "orientation": 0,
    "overhang_depth": 0.6,
    "u_wall": 0.9,
    "u_roof": 0.55,
}
ASKED |= {"u_ground": 0.7, "u_window": 1.6, "wwr_north": 0.1, "wwr_east": 0.9, "wwr_south": 0.6, "wwr_west": 0.3}
FORMS: dict[str, Callable[[], Massing]] = {
    "courtyard between party walls": courtyard_block,
    "podium tower": podium_tower,
    "cantilever": lambda: Massing.from_meshes([block(0, 6, 20, 14, 4), block(0, 0, 26, 20, 12, 4)], floors=3, north=70),
    "setback": lambda: Massing.from_meshes([block(0, 0, 30, 20, 7), block(3, 4, 20, 12, 10.5, 7)], floors=3),
    "basement": lambda: Massing.from_meshes(
        [block(0, 0, 20, 14, 6, -6), block(-8, 0, 8, 14, -3, -6)], floors=4, ground=0, context=[block(20, 3, 9, 20, 4)]
    ),
    "round": lambda: Massing.from_plan(ring(24, 12), 6, north=3),
}
_ON_EARTH = ("GROUND FLOOR", "BURIED WALL", "BURIED ROOF")
_LEVERS = {"WALL": "u_wall", "ROOF": "u_roof", "SOFFIT": "u_ground"} | dict.fromkeys(_ON_EARTH, "u_ground")
_HEAT = "Surface Inside Face Conduction Heat Transfer Energy"
_SKY = "Debug Surface Solar Shading Model DifShdgRatioIsoSky"


class Report:
    """The tables of one short run, as EnergyPlus writes them."""

    def __init__(self, massing: Massing, weather: Weather, **changes: float) -> None:
        model = energy_model(massing, ASKED | changes, weather)
        model["RunPeriod"]["Katydid"] |= {"end_month": 1, "end_day_of_month": 1}
        model["Output:SQLite"] = {"All": {"option_type": "SimpleAndTabular"}}
        model["Output:Variable"] = {v: {"variable_name": v, "reporting_frequency": "RunPeriod"} for v in (_HEAT, _SKY)}
        model["Output:Diagnostics"] = {"All": {"diagnostics": [{"key": "DisplayAdvancedReportVariables"}]}}
        self._tables: dict[str, dict[str, dict[str, str]]] = defaultdict(lambda: defaultdict(dict))
        with tempfile.TemporaryDirectory() as folder:
            with suppress(SimulationFailed):  # a day is not the year of loads that it wants; the log is read below
                run_in(Path(folder), Run(model, weather), for_reading=True)
            log = (Path(folder) / "eplusout.err").read_text(encoding="utf-8", errors="replace")
            assert "Completed Successfully" in log, log
            self.severe_errors = int(re.findall(r"(\d+) Severe Errors", log)[-1])
            with closing(sqlite3.connect(Path(folder) / "eplusout.sql")) as results:
                self._read(results)

    def _read(self, results: sqlite3.Connection) -> None:
        for table, row, column, value in results.execute(
            "SELECT TableName, RowName, ColumnName, Value FROM TabularDataWithStrings"
        ):
            self._tables[table][row][column] = value.strip()
        results.row_factory = sqlite3.Row
        #: With each one's construction, storey multiplier, the heat that went into it over the day, and its sky view.
        self.surfaces: list[Any] = results.execute(
            """SELECT s.*, c.Name AS Construction, z.Multiplier AS Repeats, d.Value AS Heat, e.Value AS Sky
            FROM Surfaces s
            JOIN Constructions c USING (ConstructionIndex) JOIN Zones z USING (ZoneIndex)
            LEFT JOIN ReportVariableWithTime d ON d.KeyValue = s.SurfaceName AND d.Name = ?
            LEFT JOIN ReportVariableWithTime e ON e.KeyValue = s.SurfaceName AND e.Name = ?""",
            [_HEAT, _SKY],
        ).fetchall()

    def number(self, table: str, row: str, column: str) -> float:
        return next(float(value) for name, value in self._tables[table][row].items() if name.startswith(column))

    def area(self, construction: str) -> float:
        return sum(s["GrossArea"] * s["Repeats"] for s in self.surfaces if s["Construction"] == construction)

    def sizes(self, massing: Massing) -> dict[str, tuple[float, float]]:
        """Each as reported, and as the massing measures it."""
        found = {
            "volume": (self.number("Zone Summary", "Total", "Volume"), massing.volume),
            "floor area": (self.number("Zone Summary", "Total", "Area"), massing.floor_area),
            "facade": (self.area("WALL"), massing.facade_area),
            "party walls": (self.area("PARTY WALL"), massing.party_wall_area),
            "roof": (self.area("ROOF"), massing.roof_area),
            "ground": (sum(map(self.area, _ON_EARTH)), massing.ground_area),
            "soffit": (self.area("SOFFIT"), massing.soffit_area),
        }
        for side, area in massing.facade_by_orientation.items():
            for name, row, share in (
                ("facade", "Above Ground Wall Area", 1),
                ("windows", "Window Opening Area", ASKED[f"wwr_{side}"]),
            ):
                found[f"{side} {name}"] = self.number("Window-Wall Ratio", row, side.capitalize()), area * share
        return found

    def u_values(self) -> dict[str, tuple[float, float]]:
        """Of each outer surface as reported, to three decimals, and as asked for."""
        found = {
            name: (float(row["U-Factor with Film"]), ASKED[_LEVERS[row["Construction"]]])
            for name, row in self._tables["Opaque Exterior"].items()
        }
        windows = {name: row for name, row in self._tables["Exterior Fenestration"].items() if row["Construction"]}
        return found | {name: (float(row["Glass U-Factor"]), ASKED["u_window"]) for name, row in windows.items()}


def worst(pairs: dict[str, tuple[float, float]]) -> tuple[float, str]:
    return max((abs(ours - asked) / max(asked, 1e-3), name) for name, (ours, asked) in pairs.items())


def main() -> None:
    weather = weather_of("usa_il_chicago")
    print(f"{'The worst deviation':32}{'areas and volume':>36}{'U-values':>10}{'severe errors':>15}")
    for name, make in FORMS.items():
        massing = make()
        report = Report(massing, weather)
        (size, of), (u_value, _) = worst(report.sizes(massing)), worst(report.u_values())
        print(f"{name:32}{f'{size:.3%} ({of})':>36}{u_value:>10.3%}{report.severe_errors:>15}", flush=True)


if __name__ == "__main__":
    main()
