"""Lengths come in the document's unit, and all else in SI or IP. The engine is in SI."""

import math
import re
from dataclasses import replace
from typing import Any

from causal_engine import BadInput
from causal_engine.building.geometry.units import metres_per
from causal_engine.errors import shown
from causal_engine.quantities import typed
from causal_engine.questions.answer import Effect, Movement, PerArea
from causal_engine.variables import Variable, rounded

from .component import Canvas

_FOOT, _BTU, _HOUR, _DEGREE = 0.3048, 1055.05585262, 3600, 5 / 9
_KBTU_PER_KWH = _HOUR / _BTU
#: For each SI unit: the IP unit, and how many of it make one.
_IP = {
    "m": ("ft", 1 / _FOOT),
    "m²": ("ft²", _FOOT**-2),
    "m³": ("ft³", _FOOT**-3),
    "°C": ("°F", 1 / _DEGREE),
    "K": ("°R", 1 / _DEGREE),
    "kW": ("kBtu/h", _KBTU_PER_KWH),
    "L/s": ("cfm", 0.06 / _FOOT**3),
    "kJ/m²K": ("Btu/ft²·°F", 1000 / _BTU * _DEGREE * _FOOT**2),
    "W": ("Btu/h", _HOUR / _BTU),
    "W/K": ("Btu/h·°F", _HOUR / _BTU * _DEGREE),
    "kJ/K": ("Btu/°F", 1000 / _BTU * _DEGREE),
    "W/m²": ("W/ft²", _FOOT**2),
    "W/m²K": ("Btu/h·ft²·°F", _HOUR / _BTU * _DEGREE * _FOOT**2),
    "m³/m²h": ("cfm/ft²", 1 / _FOOT / 60),
    "kWh/year": ("kBtu/year", _KBTU_PER_KWH),
}
_IP |= {
    f"{unit} per m²": (f"{ip} per ft²", factor * _FOOT**2)
    for unit in ("kWh/year", "kW", "kgCO₂e/year", "per year")
    for ip, factor in [_IP.get(unit, (unit, 1))]
}
_LENGTHS = {0.001: "mm", 0.01: "cm", 0.0254: "in", _FOOT: "ft", 1.0: "m"}
_WITH_UNIT = re.compile(r"([-+]?[\d.,]+(?:e[-+]?\d+)?)\s*([a-z]+|'|\")", re.IGNORECASE)


def number_in(item: Any, field: str) -> float:
    """A number, or text as people type one: 0.4, 0,4 or 40%."""
    text, share = item, 1.0
    if isinstance(item, str):
        if re.fullmatch(r"\s*[-+]?[1-9]\d{0,2},\d{3}\s*%?\s*", item):
            raise BadInput(f"{field}: {shown(item)} could have a decimal or a thousands comma. Drop it.", field)
        text, share = item.strip().removesuffix("%").replace(",", "."), 100.0 if "%" in item else 1.0
    try:
        if not isinstance(item, bool) and math.isfinite(number := float(text) / share):
            return number
    except TypeError, ValueError, OverflowError:
        pass
    raise BadInput(f"{field}: {shown(item)} is not a number. Give one.", field)


def length_unit(metres_per_unit: float) -> str:
    known = (name for size, name in _LENGTHS.items() if math.isclose(size, metres_per_unit))
    return next(known, f"× {metres_per_unit:g} m")


def in_document(canvas: Canvas, item: Any, field: str) -> float:
    """A coordinate in the document's unit, whichever it is typed in."""
    stated = isinstance(item, str) and _WITH_UNIT.fullmatch(item.strip())
    return metres(canvas, item, field) / canvas.metres_per_unit if stated else number_in(item, field)


def metres(canvas: Canvas, item: Any, field: str) -> float:
    """A length in the document's unit, or in its own: "3.2 m". A conversion is echoed."""
    scale, stated = canvas.metres_per_unit, isinstance(item, str) and _WITH_UNIT.fullmatch(item.strip())
    if stated:
        item, scale = stated[1], metres_per({"'": "ft", '"': "in"}.get(stated[2], stated[2]))
    number = number_in(item, field)
    if scale != 1:
        canvas.remarks.append(f"{field}: {number:g} {length_unit(scale)} = {rounded(number * scale)} m.")
    return number * scale


def in_ip(number: float, unit: str, difference: bool = False) -> float:
    return number * _IP.get(unit, ("", 1))[1] + 32 * (unit == "°C" and not difference)


def ip_unit(unit: str) -> str:
    return _IP.get(unit, (unit, 1))[0]


class Units:
    """How one study's numbers are read from the canvas and shown on it."""

    def __init__(self, canvas: Canvas, ip: bool) -> None:
        self._canvas, self.ip = canvas, ip

    def read(self, variable: Variable, item: Any) -> Any:
        if variable.levels or variable.is_yes_no or variable.unit == "%" or variable.unit_unconfirmed:
            return item
        if isinstance(item, str) and item.endswith("%"):  # the study knows whether it holds fractions
            return item
        if variable.unit == "m":
            return metres(self._canvas, item, variable.name)
        if isinstance(item, str) and (typed(item) or (0, ""))[1]:  # it has a unit of its own
            number = variable.encoded(item, variable.name)
            self._canvas.remarks.append(f"{variable.name}: {item} = {variable.spelled(number)}.")
            return number
        number = number_in(item, variable.name)
        if not self.ip or variable.unit not in _IP:
            return number
        unit, factor = _IP[variable.unit]
        converted = (number - in_ip(0, variable.unit)) / factor
        self._canvas.remarks.append(f"{variable.name}: {number:g} {unit} = {variable.spelled(converted)}.")
        return converted

    def unit(self, unit: str) -> str:
        return ip_unit(unit) if self.ip else unit

    def value(self, number: float, unit: str, difference: bool = False) -> float:
        return in_ip(number, unit, difference) if self.ip else number

    def shown[M: (Effect, PerArea, Movement)](self, result: M) -> M:
        """An effect or a movement in the study's units."""
        if not self.ip:
            return result
        unit, changed = result.unit, dict[str, Any]()
        for name in ("before", "after", "effect", "low", "high"):
            if isinstance(value := getattr(result, name, None), float):
                changed[name] = in_ip(value, unit, name not in ("before", "after"))
        if isinstance(result, Effect):
            factor = in_ip(1, unit, difference=True)
            changed["spread"] = (result.spread[0] * factor, result.spread[1] * factor)
            changed["paths"] = [replace(path, effect=path.effect * factor) for path in result.paths]
            changed["levers"] = {name: share * factor for name, share in result.levers.items()}
            changed["per_area"] = result.per_area and self.shown(result.per_area)
        return replace(result, unit=ip_unit(unit), **changed)
