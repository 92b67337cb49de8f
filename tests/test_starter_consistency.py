"""Answers of the starter that must agree with each other, and designs that none may answer for."""

import pandas as pd
import pytest
from conftest import DESIGN
from pytest import approx

from causal_engine import BadInput, Design, Massing
from causal_engine.building.facts import box_facts, form_facts
from causal_engine.building.scope import Scope, form_of
from causal_engine.building.starter import named_climate
from causal_engine.questions.question import Change, Question

WALLS = {"u_wall": (0.3, 0.2)}


def test_a_fact_of_a_later_phase_changes_nothing(starter):
    early = starter.at_phase("massing")
    plain, told = (early.whatif({"floor_height": 3.6}, given) for given in ({}, {"heat_recovery": 0, "u_wall": 1}))
    assert told.outcomes == plain.outcomes
    assert "Wall U-value stays undecided" in told.assumptions[0] and "Heat recovery" in told.assumptions[1]


@pytest.mark.parametrize(
    "change, given",
    [
        (WALLS, {"heating_setpoint": 26}),
        (WALLS, {"cooling_setpoint": 19}),
        ({"heating_setpoint": (21, 26)}, {}),
        ({"cooling_setpoint": 21}, {}),
    ],
)
def test_crossed_set_points_are_refused(starter, change, given):
    with pytest.raises(BadInput, match=r"heating_setpoint .* is above cooling_setpoint"):
        starter.whatif(change, given)


def test_crossed_set_points_are_refused_in_a_table(starter):
    with pytest.raises(BadInput, match=r"heating_setpoint \(26 °C\) is above cooling_setpoint \(25 °C\)"):
        starter.predict(pd.DataFrame({"heating_setpoint": [21, 26]}))


def test_levers_part_equal_set_points(starter):
    steps = {x.change.name: x.change for x in starter.levers({"heating_setpoint": 22, "cooling_setpoint": 22}).levers}
    assert steps["heating_setpoint"].after < 22 < steps["cooling_setpoint"].after


def test_a_ranking_across_presets_adds_up(starter):
    givens = {"office": {}, "homes": {"use": "housing"}, "tight": {"construction": "passive house"}}
    ranked = starter.rank({name: Design(given) for name, given in givens.items()})
    assert any("presets differ" in line for line in ranked.assumptions)
    for ahead, place in zip(ranked.places, ranked.places[1:], strict=False):
        assert 0 <= place.behind == approx(place.value - ahead.value, rel=1e-6)


def test_a_word_leaves_a_default_undecided(starter):
    assert starter.whatif(WALLS, {"heat_recovery": "Undecided"}) == starter.whatif(WALLS, {"heat_recovery": None})


def test_runs_of_a_hut_do_not_speak_for_a_tower_of_its_proportions():
    def asked(width, floors, /, **changes):
        massing = Massing.from_plan([(0, 0), (width, 0), (width, width), (0, width)], 3 * floors)
        given = form_facts(massing, floors) | box_facts(named_climate("chicago")) | {"use": 0, "floors": floors}
        return Question(given, changes, frozenset(), ())

    form, spans = form_of(asked(8, 1).given), {"floors": (1, 1), "footprint_area": (64, 64)}
    scope = Scope("", 0, [form, form], spans, {}, {}, {}, {})
    assert scope.fits(asked(9, 2)) and scope.fits(asked(8, 1, floors=Change(None, 30)))
    assert not scope.fits(asked(40, 1)) and not scope.fits(asked(8, 30))


def test_what_is_no_run_is_refused(starter):
    with pytest.raises(BadInput, match="is no run"):
        starter.refined(None)


def test_an_edge_that_stands_for_physics_is_not_called_missing(starter):
    assert ("solar_gain", "cooling") in starter.named_graph.edges
    with pytest.raises(BadInput, match="are physics"):
        starter.edit("remove solar_gain -> cooling")


def test_a_heating_bill_is_the_baseline_of_a_fully_given_design(starter):
    given = DESIGN | {"heating_energy": 60_000, "heating_efficiency": 0.8}
    answer = starter.whatif({"u_wall": 0.15}, given, outcomes=["heating", "heating_energy"])
    assert (answer["heating"].before, answer["heating_energy"].before) == pytest.approx((48_000, 60_000))


def test_a_party_wall_cannot_vanish_without_becoming_facade(starter):
    with pytest.raises(BadInput, match="two contexts"):
        starter.whatif({"party_wall_area": 0})


def test_another_site_keeps_the_phase(starter):
    moved, phased = starter.at_phase("massing").at("miami"), starter.at("miami").at_phase("massing")
    assert moved.whatif({"floors": 3}, {"u_wall": 0.5}) == phased.whatif({"floors": 3}, {"u_wall": 0.5})
