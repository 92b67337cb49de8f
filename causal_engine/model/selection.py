"""Choosing a node's mechanism by cross-validation, with intervals checked on the same rows left out."""

from dataclasses import dataclass, field, replace

import numpy as np
from scipy.spatial import KDTree

from ..arrays import Floats
from ..variables import LARGEST
from .families import FAMILIES, Care, Families, Fit, Rows, weighted
from .gaps import gaps_of
from .learned import Columns, Learned, inputs_of
from .region import Region, region_of
from .regression import Effort, wary
from .scales import link_of
from .surface import NORMAL_90, Surface
from .warping import Form

_FOLDS = 4
_ENOUGH_HELD = 150  # rows left out, after which further folds are skipped
_MOST_COMPARED = 4000
_TRIAL, _FINAL = Care(rows=250, iterations=30), Care(rows=500, iterations=20)
_FEW_BUMPS, _MOST_BUMPS = 160, 640
_WARY_BUMPS = 60
_FEW_ROWS = 500  # too few to show a bend that would bias an effect
_BENEFIT_OF_DOUBT = 3.0  # in log evidence: odds of 20 to 1
_MOST_UNSURE = 1.5  # times the interval
_NOISY = 0.1**2  # of the output's variance
_GAIN = 0.05  # by which a family must beat an earlier one, or more bumps fewer
_HOPELESS = 1.5  # times the best loss so far: no further fold is spent on such a family
_SPARE = 0.9  # of the bumps allowed: a fit that takes fewer has found no more that is smooth
_FINER = 8  # times finer than the runs' spacing: they cannot show how fine roughness is
_NEGLIGIBLE = 1e-4  # an error's share of the output's spread


@dataclass
class _Trial:
    """How one family did on the rows that each of its fits had not seen."""

    fits: list[Fit] = field(default_factory=list)
    held: list[Rows] = field(default_factory=list)
    errors: Floats = field(default_factory=lambda: np.zeros(0))
    values: Floats = field(default_factory=lambda: np.zeros(0))

    def add(self, fit: Fit, held: Rows) -> None:
        self.fits.append(fit)
        self.held.append(held)
        with np.errstate(all="ignore"):  # a poor family may run off to infinity
            self.errors = np.r_[self.errors, np.fmin(np.abs(fit.estimated(held) - held.values), LARGEST)]
        self.values = np.r_[self.values, np.abs(held.values)]

    @property
    def losses(self) -> Floats:
        """Halfway from absolute to relative errors, so that neither the largest rows decide, nor those near zero."""
        return self.errors / np.sqrt(self.values + 0.5 * self.values.mean() + 1e-100)

    def beats(self, other: "_Trial") -> bool:
        gains = other.losses - self.losses
        return bool(gains.mean() > max(_GAIN * other.losses.mean(), gains.std() / np.sqrt(len(gains))))


