"""The parts of a massing's walls that touch a neighbour."""

import math
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from ...arrays import Flags, Floats
from .context import TOUCH, Context, Strip
from .faces import side_shares
from .plans import Band
from .triangles import area_vectors, lengths


class PartyWalls:
    """Upright rectangles, found on the storeys' walls, as EnergyPlus gets them."""

    def __init__(self, bands: list[Band], near: Context, north: float, ground: float) -> None:
        from .walls import walls

        runs: list[Band] = []  # storeys often share one plan
        for band in bands:
            if runs and list(map(id, runs[-1].plans.values())) == list(map(id, band.plans.values())):
                band = band._replace(base=runs.pop().base)
            runs.append(band)
        strips, rows = cache(near.strips), []
        for band in runs:
            outer = [wall[:2] for index in band.plans for wall in walls(index, band.plans) if wall[2] is None]
            found: list[Strip] = [strip for wall in outer for strip in strips(*wall)]
            base = min(max(band.base, ground), band.top)
            for start, end, touched in found:
                rows += [(*start, *end, base, band.top, *span, k == 0) for k, span in enumerate(touched or [(0, 0)])]
        table = np.array(rows, dtype=float).reshape(-1, 9)
        along = table[:, 2:4] - table[:, :2]
        sides = side_shares((np.degrees(np.arctan2(along[:, 1], -along[:, 0])) + north) % 360) * lengths(along)
        self._whole = sides @ (table[:, 8] * (table[:, 5] - table[:, 4]))
        kept = table[:, 7] > table[:, 6]
        self._starts, self._runs, self._lengths = table[kept, :2], along[kept], sides[:, kept]
        (self._bases, self._tops, self._lows, self._highs), self._ground = table[kept, 4:8].T, max(ground, 0)

    def shares(self, stretch: float = 1.0) -> Floats:
        """Of the walls of each orientation, once all that is above the ground is stretched in height."""
        lows, highs = self._touched(stretch)
        shares = self._lengths @ (highs - lows).clip(0) / np.maximum(self._whole, 1e-9)
        return np.where(shares > 1 - 1e-6, 1.0, shares)

    def covers(self, points: Floats, stretches: Sequence[float]) -> Flags:
        """(stretch, point): which points of the walls touch a neighbour."""
        import shapely

        point, row = self._beside(shapely.points(points[:, :2]))
        along = ((points[point, :2] - self._starts[row]) * self._runs[row]).sum(axis=1) / lengths(self._runs[row]) ** 2
        heights, covered = points[point, 2], np.zeros((len(stretches), len(points)), dtype=bool)
        for k, (lows, highs) in enumerate(map(self._touched, stretches)):
            covered[k, point[(along >= 0) & (along <= 1) & (heights >= lows[row]) & (heights <= highs[row])]] = True
        return covered

    def divided(self, facades: Floats) -> tuple[Floats, Floats]:
        """Outward triangles, cut into those that are open and those that touch."""
        import shapely

        (lows, highs), vectors = self._touched(1.0), area_vectors(facades)
        triangle, row = self._beside(shapely.convex_hull(shapely.multipoints(facades[..., :2])))
        headings = vectors[:, 1::-1] * (-1, 1) / np.maximum(lengths(vectors[:, :2]), 1e-100)[:, None]
        parallel = (headings[triangle] * self._runs[row]).sum(axis=1) > 0.99 * lengths(self._runs[row])
        rows = defaultdict(list)
        for index, number in np.column_stack([triangle, row])[parallel & (highs > lows)[row]].tolist():
            rows[index].append(number)
        pieces = [np.delete(facades, list(rows), axis=0)], [facades[:0]]
        for index, beside in rows.items():
            corners, starts = facades[index], self._starts[beside] @ headings[index]
            flat = np.column_stack([corners[:, :2] @ headings[index], corners[:, 2]])
            boxes = shapely.box(starts, lows[beside], starts + self._runs[beside] @ headings[index], highs[beside])
            whole, touched = shapely.Polygon(flat), shapely.union_all(boxes, grid_size=1e-6)
            for found, region in zip(pieces, (whole - touched, whole & touched), strict=True):
                found.append(_lifted(region, flat, corners))
        return np.concatenate(pieces[0]), np.concatenate(pieces[1])

    def _touched(self, stretch: float) -> tuple[Floats, Floats]:
        lows, highs = (self._ground + (heights - self._ground) / stretch for heights in (self._lows, self._highs))
        return np.maximum(lows, self._bases), np.minimum(highs, self._tops)

    def _beside(self, shapes: Any) -> Any:
        """Pairs of a shape in plan and a rectangle that it is near."""
        import shapely

        lines = shapely.linestrings(np.stack([self._starts, self._starts + self._runs], axis=1))
        return shapely.STRtree(lines).query(shapes, "dwithin", math.sqrt(2) * TOUCH)


def _lifted(region: Any, flat: Floats, corners: Floats) -> Floats:
    """Triangles over a region of a triangle, which is `flat` in two dimensions and `corners` in three."""
    import shapely

    parts = shapely.get_parts(region)
    pieces = shapely.get_coordinates(shapely.constrained_delaunay_triangles(parts[shapely.area(parts) > 1e-6]))
    mapping = np.linalg.pinv(flat[1:] - flat[0]) @ (corners[1:] - corners[0])
    found = corners[0] + (pieces.reshape(-1, 4, 2)[:, :3] - flat[0]) @ mapping
    is_outward = area_vectors(found) @ area_vectors(corners[None])[0] > 0
    return np.where(is_outward[:, None, None], found, found[:, ::-1])
