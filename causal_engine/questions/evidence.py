"""Abduction: what facts about derived quantities say of the undecided inputs behind them."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from ..arrays import Floats
from ..errors import BadInput, OutsideData, listed
from ..model import ops
from ..model.learned import Choice, Learned
from ..model.population import Draws
from ..model.scales import link_of
from ..model.scm import Model
from ..model.tape import Slot
from ..model.worlds import Worlds

IDENTITY_TOLERANCE = 0.01
_IDENTITY_SPREAD = 0.002  # an identity is met by narrowing a likelihood to this share of the fact
_OUTLIER = 4.0  # standard deviations beyond which a residual says less and less about the inputs
_FURTHEST_RATIO = 5.0  # between a fact and what the model expects of it
_BLUR = 0.15
_PARTICLES = 1024
_KEPT = 3  # particles to answer with, for each of the population's own draws
_MOST_STAGES = 40
_MOVES = 4


class Evidence:
    """The facts on nodes that have parents, compiled for one shape of question."""

    def __init__(self, worlds: Worlds, given: frozenset[str]) -> None:
        self._model = worlds.model
        self._names = list(worlds.expected)
        outputs = [slot for name in self._names for slot in (worlds.expected[name], *_surprise(worlds, name))]
        self._program = worlds.tape.program(outputs)
        drawable = self._model.population.marginals
        self._undecided = tuple(name for name in drawable if name in self._program.inputs and name not in given)
        # While a slider moves, the facts stay the same, and so do the draws.
        self._latest: tuple[dict[str, bytes], Draws] = {}, Draws()

    def draws(self, given: Mapping[str, Any], wanted: tuple[str, ...]) -> Draws:
        """Draws of the wanted quantities, given the facts. Facts that contradict an identity are refused."""
        population = self._model.population
        if not self._undecided:
            self._check(given, self._program.run(given))
            return population.draws(given, wanted)
        facts, (earlier, draws) = {name: value.tobytes() for name, value in given.items()}, self._latest
        if facts != earlier:
            draws = self._posterior(given, wanted)
            self._latest = facts, draws
        return draws

    def _posterior(self, given: Mapping[str, Any], wanted: tuple[str, ...]) -> Draws:
        population = self._model.population
        columns, causes = population.columns(self._undecided), population.sampler(given, self._undecided, _BLUR)
        scores = np.resize(population.scores, (_PARTICLES, population.scores.shape[1]))

        def evaluate(candidates: Floats) -> list[Any]:
            scores[:, columns] = candidates
            return self._program.run({**causes(scores), **given})

        particles = _tempered(lambda candidates: self._log_likelihood(given, evaluate(candidates)), len(columns))
        self._check(given, evaluate(particles))
        return population.sampler(given, wanted, _BLUR)(scores[: _KEPT * population.draw_count])

    def _log_likelihood(self, given: Mapping[str, Any], results: list[Any]) -> Floats:
        total = np.zeros((_PARTICLES, 1))
        with np.errstate(all="ignore"):
            for k, name in enumerate(self._names):
                expected, surprise, stretch = results[3 * k : 3 * k + 3]
                mechanism = self._model.mechanisms[name]
                if not isinstance(mechanism, Learned):
                    total -= 0.5 * (surprise / (_IDENTITY_SPREAD * size_of(self._model, name, given[name]))) ** 2
                elif isinstance(mechanism, Choice):
                    total += np.log(expected)
                elif self._model.variables[name].is_yes_no:
                    total += np.log(expected if given[name] else 1 - expected)
                else:
                    distance = np.abs(surprise) / mechanism.residual_spread
                    total -= 0.5 * np.minimum(distance, _OUTLIER) ** 2 + np.log(stretch)
                    total -= _OUTLIER**2 * np.log(np.maximum(distance / _OUTLIER, 1))
        return np.where(np.isfinite(total), total, -1e30)[:, 0]

    def _check(self, given: Mapping[str, Any], results: list[Any]) -> None:
        for name, expected, surprise in zip(self._names, results[::3], results[1::3], strict=True):
            if isinstance(mechanism := self._model.mechanisms[name], Learned):
                usual = name in self._model.ranges and np.median(abs(surprise)) < _OUTLIER * mechanism.residual_spread
                if self._model.is_positive(name) and not usual:
                    self._check_ratio(name, float(given[name]), float(np.median(expected)))
                continue
            miss = (
                np.median(np.abs(expected - given[name])) if expected.size > 1 else abs(expected - given[name]).item()
            )
            if not miss <= IDENTITY_TOLERANCE * size_of(self._model, name, given[name]):
                raise self._contradiction(name, given, float(np.median(expected)))

    def _check_ratio(self, name: str, fact: float, expected: float) -> None:
        """The residual scales every effect, so a fact in the wrong unit would scale them too."""
        if not expected / _FURTHEST_RATIO <= fact <= expected * _FURTHEST_RATIO:
            spelled = self._model.variables[name].spelled
            raise OutsideData(
                f"given: {name} = {spelled(fact)} is too far from the model's {spelled(max(expected, 0))} for this "
                "design. Check its unit, or leave it out.",
                f"given.{name}",
            )

    def _contradiction(self, name: str, given: Mapping[str, Any], nearest: float) -> BadInput:
        model, variable = self._model, self._model.variables[name]
        causes = [cause for cause in model.named if cause in model.ancestors[name]]
        known = [cause for cause in causes if cause in given and model.variables[cause].default is None]
        open_causes = [cause for cause in causes if cause in self._undecided]
        fact = f"given: {name} = {variable.spelled(given[name])}"
        if open_causes:
            return BadInput(
                f"{fact} cannot be met together with the other facts by any usual {listed(open_causes)}: the nearest "
                f"is {variable.spelled(nearest)}. Correct it, or give those as well.",
                f"given.{name}",
            )
        return BadInput(
            f"{fact} contradicts {listed(known or causes)}, from which it follows as {variable.spelled(nearest)}. "
            "Correct one of them, or leave one out.",
            f"given.{name}",
        )


def check_ties(model: Model, facts: Mapping[str, Any], field: str) -> None:
    """Refuse facts that part what always goes together in the data: the fit would ignore one of them."""
    for name, relation in model.ties:
        if name in facts and all(other in facts for other in relation.parents):
            stated, usual = np.broadcast_arrays(np.ravel(facts[name]), np.ravel(relation.evaluate(facts)))
            for k in np.flatnonzero(np.abs(stated - usual) > IDENTITY_TOLERANCE * size_of(model, name, stated)):
                spelled = model.variables[name].spelled
                raise OutsideData(
                    f"{field}: {name} = {spelled(stated[k])} is unlike the data, where it always follows from "
                    f"{listed(relation.parents)}, here as {spelled(usual[k])}. Correct it, or leave it out.",
                    f"{field}.{name}",
                )


def size_of(model: Model, name: str, fact: Any) -> Any:
    """What an identity's tolerance is a share of: the fact or, for one near zero, a little of the data's range."""
    low, high = model.ranges.get(name, (0.0, 1.0))
    return np.maximum(abs(fact), 0.02 * (high - low) if low <= 0 else 0) + 1e-12


def _surprise(worlds: Worlds, name: str) -> tuple[Slot, Slot]:
    """The fact less what is expected of it, on the mechanism's own scale; and the factor that stretches that scale."""
    tape, fact, mechanism = worlds.tape, worlds.actual[name], worlds.model.mechanisms[name]
    if not isinstance(mechanism, Learned):
        return tape.apply(ops.SUBTRACT, fact, worlds.expected[name]), tape.constant(1)
    inputs = worlds.inputs_of(name, worlds.actual)
    per = mechanism.record_per(tape, inputs)
    link, fitted = link_of(mechanism.scale), mechanism.record_surface(tape, inputs)[0]
    surprise = tape.apply(ops.SUBTRACT, link.record(tape, ops.divide(tape, fact, per)), fitted)
    return surprise, per if link.power == 1 else tape.apply(ops.power(link.power), per)