def chosen(rows: Rows, is_wary: bool = False) -> Learned:
    """The mechanism of the family that did best, fitted to all the rows.

    A wary one allows for bends that noise would hide even where the rows speak against them.
    """
    families = Families(rows)
    trials = _trials(families, rows[:_MOST_COMPARED])
    family = next(iter(trials))
    for other, trial in trials.items():
        family = other if trial.beats(trials[family]) else family
    trial, bumps = _with_fewest_bumps(trials[family], rows[:_MOST_COMPARED])
    fit = families.fit(family, rows, _FINAL, bumps, trial.fits[0])
    if fit is None:  # more rows did not bear out its steps
        fit = weighted(trial.fits[0].form, rows, Effort(bumps=bumps))
    if bent := _with_faint_bends(fit, rows, trials.get("smooth") if family == "quadratic" else None):
        allowed = _BENEFIT_OF_DOUBT * (len(rows) < _FEW_ROWS)
        fit = bent if is_wary or bent.evidence > fit.evidence - allowed else _as_unsure(fit, bent, rows)
    form, inputs = fit.form, inputs_of(fit.form.terms, rows.columns)

    causes = ["" if term.shape == "step" else term.parent for term in form.terms]
    z = fit.surface.standardised(np.insert(inputs, 0, 1, axis=1))
    region = region_of(["", *causes], z, rows.columns)
    surface = _calibrated(fit, trial, _outward(fit, rows, z, region) if region else 1.0)
    if families.on_grid and len(np.unique(inputs, axis=0)) == len(rows):
        surface = _as_simulated(surface, inputs)
    elif surface.misfit and not surface.noise and len(surface.centres) < _SPARE * min(bumps, len(rows)):
        surface = _as_rough(surface, z[:_MOST_COMPARED])
    spread = float(np.sqrt(surface.noise + surface.misfit))
    error = float(trial.errors.sum() / (trial.values.sum() or 1.0))
    parents = tuple(parent.name for parent in rows.parents)
    mean_residual = _mean_residual(fit, rows[:_MOST_COMPARED])
    gapless = {
        p.name for p in rows.parents if p.kind == "count" and (np.diff(np.unique(rows.columns[p.name])) == 1).all()
    }
    numbers = [k for k, term in enumerate(form.terms) if term.shape == "value" and term.parent not in gapless]
    gaps = gaps_of(surface, inputs, [term.parent for term in form.terms], numbers)
    return Learned(
        parents, form.terms, form.scale, surface, spread, mean_residual, form.per, {}, family, error, region, gaps
    )


def residuals(learned: Learned, columns: Columns, values: Floats) -> Floats:
    """On the output's scale."""
    assert not isinstance(learned.per, str)  # only mechanisms made by hand are per one parent
    return Fit(Form(learned.terms, learned.scale, learned.per), learned.surface).errors(Rows((), columns, values))


def _split(rows: Rows, fold: int) -> tuple[Rows, Rows]:
    held = np.arange(len(rows)) % _FOLDS == fold
    return rows[np.flatnonzero(~held)], rows[np.flatnonzero(held)]


