import math

import numpy as np
import pytest
from conftest import DESIGN, ENVELOPE, L_PLAN
from pytest import approx
from test_massing import box, gabled

from causal_engine import BadInput, Massing, OutsideData, Study
from causal_engine.building.inputs import LEVERS

TALLER = {"floor_height": (3.0, 3.2)}


def followers(answer):
    return {movement.name: (movement.before, movement.after) for movement in answer.follows}


def test_taller_floors_stretch_the_massing(starter, l_shape):
    answer = starter.whatif(TALLER, {"wwr_south": 0.4}, massing=l_shape)
    assert followers(answer)["facade_area"] == approx((132 * 9, 132 * 9.6))
    assert followers(answer)["volume"] == approx((728 * 9, 728 * 9.6))
    assert "floor_area" not in followers(answer)
    heating = answer["heating"]
    assert heating.spread[0] < heating.low < heating.effect < heating.high < heating.spread[1]
    assert heating.per_area.effect == approx(heating.effect / (3 * 728))
    signs = {path.via[0]: np.sign(path.effect) for path in heating.paths}
    assert signs.items() >= {"window_conduction": 1, "wall_conduction": 1, "infiltration": 1, "solar_gain": -1}.items()
    assert "Chicago" in answer.assumptions[0]
    assert any("assuming about 3.3 m" in sentence for sentence in answer.assumptions)
    assert "wwr_north" in answer.undecided and "wwr_south" not in answer.undecided


def test_a_massing_of_the_default_box_is_the_default(starter):
    depth = math.sqrt(DESIGN["footprint_area"] / 1.5)
    massing = Massing.from_mesh(*box(1.5 * depth, depth, DESIGN["floors"] * DESIGN["floor_height"]))
    with_massing, without = (starter.whatif({"wwr_south": 0.6}, DESIGN, massing=m)["cooling"] for m in (massing, None))
    assert (with_massing.before, with_massing.effect, with_massing.low) == approx(
        (without.before, without.effect, without.low)
    )


@pytest.mark.parametrize("change", [{"floors": 7}, {"floor_height": 4.0}, {"footprint_area": 900.0, "floors": 4}])
@pytest.mark.parametrize("meshes", [[box(30, 20, 6), box(12, 12, 12, (0, 0, 6))], [gabled()]], ids=["podium", "gable"])
def test_a_change_gives_what_the_resized_massing_measures(starter, meshes, change):
    massing = Massing.from_meshes(meshes, floor_height=3)
    sizes = {"floors": massing.floors, "floor_height": 3, "footprint_area": massing.footprint_area} | change
    resized, names = massing.resized(**sizes), ["floor_area", "facade_area", "roof_area", "volume"]
    answer = starter.whatif(change, ENVELOPE, massing=massing, outcomes=[*names, "heating"])
    assert [answer[name].after for name in names] == approx([getattr(resized, name) for name in names])
    assert answer["heating"].after == approx(
        starter.whatif({"u_wall": 1}, ENVELOPE, massing=resized)["heating"].before, rel=1e-3
    )
    assert list(answer["heating"].levers) == [name for name in LEVERS if name in change]
    assert sum(answer["heating"].levers.values()) == approx(answer["heating"].effect)


def test_holding_a_total_rescales_its_parts(starter):
    glazing = {
        f"wwr_{side}": ratio
        for side, ratio in zip(("north", "east", "south", "west"), (0.2, 0.3, 0.6, 0.4), strict=True)
    }
    held = starter.whatif(TALLER, DESIGN | glazing, hold=["window_area"])["heating"]
    by_hand = TALLER | {name: (ratio, ratio * 3 / 3.2) for name, ratio in glazing.items()}
    assert held.effect == approx(starter.whatif(by_hand, DESIGN)["heating"].effect)
    paths = {path.via[0] for path in held.paths}
    assert paths >= {"wall_conduction", "infiltration"} and "window_conduction" not in paths


def test_a_hold_that_cannot_be_built_is_refused(starter):
    with pytest.raises(BadInput, match="wall_area would be -"):
        starter.whatif({"floors": 1}, DESIGN, hold=["window_area"])