def _tempered(log_likelihood: Callable[[Floats], Floats], width: int) -> Floats:
    """Posterior draws of standard normal scores, by sequential Monte Carlo with a fixed seed."""
    random = np.random.RandomState(1)
    particles = random.standard_normal((_PARTICLES, width))
    likelihood, heat = log_likelihood(particles), 0.0
    for _ in range(_MOST_STAGES):
        step = _largest_step(likelihood, 1 - heat)
        heat += step
        weights = np.cumsum(np.exp(step * (likelihood - likelihood.max())))
        kept = random.permutation(np.searchsorted(weights, (np.arange(_PARTICLES) + 0.5) / _PARTICLES * weights[-1]))
        particles, likelihood = particles[kept], likelihood[kept]
        for _ in range(_MOVES):
            # Differences between particles point along the surface that the facts allow.
            jump = particles[random.permutation(_PARTICLES)] - particles[random.permutation(_PARTICLES)]
            proposed = particles + jump * 0.03 ** random.random_sample((_PARTICLES, 1))
            fit = log_likelihood(proposed)
            gain = heat * (fit - likelihood) - 0.5 * (proposed**2 - particles**2).sum(axis=1)
            accepted = -random.standard_exponential(_PARTICLES) < gain
            particles[accepted], likelihood[accepted] = proposed[accepted], fit[accepted]
        if heat >= 1 - 1e-12:
            break
    return particles


def _largest_step(likelihood: Floats, remaining: float) -> float:
    """The largest rise in the likelihood's power that leaves a good part of the particles effective."""
    step, relative = remaining, likelihood - likelihood.max()
    for _ in range(200):
        weights = np.exp(step * relative)
        if weights.sum() ** 2 >= 0.4 * _PARTICLES * (weights @ weights):
            break
        step /= 2
    return step
