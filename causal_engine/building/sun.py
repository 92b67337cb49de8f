"""The sun's place and Perez's sky, in NumPy: importing pvlib, which the tests check them by, takes as long as a run."""

import numpy as np

from ..arrays import Floats

_SOLAR_CONSTANT = 1366.1  # W/m²
_YEAR_START = 365.5  # days from noon on 1 January 2000 to the start of 2001, the year that is simulated
_LOWEST_SUN = np.cos(np.radians(85))
# Perez, Ineichen, Seals, Michalsky and Stewart, Solar Energy 44 (1990). From overcast to clear, the circumsolar and
# then the horizon's coefficients: a constant, by brightness, and by zenith angle.
_CLEARNESS = (1.065, 1.23, 1.5, 1.95, 2.8, 4.5, 6.2)
_PEREZ = np.array(
    [
        [[-0.008, 0.588, -0.062], [-0.060, 0.072, -0.022]],
        [[0.130, 0.683, -0.151], [-0.019, 0.066, -0.029]],
        [[0.330, 0.487, -0.221], [0.055, -0.064, -0.026]],
        [[0.568, 0.187, -0.295], [0.109, -0.152, -0.014]],
        [[0.873, -0.392, -0.362], [0.226, -0.462, 0.001]],
        [[1.132, -1.237, -0.412], [0.288, -0.823, 0.056]],
        [[1.060, -1.600, -0.359], [0.264, -1.127, 0.131]],
        [[0.678, -0.327, -0.250], [0.156, -1.377, 0.251]],
    ]
)


def sun_positions(latitude: float, longitude: float, time_zone: float) -> tuple[Floats, Floats]:
    """Altitude and azimuth in radians, in the middle of each hour, by the Astronomical Almanac's short formulas."""
    days = _YEAR_START + (np.arange(8760) + 0.5 - time_zone) / 24
    anomaly, tilt = np.radians(357.528 + 0.9856003 * days), np.radians(23.439)
    along = np.radians(280.460 + 0.9856474 * days + 1.915 * np.sin(anomaly) + 0.020 * np.sin(2 * anomaly))
    ascension = np.arctan2(np.cos(tilt) * np.sin(along), np.cos(along))
    declination, north = np.arcsin(np.sin(tilt) * np.sin(along)), np.radians(latitude)
    hour_angle = np.radians(280.46061 + 360.98564737 * days + longitude) - ascension
    height = np.sin(north) * np.sin(declination) + np.cos(north) * np.cos(declination) * np.cos(hour_angle)
    azimuth = np.arctan2(-np.sin(hour_angle), np.cos(north) * np.tan(declination) - np.sin(north) * np.cos(hour_angle))
    return np.arcsin(height.clip(-1, 1)), azimuth % (2 * np.pi)


def diffuse_parts(direct: Floats, diffuse: Floats, altitude: Floats) -> tuple[Floats, Floats, Floats]:
    """W/m² by Perez: from around the sun on a plane that faces it, from the dome, and from the horizon on a wall."""
    is_lit, height = (altitude > 0) & (diffuse > 0), altitude.clip(0)
    zenith = np.pi / 2 - height
    air_mass = 1 / (np.sin(height) + 0.50572 * (np.degrees(height) + 6.07995) ** -1.6364)  # Kasten and Young
    beyond_air = _SOLAR_CONSTANT * (1 + 0.0334 * np.cos(2 * np.pi * (np.arange(8760) // 24 - 2) / 365))
    clearness = 1 + direct / np.maximum(diffuse, 1e-9) / (1 + 1.041 * zenith**3)
    terms = np.column_stack([np.ones(8760), diffuse * air_mass / beyond_air, zenith])
    circumsolar, horizon = is_lit * np.einsum("hpt,ht->ph", _PEREZ[np.digitize(clearness, _CLEARNESS)], terms)
    dome = diffuse * (1 - circumsolar.clip(0))
    # No wall may get less than nothing.
    return (diffuse - dome) / np.maximum(np.sin(height), _LOWEST_SUN), dome, np.maximum(diffuse * horizon, -dome / 2)
