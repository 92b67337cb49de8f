"""Hidden causes, against models whose true effects are known."""

import re

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from benchmarks import confounded_tables as tables
from causal_engine import BadInput, NotIdentifiable, Study
from causal_engine.model.instruments import instrumented
from causal_engine.model.surface import NORMAL_90
from examples import climate_controller

STEP = {"A": (0, 1)}
HIDDEN = "U [latent] U -> {A Y} A -> Y"


def normal(seed, count, rows=1500):
    return np.random.default_rng(seed).normal(size=(count, rows))


def half_tried(a, seed=9):
    """The second half of the rows become an experiment."""
    tried = np.arange(len(a)) >= len(a) // 2
    return np.where(tried, np.random.default_rng(seed).uniform(-3, 3, len(a)), a), np.where(tried, "A", "")


def test_the_climate_controller_has_every_figure_of_its_closed_form(capsys):
    climate_controller.main(30_000)
    printed = capsys.readouterr().out

    def after(words):
        line = printed.split(words, 1)[1].splitlines()[0]
        return [float(number) for number in re.findall(r"[-+]?\d+\.\d+", line)]

    assert "Cooling – Heat load – Temperature is open" in printed and "Measure Heat load" in printed
    assert after("seems to give") == approx([-1.5 + 0.8 / 0.89], abs=0.03)
    assert after("randomised rows it gives")[0] == approx(-1.5, abs=0.04)
    assert after("Plain regression") == approx([3.33, 3.0, 8.25], abs=0.15)
    assert after("With experiments") == approx([1.33, 1.33, 2.0], abs=0.04)
    assert after("would have had") == approx([2.22, -0.25], abs=0.06)
    reaction, _, bias, _ = np.array([line.split() for line in printed.splitlines()[-6:]], float).T
    assert bias == approx(reaction / (reaction**2 + 0.25), abs=0.05)


@pytest.mark.parametrize(
    ("way", "said"), [("experiment", "randomised"), ("front door", "front door"), ("instrument", "constant effect")]
)
def test_each_way_finds_a_curved_effect_and_keeps_it_in_the_file(way, said, tmp_path):
    case = tables.confounded(way, True, seed=0, rows=3000)
    study = Study.from_table(case.table, ["Y"], graph=case.graph)
    answer = study.whatif(STEP)
    assert answer["Y"].effect == approx(case.effect(0, 1), abs=0.15)
    assert any(said in line for line in answer.assumptions)
    study.save(tmp_path / "hidden.katydid")
    assert Study.open(tmp_path / "hidden.katydid").whatif(STEP) == answer

    # A design is set, so its prediction is causal. One logged row moves by the effect, from its own value.
    facts = {name: 0.0 for name in ("W", "Z") if name in case.table}
    predicted = study.predict(pd.DataFrame({"A": [0, 1], **facts}))["Y"]
    assert predicted[1] - predicted[0] == approx(study.whatif(STEP, facts)["Y"].effect, abs=0.03)
    own = study.whatif({"A": 1}, {"A": 0, "Y": 1.5})["Y"]
    assert own.before == approx(1.5) and own.effect == approx(answer["Y"].effect, abs=0.25)


def test_a_bend_that_noise_hides_is_inside_the_interval():
    covered = []
    for seed in range(5):
        a, w, noise = normal(seed, 3, 250)
        table = pd.DataFrame({"A": 1.7 * a, "W": w, "Y": 1.7 * a + 0.6 * np.sin(1.7 * a) + w + 1.3 * noise})
        found = Study.from_table(table, ["Y"], graph="{A W} -> Y").whatif({"A": (-1, 1)})["Y"]
        covered.append(found.low < 2 + 1.2 * np.sin(1) < found.high)
    assert sum(covered) >= 4


@pytest.mark.parametrize(("push", "fewest", "most"), [(0.05, 0, 2), (0.3, 30, 120), (1.0, 150, 150)])
def test_an_instrument_is_refused_or_honest_at_any_strength(push, fewest, most):
    covered = []
    for seed in range(150):
        u, z, first, second = normal(seed, 4, 300)
        a = push * z + u + 0.5 * first
        surface, _ = instrumented(2 * a + 2 * u + second, a[:, None], z[:, None], np.zeros((300, 0)))
        if surface is not None:
            step = np.diff(surface.features(surface.standardised(np.array([[1.0, 0], [1, 1]]))), axis=0)[0]
            covered.append(abs(step @ surface.weights - 2) < NORMAL_90 * np.linalg.norm(step @ surface.weight_error))
    assert fewest <= len(covered) <= most
    assert not fewest or np.mean(covered) >= 0.85


def test_a_weak_instrument_is_named_in_the_refusal():
    u, z, first, second = normal(0, 4, 200)
    table = pd.DataFrame({"Z": z, "A": 0.1 * z + u + first, "Y": 0.1 * z + 2 * u + first + second})
    with pytest.raises(NotIdentifiable, match=r"Measure U.*Z could be an instrument, but moves A too little"):
        Study.from_table(table, ["Y"], graph=f"{HIDDEN} Z -> A").whatif(STEP)


