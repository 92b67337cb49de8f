"""Making the starter from EnergyPlus runs.

The runs are too few to teach a balance the weak levers. So they first calibrate the hourly twin, which then gives
the balance many more lessons. The balance never sees the runs, so its errors on them set its intervals.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from .. import storage
from ..questions.compare import SHAPE_LEVER
from .assembly import starter_model
from .balance import BALANCES
from .doubts import calibrated
from .examples import Examples
from .facts import climate_facts
from .hourly import Constants
from .inputs import ALL_LEVERS
from .lessons import Lesson
from .loads import Loads
from .runs import table_of
from .sampling import Design, climate_named, placed
from .teaching import Pupil, taught, usual_character
from .training_designs import MEMBERS, TWIN_MEMBERS, twin_designs
from .twin_fit import fitted_constants

HOME = "usa_il_chicago"
_STEPS, _PEAK_STEPS, _RATE, _DECAY = 50_000, 20_000, 0.004, 0.02
_CHECKED = ("loss_rate", "sun_rate")
_OF_CLIMATE = ("mean_temperature", "temperature_swing")


def trained(designs: Sequence[Design], loads: Sequence[Loads], tell: Callable[[str], object]) -> storage.Contents:
    """`designs` are in groups, as `training_designs` gives them."""
    as_simulated = ((massing.as_storeys(), design, climate) for massing, design, climate in placed(designs))
    groups, varied = np.arange(len(designs)).reshape(-1, MEMBERS), np.array([design["varied"] for design in designs])
    simulated = Lesson.by_energyplus(Examples.of(as_simulated), loads, groups, varied)
    tell("Calibrating the hourly twin")
    constants = fitted_constants(simulated, Constants())
    tell("Running the twin")
    many = twin_designs()
    mimicked = Lesson.by_twin(Examples.of(placed(many)), constants, TWIN_MEMBERS, (d["varied"] for d in many))

    weights, learned, reshaping = usual_character(mimicked.examples, constants.optics), {}, {}
    for balance in BALANCES:
        name, steps = balance.outcome, _PEAK_STEPS if balance.is_peak else _STEPS
        tell(f"Teaching {name}")
        weights |= balance.first_weights(np.random.default_rng(0))
        weights = taught(weights, Pupil(balance, mimicked.examples, weights), mimicked, steps, _RATE, _DECAY)
        estimates = Pupil(balance, simulated.examples, weights).estimates(weights)
        learned[name], reshaping[name] = calibrated(name, simulated, estimates, varied[groups[:, 1:]] == SHAPE_LEVER)

    site: dict[str, Any] = {"climate": climate_named(HOME).to_dict(), "weights": weights, "reshaping": reshaping}
    site |= {"constants": tuple(constants), "refinements": ()}
    sites = [simulated.examples.climates[k].identity for k in simulated.examples.sites]
    model = starter_model(learned, _ranges(simulated.examples))
    return storage.Contents(model, table_of(designs, loads, sites), site=site)


def _ranges(examples: Examples) -> dict[str, tuple[float, float]]:
    facts = [climate_facts(climate) for climate in examples.climates]
    seen = {name: examples.nodes[name] for name in _CHECKED}
    seen |= {name: np.array([own[name] for own in facts]) for name in _OF_CLIMATE}
    ranges = {name: (float(values.min()), float(values.max())) for name, values in seen.items()}
    return ranges | {name: lever.simulated for name, lever in ALL_LEVERS.items()}