def _trials(families: Families, rows: Rows) -> dict[str, _Trial]:
    trials = {family: _Trial() for family in (FAMILIES if rows.parents else FAMILIES[:1])}
    for fold in range(min(_FOLDS, -(-_ENOUGH_HELD * _FOLDS // len(rows)))):
        kept, held = _split(rows, fold)
        for family, trial in list(trials.items()):
            simplest = next(iter(trials.values()))
            # A grid's steps show only in a sample that is large enough to hold neighbours.
            care = _TRIAL._replace(rows=_FINAL.rows) if families.on_grid and family == "stepped" else _TRIAL
            needless = trial is not simplest and simplest.errors.mean() <= _NEGLIGIBLE * rows.values.std()
            if needless or not (fit := families.fit(family, kept, care, _MOST_BUMPS)):
                del trials[family]
            else:
                trial.add(fit, held)
        best = min(trial.losses.mean() for trial in trials.values())
        if len(held) * (fold + 1) >= 30:
            trials = {family: trial for family, trial in trials.items() if trial.losses.mean() <= _HOPELESS * best}
    return trials


def _with_fewest_bumps(trial: _Trial, rows: Rows) -> tuple[_Trial, int]:
    """Every bump costs time in every answer."""
    if all(len(fit.surface.centres) <= _FEW_BUMPS for fit in trial.fits):
        return trial, _FEW_BUMPS * (1 + (len(rows) < 2 * _FEW_BUMPS))
    thin = _Trial()
    for fold, fit in enumerate(trial.fits):
        kept, held = _split(rows, fold)
        thin.add(weighted(fit.form, kept, Effort(bumps=_FEW_BUMPS), fit.settings), held)
    return (trial, _MOST_BUMPS) if trial.beats(thin) or len(rows) < 2 * _FEW_BUMPS else (thin, _FEW_BUMPS)


def _with_faint_bends(fit: Fit, rows: Rows, smooth: _Trial | None) -> Fit | None:
    """In noisy rows a bend hardly shows in the errors, but missing it biases an effect by more than its interval."""
    own = fit.form.prior
    can_bend = any(len(np.unique(rows.columns[term.parent])) > 3 for term in fit.form.terms if term.level is None)
    if not own or own.noise < _NOISY or not can_bend:
        return None
    found = [each.form.prior for each in smooth.fits if each.form.prior] if smooth else []
    prior = max([own, *found], key=lambda prior: prior.bump_variance)
    effort = Effort(bumps=max(_WARY_BUMPS, len(fit.surface.centres)))
    return weighted(fit.form._replace(prior=wary(prior, len(rows))), rows, effort)


def _as_unsure(fit: Fit, bent: Fit, rows: Rows) -> Fit:
    """A surface that bends along some parents is about as unsure along the others as one that bends along all."""
    if not len(fit.surface.centres):
        return fit
    inputs = inputs_of(fit.form.terms, rows[:_MOST_COMPARED].columns)
    factor = np.clip(np.sqrt(bent.surface.doubts(inputs).mean() / fit.surface.doubts(inputs).mean()), 1, _MOST_UNSURE)
    return replace(fit, surface=replace(fit.surface, weight_error=fit.surface.weight_error * factor))


def _shortfall(fits: list[Fit], left_out: list[Rows]) -> float:
    """The factor by which 90% intervals must widen to hold 90% of the rows left out."""
    scores = []
    for part, held in zip(fits, left_out, strict=True):
        unsure = part.surface.doubts(inputs_of(part.form.terms, held.columns))
        scores.append(part.errors(held) / np.sqrt(unsure + part.surface.noise + part.surface.misfit))
    return max(1.0, float(np.quantile(np.abs(np.concatenate(scores)), 0.9)) / NORMAL_90)


def _outward(fit: Fit, rows: Rows, z: Floats, region: Region) -> float:
    """The same for the outermost rows. An optimiser's runs crowd together, so any others are too easy to foretell."""
    order = np.argsort(np.linalg.norm(z[:_MOST_COMPARED] @ region.whitening, axis=1))
    inner, outer = np.split(order, [len(order) - len(order) // _FOLDS])
    part = weighted(fit.form, rows[np.sort(inner)], Effort(bumps=len(fit.surface.centres)))
    return _shortfall([part], [rows[outer]])


def _calibrated(fit: Fit, trial: _Trial, outward: float) -> Surface:
    factor, surface = _shortfall(trial.fits, trial.held), fit.surface
    return replace(
        surface,
        weight_error=surface.weight_error * max(factor, outward),
        noise=surface.noise * factor**2,
        misfit=surface.misfit * factor**2,
    )


def _as_simulated(surface: Surface, inputs: Floats) -> Surface:
    """Nobody measures a grid once at each point: its scatter is misfit, which may differ from one point to the next."""
    steps = [np.ptp(column) / max(len(np.unique(column.round(9))) - 1, 1) or 1.0 for column in inputs.T]
    sharpness = np.maximum(surface.misfit_sharpness, np.r_[0, 2 / (steps * surface.scale[1:]) ** 2])
    return replace(surface, noise=0.0, misfit=surface.noise + surface.misfit, misfit_sharpness=sharpness.astype(float))


def _as_rough(surface: Surface, z: Floats) -> Surface:
    """With bumps to spare, what is left of a simulation is finer than its runs are apart. A step does not keep it."""
    z = np.unique(z, axis=0)
    if len(z) < 2:
        return surface
    spacing = np.median(KDTree(z).query(z, 2)[0][:, 1])
    least = np.r_[0, np.full(z.shape[1] - 1, (_FINER / spacing) ** 2)]
    return replace(surface, misfit_sharpness=np.maximum(surface.misfit_sharpness, least))


def _mean_residual(fit: Fit, rows: Rows) -> float:
    power, surface = link_of(fit.form.scale).power, fit.surface
    if power == 1:
        return 0.0
    leverage = surface.doubts(inputs_of(fit.form.terms, rows.columns)) / (surface.noise + surface.misfit)
    residuals = fit.errors(rows) / np.sqrt(np.maximum(1 - leverage, 1e-9))  # undoes the fit's pull towards each row
    if power == 0:
        return float(np.log(np.exp(residuals).mean()))
    return float((1 / power - 1) / 2 * np.mean(residuals**2) / fit.fitted(rows).mean())  # to second order
