"""What the hourly twin misses of a user's runs, as a Gaussian process over the levers."""

import warnings

import numpy as np
from scipy.linalg import cho_solve
from sklearn.exceptions import ConvergenceWarning
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel, DotProduct, WhiteKernel

from ..arrays import Floats, single
from .examples import Examples
from .inputs import LEVERS
from .lessons import Lesson

_FEWEST_TO_TUNE = 16  # runs
#: Of the load: a constant error, a share of each lever's own effect, a smooth rest, and noise.
_KERNEL = (
    ConstantKernel(0.03**2, "fixed")
    + ConstantKernel(0.05**2, (1e-6, 0.1)) * DotProduct(0, "fixed")
    + ConstantKernel(0.01**2, (1e-7, 0.1)) * RBF(0.5, (0.1, 10))
    + WhiteKernel(0.003**2, (1e-7, 0.1))
)


class Gap:
    """Each lever is measured by what it does in the twin, so that noise in the runs cannot swamp a weak one."""

    def __init__(self, outcome: str, mimicked: Lesson, simulated: Lesson, twin_on_own: Floats) -> None:
        self._twin, self._own = mimicked.truth[outcome], twin_on_own
        many, own = _levers(mimicked.examples), _levers(simulated.examples)
        steps, effects = np.abs(mimicked.effects(many)), np.abs(mimicked.effects(np.log1p(self._twin.sum(axis=1))))
        is_moved = steps > 1e-4
        strengths = (is_moved * effects[..., None]).sum(axis=(0, 1)) / ((is_moved * steps).sum(axis=(0, 1)) + 1e-9)
        strengths[-1] = 1
        self._places = (many - own.mean(axis=0)) * strengths
        self._gaps = np.log1p(simulated.truth[outcome].sum(axis=1), dtype=float) - np.log1p(twin_on_own)
        process = GaussianProcessRegressor(_KERNEL, optimizer="fmin_l_bfgs_b" if len(own) >= _FEWEST_TO_TUNE else None)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # a part that is not needed
            self._process = process.fit((own - own.mean(axis=0)) * strengths, self._gaps)

    def closed(self) -> Floats:
        """The twin's lessons by period, moved to where EnergyPlus would have them."""
        totals = self._twin.sum(axis=1)
        moved = _shifted(totals, self._process.predict(self._places))
        return single(self._twin * (moved / (totals + 1e-6))[:, None])

    def held_out(self) -> Floats:
        """Each run's estimate from the others."""
        precision = cho_solve((self._process.L_, True), np.eye(len(self._gaps)))
        return _shifted(self._own, self._gaps - self._process.alpha_ / precision.diagonal())


def _shifted(loads: Floats, gaps: Floats) -> Floats:
    """A load near zero stays there, where the logarithm alone would lift it or make it negative."""
    return np.clip(np.expm1(np.log1p(loads) + gaps), loads / 2, loads * 2)


def _levers(examples: Examples) -> Floats:
    """Last comes the mean storey's area, which jumps as floors cut a stepped form at new heights."""
    nodes = examples.nodes
    columns = [np.log(nodes[name]) if lever.variable.geometric else nodes[name] for name, lever in LEVERS.items()]
    plate = np.log(nodes["floor_area"] / nodes["floors"] / nodes["footprint_area"])
    return np.column_stack([*columns, plate]).astype(float)
