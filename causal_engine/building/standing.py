"""The design as it stands, made definite enough to build: a massing, and a value for every lever."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property

import numpy as np

from ..errors import BadInput, listed
from ..model.scm import Model
from ..model.worlds import Worlds
from ..questions.answer import Answer
from ..questions.evidence import IDENTITY_TOLERANCE
from ..questions.question import Change, Question
from .forms import form
from .geometry.faces import ORIENTATIONS
from .geometry.massing import Massing
from .inputs import LEVERS
from .loads import LOADS, PEAKS
from .physics import BOX
from .presets import PRESETS
from .site import Site

Values = dict[str, float]  # by name, as the model holds them
SIZES = ("floors", "floor_height", "footprint_area")
#: The levers that are scaled to give a derived quantity its value. None disturbs a quantity above it.
BUILT_BY = {
    "height": ("floor_height",),
    **{f"window_area_{side}": (f"wwr_{side}",) for side in ORIENTATIONS},
    "window_area": tuple(f"wwr_{side}" for side in ORIENTATIONS),
    **{f"{part}_conduction": (f"u_{part}",) for part in ("ground", "wall", "window", "roof")},
    "infiltration": ("permeability",),
    "ventilation": ("ventilation_rate",),
    "recovered_heat": ("heat_recovery",),
    "heat_capacity": ("thermal_mass",),
}
_SECANT_STEPS = 20


class Standing:
    """`values` has every input that a question can give, with the undecided ones at their medians."""

    def __init__(
        self, model: Model, site: Site, question: Question, massing: Massing | None, whatif: Callable[..., Answer]
    ) -> None:
        self.model, self.site, self.massing, self.whatif = model, site, massing, whatif
        self.given = {name: value for name, value in question.given.items() if not self.follows_loads(name)}
        self.warnings = [
            f"{model.labels[name]} is given, but EnergyPlus takes no such fact, so it is left out."
            for name in question.given
            if name not in self.given
        ]
        # The preset that a change starts from is the one that undecided levers lie in.
        self.given |= {
            name: start for name, (start, _) in question.changes.items() if name in PRESETS and start is not None
        }
        lifted = dict.fromkeys(question.opened & LEVERS.keys())
        known = self.completed(self.given, {}, opened=frozenset(lifted)).given
        self.values = {name: float(known[name]) for name in model.named if name in known and self.is_setting(name)}
        #: The levers that nothing decides, with their ranges.
        self.undecided = dict(site.undecided_ranges(lifted | self.values))
        self.values |= {name: float(LEVERS[name].at(0.5, span)) for name, span in self.undecided.items()}
        self._meet_facts([name for name in self.given if not self.is_setting(name)])

    def follows_loads(self, name: str) -> bool:
        return not {name, *self.model.ancestors[name]}.isdisjoint(LOADS + PEAKS)

    def is_setting(self, name: str) -> bool:
        """A lever, a preset, or an input that only acts after the loads, such as a plant's efficiency."""
        if name in LEVERS or name in PRESETS:
            return True
        return name not in self.model.mechanisms and not any(name in self.model.ancestors[load] for load in LOADS)

    def decoded(self, values: Values) -> dict[str, float | str]:
        return {name: self.model.variables[name].decoded(value) for name, value in values.items()}

    def value(self, name: str, settings: Values) -> float:
        """By the study's formulas, with some variables set and the rest following."""
        # Setting a size to what it is would still count as a stretch of the massing.
        changes = {key: Change(None, value) for key, value in settings.items() if value != self.values.get(key)}
        presets = {key: changes.pop(key).after for key in PRESETS if key in changes}  # which must move no lever again
        question, tape = self.completed(self.values | presets, changes), self._worlds.tape
        world = self._worlds.under({key: tape.input((key, "set")) for key in question.changes})
        inputs = question.given | {(key, "set"): after for key, (_, after) in question.changes.items()}
        numbers = {key: np.float64(value) if type(value) is float else value for key, value in inputs.items()}
        return float(np.ravel(tape.program([world[name]]).run(numbers)[0])[0])

    def reaching(self, name: str, target: float, levers: Sequence[str], settings: Values, field: str) -> Values:
        """The levers, scaled together so that a derived quantity has its target."""
        start = {lever: settings[lever] for lever in levers}
        start = start if any(start.values()) else dict.fromkeys(levers, 1.0)

        def scaled(by: float) -> Values:
            return {lever: by * value for lever, value in start.items()}

        trials = [(by, self.value(name, settings | scaled(by)) - target) for by in (1.1, 1.0)]
        for _ in range(_SECANT_STEPS):
            (earlier, missed), (by, miss) = trials[-2:]
            if abs(miss) <= 1e-10 * abs(target) or miss == missed or not math.isfinite(miss):
                break
            by = max(by - miss * (by - earlier) / (miss - missed), 0.0 if set(levers).isdisjoint(SIZES) else 1e-3)
            trials.append((by, self.value(name, settings | scaled(by)) - target))
        (by, miss), variable = trials[-1], self.model.variables[name]
        refusal = f"{field}: {name} = {variable.spelled(target)} cannot be built"
        if not abs(miss) <= 1e-6 * max(abs(target), 1):
            raise BadInput(f"{refusal} with any {listed(levers, 'or')}. Ask for another value.", f"{field}.{name}")
        found = {lever: float(f"{value:.10g}") for lever, value in scaled(by).items()}
        for lever, value in found.items():
            own = self.model.variables[lever]
            if not own.domain[0] <= value <= own.domain[1]:
                raise BadInput(
                    f"{refusal}: it takes {lever} = {own.spelled(value)}, which must be {own.allowed()}.",
                    f"{field}.{name}",
                )
        return found

    def built(self, values: Values) -> tuple[Massing, dict[str, float | str]]:
        """The massing at its size, and the design that `energy_model` takes."""
        design, shape = self.decoded({name: values[name] for name in (*LEVERS, "use")}), self._shape
        if self.massing is None or any(values[name] != self.values[name] for name in SIZES):
            floors, floor_height, footprint = (values[name] for name in SIZES)
            shape = shape.resized(floor_height=floor_height, floors=round(floors), footprint_area=footprint)
        return shape, design

    def completed(
        self,
        given: Values,
        changes: Mapping[str, Change],
        hold: frozenset[str] = frozenset(),
        opened: frozenset[str] = frozenset(),
    ) -> Question:
        """With the defaults, the climate and the massing's measures."""
        question = Question(dict(given), dict(changes), hold, self.model.outcomes, opened=opened)
        self.site.complete(question, self.massing)
        return question

    @cached_property
    def building(self) -> str:
        """A name for the massing, at whatever size it is built."""
        return repr(self._shape.to_dict())

    @cached_property
    def _shape(self) -> Massing:
        return form("box", BOX) if self.massing is None else self.massing.divided(round(self.values["floors"]))

    @cached_property
    def _worlds(self) -> Worlds:
        return Worlds(self.model)

    def _meet_facts(self, facts: list[str]) -> None:
        """Facts about derived quantities decide the levers behind them."""
        if not facts:
            return
        ancestors = self.model.ancestors
        free = [name for name in self.undecided if any(name in ancestors[fact] for fact in facts)]
        no_change = {"orientation": self.values["orientation"]}
        likely = self.whatif(no_change, self.decoded(self.given), None, self.massing, free or ["floors"])
        for name in free:
            mean = likely[name].before
            self.values[name] = float(round(mean)) if name == "floors" else mean
            del self.undecided[name]

        # Sizes come first, as the rest scale with them.
        sizes = [fact for fact in facts if fact not in BUILT_BY]
        for fact in sorted(facts, key=["height", *sizes, *BUILT_BY].index):
            levers = [name for name in BUILT_BY.get(fact, ()) if name in free]
            levers = levers or [name for name in SIZES[:0:-1] if name in free and name in ancestors[fact]][:1]
            if levers and (fact in BUILT_BY or ancestors[fact].isdisjoint(LEVERS.keys() - SIZES)):
                self.values |= self.reaching(fact, self.given[fact], levers, self.values, "given")
                free = [name for name in free if name not in levers]
        for fact in facts:
            if not math.isclose(self.value(fact, {}), self.given[fact], rel_tol=IDENTITY_TOLERANCE):
                raise BadInput(
                    f"given: {fact} = {self.model.variables[fact].spelled(self.given[fact])} does not settle a design "
                    "that can be built. Give the levers or the massing behind it instead.",
                    f"given.{fact}",
                )
