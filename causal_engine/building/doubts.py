"""A balance as a learned node, with intervals that the errors of held-out pairs bear out.

The error is a smooth random function of the design, and grows as the root of the load. Two designs that are alike
share most of it, so a small change has a small interval.
"""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from ..arrays import Flags, Floats
from ..model.learned import Learned, Term, inputs_of
from ..model.surface import NORMAL_90, Surface
from .nodes import Nodes

if TYPE_CHECKING:
    from .lessons import Lesson

_LOGGED = ("loss_rate", "gain_rate", "storage_rate", "wind_exposure")
_ROOTED = ("window_rate", "wall_rate", "roof_rate", "ground_rate", "vent_rate", "recovery_rate", "sun_rate")
_PLAIN = ("heating_setpoint", "cooling_setpoint", "use", "winter_sun_rate", "morning_sun_rate", "glazing_rate")
_DOUBTED = (*(Term(n, "log") for n in _LOGGED), *(Term(f"root_{n}") for n in _ROOTED), *map(Term, _PLAIN))
_PRIOR = 0.1  # one over the variance of each parameter's logarithm


def add_doubted(nodes: Nodes) -> None:
    for name in _ROOTED:
        nodes.detail(f"root_{name}", "What the error follows", "", f"sqrt({name} + 0.01)")
    nodes.detail("glazing_rate", "What the error follows", "", "sqrt(window_area / floor_area + 0.01)")
    for when in ("winter", "morning"):
        nodes.profile(f"{when}s", f"The {when}s against the whole year")
        leaning = f"sum_over(solar_gain * {when}s) / floor_area / root_sun_rate"
        nodes.detail(f"{when}_sun_rate", f"How the sun's gain leans to the {when}", "", leaning)


def add_scale(nodes: Nodes, outcome: str, factor: float) -> None:
    """The outcome is the product of these two."""
    root = f"sqrt({outcome}_balance + 1)"
    nodes.detail(f"{outcome}_root", "The balance, on the scale of its error", "", f"{outcome}_balance / {root}")
    nodes.detail(f"{outcome}_scale", "The scale of the error", "", f"{factor} * floor_area * {root}")


def calibrated(outcome: str, lesson: "Lesson", held_out: Floats, kinds: Flags) -> tuple[Learned, float]:
    """The node, from estimates for designs that were left out; and how much wider pairs of other `kinds` need it."""
    from scipy.optimize import minimize

    terms = (Term(f"{outcome}_root"), *_DOUBTED)
    inputs = _inputs(lesson, held_out)
    unit = np.eye(len(terms) + 1)
    spread = np.r_[1, 1, inputs[:, 1:].std(axis=0)]
    none, first = np.zeros((0, len(unit))), np.ones(1, dtype=int)
    plain = Surface(0 * spread, 1 / spread, 0 * first, first, none, 0 * spread, np.ones(1), unit[:1, :1], 0, 0, spread)
    errors = pair_errors(lesson, outcome, held_out)

    def surface(logs: Floats, cover: float = 1.0) -> Surface:
        share, misfit = np.exp(logs[:2]) * cover * (0.03**2, 0.01)
        sharpness = np.r_[0, 0, 0.1 * np.exp(logs[2:])]
        return replace(plain, weight_error=np.sqrt([[share]]), misfit=float(misfit), misfit_sharpness=sharpness)

    def loss(logs: Floats) -> float:
        # Laplace's law, as errors have longer tails than a Gaussian's.
        spreads = _spreads(surface(logs), lesson, held_out, inputs)[~kinds] + 1e-4
        return float((errors[~kinds] / spreads + np.log(spreads)).sum() + _PRIOR / 2 * logs @ logs)

    logs = minimize(loss, np.zeros(1 + len(terms)), method="L-BFGS-B").x
    ratios = errors / (_spreads(surface(logs), lesson, held_out, inputs) + 1e-9) / NORMAL_90
    cover, other = (float(np.quantile(ratios[among], 0.9)) for among in (~kinds, kinds))
    truth = lesson.truth[outcome].sum(axis=1)
    level = float(np.abs(held_out - truth).sum() / truth.sum())
    parents = (*(term.parent for term in terms), f"{outcome}_scale")
    scatter = float(np.sqrt(np.mean((held_out - truth) ** 2 / (held_out + 1))))  # what a metered load is weighed by
    fitted = surface(logs, cover**2)
    node = Learned(parents, terms, "linear", fitted, scatter, 0.0, parents[-1], {}, "heat balance", level)
    return node, max(other / cover, 1.0)


def narrowing(node: Learned, outcome: str, lesson: "Lesson", estimates: Floats, among: Any = ...) -> float:
    """The factor on a node's intervals with which they cover 90% of a lesson's pairs, or of some of them."""
    spreads = _spreads(node.surface, lesson, estimates, _inputs(lesson, estimates))
    return float(np.quantile((pair_errors(lesson, outcome, estimates) / (spreads + 1e-9))[among], 0.9)) / NORMAL_90


def pair_errors(lesson: "Lesson", outcome: str, estimates: Floats) -> Floats:
    """(group, variant): of the effects on the whole building, per m² of the base design."""
    area = lesson.examples.nodes["floor_area"]
    return np.abs(lesson.effects((estimates - lesson.truth[outcome].sum(axis=1)) * area)) / area[lesson.groups[:, :1]]


def _inputs(lesson: "Lesson", balance: Floats) -> Floats:
    columns = {term.parent: lesson.examples.nodes[term.parent].astype(float) for term in _DOUBTED}
    return np.column_stack([balance / np.sqrt(balance + 1), inputs_of(_DOUBTED, columns)])


def _spreads(surface: Surface, lesson: "Lesson", balance: Floats, inputs: Floats) -> Floats:
    """(group, variant): the standard deviations that an answer would state."""
    ends = np.stack(np.broadcast_arrays(lesson.groups[:, :1], lesson.groups[:, 1:]), axis=-1).reshape(-1, 2)
    area = lesson.examples.nodes["floor_area"][ends].astype(float)
    weights = np.sqrt(balance + 1)[ends] * area / area[:, :1] * (-1, 1)
    z = surface.standardised(np.insert(inputs, 0, 1, axis=1))[ends, None]
    return np.sqrt(surface.variance(weights[..., None], z, z, True)).reshape(len(lesson.groups), -1)
