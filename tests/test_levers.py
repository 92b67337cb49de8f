"""Levers, comparisons and flows, against single what-ifs and closed forms."""

from collections import defaultdict

import numpy as np
import pandas as pd
import pytest
from conftest import DESIGN, ENVELOPE, L_PLAN
from pytest import approx

from causal_engine import BadInput, Design, Massing, NotIdentifiable, Study
from causal_engine.building.geometry.triangles import prism
from causal_engine.building.inputs import LEVERS


def box(width, depth, height, **options):
    return Massing.from_plan([(0, 0), (width, 0), (width, depth), (0, depth)], height, **options)


def podium():
    return Massing.from_meshes([prism([(0, 0), (40, 0), (40, 30), (0, 30)], 0, 7), prism(L_PLAN, 7, 21)], floors=6)


def numbers(effect):
    return (effect.before, effect.effect, effect.low, effect.high, *effect.spread)


@pytest.mark.parametrize(
    ("given", "massing"),
    [(DESIGN, None), ({}, None), (ENVELOPE, podium), ({"wwr_south": 0.85, "heating": 70_000}, podium)],
)
def test_each_lever_is_the_what_if_of_its_step(starter, given, massing):
    massing = massing and massing()
    found = starter.levers(given, massing).levers
    assert {lever.change.name for lever in found} == set(LEVERS)
    for lever in found:
        single = starter.whatif({lever.change.name: lever.change.after}, given, massing=massing)
        for name, effect in lever.outcomes.items():
            assert numbers(effect) == approx(numbers(single[name]), rel=1e-5, abs=1e-4)
    sizes = [abs(lever.outcomes["heating"].per_area.effect) for lever in found]
    assert sizes == sorted(sizes, reverse=True)


def test_a_step_stays_inside_the_data(starter):
    found = starter.levers(DESIGN | {"wwr_south": 0.85})
    steps = {lever.change.name: lever.change.after for lever in found.levers}
    assert (steps["wwr_south"], steps["wwr_north"]) == approx((0.65, 0.6))
    assert not found.warnings


def test_a_table_has_a_lever_for_each_other_level_and_none_for_what_is_confounded(shed_study):
    found = shed_study.levers({"Width": 10, "Depth": 5, "U": 0.4, "Colour": "grey"}).levers
    colours = {lever.change.after: lever.outcomes["Load"].effect for lever in found if lever.change.name == "Colour"}
    assert colours == approx({"dark": -4, "white": 2}, rel=0.05)

    a, w, noise = np.random.default_rng(0).normal(size=(3, 200))
    study = Study.from_table(pd.DataFrame({"a": a, "w": w, "y": a + w + noise}), ["y"], graph="a -> y w -> y a <-> y")
    found = study.levers()
    assert ([lever.change.name for lever in found.levers], list(found.refused)) == (["w"], ["a"])


def test_a_comparison_runs_from_one_design_to_the_other_and_splits_by_cause(starter):
    old = Design(ENVELOPE, box(30, 20, 12, floors=4))
    new = Design(ENVELOPE | {"u_wall": 0.15}, Massing.from_plan(L_PLAN, 13.2, floors=4, north=25))
    answer = starter.compare(old, new)
    for name, effect in answer.outcomes.items():
        sides = [starter.whatif({"u_roof": 0.2}, side.given, massing=side.massing)[name].before for side in (old, new)]
        assert (effect.before, effect.after) == approx(sides)
        assert set(effect.levers) == {"shape", "footprint_area", "floor_height", "u_wall"}
        assert sum(effect.levers.values()) == approx(effect.effect)
        assert sum(path.effect for path in effect.paths) == approx(effect.effect)
        assert starter.compare(new, old)[name].low == approx(-effect.high)
    assert answer["heating"].levers["u_wall"] < 0 < answer["heating"].levers["footprint_area"]


def test_a_stretched_massing_is_a_change_of_floor_height_alone(starter):
    old, new = (Massing.from_plan(L_PLAN, height, floors=3) for height in (9, 9.6))
    compared = starter.compare(Design({}, old), Design({}, new))["heating"]
    # The taller one's shading is measured afresh, where the what-if reads it from a table.
    assert numbers(compared) == approx(numbers(starter.whatif({"floor_height": 3.2}, massing=old)["heating"]), rel=0.02)
    assert list(compared.levers) == ["floor_height"]
    shaded = Massing.from_plan(L_PLAN, 9.6, floors=3, context=[prism([(0, -20), (40, -20), (40, -8), (0, -8)], 0, 15)])
    assert set(starter.compare(Design({}, old), Design({}, shaded))["heating"].levers) == {"floor_height", "shape"}


def test_deciding_an_input_and_undeciding_it_are_mirror_images(starter, l_shape):
    undecided, decided = Design({}, l_shape), Design({"u_window": 0.9}, l_shape)
    effect = starter.whatif({"u_window": 0.9}, massing=l_shape)["heating"].effect
    assert starter.compare(undecided, decided)["heating"].effect == approx(effect)
    assert starter.compare(decided, undecided)["heating"].effect == approx(-effect)
    same = starter.compare(decided, decided)["heating"]
    assert (same.effect, same.low, same.high, same.levers) == (approx(0, abs=1e-6),) * 3 + ({},)


def test_designs_are_compared_by_their_inputs(starter):
    with pytest.raises(BadInput, match="heating follows from other variables"):
        starter.compare(Design({"heating": 50_000}), Design())
    with pytest.raises(BadInput, match=r"baseline: .* is not a design"):
        starter.compare({"floors": 3}, Design())