@pytest.mark.parametrize("further", ["Z -> {A Y}", "U -> Z -> A", "A -> Z", "A -> Z -> Y"])
def test_what_only_looks_like_an_instrument_or_a_front_door_is_refused(further):
    u, z, first, second = normal(1, 4, 100)
    table = pd.DataFrame({"Z": z, "A": 2 * z + u + first, "Y": z + u + second})
    study = Study.from_table(table, ["Y"], graph=f"{HIDDEN} {further}")
    with pytest.raises(NotIdentifiable, match="is open"):
        study.whatif(STEP)
    with pytest.raises(NotIdentifiable, match="is open"):
        study.predict(table[["A", "Z"]])


def test_no_effect_that_the_covariances_leave_open_is_answered():
    refused = 0
    for seed in range(6):
        case = tables.random_linear(seed, size=4, rows=60)
        if unknown := case.effects.keys() - case.identifiable:
            study = Study.from_table(case.table, [case.graph.nodes[-1]], graph=case.graph)
            for cause, outcome in unknown:
                with pytest.raises(NotIdentifiable):
                    study.whatif({cause: (0, 0.5)}, outcomes=[outcome])
                refused += 1
    assert refused


def test_an_experiment_gives_the_whole_effect_where_the_split_is_hidden():
    u, first, second, third = normal(2, 4, 3000)
    a, marks = half_tried(u + first)
    m = a + u + second
    table = pd.DataFrame({"A": a, "M": m, "Y": a + 0.5 * m + 2 * u + third, "Randomised": marks})
    study = Study.from_table(table, ["Y"], graph=f"{HIDDEN} U -> M A -> M -> Y")
    answer = study.whatif({"A": (-1, 1)})
    assert answer["Y"].effect == approx(3, abs=0.35) and "whole effect" in answer.assumptions[0]
    assert study.whatif({"A": 1}, {"A": -1, "M": -2, "Y": 0})["Y"].after == approx(answer["Y"].effect, abs=0.01)
    for change, hold in ((STEP, ["M"]), ({"M": (0, 1)}, [])):
        with pytest.raises(NotIdentifiable):
            study.whatif(change, hold=hold)


def test_a_switch_that_was_tried_at_random_is_a_lever_even_in_a_discovered_graph():
    u, first, second = normal(3, 3, 2000)
    a, marks = half_tried(u + 0.5 * first)
    table = pd.DataFrame({"A": np.where(a > 0, "on", "off"), "Y": 20 - 2 * (a > 0) + 2 * u + second})
    assert table.groupby("A")["Y"].mean().diff().iloc[1] > -1
    for graph in (HIDDEN, None):
        study = Study.from_table(table.assign(Randomised=marks), ["Y"], graph=graph)
        assert study.whatif({"A": ("off", "on")})["Y"].effect == approx(-2, abs=0.35)
        assert abs(study.levers().levers[0].outcomes["Y"].effect) == approx(2, abs=0.35)


def test_an_experiment_answers_only_as_far_as_it_reached():
    u, first, second = normal(4, 3, 400)
    a, marks = half_tried(2 * u + first)
    a = np.where(marks == "A", a / 10, a)
    study = Study.from_table(pd.DataFrame({"A": a, "Y": a + u + second, "Randomised": marks}), ["Y"], graph=HIDDEN)
    assert study.support({"A": (-0.2, 0.2)}).level == "inside" and study.support({"A": (0, 2)}).level == "too far"


def test_a_hidden_cause_of_the_stated_strength_erases_the_effect():
    w, first, second, spare = normal(5, 4, 800)
    table = pd.DataFrame({"W": w, "A": w + first, "Y": 0.6 * (w + first) + w + second})
    study, change = Study.from_table(table, ["Y"], graph="W -> {A Y} A -> Y"), {"A": (-1.5, 1.5)}
    found = study.robustness(change)["Y"]
    assert 0 < found.to_doubt < found.to_erase and f"{found.to_erase:.0%}" in found.sentence

    # Build a column that explains just that share of each, and see how far it moves a regression's slope.
    known = np.column_stack([np.ones(len(w)), w, table["A"]])
    *_, of_a, of_y, free = (np.linalg.qr(np.column_stack([known, table["Y"], spare]))[0]).T
    of_a, of_y = (part * np.sign(part @ table[name]) for part, name in ((of_a, "A"), (of_y, "Y")))
    share = found.to_erase
    hidden = share**0.5 * of_a + (1 - share) ** 0.5 * (share**0.5 * of_y + (1 - share) ** 0.5 * free)
    blind, aware = (np.linalg.lstsq(causes, table["Y"])[0][2] for causes in (known, np.column_stack([known, hidden])))
    assert 3 * (blind - aware) == approx(study.whatif(change)["Y"].effect)


def test_no_strength_is_given_where_it_has_no_meaning(starter):
    with pytest.raises(BadInput, match="no hidden cause"):
        starter.robustness({"floors": (2, 3)})
