"""What a user says about a massing besides its geometry, checked."""

from collections.abc import Mapping
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from ...arrays import Floats
from ...errors import BadInput, shown, suggestion

MAX_FLOORS = 300
_NAMES = ("unit", "north", "floor_height", "floors", "levels", "ground", "context")


class Spacing(NamedTuple):
    """How a solid is cut into storeys: at `levels` (z in model units), or else about `floor_height` (m) apart."""

    floor_height: float | None
    levels: Floats | None


class Options(NamedTuple):
    north: float
    floors: float | None
    ground: float | None
    spacings: list[Spacing]  # one for all the solids, or one for each


def read_options(options: Mapping[str, Any], solids: int) -> Options:
    for name in options:
        if name not in _NAMES:
            raise BadInput(f"massing: there is no option {shown(name)}. {suggestion(name, _NAMES)}", "massing")
    north, ground, floors = options.get("north"), options.get("ground"), options.get("floors")
    if north is not None and not _is_number(north):
        raise BadInput(f"north: {shown(north)} is not an angle. Give degrees anticlockwise from +Y.", "north")
    if ground is not None and not _is_number(ground):
        raise BadInput(f"ground: {shown(ground)} is not a level. Give its z in the model's unit.", "ground")

    heights: Any = options.get("floor_height")
    levels: Any = options.get("levels")
    heights = _one_each(heights, solids, "floor_height") if _is_list(heights) else [heights]
    nested = _is_list(levels) and any(entry is None or _is_list(entry) for entry in levels)
    levels = _one_each(levels, solids, "levels") if nested else [levels]
    heights, levels = [positive("floor_height", height) for height in heights], [_levels(entry) for entry in levels]
    spacings = [
        Spacing(heights[i % len(heights)], levels[i % len(levels)]) for i in range(max(len(heights), len(levels)))
    ]
    if all(height is None and stated is None for height, stated in spacings):
        spacings = spacings[:1]
    if floors is not None and (len(spacings) > 1 or spacings[0].levels is not None):
        raise BadInput("floors: the levels or the solids' floor heights already fix it. Leave it out.", "floors")
    return Options(float(north or 0), floors, None if ground is None else float(ground), spacings)


def positive(name: str, value: Any) -> float | None:
    """A size, which may be left out."""
    if value is not None and not (_is_number(value) and 0 < value < 1e6):
        raise BadInput(f"{name}: {shown(value)} is not a positive number. Give one.", name)
    return None if value is None else float(value)


def within_limit(floors: float, field: str = "floors") -> int:
    if floors > MAX_FLOORS:
        raise BadInput(f"{field}: {floors:g} floors are over the limit of {MAX_FLOORS}. Check the floor height.", field)
    return int(floors)


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and bool(value < 1e15) and float(value) > -1e15


def _is_list(value: Any) -> bool:
    return isinstance(value, list | tuple | range) or (isinstance(value, np.ndarray) and value.ndim > 0)


def _one_each(entries: Any, solids: int, name: str) -> list[Any]:
    if len(entries) != solids:
        raise BadInput(
            f"{name}: there are {len(entries)} entries for {solids} solid{'s' * (solids != 1)}. "
            "Give one for each solid, or one for them all.",
            name,
        )
    return list(entries)


def _levels(entry: Any) -> Floats | None:
    if entry is None or (_is_list(entry) and not len(entry)):
        return None
    if _is_list(entry):
        within_limit(len(entry) - 1, "levels")
    if not _is_list(entry) or not all(map(_is_number, entry)):
        raise BadInput(f"levels: {shown(entry)} is not a list of numbers. Give each floor's z.", "levels")
    return np.unique(np.array(entry, dtype=float))