def test_massings_are_ranked_by_intensity_with_paired_intervals(starter):
    forms = {"thin": box(90, 10, 13.2), "compact": box(33, 27, 13.2), "L": Massing.from_plan(L_PLAN, 13.2)}
    ranking = starter.rank({name: Design(ENVELOPE, massing) for name, massing in forms.items()})
    assert ranking.places[0].name == "compact"
    for place in ranking.places:
        answer = starter.whatif({"u_roof": 0.2}, ENVELOPE, massing=forms[place.name])
        assert place.value == approx(sum(answer[name].per_area.before for name in answer))
    assert [place.behind for place in ranking.places[1:]] == approx(np.diff([p.value for p in ranking.places]))
    assert not ranking.places[1].too_close


def test_designs_that_the_data_cannot_part_are_too_close_to_call():
    a, b, noise = np.random.default_rng(1).uniform(0, 1, (3, 60))
    study = Study.from_table(pd.DataFrame({"a": a, "b": b, "y": a + b + noise}), ["y"], inputs=["a", "b"])
    designs = {"one": {"a": 0.2, "b": 0.8}, "other": {"a": 0.8, "b": 0.2}, "best": {"a": 0.1, "b": 0.1}}
    places = study.rank({name: Design(given) for name, given in designs.items()}).places
    assert (places[0].name, [place.too_close for place in places]) == ("best", [False, False, True])


def test_flows_along_edges_match_a_linear_model():
    table = pd.DataFrame(np.random.default_rng(2).uniform(0, 1, (30, 1)), columns=["x"])
    formulas = {"m": "2 * x", "n": "3 * m + x", "y": "n - m + 5 * x"}
    flows = Study.from_table(table, ["y"], graph="dag { x }", formulas=formulas).flows({"x": (0.25, 0.75)})["y"]
    expected = {("x", "m"): 2, ("x", "n"): 0.5, ("m", "n"): 3, ("m", "y"): -1, ("n", "y"): 3.5, ("x", "y"): 2.5}
    assert {(flow.cause, flow.to): flow.effect for flow in flows} == approx(expected)


def test_what_enters_a_mediator_leaves_it(starter):
    question = {"change": {"floors": 8, "wwr_south": 0.6}, "massing": podium()}
    answer, balance = starter.whatif(**question), defaultdict(float)
    for flow in starter.flows(**question)["heating"]:
        balance[flow.cause] -= flow.effect
        balance[flow.to] += flow.effect
    expected = {name: -share for name, share in answer["heating"].levers.items()}
    expected["heating"] = answer["heating"].effect
    assert balance == approx(dict.fromkeys(balance, 0) | expected, abs=1e-5)


def test_surfaces_add_what_a_little_more_of_them_would(starter):
    massing = box(40, 20, 12, floors=4)
    shares = starter.surfaces(massing, ENVELOPE).outcomes
    assert set(shares["heating"]) == {"north", "east", "south", "west", "roof", "ground"}
    assert shares["heating"]["north"].per_area > shares["heating"]["south"].per_area
    assert shares["cooling"]["south"].per_area > shares["cooling"]["north"].per_area
    facade = starter.whatif({"facade_area": 1.01 * massing.facade_area}, ENVELOPE, massing=massing)["cooling"]
    sides = sum(shares["cooling"][side].effect for side in massing.facade_by_orientation)
    assert sides / 100 == approx(facade.effect, rel=0.01)


def test_steps_start_from_the_facts_and_scale_with_the_building(starter):
    steps = {lever.change.name: lever.change for lever in starter.levers({"floor_area": 24_000, "floors": 3}).levers}
    assert steps["footprint_area"].after == approx(4000, rel=0.01)  # twice 8,000 is too large
    steps = {lever.change.name: lever.change for lever in starter.levers(massing=box(12, 8, 6)).levers}
    assert steps["footprint_area"].after == approx(192, rel=0.01)


def test_an_undecided_switch_takes_its_whole_step():
    on, x, noise = np.random.default_rng(3).uniform(0, 1, (3, 300))
    table = pd.DataFrame({"on": (on > 0.6) * 1, "x": x, "y": 10 * (on > 0.6) + 14 * x + noise / 10})
    study = Study.from_table(table, ["y"], inputs=["on", "x"])
    first, second = study.levers().levers
    assert numbers(first.outcomes["y"]) == approx(numbers(study.whatif({"on": (0, 1)})["y"]))
    assert second.outcomes["y"].effect == approx(14 * 0.4, rel=0.03)


def test_tied_and_jointly_impossible_inputs_of_a_real_table_are_refused(shared):
    study = Study.from_table(shared / "uci" / "ENB2012_data.xlsx", ["Y1"], inputs=[f"X{k}" for k in range(2, 9)])
    with pytest.raises(NotIdentifiable, match="cannot be told apart"):
        study.whatif({"X4": (110.25, 220.5)})
    found = study.levers({"X2": 514.5, "X3": 294, "X4": 110.25, "X5": 7})
    assert "X7" in {lever.change.name for lever in found.levers} and {"X2", "X3", "X4"} <= set(found.refused)


def test_a_design_that_is_refused_leaves_the_others_ranked(starter):
    ranking = starter.rank({"hall": Design({"floor_height": 15}), "office": Design({"floor_height": 3})})
    assert ([place.name for place in ranking.places], list(ranking.refused)) == (["office"], ["hall"])


def test_floors_cannot_be_taken_from_the_basement(starter):
    with pytest.raises(BadInput, match="only the basement is left"):
        starter.whatif({"floors": 2}, massing=box(30, 20, 15, floors=5, ground=6))
