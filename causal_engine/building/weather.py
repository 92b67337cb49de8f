"""A year of hourly weather: reading it from an EPW, and writing it as one."""

import csv
import statistics
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import numpy as np

from ..arrays import Floats
from ..errors import BadInput, shown
from .assumptions import GROUND_SWING
from .sun import sun_positions

MAX_EPW_BYTES = 10_000_000
MONTH_DAYS = np.array([31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31])
STEFAN_BOLTZMANN = 5.6697e-8
ZERO_CELSIUS = 273.15

_TEMPERATURE = "dry-bulb temperature"
# In the order of `Weather`: each one's column, and the bounds of real weather. EPW marks a missing value with nines.
_COLUMNS = {
    _TEMPERATURE: (6, -70, 70),
    "direct radiation": (14, 0, 2000),
    "diffuse radiation": (15, 0, 2000),
    "wind speed": (21, 0, 60),
    "wind direction": (20, 0, 360),
    "relative humidity": (8, 0, 110),
    "air pressure": (9, 31_000, 120_000),
    "infrared radiation from the sky": (12, 1, 1000),
}
_DEW_POINT, _OPAQUE_COVER, _FEWEST_CELLS, _MOST_CELLS = 7, 23, 22, 35
_DUSK, _MOST_BY_NIGHT, _MOST_DARK_DAYS = np.radians(-8), 0.05, 3


@dataclass(frozen=True, eq=False)
class Weather:
    """8760 hours from the first of January. Each array holds the hour that ends at that index plus one."""

    name: str
    latitude: float
    longitude: float
    time_zone: float
    elevation: float
    temperature: Floats  # °C
    direct: Floats  # W/m², normal to the sun
    diffuse: Floats  # W/m², horizontal
    wind_speed: Floats  # m/s
    wind_direction: Floats  # degrees clockwise from north
    humidity: Floats  # %
    pressure: Floats  # Pa
    infrared: Floats  # W/m² from the sky

    @property
    def ground_temperatures(self) -> Floats:
        """Under the slab, by month: the annual mean air temperature with a damped swing, a month late."""
        monthly = np.add.reduceat(self.temperature, 24 * (np.cumsum(MONTH_DAYS) - MONTH_DAYS)) / (24 * MONTH_DAYS)
        annual = self.temperature.mean()
        return annual + GROUND_SWING * (np.roll(monthly, 1) - annual)

    @property
    def sky_chill(self) -> Floats:
        """K by which the sky is colder than the air."""
        return self.temperature + ZERO_CELSIUS - (self.infrared / STEFAN_BOLTZMANN) ** 0.25

    @property
    def air_capacity(self) -> Floats:
        """J/m³K."""
        return 1015 * self.pressure / (287.05 * (self.temperature + ZERO_CELSIUS))

    def sun_positions(self) -> tuple[Floats, Floats]:
        """Altitude and azimuth in radians, in the middle of each hour."""
        return sun_positions(self.latitude, self.longitude, self.time_zone)


def read_epw(content: bytes) -> Weather:
    """Parse an EPW. A leap day is dropped; gaps and part years are refused."""
    if len(content) > MAX_EPW_BYTES:
        raise _bad(f"has {len(content):,} bytes, over the limit of {MAX_EPW_BYTES:,}. Give an hourly EPW.")
    lines = [line for line in enumerate(content.splitlines(), start=1) if line[1].strip(b' ,"\t\x1a')]
    name, place = _site(lines[0][1] if lines else b"")
    header = next((k for k, (_, line) in enumerate(lines[:20]) if b"DATA PERIODS" in line[:20].upper()), None)
    if header is None:
        raise _bad("is damaged: its header does not end with a DATA PERIODS line. Download it again.")
    hours = _year_of(lines[header + 1 :])
    numbers = {label: _numbers(hours, column) for label, (column, _, _) in _COLUMNS.items()}
    stand_ins, columns = _stand_ins(hours, numbers[_TEMPERATURE], place[3]), []
    for label, (column, least, most) in _COLUMNS.items():
        values = numbers[label]
        values = np.where((values >= least) & (values <= most), values, stand_ins.get(label, np.nan))
        if len(missing := np.flatnonzero(np.isnan(values))):
            first = hours[missing[0]]
            raise _bad(
                f"lacks the {label} for {len(missing):,} hours, first in month {first[1]}, day {first[2]}, "
                f"hour {first[3]} (it reads {shown(first[column])}). Fill the gaps, or use another file."
            )
        columns.append(values)
    weather = Weather(name, *place, *columns)
    _check_sunshine(weather)
    return weather


def _site(line: bytes) -> tuple[str, tuple[float, float, float, float]]:
    from charset_normalizer import from_bytes

    text = str(from_bytes(line[:1000], threshold=10, cp_isolation=["utf_8", "cp1252"]).best() or "")
    cells = [cell.strip() for cell in next(csv.reader([text.replace("\0", "")]), [])]
    if len(cells) < 2 or cells[0].upper() != "LOCATION":
        raise _bad("does not start with a comma-separated LOCATION line. Give the .epw as downloaded, unzipped.")
    try:
        latitude, longitude, zone, elevation = map(float, filter(None, cells[6:]))
    except ValueError:
        raise _bad(
            f"is damaged: its first line ends with {shown(','.join(cells[6:]))}, not with a latitude, longitude, "
            "time zone and elevation. Correct it, or download it again."
        ) from None
    place = latitude, longitude, zone, elevation
    if not (np.abs(place) <= (90, 180, 14, 9000)).all():
        raise _bad(f"has an impossible latitude, longitude, time zone or elevation: {place}. Correct its first line.")
    return " ".join(cells[1].split())[:80] or "an unnamed site", place


