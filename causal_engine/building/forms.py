"""Simple building forms: the default box, and the variety that the starter is trained on."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from .geometry.massing import Massing
from .geometry.triangles import Mesh, prism

_SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], dtype=float)
_UNEVEN = (1.0, 0.8, 0.9, 1.2)  # each side's neighbour, as a share of their height


def _stack(lower: np.ndarray, upper: np.ndarray, step: float) -> list[Mesh]:
    return [prism(lower, 0, step), prism(upper, step, 1)]


# Each form fills a unit cube. `cut` is the share of a side that is taken away, and `step` the height of a setback.
FORMS: dict[str, Callable[[float, float], list[Mesh]]] = {
    "box": lambda cut, step: [prism(_SQUARE, 0, 1)],
    "L": lambda cut, step: [prism([(0, 0), (1, 0), (1, 1 - cut), (1 - cut, 1 - cut), (1 - cut, 1), (0, 1)], 0, 1)],
    "U": lambda cut, step: [
        prism([*_SQUARE[:3], *np.array([(1 + cut, 2), (1 + cut, 1), (1 - cut, 1), (1 - cut, 2)]) / 2, (0, 1)], 0, 1)
    ],
    "courtyard": lambda cut, step: [prism(_SQUARE, 0, 1, [_SQUARE * cut + (1 - cut) / 2])],
    "wedge": lambda cut, step: [prism([(0, 0), (1, 0), (1 - cut, 1), (0, 1 - cut / 2)], 0, 1)],
    "podium": lambda cut, step: _stack(_SQUARE, _SQUARE * (1 - cut), step),
    "cantilever": lambda cut, step: _stack(_SQUARE * (1 - cut / 1.5, 1), _SQUARE, step),
}
STEPPED = ("podium", "cantilever")


class Setting(NamedTuple):
    """Neighbours to the plan's north, east, south and west: "s" across a street, "p" touching it, or "-" for none."""

    sides: str
    street: float  # its width, over the square root of the plan's bounding area
    height: float  # m


def form(
    kind: str, aspect: float, cut: float = 0.0, step: float = 0.5, north: float = 0.0, setting: Setting | None = None
) -> Massing:
    """A form to be resized, `aspect` times as long along X as along Y."""
    size = np.array([20 * aspect, 20, 10])
    solids = [(points * size, faces) for points, faces in FORMS[kind](cut, step)]
    return Massing.from_meshes(solids, north=north, context=list(_neighbours(setting, size[:2])) if setting else None)


def _neighbours(setting: Setting, plan: np.ndarray) -> Iterator[Mesh]:
    for side, kind in enumerate(setting.sides):
        axis, gap = 1 - side % 2, (kind == "s") * setting.street * np.sqrt(plan.prod())
        low, high = (kind == "s") * -0.5 * plan, (1 + (kind == "s") * 0.5) * plan
        low[axis] = plan[axis] + gap if side < 2 else -gap - 15
        high[axis] = low[axis] + 15
        if kind != "-":
            yield prism(low + _SQUARE * (high - low), 0, setting.height * _UNEVEN[side])
