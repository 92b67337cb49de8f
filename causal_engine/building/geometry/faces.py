"""What each face of an envelope is: facade, roof, soffit or in contact with the ground."""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...arrays import Flags, Floats, Integers
from .samples import ROOF, Samples, evenly, scattered
from .triangles import area_vectors, lengths, split_at

ORIENTATIONS = ("north", "east", "south", "west")
GROUND_BAND = 0.05  # m: what is this near the ground is level with it
STEEPEST_ROOF = math.cos(math.radians(60)) + 1e-9  # steeper than 60° is facade


class Areas(NamedTuple):
    """The envelope in m². `facades` follows `ORIENTATIONS`, and `ground` includes `buried_walls`."""

    facades: Floats
    roof: float
    ground: float
    soffit: float
    buried_walls: float


def side_shares(bearings: Floats) -> Floats:
    """(orientation, wall): the share of each wall that counts as facing north, east, south and west."""
    off_axis = np.abs(bearings - 90.0 * np.arange(4)[:, None])
    # A wall at 45° is split evenly, so that rounding cannot throw it to one side.
    return ((45 - np.minimum(off_axis, 360 - off_axis)) / 0.02 + 0.5).clip(0, 1)


class Faces:
    """The triangles of a closed, outward mesh in metres, with the ground at z = `depth`."""

    def __init__(self, vertices: Floats, triangles: Integers, north: float, depth: float) -> None:
        if depth > 0:
            vertices, triangles = split_at((vertices, triangles), depth)
        self.corners: Floats = vertices.take(triangles, axis=0)
        self._vectors = area_vectors(self.corners)
        a, b, c = self.corners[:, :, 2].T
        rise, size, top = self._vectors[:, 2], lengths(self._vectors), np.maximum(np.maximum(a, b), c)
        self.volume = float(rise @ (a + b + c) / 3)
        self.has_slopes = bool(((np.abs(rise) > 1e-9 * size) & (np.abs(rise) < (1 - 1e-12) * size)).any())

        up, down = rise > STEEPEST_ROOF * size, -rise > STEEPEST_ROOF * size
        steep = ~(up | down)
        self._is_ground: Flags = down & (top <= depth + GROUND_BAND)
        if depth > 0:
            centre = (a + b + c) / 3
            self._is_ground |= (steep & (centre < depth)) | (up & (centre < depth - GROUND_BAND))
        self._is_buried_wall: Flags = steep & self._is_ground
        self._is_facade, self._is_roof, self._is_soffit = (kind & ~self._is_ground for kind in (steep, up, down))

        facing = self._vectors[self._is_facade]
        self.bearings: Floats = (np.degrees(np.arctan2(facing[:, 0], facing[:, 1])) + north) % 360
        self._shares = side_shares(self.bearings)
        self.facade_parts: Floats = self._shares * size[self._is_facade]
        self.areas = self._summed(size)

    def stretched_areas(self, stretch: float) -> Areas:
        """The envelope after stretching the height by a factor. Each face keeps its kind."""
        if self.has_slopes:
            return self._summed(lengths(self._vectors * (stretch, stretch, 1)))
        facades, roof, ground, soffit, buried = self.areas
        return Areas(facades * stretch, roof, ground + buried * (stretch - 1), soffit, buried * stretch)

    def by_kind(self) -> dict[str, Floats]:
        """The corners of each kind's triangles, with facades under their nearest orientation."""
        facades, nearest = self.corners[self._is_facade], self._shares.argmax(axis=0)
        kinds = {side: facades[nearest == index] for index, side in enumerate(ORIENTATIONS)}
        for name, chosen in (("roof", self._is_roof), ("ground", self._is_ground), ("soffit", self._is_soffit)):
            kinds[name] = self.corners[chosen]
        return {name: corners for name, corners in kinds.items() if lengths(area_vectors(corners)).sum() > 1e-6}

    @property
    def casting(self) -> Floats:
        """The corners of the triangles by which a rising ray can enter."""
        sloping = self._is_roof & (np.abs(self._vectors[:, :2]).sum(axis=1) > 1e-9)
        return self.corners[self._is_facade | self._is_soffit | sloping]

    def samples(self, count: int) -> Samples:
        """So many points on each orientation's facades, and on the roof."""
        areas = np.zeros((ROOF + 1, len(self.corners)))
        areas[:ROOF, self._is_facade], areas[ROOF] = self.facade_parts, self._is_roof * lengths(self._vectors)
        return evenly(self.corners, self._vectors, areas, count)

    def on_lids(self, count: int, upwards: bool) -> tuple[Floats, float]:
        """Points on the roofs or else on the undersides, and the area in plan that each stands for."""
        areas = (self._vectors[:, 2] * (1 if upwards else -1)).clip(0) * ~self._is_facade
        return scattered(self.corners, areas[None], count)[0][0], float(areas.sum() / count)

    def single_underside(self) -> float | None:
        """The plan area of what faces down, if it is all at the lowest level and so cannot overlap."""
        plan = np.minimum(self._vectors[:, 2], 0)
        lowest = (self.corners[:, :, 2] <= GROUND_BAND).all(axis=1)
        return float(-plan[lowest].sum()) if plan[~lowest].sum() > -1e-6 else None

    def section_areas(self, levels: Floats) -> Floats:
        """The area of the section at each level, m²: the signed plan area of all the surface above it."""
        plan, (low, middle, high) = self._lids
        areas = []
        for level in np.array_split(levels[:, None], 1 + len(levels) * len(plan) // 100_000):
            share = (level <= low).astype(float)
            if (cut := (low < level) & (level < high)).any():
                below = (level - low) ** 2 / np.maximum((middle - low) * (high - low), 1e-200)
                above = (high - level) ** 2 / np.maximum((high - middle) * (high - low), 1e-200)
                share = np.where(cut, np.where(level < middle, 1 - below, above), share)
            areas.append(share @ plan)
        return np.concatenate(areas)

    @cached_property
    def _lids(self) -> tuple[Floats, Floats]:
        """Signed plan area and sorted corner heights of the triangles that are not vertical."""
        tilted = self._vectors[:, 2] != 0
        return self._vectors[tilted, 2], np.sort(self.corners[tilted, :, 2], axis=1).T

    def _summed(self, size: Floats) -> Areas:
        kinds = (self._is_roof, self._is_ground, self._is_soffit, self._is_buried_wall)
        return Areas(self._shares @ size[self._is_facade], *(float(size @ kind) for kind in kinds))
