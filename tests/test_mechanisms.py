"""Learned mechanisms against functions whose effects are known."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from causal_engine import BadInput, Study
from causal_engine.checks.accuracy import level_error
from causal_engine.errors import OutsideData
from causal_engine.model.fitting import MAX_LEVELS
from causal_engine.model.learned import Term
from causal_engine.model.priors import likelihood_by_rows, likelihood_by_terms
from causal_engine.model.warping import Warping


def uniform(rows, seed=0, **ranges):
    random = np.random.default_rng(seed)
    return pd.DataFrame({name: random.uniform(*span, rows) for name, span in ranges.items()})


def scatter(rows, size):
    return np.random.default_rng(99).normal(0, size, rows)


def learned(table, y, **options):
    return Study.from_table(table.assign(y=y), ["y"], inputs=list(table), **options)


def adds_up(effect):
    return sum(path.effect for path in effect.paths) == approx(effect.effect)


def test_a_noisy_plane_gets_the_simplest_family():
    table = uniform(200, a=(-1, 1), b=(-1, 1))
    study = learned(table, 3 * table.a - table.b + scatter(200, 0.3))
    assert study.model.mechanisms["y"].family == "quadratic"
    assert study.whatif({"a": (-0.5, 0.5)})["y"].effect == approx(3, abs=0.15)


def net_loss(d):
    walls = 4 * d.area**0.5 * d.floors * 3 * d.u
    return np.logaddexp(0, 2 * (walls + d.area * d.roof) / (d.area * d.floors) - d.gain) * d.area * d.floors


LOSS_RANGES = {"area": (100, 3000), "floors": (1, 10), "u": (0.1, 1), "roof": (0.1, 1), "gain": (0, 2)}


@pytest.fixture(scope="module")
def losses():
    table = uniform(120, **LOSS_RANGES)
    return learned(table, net_loss(table))


def test_a_sum_of_products_gets_its_sizes_and_powers(losses):
    mechanism = losses.model.mechanisms["y"]
    assert mechanism.family == "warped"
    assert {"area", "floors"} <= set(mechanism.per.parents)
    design = pd.Series({"area": 900, "floors": 4, "u": 0.5, "roof": 0.4, "gain": 1})
    after = {"area": 1500, "u": 0.3, "gain": 0.5}
    y = losses.whatif(after, design)["y"]
    assert y.effect == approx(net_loss(pd.Series({**design, **after})) - net_loss(design), rel=0.02)
    assert adds_up(y)


def test_a_measured_output_scales_the_effect_of_a_warped_mechanism(losses):
    design = {"area": 900, "floors": 4, "u": 0.5, "roof": 0.4, "gain": 1}
    usual = losses.whatif({"u": 0.3}, design)["y"]
    assert losses.whatif({"u": 0.3}, design | {"y": 1.2 * usual.before})["y"].effect == approx(1.2 * usual.effect)
    metered = losses.whatif({"u": (0.5, 0.3)}, {k: v for k, v in design.items() if k != "area"} | {"y": usual.before})
    assert metered["y"].effect == approx(usual.effect, rel=0.1)


def test_the_recorded_error_is_that_of_fresh_rows():
    table = uniform(700, a=(1, 2), b=(1, 2))
    y = np.sin(3 * table.a) + 2 * table.b + scatter(700, 0.2)
    study = learned(table[:300], y[:300])
    assert study.model.mechanisms["y"].error == approx(level_error(study.predict(table[300:]).y, y[300:]), rel=0.15)


@pytest.mark.parametrize("positive", [True, False])
def test_the_likelihood_s_gradient_is_its_slope(positive):
    table = uniform(40, a=(1, 9), b=(0.01, 1), c=(-1, 1))
    terms = (Term("a", "log"), Term("b", "log"), Term("c"))
    y = (table.a**2 * (1 + table.b) * (2 + table.c)).to_numpy()
    warping = Warping(terms, {name: table[name].to_numpy() for name in table}, y, positive)
    loss, _ = warping.loss_on(40, warping.start(rough=False))
    settings = warping.start(rough=False) + scatter(18, 0.01)
    slopes = [(loss(settings + step)[0] - loss(settings - step)[0]) / 2e-6 for step in 1e-6 * np.eye(18)]
    assert loss(settings)[1] == approx(slopes, rel=1e-3, abs=1e-3)


@pytest.mark.parametrize("noise", [0, 0.2])
def test_a_jump_is_found_where_it_is(noise):
    table = uniform(240, a=(1, 2), b=(1, 2))
    study = learned(table, 10 + table.a * table.b + 3 * (table.a > 1.4) * table.b + scatter(240, noise))
    assert study.model.mechanisms["y"].family == "stepped"
    across, beside = (study.whatif({"a": pair}, {"b": 1.5})["y"] for pair in [(1.37, 1.43), (1.43, 1.6)])
    assert (across.effect, beside.effect) == approx((4.59, 0.255), abs=0.01 + noise)
    assert adds_up(across)


def test_numbers_that_are_codes_need_no_order():
    grid = pd.MultiIndex.from_product([range(1, 10), [1.0, 2, 3, 4], [1.0, 2, 3]], names=["code", "a", "b"])
    table = grid.to_frame(index=False)
    offsets = np.array([0, 5, -3, 8, 1, 9, -4, 7, 0, 6])
    y = 20 + offsets[table.code] * table.a + table.b**2
    seen = table.sample(frac=0.7, random_state=0).index
    study = learned(table.loc[seen], y[seen])
    assert study.predict(table.drop(seen)).y.to_numpy() == approx(y.drop(seen).to_numpy(), abs=0.1)


def facing(table):
    y = table.size_ * (10 + 3 * np.cos(np.radians(table.bearing - 20)))
    return learned(table, y, corrections={"bearing": {"period": 360}})


def test_a_circle_has_no_seam():
    study = facing(uniform(80, bearing=(0, 330), size_=(1, 2)))
    answers = [study.whatif({"bearing": (200, end)}, {"size_": 1.5}) for end in (350, -10, 710)]
    assert [answer["y"].effect for answer in answers] == approx([4.5 * (1 + np.cos(np.pi / 6))] * 3, rel=0.005)
    assert not any(answer.warnings for answer in answers)


def test_an_arc_through_north_has_ends():
    table = uniform(80, bearing=(-40, 40), size_=(1, 2))
    study = facing(table.assign(bearing=table.bearing % 360))
    answer = study.whatif({"bearing": (340, 20)}, {"size_": 1.5})
    assert answer["y"].effect == approx(4.5 * (1 - np.cos(np.radians(40))), rel=0.01)
    assert not answer.warnings
    with pytest.raises(OutsideData, match="bearing"):
        study.whatif({"bearing": (0, 180)}, {"size_": 1.5})


COST = {"concrete": 30.0, "steel": 50.0, "timber": 10.0}


def chances(span):
    """Of concrete, steel and timber."""
    return np.array([0.3 + 0 * span, 0.07 * span, 0.7 - 0.07 * span]).T


@pytest.fixture(scope="module")
def frames():
    table = uniform(3000, span=(0, 10), draw=(0, 1))
    level = (table.pop("draw").to_numpy()[:, None] > chances(table.span).cumsum(axis=1)).sum(axis=1)
    table["frame"] = np.array(list(COST))[level]
    table["cost"] = table.frame.map(COST) + table.span + scatter(3000, 0.5)
    return Study.from_table(table, ["cost"], graph="dag { span -> frame -> cost span -> cost }")


def test_a_category_follows_its_causes(frames):
    cost = frames.whatif({"span": (2, 8)})["cost"]
    truth = 6 + (chances(8) - chances(2)) @ list(COST.values())
    assert cost.effect == approx(truth, rel=0.1)
    assert cost.low < truth < cost.high
    assert {path.via[0]: path.effect for path in cost.paths} == approx({"span": 6, "frame": cost.effect - 6}, abs=0.2)


def test_a_category_with_causes_can_be_given_held_and_set(frames):
    assert frames.whatif({"span": 8}, {"span": 2}, hold=["frame"])["cost"].effect == approx(6, abs=0.2)
    assert frames.whatif({"frame": ("timber", "steel")})["cost"].effect == approx(40, abs=0.2)
    for level, cost in COST.items():
        same = frames.whatif({"span": 5.001}, {"span": 5, "frame": level})["cost"]
        assert (same.before, same.after) == approx((cost + 5, cost + 5), abs=0.3)
    # Steel is likelier the longer the span, so that the mean span of steel frames is two thirds of the longest.
    assert frames.whatif({"span": 0.1}, {"frame": "steel"}, hold=["frame"])["cost"].before == approx(56.7, abs=0.5)


def test_a_category_is_refused_as_a_question_s_outcome(frames):
    with pytest.raises(BadInput, match="'frame' is a category"):
        frames.whatif({"span": (2, 8)}, outcomes=["frame"])


def test_a_quadratic_is_as_likely_by_its_terms_as_by_its_rows():
    random = np.random.default_rng(0)
    z, y, logs = random.normal(size=(60, 4)), random.normal(size=60), random.normal(-2, 1, 10)
    by_terms, by_rows = likelihood_by_terms(z, y), likelihood_by_rows(z, y, False)
    assert np.hstack(by_terms(logs)) == approx(np.hstack(by_rows(logs)))


def test_too_many_levels_with_causes_are_refused():
    table = uniform(400, a=(0, 1), y=(0, 1))
    table["kind"] = [f"kind {'abcdefghijklmnopqrstuvwxyz'[k % (MAX_LEVELS + 1)]}" for k in range(400)]
    with pytest.raises(BadInput, match="Merge its rare levels"):
        Study.from_table(table, ["y"], graph="dag { a -> kind -> y }")


def test_a_switch_stays_on_or_off():
    table = uniform(200, height=(5, 30))
    table["lift"] = (table.height > 14) * 1.0
    table["cost"] = 2 * table.height + 40 * table.lift + scatter(200, 0.1)
    study = Study.from_table(table, ["cost"], graph="dag { height -> lift -> cost height -> cost }")
    for before, after, lifts in [(6, 13, 0), (13, 15, 1), (15, 29, 0), (29, 6, -1)]:
        answer = study.whatif({"height": after}, {"height": before}, outcomes=["cost", "lift"])
        assert (answer["lift"].before, answer["lift"].after) == (before > 14, after > 14)
        assert answer["cost"].effect == approx(2 * (after - before) + 40 * lifts, abs=0.3)


def test_every_family_is_saved_whole(frames, losses, tmp_path):
    table = uniform(100, bearing=(0, 360), a=(1, 2))
    y = np.cos(np.radians(table.bearing)) + 3 * (table.a > 1.5)
    stepped = learned(table, y, corrections={"bearing": {"period": 360}})
    for study, change in [(frames, {"span": (2, 8)}), (losses, {"u": (0.2, 0.6)}), (stepped, {"a": (1.2, 1.8)})]:
        study.save(tmp_path / "study.katydid")
        assert Study.open(tmp_path / "study.katydid").whatif(change) == study.whatif(change)
