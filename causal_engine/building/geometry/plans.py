"""Storeys as polygons, for simulation."""

from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

from manifold3d import CrossSection

from .faces import GROUND_BAND
from .sections import without
from .storeys import Plate

if TYPE_CHECKING:
    from shapely import MultiPolygon


class Storey(NamedTuple):
    """One storey as a prism: the section at its mid-height, from `base` up by `height`."""

    base: float
    height: float
    plan: "MultiPolygon"


class Band(NamedTuple):
    """The building between two floor levels of any solid: the part that each storey fills, by the storey's index."""

    base: float
    top: float
    plans: dict[int, "MultiPolygon"]


def storeys_of(plates: Sequence[Plate]) -> list[Storey]:
    return [Storey(plate.base, plate.top - plate.base, _polygons(plate.plan)) for plate in _with_floors(plates)]


def bands_of(plates: Sequence[Plate]) -> list[Band]:
    """Bands from the bottom up, which fill every storey's prism with no overlap."""
    storeys = _with_floors(plates)
    levels: list[float] = []
    for level in sorted(level for plate in plates for level in (plate.base, plate.top)):
        if not levels or level - levels[-1] > GROUND_BAND:
            levels.append(level)
    bands, polygons = [], cache(_polygons)
    for base, top in pairwise(levels):
        middle = (base + top) / 2
        here = [plate for plate in plates if plate.base <= middle < plate.top]
        plans = {}
        for index, plate in enumerate(here):
            part = without(plate.section, [earlier.section for earlier in here[:index]])
            if storeys and not part.is_empty():
                plans[_holder(plate, storeys)] = polygons(part)
        bands.append(Band(base, top, plans))
    return bands


def _with_floors(plates: Sequence[Plate]) -> list[Plate]:
    return sorted((plate for plate in plates if plate.plan.area() > 1e-3), key=lambda plate: plate.base)


def _holder(plate: Plate, storeys: list[Plate]) -> int:
    """The plate's own storey or, if its floor is inside another solid, the nearest storey of its own."""
    return min(range(len(storeys)), key=lambda i: (storeys[i].stack != plate.stack, abs(storeys[i].base - plate.base)))


def _polygons(section: CrossSection) -> "MultiPolygon":
    import shapely

    plans = []
    for part in section.decompose():
        rings = sorted(part.to_polygons(), key=lambda ring: -shapely.Polygon(ring).area)
        plans.append(shapely.Polygon(rings[0], rings[1:]).simplify(1e-3))
    return shapely.MultiPolygon(plans)
