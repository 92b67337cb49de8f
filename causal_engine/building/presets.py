"""The ranges that undecided inputs are drawn from, by construction and by use."""

from .inputs import LEVERS

Ranges = dict[str, tuple[float, float]]

_ENVELOPE = ("u_wall", "u_roof", "u_ground", "u_window", "g_value", "permeability")
_OCCUPANCY = ("area_per_person", "lighting_gain", "equipment_gain")


def _envelope(*ranges: tuple[float, float]) -> Ranges:
    return dict(zip(_ENVELOPE, ranges, strict=True))


CONSTRUCTIONS = {
    "uninsulated": _envelope((1.2, 2.0), (0.9, 2.0), (0.6, 1.1), (2.7, 5.4), (0.7, 0.82), (10, 18)),
    "lightly insulated": _envelope((0.45, 0.9), (0.3, 0.6), (0.4, 0.7), (1.9, 3.0), (0.55, 0.75), (6, 12)),
    "current practice": {name: LEVERS[name].preset for name in _ENVELOPE},
    "low energy": _envelope((0.12, 0.2), (0.1, 0.16), (0.13, 0.22), (0.8, 1.1), (0.35, 0.55), (1, 3)),
    "passive house": _envelope((0.09, 0.15), (0.08, 0.13), (0.1, 0.15), (0.65, 0.85), (0.45, 0.55), (0.3, 0.6)),
}
OCCUPANCIES = {
    "office": {name: LEVERS[name].preset for name in _OCCUPANCY},
    "housing": dict(zip(_OCCUPANCY, [(25.0, 50.0), (3.0, 6.0), (3.0, 6.0)], strict=True)),
}
#: The categories that choose among them, and each one's ranges by its level.
PRESETS = {"use": list(OCCUPANCIES.values()), "construction": list(CONSTRUCTIONS.values())}
