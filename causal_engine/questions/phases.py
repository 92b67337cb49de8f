"""Asking at a phase of design, when later decisions have not been made."""

from dataclasses import dataclass

from ..discovery.knowledge import PHASES
from ..errors import BadInput, listed, shown, suggestion
from ..model.scm import Model
from .question import Question


@dataclass(frozen=True)
class Phase:
    name: str
    later: dict[str, str]  # the variables of later phases, and what follows from them, each with its phase

    def restrict(self, question: Question, model: Model) -> None:
        for name in question.changes:
            if name in self.later:
                raise BadInput(
                    f"change: {name} is not settled until the {self.later[name]} phase, and this is the {self.name} "
                    "phase. Ask at that phase.",
                    f"change.{name}",
                )
        early = [name for name in question.given if name in self.later]
        question.given = {name: value for name, value in question.given.items() if name not in self.later}
        usual = [model.variables[name].label for name in early if model.variables[name].default is not None]
        labels = [model.variables[name].label for name in early if model.variables[name].default is None]
        rest = f": {listed(labels)} stay{'s' * (len(labels) == 1)} undecided, though given." if labels else "."
        question.assumptions.append(f"Asked at the {self.name} phase{rest}")
        if usual:
            question.assumptions.append(f"At their defaults until a later phase, though given: {listed(usual)}.")

    def levers(self, usable: list[str], refused: dict[str, str]) -> tuple[list[str], dict[str, str]]:
        """Only those that can be pulled by now."""
        usable = [name for name in usable if name not in self.later]
        if not usable:
            raise BadInput(f"phase: no lever belongs to the {self.name} phase or before. Ask at a later one.", "phase")
        return usable, {name: reason for name, reason in refused.items() if name not in self.later}


def phase_of(model: Model, phase: str) -> Phase:
    name = str(phase).strip().casefold()
    if name not in PHASES:
        raise BadInput(f"phase: there is none called {shown(phase)}. {suggestion(phase, PHASES)}", "phase")
    if not any(variable.phase for variable in model.variables.values()):
        raise BadInput(
            "phase: no variable of this study has one. Give them phases with an edit, such as "
            "'phase facade: WWR', or apply the building knowledge.",
            "phase",
        )
    ranks: dict[str, int] = {}
    for variable in model.variables.values():
        own = PHASES.index(variable.phase) if variable.phase else 0
        ranks[variable.name] = max([own, *(ranks[parent] for parent in model.parents(variable.name))])
    return Phase(name, {other: PHASES[rank] for other, rank in ranks.items() if rank > PHASES.index(name)})
