"""Making the starter from EnergyPlus runs.

The runs are too few to teach a balance the weak levers. So they first calibrate the hourly twin, which then gives
many more lessons; and last, the balance learns from both.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from .. import storage
from ..arrays import Floats, Integers
from ..questions.compare import SHAPE_LEVER
from .assembly import starter_model
from .balance import BALANCES, Balance
from .doubts import calibrated
from .examples import Examples
from .facts import climate_facts
from .hourly import Constants
from .inputs import ALL_LEVERS
from .lessons import Lesson
from .loads import Loads
from .runs import table_of
from .sampling import Design, climate_named, placed
from .teaching import Pupil, Weights, taught, usual_character
from .training_designs import MEMBERS, TWIN_MEMBERS, twin_designs
from .twin_fit import fitted_constants

HOME = "usa_il_chicago"
_FIRST_STEPS, _FIRST_RATE, _DECAY = 40_000, 0.004, 0.03
_LAST_STEPS, _LAST_RATE = 2000, 0.0005
_TWIN_SHARE = 1.0  # what the twin's lessons still count for, against EnergyPlus's
_PEAK_EFFORT = 0.4
_FOLDS = 6
_CHECKED = ("loss_rate", "sun_rate")
_OF_CLIMATE = ("mean_temperature", "temperature_swing")


def trained(designs: Sequence[Design], loads: Sequence[Loads], tell: Callable[[str], object]) -> storage.Contents:
    """`designs` are in groups, as `training_designs` gives them."""
    simulated = energyplus_lesson(designs, loads)
    tell("Calibrating the hourly twin")
    constants = fitted_constants(simulated, Constants())
    tell("Running the twin")
    many = twin_designs()
    mimicked = Lesson.by_twin(Examples.of(placed(many)), constants, TWIN_MEMBERS, (d["varied"] for d in many))
    weights = usual_character(mimicked.examples, constants.optics)
    for balance in BALANCES:
        tell(f"Teaching {balance.outcome}")
        weights = schooled(balance, weights, mimicked)
    tell("Finishing on EnergyPlus's runs")
    return finished(designs, loads, simulated, mimicked, weights, constants)


def energyplus_lesson(designs: Sequence[Design], loads: Sequence[Loads]) -> Lesson:
    as_simulated = ((massing.as_storeys(), design, climate) for massing, design, climate in placed(designs))
    groups = np.arange(len(designs)).reshape(-1, MEMBERS)
    return Lesson.by_energyplus(Examples.of(as_simulated), loads, groups, (design["varied"] for design in designs))


def schooled(balance: Balance, shared: Weights, mimicked: Lesson) -> Weights:
    weights = shared | balance.first_weights(np.random.default_rng(0))
    steps = round(_FIRST_STEPS * (_PEAK_EFFORT if balance.is_peak else 1))
    return taught(weights, [(Pupil(balance, mimicked.examples, weights), mimicked, 1)], steps, _FIRST_RATE, _DECAY)


def finished(
    designs: Sequence[Design],
    loads: Sequence[Loads],
    simulated: Lesson,
    mimicked: Lesson,
    weights: Weights,
    constants: Constants,
) -> storage.Contents:
    """Intervals come from folds that each leave out some climates, with all the altered copies of them."""
    sources = np.unique([design["climate"].partition("|")[0] for design in designs], return_inverse=True)[1]
    folds = sources[simulated.groups[:, 0]] % _FOLDS
    reshaped = np.array([design["varied"] == SHAPE_LEVER for design in designs])[simulated.groups[:, 1:]]
    learned, reshaping = {}, {}
    for balance in BALANCES:
        weights, held_out = _cross_taught(balance, weights, simulated, mimicked, folds)
        learned[balance.outcome], reshaping[balance.outcome] = calibrated(
            balance.outcome, simulated, held_out, reshaped
        )

    facts = [climate_facts(climate) for climate in simulated.examples.climates]
    seen = {name: simulated.examples.nodes[name] for name in _CHECKED}
    seen |= {name: np.array([own[name] for own in facts]) for name in _OF_CLIMATE}
    ranges = {name: (float(values.min()), float(values.max())) for name, values in seen.items()}
    ranges |= {name: lever.simulated for name, lever in ALL_LEVERS.items()}
    site: dict[str, Any] = {"climate": climate_named(HOME).to_dict(), "weights": weights, "reshaping": reshaping}
    site |= {"constants": tuple(constants), "refinements": ()}
    sites = [simulated.examples.climates[k].identity for k in simulated.examples.sites]
    return storage.Contents(starter_model(learned, ranges), table_of(designs, loads, sites), site=site)


def _cross_taught(
    balance: Balance, weights: Weights, simulated: Lesson, mimicked: Lesson, folds: Integers
) -> tuple[Weights, Floats]:
    """The weights from all the runs, and each run's estimate from the folds that it is not in."""
    pupil, replayed = Pupil(balance, simulated.examples, weights), Pupil(balance, mimicked.examples, weights)

    def on(groups: Integers) -> Weights:
        lessons = [(pupil, simulated.only(groups), 1.0), (replayed, mimicked, _TWIN_SHARE)]
        return taught(weights, lessons, _LAST_STEPS, _LAST_RATE)

    held_out = np.empty(len(simulated.examples))
    for fold in np.unique(folds):
        rows = simulated.groups[folds == fold]
        held_out[rows] = pupil.estimates(on(np.flatnonzero(folds != fold)))[rows]
    return on(np.arange(len(folds))), held_out
