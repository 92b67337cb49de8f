"""Recording a model on a tape: the design as it stands, and the same design under interventions."""

import math
from collections.abc import Collection, Mapping
from functools import partial, reduce
from itertools import accumulate

from ..errors import NotIdentifiable, listed
from . import ops
from .formula import Formula
from .learned import Choice, Learned
from .remedy import Remedy, as_found
from .scm import Model, residual_of, rounding_of
from .tape import Slot, Tape

World = dict[str, Slot]

_AS_RATIO = Formula("value * ((fact + 1e-100) / (expected + 1e-100))")
_AS_DIFFERENCE = Formula("value + (fact - expected)")
# A yes/no node is floor(probability + draw). Its fact confines the draw to the part that agrees with it.
_DRAW_GIVEN_FACT = Formula("fact * (1 - draw * expected) + (1 - fact) * draw * (1 - expected)")
_PASSED = Formula("1 + draw - start")  # its floor is 1 where the draw lies beyond the start, and otherwise 0


class Worlds:
    """Worlds of one design on one tape. They share its facts, draws and residuals, and every call that is alike.

    The tape's inputs are the names of the inputs and facts, and the population's names for residuals.
    """

    def __init__(self, model: Model, facts: Collection[str] = ()) -> None:
        self.model, self.tape = model, Tape()
        #: Each learned node's surface, wherever it is evaluated: its value, with the inputs and bumps there.
        self.surfaces: dict[str, dict[Slot, tuple[Slot, Slot]]] = {}
        #: What its mechanism expects of each fact that has parents. For a category, that is the fact's chance.
        self.expected: World = {}
        self.actual: World = {}
        for name, variable in model.variables.items():
            if name in model.mechanisms and name not in facts:
                self.actual[name] = self._follow(name, self.actual)
                continue
            self.actual[name] = self.tape.input(name, wide=variable.kind == "profile")
            if isinstance(mechanism := model.mechanisms.get(name), Choice):
                self.expected[name] = self._share_of_fact(name, mechanism.record_chances(self.tape, self.actual))
            elif mechanism:
                self.expected[name] = self._mechanism(name, self.actual, None)

    def under(self, settings: Mapping[str, Slot]) -> World:
        """The world in which some nodes are set, and their descendants follow."""
        model, tape, actual = self.model, self.tape, self.actual
        totals = {part: name for name in settings if model.variables[name].total for part in model.parents(name)}
        for total in set(totals.values()):
            if all(part in settings for part in model.parents(total)):
                parts = listed(model.parents(total))
                raise NotIdentifiable(f"{total} is the sum of {parts}, so they cannot all be set. Leave one free.")
        world: World = {}

        def unscaled(name: str) -> Slot:
            parents = {parent: value(parent) for parent in model.parents(name)}
            if all(slot == actual[parent] for parent, slot in parents.items()):
                return actual[name]
            return self._follow(name, parents)

        def rescaled(name: str) -> Slot:
            parts = model.parents(totals[name])
            fixed = [settings[part] for part in parts if part in settings]
            room = reduce(partial(tape.apply, ops.SUBTRACT), fixed, settings[totals[name]])
            free = ops.total(tape, [unscaled(part) for part in parts if part not in settings])
            return tape.apply(ops.MULTIPLY, unscaled(name), ops.divide(tape, room, free))

        def value(name: str) -> Slot:
            if name not in world:
                slot = settings[name] if name in settings else rescaled(name) if name in totals else unscaled(name)
                world[name] = slot if slot == actual[name] else ops.alias(tape, slot)
            return world[name]

        return {name: value(name) for name in model.variables}

    def inputs_of(self, name: str, parents: World) -> World:
        """What a node's mechanism reads: its parents, and for a remedy its witnesses as they were found."""
        mechanism = self.model.mechanisms[name]
        if not isinstance(mechanism, Remedy):
            return parents
        return parents | {as_found(witness): self.actual[witness] for witness in mechanism.witnesses}

    def _follow(self, name: str, parents: World) -> Slot:
        """A node's value from its parents' and its own residual."""
        tape, variable, mechanism = self.tape, self.model.variables[name], self.model.mechanisms[name]
        drawn = self.model.population.marginals
        draw = tape.input(rounding_of(name)) if rounding_of(name) in drawn else None
        if isinstance(mechanism, Choice):
            return self._level(name, mechanism, parents)
        if name not in self.expected:
            residual = mechanism.residual if isinstance(mechanism, Remedy) else residual_of(name)
            value = self._mechanism(name, parents, tape.input(residual) if residual in drawn else None)
        else:
            value = self._mechanism(name, parents, None)
            known = {"value": value, "fact": self.actual[name], "expected": self.expected[name]}
            if draw is not None and variable.is_yes_no:
                draw = _DRAW_GIVEN_FACT.record(tape, known | {"draw": draw})
            else:
                # A hidden cause that was fitted as a sum stays one, or an instrument's effect would not be constant.
                adds = isinstance(mechanism, Remedy) and mechanism.scale == "linear" and not mechanism.per
                value = (_AS_RATIO if self.model.is_positive(name) and not adds else _AS_DIFFERENCE).record(tape, known)
        if isinstance(mechanism, Learned):
            natural = (-math.inf, math.inf) if mechanism.scale == "linear" else (0, math.inf)
            if variable.domain != natural:
                value = tape.apply(ops.clip(*variable.domain), value)
        return value if draw is None else tape.apply(ops.FLOOR, tape.apply(ops.ADD, value, draw))

    def _level(self, name: str, mechanism: Choice, parents: World) -> Slot:
        """The levels share out the span from 0 to 1 by their chances, and a draw falls in one of them."""
        tape, draw = self.tape, self.tape.input(rounding_of(name))

        def starts(world: World) -> list[Slot]:
            return list(accumulate(mechanism.record_chances(tape, world)[:-1], partial(tape.apply, ops.ADD)))

        if name in self.expected:  # the fact confines the draw to its own level's part
            start = self._share_of_fact(name, [tape.constant(0), *starts(self.actual)])
            draw = tape.apply(ops.ADD, start, tape.apply(ops.MULTIPLY, draw, self.expected[name]))
        passed = [_PASSED.record(tape, {"draw": draw, "start": start}) for start in starts(parents)]
        return ops.total(tape, [tape.apply(ops.FLOOR, slot) for slot in passed])

    def _share_of_fact(self, name: str, by_level: list[Slot]) -> Slot:
        tape, fact = self.tape, self.actual[name]
        agrees = [tape.apply(ops.indicator(level), fact) for level in range(len(by_level))]
        return ops.total(tape, map(partial(tape.apply, ops.MULTIPLY), agrees, by_level, strict=True))

    def _mechanism(self, name: str, parents: World, residual: Slot | None) -> Slot:
        mechanism = self.model.mechanisms[name]
        if isinstance(mechanism, Formula):
            return mechanism.record(self.tape, parents)
        parents = self.inputs_of(name, parents)
        fitted, z, bumps = mechanism.record_surface(self.tape, parents)
        self.surfaces.setdefault(name, {})[fitted] = (z, bumps)
        value = mechanism.record_value(self.tape, parents, fitted, residual)
        return self.tape.apply(ops.PROBABILITY, value) if self.model.variables[name].is_yes_no else value
