"""Weighting, against tables whose true effect is known."""

import numpy as np
import pandas as pd
import pytest

from causal_engine import BadInput, Graph, NotIdentifiable, Study
from causal_engine.checks.weighting import weigh, weighted_effect
from causal_engine.variables import Variable

CONFOUNDED = Graph.from_dagitty("dag { z -> a  z -> y  a -> y }")
YES_NO = {"kind": "count", "least": 0, "most": 1}
VARIABLES = {"z": Variable("z"), "a": Variable("a", **YES_NO), "y": Variable("y")}


def table(rows, seed, chance=lambda z: 1 / (1 + np.exp(-z)), mean=lambda z: 2 * z):
    random = np.random.default_rng(seed)
    z = random.uniform(-2, 2, rows)
    a = 1.0 * (random.random(rows) < chance(z))
    return {"z": z, "a": a, "y": a + mean(z) + random.normal(size=rows)}


def test_one_yes_no_confounder_gives_the_stratified_difference():
    random = np.random.default_rng(0)
    z = 1.0 * (random.random(4000) < 0.4)
    a = 1.0 * (random.random(4000) < 0.2 + 0.6 * z)
    y = 1.0 * (random.random(4000) < 0.1 + 0.2 * a + 0.5 * z)
    by_hand = sum(np.mean(z == k) * (y[(z == k) & (a == 1)].mean() - y[(z == k) & (a == 0)].mean()) for k in (0, 1))
    variables = {name: Variable(name, **YES_NO) for name in "zay"}
    found = weighted_effect(CONFOUNDED, variables, {"z": z, "a": a, "y": y}, "a", "y")
    assert [found.weighted.effect, found.doubly_robust.effect] == pytest.approx([by_hand] * 2, abs=1e-4)
    assert found.naive.low > 0.4 and found.adjusted_for == ["z"] and not found.warnings
    assert found.balance[0].unweighted > 1 and found.balance[0].weighted < 0.001
    assert [sum(side.histogram) for side in found.overlap] == [(a == 0).sum(), a.sum()]
    assert found.overlap[1].least_chance == pytest.approx(0.2, abs=0.03)


def test_intervals_cover():
    found = [weighted_effect(CONFOUNDED, VARIABLES, table(400, seed), "a", "y") for seed in range(200)]
    for method in ("weighted", "doubly_robust"):
        assert 0.85 <= np.mean([getattr(x, method).low <= 1 <= getattr(x, method).high for x in found]) <= 0.97


def test_the_doubly_robust_estimate_survives_either_wrong_model():
    for wrong in ({"chance": lambda z: np.where(z > 1, 0.9, 0.15)}, {"mean": lambda z: 3 * (z > 1)}):
        found = weighted_effect(CONFOUNDED, VARIABLES, table(20000, 1, **wrong), "a", "y")
        assert found.doubly_robust.effect == pytest.approx(1, abs=0.08) and found.naive.effect > 1.5


def test_weighting_alone_follows_a_propensity_that_levels_off():
    random = np.random.default_rng(0)
    z = random.normal(size=20000)
    a = 1.0 * (random.random(20000) < 0.5 + 0.35 * np.tanh(2 * z))
    columns = {"z": z, "a": a, "y": a + np.exp(z / 2) + z + random.normal(size=20000)}
    found = weighted_effect(CONFOUNDED, VARIABLES, columns, "a", "y")
    assert abs(found.weighted.effect - 1) < 0.05 * (found.naive.effect - 1) and not found.warnings


@pytest.mark.parametrize("rule", [lambda z: z > 0, lambda z: abs(z) > 1, lambda z: 0.5 * (z > 0)])
def test_no_overlap_is_refused(rule):
    with pytest.raises(NotIdentifiable, match=r"overlap.*set at random"):
        weighted_effect(CONFOUNDED, VARIABLES, table(500, 0, rule), "a", "y")


def test_a_hidden_cause_a_number_and_a_rare_level_are_refused():
    columns = table(200, 0)
    with pytest.raises(NotIdentifiable, match=r"Weighting does not apply.*z"):
        weighted_effect(CONFOUNDED, VARIABLES, {"a": columns["a"], "y": columns["y"]}, "a", "y")
    with pytest.raises(BadInput, match="z is a number"):
        weighted_effect(CONFOUNDED, VARIABLES, columns, "z", "y")
    with pytest.raises(NotIdentifiable, match=r"Only [0-9] rows"):
        weighted_effect(CONFOUNDED, VARIABLES, table(200, 0, lambda z: 0.02), "a", "y")


def test_a_study_of_words_agrees_with_weighting_and_leaves_the_mediator_free():
    random = np.random.default_rng(2)
    sunny = random.random(1500) < 0.5
    blind = np.minimum(random.integers(0, 3, 1500) + (sunny & (random.random(1500) < 0.6)), 2)
    dim = random.random(1500) < 0.3 + 0.3 * blind - 0.25 * sunny
    lit = random.random(1500) < 0.3 + 0.6 * dim - 0.2 * sunny
    words = {"Sunny": sunny, "Dim": dim, "Lit": lit}
    runs = pd.DataFrame({name: np.where(values, "yes", "no") for name, values in words.items()})
    runs["Blind"] = np.array(["up", "half", "down"])[blind]
    graph = "dag { Sunny -> Blind -> Dim -> Lit  Sunny -> Dim  Sunny -> Lit }"
    study = Study.from_table(runs, ["Lit"], graph=graph)
    found = weigh(study.model, study.named_graph, study.runs, "Blind", "Lit", "up", "down")
    assert found.adjusted_for == ["Sunny"] and found.naive.high < 0.36
    assert found.doubly_robust.effect == pytest.approx(0.36, abs=0.06)
    assert study.whatif({"Blind": ("up", "down")})["Lit"].effect == pytest.approx(0.36, abs=0.06)
    assert "Blind from up to down" in str(found)
