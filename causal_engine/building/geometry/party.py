"""The parts of a massing's walls that touch a neighbour."""

import math
from functools import cache

import numpy as np

from ...arrays import Flags, Floats
from .context import TOUCH, Context
from .faces import side_shares
from .plans import Band


class PartyWalls:
    """Upright rectangles, found on the storeys' walls, as EnergyPlus gets them."""

    def __init__(self, bands: list[Band], near: Context, north: float, ground: float) -> None:
        from .walls import walls

        strips, rows = cache(near.strips), []
        for band in bands:
            outer = [wall[:2] for index in band.plans for wall in walls(index, band.plans) if wall[2] is None]
            for start, end, touched in (strip for wall in outer for strip in strips(*wall)):
                base = min(max(band.base, ground), band.top)
                rows += [(*start, *end, base, band.top, *span, k == 0) for k, span in enumerate(touched or [(0, 0)])]
        table = np.array(rows, dtype=float).reshape(-1, 9)
        self._starts, self._runs, self._ground = table[:, :2], table[:, 2:4] - table[:, :2], max(ground, 0)
        self._bases, self._tops, self._lows, self._highs, counted = table[:, 4:].T
        bearings = (np.degrees(np.arctan2(self._runs[:, 1], -self._runs[:, 0])) + north) % 360
        self._lengths = side_shares(bearings) * np.hypot(*self._runs.T)
        self._whole = self._lengths @ (counted * (self._tops - self._bases))

    def shares(self, stretch: float = 1.0) -> Floats:
        """Of the walls of each orientation, once all that is above the ground is stretched in height."""
        lows, highs = (self._ground + (heights - self._ground) / stretch for heights in (self._lows, self._highs))
        touched = (np.minimum(highs, self._tops) - np.maximum(lows, self._bases)).clip(0)
        shares = self._lengths @ touched / np.maximum(self._whole, 1e-9)
        return np.where(shares > 1 - 1e-6, 1.0, shares)

    def covers(self, points: Floats, stretch: float) -> Flags:
        """Which points of the walls touch a neighbour."""
        _, kept = np.unique(np.column_stack([self._starts, self._runs, self._lows, self._highs]), True, axis=0)
        kept = kept[self._highs[kept] > self._lows[kept]]
        runs, offsets = self._runs[kept], points[:, None, :2] - self._starts[kept]
        squares = (runs * runs).sum(axis=1)
        along = (offsets * runs).sum(axis=2) / squares
        aside = np.abs(offsets[..., 0] * runs[:, 1] - offsets[..., 1] * runs[:, 0]) / np.sqrt(squares)
        heights = self._ground + (points[:, 2:] - self._ground) * stretch
        beside = (along >= 0) & (along <= 1) & (aside <= math.sqrt(2) * TOUCH)
        return (beside & (heights >= self._lows[kept]) & (heights <= self._highs[kept])).any(axis=1)
