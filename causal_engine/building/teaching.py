"""Fitting a balance's weights to lessons, by Adam's descent on the absolute errors of effects and levels."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np

from ..arrays import Floats, single
from ..model import ops, vectors
from ..model.slopes import Slopes
from ..model.tape import Program, Tape
from .assembly import with_balances
from .balance import Balance
from .examples import Examples
from .facts import climate_facts
from .lessons import Lesson
from .nodes import Nodes

Weights = dict[str, Floats]

_ROWS = 192  # in a step
_BY_PERIOD = 0.5  # what errors in single periods count for, against their sum's
_LEVEL = 2.0  # what a level's relative error counts for, against an effect's
_FIXED = ("day_weights", "day_ones", "corners")


class Pupil:
    """One balance, on some examples. What the weights cannot change is worked out once."""

    def __init__(self, balance: Balance, examples: Examples, weights: Weights) -> None:
        self.balance, self._sites = balance, examples.sites
        rows = examples.lit(weights["optics_weights"])
        facts = [climate_facts(climate) for climate in examples.climates]
        self._by_site = {name: single([own[name] for own in facts]) for name in facts[0]}
        prepared = ["standard_character", f"{balance.load}_sizes", "sun_flows", "sun_sizes"]
        program = _nodes(balance).program(prepared, rows)
        inputs = weights | rows | {n: v[self._sites] for n, v in self._by_site.items() if n in program.inputs}
        self._rows = rows | dict(zip(prepared, map(single, program.run(inputs)), strict=True))
        self._estimate, self._gradient = _programs(balance, frozenset(self._rows))

    def estimates(self, weights: Weights) -> Floats:
        """Per m², for each example."""
        chunks = np.array_split(np.arange(len(self._sites)), 1 + len(self._sites) // 1000)
        return np.concatenate([self._run(self._estimate, weights, rows)[0].sum(axis=1) for rows in chunks])

    def gradient(self, weights: Weights, rows: Any, slope: Callable[[Floats], Floats]) -> Floats:
        """`slope` takes the estimates by period, and gives the loss's slope along each."""
        parts = self._run(self._gradient, weights | {"slope": slope}, rows)
        return np.concatenate([part.sum(axis=0) if part.ndim > 1 else part for part in parts])

    def _run(self, program: Program, known: Mapping[str, Any], rows: Any) -> list[Floats]:
        sites = self._sites[rows]
        inputs = {
            name: known[name]
            if name in known
            else self._rows[name][rows]
            if name in self._rows
            else self._by_site[name][sites]
            for name in map(str, program.inputs)
        }
        return program.run(inputs)


def usual_character(examples: Examples, optics: Sequence[float]) -> Weights:
    """The weights that all the balances share."""
    nodes, rows = _nodes(), examples.lit(optics)
    (character,) = nodes.program(["character"], rows).run(rows)
    shift, scale = character.mean(axis=0, dtype=float), 1 / character.std(axis=0, dtype=float)
    return {"optics_weights": np.array(optics), "character_shift": shift, "character_scale": scale}


def taught(weights: Weights, pupil: Pupil, lesson: Lesson, steps: int, rate: float, decay: float = 0.0) -> Weights:
    """The pupil must be on the lesson's examples. `decay` draws the weights to where they started."""
    names, batch = _free(pupil.balance), _batches(lesson, pupil.balance.outcome, np.random.default_rng(0))
    flat = np.concatenate([weights[name] for name in names]).astype(np.float32)
    views = np.split(flat, np.cumsum([len(weights[name]) for name in names[:-1]]))
    current = {name: single(value) for name, value in weights.items()} | dict(zip(names, views, strict=True))
    mean, square, start = np.zeros_like(flat), np.zeros_like(flat), flat.copy()
    for step in range(1, steps + 1):
        gradient = pupil.gradient(current, *batch())
        mean += 0.1 * (gradient - mean)
        square += max(0.005, 1 / step) * (gradient * gradient - square)
        pace = rate * min(step / 100, 1) * (1 - step / (steps + 1))
        flat -= pace * (mean / (np.sqrt(square) + 1e-12) + decay * (flat - start))
    return weights | {name: current[name].astype(float) for name in names}


def _batches(lesson: Lesson, outcome: str, random: np.random.Generator) -> Callable[[], tuple[Any, ...]]:
    truth, pairs, members = lesson.truth[outcome], single(lesson.weights(outcome)), lesson.groups.shape[1]
    importance = lesson.importance(outcome)
    levels = single(_LEVEL * importance / (np.mean(importance * truth.sum(axis=1)) + 0.1))

    def signs(errors: Floats) -> Floats:
        return np.sign(errors.sum(axis=-1, keepdims=True)) + single(_BY_PERIOD) * np.sign(errors)

    def batch() -> tuple[Any, ...]:
        chosen = random.integers(len(pairs), size=_ROWS // members)
        rows = lesson.groups[chosen]

        def slope(estimates: Floats) -> Floats:
            errors = estimates.reshape(*rows.shape, -1) - truth[rows]
            found, effects = (
                signs(errors) * levels[rows, None],
                signs(errors[:, 1:] - errors[:, :1]) * pairs[chosen, :, None],
            )
            found[:, 1:] += effects
            found[:, 0] -= effects.sum(axis=1)
            return found.reshape(estimates.shape)

        return rows.ravel(), slope

    return batch


def _free(balance: Balance) -> list[str]:
    return [name for name in balance.first_weights(np.random.default_rng(0)) if not name.endswith(_FIXED)]


@cache
def _nodes(*balances: Balance) -> Nodes:
    return with_balances(balances)


@cache
def _programs(balance: Balance, known: frozenset[str]) -> tuple[Program, Program]:
    """The estimates by period, and the gradient."""
    nodes, tape, name = _nodes(balance), Tape(), balance.outcome
    if balance.is_peak:
        (estimate,) = nodes.recorded(tape, [f"{name}_balance"], known)
    else:
        ones, cases, hours = nodes.recorded(tape, [f"{name}_day_ones", f"{name}_cases", f"{name}_hours"], known)
        estimate = tape.apply(vectors.product(balance.cases), ones, tape.apply(ops.MULTIPLY, cases, hours))
    seed = tape.call(lambda slope, values: slope(values), tape.input("slope"), estimate)
    targets = nodes.recorded(tape, _free(balance))
    adjoints = Slopes(tape, chords=False).pull({estimate: seed}, targets)
    tape.constants = {slot: single(value) for slot, value in tape.constants.items()}  # twice as quick
    return tape.program([estimate]), tape.program([adjoints[slot] for slot in targets])
