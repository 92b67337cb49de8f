"""Declaring the nodes of the starter's graph."""

from typing import Any

from ..model.formula import Formula, VectorFormula
from ..variables import Variable
from .geometry.faces import ORIENTATIONS


class Nodes:
    """Causes first. A node without a formula is an input, or is learned."""

    def __init__(self) -> None:
        self.variables: dict[str, Variable] = {}
        self.formulas: dict[str, Formula] = {}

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


def by_side(template: str, between: str = " + ") -> str:
    return between.join(template.format(side=side) for side in ORIENTATIONS)