def _year_of(lines: list[tuple[int, bytes]]) -> list[list[str]]:
    """The cells of numbered lines, hour by hour."""
    if len(lines) > 5 * 8760:
        raise _bad(f"has {len(lines):,} rows, not 8,760. Give a whole year, with one row for each hour.")
    rows = [line.decode("latin-1").replace('"', "").split(",") for _, line in lines]
    width, hours, count = statistics.mode([*map(len, rows), 0]), {}, 0
    for (number, _), cells in zip(lines, rows, strict=True):
        # A cell too many or too few would shift the rest into the wrong columns.
        if len(cells) != width or width < _FEWEST_CELLS or "".join(cells[_MOST_CELLS:]).strip():
            usual = width if _FEWEST_CELLS <= width != len(cells) else _MOST_CELLS
            raise _bad(f"is damaged: line {number:,} has {len(cells)} values, not {usual}. Download it again.")
        try:
            start = datetime(2000, int(cells[1]), int(cells[2]), int(cells[3]) - 1)
        except ValueError, OverflowError:
            when = shown(",".join(cells[1:4]))
            raise _bad(f"is damaged: line {number:,} has {when} for a month, a day and an hour from 1 to 24.") from None
        if (start.month, start.day) != (2, 29):
            hours[start], count = cells, count + 1
    if not len(hours) == count == 8760:
        raise _bad(f"has {len(hours):,} different hours in {count:,} rows, not 8,760. Give a whole year, hour by hour.")
    return [hours[start] for start in sorted(hours)]


def _numbers(hours: list[list[str]], column: int) -> Floats:
    """NaN where a cell holds no number."""
    numbers = np.full(len(hours), np.nan)
    for hour, cells in enumerate(hours):
        with suppress(ValueError, IndexError):
            numbers[hour] = float(cells[column])
    return numbers


def _stand_ins(hours: list[list[str]], air: Floats, elevation: float) -> dict[str, Any]:
    """For the columns that sound files often leave out. The sky's is Clark and Allen's, as in EnergyPlus."""
    dew, cover, air = _numbers(hours, _DEW_POINT), _numbers(hours, _OPAQUE_COVER), air.clip(-99, 99)
    dew = np.minimum(np.where(np.abs(dew) < 70, dew, np.nan), air) + ZERO_CELSIUS
    cover = np.where((cover >= 0) & (cover <= 10), cover, 5)
    emissivity = (0.787 + 0.764 * np.log(dew / ZERO_CELSIUS)) * np.polyval([0.00028, -0.0035, 0.0224, 1], cover)
    return {
        "wind direction": 180,
        "relative humidity": 50,
        "air pressure": round(standard_pressure(elevation)),
        "infrared radiation from the sky": (emissivity * STEFAN_BOLTZMANN * (air + ZERO_CELSIUS) ** 4).round(),
    }


def _check_sunshine(weather: Weather) -> None:
    """Zeros in place of missing values, or a slip of a sign in the first line, would pass every other check."""
    altitude, sunshine = weather.sun_positions()[0], weather.direct + weather.diffuse
    is_high, is_dark = altitude.reshape(365, 24).max(axis=1) > np.radians(10), ~sunshine.reshape(365, 24).any(axis=1)
    if (days := (is_high & is_dark).sum()) > _MOST_DARK_DAYS:
        raise _bad(f"has no radiation at all on {days} days. Fill the gaps, or use another file.")
    if (share := weather.diffuse @ (altitude < _DUSK) / max(weather.diffuse.sum(), 1)) > _MOST_BY_NIGHT:
        raise _bad(
            f"has {share:.0%} of its daylight at night, for latitude {weather.latitude:g}, longitude "
            f"{weather.longitude:g} and time zone {weather.time_zone:g}. Correct its first line: north and east are +."
        )


def standard_pressure(elevation: float) -> float:
    return 101325 * (1 - 2.25577e-5 * elevation) ** 5.2559


def epw_text(weather: Weather) -> str:
    """The EPW that is simulated: all that the results depend on, and nothing else of the user's file."""
    place = f"{weather.latitude},{weather.longitude},{weather.time_zone},{weather.elevation}"
    lines = [f"LOCATION,Site,-,-,Katydid,0,{place}", "DESIGN CONDITIONS,0", "TYPICAL/EXTREME PERIODS,0"]
    lines += ["GROUND TEMPERATURES,0", "HOLIDAYS/DAYLIGHT SAVINGS,No,0,0,0", "COMMENTS 1,", "COMMENTS 2,"]
    lines.append("DATA PERIODS,1,1,Data,Monday,1/1,12/31")
    # The dew point by Magnus's formula. Only reports use it.
    vapour = np.log(weather.humidity.clip(1, 100) / 100) + 17.62 * weather.temperature / (243.12 + weather.temperature)
    dates = [
        f"2001,{month},{day + 1},{hour + 1},0,-"
        for month, days in enumerate(MONTH_DAYS, start=1)
        for day in range(days)
        for hour in range(24)
    ]
    columns = [weather.temperature, 243.12 * vapour / (17.62 - vapour), weather.humidity, weather.pressure]
    columns += [weather.infrared, weather.direct, weather.diffuse, weather.wind_direction, weather.wind_speed]
    row = "%s,%g,%.1f,%g,%g,9999,9999,%g,9999,%g,%g,999999,999999,999999,9999,%g,%g,5,5,9999,99999,9,999999999,999,"
    row += ".999,999,99,999,999,99"
    lines += [row % values for values in zip(dates, *(column.tolist() for column in columns), strict=True)]
    return "\n".join(lines) + "\n"


def _bad(fault: str) -> BadInput:
    return BadInput(f"weather: the file {fault}", "weather")
