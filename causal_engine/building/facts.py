"""What a massing and a climate measure, as the starter's inputs."""

import math
from typing import Any

import numpy as np

from .climate import Climate
from .exposure import STRETCHES, SURFACES, TURNS, Exposure
from .geometry.faces import ORIENTATIONS
from .geometry.massing import Massing
from .physics import BOX
from .terms import drivers

_LEVELS = (np.arange(16) + 0.5) / 16


def climate_facts(climate: Climate) -> dict[str, Any]:
    return drivers(climate) | {"turn_rates": np.radians(np.arange(1, TURNS + 1))}


def shading_facts(massing: Massing, climate: Climate, exposure: Exposure) -> dict[str, Any]:
    return _tables(climate, exposure, massing.height, massing.footprint_area)


def box_facts(climate: Climate) -> dict[str, Any]:
    """Without a massing, nothing shades the plan at any size, so any size will do."""
    return _tables(climate, Exposure(None), 10.0, 400.0 * BOX)


def _tables(climate: Climate, exposure: Exposure, height: float, footprint: float) -> dict[str, Any]:
    sun = exposure.sun(climate.sky).reshape(2 * TURNS + 1, STRETCHES, SURFACES, -1).swapaxes(1, 2)
    tables = {"sun_table": sun.ravel(), "sky_table": exposure.sky_views.T.ravel()}
    return tables | {"measured_height": height, "measured_footprint": footprint}


def shape_ratios(massing: Massing, floors: int, stretch: float = 1.0, plan: float = 1.0) -> dict[str, float]:
    """The shape inputs of a massing with so many floors, once it is `stretch` times as tall and `plan` as wide."""
    areas, footprint = massing.areas(stretch / plan), massing.footprint_area
    walls = areas.facades / (massing.height * stretch / plan * math.sqrt(footprint))
    party = walls * massing.party_walls.shares(stretch) if massing.party_walls else 0 * walls
    return {
        **{f"facade_ratio_{side}": ratio for side, ratio in zip(ORIENTATIONS, (walls - party).tolist(), strict=True)},
        "party_ratio": float(party.sum()),
        "plate_ratio": massing.mean_plate(floors) / footprint,
        "volume_ratio": massing.volume / (massing.height * footprint),
        "roof_ratio": areas.roof / footprint,
        "ground_ratio": areas.ground / footprint,
        "soffit_ratio": areas.soffit / footprint,
    }


def plan_spread(massing: Massing) -> float:
    """How much the storeys differ in facade per floor area, were their plans alike in shape. A prism has none."""
    areas = massing.faces.section_areas(_LEVELS * massing.height).clip(0)
    return round(math.sqrt(max(np.count_nonzero(areas) * areas.sum() / np.sqrt(areas).sum() ** 2 - 1, 0)), 4)


def form_facts(massing: Massing, floors: int) -> dict[str, float]:
    return shape_ratios(massing, floors) | {
        "footprint_area": massing.footprint_area,
        "plan_spread": plan_spread(massing),
    }
