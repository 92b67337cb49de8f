"""Declaring the nodes of the starter's graph."""

from collections.abc import Collection, Iterable
from functools import cache
from typing import Any

from ..model.formula import Formula, VectorFormula
from ..model.tape import Program, Slot, Tape
from ..variables import Variable
from .geometry.faces import ORIENTATIONS


class Nodes:
    """Causes first. A node without a formula is an input, or is learned."""

    def __init__(self) -> None:
        self.variables: dict[str, Variable] = {}
        self.formulas: dict[str, Formula] = {}

    def copy(self) -> "Nodes":
        other = Nodes()
        other.variables, other.formulas = dict(self.variables), dict(self.formulas)
        return other

    def add(self, name: str, label: str, unit: str = "", formula: str | None = None, **more: Any) -> None:
        self.variables[name] = Variable(name, label, unit, **more)
        if formula:
            self.formulas[name] = VectorFormula(formula)

    def amount(self, name: str, label: str, unit: str, formula: str, phase: str, **more: Any) -> None:
        self.add(name, label, unit, formula, least=0, phase=phase, **more)

    def detail(self, name: str, label: str, unit: str = "", formula: str | None = None) -> None:
        self.add(name, label, unit, formula, detail=True)

    def profile(self, name: str, label: str, formula: str | None = None) -> None:
        self.add(name, label, "", formula, detail=True, kind="profile")

    def recorded(self, tape: Tape, names: Iterable[str], known: Collection[str] = ()) -> list[Slot]:
        """The slots of some nodes. Those that are `known`, or have no formula, are the tape's inputs."""

        @cache
        def slot(name: str) -> Slot:
            if name in known or name not in self.formulas:
                return tape.input(name, self.variables[name].kind == "profile")
            return self.formulas[name].record(tape, {parent: slot(parent) for parent in self.formulas[name].parents})

        return [slot(name) for name in names]

    def program(self, names: Iterable[str], known: Collection[str] = ()) -> Program:
        tape = Tape()
        return tape.program(self.recorded(tape, names, known))


def by_side(template: str, between: str = " + ") -> str:
    return between.join(template.format(side=side) for side in ORIENTATIONS)
