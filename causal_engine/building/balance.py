"""The heat balance of each period of the year, calibrated to EnergyPlus.

A *case* is one weighted sum of the flows, as for a cold Monday morning under the roof, or a sunny afternoon; it needs
plant where that sum is positive. A load is the sum of its cases, and a peak is the highest. The weights depend on the
building's character (its time constant, its use, the share of it under the roof), and never on the climate, which is
why the balance carries over to any site.

Where no plant runs, the building drifts into the dead band, and carries that into the next hours and days. This is the
only way in which one set point reaches the other's load.
"""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from .climate import PERIODS
from .nodes import Nodes
from .terms import FEATURES, FLOWS, SUN_STEADY


class Balance(NamedTuple):
    outcome: str
    load: str
    cases: int = 6
    drifts: int = 2
    hidden: int = 16  # mixtures of the character
    traits: int = 4  # summaries of those, which the cases' weights are linear in

    @property
    def is_peak(self) -> bool:
        return self.outcome != self.load

    def add_to(self, nodes: Nodes) -> None:
        """The last node is `{outcome}_balance`, in kWh/m² a year or in W/m²."""
        load, flows, cases, carried = self.load, len(FLOWS[self.load]), self.cases * PERIODS, 3 * self.drifts
        rows = cases + self.drifts * PERIODS

        def node(name: str, label: str, formula: str | None = None) -> None:
            nodes.profile(f"{self.outcome}_{name}", label, formula and formula.replace("$", f"{self.outcome}_"))

        def by_traits(weights: str) -> str:
            return f"product($traits, ${weights}_weights, {self.traits + 2})"

        for name in self.first_weights(np.random.default_rng(0)):
            node(name.removeprefix(f"{self.outcome}_"), "Calibrated weights")
        mixed = f"product(standard_character, $hidden_weights, {FEATURES + 1})"
        node("hidden", "Mixtures of the character", f"join(soft_positive({mixed}, 1), 1)")
        node("traits", "The building's traits", f"join(product($hidden, $trait_weights, {self.hidden + 1}), use, 1)")
        for kind, sizes, count in (("flow", f"{load}_sizes", flows), ("sun", "sun_sizes", len(SUN_STEADY))):
            effective = f"{sizes} * product($hidden, ${kind}_size_weights, {self.hidden + 1})"
            node(
                f"{kind}_shares",
                "Each flow's part in each sum",
                f"scaled_columns({by_traits(kind)}, {effective}, {count})",
            )
        outdoors, indoors = (f"product($flow_shares, {load}_{side}, {flows})" for side in ("drivers", "indoors"))
        sun = f"product($sun_shares, sun_flows, {len(SUN_STEADY)})"
        node("sums", "Weighted sums of the flows, in W/m²", f"{outdoors} - {load}_setpoint * {indoors} + {sun}")
        node("floating", "Kelvins past the set point, with no plant", f"part($sums, {cases}, {rows}) / loss_rate")
        held = "soft_positive($floating, $corners) - soft_positive($floating - dead_band, $corners)"
        node("drift", "Kelvins into the dead band, that day and before", f"product({held}, memory, {PERIODS})")
        stored = f"product({by_traits('drift')} * storage_rate, $drift, {carried})"
        node("cases", "Each case's need for plant", f"positive(part($sums, 0, {cases}) + {stored})")
        days = "product($weekday_weights * (1 - use) + $day_weights, calendar, 3)"
        if self.is_peak:
            node("highest", "Each case's peak", f"$cases * {days}")
            self._add_highest(nodes, cases)
            return
        node("hours", "Each case's thousands of hours", f"{days} * product($day_ones, kilohours, 1)")
        nodes.detail(
            f"{load}_balance", f"The balance's {load}", "kWh/year per m²", f"sum_over({load}_cases * {load}_hours)"
        )

    def _add_highest(self, nodes: Nodes, width: int) -> None:
        """By halves, since only the larger of two has an exact chord."""
        name = f"{self.outcome}_highest"
        while width > 1:
            half = (width + 1) // 2
            first, second = f"part({name}, 0, {half})", f"part({name}, {width - half}, {width})"
            name, width = f"{self.outcome}_highest_of_{half}", half
            nodes.profile(name, "The higher of each two", f"{first} + positive({second} - {first})")
        nodes.detail(f"{self.outcome}_balance", f"The balance's peak {self.load}", "W/m²", f"{name} + 0")

    def first_weights(self, random: np.random.Generator) -> dict[str, Floats]:
        """Every case starts as the steady balance, a little off."""
        shares = np.r_[np.full(self.cases, 1 if self.is_peak else 1 / self.cases), np.full(self.drifts, -1)]
        shares = shares[:, None] * (-1 if self.load == "heating" else 1)
        weights = {
            "hidden_weights": random.normal(0, FEATURES**-0.5, (FEATURES + 1, self.hidden)),
            "trait_weights": random.normal(0, 0.5 * self.hidden**-0.5, (self.hidden + 1, self.traits)),
            "drift_weights": random.normal(0, 0.003, (self.traits + 2, self.cases, 3 * self.drifts)),
            "weekday_weights": np.zeros((self.cases, 3)),
        }
        for kind, steady in (("flow", [flow.real for flow in FLOWS[self.load]]), ("sun", SUN_STEADY)):
            sums = weights[f"{kind}_weights"] = random.normal(0, 0.003, (self.traits + 2, len(shares), len(steady)))
            sums[-1] = shares * (steady + random.normal(0, 0.2, sums.shape[1:]))
            weights[f"{kind}_size_weights"] = np.outer(np.arange(self.hidden + 1) == self.hidden, np.ones(len(steady)))
        fixed = {
            "day_weights": np.tile([1.0, 0, 0], self.cases),
            "day_ones": np.ones(self.cases),
            "corners": np.full(self.drifts * PERIODS, 1.5),
        }
        return {f"{self.outcome}_{name}": value.ravel() for name, value in (weights | fixed).items()}


BALANCES = [
    Balance("heating", "heating"),
    Balance("cooling", "cooling"),
    Balance("peak_heating", "heating", cases=2, drifts=1),
    Balance("peak_cooling", "cooling", cases=2, drifts=1),
]
