"""The back-door regression against linear models, whose effects have a closed form, and against EnergyPlus."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from conftest import needs
from pytest import approx

from causal_engine import BadInput, Graph, NotIdentifiable, OutsideData
from causal_engine.checks.second_opinion import backdoor_regression
from examples import paper


@pytest.fixture(autouse=True)
def dowhy():
    needs("dowhy")


def simulated(weights, count, random):
    """`weights` has the edges, causes first. Every node has unit noise."""
    runs = pd.DataFrame({name: random.normal(size=count) for name in Graph(weights).order})
    for name in runs:
        runs[name] += sum(weight * runs[cause] for (cause, effect), weight in weights.items() if effect == name)
    return runs


def true_effect(weights, steps, outcome):
    """`steps` has the size of each change, and 0 for what is held."""
    if outcome in steps:
        return steps[outcome]
    return sum(w * true_effect(weights, steps, cause) for (cause, effect), w in weights.items() if effect == outcome)


def test_changes_and_holds_on_random_linear_models_with_latents():
    misses = []
    for seed in range(70):
        random, names = np.random.default_rng(seed), list("abcdefg")
        pairs = [pair for pair in combinations(names, 2) if random.random() < 0.5 or pair[1] == "g"]
        weights = {pair: random.choice([-1, 1]) * random.uniform(0.5, 1) for pair in pairs}
        hidden, cause, other, held = random.permutation(names[:-1]).tolist()[:4]
        runs = simulated(weights, 2000, random).drop(columns=hidden)
        try:
            found = backdoor_regression(Graph(weights), runs, cause, 0, 1, "g", hold=[held], also={other: (1, -1)})
        except NotIdentifiable:
            continue
        truth = true_effect(weights, {cause: 1, other: -2, held: 0}, "g")
        misses.append(abs(found.effect - truth) / (found.high - found.effect))
    assert len(misses) > 25 and max(misses) < 2.5
    assert np.mean(np.less(misses, 1)) > 0.75


#: M follows X and confounds H, so no one regression on X and H gives the effect of X with H held.
TANGLED = {("X", "M"): 1.0, ("M", "H"): 2.0, ("M", "Y"): 0.5, ("H", "Y"): 1.5, ("X", "Y"): 1.0}


def test_the_interval_of_a_hold_has_the_error_of_every_step():
    random = np.random.default_rng(0)
    found = [
        backdoor_regression(Graph(TANGLED), simulated(TANGLED, 200, random), "X", 0, 1, "Y", hold="H")
        for _ in range(80)
    ]
    effects = [opinion.effect for opinion in found]
    assert np.mean(effects) == approx(1 + 0.5, abs=0.05)
    assert np.mean([opinion.high - opinion.effect for opinion in found]) == approx(1.645 * np.std(effects), rel=0.2)


def test_categories_are_changed_held_and_given():
    random = np.random.default_rng(1)
    runs = pd.DataFrame({"Glass": random.choice(["single", "double", "triple"], 3000), "Use": ["home", "shop"] * 1500})
    runs["Blind"] = np.where(random.random(3000) < np.where(runs["Glass"] == "triple", 0.8, 0.2), "yes", "no")
    loss = runs["Glass"].map({"single": 9, "double": 4, "triple": 1}) * np.where(runs["Use"] == "shop", 2, 1)
    runs["Load"] = loss + 5 * (runs["Blind"] == "yes") + random.normal(0, 0.1, 3000)
    asked = (Graph.from_dagitty("Glass -> Blind {Glass Blind Use} -> Load"), runs, "Glass")
    assert backdoor_regression(*asked, "double", "triple", "Load", {"Use": "shop"}).effect == approx(-6 + 3, abs=0.2)
    assert backdoor_regression(*asked, "double", "triple", "Load", {"Use": "home"}, ["Blind"]).effect == approx(
        -3, abs=0.3
    )
    assert backdoor_regression(*asked, None, "triple", "Load", hold=["Blind"]).effect == approx(
        1.5 * (1 - 14 / 3), abs=0.3
    )


def test_variants_are_compared_within_their_design():
    random = np.random.default_rng(2)
    runs = pd.DataFrame({"design": np.repeat(range(50), 2), "X": random.normal(size=100)})
    runs["Y"] = 2 * runs["X"] + np.repeat(random.normal(0, 100, 50), 2) + random.normal(0, 0.1, 100)
    found = backdoor_regression(Graph([("X", "Y")]), runs, "X", 0, 1, "Y", groups="design")
    error = 0.1 / np.sqrt(50)
    assert found.effect == approx(2, abs=3 * error)
    assert found.high - found.effect == approx(1.645 * error, rel=0.3)


def test_an_undirected_edge_that_cannot_matter_is_no_obstacle():
    weights = {("Z", "X"): 1, ("Z", "W"): 1, ("W", "Y"): 2, ("X", "Y"): 3}
    runs = simulated(weights, 2000, np.random.default_rng(3))
    found = backdoor_regression(Graph.from_dagitty("Z -> X -> Y <- W -- Z"), runs, "X", 0, 1, "Y")
    assert found.effect == approx(3, abs=0.1)


@pytest.mark.parametrize(
    ("text", "asked", "error", "words"),
    [
        ("X -> Y X <-> Y", {}, NotIdentifiable, "Measure a hidden cause of X and Y"),
        ("Unseen -> {X Y} X -> Y", {}, NotIdentifiable, "Measure Unseen"),
        ("X -- M {X M} -> Y", {}, NotIdentifiable, "not yet decided: X – M"),
        ("X -- M M -> Y", {"hold": ["M"]}, NotIdentifiable, "order of"),
        ("X -> M -> Y M <-> Y", {"hold": ["M"]}, NotIdentifiable, "effect of M on Y"),
        ("X -> M -> Y", {"given": {"M": 0}}, NotIdentifiable, "cannot be given M"),
        ("X -> Y X <-> M M <-> Y", {"given": {"M": 0}}, NotIdentifiable, "holding M opens"),
        ("X -> Unseen -> Y", {"hold": ["Unseen"]}, NotIdentifiable, "no column 'Unseen'"),
        ("X -> Y", {"hold": ["Y"]}, NotIdentifiable, "sets Y itself"),
        ("{X M} -> Sum {X M Sum} -> Y", {"hold": ["Sum"]}, NotIdentifiable, "Sum never varies apart from M and X"),
        ("{X M H} -> Y {X M} -> Product -> Y", {"hold": ["Product"]}, NotIdentifiable, "apart from M and X"),
        ("{X Same} -> Y", {"also": {"Same": (1, 1)}}, NotIdentifiable, "Same never varies. Add"),
        ("{X M} -> Y", {"also": {"M": (20, 500)}}, OutsideData, "too far from 500"),
        ("{X M} -> Y", {"given": {"M": "tall"}}, BadInput, "M cannot be 'tall'"),
        ("X -> Y", {"hold": ["X"]}, BadInput, "both held and changed"),
    ],
)
def test_where_it_cannot_apply_it_says_why(text, asked, error, words):
    runs = simulated(TANGLED, 100, np.random.default_rng(4)) + 20
    runs = runs.assign(Sum=runs["X"] + runs["M"], Product=runs["X"] * runs["M"], Same=1.0)
    with pytest.raises(error, match=words):
        backdoor_regression(Graph.from_dagitty(text), runs, "X", 20, 21, "Y", **asked)


def test_a_handful_of_runs_is_refused():
    with pytest.raises(NotIdentifiable, match="4 complete runs are too few"):
        backdoor_regression(Graph(TANGLED), simulated(TANGLED, 4, np.random.default_rng(5)), "X", 0, 1, "Y")


@pytest.mark.parametrize(("kind", "given"), [("average", None), ("conditional", paper.GIVEN)])
def test_the_papers_effects(shared, kind, given):
    runs = paper.read_runs(shared / "paper" / "Building_RandomShape.csv")
    found = backdoor_regression(paper.GRAPH, runs, "Height", paper.BEFORE, paper.AFTER, paper.OUTCOME, given)
    assert found.low < paper.ENERGYPLUS[kind] < found.high
    assert found.effect == approx(paper.ENERGYPLUS[kind], rel=0.05)
