"""Storeys as EnergyPlus surfaces: one zone per storey."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from functools import cache
from itertools import groupby
from typing import Any

import numpy as np

from ..geometry.context import Point, Strip
from ..geometry.faces import GROUND_BAND, side_shares
from ..geometry.massing import ORIENTATIONS, Massing
from ..geometry.plans import Band
from ..geometry.walls import SHORTEST_WALL, walls
from .outlines import outlines, uncovered
from .shades import Corner, context_faces, mitres, overhang

_EARTH = ("Ground floor", "Ground")  # the construction and the boundary of a floor on the ground
_BURIED_WALL, _BURIED_ROOF = ("Buried wall", "Ground"), ("Buried roof", "Ground")
_PARTY = ("Party wall", "Adiabatic")
_OPEN_AIR = ("Wall", "Outdoors")
_FULLEST_WINDOW = 0.995  # of a wall's width, and of its height: EnergyPlus needs some wall around it
_UNLIKE_ENDS = 2  # storeys at each end of a run of equal ones, which feel the roof or the ground through the slabs
_FEWEST_REPEATS, _MOST_REPEATS = 3, 12


def geometry(massing: Massing, design: Mapping[str, Any], every_storey: bool) -> dict[str, Any]:
    """Zones, opaque surfaces, windows and shades."""
    builder, bands = _Builder(massing, design), massing.bands()
    counts = [1] * len(bands) if every_storey else builder.repeats(bands)
    plans = [{}, *(band.plans for band in bands), {}]
    for k, (below, band, above) in enumerate(zip(plans, bands, plans[2:], strict=False)):
        for index in band.plans if counts[k] else ():
            builder.add_zone(index, band, counts[k])
            # No heat is taken to pass to or from storeys that are repeated.
            sealed = [any(count != 1 for count in counts[max(at, 0) : at + 2]) for at in (k - 1, k)]
            builder.add_slabs(index, band, below, above, *sealed)
            builder.add_walls(index, band)
    for is_kept, run in groupby(zip(counts, bands, strict=True), key=lambda entry: entry[0] > 0):
        if not is_kept:
            builder.add_outer_form([band for _, band in run])
    for face in context_faces(massing):
        builder.add_shade("Context", face)
    return dict(builder.objects)


class _Builder:
    def __init__(self, massing: Massing, design: Mapping[str, Any]) -> None:
        self.objects: dict[str, dict[str, Any]] = defaultdict(dict)
        self._massing, self._design, self._storeys = massing, design, massing.storeys()
        near = massing.context and massing.context.near(massing.vertices)
        self._strips = cache(near.strips if near else lambda start, end: [Strip(start, end, [])])

    def repeats(self, bands: list[Band]) -> list[int]:
        """For each band, how many it stands for. Those with none are left out."""
        uses = Counter(index for band in bands for index in band.plans)

        def likeness(band: Band) -> Any:
            if [uses[index] for index in band.plans] != [1]:
                return object()
            pieces = [piece for start, end, _ in _own_walls(band) for piece in self._of(start, end, band)]
            return [(start, end, kind, round(top - base, 3)) for start, end, kind, base, top in pieces]

        counts = [1] * len(bands)
        for _, run in groupby(range(len(bands)), key=lambda k: likeness(bands[k])):
            inner = list(run)[_UNLIKE_ENDS:-_UNLIKE_ENDS]
            if len(inner) >= _FEWEST_REPEATS:
                for group in np.array_split(inner, math.ceil(len(inner) / _MOST_REPEATS)):
                    for k in group.tolist():
                        counts[k] = len(group) if k == group[len(group) // 2] else 0
        return counts

    def add_zone(self, index: int, band: Band, count: int) -> None:
        storey = self._storeys[index]
        sizes = {"ceiling_height": storey.height, "floor_area": storey.plan.area, "volume": 0.0, "multiplier": count}
        self.objects["Zone"].setdefault(_zone(index), sizes)["volume"] += band.plans[index].area * (
            band.top - band.base
        )

    def add_slabs(
        self, index: int, band: Band, below: Mapping[int, Any], above: Mapping[int, Any], *sealed: bool
    ) -> None:
        zone, plan, ground = _zone(index), band.plans[index], self._massing.depth
        for other in sorted(below.keys() - {index}):
            beyond = ("Adiabatic", "") if sealed[0] else ("Zone", _zone(other))
            for ring in outlines(plan.intersection(below[other], grid_size=1e-4), convex=False):
                self._add(zone, "Floor", "Slab", beyond[0], _level(ring[::-1], band.base), beyond[1])
        for ring in outlines(plan, convex=False) if sealed[1] and above else ():
            self._add(zone, "Ceiling", "Slab", "Adiabatic", _level(ring, band.top))
        under = _EARTH if band.base <= ground + GROUND_BAND else ("Soffit", "Outdoors")
        for ring in outlines(uncovered(plan, below), convex=under != _EARTH):
            self._add(zone, "Floor", *under, _level(ring[::-1], band.base))
        over = _BURIED_ROOF if band.top < ground - GROUND_BAND else ("Roof", "Outdoors")
        for ring in outlines(uncovered(plan, above), convex=over != _BURIED_ROOF):
            self._add(zone, "Roof", *over, _level(ring, band.top))

    def add_walls(self, index: int, band: Band) -> None:
        zone, mitred = _zone(index), mitres(band.plans[index])
        for first, last, other in walls(index, band.plans):
            if other is None:
                for start, end, kind, base, top in self._of(first, last, band):
                    wall = self._add(zone, "Wall", *kind, _upright(start, end, base, top))
                    if kind == _OPEN_AIR:
                        self._add_window(wall, start, end, base, top, mitred)
            elif other < index:  # EnergyPlus makes the other side
                self._add(zone, "Wall", "Slab", "Zone", _upright(first, last, band.base, band.top), _zone(other))

    def add_outer_form(self, bands: list[Band]) -> None:
        """Equal storeys that are left out still cast their shadows."""
        for start, end, _ in _own_walls(bands[0]):
            self.add_shade("Repeated storeys", _upright(start, end, bands[0].base, bands[-1].top))

    def add_shade(self, name: str, corners: list[Corner]) -> None:
        shades = self.objects["Shading:Building:Detailed"]
        shades[f"{name} {len(shades)}"] = {"vertices": [_vertex("vertex", corner) for corner in corners]}

    def _of(
        self, first: Point, last: Point, band: Band
    ) -> Iterator[tuple[Point, Point, tuple[str, str], float, float]]:
        """An outer wall in pieces, by what lies beyond them."""
        for start, end, touched in self._strips(first, last):
            tops = [(_BURIED_WALL, self._massing.depth)]
            tops += [piece for low, high in touched for piece in ((_OPEN_AIR, low), (_PARTY, high))]
            base = band.base
            for kind, top in [*tops, (_OPEN_AIR, band.top)]:
                top = band.top if top > band.top - GROUND_BAND else top
                if top > base + GROUND_BAND or top == band.top > base:
                    yield start, end, kind, base, top
                    base = top

    def _add(self, zone: str, kind: str, construction: str, beyond: str, corners: list[Corner], other: str = "") -> str:
        surfaces = self.objects["BuildingSurface:Detailed"]
        name = f"{zone} {construction} {len(surfaces)}"
        surfaces[name] = {
            "surface_type": kind,
            "construction_name": construction,
            "zone_name": zone,
            "outside_boundary_condition": beyond,
            **({"outside_boundary_condition_object": other} if other else {}),
            "sun_exposure": "SunExposed" if beyond == "Outdoors" else "NoSun",
            "wind_exposure": "WindExposed" if beyond == "Outdoors" else "NoWind",
            "vertices": [_vertex("vertex", corner) for corner in corners],
        }
        return name

    def _add_window(
        self, wall: str, start: Point, end: Point, base: float, top: float, mitred: dict[Point, float]
    ) -> None:
        """A ribbon along the middle of the wall, with its overhang."""
        bearing = math.degrees(math.atan2(end[1] - start[1], start[0] - end[0])) + self._massing.north
        ratio = [self._design[f"wwr_{side}"] for side in ORIENTATIONS] @ side_shares(np.array([bearing % 360]))[:, 0]
        half = min(ratio / _FULLEST_WINDOW, _FULLEST_WINDOW) * (top - base) / 2
        if 2 * half <= SHORTEST_WALL:
            return
        middle, inset = (base + top) / 2, np.subtract(end, start) * (1 - _FULLEST_WINDOW) / 2
        window = {"surface_type": "Window", "construction_name": "Window", "building_surface_name": wall}
        for number, corner in enumerate(_upright(start + inset, end - inset, middle - half, middle + half), start=1):
            window |= _vertex(f"vertex_{number}", corner)
        self.objects["FenestrationSurface:Detailed"][f"{wall} window"] = window
        if (depth := self._design["overhang_depth"]) > SHORTEST_WALL:
            corners = [_vertex("vertex", corner) for corner in overhang(start, end, middle + half, depth, mitred)]
            self.objects["Shading:Zone:Detailed"][f"{wall} overhang"] = {"base_surface_name": wall, "vertices": corners}


def _own_walls(band: Band) -> Iterator[tuple[Point, Point, int | None]]:
    """Of a band that one storey fills."""
    (index,) = band.plans
    return walls(index, band.plans)


def _zone(index: int) -> str:
    return f"Storey {index + 1}"


def _upright(start: Any, end: Any, base: float, top: float) -> list[Corner]:
    return [(x, y, z) for (x, y), z in ((start, top), (start, base), (end, base), (end, top))]


def _level(ring: list[Point], height: float) -> list[Corner]:
    return [(x, y, height) for x, y in ring]


def _vertex(prefix: str, corner: Any) -> dict[str, Any]:
    return {f"{prefix}_{axis}_coordinate": float(value) for axis, value in zip("xyz", corner, strict=True)}
