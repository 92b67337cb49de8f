"""Published models of switching the lights on at arrival. They know the light on the desk, and nothing else."""

from typing import Any, NamedTuple

import numpy as np

from ..arrays import Floats
from ..errors import BadInput, shown, suggestion

_DARKEST = 1.0  # lux


def decades(lux: Any) -> Floats:
    return np.log10(np.maximum(lux, _DARKEST))


def chance_of(log_odds: Any) -> Floats:
    return 0.5 + 0.5 * np.tanh(log_odds / 2)


class Curve(NamedTuple):
    """p = a + c / (1 + exp(−b (log₁₀ E − m))), with E the least illuminance on the work plane in lux."""

    author: str
    a: float
    b: float
    c: float
    m: float

    def __call__(self, lux: Any, shift: Any = 0.0) -> Floats:
        """`shift` is added to the log-odds."""
        return np.clip(self.a + self.c * chance_of(self.b * (decades(lux) - self.m) + shift), 0, 1)


#: Hunt, Lighting Research & Technology 12 (1980); and Reinhart's fit of the same form (2003).
CURVES = {
    "hunt": Curve("Hunt", -0.0175, -4.0835, 1.0361, 1.8223),
    "reinhart": Curve("Reinhart", -0.00238, -3.0965, 1.0157, 1.8536),
}


def curve_named(name: object, field: str) -> Curve:
    if not isinstance(name, str) or name.casefold() not in CURVES:
        raise BadInput(f"{field}: there is no curve called {shown(name)}. {suggestion(name, CURVES)}", field)
    return CURVES[name.casefold()]
