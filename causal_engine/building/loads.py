"""What one simulation gives."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

from ..arrays import Floats

if TYPE_CHECKING:
    from .geometry.massing import Massing

LOADS = ("heating", "cooling")
PEAKS = ("peak_heating", "peak_cooling")


@dataclass(frozen=True, eq=False)
class Loads:
    """The first axis follows `LOADS`."""

    days: Floats  # kWh on each of 365
    peaks: Floats  # kW: the mean of the highest hour

    @classmethod
    def of_hours(cls, hours: Floats) -> Self:
        return cls(hours.reshape(2, 365, 24).sum(axis=2), hours.max(axis=1))

    @property
    def totals(self) -> dict[str, float]:
        """By outcome."""
        return dict(zip(LOADS + PEAKS, [*self.days.sum(axis=1).tolist(), *self.peaks.tolist()], strict=True))


@dataclass(frozen=True, eq=False)
class Simulation:
    """One EnergyPlus run of a design. It has `loads`, or else EnergyPlus's own words for its `failure`."""

    key: str  # the same for the same input and weather
    site: str  # the `identity` of its climate
    massing: "Massing"  # at the size that was simulated
    design: dict[str, Any]  # every lever, and `use`
    loads: Loads | None
    failure: str = ""
    building: str = ""  # the same for runs that are one massing at several sizes
