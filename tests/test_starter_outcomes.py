"""The further levers and outcomes, presets and sites: against closed forms and physical sense."""

import numpy as np
import pandas as pd
import pytest
from conftest import DESIGN, ENVELOPE, L_PLAN
from pytest import approx

from causal_engine import BadInput, Design, Massing, Study
from causal_engine.building.altered import altered
from causal_engine.building.assumptions import USES
from causal_engine.building.climate import climate_of
from causal_engine.building.presets import CONSTRUCTIONS
from causal_engine.building.starter import climate_from

PLAIN = DESIGN | {"overhang_depth": 0, "heat_recovery": 0}
LOADS = ["heating", "cooling", "peak_heating", "peak_cooling"]


def levels(study, given, outcomes=LOADS, massing=None):
    answer = study.compare(Design(given, massing), Design(given, massing), outcomes)
    return {name: effect.before for name, effect in answer.outcomes.items()}


def test_energy_carbon_and_cost_follow_from_the_loads(starter):
    plant = {"heating_efficiency": 0.8, "cooling_efficiency": 4, "lighting_gain": 6, "equipment_gain": 10}
    factors = {"heating_carbon": 0.1, "electricity_carbon": 0.4, "heating_price": 0.3, "electricity_price": 0.2}
    found = levels(starter, PLAIN | plant | factors, [*starter.outcomes, *starter.further_outcomes])
    area, office = DESIGN["floors"] * DESIGN["footprint_area"], USES["office"]
    fuel = found["heating"] / 0.8
    power = found["cooling"] / 4 + area * 8760 * (6 * office.lighting.mean + 10 * office.equipment.mean) / 1000
    expected = {"delivered_energy": fuel + power, "energy_intensity": (fuel + power) / area}
    expected |= {"carbon": 0.1 * fuel + 0.4 * power, "cost": 0.3 * fuel + 0.2 * power}
    assert {name: found[name] for name in expected} == approx(expected, rel=1e-5)
    for load in starter.outcomes:  # a peak is above the year's mean, and holds for at least a hundred hours' worth
        assert 100 < found[load] / found[f"peak_{load}"] < 8760


def test_a_heat_pump_changes_the_energy_and_not_the_load(starter):
    answer = starter.whatif({"heating_efficiency": (0.9, 3)}, PLAIN, outcomes=["heating", "carbon"])
    assert answer["heating"].effect == 0
    assert answer["carbon"].effect == approx(answer["heating"].before * (0.35 / 3 - 0.2 / 0.9))
    assert any("heat pump" in sentence for sentence in answer.assumptions)
    assert any("heating_carbon = 0.2" in sentence for sentence in answer.assumptions)


def test_the_daylight_factor_is_the_hand_calculation(starter):
    """One room of 20 × 10 × 3 m with 40% glazing, under an open sky: T W θ / (A (1 − R²))."""
    room = Massing.from_plan([(0, 0), (20, 0), (20, 10), (0, 10)], 3, floors=1)
    given = {f"wwr_{side}": 0.4 for side in ("north", "east", "south", "west")} | {"light_transmittance": 0.6}
    answer = starter.whatif({"overhang_depth": 1}, given, massing=room, outcomes=["daylight_factor"])
    daylight = answer["daylight_factor"]
    assert daylight.before == approx(0.6 * (0.8 * 0.4 * 180) * 90 / ((400 + 180) * (1 - 0.5**2)), rel=0.005)
    depth = 1 / (0.4 * 3)  # over the window's height: what is left of the sky is Hottel's crossed strings
    assert daylight.after / daylight.before == approx(np.hypot(1, depth) - depth, rel=0.03)
    assert "estimate" in daylight.label and daylight.per_area is None


@pytest.mark.parametrize(
    ("change", "signs"),
    [
        ({"overhang_depth": 1}, {"heating": 1, "cooling": -1, "peak_cooling": -1, "daylight_factor": -1}),
        ({"heat_recovery": 0.8}, {"heating": -1, "peak_heating": -1, "carbon": -1}),
        ({"ventilation_rate": 15}, {"heating": 1, "peak_heating": 1}),
        ({"cooling_setpoint": 27}, {"cooling": -1, "cost": -1}),
        ({"thermal_mass": (30, 300)}, {"cooling": -1}),
        ({"floor_height": 4.2}, {"heating": 1, "daylight_factor": 1}),
        ({"construction": "uninsulated"}, {"heating": 1, "peak_heating": 1, "energy_intensity": 1}),
    ],
)
def test_levers_act_the_way_they_should(starter, change, signs):
    answer = starter.whatif(change, PLAIN, outcomes=list(signs))
    assert {name: np.sign(effect.effect) for name, effect in answer.outcomes.items()} == signs


def test_heat_recovery_saves_no_more_than_the_ventilation_loses(starter):
    saved = -starter.whatif({"heat_recovery": 0.8}, PLAIN | {"ventilation_rate": 12})["heating"].effect
    conductance = levels(starter, PLAIN | {"ventilation_rate": 12}, ["ventilation"])["ventilation"]
    degree_hours = (DESIGN["heating_setpoint"] - climate_from("chicago").weather.temperature).clip(0).sum()
    assert 0.3 < saved / (0.8 * conductance * degree_hours / 1000) < 1.05


