"""The building model that ships with Katydid, and its climates."""

import io
import os
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from .. import storage
from ..errors import BadInput, listed, shown
from ..files import read_bytes, stamp
from .climate import Climate, climate_of_epw
from .weather import MAX_EPW_BYTES

DATA = Path(__file__).parent / "data"
STUDY_FILE = "starter.katydid"
#: TMY3 years that come with EnergyPlus. The first is the starter's own.
CLIMATES = ("chicago", "miami", "phoenix", "san francisco", "denver", "newark")

WeatherSource = str | os.PathLike[str] | bytes | Climate


@cache
def shipped() -> storage.Contents:
    return storage.read(DATA / STUDY_FILE)


def relocated(contents: storage.Contents, weather: WeatherSource) -> storage.Contents:
    """The same fit at another site."""
    assert contents.site is not None
    return replace(contents, site=contents.site | {"climate": climate_from(weather).to_dict()})


def climate_from(weather: WeatherSource) -> Climate:
    if isinstance(weather, Climate):
        return weather
    if isinstance(weather, bytes):
        return climate_of_epw(weather)
    return named_climate(weather) or climate_of_epw(epw_at(weather))


def named_climate(name: object) -> Climate | None:
    """Case, hyphens and underscores are forgiven."""
    plain = " ".join(name.casefold().replace("_", " ").replace("-", " ").split()) if isinstance(name, str) else None
    return _unpacked(plain) if plain in CLIMATES else None


def epw_at(path: str | os.PathLike[str]) -> bytes:
    if isinstance(path, str) and not Path(path).suffix and not stamp(path):
        raise no_such_climate(path)
    return read_bytes(path, "weather", MAX_EPW_BYTES)


def no_such_climate(name: str) -> BadInput:
    advice = f"Give an EPW, or {listed(CLIMATES, 'or')}."
    return BadInput(f"weather: {shown(name)} is no file and no named climate. {advice}", "weather")


def climate_file(name: str) -> str:
    return f"{name.replace(' ', '_')}.npz"


def packed(climate: Climate) -> bytes:
    """So that a named climate opens at once, and without EnergyPlus's package."""
    flat: dict[str, Any] = {}
    for name, value in climate.to_dict().items():
        flat |= {f"{name}.{key}": item for key, item in value.items()} if isinstance(value, dict) else {name: value}
    flat["sky"] = climate.sky.astype(np.float32)
    np.savez_compressed(file := io.BytesIO(), **flat)
    return file.getvalue()


@cache
def _unpacked(name: str) -> Climate:
    if name == CLIMATES[0]:
        return Climate.from_dict((shipped().site or {})["climate"])
    stored: dict[str, Any] = {}
    with np.load(DATA / climate_file(name)) as arrays:
        for path, array in arrays.items():
            group, _, key = path.rpartition(".")
            (stored.setdefault(group, {}) if group else stored)[key] = array if array.ndim else array.item()
    return Climate.from_dict(stored | {"sky": stored["sky"].astype(float)})
