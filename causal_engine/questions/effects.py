"""Running a plan, and reading effects with their intervals from the results."""

import math
from typing import Any

import numpy as np

from ..arrays import Floats, Integers
from ..checks.joint_support import combination
from ..checks.support import FURTHEST
from ..errors import BadInput, OutsideData
from ..model.population import Draws
from ..model.slopes import PROGRESS
from ..model.surface import NORMAL_90
from . import wording
from .answer import Effect, Movement, Path, PerArea
from .evidence import check_ties
from .plan import ENDS, SIDE, OutcomePlan, Plan
from .question import Question

# One whole range outside the data, the model's own error grows by a factor, and a share of the effect is added to it.
_GROWTH_OUTSIDE = 4.0
_DOUBT_OUTSIDE = 0.5
# An optimiser's runs follow from each other, so those left out are easier to foretell than a step off its path.
_OFF_THE_PATH = 1.5


def facts_and_draws(plan: Plan, question: Question) -> tuple[dict[str, Any], Draws]:
    given = {name: np.float64(value) if type(value) is float else value for name, value in question.given.items()}
    check_ties(plan.model, given, "given")
    return given, (plan.evidence or plan.model.population).draws(given, plan.drawn)


class Run:
    """One evaluation. `table` is (design, draw, variable), and effect `k` compares the two designs in `ends[k]`."""

    def __init__(
        self, plan: Plan, question: Question, progress: Floats, side: Floats, ends: Integers, apart: bool = False
    ) -> None:
        self._plan, self._question = plan, question
        given, draws = facts_and_draws(plan, question)
        inputs: dict[Any, Any] = {**draws, **given, PROGRESS: progress, SIDE: side, ENDS: ends}
        for name, (before, after) in question.changes.items():
            inputs[name, 0], inputs[name, 1] = np.float64(before), np.float64(after)

        self.results, self._rows = plan.program.run(inputs), draws.rows
        self.table = self.results[0] if apart else self.results[0][:: ends[0, 1]]
        self._ends: list[list[int]] = ends.tolist() if apart else [[0, 1]]
        self._outside = plan.support.check(self.table)
        #: Among changes apart, why effect `k` must not be reported.
        self.refused: dict[int, str] = {}
        for name, region, position in plan.regions:
            z = self.results[position]
            if found := combination(plan.model, name, region, z if apart else z[:: ends[0, 1]]):
                outside, refusal = found
                if refusal and not apart:
                    raise OutsideData(refusal, "change")
                far = [max(outside.distances[design] for design in pair) > FURTHEST for pair in self._ends]
                self.refused |= {k: refusal for k, is_far in enumerate(far) if is_far}
                self._outside.append(outside)
        self._drawn = self.table.shape[1] > 1
        self._means = (self.table.mean(axis=1) if self._drawn else self.table[:, 0]).T.tolist()
        self._intensities: dict[str, list[float]] = {}
        self._summaries: dict[str, list[tuple[float, ...]]] = {}

    @property
    def warnings(self) -> list[str]:
        return [f"{outside.phrase}, so the interval is wider." for outside in self._outside]

    @property
    def assumptions(self) -> list[str]:
        labels = [self._plan.model.variables[name].label for name in self._plan.undecided]
        undecided = [wording.undecided(labels, self._question.preset)] if labels else []
        return self._question.assumptions + self._plan.assumptions + undecided

    def movement(self, name: str, k: int = 0) -> Movement:
        variable, column = self._plan.model.variables[name], self._plan.columns[name]
        before, after = (self._means[column][design] for design in self._ends[k])
        if not variable.levels:
            return Movement(name, variable.label, variable.unit, before, after)
        first, second = (
            variable.decoded(mean) if np.ptp(self.table[design, :, column]) == 0 else None
            for design, mean in zip(self._ends[k], (before, after), strict=True)
        )
        return Movement(name, variable.label, "", first, second)

    def moves(self, name: str) -> bool:
        return not math.isclose(*self._means[self._plan.columns[name]])

    def effect(self, outcome: OutcomePlan, k: int = 0) -> Effect:
        """Without `levers`, which only the question can name."""
        plan, results, variable = self._plan, self.results, self._plan.model.variables[outcome.name]
        first, second = self._ends[k]
        before, after = self._means[outcome.column][first], self._means[outcome.column][second]
        effect = after - before if outcome.moves else 0.0

        flows = [(route, sum([results[position] for position in route.results])) for route in outcome.routes]
        flows.sort(key=lambda entry: -abs(entry[1]))
        negligible = 1e-13 * abs(before)  # rounding, on a path that a hold has closed
        paths = [
            Path(list(route.via), route.label, list(route.through), flow, flow / effect if effect else None)
            for route, flow in flows
            if abs(flow) > negligible
        ]

        widening = self._question.widening
        variance = sum([results[at][k] * widening.get(name, 1.0) ** 2 for name, at in outcome.variances.items()])
        if plan.model.optimised:
            variance *= _OFF_THE_PATH**2
        if self._outside:
            reaching = {outcome.name, *plan.model.ancestors[outcome.name], *plan.changed}
            far = max([0.0, *(max(d[first], d[second]) for name, d, _ in self._outside if name in reaching)])
            variance = variance * (1 + (_GROWTH_OUTSIDE - 1) * far) ** 2 + (_DOUBT_OUTSIDE * far * effect) ** 2
        spread = (effect, effect)
        if self._drawn and outcome.moves:
            lowest, highest, sampling = self._over_draws(outcome)[k]
            spread, variance = spread if outcome.one_design else (lowest, highest), variance + sampling
        if not math.isfinite(variance + effect + sum([flow for _, flow in flows])):
            raise BadInput(
                f"change: {outcome.name} cannot be computed all the way along it. Try a smaller change.", "change"
            )
        margin = NORMAL_90 * math.sqrt(variance)
        percent = 100 * effect / abs(before) if before else None
        low, high, per_area = effect - margin, effect + margin, self._per_area(outcome, k)
        return Effect(
            variable.label, variable.unit, before, after, effect, low, high, percent, spread, per_area, paths, {}
        )

    def _per_area(self, outcome: OutcomePlan, k: int) -> PerArea | None:
        model = self._plan.model
        unit, is_share = model.variables[outcome.name].unit, model.variables[outcome.name].domain == (0, 1)
        if not model.per or model.per == outcome.name or unit.endswith(("per m²", "%")) or is_share:
            return None
        area = self._plan.columns[model.per]
        if self._drawn:
            if outcome.name not in self._intensities:
                self._intensities[outcome.name] = (
                    (self.table[..., outcome.column] / self.table[..., area]).mean(axis=1).tolist()
                )
            first, second = (self._intensities[outcome.name][design] for design in self._ends[k])
        else:
            first, second = (self._means[outcome.column][at] / self._means[area][at] for at in self._ends[k])
        return PerArea(first, second, second - first, f"{unit} per m²".lstrip())

    def _over_draws(self, outcome: OutcomePlan) -> list[tuple[float, ...]]:
        """For each effect: its 5th and 95th percentiles over the draws, and what they add to its variance."""
        if outcome.name not in self._summaries:
            sides = self.table[..., outcome.column][self._ends, :]
            effects = sides[:, 1] - sides[:, 0]
            count, deviations = effects.shape[1], effects - effects.mean(axis=1, keepdims=True)
            variance = np.vecdot(deviations, deviations) / count
            if outcome.one_design:  # only residuals were drawn, and the design has one value of each
                added = variance
            elif count > self._plan.model.population.draw_count:  # resampled particles are worth half their number
                added = variance * (2 / count + 1 / self._rows)
            else:
                mirrored = deviations[:, : count // 2] + deviations[:, count // 2 :]
                added = np.vecdot(mirrored, mirrored) / count**2 + variance / self._rows
            effects.sort(axis=1)
            columns = effects[:, count // 20], effects[:, -1 - count // 20], added
            self._summaries[outcome.name] = list(zip(*(column.tolist() for column in columns), strict=True))
        return self._summaries[outcome.name]
