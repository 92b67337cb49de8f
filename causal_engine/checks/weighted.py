"""What weighting makes of an effect."""

from dataclasses import dataclass

from ..errors import listed
from ..variables import rounded


@dataclass
class Estimate:
    """`low` and `high` bound a 90% interval, which counts the error of the fitted chances."""

    effect: float
    low: float
    high: float

    def __str__(self) -> str:
        effect, low, high = (rounded(value, "+") for value in (self.effect, self.low, self.high))
        return f"{effect} (90% interval {low} to {high})"


@dataclass
class Overlap:
    """The rows at one level of the cause."""

    level: str
    rows: int
    effective_rows: float  # what they are worth after weighting
    least_chance: float  # of this level, in any row
    #: How many of them had a chance of the second level in each tenth from 0 to 1.
    histogram: list[int]


@dataclass
class Balance:
    """How far apart the two groups are in one adjusted variable, in its standard deviations."""

    name: str
    unweighted: float
    weighted: float


@dataclass
class Weighting:
    """The mean effect over all rows. For a yes/no outcome it is a difference of probabilities."""

    cause: str
    outcome: str
    adjusted_for: list[str]
    naive: Estimate
    weighted: Estimate
    doubly_robust: Estimate
    overlap: list[Overlap]  # before, after
    balance: list[Balance]
    warnings: list[str]

    def __str__(self) -> str:
        before, after = self.overlap
        lines = [
            f"{self.cause} from {before.level} to {after.level}, on {self.outcome}, "
            f"adjusted for {listed(self.adjusted_for or ['nothing'])}:",
            f"  plain difference {self.naive}",
            f"  weighted         {self.weighted}",
            f"  doubly robust    {self.doubly_robust}",
        ]
        lines += [
            f"  Overlap: {side.rows:,} rows at {side.level} are worth {side.effective_rows:,.0f} after weighting, "
            f"and no row's chance of it is below {side.least_chance:.2g}."
            for side in self.overlap
        ]
        lines += [
            f"  Balance: {b.name} differs by {b.unweighted:.2f} standard deviations, and {b.weighted:.2f} weighted."
            for b in self.balance
        ]
        return "\n".join([*lines, *self.warnings])
