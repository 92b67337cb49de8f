"""Where a mechanism's rows lie, for causes that do not vary freely of each other."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations

import numpy as np

from ..arrays import Floats
from .linked import MOST_ROWS, linked_groups
from .population import Marginal

_LANDMARKS = 192
_WIDTH = 12**0.5  # of an even spread, in its standard deviations
_SLACK = 0.5  # standard deviations beyond the loneliest rows that still count as among them
_THINNEST = 1e-4  # a direction's least variance
_RARELY = 8  # times fewer switches than chance would give


@dataclass(frozen=True)
class Region:
    """Rows spread over the data, in coordinates in which it is equally wide in every direction."""

    names: tuple[str, ...]  # the cause behind each of the surface's inputs, or "" where it is free of the others
    whitening: Floats  # from the surface's standardised inputs
    landmarks: Floats
    reach: float  # from a landmark, within which a new row would usually lie
    low: Floats  # each input's range
    high: Floats

    def distances(self, z: Floats) -> Floats:
        """How far each point lies outside the rows, in widths of the data, beyond what leaving a range explains."""
        flat = z.reshape(-1, z.shape[-1])
        points = flat @ self.whitening
        squares = ((self._pull @ flat.T).min(axis=0) + np.vecdot(points, points)).reshape(z.shape[:-1])
        if squares.max() <= self.reach**2:
            return np.zeros(squares.shape)
        beyond = (z - np.clip(z, self.low, self.high)) * self.whitening.any(axis=1)
        excess = np.sqrt(np.maximum(squares, 0)) - self.reach - np.sqrt(np.vecdot(beyond, beyond))
        return np.maximum(excess, 0) / _WIDTH

    def at_odds(self, z: Floats) -> list[str]:
        """The causes that do most to take one point away from its nearest landmark."""
        point = z @ self.whitening
        away = point - self.landmarks[(self._pull @ z).argmin()]
        pulls = np.abs(self.whitening @ away)
        ranked = list(dict.fromkeys(self.names[k] for k in np.argsort(-pulls) if self.names[k]))
        strong = {name for name, pull in zip(self.names, pulls, strict=True) if pull > pulls.max() / 3}
        return ranked[: min(max(len(strong), 2), 4)]

    @cached_property
    def _pull(self) -> Floats:
        """Times `z`, the squared distance to each landmark, less the point's own squared length."""
        pull = -2 * self.landmarks @ self.whitening.T
        pull[:, 0] = np.vecdot(self.landmarks, self.landmarks)  # rides on the constant input
        return pull


def region_of(names: list[str], z: Floats, columns: Mapping[str, Floats]) -> Region | None:
    """None if the causes vary freely, so that their ranges say all. The rows are in random order."""
    scores = {n: Marginal.of(columns[n]).score_of(columns[n][:MOST_ROWS]) for n in dict.fromkeys(names) if n}
    linked = {name for group in linked_groups(scores, set(scores)) for name in group}
    if not linked:
        return None
    used = np.array([name in linked for name in names])
    variances, directions = np.linalg.eigh(np.cov(z[:, used].T))
    whitening = np.zeros((len(names), len(variances)))
    whitening[used] = directions / np.sqrt(np.maximum(variances, _THINNEST))
    points = z[:MOST_ROWS] @ whitening
    # Each landmark is the row furthest from those before it. `other` leaves out a row's own.
    nearest, other, chosen = np.full(len(points), np.inf), np.full(len(points), np.inf), list[int]()
    while len(chosen) < _LANDMARKS and nearest.max() > 1e-6:
        chosen.append(int(nearest.argmax()))
        apart = np.linalg.norm(points - points[chosen[-1]], axis=1)
        nearest, other = np.minimum(nearest, apart), np.minimum(other, np.where(apart > 1e-6, apart, np.inf))
    reach = float(np.quantile(other, 0.99)) + _SLACK
    causes = tuple(name if name in linked else "" for name in names)
    return Region(causes, whitening, points[chosen], reach, z.min(axis=0), z.max(axis=0))


def locks(columns: Mapping[str, Floats]) -> dict[str, tuple[str, ...]]:
    """For a column with few values, the others that settle it alone: it has one value at each of theirs."""
    shares = {name: np.unique(column, return_counts=True)[1] / len(column) for name, column in columns.items()}
    # A column that switches once for each of its values can beat chance only if those are few.
    by_chance = {name: len(columns[name]) * (1 - share @ share) for name, share in shares.items()}
    few = {name for name, share in shares.items() if 0 < (len(share) - 1) * _RARELY <= by_chance[name]}
    orders = {name: np.argsort(column) for name, column in columns.items()} if few else {}
    found: dict[str, tuple[str, ...]] = {}
    for name, other in permutations(columns, 2):
        if name in few:
            switches = np.flatnonzero(np.diff(columns[name][orders[other]]))
            if len(switches) * _RARELY <= by_chance[name] and np.diff(columns[other][orders[other]])[switches].all():
                found[name] = (*found.get(name, ()), other)
    return found
