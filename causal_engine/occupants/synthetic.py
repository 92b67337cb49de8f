"""A made-up switching experiment whose truth is known. No person took part: it is for examples and tests alone."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from ..arrays import Floats
from .curves import CURVES

if TYPE_CHECKING:
    import pandas as pd

EVENTS = 180
LUX = (10, 50, 100, 200, 500)
#: By level, what it adds to the log-odds of the lights being on.
CONTEXT = {
    "occupancy": {"vacant": -1.5, "occupied": 1.5},
    "leaving": {"none": 1.0, "short": 0.5, "long": -1.5},
    "outdoor_light": {"dark": 0.75, "normal": 0.0, "bright": -0.75},
}
#: In tenths, how often the desk has each of `LUX`.
_DESK = {"dark": (3, 3, 2, 1, 1), "normal": (2, 2, 2, 2, 2), "bright": (1, 1, 2, 3, 3)}
#: A first guess, which lacks two true edges: leaving -> lights_on and outdoor_light -> illuminance.
PILOT = "dag { leaving  {illuminance occupancy outdoor_light} -> lights_on }"

Truth = Callable[["pd.DataFrame"], Floats]


def in_context(events: "pd.DataFrame") -> Floats:
    """Hunt's curve for people who want twice the light, and who heed the context."""
    shift = sum(events[name].map(levels).to_numpy(float) for name, levels in CONTEXT.items())
    return CURVES["hunt"](events["illuminance"].to_numpy(float) / 2, shift)


def by_habit(events: "pd.DataFrame") -> Floats:
    """Rules that no logistic curve follows. Glare brings the blinds down, and a tenth never switch off."""
    lux, vacant = events["illuminance"].to_numpy(float), (events["occupancy"] == "vacant").to_numpy()
    wanted = np.where((lux < 150) | ((lux > 300) & (events["outdoor_light"] == "bright")), 0.9, 0.15)
    return 0.1 + 0.9 * np.where(vacant, 0.5 * wanted * (events["leaving"] != "long"), wanted)


def as_hunt(events: "pd.DataFrame") -> Floats:
    return CURVES["hunt"](events["illuminance"].to_numpy(float))


def experiment(
    events: int = EVENTS, seed: Any = 0, truth: Truth = in_context, fixed: Mapping[str, str] | None = None
) -> "pd.DataFrame":
    """The context is drawn at random, and the light outside moves the light on the desk. `fixed` intervenes."""
    import pandas as pd

    random = np.random.default_rng(seed)
    table = pd.DataFrame({name: random.choice(list(levels), events) for name, levels in CONTEXT.items()})
    table = table.assign(**(fixed or {}))
    desks = {outside: np.repeat(LUX, tenths) for outside, tenths in _DESK.items()}
    tenths = random.integers(0, 10, events)
    table["illuminance"] = [desks[outside][k] for outside, k in zip(table["outdoor_light"], tenths, strict=True)]
    table["lights_on"] = np.where(random.random(events) < truth(table), "yes", "no")
    return table


def field_target(seed: Any = 0, truth: Truth = in_context, events: int = 500) -> dict[float, float]:
    """What a separate survey that recorded no context would find: by illuminance, the share with the lights on."""
    table = experiment(events, [seed, 1], truth)
    shares = (table["lights_on"] == "yes").groupby(table["illuminance"]).mean()
    return dict(zip(map(float, shares.index), shares.tolist(), strict=True))
