"""The compiled form of a model: a flat list of NumPy calls.

Values broadcast against each other as (step along the change, draw, component). A decided number is a NumPy
scalar, so whatever a question leaves alone costs next to nothing. The last axis has length one, except in
*wide* values such as profiles.
"""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from operator import itemgetter
from typing import Any

import numpy as np

Slot = int


@dataclass(frozen=True, eq=False)
class Op:
    """A differentiable operation.

    `pull(slopes, adjoint, result, arguments, k)` records the adjoint's share for argument `k`.
    A `function` of None only gives a value a second slot, at no cost.
    """

    function: Callable[..., Any] | None
    pull: Callable[..., Slot]
    wide: bool | None = None  # None: as wide as its arguments


@dataclass(frozen=True)
class Step:
    function: Callable[..., Any] | None
    arguments: tuple[Slot, ...]
    inputs: frozenset[Hashable]  # every input that it depends on
    wide: bool
    op: Op | None = None


class Tape:
    """Records calls. The same call on the same slots is recorded once, and constants are folded."""

    def __init__(self) -> None:
        self.steps: list[Step] = []
        self.constants: dict[Slot, Any] = {}
        self._inputs: dict[Hashable, Slot] = {}
        self._known: dict[Hashable, Slot] = {}

    def input(self, key: Hashable, wide: bool = False) -> Slot:
        if key not in self._inputs:
            self._inputs[key] = self._append(Step(None, (), frozenset([key]), wide))
        return self._inputs[key]

    def constant(self, value: Any) -> Slot:
        is_array = isinstance(value, np.ndarray)
        key = ("array", id(value)) if is_array else ("number", float(value))
        if key not in self._known:
            self._known[key] = self._append(Step(None, (), frozenset(), is_array and value.shape[-1] > 1))
            self.constants[self._known[key]] = value if is_array else np.float64(value)
        return self._known[key]

    def apply(self, op: Op, *arguments: Slot) -> Slot:
        """Record an operation that effects flow through."""
        return self._record(op, op.function, arguments, op.wide, op)

    def call(self, function: Callable[..., Any] | None, *arguments: Slot, wide: bool | None = None) -> Slot:
        """Record a call that is never differentiated. With None, the value only passes."""
        return self._record(function, function, arguments, wide, None)

    def program(self, outputs: Sequence[Slot]) -> "Program":
        return Program(self, outputs, self._inputs)

    def _record(
        self,
        name: Hashable,
        function: Callable[..., Any] | None,
        arguments: tuple[Slot, ...],
        wide: bool | None,
        op: Op | None,
    ) -> Slot:
        key = (name, arguments)
        if key not in self._known:
            if function and all(slot in self.constants for slot in arguments):
                with np.errstate(all="ignore"):
                    return self.constant(function(*(self.constants[slot] for slot in arguments)))
            sources = [self.steps[slot] for slot in arguments]
            inputs = frozenset().union(*(source.inputs for source in sources))
            wide = any(source.wide for source in sources) if wide is None else wide
            self._known[key] = self._append(Step(function, arguments, inputs, wide, op))
        return self._known[key]

    def _append(self, step: Step) -> Slot:
        self.steps.append(step)
        return len(self.steps) - 1


class Program:
    """The calls that some outputs need, and no others. It holds no state, so threads can share it."""

    def __init__(self, tape: Tape, outputs: Sequence[Slot], inputs: Mapping[Hashable, Slot]) -> None:
        origin: list[Slot] = []
        for slot, step in enumerate(tape.steps):
            origin.append(origin[step.arguments[0]] if step.function is None and step.arguments else slot)
        self._outputs = [origin[slot] for slot in outputs]

        # Walking back from the outputs, a slot takes a register at its last use and frees it where it is made.
        # Reusing registers drops each array as soon as it is dead, which keeps the work in cache.
        self._template: list[Any] = []
        register: dict[Slot, int] = {}
        free: list[int] = []

        def claim(slot: Slot) -> int:
            if slot not in register:
                if free and tape.steps[slot].function:
                    register[slot] = free.pop()
                else:
                    register[slot] = len(self._template)
                    self._template.append(tape.constants.get(slot))
            return register[slot]

        self._outputs = [claim(slot) for slot in self._outputs]
        self._code: list[tuple[int, Callable[..., Any], Any, int]] = []
        for slot in reversed(range(len(tape.steps))):
            step = tape.steps[slot]
            if slot in register and step.function:
                free.append(register[slot])
                reads = [claim(origin[argument]) for argument in step.arguments]
                first = reads[0] if len(reads) <= 2 else itemgetter(*reads)
                self._code.append((register[slot], step.function, first, reads[1] if len(reads) == 2 else -len(reads)))
        self._code.reverse()
        self.inputs = {key: register[slot] for key, slot in inputs.items() if slot in register}

    def run(self, inputs: Mapping[Any, Any]) -> list[Any]:
        values = self._template.copy()
        for key, register in self.inputs.items():
            values[register] = inputs[key]
        with np.errstate(all="ignore"):  # callers check the results, and can name the variable at fault
            for result, function, first, second in self._code:
                if second >= 0:
                    values[result] = function(values[first], values[second])
                elif second == -1:
                    values[result] = function(values[first])
                else:
                    values[result] = function(*first(values))
        return [values[register] for register in self._outputs]