def test_a_metered_load_is_the_baseline(starter):
    modelled = starter.whatif({"u_window": 0.9}, DESIGN)["heating"]
    metered = starter.whatif({"u_window": 0.9}, DESIGN | {"heating": 1.5 * modelled.before})["heating"]
    assert (metered.before, metered.effect) == approx((1.5 * modelled.before, 1.5 * modelled.effect))


def test_a_high_metered_load_points_to_a_poor_envelope(starter, l_shape):
    usual = starter.whatif({"u_window": 0.9}, massing=l_shape)["heating"].before
    low, high = (
        starter.whatif({"u_window": 0.9}, {"heating": load}, massing=l_shape) for load in (0.6 * usual, 1.5 * usual)
    )
    assert low.changes[0].before < 1.3 < 1.4 < high.changes[0].before
    assert high["heating"].before == approx(1.5 * usual)


def test_north_decides_which_glass_gets_the_sun(starter):
    def more_glass(side, north):
        slab = Massing.from_mesh(*box(60, 12, 12), north=north)
        return starter.whatif({f"wwr_{side}": (0.2, 0.6)}, ENVELOPE, massing=slab)

    assert more_glass("south", 0)["heating"].effect < 0 < more_glass("north", 0)["heating"].effect
    assert more_glass("west", 90)["cooling"].effect > 3 * more_glass("west", 0)["cooling"].effect


@pytest.mark.parametrize("seed", range(20))
def test_any_question_adds_up_and_reverses(starter, seed):
    random = np.random.default_rng(seed)
    values = {name: lever.at(random.random(3), lever.preset).tolist() for name, lever in LEVERS.items()}
    change = {
        name: values[name][:2] for name in random.choice(list(LEVERS), random.integers(1, 5), replace=False).tolist()
    }
    given = {name: values[name][2] for name in LEVERS if random.random() < seed / 15}
    back = starter.whatif({name: pair[::-1] for name, pair in change.items()}, given)
    for name, effect in starter.whatif(change, given).outcomes.items():
        assert effect.before >= 0 and effect.low <= effect.effect <= effect.high
        assert sum(path.effect for path in effect.paths) == approx(effect.effect, abs=1e-5)
        assert (back[name].effect, back[name].high) == approx((-effect.effect, -effect.low))


@pytest.mark.parametrize(
    ("given", "options", "message"),
    [
        ({"floors": 4, "floor_height": 3}, {}, "make 12 m, but the massing is 9 m"),
        ({"floors": 2}, {"floors": 3}, "contradicts the massing's 3 floors"),
        ({"footprint_area": 500}, {}, "contradicts the massing, which measures 728 m²"),
        ({"volume": 9000}, {}, "volume = 9,000 m³ contradicts"),
        ({"wwr_south": 40}, {}, "wwr_south cannot be 40. Give a number from 0 to 1"),
        ({"floors": 2.5}, {}, "whole number"),
        ({"too_cold": 1}, {}, "no variable 'too_cold'"),
    ],
)
def test_facts_must_fit_the_massing_and_their_domains(starter, given, options, message):
    with pytest.raises(BadInput, match=message):
        starter.whatif(TALLER, given, massing=Massing.from_plan(L_PLAN, 9, **options))


def test_a_design_beyond_the_runs_is_flagged_and_then_refused(starter):
    assert "floors = 80" in starter.whatif({"floors": 80}, DESIGN).warnings[0]
    assert "footprint_area = 40" in starter.whatif({"footprint_area": 40}, DESIGN).warnings[0]
    with pytest.raises(OutsideData, match="floor_height = 9"):
        starter.whatif({"floor_height": 9}, DESIGN)


def test_weather_moves_the_loads_and_widens_the_interval(starter, epw_files):
    home = starter.whatif(TALLER, DESIGN)
    assert Study.starter(weather=epw_files["usa_il_chicago"]).whatif(TALLER, DESIGN)["heating"].low == approx(
        home["heating"].low
    )
    miami = Study.starter(weather=epw_files["usa_fl_miami"]).whatif(TALLER, DESIGN)
    assert "Miami" in miami.assumptions[0] and miami.model != home.model
    assert 0 <= miami["heating"].before < 0.05 * home["heating"].before
    assert miami["cooling"].before > 2 * home["cooling"].before
    assert miami["cooling"].high - miami["cooling"].low > home["cooling"].high - home["cooling"].low