def test_a_whole_turn_changes_nothing_and_a_half_turn_swaps_the_sides(starter, l_shape):
    given = ENVELOPE | {"wwr_south": 0.7, "wwr_north": 0.1}
    assert starter.whatif({"orientation": (-180, 180)}, given, massing=l_shape)["heating"].effect == approx(0, abs=1e-3)
    around = starter.whatif({"orientation": (0, 360)}, given, massing=l_shape)
    assert (around["cooling"].effect, around.warnings) == (approx(0, abs=1e-3), [])
    turned = levels(starter, DESIGN | given | {"orientation": 180})
    assert turned == approx(levels(starter, DESIGN | {"wwr_south": 0.1, "wwr_north": 0.7}), rel=0.005)


def test_turning_by_the_lever_is_turning_the_model(starter):
    given = ENVELOPE | {f"wwr_{side}": 0.4 for side in ("north", "east", "south", "west")}
    slab, turned = (Massing.from_plan([(0, 0), (60, 0), (60, 12), (0, 12)], 12, north=north) for north in (0, 70))
    by_lever = levels(starter, given | {"orientation": 70}, massing=slab)
    assert by_lever == approx(levels(starter, given, massing=turned), rel=0.01)


def test_the_southern_hemisphere_mirrors_the_northern():
    """The same days, half a year apart. The Earth is nearer the sun in January, and the weekdays fall otherwise."""
    chicago, found = climate_from("chicago").weather, []
    for latitude, sunny, shady in ((40, "south", "north"), (-40, "north", "south")):
        plan = [(x, y * np.sign(latitude)) for x, y in L_PLAN]
        study = Study.starter(climate_of(altered(chicago, latitude, 10, 13, 1)))
        given = ENVELOPE | {f"wwr_{sunny}": 0.7, f"wwr_{shady}": 0.1}
        answer = study.whatif({"overhang_depth": (0, 1)}, given, massing=Massing.from_plan(plan, 9))
        found.append([number for effect in answer.outcomes.values() for number in (effect.before, effect.effect)])
    assert found[1] == approx(found[0], rel=0.08)


def test_better_constructions_need_less_heat(starter, l_shape):
    designs = {name: Design({"construction": name}, l_shape) for name in CONSTRUCTIONS}
    assert [place.name for place in starter.rank(designs, "heating").places] == list(CONSTRUCTIONS)[::-1]


def test_a_preset_gives_the_range_of_what_is_undecided(starter):
    for name, ranges in CONSTRUCTIONS.items():
        before = starter.whatif({"u_wall": 0.5}, {"construction": name}).changes[0].before
        assert before == approx(sum(ranges["u_wall"]) / 2, rel=0.02)
    housing = starter.whatif({"area_per_person": 30}, {"use": "Housing"})
    assert housing.changes[0].before == approx(37.5, rel=0.02) and housing.assumptions[0].startswith("Housing")
    with pytest.raises(BadInput, match="Did you mean 'passive house'"):
        starter.whatif({"floors": 3}, {"construction": "passivhaus"})


def test_a_new_use_keeps_the_occupancy_that_is_decided(starter):
    answer = starter.whatif({"use": "housing"}, {"lighting_gain": 5}, outcomes=["lighting_gain", "equipment_gain"])
    assert (answer["lighting_gain"].after, answer["equipment_gain"].after) == approx((5, 4.5))


def test_predictions_take_presets_and_further_outcomes(starter):
    designs = pd.DataFrame({"use": ["housing", "office"], "construction": ["low energy", "uninsulated"], "floors": 3})
    outcomes = ["peak_heating", "carbon"]
    for design in starter.predict(designs, outcomes).to_dict("records"):
        expected = levels(starter, {name: design[name] for name in designs}, outcomes)
        assert {name: design[name] for name in outcomes} == approx(expected, rel=0.01)


def test_levers_are_those_that_reach_the_outcome_by_the_phase(starter):
    def names(study, outcome):
        return {lever.change.name for lever in study.levers(outcomes=[outcome]).levers}

    assert {"heating_efficiency", "heat_recovery", "orientation"} <= names(starter, "carbon")
    daylight = names(starter, "daylight_factor")
    assert {"light_transmittance", "overhang_depth", "wwr_south"} <= daylight and "u_wall" not in daylight
    assert "overhang_depth" in names(starter.at_phase("facade"), "carbon") - names(
        starter.at_phase("massing"), "carbon"
    )


def test_surfaces_share_out_a_further_outcome(starter, l_shape):
    shares = starter.surfaces(l_shape, ENVELOPE, ["peak_heating", "daylight_factor"]).outcomes
    assert all(shares["peak_heating"][part].per_area > 0 for part in ("north", "roof"))
    assert shares["daylight_factor"]["roof"].effect == 0 < shares["daylight_factor"]["south"].effect
