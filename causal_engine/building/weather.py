"""A year of hourly weather: reading it from an EPW, and writing it as one."""

import io
import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..arrays import Floats
from ..errors import BadInput, shown
from .assumptions import GROUND_SWING

MAX_EPW_BYTES = 10_000_000
MONTH_DAYS = np.array([31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31])
STEFAN_BOLTZMANN = 5.6697e-8
ZERO_CELSIUS = 273.15

# The bounds of real weather. EPW marks a missing value with nines beyond them.
_COLUMNS = {
    "temp_air": ("dry-bulb temperature", -70, 70),
    "dni": ("direct radiation", 0, 2000),
    "dhi": ("diffuse radiation", 0, 2000),
    "wind_speed": ("wind speed", 0, 60),
    "wind_direction": ("wind direction", 0, 360),
    "relative_humidity": ("relative humidity", 0, 110),
    "atmospheric_pressure": ("air pressure", 31_000, 120_000),
    "ghi_infrared": ("infrared radiation from the sky", 1, 1000),
}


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
        import pandas as pd
        from pvlib import solarposition

        times = pd.date_range("2001-01-01 00:30", periods=8760, freq="h", tz="UTC") - pd.Timedelta(hours=self.time_zone)
        position = solarposition.ephemeris(times, self.latitude, self.longitude)
        return np.radians(position["elevation"].to_numpy()), np.radians(position["azimuth"].to_numpy())


def read_epw(content: bytes) -> Weather:
    """Parse an EPW. A leap day is dropped; gaps and part years are refused."""
    if len(content) > MAX_EPW_BYTES:
        raise _bad(f"has {len(content):,} bytes, over the limit of {MAX_EPW_BYTES:,}. Give an hourly EPW.")
    import pandas as pd
    from pvlib.iotools import read_epw as parse

    # Only the header can hold letters, and only the site's name is taken from it.
    lines = [line for line in content.decode("utf-8-sig", errors="replace").splitlines() if line.strip(" ,\t")]
    if len(lines) < 9 or not lines[0].upper().startswith("LOCATION,"):
        raise _bad("does not start with a comma-separated LOCATION line. Give the .epw as downloaded, unzipped.")
    try:
        hours, site = parse(io.StringIO("\n".join(lines)), coerce_year=2000)
    except (ValueError, KeyError, TypeError, OverflowError) as error:
        raise _bad(f"is damaged ({str(error).splitlines()[0][:120]}). Download it again.") from None
    place = [site[key] for key in ("latitude", "longitude", "TZ", "altitude")]
    if not all(
        math.isfinite(value) and abs(value) <= most for value, most in zip(place, (90, 180, 14, 9000), strict=True)
    ):
        raise _bad(f"has an impossible latitude, longitude, time zone or elevation: {place}. Correct its first line.")

    hours = hours[(hours["month"] != 2) | (hours["day"] != 29)].sort_index()
    if len(hours) != 8760 or hours.index.has_duplicates:
        raise _bad(
            f"has {hours.index.nunique():,} different hours in {len(hours):,} rows, not 8,760. Give a whole year."
        )
    numbers = hours[[*_COLUMNS, "temp_dew", "opaque_sky_cover"]].apply(pd.to_numeric, errors="coerce")
    stand_ins, columns = _stand_ins(numbers, site["altitude"]), []
    for column, (label, least, most) in _COLUMNS.items():
        values = numbers[column].to_numpy(float)
        values = np.where((values >= least) & (values <= most), values, stand_ins.get(column, np.nan))
        if len(missing := np.flatnonzero(np.isnan(values))):
            first = hours.iloc[missing[0]]
            raise _bad(
                f"lacks the {label} for {len(missing):,} hours, first in month {first['month']}, day {first['day']}, "
                f"hour {first['hour']} (it reads {shown(str(first[column]))}). Fill the gaps, or use another file."
            )
        columns.append(values)
    return Weather(site["city"].strip()[:80] or "an unnamed site", *place, *columns)


def _stand_ins(hours: Any, elevation: float) -> dict[str, Any]:
    """For the columns that sound files often leave out. The sky's is Clark and Allen's, as in EnergyPlus."""
    dew = hours["temp_dew"].where(hours["temp_dew"].abs() < 70).clip(upper=hours["temp_air"]) + ZERO_CELSIUS
    cover = hours["opaque_sky_cover"].where(hours["opaque_sky_cover"].between(0, 10), 5)
    emissivity = (0.787 + 0.764 * np.log(dew / ZERO_CELSIUS)) * np.polyval([0.00028, -0.0035, 0.0224, 1], cover)
    return {
        "wind_direction": 180,
        "relative_humidity": 50,
        "atmospheric_pressure": round(standard_pressure(elevation)),
        "ghi_infrared": (emissivity * STEFAN_BOLTZMANN * (hours["temp_air"] + ZERO_CELSIUS) ** 4).round().to_numpy(),
    }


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
    columns = (weather.temperature, 243.12 * vapour / (17.62 - vapour), weather.humidity, weather.pressure)
    columns += (weather.infrared, weather.direct, weather.diffuse, weather.wind_direction, weather.wind_speed)
    row = "%s,%g,%.1f,%g,%g,9999,9999,%g,9999,%g,%g,999999,999999,999999,9999,%g,%g,5,5,9999,99999,9,999999999,999,"
    row += ".999,999,99,999,999,99"
    lines += [row % values for values in zip(dates, *(column.tolist() for column in columns), strict=True)]
    return "\n".join(lines) + "\n"


def _bad(fault: str) -> BadInput:
    return BadInput(f"weather: the file {fault}", "weather")
