"""A year of weather, reduced to what the heat balance needs: periods of days that are alike."""

import hashlib
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from ..arrays import Flags, Floats, Integers
from .sky import sky_of
from .weather import MONTH_DAYS, Weather, read_epw

PERIODS = 24
_SPLITS = 3  # of each band of temperature, by sunshine
_EXTREME_DAYS = 2
_MEMORY, _LONG_MEMORY = 4.0, 14.0  # days: the time constants of what a building remembers
_WARMTH_OF_SUN = 0.05  # K that a W/m² on the walls is worth, in a typical building
#: Above this, heat recovery also helps to cool.
HOT = 25.5  # °C


@dataclass(frozen=True, eq=False)
class Climate:
    weather: Weather
    periods: Integers  # of each day
    #: By name, a value for each period.
    profiles: dict[str, Floats]
    #: The harmonics of `sky.py`, for the mornings, the afternoons and the days before each period.
    sky: Floats
    #: (earlier period, kind, period): its share of the same day, of the day before, and of the days before.
    memory: Floats

    @property
    def name(self) -> str:
        return self.weather.name

    @property
    def identity(self) -> str:
        """The same for any copy of an EPW, whatever its name or line endings."""
        hours = np.round(10 * np.r_[self.weather.temperature, self.weather.direct]).astype("<i2")
        return hashlib.sha256(hours.tobytes()).hexdigest()[:16]

    def to_dict(self) -> dict[str, Any]:
        return vars(self) | {"weather": vars(self.weather)}

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> Self:
        fields: dict[str, Any] = stored | {"weather": Weather(**stored["weather"])}
        return cls(**fields)

    def by_period(self, days: Floats) -> Floats:
        """Sums along the last axis."""
        return days @ np.eye(PERIODS)[self.periods]


def climate_of_epw(content: bytes) -> Climate:
    return climate_of(read_epw(content))


def climate_of(weather: Weather) -> Climate:
    sky, on_walls = sky_of(weather, hours=12)
    sky, on_walls = sky.reshape(*sky.shape[:2], 365, 2) / 24, on_walls.reshape(365, 24).mean(axis=1)
    hours = weather.temperature.reshape(365, 24)
    air, weekday, remembered = hours.mean(axis=1), np.arange(365) % 7, _remembered()  # the year starts on a Monday
    earlier_air, earlier_sun = air @ remembered, on_walls @ remembered
    warmth = 0.6 * (air + _WARMTH_OF_SUN * on_walls) + 0.4 * (earlier_air + _WARMTH_OF_SUN * earlier_sun)
    periods = _periods(warmth, air, earlier_air, on_walls, weekday == 0)
    counts = np.bincount(periods, minlength=PERIODS)
    mean = np.eye(PERIODS)[periods] / counts

    def daily(values: Floats, start: int = 0, stop: int = 24) -> Floats:
        return values.reshape(365, 24)[:, start:stop].mean(axis=1)

    days = {
        "air": air,
        "daytime": daily(hours, 8, 18) - air,
        "dawn": daily(hours, 0, 8) - air,
        "yesterday": np.r_[air[0], air[:-1]] - air,
        "last_week": earlier_air - air,
        "last_month": air @ _remembered(_LONG_MEMORY) - earlier_air,
        "ground": np.repeat(weather.ground_temperatures, MONTH_DAYS),
        "sky_chill": daily(weather.sky_chill),
        "wind": daily(weather.wind_speed) ** 0.5,
        "air_capacity": daily(weather.air_capacity),
        "heat": daily((hours - HOT).clip(0)),
        "daytime_heat": daily((hours - HOT).clip(0), 8, 18),
        "hot_share": daily(1.0 * (hours > HOT)),
        "daytime_hot_share": daily(1.0 * (hours > HOT), 8, 18),
        "weekend": (weekday > 4) - 2 / 7,
        "monday": (weekday == 0) - 1 / 7,
    }
    profiles = {name: values @ mean for name, values in days.items()}
    profiles |= {"scatter": np.sqrt((warmth - (warmth @ mean)[periods]) ** 2 @ mean), "hours": 24.0 * counts}
    halves = [sky[..., 0] @ mean, sky[..., 1] @ mean, sky.sum(axis=-1) @ (remembered @ mean)]
    earlier = [mean, np.vstack([mean[1:], 0 * mean[:1]]), remembered @ mean]
    memory = np.stack([np.eye(PERIODS)[periods].T @ shares for shares in earlier], axis=1)
    return Climate(weather, periods, profiles, np.concatenate(halves, axis=-1), memory)


def _remembered(days: float = _MEMORY) -> Floats:
    """(earlier day, day): each earlier day's share. A simulation warms up on repeats of the first."""
    ago = np.arange(365) - np.arange(365)[:, None]
    shares = np.where(ago > 0, np.exp(-np.abs(ago - 1) / days), 0) * -np.expm1(-1 / days)
    shares[0] += 1 - shares.sum(axis=0)
    return shares


def _periods(warmth: Floats, air: Floats, earlier_air: Floats, sun: Floats, is_monday: Flags) -> Integers:
    """The days on which the peaks may fall have periods of their own. The rest are grouped by k-means."""
    periods = np.full(365, -1)
    for period, severity in enumerate((-air, -air + 8 * is_monday, air + 3 * _WARMTH_OF_SUN * sun)):
        periods[np.argsort(np.where(periods < 0, -severity, np.inf), kind="stable")[:_EXTREME_DAYS]] = period
    taken, rest = periods.max() + 1, np.flatnonzero(periods < 0)
    bands = np.array_split(rest[np.argsort(warmth[rest], kind="stable")], (PERIODS - taken) // _SPLITS)
    for k, band in enumerate(bands):
        for split, days in enumerate(np.array_split(band[np.argsort(sun[band], kind="stable")], _SPLITS)):
            periods[days] = taken + _SPLITS * k + split
    places = np.column_stack([warmth, 0.35 * (air - earlier_air), 0.9 * _WARMTH_OF_SUN * sun])[rest]
    for _ in range(20):
        members = np.eye(PERIODS - taken)[periods[rest] - taken]
        nearest = (
            ((places[:, None] - members.T @ places / members.sum(axis=0)[:, None]) ** 2).sum(axis=2).argmin(axis=1)
        )
        if len(np.unique(nearest)) < PERIODS - taken:
            break
        periods[rest] = taken + nearest
    return periods
