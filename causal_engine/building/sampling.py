"""Designs to simulate, in groups: a base design, and variants of it that differ in one lever each."""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import cycle
from pathlib import Path
from typing import Any

import numpy as np

from ..questions.compare import SHAPE_LEVER
from .altered import altered, tempered
from .climate import Climate, climate_of
from .energyplus.model import energy_model
from .energyplus.runner import Run, packaged_weather
from .forms import FORMS, STEPPED, Setting, form
from .geometry.massing import Massing
from .inputs import LEVERS, Lever
from .presets import CONSTRUCTIONS, OCCUPANCIES
from .weather import Weather, read_epw

Design = dict[str, Any]  # one row of the table of runs: the levers, the use, the form, its setting and the climate

_HOUSING = {"area_per_person": (15.0, 70.0), "lighting_gain": (1.0, 10.0), "equipment_gain": (1.0, 12.0)}
_SIZES = ("floors", "floor_height", "footprint_area")
_FORM = (*_SIZES, "form", "aspect", "cut", "step", "north", "neighbours", "street", "neighbour_height")


def paired_designs(
    groups: int, levers: Sequence[str], variants: int, climates: Sequence[str], seed: int
) -> Iterator[Design]:
    """The variants move `levers` in turn."""
    random = np.random.default_rng(seed)
    turns = cycle(levers)
    for group in range(groups):
        base: Design = {"group": f"{seed}-{group}", "varied": "", "climate": climates[group % len(climates)]}
        base |= _some_form(random) | _some_setting(random) | some_levers(random)
        base["neighbour_height"] = round(base["neighbour_height"] * min(base["floors"], 10) * base["floor_height"], 2)
        _put_step_on_a_floor(base)
        yield base
        for _ in range(variants):
            name = next(turns)
            if name == SHAPE_LEVER:
                yield reshaped(base, random)
            else:
                yield base | {"varied": name, name: moved(LEVERS[name], base[name], random)}


def some_levers(random: np.random.Generator) -> Design:
    """Half lie within a preset, and half anywhere in the simulated ranges."""
    use = "housing" if random.random() < 0.45 else "office"
    if random.random() < 0.5:
        construction = str(random.choice([*CONSTRUCTIONS, "current practice"]))
        bounds = {name: lever.preset for name, lever in LEVERS.items()} | CONSTRUCTIONS[construction] | OCCUPANCIES[use]
    else:
        bounds = {name: lever.simulated for name, lever in LEVERS.items()} | (_HOUSING if use == "housing" else {})
    shares = dict(zip(LEVERS, random.random(len(LEVERS)).tolist(), strict=True))
    shares["floors"] **= 1.6  # most buildings are low
    design = {name: float(lever.at(shares[name], bounds[name])) for name, lever in LEVERS.items()}
    design["cooling_setpoint"] = max(design["cooling_setpoint"], design["heating_setpoint"] + 1)
    plain = {name: 0.0 for name in ("orientation", "overhang_depth", "heat_recovery") if random.random() < 0.5}
    return {"use": use} | design | plain


def reshaped(design: Design, random: np.random.Generator) -> Design:
    """The same envelope, use and storeys in another form, of about the same footprint."""
    footprint = np.clip(design["footprint_area"] * 1.3 ** random.uniform(-1, 1), *LEVERS["footprint_area"].simulated)
    other = design | _some_form(random) | {"varied": SHAPE_LEVER, "footprint_area": round(float(footprint), 3)}
    _put_step_on_a_floor(other)
    return other


def _some_form(random: np.random.Generator) -> Design:
    return {
        "form": random.choice(["box", "box", "podium", *FORMS]).item(),
        "aspect": round(3 ** random.uniform(-1, 1), 3),
        "cut": round(random.uniform(0.25, 0.6), 3),
        "step": round(random.uniform(0.1, 0.7), 3),
        "north": round(random.uniform(0, 360), 1) if random.random() < 0.5 else 0.0,
    }


def _some_setting(random: np.random.Generator) -> Design:
    """Four in ten stand alone. The neighbours' height is still a share of the building's."""
    kinds = ["-"] * 4 if random.random() < 0.4 else random.choice(list("-sp"), 4, p=[0.3, 0.45, 0.25]).tolist()
    return {
        "neighbours": "".join(kinds).replace("pppp", "spps"),
        "street": round(0.2 * 6 ** random.random(), 3),
        "neighbour_height": random.uniform(0.5, 1.8),
    }


def _put_step_on_a_floor(design: Design) -> None:
    floors = design["floors"]
    if floors > 1:
        design["step"] = round(min(max(round(design["step"] * floors), 1), floors - 1) / floors, 9)
    elif design["form"] in STEPPED:
        design["form"] = "box"


def moved(lever: Lever, value: float, random: np.random.Generator) -> float:
    """A step of 5% to 40% of the simulated range, either way, that stays inside it."""
    while True:
        share = lever.share_of(value) + random.choice([-1, 1]) * 0.05 * 8 ** random.random()
        if 0 <= share <= 1 and (other := float(lever.at(share, lever.simulated))) != value:
            return other


def massing_of(design: Design) -> Massing:
    setting = Setting(design["neighbours"], design["street"], design["neighbour_height"])
    shape = form(design["form"], design["aspect"], design["cut"], design["step"], design["north"], setting)
    floors, floor_height, footprint = (design[name] for name in _SIZES)
    return shape.resized(floor_height=floor_height, floors=math.floor(floors), footprint_area=footprint)


@cache
def weather_of(climate: str) -> Weather:
    """By a name from `packaged_weather` or an EPW's path.

    After a "|" come the numbers that `altered` takes, and after a "||" those that `tempered` takes.
    """
    for mark, change in (("||", tempered), ("|", altered)):
        source, _, numbers = climate.partition(mark)
        if numbers:
            return change(weather_of(source), *map(float, numbers.split()))
    return read_epw(packaged_weather().get(climate, Path(climate)).read_bytes())


def placed(designs: Iterable[Design]) -> Iterator[tuple[Massing, Design, Climate]]:
    """A variant that keeps its base's form and size shares its massing."""
    massing = lru_cache(4)(lambda *form: massing_of(dict(zip(_FORM, form, strict=True))))
    for design in designs:
        yield massing(*(design[name] for name in _FORM)), design, climate_named(design["climate"])


@cache
def climate_named(climate: str) -> Climate:
    return climate_of(weather_of(climate))


def run_of(design: Design) -> Run:
    weather = weather_of(design["climate"])
    return Run(energy_model(massing_of(design), design, weather), weather)
