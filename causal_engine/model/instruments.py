"""A constant effect from instruments: two-stage least squares, with a learned surface for the other causes."""

from dataclasses import replace

import numpy as np
from scipy.linalg import eigh

from ..arrays import Floats
from .regression import Effort, Regression
from .surface import NORMAL_90, Surface

#: The least first-stage F. At the customary 10, an instrument that passes by luck still gives a biased effect.
STRONG = 20.0
_EFFORT = Effort(rows=250, bumps=60)
_SPARE_ROWS = 10


def instrumented(outcome: Floats, causes: Floats, instruments: Floats, others: Floats) -> tuple[Surface | None, float]:
    """The outcome's surface on the `others` and then the `causes`, if the instruments are strong; and their F."""
    count, width = causes.shape
    spread, middle = causes.std(axis=0), causes.mean(axis=0)
    a, y, z = (causes - middle) / spread, outcome - outcome.mean(), instruments - instruments.mean(axis=0)
    if count < z.shape[1] + others.shape[1] + width + _SPARE_ROWS:
        return None, 0.0
    # A rough effect comes first, so that the surface's settings suit what is left for the other causes to explain.
    plain = np.column_stack([np.ones(count), others])
    rough = _less(z, plain)
    slopes = np.linalg.lstsq(rough @ np.linalg.lstsq(rough, a)[0], y)[0]
    surface = Regression(others, y - a @ slopes, _EFFORT).fit()
    features = surface.features(surface.standardised(plain)) @ surface.weight_error
    # Whatever follows from the other causes is no instrument, so it is taken out whole, without the prior's pull.
    a_own, y_own, z_own = (_less(part, np.hstack([plain, features])) for part in (a, y, z))
    basis, sizes, _ = np.linalg.svd(z_own / np.linalg.norm(z, axis=0), full_matrices=False)
    basis = basis[:, sizes > 1e-6]
    freedom = count - np.linalg.matrix_rank(np.hstack([plain, features])) - basis.shape[1]
    if basis.shape[1] < width or freedom < _SPARE_ROWS:
        return None, 0.0
    moved = basis @ (basis.T @ a_own)
    rest = (a_own - moved).T @ (a_own - moved) / freedom + 1e-12 * np.eye(width)
    strength = float(eigh(moved.T @ moved, rest, eigvals_only=True)[0]) / basis.shape[1]  # Cragg and Donald's
    if strength < STRONG:
        return None, strength

    influence = np.linalg.solve(moved.T @ moved, moved.T)
    slopes = influence @ y_own
    parts = influence * (y_own - a_own @ slopes)
    # Anderson and Rubin's interval, which holds at any strength, is longer than the usual by about the first factor.
    # An instrument that barely passes may owe that to the hidden cause, which then pulls the effect its own way.
    widening = max(1 / (1 - NORMAL_90**2 / strength), 2 * STRONG / strength)
    error = np.linalg.qr(parts.T, "r").T * np.sqrt(count / freedom) * widening
    to_weights = surface.weight_error @ features.T / (surface.noise + surface.misfit)
    weights = to_weights @ (y - a @ slopes)
    weights[0] += outcome.mean()
    surface = replace(surface, weights=weights)
    return _with_slopes(surface, middle, spread, slopes, error, -to_weights @ a @ error), strength


def _less(values: Floats, known: Floats) -> Floats:
    return values - known @ np.linalg.lstsq(known, values)[0]


def _with_slopes(
    surface: Surface, middle: Floats, spread: Floats, slopes: Floats, error: Floats, passed_on: Floats
) -> Surface:
    """With further inputs that act in straight lines. `passed_on` is what their error adds to the other weights'."""
    at, none = len(surface.rows), np.zeros(len(slopes))
    errors = np.hstack([surface.weight_error, passed_on])
    own = np.hstack([np.zeros((len(slopes), surface.weight_error.shape[1])), error])
    return replace(
        surface,
        shift=np.r_[surface.shift, middle],
        scale=np.r_[surface.scale, 1 / spread],
        rows=np.r_[surface.rows, none.astype(int)],
        columns=np.r_[surface.columns, len(surface.shift) + np.arange(len(slopes))],
        centres=np.pad(surface.centres, [(0, 0), (0, len(slopes))]),
        sharpness=np.r_[surface.sharpness, none],
        weights=np.insert(surface.weights, at, slopes),
        weight_error=np.insert(errors, at, own, axis=0),
        misfit_sharpness=np.r_[surface.misfit_sharpness, none],
    )
