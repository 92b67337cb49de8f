"""Fitting the constants of the hourly twin to EnergyPlus runs."""

from collections.abc import Callable, Mapping

import numpy as np

from ..arrays import Floats
from .hourly import Constants
from .lessons import Lesson, outcomes_of
from .loads import LOADS

_NUDGE = 0.1  # of a constant's leeway
_LEEWAY, _LEAST_LEEWAY, _OPTICS_LEEWAY = 0.3, 0.04, 0.3  # how far constants are expected to be off
_SMALL_LOAD = 10.0  # per m²: below it, errors are not judged against the load itself
_PEAK_WEIGHT = 0.3
_STEPS = 3


def fitted_constants(
    lesson: Lesson, start: Constants, trust: float = 1.0, progress: Callable[[float], None] = lambda share: None
) -> Constants:
    """Gauss-Newton steps on absolute errors, with the slopes found once. `trust` holds the constants near `start`."""
    first = np.r_[start[:-1], start.optics]
    scalars, examples = len(start) - 1, lesson.examples
    leeway = np.r_[np.maximum(_LEEWAY * np.abs(start[:-1]), _LEAST_LEEWAY), np.full(len(start.optics), _OPTICS_LEEWAY)]

    def constants(moves: Floats) -> Constants:
        values = (first + moves * leeway).tolist()
        return Constants._make([*values[:scalars], tuple(values[scalars:])])

    def results(moves: Floats) -> list[dict[str, Floats]]:
        choices = [constants(move) for move in moves]
        return [outcomes_of(examples, *each) for each in zip(*examples.by_twin(choices, progress), strict=True)]

    # All the optics multiply the sun, so the first one's slope gives those of the rest.
    now, *nudged = results(np.vstack([0 * first, _NUDGE * np.eye(len(first))[: scalars + 1]]))
    slopes = [{name: (values - now[name]) / _NUDGE for name, values in each.items()} for each in nudged]
    slopes += [
        {n: v * feature[:, None] for n, v in slopes[scalars].items()} for feature in examples.nodes["optics"].T[1:]
    ]
    jacobian, moves = np.column_stack([_weighted(lesson, slope) for slope in slopes]), np.zeros(len(first))
    for step in range(_STEPS):
        now = results(moves[None])[0] if step else now
        errors, start_of_step = _weighted(lesson, {name: now[name] - lesson.truth[name] for name in now}), moves
        for _ in range(8):
            left = errors + jacobian @ (moves - start_of_step)
            scaled = jacobian / (np.abs(left) + 0.2 * np.abs(left).mean())[:, None]
            normal = scaled.T @ jacobian + trust * np.eye(len(first))
            moves = np.linalg.solve(normal, scaled.T @ (jacobian @ start_of_step - errors))
    return constants(moves)


def _weighted(lesson: Lesson, errors: Mapping[str, Floats]) -> Floats:
    """Of the levels and of the effects, by period and over the year."""
    parts = []
    for name, values in errors.items():
        values = np.column_stack([values, values.sum(axis=1)]) * (1 if name in LOADS else _PEAK_WEIGHT)
        level = lesson.truth[name].sum(axis=1, keepdims=True) + _SMALL_LOAD
        parts += [(values / level)[np.unique(lesson.groups)], lesson.effects(values) * lesson.weights(name)[..., None]]
    return np.concatenate([part.ravel() for part in parts])
