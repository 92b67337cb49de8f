"""Weather moved to another latitude and made warmer or colder: for the sites that the packaged climates lack."""

from dataclasses import replace

import numpy as np

from .weather import ZERO_CELSIUS, Weather, standard_pressure

_HOURLY = ("temperature", "direct", "diffuse", "wind_speed", "wind_direction", "humidity", "pressure", "infrared")
_SOLAR_CONSTANT = 1367


def altered(weather: Weather, latitude: float, mean: float, swing: float, clearness: float) -> Weather:
    """`mean` and `swing` are of the months' temperatures, in °C and ± K. `clearness` scales each day's sunshine.

    Each day keeps its weather, half a year later if it crosses the equator.
    """
    from pvlib import irradiance

    shift = 182 * 24 * (latitude * weather.latitude < 0)
    heights = np.sin(weather.sun_positions()[0]).clip(0)
    cleared = (weather.diffuse + weather.direct * heights).reshape(365, 24).sum(axis=1)
    cleared /= _SOLAR_CONSTANT * heights.reshape(365, 24).sum(axis=1)
    hourly = {name: np.roll(getattr(weather, name), shift) for name in _HOURLY}
    moved = replace(weather, name=f"{weather.name} at {latitude:g}°", latitude=latitude, **hourly)

    altitude = moved.sun_positions()[0]
    height = np.sin(altitude).clip(0)
    # A low sun shines through more air.
    share = np.roll(cleared.repeat(24), shift) * clearness * 1.15 * np.exp(-0.08 / (height + 0.03))
    horizontal = _SOLAR_CONSTANT * height * share.clip(0, 0.8)
    sun = irradiance.erbs(horizontal, 90 - np.degrees(altitude), np.arange(8760) // 24 + 1)

    turn = np.exp(2j * np.pi * np.arange(8760) / 8760)
    seasons = (2 * (moved.temperature / turn).mean() * turn).real
    spells = (moved.temperature - seasons).reshape(365, 24).mean(axis=1) - moved.temperature.mean()
    spells = np.interp(np.arange(8760), np.arange(12, 8760, 24), spells)
    # Where the seasons are milder, so are the warm and cold spells.
    scaled = seasons * (swing / seasons.max() - 1) + spells * (min(swing / seasons.max(), 1.5) ** 0.5 - 1)
    temperature = moved.temperature - moved.temperature.mean() + mean + scaled
    warmer = (temperature + ZERO_CELSIUS) / (moved.temperature + ZERO_CELSIUS)
    return replace(
        moved,
        temperature=temperature.round(1),
        direct=sun["dni"].round(),
        diffuse=sun["dhi"].round(),
        infrared=(moved.infrared * warmer**4).round(),
        pressure=np.full(8760, float(round(standard_pressure(weather.elevation)))),
    )


def tempered(weather: Weather, warming: float, wind: float, daily: float) -> Weather:
    """So many kelvins warmer, with factors on the wind and on each day's swing: as in a city, or by the sea."""
    means = np.interp(np.arange(8760), np.arange(12, 8760, 24), weather.temperature.reshape(365, 24).mean(axis=1))
    temperature = means + warming + daily * (weather.temperature - means)
    warmer = (temperature + ZERO_CELSIUS) / (weather.temperature + ZERO_CELSIUS)
    infrared = weather.infrared * warmer**4
    return replace(weather, temperature=temperature, wind_speed=wind * weather.wind_speed, infrared=infrared)
