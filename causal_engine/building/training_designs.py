"""The designs and climates that the starter is trained on."""

import numpy as np

from ..questions.compare import SHAPE_LEVER
from .energyplus.runner import packaged_weather
from .inputs import LEVERS
from .sampling import Design, paired_designs

GROUPS, MEMBERS = 320, 3
TWIN_GROUPS, TWIN_MEMBERS = 5760, 6
#: Levers whose effect on one of the loads is small, or changes its sign through the year, get twice the pairs.
_SUBTLE = ("orientation", "thermal_mass", "u_roof", "u_wall", "heating_setpoint", "cooling_setpoint", "u_window")
VARIED = [*LEVERS, *_SUBTLE, *[SHAPE_LEVER] * 3]


def training_climates(copies: int = 3, seed: int = 0) -> list[str]:
    """The packaged climates, and altered copies of each, from the equator to the Arctic Circle."""
    random, climates = np.random.default_rng(seed), list(packaged_weather())
    count = copies * len(climates)
    for source, share in zip(climates * copies, random.permutation(count) / (count - 1), strict=True):
        latitude = 68 * share**0.5
        mean = min(45 - 0.7 * latitude, 26) + random.uniform(-4, 3)
        swing = max(0.25 * latitude * random.uniform(0.45, 1.3), 1)
        clearness = random.uniform(0.6, 1.0)
        climates.append(f"{source}|{latitude * random.choice([1, 1, -1]):.0f} {mean:.1f} {swing:.1f} {clearness:.2f}")
    return random.permutation(climates).tolist()


def training_designs() -> list[Design]:
    """For EnergyPlus."""
    return list(paired_designs(GROUPS, VARIED, MEMBERS - 1, training_climates(), seed=1))


def twin_designs(groups: int = TWIN_GROUPS) -> list[Design]:
    """For the twin, in more climates. The packaged ones are windy and mostly inland, so these are tempered."""
    random = np.random.default_rng(3)
    climates = [
        f"{source}||{random.uniform(-7, 3) * ('|' not in source):.1f} "
        f"{random.uniform(0.2, 1.4):.2f} {random.uniform(0.5, 1.15):.2f}"
        for source in [*training_climates(9, seed=1), *list(packaged_weather()) * 5]
    ]
    return list(paired_designs(groups, VARIED, TWIN_MEMBERS - 1, climates, seed=2))
