"""The designs around one massing that are worth simulating, and samples of them."""

import hashlib
import math
from collections.abc import Collection, Iterator, Mapping
from itertools import islice
from typing import Any

import numpy as np

from ..errors import BadInput, shown, suggestion
from .energyplus.batch import Case, case_of, whole_number
from .geometry.massing import Massing
from .inputs import LEVERS
from .loads import Simulation
from .standing import SIZES, Standing, Values

MAX_RUNS = 2048
METHODS = ("sobol", "lhs")
#: How far a decided lever varies each way, as a share of its simulated range. The sizes' ranges are far wider.
_REACH, _REACH_OF = 0.2, {"floors": 0.06, "footprint_area": 0.05, "orientation": 1 / 12}


class DesignSpace:
    """`ranges` has the levers that vary, and `fixed` the rest."""

    def __init__(self, standing: Standing, ranges: Mapping[str, Any] | None = None) -> None:
        self._standing, asked = standing, _read(standing, ranges)
        spans = standing.undecided | asked
        if not asked:
            spans |= {name: self._around(name) for name in LEVERS if name not in spans}
        spans = {name: spans.get(name, (standing.values[name],) * 2) for name in LEVERS}
        if spans["heating_setpoint"][1] > spans["cooling_setpoint"][0]:
            if asked or standing.values["heating_setpoint"] > standing.values["cooling_setpoint"]:
                raise BadInput("ranges: heating_setpoint could lie above cooling_setpoint. Keep them apart.", "ranges")
            spans |= {name: (standing.values[name],) * 2 for name in ("heating_setpoint", "cooling_setpoint")}
        self.ranges = {name: (low, high) for name, (low, high) in spans.items() if low < high}
        self.fixed = {name: low for name, (low, high) in spans.items() if low == high}
        self._asked = list(asked)
        if not self.ranges:
            raise BadInput("ranges: nothing varies. Give a lever a low and a higher value.", "ranges")

    @property
    def notes(self) -> list[str]:
        """What varies and what does not, in words."""
        standing, variables = self._standing, self._standing.model.variables
        groups: dict[str, list[str]] = {}
        for name, (low, high) in self.ranges.items():
            why = "Undecided, so varied over their presets" if name in standing.undecided else "Varied nearby"
            why = "Varied as asked" if name in self._asked else why
            groups.setdefault(why, []).append(f"{name} {low:.4g} to {variables[name].spelled(high)}")
        if self.fixed:
            groups["Kept"] = [f"{name} {variables[name].spelled(value)}" for name, value in self.fixed.items()]
        form = "a box, as there is no massing" if standing.massing is None else "the massing"
        use = variables["use"].decoded(standing.values["use"])
        where = f"Simulating {form}, as {use}, in {standing.site.climate.name}."
        return [where, *standing.warnings, *(f"{why}: {'; '.join(entries)}." for why, entries in groups.items())]

    def designs(self, runs: int, method: str = "sobol", seed: int = 0) -> list[tuple[Massing, dict[str, Any]]]:
        """Each massing at its size, with the design that `energy_model` takes."""
        return [self._standing.built(values) for values in self._drawn(*checked_sample(runs, method, seed), 1)]

    def cases(self, runs: int, method: str, seed: int, known: Collection[str] = ()) -> Iterator[Case]:
        """As many that are not among the `known` keys, or fewer if the space has no more. Each is built on demand."""
        runs, method, seed = checked_sample(runs, method, seed)
        return islice(self._new(self._drawn(runs, method, seed, 2 + len(known) // runs), set(known)), runs)

    def _new(self, sample: list[Values], seen: set[str]) -> Iterator[Case]:
        standing, climate = self._standing, self._standing.site.climate
        for values in sample:
            try:
                case = case_of(*standing.built(values), climate, standing.building)
            except BadInput as refusal:
                massing, design = standing.built(values | {name: standing.values[name] for name in SIZES})
                design |= {name: values[name] for name in SIZES}
                key = hashlib.sha256(repr((design, massing.to_dict(), climate.identity)).encode()).hexdigest()[:32]
                failure = f"It cannot be built: {refusal}"
                case = Case(Simulation(key, climate.identity, massing, design, None, failure), None)
            if case.simulation.key not in seen:
                seen.add(case.simulation.key)
                yield case

    def _drawn(self, runs: int, method: str, seed: int, samples: int) -> list[Values]:
        """Several samples in a row: Sobol's sequence goes on, and each Latin hypercube is a new one."""
        from scipy.stats import qmc

        if method == "sobol":
            sequence, count = qmc.Sobol(len(self.ranges), rng=seed), runs * samples
            shares = sequence.random_base2(math.ceil(math.log2(count)))[:count]
        else:
            cube = qmc.LatinHypercube(len(self.ranges), rng=seed)
            shares = np.vstack([cube.random(runs) for _ in range(samples)])
        columns = [
            LEVERS[name].at(shares[:, k], span).clip(*span) for k, (name, span) in enumerate(self.ranges.items())
        ]
        rest = self._standing.values | self.fixed
        return [rest | dict(zip(self.ranges, row, strict=True)) for row in np.column_stack(columns).tolist()]

    def _around(self, name: str) -> tuple[float, float]:
        """A lever that is only at its default may yet go anywhere in its preset."""
        lever, standing = LEVERS[name], self._standing
        value, (least, most) = standing.values[name], lever.simulated
        if lever.variable.default is not None and name not in standing.given:
            return min(value, lever.preset[0]), max(value, lever.preset[1])
        reach = _REACH_OF.get(name, _REACH)
        if lever.variable.geometric:
            low, high = value * (least / most) ** reach, value * (most / least) ** reach
        else:
            low, high = value - reach * (most - least), value + reach * (most - least)
        if name == "floors":
            low, high = min(round(low), value - 1), max(round(high), value + 1)
        if lever.variable.period:
            least, most = lever.variable.domain
        return min(value, max(round(low, 3), least)), max(value, min(round(high, 3), most))


def checked_sample(runs: Any, method: Any, seed: Any) -> tuple[int, str, int]:
    if not isinstance(method, str) or method not in METHODS:
        raise BadInput(f"method: there is none called {shown(method)}. {suggestion(method, METHODS)}", "method")
    return whole_number(runs, "runs", 1, MAX_RUNS), method, whole_number(seed, "seed", 0, 2**32 - 1)


def _read(standing: Standing, ranges: Any) -> dict[str, tuple[float, float]]:
    if ranges is None:
        return {}
    if not isinstance(ranges, Mapping):
        raise BadInput(f"ranges: {shown(ranges)} is not a mapping. Give {{'u_wall': (0.1, 0.4)}}.", "ranges")
    spans = {}
    for typed, ends in ranges.items():
        variable = standing.model.variable(typed, "ranges")
        name, field = variable.name, f"ranges.{variable.name}"
        if name not in LEVERS:
            raise BadInput(f"ranges: {name} is not simulated over a range. Choose from {', '.join(LEVERS)}.", field)
        if not isinstance(ends, list | tuple | np.ndarray) or len(ends) != 2:
            raise BadInput(f"ranges: {name} cannot be {shown(ends)}. Give a pair: low, high.", field)
        low, high = (variable.encoded(end, "ranges") for end in ends)
        if low > high:
            raise BadInput(f"ranges: {name} runs down from {low:g} to {high:g}. Give the low end first.", field)
        spans[name] = low, high
    return spans
