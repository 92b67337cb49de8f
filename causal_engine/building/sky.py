"""Where the sun's and the sky's radiation comes from: by band of altitude, and as a Fourier series in azimuth.

A series, because turning a building then only shifts the phases.
"""

import numpy as np

from ..arrays import Floats
from .assumptions import GROUND_REFLECTANCE
from .sun import diffuse_parts
from .weather import Weather

BANDS = 15
BAND = np.pi / 2 / BANDS
ALTITUDES = BAND * (np.arange(BANDS) + 0.5)
HARMONICS = 12  # with the constant
#: Of the whole sky, for each band.
SOLID_ANGLES = 2 * np.pi * np.diff(np.sin(BAND * np.arange(BANDS + 1)))


def sky_of(weather: Weather, hours: int) -> tuple[Floats, Floats]:
    """Wh/m² facing each source, summed over every so many hours; and each hour's mean on a wall of any bearing.

    The first is (harmonic, source, time). The sources are the cosine terms of the bands' direct and then their diffuse
    light, the same for the sine terms, and the ground.
    """
    altitude, azimuth = weather.sun_positions()
    around_sun, dome, horizon = diffuse_parts(weather.direct, weather.diffuse, altitude)
    beam = (altitude > 0) * weather.direct
    ground = GROUND_REFLECTANCE * (weather.diffuse + beam * np.sin(altitude))
    near = (1 - np.abs(altitude.clip(ALTITUDES[0], ALTITUDES[-1]) - ALTITUDES[:, None]) / BAND).clip(0)
    shine = np.vstack([near * beam, near * around_sun]).reshape(2 * BANDS, -1, hours).transpose(1, 0, 2)
    waves = np.exp(1j * azimuth.reshape(-1, hours, 1) * np.arange(HARMONICS))
    sky = np.concatenate([shine @ waves.real, shine @ waves.imag, np.zeros((len(shine), 1, HARMONICS))], axis=1)
    domes, horizons, sky[:, -1, 0] = (part.reshape(-1, hours).sum(axis=1) for part in (dome, horizon, ground))
    sky[:, BANDS : 2 * BANDS, 0] += domes[:, None] * SOLID_ANGLES / np.pi
    sky[:, BANDS, 0] += np.pi * horizons
    return sky.T, (beam + around_sun) * np.cos(altitude) / np.pi + (dome + ground) / 2 + horizon
