"""A building on a site: completing a question with the climate, the defaults and what a massing measures."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from ..errors import BadInput, listed, shown
from ..model.population import Marginal
from ..model.scm import Model
from ..model.tape import Program
from ..model.worlds import Worlds
from ..questions.question import Change, Question
from .climate import Climate
from .facts import box_facts, climate_facts
from .geometry.massing import Massing
from .habits import Habits
from .inputs import ALL_LEVERS, LEVERS
from .measuring import Measurer
from .outcomes import HEAT_PUMP
from .presets import PRESETS, Ranges
from .scope import FORM, USUAL_SIZE, Scope, form_of
from .thermostat import check_question, check_set_points

if TYPE_CHECKING:
    import pandas as pd

_FEWEST_FOR_REGRESSION = 48
#: No training run has a basement. `benchmarks.accuracy --basements 24 --seed 7` needs intervals so much wider.
_WITH_BASEMENT = {"heating": 1.05, "cooling": 1.35, "peak_cooling": 1.05}
_REFINED = "Refined by"
#: By input, what it is needed for.
_FACTORS = {
    "heating_efficiency": "heating_energy",
    "cooling_efficiency": "electricity",
    "heating_carbon": "carbon",
    "electricity_carbon": "carbon",
    "heating_price": "cost",
    "electricity_price": "cost",
    "light_transmittance": "daylight_factor",
    "daylight_uniformity": "lights_on",
}


def marginals_in(spans: Ranges) -> dict[str, Marginal]:
    """Those that are most often undecided come first, as they get the draws that are least correlated."""
    levers = sorted(ALL_LEVERS.values(), key=lambda x: (x.variable.default is not None, x.variable.phase == "massing"))
    return {
        variable.name: Marginal.uniform(*spans[variable.name], variable.kind == "count").reaching(*simulated)
        for variable, _, simulated in levers
    }


class Site:
    def __init__(
        self,
        model: Model,
        climate: dict[str, Any],
        weights: dict[str, Any],
        reshaping: dict[str, float],
        constants: tuple[Any, ...],
        refinements: tuple[dict[str, Any], ...],
        habits: dict[str, Any] | None = None,
    ) -> None:
        """`weights` are the balance's as shipped, and `constants` its hourly twin's, which only a refit needs.

        `reshaping` multiplies each outcome's interval between two forms. `refinements` are scopes, the latest first.
        """
        self._model, self.climate, self.reshaping, self._weights = model, Climate.from_dict(climate), reshaping, weights
        self._identity = self.climate.identity
        self._scopes = [Scope(**scope) for scope in refinements if scope["site"] == self._identity]
        defaults = {name: v.default for name, v in model.variables.items() if v.default is not None}
        self.habits = Habits(**habits) if habits else None
        defaults |= self.habits.facts(self.climate.weather) if self.habits else {}
        self._defaults = {n: np.float64(v) for n, v in (defaults | climate_facts(self.climate) | weights).items()}
        self._measurer = Measurer(model, self.climate)
        self.model_in = cache(self._model_in)

    @cached_property
    def _box(self) -> dict[str, Any]:
        return {name: np.float64(value) for name, value in box_facts(self.climate).items()}

    def defaults_in(self, presets: tuple[int, ...], stated: Mapping[str, Any]) -> dict[str, Any]:
        """For a table of designs, which has no massing."""
        known = self._defaults | self._box | dict(zip(PRESETS, map(np.float64, presets), strict=False))
        check_set_points({**known, **stated}, "designs")
        fitting = [
            scope
            for scope in self._scopes
            if scope.has_form(known["use"], form_of(known))
            and all(scope.has_size(name, stated.get(name, usual)).all() for name, usual in USUAL_SIZE.items())
        ]
        return known | (fitting[0].weights if fitting and set(FORM).isdisjoint(stated) else {})

    def complete(self, question: Question, massing: Massing | None) -> None:
        stated, defaults = set(question.given), self._defaults
        if opened := question.opened & self._model.population.marginals.keys():
            defaults = {name: value for name, value in defaults.items() if name not in opened}
        question.presets = self._presets(question.given, question.changes)
        use, construction = (self._model.variables[n].levels[k] for n, k in zip(PRESETS, question.presets, strict=True))
        question.preset = f"the preset for {use}, {construction}"
        kind = "An office" if use == "office" else use.capitalize()
        question.assumptions.append(f"{kind} in the climate of {self.climate.name}.")
        question.assumptions += [self.habits.assumption] if self.habits else []
        if massing is None:
            defaults = defaults | self._box
            question.assumptions.append(
                "There is no massing, so the plan is a box in the open, with its longer sides north and south."
            )
        elif isinstance(massing, Massing):
            self._measurer.measure(question, massing)
            question.widening = _WITH_BASEMENT if massing.depth > 0 else {}
        else:
            raise BadInput(f"massing: {shown(massing)} is not a Massing. Make one with Massing.from_3dm.", "massing")
        question.given = defaults | question.given
        check_question(question)
        _as_metered_load(question)
        self._follow_presets(question)
        if self.habits or question.outcomes != self._model.outcomes:
            self._name_factors(question, stated)
        fitting = (k for k, scope in enumerate(self._scopes) if scope.fits(question))
        question.scope = next(fitting, None)
        if question.scope is not None:
            question.given |= self._scopes[question.scope].weights
            self.narrow(question, [question.changes])

    def narrow(self, question: Question, steps: Iterable[dict[str, Change]]) -> None:
        """Intervals follow a user's own runs only where those surround every step."""
        if question.scope is None:
            return
        scope = self._scopes[question.scope]
        undecided = self.undecided_ranges(question.given | dict.fromkeys(question.opened))
        inside = all(scope.holds(*self._as_simulated(replace(question, changes=step), undecided)) for step in steps)
        own = {n: by if inside else max(by, 1.0, question.widening.get(n, 1.0)) for n, by in scope.narrowing.items()}
        question.widening = {**question.widening, **own}
        where = "." if inside else ", which do not surround this question."
        question.assumptions = [line for line in question.assumptions if not line.startswith(_REFINED)]
        question.assumptions.append(f"{_REFINED} {len(scope)} EnergyPlus runs of this building{where}")

    def _as_simulated(self, question: Question, undecided: Ranges) -> tuple[Question, Ranges]:
        """A run records the lighting gain that the habits left. Undecided levers are at their middles for that."""
        if not self.habits:
            return question, undecided
        facts, gain = self._defaults | _typical(undecided) | question.given, "lighting_gain"
        gains: list[float] = []
        for side in (0, 1):
            moved = {name: ends[side] for name, ends in question.changes.items() if ends[side] is not None}
            values = {name: np.float64(value) for name, value in (facts | moved).items()}
            used = float(np.ravel(self._habit_use.run(values)[0])[0])
            gains += [used * x for x in ([values[gain]] if gain in moved else undecided.get(gain, [values[gain]]))]
        changes = question.changes | {gain: Change(min(gains), max(gains))}
        rest = {name: span for name, span in undecided.items() if name != gain}
        return replace(question, given=question.given | {gain: gains[0]}, changes=changes), rest

    @cached_property
    def _habit_use(self) -> Program:
        worlds = Worlds(self._model)
        return worlds.tape.program([worlds.actual["habit_use"]])

    def align(self, first: Question, second: Question, among: Iterable[Question] = ()) -> None:
        """Two designs share their draws, which they cannot under different presets. Each then takes typical values.

        Those that they are ranked `among` count too, so that a design has one value whichever it is compared with.
        """
        designs = [first, second, *among]
        for k, ranges in enumerate(PRESETS.values()):
            for question in (first, second) if len({design.presets[k] for design in designs}) > 1 else ():
                question.given = _typical(ranges[question.presets[k]]) | question.given
        if len({design.presets for design in designs}) > 1:
            second.assumptions.append("The presets differ, so what they leave undecided takes each one's middle value.")
        if len({design.scope for design in designs}) > 1:  # two fits would differ even where the designs did not
            for question in (first, second):
                question.given, question.scope = question.given | self._weights, None
                question.widening = {name: max(by, 1.0) for name, by in question.widening.items()}
                question.assumptions = [line for line in question.assumptions if not line.startswith(_REFINED)]
        factors = first.widening, second.widening
        second.widening = {name: max(own.get(name, 1.0) for own in factors) for name in {*factors[0], *factors[1]}}

    def undecided_ranges(self, given: dict[str, Any]) -> Ranges:
        """For each simulated lever that has neither a value nor a default. A given value of None lifts a default."""
        spans = _spans(self._presets({k: v for k, v in given.items() if v is not None}, {}))
        return {name: spans[name] for name in LEVERS if given.get(name, self._defaults.get(name)) is None}

    def comparable(self, runs: "pd.DataFrame") -> "pd.DataFrame":
        """The runs that were simulated at this site."""
        if self.habits:
            raise BadInput(
                "study: its runs do not record the occupants, so a regression on them would miss the lights' part. "
                "Ask EnergyPlus itself with `katydid verify`.",
                "study",
            )
        own = runs[(runs["site"] == self._identity) & (runs["source"] == "own") & (runs["failure"] == "")]
        if len(own) < _FEWEST_FOR_REGRESSION:
            raise BadInput(
                f"study: a regression needs {_FEWEST_FOR_REGRESSION} runs of your own in {self.climate.name}, not "
                f"{len(own)}. Add them with `katydid simulate`, or ask EnergyPlus itself with `katydid verify`.",
                "study",
            )
        return own.loc[:, (own.nunique() > 1) | own.columns.isin(self._model.outcomes)]

    def _presets(self, given: dict[str, Any], changes: dict[str, Change]) -> tuple[int, ...]:
        """The levels before any change."""
        facts = given | {name: before for name, (before, _) in changes.items() if before is not None}
        values = {name: facts.get(name, self._defaults[name]) for name in PRESETS}
        encoded = self._model.variables
        return tuple(int(encoded[name].encoded(v, "given") if isinstance(v, str) else v) for name, v in values.items())

    def _model_in(self, presets: tuple[int, ...], scope: int | None = None) -> Model:
        marginals = marginals_in(_spans(presets))
        ranges = self._model.ranges if scope is None else self._scopes[scope].ranges
        return replace(self._model, population=replace(self._model.population, marginals=marginals), ranges=ranges)

    def _follow_presets(self, question: Question) -> None:
        """A new construction replaces the envelope. A new use replaces only the occupancy that is undecided."""
        for name in PRESETS.keys() & question.changes.keys():
            before, after = question.changes[name]
            if after == (question.given[name] if before is None else before):
                continue
            old, new = (
                {} if before is None else _typical(PRESETS[name][int(before)]),
                _typical(PRESETS[name][int(after)]),
            )
            kept = {*question.changes, *question.hold, *(question.given if name == "use" else ())}
            moved = [lever for lever in new if lever not in kept]
            for lever in moved:
                question.changes[lever], question.followers[lever] = Change(old.get(lever), new[lever]), name
            variables = self._model.variables
            values = [f"{lever} becomes {variables[lever].spelled(new[lever])}" for lever in moved]
            question.assumptions += [f"With the new {name}, {listed(values)}."] if moved else []

    def _name_factors(self, question: Question, stated: set[str]) -> None:
        asked = {name for outcome in question.outcomes for name in (outcome, *self._model.ancestors[outcome])}
        assumed = [
            f"{name} = {self._model.variables[name].spelled(question.given[name])}"
            for name, outcome in _FACTORS.items()
            if outcome in asked and name in question.given and name not in (*stated, *question.changes)
        ]
        question.assumptions += [f"Unless you give them: {listed(assumed)}."] if assumed else []
        efficiencies = question.given.get("heating_efficiency"), *question.changes.get("heating_efficiency", ())
        if "electric_heating" in asked and any(value and value > HEAT_PUMP for value in efficiencies):
            question.assumptions.append(
                f"An efficiency above {HEAT_PUMP} is a heat pump's, so it takes electricity's carbon and price."
            )
        if "daylight_factor" in asked:
            question.assumptions.append("The daylight factor is an estimate by formula, and its error is not counted.")


def _as_metered_load(question: Question) -> None:
    """A heating bill is a measurement, and only the load behind it has room to differ from the model."""
    given = question.given
    if {"heating_energy", "heating_efficiency"} <= given.keys() and "heating" not in given:
        given["heating"] = given.pop("heating_energy") * given["heating_efficiency"]


def _spans(presets: tuple[int, ...]) -> Ranges:
    spans = {name: lever.preset for name, lever in ALL_LEVERS.items()}
    for ranges, level in zip(PRESETS.values(), presets, strict=True):
        spans |= ranges[level]
    return spans


def _typical(ranges: Ranges) -> dict[str, float]:
    return {name: round((low + high) / 2, 6) for name, (low, high) in ranges.items()}
