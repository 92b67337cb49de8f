"""How the building is used and built, beyond its levers. EnergyPlus and the heat balance both read these."""

from typing import NamedTuple

Day = tuple[float, ...]  # for each hour, in standard time


class Week(NamedTuple):
    weekday: Day
    weekend: Day

    @property
    def mean(self) -> float:
        return (5 * sum(self.weekday) + 2 * sum(self.weekend)) / 168


class Use(NamedTuple):
    """Shares of the full gain or flow, and the kelvins by which each set point relaxes."""

    people: Week
    lighting: Week
    equipment: Week
    fresh_air: Week
    heating_setback: Week
    cooling_setback: Week
    air_per_floor_area: float  # L/s per m², besides the air for each person


def _day(steps: dict[int, float]) -> Day:
    """From the hours at which each value starts."""
    return tuple(steps[max(start for start in steps if start <= hour)] for hour in range(24))


def _on_weekdays(start: int, on: float, off: float) -> Week:
    return Week(_day({0: off, start: on, 18: off}), _day({0: off}))


def _every_day(steps: dict[int, float]) -> Week:
    return Week(_day(steps), _day(steps))


USES = {
    "office": Use(
        people=_on_weekdays(8, 1, 0),
        lighting=_on_weekdays(8, 1, 0.05),
        equipment=_on_weekdays(8, 1, 0.25),
        fresh_air=_on_weekdays(8, 1, 0),
        heating_setback=_on_weekdays(7, 0, 4),
        cooling_setback=_on_weekdays(7, 0, 4),
        air_per_floor_area=0.7,
    ),
    "housing": Use(
        people=_every_day({0: 1, 8: 0.4, 18: 1}),
        lighting=_every_day({0: 0.05, 6: 0.5, 8: 0.1, 18: 1, 23: 0.05}),
        equipment=_every_day({0: 0.4, 6: 0.6, 18: 1, 23: 0.4}),
        fresh_air=_every_day({0: 1}),
        heating_setback=_every_day({0: 2, 6: 0, 23: 2}),
        cooling_setback=_every_day({0: 0}),
        air_per_floor_area=0.15,
    ),
}

PERSON_GAIN = 75.0  # W sensible
LEAKAGE_DIVISOR = 20.0  # infiltration is the leakage at 50 Pa over this

LAPSE = 0.0065  # K by which the air cools for each metre up, as EnergyPlus has it
GROUND_SWING = 0.4  # share of last month's departure from the annual mean temperature that reaches the ground
GROUND_REFLECTANCE = 0.2
SOLAR_ABSORPTANCE = 0.6
