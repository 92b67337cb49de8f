"""The inputs that every question shares: a study, a massing, and what is decided."""

import re
from collections.abc import Iterable
from typing import Any

from causal_engine import Answer, Massing
from causal_engine.building.inputs import ALL_LEVERS
from causal_engine.building.outcomes import FURTHER_OUTCOMES
from causal_engine.building.presets import PRESETS
from causal_engine.building.starter import shipped
from causal_engine.errors import listed
from causal_engine.questions import wording
from causal_engine.questions.question import is_undecided
from causal_engine.variables import Variable, rounded
from katydid_gh.assignments import read_assignments
from katydid_gh.declarations import Port

from .component import Canvas, Outputs
from .massings import Measured
from .studies import Chosen, chosen
from .units import Units, in_ip, ip_unit, metres

STUDY = Port("study", "study", "From Study. Unwired: the starter, an office in Chicago, in SI units.")
MASSING = Port("massing", "massing", "From Massing, or a closed solid. Unwired: a box of undecided size.")
FACTS = (
    Port("envelope", "text", "From Envelope. Unwired: undecided, within current practice."),
    Port("operation", "text", "From Operation. Unwired: undecided, within an office's range."),
    Port("given", "text", "More facts, from Set or as NAME=VALUE lines. Unwired: the rest is undecided.", "list"),
)
DESIGN = (STUDY, MASSING, *FACTS)
_OFFERED = f"The starter has heating, cooling, {listed(FURTHER_OUTCOMES)}."
OUTCOME = Port("outcome", "text", f"An outcome's name. {_OFFERED} Unwired: the first, such as heating.")
OUTCOMES = Port(
    "outcomes", "text", f"What to report. {_OFFERED} Unwired: the study's own, heating and cooling.", "list"
)
EFFECTS = (
    Port("outcome", "text", "The name of each outcome.", "list"),
    Port(
        "effect",
        "number",
        "The change in each outcome. Energy is in kWh a year (IP: kBtu), and peaks in kW (kBtu/h).",
        "list",
    ),
    Port("low", "number", "The lower end of each effect's 90% interval.", "list"),
    Port("high", "number", "The upper end of each effect's 90% interval.", "list"),
)
REPORT = Port("report", "text", "The result in plain words, with what it assumes.", "list")


class WiredDesign:
    """Those inputs in the engine's terms."""

    def __init__(
        self,
        canvas: Canvas,
        study: Chosen | None,
        massing: Measured | None,
        envelope: str | None,
        operation: str | None,
        given: list[str],
    ) -> None:
        self._canvas, self._remarks = canvas, len(canvas.remarks)
        self.chosen, self.measured = study or chosen(canvas), massing
        self.study, self.units = self.chosen.study, Units(canvas, self.chosen.ip)
        self.massing: Massing | None = massing.massing if massing else None
        facts = assignments([envelope or "", operation or "", *given], "given")
        self.given = {name: self.value(name, text, "given") for name, text in facts.items()}

    def value(self, name: str, item: Any, field: str) -> Any:
        variable = self.study.model.variable(name, field)
        return item if is_undecided(variable, item) else self.units.read(variable, item)

    def shown(self, answer: Answer) -> Answer:
        """An answer in the study's units, with its warnings passed on."""
        self._canvas.warnings += answer.warnings
        if self.units.ip:
            answer.outcomes = {name: self.units.shown(effect) for name, effect in answer.outcomes.items()}
            answer.changes, answer.follows = (list(map(self.units.shown, m)) for m in (answer.changes, answer.follows))
            held = [self.study.model.variables[name].label for name in answer.held]
            answer.explanation = wording.explain(answer.changes, answer.follows, held, list(answer.outcomes.values()))
        return answer

    def conversions(self) -> list[str]:
        return self._canvas.remarks[self._remarks :]


def lines(items: Iterable[Any]) -> list[str]:
    """A panel gives one item with several lines, or an item for each."""
    return [line.strip() for item in items for line in str(item).splitlines() if line.strip()]


def assignments(texts: Iterable[str], field: str) -> dict[str, str]:
    """Envelope gives one line for all its facts."""
    return read_assignments((part for line in lines(texts) for part in re.split(r";(?=\s*\w+\s*=)", line)), field)


def effects(canvas: Canvas, answer: Answer) -> Outputs:
    """The outputs of `EFFECTS`, and a caption."""
    outcomes = answer.outcomes.values()
    sizes = [rounded(o.effect, "+") if o.percent is None else f"{round(o.percent, 1) + 0:+.1f}%" for o in outcomes]
    canvas.captions.append("\n".join(f"{outcome.label} {size}" for outcome, size in zip(outcomes, sizes, strict=True)))
    numbers = {key: [getattr(outcome, key) for outcome in outcomes] for key in ("effect", "low", "high")}
    return {"outcome": list(answer.outcomes), **numbers}


def lever_ports(*phases: str) -> list[Port]:
    """An input for each of the starter's levers in some phases."""
    return [input_port(name) for name, lever in ALL_LEVERS.items() if lever.variable.phase in phases]


def input_port(name: str) -> Port:
    """For one of the starter's inputs."""
    variable, lever = _input(name), ALL_LEVERS.get(name)
    if variable.levels:
        span = listed(variable.levels, "or")
    elif lever is None:
        span = variable.unit
    else:
        span = f"{lever.simulated[0]:g} to {variable.spelled(lever.simulated[1])}"
        if variable.unit == "m":
            span += ", given in the document's unit"
        elif (unit := ip_unit(variable.unit)) != variable.unit:
            least, most = (in_ip(end, variable.unit) for end in lever.simulated)
            span += f" (IP: {least:.3g} to {most:.3g} {unit})"
    if variable.default is not None:
        unwired = variable.spelled(variable.default)
    else:
        low, high = ALL_LEVERS[name].preset
        by = next((category for category, levels in PRESETS.items() if name in levels[0]), None)
        unwired = f"undecided, from {low:g} to {variable.spelled(high)}" + f" or as {by} has it" * bool(by)
    words = f"{variable.label}, {span}. {variable.description} Unwired: {unwired}."
    return Port(
        name, "text" if variable.levels else "value" if variable.unit == "m" else "number", " ".join(words.split())
    )


def stated(canvas: Canvas, values: dict[str, Any]) -> str:
    """The wired values as one line of facts. A wrong choice is refused here, where its wire is."""
    facts = []
    for name, value in values.items():
        if value is not None:
            variable = _input(name)
            if variable.levels:
                value = variable.decoded(variable.encoded(value, name))
            elif isinstance(value, str):
                value = f"{metres(canvas, value, name):.15g} m"
            facts.append(f"{name}={value if isinstance(value, str) else format(value, '.15g')}")
    canvas.captions.append(f"{len(facts)} of {len(values)} decided")
    return "; ".join(facts)


def _input(name: str) -> Variable:
    return shipped().model.variables[name]
