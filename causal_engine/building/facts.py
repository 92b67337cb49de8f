"""What a massing and a climate measure, as the starter's inputs."""

import math
from typing import Any

import numpy as np

from .balance import drivers
from .climate import Climate
from .exposure import TURNS, USUAL_STRETCH, Exposure
from .geometry.faces import ORIENTATIONS
from .geometry.massing import Massing

_LEVELS = (np.arange(16) + 0.5) / 16


def climate_facts(climate: Climate) -> dict[str, Any]:
    return drivers(climate.profiles) | {"turn_rates": np.radians(np.arange(1, TURNS + 1))}


def shading_facts(massing: Massing, climate: Climate, spread: float = USUAL_STRETCH) -> dict[str, Any]:
    exposure = Exposure(massing, spread)
    tables = {"sun_table": exposure.sun(climate.sky), "sky_table": exposure.sky_views.ravel()}
    return tables | {"measured_height": massing.height, "measured_footprint": massing.footprint_area}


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


def design_facts(massing: Massing, climate: Climate) -> dict[str, Any]:
    """All that one simulated design's geometry and site give."""
    sizes = {"floors": massing.floors, "floor_height": massing.floor_height, "footprint_area": massing.footprint_area}
    shape = shape_ratios(massing, massing.floors) | {"plan_spread": plan_spread(massing)}
    return climate_facts(climate) | shading_facts(massing, climate) | shape | sizes
